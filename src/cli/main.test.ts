import { describe, expect, test } from "vitest";
import { runInProcess } from "../testing/in-process.js";
import { createProbePlugin, createProbeSpec, createSandbox, TINY_SPEC } from "../testing/sandbox.js";

const RUN = ["run", "study.yaml", "--no-report"];

test("--help is written to the injected stdout", async () => {
  expect(await runInProcess(["--help"], {})).toEqual({
    status: 0,
    stdout: expect.stringContaining("Usage: plim"),
    stderr: "",
  });
});

test("an invalid option of a subcommand is reported on the injected stderr, with status 2", async () => {
  expect(await runInProcess(["fit", "tree", "data.csv", "--y", "y", "--seed", "0.5"], {})).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("It must be an integer from"),
  });
});

test("the working directory is restored after a command that fails", async () => {
  const directory = process.cwd();
  expect((await createSandbox().runCli("run", "absent.yaml")).status).toBe(2);
  expect(process.cwd()).toBe(directory);
});

describe("an injected environment variable", () => {
  const files = {
    "study.yaml": createProbeSpec(),
    "probe.ts": createProbePlugin("return Number(process.env.PROBE_SCORE);"),
  };

  test("is visible to users' code in a worker", async () => {
    const sandbox = createSandbox(files);
    await sandbox.runCliWithEnv({ PROBE_SCORE: "7" }, ...RUN);
    expect(sandbox.readCsv("results/study/summary.csv")[0].mean).toBe(7);
  });

  test("is removed afterwards", async () => {
    await createSandbox().runCliWithEnv({ PROBE_SCORE: "7" }, "--version");
    expect(process.env).not.toHaveProperty("PROBE_SCORE");
  });
});

test("an injected signal interrupts a run, with status 130", async () => {
  const io = { cwd: createSandbox({ "study.yaml": TINY_SPEC }).dir, getAbortSignal: () => AbortSignal.abort() };
  expect(await runInProcess(RUN, io)).toMatchObject({ status: 130, stderr: expect.stringContaining("Interrupted") });
});

test("an injected catalog reaches the workers", async () => {
  const sandbox = createSandbox({ "study.yaml": TINY_SPEC });
  await sandbox.runCliWithCatalog('editMeasure(catalog, "rate-function", "psi", () => ({ value: () => 7 }));', ...RUN);
  expect(sandbox.readCsv("results/study/summary.csv").find(({ measure }) => measure === "psi").mean).toBe(7);
});

describe("a sandbox whose command was not awaited", () => {
  test.each([
    ["a field of the result is read", (_, command) => command.stderr],
    ["a file is read", (sandbox) => sandbox.has("results")],
    ["another command starts", (sandbox) => sandbox.runCli("--version")],
  ])("throws when %s", async (_, useSandbox) => {
    const sandbox = createSandbox();
    const command = sandbox.runCli("--version");
    expect(() => useSandbox(sandbox, command)).toThrow("await is missing");
    await command;
  });
});
