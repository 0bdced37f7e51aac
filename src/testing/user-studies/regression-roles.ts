// The tests of `posterior` and `response` functions that every language must pass.
import { describe, expect, test } from "vitest";
import {
  type CsvRow,
  createProject,
  expectAllCloseTo,
  expectError,
  expectSuccess,
  type Project,
  type Spec,
} from "./project.js";

/** In each script, `ladder` returns draw k of D as x1 + k / D − 0.305, and `conjugate` is the posterior of a constant. */
const SCRIPTS = {
  R: `ladder <- function(x, y, test, draws) outer(seq_len(draws) / draws - 0.305, test[, 1], "+")
transposed <- function(x, y, test, draws) matrix(0.5, nrow(test), draws)
conjugate <- function(x, y, test, draws) matrix(rbeta(draws, 1.0 + sum(y), 1 + sum(1 - y)), draws, nrow(test))
noisy <- function(x, y, test, draws) matrix(runif(draws * nrow(test)), draws)
threshold <- function(x, mean, cut) mean > cut
plane <- function(x, mean) mean - x[, 2]
flip <- function(x, mean, rate) as.integer(runif(length(mean)) < mean * (1 - rate) + 0.0)
reseeded <- function(mean) {
  set.seed(1)
  runif(length(mean)) < mean
}
noted <- function(x, mean) {
  warning("drifting labels")
  round(mean)
}
`,
  py: `import warnings
import numpy as np
def ladder(x, y, test, draws):
    return (np.arange(1, draws + 1) / draws - 0.305)[:, None] + test[:, 0]
def transposed(x, y, test, draws):
    return np.full((len(test), draws), 0.5)
def conjugate(x, y, test, draws, rng):
    return np.repeat(rng.beta(1.0 + y.sum(), 1 + (1 - y).sum(), (draws, 1)), len(test), axis=1)
def noisy(x, y, test, draws, rng):
    return rng.random((draws, len(test)))
def threshold(x, mean, cut):
    return mean > cut
def plane(x, mean):
    return mean - x[:, 1]
def flip(x, mean, rate, rng):
    return rng.binomial(1, mean * (1 - rate) + 0.0)
def reseeded(mean):
    np.random.seed(1)
    return np.random.random(len(mean)) < mean
def noted(x, mean):
    warnings.warn("drifting labels")
    return mean.round()
`,
  ts: `export const ladder = ({ test, draws }) =>
  Array.from({ length: draws }, (_, k) => test[0].map((x1) => x1 + (k + 1) / draws - 0.305));
export const transposed = ({ test, draws }) => Array.from(test[0], () => new Array(draws).fill(0.5));
export function conjugate({ y, test, draws, random }) {
  const successes = y.reduce((total, label) => total + label, 0);
  const drawCurve = () => new Array(test[0].length).fill(random.beta(1.0 + successes, 1 + y.length - successes));
  return Array.from({ length: draws }, drawCurve);
}
export const noisy = ({ test, draws, random }) => Array.from({ length: draws }, () => test[0].map(() => random()));
export const threshold = ({ mean, cut }) => Array.from(mean, (value) => value > cut);
export const plane = ({ x, mean }) => mean.map((value, i) => value - x[1][i]);
export const flip = ({ mean, rate, random }) => mean.map((value) => +(random() < value * (1 - rate) + 0.0));
`,
};

const NO_JUMPS = { method: "uniform-mixture", nu: { family: "fixed", m: 0 } };
const BINARY = { model: "binary", f0: "x" };

