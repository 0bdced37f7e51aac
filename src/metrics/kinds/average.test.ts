import { mean, rootMeanSquare, variance } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { AverageAccumulator } from "../../statistics/average.js";
import { expectClose } from "../../testing/close.js";
import { evaluateEstimator, evaluateProbe, evaluateTable } from "../../testing/evaluation.js";
import { summarizeValues } from "../../testing/statistics.js";
import { planCurves } from "../../testing/synthetic.js";
import { estimateRootMeanSquare } from "../estimators/formulas.js";

const { NaN: FAILED } = Number;
const overMode = { averages: [{ measure: "score", over: "mode" }] };
const overN = { averages: [{ measure: "score", over: "n" }] };
const atAverageN = { n: "average" };

describe("an average of means", () => {
  test("has the standard error of the averages within replications", async () => {
    const { row } = await evaluateTable({ a: [1, 2, 6], b: [3, 8, 4] }, overMode);
    expectClose(row("score", { mode: "average" }), { mean: 4, mcse: summarizeValues([2, 5, 5]).se, used: 3 });
  });

  test("weights conditions equally, however many of their replications failed", async () => {
    const { row } = await evaluateTable({ a: [1, 3, FAILED], b: [7, 8, 9] }, { ...overMode, allow_failures: 0.5 });
    // The influence values are (−1, 1, 0) / √2 and (−1, 0, 1) / √6.
    const mcse = Math.hypot(1 / Math.SQRT2 + 1 / Math.sqrt(6), 1 / Math.SQRT2, 1 / Math.sqrt(6)) / 2;
    expectClose(row("score", { mode: "average" }), { mean: 5, mcse, used: 2, failed: 1, missing: 0 });
  });

  test("does not repeat the failures of its rows", async () => {
    const { failures } = await evaluateTable({ a: [1, 3, FAILED], b: [7, 8, 9] }, overMode);
    expect(failures).toHaveLength(1);
  });

  test("of equal proportions has their exact interval", async () => {
    const events = [0, 0, 0, 0, 1];
    const { row } = await evaluateTable({ a: events, b: events }, overMode);
    // The lower limit solves 1 − (1 − p)⁵ = 0.025.
    expectClose(row("score", { mode: "average" }), { mean_lower: 1 - 0.975 ** 0.2 }, 8);
  });

  test("of a heavy-tailed measure is labelled as an average of medians", async () => {
    const { row } = await evaluateTable({ a: [1, 2, 99], b: [3, 4, 99] }, overMode, {}, { heavyTailed: () => true });
    expectClose(row("score", { mode: "average" }), { mean: 3, note: expect.stringContaining("average of medians") });
  });
});

test("an average of RMSEs has the jackknife standard error", async () => {
  const errors = [
    [0.5, -1, 9, 2, 0],
    [3, 1, -4, 0.25, 1],
  ];
  const computeAverage = (omittedIndex) =>
    mean(errors.map((row) => rootMeanSquare(row.filter((_, j) => j !== omittedIndex))));
  const replicates = errors[0].map((_, j) => computeAverage(j));
  const accumulator = new AverageAccumulator();
  for (const row of errors) accumulator.add({ estimate: estimateRootMeanSquare(Float64Array.of(...row, FAILED)) });
  expectClose(accumulator.getEstimate({}), { value: computeAverage(), se: Math.sqrt(4 * variance(replicates)) });
});

test("an average of proportional RMSEs of light-tailed errors has nearly the average of their standard errors", async () => {
  const spec = { averages: [{ measure: "rmse", over: "mode" }] };
  const { row } = await evaluateEstimator(({ mode, u }) => ({ estimate: mode * u }), spec, {
    mode: [1, 3],
    measures: "rmse",
  });
  expect(row("rmse", { mode: "average" }).mcse / row("rmse", { mode: 1 }).mcse).toBeCloseTo(2, 1);
});

