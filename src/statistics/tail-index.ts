import gammaincinv from "@stdlib/math-base-special-gammaincinv";
import { quantileSorted } from "simple-statistics";
import { BoundedMap } from "../util/memo.js";

// Hill's test for infinite moments. If P(|X| > x) falls as x^(−1/ξ), the moments of order 1/ξ and above are infinite.

/** The significance level of each test. */
const ALPHA = 0.001;
/** The tail is at most this fraction of R values, and at most this multiple of √R. A longer one biases ξ upwards. */
const MAX_TAIL_FRACTION = 1 / 6;
const TAIL_SIZE_FACTOR = 1.5;

const criticalValues = new BoundedMap<number, number>(256);

/** The lowest moment that the largest deviations from the median show to be infinite. `sorted` is in increasing order. */
export function detectInfiniteMoment(sorted: readonly number[]): "mean" | "variance" | undefined {
  const sampleSize = sorted.length;
  const tailSize = Math.floor(Math.min(MAX_TAIL_FRACTION * sampleSize, TAIL_SIZE_FACTOR * Math.sqrt(sampleSize)));
  if (tailSize < 1) return undefined;
  const median = quantileSorted(sorted as number[], 0.5);
  const deviations = [...sorted.slice(0, tailSize + 1), ...sorted.slice(-tailSize - 1)]
    .map((value) => Math.abs(value - median))
    .sort((a, b) => b - a);
  const threshold = deviations[tailSize];
  if (threshold === 0) return undefined;
  // Under a Pareto tail, this sum divided by ξ has a gamma distribution with shape `tailSize`.
  const logExcessSum = deviations.slice(0, tailSize).reduce((sum, value) => sum + Math.log(value / threshold), 0);
  const criticalValue = criticalValues.getOrInsertComputed(tailSize, () => gammaincinv(1 - ALPHA, tailSize));
  if (logExcessSum > criticalValue) return "mean";
  return logExcessSum > criticalValue / 2 ? "variance" : undefined;
}