export function defineRegressionRoleTests(extension: keyof typeof SCRIPTS): void {
  const script = `code.${extension}`;
  const createStudy = (spec: Spec): Project =>
    createProject({ [script]: SCRIPTS[extension] }, { n: 40, data: BINARY, measures: ["l1_error"], ...spec });
  const runStudy = (spec: Spec): Project => {
    const project = createStudy(spec);
    project.run();
    return project;
  };

  describe("a posterior function", () => {
    test("has the closed form of each measure", () => {
      // The errors of the 99 draws are k / 99 − 0.305 at every point. The 60% limits have the ranks 20 and 80.
      const errors = Array.from({ length: 99 }, (_, k) => Math.abs((k + 1) / 99 - 0.305));
      const massOutside = errors.filter((error) => error > 0.2).length / 99;
      const expectedValues = {
        l1_mass: massOutside,
        l1_exceeds: 1,
        l1_radius: errors.reduce((total, error) => total + error) / 99,
        l1_radius_95: 95 / 99 - 0.305,
        l1_error: 50 / 99 - 0.305,
        band_coverage: 1,
        band_width: 60 / 99,
        point_error: 50 / 99 - 0.305,
        point_mass: massOutside,
        point_coverage: 1,
      };
      const entry = { posterior: `${script}#ladder`, draws: 99, epsilon: 0.2, credibility: 0.6, at: 0.47 };
      const project = runStudy({ methods: [entry], measures: Object.keys(expectedValues) });
      for (const [measure, expected] of Object.entries(expectedValues))
        expectAllCloseTo(project.readValues({ measure }), expected);
    });

    test("fails with both shapes if its matrix is transposed", () => {
      const result = createStudy({ methods: [{ posterior: `${script}#transposed`, draws: 5 }] }).tryRun();
      expect(result.stdout).toMatch(/must return a 5 × 2248 matrix.* but returned a 2248 × 5 matrix/);
    });

    test("gives a row the same values whichever other rows are computed", () => {
      const entry = { posterior: `${script}#noisy`, draws: 5 };
      const sweep = runStudy({ methods: [{ ...entry, at: [0.2, 0.7] }], measures: ["l1_radius", "point_error"] });
      const radius = runStudy({ methods: [entry], measures: ["l1_radius"] });
      const point = runStudy({ methods: [{ ...entry, at: 0.7 }], measures: ["point_error"] });
      expect(radius.readValues({ measure: "l1_radius" })).toEqual(sweep.readValues({ measure: "l1_radius" }));
      expect(point.readValues({ measure: "point_error" })).toEqual(
        sweep.readValues({ measure: "point_error", at: 0.7 }),
      );
    });
  });

  describe("a response function", () => {
    test("can return the logicals from a comparison of f0, which it gets as mean", () => {
      const data = { ...BINARY, f0: "0.6 + x/10", response: `${script}#threshold`, cut: 0.6 };
      const project = runStudy({ data, methods: [NO_JUMPS], measures: ["log_evidence"] });
      // Forty successes have the probability ∫ w^40 dw.
      expectAllCloseTo(project.readValues({ measure: "log_evidence" }), -Math.log(41));
    });

    test("gets the covariates in the order of mean", () => {
      const data = { model: "regression", d: 2, h: "x2 + 3", response: `${script}#plane` };
      const project = runStudy({
        data,
        methods: [{ method: "nested-tree", k: 2, at: 0.25 }],
        measures: ["point_error"],
      });
      expectAllCloseTo(project.readValues({ measure: "point_error" }), 0.25);
    });

    // TypeScript has neither warnings nor a function that seeds its generator.
    if (extension === "ts") return;

    test("stops the run if it sets a fixed seed", () => {
      const project = createStudy({ data: { ...BINARY, response: `${script}#reseeded` }, methods: [NO_JUMPS] });
      expectError(project.tryRun(), /reseeded: it .*fixed seed/);
    });

    test("has its warnings counted for a built-in method", () => {
      const project = runStudy({ data: { ...BINARY, response: `${script}#noted` }, methods: [NO_JUMPS] });
      expect(project.read("results/study/warnings.csv")).toContain("drifting labels");
    });
  });

  describe("a study with both functions", () => {
    const spec = {
      n: [20, 40],
      data: [BINARY, { ...BINARY, response: `${script}#flip`, rate: 0.2 }],
      methods: [{ posterior: `${script}#conjugate`, draws: 20 }, { method: "nested-tree", k: 2 }, NO_JUMPS],
    };
    /** Six replications at two sizes. */
    const VALUES_PER_SERIES = 12;

    test("writes the same bytes on several workers", () => {
      const project = runStudy(spec);
      project.run({ workers: 3, out: "parallel" });
      expect(project.takeSnapshot("parallel/study")).toEqual(project.takeSnapshot("results/study"));
    });

    test("writes the same bytes from shards", () => {
      const project = runStudy(spec);
      project.runShards(2, { out: "shards" });
      expect(project.takeSnapshot("shards/study")).toEqual(project.takeSnapshot("results/study"));
    });

    test.each([
      ["an unused function", "0.305", "0.306", 0],
      ["the posterior", "1.0 + ", "2.0 + ", 2 * VALUES_PER_SERIES],
      ["the response", " + 0.0", " + 0.1", 3 * VALUES_PER_SERIES],
    ])("recomputes only the dependent cells after an edit to %s", (_, before, after, expectedCount) => {
      const project = runStudy(spec);
      project.replaceText(script, before, after);
      project.run();
      expect(project.readComputedCount()).toBe(expectedCount);
      project.run({ out: "fresh" });
      expect(project.readReplications()).toEqual(project.readReplications("fresh"));
    });

    test.each(["conjugate", "nested-tree"])("replays a replication of %s", (method) => {
      const project = runStudy(spec);
      const where = { method, n: 40, rate: 0.2, measure: "l1_error" };
      const cells: CsvRow[] = JSON.parse(project.read("results/study/manifest.json")).cells;
      const cell = cells.find((one) => one.method === method && one.n === where.n && one.rate === where.rate);
      const flags = ["--cell", String(cell?.id), "--replication", 3];
      const { stdout } = expectSuccess(project.runCommand(["replay", "study.yaml", ...flags]));
      expect(stdout).toContain(String(project.readValues(where)[2]));
    });

    test("has a dry run, which says that the theorems' hypotheses are not known to hold", () => {
      expect(createStudy(spec).run({ flags: ["--dry-run"] }).stdout).toContain("not known to hold");
    });
  });
}