describe("the columns of an average", () => {
  const planAverages = async (average, n = 100) => {
    const methods = [{ method: "dyadic", nu: { family: "geometric", mean: "2 + size + shift" }, measures: "l1_error" }];
    const averages = [{ measure: "l1_error", ...average }];
    const { metrics } = await planCurves({
      params: { size: [1, 2], shift: [0, 10] },
      n,
      data: { model: "binary", f0: 0.5 },
      methods,
      averages,
    });
    return metrics.filter(({ kind }) => kind === "average").map(({ columns }) => columns);
  };

  test("a setting that is a formula in an averaged param is averaged too", async () => {
    expect(await planAverages({ over: "size" })).toMatchObject([
      { size: "average", shift: 0, "nu.mean": "average" },
      { size: "average", shift: 10, "nu.mean": "average" },
    ]);
  });

  test("without `over`, every condition that `by` does not fix is averaged", async () => {
    expect(await planAverages({ by: "size" }, [100, 200])).toMatchObject([
      { size: 1, shift: "average", n: "average" },
      { size: 2, shift: "average", n: "average" },
    ]);
  });

  test("a best row is not a term of an average over its tuning setting", async () => {
    const { row } = await evaluateTable({ 1: [1, 1], 2: [5, 5] }, overMode, { best: { over: "mode", by: "score" } });
    expect(row("score", { mode: "average" }).mean).toBe(3);
  });

  test("an average over n is not a point of a slope", async () => {
    const { lines } = await evaluateProbe(({ n }) => 1 / n, { ...overN, n: [10, 100], replications: 2 });
    expectClose(lines("slope"), [{ estimate: -1 }]);
  });
});

describe("in a design with holes", () => {
  const getScore = ({ n, u }) => n + u;
  const methods = [
    { method: "probe", mode: "a" },
    { method: "probe", mode: "b", n: [10, 20] },
  ];
  const contrast = { of: { mode: "a" }, minus: { mode: "b" } };
  const study = { ...overN, n: [10, 20, 90], replications: 4 };

  test("methods are averaged over the conditions that all of them have", async () => {
    const contrasts = [{ measure: "score", where: atAverageN, ...contrast }];
    const { lines } = await evaluateProbe(getScore, { ...study, methods, contrasts });
    expectClose(lines("contrast"), [{ estimate: 0, note: expect.stringContaining("1 of 3 conditions left out") }]);
  });

  test("a condition in which one method always fails is left out for all", async () => {
    const getValue = ({ mode, n }) => (mode === "b" && n === 90 ? FAILED : n);
    const { row } = await evaluateProbe(getValue, study, { mode: ["a", "b"] });
    const note = expect.stringContaining("since mode = b has no value");
    expectClose(row("score", { mode: "a", ...atAverageN }), { mean: 15, note, completeness: "complete" });
  });

  test("a method that fails everywhere does not remove the others' averages", async () => {
    const { row } = await evaluateProbe(({ mode, n }) => (mode === "b" ? FAILED : n), study, { mode: ["a", "b"] });
    expect(row("score", { mode: "a", ...atAverageN }).mean).toBe(40);
  });

  test("methods with no condition in common are rejected", async () => {
    const disjoint = [{ method: "probe", mode: "a", n: [30, 40] }, methods[1]];
    await expect(evaluateProbe(getScore, { ...study, methods: disjoint })).rejects.toThrow("no value of n in common");
  });

  test("a method that fails on its largest values is not held to be better than its equal", async () => {
    const claims = [{ says: "b is better", measure: "score", where: atAverageN, contrast: { ...contrast, above: 0 } }];
    // Each n has other hard replications.
    const getValue = ({ mode, n, j }) => {
      const isHard = (j + n / 10) % 4 === 0;
      return mode === "b" && isHard ? FAILED : 5 * isHard + Math.sin(j * n + (mode === "b")) / 10;
    };
    const spec = { ...study, n: [10, 20], replications: 80, allow_failures: 0.3, claims };
    const { lines } = await evaluateProbe(getValue, spec, { mode: ["a", "b"] });
    expectClose(lines("contrast")[0], { verdict: "undecided", note: expect.stringContaining("both sides completed") });
  });
});

test("the cells of an average stop together under a stopping rule", async () => {
  const replications = { least: 10, most: 100, until: { score: 0.2 } };
  const { row } = await evaluateProbe(
    ({ mode, j }) => mode * (-1) ** j,
    { ...overMode, replications },
    { mode: [0.1, 1] },
  );
  expect(row("score", { mode: 0.1 }).used).toBe(row("score", { mode: 1 }).used);
});

test.each([
  [{ measure: "scor", over: "mode" }, 'Did you mean "score"'],
  [{ measure: "score", over: "mod" }, 'Did you mean "mode"'],
  [{ measure: "score", over: "n" }, "n must vary"],
  [{ measure: "score", over: "mode", by: "mode" }, "mode is under both"],
])("the entry %j is rejected", async (entry, message) => {
  await expect(evaluateTable({ a: [1], b: [2] }, { averages: [entry] })).rejects.toThrow(message);
});
