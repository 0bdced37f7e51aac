import betainc from "@stdlib/math-base-special-betainc";
import { mean, quantileSorted, sampleStandardDeviation } from "simple-statistics";
import { findFirstInteger } from "../numerics/search.js";
import { normalQuantile } from "../numerics/special.js";
import { BoundedMap, lazy } from "../util/memo.js";
import { computeBoundedInterval, type Interval } from "./bounded.js";
import { fitLognormalTail } from "./lognormal-tail.js";
import {
  computeBootstrapMoments,
  computeCriticalValue,
  computeInfluenceMoments,
  type InfluenceMoments,
} from "./skewness.js";
import { detectInfiniteMoment } from "./tail-index.js";
import { chooseScale, findMaxMagnitude } from "./vector.js";

/** The significance level of a reported confidence interval. */
export const ALPHA = 0.05;
/** Numbers whose relative difference is smaller than this may differ only by rounding. */
export const RELATIVE_ROUNDING_ERROR = 1e-13;
export const NO_INTERVAL: Interval = [Number.NaN, Number.NaN];
/** The variance is concentrated if less than this fraction of it remains without the extreme values. */
const MIN_TRIMMED_VARIANCE_FRACTION = 0.02;
/** Above this fraction the extreme values do not dominate the variance, so infinite moments are not tested for. */
const LIGHT_TAIL_VARIANCE_FRACTION = 0.5;
/** If the variance is concentrated and se / |value| is above this, the extreme values dominate the estimate too. */
const MAX_RELATIVE_ERROR = 0.1;

/** The reason why an estimate has no confidence interval. */
export type IntervalWarning = "no spread" | "concentrated spread" | "infinite mean";

/** The distances from an estimate to its lower and upper confidence limits, or increments of those distances. */
export type Margins = readonly [below: number, above: number];

/** The errors of simulated truths are uncorrelated components. By key, the change in an estimate if one rises by its standard deviation. */
export type TruthErrors = ReadonlyMap<string, number>;

/** A statistic of replications. A field that cannot be computed is NaN. */
export interface Estimate {
  value: number;
  se: number;
  /** The number of replications that have a value. */
  used: number;
  /** A bound on the rounding error of `value`. */
  roundingError: number;
  /** True if the interval comes from ranks or from known bounds. It may then be far wider than `se` suggests. */
  distributionFree: boolean;
  /** True for a rank, a quantile of tied values, or a function of those. Its error is not normal, and its interval is conservative. */
  discrete?: boolean;
  /** True if the bias can be as large as the standard error, for any number of replications. The interval allows for it. */
  biased?: boolean;
  /** True if the influence values belong to the resamples of the bootstrap, in place of the replications. */
  resampled?: boolean;
  /** If this is set, there is no interval. */
  intervalWarning?: IntervalWarning;
  /** True if a few extreme values dominate, so that another seed may give a very different `value` and `se`. */
  unreliable?: boolean;
  /** The component of `se`, in quadrature, that is due to selecting among candidates. No influence value includes it. */
  selectionSe?: number;
  /** The part of `se` and of the interval that is due to simulated truths. `conditional` takes those truths as exact. */
  truthError?: { errors: TruthErrors; conditional: Estimate };
  /** The confidence interval at level 1 − `alpha`. */
  getInterval(alpha: number): Interval;
  /** The part of each margin of the interval that is due to a fitted tail. No influence value includes it. */
  getTailMargins?(alpha: number): Margins;
  /**
   * Each replication's contribution to the error, scaled so that the squares sum to se². The cells of one replication are
   * correlated, so rows are combined through these values and never through their standard errors.
   */
  getInfluence(): Float64Array;
  /** The same contributions, from leaving out each replication. They allow for the curvature that the delta method ignores. */
  getJackknifeInfluence?(): Float64Array;
}

/** The values that are not NaN, in increasing order. */
export function sortObserved(values: Float64Array): number[] {
  const sorted = values.slice().sort();
  let count = sorted.length;
  while (count > 0 && Number.isNaN(sorted[count - 1])) count--;
  const list = new Array<number>(count);
  for (let i = 0; i < count; i++) list[i] = sorted[i];
  return list;
}

/** An estimate's first-order expansion, with any diagnostics that it inherits from its inputs. */
type Linearization = Pick<
  Estimate,
  "value" | "used" | "roundingError" | "getInfluence" | "intervalWarning" | "unreliable" | "resampled"
