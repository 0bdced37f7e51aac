import { scheme } from "vega";
import { getColumnValue, listVaryingColumns } from "../../../metrics/selection.js";
import type { Statistic } from "../../../model/metric.js";
import { describeStatisticName, isQuantile } from "../../../model/statistic.js";
import { REPLICATION_KINDS, TIME } from "../../../spec/figure-options.js";
import type { FigureSpec } from "../../../spec/schema/report-keys.js";
import { formatReplicationCount, formatTooltipEstimate, getSummaryQuantity } from "../../format.js";
import {
  getDefaultStatistic,
  isIncomplete,
  isUnreliable,
  type ReportRow,
  UNRELIABLE,
  UNRELIABLE_REASON,
} from "../../input.js";
import type { LabelOverrides } from "../../label-overrides.js";
import { describeFixedSettings, formatValue, getColumnHeading, getRowLabel, getValueLabel } from "../../labels.js";
import { groupByColumns, sortByColumns } from "../../layout.js";
import { type Axis, createFreeAxis, createNominalAxis, createNumericAxis, hasLogSpacing } from "./axes.js";
import type { ChartOptions } from "./chart.js";
import { createSeriesStyles, type SeriesStyle } from "./series-styles.js";
import { abbreviateLargeValues } from "./theme.js";

const MAX_NAMED_POINTS = 3;
/** The number of values from which a line joins the points by default: of n, and of any other setting. */
const MIN_JOINED_SIZES = 3;
const MIN_JOINED_VALUES = 5;
/** Values in [0, 1] may be proportions. Unless they are drawn against n, they need this ratio for a log axis. */
const MIN_UNIT_LOG_RATIO = 1e4;

/** The rows of one figure file, and the columns that its x axis, colours and panels show. */
export interface FigureData {
  figure: FigureSpec;
  overrides: LabelOverrides;
  rows: ReportRow[];
  x: string;
  colour: string[];
  panels: string[];
  /** The settings of a nested-loop plot, outermost first. */
  loops: string[];
  /** The columns on the categorical axis of a box or lollipop plot, or across a comparison. */
  categories?: string[];
}

/** A row's statistic with its 95% confidence interval. An unknown value is NaN. */
export interface Point {
  row: ReportRow;
  statistic: Statistic;
  value: number;
  lower: number;
  upper: number;
}

/** The rows that one panel draws in one colour. */
export interface Curve {
  panel: number;
  series: string;
  points: Point[];
}

export function listUnique<Value>(values: Value[]): Value[] {
  return [...new Set(values)];
}

export function createPoint(row: ReportRow, statistic: Statistic): Point {
  const { summary, bounds: [lowerBound, upperBound] = [-Infinity, Infinity] } = row;
  const keepFinite = (value: number): number => (Number.isFinite(value) ? value : Number.NaN);
  const clampToBounds = (end: number): number => Math.min(upperBound, Math.max(lowerBound, keepFinite(end)));
  const { value, lower, upper } = getSummaryQuantity(summary, statistic);
  return { row, statistic, value: keepFinite(value), lower: clampToBounds(lower), upper: clampToBounds(upper) };
}

export function hasNumericX({ rows, x }: FigureData): boolean {
  return rows.every((row) => typeof getColumnValue(row, x) === "number");
}

/** True if the x axis has enough values for a line between them to be a fair guide. */
function hasManyXValues({ rows, x }: FigureData): boolean {
  const valueCount = new Set(rows.map((row) => getColumnValue(row, x))).size;
  return valueCount >= (x === "n" || x === TIME ? MIN_JOINED_SIZES : MIN_JOINED_VALUES);
}

/** True if lines join the points of a `lines` figure. */
export function joinsPoints(data: FigureData): boolean {
  return data.figure.join ?? (hasNumericX(data) && (hasManyXValues(data) || data.figure.slopes === true));
}

