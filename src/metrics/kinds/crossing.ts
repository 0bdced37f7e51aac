import { z } from "zod";
import type { AnalysisEstimate, AnalysisMetric, MeasureInfo, Metric, RowIdentity } from "../../model/metric.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { selectionKeys } from "../../spec/schema/selection-keys.js";
import type { Interval } from "../../statistics/bounded.js";
import { applyDeltaMethod, takeLogarithm, transformEstimate } from "../../statistics/delta-method.js";
import { type Estimate, NO_INTERVAL } from "../../statistics/estimate.js";
import { findMonotoneRoot } from "../../statistics/monotone.js";
import { createAnalysisMetric } from "../create.js";
import { chooseStatistic } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { groupAlongColumn, selectRows } from "../selection.js";
import { omitColumn } from "../settings.js";
import { createSlope, listCurves, validateSlopes } from "./slope.js";
import { estimateValue } from "./value.js";

// The value of a swept setting at which a statistic reaches a level, or at which its slope over n changes sign.

const crossingSchema = z.strictObject({
  ...selectionKeys,
  over: z.string().describe("a swept numeric setting"),
  reaches: z
    .number()
    .optional()
    .describe("a level of the statistic; without it, the crossing is of the slope over n with 0"),
  x_scale: z
    .enum(["linear", "log"])
    .optional()
    .describe("of the interpolation, with reaches; log for n by default, and otherwise linear"),
});
type CrossingSpec = z.output<typeof crossingSchema>;

/** The sets of items that differ only in the numeric setting `over`, each in order of that setting. */
function listSweeps<Item extends RowIdentity>(items: Item[], over: string): Item[][] {
  const getPosition = ({ columns }: Item): number => columns[over] as number;
  const numeric = items.filter(({ columns }) => typeof columns[over] === "number");
  return groupAlongColumn(numeric, over).map((sweep) => sweep.sort((a, b) => getPosition(a) - getPosition(b)));
}

/** Each i such that the values reach 0 between i and i + 1. A value of 0 belongs to the step that ends in it. */
function findBrackets(estimates: readonly Estimate[]): number[] {
  return estimates.slice(1).flatMap((next, i) => {
    const [before, after] = [Math.sign(estimates[i].value), Math.sign(next.value)];
    const reachesZero = before === 0 ? i === 0 && Math.abs(after) === 1 : before * after <= 0;
    return reachesZero ? [i] : [];
  });
}

/** One estimate for each root, or an undefined estimate with `noRootNote` if there is none. */
function toEstimates(roots: Estimate[], noRootNote: string): AnalysisEstimate[] {
  if (roots.length === 0) return [{ estimate: applyDeltaMethod(Number.NaN, [], []), note: noRootNote }];
  return roots.map((estimate) => ({ estimate }));
}

/** The points at which the slopes change sign, by linear interpolation. */
function estimateSignChanges(xs: number[], slopes: Estimate[]): Estimate[] {
  return findBrackets(slopes).map((i) => {
    const [low, high] = [slopes[i], slopes[i + 1]];
    const [a, b, width] = [low.value, high.value, xs[i + 1] - xs[i]];
    const gradient = [(-b * width) / ((a - b) * (a - b)), (a * width) / ((a - b) * (a - b))];
    return applyDeltaMethod(xs[i] + (width * a) / (a - b), [low, high], gradient);
  });
}

function createSlopeCrossing(slopes: AnalysisMetric[], over: string): AnalysisMetric {
  const [{ columns, measure, statistic, labels }] = slopes;
  const xs = slopes.map((slope) => slope.columns[over] as number);
  return createAnalysisMetric(
    { over },
    {
      kind: "crossing",
      columns: omitColumn(columns, over),
      measure,
      statistic,
      inputs: slopes,
      labels: { detail: `the ${over} at which the slope is 0: ${labels.detail}`, against: labels.against },
      evaluate(context) {
        const estimates = slopes.map((slope) => slope.evaluate(context)[0].estimate);
        return toEstimates(estimateSignChanges(xs, estimates), "the slope does not change sign");
      },
    },
  );
}

/**
 * The root of the curve through the estimates, between points i and i + 1. Its interval is the range over which the band
 * through their intervals contains 0, which can pass the end of the sweep. The delta method fails where a curve is flat.
 * Each end is then widened by the distance between the curve's root and the chord's, for the interpolation error.
 */
