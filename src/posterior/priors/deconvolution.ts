import type { SurvivalFormula } from "./survival-formula.js";

// Finds the density h with ν_m = ∫ Poisson(m; λ) h(λ) dλ near one count. There ν_m is q^m times a polynomial in m, and each
// such product has an exact h. See docs/algorithms.md, "Any tail".

/** The interpolation nodes, in Poisson standard deviations from the centre, and in the order of Newton's form. */
const NODE_SPACING = 0.75;
const NODES = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6].map((index) => index * NODE_SPACING);
const MAX_NODE = Math.max(...NODES);
/** Above this count, h(λ) = ν_λ to working precision. */
const ASYMPTOTIC_COUNT = 1e24;
const MAX_ITERATIONS = 30;

export interface LocalDensity {
  /** log h(λ). It is NaN if ν is too irregular for h to be positive. */
  logDensity: number;
  /** The relative size of the polynomial's last two terms, which estimates the relative error of h. */
  relativeError: number;
}

/** The count whose lowest (side −1) or highest (side 1) interpolation node is at x. */
export function findCountWithOuterNode(x: number, side: -1 | 1): number {
  const root = Math.sqrt((MAX_NODE * MAX_NODE) / 4 + x + 1) - (side * MAX_NODE) / 2;
  return root * root;
}

/** log q: the slope of log ν at a count. Given M = count, λ is close to count · q. */
export function computeLogSlope(formula: SurvivalFormula, count: number): number {
  if (count > ASYMPTOTIC_COUNT) return 0;
  const [below, above] = [-1, 1].map((side) => count - 1 + side * NODE_SPACING * Math.sqrt(count));
  return (formula.computeLogDecrease(above, 1) - formula.computeLogDecrease(below, 1)) / (above - below);
}

/** h at the rate λ = count · e^logSlope. */
export function deconvolveAtCount(formula: SurvivalFormula, count: number, logSlope: number): LocalDensity {
  const centre = count - 1;
  const logCentreMass = formula.computeLogDecrease(centre, 1);
  if (count > ASYMPTOTIC_COUNT) return { logDensity: logCentreMass, relativeError: 0 };
  const untiltedMasses = NODES.map((node) => {
    const x = centre + node * Math.sqrt(count);
    return Math.exp(formula.computeLogDecrease(x, 1) - logCentreMass - logSlope * (x - centre));
  });
  const basisValues = deconvolveNewtonBasis(count);
  const terms = computeDividedDifferences(untiltedMasses).map((coefficient, k) => coefficient * basisValues[k]);
  const total = terms.reduce((sum, term) => sum + term);
  return {
    logDensity: logCentreMass + count * (Math.expm1(logSlope) - logSlope) + Math.log(total),
    relativeError: (Math.abs(terms[terms.length - 1]) + Math.abs(terms[terms.length - 2])) / total,
  };
}

/** log h(rate), where ν is smooth for the counts in [minCount, maxCount]. It solves count · q(count) = rate by iteration. */
export function deconvolveAtRate(formula: SurvivalFormula, rate: number, minCount: number, maxCount: number): number {
  let [count, logSlope] = [rate, 0];
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const previousCount = count;
    logSlope = computeLogSlope(formula, Math.max(minCount, Math.min(maxCount, count)));
    count = rate * Math.exp(-logSlope);
    if (Math.abs(count - previousCount) < 1e-3 * Math.sqrt(count)) break;
  }
  return deconvolveAtCount(formula, count, logSlope).logDensity;
}

/** The coefficients of Newton's form of the polynomial with `values` at NODES. */
function computeDividedDifferences(values: number[]): number[] {
  const differences = [...values];
  for (let order = 1; order < NODES.length; order++) {
    for (let i = NODES.length - 1; i >= order; i--)
      differences[i] = (differences[i] - differences[i - 1]) / (NODES[i] - NODES[i - order]);
  }
  return differences;
}

/**
 * Deconvolution maps (m + 1)(m + 2)…(m + k) to λ^k. So it is a formal expectation, under which m + 1 has the cumulants
 * λ, −λ, λ, …. This returns the expectation of each of Newton's basis polynomials in t = (m + 1 − λ) / √λ.
 */
function deconvolveNewtonBasis(rate: number): number[] {
  const cumulants = [0, 0, -1];
  while (cumulants.length < NODES.length) cumulants.push(-cumulants[cumulants.length - 1] / Math.sqrt(rate));
  let moments = [1];
  for (let order = 1; order < NODES.length; order++) {
    let [moment, binomial] = [0, 1];
    for (let j = 1; j <= order; j++) {
      moment += binomial * cumulants[j] * moments[order - j];
      binomial *= (order - j) / j;
    }
    moments.push(moment);
  }
  // After k steps, moments[j] is the expectation of t^j times the k-th basis polynomial.
  return NODES.map((node) => {
    const [expectation] = moments;
    moments = moments.slice(1).map((higherMoment, j) => higherMoment - node * moments[j]);
    return expectation;
  });
}
