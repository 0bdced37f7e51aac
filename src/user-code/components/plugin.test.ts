import { expect, test } from "vitest";
import { readValues } from "../../testing/replication-values.js";
import { createProbePlugin, createProbeSpec, createSandbox, ROOT } from "../../testing/sandbox.js";
import { expectUniform } from "../../testing/statistics.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

test("each call sees the spec's settings, even if an earlier call mutated them", async () => {
  const source = `import { defineMethod, defineModel, uniformCovariates, z } from "plim";
export const model = defineModel({
  name: "level",
  settings: z.object({ levels: z.array(z.number()) }),
  truth: () => ({ d: 1, mean: () => 0, covariates: uniformCovariates, binary: false, moments: Infinity }),
  start: ({ settings }) => { const level = settings.levels.pop(); return ({ y }, from, to) => void y.fill(level, from, to); },
});
export const method = defineMethod({
  name: "probe",
  settings: z.object({ width: z.number(), inner: z.object({ step: z.number() }) }),
  measureSettings: z.object({ power: z.number() }),
  start: ({ sample }) => (settings, n) => (settings.width /= 2) + (settings.inner.step *= 3) + sample(n).y[0],
  measures: { score: { by: ["power"], value: (fit, settings) => fit + settings.power++ } },
});`;
  const data = { model: "level", levels: [100, 200] };
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ data, n: [2, 3] }, { width: 8, inner: { step: 10 }, power: 1000 }),
    "probe.ts": source,
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(readValues(sandbox)).toEqual(new Array(60).fill(1234));
});

test("Math.random is seeded for each cell and replication, also in a package and at load time", async () => {
  const prelude = 'import draw from "draw"; const SHIFT = Math.random();';
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ replications: 500, n: [3, 10] }),
    "probe.ts": createProbePlugin("return (draw() + SHIFT) % 1;", prelude),
    "node_modules/draw/index.js": "const { random } = Math; module.exports = () => random();",
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 2);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--seed", 2, "--out", "reseeded");
  sandbox.write("study.yaml", createProbeSpec({ replications: 500, n: 10 }));
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 1, "--out", "subset");
  expect(readValues(sandbox, {}, "subset")).toEqual(readValues(sandbox).slice(500));
  expect(new Set([...readValues(sandbox, {}, "subset"), ...readValues(sandbox, {}, "reseeded")]).size).toBe(1000);
  expectUniform(readValues(sandbox, {}, "subset"));
  const [cell] = JSON.parse(sandbox.read("subset/study/manifest.json")).cells;
  expect((await sandbox.runCliOrThrow("replay", "study.yaml", "--cell", cell.id, "--replication", 7)).stdout).toContain(
    readValues(sandbox, {}, "subset")[6],
  );
});

test.each([
  'import * as z from "zod"',
  'import z from "zod"',
  'import { z } from "zod/v4"',
  'import { object, string } from "zod"; const z = { object, string }',
])("a plugin may load zod with %s", async (importStatement) => {
  const source = createProbePlugin("return u;", importStatement).replace("defineMethod, z", "defineMethod");
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ replications: 1 }, { mode: ["a", "b"] }),
    "probe.ts": source,
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(readValues(sandbox)).toHaveLength(2);
});

test("each worker calls an asynchronous method's setUp and tearDown once", async () => {
  const source = `import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { threadId } from "node:worker_threads";
import { defineMethod, z } from "plim";
let ready = false;
export default defineMethod({
  name: "probe",
  settings: z.object({}),
  async setUp() { await sleep(300); ready = true; appendFileSync("log", "up " + threadId + "\\n"); },
  tearDown: () => appendFileSync("log", "down " + threadId + "\\n"),
  start: ({ warn }) => async () => { await sleep(2); const u = Math.random(); if (u < 0.5) warn("low"); return ready ? u : NaN; },
  measures: { score: { value: (u) => u } },
});`;
  const sandbox = createSandbox({ "study.yaml": createProbeSpec({ time_limit: 0.25 }), "probe.ts": source });
  expect(sandbox.spawnCli(...RUN_ARGUMENTS, "--workers", 2).status).toBe(0);
  expect(sandbox.read("log").trim().split("\n").sort()).toEqual(["down 1", "down 2", "up 1", "up 2"]);
  const lowValues = readValues(sandbox).filter((value) => value < 0.5);
  expect(sandbox.readCsv("results/study/warnings.csv")).toMatchObject([{ cause: "low", warned: lowValues.length }]);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--workers", 1, "--out", "one");
  expect(sandbox.takeSnapshot("one/study")).toEqual(sandbox.takeSnapshot("results/study"));
});

test("a program that runs a study keeps its own Math.random", () => {
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ replications: 2 }),
    "probe.ts": createProbePlugin("return Math.random();"),
  });
  const program = `import { runStudy } from ${JSON.stringify(`${ROOT}/dist/index.js`)};
const original = Math.random;
const { ok } = await runStudy("study.yaml", { report: false });
console.log(ok, Math.random === original);`;
  expect(sandbox.exec(process.execPath, ["--input-type=module", "-e", program]).stdout).toBe("true true\n");
});
