import { describe, expect, test } from "vitest";
import { l1Measures } from "../../methods/posterior/draw-measures.js";
import { evaluateSpec } from "../../testing/evaluation.js";
import { createHeightPosterior } from "../../testing/known-values/closed-forms.js";
import { computeSpec } from "../../testing/planning.js";
import { createSandbox } from "../../testing/sandbox.js";
import { CRITICAL_Z, expectMean, expectNear } from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";

const CODE = `const repeat = (count, create) => Array.from({ length: count }, (_, i) => create(i));
export function conjugate({ y, test, draws, random }) {
  const successes = y.reduce((total, label) => total + label, 0);
  return repeat(draws, () => new Array(test[0].length).fill(random.beta(1 + successes, 1 + y.length - successes)));
}
export const constant = ({ test, draws, level = 0.5 }) => repeat(draws, () => test[0].map(() => level));
export const fan = ({ test, draws }) => repeat(draws, (i) => test[0].map((x1) => (2 * i + 1) / draws * x1));
export const predictFan = ({ test }) => test[0];
export const counted = ({ test, draws }) => constant({ test, draws, level: 1 / draws });
export const vector = ({ test }) => test[0];
export const ragged = ({ test, draws }) => repeat(draws, (i) => test[0].slice(i));
export const record = ({ test }) => ({ mean: test[0] });
export const missing = ({ test, draws }) => constant({ test, draws, level: NaN });
export const tolerant = ({ test, draws, epsilon }) => constant({ test, draws, level: epsilon });
export function picky({ test, draws }) {
  if (test[0].at(-1) === 0.75) throw new Error("no draws at 0.75");
  return constant({ test, draws });
}
export const echo = ({ posterior }) => ({ estimate: posterior });
export const generate = ({ n }) => ({ x1: repeat(n, () => 0.5), y: repeat(n, () => 1) });`;
const BASE_SPEC = { replications: 3, n: 60, data: { model: "binary", f0: "0.2 + 0.4*x" } };
const NO_JUMPS = { family: "fixed", m: 0 };

function evaluateStudy(methods, spec) {
  return evaluateSpec({ ...BASE_SPEC, methods, ...spec }, { files: { "code.js": CODE } });
}

async function runCommand(methods, spec) {
  const sandbox = createSandbox({ "code.js": CODE, "study.yaml": { ...BASE_SPEC, methods, ...spec } });
  return { sandbox, ...(await sandbox.runCli("run", "study.yaml")) };
}

describe("the posterior of a constant, beside the built-in posterior with no jumps", () => {
  const DRAW_COUNT = 2000;
  /** The standard deviation of the height is below 0.07, and that of a proportion below 0.5. */
  const DEVIATIONS = {
    l1_mass: 0.5,
    l1_radius: 0.07,
    l1_error: 0.07,
    band_width: 4 * 0.07,
    band_coverage: 10 * 0.07,
    point_error: 0.07,
    point_mass: 0.5,
  };
  const settings = { draws: DRAW_COUNT, epsilon: 0.12, at: 0.8, measures: Object.keys(DEVIATIONS) };
  const getRun = lazy(() =>
    evaluateStudy([
      { posterior: "code.js#conjugate", ...settings },
      { method: "uniform-mixture", nu: NO_JUMPS, ...settings },
    ]),
  );

  test.each(Object.entries(DEVIATIONS))("has the same %s in each replication", async (measure, deviation) => {
    const { values } = await getRun();
    const expected = values(measure, { method: "uniform-mixture" });
    for (const [j, actual] of values(measure, { method: "conjugate" }).entries())
      expectNear(actual, expected[j], CRITICAL_Z * deviation * Math.sqrt(2 / DRAW_COUNT));
  });

  test("has the point_mass of the Beta posterior", async () => {
    const { sample } = await computeSpec({ ...BASE_SPEC, methods: [{ method: "dyadic", nu: NO_JUMPS, draws: 19 }] });
    const [actual] = (await getRun()).values("point_mass", { method: "conjugate" });
    const expected = createHeightPosterior(sample(1)).outside(0.52, 0.12);
    expectNear(actual, expected, (CRITICAL_Z * 0.5) / Math.sqrt(DRAW_COUNT));
  });

  test.each(Object.keys(DEVIATIONS))("has the same label and bounds for %s", async (measure) => {
    const [own, builtIn] = (await getRun()).study.metrics.filter((metric) => metric.measure === measure);
    expect(own.info).toMatchObject({ label: builtIn.info.label, bounds: builtIn.info.bounds });
  });
});

