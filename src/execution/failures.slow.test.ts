import { describe, expect, test } from "vitest";
import { readValues } from "../testing/replication-values.js";
import { createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";
import { lazy } from "../util/memo.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

const FAILING_PLUGIN = createProbePlugin(
  `if (u < 0.3) { if (mode === "throw") throw new Error("boom"); if (mode === "nan") return NaN; if (mode === "infinite") return 1 / 0; if (mode === "text") return "1"; } return u;`,
);
const MODES = ["plain", "throw", "nan", "infinite", "text"];

test("each kind of failure is counted as a failed replication in every output", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec({}, { mode: MODES }), "probe.ts": FAILING_PLUGIN });
  const { status } = await sandbox.runCli("run", "study.yaml", "--seed", -5);
  const values = sandbox.readCsv("results/study/replications.csv");
  const failingRows = values.filter(({ mode, value }) => mode === "plain" && value < 0.3);
  expect(status).toBe(1);
  const failureCounts = MODES.map((mode) => (mode === "plain" ? 0 : failingRows.length));
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject(
    failureCounts.map((failed) => ({ used: 30 - failed, failed })),
  );
  expect(
    values.filter(({ mode, value }) => mode === "nan" && value === null).map(({ replication }) => replication),
  ).toEqual(failingRows.map(({ replication }) => replication));
  for (const file of ["report.html", "tables/score.md", "tables/score.tex", "figures/score.svg"])
    expect(sandbox.read(`results/study/${file}`)).toMatch(/\d+ failed/);
});

test("the printed command replays a failure with its stack trace and data", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec({}, { mode: MODES }), "probe.ts": FAILING_PLUGIN });
  const { stdout } = await sandbox.runCli(...RUN_ARGUMENTS, "--seed", -5);
  const firstFailingValue = readValues(sandbox, { mode: "plain" }).find((value) => value < 0.3);
  const [, ...command] = stdout.match(/boom\n {2}(.*)/)[1].split(" ");
  const replay = await sandbox.runCli(...command, "--save-data", "data.csv");
  expect(replay).toMatchObject({ status: 1, stderr: expect.stringMatching(/Error: boom\n\s+at .*probe\.ts:7:/) });
  expect(sandbox.readCsv("data.csv")).toHaveLength(10);
  expect(sandbox.readCsv("data.csv")[0].x).toBe(firstFailingValue);
});

test("stored failures are reported again without recomputation", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec({}, { mode: MODES }), "probe.ts": FAILING_PLUGIN });
  await sandbox.runCli(...RUN_ARGUMENTS);
  expect((await sandbox.runCli(...RUN_ARGUMENTS)).status).toBe(1);
  expect(sandbox.readComputedCount()).toBe(0);
});

test("a measure that is NaN, or that sorts its sample, affects no other row", async () => {
  const source = createProbePlugin("x.sort(); return u;").replace(
    "measures: {",
    "measures: { broken: { value: () => NaN },",
  );
  const sandbox = createSandbox({ "study.yaml": createProbeSpec({ n: [5, 10] }), "probe.ts": source });
  await sandbox.runCli(...RUN_ARGUMENTS);
  const [brokenRow, smallNRow, , largeNRow] = sandbox.readCsv("results/study/summary.csv");
  expect(brokenRow.failed).toBe(30);
  expect(smallNRow).toMatchObject({ failed: 0, mean: largeNRow.mean });
});

test.each([
  ["value: (", "value: async (", "a measure may not"],
  [
    "measures: {",
    "measureSettings: z.object({ e: z.number().default(1) }), measures: { other: { value: (_, { e }) => e },",
    'needs by: ["e"]',
  ],
])("an invalid measure in a plugin fails with its cause: %#", async (from, to, message) => {
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec(),
    "probe.ts": createProbePlugin("return 0;").replace(from, to),
  });
  expect(await sandbox.runCli(...RUN_ARGUMENTS)).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
});

test("a cell stops early only if its first 20 replications all fail", async () => {
  const sandbox = createSandbox({
    "probe.ts": createProbePlugin("return u;"),
    "study.yaml": createProbeSpec({ replications: 20 }),
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const firstValues = sandbox.readCsv("results/study/replications.csv").map(({ value }) => value);
  sandbox.write(
    "probe.ts",
    createProbePlugin(
      `if (${JSON.stringify(firstValues)}.slice(0, Number(mode)).includes(u)) throw new Error("no"); return u;`,
    ),
  );
  sandbox.write("study.yaml", createProbeSpec({ replications: 5000 }, { mode: ["19", "20"] }));
  expect((await sandbox.runCli(...RUN_ARGUMENTS, "--workers", 1)).stdout).toContain("1 cell(s) stopped early");
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([
    { used: 4981, failed: 19, missing: 0 },
    { used: 0, failed: 20, missing: 4980 },
  ]);
  expect(sandbox.readComputedCount()).toBe(5020);
});

describe("a merge of unequal and repeated shards", () => {
  const getMerges = lazy(async () => {
    const sandbox = createSandbox({
      "study.yaml": createProbeSpec({ replications: 31, n: [5, 9] }, { mode: MODES.slice(0, 3) }),
      "probe.ts": FAILING_PLUGIN,
    });
    await sandbox.runCli("run", "study.yaml", "--out", "single");
    await sandbox.runCli("run", "study.yaml", "--shard", "1/3");
    await sandbox.runCli("run", "study.yaml", "--shard", "1/3", "--fresh");
    await sandbox.runCli("run", "study.yaml", "--shard", "3/3", "--out", "elsewhere");
    const partial = {
      result: await sandbox.runCli("merge", "study.yaml", "--from", "elsewhere"),
      summary: sandbox.readCsv("results/study/summary.csv"),
      replications: sandbox.readCsv("results/study/replications.csv"),
    };
    await sandbox.runCli("run", "study.yaml", "--shard", "2/3");
    await sandbox.runCli("merge", "study.yaml");
    return {
      partial,
      files: sandbox.takeSnapshot("results/study"),
      expectedFiles: sandbox.takeSnapshot("single/study"),
    };
  });

  test("fails as incomplete while a shard is missing", async () => {
    const { result } = (await getMerges()).partial;
    expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining("Warning: incomplete") });
  });

  test("counts the replications of a missing shard as missing", async () => {
    expect((await getMerges()).partial.summary[0]).toMatchObject({ used: 21, missing: 10 });
  });

  test("writes no replication of a missing shard", async () => {
    const { replications } = (await getMerges()).partial;
    expect(replications.filter(({ replication }) => replication % 3 === 2)).toEqual([]);
  });

  test("equals a single run once all have run", async () => {
    const { files, expectedFiles } = await getMerges();
    expect(files).toEqual(expectedFiles);
  });
});
