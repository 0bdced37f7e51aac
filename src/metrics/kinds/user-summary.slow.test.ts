import { median } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { RESAMPLE_COUNT } from "../../statistics/resampling.js";
import { expectClose } from "../../testing/close.js";
import { evaluateSpec } from "../../testing/evaluation.js";
import { createSandbox } from "../../testing/sandbox.js";
import { CRITICAL_Z, expectNear } from "../../testing/statistics.js";

const CODE = `
const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random()) });
export const drawTruth = ({ n, random }) => ({ data: { y: Array.from({ length: n }, () => random()) }, truth: random() });
export function fit({ data: { y }, shift = 0, limit = 2 }) {
  if (y[0] > limit) throw new Error("no convergence");
  return { estimate: average(y) + shift, first: y[0] };
}
export const computeMean = ({ outputs }) => average(outputs.estimate);
export const computeBias = ({ outputs, truth }) => average(outputs.estimate.map((value, i) => value - (truth[i] ?? truth)));
export const computeMedian = ({ outputs }) => outputs.first.toSorted((a, b) => a - b)[outputs.first.length >> 1];
export const computeMaximum = ({ outputs }) => Math.max(...outputs.first);
export const returnPair = ({ outputs }) => [outputs.estimate[0], 2];
export const runForever = ({ outputs }) => { while (outputs) {} };
export function requireFirstRow({ outputs }) {
  if (outputs.first[0] === outputs.first[1]) throw new Error("a repeated row");
  return average(outputs.first);
}
`;

const createSpec = (summary, spec = {}, entry = {}) => ({
  replications: 51,
  n: 4,
  data: { generate: "code.js#generate" },
  truth: 0.25,
  methods: [{ estimate: "code.js#fit", measures: ["estimate", "bias"], ...entry }],
  summaries: { custom: `code.js#${summary}` },
  ...spec,
});
const evaluateSummary = (...given) => evaluateSpec(createSpec(...given), { files: { "code.js": CODE } });
const BOOTSTRAP_TOLERANCE = CRITICAL_Z / Math.sqrt(2 * RESAMPLE_COUNT);

describe("a user's summary", () => {
  test("gets every output of the replications", async () => {
    const { row, values } = await evaluateSummary("computeMedian", {}, { measures: "first" });
    expect(row("custom").mean).toBe(median(values("first")));
  });

  test("that is a mean has about the mean's standard error", async () => {
    const { row } = await evaluateSummary("computeMean");
    expectNear(row("custom").mcse / row("estimate").mcse, 1, BOOTSTRAP_TOLERANCE);
  });

  test("gets a constant truth as a number", async () => {
    const { row } = await evaluateSummary("computeBias");
    expectClose(row("custom"), { mean: row("bias").mean });
  });

  test("gets a truth that varies as a column, which is resampled with the outputs", async () => {
    const { row } = await evaluateSummary("computeBias", {
      truth: "generated",
      data: { generate: "code.js#drawTruth" },
    });
    expectClose(row("custom"), { mean: row("bias").mean });
    expectNear(row("custom").mcse / row("bias").mcse, 1, BOOTSTRAP_TOLERANCE);
  });

  test("gets only the successful replications", async () => {
    const { row } = await evaluateSummary("computeMean", { allow_failures: 0.9 }, { limit: 0.7 });
    const { mean, used, failed } = row("estimate");
    expect(failed).toBeGreaterThan(0);
    expectClose(row("custom"), { mean, used, failed, missing: 0 });
  });

  test("has the same resamples in every row, so a constant contrast has no error", async () => {
    const contrasts = [{ measure: "custom", of: { shift: 1 }, minus: { shift: 0 } }];
    const { lines } = await evaluateSummary("computeMean", { contrasts }, { shift: [0, 1] });
    expectClose(lines("contrast"), [{ estimate: 1, se: 0 }]);
  });

  test("is paired with a measure that is not resampled", async () => {
    const { row } = await evaluateSummary("computeMean", { derived: { gap: "custom - bias" } });
    expect(row("gap").mcse).toBeLessThan(0.4 * row("custom").mcse);
  });

  test("has an interval that reaches beyond the sample, which no resample does", async () => {
    const { row } = await evaluateSummary("computeMaximum");
    expect(row("custom").mean_upper).toBeGreaterThan(1.1);
  });

  test("is only in the entries that list it, if any does", async () => {
    const methods = [
      { estimate: "code.js#fit", shift: 0, measures: "custom" },
      { estimate: "code.js#fit", shift: 1, measures: "bias" },
    ];
    const { summary } = await evaluateSummary("computeMean", { methods });
    expect(summary.map(({ measure }) => measure)).toEqual(["custom", "bias"]);
  });

  test("can be averaged, ranked and tuned by", async () => {
    const spec = { n: [2, 4], averages: [{ measure: "custom" }], ranks: [{ measure: "custom", among: "shift" }] };
    const { row } = await evaluateSummary("computeMean", spec, {
      shift: [1, 0],
      best: { over: "shift", by: "custom" },
    });
    const [first, second] = [2, 4].map((n) => row("estimate", { n, shift: 0 }).mean);
    expectClose(row("custom", { n: "average", shift: "best" }), { mean: (first + second) / 2 });
    expectClose(row("custom_rank", { shift: 1 }), { mean: 2, mean_lower: 2 });
  });

  test("can be the target of a stopping rule", async () => {
    const replications = { least: 20, most: 2000, until: { custom: 0.007 } };
    const { row } = await evaluateSummary("computeMean", { replications });
    // The standard deviation is 1/√48, so the target needs about 425 replications.
    expectNear(row("custom").used, 500, 250);
    expect(row("custom").mcse).toBeLessThanOrEqual(0.007);
  });
});

