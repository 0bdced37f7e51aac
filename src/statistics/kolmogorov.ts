import { stream, Variates } from "../numerics/random.js";
import { normalCdf } from "../numerics/special.js";
import { lazy } from "../util/memo.js";
import { type Estimate, NO_INTERVAL, RELATIVE_ROUNDING_ERROR, sortObserved } from "./estimate.js";
import { computeDotProduct } from "./vector.js";

// The Kolmogorov distance of a sample from the standard normal distribution. A supremum has no delta method where its
// maximum is flat, as it is for normal values. So its standard error is simulated, on a grid of the sample's quantiles.

const GRID_SIZE = 81;
const BRIDGE_COUNT = 500;
/** Probabilities from 0 to 1. They are denser at the ends, where a maximum can be much more stable than elsewhere. */
const GRID = Float64Array.from({ length: GRID_SIZE }, (_, k) => (1 - Math.cos((Math.PI * k) / (GRID_SIZE - 1))) / 2);

/** Brownian bridges on the grid, which are the same for every row. Each point is rescaled to its exact variance. */
const getBridges = lazy(() => {
  const { normal } = new Variates(stream("kolmogorov distance"));
  const bridges = Array.from({ length: BRIDGE_COUNT }, () => {
    let position = 0;
    const walk = GRID.map((probability, k) => {
      position += normal() * Math.sqrt(probability - (GRID[k - 1] ?? 0));
      return position;
    });
    return walk.map((value, k) => value - GRID[k] * position);
  });
  const scales = GRID.map((probability, k) => {
    const variance = bridges.reduce((sum, bridge) => sum + bridge[k] * bridge[k], 0) / BRIDGE_COUNT;
    return Math.sqrt((probability * (1 - probability)) / variance) || 0;
  });
  return bridges.map((bridge) => bridge.map((value, k) => scales[k] * value));
});

/** The index of the sample quantile at a probability of the grid. */
function getQuantileIndex(probability: number, count: number): number {
  return Math.min(count - 1, Math.floor(probability * count));
}

/** `probabilities` are the normal distribution function at the sorted values. */
function computeDistance(probabilities: readonly number[]): number {
  const count = probabilities.length;
  return probabilities.reduce((max, p, i) => Math.max(max, (i + 1) / count - p, p - i / count), 0);
}

/** √R (F − Φ) on the grid, where F is the empirical distribution function. */
function computeDeviations(probabilities: readonly number[]): Float64Array {
  const count = probabilities.length;
  return GRID.map(
    (probability) => Math.sqrt(count) * (probability - probabilities[getQuantileIndex(probability, count)]),
  );
}

/** Noise adds the variance of a bridge to each squared deviation, so they are shrunk by the method of moments. */
function shrinkDeviations(deviations: Float64Array): Float64Array {
  const noise = GRID.reduce((sum, probability) => sum + probability * (1 - probability), 0);
  const shrinkage = Math.sqrt(Math.max(0, 1 - noise / computeDotProduct(deviations, deviations)));
  return deviations.map((value) => shrinkage * value);
}

/** The standard deviation of sup |signal + bridge|, and its mean derivative with respect to the bridge at each grid point. */
function simulateSupremum(signal: Float64Array): { sd: number; gradient: Float64Array } {
  const gradient = new Float64Array(GRID_SIZE);
  let [sum, squareSum] = [0, 0];
  for (const bridge of getBridges()) {
    let supremum = 0;
    let argmax = 0;
    for (let k = 0; k < GRID_SIZE; k++) {
      const distance = Math.abs(signal[k] + bridge[k]);
      if (distance <= supremum) continue;
      supremum = distance;
      argmax = k;
    }
    gradient[argmax] += Math.sign(signal[argmax] + bridge[argmax]) / BRIDGE_COUNT;
    sum += supremum;
    squareSum += supremum * supremum;
  }
  return { sd: Math.sqrt(Math.max(0, squareSum - (sum * sum) / BRIDGE_COUNT) / BRIDGE_COUNT), gradient };
}

/** Each value's effect on the empirical distribution function, weighted by `gradient`, and scaled to the standard error `se`. */
function computeInfluence(
  values: Float64Array,
  sorted: readonly number[],
  gradient: Float64Array,
  se: number,
): Float64Array {
  const gridValues = GRID.map((probability) => sorted[getQuantileIndex(probability, sorted.length)]);
  const effects = values.map((value) =>
    Number.isNaN(value) ? value : gradient.reduce((sum, weight, k) => sum + (value <= gridValues[k] ? weight : 0), 0),
  );
  const observed = effects.filter((effect) => !Number.isNaN(effect));
  const mean = observed.reduce((sum, effect) => sum + effect, 0) / observed.length;
  const squareSum = observed.reduce((sum, effect) => sum + (effect - mean) * (effect - mean), 0);
  const scale = squareSum > 0 ? se / Math.sqrt(squareSum) : 0;
  return effects.map((effect) => (Number.isNaN(effect) ? 0 : scale * (effect - mean)));
}

/** The interval is that of Dvoretzky, Kiefer and Wolfowitz, with Massart's constant, and holds for any distribution. */
export function estimateKolmogorovDistance(values: Float64Array): Estimate {
  const sorted = sortObserved(values);
  const used = sorted.length;
  const probabilities = sorted.map((value) => normalCdf(value));
  const value = used > 0 ? computeDistance(probabilities) : Number.NaN;
  const deviations = computeDeviations(probabilities);
  const se = used > 1 ? simulateSupremum(shrinkDeviations(deviations)).sd / Math.sqrt(used) : Number.NaN;
  return {
    value,
    se,
    used,
    roundingError: RELATIVE_ROUNDING_ERROR,
    distributionFree: true,
    biased: true,
    getInterval(alpha) {
      const margin = Math.sqrt(Math.log(2 / alpha) / (2 * used));
      return used > 0 ? [Math.max(0, value - margin), Math.min(1, value + margin)] : NO_INTERVAL;
    },
    getInfluence: lazy(() => computeInfluence(values, sorted, simulateSupremum(deviations).gradient, se)),
  };
}
