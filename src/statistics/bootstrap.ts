import { quantileSorted } from "simple-statistics";
import { pow } from "../numerics/special.js";
import {
  addTailMargins,
  type Estimate,
  estimateFromInfluence,
  type Margins,
  RELATIVE_ROUNDING_ERROR,
  sortObserved,
} from "./estimate.js";
import { resampleInfluence } from "./resampling.js";
import { findMaxMagnitude } from "./vector.js";

/** A sample's most extreme value is replaced by one that a sample exceeds with probability about this multiple of alpha. Set by simulation. */
const EXTREME_LEVEL_FACTOR = 1.5;

/** A value that might have occurred in place of the one at `row`. */
export interface UnseenExtreme {
  row: number;
  value: number;
}

/**
 * For each tail of `column`, a value beyond the sample, by Weissman's extrapolation of the √R largest distances from the
 * median. A tail that does not extrapolate beyond the sample, such as that of a binary value, has none.
 */
export function listUnseenExtremes(column: Float64Array, alpha: number): UnseenExtreme[] {
  const sorted = sortObserved(column).filter(Number.isFinite);
  const tailSize = Math.floor(Math.sqrt(sorted.length));
  if (2 * tailSize >= sorted.length) return [];
  const centre = quantileSorted(sorted, 0.5);
  return [1, -1].flatMap((side) => {
    const tail = side > 0 ? sorted.slice(-tailSize - 1) : sorted.slice(0, tailSize + 1).reverse();
    const [threshold, ...distances] = tail.map((value) => side * (value - centre));
    const tailIndex = distances.reduce((sum, distance) => sum + Math.log(distance / threshold), 0) / tailSize;
    const distance = threshold * pow(tailSize / (EXTREME_LEVEL_FACTOR * alpha), tailIndex);
    if (!(distance > distances[tailSize - 1] && distance < Infinity)) return [];
    return { row: column.indexOf(tail[tailSize]), value: centre + side * distance };
  });
}

/**
 * An estimate from `used` replications, whose value in each resample is in `replicates`, or is NaN if it failed there. Its
 * interval is corrected for the skewness of the replicates, and is extended by their bias. No resample has a value beyond
 * the sample's, so it is also extended by `getExtremeValues`: the estimate with each of the unseen extremes in turn.
 */
export function estimateFromBootstrap(
  value: number,
  replicates: Float64Array,
  used: number,
  getExtremeValues: (alpha: number) => Iterable<number>,
): Estimate {
  const succeeded = replicates.filter((replicate) => !Number.isNaN(replicate));
  const bias = succeeded.reduce((sum, replicate) => sum + (replicate - value), 0) / succeeded.length;
  // The bootstrap variance of a mean has the divisor R in place of R − 1.
  const scale = Math.sqrt(used / (used - 1) / (succeeded.length - 1));
  const deviations = replicates.map((replicate) => (Number.isNaN(replicate) ? 0 : scale * (replicate - value - bias)));
  const estimate = estimateFromInfluence({
    value,
    // Most resamples must succeed for their spread to mean anything.
    used: 2 * succeeded.length > replicates.length ? used : 0,
    roundingError: RELATIVE_ROUNDING_ERROR * Math.max(Math.abs(value), findMaxMagnitude(replicates)),
    resampled: true,
    getInfluence: () => deviations,
  });
  const getTailMargins = (alpha: number): Margins => {
    const changes = Array.from(getExtremeValues(alpha), (extreme) => extreme - value || 0);
    const [lower, upper] = estimate.getInterval(alpha);
    const computeIncrement = (margin: number, side: number): number => {
      const change = Math.max(0, ...changes.map((item) => side * item));
      return Math.hypot(margin, change) - margin + Math.max(0, -side * bias);
    };
    return [computeIncrement(value - lower, -1), computeIncrement(upper - value, 1)];
  };
  return { ...addTailMargins(estimate, getTailMargins), used };
}

/** If one of `estimates` is from the bootstrap, expresses the errors of all by resample, so that they can be paired. */
export function alignInfluence(estimates: readonly Estimate[]): readonly Estimate[] {
  if (!estimates.some(({ resampled }) => resampled)) return estimates;
  return estimates.map((estimate) => {
    if (estimate.resampled) return estimate;
    const deviations = resampleInfluence(estimate.getInfluence());
    return { ...estimate, resampled: true, getInfluence: () => deviations };
  });
}