function estimateRoot(xs: number[], points: Estimate[], i: number): Estimate {
  const ys = points.map(({ value }) => value);
  const root = findMonotoneRoot(xs, ys, i);
  const direction = Math.sign(ys[i + 1] - ys[i]);
  const inverseSlope = (xs[i + 1] - xs[i]) / (ys[i + 1] - ys[i]);
  const interpolationError = Math.abs(root - (xs[i] - inverseSlope * ys[i]));
  const getInterval = (alpha: number): Interval => {
    const limits = points.map((point) => point.getInterval(alpha));
    const [trailing, leading] = [-1, 1].map((side) => limits.map((pair) => pair[side * direction > 0 ? 1 : 0]));
    const lastBefore = leading.findLastIndex((limit, k) => k <= i && !(direction * limit >= 0));
    const firstAfter = trailing.findIndex((limit, k) => k > i && !(direction * limit <= 0));
    if (Number.isNaN(leading[lastBefore]) || Number.isNaN(trailing[firstAfter])) return NO_INTERVAL;
    // A point that has no interval still helps to shape its neighbours' band.
    const toBand = (edge: number[]): number[] => edge.map((limit, k) => (Number.isFinite(limit) ? limit : ys[k]));
    return [
      lastBefore < 0 ? -Infinity : findMonotoneRoot(xs, toBand(leading), lastBefore) - interpolationError,
      firstAfter < 0 ? Infinity : findMonotoneRoot(xs, toBand(trailing), firstAfter - 1) + interpolationError,
    ];
  };
  const fraction = (root - xs[i]) / (xs[i + 1] - xs[i]);
  return {
    ...applyDeltaMethod(root, [points[i], points[i + 1]], [-inverseSlope * (1 - fraction), -inverseSlope * fraction]),
    getInterval,
  };
}

/** A power of n is linear on log scales, so the statistic is interpolated on a log scale if it is always positive. */
function estimateLevelCrossings(
  xs: number[],
  points: Estimate[],
  level: number,
  { signed, proportion, bounds }: MeasureInfo,
): Estimate[] {
  const isLogarithmic = level > 0 && points.every(({ value }) => value > 0) && !signed && !proportion && !bounds;
  const excess = points.map((point) =>
    isLogarithmic
      ? applyDeltaMethod(Math.log(point.value / level), [takeLogarithm(point)], [1])
      : transformEstimate(point, (value) => value - level, 1),
  );
  return findBrackets(excess).map((i) => estimateRoot(xs, excess, i));
}

function createLevelCrossing(sweep: Metric[], level: number, spec: CrossingSpec): AnalysisMetric {
  const { over, x_scale: scale = over === "n" ? "log" : "linear" } = spec;
  const statistic = chooseStatistic(sweep, spec.statistic);
  const [{ columns, measure, info }] = sweep;
  const xs = sweep.map((metric) => metric.columns[over] as number).map((x) => (scale === "log" ? Math.log(x) : x));
  return createAnalysisMetric(
    { over, level, scale },
    {
      kind: "crossing",
      columns: omitColumn(columns, over),
      measure,
      statistic,
      inputs: sweep,
      labels: { detail: `the ${over} at which the ${statistic} reaches ${level}` },
      evaluate(context) {
        const points = sweep.map((metric) => estimateValue(metric, statistic, context).estimate);
        const roots = estimateLevelCrossings(xs, points, level, info).map((root) =>
          scale === "log" ? transformEstimate(root, Math.exp, Math.exp(root.value)) : root,
        );
        return toEstimates(roots, `the ${statistic} does not reach ${level} within the sweep`);
      },
    },
  );
}

export function createCrossings(spec: CrossingSpec, metrics: readonly Metric[]): AnalysisMetric[] {
  const { measure, where, over, statistic, reaches } = spec;
  const selected = selectRows(metrics, measure, where);
  if (reaches !== undefined)
    return listSweeps(selected, over).map((sweep) => createLevelCrossing(sweep, reaches, spec));
  const slopes = listCurves(selected).map((curve) => createSlope(curve, statistic));
  return listSweeps(slopes, over).map((sweep) => createSlopeCrossing(sweep, over));
}

function validateCrossing(
  document: SpecDocument,
  path: Path,
  { over, reaches, x_scale: scale }: CrossingSpec,
  selected: Metric[],
): void {
  const numeric = selected.filter(({ columns }) => typeof columns[over] === "number");
  if (reaches === undefined) {
    validateSlopes(document, path, selected);
    if (over === "n") document.addError([...path, "over"], "a crossing over n needs reaches, the level to look for");
    if (scale) document.addError([...path, "x_scale"], "x_scale applies only with reaches");
  }
  if (groupAlongColumn(numeric, over).length === 0)
    document.addError([...path, "over"], "over must be a swept numeric setting");
  if (scale === "log" && numeric.some(({ columns }) => (columns[over] as number) <= 0))
    document.addError([...path, "x_scale"], `a log scale needs every ${over} above 0`);
}

export const crossingKind = defineMetricKind({
  keys: {
    crossings: z
      .array(crossingSchema)
      .default([])
      .describe("where along a setting a measure reaches a level, or its slope over n changes sign"),
  },
  validate({ crossings }, validator) {
    for (const [i, crossing] of crossings.entries()) {
      const selected = validator.selectMetrics(["crossings", i], crossing);
      if (selected && validator.validateColumn(["crossings", i, "over"], crossing.over))
        validateCrossing(validator.document, ["crossings", i], crossing, selected);
    }
  },
  createAnalyses: ({ crossings }, metrics) => crossings.flatMap((crossing) => createCrossings(crossing, metrics)),
});
