import { expect, test } from "vitest";
import { compileFormula, parseFormula } from "../formula/formula.js";
import * as exported from "../index.js";
import { generateBinaryData, TRUE_FUNCTIONS } from "../testing/statistics.js";
import { CallContext, runInContext } from "../user-code/javascript/call-context.js";
import { random } from "../user-code/javascript/variates.js";
import { BRIDGE_REVISIONS, findLibraryRevisions, LIBRARY_REVISIONS } from "../user-code/revisions.js";
import { DIALECTS } from "../user-code/subprocess/languages.js";
import { SHARED_REVISIONS } from "./revisions.js";

// A change detector, not a test of correctness. If a pinned number moves, users' stored values are stale: raise that
// part's revision and pin the new number under it. Never edit a number in place. The baselines guard the methods.

const plim = { ...exported };
const data = generateBinaryData(3000, TRUE_FUNCTIONS.sine);
const table = { columns: [data.x, generateBinaryData(3000, TRUE_FUNCTIONS.sine, "second").x], y: data.y };
const NU = { nu: { family: "power-law", tail: 0.5 } };
const computeChecksum = (numbers) => [...numbers].reduce((sum, value, i) => sum + value * (1 + i / 7), 0);
const checksumPosterior = (posterior) =>
  computeChecksum([posterior.logEvidence, ...posterior.mean([0.3]), posterior.jumpSurvival(9)]);
const checksumTree = (tree) => computeChecksum(tree.boxes().map(({ value }) => value));
const overPosteriors = (read) =>
  computeChecksum([plim.fitUniformMixture, plim.fitDyadic].map((make) => read(make(data, NU))));
const checksumVariates = () =>
  computeChecksum(
    Object.keys(random).map((distribution) =>
      computeChecksum([random[distribution](...(DISTRIBUTION_ARGUMENTS[distribution] ?? [2, 3]))].flat()),
    ),
  );
const DISTRIBUTION_ARGUMENTS = { bernoulli: [0.5], binomial: [90, 0.3], shuffle: [[1, 2, 3]] };

/** The glue puts it before the seed. */
const R_KIND_CODE = 10_407;

const PROBES = {
  streams: () => plim.stream(1, "key")(),
  formulas: () => compileFormula(parseFormula("pnorm(x)^1.5 + entropy(x) * logistic(-x)", { x: 0 }).code)([0.3]),
  draw: () => overPosteriors((posterior) => computeChecksum(posterior.draw(plim.stream(1)).heights)),
  fitDyadic: () => checksumPosterior(plim.fitDyadic(data, NU)),
  fitUniformMixture: () => checksumPosterior(plim.fitUniformMixture(data, NU)),
  growObliqueTree: () => checksumTree(plim.growObliqueTree(table, { k: 5 })),
  growTree: () => checksumTree(plim.growTree(table, { k: 5 })),
  logMass: () => overPosteriors((posterior) => posterior.logMass(TRUE_FUNCTIONS.sine, 0.1, plim.stream(1)).value),
  ...Object.fromEntries(
    ["pchisq", "pnorm", "pt", "qchisq", "qnorm", "qt"].map((name) => [name, () => plim[name](0.3, 4)]),
  ),
  JavaScript: () => runInContext(new CallContext(() => [1]), checksumVariates),
  R: () => computeChecksum([R_KIND_CODE, ...DIALECTS.R.createSeed([1])]),
  Python: () => computeChecksum(DIALECTS.Python.createSeed([1])),
};

const PINS = {
  "streams 1": 0.693960872485586,
  "formulas 1": 0.7456816200687106,
  "draw 3": 33.28124906774546,
  "fitDyadic 1": -1538.6721903842827,
  "fitUniformMixture 2": -1529.4205340676672,
  "growObliqueTree 1": 562.025551114136,
  "growTree 1": 554.9696344754004,
  "logMass 2": -91.93519256855085,
  "pchisq 1": 0.010185827111183522,
  "pnorm 1": 0.00010779973347738823,
  "pt 1": 0.6104392858612702,
  "qchisq 1": 2.194698421406983,
  "qnorm 1": 3.475599487291959,
  "qt 1": -0.5686490630497053,
  "JavaScript 1": 146.00191604719765,
  "R 1": 14077931126.285715,
  "Python 1": 6637738236.857142,
};

const REVISIONS = {
  ...SHARED_REVISIONS,
  ...LIBRARY_REVISIONS,
  ...BRIDGE_REVISIONS,
};

test.each(Object.entries(REVISIONS))("%s gives the numbers of its revision, %i", (name, revision) => {
  const value = PROBES[name]();
  expect(value / PINS[`${name} ${revision}`], `${name} gives ${value}`).toBeCloseTo(1, 9);
});

test("every function of the library that computes has a revision", () => {
  const uncomputing = /^(define\w+|\w+Error|runStudy|stream|trueFunction)$/;
  const functions = Object.keys(plim).filter((name) => typeof plim[name] === "function" && !uncomputing.test(name));
  expect(Object.keys(LIBRARY_REVISIONS)).toEqual(expect.arrayContaining(functions));
});

test("a user's identifier is not mistaken for one of the posterior library", () => {
  expect(findLibraryRevisions("const draw = growTree(data)")).toEqual({
    "library growTree": LIBRARY_REVISIONS.growTree,
  });
  expect(findLibraryRevisions("fitDyadic(data).draw(random)")).toHaveProperty("library draw");
});
