import { describe, expect, test } from "vitest";
import {
  createProject,
  expectAllCloseTo,
  expectError,
  type Files,
  installRPackage,
  runOnce,
  type Spec,
  selectValues,
} from "../testing/user-studies/project.js";

const GENERATOR = "generate <- function(n) data.frame(y = runif(n))\n";

function createScriptProject(script: string, overrides: Spec = {}, files: Files = {}, specFile?: string) {
  const spec = { data: { generate: "study.R#generate" }, methods: [{ estimate: "study.R#fit" }], ...overrides };
  return createProject({ "study.R": GENERATOR + script, ...files }, spec, specFile);
}

describe("a function with the arguments sigma and ...", () => {
  const SCRIPT = "fit <- function(data, sigma = 1, ...) list(estimate = sigma + sum(...))\n";

  test("refuses the setting s, which R would match to sigma", () => {
    const project = createScriptProject(SCRIPT, { methods: [{ estimate: "study.R#fit", s: 5 }] });
    expectError(project.tryRun(), /\bfit\b/, /\bs\b/, "sigma");
  });

  test("receives the setting s in ... if sigma is given too", () => {
    const project = createScriptProject(SCRIPT, { methods: [{ estimate: "study.R#fit", s: 5, sigma: 2 }] });
    project.run();
    expectAllCloseTo(project.readValues(), 7);
  });
});

test("a sweep of n is an error if the generator takes only ...", () => {
  const script = "generate <- function(...) data.frame(y = 1)\nfit <- function(data, ...) list(estimate = 1)\n";
  expectError(createScriptProject(script, { n: [10, 20] }).tryRun(), "n has several values");
});

describe("with no locale, as under cron", () => {
  const files = {
    "arms.csv": "arm\ntraité\n",
    "study.ts": 'export const generate = ({ n }) => ({ arm: ["traité"], y: [n] });\n',
  };
  const script = `generate <- function(n) data.frame(arm = "traité")
compare_column <- function(data) list(estimate = data$arm == "traité")
compare_setting <- function(data, label) list(estimate = label == "traité")
compare_file <- function(data) list(estimate = read.csv("arms.csv")$arm == "traité")
`;
  const getReplications = runOnce(() => {
    const methods = [
      { name: "a column from R", estimate: "study.R#compare_column" },
      { name: "a column from TypeScript", estimate: "study.R#compare_column", data: { generate: "study.ts#generate" } },
      { name: "a setting", estimate: "study.R#compare_setting", label: "traité" },
      { name: "a file", estimate: "study.R#compare_file" },
    ];
    const project = createScriptProject(script, { methods }, files);
    Object.assign(project.environment, {
      LANG: undefined,
      LANGUAGE: undefined,
      LC_ALL: undefined,
      LC_CTYPE: undefined,
    });
    expect(project.evaluateInR("study.R", "compare_file(NULL)$estimate")).toBe(1);
    project.run();
    return project.readReplications();
  });

  test.for(["a column from R", "a column from TypeScript", "a setting", "a file"])(
    "accented text in a script equals the same text in %s",
    (method) => expectAllCloseTo(selectValues(getReplications(), { method }), 1),
  );
});

test("a spec in a subdirectory uses the library that the project's .Rprofile activates", () => {
  const files = {
    ".Rprofile": 'source("renv/activate.R")\n',
    "renv/activate.R": '.libPaths(c(file.path(getwd(), "renv/library"), .libPaths()))\n',
    "simulations/study.R": `${GENERATOR}fit <- function(data) list(estimate = offsets::get_offset())\n`,
  };
  const project = createScriptProject("", {}, files, "simulations/study.yaml");
  installRPackage(project, "system-library", "1.0", 1);
  installRPackage(project, "renv/library", "2.0", 2);
  project.environment.R_LIBS = project.getPath("system-library");
  expect(project.evaluateInR("simulations/study.R", "fit(NULL)$estimate")).toBe(2);
  project.run();
  expectAllCloseTo(project.readValues(), 2);
});

test("source(chdir = TRUE) reads and sources the files beside the sourced script", () => {
  const files = {
    "lib/a.R": 'source("b.R")\nfrom_file <- scan("constant.txt", quiet = TRUE)\n',
    "lib/b.R": "from_script <- 20\n",
    "lib/constant.txt": "2\n",
    "b.R": "from_script <- 10\n",
    "constant.txt": "1\n",
  };
  const script = `source("lib/a.R", chdir = TRUE)
fit <- function(data) list(estimate = from_script + from_file + 100 * scan("constant.txt", quiet = TRUE))
`;
  const project = createScriptProject(script, {}, files);
  project.run();
  expectAllCloseTo(project.readValues(), project.evaluateInR("study.R", "fit(NULL)$estimate"));
});

test('readLines("stdin") finds the end of the file', () => {
  const script = 'fit <- function(data) list(estimate = length(readLines("stdin")))\n';
  const project = createScriptProject(script, { replications: 1, time_limit: 10 });
  project.run();
  expect(project.readValues()).toEqual([0]);
});

describe("a package that is not installed", () => {
  const SCRIPT = `fit <- function(data, use_package) {
  list(estimate = if (use_package) notapackage::fit(data) else 1)
}
`;

  test("does no harm in a branch that no call reaches", () => {
    const project = createScriptProject(SCRIPT, { methods: [{ estimate: "study.R#fit", use_package: false }] });
    project.run();
    expectAllCloseTo(project.readValues(), 1);
  });

  test("is an error when a call reaches it", () => {
    const project = createScriptProject(SCRIPT, { methods: [{ estimate: "study.R#fit", use_package: true }] });
    expectError(project.tryRun(), "notapackage", /\bfit\b/);
  });
});
