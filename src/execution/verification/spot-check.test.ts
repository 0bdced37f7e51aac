import { expect, test } from "vitest";
import { readValues } from "../../testing/replication-values.js";
import { createProbePlugin, createProbeSpec, createSandbox } from "../../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

// A variable that is read from a copy of the environment is not recorded.
const SCALED_PLUGIN = createProbePlugin("return u * Number({ ...process.env }.SCALE);");

test("the spot check invalidates all values after an unrecorded change", async () => {
  const sandbox = createSandbox({ "study.yaml": createProbeSpec(), "probe.ts": SCALED_PLUGIN });
  await sandbox.runCliWithEnv({ SCALE: "1" }, ...RUN_ARGUMENTS);
  const originalValues = readValues(sandbox);
  const storeFiles = sandbox.list("results/.store");
  expect((await sandbox.runCliWithEnv({ SCALE: "2" }, "run", "study.yaml", "--dry-run")).stdout).toContain(
    "0 of 30 replications",
  );
  expect(sandbox.list("results/.store")).toEqual(storeFiles);
  expect((await sandbox.runCliWithEnv({ SCALE: "2" }, ...RUN_ARGUMENTS, "--replications", 10)).stderr).toContain(
    "came out differently",
  );
  await sandbox.runCliWithEnv({ SCALE: "2" }, ...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(20);
  expect(readValues(sandbox)).toEqual(originalValues.map((value) => 2 * value));
});

test("the spot check covers cells that a different run stored", async () => {
  const sandbox = createSandbox({ "probe.ts": SCALED_PLUGIN });
  for (const [SCALE, n] of [
    ["1", 20],
    ["2", 10],
    ["2", [10, 20]],
  ]) {
    sandbox.write("study.yaml", createProbeSpec({ n }));
    await sandbox.runCliWithEnv({ SCALE }, ...RUN_ARGUMENTS);
  }
  expect(readValues(sandbox).slice(30)).toEqual(readValues(sandbox).slice(0, 30));
});

test("the spot check compares more replications if the values are integers", async () => {
  const sandbox = createSandbox({
    "study.yaml": createProbeSpec({ replications: 100 }),
    "probe.ts": createProbePlugin("return +(u < Number({ ...process.env }.PROBABILITY));"),
  });
  for (const PROBABILITY of ["0.05", "0.6"]) await sandbox.runCliWithEnv({ PROBABILITY }, ...RUN_ARGUMENTS);
  expect(sandbox.readComputedCount()).toBe(100);
});
