import { once } from "es-toolkit";
import { mean, sum } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { createSandbox } from "../testing/sandbox.js";
import { expectNear } from "../testing/statistics.js";
import { growTree } from "../tree/library.js";
import { CrossValidation, createPermutation } from "./cross-validation.js";

const COMMAND = ["fit", "tree", "data.csv", "--y", "y"];
const fitSummary = async (sandbox, ...options) =>
  JSON.parse((await sandbox.runCliOrThrow(...COMMAND, "--json", ...options)).stdout);

/** Returns a CSV file of `rowCount` records from `createRecord`. */
function generateCsv(rowCount, seed, createRecord) {
  const variates = new Variates(stream(seed));
  const records = Array.from({ length: rowCount }, (_, index) => createRecord(variates, index));
  return `${[Object.keys(records[0]), ...records.map(Object.values)].join("\n")}\n`;
}

describe("a nested tree on sorted rows", () => {
  const K_OPTION = ["--k", "n^0.7/10"];
  const x = Array.from({ length: 4000 }, (_, index) => index);
  const y = x.map((value) => 1000 + value / 100);
  const createDataSandbox = () =>
    createSandbox({ "data.csv": `x,y\n${x.map((value) => `${value},${y[value]}`).join("\n")}\n` });
  const growOracle = () => growTree({ columns: [x], y }, { k: K_OPTION[1] });

  test("has no starved box, because the rows are shuffled by default", async () => {
    expect(await fitSummary(createDataSandbox(), ...K_OPTION)).toMatchObject({
      n: 4000,
      starvedCount: 0,
      shuffled: true,
    });
  });

  test("has the boxes of the paper's tree with --keep-order", async () => {
    const sandbox = createDataSandbox();
    const expectedBoxes = growOracle().boxes();
    expect(await fitSummary(sandbox, ...K_OPTION, "--keep-order", "--out", "out")).toMatchObject({
      leafCount: expectedBoxes.length,
      starvedCount: expectedBoxes.filter(({ starved }) => starved).length,
    });
    const boxes = sandbox.readCsv("out/boxes.csv");
    expect(boxes.map((line) => Number(line.x_at_most))).toEqual(expectedBoxes.map(({ upper }) => upper[0]));
    expect(sum(boxes.map(({ count }) => count))).toBe(4000);
  });

  test("predicts the parent's mean in a starved box, where the paper's tree predicts 0", async () => {
    const sandbox = createDataSandbox();
    await fitSummary(sandbox, ...K_OPTION, "--keep-order", "--out", "out");
    const oracle = growOracle();
    const expectedBoxes = oracle.boxes();
    expect(oracle.predict([0])).toBe(0);
    // Sorted rows give a chain, in which a box's parent holds the box's first row and every later one.
    for (const row of sandbox.readCsv("out/predictions.csv")) {
      const { lower, starved, value } = expectedBoxes.find(({ upper }) => row.x <= upper[0]);
      const parentMean = 1000 + (Math.max(0, lower[0] + 1) + 3999) / 200;
      expectNear(row.prediction, starved ? parentMean : value, 1e-9);
    }
  });
});