describe("a summary function that fails", () => {
  test.each([
    ["returnPair", {}, "code.js#returnPair: it must return one number, but returned 2"],
    ["runForever", { time_limit: 2, replications: 2 }, "exceeded time_limit"],
  ])("%s fails the run", async (name, spec, cause) => {
    const { ok, failures } = await evaluateSummary(name, spec);
    expect(ok).toBe(false);
    expect(failures).toMatchObject([{ measure: "custom", cause: expect.stringContaining(cause) }]);
  });

  test("for lack of a truth says how to give one", async () => {
    const evaluation = evaluateSummary("computeBias", { truth: undefined }, { measures: "estimate" });
    await expect(evaluation.then(() => "resolved")).rejects.toThrow('needs the top-level key "truth"');
  });

  test("in many resamples decides no claim", async () => {
    const claims = [{ says: "It is small", measure: "custom", value: { below: 9 } }];
    const { lines } = await evaluateSummary("requireFirstRow", { claims });
    expectClose(lines("value"), [{ verdict: "undecided", note: expect.stringContaining("resamples: a repeated row") }]);
  });

  test.each([
    [{ custom: "code.js" }, "custom must be FILE#FUNCTION"],
    [{ rmse: "code.js#computeMean" }, "already has a measure named rmse"],
  ])("%j is rejected before any fit", async (summaries, message) => {
    await expect(evaluateSummary("", { summaries })).rejects.toThrow(message);
  });
});

describe("in the commands", () => {
  const REPORTED = { figures: [], tables: [{ measure: "custom", digits: 6 }] };
  const createStudy = () => createSandbox({ "code.js": CODE, "study.yaml": createSpec("computeMean", REPORTED) });
  const readCustom = (sandbox) =>
    sandbox.readCsv("results/study/summary.csv").find(({ measure }) => measure === "custom");
  const editFunction = (sandbox) =>
    sandbox.write("code.js", CODE.replace("=> average(outputs.estimate)", "=> 1 + average(outputs.estimate)"));

  test("an edit of the function changes the result, and refits nothing", async () => {
    const sandbox = createStudy();
    await sandbox.runCliOrThrow("run", "study.yaml");
    const before = readCustom(sandbox);
    editFunction(sandbox);
    await sandbox.runCliOrThrow("run", "study.yaml");
    expect(readCustom(sandbox).mean).toBeCloseTo(before.mean + 1, 10);
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("merged shards give the result of one run", async () => {
    const [whole, sharded] = [createStudy(), createStudy()];
    await whole.runCliOrThrow("run", "study.yaml");
    for (const shard of ["1/2", "2/2"]) await sharded.runCliOrThrow("run", "study.yaml", "--shard", shard);
    await sharded.runCliOrThrow("merge", "study.yaml");
    expect(readCustom(sharded)).toEqual(readCustom(whole));
  });

  test("plim report shows it without the function's file", async () => {
    const sandbox = createStudy();
    await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
    sandbox.write("code.js", "not JavaScript");
    await sandbox.runCliOrThrow("report", "study.yaml");
    expect(sandbox.read("results/study/tables/custom.md")).toContain(readCustom(sandbox).mean.toFixed(6));
  });

  test.each([[[]], [["--quick"]]])("plim check %j passes until the function is edited", async (options) => {
    const sandbox = createStudy();
    await sandbox.runCliOrThrow("check", "study.yaml", "--update");
    await sandbox.runCliOrThrow("check", "study.yaml", ...options);
    editFunction(sandbox);
    const { status, stdout } = await sandbox.runCli("check", "study.yaml", ...options);
    expect(status).toBe(1);
    expect(stdout).toContain("custom");
  });
});
