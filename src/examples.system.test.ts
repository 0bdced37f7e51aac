import { expect, test } from "vitest";
import { runExamples } from "./testing/manual.js";
import { createSandbox } from "./testing/sandbox.js";
import { CRITICAL_Z, expectNear } from "./testing/statistics.js";

test.each([
  "README.md",
  "docs/functions.md",
  "docs/posteriors-and-responses.md",
  "docs/stages.md",
  "docs/simdesign.md",
])("the examples of %s run", runExamples);

/** Writes an example, runs it, and expects every claim in it to be held. */
async function runExample(kind, name, ...options) {
  const sandbox = createSandbox();
  await sandbox.runCliOrThrow("init", kind);
  await sandbox.runCliOrThrow("run", `${name}.yaml`, ...options);
  const claims = sandbox.readCsv(`results/${name}/analysis.csv`).filter((line) => line.kind === "claim");
  expect([...new Set(claims.map(({ verdict }) => verdict))]).toEqual(["held"]);
  const summary = sandbox.readCsv(`results/${name}/summary.csv`);
  const findRow = (where) => summary.find((line) => Object.entries(where).every(([key, value]) => line[key] === value));
  return { findRow };
}

test("the R example reproduces the table of Morris, White and Crowther", async () => {
  const { findRow } = await runExample("r", "trial");
  const published = [
    [1, "exponential", -0.003, 0.209, 0.208, 0.954],
    [1, "weibull", -0.003, 0.209, 0.208, 0.954],
    [1, "cox", -0.002, 0.209, 0.208, 0.954],
    [1.5, "exponential", 0.049, 0.138, 0.154, 0.96],
    [1.5, "weibull", 0.005, 0.152, 0.154, 0.956],
    [1.5, "cox", 0.006, 0.151, 0.154, 0.958],
  ];
  for (const [gamma, method, ...values] of published) {
    for (const [i, measure] of ["bias", "empirical_se", "model_se", "coverage"].entries()) {
      const { mean, mcse } = findRow({ gamma, method, measure });
      // The published value has the same number of replications, hence the same MCSE, and is rounded to 3 decimals.
      expectNear(mean, values[i], CRITICAL_Z * Math.SQRT2 * mcse + 0.0005, `${measure} of ${method} at ${gamma}`);
    }
  }
});

test.each(["trial.R", "trial.yaml"])("the R example's %s has at most 15 lines", async (file) => {
  const sandbox = createSandbox();
  await sandbox.runCliOrThrow("init", "r");
  expect(sandbox.read(file).trim().split("\n").length).toBeLessThanOrEqual(15);
});

test("in the Python example, Student's interval is exact if the variances are equal", async () => {
  const { findRow } = await runExample("python", "welch");
  const { mean, mcse } = findRow({ method: "student", sd_ratio: 1, n: 20, measure: "coverage" });
  expectNear(mean, 0.95, CRITICAL_Z * mcse);
});

test("the Python example matches its baseline on one worker", async () => {
  const sandbox = createSandbox();
  await sandbox.runCliOrThrow("init", "python");
  await sandbox.runCliOrThrow("check", "welch.yaml", "--update", "--replications", 500, "--out", "fewer");
  await sandbox.runCliOrThrow("check", "welch.yaml", "--replications", 500, "--workers", 1, "--out", "fewer");
});

test("in the rivals example, each method's error at least halves from n = 250 to 4000", async () => {
  const { findRow } = await runExample("rivals", "rivals");
  for (const method of ["nested-tree", "cart", "forest", "neighbours", "kernel"])
    expect(findRow({ method, n: 4000 }).mean).toBeLessThan(findRow({ method, n: 250 }).mean / 2);
});
