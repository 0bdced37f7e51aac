import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { normalQuantile } from "../numerics/special.js";
import { BoundedMap } from "../util/memo.js";
import { chooseScale, findMaxMagnitude } from "./vector.js";

// Skewness-adjusted intervals from influence values. docs/accuracy.md derives them and gives their error rates.

/** The largest influence values count as extreme: √R of them for R replications, up to this number. */
const MAX_EXTREME_COUNT = 6;

const criticalValues = new BoundedMap<string, number>(256);

/** The two-sided critical value of Student's t distribution at significance level `alpha`. */
export function computeCriticalT(alpha: number, df: number): number {
  return df > 0 ? criticalValues.getOrInsertComputed(`${alpha} ${df}`, () => -tQuantile(alpha / 2, df)) : Number.NaN;
}

export interface InfluenceMoments {
  se: number;
  /** The skewness of the estimate, which is that of one replication divided by √R. */
  skewness: number;
  /** The standard error of `skewness`. It is large if the tails are heavy. */
  skewnessError: number;
  /** The fraction of the variance that remains after the extreme values are removed. */
  trimmedVarianceFraction: number;
}

export function computeInfluenceMoments(influence: Float64Array, sampleSize: number): InfluenceMoments {
  const scale = chooseScale(findMaxMagnitude(influence));
  const extremeCount = Math.min(MAX_EXTREME_COUNT, Math.floor(Math.min((sampleSize - 1) / 3, Math.sqrt(sampleSize))));
  const extremes: number[] = new Array(extremeCount).fill(0);
  let [squareSum, cubeSum, sixthPowerSum] = [0, 0, 0];
  for (let j = 0; j < influence.length; j++) {
    let value = influence[j] / scale;
    squareSum += value * value;
    const cube = value * value * value;
    cubeSum += cube;
    sixthPowerSum += cube * cube;
    for (let k = 0; k < extremeCount; k++)
      if (Math.abs(value) > Math.abs(extremes[k])) [extremes[k], value] = [value, extremes[k]];
  }
  // Influence values sum to 0, so the sum of the extremes determines the mean of the remaining values.
  const extremeSum = extremes.reduce((sum, value) => sum + value, 0);
  const trimmedSquareSum =
    extremes.reduce((sum, value) => sum - value * value, squareSum) -
    (extremeSum * extremeSum) / (sampleSize - extremeCount);
  return {
    se: scale * Math.sqrt(squareSum),
    skewness: cubeSum / (squareSum * Math.sqrt(squareSum)),
    skewnessError: Math.sqrt(sixthPowerSum / squareSum) / squareSum,
    trimmedVarianceFraction: trimmedSquareSum / squareSum,
  };
}

/**
 * The moments of an estimate from its scaled `deviations` in the resamples of the bootstrap, whose skewness is its own. A
 * skewness that is due to a few replications has an error of about half its size.
 */
export function computeBootstrapMoments(deviations: Float64Array): InfluenceMoments {
  const moments = computeInfluenceMoments(deviations, deviations.length);
  const skewness = moments.skewness * Math.sqrt(deviations.length);
  return { ...moments, skewness, skewnessError: Math.hypot(skewness / 2, Math.sqrt(6 / deviations.length) / 2) };
}

/**
 * The distance in standard errors from an estimate to its upper (`side` 1) or lower (`side` −1) confidence limit. It is
 * Student's t, adjusted to agree with the Cornish–Fisher expansion t + γ(2t² + 1)/6 for a studentised mean of skewness γ.
 */
export function computeCriticalValue(
  { skewness, skewnessError }: InfluenceMoments,
  side: 1 | -1,
  sampleSize: number,
  alpha: number,
): number {
  // A sample without tail values underestimates the skewness, so its confidence limit replaces the point estimate.
  const skewnessLimit = Math.max(0, side * skewness + (2 + 10 / sampleSize) * skewnessError);
  const t = computeCriticalT(alpha, sampleSize - 1);
  // The expansion diverges for small samples, so the factor is at most exp(z / 2).
  const factor = Math.exp(Math.min((skewnessLimit * t) / 3, -normalQuantile(alpha / 2) / 2));
  return t * factor + skewnessLimit / 6;
}
