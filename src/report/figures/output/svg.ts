// Renders a chart as SVG, at its default size or at the author's `page_width`.

import * as vega from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { toMillimetres } from "../../../spec/schema/report-keys.js";
import { getErrorMessage, InputError } from "../../../util/errors.js";
import { replaceInvalidXmlCharacters } from "../../markup.js";
import { type Chart, type ChartSize, getDefaultSize, getFontSize, MARGIN_WIDTH } from "../common/chart.js";
import { measureText } from "../common/font.js";
import { PIXELS_PER_MILLIMETRE } from "../common/theme.js";
import { createVegaLiteSpec } from "./vega-spec.js";

/** Panel widths, in font sizes. */
const PREFERRED_PANEL_EMS = 9.5;
const MIN_PANEL_EMS = 4;

export interface RenderedChart {
  svg: string;
  spec: TopLevelSpec;
  size: ChartSize;
  /** In pixels. */
  width: number;
}

// Vega overestimates text widths, and would measure the machine's fonts if a canvas package were installed.
Object.assign((vega as unknown as { textMetrics: object }).textMetrics, {
  width: (item: { fontSize?: number; fontWeight?: string }, text: unknown): number =>
    measureText(String(text ?? ""), item.fontSize ?? 11, item.fontWeight === "bold"),
});

const COORDINATE_ATTRIBUTE = / (?:d|transform)="[^"]*"(?=[^<>]*>)/g;
const SIZE_ATTRIBUTES = / width="[\d.]+" height="([\d.]+)" viewBox="[^"]*"><rect width="[\d.]+"/;

function truncateToTwoDecimals(attribute: string): string {
  return attribute.replace(/(?<=\.\d\d)\d+(?!\d*e)/g, "");
}

function rejectUrl(url: string): Promise<never> {
  return Promise.reject(new Error(`a figure may not load ${url}`));
}

const LOADER: vega.Loader = { load: rejectUrl, sanitize: rejectUrl, http: rejectUrl, file: rejectUrl };

async function renderAtSize(chart: Chart, size: ChartSize): Promise<RenderedChart> {
  const spec = createVegaLiteSpec(chart, size);
  vega.resetSVGDefIds();
  const view = new vega.View(vega.parse(compile(spec).spec), { renderer: "none", loader: LOADER });
  try {
    const svg = replaceInvalidXmlCharacters(await view.toSVG()).replace(COORDINATE_ATTRIBUTE, truncateToTwoDecimals);
    return { svg, spec, size, width: Number(/ width="([\d.]+)"/.exec(svg)?.[1]) };
  } finally {
    view.finalize();
  }
}

/** Narrows the panels until the chart fits `availableWidth`, or they reach their minimum. The font size is unchanged. */
async function renderWithinWidth(chart: Chart, layout: Omit<ChartSize, "panelWidth">): Promise<RenderedChart> {
  const { availableWidth, columns } = layout;
  const minPanelWidth = MIN_PANEL_EMS * getFontSize(chart.options);
  let rendered = await renderAtSize(chart, { ...layout, panelWidth: Math.floor(availableWidth / columns) });
  while (rendered.width > availableWidth && rendered.size.panelWidth > minPanelWidth) {
    const excessPerPanel = Math.ceil((rendered.width - availableWidth) / columns);
    const panelWidth = Math.max(minPanelWidth, rendered.size.panelWidth - excessPerPanel);
    rendered = await renderAtSize(chart, { ...layout, panelWidth });
  }
  return rendered;
}

/** Pads the SVG to exactly `widthMm`, and gives its size in millimetres. */
function setPhysicalWidth(svg: string, widthMm: number): string {
  const round = (length: number): number => Number(length.toFixed(3));
  const width = round(widthMm * PIXELS_PER_MILLIMETRE);
  return svg.replace(SIZE_ATTRIBUTES, (_, height) => {
    const heightMm = round(Number(height) / PIXELS_PER_MILLIMETRE);
    return ` width="${round(widthMm)}mm" height="${heightMm}mm" viewBox="0 0 ${width} ${height}"><rect width="${width}"`;
  });
}

/** Puts fewer panels in a row while they are too narrow. The result is wider than `widthMm` only if nothing fits. */
async function renderAtPageWidth(chart: Chart, widthMm: number): Promise<RenderedChart> {
  const { options } = chart;
  const availableWidth = widthMm * PIXELS_PER_MILLIMETRE;
  const preferredPanelWidth = Math.max(PREFERRED_PANEL_EMS * getFontSize(options), options.defaultSize?.minWidth ?? 0);
  const maxColumns = options.columns ?? Math.max(1, Math.floor((availableWidth - MARGIN_WIDTH) / preferredPanelWidth));
  const columns = Math.min(getDefaultSize(chart).columns, maxColumns);
  const layout = { availableWidth, legend: options.legend ?? "bottom", columns };
  const needsFewerColumns = ({ width, size }: RenderedChart): boolean =>
    width > availableWidth || (!options.columns && size.panelWidth < 0.8 * preferredPanelWidth);

  let rendered = await renderWithinWidth(chart, layout);
  while (rendered.size.columns > 1 && needsFewerColumns(rendered))
    rendered = await renderWithinWidth(chart, { ...layout, columns: rendered.size.columns - 1 });
  if (rendered.width > availableWidth) return rendered;
  return { ...rendered, width: availableWidth, svg: setPhysicalWidth(rendered.svg, widthMm) };
}

export async function renderChart(name: string, chart: Chart, warn: (message: string) => void): Promise<RenderedChart> {
  const { page_width: pageWidth, vega: vegaOverrides } = chart.options;
  try {
    if (pageWidth === undefined) return await renderAtSize(chart, getDefaultSize(chart));
    const rendered = await renderAtPageWidth(chart, toMillimetres(pageWidth));
    const requiredMm = Math.ceil(rendered.width / PIXELS_PER_MILLIMETRE - 1e-6);
    if (requiredMm > Math.ceil(toMillimetres(pageWidth)))
      warn(
        `the figure ${name} needs ${requiredMm}mm, more than page_width: ${pageWidth}. Shorten its labels, or set legend: bottom`,
      );
    return rendered;
  } catch (error) {
    if (!vegaOverrides) throw error;
    throw new InputError(`the figure ${name} cannot be drawn with its vega key: ${getErrorMessage(error)}`);
  }
}
