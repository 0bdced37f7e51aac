import { mean, quantile, sampleStandardDeviation, sum } from "simple-statistics";
import { describe, expect, test } from "vitest";
import {
  ALL_KINDS,
  createAllKindsStudy,
  createMeansStudy,
  FIGURE_FILES,
  LAMBDAS,
  readReplicationValues,
  runFigureStudy,
} from "../../testing/figure-study.js";
import { runReport } from "../../testing/report-output.js";
import { lazy } from "../../util/memo.js";
import { extractTextLayer } from "./output/text-layer.js";

const REPLICATION_COUNT = 150;
const getOutput = lazy(() => runReport(createAllKindsStudy(ALL_KINDS), { files: FIGURE_FILES }));
const listTexts = ({ files }, name) => extractTextLayer(files[`figures/${name}.svg`]).textLines.map(({ text }) => text);
const joinTexts = (output, name) => listTexts(output, name).join(" ");
const readEstimates = (output, method = "mean") => readReplicationValues(output, "estimate", { method, n: 10 });
const readRanks = (output, spread) => readReplicationValues(output, "rank", { spread });
const countFraction = (values, predicate) => values.filter(predicate).length / values.length;

function expectCloseValues(actual, expected, digits = 5) {
  expect(actual).toHaveLength(expected.length);
  for (const [i, value] of expected.entries()) expect(actual[i]).toBeCloseTo(value, digits);
}

describe("a histogram", () => {
  test("has the fraction of the estimates in each bin, although estimate is not a listed measure", async () => {
    const output = await getOutput();
    const [{ x, y }] = output.getValues("histogram", "bins");
    const estimates = readEstimates(output);
    const expected = x
      .slice(1, -1)
      .map((edge, i) => countFraction(estimates, (value) => value >= edge && value < x[i + 2]));
    expectCloseValues(y.slice(1, -1), expected);
  });

  test("counts every value", async () => {
    for (const { y } of (await getOutput()).getValues("histogram", "bins")) expect(sum(y)).toBeCloseTo(1, 5);
  });

  test("marks the truth in each panel", async () => {
    const expected = [0, 1, 2].map((panel) => ({ panel, x: 1, label: "truth" }));
    expect((await getOutput()).getValues("histogram", "level")).toMatchObject(expected);
  });

  test("marks the mean", async () => {
    const output = await getOutput();
    expect(output.getValues("histogram", "mean")[1].x).toBeCloseTo(mean(readEstimates(output, "shifted")), 12);
  });

  test("gives each of a few integers its own bin", async () => {
    const output = await getOutput();
    const expected = Array.from({ length: 20 }, (_, rank) =>
      countFraction(readRanks(output, 1), (value) => value === rank),
    );
    expectCloseValues(output.getValues("ranks", "bins")[0].y.slice(1, -1), expected);
  });
});

describe("a box plot", () => {
  const findBox = (output, role) =>
    output.getValues("box", role).find(({ panel, category }) => panel === 1 && category === "mean");

  test.each([
    ["q25", 0.25],
    ["median", 0.5],
    ["q75", 0.75],
  ])("has the estimates' %s", async (field, probability) => {
    const output = await getOutput();
    expect(findBox(output, "box")[field]).toBeCloseTo(quantile(readEstimates(output), probability), 12);
  });

  test("ends its whisker at the last value within 1.5 box lengths", async () => {
    const output = await getOutput();
    const { q25, q75, upper } = findBox(output, "box");
    expect(upper).toBe(Math.max(...readEstimates(output).filter((value) => value <= q75 + 1.5 * (q75 - q25))));
  });

  test("has the values of x as its categories, and the methods as its colours", async () => {
    const boxes = (await getOutput()).getValues("vertical", "box");
    expect(boxes.slice(2, 4)).toMatchObject([
      { category: "2", series: "first" },
      { category: "10", series: "mean" },
    ]);
  });
});

describe("a Q-Q plot", () => {
  test("draws the ordered estimates", async () => {
    const output = await getOutput();
    expectCloseValues(
      output.getValues("qq", "quantiles")[0].y,
      readEstimates(output).sort((a, b) => a - b),
    );
  });

  test("draws the line of the fitted normal distribution", async () => {
    const output = await getOutput();
    const [{ x, y }] = output.getValues("qq", "expected");
    const estimates = readEstimates(output);
    expectCloseValues(
      y,
      x.map((score) => mean(estimates) + sampleStandardDeviation(estimates) * score),
    );
  });

  test("marks the panel of Cauchy values as outside its band", async () => {
    expect(listTexts(await getOutput(), "qq")).toContain("sampler, spread = 1 †");
  });

  test("does not mark the panel of normal values", async () => {
    expect(listTexts(await getOutput(), "qq")).toContain("mean");
  });
});