describe("with a truth from the prior, the exact posterior's 20 draws have nominal coverage", () => {
  const entry = { posterior: "code.js#conjugate", draws: 20, credibility: 0.8 };
  const spec = { replications: 1000, n: 10, data: { model: "binary", f0: { prior: NO_JUMPS } } };
  const getRun = lazy(() => evaluateStudy([{ ...entry, measures: ["band_coverage", "point_coverage"] }], spec));

  test.each(["band_coverage", "point_coverage"])("in %s", async (measure) => {
    expectMean((await getRun()).values(measure), 0.8);
  });
});

describe("the distance from 1/2 to a step at 0.37 of height 0.8", () => {
  const data = { model: "binary", f0: "if(x < 0.37, 0, 0.8)" };
  const getDistances = lazy(async () => {
    const entry = { posterior: "code.js#constant", draws: 1, measures: "l1_radius" };
    return (await evaluateStudy([entry], { replications: 200, data })).values("l1_radius");
  });
  const EXACT_DISTANCE = 0.37 * 0.5 + 0.63 * 0.3;

  test("is within the total variation of the error, divided by 2,048", async () => {
    for (const distance of await getDistances()) expectNear(distance, EXACT_DISTANCE, 0.2 / 2048);
  });

  test("is unbiased", async () => {
    expectMean(await getDistances(), EXACT_DISTANCE);
  });
});

describe("in two dimensions, with Beta(2, 1) covariates", () => {
  const data = { model: "regression", d: 2, h: "x1/4 + 0*x2", covariates: { family: "beta", a: 2, b: 1 } };
  const measures = ["l1_error", "l1_radius", "band_width", "point_error"];
  const getRun = lazy(() =>
    evaluateStudy(
      [
        { posterior: "code.js#fan", draws: 3, credibility: 0.5, at: [[0.8, 0.1]], measures },
        { predict: "code.js#predictFan", measures: "l1_error" },
      ],
      { replications: 20, data },
    ),
  );

  // The draws are x1 times 1/3, 1 and 5/3, and E x1 = 2/3.
  test.each([
    ["l1_radius", 0.5],
    ["band_width", 8 / 9],
    ["point_error", 0.6],
  ])("%s has its closed form", async (measure, expected) => {
    expectMean((await getRun()).values(measure), expected, 1e-12);
  });

  test("l1_error equals that of a predict function that returns the mean", async () => {
    const { values } = await getRun();
    const expected = values("l1_error", { method: "predictFan" });
    for (const [j, actual] of values("l1_error", { method: "fan" }).entries()) expectNear(actual, expected[j], 1e-12);
  });
});

test("the default measures are those of the L¹ distance", async () => {
  const { summary } = await evaluateStudy([{ posterior: "code.js#constant", draws: 19 }]);
  expect(summary.map(({ measure }) => measure)).toEqual(Object.keys(l1Measures));
});

test.each([
  [undefined, 1000],
  ["n/3", 20],
])("draws: %s passes %d", async (draws, expected) => {
  const entry = { posterior: "code.js#counted", draws, measures: "point_error" };
  const { values } = await evaluateStudy([entry], { data: { model: "binary", f0: 0 } });
  expectNear(values("point_error")[0], 1 / expected, 1e-12);
});

test("an estimate function may have a setting named posterior", async () => {
  const { values } = await evaluateStudy([{ estimate: "code.js#echo", posterior: 7, measures: "estimate" }]);
  expect(values("estimate")).toEqual([7, 7, 7]);
});

