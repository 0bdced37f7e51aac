import { describe, expect, test } from "vitest";
import { evaluateSpec } from "../testing/evaluation.js";
import { findUndetectedDistortions } from "../testing/known-values/distortions.js";
import { expectMean, expectNear } from "../testing/statistics.js";
import { lazy } from "../util/memo.js";
import { scoreMeasures } from "./scoring.js";

const CODE = `export const predictPlane = ({ test }) => test[1].map((x2) => 2 * x2);
export const predictTooFew = ({ test }) => test[0].slice(1);`;

function runPredictor(entry) {
  const spec = { replications: 20, n: 5, data: { model: "regression", d: 2, h: "3*x1 + 2*x2" }, methods: [entry] };
  return evaluateSpec(spec, { files: { "code.js": CODE } });
}

describe("for a predictor whose error is −3 x1", () => {
  const measures = Object.keys(scoreMeasures);
  const powers = [1, 2, 3.5];
  const getRun = lazy(() =>
    runPredictor({ predict: "code.js#predictPlane", r: powers, at: [0.2, [0.7, 0.1]], measures }),
  );

  async function createTrials() {
    const { values, summary } = await getRun();
    const [firstPoint, secondPoint] = summary.filter(({ measure }) => measure === "point_error");
    const closedForms = [
      ["l1_error", {}, 1.5],
      ...powers.map((r) => ["lr_error", { r }, 3 ** r / (r + 1)]),
      ["point_error", { at: firstPoint.at }, 0.6],
      ["point_error", { at: secondPoint.at }, 2.1],
    ];
    return closedForms.map(([measure, where, expected]) => ({
      measure,
      values: values(measure, where),
      check: (actual) => expectMean(actual, expected, 1e-12),
    }));
  }

  test("each measure equals its closed form", async () => {
    for (const { values, check } of await createTrials()) check(values);
  });

  test("the closed forms detect each distortion of each measure", async () => {
    expect(findUndetectedDistortions(measures, await createTrials())).toEqual([]);
  });

  test("stratification makes l1_error accurate in each replication", async () => {
    // With one point in each of 2,048 strata, the standard deviation is 3 / √(12 · 2048³), or 1e-5.
    for (const value of (await getRun()).values("l1_error")) expectNear(value, 1.5, 5e-5);
  });
});

test("a predictor that returns too few predictions fails the replication", async () => {
  const { failures } = await runPredictor({ predict: "code.js#predictTooFew", measures: "l1_error" });
  expect(failures[0].cause).toContain("returned 2047 prediction(s)");
});
