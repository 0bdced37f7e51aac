// The cases of the tree methods. They compare each measure with a direct sum over the boxes of an oracle tree.
import { mean, range, sum, sumBy } from "es-toolkit";
import { expect } from "vitest";
import { growObliqueOracleTree } from "../oblique-tree-oracle.js";
import { expectMean, expectNear } from "../statistics.js";
import { takePrefix } from "../tree-data.js";
import { growOracleTree } from "../tree-oracle.js";

const R = 3;
const GAMMA = 6;
const Q = 0.74;
const FIXED_POINT = [0.9, 0.4];
const SETTINGS = { q: Q, r: R, gamma: GAMMA, at: [FIXED_POINT] };

const h = ([x1, x2]) => 10 * x1 ** 2 + 4 * x2 * x1 ** 9;
const DATA = { model: "regression", d: 2, h: "10*x1^2 + 4*x2*x1^9", noise: { family: "normal", sd: 0.01 } };
const UNIT_SQUARE = [
  [0, 1],
  [0, 1],
];

/** For each n, the sample sizes ⌈2^(i/8)⌉ in [n/2, n]. */
const PATH_SIZES = { 500: [256, 280, 305, 332, 363, 395, 431, 470], 1000: [512, 559, 609, 664, 725, 790, 862, 940] };

const COMMON_MEASURES = [
  "lr_error",
  "l1_error",
  "lr_error_sup",
  "truncated_lr_error",
  "truncation_term",
  "starved_mass",
  "point_error",
  "point_error_sup",
  "leaves",
  "forced_splits",
];
const RECTANGLE_MEASURES = ["estimation_term", "approximation_term", "max_box_error", "diameter", "uncapped_diameter"];

/** Returns the midpoints of a `size` × `size` grid on a rectangle. */
function createGrid([[left, right], [bottom, top]], size) {
  return Array.from({ length: size * size }, (_, i) => [
    left + ((right - left) * ((i % size) + 0.5)) / size,
    bottom + ((top - bottom) * (Math.floor(i / size) + 0.5)) / size,
  ]);
}

/** Returns the leaves of an axis-parallel oracle tree, each with its probability, diameter and values of h on a grid. */
function listRectangleLeaves(box, intervals = UNIT_SQUARE) {
  if (!box.children) {
    const [width, height] = intervals.map(([lower, upper]) => upper - lower);
    const trueValues = createGrid(intervals, 60).map(h);
    return [{ box, mass: width * height, diameter: Math.hypot(width, height), trueValues }];
  }
  const [lower, upper] = intervals[box.axis];
  return [
    ...listRectangleLeaves(box.children[0], intervals.with(box.axis, [lower, box.threshold])),
    ...listRectangleLeaves(box.children[1], intervals.with(box.axis, [box.threshold, upper])),
  ];
}

/** Returns the leaves of an oblique oracle tree, each with its probability and values of h from one fine grid. */
function listPolygonLeaves({ findLeaf }) {
  const grid = createGrid(UNIT_SQUARE, 160);
  const pointsByBox = Map.groupBy(grid, (point) => findLeaf(point));
  return Array.from(pointsByBox, ([box, points]) => ({
    box,
    mass: points.length / grid.length,
    trueValues: points.map(h),
  }));
}

function computeMeasures({ tree, leaves }, k) {
  const predictIn = ({ points }, truncation = Infinity) =>
    points.length < k ? 0 : mean(points.map(({ y }) => Math.max(-truncation, Math.min(truncation, y))));
  const boxes = leaves.map((leaf) => ({
    ...leaf,
    prediction: predictIn(leaf.box),
    truncatedPrediction: predictIn(leaf.box, GAMMA),
    trueMean: mean(leaf.trueValues),
  }));
  const integrate = (getValue) => sumBy(boxes, (box) => box.mass * getValue(box));
  const integrateError = (field, r) =>
    integrate((box) => mean(box.trueValues.map((trueValue) => Math.abs(box[field] - trueValue) ** r)));
  const computeDistance = (first, second) => integrate((box) => Math.abs(box[first] - box[second]) ** R) ** (1 / R);
  return {
    lr_error: integrateError("prediction", R),
    l1_error: integrateError("prediction", 1),
    truncated_lr_error: integrateError("truncatedPrediction", R),
    truncation_term: computeDistance("prediction", "truncatedPrediction"),
    estimation_term: computeDistance("truncatedPrediction", "trueMean"),
    approximation_term: integrateError("trueMean", R) ** (1 / R),
    max_box_error: Math.max(...boxes.map(({ prediction, trueMean }) => Math.abs(prediction - trueMean))),
    diameter: integrate(({ diameter }) => Math.min(1, diameter)),
    uncapped_diameter: integrate(({ diameter }) => diameter),
    starved_mass: integrate(({ box }) => +(box.points.length < k)),
    point_error: Math.abs(predictIn(tree.findLeaf(FIXED_POINT)) - h(FIXED_POINT)),
    leaves: tree.splits.length + 1,
    forced_splits: tree.forcedCount,
    oblique_splits: tree.splits.filter((split) => !split.includes(1)).length,
  };
}

