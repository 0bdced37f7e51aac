import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { CODE, createEstimatorSpec, EVERYWHERE, FRAGILE } from "../testing/estimators.js";
import { createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";
import { expectNear, summarizeValues } from "../testing/statistics.js";
import { PERFORMANCE_MEASURES } from "./estimators/performance-measures.js";

// The rows that are worked out from other rows, through the store, the report and the check.

const createTreeSpec = (spec, method) => ({
  replications: 12,
  n: [300, 3000],
  data: { model: "regression", h: "sin(2*pi*x)" },
  methods: [{ method: "nested-tree", measures: ["lr_error", "l1_error"], ...method }],
  ...spec,
});

async function runSpec(sandbox, spec) {
  sandbox.write("study.yaml", spec);
  return sandbox.runCli("run", "study.yaml", "--no-report");
}

describe("a derived measure that is added to a finished study", () => {
  const runStudies = once(async () => {
    const sandbox = createSandbox();
    const runWith = (spec) => runSpec(sandbox, createTreeSpec(spec, { k: "n^0.4", r: [1, 2] }));
    const readRows = (name) => sandbox.readCsv(`results/study/${name}.csv`);
    await runWith({});
    const valid = {
      status: (await runWith({ derived: { ratio: "lr_error^(1/r) / l1_error * k / n" } })).status,
      computedCount: sandbox.readComputedCount(),
      replications: readRows("replications").filter(({ n }) => n === 3000),
      summary: readRows("summary").filter(({ n }) => n === 3000),
    };
    const invalid = {
      status: (await runWith({ derived: { broken: "log(0 * l1_error)" } })).status,
      failures: readRows("failures"),
    };
    return { valid, invalid };
  });
  const selectValues = (rows, name, power) =>
    rows.filter(({ measure, r }) => measure === name && r === power).map(({ value }) => value);

  test("refits nothing", async () => {
    expect((await runStudies()).valid).toMatchObject({ status: 0, computedCount: 0 });
  });

  test("has its values in replications.csv", async () => {
    const { replications } = (await runStudies()).valid;
    const getValue = (measure, power) => selectValues(replications, measure, power)[4];
    const expected = (Math.sqrt(getValue("lr_error", 2)) / getValue("l1_error", null)) * 3000 ** -0.6;
    expectNear(getValue("ratio", 2), expected, 1e-14);
  });

  test("has its moments in summary.csv", async () => {
    const { replications, summary } = (await runStudies()).valid;
    const row = summary.find(({ measure, r }) => measure === "ratio" && r === 2);
    const { mean, se, sd } = summarizeValues(selectValues(replications, "ratio", 2));
    for (const [column, value] of Object.entries({ mean, mcse: se, sd })) expectNear(row[column], value, 1e-15);
  });

  test("fails the run if its formula is not finite", async () => {
    const { status, failures } = (await runStudies()).invalid;
    expect(status).toBe(1);
    expect(failures[0]).toMatchObject({ cause: "the formula of broken gives -Infinity", failed: 12 });
  });
});

test("best works in claims, figures and the check", async () => {
  const claims = [{ says: "Falls", measure: "lr_error", where: { k: "best" }, slope: { below: 0 } }];
  const method = { k: [2, 8, 30, 100], best: { over: "k", by: "lr_error" } };
  const sandbox = createSandbox();
  expect(
    (await runSpec(sandbox, createTreeSpec({ claims, derived: { twice: "2 * lr_error" } }, method))).stdout,
  ).toContain("claim held");
  for (const words of [["run"], ["report"], ["check", "--update"], ["check"], ["check", "--quick"]])
    await sandbox.runCliOrThrow(words[0], "study.yaml", ...words.slice(1));
});

test("a crossing that does not occur, or whose interval leaves the sweep, can be reported", async () => {
  const sandbox = createSandbox({
    "probe.ts": createProbePlugin("return (1 + (random(n)() - 0.5) / 10) / Math.sqrt(n);"),
  });
  await runSpec(sandbox, createProbeSpec({ n: [10, 100, 1000] }));
  const levels = [0.05, 9, 0.9999 * sandbox.readCsv("results/study/summary.csv")[0].mean];
  const crossings = levels.map((reaches) => ({ measure: "score", over: "n", reaches }));
  sandbox.write("study.yaml", createProbeSpec({ n: [10, 100, 1000], crossings }));
  await sandbox.runCliOrThrow("run", "study.yaml");
  expect(sandbox.readCsv("results/study/analysis.csv").slice(-2)).toMatchObject([{ estimate: null }, { lower: 0 }]);
});

test("adding performance measures refits nothing", async () => {
  const sandbox = createSandbox({ "code.js": CODE });
  const createSpec = (measures) =>
    createEstimatorSpec(
      [
        { estimate: "code.js#student", measures },
        { estimate: "code.js#first", measures: "estimate" },
      ],
      { reference: "first" },
    );
  await runSpec(sandbox, createSpec(["estimate", "se"]));
  const measures = Object.keys(PERFORMANCE_MEASURES).filter((name) => name !== "size_adjusted_power");
  expect((await runSpec(sandbox, createSpec(measures))).status).toBe(0);
  expect(sandbox.readComputedCount()).toBe(0);
});

test("performance measures work in the report and the check", async () => {
  const sandbox = createSandbox({ "code.js": CODE, "study.yaml": EVERYWHERE });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const published = sandbox.takeSnapshot("results/study");
  await sandbox.runCliOrThrow("report", "study.yaml");
  expect(sandbox.takeSnapshot("results/study")).toEqual(published);
  for (const words of [["--update"], [], ["--quick"], ["--statistical", "--seed", 2]])
    await sandbox.runCliOrThrow("check", "study.yaml", ...words);
});

test("failures that are allowed pass the run and the check", async () => {
  const sandbox = createSandbox({ "code.js": CODE });
  const statuses = await Array.fromAsync(
    [0, 0.05, 0.3],
    async (fraction) => (await runSpec(sandbox, { ...FRAGILE, allow_failures: fraction })).status,
  );
  expect(statuses).toEqual([1, 1, 0]);
  for (const words of [["--update"], [], ["--quick"]]) await sandbox.runCliOrThrow("check", "study.yaml", ...words);
});
