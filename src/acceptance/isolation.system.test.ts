import { describe, expect, test } from "vitest";
import {
  createProject,
  expectAllCloseTo,
  expectDistinct,
  runOnce,
  selectValues,
} from "../testing/user-studies/project.js";

describe("a method that modifies its data in place", () => {
  const R_SCRIPT = `library(data.table)
draw_table <- function(n) {
  y <- runif(n)
  data.frame(y = y, backup = y + 0)
}
generate_frame <- function(n) draw_table(n)
generate_table <- function(n) as.data.table(draw_table(n))
generate_list <- function(n) list(table = as.data.table(draw_table(n)))
generate_environment <- function(n) list2env(generate_list(n))

get_table <- function(data) if (is.data.frame(data)) data else data$table
measure_change <- function(data) list(estimate = sum(abs(get_table(data)$y - get_table(data)$backup)))
cap <- function(data) {
  table <- get_table(data)
  setDT(table)
  table[y > 0.1, y := 0.1]
  list(estimate = max(table$y))
}
`;
  const PYTHON_SCRIPT = `import numpy as np

def generate_arrays(n, rng):
    y = rng.random(n)
    return {"y": y, "backup": y.copy()}

def generate_nested(n, rng):
    return {"table": generate_arrays(n, rng)}

def measure_change(data):
    table = data.get("table", data)
    return {"estimate": np.abs(table["y"] - table["backup"]).sum()}

def cap(data):
    y = data.get("table", data)["y"]
    np.minimum(y, 0.1, out=y)
    return {"estimate": y.max()}
`;

  describe.for([
    { file: "study.R", script: R_SCRIPT, shapes: ["frame", "table", "list", "environment"] },
    { file: "study.py", script: PYTHON_SCRIPT, shapes: ["arrays", "nested"] },
  ])("in $file", ({ file, script, shapes }) => {
    const getReplications = runOnce(() => {
      const data = shapes.map((name) => ({ name, generate: `${file}#generate_${name}` }));
      const methods = [
        { name: "before", estimate: `${file}#measure_change` },
        { estimate: `${file}#cap` },
        { name: "later", estimate: `${file}#measure_change` },
      ];
      const project = createProject({ [file]: script }, { data, methods });
      project.run();
      return project.readReplications();
    });

    test.for(shapes)("changes only its own copy of the %s", (model) => {
      expectAllCloseTo(selectValues(getReplications(), { model, method: "cap" }), 0.1);
      expectAllCloseTo(selectValues(getReplications(), { model, method: "before" }), 0);
      expectAllCloseTo(selectValues(getReplications(), { model, method: "later" }), 0);
    });
  });
});

test.for([
  {
    file: "study.R",
    script: `library(data.table)
design <- data.table(x = 1:4)
generate_in_place <- function(n) design[, y := runif(.N)]
generate_anew <- function(n) data.table(x = 1:4, y = runif(4))
get_first <- function(data) list(estimate = data$y[1])
`,
  },
  {
    file: "study.py",
    script: `import numpy as np
buffer = {"y": np.empty(4)}

def generate_in_place(n, rng):
    rng.random(out=buffer["y"])
    return buffer

def generate_anew(n, rng):
    return {"y": rng.random(4)}

def get_first(data):
    return {"estimate": data["y"][0]}
`,
  },
])("a generator in $file that refills one top-level table gives a new data set each time", ({ file, script }) => {
  const data = ["in_place", "anew"].map((name) => ({ name, generate: `${file}#generate_${name}` }));
  const project = createProject(
    { [file]: script },
    { replications: 200, data, methods: [{ estimate: `${file}#get_first` }] },
  );
  project.run();
  expectDistinct(project.readValues({ model: "in_place" }), 200);
  // Every generator has the same stream.
  expect(project.readValues({ model: "in_place" })).toEqual(project.readValues({ model: "anew" }));
});

describe("a column that a helper adds with :=", () => {
  const GENERATOR = "generate <- function(n) data.table::data.table(x = 1:4, y = c(1, 2, 4, 16))\n";
  const METHOD = `library(data.table)
add_weights <- function(table) table[, w := x^2]
fit <- function(data) {
  add_weights(data)
  list(estimate = coef(lm(y ~ 1, data, weights = data$w))[[1]])
}
`;

  test.for(["method.R", "generator.R"])("reaches the caller as in plain R, with the generator in %s", (file) => {
    const project = createProject(
      { "generator.R": GENERATOR, "method.R": GENERATOR + METHOD },
      {
        data: { generate: `${file}#generate` },
        methods: [{ estimate: "method.R#fit" }, { name: "again", estimate: "method.R#fit" }],
      },
    );
    project.run();
    const weightedMean = (1 * 1 + 4 * 2 + 9 * 4 + 16 * 16) / 30;
    expectAllCloseTo(project.readValues(), weightedMean);
  });
});

