import { describe, expect, test } from "vitest";
import { expectRowMean, runExample } from "./testing/examples.js";
import { CRITICAL_Z, expectFrequencies, expectNear } from "./testing/statistics.js";
import { PYTHON, RSCRIPT } from "./testing/user-studies/project.js";

const MAX_SPEC_LINES = 20;

/** Runs a program that prints numbers. */
function readNumbers(sandbox, program, args) {
  const { status, stdout, stderr } = sandbox.exec(program, args);
  expect(status, stderr).toBe(0);
  return stdout.trim().split(/\s+/).map(Number);
}

describe("sparse-regression", () => {
  const LOOP = `
import runpy
import numpy as np
study = runpy.run_path("sparse-regression.py")
rng = np.random.default_rng(1)
setup = study["make_design"](20, 5, 0.7, 3)
for name in ["fit_lasso", "fit_relaxed"]:
    fits = [study[name](study["generate"](80, setup, rng), np.array([0.3])) for _ in range(300)]
    scores = [study["score_path"](fit, setup["beta"], setup) for fit in fits]
    for measure in ["risk", "fdr"]:
        values = np.concatenate([score[measure] for score in scores])
        print(values.mean(), values.std(ddof=1) / np.sqrt(len(values)))`;

  test("a point on each path matches a plain loop that fits that point alone", async () => {
    const { sandbox, findRow } = await runExample("sparse-regression", (spec) => ({
      replications: 300,
      data: { ...spec.data, rho: 0.7, snr: 3 },
      methods: [{ ...spec.methods[0], index: { penalty: [3, 0.03, 0.3, 1] } }],
    }));
    const expected = readNumbers(sandbox, PYTHON, ["-c", LOOP]);
    for (const method of ["fit_lasso", "fit_relaxed"])
      for (const measure of ["risk", "fdr"])
        expectRowMean(findRow({ method, measure, penalty: 0.3 }), ...expected.splice(0, 2));
  });
});

describe("missing-data", () => {
  // Section 2.5.3 of van Buuren (2018), from 1,000 replications.
  const PUBLISHED = {
    regression: { bias: 0.343, coverage: 0.364, width: 0.555 },
    // biome-ignore lint/suspicious/noApproximativeNumericConstant: it is a published width, and not log 2.
    stochastic: { bias: -0.005, coverage: 0.925, width: 0.693 },
  };

  test("the pooled slope has van Buuren's bias, coverage and width", async () => {
    const { findRow } = await runExample("missing-data", (spec) => ({
      replications: 1000,
      data: { ...spec.data, mechanism: "MCAR", proportion: 0.5 },
      methods: spec.methods.filter(({ name }) => name === "pooled"),
    }));
    for (const [preprocess, values] of Object.entries(PUBLISHED)) {
      for (const [measure, expected] of Object.entries(values)) {
        const row = findRow({ preprocess, measure, term: "x" });
        expectRowMean(row, expected, row.mcse);
      }
    }
  });
});

describe("plasmode", () => {
  const LOOP = `source("plasmode.R")
set.seed(1)
setup <- make_population(1.5)
truth <- mean(plogis(setup$prognosis + 0.7) - plogis(setup$prognosis))
errors <- replicate(300, {
  data <- fit_propensity(generate(200, setup, 0.7))
  c(ipw(data)$estimate, aipw(data)$estimate, adjust(data)$estimate) - truth
})
cat(truth, rbind(rowMeans(errors^2), apply(errors^2, 1, sd) / sqrt(300)))`;

  test("the simulated truth and each estimator's MSE match a plain loop with the exact truth", async () => {
    const { sandbox, findRow } = await runExample("plasmode", (spec) => ({
      replications: 300,
      n: 200,
      data: { ...spec.data, confounding: 1.5 },
      measures: ["mse"],
    }));
    sandbox.write("loop.R", LOOP);
    const [truth, ...expected] = readNumbers(sandbox, RSCRIPT, ["loop.R"]);
    expectNear(findRow({ method: "ipw" }).truth, truth, CRITICAL_Z * Math.sqrt((truth * (1 - truth)) / 1e6), "truth");
    for (const method of ["ipw", "aipw", "adjust"]) expectRowMean(findRow({ method }), ...expected.splice(0, 2));
  });
});

describe("conformal", () => {
  test("the marginal coverage from 100 calibration points is 91/101", async () => {
    const { findRow } = await runExample("conformal", () => ({ replications: 1000 }));
    for (const method of ["constant", "scaled"])
      for (const heteroscedasticity of [0, 2])
        expectRowMean(findRow({ method, heteroscedasticity, quartile: "average", measure: "covered" }), 91 / 101);
  });
});

describe("cross-validation", () => {
  /** The expected error of least squares with an intercept and 20 normal covariates, at noise variance 1. */
  const getExpectedError = (n) => ((1 + 1 / n) * (n - 2)) / (n - 22);

  test("the bias is the difference between the expected errors of a fold's fit and of the whole fit", async () => {
    const { findRow } = await runExample("cross-validation", () => ({ replications: 1000 }));
    for (const n of [40, 100]) {
      for (const folds of [5, 10]) {
        const expected = getExpectedError(n - n / folds) - getExpectedError(n);
        // The population's own noise variance has a relative standard error of 1%.
        expectRowMean(findRow({ n, folds, measure: "bias" }), expected, 0.01 * expected);
      }
    }
  });
});

