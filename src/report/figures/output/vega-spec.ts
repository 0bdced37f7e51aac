// Converts a chart of a given size to a Vega-Lite spec.

import type { Config, TopLevelSpec } from "vega-lite";
import { isRecord } from "../../../util/is-record.js";
import { type Chart, type ChartSize, getFontSize, MARGIN_WIDTH, MIN_HEIGHT_EMS } from "../common/chart.js";
import { measureText, wrapText } from "../common/font.js";
import { SYMBOL_WIDTH } from "../common/series-styles.js";
import { abbreviateLargeValues, createVegaConfig } from "../common/theme.js";
import type { ChartLayer, Encoding, LayeredSpec, PositionEncoding } from "../common/vega-types.js";

type Options = Chart["options"];

const LEGEND_GAP = 12;
/** The offset and the padding of a legend inside a panel, in pixels. */
const INSIDE_LEGEND = { offset: 4, padding: 3 };
/** Text widths relative to the base font. The title is larger and also bold. */
const AXIS_TITLE_SCALE = 1.1;
const TITLE_SCALE = 1.4;

function getPanelHeight({ height, defaultSize, panels, ...options }: Options, panelWidth: number): number {
  const requestedHeight = height ?? defaultSize?.height;
  if (requestedHeight) return requestedHeight;
  if (defaultSize?.square) return panelWidth;
  const maxHeight = panels.length === 1 ? 250 : 160;
  return Math.round(Math.min(maxHeight, Math.max(MIN_HEIGHT_EMS * getFontSize(options), 0.8 * panelWidth)));
}

/** Wraps `text` to `width` pixels, at `fontScale` times the font size. */
function wrapLabel(options: Options, text: string, width: number, fontScale = 1): string[] {
  const unbreakablePhrases = options.overrides.texByText.keys();
  return wrapText(abbreviateLargeValues(text), width, fontScale * getFontSize(options), unbreakablePhrases);
}

function removeLegends({ encoding = {} }: ChartLayer): Encoding {
  const channels = (["stroke", "fill", "color"] as const).filter((channel) => encoding[channel]);
  return Object.fromEntries(channels.map((channel) => [channel, { ...encoding[channel], legend: null }]));
}

/** Adds the axis titles to the layers, and keeps the legend of only the first layer that has one. */
function finalizeLayers({ options, layers }: Chart, { panelWidth, legend }: ChartSize, height: number): ChartLayer[] {
  const addAxisTitle = (channel: "x" | "y", { encoding }: ChartLayer): Encoding => {
    const position = encoding?.[channel] as PositionEncoding | undefined;
    if (!position || !("field" in position)) return {};
    const title = options.overrides.resolveText(options[`${channel}_title`] ?? String(position.title ?? ""));
    const axisLength = channel === "x" ? panelWidth : height + 20;
    return {
      [channel]: { ...position, title: title ? wrapLabel(options, title, axisLength, AXIS_TITLE_SCALE) : null },
    };
  };
  const legendLayer = layers.find(({ encoding }) => encoding?.stroke);
  return layers.map((layer) => ({
    ...layer,
    encoding: {
      ...layer.encoding,
      ...(layer !== legendLayer &&
        layer.encoding?.stroke && { stroke: { ...layer.encoding.stroke, legend: undefined } }),
      ...addAxisTitle("x", layer),
      ...addAxisTitle("y", layer),
      ...(legend === "none" && removeLegends(layer)),
    },
  }));
}

function createTitle(options: Options, { availableWidth }: ChartSize): LayeredSpec["title"] {
  const width = availableWidth - LEGEND_GAP;
  const hasCaption = options.note !== false && options.caption !== "";
  const caption = hasCaption ? wrapLabel(options, options.caption, width) : undefined;
  if (options.title === undefined)
    return caption && { text: caption, fontSize: getFontSize(options), fontWeight: "normal", color: "#444" };
  const title = options.overrides.resolveText(options.title);
  return { text: wrapLabel(options, title, width, TITLE_SCALE), subtitle: caption };
}

/** Pads the titles to the same number of lines, so that the panels of a row stay aligned. */
function wrapPanelTitles(options: Options, panelWidth: number): string[][] {
  const titles = options.panels.map((label) => wrapLabel(options, label, panelWidth + 10));
  const lineCount = Math.max(...titles.map(({ length }) => length));
  return titles.map((title) => Array.from({ length: lineCount }, (_, i) => title[i] ?? ""));
}

