import { describe, expect, test } from "vitest";
import { METHODS } from "../../methods/registry.js";
import { enumerateCountEvidence } from "../../testing/enumeration.js";
import { evaluateSpec } from "../../testing/evaluation.js";
import { computeSpec } from "../../testing/planning.js";
import { createSandbox } from "../../testing/sandbox.js";
import { expectMean, expectNear } from "../../testing/statistics.js";
import { growOracleTree } from "../../testing/tree-oracle.js";
import { lazy } from "../../util/memo.js";

/** Its result at one n is not a prefix of its result at another. */
function drawWaves({ mean, n }) {
  return Array.from(mean, (value, i) => value + Math.sin(n * i));
}

const CODE = `export const waves = ${drawWaves};
export const labels = ({ mean, n }) => waves({ mean, n }).map((value) => value > 0.5);
export const bernoulli = ({ mean, random }) => mean.map((value) => random() < value);
export const shifted = ({ mean, shift }) => mean.map((value) => value + shift);
export const scaled = ({ mean, shift, noise = 1 }) => mean.map((value) => noise * value + 2 * shift);
export const correlated = ({ mean, correlation = 0 }) => mean.map((value) => value + correlation);
export const short = ({ mean }) => mean.slice(1);
export const missing = ({ mean }) => mean.map((value, i) => (i === 2 ? null : 0));
export const text = ({ mean }) => mean.map(() => "yes");
export const flaky = ({ mean, n, replication }) => {
  if (n === 20 && replication === 2) throw new Error("no labels");
  return mean.map(Math.round);
};
let callCount = 0;
export const stateful = ({ mean, random }) => mean.map((value) => value + random() + callCount++);
export const first = ({ data }) => ({ estimate: data.y[0] });
export const predictFirst = ({ y, test }) => test[0].map(() => y[0]);`;
const NU = { family: "geometric", mean: 3 };
const BINARY = { model: "binary", f0: "sine" };
const CONSTANT = { model: "regression", h: 1 };
const TREE = { method: "nested-tree", k: 2, measures: "l1_error" };

function evaluateStudy(data, methods, spec) {
  return evaluateSpec({ replications: 2, n: 20, data, methods, ...spec }, { files: { "code.js": CODE } });
}

async function runCommand(data, spec) {
  const study = { replications: 30, n: 20, data, methods: [TREE], ...spec };
  const sandbox = createSandbox({ "code.js": CODE, "study.yaml": study });
  return { sandbox, ...(await sandbox.runCli("run", "study.yaml")) };
}

/** The covariates of replication 1 of a model that has no response function. */
async function drawCovariates(data, n) {
  const { sample } = await computeSpec({ n, data, methods: [TREE] });
  return sample(1).columns;
}

test.each([5, 8])("log_evidence at n = %d is that of the model's x and the labels for that n", async (n) => {
  const data = { model: "binary", f0: "x" };
  const entry = { method: "uniform-mixture", nu: { family: "fixed", m: 2 }, measures: "log_evidence" };
  const { values } = await evaluateStudy({ ...data, response: "code.js#labels" }, [entry], { n: [5, 8] });
  const [x] = await drawCovariates(data, n);
  const y = drawWaves({ mean: x, n }).map((value) => +(value > 0.5));
  expectNear(values("log_evidence", { n })[0], Math.log(enumerateCountEvidence({ x: [...x], y })(2)), 1e-8);
});

describe.each([100, 128])("at n = %d, the nested tree is the oracle's tree of that data set", (n) => {
  const data = { model: "regression", d: 2, h: "x1 + 2*x2" };

  /** The tree's error at the first observation, after `size` observations. */
  function computeOracleError(columns, size) {
    const mean = columns[0].map((x1, i) => x1 + 2 * columns[1][i]);
    const prefix = {
      columns: columns.map((column) => column.slice(0, size)),
      y: drawWaves({ mean, n }).slice(0, size),
    };
    return Math.abs(growOracleTree(prefix, () => 2, { q: 0.74, forceAxes: true }).predictions[0] - mean[0]);
  }

  const getRun = lazy(async () => {
    const columns = await drawCovariates(data, n);
    const at = [columns.map(([coordinate]) => coordinate)];
    const entry = { ...TREE, q: 0.74, at, measures: ["point_error", "point_error_sup"] };
    const { values } = await evaluateStudy({ ...data, response: "code.js#waves" }, [entry], { n: [100, 128] });
    return { columns, values };
  });

  test("in point_error", async () => {
    const { columns, values } = await getRun();
    expectNear(values("point_error", { n })[0], computeOracleError(columns, n), 1e-12);
  });

  test("in point_error_sup, over the prefixes", async () => {
    const { columns, values } = await getRun();
    const sizes = [50, 54, 59, 64, 70, 77, 83, 91, 99, 108, 118, 128].filter((size) => size >= n / 2 && size <= n);
    const expected = Math.max(...sizes.map((size) => computeOracleError(columns, size)));
    expectNear(values("point_error_sup", { n })[0], expected, 1e-12);
  });
});

