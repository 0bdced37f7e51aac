import { expect, test } from "vitest";
import { createSandbox } from "../../testing/sandbox.js";

test("init writes four specs that run with Node alone", async () => {
  const sandbox = createSandbox();
  await sandbox.runCliOrThrow("init");
  const { stdout } = await sandbox.runCliOrThrow("run", ".", "--replications", 2, "--no-report");
  expect(stdout.match(/Results are in/g)).toHaveLength(4);
});

test("init does not overwrite an existing file", async () => {
  const sandbox = createSandbox({ "tree.yaml": "edited" });
  expect(await sandbox.runCli("init", "tree")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("already exists"),
  });
  expect(sandbox.read("tree.yaml")).toBe("edited");
});
