import betainc from "@stdlib/math-base-special-betainc";
import { quantileSorted } from "simple-statistics";
import { findFirstInteger } from "../numerics/search.js";
import { BoundedMap } from "../util/memo.js";
import type { Interval } from "./bounded.js";
import {
  ALPHA,
  type Estimate,
  NO_INTERVAL,
  RELATIVE_ROUNDING_ERROR,
  type SampleInfo,
  sortObserved,
} from "./estimate.js";

// Sample quantiles. docs/accuracy.md gives their measured error rates.

/** The radius of the window in which ties are counted, in standard deviations of the count below the quantile. */
const TIE_WINDOW_RADIUS = 6;
/** The most duplicates per distinct value in that window, in the same unit. Below it, rounding rarely creates a large atom. */
const MAX_DUPLICATE_RATIO = 1 / 8;

const lowerRanks = new BoundedMap<string, number>(1024);

/** The largest rank whose order statistic exceeds the quantile with probability at most `tailProbability`, or 0. */
function findLowerRank(probability: number, sampleSize: number, tailProbability: number): number {
  // The order statistic exceeds the quantile if fewer than `rank` values are below that, which is a binomial tail.
  const exceedsTooOften = (rank: number): boolean =>
    rank > sampleSize || betainc(1 - probability, sampleSize - rank + 1, rank) > tailProbability;
  return lowerRanks.getOrInsertComputed(
    `${probability} ${sampleSize} ${tailProbability}`,
    () => findFirstInteger(exceedsTooOften, 0) - 1,
  );
}

/** Order statistics that contain the quantile of any distribution. A limit for which there are too few values is infinite. */
export function computeQuantileInterval(sorted: readonly number[], probability: number, alpha: number): Interval {
  const [lowerRank, upperRank] = [probability, 1 - probability].map((p) => findLowerRank(p, sorted.length, alpha / 2));
  return [sorted[lowerRank - 1] ?? -Infinity, sorted[sorted.length - upperRank] ?? Infinity];
}

/** The standard deviation of the fraction of a sample that is below a quantile. */
export function computeFractionSe(probability: number, sampleSize: number): number {
  return Math.sqrt((probability * (1 - probability)) / sampleSize);
}

/**
 * The standard error of `transform` of a sample quantile: half of its change between the quantiles that are one standard
 * error of the fraction to each side. It is NaN if one of those is beyond the sample.
 */
export function computeQuantileSe(
  sorted: readonly number[],
  probability: number,
  transform = (value: number): number => value,
): number {
  const step = computeFractionSe(probability, sorted.length);
  if (!(step < Math.min(probability, 1 - probability)) || sorted.length < 2) return Number.NaN;
  const [below, above] = [-step, step].map((offset) =>
    transform(quantileSorted(sorted as number[], probability + offset)),
  );
  return (above - below) / 2;
}

/** The influence values of `quantile`, up to sign those of the fraction below it, scaled so that their squares sum to `se`². */
export function computeQuantileInfluence(values: Float64Array, quantile: number, se: number): Float64Array {
  // A value at the quantile counts half, so that the influence values vary even if it is an atom at an end.
  const indicators = values.map((value) => (Math.sign(value - quantile) + 1) / 2);
  const observed = indicators.filter((indicator) => !Number.isNaN(indicator));
  const fraction = observed.reduce((sum, indicator) => sum + indicator, 0) / observed.length;
  const squareSum = observed.reduce((sum, indicator) => sum + (indicator - fraction) * (indicator - fraction), 0);
  const scale = squareSum > 0 ? se / Math.sqrt(squareSum) : 0;
  return indicators.map((indicator) => (Number.isNaN(indicator) ? 0 : scale * (indicator - fraction)));
}

/**
 * True if the sample quantile takes too few distinct values for its spread to be estimated. Ties are compared with the
 * standard deviation of the count below the quantile. The first condition detects an atom within the confidence interval.
 * The second detects rounding, over a wider window, so that it does not select the samples with a large standard error.
 */
function isQuantileDiscrete(sorted: readonly number[], probability: number): boolean {
  const countSd = sorted.length * computeFractionSe(probability, sorted.length);
  const [lower, upper] = computeQuantileInterval(sorted, probability, ALPHA);
  const atomOffset = Math.floor(countSd) + 1;
  if (sorted.some((value, i) => value >= lower && value <= upper && value === sorted[i + atomOffset])) return true;
  const [centre, radius] = [probability * sorted.length, TIE_WINDOW_RADIUS * countSd];
  const neighbours = sorted.slice(Math.max(0, centre - radius), centre + radius + 1);
  const duplicatesPerValue = neighbours.length / new Set(neighbours).size - 1;
  return duplicatesPerValue > MAX_DUPLICATE_RATIO * countSd;
}

/** The sample quantile, by linear interpolation between order statistics as in R's default `quantile`. */
export function estimateQuantile(
  values: Float64Array,
  probability: number,
  { sorted = sortObserved(values), bounds: [min, max] = [-Infinity, Infinity] }: SampleInfo = {},
): Estimate {
  const used = sorted.length;
  const value = used > 0 ? quantileSorted(sorted, probability) : Number.NaN;
  const se = computeQuantileSe(sorted, probability);
  const discrete = used > 1 && isQuantileDiscrete(sorted, probability);
  return {
    value,
    se: discrete ? Number.NaN : se,
    used,
    roundingError: RELATIVE_ROUNDING_ERROR * Math.abs(value),
    distributionFree: true,
    discrete,
    getInterval(alpha) {
      const [lower, upper] = computeQuantileInterval(sorted, probability, alpha);
      if (lower === -Infinity && upper === Infinity) return NO_INTERVAL;
      return [Math.max(min, Math.min(lower, value)), Math.min(max, Math.max(upper, value))];
    },
    getInfluence: () => computeQuantileInfluence(values, value, se),
  };
}
