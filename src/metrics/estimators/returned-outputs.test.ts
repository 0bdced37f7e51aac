import { mean } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { evaluateEstimator } from "../../testing/evaluation.js";
import { createOutputStudy, NORMAL_QUANTILE, T_QUANTILE } from "../../testing/output-study.js";

function computeCoverage(sandbox, quantile: number, point = 0): number {
  return mean(sandbox.readSamples().map(({ estimate, se }) => +(Math.abs(estimate - point) <= quantile * se)));
}

describe("the interval that is scored", () => {
  test.each([
    ["{ estimate, se }", "normal", NORMAL_QUANTILE],
    ['{ "estimate.mean of x": estimate, "se.x": se, "df.df": 3 }', "t", T_QUANTILE],
    ['{ estimate, "std.error": se, "conf.low": lower, "conf.high": upper }', "returned", T_QUANTILE],
    ["{ estimate, se, Lower: lower, Upper: upper }", "returned", T_QUANTILE],
  ])("for %s is %s", async (outputs, interval, quantile) => {
    const sandbox = createOutputStudy(outputs);
    expect((await sandbox.run()).status).toBe(0);
    expect(sandbox.findRow("coverage")).toMatchObject({ interval, mean: computeCoverage(sandbox, quantile), truth: 0 });
  });

  test("is chosen for each estimand", async () => {
    const outputs = '{ a: { estimate, se, "conf.low": lower, "conf.high": upper }, b: { estimate, se } }';
    const sandbox = createOutputStudy(outputs, { truth: { a: 0, b: 0 } });
    await sandbox.run();
    const [t, normal] = [T_QUANTILE, NORMAL_QUANTILE].map((quantile) => computeCoverage(sandbox, quantile));
    expect(sandbox.findRow("coverage", { estimand: "a" })).toMatchObject({ interval: "returned", mean: t });
    expect(sandbox.findRow("coverage", { estimand: "b" })).toMatchObject({ interval: "normal", mean: normal });
  });

  test.each([
    ["a derived measure that reads it", "miss", "t"],
    ["a measure that does not read it", "bias", ""],
  ])("has, in the row of %s (%s), the name %j", async (_name, measure, expected) => {
    const spec = { measures: ["bias", "coverage"], derived: { miss: "1 - coverage" } };
    const { row } = await evaluateEstimator(({ u }) => ({ estimate: u, se: 1, df: 3 }), spec);
    expect(row(measure).interval).toBe(expected);
  });

  test("has its limits in replications.csv under the standard names", async () => {
    const sandbox = createOutputStudy('{ estimate, "conf.low": lower, "conf.high": upper, steps: 3 }');
    await sandbox.run();
    const lines = sandbox.readCsv("results/study/replications.csv").filter(({ method }) => method === "fit");
    expect([...new Set(lines.map(({ measure }) => measure))].join()).toBe("coverage,estimate,lower,steps,upper");
  });
});

describe("limits under an unknown name", () => {
  const OUTPUTS = "{ estimate, se, lwr: lower, upr: upper }";

  test("are an error that names the function, the outputs and the fix", async () => {
    const { status, stderr } = await createOutputStudy(OUTPUTS).run();
    expect(status).toBe(2);
    expect(stderr).toContain("code.ts#fit returns lwr, upr, but no lower and upper");
    expect(stderr).toContain("outputs: { lwr: { role: lower }, upr: { role: upper } }");
  });

  test("are scored once their roles are declared, with no refit", async () => {
    const sandbox = createOutputStudy(OUTPUTS);
    await sandbox.run();
    sandbox.edit({ outputs: { lwr: { role: "lower" }, upr: { role: "upper" } } });
    expect((await sandbox.run()).status).toBe(0);
    expect(sandbox.readComputedCount()).toBe(0);
    expect(sandbox.findRow("coverage")).toMatchObject({
      interval: "returned",
      mean: computeCoverage(sandbox, T_QUANTILE),
    });
  });

  test("are ignored with role: none", async () => {
    const spec = { measures: "coverage", outputs: { high_leverage: { role: "none" } } };
    const { row } = await evaluateEstimator(({ u }) => ({ estimate: u, se: 1, high_leverage: 2 }), spec);
    expect(row("coverage")).toMatchObject({ interval: "normal", mean: 1 });
  });

  test("are no error where no interval is scored", async () => {
    const { ok } = await evaluateEstimator(({ u }) => ({ estimate: u, p: u, lwr: 0, upr: 1 }), {
      measures: ["bias", "power"],
    });
    expect(ok).toBe(true);
  });
});

