import { max, median, min, quantileSorted } from "simple-statistics";
import { scheme } from "vega";
import type { ReferenceLine } from "../../../methods/method.js";
import type { FigureSpec } from "../../../spec/schema/report-keys.js";
import { sortObserved } from "../../../statistics/estimate.js";
import { formatReplicationCount } from "../../format.js";
import type { ReportRow } from "../../input.js";
import { formatValue, getRowLabel } from "../../labels.js";
import { assignColumns, getValuesKey, groupByColumns, listMethodColumns, sortByColumns } from "../../layout.js";
import type { Annotation } from "./annotations.js";
import { createNumericAxis } from "./axes.js";
import { filterByRole } from "./chart.js";
import { type FigureData, getMeasureTitle, listShownColumns, listUnique } from "./figure-data.js";
import { type FigureLayout, listPanelColumns } from "./figure-kind.js";
import { createSeriesStyles, type SeriesStyle } from "./series-styles.js";
import type { ChartLayer, PositionEncoding } from "./vega-types.js";

// What the figures of distributions share: each row's values over the replications, their axis, and the truth.

/** By default an axis omits the values that are further from the quartiles than this many interquartile ranges. */
const FENCE_RANGES = 8;
/** Panels share an axis unless it would be this many times as long as their median range. */
const MAX_SHARED_RANGE_RATIO = 5;
/** The space for the ticks and labels of a panel's own y axis, in pixels. */
const FREE_AXIS_EXTENT = 38;
const SIGNIFICANT_DIGITS = 7;

export type Range = [low: number, high: number];

/** The values of one row. */
export interface Sample {
  row: ReportRow;
  panel: number;
  series: string;
  /** The finite values, in increasing order. */
  sorted: number[];
  /** The truth of an estimate, or the reference lines of any other measure. */
  levels: ReferenceLine[];
}

export interface SampleSet {
  /** A row without values has no sample. */
  samples: Sample[];
  panelLabels: string[];
  /** The title of the axis of the values. */
  title: string;
  styles: SeriesStyle[];
}

/** The axis of the values, with the range that each panel shows. */
export interface ValueAxis {
  field: "x" | "y";
  encoding: PositionEncoding;
  log: boolean;
  /** True if each panel has its own scale. */
  isFree: boolean;
  ranges: Range[];
  /** Invisible marks that extend the scale of each panel to its range. */
  annotation: Annotation;
}

/** Gives each row its own panel, unless the figure has `colour`. */
export function createSampleLayout(figure: FigureSpec, rows: ReportRow[], columns: string[]): FigureLayout {
  const colour = figure.colour ?? [];
  const panels = listPanelColumns(figure).filter((name) => !colour.includes(name));
  return { rows, x: "", loops: [], ...assignColumns(rows, columns, [], { colour, panels }) };
}

/** True if one line for each panel cannot mark the truth, so that the figure must show estimate − truth. */
function needsCentring(panels: ReportRow[][]): boolean {
  return panels.some((rows) => {
    const truths = listUnique(rows.map((row) => row.getReplications?.().truth)).filter((truth) => truth !== undefined);
    return truths.length > 1 || typeof truths[0] === "object";
  });
}

function readSample(row: ReportRow, isCentred: boolean): Pick<Sample, "sorted" | "levels"> {
  const { values = [], truth } = row.getReplications?.() ?? {};
  const getOrigin = (j: number): number => {
    if (!isCentred || truth === undefined) return 0;
    return typeof truth === "number" ? truth : truth[j];
  };
  const sorted = sortObserved(Float64Array.from(values, (value, j) => value - getOrigin(j))).filter(Number.isFinite);
  if (truth === undefined) return { sorted, levels: row.referenceLines };
  return { sorted, levels: [{ label: "truth", value: isCentred ? 0 : (truth as number) }] };
}

