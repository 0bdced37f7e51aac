import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { GATE_PRELUDE, IS_BLOCKED } from "../testing/blocking.js";
import { readValues } from "../testing/replication-values.js";
import { createProbePlugin, createProbeSpec, createSandbox, waitUntil } from "../testing/sandbox.js";

// Each of these tests waits for several seconds.

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

/** Runs a study in which some replications hang, and the same replications of another cell exit. */
async function runWithTimeoutsAndCrashes() {
  const source = createProbePlugin(
    `if (u < 0.12 && mode === "exit") process.exit(3); while (u < 0.12 && mode === "hang" && ${IS_BLOCKED}); return u;`,
  );
  const study = createProbeSpec({ time_limit: 1 }, { mode: ["plain", "hang", "exit"] });
  const sandbox = createSandbox({ "study.yaml": study, "probe.ts": source });
  const result = await sandbox.runCliWithEnv({ BLOCK: "1" }, ...RUN_ARGUMENTS);
  const failureCount = readValues(sandbox, { mode: "plain" }).filter((value) => value < 0.12).length;
  expect(failureCount).toBeGreaterThan(0);
  return { sandbox, result, failureCount };
}

test("a timeout or a crash fails only its own replication", async () => {
  const { sandbox, result, failureCount } = await runWithTimeoutsAndCrashes();
  expect(result.status).toBe(1);
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([
    { mode: "plain", used: 30, failed: 0 },
    { mode: "hang", used: 30 - failureCount, failed: failureCount },
    { mode: "exit", used: 30 - failureCount, failed: failureCount },
  ]);
  expect(result.stdout).toMatch(/time limit of 1 s\n {2}plim replay[\s\S]*worker died.*\n {2}plim replay/);
});

test("timeouts are retried only when the time limit is raised", async () => {
  const { sandbox, failureCount } = await runWithTimeoutsAndCrashes();
  await sandbox.runCli(...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(0);
  await sandbox.runCli(...RUN_ARGUMENTS, "--time-limit", 2);
  expect(sandbox.readComputedCount()).toBe(failureCount);
  expect(sandbox.readCsv("results/study/summary.csv")[1]).toMatchObject({ used: 30, failed: 0 });
});

test.each([
  ["timeout", "while (true);"],
  ["crash", "process.exit(3);"],
])("a %s is retried after an edit to a helper of the function", async (_, statement) => {
  const createScript = (helperBody) => `function helper() { ${helperBody} }
export const generate = ({ random }) => ({ y: [random()] });
export function fit({ data }) { helper(); return { estimate: data.y[0] }; }`;
  const study = {
    replications: 2,
    n: 1,
    time_limit: 1,
    data: { generate: "own.ts#generate" },
    methods: [{ estimate: "own.ts#fit", measures: "estimate" }],
  };
  const sandbox = createSandbox({ "study.yaml": study, "own.ts": createScript(statement) });
  await sandbox.runCli(...RUN_ARGUMENTS);
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([{ used: 0, failed: 2 }]);
  sandbox.write("own.ts", createScript(""));
  await sandbox.runCli(...RUN_ARGUMENTS);
  expect(sandbox.readCsv("results/study/summary.csv")).toMatchObject([{ used: 2, failed: 0 }]);
});

test("a run that is suspended for longer than its time limit has no timeout", async () => {
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ replications: 1, time_limit: 2 }),
    "probe.ts": createProbePlugin("while (isGateClosed()); return u;", GATE_PRELUDE),
  });
  const { child, exited } = sandbox.start(...RUN_ARGUMENTS);
  await waitUntil(() => sandbox.has("gate"));
  await sleep(300);
  child.kill("SIGSTOP");
  await sleep(2500);
  child.kill("SIGCONT");
  await sleep(300);
  sandbox.write("gate", "open");
  expect(await exited).toBe(0);
});

test("a long run names its costliest cell", async () => {
  const source = createProbePlugin("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, n); return u;");
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ replications: 6, n: [1, 900] }),
    "probe.ts": source,
  });
  const { stdout } = await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--workers", 3);
  expect(stdout).toMatch(/The costliest cells.*\n {2}[\d.]+ s: method = probe, n = 900\n/);
});
