import { omit } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { evaluateSpec } from "../testing/evaluation.js";
import { createSandbox } from "../testing/sandbox.js";

// The oracle of a list of levels is one study for each level.

const CODE = `
export const generate = ({ random }) => ({ y: [0.5 + random.normal()] });
export const wald = ({ data: { y } }) => ({ estimate: y[0], se: 1 });
export const tested = ({ data: { y } }) => ({ estimate: y[0], se: 1, p: Math.exp(-y[0] * y[0]) });
export const told = ({ data: { y }, confidence }) => ({ estimate: y[0], lower: y[0] - 2 * confidence, upper: y[0] + 2 * confidence });
export const untold = ({ data: { y } }) => ({ estimate: y[0], se: 1, lower: y[0] - 2, upper: y[0] + 2 });
`;
const LEVELS = [0.5, 0.9];

function createSpec(name, spec) {
  return {
    replications: 100,
    n: 1,
    data: { generate: "code.ts#generate" },
    truth: 0.5,
    methods: [{ estimate: `code.ts#${name}` }],
    measures: ["bias", "coverage", "width", "power"],
    confidence: LEVELS,
    ...spec,
  };
}

function evaluateLevels(name, spec) {
  return evaluateSpec(createSpec(name, spec), { files: { "code.ts": CODE } });
}

describe.each([
  ["wald", 1],
  ["tested", 1],
  ["told", 2],
])("several levels of %s", (name, cellCount) => {
  test.each(LEVELS)("give at %s the rows of that level alone", async (level) => {
    const omitIdentity = (line) => omit(line, ["columns", "row_id", "confidence"]);
    const { summary } = await evaluateLevels(name);
    const alone = await evaluateLevels(name, { confidence: level });
    expect(summary.filter(({ confidence }) => confidence === level).map(omitIdentity)).toEqual(
      alone.summary.map(omitIdentity),
    );
  });

  test(`need ${cellCount} fit(s) of each data set`, async () => {
    expect((await evaluateLevels(name)).study.groups.flatMap(({ cells }) => cells)).toHaveLength(cellCount);
  });
});

test("a single level is no column", async () => {
  expect((await evaluateLevels("wald", { confidence: 0.9 })).study.columns).not.toContain("confidence");
});

test("a list of one level is a column", async () => {
  expect((await evaluateLevels("wald", { confidence: [0.9] })).study.columns).toContain("confidence");
});

test("a formula reads each row's level", async () => {
  const { row } = await evaluateLevels("wald", { derived: { excess: "coverage - confidence" } });
  expect(row("excess", { confidence: 0.5 }).mean).toBeCloseTo(row("coverage", { confidence: 0.5 }).mean - 0.5, 12);
});

describe("limits from a function that is not given the level", () => {
  test("are an error under several levels", async () => {
    await expect(evaluateLevels("untold")).rejects.toThrow("Give the function an argument named confidence");
  });

  test("can be set aside for estimate ± se", async () => {
    const { row } = await evaluateLevels("untold", { outputs: { lower: { role: "none" }, upper: { role: "none" } } });
    expect(row("coverage").interval).toBe("normal");
  });
});

describe("the files of a study with several levels", () => {
  const runStudy = async () => {
    const spec = createSpec("told", {
      claims: [{ says: "Covers", measure: "coverage", where: { confidence: 0.9 }, value: { above: 0.5 } }],
      figures: [{ kind: "zip", measure: "coverage" }],
    });
    const sandbox = createSandbox({ "code.ts": CODE, "study.yaml": spec });
    await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1);
    return sandbox;
  };

  test("keep the estimator's level apart from that of a claim's interval", async () => {
    const line = (await runStudy()).readCsv("results/study/analysis.csv").find(({ kind }) => kind === "value");
    expect(line).toMatchObject({ confidence: 0.9, "result.confidence": 0.99 });
  });

  test("give the same report again", async () => {
    const sandbox = await runStudy();
    const before = sandbox.takeSnapshot("results/study");
    await sandbox.runCliOrThrow("report", "study.yaml");
    expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  });
});
