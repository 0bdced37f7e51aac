import { statSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { EARLY_STOP } from "../model/replication-table.js";
import { GATE_PRELUDE, IS_BLOCKED, startBlockedRun } from "../testing/blocking.js";
import { CLI, createProbePlugin, createProbeSpec, createSandbox, waitUntil } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];
/** A first batch has one replication and a second at most EARLY_STOP, so both are stored before a call blocks. */
const BLOCKING_PLUGIN = createProbePlugin(
  `if (callCount++ > ${EARLY_STOP}) while (${IS_BLOCKED}); return u;`,
  "let callCount = 0;",
);

async function interruptRun(sandbox, ...argv) {
  const { child, exited } = await startBlockedRun(sandbox, 2, ...argv);
  child.kill("SIGINT");
  expect(await exited).toBe(130);
}

test("a run resumed after SIGKILL and a truncated record equals an uninterrupted run", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": BLOCKING_PLUGIN });
  const { child, exited } = await startBlockedRun(sandbox, 2);
  child.kill("SIGKILL");
  await exited;
  const file = sandbox.getPath(sandbox.listBatchFiles()[0]);
  truncateSync(file, statSync(file).size - 40);
  expect((await sandbox.runCliOrThrow(...RUN_ARGUMENTS)).stderr).toContain("cut short");
  expect(sandbox.readComputedCount()).toBeGreaterThanOrEqual(30 - EARLY_STOP);
  expect(sandbox.readComputedCount()).toBeLessThan(30);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--out", "uninterrupted");
  expect(sandbox.takeSnapshot("results/study")).toEqual(sandbox.takeSnapshot("uninterrupted/study"));
});

test("SIGINT writes the true counts, marked incomplete", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": BLOCKING_PLUGIN });
  await interruptRun(sandbox);
  const [row] = sandbox.readCsv("results/study/summary.csv");
  expect(row).toMatchObject({
    used: sandbox.readCsv("results/study/replications.csv").length,
    missing: 30 - row.used,
    note: "incomplete",
  });
  expect(JSON.parse(sandbox.read("results/study/manifest.json")).complete).toBe(false);
});

test("incomplete results are kept apart from complete ones until a run completes them", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": BLOCKING_PLUGIN });
  await interruptRun(sandbox);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const completeSummary = sandbox.read("results/study/summary.csv");
  await interruptRun(sandbox, "--replications", 90);
  expect(sandbox.read("results/study/summary.csv")).toBe(completeSummary);
  expect(sandbox.readCsv("results/study/incomplete/summary.csv")[0].note).toBe("incomplete");
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--replications", 90);
  expect(sandbox.has("results/study/incomplete")).toBe(false);
});

test("a full disk stops the run without losing results", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": createProbePlugin("return u;") });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  const before = sandbox.takeSnapshot("results/study");
  const result = sandbox.exec("sh", [
    "-c",
    'ulimit -f 40; exec "$@"',
    "sh",
    process.execPath,
    "--import",
    'data:text/javascript,process.on("SIGXFSZ", () => {})',
    CLI,
    ...RUN_ARGUMENTS,
    "--replications",
    "20000",
  ]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("Stopped, incomplete") });
  expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--replications", 20_000);
  expect(sandbox.readComputedCount()).toBeLessThan(20_000 - 30);
});

test("an edit of the spec or a plugin does not affect a running study, even when a worker is replaced", async () => {
  const source = createProbePlugin(
    "if (isGateClosed()) { while (isGateClosed()); process.exit(); } return 1;",
    GATE_PRELUDE,
  );
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": source });
  const { exited } = sandbox.start(...RUN_ARGUMENTS, "--workers", 1);
  await waitUntil(() => sandbox.has("gate"));
  sandbox.write("probe.ts", createProbePlugin("return 2;"));
  sandbox.write("study.yaml", createProbeSpec({ n: 77 }));
  sandbox.write("gate", "open");
  await exited;
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([{ n: 10, mean: 1, used: 29, failed: 1 }]);
});
