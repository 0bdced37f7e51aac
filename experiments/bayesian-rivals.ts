// Two posteriors for binary regression on [0, 1]. Each returns its draws at the test points, and plim scores them.

interface Random {
  (): number;
  normal(): number;
  beta(a: number, b: number): number;
}

interface PosteriorArguments {
  /** x and test are arrays of columns. */
  x: Float64Array[];
  y: Float64Array;
  test: Float64Array[];
  draws: number;
  random: Random;
}

/** The numbers of observations, and of those with y = 1, in equal bins of [0, 1]. */
interface BinCounts {
  totals: Int32Array;
  successes: Int32Array;
}

function findBin(position: number, binCount: number): number {
  return Math.min(binCount - 1, Math.floor(position * binCount));
}

function countByBin(x: Float64Array, y: Float64Array, binCount: number): BinCounts {
  const counts = { totals: new Int32Array(binCount), successes: new Int32Array(binCount) };
  for (let i = 0; i < x.length; i++) {
    const bin = findBin(x[i], binCount);
    counts.totals[bin]++;
    counts.successes[bin] += y[i];
  }
  return counts;
}

/** Samples a component of a mixture, with probability proportional to exp(logWeight). */
function sampleComponent<Component extends { logWeight: number }>(components: Component[], random: Random): Component {
  const addGumbelNoise = ({ logWeight }: Component): number => logWeight - Math.log(-Math.log(random()));
  const scores = components.map(addGumbelNoise);
  return components[scores.indexOf(Math.max(...scores))];
}

const MAX_HISTOGRAM_BINS = 200;

/** K equal bins with independent uniform heights, where P(K = k) ∝ 1 / (k (k + 1)) up to 200. The draws are exact. */
export function drawHistogram({ x: [x], y, test: [test], draws, random }: PosteriorArguments): Float64Array[] {
  const logFactorials = new Float64Array(y.length + 2);
  for (let k = 2; k < logFactorials.length; k++) logFactorials[k] = logFactorials[k - 1] + Math.log(k);
  const components = Array.from({ length: MAX_HISTOGRAM_BINS }, (_, index) => {
    const binCount = index + 1;
    const { totals, successes } = countByBin(x, y, binCount);
    let logWeight = -Math.log(binCount * (binCount + 1));
    for (const [bin, total] of totals.entries())
      logWeight += logFactorials[successes[bin]] + logFactorials[total - successes[bin]] - logFactorials[total + 1];
    return { totals, successes, logWeight };
  });
  return Array.from({ length: draws }, () => {
    const { totals, successes } = sampleComponent(components, random);
    const heights = Array.from(totals, (total, bin) => random.beta(successes[bin] + 1, total - successes[bin] + 1));
    return test.map((position) => heights[findBin(position, heights.length)]);
  });
}

// The Gaussian process is a cosine series on an interval wider than [0, 1], with the spectrum of a Matérn 3/2 kernel.
const TERM_COUNT = 96;
const MARGIN = 0.25;
const PERIOD = 1 + 2 * MARGIN;
const PRIOR_SD = 1.5;
const LENGTH_SCALES = [0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6];
/** The likelihood moves each x to the centre of one of these bins. */
const LIKELIHOOD_BINS = 256;
const MAX_NEWTON_STEPS = 50;

type Matrix = Float64Array[];

function computeDotProduct(first: Float64Array, second: Float64Array, length = first.length): number {
  let total = 0;
  for (let i = 0; i < length; i++) total += first[i] * second[i];
  return total;
}

function evaluateBasis(position: number): Float64Array {
  return new Float64Array(TERM_COUNT).map((_, term) => Math.cos((Math.PI * term * (position + MARGIN)) / PERIOD));
}

const BIN_BASES = Array.from({ length: LIKELIHOOD_BINS }, (_, bin) => evaluateBasis((bin + 0.5) / LIKELIHOOD_BINS));

function computePriorVariances(lengthScale: number): Float64Array {
  const rate = Math.sqrt(3) / lengthScale;
  return new Float64Array(TERM_COUNT).map((_, term) => {
    const frequency = (Math.PI * term) / PERIOD;
    const spectralDensity = (4 * PRIOR_SD ** 2 * rate ** 3) / (rate ** 2 + frequency ** 2) ** 2;
    return ((term === 0 ? 1 : 2) * spectralDensity) / PERIOD;
  });
}