/** `growOracle` returns the oracle's `tree` and `leaves` for a data set. */
function computeExpectedValues(data, n, k, growOracle) {
  const computeMeasuresAt = (size) => computeMeasures(growOracle(takePrefix(data, size)), k(size));
  const path = PATH_SIZES[n].map(computeMeasuresAt);
  const maximizeOverPath = (name) => Math.max(...path.map((measures) => measures[name]));
  return {
    ...computeMeasuresAt(n),
    lr_error_sup: maximizeOverPath("lr_error"),
    point_error_sup: maximizeOverPath("point_error"),
  };
}

function createChecks(measures, check) {
  return Object.fromEntries(
    measures.map((measure) => [measure, (values, expected) => check(measure, values, expected)]),
  );
}

/** Returns a k that increases just before n, which starves many boxes. */
function createStarvingK(n) {
  return { formula: `if(n < ${n - 10}, 1, 4)`, k: (size) => (size < n - 10 ? 1 : 4) };
}

function createAxisParallelCase(method, n, { formula, k }, isNested) {
  const growOracle = (data) => {
    const tree = growOracleTree(data, k, { q: Q, forceAxes: true }, isNested);
    return { tree, leaves: listRectangleLeaves(tree.root) };
  };
  return {
    title: "each measure equals a direct sum over the oracle tree",
    method,
    spec: { seed: 2, n, data: DATA },
    settings: { ...SETTINGS, k: formula },
    oracle({ sample }) {
      const expected = computeExpectedValues(sample(1), n, k, growOracle);
      // The case must exercise forced splits, starved boxes and the cap on diameters.
      expect(expected.forced_splits).toBeGreaterThan(1);
      expect(expected.starved_mass > 0.05).toBe(isNested);
      expect(expected.diameter).toBeLessThan(expected.uncapped_diameter);
      return expected;
    },
    checks: createChecks([...COMMON_MEASURES, ...RECTANGLE_MEASURES], (measure, [value], expected) => {
      const isExact = /^(leaves|forced|point|starved|.*diameter|truncation)/.test(measure);
      expectNear(value, expected[measure], (isExact ? 1e-9 : 5e-3) * expected[measure]);
    }),
  };
}

function createObliqueCase(n, { formula, k }, replications) {
  const growOracle = (data) => {
    const tree = growObliqueOracleTree(data, k, { q: Q, directions: 4 });
    return { tree, leaves: listPolygonLeaves(tree) };
  };
  return {
    title: "each measure equals a direct sum over the oracle tree, or is unbiased for it",
    method: "oblique-tree",
    spec: { n, replications, data: DATA },
    settings: { ...SETTINGS, k: formula },
    oracle: ({ sample }) => range(replications).map((i) => computeExpectedValues(sample(i + 1), n, k, growOracle)),
    checks: createChecks([...COMMON_MEASURES, "oblique_splits"], (measure, values, expectedByReplication) => {
      const expected = expectedByReplication.map((measures) => measures[measure]);
      expect(sum(expected)).toBeGreaterThan(0);
      const isExact = /^(leaves|.*splits|point)/.test(measure);
      if (isExact) {
        for (const [i, value] of values.entries()) expectNear(value, expected[i], 1e-9);
        return;
      }
      const ratios = values.map((value, i) => value / expected[i]);
      expectMean(ratios, 1, 0.02);
      expectNear(sum(values) / sum(expected), 1, 0.1);
    }),
  };
}

/** The root is the only box of a refitted tree that can be starved. */
const STARVED_ROOT_CASE = {
  title: "a root with fewer than k points is starved",
  method: "refit-tree",
  spec: { n: 5, data: DATA },
  settings: { k: 6 },
  checks: { starved_mass: (values) => expect(values).toEqual([1]) },
};

const SINGLE_SPLIT_CASE = {
  title: "with k = n/8, only the root is split",
  method: "refit-tree",
  spec: { n: 80, data: DATA },
  settings: { k: "n/8" },
  checks: { leaves: (values) => expect(values).toEqual([2]) },
};

export const TREE_CASES = [
  createAxisParallelCase("nested-tree", 1000, createStarvingK(1000), true),
  createAxisParallelCase("refit-tree", 500, { formula: 1, k: () => 1 }, false),
  STARVED_ROOT_CASE,
  SINGLE_SPLIT_CASE,
  createObliqueCase(500, createStarvingK(500), 6),
];