describe("an ECDF", () => {
  test("of continuous values rises by 1/R at each", async () => {
    const output = await getOutput();
    const [{ x, y }] = output.getValues("ecdf", "ecdf");
    const sorted = readEstimates(output).sort((a, b) => a - b);
    expectCloseValues(
      x,
      sorted.flatMap((value) => [value, value]),
    );
    expectCloseValues(
      y,
      sorted.flatMap((_, i) => [i / REPLICATION_COUNT, (i + 1) / REPLICATION_COUNT]),
    );
  });

  test("of ranks has the fraction up to each integer", async () => {
    const output = await getOutput();
    const [{ y }] = output.getValues("calibration", "ecdf");
    const expected = Array.from({ length: 20 }, (_, rank) =>
      countFraction(readRanks(output, 1), (value) => value <= rank),
    );
    expectCloseValues(
      y.filter((_, i) => i % 2 === 0),
      expected,
    );
  });

  test("with difference subtracts the discrete uniform distribution function", async () => {
    const output = await getOutput();
    const [{ y }] = output.getValues("difference", "ecdf");
    expect(y[0]).toBeCloseTo(countFraction(readRanks(output, 1), (value) => value === 0) - 1 / 20, 6);
  });

  test("names the discrete reference distribution", async () => {
    expect(joinTexts(await getOutput(), "calibration")).toContain("uniform distribution on the integers from 0 to 19");
  });

  test("marks only the sampler that is not calibrated", async () => {
    expect(listTexts(await getOutput(), "calibration")).toEqual(
      expect.arrayContaining(["spread = 1", "spread = 0.4 †"]),
    );
  });
});

describe("one measure against another", () => {
  const listPoints = (output) => output.getValues("path").filter(({ series }) => series === "n = 10");

  test("has the two measures' means in the order of along", async () => {
    const output = await getOutput();
    const getMean = (measure, lambda) => output.findRow({ measure, lambda, n: 10 }).mean;
    const expected = LAMBDAS.map((lambda) => ({ x: getMean("fdr", lambda), y: getMean("tpr", lambda) }));
    expect(listPoints(output).filter(({ isJoined }) => isJoined)).toMatchObject(expected);
  });

  test("has the confidence interval of the x measure", async () => {
    const output = await getOutput();
    expect(listPoints(output)[0].left).toBe(output.findRow({ measure: "fdr", lambda: LAMBDAS[0], n: 10 }).mean_lower);
  });

  test("draws the best row apart from the curve", async () => {
    const output = await getOutput();
    const { mean: expected } = output.findRow({ measure: "tpr", lambda: "best", n: 10 });
    expect(listPoints(output).filter(({ isJoined }) => !isJoined)).toMatchObject([{ y: expected }]);
  });

  test.each(["x", "y"])("has a linear %s axis for proportions", async (axis) => {
    expect((await getOutput()).getSpec("path").layer[0].encoding[axis].scale.type).toBeUndefined();
  });
});

describe("a figure of the chosen value", () => {
  test("has the summary's choice at each n", async () => {
    const output = await getOutput();
    const expected = [2, 10, 50].map((n) => ({
      x: n,
      y: Number(output.findRow({ measure: "mse", lambda: "best", n }).chosen),
    }));
    expect(output.getValues("chosen")).toMatchObject(expected);
  });

  test("excludes a clearly worse value from its bar", async () => {
    expect((await getOutput()).getValues("chosen")[2].upper).toBeLessThan(0.6);
  });

  test("includes the optimal value in its bar", async () => {
    // The mean squared error is smallest at λ = 1/n, and at n = 2 the grid's nearest value is 0.6.
    const [{ lower, upper }] = (await getOutput()).getValues("chosen");
    expect(lower).toBeLessThanOrEqual(0.6);
    expect(upper).toBeGreaterThanOrEqual(0.6);
  });
});

describe("a comparison", () => {
  test("shows the RMSE of the estimates, although rmse is not a listed measure", async () => {
    const output = await getOutput();
    const expected = Math.sqrt(mean(readEstimates(output, "shifted").map((value) => (value - 1) ** 2)));
    const { text } = output.getValues("comparison", "cell").find(({ x, y }) => x === 1 && y === 1);
    expect(Number.parseFloat(text[0])).toBeCloseTo(expected, 2);
  });

  test("names the best method of each condition", async () => {
    expect((await getOutput()).getValues("comparison", "winner").map(({ text }) => text)).toEqual([
      "mean",
      "mean",
      "mean",
    ]);
  });
});

test("a lollipop plot with colour keeps the methods as its rows", async () => {
  expect((await getOutput()).getValues("lollipop")).toContainEqual(
    expect.objectContaining({ panel: 0, category: "shifted", series: "n = 50" }),
  );
});

test("a theoretical line on a categorical axis is evaluated at each category", async () => {
  const points = (await getOutput()).getValues("theory", "theory");
  expect(points.filter(({ x }) => x === "first").map(({ y }) => y)).toEqual([1 / 2, 1 / 10, 1 / 50]);
});

test("a nested-loop plot does not count an average as a scenario", async () => {
  const keys = {
    averages: [{ measure: "bias", over: ["mu"] }],
    figures: [{ name: "loops", kind: "nested-loop", measure: "bias" }],
  };
  expect(listTexts(await runReport(createMeansStudy(keys), { files: FIGURE_FILES }), "loops")).toContain("2 scenarios");
});

