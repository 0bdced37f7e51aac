import { describe, expect, test } from "vitest";
import { createSandbox } from "../testing/sandbox.js";

// What a script's top level, or an earlier call, leaves behind for a later call.

const RUN = ["run", "study.yaml", "--no-report", "--workers", 1];

function createStudy(files, generate, estimates, extra = {}) {
  const methods = estimates.map((estimate) => ({ estimate }));
  return createSandbox({
    ...files,
    "study.yaml": { replications: 6, n: 5, data: { generate }, methods, measures: "estimate", ...extra },
  });
}

const readMeans = (sandbox) => sandbox.readCsv("results/study/summary.csv").map(({ mean }) => mean);

describe("an edit that moves no checked replication still recomputes every cell, if it is to", () => {
  const GENERATORS = {
    R: "generate <- function(n) list(y = runif(n))",
    py: 'def generate(n, rng): return {"y": rng.random(n)}',
    ts: "export const generate = ({ n, random }) => ({ y: Array.from({ length: n }, random) });",
  };

  test.each([
    [
      "a helper of a helper behind a constant, in TypeScript",
      "ts",
      `function getLimit() { return 200; }
function computeCap() { return getLimit(); }
const CAP = computeCap();
export const fit = ({ data }) => ({ estimate: Math.min(data.y[0], CAP) });`,
    ],
    [
      "a helper of a helper behind a constant, in Python",
      "py",
      `def get_limit(): return 200
def compute_cap(): return get_limit()
CAP = compute_cap()
def fit(data): return {"estimate": min(data["y"][0], CAP)}`,
    ],
    [
      "the helper that fills a dict, in Python",
      "py",
      `def compute_cap(): return 200
CACHE = {}
def fit(data):
    if "cap" not in CACHE: CACHE["cap"] = compute_cap()
    return {"estimate": min(data["y"][0], CACHE["cap"])}`,
    ],
    [
      "the helper that fills a variable, in TypeScript",
      "ts",
      `function computeCap() { return 200; }
let cap;
export const fit = ({ data }) => ({ estimate: Math.min(data.y[0], (cap ??= computeCap())) });`,
    ],
    [
      "the helper that fills a variable, in R",
      "R",
      `compute_cap <- function() 200
cap <- NULL
fit <- function(data) {
  if (is.null(cap)) cap <<- compute_cap()
  list(estimate = min(data$y[1], cap))
}`,
    ],
    [
      "the argument of a function factory, in R",
      "R",
      `limit <- 200
make_estimator <- function(cap) function(data) list(estimate = min(data$y[1], cap))
fit <- make_estimator(limit)`,
    ],
    [
      "an option whose old value is saved, in R",
      "R",
      `old <- options(cap = 200)
fit <- function(data) list(estimate = min(data$y[1], getOption("cap")))`,
    ],
  ])("%s", async (_, extension, definitions) => {
    const file = `own.${extension}`;
    const script = `${GENERATORS[extension]}\n${definitions}\n`;
    const sandbox = createStudy({ [file]: script }, `${file}#generate`, [`${file}#fit`], { n: [5, 6, 7] });
    await sandbox.runCliOrThrow(...RUN);
    sandbox.write(file, script.replace("200", "300"));
    await sandbox.runCliOrThrow(...RUN);
    expect(sandbox.readComputedCount()).toBe(18);
  });
});

test("a class from a module that a generator and a method both import is one class", async () => {
  const files = {
    "common.py": "from enum import Enum\nclass Design(Enum):\n    PAIRED = 1\n",
    "data.py": "from common import Design\ndef generate(n): return Design.PAIRED\n",
    "fit.py": 'from common import Design\ndef fit(data): return {"estimate": data == Design.PAIRED}\n',
  };
  const sandbox = createStudy(files, "data.py#generate", ["fit.py#fit"]);
  await sandbox.runCliOrThrow(...RUN);
  expect(readMeans(sandbox)).toEqual([1]);
});

test("a method whose script clears the workspace still has its generator's S3 methods", async () => {
  const files = {
    "data.R": 'generate <- function(n) structure(100, class = "shifted")\nmean.shifted <- function(x, ...) 7',
    "fit.R": "rm(list = ls())\nfit <- function(data) list(estimate = mean(data))",
  };
  const sandbox = createStudy(files, "data.R#generate", ["fit.R#fit"]);
  await sandbox.runCliOrThrow(...RUN);
  expect(readMeans(sandbox)).toEqual([7]);
});

test("a package that a generator attaches serves it and its methods, in any script", async () => {
  const files = {
    "data.R": `generate <- function(n) { library(MASS); list(x = ginv(diag(2) / 3), formula = y ~ x) }
near <- function(data) list(estimate = ginv(ginv(data$x))[1])`,
    "fit.R": "far <- function(data) list(estimate = ginv(ginv(data$x))[1])",
  };
  const sandbox = createStudy(files, "data.R#generate", ["data.R#near", "fit.R#far"]);
  await sandbox.runCliOrThrow(...RUN);
  expect(readMeans(sandbox)).toEqual([expect.closeTo(3), expect.closeTo(3)]);
});

test("a log that only some cells append to is no input of the others", async () => {
  const script = `generate <- function(n) list(y = runif(n))
fit <- function(data) {
  if (length(data$y) > 5) cat("large", file = "notes.txt", append = TRUE)
  list(estimate = data$y[1])
}`;
  const sandbox = createStudy({ "own.R": script, "notes.txt": "" }, "own.R#generate", ["own.R#fit"], { n: [5, 6] });
  await sandbox.runCliOrThrow(...RUN);
  await sandbox.runCliOrThrow(...RUN);
  expect(sandbox.readComputedCount()).toBe(0);
});

test("a Python script may hold a partial of a built-in function", async () => {
  const script = `from functools import partial
clip = partial(max, 4)
def generate(n): return 1
def fit(data): return {"estimate": clip(data)}`;
  const sandbox = createStudy({ "own.py": script }, "own.py#generate", ["own.py#fit"]);
  await sandbox.runCliOrThrow(...RUN);
  expect(readMeans(sandbox)).toEqual([4]);
});
