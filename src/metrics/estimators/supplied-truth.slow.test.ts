import { sampleStandardDeviation } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { evaluateSpec } from "../../testing/evaluation.js";
import { createSandbox } from "../../testing/sandbox.js";

// The oracle of a truth function is a formula with the same value. That of its error is a difference of two such studies.

const CODE = `
const draw = (n, theta, random) => ({ y: Array.from({ length: n }, () => theta + random.normal()) });
export const generate = ({ n, theta, random }) => draw(n, theta, random);
export function generateEffect({ n, theta, random }) {
  const effect = theta + 3 * random.normal();
  return { data: { ...draw(n, effect, random), effect: new Array(n).fill(effect) }, truth: effect };
}
export const generateLeaky = ({ n, theta, random }) => generateEffect({ n, theta, random }).data;
export const generateTestSet = ({ n, theta, random }) => ({ data: draw(n, theta, random), truth: { test: [1, 2, 3] } });
export function fit({ data: { y }, shift = 0, scale = 1 }) {
  return { estimate: shift + (scale * y.reduce((sum, value) => sum + value)) / y.length, se: 1 / Math.sqrt(y.length) };
}
export const fitWithTruth = ({ data }) => ({ ...fit({ data }), truth: data.effect?.[0] ?? 7 });
export const terms = ({ data }) => ({ a: fit({ data }), b: fit({ data, shift: 10 }) });
export const straddle = ({ side, replication }) => ({ estimate: 2 + side, loss: side * (-1) ** replication });
export const exact = ({ theta }) => theta;
export const simulated = ({ theta }) => ({ truth: theta, se: 0.05 });
export const named = ({ theta }) => ({ a: theta, b: theta + 10 });
export const median = ({ theta }) => ({ "50%": theta });
export const suffixed = ({ theta }) => ({ "truth.x": theta, "se.x": 0.05 });
export const tidy = ({ theta }) => ({ truth: theta, "std.error": 0.05 });
export const oracle = ({ truth }) => ({ estimate: truth });
export const generateMatrix = ({ n, theta, random }) => ({ data: draw(n, theta, random), truth: [[theta]] });
export const generateVector = ({ n, theta, random }) => ({ data: draw(n, theta, random), truth: [theta, theta] });
export const partial = ({ theta }) => ({ a: theta });
export const negative = ({ theta }) => ({ truth: theta, se: -1 });
export function broken() {
  throw new Error("no population");
}
`;

const SE = 0.05;
const MEASURES = ["bias", "relative_bias", "mse", "rmse", "empirical_se", "coverage", "width", "model_se_error"];
const BASE = {
  replications: 200,
  n: 4,
  data: { generate: "code.ts#generate", theta: 2 },
  methods: [{ estimate: "code.ts#fit", shift: 0.4 }],
  measures: MEASURES,
};

function evaluateTruth(truth, spec = {}) {
  return evaluateSpec({ ...BASE, truth, ...spec }, { files: { "code.ts": CODE } });
}

test("a truth function gives the summary of the same formula", async () => {
  const derived = { error: "abs(estimate - truth)", ratio: "rmse / truth" };
  const [actual, expected] = [
    await evaluateTruth("code.ts#exact", { derived }),
    await evaluateTruth("theta", { derived }),
  ];
  expectClose(actual.summary, expected.summary);
});

test("best does not pool estimates on opposite sides of a truth function's value", async () => {
  const methods = [{ estimate: "code.ts#straddle", side: [-1, 1], best: { over: "side", by: "loss" } }];
  const { row } = await evaluateTruth("code.ts#exact", { methods, measures: ["estimate", "loss"] });
  expect(row("estimate", { side: "best" }).note).toContain("opposite sides of 2");
});

test("a generated truth gives the summary of the same output", async () => {
  const generated = await evaluateTruth("generated", {
    data: { generate: "code.ts#generateEffect", theta: 2 },
    methods: [{ estimate: "code.ts#fit" }],
  });
  const returned = await evaluateTruth(undefined, {
    data: { generate: "code.ts#generateLeaky", theta: 2 },
    methods: [{ estimate: "code.ts#fitWithTruth" }],
  });
  const pickEstimate = ({ measure, mean, mcse, truth }) => ({ measure, mean, mcse, truth });
  expect(generated.summary.map(pickEstimate)).toEqual(returned.summary.map(pickEstimate));
});

