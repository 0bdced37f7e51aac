import { describe, expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { fitUniformMixture } from "../posterior/library.js";
import { createSandbox } from "../testing/sandbox.js";
import { expectNear, generateBinaryData, TRUE_FUNCTIONS } from "../testing/statistics.js";

const DEFAULT_PRIOR = { nu: { family: "power-law", tail: 1 } };
const formatCsv = (header, rows) => `${[header, ...rows].join("\n")}\n`;
const createCommand = (...options) => ["fit", "posterior", "data.csv", "--x", "x", "--y", "y", ...options];
const fitSummary = async (sandbox, ...options) =>
  JSON.parse((await sandbox.runCliOrThrow(...createCommand("--json", ...options))).stdout);
const createDataSandbox = (header, rows) => createSandbox({ "data.csv": formatCsv(header, rows) });

describe("a covariate in the user's units", () => {
  const { x: uniformX, y } = generateBinaryData(200, TRUE_FUNCTIONS.sine);
  const doses = Array.from(uniformX, (value) => Math.round(40 * value) ** 2 + 10);
  const rows = doses.map((dose, index) => [dose, y[index]]);
  const minDose = Math.min(...doses);
  const maxDose = Math.max(...doses);
  const toUnit = (dose) => (dose - minDose) / (maxDose - minDose);
  const NU_OPTION = ["--nu", "{family: geometric, mean: 4}"];
  const fitOracle = (x) => fitUniformMixture({ x, y }, { nu: { family: "geometric", mean: 4 } });

  test("is mapped to [0, 1] by its range", async () => {
    const { logEvidence } = await fitSummary(createDataSandbox("x,y", rows), ...NU_OPTION);
    expectNear(logEvidence, fitOracle(doses.map(toUnit)).logEvidence, 1e-9);
  });

  test("is mapped by its mid-ranks with --ranks", async () => {
    const getMidRank = (dose) =>
      doses.filter((other) => other < dose).length + doses.filter((other) => other === dose).length / 2;
    const { logEvidence } = await fitSummary(createDataSandbox("x,y", rows), ...NU_OPTION, "--ranks");
    expectNear(logEvidence, fitOracle(doses.map((dose) => getMidRank(dose) / doses.length)).logEvidence, 1e-9);
  });

  test("keeps those units in the curve and the predictions", async () => {
    const sandbox = createDataSandbox("x,y", rows);
    await fitSummary(sandbox, ...NU_OPTION, "--out", "out");
    const oracle = fitOracle(doses.map(toUnit));
    const curve = sandbox.readCsv("out/curve.csv");
    expect(curve[0].x).toBe(minDose);
    expect(curve.at(-1).x).toBe(maxDose);
    for (const { x, mean } of [curve[100], curve.find(({ x }) => x === doses[3])])
      expectNear(mean, oracle.mean([toUnit(x)])[0], 1e-8);
    expect(curve.filter(({ lower, mean, upper }) => !(lower < mean && mean < upper))).toEqual([]);
    expectNear(sandbox.readCsv("out/predictions.csv")[7].prediction, oracle.mean([toUnit(doses[7])])[0], 1e-8);
  });

  test("may be missing only with --drop-missing", async () => {
    const sandbox = createDataSandbox("x,y", [...rows, ",1"]);
    expect(await sandbox.runCli(...createCommand())).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('row 202, column "x"'),
    });
    expect(await fitSummary(sandbox, "--drop-missing")).toMatchObject({ n: 200, dropped: 1 });
  });
});

describe("a response with two values", () => {
  const { x, y } = generateBinaryData(60, (point) => 0.1 + 0.5 * point);
  const successCount = y.filter(Boolean).length;
  const createLabelledSandbox = (labels) =>
    createDataSandbox(
      "x,y",
      Array.from(x, (point, index) => [point, labels[y[index]]]),
    );

  test.each([[["absent", "present"]], [[1, 2]]])("%j has the later value as its success", async (labels) => {
    const { logEvidence } = await fitSummary(createLabelledSandbox([0, 1]));
    expect(await fitSummary(createLabelledSandbox(labels))).toMatchObject({
      success: labels[1],
      successes: successCount,
      logEvidence,
    });
  });

  test.each([
    [[1, 2], "1"],
    [["No", "Yes"], "no"],
    [["absent", "present"], "absent"],
  ])("%j takes its success from --success %s", async (labels, argument) => {
    expect(
      (await createLabelledSandbox(labels).runCliOrThrow(...createCommand("--success", argument))).stdout,
    ).toContain(`${60 - successCount} successes (the success is ${labels[0]};`);
  });

  test("must contain the value of --success", async () => {
    expect(
      await createLabelledSandbox(["absent", "present"]).runCli(...createCommand("--success", "gone")),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--success is "gone"'),
    });
  });
});