export function createSampleSet(data: FigureData): SampleSet {
  const { colour, overrides } = data;
  const panels = groupByColumns(data.rows, data.panels);
  const isCentred = needsCentring(panels);
  const samples = panels.flatMap((rows, panel) =>
    sortByColumns(rows, [...(data.categories ?? []), ...colour]).map((row) => ({
      row,
      panel,
      series: getRowLabel(row, colour, overrides),
      ...readSample(row, isCentred),
    })),
  );
  const title = getMeasureTitle(data);
  return {
    samples: samples.filter(({ sorted }) => sorted.length > 0),
    panelLabels: panels.map(([row]) => getRowLabel(row, data.panels, overrides)),
    title: isCentred ? overrides.getLabel(`${title} − truth`) : title,
    styles: createSeriesStyles(listUnique(samples.map(({ series }) => series)), scheme("viridis")),
  };
}

export function getQuartiles(sorted: number[]): number[] {
  return [0.25, 0.5, 0.75].map((probability) => quantileSorted(sorted, probability));
}

/** The range of the values that are within `rangeCount` interquartile ranges of the quartiles. */
export function findFencedRange(sorted: number[], rangeCount: number): Range {
  const [lowerQuartile, , upperQuartile] = getQuartiles(sorted);
  const margin = rangeCount * (upperQuartile - lowerQuartile);
  return [
    sorted.find((value) => value >= lowerQuartile - margin) as number,
    sorted.findLast((value) => value <= upperQuartile + margin) as number,
  ];
}

/** The range that an axis must show. It omits extreme values, which would compress all the others into one point. */
export function findDisplayedRange({ sorted }: Sample, isLog: boolean): number[] {
  const values = isLog ? sorted.filter((value) => value > 0) : sorted;
  if (values.length === 0) return [];
  const [low, high] = findFencedRange(values, FENCE_RANGES);
  return isLog || low === high ? [values[0], values[values.length - 1]] : [low, high];
}

function sharesAxis(samples: Sample[], ranges: Range[]): boolean {
  if (listUnique(samples.map(({ row }) => row.measure)).length > 1) return false;
  const typicalLength = median(ranges.map(([low, high]) => high - low));
  return max(ranges.flat()) - min(ranges.flat()) <= MAX_SHARED_RANGE_RATIO * typicalLength;
}

/** Gives the panels of one condition the same range, so that its methods can be compared. */
function shareAmongMethods({ rows, panels }: FigureData, samples: Sample[], ranges: Range[]): Range[] {
  const methodColumns = panels.includes("method") ? listMethodColumns(rows, panels) : [];
  const conditionColumns = panels.filter((name) => !methodColumns.includes(name));
  const sharedRanges = [...ranges];
  for (const group of Map.groupBy(samples, ({ row }) => getValuesKey(row, conditionColumns)).values()) {
    const ends = group.flatMap(({ panel }) => ranges[panel]);
    const groupRanges = group.map(({ panel }) => ranges[panel]);
    if (sharesAxis(group, groupRanges)) for (const { panel } of group) sharedRanges[panel] = [min(ends), max(ends)];
  }
  return sharedRanges;
}

/** `listCoveredValues` returns the values of a sample that the axis must show, besides its levels. */
export function createValueAxis(
  data: FigureData,
  { samples, panelLabels, title }: SampleSet,
  field: "x" | "y",
  listCoveredValues: (sample: Sample, isLog: boolean) => number[] = findDisplayedRange,
): ValueAxis {
  const { figure } = data;
  const limits = figure[`${field}_limits`] as Range | undefined;
  const hasNegativeValue = samples.some(({ sorted }) => sorted[0] < 0);
  const isLog = figure[`${field}_scale`] === "log" && !hasNegativeValue;
  const valuesByPanel = panelLabels.map((_, panel) =>
    samples
      .filter((sample) => sample.panel === panel)
      .flatMap((sample) => [...listCoveredValues(sample, isLog), ...sample.levels.map(({ value }) => value)])
      .filter((value) => value > 0 || !isLog),
  );
  const request = { field, title, values: valuesByPanel.flat(), limits };
  const { encoding, log, range } = createNumericAxis(request, isLog ? "log" : "linear", () => false);
  const panelRanges = valuesByPanel.map((values): Range => {
    const isEmpty = values.length === 0 || min(values) === max(values);
    return isEmpty ? range : [min(values), max(values)];
  });
  const requestsFreeAxis = field === "y" ? figure.free_y : undefined;
  const isFree = panelLabels.length > 1 && !limits && !log && (requestsFreeAxis ?? !sharesAxis(samples, panelRanges));
  if (!isFree)
    return {
      field,
      encoding,
      log,
      isFree,
      ranges: panelLabels.map(() => range),
      annotation: { values: [], layers: [] },
    };

  // Equal extents keep the panels of a column aligned.
  const freeAxis = { tickCount: 4, ...(field === "y" && { minExtent: FREE_AXIS_EXTENT }) };
  const freeEncoding = { ...encoding, scale: { zero: false, nice: false, padding: 8 }, axis: freeAxis };
  const ranges = shareAmongMethods(data, samples, panelRanges);
  const values = ranges.flatMap((ends, panel) => ends.map((end) => ({ role: "end", panel, [field]: end })));
  const layer: ChartLayer = {
    ...filterByRole("end"),
    mark: { type: "rule", opacity: 0 },
    encoding: { [field]: freeEncoding },
  };
  return { field, encoding: freeEncoding, log, isFree, ranges, annotation: { values, layers: [layer] } };
}