/** Vega's own corners are those of the whole grid of panels, so the first panel's corner is given by coordinates. */
function positionInsideLegend(
  options: Options,
  panelWidth: number,
  entryWidths: number[],
  lineCount: number,
): Config["legend"] {
  const { corner = "top-right" } = options;
  const { offset, padding } = INSIDE_LEGEND;
  const box = { offset, padding, fillColor: "white" };
  if (options.panels.length === 1) return { ...box, orient: corner };
  const width = Math.max(0, ...entryWidths) + 2 * padding;
  const height = lineCount * (getFontSize(options) + 4) + 2 * padding;
  const legendX = corner.endsWith("left") ? offset : panelWidth - width - offset;
  const legendY = corner.startsWith("top") ? offset : getPanelHeight(options, panelWidth) - height - offset;
  return { ...box, orient: "none", legendX, legendY };
}

/** Returns the largest number of columns in which the legend's entries fit `maxWidth`. */
function countLegendColumns(entryWidths: number[], maxWidth: number): number {
  const getLegendWidth = (columnCount: number): number => {
    const columnWidths = new Array<number>(columnCount).fill(0);
    for (const [i, width] of entryWidths.entries())
      columnWidths[i % columnCount] = Math.max(columnWidths[i % columnCount], width);
    return columnWidths.reduce((total, width) => total + width + LEGEND_GAP, -LEGEND_GAP);
  };
  let columnCount = Math.max(1, entryWidths.length);
  while (columnCount > 1 && getLegendWidth(columnCount) > maxWidth) columnCount--;
  return columnCount;
}

function createLegendConfig(options: Options, { legend, availableWidth, panelWidth }: ChartSize): Config["legend"] {
  if (legend === "none") return {};
  const { series = [] } = options;
  const maxWidths = {
    bottom: availableWidth - MARGIN_WIDTH,
    right: availableWidth / 2,
    inside: panelWidth - LEGEND_GAP,
  };
  const labels = series.map((label) => wrapLabel(options, label, maxWidths[legend] - SYMBOL_WIDTH));
  const labelConfig = series.length > 0 ? { labelExpr: `${JSON.stringify(labels)}[datum.index]` } : {};
  if (legend === "right") return { ...labelConfig, orient: "right", offset: LEGEND_GAP };

  const entryWidths = labels.map(
    (lines) => SYMBOL_WIDTH + Math.max(...lines.map((line) => measureText(line, getFontSize(options)))),
  );
  if (legend === "inside")
    return { ...labelConfig, ...positionInsideLegend(options, panelWidth, entryWidths, labels.flat().length) };
  const columns = countLegendColumns(entryWidths, maxWidths.bottom);
  return { ...labelConfig, orient: "bottom", direction: "horizontal", columns, columnPadding: LEGEND_GAP, offset: 8 };
}

/**
 * Merges maps key by key, and replaces any other value. A map with the keys 0, 1, … is merged into an array's
 * elements.
 */
function mergeSpec(base: unknown, override: unknown): unknown {
  if (!isRecord(override)) return override;
  if (Array.isArray(base) && Object.keys(override).every((key) => /^\d+$/.test(key)))
    return base.map((item, i) => (i in override ? mergeSpec(item, override[i]) : item));
  const baseRecord = isRecord(base) ? base : {};
  const mergedEntries = Object.entries(override).map(([key, value]) => [key, mergeSpec(baseRecord[key], value)]);
  return { ...baseRecord, ...Object.fromEntries(mergedEntries) };
}

/** Returns a spec with the data inline. Users' text enters it as data or as JSON strings, never as code. */
export function createVegaLiteSpec(chart: Chart, size: ChartSize): TopLevelSpec {
  const { options, values } = chart;
  const { texByText } = options.overrides;
  const { columns, panelWidth } = size;
  const height = getPanelHeight(options, panelWidth);
  const panel = { width: panelWidth, height, layer: finalizeLayers(chart, size, height) };
  const config = createVegaConfig(getFontSize(options));
  const common = {
    $schema: "https://vega.github.io/schema/vega-lite/v6.json",
    title: createTitle(options, size),
    ...(texByText.size > 0 && { usermeta: { tex: Object.fromEntries(texByText) } }),
    data: { values },
    transform: [{ calculate: "datum.series", as: "cue" }],
    config: { ...config, legend: { ...config.legend, ...createLegendConfig(options, size) } },
  };
  if (options.panels.length === 1) return mergeSpec({ ...common, ...panel }, options.vega ?? {}) as TopLevelSpec;

  const labelExpr = `${JSON.stringify(wrapPanelTitles(options, panelWidth))}[datum.value]`;
  // A shared x axis would also be drawn under the empty positions of the last row.
  const hasPartialRow = options.panels.length % columns > 0;
  const facetedSpec: TopLevelSpec = {
    ...common,
    facet: { field: "panel", type: "ordinal", header: { labelExpr, title: null } },
    columns,
    spec: panel,
    resolve: {
      scale: { x: options.freeX ? "independent" : "shared", y: options.free_y ? "independent" : "shared" },
      axis: { x: options.freeX || hasPartialRow ? "independent" : "shared" },
    },
  };
  return mergeSpec(facetedSpec, options.vega ?? {}) as TopLevelSpec;
}
