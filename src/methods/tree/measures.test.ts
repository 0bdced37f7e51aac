import { mean, range, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { computeSpec } from "../../testing/planning.js";
import { createSandbox } from "../../testing/sandbox.js";
import { expectMean, expectNear } from "../../testing/statistics.js";
import { findBox, takePrefix, transposeMatrix } from "../../testing/tree-data.js";
import { growTree } from "../../tree/library.js";

const NORMAL = { family: "normal" };

function runNestedTree(data, settings, specFields) {
  const methods = [{ method: "nested-tree", ...settings }];
  return computeSpec({ data: { model: "regression", ...data }, methods, ...specFields });
}

/** Draws 20,000 values of X that are independent of the tree's data. */
async function generateTestPoints(data) {
  const { sample } = await runNestedTree(data, { measures: "leaves" }, { seed: 2, n: 20_000 });
  return transposeMatrix(sample(1).columns);
}

test.each([{}, { correlation: 0.8, covariates: { family: "beta", a: 0.5, b: 2 } }])(
  "the measures equal averages over new data in the unit cube, with %j",
  async (distribution) => {
    const data = { d: 3, h: "smooth", ...distribution };
    const settings = { k: 6, r: 3, measures: ["defaults", "uncapped_diameter"] };
    const { values, sample } = await runNestedTree(data, settings, { n: 3000 });
    const tree = growTree(sample(1), { k: 6 });
    const boxes = tree.boxes();
    const points = await generateTestPoints(data);
    const errors = points.map((x) => Math.abs(tree.predict(x) - Math.sin(2 * Math.PI * x[0]) - x[2] ** 2));
    const diameters = points.map((point) => {
      const { lower, upper } = findBox(boxes, point);
      return Math.hypot(...lower.map((limit, axis) => Math.min(1, upper[axis]) - Math.max(0, limit)));
    });
    const valuesAtPoints = {
      l1_error: errors,
      lr_error: errors.map((error) => error ** 3),
      uncapped_diameter: diameters,
      diameter: diameters.map((diameter) => Math.min(1, diameter)),
    };
    for (const [measure, pointValues] of Object.entries(valuesAtPoints)) expectMean(pointValues, values(measure)[0]);
    expect(values("leaves")).toEqual([tree.leafCount]);
  },
);

test.each([
  [{ covariates: NORMAL }, ["diameter"]],
  [{ covariates: { family: "student-t", df: 4 }, correlation: -0.4 }, ["diameter"]],
  [{ covariates: NORMAL, correlation: -0.5 }, []],
  [
    { covariates: { family: "discrete", values: [-1, 0, 0.25, 0.5, 4], weights: [1, 2, 3, 2, 2] }, correlation: 0.5 },
    ["diameter"],
  ],
])("the measures equal averages over new data from %j", async (distribution, extraMeasures) => {
  const data = { d: 3, h: "x1 + abs(x3)", ...distribution };
  const measures = ["l1_error", "lr_error", "starved_mass", ...extraMeasures];
  const k = "if(n < 2990, 3, 12)";
  const { values, sample } = await runNestedTree(data, { k, r: 1.5, measures }, { n: 3000 });
  const boxes = growTree(sample(1), { k }).boxes();
  const measuresAtPoints = (await generateTestPoints(data)).map((point) => {
    const { lower, upper, value, starved } = findBox(boxes, point);
    const widths = lower.map((limit, axis) => {
      const atoms = distribution.covariates.values?.filter((atom) => limit < atom && atom <= upper[axis]);
      return atoms ? atoms.at(-1) - atoms[0] : upper[axis] - limit;
    });
    const error = Math.abs(value - point[0] - Math.abs(point[2]));
    const diameter = Math.min(1, Math.hypot(...widths));
    return { l1_error: error, lr_error: error ** 1.5, starved_mass: +starved, diameter };
  });
  for (const measure of measures) {
    const [value] = values(measure);
    const pointValues = measuresAtPoints.map((pointMeasures) => pointMeasures[measure]);
    // With correlated axes, the lattice's own error is not negligible.
    expectMean(pointValues, value, distribution.correlation ? 0.01 * value : 0);
  }
});

test("the measures equal their closed forms for a linear h", async () => {
  const measures = [
    "lr_error",
    "truncated_lr_error",
    "truncation_term",
    "estimation_term",
    "approximation_term",
    "max_box_error",
    "point_error_sup",
    "starved_mass",
  ];
  const k = "if(n < 1900, 4, 20)";
  const { values, sample } = await runNestedTree({ h: "3*x" }, { k, gamma: 2, at: 0.4, measures }, { n: 2000 });
  const data = sample(1);
  const describeBox = ({ lower: [lower], upper: [upper], value, starved }) => {
    const responses = [...data.y].filter((_, i) => lower < data.x[i] && data.x[i] <= upper);
    const truncated = starved ? 0 : mean(responses.map((y) => Math.max(-2, Math.min(2, y))));
    const from = Math.max(0, lower);
    const to = Math.min(1, upper);
    return { width: to - from, trueMean: 1.5 * (from + to), value, starved, truncated };
  };
  const boxes = growTree(data, { k }).boxes().map(describeBox);
  const integrateSquare = (getValue) => sumBy(boxes, (box) => box.width * getValue(box) ** 2);
  const approximationError = integrateSquare(({ width }) => (3 * width) / Math.sqrt(12));
  const truncatedEstimationError = integrateSquare(({ truncated, trueMean }) => truncated - trueMean);
  const pathErrors = [1024, 1117, 1218, 1328, 1449, 1580, 1723, 1879].map((n) =>
    Math.abs(growTree(takePrefix(data, n), { k }).predict([0.4]) - 1.2),
  );
  const expected = {
    starved_mass: integrateSquare(({ starved }) => +starved),
    lr_error: integrateSquare(({ value, trueMean }) => value - trueMean) + approximationError,
    truncated_lr_error: truncatedEstimationError + approximationError,
    truncation_term: Math.sqrt(integrateSquare(({ value, truncated }) => value - truncated)),
    estimation_term: Math.sqrt(truncatedEstimationError),
    approximation_term: Math.sqrt(approximationError),
    max_box_error: Math.max(...boxes.map(({ value, trueMean }) => Math.abs(value - trueMean))),
    point_error_sup: Math.max(...pathErrors),
  };
  expect(expected.starved_mass).toBeGreaterThan(0.1);
  for (const measure of measures) expectNear(values(measure)[0], expected[measure], 1e-4 * expected[measure], measure);
});

test("the measures of a single starved box equal moments of the normal covariates", async () => {
  // The box predicts 0. E|3 + √2 Z| was computed in R.
  const expected = {
    approximation_term: Math.SQRT2,
    max_box_error: 3,
    l1_error: 3.017245728649,
    starved_mass: 1,
    diameter: 1,
  };
  const data = { d: 2, h: "3 + x1 - x2", covariates: NORMAL };
  const { values } = await runNestedTree(data, { k: 6, measures: Object.keys(expected) }, { n: 5 });
  for (const [measure, value] of Object.entries(expected)) expectNear(values(measure)[0], value, 2e-3, measure);
});

test("lr_error includes the heavy tails of t(3) covariates", async () => {
  const data = { h: "x1", covariates: { family: "student-t", df: 3 } };
  const { values, sample } = await runNestedTree(data, { k: 5, measures: "lr_error" }, { n: 2000 });
  // This is an antiderivative of (x − value)² dP. With x = √3 tan θ, the density of θ is 2 cos²θ / π.
  const integrateTo = (x, value) => {
    const θ = Math.atan(x / Math.sqrt(3));
    const sin = Math.sin(θ);
    const cos = Math.cos(θ);
    return (3 * (θ - sin * cos) - 2 * Math.sqrt(3) * value * sin * sin + value ** 2 * (θ + sin * cos)) / Math.PI;
  };
  const boxes = growTree(sample(1), { k: 5 }).boxes();
  const expected = sumBy(
    boxes,
    ({ lower, upper, value }) => integrateTo(upper[0], value) - integrateTo(lower[0], value),
  );
  expectNear(values("lr_error")[0], expected, 2e-3 * expected);
});

test("the lattice integral is unbiased for a discontinuous h", async () => {
  const data = { d: 2, h: "(x1 < 0.3) * (x2 < 0.7) * 1e6", noise: { family: "normal", sd: 1e-6 } };
  const settings = { measures: "truncated_lr_error", r: 1, gamma: 1e-9 };
  const { values } = await runNestedTree(data, settings, { replications: 40, n: 1 });
  expectMean(values("truncated_lr_error"), 0.21e6);
});

test.each([
  { method: "nested-tree", measure: "forced_splits", h: "300 * x1", minN: 700 },
  { method: "oblique-tree", measure: "oblique_splits", h: "30 * (x1 + x2)", minN: 200 },
])("$measure increases only at sample sizes where a split is made", async ({ method, measure, h, minN }) => {
  const sizes = range(minN, minN + 100);
  const { values } = await computeSpec({
    n: sizes,
    data: { model: "regression", d: 2, h },
    methods: [{ method, k: 1, measures: [measure, "leaves"] }],
  });
  const listIncreases = (name) => sizes.slice(1).filter((n) => values(name, { n })[0] > values(name, { n: n - 1 })[0]);
  expect(listIncreases(measure).length).toBeGreaterThan(1);
  expect(listIncreases("leaves")).toEqual(expect.arrayContaining(listIncreases(measure)));
});

describe("under a plugin's covariates, which define none of the optional fields", () => {
  const LOGISTIC = "cdf: (x) => 1 / (1 + Math.exp(-x)), quantile: (t) => Math.log(t / (1 - t))";
  const FIVE_ATOMS =
    "cdf: (x) => Math.min(1, Math.floor(4 * x + 1 + 1e-9) / 5), quantile: (t) => Math.floor(5 * t) / 4";

  const createPlugin = (distributionFields) => `import { defineModel, z } from "plim";
const covariates = { ${distributionFields}, density: () => 1, correlation: 0 };
export default defineModel({
  name: "linear",
  settings: z.object({}),
  truth: () => ({ d: 1, mean: ([x]) => 3 * x, covariates, binary: false, moments: Infinity }),
  start({ random }) {
    const nextUniform = random("x");
    return ({ x, y }, from, to) => {
      for (let i = from; i < to; i++) {
        x[i] = covariates.quantile(nextUniform());
        y[i] = 3 * x[i];
      }
    };
  },
});`;

  /** Returns the mean of each measure. */
  async function runWithPlugin(distributionFields, settings) {
    const methods = [{ method: "nested-tree", ...settings }];
    const workspace = createSandbox({
      "plugin.ts": createPlugin(distributionFields),
      "study.yaml": { plugins: ["plugin.ts"], replications: 2, n: 4000, data: { model: "linear" }, methods },
    });
    await workspace.runCliOrThrow("run", "study.yaml", "--no-report");
    return Object.fromEntries(workspace.readCsv("results/study/summary.csv").map((row) => [row.measure, row.mean]));
  }

  test("the measures integrate over an unbounded support", async () => {
    // The single box is starved and predicts 0, so lr_error is 9 Var X.
    const means = await runWithPlugin(LOGISTIC, { k: 5000 });
    expectNear(means.lr_error, 3 * Math.PI ** 2, 1e-4);
    expect(means.diameter).toBe(1);
  });

  test("a tree that separates the atoms has no error and no diameter", async () => {
    expect(await runWithPlugin(FIVE_ATOMS, { k: 30 })).toMatchObject({ leaves: 5, diameter: 0, lr_error: 0 });
  });

  test("the diameter of a single box is the range of the atoms", async () => {
    expect((await runWithPlugin(FIVE_ATOMS, { k: 5000, measures: "uncapped_diameter" })).uncapped_diameter).toBe(1);
  });
});
