import { expect, test } from "vitest";
import { readValues } from "../testing/replication-values.js";
import { createProbePlugin, createProbeSpec, createSandbox, SMALL_SPEC, TINY_SPEC } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

const LARGE_STUDY = createProbeSpec({ replications: 20_000, n: { from: 1, to: 10, by: 1 } });

test("a reordered and extended spec computes only its new values", async () => {
  const sandbox = createSandbox({ "study.yaml": SMALL_SPEC });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const before = sandbox.readCsv("results/study/replications.csv");
  const [mixture, ...rest] = SMALL_SPEC.methods;
  const nu = [
    { family: "poisson", mean: 2 },
    { mean: 5, family: "geometric" },
  ];
  sandbox.write("study.yaml", {
    methods: [...rest.toReversed(), { ...mixture, nu }],
    data: SMALL_SPEC.data,
    n: [200, 100, 50],
    replications: 9,
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const after = sandbox.readCsv("results/study/replications.csv");
  expect(after).toEqual(expect.arrayContaining(before));
  expect(sandbox.readComputedCount()).toBe(after.length - before.length);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--out", "single");
  expect(sandbox.takeSnapshot("single/study")).toEqual(sandbox.takeSnapshot("results/study"));
});

test("number formats, comments, titles and explicit defaults recompute nothing", async () => {
  const createSpec = (n, f0, extra) =>
    `replications: 3\nn: ${n}\ndata: {model: binary, f0: ${f0}}\nmethods: [{method: rate-function, alpha: 1${extra}`;
  const sandbox = createSandbox({ "study.yaml": createSpec("1000", "x/2", "}]") });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  sandbox.write(
    "study.yaml",
    createSpec(
      "1e3 # same",
      "(x) / 2.0",
      ", splits: poisson}]\ndescription: new\nfigures: [{measure: psi, title: New}]",
    ),
  );
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(0);
});

test("--fresh recomputes every value", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--fresh");
  expect(sandbox.readComputedCount()).toBe(60);
});

test("a change to a plugin's import recomputes its values from the same streams", async () => {
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec(),
    "probe.ts": createProbePlugin("return FACTOR * random('own')();", 'import { FACTOR } from "./factor.js";'),
    "factor.ts": "export const FACTOR: number = 1;",
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const before = readValues(sandbox);
  sandbox.write("factor.ts", "// A comment.\nexport const FACTOR: number = 1;");
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(0);
  sandbox.write("factor.ts", "export const FACTOR: number = 2;");
  expect((await sandbox.runCliOrThrow(...RUN_ARGUMENTS)).stderr).toContain("the code that computes them has changed");
  expect(readValues(sandbox)).toEqual(before.map((value) => 2 * value));
});

test.each([
  ["method", 'editMethod(catalog, "rate-function",', "4 row(s) of rate-function", 24],
  ["measure", 'editMeasure(catalog, "dyadic", "log_evidence",', "2 row(s) of dyadic", 12],
  ["data model", 'editModel(catalog, "binary",', "10 row(s) of dyadic, rate-function, nested-tree", 60],
])("a new revision of a %s recomputes only the values that depend on it", async (_, callPrefix, rows, count) => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const before = sandbox.takeSnapshot("results/study");
  const { stderr } = await sandbox.runCliWithCatalog(`${callPrefix} () => ({ revision: 99 }));`, ...RUN_ARGUMENTS);
  expect(stderr).toContain(`${rows}: the code that computes them has changed`);
  expect(sandbox.readComputedCount()).toBe(count);
  expect(sandbox.takeSnapshot("results/study")).toEqual(before);
});

test("values that the spec no longer uses stay in the store until a prune", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const countComputedAt = async (n) => {
    sandbox.write("study.yaml", { ...TINY_SPEC, n });
    await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
    return sandbox.readComputedCount();
  };
  for (const n of [50, [50, 200], 200]) expect(await countComputedAt(n)).toBe(0);
  const expected = sandbox.takeSnapshot("results/study");
  expect((await sandbox.runCliOrThrow("prune", "study.yaml")).stdout).toContain(
    "dropped 30 stored value(s), keeping 30",
  );
  expect(await countComputedAt(200)).toBe(0);
  expect(sandbox.takeSnapshot("results/study")).toEqual(expected);
  expect(await countComputedAt([50, 200])).toBe(30);
});

test("a store from a newer plim is rejected", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC, "results/.store/study/1.batches": "plim-store 4\n" });
  expect(await sandbox.runCli(...RUN_ARGUMENTS)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("newer plim"),
  });
});

test("the store takes under 12 bytes per value", async () => {
  const sandbox = createSandbox({
    "study.yaml": LARGE_STUDY,
    "probe.ts": createProbePlugin("return u;"),
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.read(sandbox.listBatchFiles()[0]).length / 200_000).toBeLessThan(12);
});

test("a dry run estimates a new study without writing a file", async () => {
  const sandbox = createSandbox({ "study.yaml": LARGE_STUDY, "probe.ts": createProbePlugin("return u;") });
  expect(sandbox.spawnCli("run", "study.yaml", "--dry-run").stdout).toMatch(
    /0\/20000[\s\S]*10 cells[\s\S]*about [\d.]+ s\. Memory: about/,
  );
  expect(sandbox.has("results")).toBe(false);
});

test("a dry run counts the stored replications", async () => {
  const sandbox = createSandbox({ "study.yaml": LARGE_STUDY, "probe.ts": createProbePlugin("return u;") });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect((await sandbox.runCliOrThrow("run", "study.yaml", "--dry-run", "--replications", 20_001)).stdout).toContain(
    "200000 of 200010 replications are stored",
  );
});
