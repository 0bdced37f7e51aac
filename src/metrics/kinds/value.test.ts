import { describe, expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { evaluateEstimator, evaluateProbe } from "../../testing/evaluation.js";

const statistic = { quantile: 0.1 };
/** The 0.1 quantile over 101 replications is 11 × mode / n. */
const getScore = ({ mode, n, j }) => (mode * j) / n;
const study = { replications: 101, n: 1 };

describe("`statistic: { quantile }`", () => {
  test("is bounded by a claim", async () => {
    const claims = [{ says: "It is small", measure: "score", statistic, value: { below: 30 } }];
    const { lines } = await evaluateProbe(getScore, { ...study, claims }, { mode: 1 });
    expectClose(lines("value"), [{ statistic: "quantile 0.1", estimate: 11, verdict: "held" }]);
  });

  test("has a slope", async () => {
    const slopes = [{ measure: "score", statistic }];
    const { lines } = await evaluateProbe(getScore, { ...study, n: [1, 10], slopes }, { mode: 1 });
    expectClose(lines("slope")[0], { statistic: "quantile 0.1", estimate: -1 });
  });

  test("has a contrast that is the difference of the sides' quantiles", async () => {
    const contrasts = [{ measure: "score", statistic, of: { mode: "up" }, minus: { mode: "down" } }];
    const getValue = ({ mode, j }) => (mode === "up" ? 2 * j : 102 - j);
    const { lines } = await evaluateProbe(getValue, { ...study, contrasts }, { mode: ["up", "down"] });
    expectClose(lines("contrast"), [{ estimate: 11 }]);
  });

  test("is rejected for an aggregate measure", async () => {
    const spec = { tables: [{ measure: "rmse", statistic }] };
    await expect(evaluateEstimator(() => ({ estimate: 1 }), spec, { measures: "rmse" })).rejects.toThrow(
      "invalid for the aggregate measure rmse",
    );
  });

  test("is rejected outside (0, 1)", async () => {
    const tables = [{ measure: "score", statistic: { quantile: 5 } }];
    await expect(evaluateProbe(getScore, { tables })).rejects.toThrow(/quantile.* 1/);
  });
});