>;

function diagnoseVariance(
  moments: InfluenceMoments,
  { used, roundingError }: Linearization,
): IntervalWarning | undefined {
  if (moments.se * Math.sqrt(used) <= roundingError) return "no spread";
  return moments.trimmedVarianceFraction < MIN_TRIMMED_VARIANCE_FRACTION ? "concentrated spread" : undefined;
}

/**
 * The standard error and the interval of an estimate whose error is approximately the sum of its influence values.
 * `getSorted` returns the values of a sample mean, which are then tested for infinite moments.
 */
export function estimateFromInfluence(linearization: Linearization, getSorted?: () => number[]): Estimate {
  const { value, used, roundingError } = linearization;
  if (Number.isNaN(value) || used < 2)
    return { ...linearization, se: Number.NaN, distributionFree: false, getInterval: () => NO_INTERVAL };
  const moments = linearization.resampled
    ? computeBootstrapMoments(linearization.getInfluence())
    : computeInfluenceMoments(linearization.getInfluence(), used);
  const varianceWarning = diagnoseVariance(moments, linearization);
  const mayBeHeavyTailed =
    varianceWarning !== "no spread" && moments.trimmedVarianceFraction < LIGHT_TAIL_VARIANCE_FRACTION;
  const infiniteMoment = getSorted && mayBeHeavyTailed ? detectInfiniteMoment(getSorted()) : undefined;
  const intervalWarning =
    linearization.intervalWarning ?? varianceWarning ?? (infiniteMoment === "mean" ? "infinite mean" : undefined);
  const isDominated = varianceWarning === "concentrated spread" && moments.se > MAX_RELATIVE_ERROR * Math.abs(value);
  const computeMargin = (side: 1 | -1, alpha: number): number =>
    moments.se * computeCriticalValue(moments, side, used, alpha) + roundingError;
  return {
    ...linearization,
    se: moments.se,
    distributionFree: false,
    intervalWarning,
    unreliable: linearization.unreliable || infiniteMoment !== undefined || isDominated,
    getInterval: (alpha) =>
      intervalWarning ? NO_INTERVAL : [value - computeMargin(-1, alpha), value + computeMargin(1, alpha)],
  };
}

/** Restricts the interval of `estimate` to the known bounds of its true value. */
export function clampInterval(estimate: Estimate, [min, max]: Interval = [-Infinity, Infinity]): Estimate {
  const getInterval = (alpha: number): Interval => {
    const [lower, upper] = estimate.getInterval(alpha);
    return [Math.max(min, lower), Math.min(max, upper)];
  };
  return { ...estimate, getInterval };
}

/** Widens the interval of `estimate` by `getTailMargins`. */
export function addTailMargins(estimate: Estimate, getTailMargins: (alpha: number) => Margins): Estimate {
  const getInterval = (alpha: number): Interval => {
    const [lower, upper] = estimate.getInterval(alpha);
    if (Number.isNaN(lower)) return NO_INTERVAL;
    const [below, above] = getTailMargins(alpha);
    return [lower - below, upper + above];
  };
  return { ...estimate, getInterval, getTailMargins };
}

/** Extends a mean's interval to the limits from lognormal tails: upwards if a value is positive, downwards if one is negative. */
function extendToLognormalTails(estimate: Estimate, getSorted: () => number[]): Estimate {
  const getFits = lazy(() => {
    const sorted = getSorted();
    return {
      upper: sorted[sorted.length - 1] > 0 ? fitLognormalTail(sorted) : undefined,
      negatedLower: sorted[0] < 0 ? fitLognormalTail(sorted.map((value) => -value).reverse()) : undefined,
    };
  });
  return addTailMargins(estimate, (alpha) => {
    const [lower, upper] = estimate.getInterval(alpha);
    const fits = getFits();
    return [
      fits.negatedLower ? Math.max(0, fits.negatedLower(alpha) + lower) : 0,
      fits.upper ? Math.max(0, fits.upper(alpha) - upper) : 0,
    ];
  });
}

export interface SampleInfo {
  /** The range of the distribution. */
  bounds?: Interval;
  /** A bound on each value's rounding error, if the values are differences of larger numbers. */
  roundingError?: number;
  /** The result of `present(values)`, if the caller has it. A mean is then summed in that order. */
  sorted?: number[];
}

