import { describe, expect, test } from "vitest";
import { PYTHON, R } from "../testing/user-studies/languages.js";
import { createProject, expectAllCloseTo, expectError, runOnce } from "../testing/user-studies/project.js";
import { testStages } from "../testing/user-studies/stage-suites.js";
import { recordRun } from "../testing/user-studies/stages.js";

describe.for([R, PYTHON])("$name", (language) => testStages(language));

const LOG_IN_R = R.formatLogStatement("setup");
const LOG_IN_PYTHON = PYTHON.formatLogStatement("setup");

/** The second run reads the setup in a process that did not compute it. */
function runTwice(files, spec) {
  const project = createProject(files, { n: undefined, ...spec });
  project.run();
  project.run({ flags: ["--replications", "12"] });
  return recordRun(project);
}

describe("an R setup", () => {
  const getRun = runOnce(() =>
    runTwice(
      {
        "data.R": `
get_shift <- function() 1
make_design <- function() {
  ${LOG_IN_R}
  counter <- new.env()
  counter$count <- 0
  list(
    density = function(x) x + get_shift(), counter = counter, frame = data.frame(x = c(2, 1)),
    spline = splines::interpSpline(1:5, (1:5) * 3)
  )
}
generate <- function(setup) data.frame(y = setup$density(1))`,
        "methods.R": `
get_shift <- function() 100
call_closure <- function(setup) list(estimate = setup$density(1))
increment <- function(setup) list(estimate = setup$counter$count <- setup$counter$count + 1)
dispatch <- function(setup) list(estimate = predict(setup$spline, 2)$y)
sort_in_place <- function(setup) {
  first <- setup$frame$x[1] + 0
  data.table::setorder(setup$frame, x)
  list(estimate = first)
}`,
      },
      {
        data: { setup: "data.R#make_design", generate: "data.R#generate" },
        methods: ["call_closure", "increment", "dispatch", "sort_in_place"].map((name) => ({
          estimate: `methods.R#${name}`,
        })),
      },
    ),
  );

  test("is stored with its closures and environments", () => {
    expect(getRun().callCounts.setup).toBe(1);
  });

  test.for([
    ["has closures that find the helpers of their own script", "call_closure", 2],
    ["has environments that each call changes on its own", "increment", 1],
    ["finds the S3 methods of a package that it only loaded", "dispatch", 6],
    ["has data frames that data.table changes for one call only", "sort_in_place", 2],
  ])("%s", ([, method, expected]) => {
    expectAllCloseTo(getRun().readValues({ method }), expected);
  });

  test("has a matrix that no call copies", () => {
    const script = `library(data.table)
make_design <- function() list(x = matrix(0, 1000, 1000), state = new.env(parent = emptyenv()))
generate <- function() list(y = 1)
locate <- function(setup) list(estimate = strtoi(substr(format(data.table::address(setup$x)), 6, 12), 16L))`;
    const project = createProject(
      { "sim.R": script },
      {
        n: undefined,
        data: { setup: "sim.R#make_design", generate: "sim.R#generate" },
        methods: [{ estimate: "sim.R#locate", reproducible: false }],
      },
    );
    project.run();
    expect(new Set(project.readValues()).size).toBe(1);
  });

  test("that a function needs, but the data lack, is an error", () => {
    const project = createProject(
      { "sim.R": "generate <- function(n) list(y = 1)\nfit <- function(data, setup) list(estimate = 1)" },
      { data: { generate: "sim.R#generate" }, methods: [{ estimate: "sim.R#fit" }] },
    );
    expectError(project.tryRun(), /fit needs setup, but its data have no setup/);
  });
});

describe("an R score in another script", () => {
  const files = {
    "fit.R": `
generate <- function() data.frame(x = 1:4, y = c(3, 5, 7, 9))
fit_line <- function(data) lm(y ~ x, data)
fit_constant <- function(data) structure(list(level = mean(data$y)), class = "constant")
predict.constant <- function(object, newdata) object$level`,
    "score.R":
      "get_point <- function() 10\nscore <- function(fit) list(estimate = predict(fit, data.frame(x = get_point())))",
  };
  const spec = {
    n: undefined,
    data: { generate: "fit.R#generate" },
    score: "score.R#score",
    methods: [{ estimate: ["fit.R#fit_line", "fit.R#fit_constant"] }],
  };
  const getRun = runOnce(() => runTwice(files, spec));

  test.for([
    ["a fitted model", "fit_line", 21],
    ["the S3 methods of the method's script", "fit_constant", 6],
  ])("gets %s", ([, method, expected]) => {
    expectAllCloseTo(getRun().readValues({ method }), expected);
  });

  test("is missed by a method that returns a fitted model without it", () => {
    const project = createProject(files, { ...spec, score: undefined });
    project.tryRun();
    expect(project.readCsv("results/study/failures.csv")[0].cause).toMatch(
      /returned a value of class lm, not named numbers.*add a score function/,
    );
  });
});