describe("a table with categories and missing values", () => {
  const PREDICT_OPTIONS = ["--drop-missing", "--predict", "new.csv", "--out", "out"];
  const createRecord = ({ uniform, normal }, index) => {
    const sex = uniform() < 0.5 ? "F" : "M";
    const town = "abcde"[index % 5];
    const y = 5 * (sex === "M") + 20 * "bd".includes(town) + 0.1 * normal();
    return { name: `p${index}`, sex: index < 3 ? "" : sex, town, age: index % 100 === 0 ? "NA" : uniform(), y };
  };
  const createDataSandbox = () =>
    createSandbox({
      "data.csv": generateCsv(400, "text", createRecord),
      "new.csv": "age;town;sex\n0,5;d;M\n0,5;c;F\n0,5;z;M\n",
    });

  test("is an error that counts the missing values", async () => {
    expect((await createDataSandbox().runCli(...COMMAND)).stderr).toContain(
      "6 row(s) with a missing value: 3 in sex, 4 in age",
    );
  });

  test("loses only its incomplete rows with --drop-missing", async () => {
    expect(await fitSummary(createDataSandbox(), "--drop-missing")).toMatchObject({
      n: 394,
      dropped: 6,
      missing: [
        { column: "sex", count: 3 },
        { column: "age", count: 4 },
      ],
    });
  });

  test("is fitted without its column of identifiers", async () => {
    const { leftOut, heldOut } = await fitSummary(createDataSandbox(), "--drop-missing");
    expect(leftOut).toEqual(["name"]);
    expect(heldOut.rmse).toBeLessThan(0.12);
  });

  const predictNewRows = once(async () => {
    const sandbox = createDataSandbox();
    const { stdout } = await sandbox.runCliOrThrow(...COMMAND, ...PREDICT_OPTIONS);
    return { stdout, predictions: sandbox.readCsv("out/new-predictions.csv") };
  });

  test("predicts new rows by their levels", async () => {
    const [first, second] = (await predictNewRows()).predictions;
    expectNear(first.prediction, 25, 0.1);
    expectNear(second.prediction, 0, 0.1);
  });

  test("reports an unseen level in the new rows", async () => {
    expect((await predictNewRows()).stdout).toContain(
      '1 new row(s) have a value of town that the fit has not seen, such as "z"',
    );
  });

  test("lists the levels of each box in boxes.csv", async () => {
    const sandbox = createDataSandbox();
    await fitSummary(sandbox, ...PREDICT_OPTIONS);
    const highestBoxes = sandbox.readCsv("out/boxes.csv").filter(({ prediction }) => prediction > 24);
    const levels = highestBoxes.flatMap((line) => `${line.sex_in} | ${line.town_in}`.split(" | "));
    expect(new Set(levels)).toEqual(new Set(["M", "b", "d", "(other)"]));
  });
});

test.each([[[]], [["--k", "10"]], [["--keep-order"]]])(
  "a rare treatment is split on, with the options %j",
  async (options) => {
    const createRecord = ({ uniform, normal }) => {
      const treated = Number(uniform() < 0.2);
      return { age: uniform(), treated, y: 10 * treated + 0.3 * normal() };
    };
    const sandbox = createSandbox({ "data.csv": generateCsv(600, "treated", createRecord) });
    expect((await fitSummary(sandbox, ...options)).heldOut.rmse).toBeLessThan(0.35);
  },
);

describe("cross-validation", () => {
  const generateSine = (rowCount, seed, amplitude) =>
    generateCsv(rowCount, seed, ({ uniform, normal }) => {
      const x = uniform();
      return { x, code: `c${Math.floor(60 * uniform())}`, y: amplitude * Math.sin(9 * x) + normal() };
    });

  test("chooses many boxes for a strong signal", async () => {
    const summary = await fitSummary(createSandbox({ "data.csv": generateSine(300, "signal", 10) }));
    expect(summary).toMatchObject({ kChosen: true, growth: "refit" });
    expect(summary.leafCount).toBeGreaterThan(15);
  });

  test("does not fit pure noise", async () => {
    expect((await fitSummary(createSandbox({ "data.csv": generateSine(300, "noise", 0) }))).rmse).toBeGreaterThan(0.9);
  });

  test("estimates the error on new rows", async () => {
    const sandbox = createSandbox({
      "data.csv": generateSine(300, "signal", 10),
      "new.csv": generateSine(5000, "new", 10),
    });
    const { heldOut } = await fitSummary(sandbox, "--predict", "new.csv", "--out", "out");
    const newRows = sandbox.readCsv("new.csv");
    const predictions = sandbox.readCsv("out/new-predictions.csv");
    const rmse = Math.sqrt(mean(predictions.map(({ prediction }, index) => (prediction - newRows[index].y) ** 2)));
    expect(rmse).toBeLessThan(1.5);
    expectNear(heldOut.rmse / rmse, 1, 0.25);
  });

  test("gets the same errors from one pruned refit tree as from a tree for each k", () => {
    const random = stream("shared");
    const [x, y] = [0, 1].map(() => new Float64Array(300).map(() => Math.floor(20 * random() ** 3)));
    const config = { x: [{ name: "x", type: "number", values: x, levels: [] }], growth: "refit", q: 0.7 };
    const validation = new CrossValidation(y, createPermutation(300, 1), 1);
    const kValues = [40, 9, 4, 1].map((k) => () => k);
    for (const { k, squaredErrors } of validation.evaluate(config, kValues)) {
      const [separate] = validation.evaluate(config, [k]);
      for (const [group, expected] of separate.squaredErrors.entries())
        expectNear(squaredErrors[group], expected, 1e-9 * expected);
    }
  });
});
