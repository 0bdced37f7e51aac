import { expect, test } from "vitest";
import { createSandbox, TINY_SPEC } from "../testing/sandbox.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];

const runWithMemory = (megabytes) =>
  createSandbox({ "study.yaml": TINY_SPEC }).runCliWithEnv(
    { SLURM_MEM_PER_NODE: megabytes },
    ...RUN_ARGUMENTS,
    "--workers",
    4,
  );

test("a study is rejected if one worker exceeds the available memory", async () => {
  expect(await runWithMemory("100")).toMatchObject({ status: 2, stderr: expect.stringContaining("of memory") });
});

test("the available memory limits the worker count", async () => {
  expect(await runWithMemory("280")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("running 2 worker(s), not 4"),
  });
});
