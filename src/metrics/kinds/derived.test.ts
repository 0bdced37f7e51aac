import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { evaluateEstimator, evaluateTable } from "../../testing/evaluation.js";

describe("a derived value", () => {
  const derived = { root: { formula: "sqrt(score)", bounds: [1, 3] }, sign: "if(score > 0, 1, 2)" };
  const evaluateRoot = once(() => evaluateTable({ a: [16, Number.NaN, 9, -1, 1, 0, 4] }, { derived }));

  async function findFailedReplications(expectedCause) {
    const { failures } = await evaluateRoot();
    return failures.find(({ measure, cause }) => measure === "root" && cause === expectedCause)?.replications;
  }

  test("is NaN only in the failed replications", async () => {
    expect((await evaluateRoot()).values("root")).toEqual([Number.NaN, Number.NaN, 3, Number.NaN, 1, Number.NaN, 2]);
  });

  test("fails outside its bounds", async () => {
    expect(await findFailedReplications("the formula of root gives a value outside its bounds")).toEqual([1, 6]);
  });

  test("fails with the cause of a failed input", async () => {
    const [{ cause }] = (await evaluateRoot()).failures;
    expect(await findFailedReplications(cause)).toEqual([2]);
  });

  test("fails if its formula gives NaN", async () => {
    expect(await findFailedReplications("the formula of root gives NaN")).toEqual([4]);
  });
});

test.each([1e-6, 1, 1e6])(
  "a formula of performance measures has the delta method's error, at a scale of %d",
  async (scale) => {
    const getOutputs = ({ j }) => ({ estimate: scale * (2 + Math.sin(j)), se: j === 1 ? Number.NaN : scale });
    const derived = { log_rmse: "log(rmse)", ratio: "rmse / model_se", broken: "log(0 * rmse)" };
    const { row } = await evaluateEstimator(getOutputs, { measures: ["rmse", "model_se"], derived });
    const { mean, mcse } = row("rmse");
    expectClose(row("log_rmse"), { mean: Math.log(mean), mcse: mcse / mean, used: 30, sd: Number.NaN }, 8);
    expectClose(row("ratio"), { mean: mean / scale, used: 29, failed: 1 });
    expect(row("broken").mean).toBeNaN();
  },
);
