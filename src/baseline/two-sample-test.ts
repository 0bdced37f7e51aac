import { logGamma, normalCdf, normalQuantile, xLogY } from "../numerics/special.js";
import type { Estimate } from "../statistics/estimate.js";
import { computeCriticalT } from "../statistics/skewness.js";
import type { ActualEntry, BaselineEntry } from "./entry.js";

// Tests of whether a recorded value and a new one can come from replications with the same distribution.

/** Relative differences up to this are attributed to rounding error. */
export const RELATIVE_TOLERANCE = 1e-9;

/** The difference of two estimates, in its standard errors. If one has no standard error, the other's is used. */
export function standardiseDifference(before: BaselineEntry, after: BaselineEntry): { size: number; df: number } {
  const oldSe = Number.isNaN(before.se) ? after.se : before.se;
  const newSe = Number.isNaN(after.se) ? before.se : after.se;
  const welch = Math.hypot(oldSe, newSe);
  const varianceFraction = (oldSe / welch) * (oldSe / welch);
  const [m, n] = [before.used, after.used];
  // With unequal counts, the smaller sample may have missed a tail that the larger shows.
  const pooledRatio =
    ((m * (m - 1) * varianceFraction + n * (n - 1) * (1 - varianceFraction)) / (m + n - 2)) * (1 / m + 1 / n);
  const se = welch * Math.sqrt(Math.max(1, pooledRatio));
  const difference = Math.abs(after.value - before.value);
  return {
    size: difference === 0 ? 0 : difference / se || Infinity,
    df:
      1 /
      ((varianceFraction * varianceFraction) / (m - 1) + ((1 - varianceFraction) * (1 - varianceFraction)) / (n - 1)),
  };
}

/** Under one distribution, the new interval also says how far the old estimate may lie from the truth. Without an interval, the result is true. */
function isBeyondInterval(before: BaselineEntry, { estimate }: ActualEntry, alpha: number): boolean {
  if (!estimate) return true;
  const [lower, upper] = estimate.getInterval(alpha);
  // If the truth lies between the two, each has erred towards its own side.
  const margins = [estimate.value - lower, upper - estimate.value];
  const [newMargin, oldMargin] = before.value < estimate.value ? margins : margins.toReversed();
  return (
    Math.abs(before.value - estimate.value) > Math.hypot(newMargin, oldMargin * Math.sqrt(estimate.used / before.used))
  );
}

/**
 * For a discrete estimate with no standard error. Its margins cannot be added in quadrature, since one may be 0. So the
 * errors of both runs are added on the scale of the fraction below the quantile, which lowers the interval's `alpha`.
 */
function isBeyondPredictionInterval(before: BaselineEntry, estimate: Estimate, alpha: number): boolean {
  const criticalZ = normalQuantile(alpha / 2) * Math.sqrt(1 + estimate.used / before.used);
  const [lower, upper] = estimate.getInterval(2 * normalCdf(criticalZ));
  return isOutside(before.value, lower, upper);
}

/** The largest probability that any distribution gives to m equal values, followed by n equal to each other but not to those. */
function computeTwoTieProbability(m: number, n: number): number {
  return 2 * Math.exp(xLogY(m, m / (m + n)) + xLogY(n, n / (m + n)));
}

/**
 * Welch's test, which skewness does not harm, since under one distribution the difference of two means is symmetric. A slope or
 * a ratio has no such protection, so it must also lie beyond its interval.
 */
function hasLocationChanged(before: BaselineEntry, actual: ActualEntry, alpha: number): boolean {
  const { recorded: after, estimate, values } = actual;
  if (Math.abs(after.value - before.value) <= RELATIVE_TOLERANCE * Math.abs(before.value)) return false;
  if (Number.isNaN(after.value - before.value)) return true;
  if (estimate?.discrete && Number.isNaN(after.se)) return isBeyondPredictionInterval(before, estimate, alpha);
  const { size, df } = standardiseDifference(before, after);
  if (size <= computeCriticalT(alpha, df)) return false;
  if (values) {
    // A count or a fraction can be tied throughout each run by chance. Any other constant value cannot.
    const mayTie = estimate?.distributionFree || [before, after].every(({ value }) => Number.isInteger(value));
    return !(size === Infinity && mayTie) || computeTwoTieProbability(before.used, after.used) < alpha;
  }
  // The log of a mean mass can depend on one replication by any amount, so such a slope is left to its rows.
  if (estimate?.distributionFree && (after.kind === "slope" || after.kind === "crossing")) return false;
  return isBeyondInterval(before, actual, alpha);
}

/**
 * The probability that at least `count` of n values lie outside the range of m others with the same distribution. The two outer gaps of
 * the m are exchangeable with their first two, so it is the probability of at most one of the m among the count + 1 least.
 */
export function computeOutsideRangeProbability(count: number, n: number, m: number): number {
  if (count === 0 || m < 2) return 1;
  const logChoose = (from: number, k: number): number =>
    k > from ? -Infinity : logGamma(from + 1) - logGamma(k + 1) - logGamma(from - k + 1);
  const all = logChoose(n + m, count + 1);
  return Math.exp(logChoose(n, count + 1) - all) + m * Math.exp(logChoose(n, count) - all);
}

function isOutside(value: number, minimum: number, maximum: number): boolean {
  return (
    value < minimum - RELATIVE_TOLERANCE * Math.abs(minimum) || value > maximum + RELATIVE_TOLERANCE * Math.abs(maximum)
  );
}

/** Where the range was not recorded, no value can have lain further than se · (used − 1) from the mean. */
function getRange({ spread, statistic, value, se, used }: BaselineEntry): [number, number] {
  if (spread) return [spread[0], spread[3]];
  return statistic === "mean" ? [value - se * (used - 1), value + se * (used - 1)] : [-Infinity, Infinity];
}

/** Whether too many values of either run lie outside the range of the other's. The level holds for any distribution. */
function hasSpreadChanged(before: BaselineEntry, { recorded: after, values }: ActualEntry, alpha: number): boolean {
  if (!values || !after.spread) return false;
  const [oldRange, newRange] = [getRange(before), getRange(after)];
  const newOutside = values.reduce((count, value) => count + +isOutside(value, ...oldRange), 0);
  // A quartile that is outside has a quarter of the old values at or beyond it.
  const quarters = (before.spread?.slice(1, 3) ?? []).filter((quartile) => isOutside(quartile, ...newRange));
  const oldOutside = Math.min(before.used, quarters.length * Math.ceil(before.used / 4));
  return (
    computeOutsideRangeProbability(newOutside, after.used, before.used) < alpha / 2 ||
    computeOutsideRangeProbability(oldOutside, before.used, after.used) < alpha / 2
  );
}

/** Returns what has changed significantly, if anything. The false-alarm probability is at most `alpha`. */
export function detectChange(before: BaselineEntry, after: ActualEntry, alpha: number): "value" | "spread" | undefined {
  if (hasLocationChanged(before, after, alpha / 2)) return "value";
  return hasSpreadChanged(before, after, alpha / 2) ? "spread" : undefined;
}