describe("density", () => {
  const getNormalDensity = (x, variance) => Math.exp(-(x * x) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);
  const getMixtureDensity = (x, variance) =>
    (getNormalDensity(x - 1.5, variance) + getNormalDensity(x + 1.5, variance)) / 2;
  /** The integral of the product of two copies of the mixture, whose components have this total variance. */
  const integrateProduct = (variance) => (getNormalDensity(0, variance) + getNormalDensity(3, variance)) / 2;
  const getMise = (n, h) =>
    1 / (2 * Math.sqrt(Math.PI) * n * h) +
    (1 - 1 / n) * integrateProduct(2 + 2 * h * h) -
    2 * integrateProduct(2 + h * h) +
    integrateProduct(2);
  const runDensity = () => runExample("density", () => ({ replications: 400, n: 100 }));

  test("the bias along x is that of the smoothed density", async () => {
    const { findRow } = await runDensity();
    for (const x of [-1.5, 0, 3])
      expectRowMean(
        findRow({ x, bandwidth: 0.8, measure: "bias" }),
        getMixtureDensity(x, 1.64) - getMixtureDensity(x, 1),
      );
  });

  test("the mean integrated squared error has its closed form", async () => {
    const rows = (await runDensity()).summary.filter(
      ({ measure, bandwidth }) => measure === "ise" && bandwidth !== "best",
    );
    expect(rows).toHaveLength(10);
    for (const row of rows) expectRowMean(row, getMise(100, row.bandwidth));
  });
});

describe("calibration", () => {
  async function countRanks(method) {
    const { sandbox } = await runExample("calibration", (spec) => ({
      methods: spec.methods.filter(({ name }) => name === method),
    }));
    const ranks = sandbox.readCsv("results/calibration/replications.csv").map(({ value }) => value);
    return Array.from({ length: 20 }, (_, rank) => ranks.filter((value) => value === rank).length);
  }

  test("the correct sampler's ranks are uniform", async () => {
    expectFrequencies(await countRanks("correct"), new Array(20).fill(1 / 20));
  });

  test("the overconfident sampler has too many extreme ranks", async () => {
    const counts = await countRanks("overconfident");
    expect(counts[0] + counts[19]).toBeGreaterThan(60 + CRITICAL_Z * Math.sqrt(600 * 0.1 * 0.9));
  });
});

describe("critical-values", () => {
  // Fuller (1976), with a trend. They are rounded, and have simulation errors of about 0.01.
  const PUBLISHED = { 25: -3.6, 50: -3.5, 100: -3.45, 250: -3.43 };

  test("the 5% points are Fuller's", async () => {
    const { sandbox } = await runExample("critical-values", (spec) => ({
      replications: 10_000,
      data: { ...spec.data, rho: 1 },
      measures: ["statistic"],
      null_condition: undefined,
      claims: spec.claims,
    }));
    const rows = sandbox.readCsv("results/critical-values/analysis.csv").filter(({ kind }) => kind === "value");
    expect(rows).toHaveLength(4);
    for (const { n, estimate, se } of rows)
      expectNear(estimate, PUBLISHED[n], CRITICAL_Z * Math.hypot(se, 0.01), `n = ${n}`);
  });
});

describe("cluster-trial", () => {
  test("the cluster-level analysis has the size and power of a t test", async () => {
    const { sandbox, findRow } = await runExample("cluster-trial", (spec) => ({
      replications: 2000,
      scenarios: spec.scenarios.slice(0, 1),
      data: { ...spec.data, icc: 0.1 },
    }));
    const program = "cat(power.t.test(3, 0.5, sqrt(0.1 + 0.9 / 40), strict = TRUE)$power)";
    const [power] = readNumbers(sandbox, RSCRIPT, ["-e", program]);
    expectRowMean(findRow({ method: "cluster-level", effect: 0, measure: "power" }), 0.05);
    expectRowMean(findRow({ method: "cluster-level", effect: 0.5, measure: "power" }), power);
  });
});

describe("false-discovery", () => {
  test("the false discovery rate of Benjamini and Hochberg is the level times the fraction of true nulls", async () => {
    const { summary } = await runExample("false-discovery", (spec) => ({
      replications: 2000,
      data: { ...spec.data, tests: 16 },
    }));
    const rows = summary.filter(({ method, measure }) => method === "benjamini_hochberg" && measure === "fdr");
    expect(rows).toHaveLength(4);
    for (const row of rows) expectRowMean(row, row.level * row.null_fraction);
  });
});

describe.for([
  "sparse-regression",
  "missing-data",
  "plasmode",
  "conformal",
  "cross-validation",
  "density",
  "calibration",
  "critical-values",
  "cluster-trial",
  "false-discovery",
])("as shipped, %s", (name) => {
  test(`is a spec of at most ${MAX_SPEC_LINES} lines that runs with no undecided claim`, async () => {
    const { text, stdout } = await runExample(name);
    expect(text.trim().split("\n").length).toBeLessThanOrEqual(MAX_SPEC_LINES);
    expect(stdout).not.toContain("undecided");
  });
});