/** A few numbers that are not joined are set out like categories, so that the methods can stand side by side. */
export function hasNumericAxis(data: FigureData): boolean {
  const { figure, rows, x } = data;
  if (!hasNumericX(data)) return false;
  if (figure.kind === "paths" || x === TIME || figure.x_scale || figure.x_limits) return true;
  const hasRange = rows.some((row) => getColumnValue(row, x) !== getColumnValue(rows[0], x));
  return hasRange && (hasManyXValues(data) || joinsPoints(data) || figure.lines !== undefined);
}

/** The columns that identify a point of the figure. */
export function listShownColumns({ panels, colour, loops, categories = [], figure, x }: FigureData): string[] {
  return listUnique([...panels, ...categories, ...colour, ...loops, figure.y ?? x, x]).filter(Boolean);
}

function listStatistics(curves: Curve[]): Statistic[] {
  return listUnique(curves.flatMap(({ points }) => points.map(({ statistic }) => statistic)));
}

/** If a figure has both means and medians, marks the medians in the legend, or failing that in the panel titles. */
function markMedians(
  data: FigureData,
  curves: Curve[],
  panelLabels: string[],
): { curves: Curve[]; panelLabels: string[] } {
  if (listStatistics(curves).length <= 1 || data.figure.kind === "paths") return { curves, panelLabels };
  const isMedian = (group: Curve[]): boolean => !listStatistics(group).includes("mean");
  const describeMedians = (group: Curve[], getName: (curve: Curve) => string): string => {
    if (isMedian(group)) return " (median)";
    const parts = group.flatMap((curve) => (isMedian([curve]) ? getName(curve) : listMedianPoints(data, curve)));
    return parts.length > 0 ? ` (median: ${listUnique(parts).join("; ")})` : "";
  };
  const bySeries = Map.groupBy(curves, ({ series }) => series);
  if (panelLabels.length === 1 || [...bySeries.values()].every((group) => listStatistics(group).length === 1)) {
    const getMarkedLabel = (curve: Curve): string =>
      (curve.series + describeMedians(bySeries.get(curve.series) ?? [], () => "")).trim();
    return { curves: curves.map((curve) => ({ ...curve, series: getMarkedLabel(curve) })), panelLabels };
  }
  const listPanelCurves = (panel: number): Curve[] => curves.filter((curve) => curve.panel === panel);
  return {
    curves,
    panelLabels: panelLabels.map((label, i) => label + describeMedians(listPanelCurves(i), ({ series }) => series)),
  };
}

/** Labels the medians among a curve's points. On a categorical axis, each point has its own statistic. */
function listMedianPoints({ x, loops, categories = [], overrides }: FigureData, { points }: Curve): string[] {
  return points
    .filter(({ statistic }) => statistic === "median")
    .map(({ row }) => getRowLabel(row, [x, ...loops, ...categories], overrides));
}

/** Groups the rows into curves. One heavy-tailed row makes the median the default for its whole curve. */
export function createCurves(data: FigureData): { curves: Curve[]; panelLabels: string[] } {
  const { figure, colour, overrides } = data;
  const isCurve = hasNumericX(data);
  const panels = groupByColumns(data.rows, data.panels);
  const curves = panels.flatMap((panelRows, panel) =>
    groupByColumns(sortByColumns(panelRows, colour), colour).map((rows) => {
      const curveStatistic = getDefaultStatistic(rows, figure.statistic);
      const points = rows.map((row) =>
        createPoint(row, isCurve ? curveStatistic : getDefaultStatistic([row], figure.statistic)),
      );
      if (isCurve) points.sort((a, b) => Number(getColumnValue(a.row, data.x)) - Number(getColumnValue(b.row, data.x)));
      return { panel, series: abbreviateLargeValues(getRowLabel(rows[0], colour, overrides)), points };
    }),
  );
  return markMedians(
    data,
    curves,
    panels.map(([row]) => getRowLabel(row, data.panels, overrides)),
  );
}