describe("the standard error of a truth", () => {
  const derived = { error: "(estimate - truth)^3", ratio: "bias / truth", scaled: "2 * rmse" };
  const spec = { derived };

  /** The terms in Z and Z² of `getValue(2 + SE * Z)`, by central differences. The second is scaled by the root mean square of Z². */
  const computeErrorTerms = async (getValue, step = 1e-3) => {
    const [below, centre, above] = await Array.fromAsync([2 - step, 2, 2 + step], getValue);
    return [((above - below) / 2) * (SE / step), Math.sqrt(3) * ((above + below) / 2 - centre) * (SE / step) ** 2];
  };

  test.each([
    ["bias", 1],
    ["relative_bias", 1],
    ["mse", 2],
    ["rmse", 2],
    ["ratio", 1],
    ["scaled", 2],
    ["empirical_se", 2],
    ["coverage", 2, SE],
    ["error", 1, SE],
  ])("enters the mcse of %s to order %s", async (measure, order, step = 1e-3) => {
    const getRow = async (truth) => (await evaluateTruth(truth, spec)).row(measure);
    const terms = await computeErrorTerms(async (truth) => (await getRow(truth)).mean, step);
    const expected = Math.hypot((await getRow(2)).mcse, ...terms.slice(0, order));
    expect((await getRow("code.ts#simulated")).mcse).toBeCloseTo(expected, 7);
  });

  test("leaves sd unchanged", async () => {
    const { row, values } = await evaluateTruth("code.ts#simulated");
    expectClose(row("bias").sd, sampleStandardDeviation(values("bias")));
  });

  test.each(["mean", "median"])("widens the interval of the %s bias in quadrature", async (statistic) => {
    const getMargin = async (truth) => {
      const row = (await evaluateTruth(truth)).row("bias");
      return row[`${statistic}_upper`] - row[statistic];
    };
    expectClose(await getMargin("code.ts#simulated"), Math.hypot(await getMargin(2), 1.959963984540054 * SE));
  });

  const twoMethods = { methods: [{ estimate: "code.ts#fit", scale: [1, 1.1] }] };
  const evaluateContrast = async (truth, contrast, extra) => {
    const contrasts = [{ of: { scale: 1.1 }, minus: { scale: 1 }, ...contrast }];
    return (await evaluateTruth(truth, { ...twoMethods, contrasts, ...extra })).lines("contrast")[0];
  };

  test.each(["mean", "median"])("cancels in a contrast of the %s bias", async (statistic) => {
    const contrast = { measure: "bias", statistic };
    expectClose(await evaluateContrast("code.ts#simulated", contrast), await evaluateContrast(2, contrast));
  });

  test.each(["mse", "rmse"])("enters a contrast of %s by the derivatives of the difference", async (measure) => {
    const getLine = (truth) => evaluateContrast(truth, { measure });
    const terms = await computeErrorTerms(async (truth) => (await getLine(truth)).estimate);
    expect((await getLine("code.ts#simulated")).se).toBeCloseTo(Math.hypot((await getLine(2)).se, ...terms), 7);
  });

  test("adds twice to a contrast between two conditions", async () => {
    const extra = { data: { generate: "code.ts#generate", theta: [2, 3] } };
    const contrast = { measure: "bias", of: { theta: 3 }, minus: { theta: 2 } };
    // The two conditions share their random numbers, so the replications add no error.
    expect((await evaluateContrast("code.ts#simulated", contrast, extra)).se).toBeCloseTo(Math.SQRT2 * SE, 10);
  });

  test("enters a best row", async () => {
    const methods = [{ estimate: "code.ts#fit", shift: [0, 5], best: { over: "shift", by: "mse" } }];
    const { row } = await evaluateTruth("code.ts#simulated", { methods });
    expectClose(row("bias", { shift: "best" }).mcse, row("bias", { shift: 0 }).mcse);
  });

  test("keeps a claim undecided that the replications alone would decide", async () => {
    const claimSpec = {
      replications: 4000,
      claims: [{ says: "Small", measure: "bias", value: { below: 0.47 } }],
      measures: "bias",
    };
    expect((await evaluateTruth(2, claimSpec)).analysis[0].verdict).toBe("held");
    expect((await evaluateTruth("code.ts#simulated", claimSpec)).analysis[0].verdict).toBe("undecided");
  });

  test("keeps a stopping rule from meeting a smaller target", async () => {
    const ruleSpec = { replications: { least: 400, most: 1600, until: { bias: 0.04 } }, measures: "bias" };
    expect((await evaluateTruth(2, ruleSpec)).row("bias").used).toBe(400);
    expect((await evaluateTruth("code.ts#simulated", ruleSpec)).row("bias").note).toContain(
      "1600, before it was precise",
    );
  });
});