test.each(METHODS)("every measure of $name has a value", async ({ name, measures }) => {
  const settings = {
    "uniform-mixture": { nu: NU, draws: 39 },
    dyadic: { nu: NU, draws: 39 },
    metropolis: { nu: NU, draws: 39, steps: 1000, burn_in: 0 },
    "rate-function": { alpha: 1 },
  }[name];
  const entry = { method: name, ...settings, measures: Object.keys(measures) };
  const { summary } = await evaluateStudy({ ...BINARY, response: "code.js#bernoulli" }, [entry], { n: [30, 60] });
  expect(summary.filter(({ mean }) => Number.isFinite(mean))).toHaveLength(2 * entry.measures.length);
});

test("mean is each replication's own truth, so a band from its prior has nominal coverage", async () => {
  const data = { model: "binary", f0: { prior: NU }, response: "code.js#bernoulli" };
  const entry = { method: "uniform-mixture", nu: NU, draws: 19, credibility: 0.8, measures: "band_coverage" };
  expectMean((await evaluateStudy(data, [entry], { replications: 600, n: 50 })).values("band_coverage"), 0.8);
});

test.each([
  [{ estimate: "code.js#first", measures: "estimate" }, 1.25],
  [{ predict: "code.js#predictFirst", measures: "l1_error" }, 0.25],
])("the function of %j gets the responses", async (entry, expected) => {
  const { values } = await evaluateStudy({ ...CONSTANT, response: "code.js#shifted", shift: 0.25 }, [entry]);
  expectNear(values(entry.measures)[0], expected, 1e-12);
});

test.each([
  ["a sweep", { shift: [1, 2] }, {}, { shift: 2 }, 2],
  ["a formula in n", { shift: "10/n" }, { n: [20, 40] }, { n: 40 }, 0.25],
  ["a param", { shift: "shift" }, { params: { shift: [1, 3] } }, { shift: 3 }, 3],
  ["a scenario's column", {}, { scenarios: [{ shift: 1 }, { shift: 4 }] }, { shift: 4 }, 4],
  ["a list of functions", { response: ["code.js#shifted", "code.js#scaled"], shift: 3 }, {}, { response: "scaled" }, 6],
  ["a name", { name: "drift", shift: 5 }, {}, { response: "drift" }, 5],
  ["a setting named noise", { response: "code.js#scaled", shift: 0, noise: 8 }, {}, { noise: 8 }, 7],
  ["arguments", { response: "code.js#correlated", arguments: { correlation: 0.5 } }, {}, {}, 0.5],
])("the entry may have %s", async (_, entry, spec, where, expected) => {
  const { values } = await evaluateStudy({ ...CONSTANT, response: "code.js#shifted", ...entry }, [TREE], spec);
  expectNear(values("l1_error", where)[0], expected, 1e-9);
});

test.each([
  ["waves", /^code.js#waves: y must be 0 or 1 under a binary model, but is 0\.\d+ in row 1/],
  ["short", /^code.js#short: y must have n = 20 values, but has 19/],
  ["missing", /^code.js#missing: y must be a finite number, but is NaN in row 3/],
  ["text", /^code.js#text: returned a value of type string/],
])("the invalid y of %s fails with its cause", async (name, cause) => {
  const { failures } = await evaluateStudy({ ...BINARY, response: `code.js#${name}` }, [{ method: "dyadic", nu: NU }]);
  expect(failures[0].cause).toMatch(cause);
});

test("an error fails only its replication at its n", async () => {
  const spec = { replications: 3, n: [20, 40] };
  const { values } = await evaluateStudy({ ...BINARY, response: "code.js#flaky" }, [TREE], spec);
  const hasFailed = [20, 40].flatMap((n) => values("l1_error", { n })).map(Number.isNaN);
  expect(hasFailed).toEqual([false, true, false, false, false, false]);
});

test.each([
  [{ response: "shifted" }, /response must be FILE#FUNCTION/],
  [{ response: "code.js#shiftde" }, /no function shiftde. Did you mean "shifted"/],
  [{ response: "code.js#shifted", shfit: 1 }, /shifted has no argument shfit. Did you mean "shift"/],
  [{ response: "code.js#shifted", shift: 1, mean: 2 }, /a setting cannot be named mean/],
  [{ response: "code.js#waves", noise: { family: "normal" } }, /waves has no argument noise/],
  [{ response: "code.js#correlated", correlation: 0.5 }, /correlation is a setting of the model regression/],
])("the invalid entry %j is rejected with its location", async (entry, message) => {
  const { stderr } = await runCommand({ ...CONSTANT, ...entry });
  expect(stderr).toMatch(/^study.yaml:\d+:\d+: /);
  expect(stderr).toMatch(message);
});

test("a function that keeps state between calls is named in the error", async () => {
  const { stderr } = await runCommand({ ...CONSTANT, response: "code.js#stateful" });
  expect(stderr).toContain("code.js#stateful depends on earlier calls");
});

describe("the report", () => {
  const getReport = lazy(async () => {
    const { sandbox } = await runCommand({ ...BINARY, response: "code.js#bernoulli" });
    return sandbox.read("results/study/report.html");
  });

  test("says that the theorems' hypotheses are not known to hold", async () => {
    expect(await getReport()).toContain("theorems are not known to hold");
  });

  test("does not say that a theorem applies", async () => {
    expect(await getReport()).not.toMatch(/Theorem 3.6 (applies|does not apply|is undetermined)/);
  });
});
