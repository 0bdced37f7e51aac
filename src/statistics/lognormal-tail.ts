import { qchisq } from "../numerics/distributions.js";
import { normalCdf, normalQuantile } from "../numerics/special.js";
import { BoundedMap } from "../util/memo.js";

// A small sample from a heavy-tailed distribution often has no extreme value, so its moments give too low an upper limit
// for the mean. A lognormal tail that is fitted to its largest values gives a second limit. docs/accuracy.md has the rates.

/** The tail is the upper half of R values, and at most this multiple of √R, so that its weight vanishes as R grows. */
const TAIL_SIZE_FACTOR = 3;
/** The one-sided significance level of the limit for σ, as a multiple of the interval's alpha. Set by simulation. */
const SIGMA_LEVEL_FACTOR = 1.5;
/** The upper bound on σ. Without it, a few values give limits that are many orders of magnitude above the sample. */
const MAX_SIGMA = 4;

const chiSquaredQuantiles = new BoundedMap<string, number>(256);

function computeSigmaLimit(sigma: number, df: number, alpha: number): number {
  const level = Math.min(0.5, SIGMA_LEVEL_FACTOR * alpha);
  const quantile = chiSquaredQuantiles.getOrInsertComputed(`${level} ${df}`, () => qchisq(level, df));
  return Math.min(MAX_SIGMA, sigma * Math.sqrt(df / quantile));
}

/**
 * Fits a lognormal distribution to the largest of `sorted`, which is in increasing order. The result maps alpha to an upper
 * limit for the mean: the sample mean, with the tail values replaced by their expectation at the upper limit of σ.
 * The distribution starts at 0, or at the minimum if that is negative. The result is undefined if there is no tail to fit.
 */
export function fitLognormalTail(sorted: readonly number[]): ((alpha: number) => number) | undefined {
  const sampleSize = sorted.length;
  const origin = Math.min(0, sorted[0]);
  // Values at the origin, such as the zeros of a rare event, have no logarithm.
  const positiveCount = sampleSize - 1 - sorted.lastIndexOf(origin);
  const tailSize = Math.floor(
    Math.min(sampleSize / 2, (positiveCount + 1) / 2, TAIL_SIZE_FACTOR * Math.sqrt(sampleSize)),
  );
  if (tailSize >= positiveCount || tailSize < 1) return undefined;

  const bodySize = sampleSize - tailSize;
  const threshold = sorted[bodySize - 1] - origin;
  let bodyTerm = 0;
  for (let i = 0; i < bodySize; i++) bodyTerm += (sorted[i] - origin) / sampleSize;
  let [logSum, logSquareSum] = [0, 0];
  for (let i = bodySize; i < sampleSize; i++) {
    const logExcess = Math.log(sorted[i] - origin) - Math.log(threshold);
    logSum += logExcess;
    logSquareSum += logExcess * logExcess;
  }

  // The maximum likelihood estimate, given the threshold's normal score z, solves k σ² − z Σy σ − Σy² = 0 for k log excesses y.
  const z = normalQuantile(bodySize / (sampleSize + 1));
  const sigma = (z * logSum + Math.sqrt(z * logSum * (z * logSum) + 4 * tailSize * logSquareSum)) / (2 * tailSize);
  return (alpha) => {
    const limit = computeSigmaLimit(sigma, tailSize, alpha);
    const tailMean = (threshold * Math.exp((limit * limit) / 2 - limit * z) * normalCdf(limit - z)) / normalCdf(-z);
    return origin + bodyTerm + (tailSize / sampleSize) * tailMean;
  };
}