export function isInRange(value: number, [low, high]: Range): boolean {
  return value >= low && value <= high;
}

/** Rounds coordinates to a fraction of their range that is far below a pixel, which shortens the figure's files. */
export function roundCoordinates(values: number[]): number[] {
  const [low, high] = values.length > 0 ? [min(values), max(values)] : [0, 0];
  const offsetDigits = Math.ceil(Math.log10(Math.max(-low, high) / (high - low)));
  const digits = Math.min(17, SIGNIFICANT_DIGITS + Math.max(0, offsetDigits || 0));
  return values.map((value) => Number(value.toPrecision(digits)));
}

/** Draws the samples' levels as dashed lines across the axis of the values. */
export function createLevelAnnotation(
  { overrides }: FigureData,
  samples: Pick<Sample, "panel" | "levels">[],
  { field, encoding, ranges }: Pick<ValueAxis, "field" | "encoding" | "ranges">,
): Annotation {
  const lines = samples.flatMap(({ panel, levels }) =>
    levels
      .filter(({ value }) => isInRange(value, ranges[panel]))
      .map(({ label, value }) => ({ role: "level", panel, [field]: value, label: overrides.getLabel(label) })),
  );
  const values = [...new Map(lines.map((line) => [JSON.stringify(line), line])).values()];
  if (values.length === 0) return { values, layers: [] };
  const labelPosition =
    field === "x" ? ({ y: 2, dx: 3, baseline: "top" } as const) : ({ x: 3, dy: -2, baseline: "bottom" } as const);
  const layers: ChartLayer[] = [
    {
      ...filterByRole("level"),
      mark: { type: "rule", color: "#000", strokeDash: [4, 2] },
      encoding: { [field]: encoding },
    },
    {
      ...filterByRole("level"),
      mark: { type: "text", align: "left", ...labelPosition },
      encoding: { [field]: encoding, text: { field: "label" } },
    },
  ];
  return { values, layers };
}

/** Returns a phrase such as "1600 replications". */
export function describeSampleSizes(samples: Sample[]): string {
  return formatReplicationCount(samples.length > 0 ? samples.map(({ sorted }) => sorted.length) : [0]);
}

/** Counts the values beyond the axis. The sentence has a leading space, and is "" if there are none. */
export function describeOmittedValues(samples: Sample[], { ranges }: ValueAxis): string {
  const omittedCount = samples.reduce(
    (count, { sorted, panel }) => count + sorted.filter((value) => !isInRange(value, ranges[panel])).length,
    0,
  );
  if (omittedCount === 0) return "";
  return omittedCount === 1 ? " 1 value lies beyond the axis." : ` ${omittedCount} values lie beyond the axis.`;
}

/** Returns the page's tooltip for a sample. `detail` is its second line, by default the quartiles. */
export function formatSampleTooltip(data: FigureData, { row, sorted }: Sample, detail?: string): string {
  const quartiles = getQuartiles(sorted).map((value) => formatValue(Number(value.toPrecision(4))));
  const lines = [
    getRowLabel(row, listShownColumns(data), data.overrides),
    detail ?? `quartiles ${quartiles.join(", ")}`,
    formatReplicationCount([sorted.length]),
  ];
  return lines.filter(Boolean).join("\n");
}
