import { describe, expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { evaluateEstimator } from "../testing/evaluation.js";

describe("size_adjusted_power", () => {
  // The test is liberal by the factor n, and the effect divides its p-values by 1 + mode.
  const getOutputs = ({ mode, n, j }) => ({ p: (j - 0.5) / 100 / n / (1 + mode) });
  const study = { replications: 100, n: [1, 10], null_condition: { mode: 0 } };
  const entry = { mode: [0, 1], measures: "size_adjusted_power" };

  test("takes its critical value from the null condition with the same other settings", async () => {
    const { row } = await evaluateEstimator(getOutputs, study, entry);
    // The critical value is 5.45 / (100 n), which 11 values of (j − 0.5) / (200 n) are below.
    expectClose(row("size_adjusted_power", { mode: 1, n: 10 }), { mean: 0.11, used: 100 });
  });

  test("without p, orders the replications by the t test of the null value", async () => {
    // The absolute t-values are j in the null condition, whose critical value is about 95.05, and j + 10 otherwise.
    const getEstimate = ({ mode, j }) => ({ estimate: 3 + ((-1) ** j * (j + 10 * mode)) / 100, se: 0.5, df: 5 });
    const { row } = await evaluateEstimator(getEstimate, { ...study, n: 1, null_value: 3 }, entry);
    expectClose(row("size_adjusted_power", { mode: 1 }), {
      mean: 0.15,
      note: "p is that of the two-sided t test of 3",
    });
  });

  test("rejects an estimator that returns only confidence limits", async () => {
    const evaluation = evaluateEstimator(() => ({ lower: 0, upper: 1 }), { ...study, replications: 2 }, entry);
    await expect(evaluation.then(() => "resolved")).rejects.toThrow("needs an output named p, or estimate and se");
  });

  test("leaves a claim undecided if the null condition fails past allow_failures", async () => {
    const claims = [{ says: "It is low", measure: "size_adjusted_power", where: { mode: 1 }, value: { below: 0.9 } }];
    const getFailing = (fit) => (fit.mode === 0 && fit.j === 1 ? { p: Number.NaN } : getOutputs(fit));
    const { lines } = await evaluateEstimator(getFailing, { ...study, n: 1, claims }, entry);
    expectClose(lines("value"), [{ verdict: "undecided", note: expect.stringContaining("of the null condition") }]);
  });

  test.each([
    [undefined, 'needs the top-level key "null_condition"'],
    [{ mod: 0 }, 'Did you mean "mode"'],
    [{ mode: 2 }, "no row meets null_condition at n = 1"],
    [{ mode: [0, 1] }, "2 rows meet null_condition"],
  ])("rejects the null condition %j", async (nullCondition, message) => {
    await expect(evaluateEstimator(getOutputs, { ...study, null_condition: nullCondition }, entry)).rejects.toThrow(
      message,
    );
  });
});
