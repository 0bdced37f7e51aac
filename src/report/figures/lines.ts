import { getColumnValue } from "../../metrics/selection.js";
import { getXMeasure, isAgainstTime, TIME } from "../../spec/figure-options.js";
import {
  createReferenceAnnotation,
  findEmptiestCorner,
  getAxisFraction,
  listReferenceLevels,
} from "./common/annotations.js";
import type { Axis } from "./common/axes.js";
import { type Chart, createChart, filterByRole, hasAxisLimits } from "./common/chart.js";
import {
  type Curve,
  createChartOptions,
  createCurveStyles,
  createCurves,
  createXAxis,
  createYAxis,
  describeStatistic,
  type FigureData,
  formatTooltip,
  getXPosition,
  hasNumericAxis,
  joinsPoints,
  listUnique,
  type Point,
} from "./common/figure-data.js";
import { createCurveLayout, defineMeasurePlot, type FigureKind } from "./common/figure-kind.js";
import { createSeriesEncodings, LINE_WIDTH, type SeriesStyle } from "./common/series-styles.js";
import { createSlopeAnnotation, hasDecreasingPowerLaw } from "./common/slope-labels.js";
import { createTheoreticalLines, type TheoreticalLine } from "./common/theoretical-lines.js";
import type { ChartLayer } from "./common/vega-types.js";
import { createMeasureCurveFigures } from "./measure-curve.js";

const MAX_MARKED_POINTS = 20;
/** With this many values on the x axis, a band replaces the separate confidence intervals. */
const MIN_BAND_POINTS = 10;
const MAX_SLOPE_LABELS = 8;
/** Two points overlap if they are closer than this fraction of the y axis. */
const OVERLAP_FRACTION = 0.015;
/** Confidence intervals hide each other if they share this fraction of the y axis. */
const MIN_HIDDEN_FRACTION = 0.06;
/** In pixels: the distance between displaced curves, and its total over all of them. */
const DISPLACEMENT_STEP = 3;
const MAX_DISPLACEMENT_RANGE = 14;
const THEORY_DASHES = [[5, 3], [2, 2], [8, 2, 2, 2], []];

/** What a kind of figure that builds on `lines` does differently. */
export interface LinesVariant {
  caption: string;
  formatTooltip(point: Point): string;
  adjustYAxis(axis: Axis): Axis;
}

type EstimateDatum = { panel: number; x: string | number; y: number | null };

/**
 * Counts, for each curve, the later curves that would hide it. Its line is widened by that count, so that it stays
 * visible.
 */
function countOverlaps(curves: Curve[], y: Axis): number[] {
  const overlaps = (a: Curve, b: Curve): boolean => {
    if (a.panel !== b.panel || a.points.length !== b.points.length) return false;
    const getGap = (i: number): number =>
      getAxisFraction(y, y.getPosition(a.points[i].value)) - getAxisFraction(y, y.getPosition(b.points[i].value));
    return a.points.filter((_, i) => Math.abs(getGap(i)) < OVERLAP_FRACTION).length > 0.6 * a.points.length;
  };
  return curves.map((curve, i) => Math.min(3, curves.slice(i + 1).filter((later) => overlaps(later, curve)).length));
}

/**
 * Returns each curve's horizontal displacement in pixels. The curves are moved apart only if a long confidence interval
 * overlaps another at the same x.
 */
function listDisplacements(data: FigureData, curves: Curve[], y: Axis): number[] {
  const intervals = curves.flatMap(({ panel, points }) =>
    points.map(({ row, lower, upper }) => {
      const [low, high] = [lower, upper].map((end) =>
        Number.isNaN(end) ? end : getAxisFraction(y, y.getPosition(end)),
      );
      return { position: `${panel} ${getColumnValue(row, data.x)}`, low, high };
    }),
  );
  const hasOverlap = Map.groupBy(intervals, ({ position }) => position)
    .values()
    .some((group) =>
      group.some((a) =>
        group.some((b) => a !== b && Math.min(a.high, b.high) - Math.max(a.low, b.low) > MIN_HIDDEN_FRACTION),
      ),
    );
  const labels = listUnique(curves.map(({ series }) => series));
  const step = hasOverlap ? Math.min(DISPLACEMENT_STEP, MAX_DISPLACEMENT_RANGE / labels.length) : 0;
  return curves.map(({ series }) => Number((step * (labels.indexOf(series) - (labels.length - 1) / 2)).toFixed(2)));
}

