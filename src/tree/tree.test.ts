import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { expectNear } from "../testing/statistics.js";
import { readReferenceTrees, takePrefix, transposeMatrix } from "../testing/tree-data.js";
import { growOracleTree } from "../testing/tree-oracle.js";
import { lazy } from "../util/memo.js";
import { TreeEstimate } from "./estimate.js";
import { growTree } from "./library.js";
import { NestedTree } from "./nested.js";
import type { Partition, SplitRule } from "./partition.js";
import { refitTree } from "./refit.js";

const COLUMN_TRANSFORMS = {
  uniform: (column) => column,
  ascending: (column) => column.toSorted(),
  descending: (column) => column.toSorted().reverse(),
  tied: (column) => column.map((value) => Math.floor(5 * value)),
  mostlyTied: (column) => column.map((value) => Math.max(0.8, value)),
  constant: (column) => column.map(() => 2),
  skewed: (column) => column.map((value) => Math.exp(300 * value)),
};
const RESPONSES = {
  steep: (x, noise) => 1e3 * x ** 9 + noise,
  noise: (_, noise) => noise,
  binary: (x, noise) => +(noise < x),
  constant: () => 3,
  heavyTailed: (_, noise) => Math.tan(3.14 * noise),
};
const DEFAULT_RULE = { q: 0.7, forceAxes: true };

const arbitraryData = fc
  .record({
    seed: fc.nat(),
    n: fc.integer({ min: 1, max: 700 }),
    transforms: fc.array(fc.constantFrom("uniform", ...Object.keys(COLUMN_TRANSFORMS)), { minLength: 1, maxLength: 3 }),
    response: fc.constantFrom(...Object.keys(RESPONSES)),
  })
  .map(({ seed, n, transforms, response }) => {
    const random = stream(seed);
    const uniformColumns = transforms.map(() => new Float64Array(n).map(() => random()));
    return {
      columns: uniformColumns.map((column, axis) => COLUMN_TRANSFORMS[transforms[axis]](column)),
      y: uniformColumns[0].map((x) => RESPONSES[response](x, random())),
    };
  });
const arbitraryK = fc.constantFrom(
  () => 1,
  () => 5,
  (n) => Math.ceil(n ** 0.4),
);
const arbitraryQ = fc.constantFrom(0.51, 0.6, 0.74);

const assertProperty = (property, numRuns = 100) => fc.assert(property, { seed: 1, numRuns });

function growPartition(data, k, rule): Partition {
  const tree = new NestedTree(data, k, rule);
  tree.growTo(data.y.length);
  return tree.partition;
}

/** Returns the splits as [axis, threshold], in preorder. */
function listSplits(partition: Partition, node = 0) {
  const [axis, left] = partition.links.subarray(2 * node);
  if (left === 0) return [];
  return [[axis, partition.thresholds[node]], ...listSplits(partition, left), ...listSplits(partition, left + 1)];
}

describe.each(readReferenceTrees())("on the reference data with k = $k", (reference) => {
  const { data, k, q, leaves, predictAt, predictions } = reference;
  const getTree = lazy(() => growTree(data, { k, q }));

  test("the leaf count equals the reference", () => {
    expect(getTree().leafCount).toBe(leaves);
  });

  test("the predictions equal the reference", () => {
    for (const [i, point] of predictAt.entries())
      expectNear(getTree().predict(point), predictions[i], 1e-9 * Math.abs(predictions[i]));
  });
});

// The refitted oracle takes cubic time if q is 1, so its data sets are smaller.
test.each([
  { kind: "nested", isNested: true, maxN: 700, runCount: 200 },
  { kind: "refitted", isNested: false, maxN: 200, runCount: 60 },
])("the $kind tree equals the oracle", async ({ isNested, maxN, runCount }) => {
  const arbitraries = [arbitraryData, arbitraryK, fc.oneof(arbitraryQ, fc.constant(1)), fc.boolean(), fc.boolean()];
  const property = fc.property(...arbitraries, (fullData, k, q, forceAxes, relaxOnTies) => {
    const data = takePrefix(fullData, maxN);
    const n = data.y.length;
    const rule: SplitRule = { q, forceAxes, relaxOnTies };
    const partition = isNested ? growPartition(data, k, rule) : refitTree(data, k(n), rule);
    const oracle = growOracleTree(data, k, { q, forceAxes, relaxOnTies }, isNested);
    expect(listSplits(partition)).toEqual(oracle.splits);
    expect(partition.forcedSplitTimes).toHaveLength(oracle.forcedCount);
    const estimate = new TreeEstimate(partition, n, k(n));
    for (const [i, point] of transposeMatrix(data.columns).entries())
      expectNear(estimate.predict(point), oracle.predictions[i], 1e-9 * (1 + Math.abs(oracle.predictions[i])));
  });
  await assertProperty(property, runCount);
});

