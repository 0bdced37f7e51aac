import { expect, test } from "vitest";
import { createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";

/** A uniform with mean 0 and the standard deviation in `mode`. */
const PROBE = createProbePlugin("return Number(mode) * Math.sqrt(12) * (u - 0.5);");
const PRECISION_RULE = { least: 20, most: 3000, until: { score: 0.05 } };

async function runAndReadSummary(sandbox, ...argv) {
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", ...argv);
  return sandbox.readCsv("results/study/summary.csv");
}

function createDataSandbox() {
  const methods = [
    { method: "probe", mode: ["0.3", "0.6", "1"] },
    { method: "nested-tree", replications: 7, measures: "l1_error" },
  ];
  return createSandbox({ "probe.ts": PROBE, "study.yaml": createProbeSpec({ replications: PRECISION_RULE, methods }) });
}

const runInto = (sandbox, out, ...argv) =>
  sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--out", out, ...argv);

test("the output depends on neither the worker count nor the number of stored replications", async () => {
  const sandbox = createDataSandbox();
  await runInto(sandbox, "expected", "--workers", 1);
  for (const storedCount of [33, 900]) {
    const out = `after${storedCount}`;
    await runInto(sandbox, out, "--replications", storedCount);
    await runInto(sandbox, out, "--workers", 3);
    expect(sandbox.takeSnapshot(`${out}/study`)).toEqual(sandbox.takeSnapshot("expected/study"));
  }
});

test("a merge fails if a shard has not run", async () => {
  const sandbox = createDataSandbox();
  await runInto(sandbox, "shards", "--shard", "2/2");
  expect((await sandbox.runCli("merge", "study.yaml", "--no-report", "--out", "shards")).status).toBe(1);
});

test("a merge of all the shards equals a single run", async () => {
  const sandbox = createDataSandbox();
  await runInto(sandbox, "expected", "--workers", 1);
  await runInto(sandbox, "shards", "--shard", "2/2");
  for (const shard of ["1/2", "2/2"]) await runInto(sandbox, "shards", "--shard", shard, "--fresh");
  await sandbox.runCliOrThrow("merge", "study.yaml", "--no-report", "--out", "shards");
  expect(sandbox.takeSnapshot("shards/study")).toEqual(sandbox.takeSnapshot("expected/study"));
});

test("a study with a stopping rule matches its own baseline", async () => {
  const sandbox = createDataSandbox();
  await sandbox.runCliOrThrow("check", "study.yaml", "--update");
  for (const argv of [[], ["--quick"]])
    expect(await sandbox.runCli("check", "study.yaml", ...argv)).toMatchObject({ status: 0 });
});

test("plim report reproduces the output of a run with a stopping rule", async () => {
  const sandbox = createDataSandbox();
  await sandbox.runCliOrThrow("run", "study.yaml");
  const expected = sandbox.takeSnapshot("results/study");
  await sandbox.runCliOrThrow("report", "study.yaml");
  expect(sandbox.takeSnapshot("results/study")).toEqual(expected);
});

test("performance measures stop together with their reference, however many replications are stored", async () => {
  const study = {
    replications: { least: 50, most: 5000, until: { coverage: 0.01 } },
    n: 5,
    data: { generate: "own.js#generate" },
    truth: 0,
    methods: [
      { name: "wide", estimate: "own.js#estimate", se: 1.3, take: 0 },
      { name: "right", estimate: "own.js#estimate", se: 1, take: 1 },
    ],
    measures: ["coverage", "precision_gain"],
    reference: "right",
    successes: ["own", "common"],
  };
  const source = `export const generate = ({ random }) => ({ y: [random.normal(), random.normal()] });
export const estimate = ({ data, se, take }) => ({ estimate: data.y[take], se });`;
  const sandbox = createSandbox({ "study.yaml": study, "own.js": source });
  const rows = await runAndReadSummary(sandbox);
  expect(new Set(rows.map(({ used }) => used)).size).toBe(1);
  expect(rows[0].used).toBeLessThan(1000);
  for (const { measure, mcse } of rows) if (measure === "coverage") expect(mcse).toBeLessThanOrEqual(0.01);
  await runAndReadSummary(sandbox, "--replications", 2000);
  expect(await runAndReadSummary(sandbox)).toEqual(rows);
});
