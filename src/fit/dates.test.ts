import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { createSandbox } from "../testing/sandbox.js";

const START = Temporal.PlainDate.from("2020-01-01");
const JUMP_DAY = 600;
const random = stream("dates");
const DAYS = Array.from({ length: 300 }, () => Math.floor(1200 * random()));
const NEW_DAYS = [35, 1130];

const toIso = (day) => START.add({ days: day }).toString();
const toBritish = (day) => START.add({ days: day }).toLocaleString("en-GB");
const toSpreadsheet = (day) => START.add({ days: day }).toLocaleString("en-US", { dateStyle: "short" });
const toDateTime = (day) => `${toIso(day)}T09:30:00+01:00`;

const FIT_TREE = ["fit", "tree", "data.csv", "--x", "when", "--y", "price"];
const FIT_POSTERIOR = ["fit", "posterior", "data.csv", "--x", "when", "--y", "sold"];

/** Writes the same data with each day in the form that `formatDay` gives, then fits it and predicts new.csv. */
async function fitDays(command, formatDay) {
  const rows = DAYS.map((day) => [formatDay(day), 500 * Math.sin(day / 150), Number(day > JUMP_DAY)]);
  const sandbox = createSandbox({
    "data.csv": ["when,price,sold", ...rows].join("\n"),
    "new.csv": ["when", ...NEW_DAYS.map(formatDay)].join("\n"),
  });
  const { stdout } = await sandbox.runCliOrThrow(...command, "--predict", "new.csv", "--out", "out");
  const readPredictions = (file) => sandbox.readCsv(`out/${file}`).map(({ prediction }) => prediction);
  return { sandbox, stdout, predictions: ["predictions.csv", "new-predictions.csv"].flatMap(readPredictions) };
}

describe.each([
  ["tree", FIT_TREE],
  ["posterior", FIT_POSTERIOR],
])("fit %s", (_, command) => {
  test("predicts from dates in each form as it does from day numbers", async () => {
    const expected = (await fitDays(command, String)).predictions.map((value) => expect.closeTo(value, 8));
    for (const formatDay of [toIso, toBritish, toSpreadsheet, toDateTime])
      expect((await fitDays(command, formatDay)).predictions, formatDay.name).toEqual(expected);
  });

  test("shows ISO dates in the summary, the predictions and the figure", async () => {
    const { sandbox, stdout } = await fitDays(command, toBritish);
    expect(stdout).toContain(`read when as dates, from ${toIso(Math.min(...DAYS))} to ${toIso(Math.max(...DAYS))}`);
    expect(sandbox.readCsv("out/predictions.csv").map(({ when }) => when)).toEqual(DAYS.map(toIso));
    expect(sandbox.readCsv("out/new-predictions.csv").map(({ when }) => when)).toEqual(NEW_DAYS.map(toIso));
    expect(sandbox.read("out/fit.svg")).toContain(">2021-01</text>");
  });

  test("needs --date-order for an ambiguous order of day and month", async () => {
    const sandbox = createSandbox({ "data.csv": "when,price,sold\n01/02/2024,1,0\n03/04/2024,2,1\n" });
    expect(await sandbox.runCli(...command)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--date-order mdy"),
    });
    expect((await sandbox.runCliOrThrow(...command, "--date-order", "mdy")).stdout).toContain(
      "from 2024-01-02 to 2024-03-04",
    );
  });

  test("treats each argument of --missing as a missing value, also in new rows", async () => {
    const sandbox = createSandbox({
      "data.csv": "when,price,sold\n1,1,0\n**,2,1\n-999.0,3,1\n4,**,**\n5,5,1\n",
      "new.csv": "when\n**\n2\n",
    });
    expect((await sandbox.runCli(...command)).stderr).toContain("--missing");
    const options = ["--missing", "**", "-999", "--drop-missing", "--predict", "new.csv", "--out", "out", "--json"];
    expect(JSON.parse((await sandbox.runCliOrThrow(...command, ...options)).stdout)).toMatchObject({
      n: 2,
      dropped: 3,
    });
    expect(sandbox.readCsv("out/new-predictions.csv")).toMatchObject([
      { prediction: null },
      { prediction: expect.any(Number) },
    ]);
  });
});