describe("on sorted input, which makes a very deep tree", () => {
  function generateSortedData(n) {
    const random = stream("chain");
    return {
      columns: [new Float64Array(n).map((_, i) => i), new Float64Array(n).map(() => random())],
      y: new Float64Array(n).map((_, i) => i + random()),
    };
  }

  test("the splits equal the oracle's", () => {
    const data = generateSortedData(4000);
    const k = () => 1;
    expect(listSplits(growPartition(data, k, DEFAULT_RULE))).toEqual(growOracleTree(data, k, DEFAULT_RULE).splits);
  });

  test("50,000 levels do not overflow the call stack", () => {
    const { columns, y } = generateSortedData(300_000);
    expect(growTree({ columns: columns.slice(0, 1), y }, { k: 1 }).leafCount).toBeGreaterThan(50_000);
  });
});

describe("a tree on 60,000 observations", () => {
  const N = 60_000;
  const k = (n) => Math.ceil(n ** 0.2);
  const getData = lazy(() => {
    const random = stream("stages");
    const [first, second] = [0, 1].map(() => new Float64Array(N).map(() => random()));
    first.subarray(N / 2).sort();
    return { columns: [first, second.map((value) => Math.floor(40 * value))], y: first.map((x) => x + random()) };
  });
  const growAtOnce = lazy(() => growPartition(getData(), k, DEFAULT_RULE));
  const growIncrementally = lazy(() => {
    const tree = new NestedTree(getData(), k, DEFAULT_RULE);
    for (let n = 0; n <= N; n += 25) tree.growTo(n);
    return tree.partition;
  });

  test("has the same splits whether it is grown at once or incrementally", () => {
    expect(listSplits(growAtOnce())).toEqual(listSplits(growIncrementally()));
  });

  test("has the same estimate at an earlier n whether it is grown at once or incrementally", () => {
    const listBoxes = (partition) => {
      const estimate = new TreeEstimate(partition, 45_000, 9);
      return estimate.leaves.map((node) => ({ limits: estimate.getLimits(node), value: estimate.getValue(node) }));
    };
    expect(listBoxes(growAtOnce())).toEqual(listBoxes(growIncrementally()));
  });

  test.each([
    ["nested", growAtOnce],
    ["refitted", () => refitTree(getData(), 5, DEFAULT_RULE)],
  ])("records the leaf of each observation if it is %s", (_, grow) => {
    const partition: Partition = grow();
    const leaves = Int32Array.from(transposeMatrix(getData().columns), (point) => partition.findLeaf(point, Infinity));
    expect(leaves.findIndex((leaf, i) => leaf !== partition.leafBySample[i])).toBe(-1);
  });
});