describe("two candidates for one role", () => {
  test("are an error if they differ and neither has the standard name", async () => {
    const sandbox = createOutputStudy('{ estimate, "se.naive": se, "se.robust": 2 * se }');
    const { status, stderr } = await sandbox.run();
    expect(status).toBe(2);
    expect(stderr).toContain("code.ts#fit returns se.naive, se.robust, which could each be its se");
  });

  test("are no error if no measure reads the role", async () => {
    const { ok } = await evaluateEstimator(({ u }) => ({ estimate: u, "se.naive": 1, "se.robust": 2 }), {
      measures: "bias",
    });
    expect(ok).toBe(true);
  });

  test("are no error if they are equal", async () => {
    const { row } = await evaluateEstimator(() => ({ "std.error": 2, SE: 2 }), { measures: "model_se" });
    expect(row("model_se")).toMatchObject({ mean: 2, note: "" });
  });

  test("give way to the standard name, with a note", async () => {
    const { row } = await evaluateEstimator(() => ({ se: 1, "se.robust": 2 }), { measures: "model_se" });
    expect(row("model_se")).toMatchObject({ mean: 1, note: "it reads se, not se.robust" });
  });

  test("give way to a declared role, with a note", async () => {
    const spec = { measures: "model_se", outputs: { robust: { role: "se" } } };
    const { row } = await evaluateEstimator(() => ({ se: 1, robust: 2 }), spec);
    expect(row("model_se")).toMatchObject({ mean: 2, note: "it reads robust, not se" });
  });

  test.each([
    ["some fits", (j: number) => j % 3 === 0, 10],
    ["every fit", () => true, 30],
  ])("do not replace an se that is NA in %s", async (_, isMissing, failed) => {
    const getOutputs = ({ j }) => ({ se: isMissing(j) ? Number.NaN : 1, "se.robust": 2 });
    const { row } = await evaluateEstimator(getOutputs, { measures: "model_se" });
    expect(row("model_se").failed).toBe(failed);
  });

  test("are one output if only the failure branch returns the standard name", async () => {
    const getOutputs = ({ j }) => (j % 3 === 0 ? { estimate: Number.NaN } : { "estimate.age": 2 });
    const { row } = await evaluateEstimator(getOutputs, { measures: "bias" });
    expect(row("bias")).toMatchObject({ mean: 2, used: 20, failed: 10 });
  });
});

describe("a p with a suffix", () => {
  test.each(["p.value", "p.t", "p.age"])("is the test if it is %s", async (name) => {
    const { row } = await evaluateEstimator(() => ({ "estimate.age": 0, se: 1, [name]: 0.01 }), { measures: "power" });
    expect(row("power")).toMatchObject({ mean: 1, interval: "", null_value: Number.NaN });
  });

  test("is an error if it may be a proportion", async () => {
    const run = evaluateEstimator(() => ({ estimate: 0, se: 1, "p.hat": 0.01 }), { measures: "power" });
    await expect(run).rejects.toThrow("returns p.hat, which may or may not be its p");
  });
});

describe("an output named like a performance measure", () => {
  test.each(["coverage", "width"])("is an error if the study lists %s", async (measure) => {
    const { status, stderr } = await createOutputStudy(`{ estimate, se, ${measure}: 1 }`, { measures: measure }).run();
    expect(status).toBe(2);
    expect(stderr).toContain(`code.ts#fit returns an output named ${measure}`);
  });

  test("is ignored with role: none", async () => {
    const spec = { measures: "width", outputs: { width: { role: "none" } } };
    const { row } = await evaluateEstimator(() => ({ lower: 0, upper: 2, width: 7 }), spec);
    expect(row("width").mean).toBe(2);
  });
});

describe("a power that is computed from intervals", () => {
  const ODDS_RATIO = "{ lower: Math.exp(lower), upper: Math.exp(upper) }";
  const claims = [{ says: "It has the right size", measure: "power", value: { below: 0.3 } }];

  test("tests null_value, which the terminal, the data files, figures, tables and the page all show", async () => {
    const sandbox = createOutputStudy(ODDS_RATIO, { measures: "power", null_value: 1, claims, n: [4, 5] });
    const { stdout } = await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
    expect(sandbox.findRow("power").null_value).toBe(1);
    expect(sandbox.findRow("power").mean).toBeCloseTo(1 - computeCoverage(sandbox, T_QUANTILE), 12);
    expect(sandbox.readCsv("results/study/analysis.csv").find(({ kind }) => kind === "value").null_value).toBe(1);
    expect(stdout).toContain("null value = 1");
    const reportFiles = sandbox.list("results/study").filter((file) => /power.*\.(svg|md)$|report\.html/.test(file));
    expect(reportFiles).toHaveLength(3);
    for (const file of reportFiles) expect(sandbox.read(`results/study/${file}`), file).toContain("null value = 1");
  });

  test("shows the null value of each estimand", async () => {
    const spec = { measures: "power", truth: { log: 0, ratio: 1 }, null_value: { ratio: "exp(theta)" } };
    const { stdout } = await createOutputStudy(`{ log: { lower, upper }, ratio: ${ODDS_RATIO} }`, spec).run();
    expect(stdout.replace(/\s+/g, " ")).toContain("null value = 0 for estimand = log, 1 for estimand = ratio");
  });

  test("rejects a null_value of an unknown estimand", async () => {
    const run = evaluateEstimator(() => ({}), { truth: { a: 0 }, null_value: { b: 1 } });
    await expect(run).rejects.toThrow('"b" is not an estimand');
  });
});

test("a setting named like a new column keeps its name, also when the report is made again", async () => {
  const params = { interval: [1, 2], truth: 0 };
  const spec = { params, truth: "truth", data: { generate: "code.ts#generate", theta: "0 * interval" } };
  const sandbox = createOutputStudy("{ estimate, se, df: 3 }", {
    ...spec,
    figures: [{ kind: "zip", measure: "coverage" }],
  });
  await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
  expect(sandbox.findRow("coverage", { interval: 2 })).toMatchObject({ "result.interval": "t", "result.truth": 0 });
  const files = sandbox.takeSnapshot("results/study");
  await sandbox.runCliOrThrow("report", "study.yaml");
  expect(sandbox.takeSnapshot("results/study")).toEqual(files);
});

test("numeric estimands are numbers, in increasing order", async () => {
  const outputs = '{ "-1": { estimate }, 0: { estimate }, 0.5: { estimate }, 2: { estimate } }';
  const sandbox = createOutputStudy(outputs, { truth: { "-1": 0, 0: 0, 0.5: 0, 2: 0 }, measures: "bias" });
  expect((await sandbox.run()).status).toBe(0);
  const lines = sandbox.readSummary().filter(({ method }) => method === "fit");
  expect(lines.map(({ estimand }) => estimand)).toEqual([-1, 0, 0.5, 2]);
});