test("the limits in boxes.csv are dates that contain each box's rows", async () => {
  const boxes = (await fitDays(FIT_TREE, toIso)).sandbox.readCsv("out/boxes.csv");
  expect(boxes.length).toBeGreaterThan(10);
  for (const { when_above: lower, when_at_most: upper, count } of boxes) {
    const isInBox = (date) => (lower.includes("Inf") || date > lower) && (upper.includes("Inf") || date <= upper);
    expect(DAYS.map(toIso).filter(isInBox)).toHaveLength(count);
  }
});

describe("the figure of boxes over two dates", () => {
  const drawInTwoTimeZones = once(async () => {
    const rows = DAYS.map((day, index) => [toIso(day), toDateTime(index), day + index]);
    const sandbox = createSandbox({ "data.csv": ["when,listed,price", ...rows].join("\n") });
    const drawFigure = async (timeZone) => {
      const { stderr } = await sandbox.runCliWithEnv(
        { TZ: timeZone },
        "fit",
        "tree",
        "data.csv",
        "--y",
        "price",
        "--out",
        "out",
      );
      return { stderr, svg: sandbox.read("out/fit.svg") };
    };
    return [await drawFigure("Pacific/Auckland"), await drawFigure("UTC")];
  });

  test("is drawn without a warning", async () => {
    for (const { stderr } of await drawInTwoTimeZones()) expect(stderr).toBe("");
  });

  test("does not depend on the time zone", async () => {
    const [auckland, utc] = await drawInTwoTimeZones();
    expect(auckland.svg).toBe(utc.svg);
  });
});

test("the posterior's jump and curve are given at distinct whole days", async () => {
  const { sandbox, stdout } = await fitDays(FIT_POSTERIOR, toIso);
  const from = toIso(Math.max(...DAYS.filter((day) => day <= JUMP_DAY)));
  const to = toIso(Math.min(...DAYS.filter((day) => day > JUMP_DAY)));
  expect(stdout).toContain(`a jump between when = ${from} and ${to}`);
  expect(sandbox.readCsv("out/jumps.csv")).toMatchObject([{ from, to }]);
  const curveDates = sandbox.readCsv("out/curve.csv").map(({ when }) => when);
  expect(curveDates).toEqual([...new Set(curveDates)].filter((date) => /^\d{4}-\d\d-\d\d$/.test(date)).sort());
});

describe("new rows", () => {
  const predict = (fittedDates, newDate) =>
    createSandbox({
      "data.csv": ["when,price", ...fittedDates.map((date) => `${date},1`)].join("\n"),
      "new.csv": `when\n${newDate}\n`,
    }).runCli(...FIT_TREE, "--predict", "new.csv", "--out", "out");

  test("with an ambiguous order take the order of the fitted file", async () => {
    expect((await predict(["1/13/2024"], "1/2/2024")).stdout).toContain("new.csv: read when as dates, from 2024-01-02");
  });

  test("with a two-digit year take the century nearest to the fitted dates", async () => {
    expect((await predict(["1/13/1924"], "1/15/26")).stdout).toContain("new.csv: read when as dates, from 1926-01-15");
  });

  test.each([
    ["an ambiguous order after ISO dates", ["2024-01-13"], "1/2/2024", "is an ambiguous date"],
    ["a serial number", ["2024-01-13"], "45304", '"45304" is not a valid date'],
    ["a local time after UTC times", ["2024-01-13T10:00Z"], "2024-01-13 10:00", "has no offset from UTC"],
  ])("with %s are an error", async (_, fittedDates, newDate, message) => {
    expect(await predict(fittedDates, newDate)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
