import { expect, test } from "vitest";
import { readValues } from "../../testing/replication-values.js";
import { createSandbox } from "../../testing/sandbox.js";
import { expectMean, expectNear } from "../../testing/statistics.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];
const SCRIPT = `export const line = ({ test, slope }) => test[0].map((x1, i) => slope * x1 + test[1][i]);
export const same = line;
export const short = ({ y }) => y;
export const gap = ({ test }) => test[0].map((_, i) => (i === 5 ? NaN : 0));`;
const createStudy = (methods, data = {}) => ({
  replications: 30,
  n: 5,
  data: { model: "regression", d: 2, h: "x1 + x2", ...data },
  methods,
});

test("predictions are scored under the distribution of X, on test points that all methods share", async () => {
  const measures = ["lr_error", "l1_error", "point_error"];
  const entry = { predict: ["own.ts#line", "own.ts#same"], slope: 3, r: [2, 3], at: [0.2, [0.7, 0.1]], measures };
  const sandbox = createSandbox({
    "own.ts": SCRIPT,
    "study.yaml": createStudy([entry], { covariates: { family: "beta", a: 2, b: 1 } }),
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const readLineErrors = (filter) => readValues(sandbox, { method: "line", ...filter });
  // The residual is 2 X₁, and E X₁^r = 2 / (r + 2).
  expectMean(readLineErrors({ measure: "l1_error" }), 4 / 3, 1e-6);
  expectMean(readLineErrors({ measure: "lr_error", r: 2 }), 2, 1e-6);
  expectMean(readLineErrors({ measure: "lr_error", r: 3 }), 3.2, 1e-6);
  expectNear(readLineErrors({ measure: "point_error", at: 0.2 })[0], 0.4, 1e-12);
  expectNear(readLineErrors({ measure: "point_error", at: "[0.7,0.1]" })[0], 1.4, 1e-12);
  expect(readValues(sandbox, { method: "same", measure: "l1_error" })).toEqual(readLineErrors({ measure: "l1_error" }));
});

test("predictions are scored under correlated, unbounded covariates", async () => {
  const data = { h: "2 * x2", covariates: "normal", correlation: 0.8 };
  const sandbox = createSandbox({
    "own.ts": SCRIPT,
    "study.yaml": createStudy([{ predict: "own.ts#line", slope: 1 }], data),
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expectMean(readValues(sandbox, { measure: "lr_error" }), 2 - 2 * 0.8);
});

test.each([
  ["short", "returned 5 prediction(s), not one for each test point"],
  ["gap", "returned NaN"],
])("the invalid predictions of %s fail with their cause", async (name, cause) => {
  const sandbox = createSandbox({ "own.ts": SCRIPT, "study.yaml": createStudy([{ predict: `own.ts#${name}` }]) });
  expect(await sandbox.runCli(...RUN_ARGUMENTS)).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
});
