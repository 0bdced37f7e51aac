import betainc from "@stdlib/math-base-special-betainc";
import { pow } from "../../numerics/special.js";
import { memoize } from "../../util/memo.js";
import type { HeightPrior } from "../groups.js";

/** The number of equal intervals of [0, 1] for a height, and for a value of f₀. */
const VALUE_INTERVALS = 512;
/** The tanh-sinh rule omits 1e-100 of an interval at each end, which has a prior mass of at most 1e-10. */
const TANH_SINH_STEP = 1 / 12;
const TANH_SINH_STEPS_PER_SIDE = 60;

/** The moments of the loss |W − f₀|^p, for a height W from the prior. */
export interface LossMoments {
  mean: number;
  /** The change in the mean when the step contains one observation. */
  meanShift: number;
  variance: number;
}

/** One node of a quadrature rule for the prior. `distance` is |height − f₀|, computed without cancellation. */
interface PriorNode {
  mass: number;
  height: number;
  distance: number;
}

/** Returns the moments as a function of the value of f₀. */
export function createLossMomentFunction(heights: HeightPrior, p: number): (truth: number) => LossMoments {
  // Below p = 1 the loss has a cusp at W = f₀, which equal intervals do not resolve.
  if (p < 1) return memoize((truth: number) => sumLossMoments(listTanhSinhNodes(heights, truth), heights, truth, p));
  const table = tabulateLossMoments(heights, p);
  return (truth) => {
    const position = truth * VALUE_INTERVALS;
    const index = Math.min(VALUE_INTERVALS - 1, Math.floor(position));
    const interpolate = (key: keyof LossMoments): number =>
      table[index][key] + (position - index) * (table[index + 1][key] - table[index][key]);
    return { mean: interpolate("mean"), meanShift: interpolate("meanShift"), variance: interpolate("variance") };
  };
}

function sumLossMoments(nodes: PriorNode[], { a, b }: HeightPrior, truth: number, p: number): LossMoments {
  const priorMean = a / (a + b);
  let [mean, meanSquare, updatedMean] = [0, 0, 0];
  for (const { mass, height, distance } of nodes) {
    const loss = pow(distance, p);
    // The mean ratio of the posterior to the prior, after one label from Bernoulli(truth).
    const posteriorRatio = (truth * height) / priorMean + ((1 - truth) * (1 - height)) / (1 - priorMean);
    mean += mass * loss;
    meanSquare += mass * loss * loss;
    updatedMean += mass * loss * posteriorRatio;
  }
  return { mean, meanShift: updatedMean - mean, variance: meanSquare - mean * mean };
}

/** The moments at f₀ = i / VALUE_INTERVALS for each i, with the prior discretised to its conditional mean in each interval. */
function tabulateLossMoments(heights: HeightPrior, p: number): LossMoments[] {
  const { a, b } = heights;
  const priorMean = a / (a + b);
  const priorAtoms = Array.from({ length: VALUE_INTERVALS }, (_, i) => {
    const [low, high] = [i / VALUE_INTERVALS, (i + 1) / VALUE_INTERVALS];
    const mass = betainc(high, a, b) - betainc(low, a, b);
    return { mass, height: (priorMean * (betainc(high, a + 1, b) - betainc(low, a + 1, b))) / mass };
  }).filter(({ mass }) => mass > 1e-14);
  return Array.from({ length: VALUE_INTERVALS + 1 }, (_, index) => {
    const truth = index / VALUE_INTERVALS;
    const nodes = priorAtoms.map(({ mass, height }) => ({ mass, height, distance: Math.abs(height - truth) }));
    return sumLossMoments(nodes, heights, truth, p);
  });
}

/** The tanh-sinh rule on [0, 1], with each node's distances from both ends. The weights are not normalised. */
const TANH_SINH_RULE = Array.from({ length: 2 * TANH_SINH_STEPS_PER_SIDE + 1 }, (_, i) => {
  const t = (i - TANH_SINH_STEPS_PER_SIDE) * TANH_SINH_STEP;
  const odds = Math.exp(Math.PI * Math.sinh(t));
  const [fromStart, fromEnd] = [odds / (1 + odds), 1 / (1 + odds)];
  return { fromStart, fromEnd, weight: Math.cosh(t) * fromStart * fromEnd };
});

/** Applies the rule to [0, truth] and [truth, 1], so that every singularity of the loss and the density is at an end. */
function listTanhSinhNodes({ a, b }: HeightPrior, truth: number): PriorNode[] {
  const nodes: PriorNode[] = [];
  const addNode = (weight: number, height: number, complement: number, distance: number): void => {
    if (weight > 0 && height > 0 && complement > 0)
      nodes.push({ mass: weight * pow(height, a - 1) * pow(complement, b - 1), height, distance });
  };
  const [lengthBelow, lengthAbove] = [truth, 1 - truth];
  for (const { fromStart, fromEnd, weight } of TANH_SINH_RULE) {
    const [distanceBelow, distanceAbove] = [lengthBelow * fromEnd, lengthAbove * fromStart];
    addNode(weight * lengthBelow, lengthBelow * fromStart, lengthAbove + distanceBelow, distanceBelow);
    addNode(weight * lengthAbove, truth + distanceAbove, lengthAbove * fromEnd, distanceAbove);
  }
  const totalMass = nodes.reduce((total, { mass }) => total + mass, 0);
  for (const node of nodes) node.mass /= totalMass;
  return nodes;
}