describe("named truths", () => {
  const methods = [{ estimate: "code.ts#terms", index: { term: ["a", "b"] } }];

  test("match the first index, as a map does", async () => {
    const expected = await evaluateTruth({ a: "theta", b: "theta + 10" }, { methods });
    expect((await evaluateTruth("code.ts#named", { methods })).summary).toEqual(expected.summary);
  });

  test("without an index are an error that shows the index to write", async () => {
    await expect(evaluateTruth("code.ts#named")).rejects.toThrow("index: { term: [a, b] }");
  });

  test("that lack a listed row fail that row alone", async () => {
    const { failures } = await evaluateTruth("code.ts#partial", { methods, measures: "bias" });
    expect(failures).toMatchObject([{ columns: { term: "b" }, cause: "the truth has no row for term = b" }]);
  });
});

describe("a truth function that throws", () => {
  const evaluateBroken = () => evaluateTruth("code.ts#broken", { measures: [...MEASURES, "failure_rate"] });

  test("fails exactly the measures that need a truth", async () => {
    const { failures } = await evaluateBroken();
    expect(failures.map(({ measure }) => measure)).toEqual(["bias", "relative_bias", "mse", "rmse", "coverage"]);
  });

  test("gives its cause", async () => {
    expect((await evaluateBroken()).failures[0].cause).toMatch(/^the truth failed: .*no population/);
  });

  test("is not a failure of the method", async () => {
    expect((await evaluateBroken()).row("failure_rate")).toMatchObject({ mean: 0, used: 200 });
  });
});

test("a negative standard error fails the measures that need the truth", async () => {
  const { failures } = await evaluateTruth("code.ts#negative");
  expect(failures[0].cause).toBe("the se of the truth is negative or not finite");
});

test("a fit that returns truth beside a truth function is an error", async () => {
  await expect(evaluateTruth("code.ts#exact", { methods: [{ estimate: "code.ts#fitWithTruth" }] })).rejects.toThrow(
    "returns truth, and the spec has the key truth too",
  );
});

describe("the shape of a truth without an index", () => {
  const spec = { replications: 5, measures: ["bias"] };

  test("one named number is the truth", async () => {
    const { row } = await evaluateTruth("code.ts#median", spec);
    expect(row("bias").truth).toBe(2);
  });

  test.for(["suffixed", "tidy"])("the %s names of truth and se are recognised", async (name) => {
    const actual = await evaluateTruth(`code.ts#${name}`, spec);
    const expected = await evaluateTruth("code.ts#simulated", spec);
    expect(actual.row("bias").mcse).toBe(expected.row("bias").mcse);
  });

  test("an oracle gets only the element truth of suffixed names", async () => {
    const { row } = await evaluateTruth("code.ts#suffixed", { ...spec, methods: [{ estimate: "code.ts#oracle" }] });
    expect(row("bias").mean).toBe(0);
  });

  test("a generated 1 × 1 matrix is a number", async () => {
    const data = { generate: "code.ts#generateMatrix", theta: 2 };
    const { row } = await evaluateTruth("generated", { ...spec, data });
    expect(row("bias").truth).toBe(2);
  });
});

test("the error for a generated unnamed vector under an index asks for a table", async () => {
  const evaluation = evaluateTruth("generated", {
    replications: 5,
    data: { generate: "code.ts#generateVector", theta: 2 },
    methods: [{ estimate: "code.ts#terms", index: { term: ["a", "b"] } }],
  });
  await expect(evaluation).rejects.toThrow("Return a table with the column truth and a row for term = a");
});

describe("a generated test set", () => {
  const data = { generate: "code.ts#generateTestSet", theta: 2 };

  test("cannot be the truth of bias", async () => {
    await expect(evaluateTruth("generated", { data })).rejects.toThrow("bias needs a truth that is a number");
  });

  test("leaves the fit free to return its own truth", async () => {
    const { row } = await evaluateTruth("generated", { data, methods: [{ estimate: "code.ts#fitWithTruth" }] });
    expect(row("bias").truth).toBe(7);
  });
});

test("the zip plot of a generated truth is drawn again from the files", async () => {
  const spec = {
    ...BASE,
    truth: "generated",
    data: { generate: "code.ts#generateEffect", theta: 2 },
    figures: [{ kind: "zip", measure: "coverage" }],
  };
  const sandbox = createSandbox({ "code.ts": CODE, "study.yaml": spec });
  await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
  const before = sandbox.takeSnapshot("results/study");
  await sandbox.runCliOrThrow("report", "study.yaml");
  expect(Object.keys(before).some((file) => file.endsWith("coverage-zip.svg"))).toBe(true);
  expect(sandbox.takeSnapshot("results/study")).toEqual(before);
});
