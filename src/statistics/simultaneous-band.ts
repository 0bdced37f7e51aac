import { randomBinomial, randomGamma } from "d3-random";
import { stream } from "../numerics/random.js";
import { normalCdf, normalQuantile, xLogY } from "../numerics/special.js";
import { BoundedMap } from "../util/memo.js";
import { ALPHA } from "./estimate.js";

// Simultaneous 95% bands for the empirical distribution of independent values. A band is the acceptance region of a
// Berk–Jones statistic: the largest binomial deviance over the band's points. Unlike the Kolmogorov–Smirnov band, it
// narrows in the tails. The critical value comes from a seeded simulation.

/** The simulation gives a band's coverage a standard error of 0.3 percentage points. */
const SIMULATION_COUNT = 5000;
/** A band has about this many points at most, which bounds the cost of its simulation and the size of a figure. */
export const MAX_BAND_POINTS = 200;
const BISECTION_STEPS = 50;

/** The order statistic `ranks[k]` lies between the quantiles at the probabilities `lower[k]` and `upper[k]`. */
export interface OrderStatisticBand {
  /** 1-based and increasing, from 1 to the sample size. */
  ranks: number[];
  lower: number[];
  upper: number[];
}

/** The number of values up to the quantile at `probabilities[k]` lies from `lower[k]` to `upper[k]`. */
export interface CountBand {
  lower: number[];
  upper: number[];
}

/** The Kullback–Leibler divergence of Bernoulli(`expected`) from Bernoulli(`observed`). */
function computeDivergence(observed: number, expected: number): number {
  return xLogY(observed, observed / expected) + xLogY(1 - observed, (1 - observed) / (1 - expected));
}

function simulateCriticalValue(simulateStatistic: () => number): number {
  const statistics = Float64Array.from({ length: SIMULATION_COUNT }, simulateStatistic).sort();
  return statistics[Math.ceil((1 - ALPHA) * (SIMULATION_COUNT + 1)) - 1];
}

/** Returns the accepted point nearest to `outer`, between `inner` and `outer`. `isAccepted` must be monotone there. */
function findBoundary(isAccepted: (point: number) => boolean, inner: number, outer: number): number {
  let [accepted, rejected] = [inner, outer];
  for (let step = 0; step < BISECTION_STEPS; step++) {
    const middle = (accepted + rejected) / 2;
    if (isAccepted(middle)) accepted = middle;
    else rejected = middle;
  }
  return accepted;
}

/** Lists all the ranks of a small sample. Those of a large one have equally spaced normal scores, so they are densest in the tails. */
export function selectRanks(sampleSize: number): number[] {
  if (sampleSize <= MAX_BAND_POINTS) return Array.from({ length: sampleSize }, (_, i) => i + 1);
  const extremeScore = normalQuantile(1 / (sampleSize + 1));
  const ranks = Array.from({ length: MAX_BAND_POINTS }, (_, k) =>
    Math.round((sampleSize + 1) * normalCdf(extremeScore * (1 - (2 * k) / (MAX_BAND_POINTS - 1)))),
  );
  return [...new Set(ranks)];
}

/** Returns a function that draws the uniform order statistics at `ranks`, as normalised sums of gamma spacings. */
function createOrderStatisticSampler(ranks: number[], sampleSize: number): () => number[] {
  const createGammaSampler = randomGamma.source(stream("order statistic band"));
  const spacingSamplers = [...ranks, sampleSize + 1].map((rank, k) => createGammaSampler(rank - (ranks[k - 1] ?? 0)));
  return () => {
    let total = 0;
    const sums = spacingSamplers.map((drawSpacing) => (total += drawSpacing()));
    return ranks.map((_, k) => sums[k] / total);
  };
}

/**
 * Converts uniform order statistics to normal ones, standardises them by the sample's mean and standard deviation, and
 * converts them back. A value between two of `ranks` contributes the moments of a uniform distribution between them.
 */
function standardiseOrderStatistics(probabilities: number[], ranks: number[], sampleSize: number): number[] {
  const scores = probabilities.map(normalQuantile);
  let [sum, squareSum] = [0, 0];
  for (const [k, score] of scores.entries()) {
    const omittedCount = k === 0 ? 0 : ranks[k] - ranks[k - 1] - 1;
    const previous = scores[k - 1] ?? score;
    sum += score + (omittedCount * (previous + score)) / 2;
    squareSum += score * score + (omittedCount * (previous * previous + previous * score + score * score)) / 3;
  }
  const mean = sum / sampleSize;
  const sd = Math.sqrt((squareSum - sum * mean) / (sampleSize - 1));
  return scores.map((score) => normalCdf((score - mean) / sd));
}

function computeOrderStatisticBand(sampleSize: number, isFitted: boolean): OrderStatisticBand {
  const ranks = selectRanks(sampleSize);
  const centres = ranks.map((rank) => rank / (sampleSize + 1));
  const drawOrderStatistics = createOrderStatisticSampler(ranks, sampleSize);
  const criticalValue = simulateCriticalValue(() => {
    const uniform = drawOrderStatistics();
    const probabilities = isFitted ? standardiseOrderStatistics(uniform, ranks, sampleSize) : uniform;
    return probabilities.reduce((largest, value, k) => Math.max(largest, computeDivergence(centres[k], value)), 0);
  });
  const listLimits = (outer: number): number[] =>
    centres.map((centre) => findBoundary((limit) => computeDivergence(centre, limit) <= criticalValue, centre, outer));
  return { ranks, lower: listLimits(0), upper: listLimits(1) };
}

const orderStatisticBands = new BoundedMap<string, OrderStatisticBand>(256);

/**
 * The band for a sample from a continuous distribution. If `isFitted`, that is the normal distribution with the
 * sample's own mean and standard deviation, and `sampleSize` must be at least 3.
 */
export function getOrderStatisticBand(sampleSize: number, isFitted: boolean): OrderStatisticBand {
  return orderStatisticBands.getOrInsertComputed(`${sampleSize} ${isFitted}`, () =>
    computeOrderStatisticBand(sampleSize, isFitted),
  );
}

function computeCountBand(sampleSize: number, probabilities: readonly number[]): CountBand {
  const createBinomialSampler = randomBinomial.source(stream("count band"));
  const computeStatistic = (count: number, probability: number): number =>
    computeDivergence(count / sampleSize, probability);
  const criticalValue = simulateCriticalValue(() => {
    let [count, largest] = [0, 0];
    for (const [k, probability] of probabilities.entries()) {
      const previous = probabilities[k - 1] ?? 0;
      count += createBinomialSampler(sampleSize - count, (probability - previous) / (1 - previous))();
      largest = Math.max(largest, computeStatistic(count, probability));
    }
    return largest;
  });
  const listLimits = (outer: number): number[] =>
    probabilities.map((probability) => {
      const isAccepted = (count: number): boolean => computeStatistic(count, probability) <= criticalValue;
      const limit = Math.round(findBoundary(isAccepted, sampleSize * probability, outer));
      return isAccepted(limit) ? limit : limit - Math.sign(outer - sampleSize * probability);
    });
  return { lower: listLimits(0), upper: listLimits(sampleSize) };
}

const countBands = new BoundedMap<string, CountBand>(256);

/**
 * The band for a sample from a discrete distribution, whose distribution function takes the increasing values
 * `probabilities`, all between 0 and 1. The counts are discrete, so the coverage can exceed 95%.
 */
export function getCountBand(sampleSize: number, probabilities: readonly number[]): CountBand {
  return countBands.getOrInsertComputed(`${sampleSize} ${probabilities}`, () =>
    computeCountBand(sampleSize, probabilities),
  );
}
