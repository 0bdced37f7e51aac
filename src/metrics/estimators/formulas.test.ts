import { mean, range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import { estimateMean } from "../../statistics/estimate.js";
import { expectClose } from "../../testing/close.js";
import { evaluateEstimator } from "../../testing/evaluation.js";
import { summarizeValues } from "../../testing/statistics.js";
import { computeIntervalEnds } from "./fits.js";
import { FORMULAS } from "./formulas.js";

const createValues = (of, count = 40) => Float64Array.from(range(1, count + 1), of);
const fits = {
  estimate: createValues((j) => Math.exp(Math.sin(j))),
  se: createValues((j) => 0.5 + Math.cos(3 * j) / 4),
};
const setting = { truth: 1, alpha: 0.05, reference: createValues((j) => Math.sin(j) + Math.cos(5 * j)) };

test("the errors of the smooth measures are those of the infinitesimal jackknife", () => {
  const computeWeightedMeasures = (weights) => {
    const computeMean = (values) => mean([...values.map((value, j) => value * weights[j])]) / mean(weights);
    const computeMeanSquare = (values, centre = computeMean(values)) =>
      computeMean(values.map((value) => (value - centre) ** 2));
    const computeVariance = (values) => (computeMeanSquare(values) * 40) / 39;
    return {
      rmse: Math.sqrt(computeMeanSquare(fits.estimate, 1)),
      empirical_se: Math.sqrt(computeVariance(fits.estimate)),
      model_se: Math.sqrt(computeMeanSquare(fits.se, 0)),
      model_se_error: 100 * (Math.sqrt(computeMeanSquare(fits.se, 0) / computeVariance(fits.estimate)) - 1),
      precision_gain: 100 * (computeVariance(setting.reference) / computeVariance(fits.estimate) - 1),
    };
  };
  const ones = new Array(40).fill(1);
  for (const [name, value] of Object.entries(computeWeightedMeasures(ones))) {
    const computeInfluence = (j) =>
      (computeWeightedMeasures(ones.with(j, 1.0001))[name] - computeWeightedMeasures(ones.with(j, 0.9999))[name]) /
      0.0002;
    const se = Math.hypot(...range(40).map(computeInfluence)) * Math.sqrt(40 / 39);
    expectClose(FORMULAS[name](fits, setting), { value, se }, 6);
  }
});

test("the lower confidence limit of a root mean square is at least 0", () => {
  expect(FORMULAS.rmse({ estimate: Float64Array.of(1, 2, 4) }, setting).getInterval(0.05)[0]).toBe(0);
});

test("a root mean square of 0 has a standard error of 0", () => {
  expect(FORMULAS.rmse({ estimate: Float64Array.of(1, 1, 1) }, setting)).toMatchObject({ value: 0, se: 0 });
});

test.each([
  ["a constant se", undefined, createValues(() => 1)],
  ["one extreme se", "concentrated spread", fits.se.with(0, 99)],
])("with %s, the interval warning of model_se_error is %s", (_, expected, se) => {
  expect(FORMULAS.model_se_error({ ...fits, se }, setting).intervalWarning).toBe(expected);
});

test.each([
  ["long tails", createValues((j) => Math.tan(j) / 3, 41)],
  ["short tails", createValues((j) => Math.sin(j), 41)],
  ["tied quartiles", createValues((j) => (j % 4 ? 0 : Math.sin(j) + 1), 41)],
])("bias-eliminated coverage allows for its centre's error, with %s", (_, estimate) => {
  const inputs = { estimate, lower: estimate.map((value) => value - 0.1), upper: estimate.map((value) => value + 1) };
  const computeIndicators = (point) => estimate.map((value) => +(value - 0.1 <= point && point <= value + 1));
  const { mean: centre, sd } = summarizeValues([...estimate]);
  const sorted = estimate.toSorted();
  const window = (1.56 * Math.min(sd, (sorted[30] - sorted[10]) / 1.34 || sd)) / 41 ** 0.2;
  const slope =
    (mean([...computeIndicators(centre + window)]) - mean([...computeIndicators(centre - window)])) / (2 * window);
  const coverage = estimateMean(computeIndicators(centre), { bounds: [0, 1] });
  const { se } = summarizeValues([...computeIndicators(centre).map((indicator, j) => indicator + slope * estimate[j])]);
  const actual = FORMULAS.bias_eliminated_coverage(inputs, setting);
  expect(slope).not.toBe(0);
  expectClose(actual, { value: coverage.value, se });
  const limits = applyDeltaMethod(coverage.value, [coverage, estimateMean(estimate)], [1, slope]).getInterval(0.05);
  expectClose(
    actual.getInterval(0.05),
    limits.map((limit) => Math.min(1, Math.max(0, limit))),
  );
});

describe("bias-eliminated coverage", () => {
  const estimateCoverage = (...estimates) =>
    FORMULAS.bias_eliminated_coverage(
      { estimate: Float64Array.from(estimates), se: createValues(() => 9, estimates.length) },
      setting,
    );

  test.each([
    [1, 2],
    [3, 3],
  ])("of the estimates %d, %d has a binomial interval if it is insensitive to its centre", (first, second) => {
    expectClose(estimateCoverage(first, second).getInterval(0.05), [Math.sqrt(0.025), 1]);
  });

  test("is NaN for one replication", () => {
    expect(estimateCoverage(1).value).toBeNaN();
  });
});

test("an interval covers a truth that equals one of its limits", () => {
  const ends = { lower: Float64Array.of(1, 0, 1.1, 0, Number.NaN), upper: Float64Array.of(2, 1, 2, 0.9, Number.NaN) };
  expectClose(FORMULAS.coverage(ends, setting), [1, 1, 0, 0, Number.NaN]);
});

describe("an interval from a standard error", () => {
  const inputs = { estimate: createValues(() => 1, 5), se: createValues(() => 2, 5) };
  const df = Float64Array.of(1.5, 3, 7.5, Infinity, Number.NaN);
  // qt(0.975, df) in R.
  const quantiles = [6.016663104427929, 3.182446305283708, 2.333039626864974, 1.959963984540054, Number.NaN];

  test("uses Student's quantile if df is given", () => {
    expectClose(
      computeIntervalEnds({ ...inputs, df }, 0.05).upper,
      quantiles.map((t) => 1 + 2 * t),
      8,
    );
  });

  test("uses the normal quantile if df is not given", () => {
    expectClose(computeIntervalEnds(inputs, 0.05).lower[0], 1 - 2 * quantiles[3]);
  });
});

test.each([
  ["model_se", "se", [0, 1], [-1, Infinity], ["negative", "Infinity"]],
  ["coverage", "df", [0.5, Infinity], [0, Number.NaN], ["not positive", "NaN"]],
  ["coverage", "lower", [-Infinity, 0], [Infinity, Number.NaN], ["Infinity", "NaN"]],
  ["coverage", "lower", [1, 0], [1.5, Number.NaN], ["greater than upper", "NaN"]],
  ["coverage", "upper", [Infinity, 0], [-Infinity, Number.NaN], ["-Infinity", "NaN"]],
  ["power", "p", [0, 1], [-0.1, Number.NaN], ["outside [0, 1]", "NaN"]],
  ["power", "p", [0, 1], [1.1, Number.NaN], ["outside [0, 1]", "NaN"]],
  ["bias", "estimate", [0, 1], [Infinity, Number.NaN], ["Infinity", "NaN"]],
])("%s, given %s values of %j and %j, fails only at the latter", async (measure, output, valid, invalid, defects) => {
  const values = [invalid[0], ...valid, invalid[1]];
  const limits = /lower|upper/.test(output) && { lower: -1, upper: 1 };
  const getOutputs = ({ j }) => ({ estimate: 0, se: 1, ...limits, [output]: values[j - 1] });
  const { row, failures } = await evaluateEstimator(getOutputs, {
    replications: 4,
    measures: [measure, "failure_rate"],
  });
  expect(row(measure)).toMatchObject({ used: 2, failed: 2, missing: 0 });
  expect(failures).toMatchObject(
    defects.map((defect, i) => ({ cause: `${output} is ${defect}`, replications: [1 + 3 * i] })),
  );
  expect(row("failure_rate").mean).toBe(0.5);
});

test("one limit without the other fails the measures of intervals", async () => {
  const { failures } = await evaluateEstimator(() => ({ estimate: 0, se: 1, lower: -1 }), { measures: "coverage" });
  expect(failures[0].cause).toBe("returned no upper, only estimate, lower, se");
});

test("an infinite width fails its replication, in order among the other failures", async () => {
  const getOutputs = ({ j }) => ({ lower: [0, -Infinity, Number.NaN, 0][j - 1], upper: j });
  const { row, failures } = await evaluateEstimator(getOutputs, { replications: 4, measures: "width" });
  expect(row("width")).toMatchObject({ mean: 2.5, failed: 2 });
  expect(failures).toMatchObject([{ cause: "width is Infinity", replications: [2] }, { replications: [3] }]);
});

test("the reference of a gain in precision leaves out its own failures, or everyone's", async () => {
  const table = { base: [Infinity, 50, 1, 3, 5], other: [9, Number.NaN, 1, 2, 3] };
  const spec = {
    replications: 5,
    measures: "precision_gain",
    reference: { mode: "base" },
    successes: ["own", "common"],
  };
  const { row } = await evaluateEstimator(({ mode, j }) => ({ estimate: table[mode][j - 1] }), spec, {
    mode: ["base", "other"],
  });
  const ratio = summarizeValues([50, 1, 3, 5]).sd / summarizeValues([9, 1, 2, 3]).sd;
  expectClose(row("precision_gain", { mode: "other", successes: "own" }).mean, 100 * (ratio ** 2 - 1), 8);
  expectClose(row("precision_gain", { mode: "other", successes: "common" }).mean, 300);
});
