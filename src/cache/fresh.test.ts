import { expect, test } from "vitest";
import { EARLY_STOP } from "../model/replication-table.js";
import { IS_BLOCKED, startBlockedRun } from "../testing/blocking.js";
import { readValues } from "../testing/replication-values.js";
import { createProbePlugin, createProbeSpec, createSandbox } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

test("after an interrupted --fresh, only new values are used", async () => {
  // The value depends on no recorded input, and only at the larger n, so nothing but --fresh invalidates it.
  // The first two batches of the two cells are stored before a call blocks.
  const body = `if (callCount++ >= ${2 * EARLY_STOP}) while (${IS_BLOCKED}); return n > 5 ? +!{ ...process.env }.IS_OLD : u;`;
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ n: [5, 10] }),
    "probe.ts": createProbePlugin(body, "let callCount = 0;"),
  });
  await sandbox.runCliWithEnv({ IS_OLD: "1" }, ...RUN_ARGUMENTS);
  expect(readValues(sandbox, { n: 10 })).toEqual(new Array(30).fill(0));
  const { child, exited } = await startBlockedRun(sandbox, 2, "--fresh");
  child.kill("SIGKILL");
  await exited;
  const { stderr } = await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(stderr).not.toContain("value-differs");
  expect(readValues(sandbox, { n: 10 })).toEqual(new Array(30).fill(1));
  expect(sandbox.readComputedCount()).toBeLessThan(60);
});

test("--fresh invalidates only its own shard, replications and cells", async () => {
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ n: [5, 10] }),
    "probe.ts": createProbePlugin("return u;"),
  });
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  sandbox.write("study.yaml", createProbeSpec({ n: 5 }));
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--fresh", "--replications", 8, "--shard", "1/2");
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--fresh", "--replications", 8, "--shard", "2/2");
  sandbox.write("study.yaml", createProbeSpec({ n: [5, 10] }));
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(0);
  expect((await sandbox.runCliOrThrow("prune", "study.yaml")).stdout).toContain(
    "dropped 8 stored value(s), keeping 60",
  );
});
