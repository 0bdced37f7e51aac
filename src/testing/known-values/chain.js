import { meanBy, range } from "es-toolkit";
import { expect } from "vitest";
import { fitUniformMixture } from "../../posterior/library.js";
import { computeRunEvidence } from "../enumeration.js";
import { CRITICAL_Z, expectMean, expectNear } from "../statistics.js";

const method = "metropolis";
const ONE_JUMP = { family: "fixed", m: 1 };
const AT_MOST_ONE_JUMP = { nu: { family: "table", weights: [3, 1] }, burn_in: 100, draws: 10 };
const ENDPOINTS = { family: "discrete", values: [0, 1] };

/**
 * The effective sample size per step, under AT_MOST_ONE_JUMP. Any jump separates data at 0 and 1, so M is a two-state
 * Markov chain that determines the likelihood.
 */
function computeTwoStateEfficiency({ x, y }) {
  const heights = { a: 1, b: 1 };
  const [left, right] = [0, 1].map((end) =>
    computeRunEvidence(
      y.filter((_, i) => x[i] === end),
      heights,
    ),
  );
  const jumpOdds = (left * right) / computeRunEvidence(y, heights) / 3;
  const autocorrelation = 1 - 0.4 * Math.min(1, jumpOdds) - 0.4 * Math.min(1, 1 / jumpOdds);
  return (1 - autocorrelation) / (1 + autocorrelation);
}

function createDistantModeCase(title, f0, nu, expectedFlag) {
  return {
    title,
    method,
    spec: { replications: 3, n: 3000, data: { model: "binary", f0 } },
    settings: { nu },
    checks: {
      unmixed: (flags) => expect(flags).toEqual([expectedFlag, expectedFlag, expectedFlag]),
      end_zone_mass: (masses) => expect(masses).toEqual([0, 0, 0]),
    },
  };
}

function createShortChainCase(title, nu, expectedFlag) {
  return {
    title,
    method,
    spec: { n: 40, data: { model: "binary", f0: "step" } },
    settings: { nu, steps: 100, burn_in: 0, draws: 10 },
    checks: { unmixed: (flags) => expect(flags).toEqual([expectedFlag]) },
  };
}

/** M = 10 has the prior odds `priorOdds` against M = 0, and the counts before it are too improbable for the chain to cross. */
function createModeThresholdCase(priorOdds, expectedFlag) {
  const weights = [1, 0.1, ...new Array(8).fill(1e-9), priorOdds];
  return {
    title: `unmixed is ${expectedFlag} for an unvisited mode with the prior odds ${priorOdds}`,
    method,
    spec: { seed: 2, n: 2, data: { model: "binary", f0: "x", covariates: ENDPOINTS } },
    settings: { nu: { family: "table", weights }, burn_in: 0, steps: 20_000, draws: 10 },
    oracle: ({ sample }) => expect(sample(1).y.toSorted()).toEqual(Float64Array.of(0, 1)),
    checks: { unmixed: (flags) => expect(flags).toEqual([expectedFlag]) },
  };
}

const MEAN_CASE = {
  title: "the chain's mean has the L¹ error of the exact posterior mean",
  method,
  spec: { n: 40, data: { model: "binary", f0: "if(x < 1/2, 0.2, 0.8)" } },
  settings: { nu: ONE_JUMP, steps: 400_000, burn_in: 100, draws: 4000 },
  oracle({ sample }) {
    const grid = range(2000).map((i) => (i + 0.5) / 2000);
    const means = fitUniformMixture(sample(1), { nu: ONE_JUMP }).mean(grid);
    return meanBy(range(2000), (i) => Math.abs(means[i] - (grid[i] < 0.5 ? 0.2 : 0.8)));
  },
  checks: {
    // A draw's value has a standard deviation below 0.2, and the effective sample size is at least 1000.
    l1_error: ([actual], expected) => expectNear(actual, expected, (CRITICAL_Z * 0.2) / Math.sqrt(1000)),
    effective_draws: ([size]) => expect(size).toBeGreaterThan(1000),
    unmixed: (flags) => expect(flags).toEqual([0]),
  },
};

const ACCEPTANCE_CASE = {
  title: "on one point, the acceptance rate is the one that the prior implies",
  method,
  spec: { replications: 40, n: 1, data: { model: "binary", f0: "sine" } },
  settings: { ...AT_MOST_ONE_JUMP, steps: 5000 },
  checks: {
    // The likelihood is constant, so its effective sample size is 1, and the measure takes the minimum.
    effective_draws: (sizes) => expect(new Set(sizes)).toEqual(new Set([1])),
    acceptance(rates) {
      // A birth is accepted with probability 1/3, a death always, and a move with probability 3/4.
      const [rateWithNoJump, rateWithOneJump] = [0.4 / 3, 0.4 + 0.2 * 0.75];
      expectMean(rates, 0.75 * rateWithNoJump + 0.25 * rateWithOneJump);
    },
  },
};

const TWO_STATE_CASE = {
  title: "effective_draws is the effective sample size of a two-state Markov chain",
  method,
  spec: { replications: 20, n: 30, data: { model: "binary", f0: 0.5, covariates: ENDPOINTS } },
  settings: { ...AT_MOST_ONE_JUMP, steps: 20_000 },
  oracle: ({ sample }) => range(20).map((j) => 20_000 * computeTwoStateEfficiency(sample(j + 1))),
  checks: {
    // Geyer's estimator truncates at the first negative pair of autocorrelations, which biases it low by about 1%.
    effective_draws(sizes, expectedSizes) {
      const ratios = sizes.map((size, j) => size / expectedSizes[j]);
      expectMean(ratios, 1, 0.02);
    },
  },
};

export const CHAIN_CASES = [
  MEAN_CASE,
  createShortChainCase("unmixed is 0 for 100 independent states", { family: "fixed", m: 0 }, 0),
  createShortChainCase("unmixed is 1 for 100 steps with one jump", ONE_JUMP, 1),
  // The labels 0 and 1 have the probability 1/6 on one step and 1/4 on two, so the posterior odds are 1.5 times the prior's.
  createModeThresholdCase(0.006, 0),
  createModeThresholdCase(0.007, 1),
  ACCEPTANCE_CASE,
  TWO_STATE_CASE,
  createDistantModeCase(
    "unmixed is 1 if the chain misses the mode at large M",
    "half",
    { family: "power-law", tail: 0.1 },
    1,
  ),
  createDistantModeCase("unmixed is 0 if a light tail excludes large M", "half", { family: "geometric", mean: 5 }, 0),
  createDistantModeCase("unmixed is 0 if the data exclude large M", "sine", { family: "power-law", tail: 0.1 }, 0),
];