export function createCurveStyles(curves: Curve[]): SeriesStyle[] {
  return createSeriesStyles(listUnique(curves.map(({ series }) => series)), scheme("viridis"));
}

/** Names the unreliable means that a figure draws. */
function describeUnreliablePoints(data: FigureData): string | undefined {
  const { figure, rows, overrides } = data;
  if ((figure.statistic ?? "mean") !== "mean" || REPLICATION_KINDS.includes(figure.kind)) return undefined;
  const unreliable = rows.filter(({ summary }) => isUnreliable(summary));
  if (unreliable.length === 0) return undefined;
  if (unreliable.length === rows.length) return `All points are ${UNRELIABLE}: ${UNRELIABLE_REASON}.`;
  const columns = listVaryingColumns(rows, listShownColumns(data));
  const names = unreliable.slice(0, MAX_NAMED_POINTS).map((row) => getRowLabel(row, columns, overrides));
  if (unreliable.length > names.length) names.push(`and ${unreliable.length - names.length} more`);
  return `Some points are ${UNRELIABLE} (${names.join("; ")}): ${UNRELIABLE_REASON}.`;
}

/** States the truth that the rows are scored against, if it is one number. */
function describeTruth({ rows, overrides }: FigureData): string {
  const truths = listUnique(rows.map(({ summary }) => summary.truth));
  const isRelevant = rows.some(({ measure, isPerformanceMeasure }) => isPerformanceMeasure || measure === "estimate");
  if (!isRelevant || truths.length > 1 || !Number.isFinite(truths[0])) return "";
  return `${overrides.getLabel("truth")} = ${formatValue(truths[0])}`;
}

/** Says which methods are at their best settings, unless the labels show that. */
function describeTunedMethods(data: FigureData): string {
  const { rows, overrides } = data;
  const shownColumns = listShownColumns(data);
  const phrases = rows.flatMap((row) => {
    const hiddenSettings =
      row.choice?.settings.filter((name) => row.columns[name] && !shownColumns.includes(name)) ?? [];
    const headings = hiddenSettings.map((name) => getColumnHeading(name, overrides));
    return headings.length > 0
      ? `${getValueLabel(row, "method", overrides)} has its best ${headings.join(" and ")}`
      : [];
  });
  return phrases.length > 0 ? `${listUnique(phrases).join("; ")}.` : "";
}

/**
 * Prefixes `caption` with the fixed settings. Notes on missing or unreliable values are kept even with `note: false`.
 */
export function createChartOptions(data: FigureData, caption: string, panelLabels: string[]): ChartOptions {
  const { figure, rows, overrides } = data;
  const sumCounts = (key: "failed" | "missing"): number => rows.reduce((sum, { summary }) => sum + summary[key], 0);
  const fixedSettings = [describeFixedSettings(rows, figure.where, overrides), describeTruth(data)]
    .filter(Boolean)
    .join("; ");
  const sentences = [
    fixedSettings && `${fixedSettings}.`,
    caption,
    describeTunedMethods(data),
    sumCounts("failed") > 0 && `${sumCounts("failed")} failed values are excluded.`,
  ];
  const incomplete =
    rows.some(({ summary }) => isIncomplete(summary)) &&
    `Incomplete: ${sumCounts("missing")} values have not been run.`;
  const captionSentences = [...(figure.note === false ? [] : sentences), incomplete, describeUnreliablePoints(data)];
  return { ...figure, note: true, overrides, caption: captionSentences.filter(Boolean).join(" "), panels: panelLabels };
}

/** Returns a phrase such as "Mean of 20 replications". */
export function describeStatistic(points: Point[]): string {
  const rows = points.map(({ row }) => row);
  const count = formatReplicationCount(rows.map(({ summary }) => summary.used));
  const statistics = listUnique(points.map(({ statistic }) => statistic));
  if (statistics.length > 1) return `Mean of ${count}, or median where marked`;
  if (statistics[0] === "median") return `Median of ${count}`;
  if (isQuantile(statistics[0])) return `${describeStatisticName(statistics[0])} of ${count}`;
  return `${rows.some((row) => row.isPerformanceMeasure) ? "From" : "Mean of"} ${count}`;
}

