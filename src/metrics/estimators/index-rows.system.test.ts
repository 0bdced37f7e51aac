import { describe, expect, test } from "vitest";
import { createSandbox } from "../../testing/sandbox.js";

// The covariates are orthogonal, so the coefficient of each is the mean of its product with y.

const R_CODE = `
generate <- function(n) {
  x1 <- rep(c(-1, 1), n / 2)
  x2 <- rep(c(-1, 1), each = n / 2)
  data.frame(x1, x2, y = 1 + 2 * x1 - 3 * x2 + rnorm(n))
}
get_coefficients <- function() c("(Intercept)" = 1, x1 = 2, x2 = -3)
oracle <- function(data) c(x1 = c(estimate = mean(data$x1 * data$y)), x2 = c(estimate = mean(data$x2 * data$y)))
fit <- function(data) lm(y ~ x2 + x1, data)
from_frame <- function(data) {
  model <- fit(data)
  data.frame(term = names(coef(model)), estimate = coef(model), std.error = sqrt(diag(vcov(model))), row.names = NULL)
}
from_broom <- function(data) broom::tidy(fit(data), conf.int = TRUE)
from_matrix <- function(data) coef(summary(fit(data)))
from_vectors <- function(data) list(estimate = coef(fit(data)), df = nrow(data) - 3)
from_sapply <- function(data, term) sapply(term, function(name) c(estimate = mean(data[[name]] * data$y), se = 1))
shrink <- function(data, lambda) data.frame(lambda = exp(log(lambda)), estimate = mean(data$y) / (1 + lambda))
`;

const PYTHON_CODE = `
import numpy
import pandas

def fit(data):
    design = numpy.column_stack([numpy.ones(len(data["y"])), data["x2"], data["x1"]])
    return pandas.Series(numpy.linalg.lstsq(design, numpy.asarray(data["y"]))[0], index=["const", "x2", "x1"])

def from_frame(data):
    coefficients = fit(data)
    return pandas.DataFrame({"term": coefficients.index, "estimate": coefficients.values})

def from_row_names(data):
    return pandas.DataFrame({"estimate": fit(data)})

def from_series(data):
    return {"estimate": fit(data)}

def from_rows(data, term):
    return [{"term": name, "estimate": fit(data)[name]} for name in reversed(term)]

def shrink(data, penalty):
    return {"estimate": numpy.mean(data["y"]) / (1 + numpy.asarray(penalty))}
`;

async function runEntries(methods, spec) {
  const study = { replications: 5, n: 8, data: { generate: "code.R#generate" }, measures: "bias", methods, ...spec };
  const sandbox = createSandbox({ "code.R": R_CODE, "code.py": PYTHON_CODE, "study.yaml": study });
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--workers", 1);
  return sandbox.readCsv("results/study/summary.csv");
}

describe("an index", () => {
  test.each([
    ["R", ["from_frame", "from_broom", "from_matrix", "from_vectors", "from_sapply"]],
    ["py", ["from_frame", "from_row_names", "from_series", "from_rows"]],
  ])("of terms matches each usual result of a regression in code.%s", async (extension, names) => {
    const index = { term: ["x1", "x2"] };
    const references = ["code.R#oracle", ...names.map((name) => `code.${extension}#${name}`)];
    const summary = await runEntries([{ estimate: references, index }], { truth: "code.R#get_coefficients" });
    expect(summary).toHaveLength(2 * references.length);
    for (const { term, mean, truth } of summary) {
      expect(truth).toBe({ x1: 2, x2: -3 }[term]);
      expect(mean).toBeCloseTo(summary.find((line) => line.method === "oracle" && line.term === term).mean, 10);
    }
  });

  test.each([
    ["code.R#shrink", "lambda"],
    ["code.py#shrink", "penalty"],
  ])("of numbers reaches %s as a vector", async (estimate, name) => {
    const summary = await runEntries([{ estimate, index: { [name]: [3, 0.1, 1] } }], { measures: "estimate" });
    expect(summary.map((line) => line[name])).toEqual([3, 0.1, 1]);
    for (const line of summary) expect(line.mean * (1 + line[name])).toBeCloseTo(4 * summary[0].mean, 10);
  });
});
