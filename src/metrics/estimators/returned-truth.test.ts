import { mean, sampleStandardDeviation as sd } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { evaluateEstimator } from "../../testing/evaluation.js";
import { createOutputStudy } from "../../testing/output-study.js";
import { CRITICAL_Z, expectNear } from "../../testing/statistics.js";
import { estimateRelativeBias } from "./formulas.js";

describe("an output named truth", () => {
  /** The truth is far more variable than the error, which is the mean of y plus 0.2. */
  const VARYING = `{
    truth: 20 + 10 * y[0], estimate: 20.2 + 10 * y[0] + setting * estimate, se,
    lower: 20.2 + 10 * y[0] + setting * estimate - 0.7, upper: 20.2 + 10 * y[0] + setting * estimate + 0.7,
  }`;

  test("is each fit's own truth in every measure", async () => {
    const measures = ["bias", "relative_bias", "rmse", "empirical_se", "model_se_error", "coverage"];
    const spec = {
      truth: undefined,
      measures: [...measures, "bias_eliminated_coverage", "precision_gain", "power"],
      reference: { method: "fit", setting: 2 },
      derived: { miss: "abs(estimate - truth)" },
    };
    const sandbox = createOutputStudy(VARYING, spec, { setting: [1, 2] });
    await sandbox.run();
    const samples = sandbox.readSamples();
    const errors = samples.map(({ estimate }) => estimate + 0.2);
    const truths = samples.map(({ y }) => 20 + 10 * y[0]);
    const expected = {
      bias: mean(errors),
      relative_bias: mean(errors) / mean(truths),
      rmse: Math.sqrt(mean(errors.map((error) => error ** 2))),
      empirical_se: sd(errors),
      model_se_error: 100 * (Math.sqrt(mean(samples.map(({ se }) => se ** 2))) / sd(errors) - 1),
      coverage: mean(errors.map((error) => +(Math.abs(error) <= 0.7))),
      bias_eliminated_coverage: mean(errors.map((error) => +(Math.abs(error - mean(errors)) <= 0.7))),
      precision_gain: 300,
      power: mean(errors.map((error, j) => +(Math.abs(truths[j] + error) > 0.7))),
      miss: mean(errors.map(Math.abs)),
    };
    for (const [measure, value] of Object.entries(expected)) {
      expect(sandbox.findRow(measure).mean, measure).toBeCloseTo(value, 9);
      expect(sandbox.findRow(measure).truth, measure).toBeNull();
    }
  });

  test("is subtracted from the intervals of a zip plot, which the report draws again", async () => {
    const spec = { truth: undefined, figures: [{ kind: "zip", measure: "coverage", name: "zip" }], tables: [] };
    const sandbox = createOutputStudy(VARYING, spec, { setting: 1 });
    await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
    const { values } = JSON.parse(sandbox.read("results/study/figures/zip.vl.json")).data;
    const drawn = values.filter(({ role }) => role === "intervals").flatMap(({ x }) => x);
    expect(mean(drawn)).toBeCloseTo(mean(sandbox.readSamples().map(({ estimate }) => estimate - 0.5)), 3);
    const files = sandbox.takeSnapshot("results/study");
    await sandbox.runCliOrThrow("report", "study.yaml");
    expect(sandbox.takeSnapshot("results/study")).toEqual(files);
  });

  test("gives the same summary as the formula, where it is constant", async () => {
    const measures = ["bias", "relative_bias", "rmse", "empirical_se", "coverage", "bias_eliminated_coverage"];
    const returned = await evaluateEstimator(({ u }) => ({ estimate: u, se: 0.2, truth: 0.4 }), {
      measures,
      truth: undefined,
    });
    const formula = await evaluateEstimator(({ u }) => ({ estimate: u, se: 0.2 }), { measures, truth: 0.4 });
    expect(returned.summary).toEqual(formula.summary);
    expect(returned.row("bias").truth).toBe(0.4);
  });

  test("fails the measures that read it, where it is NA", async () => {
    const getOutputs = ({ j }) => ({ estimate: 2 * j, se: 1, truth: j <= 3 ? Number.NaN : j });
    const { row } = await evaluateEstimator(getOutputs, {
      truth: undefined,
      measures: ["bias", "model_se", "failure_rate"],
    });
    expect(row("bias")).toMatchObject({ mean: 17, failed: 3 });
    expect(row("model_se").failed).toBe(0);
    expect(row("failure_rate").mean).toBeCloseTo(0.1, 12);
  });

  test("is an error beside a formula", async () => {
    const { status, stderr } = await createOutputStudy("{ estimate, truth: 1 }", { measures: "bias" }).run();
    expect(status).toBe(2);
    expect(stderr).toContain("code.ts#fit returns truth, and the spec has the key truth too");
  });

  test("that is missing can be supplied as a formula with no refit", async () => {
    const sandbox = createOutputStudy("{ estimate }", { measures: "bias", truth: undefined });
    const { status, stderr } = await sandbox.run();
    expect(status).toBe(2);
    expect(stderr).toContain('bias needs the top-level key "truth", or an output named truth, but code.ts#fit');
    sandbox.edit({ truth: 0 });
    expect((await sandbox.run()).status).toBe(0);
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("is not required of a cell whose fits all returned NA", async () => {
    const { row } = await evaluateEstimator(() => ({ estimate: Number.NaN }), { truth: undefined, measures: "bias" });
    expect(row("bias").failed).toBe(30);
  });

  test("is required of the reference method, where it varies", async () => {
    const getOutputs = ({ j, u, mode }) => ({ estimate: j + u, ...(mode === "own" && { truth: j }) });
    const spec = { truth: undefined, measures: "precision_gain", reference: { mode: "base" } };
    await expect(evaluateEstimator(getOutputs, spec, { mode: ["base", "own"] })).rejects.toThrow(
      "an output named truth",
    );
  });

  test("leaves relative_bias blank if its mean may be 0", async () => {
    const getOutputs = ({ j }) => ({ estimate: 1, truth: j - 15 });
    const { row } = await evaluateEstimator(getOutputs, { truth: undefined, measures: "relative_bias" });
    expect(row("relative_bias")).toMatchObject({
      mean: Number.NaN,
      note: "it is not defined where the mean truth may be 0",
    });
  });
});

test("the error of a relative bias matches its spread over seeds, for a skewed truth that drives the error", () => {
  const { uniform, normal } = new Variates(stream("relative bias"));
  const [trialCount, replicationCount] = [1000, 400];
  const trials = Array.from({ length: trialCount }, () => {
    const truths = new Float64Array(replicationCount).map(() => -Math.log(1 - uniform()));
    const errors = truths.map((truth) => 0.3 * truth + 0.2 * normal());
    return estimateRelativeBias(errors, truths);
  });
  const reportedError = Math.sqrt(mean(trials.map(({ se }) => se * se)));
  expectNear(reportedError / sd(trials.map(({ value }) => value)), 1, CRITICAL_Z / Math.sqrt(2 * trialCount));
  const coverage = mean(trials.map(({ getInterval }) => +(getInterval(0.05)[0] < 0.3 && 0.3 < getInterval(0.05)[1])));
  expect(coverage).toBeGreaterThan(0.95 - CRITICAL_Z * Math.sqrt((0.05 * 0.95) / trialCount));
});
