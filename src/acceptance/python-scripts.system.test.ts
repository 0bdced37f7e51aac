import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  createProject,
  expectAllCloseTo,
  expectError,
  expectSuccess,
  type Files,
  PYTHON,
  runOnce,
  type Spec,
  selectValues,
} from "../testing/user-studies/project.js";

const GENERATOR = "export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, () => random()) });\n";

function createScriptProject(files: Files, references: string[], overrides: Spec = {}) {
  const methods = references.map((estimate) => ({ estimate }));
  const spec = { data: { generate: "generator.ts#generate" }, methods, ...overrides };
  return createProject({ "generator.ts": GENERATOR, ...files }, spec);
}

test("scipy and pandas load from PYTHONPATH, as cluster modules supply them", () => {
  const script = `import pandas as pd
from scipy import special

def fit(data):
    return {"estimate": pd.Series([special.gamma(4)]).sum()}
`;
  const project = createScriptProject({ "study.py": script }, ["study.py#fit"]);
  const printSitePackages = "import sysconfig; print(sysconfig.get_path('platlib'))";
  const sitePackages = expectSuccess(project.exec(PYTHON, ["-c", printSitePackages])).stdout.trim();
  mkdirSync(project.getPath("modules"));
  for (const name of ["scipy", "pandas"]) symlinkSync(join(sitePackages, name), project.getPath(`modules/${name}`));
  project.run({ env: { PYTHONPATH: project.getPath("modules") } });
  expectAllCloseTo(project.readValues(), 6);
});

describe("a script that plain Python imports", () => {
  const files = {
    "study.py": `from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import notapackage

try:
    import notapackage as accelerator
except ImportError:
    accelerator = None

def annotated(data: notapackage.Frame) -> dict:
    return {"estimate": 1}

def optional_import(data):
    return {"estimate": 1 if accelerator is None else 2}

def unreached_import(data):
    if len(data["y"]) > 1000:
        import notapackage
    return {"estimate": 1}

if __name__ == "__main__":
    raise SystemExit("the main block ran")
`,
    "package/__init__.py": "",
    "package/utils.py": "ONE = 1\n",
    "package/methods.py": 'from .utils import ONE\n\ndef relative_import(data):\n    return {"estimate": ONE}\n',
    "src/estimators/__init__.py": "",
    "src/estimators/utils.py": "ONE = 1\n",
    "src/estimators/methods.py":
      'from estimators.utils import ONE\n\ndef src_layout(data):\n    return {"estimate": ONE}\n',
  };
  const REFERENCES = [
    "study.py#annotated",
    "study.py#optional_import",
    "study.py#unreached_import",
    "package/methods.py#relative_import",
    "src/estimators/methods.py#src_layout",
  ];
  const getReplications = runOnce(() => {
    const project = createScriptProject(files, REFERENCES);
    project.run();
    return project.readReplications();
  });

  test.for(REFERENCES)("runs as %s", (reference) => {
    expectAllCloseTo(selectValues(getReplications(), { method: reference.split("#")[1] }), 1);
  });
});

test("a package that is not installed is an error when a call imports it", () => {
  const files = { "study.py": "def fit(data):\n    import notapackage\n" };
  expectError(createScriptProject(files, ["study.py#fit"]).tryRun(), "notapackage", /\bfit\b/);
});

test("a sweep of n is an error if the functions take only **kwargs", () => {
  const files = { "study.py": 'def generate(**kwargs):\n    return {"estimate": 1}\n' };
  const overrides = { n: [10, 20], data: { generate: "study.py#generate" } };
  expectError(createScriptProject(files, ["study.py#generate"], overrides).tryRun(), "n has several values");
});

describe("a method that starts other processes or reads stdin", () => {
  const script = `import multiprocessing
import os
import sys

def get_first(data):
    return {"estimate": data["y"][0]}

def double(value):
    return 2 * value

def use_pool(data, start_method):
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        return {"estimate": pool.map(double, data["y"])[0] / 2}

def use_fork_pool(data):
    return use_pool(data, "fork")

def use_forkserver_pool(data):
    return use_pool(data, "forkserver")

def use_spawn_pool(data):
    return use_pool(data, "spawn")

def exit_in_child(data):
    pid = os.fork()
    if pid == 0:
        sys.exit(0)
    os.waitpid(pid, 0)
    return get_first(data)

def read_stdin(data):
    return {"estimate": data["y"][0] + len(sys.stdin.read())}
`;
  const METHODS = ["use_fork_pool", "use_forkserver_pool", "use_spawn_pool", "exit_in_child", "read_stdin"];
  const getReplications = runOnce(() => {
    const references = [...METHODS, "get_first"].map((name) => `study.py#${name}`);
    const project = createScriptProject({ "study.py": script }, references, { replications: 2, time_limit: 20 });
    project.run();
    return project.readReplications();
  });

  test.for(METHODS)("%s returns its own replication's value", (method) => {
    const expected = selectValues(getReplications(), { method: "get_first" });
    expect(selectValues(getReplications(), { method })).toEqual(expected);
  });
});
