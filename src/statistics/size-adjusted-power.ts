import { quantileSorted } from "simple-statistics";
import { findFirstInteger } from "../numerics/search.js";
import { applyDeltaMethod, transformEstimate } from "./delta-method.js";
import { type Estimate, estimateMean, sortObserved } from "./estimate.js";
import { computeQuantileInfluence, computeQuantileInterval, computeQuantileSe } from "./quantile.js";

/** The fraction of `sorted` that is less than `threshold`. */
function computeFractionBelow(sorted: readonly number[], threshold: number): number {
  const count = findFirstInteger((position) => position > sorted.length || sorted[position - 1] >= threshold, 0) - 1;
  return count / sorted.length;
}

/**
 * The fraction of `pValues` below the `size` quantile of `nullPValues`. Its error has two terms: that of the proportion at a
 * fixed critical value, and the change in the proportion that the error of the critical value causes.
 */
export function estimateSizeAdjustedPower(pValues: Float64Array, nullPValues: Float64Array, size: number): Estimate {
  const [sorted, nullSorted] = [pValues, nullPValues].map(sortObserved);
  if (sorted.length === 0 || nullSorted.length === 0) return applyDeltaMethod(Number.NaN, [], []);
  const criticalValue = quantileSorted(nullSorted, size);
  const rejections = pValues.map((p) => (Number.isNaN(p) ? p : +(p < criticalValue)));
  const proportion = estimateMean(rejections, { bounds: [0, 1] });
  // In the null condition itself the two terms cancel, and without ties the result is `size` up to one replication.
  const isNull = pValues.length === nullPValues.length && pValues.every((p, j) => Object.is(p, nullPValues[j]));
  if (isNull && sorted.length * size >= 1 && new Set(sorted).size === sorted.length) {
    const limits = [Math.min(size, proportion.value), Math.max(size, proportion.value)] as const;
    return { ...proportion, se: 0, getInterval: () => limits, getInfluence: () => new Float64Array(pValues.length) };
  }

  const getPower = (threshold: number): number => computeFractionBelow(sorted, threshold);
  const se = computeQuantileSe(nullSorted, size, getPower);
  const criticalValueTerm: Estimate = {
    value: proportion.value,
    se,
    used: nullSorted.length,
    roundingError: 0,
    distributionFree: true,
    getInterval(alpha) {
      const [lower, upper] = computeQuantileInterval(nullSorted, size, alpha);
      return [getPower(lower), getPower(upper)];
    },
    getInfluence: () => computeQuantileInfluence(nullPValues, criticalValue, se),
  };
  const total = applyDeltaMethod(proportion.value, [proportion, criticalValueTerm], [1, 1]);
  return transformEstimate(total, (power) => Math.min(1, Math.max(0, power)), 1);
}