test("a response with three values is an error", async () => {
  expect((await createDataSandbox("x,y", ["0,0", "1,1", "2,2"]).runCli(...createCommand())).stderr).toContain(
    "must have two values",
  );
});

describe("binomial counts", () => {
  const COUNTS = [
    [1, 2, 40],
    [2, 3, 50],
    [4, 27, 30],
    [5, 0, 0],
    [9, 18, 20],
  ];
  const trials = COUNTS.flatMap(([x, y, n]) => Array.from({ length: n }, (_, trial) => [x, Number(trial < y)]));

  test.each([[[]], [["--ranks"]]])("give the fit of their separate trials, with the options %j", async (options) => {
    const { logEvidence, jumps } = await fitSummary(createDataSandbox("x,y", trials), ...options);
    const summary = await fitSummary(createDataSandbox("x,y,n", COUNTS), "--trials", "n", ...options);
    expect(summary).toMatchObject({ n: 140, successes: 50, logEvidence, jumps });
    expect(summary.jumps.places).toMatchObject([{ from: 2, to: 4 }]);
  });

  test("predict new rows in their order, with an empty prediction for a missing value", async () => {
    const sandbox = createDataSandbox("x,y,n", COUNTS);
    sandbox.write("new.csv", formatCsv("x", [7, 1.5, "NA", 100]));
    await fitSummary(sandbox, "--trials", "n", "--predict", "new.csv", "--drop-missing", "--out", "out");
    const data = { x: trials.map(([x]) => (x - 1) / 8), y: trials.map(([, y]) => y) };
    const means = fitUniformMixture(data, DEFAULT_PRIOR).mean([6 / 8, 0.5 / 8, 1]);
    const expected = Array.from(means, (mean) => expect.closeTo(mean, 8)).toSpliced(2, 0, null);
    expect(sandbox.readCsv("out/new-predictions.csv").map(({ prediction }) => prediction)).toEqual(expected);
  });

  test("may not exceed the number of trials", async () => {
    expect(
      (await createDataSandbox("x,y,n", [...COUNTS, [3, 5, 4]]).runCli(...createCommand("--trials", "n"))).stderr,
    ).toContain('row 7, column "y": 5 is not a count of successes from 0 to 4');
  });
});

describe("the jump intervals", () => {
  const createScaledSandbox = ({ x, y }) =>
    createDataSandbox("x,y", [[0, 0], [100, 0], ...Array.from(x, (point, index) => [100 * point, y[index]])]);

  test("locate each true jump, with the probability that independent draws give", async () => {
    const data = generateBinaryData(1500, (point) => (point > 0.3 && point < 0.7 ? 0.8 : 0.2));
    const sandbox = createScaledSandbox(data);
    const intervals = (await fitSummary(sandbox, "--out", "out")).jumps.places;
    expect(sandbox.readCsv("out/jumps.csv")).toEqual(intervals);
    expect(intervals).toHaveLength(2);
    const oracle = fitUniformMixture({ x: [0, 1, ...data.x], y: [0, 0, ...data.y] }, DEFAULT_PRIOR);
    const random = stream("fresh");
    const draws = Array.from({ length: 1000 }, () => oracle.draw(random));
    for (const [index, { from, to, probability }] of intervals.entries()) {
      for (const limit of [from, to]) expectNear(limit, [30, 70][index], 3);
      const jumpingDraws = draws.filter(({ jumps }) => jumps.some((jump) => from < 100 * jump && 100 * jump < to));
      expectNear(probability, jumpingDraws.length / draws.length, 0.06);
    }
  });

  test("are empty for a constant probability", async () => {
    expect((await fitSummary(createScaledSandbox(generateBinaryData(1500, () => 0.3)))).jumps.places).toEqual([]);
  });
});

test("too few draws for a 95% band is an error that names the minimum", async () => {
  expect(await createDataSandbox("x,y", ["0,0", "1,1", "2,1"]).runCli(...createCommand("--draws", "38"))).toMatchObject(
    {
      status: 2,
      stderr: expect.stringContaining("--draws must be at least 39"),
    },
  );
});
