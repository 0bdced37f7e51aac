import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { describe, expect, test } from "vitest";
import { expectNear } from "../testing/statistics.js";
import { createCovariateDistribution } from "./covariates.js";
import { estimateTailIndex } from "./moments.js";

const NORMAL = { family: "normal" };
const studentT = (df) => ({ family: "student-t", df });

describe.each([1, 2.5, 300])("Student's t with %d degrees of freedom", (df) => {
  const { cdf, quantile, density } = createCovariateDistribution(studentT(df));
  const probabilities = [1e-30, 1e-12, 0.003, 0.2, 0.49, 0.77, 0.9999];

  test("has the quantiles of @stdlib, far into the tails", () => {
    for (const t of probabilities) expectNear(quantile(t) / tQuantile(t, df), 1, 1e-8);
  });

  test("has a distribution function that inverts those quantiles", () => {
    for (const t of probabilities) expectNear(cdf(tQuantile(t, df)) / t, 1, 1e-9);
  });

  test("has a density that is the reciprocal of its quantile's derivative", () => {
    expectNear(density(0.2) * (quantile(0.2001) - quantile(0.1999)), 2e-4, 1e-9);
  });
});

describe("estimateTailIndex", () => {
  test.each([
    ["x", studentT(3), 0, 3, ([x]) => x],
    ["x² + y", studentT(5), 0.5, 2.5, ([x, y]) => x * x + y],
    ["xy", studentT(4), 0, 4, ([x, y]) => x * y],
    ["xy", studentT(4), 0.5, 4 / 1.5, ([x, y]) => x * y],
    ["x sin y", studentT(3), 0, 3, ([x, y]) => x * Math.sin(y)],
    ["exp(x² / 4)", NORMAL, 0, 2, ([x]) => Math.exp((x * x) / 4)],
    ["exp(x)", studentT(9), 0, 1, ([x]) => Math.exp(x)],
  ])("of %s under %j and correlation %d is near %d", (_, marginal, correlation, expected, g) => {
    expectNear(estimateTailIndex(g, createCovariateDistribution(marginal, correlation), 2), expected, 0.02 * expected);
  });

  test.each([
    ["exp(3x)", NORMAL, ([x]) => Math.exp(3 * x)],
    ["sin x", studentT(1), ([x]) => Math.sin(x)],
  ])("of %s under %j is infinite", (_, marginal, g) => {
    expect(estimateTailIndex(g, createCovariateDistribution(marginal), 2)).toBe(Infinity);
  });
});