/** Overwrites the lower triangle of a positive definite matrix with its Cholesky factor L. */
function factorInPlace(matrix: Matrix): Matrix {
  for (const [i, row] of matrix.entries()) {
    for (let j = 0; j < i; j++) row[j] = (row[j] - computeDotProduct(row, matrix[j], j)) / matrix[j][j];
    row[i] = Math.sqrt(row[i] - computeDotProduct(row, row, i));
  }
  return matrix;
}

/** Solves L v = values. */
function solveLower(factor: Matrix, values: Float64Array): Float64Array {
  const solution = values.slice();
  for (const [i, row] of factor.entries()) solution[i] = (solution[i] - computeDotProduct(row, solution, i)) / row[i];
  return solution;
}

/** Solves Lᵀ v = values. */
function solveTransposed(factor: Matrix, values: Float64Array): Float64Array {
  const solution = values.slice();
  for (let i = factor.length - 1; i >= 0; i--) {
    solution[i] /= factor[i][i];
    for (let j = 0; j < i; j++) solution[j] -= factor[i][j] * solution[i];
  }
  return solution;
}

function computeLogistic(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

/** The log posterior density of the coefficients, its gradient, and the Cholesky factor of minus its Hessian. */
function expandLogPosterior({ totals, successes }: BinCounts, variances: Float64Array, coefficients: Float64Array) {
  let logDensity = 0;
  for (const [term, variance] of variances.entries())
    logDensity -= (coefficients[term] ** 2 / variance + Math.log(variance)) / 2;
  const gradient = coefficients.map((coefficient, term) => -coefficient / variances[term]);
  const precision = Array.from(variances, (variance, term) => new Float64Array(term + 1).fill(1 / variance, term));
  for (const [bin, basis] of BIN_BASES.entries()) {
    if (totals[bin] === 0) continue;
    const logit = computeDotProduct(basis, coefficients);
    const probability = computeLogistic(logit);
    logDensity += successes[bin] * logit - totals[bin] * Math.log1p(Math.exp(logit));
    for (let i = 0; i < TERM_COUNT; i++) {
      gradient[i] += (successes[bin] - totals[bin] * probability) * basis[i];
      const weight = totals[bin] * probability * (1 - probability) * basis[i];
      const row = precision[i];
      for (let j = 0; j <= i; j++) row[j] += weight * basis[j];
    }
  }
  return { logDensity, gradient, factor: factorInPlace(precision) };
}

/** Finds the mode by Newton's method. `logWeight` is Laplace's approximation of the log evidence. */
function fitLaplace(counts: BinCounts, lengthScale: number): { mode: Float64Array; factor: Matrix; logWeight: number } {
  const variances = computePriorVariances(lengthScale);
  const mode = new Float64Array(TERM_COUNT);
  for (let step = 0; step < MAX_NEWTON_STEPS; step++) {
    const { logDensity, gradient, factor } = expandLogPosterior(counts, variances, mode);
    const whitenedGradient = solveLower(factor, gradient);
    if (computeDotProduct(whitenedGradient, whitenedGradient) < 1e-4)
      return { mode, factor, logWeight: factor.reduce((total, row, i) => total - Math.log(row[i]), logDensity) };
    for (const [term, change] of solveTransposed(factor, whitenedGradient).entries()) mode[term] += change;
  }
  throw new Error(`Newton's method did not converge in ${MAX_NEWTON_STEPS} steps at length scale ${lengthScale}`);
}

/** The logit is a Gaussian process, with a uniform prior on LENGTH_SCALES. The draws are from Laplace's approximation. */
export function drawGaussianProcess({ x: [x], y, test: [test], draws, random }: PosteriorArguments): Float64Array[] {
  const counts = countByBin(x, y, LIKELIHOOD_BINS);
  const components = LENGTH_SCALES.map((lengthScale) => fitLaplace(counts, lengthScale));
  const testBases = Array.from(test, evaluateBasis);
  return Array.from({ length: draws }, () => {
    const { mode, factor } = sampleComponent(components, random);
    const noise = mode.map(() => random.normal());
    const coefficients = solveTransposed(factor, noise).map((deviation, term) => mode[term] + deviation);
    return test.map((_, point) => computeLogistic(computeDotProduct(testBases[point], coefficients)));
  });
}
