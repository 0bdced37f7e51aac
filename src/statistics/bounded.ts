import betaInverse from "@stdlib/math-base-special-kernel-betaincinv";
import { normalQuantile } from "../numerics/special.js";
import { BoundedMap } from "../util/memo.js";

// Intervals for the mean of values with known bounds. docs/accuracy.md derives them and gives their measured error rates.

export type Interval = readonly [lower: number, upper: number];

const proportionLimits = new BoundedMap<string, number>(4096);

/** Clopper and Pearson's lower confidence limit for a probability. */
function computeClopperPearsonLimit(successCount: number, trialCount: number, tailProbability: number): number {
  if (successCount === 0) return 0;
  return proportionLimits.getOrInsertComputed(
    `${successCount} ${trialCount} ${tailProbability}`,
    () => betaInverse(successCount, trialCount - successCount + 1, tailProbability, 1 - tailProbability)[0],
  );
}

/** The root of a decreasing function. The step doubles until it brackets the root, and the Illinois method refines it. */
function findRootOfDecreasing(f: (x: number) => number, start: number): number {
  let [previous, previousValue] = [start, f(start)];
  let step = previousValue > 0 ? 0.25 : -0.25;
  let [current, currentValue] = [start + step, f(start + step)];
  while (previousValue * currentValue > 0) {
    step *= 2;
    [previous, previousValue] = [current, currentValue];
    current += step;
    currentValue = f(current);
  }
  while (Math.abs(currentValue) > 1e-4 && Math.abs(current - previous) > 1e-7) {
    const next = current - (currentValue * (current - previous)) / (currentValue - previousValue);
    const nextValue = f(next);
    if (nextValue * currentValue < 0) [previous, previousValue] = [current, currentValue];
    else previousValue /= 2;
    [current, currentValue] = [next, nextValue];
  }
  return current;
}

/**
 * Gaffke's lower limit for the mean of values y ≥ 0: the `tailProbability` quantile of Σ D_i y_i, where the D_i are flat
 * Dirichlet weights on the values and on an additional 0. That sum is below m if Σ E_i (y_i − m) < 0 for exponential E_i,
 * which has probability Φ(−r*) by the saddlepoint method. The saddlepoint weights y_i by 1 / (τ + y_i), so each τ gives
 * its m and its r* in one pass. The largest y must be 1.
 */
function computeGaffkeLimit(y: Float64Array, tailProbability: number): number {
  const count = y.length + 1;
  const evaluateSaddlepoint = (logTau: number): { m: number; rStar: number } => {
    const tau = Math.exp(logTau);
    let [weightSum, weightedSum] = [1 / tau, 0];
    for (let i = 0; i < y.length; i++) {
      const weight = 1 / (tau + y[i]);
      weightSum += weight;
      weightedSum += weight * y[i];
    }
    const m = weightedSum / weightSum;
    const s = weightSum / count;
    let [logSum, squareSum] = [Math.log(tau * s), (m / tau) * (m / tau)];
    for (let i = 0; i < y.length; i++) {
      const term = (y[i] - m) / (tau + y[i]);
      logSum += Math.log((tau + y[i]) * s);
      squareSum += term * term;
    }
    const w = Math.sqrt(2 * logSum);
    return { m, rStar: w + Math.log(Math.sqrt(squareSum) / w) / w };
  };
  const z = -normalQuantile(tailProbability);
  const mean = y.reduce((sum, value) => sum + value, 0) / count;
  const sumOfSquares = y.reduce((sum, value) => sum + (value - mean) * (value - mean), mean * mean);
  // The normal approximation gives the starting value.
  const initialLogTau = Math.log(Math.sqrt(sumOfSquares) / z);
  const root = findRootOfDecreasing((logTau) => evaluateSaddlepoint(logTau).rStar - z, initialLogTau);
  return evaluateSaddlepoint(root).m;
}

/** The lower confidence limit for the mean distance from a bound. It is exact if all positive distances are equal. */
function computeDistanceLimit(distances: Float64Array, tailProbability: number): number {
  let [largest, smallest, positiveCount] = [0, Infinity, 0];
  for (const distance of distances) {
    if (distance <= 0) continue;
    largest = Math.max(largest, distance);
    smallest = Math.min(smallest, distance);
    positiveCount++;
  }
  if (smallest >= largest)
    return largest * computeClopperPearsonLimit(positiveCount, distances.length, tailProbability);
  const scaled = distances.map((distance) => Math.max(0, distance) / largest);
  return largest * computeGaffkeLimit(scaled, tailProbability);
}

/** A 1 − `alpha` interval for the mean of any distribution on [min, max]. For values at the bounds it is Clopper and Pearson's. */
export function computeBoundedInterval(values: Float64Array, [min, max]: Interval, alpha: number): Interval {
  const fromMin = values.map((value) => value - min);
  const fromMax = values.map((value) => max - value);
  return [min + computeDistanceLimit(fromMin, alpha / 2), max - computeDistanceLimit(fromMax, alpha / 2)];
}
