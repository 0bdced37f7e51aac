import { mean, sum, sumBy } from "es-toolkit";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { growObliqueOracleTree } from "../testing/oblique-tree-oracle.js";
import { expectNear } from "../testing/statistics.js";
import { growObliqueTree, growTree } from "./library.js";
import { NestedTree } from "./nested.js";

const ridge = (x) => 2 * Math.sin((2 * Math.PI * sum(x)) / x.length);

function generateData(n, d, h, sd, seed = 1) {
  const { uniform, normal } = new Variates(stream("oblique", seed));
  const points = Array.from({ length: n }, () => Array.from({ length: d }, () => uniform()));
  return {
    points,
    columns: points[0].map((_, axis) => Float64Array.from(points, (point) => point[axis])),
    y: Float64Array.from(points, (point) => h(point) + sd * normal()),
  };
}

/** Returns the splits as [...direction, threshold], in preorder. */
function listSplits(partition, node = 0) {
  const { d, links, thresholds, directions } = partition;
  const [axis, left] = links.subarray(2 * node);
  if (left === 0) return [];
  const direction = axis < d ? Array.from({ length: d }, (_, i) => +(i === axis)) : directions.getVector(axis);
  return [[...direction, thresholds[node]], ...listSplits(partition, left), ...listSplits(partition, left + 1)];
}

const DATA_TRANSFORMS = {
  identity: (data) => data,
  sortedFirstAxis(data) {
    const columns = data.columns.with(0, data.columns[0].toSorted());
    return { columns, y: data.y.map((y, i) => y / 100 + columns[0][i] + columns.at(-1)[i]) };
  },
  constantThirdAxis: ({ columns, y }) => ({
    columns: columns.map((column, axis) => (axis === 2 ? column.map(() => 7) : column)),
    y,
  }),
  unequalScales: ({ columns, y }) => ({
    columns: columns.map((column, axis) => column.map((value) => 10 ** axis * (value - 3))),
    y,
  }),
};

test("the oblique tree's splits equal the oracle's", async () => {
  let obliqueCount = 0;
  let forcedCount = 0;
  const arbitraryCase = fc.record({
    seed: fc.nat(),
    d: fc.integer({ min: 1, max: 4 }),
    k: fc.constantFrom(1, 3),
    directions: fc.integer({ min: 0, max: 3 }),
    sd: fc.constantFrom(0.001, 0.1),
    transform: fc.constantFrom(...Object.values(DATA_TRANSFORMS)),
  });
  const property = fc.property(arbitraryCase, ({ seed, d, k, directions, sd, transform }) => {
    const data = transform(generateData(1200, d, ridge, sd, seed));
    const tree = new NestedTree(data, () => k, { q: 0.7, forceAxes: true, directions });
    for (const n of [50, 1200]) tree.growTo(n);
    const splits = listSplits(tree.partition);
    const expected = growObliqueOracleTree(data, () => k, { q: 0.7, directions }).splits;
    expect(splits).toHaveLength(expected.length);
    const errors = splits.flatMap((split, i) => split.map((value, j) => Math.abs(value - expected[i][j])));
    expect(Math.max(...errors)).toBeLessThan(1e-6);
    obliqueCount += splits.filter((split) => !split.includes(1)).length;
    if (directions > 0 && d > 1) forcedCount += tree.partition.forcedSplitTimes.length;
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  // The cases must exercise both kinds of split.
  expect(obliqueCount).toBeGreaterThan(20);
  expect(forcedCount).toBeGreaterThan(20);
});

describe("growObliqueTree", () => {
  const data = generateData(3000, 3, ridge, 0.1);
  const growTestTree = () => growObliqueTree(data, { k: 4, directions: 2 });

  function containsPoint({ lower, upper, faces }, point) {
    const isInSlab = (face) => {
      const coordinate = sum(point.map((value, axis) => value * face.direction[axis]));
      return face.lower < coordinate && coordinate <= face.upper;
    };
    return point.every((value, axis) => lower[axis] < value && value <= upper[axis]) && faces.every(isInSlab);
  }

  test("limits each box to `directions` pairs of oblique faces", () => {
    const boxes = growTestTree().boxes();
    expect(Math.max(...boxes.map(({ faces }) => faces.length))).toBe(2);
  });

  test("reports each box's count and mean from the observations within its faces", () => {
    for (const box of growTestTree().boxes()) {
      const responses = [...data.y].filter((_, i) => containsPoint(box, data.points[i]));
      expect(responses).toHaveLength(box.count);
      expectNear(box.value, mean(responses), 1e-12);
    }
  });

  test("predicts the value of the box that contains a point", () => {
    const tree = growTestTree();
    for (const box of tree.boxes())
      expect(tree.predict(data.points.find((point) => containsPoint(box, point)))).toBe(box.value);
  });

  test("equals growTree if `directions` is 0", () => {
    expect(growObliqueTree(data, { k: 4, directions: 0 }).boxes()).toMatchObject(growTree(data, { k: 4 }).boxes());
  });

  test("rejects a fractional `directions`", () => {
    expect(() => growObliqueTree(data, { directions: 1.5 })).toThrow("options.directions");
  });

  test("rejects a prediction point with an infinite coordinate", () => {
    expect(() => growTestTree().predict([0, Infinity, 0])).toThrow("point must have 3 finite number(s)");
  });

  test.each([
    { name: "a ridge at d = 2", d: 2, h: ridge, maxRatio: 0.2 },
    { name: "a ridge at d = 5", d: 5, h: ridge, maxRatio: 0.2 },
    { name: "a function of one axis at d = 5", d: 5, h: ([x]) => Math.sin(2 * Math.PI * x), maxRatio: 1.3 },
  ])("has under $maxRatio times the squared error of growTree on $name", ({ d, h, maxRatio }) => {
    const trainingData = generateData(1e5, d, h, 1);
    const testPoints = generateData(5000, d, h, 0, 2).points;
    const computeError = (tree) => sumBy(testPoints, (point) => (tree.predict(point) - h(point)) ** 2);
    expect(computeError(growObliqueTree(trainingData)) / computeError(growTree(trainingData))).toBeLessThan(maxRatio);
  });
});
