import { xLogY } from "../../numerics/special.js";

const BISECTION_STEPS = 40;

/**
 * min KL(f₀ ‖ g) over ‖g − f₀‖₁ ≥ epsilon, given `truths`, the values of f₀ at evenly spaced quantiles of X. Its negative is an
 * asymptotic lower bound on log(mass outside the ball) / n. The optimal g moves from f₀ in the direction of 1/2, until the
 * divergence has the same derivative θ at every x.
 */
export function computeMinDivergence(truths: Float64Array, epsilon: number): number {
  // By symmetry, each value can be reflected into [0, 1/2].
  const reflectedTruths = truths.map((truth) => Math.min(truth, 1 - truth));
  const computeMean = (getTerm: (truth: number) => number): number =>
    reflectedTruths.reduce((total, truth) => total + getTerm(truth), 0) / reflectedTruths.length;
  if (epsilon >= computeMean((truth) => 1 - truth)) return Infinity;

  const computeDistance = (θ: number): number => computeMean((truth) => solveForHeight(truth, θ) - truth);
  let [low, high] = [0, 1];
  while (computeDistance(high) < epsilon) [low, high] = [high, 2 * high];
  for (let i = 0; i < BISECTION_STEPS; i++) {
    const middle = (low + high) / 2;
    if (computeDistance(middle) < epsilon) low = middle;
    else high = middle;
  }
  return computeMean((truth) => {
    const height = solveForHeight(truth, high);
    return xLogY(truth, truth / height) + xLogY(1 - truth, (1 - truth) / (1 - height));
  });
}

/** The root g of g − truth = θ g (1 − g). */
function solveForHeight(truth: number, θ: number): number {
  return (θ - 1 + Math.sqrt((1 - θ) * (1 - θ) + 4 * θ * truth)) / (2 * θ);
}
