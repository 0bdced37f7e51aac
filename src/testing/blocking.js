import { vi } from "vitest";
import { waitUntil } from "./sandbox.js";

// These let a test block a plugin's calls, through inputs that plim does not record as dependencies.

/** An expression for a plugin. plim does not record a variable that is read from a copy of the environment. */
export const IS_BLOCKED = "({ ...process.env }).BLOCK";

/** Starts a run in which IS_BLOCKED is true, and returns when it has stored `batchCount` batches. */
export async function startBlockedRun(sandbox, batchCount, ...argv) {
  const fileCount = sandbox.listBatchFiles().length;
  vi.stubEnv("BLOCK", "1");
  const run = sandbox.start("run", "study.yaml", "--no-report", "--workers", 1, ...argv);
  vi.stubEnv("BLOCK", undefined);
  // The first line is a header.
  const countBatches = () => sandbox.read(sandbox.listBatchFiles().at(-1)).trim().split("\n").length - 1;
  await waitUntil(() => sandbox.listBatchFiles().length > fileCount && countBatches() >= batchCount);
  return run;
}

/** A plugin's prelude. `isGateClosed()` creates the file `gate`, and is true until the test writes to that file. */
export const GATE_PRELUDE = `import { appendFileSync, statSync } from "node:fs";
function isGateClosed() {
  appendFileSync("gate", "");
  return statSync("gate").size === 0;
}`;