/** Returns the styles of the curves, followed by those of the theoretical lines. */
function createStyles(curves: Curve[], theory: TheoreticalLine[], isJoined: boolean): SeriesStyle[] {
  const curveStyles = createCurveStyles(curves).map((style) => ({ ...style, width: isJoined ? style.width : 0 }));
  const theoryStyles = listUnique(theory.map(({ label }) => label)).map((label, i) => ({
    label,
    colour: "#333333",
    width: 1,
    dash: THEORY_DASHES[i % THEORY_DASHES.length],
  }));
  return [...curveStyles, ...theoryStyles];
}

function createEstimateValues(
  data: FigureData,
  curves: Curve[],
  x: Axis,
  y: Axis,
  xValueCount: number,
  formatPointTooltip: (point: Point) => string,
): EstimateDatum[] {
  const getPosition = (value: number): number | null => (Number.isNaN(value) ? null : y.getPosition(value));
  const overlapCounts = hasNumericAxis(data) && xValueCount > 1 ? countOverlaps(curves, y) : curves.map(() => 0);
  return curves.flatMap(({ panel, series, points }, curve) =>
    points.map((point) => ({
      role: "estimate",
      panel,
      series,
      curve,
      weight: Number((LINE_WIDTH + 1.1 * overlapCounts[curve]).toFixed(2)),
      size: xValueCount > MAX_MARKED_POINTS ? 4 : Math.round((5.4 + 3.4 * overlapCounts[curve]) ** 2),
      x: getXPosition(data, point.row, x),
      y: getPosition(point.value),
      lower: getPosition(point.lower),
      upper: getPosition(point.upper),
      tip: formatPointTooltip(point),
    })),
  );
}

function createTheoryValues(theory: TheoreticalLine[], x: Axis, y: Axis): object[] {
  return theory.flatMap(({ panel, label, points }, curve) =>
    points
      .filter(([, value]) => value > 0 || !y.log)
      .map(([xValue, value]) => {
        const position = typeof xValue === "number" ? x.getPosition(xValue) : xValue;
        return { role: "theory", panel, series: label, curve, x: position, y: value };
      }),
  );
}

