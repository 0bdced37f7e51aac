import { mkdirSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { createSandbox, TINY_SPEC } from "../testing/sandbox.js";

test.each([
  ["results/study/.plim-run.lock", ["run", "study.yaml", "--no-report"]],
  ["results/.store/study/folder.json.lock", ["run", "study.yaml", "--no-report"]],
  ["out/.plim-fit.lock", ["fit", "tree", "data.csv", "--y", "y", "--out", "out", "--json"]],
])("%s, left by a host whose clock is ahead, is removed with a message", async (lockPath, command) => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC, "data.csv": "x,y\n1,2\n2,3\n" });
  const tomorrow = Date.now() / 1000 + 24 * 3600;
  mkdirSync(sandbox.getPath(lockPath), { recursive: true });
  utimesSync(sandbox.getPath(lockPath), tomorrow, tomorrow);
  expect((await sandbox.runCliOrThrow(...command)).stderr).toContain(`removed the stale lock ${lockPath}`);
});
