import { range } from "es-toolkit";
import { fitUniformMixture } from "../../posterior/library.js";
import { expectMean, expectNear } from "../statistics.js";
import { computePairProbability } from "./closed-forms.js";

const method = "rate-function";
const entropy = (p) => -p * Math.log(p) - (1 - p) * Math.log(1 - p);
/** P(X ≥ 1/2) is 3/4. */
const NONUNIFORM_DATA = { model: "binary", f0: "if(x < 1/2, 0.5, 0.95)", covariates: { family: "beta", a: 2, b: 1 } };
const NONUNIFORM_ENTROPY = entropy(0.5) / 4 + (3 * entropy(0.95)) / 4;

/** `getSameStepProbability` is the prior probability of no jump in a gap of the given width. */
function createTwoPointCase(splits, getSameStepProbability) {
  const createCheck = (offset, tolerance) => (actual, rates) => {
    for (const [j, rate] of rates.entries()) expectNear(actual[j], rate + offset, tolerance);
  };
  const computeRate = ({ x, y }) =>
    Math.log(computePairProbability(y, getSameStepProbability(Math.abs(x[0] - x[1])))) / 2;
  return {
    title: `on two points, psi and psi_gap under ${splits} splits have their closed forms`,
    method,
    spec: { replications: 4, n: 2, data: NONUNIFORM_DATA },
    settings: { alpha: 1.8, splits },
    oracle: ({ sample }) => range(4).map((j) => computeRate(sample(j + 1))),
    checks: { psi: createCheck(0, 1e-9), psi_gap: createCheck(NONUNIFORM_ENTROPY, 1e-6) },
  };
}

function createIntegralCase(splits, n, heights) {
  return {
    title: `under nonuniform X and ${splits} splits, psi_integral equals psi, as CL (52) states`,
    method,
    spec: { replications: 20, n, data: NONUNIFORM_DATA },
    settings: { alpha: 0.5, splits, heights, measures: ["psi", "psi_integral"] },
    oracle: ({ values }) => values("psi"),
    checks: {
      psi_integral(integrals, rates) {
        const differences = integrals.map((integral, j) => rates[j] - integral);
        expectMean(differences, 0);
      },
    },
  };
}

/** If each point has its own step, log Z is −log 2 times the sample size. */
const POISSON_SIZE_CASE = {
  title: "sample_size: poisson gives a Poisson number of points",
  method,
  spec: { replications: 200, n: 2, data: { model: "binary", f0: 1 } },
  settings: { alpha: 1e8, splits: "urn", sample_size: "poisson" },
  checks: {
    psi(rates) {
      const sizes = rates.map((psi) => (-2 * psi) / Math.LN2);
      for (const size of sizes) expectNear(size, Math.round(size), 1e-6);
      expectMean(sizes, 2);
      const emptyIndicators = sizes.map((size) => +(size === 0));
      expectMean(emptyIndicators, Math.exp(-2));
    },
  },
};

const INTEGER_COUNT_CASE = {
  title: "alpha = 0.29 gives 29 jumps for 100 points, although the product rounds to below 29",
  method,
  spec: { n: 100, data: NONUNIFORM_DATA },
  settings: { alpha: 0.29, splits: "fixed" },
  oracle: ({ sample }) => fitUniformMixture(sample(1), { nu: { family: "fixed", m: 29 } }).logEvidence / 100,
  checks: { psi: ([actual], expected) => expectNear(actual, expected, 1e-7) },
};

export const RATE_CASES = [
  INTEGER_COUNT_CASE,
  POISSON_SIZE_CASE,
  createTwoPointCase("poisson", (gap) => Math.exp(-3.6 * gap)),
  createTwoPointCase("fixed", (gap) => (1 - gap) ** 3),
  createTwoPointCase("urn", () => 1 / 2.8),
  createIntegralCase("poisson", 10_000),
  createIntegralCase("urn", 2000, { a: 3, b: 1 }),
];