describe("R scripts that change the interpreter's state", () => {
  const CONTRAST = "coef(lm(y ~ arm, data))[[2]]";
  const SUM_CONTRASTS = 'options(contrasts = c("contr.sum", "contr.poly"))';
  const VARIANCE = 'vcov(structure(data, class = "myfit"))';
  const defineMethod = (name: string, expression: string, statement = "") =>
    `${name} <- function(data) {\n  ${statement}\n  list(estimate = ${expression})\n}\n`;

  const files = {
    "generator.R": 'generate <- function(n) data.frame(arm = factor(c("a", "a", "b", "b")), y = c(1, 2, 4, 8))\n',
    "constant.txt": "17\n",
    "first.R": [
      `library(dplyr)\n${SUM_CONTRASTS}\nvcov.myfit <- function(object, ...) 1\n`,
      defineMethod("contrast_set_at_top_level", CONTRAST),
      defineMethod("first_vcov", VARIANCE),
      defineMethod("dplyr_lag", "sum(lag(data$y), na.rm = TRUE)"),
      defineMethod("dplyr_select", "ncol(select(data, y))"),
    ].join(""),
    "second.R": [
      "library(MASS)\nvcov.myfit <- function(object, ...) 2\n",
      defineMethod("contrast_set_in_function", CONTRAST, SUM_CONTRASTS),
      defineMethod("default_contrast", CONTRAST),
      defineMethod("second_vcov", VARIANCE),
      defineMethod("stats_lag", "sum(lag(data$y), na.rm = TRUE)"),
      defineMethod("change_directory", "0", "setwd(tempdir())"),
      defineMethod("read_file", 'scan("constant.txt", quiet = TRUE)'),
    ].join(""),
  };
  const METHODS = [
    { file: "first.R", method: "contrast_set_at_top_level", expected: -2.25 },
    { file: "first.R", method: "first_vcov", expected: 1 },
    { file: "first.R", method: "dplyr_lag", expected: 7 },
    { file: "first.R", method: "dplyr_select", expected: 1 },
    { file: "second.R", method: "contrast_set_in_function", expected: -2.25 },
    { file: "second.R", method: "default_contrast", expected: 4.5 },
    { file: "second.R", method: "second_vcov", expected: 2 },
    { file: "second.R", method: "stats_lag", expected: 15 },
    { file: "second.R", method: "change_directory", expected: 0 },
    { file: "second.R", method: "read_file", expected: 17 },
  ];
  const getReplications = runOnce(() => {
    const methods = METHODS.map(({ file, method }) => ({ estimate: `${file}#${method}` }));
    const project = createProject(files, { data: { generate: "generator.R#generate" }, methods });
    project.run();
    return project.readReplications();
  });

  test.for(METHODS)("leave $method with the value that it has alone", ({ method, expected }) => {
    expectAllCloseTo(selectValues(getReplications(), { method }), expected);
  });
});

describe("Python scripts that change the interpreter's state", () => {
  const files = {
    "constant.txt": "17\n",
    "quiet.py": `import warnings
warnings.filterwarnings("ignore")

def filter_at_top_level(data):
    warnings.warn("slow convergence")
    return {"estimate": 0}
`,
    "study.py": `import os
import warnings
from pathlib import Path

def generate(n):
    return {"y": [1.0] * n}

def filter_in_function(data):
    warnings.simplefilter("ignore")
    return warn(data)

def warn(data):
    warnings.warn("slow convergence")
    return {"estimate": 0}

def change_directory(data):
    os.chdir(os.pardir)
    return {"estimate": 0}

def read_file(data):
    return {"estimate": float(Path("constant.txt").read_text())}
`,
  };
  const getSummary = runOnce(() => {
    const names = ["filter_in_function", "warn", "change_directory", "read_file"];
    const references = ["quiet.py#filter_at_top_level", ...names.map((name) => `study.py#${name}`)];
    const project = createProject(files, {
      data: { generate: "study.py#generate" },
      methods: references.map((estimate) => ({ estimate })),
      measures: ["estimate", "warning_rate"],
    });
    project.run();
    return project.readCsv("results/study/summary.csv");
  });

  test.for([
    { method: "filter_at_top_level", measure: "warning_rate", mean: 0 },
    { method: "filter_in_function", measure: "warning_rate", mean: 0 },
    { method: "warn", measure: "warning_rate", mean: 1 },
    { method: "read_file", measure: "estimate", mean: 17 },
  ])("leave $method with the $measure that it has alone", (expected) => {
    expect(getSummary()).toContainEqual(expect.objectContaining(expected));
  });
});
