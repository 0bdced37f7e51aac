import { describe, expect, test } from "vitest";
import { normalCdf, normalQuantile } from "../numerics/special.js";
import { computeSpec, planSpec } from "../testing/planning.js";
import { expectFrequencies, expectMean, expectUniform } from "../testing/statistics.js";
import { lazy } from "../util/memo.js";

const createSpec = (data, n) => ({ n, data, methods: [{ method: "nested-tree", measures: "leaves" }] });
const generateSample = async (data, n) => (await computeSpec(createSpec(data, n))).sample(1);

describe("the binary model", () => {
  const generateBinarySample = (f0, n = 4000) => generateSample({ model: "binary", f0 }, n);

  test("draws labels with probability f0", async () => {
    expectMean([...(await generateBinarySample(0.3)).y], 0.3);
  });

  test("draws the same covariates for each f0", async () => {
    expect((await generateBinarySample(0.3)).x).toEqual((await generateBinarySample(0.6)).x);
  });

  test("couples its labels, so that they increase with f0", async () => {
    const low = await generateBinarySample(0.3);
    const high = await generateBinarySample(0.6);
    expect(low.y.every((label, i) => label <= high.y[i])).toBe(true);
  });

  test("makes a smaller sample a prefix of a larger one", async () => {
    expect((await generateBinarySample(0.3, 10)).x).toEqual((await generateBinarySample(0.3)).x.slice(0, 10));
  });
});

describe("the regression model", () => {
  const generateRegressionSample = (settings, n = 20_000) => generateSample({ model: "regression", ...settings }, n);

  test.each([
    [{ family: "student-t", df: 2, scale: 3 }, (value) => 0.5 + value / 3 / (2 * Math.sqrt(2 + (value / 3) ** 2))],
    [{ family: "pareto", shape: 1.5 }, (value) => 1 - (value + 3) ** -1.5],
  ])("adds noise %j multiplied by noise_scale", async (noise, cdf) => {
    const { columns, y } = await generateRegressionSample({ d: 2, h: "x2", noise, noise_scale: "1 + x1" });
    const [x1, x2] = columns;
    const probabilities = Array.from(y, (response, i) => cdf((response - x2[i]) / (1 + x1[i])));
    expectUniform(probabilities, 40);
  });

  describe.each([
    [{ family: "beta", a: 2, b: 1 }, 0.6, (x) => x * x],
    [{ family: "normal" }, -0.5, normalCdf],
    [{ family: "student-t", df: 2 }, -0.3, (x) => 0.5 + x / (2 * Math.sqrt(2 + x * x))],
    [{ family: "student-t", df: 1 }, 0.4, (x) => 0.5 + Math.atan(x) / Math.PI],
  ])("with covariates %j and correlation %d", (covariates, correlation, cdf) => {
    const getProbabilities = lazy(async () => {
      const { columns } = await generateRegressionSample({ d: 3, h: 0, covariates, correlation });
      return columns.map((column) => Array.from(column, cdf));
    });

    test("draws each axis from the marginal distribution", async () => {
      for (const column of await getProbabilities()) expectUniform(column, 40);
    });

    test("draws normal scores with that correlation", async () => {
      const [first, , third] = await getProbabilities();
      const products = first.map((probability, i) => normalQuantile(probability) * normalQuantile(third[i]));
      expectMean(products, correlation);
    });
  });

  test("draws discrete covariates by weight, from unsorted and repeated values", async () => {
    const covariates = { family: "discrete", values: [7, -2, 0, 3, 7], weights: [1, 2, 0, 4, 3] };
    const { x } = await generateRegressionSample({ h: "x1", covariates }, 10_000);
    expect(new Set(x)).toEqual(new Set([-2, 3, 7]));
    const counts = [-2, 3, 7].map((atom) => x.filter((value) => value === atom).length);
    expectFrequencies(counts, [0.2, 0.4, 0.4]);
  });

  test.each([
    [{ d: 3, correlation: -0.51 }, "at least −1/(d − 1)"],
    [{ covariates: { family: "discrete", values: [1, 2], weights: [1] } }, "has 2 values and 1 weights"],
    [{ covariates: { family: "discrete", values: [1, 2], weights: [0, 0] } }, "must have a positive weight"],
    [{ covariates: { family: "normal" }, h: "log(x)" }, "must be finite"],
    [{ noise_scale: "x - 0.5" }, "must be finite and nonnegative"],
  ])("rejects %j", async (settings, message) => {
    await expect(planSpec(createSpec({ model: "regression", h: "x1", ...settings }, 100))).rejects.toThrow(message);
  });
});
