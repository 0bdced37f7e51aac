import { expect, test } from "vitest";
import { createSandbox, TINY_SPEC } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

test("two specs of the same name share an output directory only with --overwrite", async () => {
  const sandbox = createSandbox({ "a/study.yaml": TINY_SPEC, "b/study.yaml": { ...TINY_SPEC, seed: 2 } });
  await sandbox.runCliOrThrow("run", "a/study.yaml", "--no-report");
  const before = sandbox.takeSnapshot("results/study");
  expect(await sandbox.runCli("run", "b/study.yaml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--overwrite"),
  });
  expect((await sandbox.runCli("run", "a/study.yaml", "b/study.yaml", "--out", "both")).status).toBe(2);
  expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  sandbox.write("results/study/figures/mine.svg", "kept");
  await sandbox.runCliOrThrow("run", "b/study.yaml", "--no-report", "--overwrite");
  expect(sandbox.readComputedCount()).toBe(60);
  expect(sandbox.read("results/study/figures/mine.svg")).toBe("kept");
});

test("two concurrent runs give the output of a single run", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  expect(await Promise.all([sandbox.start(...RUN_ARGUMENTS).exited, sandbox.start(...RUN_ARGUMENTS).exited])).toEqual([
    0, 0,
  ]);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--out", "single");
  expect(sandbox.takeSnapshot("results/study")).toEqual(sandbox.takeSnapshot("single/study"));
});

test("a figure is removed when its values change", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  await sandbox.runCliOrThrow("run", "study.yaml");
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS);
  expect(sandbox.has("results/study/figures/psi.svg")).toBe(true);
  await sandbox.runCliOrThrow(...RUN_ARGUMENTS, "--seed", 2);
  expect(sandbox.has("results/study/figures/psi.svg")).toBe(false);
});
