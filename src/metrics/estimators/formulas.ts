import { quantileSorted } from "simple-statistics";
import type { Fits } from "../../model/estimator.js";
import { pow } from "../../numerics/special.js";
import { applyDeltaMethod, takeLogarithm, transformEstimate } from "../../statistics/delta-method.js";
import { type Estimate, estimateFromInfluence, estimateMean, sortObserved } from "../../statistics/estimate.js";
import { estimateKolmogorovDistance } from "../../statistics/kolmogorov.js";
import { estimateSizeAdjustedPower } from "../../statistics/size-adjusted-power.js";
import { chooseScale, findMaxMagnitude } from "../../statistics/vector.js";
import { computeIntervalEnds, computePValues, type IntervalEnds } from "./fits.js";
import type { ScoredMeasureName } from "./performance-measures.js";

// Each measure is a mean over replications, or a smooth function of such means, so its error follows from influence values.
// None assumes that the estimates are normal.

export interface Target {
  truth: number;
  /** 1 − confidence. */
  alpha: number;
  /** What `power` tests, if it is computed from intervals. */
  nullValue: number;
  /** The reference method's estimates, or the p-values of the null condition. */
  reference: Float64Array;
}

/**
 * `fits` has the outputs that the measure reads, all NaN in a replication that does not count. The result is the values
 * whose mean is the measure, or the measure itself.
 */
type Formula = (fits: Fits, target: Target) => Float64Array | Estimate;

/** The jackknife influence values of `root`, which is proportional to the square root of the mean of `squares`. */
function computeRootJackknifeInfluence(
  squares: Float64Array,
  { value: meanSquare, used }: Estimate,
  root: number,
): Float64Array {
  if (!(meanSquare > 0) || used < 2) return new Float64Array(squares.length);
  const decreases = squares.map((square) => {
    // Without this square, the mean square decreases by this fraction. The result is 1 − √(1 − fraction), without cancellation.
    const fraction = Math.min(1, (square - meanSquare) / ((used - 1) * meanSquare));
    return fraction / (1 + Math.sqrt(1 - fraction));
  });
  const meanDecrease = decreases.reduce((sum, decrease) => sum + (decrease || 0), 0) / used;
  const scale = root * Math.sqrt((used - 1) / used);
  return decreases.map((decrease) => (Number.isNaN(decrease) ? 0 : scale * (decrease - meanDecrease)));
}

/** √(factor × the mean of the squares). */
export function estimateRootMeanSquare(values: Float64Array, factor: (used: number) => number = () => 1): Estimate {
  const unit = chooseScale(findMaxMagnitude(values));
  const squares = values.map((value) => (value / unit) * (value / unit));
  const meanSquare = estimateMean(squares, { bounds: [0, Infinity] });
  const root = (square: number): number => unit * Math.sqrt(factor(meanSquare.used) * square);
  const value = root(meanSquare.value);
  return {
    ...transformEstimate(meanSquare, root, meanSquare.value > 0 ? value / (2 * meanSquare.value) : 0),
    getJackknifeInfluence: () => computeRootJackknifeInfluence(squares, meanSquare, value),
  };
}

function estimateStandardDeviation(values: Float64Array): Estimate {
  const centre = estimateMean(values).value;
  return estimateRootMeanSquare(
    values.map((value) => value - centre),
    (used) => used / (used - 1),
  );
}

/** 100 ((above / below)^power − 1). The interval is made for the log of the ratio. */
function estimatePercentAbove(above: Estimate, below: Estimate, power: number): Estimate {
  const [top, bottom] = [takeLogarithm(above), takeLogarithm(below)];
  const log = power * (top.value - bottom.value);
  const ratio = applyDeltaMethod(Number.isFinite(log) ? log : Number.NaN, [top, bottom], [power, -power]);
  return transformEstimate(ratio, (value) => 100 * Math.expm1(value), 100 * Math.exp(ratio.value));
}

export function computeCoverageIndicators({ lower, upper }: IntervalEnds, point: number): Float64Array {
  return lower.map((lowerLimit, j) =>
    Number.isNaN(lowerLimit) ? lowerLimit : +(lowerLimit <= point && point <= upper[j]),
  );
}

