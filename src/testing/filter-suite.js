import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { logPoisson, logSum } from "../numerics/special.js";
import { fitUniformMixture } from "../posterior/library.js";
import { createUniformMixture } from "../posterior/mixtures/uniform-mixture.js";
import { getJumpPrior } from "../posterior/priors/nu.js";
import { lazy } from "../util/memo.js";
import { createEvidence } from "./posterior.js";
import { computeQuadraticLogEvidence } from "./quadratic-evidence-oracle.js";
import { expectNear, generateBinaryData, TRUE_FUNCTIONS } from "./statistics.js";

/** Transformations of a uniform x. */
export const DESIGNS = {
  uniform: (x) => x,
  clustered: (x) => x ** 8,
  tied: (x) => (x < 0.5 ? Math.round(x * 3000) / 3000 : Math.round(x * 40) / 40),
};

/** Defines the tests that compare the filter and its users with slower oracles, on data from TRUTHS[truthName]. */
export function defineFilterSuite(truthName) {
  const truth = TRUE_FUNCTIONS[truthName];
  defineRateTests(truth);
  defineCountTests(truth);
  defineMixtureTests(truth);
  defineMeanTests(truth);
}

function defineRateTests(truth) {
  test.each(Object.keys(DESIGNS))("with %s x, Z* equals the O(n²) recursion from low to high rates", (design) => {
    const { x, y } = generateBinaryData(6000, truth);
    const data = { x: x.map(DESIGNS[design]), y };
    const evidence = createEvidence(data);
    for (const rate of [1e-6, 0.003, 5, 300, 2000, 6000, 1e5, 1e12])
      expectNear(evidence.getLogRateEvidence(rate), computeQuadraticLogEvidence(data, rate), 1e-8, rate);
  });

  test.each([
    { a: 0.1, b: 0.1 },
    { a: 20, b: 2 },
    { a: 6, b: 0.5 },
    { a: 20, b: 20 },
  ])("with the heights %j, Z* equals the O(n²) recursion", (heights) => {
    const data = generateBinaryData(3000, truth);
    const evidence = createEvidence(data, heights);
    for (const rate of [2, 500, 1e4])
      expectNear(evidence.getLogRateEvidence(rate), computeQuadraticLogEvidence(data, rate, heights), 1e-8, rate);
  });
}

function defineCountTests(truth) {
  const getEvidence = lazy(() => createEvidence(generateBinaryData(1500, truth)));
  const counts = range(420);

  test("Z_m equals the layered filter's value", () => {
    const evidence = getEvidence();
    for (const m of counts) expectNear(evidence.getLogCountEvidence(m), evidence.layers.computeLogEvidence(m), 1e-8, m);
  });

  test("Z_m from a single-count window equals the layered filter's value", () => {
    const evidence = getEvidence();
    for (const m of [4, 9, 40, 400])
      expectNear(evidence.getLogSingleCountEvidence(m), evidence.layers.computeLogEvidence(m), 1e-8, m);
  });

  test("Fourier inversion gives Z_m for most counts", () => {
    expect(counts.filter((m) => getEvidence().findWindow(m)).length).toBeGreaterThan(300);
  });

  test("the Poisson mixture of Z_m equals Z*", () => {
    const evidence = getEvidence();
    for (const rate of [0.5, 30, 150]) {
      const logMixture = logSum(counts.map((m) => evidence.getLogCountEvidence(m) + logPoisson(m, rate)));
      expectNear(logMixture, evidence.getLogRateEvidence(rate), 1e-8, rate);
    }
  });
}

function defineMixtureTests(truth) {
  const getEvidence = lazy(() => createEvidence(generateBinaryData(1200, truth)));
  const thresholds = [1, 6, 40, 120];

  describe.each([
    { family: "geometric", mean: 0.05 },
    { family: "negative-binomial", mean: 40, size: 30 },
  ])("under %j, the integral over the rate", (nu) => {
    const prior = getJumpPrior(nu);
    const getPosterior = lazy(() => createUniformMixture(getEvidence(), prior));
    const getLogTerms = lazy(() =>
      range(500).map((m) => prior.logMass(m) + getEvidence().layers.computeLogEvidence(m)),
    );
    const sumLogTerms = (from, to) => logSum(getLogTerms().slice(from, to));

    test("gives the evidence of the sum over m", () => {
      expectNear(getPosterior().getLogEvidence(), sumLogTerms(0), 1e-8);
    });

    test("gives the tail masses of the sum over m", () => {
      for (const threshold of thresholds)
        expectNear(
          getPosterior().getTailMass(threshold),
          Math.exp(sumLogTerms(threshold) - sumLogTerms(0)),
          1e-8,
          threshold,
        );
    });

    test("gives the tail log odds of the sum over m", () => {
      for (const threshold of thresholds)
        expectNear(
          getPosterior().getTailLogOdds(threshold),
          sumLogTerms(threshold) - sumLogTerms(0, threshold),
          1e-5,
          threshold,
        );
    });
  });
}

function defineMeanTests(truth) {
  test.each([
    { family: "power-law", tail: 0.2 },
    { family: "super-exponential", rate: 0.3 },
    { family: "fixed", m: 1 },
    { family: "fixed", m: 200 },
    { family: "fixed", m: 1e6 },
  ])("under %j, the mean at x is the predictive probability of a success at x", (nu) => {
    const { x, y } = generateBinaryData(2500, truth);
    const posterior = fitUniformMixture({ x, y }, { nu });
    const points = [1, 0, 0.3, x[0], x[1] + 1e-7, 0.70001];
    for (const [i, mean] of posterior.mean(points).entries()) {
      const withSuccess = fitUniformMixture({ x: [...x, points[i]], y: [...y, 1] }, { nu });
      expectNear(mean, Math.exp(withSuccess.logEvidence - posterior.logEvidence), 1e-8, points[i]);
    }
  });
}
