import { appendFileSync, cpSync, rmSync, statSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";
import { pruneStore } from "./prune.js";
import { Store } from "./store.js";

// Each of these guards loses data, or keeps a wrong value, if it is removed.

const QUIET = ["run", "study.yaml", "--no-report"];
const createBatch = (replications) => ({
  code: "code",
  series: ["series"],
  replications,
  values: Float64Array.from(replications),
  failures: [],
  pictures: [],
});

function createStore(directory, replications) {
  const store = new Store(directory, "study");
  for (const replication of replications) store.append(createBatch([replication]));
  store[Symbol.dispose]();
  return store;
}

describe("copying another store", () => {
  function createStorePair() {
    const sandbox = createSandbox();
    const original = createStore(sandbox.getPath("a"), [1, 2, 3]);
    cpSync(sandbox.getPath("a"), sandbox.getPath("b"), { recursive: true });
    const truncated = new Store(sandbox.getPath("b"), "study");
    truncateSync(truncated.listFiles()[0], 100);
    return { original, truncated, size: statSync(original.listFiles()[0]).size };
  }

  test("never replaces a file by an earlier state of it", () => {
    const { original, truncated, size } = createStorePair();
    original.copyFrom(truncated);
    expect(statSync(original.listFiles()[0]).size).toBe(size);
  });

  test("replaces a file that has grown since it was copied", () => {
    const { original, truncated, size } = createStorePair();
    truncated.copyFrom(original);
    expect(statSync(truncated.listFiles()[0]).size).toBe(size);
  });
});

test("a prune keeps a file that a run appends to meanwhile", async () => {
  const store = createStore(createSandbox().dir, [1]);
  const [path] = store.listFiles();
  const reader = {
    read() {
      appendFileSync(path, "a line of the run\n");
      return [];
    },
  };
  await pruneStore({ store, reader }, false);
  expect(store.listFiles()).toEqual([path]);
});

test("a prune keeps the values of a data file that is out of reach", async () => {
  const source = createProbePlugin(
    'return u * Number(readFileSync("k.txt"));',
    'import { readFileSync } from "node:fs";',
  );
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": source, "k.txt": "2" });
  await sandbox.runCliOrThrow(...QUIET);
  rmSync(sandbox.getPath("k.txt"));
  expect((await sandbox.runCliOrThrow("prune", "study.yaml")).stdout).toContain(
    "dropped 0 stored value(s), keeping 30",
  );
});

describe("the spot check", () => {
  // A variable that is read from a copy of the environment is not recorded. The values are uniform, with a spread of 0.29.
  const SHIFTED = createProbePlugin("return u + Number({ ...process.env }.SHIFT);");

  test.each([
    ["keeps values that moved by a third of a thousandth of their spread", 1e-4, 0],
    ["recomputes values that moved by three thousandths of their spread", 1e-3, 30],
  ])("%s", async (_, shift, computedCount) => {
    const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": SHIFTED });
    await sandbox.runCliWithEnv({ SHIFT: "0" }, ...QUIET);
    await sandbox.runCliWithEnv({ SHIFT: String(shift) }, ...QUIET);
    expect(sandbox.readComputedCount()).toBe(computedCount);
  });
});

test("a plugin that changes its columns harms no other cell", async () => {
  const sandbox = createSandbox({
    "own.ts": "export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random()) });",
    "probe.ts": `import { defineMethod, z } from "plim";
export default defineMethod({
  name: "probe",
  accepts: "columns",
  settings: z.object({ mode: z.string() }),
  start: ({ columns }) => async (_, n) => { const { y } = await columns(n); const [first] = y; y.fill(0); return first; },
  measures: { score: { value: (first) => first } },
});`,
    "study.yaml": createProbeSpec({ data: { generate: "own.ts#generate" } }, { mode: ["a", "b"] }),
  });
  await sandbox.runCliOrThrow(...QUIET);
  const [first, second] = sandbox.readCsv("results/study/summary.csv");
  expect(second.mean).toBe(first.mean);
});