/** Returns the page's tooltip for a point. */
export function formatTooltip(data: FigureData, { row, statistic, value, lower, upper }: Point): string {
  const settings = getRowLabel(row, listShownColumns(data), data.overrides);
  const interval = Number.isNaN(lower) ? "" : ", with its 95% confidence interval";
  const mark = statistic === "mean" && isUnreliable(row.summary) ? `; ${UNRELIABLE}` : "";
  return `${settings}\n${formatTooltipEstimate(value, lower, upper)}${mark}\n${row.isPerformanceMeasure && statistic === "mean" ? "from" : `${describeStatisticName(statistic)} of`} ${row.summary.used} replications${interval}`;
}

export function getMeasureTitle({ rows, overrides }: FigureData): string {
  const labels = listUnique(rows.map((row) => getValueLabel(row, "measure", overrides)));
  return labels.length === 1 ? labels[0] : "Value";
}

export function createXAxis(data: FigureData): Axis {
  const { figure, rows, x, overrides } = data;
  const title = getColumnHeading(x, overrides);
  if (hasNumericAxis(data)) {
    const values = rows.map((row) => getColumnValue(row, x) as number);
    const request = { field: "x", title, values, limits: figure.x_limits };
    const prefersLog = (low: number, high: number): boolean =>
      x === "n" ? high >= 4 * low : high >= 20 * low && (x === TIME || hasLogSpacing(values));
    return createNumericAxis(request, figure.x_scale, prefersLog);
  }
  const getNumber = (row: ReportRow): number => getColumnValue(row, x) as number;
  const orderedRows = hasNumericX(data) ? rows.toSorted((a, b) => getNumber(a) - getNumber(b)) : rows;
  return createNominalAxis(title, listUnique(orderedRows.map((row) => getValueLabel(row, x, overrides))));
}

export function getXPosition(data: FigureData, row: ReportRow, axis: Axis): string | number {
  const isNumeric = axis.encoding.type === "quantitative";
  return isNumeric
    ? axis.getPosition(getColumnValue(row, data.x) as number)
    : getValueLabel(row, data.x, data.overrides);
}

/** `hasPowerLaw` is true if some curve decreases as a power of x, which favours a log axis. */
export function createYAxis(data: FigureData, allValues: number[], intervalEnds: number[], hasPowerLaw = false): Axis {
  const { figure, rows } = data;
  const values = allValues.filter(Number.isFinite);
  const prefersLog = (low: number, high: number): boolean => {
    if (rows.some(({ signed, proportion, isRank }) => signed || proportion || isRank)) return false;
    if (high > 1.0001) return hasPowerLaw || high > 4 * low;
    // Probabilities that reach 0 get a linear axis.
    if (low <= 1e-6 * high || values.includes(0)) return false;
    return hasPowerLaw || high > (data.x === "n" || data.x === TIME ? 4 : MIN_UNIT_LOG_RATIO) * low;
  };
  const bounds = rows[0].proportion ? ([0, 1] as const) : rows[0].bounds;
  const request = {
    field: "y",
    title: getMeasureTitle(data),
    values,
    intervalEnds,
    bounds,
    limits: figure.y_limits,
  };
  const axis = createNumericAxis(request, figure.y_scale, prefersLog);
  // A reference line at an end of the axis needs padding for its label.
  const padding =
    !axis.log && !figure.y_limits && rows.some((row) => row.referenceLines.some(({ label }) => label)) ? 16 : undefined;
  if (padding) axis.encoding.scale = { ...axis.encoding.scale, padding };
  if (!figure.free_y || figure.y_limits || (axis.log && values.includes(0))) return axis;
  return createFreeAxis(axis, padding);
}
