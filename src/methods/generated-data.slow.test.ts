// The built-in methods on the columns of a user's generator, whose truth is unknown.
import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { enumerateCountEvidence } from "../testing/enumeration.js";
import { evaluateSpec } from "../testing/evaluation.js";
import { createSandbox } from "../testing/sandbox.js";
import { expectNear } from "../testing/statistics.js";
import { growOracleTree } from "../testing/tree-oracle.js";
import { METHODS } from "./registry.js";

/** No data set is a prefix of another. */
function createColumns({ n, d }) {
  const createColumn = (frequency) =>
    Array.from({ length: n }, (_, i) => (1 + Math.sin(frequency * (i + 1) ** 2 + n)) / 2);
  const covariates = Array.from({ length: d }, (_, axis) => [`x${axis + 1}`, createColumn(axis + 1)]);
  return { ...Object.fromEntries(covariates), y: createColumn(7).map(Math.round) };
}

const CODE = `export const fixed = ${createColumns};
export const noisy = ({ n, random }) => ({
  x1: Array.from({ length: n }, () => random()),
  y: Array.from({ length: n }, () => random() < 0.3),
});
export const counts = ({ n }) => ({ ...fixed({ n, d: 1 }), y: new Array(n).fill(2) });
export const wide = ({ n }) => ({ ...fixed({ n, d: 1 }), x1: new Array(n).fill(1.5) });
export const planar = ({ n }) => fixed({ n, d: 2 });
export const unnamed = ({ n }) => ({ z: new Array(n).fill(1) });`;
const NU = { family: "geometric", mean: 3 };

function evaluateOnGenerator(name, dataSettings, n, entry) {
  const spec = { replications: 2, n, data: { generate: `code.js#${name}`, ...dataSettings }, methods: [entry] };
  return evaluateSpec(spec, { files: { "code.js": CODE } });
}

test.each([5, 8])("log_evidence at n = %d is that of the data set of that size, by enumeration", async (n) => {
  const entry = { method: "uniform-mixture", nu: { family: "fixed", m: 2 }, measures: "log_evidence" };
  const { values } = await evaluateOnGenerator("fixed", { d: 1 }, [5, 8], entry);
  const { x1: x, y } = createColumns({ n, d: 1 });
  expectNear(values("log_evidence", { n })[0], Math.log(enumerateCountEvidence({ x, y })(2)), 1e-8);
});

test("a nested tree is grown again for each n", async () => {
  const sizes = range(300, 340, 4);
  const entry = { method: "nested-tree", k: 2, q: 0.74, measures: "leaves" };
  const { values } = await evaluateOnGenerator("fixed", { d: 2 }, sizes, entry);
  for (const n of sizes) {
    const { x1, x2, y } = createColumns({ n, d: 2 });
    const { splits } = growOracleTree({ columns: [x1, x2], y }, () => 2, { q: 0.74, forceAxes: true });
    expect(values("leaves", { n })[0], `n = ${n}`).toBe(splits.length + 1);
  }
});

const SETTINGS = {
  "uniform-mixture": { nu: NU, draws: 20 },
  dyadic: { nu: NU, draws: 20 },
  metropolis: { nu: NU, draws: 20, steps: 1000, burn_in: 0 },
  "rate-function": { alpha: 1 },
};

describe.each(METHODS)("$name", ({ name, measures }) => {
  const { dataOnly, others } = Object.groupBy(Object.keys(measures), (measure) =>
    measures[measure].dataOnly ? "dataOnly" : "others",
  );
  const evaluateMeasures = (listed) =>
    evaluateOnGenerator("noisy", {}, [30, 60], { method: name, ...SETTINGS[name], measures: listed });

  test("computes each measure that needs no truth", async () => {
    const { summary } = await evaluateMeasures(dataOnly);
    expect(summary.map(({ mean }) => Number.isFinite(mean))).toEqual(new Array(2 * dataOnly.length).fill(true));
  });

  test.each(others)("rejects %s, which needs the truth", async (measure) => {
    await expect(evaluateMeasures([dataOnly[0], measure])).rejects.toThrow(`${measure} of ${name} needs a regression`);
  });
});

test.each([
  ["counts", "y[0] is 2, not the number 0 or 1"],
  ["wide", "x[0] is 1.5, not a number in [0, 1]"],
  ["planar", "the data must have one covariate, but have 2"],
  ["unnamed", "but lack x1. They have z"],
])("a posterior fails on the data of %s, with the cause", async (name, cause) => {
  const { failures } = await evaluateOnGenerator(name, {}, 10, { method: "dyadic", nu: NU, measures: "log_evidence" });
  expect(failures[0].cause).toContain(cause);
});

test("a Poisson sample size is rejected", async () => {
  const entry = { method: "rate-function", alpha: 1, sample_size: "poisson", measures: "psi" };
  await expect(evaluateOnGenerator("noisy", {}, 10, entry)).rejects.toThrow("may need more than n observations");
});

describe("the command", () => {
  const createProject = (measures, extra = "") =>
    createSandbox({
      "code.js": CODE,
      "study.yaml": `replications: 6
n: [40, 80]
data: { generate: code.js#noisy }
methods:
  - { method: nested-tree, k: 2, measures: [leaves] }
  - method: uniform-mixture
    nu: { family: geometric, mean: 3 }
    measures: [${measures}]
${extra}`,
    });

  test("locates a measure that needs the truth", async () => {
    const { stderr } = await createProject("log_evidence, l1_mass").runCli("run", "study.yaml");
    expect(stderr).toMatch(/^study.yaml:8:30: l1_mass of uniform-mixture .* need no truth: end_zone_mass/);
  });

  test("reports that the theorems' hypotheses are not known to hold", async () => {
    const sandbox = createProject("log_evidence");
    await sandbox.runCliOrThrow("run", "study.yaml");
    expect(sandbox.read("results/study/report.html")).toContain("not known to hold");
  });

  test("plots the distribution of M", async () => {
    const sandbox = createProject("log_evidence", "figures: [{ kind: jumps }]");
    await sandbox.runCliOrThrow("run", "study.yaml");
    expect(sandbox.read("results/study/fits.json")).toContain("distribution of M");
  });
});
