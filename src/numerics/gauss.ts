import { AccuracyError } from "../util/errors.js";

/** A Gaussian quadrature rule for a distribution on [0, 1]. */
export interface GaussRule {
  nodes: Float64Array;
  /** 1 − node, at full relative precision. */
  complements: Float64Array;
  weights: Float64Array;
}

interface WeightedNode {
  node: number;
  weight: number;
}

/** Evaluates a Jacobi polynomial at w. `weight` is the quadrature weight if w is a root. */
type JacobiEvaluator = (w: number) => { newtonStep: number; rootsBelow: number; weight: number };

const RELATIVE_TOLERANCE = 4e-16;
const MAX_ITERATIONS = 400;

const ruleCache = new Map<string, GaussRule>();

/** Returns the Gauss–Jacobi rule of `size` nodes for Beta(a, b), or Gauss–Legendre. The first call costs O(size²). */
export function getGaussRule(size: number, a = 1, b = 1): GaussRule {
  return ruleCache.getOrInsertComputed(`${size} ${a} ${b}`, () => {
    const isSymmetric = a === b;
    const left = findSmallestNodes(size, a, b, isSymmetric ? Math.ceil(size / 2) : undefined);
    // The largest nodes are the complements of the smallest nodes for Beta(b, a).
    const rightCount = size - left.length;
    const right = (isSymmetric ? left.slice(0, rightCount) : findSmallestNodes(size, b, a, rightCount)).reverse();
    return {
      nodes: Float64Array.from([...left.map(({ node }) => node), ...right.map(({ node }) => 1 - node)]),
      complements: Float64Array.from([...left.map(({ node }) => 1 - node), ...right.map(({ node }) => node)]),
      weights: Float64Array.from([...left, ...right], ({ weight }) => weight),
    };
  });
}

/** Returns the `count` smallest nodes, or by default the nodes below ½. */
function findSmallestNodes(size: number, a: number, b: number, count?: number): WeightedNode[] {
  const evaluate = createJacobiEvaluator(size, a - 1, b - 1);
  const nodeCount = count ?? evaluate(0.5).rootsBelow;
  const roots: WeightedNode[] = [];
  // The angles asin √node are almost evenly spaced, so extrapolating the last three gives the initial guess.
  let angles = [0, 0, 0];
  for (let k = 0; k < nodeCount; k++) {
    const sine = Math.sin(k < 3 ? angles[2] + 1.2 / size : 3 * angles[2] - 3 * angles[1] + angles[0]);
    const root = findRoot(evaluate, k, k === 0 ? 0 : roots[k - 1].node, sine * sine);
    if (!root) throw new AccuracyError(`the Gauss rule of ${size} nodes for Beta(${a}, ${b}) did not converge`);
    roots.push(root);
    angles = [angles[1], angles[2], Math.asin(Math.sqrt(root.node))];
  }
  return roots;
}

/** Finds root number k, which is above `low`, by Newton's method. Sturm counts keep a bracket for geometric bisection. */
function findRoot(evaluate: JacobiEvaluator, k: number, low: number, guess: number): WeightedNode | undefined {
  let high = 1;
  let node = guess;
  for (let iteration = 0; iteration <= MAX_ITERATIONS; iteration++) {
    if (!(node > low && node < high)) node = Math.sqrt(Math.max(low, high / 1e4) * high);
    const { newtonStep, rootsBelow, weight } = evaluate(node);
    const stepsTowardsRoot = (rootsBelow === k && newtonStep >= 0) || (rootsBelow === k + 1 && newtonStep <= 0);
    if (stepsTowardsRoot && Math.abs(newtonStep) <= RELATIVE_TOLERANCE * node) return { node, weight };
    if (rootsBelow <= k) low = node;
    else high = node;
    if (high - low <= RELATIVE_TOLERANCE * node) return { node, weight };
    // NaN is outside every bracket, so the next iteration bisects.
    node = stepsTowardsRoot ? node + newtonStep : Number.NaN;
  }
  return undefined;
}

/**
 * Evaluates r_n(w) = P_n(1 − 2w) / P_n(1) for the Jacobi polynomial P_n of degree `size`. The recurrence runs on the
 * differences r_n − r_(n−1), which keeps small nodes and their weights accurate.
 */
function createJacobiEvaluator(size: number, α: number, β: number): JacobiEvaluator {
  const valueFactors = new Float64Array(size);
  const differenceFactors = new Float64Array(size);
  const inverseNorms = new Float64Array(size);
  valueFactors[0] = (α + β + 2) / (α + 1);
  inverseNorms[0] = 1;
  for (let n = 1; n < size; n++) {
    const s = 2 * n + α + β;
    valueFactors[n] = ((s + 1) * (s + 2)) / ((n + α + β + 1) * (n + α + 1));
    differenceFactors[n] = (n * (n + β) * (s + 2)) / ((n + α + β + 1) * (n + α + 1) * s);
    inverseNorms[n] = (inverseNorms[n - 1] * valueFactors[n]) / (valueFactors[n - 1] * differenceFactors[n]);
  }
  const s = 2 * size + α + β;
  return (w) => {
    let value = 1;
    let difference = 0;
    let christoffelSum = 0;
    let rootsBelow = 0;
    for (let n = 0; n < size; n++) {
      christoffelSum += value * value * inverseNorms[n];
      difference = differenceFactors[n] * difference - valueFactors[n] * w * value;
      const next = value + difference;
      // Each sign change in the Sturm sequence is one root below w.
      rootsBelow += +(next < 0) ^ +(value < 0);
      value = next;
    }
    const derivative = (size * ((size + β) * difference - s * w * value)) / (s * w * (1 - w));
    return { newtonStep: -value / derivative, rootsBelow, weight: 1 / christoffelSum };
  };
}