describe("a Python setup", () => {
  const METHODS = `
def read_offset(setup):
    return {"estimate": setup.get_offset()}

def increment(setup):
    setup.values[-1] += 1
    return {"estimate": setup.values[-1]}`;
  const runStudy = (extra) =>
    runTwice(
      {
        "design.py": `
from dataclasses import dataclass
import numpy as np

@dataclass
class Design:
    values: np.ndarray
    extra: object

    def get_offset(self):
        return 7

def make_design():
    ${LOG_IN_PYTHON}
    return Design(np.zeros(1_000_000), ${extra})

def generate(setup):
    return {"y": setup.values[:2]}`,
        "methods.py": METHODS,
      },
      {
        data: { setup: "design.py#make_design", generate: "design.py#generate" },
        methods: [{ estimate: ["methods.py#read_offset", "methods.py#increment"] }],
      },
    );
  const getStoredRun = runOnce(() => runStudy("None"));

  test("is stored with its class", () => {
    expect(getStoredRun().callCounts.setup).toBe(1);
  });

  describe.for([
    ["that is stored", getStoredRun],
    ["that holds a lambda", runOnce(() => runStudy("lambda: 1"))],
  ])("%s", ([, getRun]) => {
    test("keeps its methods in another script", () => {
      expectAllCloseTo(getRun().readValues({ method: "read_offset" }), 7);
    });

    test("has arrays that each call changes on its own", () => {
      expectAllCloseTo(getRun().readValues({ method: "increment" }), 1);
    });
  });
});

describe("a value with a matrix, a table and nested lists", () => {
  const SOURCES = {
    "source.R": `make <- function() list(m = matrix(1:6, 2, byrow = TRUE), t = data.frame(a = c(0.5, 1.5)), l = list(name = "ab", k = 3))
generate <- function() list(y = 1:2)`,
    "source.py": `import numpy as np, pandas as pd
def make():
    return {"m": np.arange(1, 7).reshape(2, 3), "t": pd.DataFrame({"a": [0.5, 1.5]}), "l": {"name": "ab", "k": 3}}
def generate():
    return {"y": [1, 2]}`,
    "source.ts": `export const make = ({}) => ({ m: [[1, 2, 3], [4, 5, 6]], t: { a: [0.5, 1.5] }, l: { name: "ab", k: 3 } });
export const generate = ({}) => ({ y: [1, 2] });`,
  };
  const READERS = {
    "read.R":
      "read <- function(setup) list(cell = setup$m[2, 1], column = setup$t$a[2], text = nchar(setup$l$name), number = setup$l$k)",
    "read.py":
      'def read(setup):\n    return {"cell": setup["m"][1][0], "column": setup["t"]["a"][1], "text": len(setup["l"]["name"]), "number": setup["l"]["k"]}',
    "read.ts":
      "export const read = ({ setup }) => ({ cell: setup.m[1][0], column: setup.t.a[1], text: setup.l.name.length, number: setup.l.k });",
  };
  const EXPECTED = { cell: 4, column: 1.5, text: 2, number: 3 };

  test.for(Object.keys(SOURCES))("passes from %s to every language", (source) => {
    const project = createProject(
      { ...SOURCES, ...READERS },
      {
        n: undefined,
        data: { setup: `${source}#make`, generate: `${source}#generate` },
        methods: Object.keys(READERS).map((name) => ({ name, estimate: `${name}#read` })),
        measures: Object.keys(EXPECTED),
      },
    );
    project.run();
    for (const method of Object.keys(READERS))
      for (const [measure, expected] of Object.entries(EXPECTED))
        expect(project.readSummary({ method, measure }).mean, `${measure} in ${method}`).toBe(expected);
  });
});

describe("a setup that assigns a variable outside its own frame", () => {
  const R_METHODS = "generate <- function(setup) list(y = setup)\nfit <- function(data) list(estimate = data$y)";
  const PYTHON_METHODS = 'def generate(setup): return {"y": [setup]}\ndef fit(data): return {"estimate": data["y"][0]}';

  function createSetupProject(file, code) {
    const spec = {
      n: undefined,
      truth: undefined,
      data: { setup: `${file}#make_design`, generate: `${file}#generate` },
      methods: [{ estimate: `${file}#fit` }],
      measures: ["estimate"],
    };
    return createProject({ [file]: code }, spec);
  }

  test.for([
    { file: "sim.R", code: `scale <- 1\nmake_design <- function() scale[1] <<- 2\n${R_METHODS}` },
    { file: "sim.py", code: `scale = 1\ndef make_design():\n    global scale\n    scale = 2\n${PYTHON_METHODS}` },
  ])("is an error if the variable is global in $file", ({ file, code }) => {
    const result = createSetupProject(file, code).runCommand(["run", "study.yaml", "--workers", "1"]);
    expectError(result, "make_design assigns the global variable scale");
  });

  test("is valid if a nested R function assigns a local of the setup", () => {
    const setup = "make_design <- function() { total <- 0; lapply(1:3, function(i) total <<- total + i); total }";
    const project = createSetupProject("sim.R", `${setup}\n${R_METHODS}`);
    project.run();
    expect(project.readSummary({ measure: "estimate" }).mean).toBe(6);
  });
});
