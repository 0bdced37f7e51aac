import { expect, test } from "vitest";
import { readEstimates } from "../testing/replication-values.js";
import { CLI, createSandbox } from "../testing/sandbox.js";
import { expectMean } from "../testing/statistics.js";

const RUN_ARGUMENTS = ["run", "study.yaml", "--no-report"];
const FILES = {
  "own.R": `generate <- function(n) data.frame(
  y = c(rnorm(n - 3), 5e-324, NA, -Inf), k = seq_len(n), on = seq_len(n) == 2, g = factor(c("é\\"", NA, rep("b", n - 2))))
look <- function(data) list(
  estimate = data$y[1], tiny = data$y[n <- nrow(data) - 2], odd = is.na(data$y[n + 1]) && data$y[n + 2] == -Inf,
  k = sum(data$k), on = which(data$on), text = data$g[1] == "é\\"" && is.na(data$g[2]))
predict <- function(x, y, test) cbind(1, test) %*% lm.fit(cbind(1, x), y)$coefficients
`,
  "own.py": `import numpy as np
def generate(n, rng):
    y = np.append(rng.normal(size=n - 3), [5e-324, np.nan, -np.inf])
    return {"y": y, "k": np.arange(n) + 1, "on": np.arange(n) == 1, "g": ['é"', None] + ["b"] * (n - 2)}
def look(data):
    y, g = data["y"], data["g"]
    # A factor arrives as a Categorical, whose missing value is NaN. That of text is None.
    is_missing = np.isnan(g[1]) if hasattr(g, "categories") else g[1] is None
    return {"estimate": y[0], "tiny": y[-3], "odd": np.isnan(y[-2]) and y[-1] == -np.inf, "k": data["k"].sum(),
            "on": data["k"][data["on"]], "text": g[0] == 'é"' and is_missing}
def predict(x, y, test):
    return np.c_[np.ones(len(test)), test] @ np.linalg.lstsq(np.c_[np.ones(len(x)), x], y, rcond=None)[0]
`,
  "own.ts": `export const generate = ({ n, random }) => {
  const k = Array.from({ length: n }, (_, i) => i + 1);
  const y = [...k.slice(3).map(() => random.normal()), 5e-324, NaN, -Infinity];
  return { y, k, on: k.map((i) => i === 2), g: ['é"', null, ...k.slice(2).map(() => "b")] };
};
export const look = ({ data: { y, k, on, g } }) => ({
  estimate: y[0], tiny: y.at(-3), odd: Number.isNaN(y.at(-2)) && y.at(-1) === -Infinity,
  k: k.reduce((a, b) => a + b), on: on.indexOf(true) + 1, text: g[0] === 'é"' && g[1] === null });
`,
};
const runStudy = (files, spec) => {
  const sandbox = createSandbox({ ...FILES, ...files, "study.yaml": spec });
  return { sandbox, ...sandbox.exec(process.execPath, [CLI, ...RUN_ARGUMENTS], { LC_ALL: "C.UTF-8" }) };
};

test("columns of every type pass between all languages, at full precision", () => {
  const { sandbox, status } = runStudy(
    {},
    {
      replications: 200,
      n: [4, 6],
      data: { generate: Object.keys(FILES).map((file) => `${file}#generate`) },
      methods: Object.keys(FILES).map((file) => ({ name: file, estimate: `${file}#look` })),
      measures: ["estimate", "tiny", "odd", "k", "on", "text"],
    },
  );
  expect(status).toBe(0);
  for (const method of Object.keys(FILES)) {
    expect(readEstimates(sandbox, { method })).toEqual(readEstimates(sandbox, { method: "own.ts" }));
    for (const [measure, value] of Object.entries({ tiny: 5e-324, odd: 1, k: 21, on: 2, text: 1 }))
      expect(readEstimates(sandbox, { method, measure, n: 6 }).map(Number)).toEqual(new Array(600).fill(value));
  }
  expectMean(
    readEstimates(sandbox, { method: "own.R", n: 4 }).map((value) => value ** 2),
    1,
  );
});

test("predictors in R and Python get the same matrices", () => {
  const { sandbox } = runStudy(
    {},
    {
      replications: 30,
      n: 200,
      data: { model: "regression", d: 3, h: "x1 + 2*x2 - x3" },
      methods: ["own.R", "own.py"].map((file) => ({ name: file, predict: `${file}#predict` })),
    },
  );
  const [inR, inPython] = ["own.R", "own.py"].map((method) => readEstimates(sandbox, { method, measure: "lr_error" }));
  expect(inPython).toEqual(inR.map((value) => expect.closeTo(value, 10)));
  // The mean squared error of least squares with four coefficients is about 4σ² / n.
  expectMean(inR, 4 / 200, 0.0005);
});

test("data that hold a function pass only within their language", () => {
  const files = {
    "any.R": "generate <- function(n) list(x = diag(n), f = function(z) 2 * z)",
    "use.R": `size.square <- function(x) nrow(x$x)
size <- function(x) UseMethod("size")
use <- function(data) c(estimate = data$f(size(structure(data, class = "square"))))`,
  };
  const methods = [{ estimate: "use.R#use" }, { estimate: "own.py#look" }];
  const { sandbox, stdout } = runStudy(files, {
    replications: 2,
    n: 3,
    data: { generate: "any.R#generate" },
    methods,
    measures: "estimate",
  });
  expect(readEstimates(sandbox, { method: "use" })).toEqual([6, 6]);
  expect(stdout).toContain("cannot pass to another language: its element f is a value of class function");
});

test("settings of every type reach R and Python as literal values", () => {
  const text = `"); system("touch hacked") # '\\\n$HOME`;
  const files = {
    "set.R": `check <- function(data, whole, real, list, text, none, control) c(estimate = identical(
  list(whole, real, list, nchar(text), none, control), list(5, 1, c(1, 2), ${text.length}L, NULL, list(a = TRUE))))`,
    "set.py": `def check(data, n, whole, real, list, text, none, control):
    return {"estimate": repr([n, whole, real, list, len(text), none, control]) == "[4, 5, 1.0, [1, 2], ${text.length}, None, {'a': True}]"}`,
  };
  const settings = `whole: n + 1, real: 1.0, list: [[1, 2]], text: ${JSON.stringify(text)}, none: null, control: { a: true }`;
  const methods = Object.keys(files).map((file) => `  - { name: in ${file}, estimate: ${file}#check, ${settings} }`);
  const header = "replications: 1\nn: 4\ndata: { generate: own.ts#generate }\nmeasures: estimate\nmethods:";
  const { sandbox } = runStudy(files, [header, ...methods].join("\n"));
  expect(readEstimates(sandbox)).toEqual([1, 1]);
  expect(sandbox.has("hacked")).toBe(false);
});

test("two directories may each have a Python module of the same name", () => {
  const use = "import helper\ndef use(data): return {'estimate': helper.K}";
  const files = { "a/use.py": use, "a/helper.py": "K = 1", "b/use.py": use, "b/helper.py": "K = 2" };
  const methods = ["a", "b"].map((name) => ({ name, estimate: `${name}/use.py#use` }));
  const { sandbox } = runStudy(files, {
    replications: 1,
    n: 4,
    data: { generate: "own.ts#generate" },
    methods,
    measures: "estimate",
  });
  expect(readEstimates(sandbox)).toEqual([1, 2]);
});