test("a single draw may be a vector", async () => {
  const entry = { posterior: "code.js#vector", draws: 1, measures: "l1_radius" };
  const { values } = await evaluateStudy([entry], { data: { model: "binary", f0: "x" } });
  expect(values("l1_radius")).toEqual([0, 0, 0]);
});

test.each([
  ["vector", /must return a 4 × 2248 matrix, .* but returned 2248 numbers/],
  ["ragged", /but returned a list of 4 items/],
  ["record", /but returned { mean: 2248 numbers }/],
  ["missing", /must return finite draws, but one is NaN/],
])("the result of %s fails with its cause", async (name, cause) => {
  const { failures } = await evaluateStudy([{ posterior: `code.js#${name}`, draws: 4, measures: "l1_error" }]);
  expect(failures[0].cause).toMatch(cause);
});

test("a failure at one point fails no other row", async () => {
  const entry = { posterior: "code.js#picky", draws: 2, at: [0.5, 0.75], measures: ["l1_error", "point_error"] };
  const { summary } = await evaluateStudy([entry]);
  expect(summary.filter(({ failed }) => failed > 0).map(({ at }) => at)).toEqual([0.75]);
});

test("draws outside [0, 1] give a warning under a binary model", async () => {
  const { sandbox } = await runCommand([{ posterior: "code.js#constant", level: -1, draws: 19 }]);
  expect(sandbox.read("results/study/warnings.csv")).toContain("returned draws outside [0, 1]");
});

test("a fit figure has the band between the order statistics of the draws", async () => {
  const { sandbox } = await runCommand([{ posterior: "code.js#fan", draws: 39 }], { figures: [{ kind: "fit" }] });
  const [layers] = Object.values(JSON.parse(sandbox.read("results/study/fits.json")));
  const band = layers.find(({ kind }) => kind === "band");
  // fits.json rounds x and each limit to five significant digits, a relative error of at most 5e-5 in each.
  const roundingError = 2 * 5e-5;
  expectNear(band.lower[100] / (band.x[100] / 39), 1, roundingError);
  expectNear(band.upper[100] / ((band.x[100] * 77) / 39), 1, roundingError);
  expect(sandbox.read("results/study/figures/fit.svg")).toContain("95% band");
});

test("a contrast with a built-in posterior is paired", async () => {
  const methods = [
    { posterior: "code.js#conjugate", draws: 200 },
    { method: "uniform-mixture", nu: NO_JUMPS },
  ];
  const contrast = { of: { method: "conjugate" }, minus: { method: "uniform-mixture" }, above: -0.005, below: 0.005 };
  const claims = [{ says: "They agree", measure: "point_error", contrast }];
  const { lines } = await evaluateStudy(methods, { replications: 60, measures: "point_error", claims });
  expect(lines("claim")[0].verdict).toBe("held");
});

test.each([
  [{ draws: 0 }, {}, /draws.* at least 1|draws.*>=1/],
  [{ draws: 20, measures: "band_width" }, {}, /draws must be at least 39 for band_width/],
  [{ at: 2, measures: "point_mass" }, {}, /`at` must be within the covariates' range/],
  [{ measures: "log_evidence" }, {}, /has no measure "log_evidence"/],
  [{ posterior: "code.js#tolerant", epsilon: 0.2 }, {}, /epsilon is a setting of the measures here/],
  [{}, { data: { generate: "code.js#generate" } }, /constant needs a regression model/],
  [{}, { data: { model: "regression", h: "x1", covariates: { family: "student-t", df: 1 } } }, /is infinite/],
])("the invalid entry %j is rejected with its location: %#", async (entry, spec, message) => {
  const { stderr } = await runCommand([{ posterior: "code.js#constant", ...entry }], spec);
  expect(stderr).toMatch(/^study.yaml:\d+:\d+: /);
  expect(stderr).toMatch(message);
});
