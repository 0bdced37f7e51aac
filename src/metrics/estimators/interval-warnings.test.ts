import { describe, expect, test } from "vitest";
import { evaluateEstimator } from "../../testing/evaluation.js";

describe("model_se_error", () => {
  async function computeLowerLimit(getStandardError) {
    const { row } = await evaluateEstimator(({ j }) => ({ estimate: Math.sin(j), se: getStandardError(j) }), {
      measures: ["model_se_error"],
    });
    return row("model_se_error").mean_lower;
  }

  test("has an interval if the SE is constant", async () => {
    expect(await computeLowerLimit(() => 1)).toBeGreaterThan(0);
  });

  test("has no interval if one fit contributes all the variance of the SE", async () => {
    expect(await computeLowerLimit((j) => (j === 1 ? 1.01 : 1))).toBeNaN();
  });
});