export function createLinesChart(data: FigureData, variant?: LinesVariant): Chart {
  const { figure, overrides } = data;
  const { curves: unlabelledCurves, panelLabels } = createCurves(data);
  // A single curve has no label, but needs one in the legend beside a theoretical line.
  const curves = unlabelledCurves.map((curve) =>
    figure.lines && !curve.series ? { ...curve, series: overrides.getLabel("simulated") } : curve,
  );
  const points = curves.flatMap((curve) => curve.points);
  const xValueCount = listUnique(points.map(({ row }) => getColumnValue(row, data.x))).length;
  const isJoined = joinsPoints(data) && xValueCount > 1;
  const isNumeric = hasNumericAxis(data);

  const x = createXAxis(data);
  const theory = createTheoreticalLines(data, curves, x);
  const hasPowerLaw = x.log && hasDecreasingPowerLaw(data, curves);
  const levels = [...points.map(({ value }) => value), ...listReferenceLevels(curves).map((line) => line.y)];
  const intervalEnds = points.flatMap(({ lower, upper }) => [lower, upper]);
  const defaultY = createYAxis(
    data,
    levels,
    [...intervalEnds, ...theory.flatMap((line) => line.points.map(([, value]) => value))],
    hasPowerLaw,
  );
  const y = variant?.adjustYAxis(defaultY) ?? defaultY;

  const styles = createStyles(curves, theory, isJoined);
  const { stroke, fill, shape, strokeDash } = createSeriesEncodings(styles);
  const clip = hasAxisLimits(figure);
  const xOffset = { field: "series", scale: { domain: listUnique(curves.map(({ series }) => series)) } };
  const position = { x: x.encoding, y: y.encoding, ...(!isNumeric && { xOffset }) };
  const range = { ...position, y: { ...y.encoding, field: "lower" }, y2: { field: "upper" } };
  const hasBands = isJoined && isNumeric && xValueCount >= MIN_BAND_POINTS && !intervalEnds.some(Number.isNaN);
  const displacements = isNumeric && xValueCount < MIN_BAND_POINTS ? listDisplacements(data, curves, y) : [];
  const displacement = displacements.some(Boolean)
    ? { xOffset: { expr: `${JSON.stringify(displacements)}[datum.curve]` } }
    : {};
  const detail = { field: "curve" };
  const path = { ...position, stroke, strokeDash, detail };
  const layers: (ChartLayer | false)[] = [
    hasBands
      ? {
          ...filterByRole("estimate"),
          mark: { type: "area", opacity: 0.18, clip },
          encoding: { ...range, fill, detail },
        }
      : { ...filterByRole("estimate"), mark: { type: "rule", clip, ...displacement }, encoding: { ...range, stroke } },
    theory.length > 0 &&
      (isNumeric
        ? { ...filterByRole("theory"), mark: { type: "line", strokeWidth: 1, clip: true }, encoding: path }
        : {
            ...filterByRole("theory"),
            mark: { type: "tick", filled: false, thickness: 0, strokeWidth: 1, width: { band: 1.6 }, clip: true },
            encoding: { x: x.encoding, y: y.encoding, stroke, strokeDash },
          }),
    isJoined && {
      ...filterByRole("estimate"),
      mark: { type: "line", strokeWidth: { expr: "datum.weight" }, clip, ...displacement },
      encoding: path,
    },
    {
      ...filterByRole("estimate"),
      mark: { type: "point", opacity: 1, strokeWidth: 1.1, size: { expr: "datum.size" }, clip, ...displacement },
      encoding: { ...position, stroke, shape },
    },
  ];

  const hasFewSeries = listUnique(curves.map(({ series }) => series)).length <= MAX_SLOPE_LABELS;
  const showsSlopes = x.log && y.log && (figure.slopes ?? (hasPowerLaw && hasFewSeries));
  const annotations = [
    createReferenceAnnotation(data, curves, y),
    ...(showsSlopes ? [createSlopeAnnotation(data, curves, y, fill)] : []),
  ];
  const formatPointTooltip = variant?.formatTooltip ?? ((point: Point): string => formatTooltip(data, point));
  const estimates = createEstimateValues(data, curves, x, y, xValueCount, formatPointTooltip);
  const intervals = intervalEnds.every(Number.isNaN) ? "" : ", with 95% Monte Carlo confidence intervals";
  const options = {
    ...createChartOptions(data, variant?.caption ?? `${describeStatistic(points)}${intervals}.`, panelLabels),
    series: styles.map(({ label }) => label),
    corner: findEmptiestCorner(
      estimates
        .filter(({ panel }) => panel === 0)
        .map((item) => [getAxisFraction(x, Number(item.x)), getAxisFraction(y, item.y ?? Number.NaN)]),
    ),
  };
  return createChart(
    options,
    [...estimates, ...createTheoryValues(theory, x, y), ...annotations.flatMap(({ values }) => values)],
    [...layers.filter((layer) => layer !== false), ...annotations.flatMap((item) => item.layers)],
  );
}

/** Draws curves that were laid out along a setting, with each point at its run time. */
function createTimedChart(data: FigureData): Chart | undefined {
  if (data.rows.some(({ seconds }) => Number.isNaN(seconds))) return undefined;
  const rows = data.rows.map((row) => ({
    ...row,
    columns: { ...row.columns, [TIME]: Number(row.seconds.toPrecision(4)) },
  }));
  const figure = { x_title: "Seconds for one replication", ...data.figure, slopes: false };
  return createLinesChart({ ...data, figure, rows, x: TIME });
}

const createSettingFigures = defineMeasurePlot({
  createLayout: createCurveLayout,
  createChart: (data) => createLinesChart(data),
});
const createTimedFigures = defineMeasurePlot({
  createLayout: createCurveLayout,
  createChart: createTimedChart,
  requiredFile: "timings.csv",
});

export const createLinesFigures: FigureKind = (request, input, warn) => {
  if (getXMeasure(request.spec)) return createMeasureCurveFigures(request, input, warn);
  if (!isAgainstTime(input, request.spec)) return createSettingFigures(request, input, warn);
  const figures = createTimedFigures({ ...request, spec: { ...request.spec, x: undefined } }, input, warn);
  return figures.map((figure) => ({ ...figure, isTimed: true }));
};