describe("a nested partition", () => {
  /** Asserts `check` on arbitrary nested partitions. */
  async function assertForPartitions(check) {
    const property = fc.property(arbitraryData, arbitraryK, arbitraryQ, (data, k, q) => {
      const rule = { q, forceAxes: true };
      check(growPartition(data, k, rule), { data, k, rule, n: data.y.length, halfN: Math.ceil(data.y.length / 2) });
    });
    await assertProperty(property);
  }

  test("contains the tree of a prefix of its data", async () => {
    await assertForPartitions((partition, { data, k, rule, halfN }) => {
      const estimate = new TreeEstimate(partition, halfN, k(halfN));
      const prefixEstimate = new TreeEstimate(growPartition(takePrefix(data, halfN), k, rule), halfN, k(halfN));
      for (const point of transposeMatrix(data.columns))
        expect(estimate.predict(point)).toBe(prefixEstimate.predict(point));
    });
  });

  test("has each box inside a box of an earlier sample size", async () => {
    await assertForPartitions((partition, { data, k, n, halfN }) => {
      const estimate = new TreeEstimate(partition, n, k(n));
      for (const point of transposeMatrix(data.columns)) {
        const outer = estimate.getLimits(partition.findLeaf(point, halfN));
        const inner = estimate.getLimits(partition.findLeaf(point, n));
        expect(inner.every((limit, i) => (i % 2 ? limit <= outer[i] : limit >= outer[i]))).toBe(true);
      }
    });
  });

  test("puts at most a fraction q of the observations on either side of each split", async () => {
    await assertForPartitions((partition, { rule }) => {
      for (let left = 1; left < partition.size; left += 2) {
        const [leftCount, rightCount] = new TreeEstimate(partition, partition.creationTimes[left], 1).counts.subarray(
          left,
        );
        expect(Math.max(leftCount, rightCount)).toBeLessThanOrEqual(rule.q * (leftCount + rightCount) + 1e-9);
      }
    });
  });
});

describe("growTree", () => {
  const DATA = { columns: [[1, 2, 3]], y: [1, 2, 3] };

  test("is invariant under increasing transformations of the axes", async () => {
    const transform = (value, axis) => (axis % 2 ? Math.cbrt(value) : 7 * value * value - 3 * +(value < 0.5));
    const property = fc.property(arbitraryData, arbitraryQ, ({ columns, y }, q) => {
      const predictAll = (covariates) =>
        transposeMatrix(covariates).map(growTree({ columns: covariates, y }, { k: 2, q }).predict);
      const transformed = columns.map((column, axis) => column.map((value) => transform(value, axis)));
      expect(predictAll(transformed)).toEqual(predictAll(columns));
    });
    await assertProperty(property);
  });

  test("is equivariant under affine transformations of y, except in starved boxes", async () => {
    const arbitraryTransform = fc.constantFrom([1, 1e9], [-3, 5], [1e-6, 0]);
    const property = fc.property(arbitraryData, arbitraryTransform, (data, [slope, offset]) => {
      const growBoxes = (y) => growTree({ ...data, y }, { k: "n^0.3" }).boxes();
      // Adding 1e9 to a multiple of 2^−20 is exact.
      const y = data.y.map((value) => Math.round(value * 2 ** 20) / 2 ** 20);
      const original = growBoxes(y);
      const transformed = growBoxes(y.map((value) => slope * value + offset));
      expect(transformed.map(({ upper }) => upper)).toEqual(original.map(({ upper }) => upper));
      const tolerance = 1e-15 * offset + 1e-9 * Math.abs(slope);
      for (const [i, { value, starved }] of original.entries())
        expectNear(transformed[i].value, starved ? 0 : slope * value + offset, tolerance);
    });
    await assertProperty(property);
  });

  test("predicts Y₁ from one observation, although k is larger", () => {
    expect(growTree({ columns: [[0.4]], y: [7] }, { k: 5 }).predict([0])).toBe(7);
  });

  test("predicts 0 from no observations", () => {
    expect(growTree({ columns: [[]], y: [] }).predict([0])).toBe(0);
  });

  test.each([
    ["a response that is NaN", { y: [1, Number.NaN, 3] }, {}, "y[1] is NaN"],
    ["a short column", { columns: [[1, 2]] }, {}, "columns[0] has 2 values, but y has 3"],
    ["data with no columns", { columns: [] }, {}, "columns must have at least one array"],
    ["a decreasing k", {}, { k: "10 - n" }, "k must not decrease"],
    ["a k of 0", {}, { k: 0 }, "k must be positive"],
    ["a q of 0.8", {}, { q: 0.8 }, "options.q"],
  ])("rejects %s", (_, overrides, options, message) => {
    expect(() => growTree({ ...DATA, ...overrides }, options)).toThrow(message);
  });

  test("rejects a prediction point of the wrong dimension", () => {
    expect(() => growTree(DATA).predict([1, 2])).toThrow("point must have 1 number(s), but is [1, 2]");
  });
});