test("plim report draws the same figures as the run", async () => {
  const sandbox = await runFigureStudy(
    createAllKindsStudy([...ALL_KINDS, { kind: "qq", measure: "p", against: "uniform" }]),
  );
  const filesBefore = sandbox.takeSnapshot("results/study");
  expect(filesBefore).toHaveProperty(["figures/p-qq.svg"]);
  await sandbox.runCliOrThrow("report", "study.yaml");
  const filesAfter = sandbox.takeSnapshot("results/study");
  expect(Object.keys(filesAfter).filter((file) => filesBefore[file] !== filesAfter[file])).toEqual([]);
});

describe("the distribution of unusual estimates", () => {
  const functions = `
    export const constant = () => ({ estimate: 3 });
    export function failing({ data }) { if (data.y[0] > -9) throw new Error("no fit"); }
    export const cauchy = ({ random }) => ({ estimate: random.normal() / random.normal() });
    export const skewed = ({ random }) => ({ estimate: Math.exp(2 * random.normal()) });
    export const moving = ({ data: { y } }) => ({ estimate: 100 * y[0] + y[1], truth: 100 * y[0] });
    export const fragile = ({ data: { y } }) => ({ estimate: y[0] > 2 ? NaN : y[1] });`;
  const kinds = ["histogram", "box", "ecdf", "qq"];
  const runMethods = (names, keys) =>
    runReport(
      createMeansStudy({
        data: { generate: "sim.ts#generate", mu: 1 },
        methods: names.map((name) => ({ name, estimate: `unusual.ts#${name}` })),
        measures: ["bias"],
        allow_failures: 1,
        figures: kinds.map((kind) => ({ name: kind, kind })),
        ...keys,
      }),
      { files: { ...FIGURE_FILES, "unusual.ts": functions } },
    );
  const getUnusualOutput = lazy(() => runMethods(["constant", "failing", "cauchy", "fragile"]));

  test.each(kinds)("has no invalid coordinate in a %s figure", async (kind) => {
    expect((await getUnusualOutput()).files[`figures/${kind}.svg`]).not.toMatch(/NaN|Infinity|undefined/);
  });

  test("counts the values beyond the axis", async () => {
    const output = await getUnusualOutput();
    const drawnCount = sum(output.getValues("histogram", "bins")[1].y) * REPLICATION_COUNT;
    expect(joinTexts(output, "histogram")).toContain(
      ` ${Math.round(REPLICATION_COUNT - drawnCount)} values lie beyond the axis`,
    );
  });

  test("counts the failed values", async () => {
    const output = await getUnusualOutput();
    const failedCount = sum(output.summary.map(({ failed }) => failed));
    expect(joinTexts(output, "box")).toContain(`${failedCount} failed values are excluded`);
  });

  test("keeps a band that reaches below 0 at the bottom of a log axis", async () => {
    const output = await runMethods(["skewed"], { figures: [{ name: "qq", kind: "qq", y_scale: "log" }] });
    expect(Math.min(...output.getValues("qq", "band")[0].y)).toBeGreaterThan(0);
  });

  test("says why equal values have no band", async () => {
    expect(joinTexts(await getUnusualOutput(), "qq")).toContain("the values are all equal");
  });

  test("subtracts a truth that varies between replications", async () => {
    const output = await runMethods(["moving"], { truth: undefined });
    const [estimates, truths] = ["estimate", "truth"].map((name) => readReplicationValues(output, name, {}));
    const expected = mean(estimates.map((estimate, j) => estimate - truths[j]));
    expect(output.getValues("histogram", "mean")[0].x).toBeCloseTo(expected, 9);
    expect(listTexts(output, "histogram")).toContain("Estimate − truth");
  });

  test.each([1, 2])("can be drawn from %i replications", async (replications) => {
    const { files } = await runMethods(["cauchy"], { replications });
    for (const kind of kinds) expect(files[`figures/${kind}.svg`], kind).not.toMatch(/NaN|Infinity|undefined/);
  });
});

test.each([
  [{ kind: "histogram", measure: "estimat" }, "no row has measure = estimat"],
  [{ kind: "histogram", against: "normal" }, "a histogram figure takes no against"],
  [{ kind: "qq", x: "mu" }, "a qq figure takes no x"],
  [{ kind: "box", x: "mu", y: "method" }, "but not both"],
  [{ kind: "ecdf", measure: "empirical_se" }, "`kind: ecdf` is invalid for the aggregate measure empirical_se"],
  [{ kind: "chosen" }, "needs a method with the key `best`"],
  [{ measure: "bias", along: "mu" }, "`along` needs a measure on the x axis"],
  [{ measure: "bias", x: { measure: "power" } }, "no row has measure = power"],
  [{ measure: "bias", x: { measure: "empirical_se" }, along: "nu" }, 'no column "nu"'],
  [{ kind: "heatmap", measure: "bias", y: "mu", x: { measure: "empirical_se" } }, "only of a lines figure"],
])("the figure %j is rejected", async (figure, message) => {
  const study = createMeansStudy({ measures: ["bias", "empirical_se"], figures: [figure] });
  await expect(runFigureStudy(study)).rejects.toThrow(message);
});
