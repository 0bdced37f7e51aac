import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { createSandbox, ROOT } from "../../testing/sandbox.js";

const WORKFLOW = ".github/workflows/plim-nightly.yml";
const RENV_LOCK = '{ "R": { "Version": "4.5.1" } }';

/** Runs `plim init` in a project with these files, and returns the workflow's steps and their shell commands. */
async function initialise(files, ...words) {
  const sandbox = createSandbox(files);
  const { stdout } = await sandbox.runCliOrThrow("init", "nightly", ...words);
  const { steps } = parse(sandbox.read(WORKFLOW)).jobs.check;
  const findAction = (name) => steps.find(({ uses }) => uses?.includes(`/${name}@`));
  return { sandbox, stdout, findAction, script: steps.map(({ run }) => run ?? "").join("\n") };
}

test("a project without R or Python installs neither", async () => {
  const { findAction } = await initialise({}, "rate");
  expect(findAction("setup-r")).toBeUndefined();
  expect(findAction("setup-python")).toBeUndefined();
});

test("the generated workflow uses the Node version and the actions of plim's own", async () => {
  const { findAction } = await initialise({});
  const ownSteps = parse(readFileSync(`${ROOT}/.github/workflows/nightly.yml`, "utf8")).jobs.check.steps;
  expect(findAction("setup-node").with["node-version"]).toBe(26);
  for (const name of ["checkout", "setup-node", "upload-artifact"]) expect(ownSteps).toContainEqual(findAction(name));
});

describe("an R project", () => {
  test("with renv.lock restores it, under its version of R", async () => {
    const { findAction } = await initialise({ "renv.lock": RENV_LOCK }, "--dir", "studies");
    expect(findAction("setup-r").with["r-version"]).toBe("renv");
    expect(findAction("setup-renv").with["working-directory"]).toBe(".");
  });

  test("with renv.lock in a subdirectory restores it there", async () => {
    const { findAction } = await initialise({ "paper/renv.lock": RENV_LOCK }, "--dir", "paper/studies");
    expect(findAction("setup-r").with["r-version"]).toBe("4.5.1");
    expect(findAction("setup-renv").with["working-directory"]).toBe("paper");
  });

  test("without renv.lock installs the packages that its scripts use", async () => {
    const { findAction, script, stdout } = await initialise({}, "r");
    expect(findAction("setup-r").with["r-version"]).toBe("release");
    expect(script).toContain("renv::dependencies()");
    expect(stdout).toContain("To fix the versions, run renv::init()");
  });
});

describe("a Python project", () => {
  test.each([
    [{ "requirements.txt": "scipy", "pyproject.toml": "[tool.ruff]" }, "pip install -r requirements.txt"],
    [{ "studies/requirements.txt": "scipy" }, "cd studies\npython -m pip install -r requirements.txt"],
    [{ "pyproject.toml": "[project]" }, "uv pip install --system -r pyproject.toml"],
    [{ "pyproject.toml": "[build-system]" }, "pip install -e ."],
    [{ "pyproject.toml": "[project]", "uv.lock": "" }, "uv sync --locked"],
  ])("with %j runs %j", async (files, command) => {
    expect((await initialise(files, "--dir", "studies")).script).toContain(command);
  });

  test("takes its version from .python-version", async () => {
    const { findAction } = await initialise({ "requirements.txt": "", ".python-version": "3.13" });
    expect(findAction("setup-python").with).toEqual({ "python-version-file": ".python-version" });
  });

  test("without a list of packages is told how to create one", async () => {
    expect((await initialise({}, "python")).stdout).toContain("pip freeze > requirements.txt");
  });
});

test("the store is added to .gitignore once, after the user's patterns", async () => {
  const { sandbox } = await initialise({ ".gitignore": "node_modules\n*.log" });
  await sandbox.runCliOrThrow("init", "nightly");
  expect(sandbox.read(".gitignore")).toBe("node_modules\n*.log\n.store/\n.staging-*/\n");
});

describe("an existing workflow", () => {
  test("is updated if it is unmodified", async () => {
    const { sandbox } = await initialise({});
    await sandbox.runCliOrThrow("init", "python", "nightly");
    expect(sandbox.read(WORKFLOW)).toContain("setup-python");
  });

  test("of 0.2.0 is updated if it is unmodified", async () => {
    const oldWorkflow = readFileSync(`${ROOT}/src/testing/released/0.2.0/plim-nightly.yml`, "utf8");
    const files = { [WORKFLOW]: oldWorkflow.replace("check . ", "check 'my studies' ") };
    expect((await initialise(files, "--dir", "my studies")).findAction("setup-node").with["node-version"]).toBe(26);
  });

  test("is kept if it was edited", async () => {
    const { sandbox } = await initialise({});
    const editedWorkflow = sandbox.read(WORKFLOW).replace("180", "60");
    sandbox.write(WORKFLOW, editedWorkflow);
    expect((await sandbox.runCliOrThrow("init", "nightly")).stdout).toContain("which was edited");
    expect(sandbox.read(WORKFLOW)).toBe(editedWorkflow);
  });

  test("is kept if it checks another directory", async () => {
    const { sandbox } = await initialise({}, "--dir", "studies");
    expect((await sandbox.runCliOrThrow("init", "nightly")).stdout).toContain("checks another directory");
    expect(sandbox.read(WORKFLOW)).toContain("plim check studies ");
  });
});