/** The centre is itself estimated, and moves the coverage by the derivative of coverage, taken over a window of Silverman's width. */
function estimateCoverageOfMean(fits: Fits, { alpha }: Target): Estimate {
  const limits = computeIntervalEnds(fits, alpha);
  const sorted = sortObserved(fits.estimate);
  const centre = estimateMean(fits.estimate, { sorted });
  if (centre.used < 2) return applyDeltaMethod(Number.NaN, [centre], [0]);
  const estimateCoverage = (point: number): Estimate =>
    estimateMean(computeCoverageIndicators(limits, point), { bounds: [0, 1] });
  const sd = centre.se * Math.sqrt(centre.used);
  const quartileSd = (quantileSorted(sorted, 0.75) - quantileSorted(sorted, 0.25)) / 1.34;
  const window = 1.56 * Math.min(sd, quartileSd || sd) * pow(centre.used, -0.2);
  const derivative =
    (estimateCoverage(centre.value + window).value - estimateCoverage(centre.value - window).value) / (2 * window) || 0;
  const coverage = estimateCoverage(centre.value);
  const total = derivative === 0 ? coverage : applyDeltaMethod(coverage.value, [coverage, centre], [1, derivative]);
  return transformEstimate(total, (value) => Math.min(1, Math.max(0, value)), 1);
}

/** An exact estimate with a standard error of 0 has a z-value of 0. */
export function estimateNormalDistance({ estimate, se }: Fits, truth: number): Estimate {
  return estimateKolmogorovDistance(estimate.map((value, j) => (value === truth ? 0 : (value - truth) / se[j])));
}

/** A mean truth within this many standard errors of 0 cannot be a denominator. */
const MIN_TRUTH_Z = 2;

/** The mean error over the mean truth, where the truth varies. Undefined if the mean truth may be 0. */
export function estimateRelativeBias(errors: Float64Array, truths: Float64Array): Estimate | undefined {
  const [bias, truth] = [estimateMean(errors), estimateMean(truths)];
  if (truth.value === 0 || Math.abs(truth.value) <= MIN_TRUTH_Z * truth.se) return undefined;
  const ratio = bias.value / truth.value;
  const [biasInfluence, truthInfluence] = [bias.getInfluence(), truth.getInfluence()];
  return estimateFromInfluence({
    value: ratio,
    used: bias.used,
    roundingError: (bias.roundingError + Math.abs(ratio) * truth.roundingError) / Math.abs(truth.value),
    getInfluence: () => biasInfluence.map((part, j) => (part - ratio * truthInfluence[j]) / truth.value),
  });
}

export const FORMULAS: Record<ScoredMeasureName, Formula> = {
  bias: ({ estimate }, { truth }) => estimate.map((value) => value - truth),
  relative_bias: ({ estimate }, { truth }) => estimate.map((value) => (value - truth) / truth),
  mse: ({ estimate }, { truth }) => estimate.map((value) => (value - truth) * (value - truth)),
  rmse: ({ estimate }, { truth }) => estimateRootMeanSquare(estimate.map((value) => value - truth)),
  empirical_se: ({ estimate }) => estimateStandardDeviation(estimate),
  model_se: ({ se }) => estimateRootMeanSquare(se),
  model_se_error({ estimate, se }) {
    const modelSe = estimateRootMeanSquare(se);
    // An se that never varies comes from a known variance, and hides no rare exception.
    const intervalWarning = modelSe.intervalWarning === "no spread" ? undefined : modelSe.intervalWarning;
    return estimatePercentAbove({ ...modelSe, intervalWarning }, estimateStandardDeviation(estimate), 1);
  },
  coverage: (fits, { truth, alpha }) => computeCoverageIndicators(computeIntervalEnds(fits, alpha), truth),
  bias_eliminated_coverage: estimateCoverageOfMean,
  width(fits, { alpha }) {
    const { lower, upper } = computeIntervalEnds(fits, alpha);
    return upper.map((greatest, j) => greatest - lower[j]);
  },
  power(fits, { alpha, nullValue }) {
    if (fits.p) return fits.p.map((p) => (Number.isNaN(p) ? p : +(p <= alpha)));
    return computeCoverageIndicators(computeIntervalEnds(fits, alpha), nullValue).map((covered) => 1 - covered);
  },
  size_adjusted_power: (fits, { reference, alpha, nullValue }) =>
    estimateSizeAdjustedPower(computePValues(fits, nullValue), reference, alpha),
  ks_distance: (fits, { truth }) => estimateNormalDistance(fits, truth),
  precision_gain: ({ estimate }, { reference }) =>
    estimatePercentAbove(estimateStandardDeviation(reference), estimateStandardDeviation(estimate), 2),
};
