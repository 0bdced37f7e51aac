import type { FigureSpec } from "../../spec/schema/report-keys.js";
import { selectEvenlySpaced } from "../../util/evenly-spaced.js";
import type { ReportRow } from "../input.js";
import { getRowLabel } from "../labels.js";
import { assignColumns } from "../layout.js";
import { type Axis, createLinearAxis } from "./common/axes.js";
import { type Chart, createChart, filterByRole, getHeightSignal, hasAxisLimits } from "./common/chart.js";
import {
  createChartOptions,
  createPoint,
  describeStatistic,
  type FigureData,
  formatTooltip,
} from "./common/figure-data.js";
import { defineReplicationPlot, type FigureKind, type FigureLayout } from "./common/figure-kind.js";
import { createSeriesEncodings, type SeriesStyle } from "./common/series-styles.js";
import { COLOURS } from "./common/theme.js";

/** The maximum number of intervals in a panel. More would be thinner than a printer's resolution. */
const MAX_INTERVALS = 2000;
const SIGNIFICANT_DIGITS = 5;

interface Interval {
  lower: number;
  upper: number;
  covers: boolean;
  centile: number;
}

/** Returns NaN if the truth varies between replications. */
function getConstantTruth({ getReplications, summary }: ReportRow): number {
  const truth = getReplications?.().intervals?.truth ?? summary.truth;
  return typeof truth === "number" ? truth : Number.NaN;
}

/**
 * Ranks the intervals by |truth − estimate| over the half-width on the truth's side. For a Wald interval this is the
 * order of |z|.
 */
function rankIntervals({ getReplications }: ReportRow): Interval[] {
  const replications = getReplications?.();
  if (!replications?.intervals) return [];
  const covered = replications.values;
  const { lower, upper, estimate, truth: truths } = replications.intervals;
  const used = Array.from(covered, (_, j) => j).filter((j) => !Number.isNaN(covered[j]));
  const intervals = used.map((j) => {
    const truth = typeof truths === "number" ? truths : truths[j];
    const origin = typeof truths === "number" ? 0 : truth;
    const centre = estimate?.[j] ?? (lower[j] + upper[j]) / 2;
    const distance = Math.abs((truth - centre) / ((truth < centre ? lower[j] : upper[j]) - centre)) || 0;
    return { lower: lower[j] - origin, upper: upper[j] - origin, covers: covered[j] === 1, distance };
  });
  intervals.sort((a, b) => +b.covers - +a.covers || a.distance - b.distance);
  return intervals.map((interval, i) => ({ ...interval, centile: (100 * (i + 0.5)) / intervals.length }));
}

/** Returns two data for each panel: the intervals that cover the truth, and those that miss it. */
function createIntervalValues(displayedIntervals: Interval[][], x: Axis, styles: SeriesStyle[]): object[] {
  const clampToAxis = (end: number): number =>
    Number(Math.min(x.range[1], Math.max(x.range[0], end)).toPrecision(SIGNIFICANT_DIGITS));
  return displayedIntervals.flatMap((intervals, panel) =>
    [...Map.groupBy(intervals, ({ covers }) => covers)].map(([covers, group]) => ({
      role: "intervals",
      panel,
      series: styles[covers ? 0 : 1].label,
      fraction: 1 / intervals.length,
      x: group.map(({ lower }) => clampToAxis(lower)),
      x2: group.map(({ upper }) => clampToAxis(upper)),
      y: group.map(({ centile }) => Number(centile.toPrecision(SIGNIFICANT_DIGITS))),
    })),
  );
}

/** Draws each replication's confidence interval, with those that miss the truth at the top. Each row has one panel. */
function createZipChart(data: FigureData): Chart {
  const { figure, overrides, rows } = data;
  const ranked = rows.map(rankIntervals);
  const displayedIntervals = ranked.map((intervals) => selectEvenlySpaced(intervals, MAX_INTERVALS));
  // If the truth varies between replications, each interval is drawn relative to its own truth.
  const isCentred = rows.some((row, i) => ranked[i].length > 0 && Number.isNaN(getConstantTruth(row)));
  const truths = rows.map((row) => getConstantTruth(row) || 0);
  const coveredValues = [...displayedIntervals.flat().flatMap(({ lower, upper }) => [lower, upper]), ...truths];
  const x = createLinearAxis({
    field: "x",
    title: overrides.getLabel("Confidence interval"),
    values: coveredValues,
    limits: figure.x_limits,
  });
  const y = createLinearAxis({
    field: "y",
    title: overrides.getLabel("Centile of |z|"),
    values: [],
    limits: figure.y_limits ?? [0, 100],
  });
  const styles = ["covers", "misses"].map((label, i) => ({
    label: overrides.getLabel(label),
    colour: COLOURS[i],
    width: 8,
    dash: [],
  }));

  const intervals = createIntervalValues(displayedIntervals, x, styles);
  const points = rows.map((row) => createPoint(row, "mean"));
  const guides = points.flatMap((point, panel) => [
    { role: "truth", panel, x: truths[panel] },
    ...[point.lower, point.upper]
      .filter(Number.isFinite)
      .map((end) => ({ role: "coverage", panel, y: 100 * end, tip: formatTooltip(data, point) })),
  ]);

  const samplingNote = ranked.some(({ length }) => length > MAX_INTERVALS)
    ? ` ${MAX_INTERVALS} intervals are drawn, at evenly spaced ranks.`
    : "";
  const centringNote = isCentred ? " Where the truth varies, it is subtracted from each interval." : "";
  const caption = `${describeStatistic(points)}. The solid line is the truth. The dashed lines are the 95% Monte Carlo confidence interval of the coverage.${centringNote}${samplingNote}`;
  const panels = rows.map((row) => getRowLabel(row, data.panels, overrides));
  const options = {
    ...createChartOptions(data, caption, panels),
    legend: figure.legend ?? "bottom",
    series: styles.map(({ label }) => label),
    defaultSize: { width: panels.length > 1 ? 190 : 320 },
  };
  const [low, high] = y.range;
  const thickness = `clamp(${getHeightSignal(panels)} * datum.fraction * ${100 / (high - low)}, 0.3, 2)`;
  const clip = hasAxisLimits(figure);
  return createChart(
    options,
    [...intervals, ...guides],
    [
      {
        ...filterByRole("intervals", ["x", "x2", "y"]),
        mark: { type: "rule", strokeWidth: { expr: thickness }, clip },
        encoding: { x: x.encoding, x2: { field: "x2" }, y: y.encoding, stroke: createSeriesEncodings(styles).stroke },
      },
      { ...filterByRole("truth"), mark: { type: "rule", color: "#000", clip }, encoding: { x: x.encoding } },
      {
        ...filterByRole("coverage"),
        mark: { type: "rule", color: "#000", strokeWidth: 0.7, strokeDash: [3, 2], clip },
        encoding: { y: y.encoding },
      },
    ],
  );
}

/** Gives each row its own panel. A `best` row has no intervals of its own. */
function createZipLayout(figure: FigureSpec, selectedRows: ReportRow[], columns: string[]): FigureLayout {
  const rows = selectedRows.filter(({ isBest }) => !isBest);
  return { rows, x: "", loops: [], ...assignColumns(rows, columns, [], { ...figure, colour: [] }) };
}

export const createZipFigures: FigureKind = defineReplicationPlot({
  createLayout: createZipLayout,
  createChart: createZipChart,
});
