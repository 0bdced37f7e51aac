import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CLI, createSandbox, TINY_SPEC } from "../../testing/sandbox.js";

const WORKFLOW = ".github/workflows/plim-nightly.yml";

test.each([
  ["Node alone", {}, ["rate"]],
  ["R and Python without lists of packages", {}, ["r", "python"]],
  ["renv and requirements", { "renv.lock": "{}", "my studies/requirements.txt": "", ".python-version": "3.14" }, []],
  ["a pyproject", { "pyproject.toml": "[project]" }, []],
  ["uv", { "my studies/uv.lock": "" }, []],
])("actionlint accepts the workflow for %s", async (_, files, kinds) => {
  const sandbox = createSandbox(files);
  await sandbox.runCliOrThrow("init", "nightly", ...kinds, "--dir", "my studies");
  expect(sandbox.exec("actionlint", [WORKFLOW])).toEqual({ status: 0, stdout: "", stderr: "" });
});

describe("the workflow's summary", () => {
  /** Runs the steps whose names match `stepName` as the runner does, and returns their exit statuses and the summary. */
  async function runSteps(sandbox, stepName) {
    await sandbox.runCliOrThrow("init", "nightly");
    sandbox.write("bin/npx", `#!/bin/sh\nshift 3\nexec '${process.execPath}' '${CLI}' "$@"\n`);
    chmodSync(sandbox.getPath("bin/npx"), 0o755);
    const environment = { PATH: `${sandbox.getPath("bin")}:${process.env.PATH}`, GITHUB_STEP_SUMMARY: "summary.md" };
    const steps = parse(sandbox.read(WORKFLOW)).jobs.check.steps.filter(({ name = "" }) => stepName.test(name));
    const statuses = steps.map(({ run }) => sandbox.exec("bash", ["-ec", run], environment).status);
    return { statuses, summary: sandbox.read("summary.md") };
  }

  test("gives the error of a check that cannot start", async () => {
    const sandbox = createSandbox({ "study.yaml": { ...TINY_SPEC, sede: 1 } });
    const { statuses, summary } = await runSteps(sandbox, /^(Compare|Summarise)/);
    expect(statuses).toEqual([2, 0]);
    expect(summary).toMatch(/^## plim check did not finish\n\n {4}study.yaml:.*unknown key "sede"/);
  });

  test("is plim's own for a check that finishes and fails", async () => {
    const { statuses, summary } = await runSteps(createSandbox({ "study.yaml": TINY_SPEC }), /^(Compare|Summarise)/);
    expect(statuses).toEqual([1, 0]);
    expect(summary.match(/^## .*/gm)).toEqual(["## plim check: 1 of 1 failed"]);
  });

  test("says that the installation failed if the check never ran", async () => {
    expect((await runSteps(createSandbox(), /^Summarise/)).summary).toContain("The installation failed");
  });
});
