// Importance sampling of the covariates within a box, for integrals with respect to their distribution.
import { normalCdf, normalQuantile } from "../numerics/special.js";
import { computeClampedQuantile, convertNormalScore, evaluateCdf, getSupport } from "./support.js";
import type { CovariateDistribution } from "./types.js";

/** Overwrites a point of the unit cube with its image, and returns the image's weight. */
type PointTransform = (point: Float64Array) => number;

export interface BoxSampler {
  /** True if the box contains an unbounded part of the support. */
  isUnbounded: boolean;
  /** The box's exact probability. It is defined only if the axes are independent. */
  mass?: number;
  /** For a uniform point of the unit cube, E(weight · g(image)) is the integral of g over the box. */
  transformPoint: PointTransform;
}

/** An even lattice would undersample a heavy tail, so probabilities near an unbounded end are raised to this power. */
const TAIL_POWER = 4;

/**
 * Moves `point[axis]` towards the unbounded ends, in place, and returns the map's derivative. The map is linear except
 * within `tailWidth` of such an end, which keeps the product of d derivatives near 1.
 */
function warpCoordinate(
  point: Float64Array,
  axis: number,
  isUnboundedBelow: boolean,
  isUnboundedAbove: boolean,
  tailWidth: number,
): number {
  const contraction = tailWidth * (1 - 1 / TAIL_POWER);
  const slope = 1 / (1 - (+isUnboundedBelow + +isUnboundedAbove) * contraction);
  const u = point[axis];
  const isInLowerTail = isUnboundedBelow && u < tailWidth;
  const isInUpperTail = isUnboundedAbove && 1 - u < tailWidth;
  if (!isInLowerTail && !isInUpperTail) {
    point[axis] = slope * (u - +isUnboundedBelow * contraction);
    return slope;
  }
  const distanceToEnd = (isInLowerTail ? u : 1 - u) / tailWidth;
  const derivative = slope * distanceToEnd * distanceToEnd * distanceToEnd;
  const tailProbability = (derivative * distanceToEnd * tailWidth) / TAIL_POWER;
  point[axis] = isInLowerTail ? tailProbability : 1 - tailProbability;
  return derivative;
}

function createIndependentSampler(
  distribution: CovariateDistribution,
  cdfLimits: Float64Array,
  warpPoint: PointTransform,
): Omit<BoxSampler, "isUnbounded"> {
  const d = cdfLimits.length / 2;
  let mass = 1;
  for (let axis = 0; axis < d; axis++) mass *= cdfLimits[2 * axis + 1] - cdfLimits[2 * axis];
  const transformPoint: PointTransform = (point) => {
    const weight = mass * warpPoint(point);
    for (let axis = 0; axis < d; axis++) {
      const lower = cdfLimits[2 * axis];
      point[axis] = computeClampedQuantile(distribution, lower + (cdfLimits[2 * axis + 1] - lower) * point[axis]);
    }
    return weight;
  };
  return { mass, transformPoint };
}

/** Draws each normal score from its conditional distribution given the earlier axes, truncated to the box. */
function createCorrelatedTransform(
  distribution: CovariateDistribution,
  cdfLimits: Float64Array,
  warpPoint: PointTransform,
): PointTransform {
  const d = cdfLimits.length / 2;
  const ρ = distribution.correlation;
  const scoreLimits = cdfLimits.map(normalQuantile);
  return (point) => {
    let weight = warpPoint(point);
    let scoreSum = 0;
    for (let axis = 0; axis < d; axis++) {
      const coefficient = ρ / (1 + (axis - 1) * ρ);
      const mean = coefficient * scoreSum;
      const sd = Math.sqrt(Math.max(0, 1 - axis * ρ * coefficient));
      const massBelow = normalCdf((scoreLimits[2 * axis] - mean) / sd);
      const massInside = normalCdf((scoreLimits[2 * axis + 1] - mean) / sd) - massBelow;
      const score = mean + sd * normalQuantile(massBelow + massInside * point[axis]);
      if (!(massInside > 0 && Number.isFinite(score))) return 0;
      point[axis] = convertNormalScore(distribution, score);
      weight *= massInside;
      scoreSum += score;
    }
    return weight;
  };
}

/** `limits` has (lower, upper] for each axis in turn. */
export function createBoxSampler(distribution: CovariateDistribution, limits: Float64Array): BoxSampler {
  const { lower, upper } = getSupport(distribution);
  const d = limits.length / 2;
  const cdfLimits = limits.map((limit) => evaluateCdf(distribution, limit));
  const isUnboundedEnd = Array.from(
    limits,
    (limit, i) => Math.abs(limit) === Infinity && limit === (i % 2 ? upper : lower),
  );
  const isUnbounded = isUnboundedEnd.includes(true);
  const warpPoint: PointTransform = (point) => {
    if (!isUnbounded) return 1;
    let jacobian = 1;
    for (let axis = 0; axis < d; axis++)
      jacobian *= warpCoordinate(point, axis, isUnboundedEnd[2 * axis], isUnboundedEnd[2 * axis + 1], 0.5 / d);
    return jacobian;
  };
  if (distribution.correlation === 0)
    return { isUnbounded, ...createIndependentSampler(distribution, cdfLimits, warpPoint) };
  return { isUnbounded, transformPoint: createCorrelatedTransform(distribution, cdfLimits, warpPoint) };
}
