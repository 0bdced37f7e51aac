import type { FigureSpec } from "../../../spec/schema/report-keys.js";
import type { ReportRow } from "../../input.js";
import { LabelOverrides } from "../../label-overrides.js";
import { measureText } from "./font.js";
import { DEFAULT_FONT_POINTS, PIXELS_PER_POINT } from "./theme.js";
import type { ChartLayer } from "./vega-types.js";

export type Corner = "top-left" | "top-right" | "bottom-left" | "bottom-right";

/** The author's keys for a figure, and the options that its kind adds. */
export interface ChartOptions extends Partial<Omit<FigureSpec, "panels">> {
  caption: string;
  /** The panels' labels, in order. The field `panel` of each datum is an index into them. */
  panels: string[];
  overrides?: LabelOverrides;
  /** The legend's entries, which are the values of the field `series`. */
  series?: string[];
  /** The corner for `legend: inside`. */
  corner?: Corner;
  /** A panel's size in pixels if the author gives none. Below `minWidth` the panel is hard to read. */
  defaultSize?: { width?: number; height?: number; square?: boolean; minWidth?: number; columns?: number };
  freeX?: boolean;
}

/** The data and marks of a figure, independent of its size. The field `tip` of a datum is its tooltip on the page. */
export interface Chart {
  options: ChartOptions & { overrides: LabelOverrides };
  values: object[];
  layers: ChartLayer[];
}

/** One output file of a figure. */
export interface Figure {
  name: string;
  /** Empty for a plot of fits. */
  measures: string[];
  /** The summary rows that the figure draws. Absent if it draws only averages of them, or fits. */
  rows?: readonly ReportRow[];
  chart: Chart;
  /** True if the figure shows run times, which differ between equal runs. */
  isTimed?: boolean;
  /** True if the page shows the figure before the sections of the measures. */
  isOverview?: boolean;
}

/** Widths are in pixels. */
export interface ChartSize {
  columns: number;
  panelWidth: number;
  /** The width for the caption, and for a legend at the bottom. */
  availableWidth: number;
  legend: NonNullable<FigureSpec["legend"]>;
}

/** The approximate width of the y axis and the margins, in pixels. */
export const MARGIN_WIDTH = 56;
/** The minimum height of a panel without a `height`, in font sizes. */
export const MIN_HEIGHT_EMS = 11;
const MAX_RIGHT_LEGEND_WIDTH = 170;
const SINGLE_PANEL_WIDTH = 380;

export function createChart(options: ChartOptions, values: object[], layers: ChartLayer[]): Chart {
  const overrides = options.overrides ?? new LabelOverrides(options.labels);
  return { options: { ...options, overrides }, values, layers };
}

/**
 * Restricts a layer to the data with this `role`. A datum whose `listFields` hold arrays becomes one datum for each
 * element.
 */
export function filterByRole(role: string, listFields?: string[]): Pick<ChartLayer, "transform"> {
  return { transform: [{ filter: { field: "role", equal: role } }, ...(listFields ? [{ flatten: listFields }] : [])] };
}

/** True if the author set the limits of an axis, so that marks must be clipped. */
export function hasAxisLimits({ x_limits: xLimits, y_limits: yLimits }: Partial<FigureSpec>): boolean {
  return !!(xLimits ?? yLimits);
}

/** Returns the name of the Vega signal that holds a panel's height. */
export function getHeightSignal(panels: readonly unknown[]): string {
  return panels.length > 1 ? "child_height" : "height";
}

/** Returns the font size in pixels. */
export function getFontSize({ font_size: points = DEFAULT_FONT_POINTS }: Partial<FigureSpec>): number {
  return Math.ceil(100 * points * PIXELS_PER_POINT) / 100;
}

function chooseColumnCount(panelCount: number): number {
  if (panelCount === 4) return 2;
  return panelCount > 6 && panelCount !== 9 ? 4 : 3;
}

function choosePanelWidth(panelCount: number, columnCount: number): number {
  if (panelCount === 1) return SINGLE_PANEL_WIDTH;
  return columnCount > 3 ? 180 : 220;
}

/** Returns the size of a chart that has no `page_width`. */
export function getDefaultSize({ options }: Chart): ChartSize {
  const panelCount = options.panels.length;
  const columns = Math.min(
    panelCount,
    options.columns ?? options.defaultSize?.columns ?? chooseColumnCount(panelCount),
  );
  const panelWidth = options.width ?? options.defaultSize?.width ?? choosePanelWidth(panelCount, columns);
  const hasWideLabel = options.series?.some(
    (label) => measureText(label, getFontSize(options)) > MAX_RIGHT_LEGEND_WIDTH,
  );
  const availableWidth = Math.max(SINGLE_PANEL_WIDTH, columns * panelWidth) + MARGIN_WIDTH;
  return { columns, panelWidth, availableWidth, legend: options.legend ?? (hasWideLabel ? "bottom" : "right") };
}
