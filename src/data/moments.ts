import { stream } from "../numerics/random.js";
import { normalCdf } from "../numerics/special.js";
import { convertNormalScore, getSupport } from "./support.js";
import type { CovariateDistribution } from "./types.js";

type PointFunction = (point: Float64Array) => number;

/** The normal scores at which g is probed. Without `atScore`, they must be small enough that 1 − Φ keeps some digits. */
const PROBE_RADII = { withScores: [20, 28, 36], withQuantiles: [4, 5.5, 7] };
const MAX_PAIRED_AXES = 10;
const PROBES_PER_DIRECTION = 8;
/** A tail counts as lighter than any power if its index exceeds the first limit, or grows by more than the second. */
const MAX_TAIL_INDEX = 50;
const MAX_TAIL_INDEX_RATIO = 1.1;

/** Returns the axes, the sums and differences of pairs of axes, and the main diagonal, each with both signs. */
function listProbeDirections(d: number): number[][] {
  const axes = Array.from({ length: d }, (_, axis) => Array.from({ length: d }, (_, i) => +(i === axis)));
  const directions = [...axes];
  for (const [j, first] of axes.slice(0, MAX_PAIRED_AXES).entries()) {
    for (const second of axes.slice(0, j))
      for (const sign of [1, -1]) directions.push(first.map((component, i) => component + sign * second[i]));
  }
  directions.push(new Array<number>(d).fill(1));
  return directions.flatMap((direction) => [direction, direction.map((component) => -component)]);
}

/** Returns the maximum of log |g| over probe points that are as improbable as a normal score of `radius`. */
function findMaxLogMagnitude(g: PointFunction, distribution: CovariateDistribution, d: number, radius: number): number {
  const random = stream("moments");
  const ρ = distribution.correlation;
  let maxMagnitude = 0;
  for (const direction of listProbeDirections(d)) {
    // Given a large a · z, the most probable scores z are proportional to Σa, where Σ is the correlation matrix.
    const componentSum = direction.reduce((sum, component) => sum + component, 0);
    const covariances = direction.map((component) => (1 - ρ) * component + ρ * componentSum);
    const sd = Math.sqrt(covariances.reduce((sum, covariance, i) => sum + covariance * direction[i], 0));
    if (!(sd > 1e-6)) continue;
    for (let probe = 0; probe < PROBES_PER_DIRECTION; probe++) {
      // The other axes are jittered, since g may vanish where they are 0.
      const scores = Float64Array.from(
        covariances,
        (covariance, axis) => (radius * covariance) / sd + (direction[axis] ? 0 : 2 * random() - 1),
      );
      const magnitude = Math.abs(g(scores.map((score) => convertNormalScore(distribution, score))));
      if (magnitude > maxMagnitude) maxMagnitude = magnitude;
    }
  }
  return Math.log(maxMagnitude);
}

/**
 * Estimates the tail index of g(X): E|g(X)|^p is finite for every p below it. If P(|g| > v) ≈ v^−p, then p is the slope of
 * the negative log tail probability against log |g|. Only unbounded covariates are probed, so a pole of g is not detected.
 */
export function estimateTailIndex(g: PointFunction, distribution: CovariateDistribution, d: number): number {
  if (getSupport(distribution).bounded) return Infinity;
  const radii = distribution.atScore ? PROBE_RADII.withScores : PROBE_RADII.withQuantiles;
  const logMagnitudes = radii.map((radius) => findMaxLogMagnitude(g, distribution, d, radius));
  // If |g| overflows, it exceeds the reciprocal of the tail probability.
  if (logMagnitudes.includes(Infinity)) return 1;
  const [innerIndex, outerIndex] = [0, 1].map(
    (i) => Math.log(normalCdf(-radii[i]) / normalCdf(-radii[i + 1])) / (logMagnitudes[i + 1] - logMagnitudes[i]),
  );
  const isInRange = outerIndex > 0 && outerIndex < MAX_TAIL_INDEX;
  const isGrowing = innerIndex > 0 && outerIndex > MAX_TAIL_INDEX_RATIO * innerIndex;
  return isInRange && !isGrowing ? Number(outerIndex.toPrecision(3)) : Infinity;
}
