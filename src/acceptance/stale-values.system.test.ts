import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";
import {
  createDependencyProject,
  type Dependency,
  expectOffset,
  REPLICATION_COUNT,
} from "../testing/user-studies/dependencies.js";
import { type Language, PYTHON, R } from "../testing/user-studies/languages.js";
import {
  expectError,
  expectSuccess,
  installRPackage,
  type Project,
  PYTHON as PYTHON_COMMAND,
} from "../testing/user-studies/project.js";
import { expectRule, testDependencies } from "../testing/user-studies/suites.js";

describe.for([R, PYTHON])("$name", (language) => testDependencies(language));

interface ExternalInput extends Dependency {
  label: string;
  language: Language;
  /** Creates or replaces the input. No script changes. */
  writeOffset(project: Project, offset: number): void;
  /** The invalidation rule that must fire, and what its line names. */
  rule?: [string, string];
}

function compileLibrary(project: Project, offset: number): void {
  project.write("offset.c", `void get_offset(double *offset) { *offset = ${offset}; }\n`);
  expectSuccess(project.exec("cc", ["-shared", "-fPIC", "-o", "offset.so", "offset.c"]));
}

function writeDatabase(project: Project, offset: number): void {
  const statements = `drop table if exists constants; create table constants as select ${offset} as value`;
  const program = `import sqlite3; sqlite3.connect("constants.sqlite").executescript("${statements}")`;
  expectSuccess(project.exec(PYTHON_COMMAND, ["-c", program]));
}

/** Installs the package `offsets` from outside the project as `pip install -e` does, and imports it to fill __pycache__. */
function installEditablePackage(project: Project, offset: number): void {
  project.environment.PYTHONUSERBASE ??= createSandbox().dir;
  const userBase = project.environment.PYTHONUSERBASE;
  project.environment.PYTHONDONTWRITEBYTECODE = undefined;
  const userSite = project.exec(PYTHON_COMMAND, ["-m", "site", "--user-site"], project.environment).stdout.trim();
  const checkout = join(userBase, "checkout");
  for (const directory of [userSite, join(checkout, "offsets")]) mkdirSync(directory, { recursive: true });
  writeFileSync(join(userSite, "offsets.pth"), `${checkout}\n`);
  writeFileSync(join(checkout, "offsets/__init__.py"), `def get_offset():\n    return ${offset}\n`);
  expect(project.evaluateInPython("import offsets", "offsets.get_offset()")).toBe(offset);
}

const EXTERNAL_INPUTS: ExternalInput[] = [
  {
    label: "an R package that is reinstalled at the same version",
    language: R,
    expression: "offsets::get_offset()",
    writeOffset(project, offset) {
      project.environment.R_LIBS = project.getPath("library");
      installRPackage(project, "library", "1.0", offset);
    },
    rule: ["package-changed", "offsets"],
  },
  {
    label: "a library behind dyn.load",
    language: R,
    imports: 'dyn.load(paste0("offset", .Platform$dynlib.ext))',
    expression: '.C("get_offset", 0)[[1]]',
    writeOffset: compileLibrary,
    rule: ["file-changed", "offset.so"],
  },
  {
    label: "a sqlite file that R reads",
    language: R,
    definitions: `query_offset <- function() {
  connection <- DBI::dbConnect(RSQLite::SQLite(), "constants.sqlite")
  on.exit(DBI::dbDisconnect(connection))
  DBI::dbGetQuery(connection, "select value from constants")$value
}`,
    expression: "query_offset()",
    writeOffset: writeDatabase,
  },
  {
    label: "a CSV file that fread reads under a built name",
    language: R,
    expression: 'data.table::fread(sprintf("offset-%d.csv", n))$offset',
    writeOffset: (project, offset) => project.write("offset-8.csv", `offset\n${offset}\n`),
  },
  {
    label: "an editable Python package with a __pycache__",
    language: PYTHON,
    imports: "import offsets",
    expression: "offsets.get_offset()",
    writeOffset: installEditablePackage,
  },
  {
    label: "a library behind ctypes",
    language: PYTHON,
    imports: 'import ctypes\nlibrary = ctypes.CDLL("./offset.so")',
    definitions: `def call_library():
    offset = ctypes.c_double()
    library.get_offset(ctypes.byref(offset))
    return offset.value`,
    expression: "call_library()",
    writeOffset: compileLibrary,
  },
  {
    label: "a CSV file that polars reads",
    language: PYTHON,
    imports: "import polars as pl",
    expression: 'pl.read_csv("offset.csv")["offset"][0]',
    writeOffset: (project, offset) => project.write("offset.csv", `offset\n${offset}\n`),
    rule: ["file-changed", "offset.csv"],
  },
  {
    label: "a sqlite file that Python reads",
    language: PYTHON,
    imports: "import sqlite3",
    expression: 'sqlite3.connect("constants.sqlite").execute("select value from constants").fetchone()[0]',
    writeOffset: writeDatabase,
  },
];

test.for(EXTERNAL_INPUTS)("old and new values are not mixed after a change to $label", (input) => {
  const project = createDependencyProject(input.language, { fit: input });
  input.writeOffset(project, 2);
  project.run();
  // Python validates a cached module by its size and its time in whole seconds, so the size differs.
  input.writeOffset(project, 50);
  project.writeSpec({ replications: REPLICATION_COUNT + 20 });
  const { stdout, stderr } = project.run();
  expectOffset(project.readReplications(), "fit", 50);
  if (input.rule) expectRule(stdout + stderr, ...input.rule);
});

test.for([
  {
    language: R,
    imports: 'source("shared.R")',
    files: { "shared.R": 'offset <- read.csv("offset.csv")$offset\n' },
  },
  {
    language: PYTHON,
    imports: "from shared import offset",
    files: { "shared.py": 'import numpy as np\noffset = float(np.loadtxt("offset.csv", skiprows=1))\n' },
  },
])("a file that a shared $language.name helper reads recomputes both scripts", ({ language, imports, files }) => {
  const { extension } = language;
  const project = createDependencyProject(language, { fit: { imports, files, expression: "offset" } });
  project.write(`copy.${extension}`, project.read(`study.${extension}`));
  const methods = ["study", "copy"].map((name) => ({ name, estimate: `${name}.${extension}#fit` }));
  project.writeSpec({ methods });
  for (const offset of [2, 5]) {
    project.write("offset.csv", `offset\n${offset}\n`);
    project.run();
  }
  for (const { name } of methods) expectOffset(project.readReplications(), name, 5);
});

test("a new top-level function that shadows one of base R is recomputed", () => {
  const project = createDependencyProject(R, { fit: { expression: "median(c(1, 2, 12))" } });
  project.run();
  project.write("study.R", `${project.read("study.R")}median <- function(x) mean(x)\n`);
  project.run();
  expectOffset(project.readReplications(), "fit", 5);
});

test("merge --from fails with the name of a package whose version differs between shards", () => {
  const project = createDependencyProject(R, { fit: { imports: "library(offsets)", expression: "get_offset()" } });
  project.environment.R_LIBS = project.getPath("library");
  for (const shard of [1, 2]) {
    installRPackage(project, "library", `${shard}.0`, shard);
    project.run({ out: `shard${shard}`, flags: ["--shard", `${shard}/2`] });
  }
  expectError(project.tryMerge("--from", "shard1", "shard2"), "offsets");
});
