import { expect, test } from "vitest";
import { createSandbox } from "../../testing/sandbox.js";

const SCRIPT = `
simulate <- function(n) data.frame(age = rnorm(n), y = rnorm(n))

plain <- function(data) {
  limits <- confint(lm(y ~ age, data))["age", ]
  list(lower = limits[[1]], upper = limits[[2]], p = anova(lm(y ~ age, data))[1, 5])
}
named_vectors <- function(data) {
  model <- lm(y ~ age, data)
  se <- sqrt(diag(vcov(model)))["age"]
  df <- c(df = model$df.residual)
  c(estimate = coef(model)["age"], se = se, df = df, p = 2 * pt(-abs(coef(model)["age"] / se), unname(df)))
}
tidy_names <- function(data) {
  model <- lm(y ~ age, data)
  row <- coef(summary(model))["age", ]
  limits <- confint(model)["age", ]
  list(estimate = row[[1]], std.error = row[[2]], p.value = row[[4]], conf.low = limits[[1]], conf.high = limits[[2]])
}
from_estimate <- function(data) {
  model <- lm(y ~ age, data)
  slope <- c(estimate = coef(model)[["age"]])
  se <- sqrt(vcov(model)[2, 2])
  reach <- se * qt(0.975, model$df.residual)
  list(estimate = slope, se = se, lower = slope - reach, upper = slope + reach)
}
confint_names <- function(data) {
  limits <- confint(lm(y ~ age, data))["age", ]
  c(lower = limits[1], upper = limits[2])
}
unnamed_limits <- function(data) list(estimate = mean(data$y), se = 0.5, ci = t.test(data$y)$conf.int)
without_se <- function(data, cutoff) list(estimate = mean(data$y), se = if (data$age[1] < cutoff) NA else 0.5)
`;

function createStudy(methods: object[], spec: object) {
  const study = { replications: 200, n: 5, data: { generate: "fits.R#simulate" }, truth: 0, methods, ...spec };
  return createSandbox({ "fits.R": SCRIPT, "study.yaml": study });
}

test("the names that R gives to a t interval and its test are scored as the plain ones are", async () => {
  const intervals = {
    named_vectors: "t",
    tidy_names: "returned",
    from_estimate: "returned",
    confint_names: "returned",
  };
  const methods = ["plain", ...Object.keys(intervals)].map((name) => ({ estimate: `fits.R#${name}` }));
  const sandbox = createStudy(methods, { measures: ["coverage", "width", "power"] });
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--workers", 1);
  const summary = sandbox.readCsv("results/study/summary.csv");
  const findRow = (method: string, measure: string) =>
    summary.find((line) => line.method === method && line.measure === measure);
  for (const [method, interval] of Object.entries(intervals)) {
    expect(findRow(method, "coverage").interval, method).toBe(interval);
    for (const measure of ["coverage", "width", "power"])
      expect(findRow(method, measure).mean, `${method} ${measure}`).toBeCloseTo(findRow("plain", measure).mean, 9);
  }
});

test("a vector of limits under the name ci is an error", async () => {
  const sandbox = createStudy([{ estimate: "fits.R#unnamed_limits" }], { measures: "coverage" });
  const { status, stderr } = await sandbox.runCli("run", "study.yaml", "--no-report", "--workers", 1);
  expect(status).toBe(2);
  expect(stderr).toContain("outputs: { ci1: { role: lower }, ci2: { role: upper } }");
});

test("an se that is NA in every replication of a cell is a failure rate of 1", async () => {
  const spec = { measures: ["coverage", "failure_rate"], allow_failures: 1 };
  const sandbox = createStudy([{ estimate: "fits.R#without_se", cutoff: [-100, 100] }], spec);
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--workers", 1);
  const rates = sandbox.readCsv("results/study/summary.csv").filter(({ measure }) => measure === "failure_rate");
  expect(rates).toMatchObject([
    { cutoff: -100, mean: 0 },
    { cutoff: 100, mean: 1 },
  ]);
});