/** The values that are not NaN, divided by `scale`. */
function scaleValues(values: ArrayLike<number>, scale: number): number[] {
  const list = new Array<number>(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) if (!Number.isNaN(values[i])) list[count++] = values[i] / scale;
  list.length = count;
  return list;
}

/** The sample mean of the values that are not NaN. */
export function estimateMean(values: Float64Array, info: SampleInfo = {}): Estimate {
  const [min, max] = info.bounds ?? [-Infinity, Infinity];
  const magnitude = findMaxMagnitude(values);
  const scale = chooseScale(magnitude);
  const scaled = scaleValues(info.sorted ?? values, scale);
  const used = scaled.length;
  const [first = Number.NaN] = scaled;
  const isConstant = scaled.every((item) => item === first);
  const value = scale * (isConstant ? first : mean(scaled));
  const se = used < 2 ? Number.NaN : isConstant ? 0 : scale * (sampleStandardDeviation(scaled) / Math.sqrt(used));
  const divisor = Math.sqrt(used * (used - 1));
  const linearization = {
    value,
    used,
    roundingError: info.roundingError ?? RELATIVE_ROUNDING_ERROR * magnitude,
    getInfluence: () => values.map((item) => (Number.isNaN(item) ? 0 : (item - value) / divisor)),
  };
  if (used > 0 && max - min < Infinity) {
    const getObserved = lazy(() => (used === values.length ? values : values.filter((item) => !Number.isNaN(item))));
    const getInterval = (alpha: number): Interval => computeBoundedInterval(getObserved(), [min, max], alpha);
    return { ...linearization, se, distributionFree: true, getInterval };
  }
  const getSorted = lazy(() => info.sorted ?? sortObserved(values));
  const estimate = extendToLognormalTails(estimateFromInfluence(linearization, getSorted), getSorted);
  const getInterval = (alpha: number): Interval => {
    const [lower, upper] = estimate.getInterval(alpha);
    return [Math.max(min, lower), Math.min(max, upper)];
  };
  return { ...estimate, se, getInterval };
}

const medianRanks = new BoundedMap<string, number>(256);

/** The probability that the median lies outside the `rank`-th smallest and the `rank`-th largest value. */
function computeNoncoverage(rank: number, sampleSize: number): number {
  return 2 * rank > sampleSize ? 1 : 2 * betainc(0.5, sampleSize - rank + 1, rank);
}

/** The largest rank whose noncoverage is at most `alpha`, or 0 if there is none. */
function findLimitRank(alpha: number, sampleSize: number): number {
  return medianRanks.getOrInsertComputed(
    `${alpha} ${sampleSize}`,
    () => findFirstInteger((rank) => computeNoncoverage(rank, sampleSize) > alpha, 0) - 1,
  );
}

/**
 * The sample median. Its confidence limits are order statistics, so they are valid for any distribution. Its standard
 * error is the width of the interval divided by that of the standard normal interval at the same level.
 */
export function estimateMedian(
  values: Float64Array,
  { sorted = sortObserved(values), roundingError = 0 }: SampleInfo = {},
): Estimate {
  const used = sorted.length;
  const value = used > 0 ? quantileSorted(sorted, 0.5) : Number.NaN;
  const rank = Math.max(1, findLimitRank(ALPHA, used));
  const se =
    used < 2
      ? Number.NaN
      : (sorted[used - rank] - sorted[rank - 1]) / (-2 * normalQuantile(computeNoncoverage(rank, used) / 2));
  return {
    value,
    se,
    used,
    roundingError: roundingError + RELATIVE_ROUNDING_ERROR * Math.abs(value),
    distributionFree: true,
    getInterval(alpha) {
      const limitRank = findLimitRank(alpha, used);
      return limitRank > 0
        ? [sorted[limitRank - 1] - roundingError, sorted[used - limitRank] + roundingError]
        : NO_INTERVAL;
    },
    getInfluence() {
      const signs = values.map((item) => Math.sign(item - value) || 0);
      const untiedCount = signs.reduce((sum, sign) => sum + sign * sign, 0);
      const scale = se / Math.sqrt(Math.max(1, untiedCount));
      return signs.map((sign) => sign * scale);
    },
  };
}
