import { describe, expect, test } from "vitest";
import { TYPESCRIPT } from "../testing/user-studies/languages.js";
import { createProject, expectError, expectSuccess } from "../testing/user-studies/project.js";
import { SLEEP_STATEMENTS, testStages } from "../testing/user-studies/stage-suites.js";
import {
  countCalls,
  createLayout,
  createStageProject,
  createStageSpec,
  SCALES,
} from "../testing/user-studies/stages.js";

const LAYOUT = createLayout(TYPESCRIPT);

testStages(TYPESCRIPT);

function listSharedFiles(project) {
  return project.list("results/.store/study/shared");
}

describe("a stored setup", () => {
  test("is computed again under --fresh", () => {
    const project = createStageProject(LAYOUT);
    project.run();
    project.run({ flags: ["--fresh"] });
    expect(countCalls(project, "setup")).toBe(2 * SCALES.length);
  });

  test("is computed again if its file is damaged", () => {
    const project = createStageProject(LAYOUT);
    project.run();
    const expected = project.readValues({ measure: "setup_noise" })[0];
    for (const name of listSharedFiles(project).filter((file) => file.endsWith(".value")))
      project.write(`results/.store/study/shared/${name}`, "damaged");
    project.run({ flags: ["--replications", "30"] });
    expect(countCalls(project, "setup")).toBe(2 * SCALES.length);
    expect(new Set(project.readValues({ measure: "setup_noise" }))).toEqual(new Set([expected]));
  });

  test("is computed again after a change to a file that it read", () => {
    const project = createStageProject(LAYOUT, { setup: 'scale *= Number(fs.readFileSync("factor.txt", "utf8"));' });
    project.write("factor.txt", "1");
    project.run();
    const expected = project.readSummary({ method: "plain", scale: 2, measure: "bias" }).mean;
    project.write("factor.txt", "2");
    project.run();
    expect(project.readSummary({ method: "plain", scale: 1, measure: "bias" }).mean).toBe(expected);
  });

  test("is deleted by prune once no condition uses it", () => {
    const project = createStageProject(LAYOUT);
    project.run();
    const fileCount = listSharedFiles(project).length;
    project.writeSpec({ data: { ...createStageSpec(LAYOUT).data, scale: 1 } });
    expectSuccess(project.runCommand(["prune", "study.yaml"]));
    expect(listSharedFiles(project)).toHaveLength(fileCount / 2);
    project.run({ flags: ["--replications", "30"] });
    expect(countCalls(project, "setup")).toBe(SCALES.length);
  });

  test("that left state in a global variable stops a second run too", () => {
    const script = `let scale = 1;
export function prepare({}) { scale = 2; return {}; }
export const generate = ({ setup, random }) => ({ y: [scale + random()] });
export const first = ({ data }) => ({ estimate: data.y[0] });`;
    const data = { setup: "sim.ts#prepare", generate: "sim.ts#generate" };
    const project = createProject({ "sim.ts": script }, { data, methods: [{ estimate: "sim.ts#first" }] });
    for (let run = 0; run < 2; run++) expectError(project.tryRun(), /depends on earlier calls/);
  });

  test("is not used by the nightly check", () => {
    const project = createStageProject(LAYOUT);
    project.run();
    expectSuccess(project.runCommand(["check", "study.yaml", "--update"]));
    const callCount = countCalls(project, "setup");
    expectSuccess(project.runCommand(["check", "study.yaml"]));
    expect(countCalls(project, "setup")).toBe(callCount + SCALES.length);
  });
});

describe("a slow setup", () => {
  const createSlowProject = () => createStageProject(LAYOUT, { setup: SLEEP_STATEMENTS.TypeScript });

  test("is outside the time limit of a fit", () => {
    const project = createSlowProject();
    project.run({ flags: ["--time-limit", "1"] });
    expect(project.readSummary({ method: "plain", scale: 1, measure: "bias" }).failed).toBe(0);
  });

  test("counts once for each condition in the dry run's forecast", () => {
    const project = createSlowProject();
    project.writeSpec({ data: { ...createStageSpec(LAYOUT).data, scale: { from: 1, to: 40, by: 1 } } });
    const { stdout } = project.run({ flags: ["--dry-run"] });
    expect(stdout).toMatch(/about (6\d s|1(\.\d)? min)/);
  });
});

test("the nightly check fails after an edit to the truth", () => {
  const project = createStageProject(LAYOUT);
  expectSuccess(project.runCommand(["check", "study.yaml", "--update"]));
  project.replaceText("script1.ts", "return 3;", "return 4;");
  expect(project.runCommand(["check", "study.yaml"]).status).toBe(1);
});

test("a stopping rule gives the same results in shards as in one run", () => {
  const project = createStageProject(LAYOUT);
  project.writeSpec({ replications: { least: 20, most: 2000, until: { noise: 0.04, bias: 1 } } });
  project.run({ out: "whole" });
  project.runShards(3, { out: "sharded" });
  expect(project.readSummary({ method: "plain", scale: 1, measure: "noise" }, "whole").used).toBeGreaterThan(100);
  expect(project.read("sharded/study/summary.csv")).toBe(project.read("whole/study/summary.csv"));
});

test("plim report rebuilds a study with stages from its results", () => {
  const project = createStageProject(LAYOUT);
  project.run();
  expectSuccess(project.runCommand(["report", "study.yaml"]));
  expect(project.read("results/study/report.html")).toContain("run_preprocess");
});

describe("arguments", () => {
  const SCRIPT = `
export const generate = ({ theta, random }) => ({ data: { y: [theta + random.normal()] }, truth: theta });
export const generateData = ({ theta }) => ({ y: [theta] });
export const prepare = ({ size }) => ({ values: new Float64Array(size).fill(1) });
export const drawSetup = ({ setup }) => ({ y: [setup.values[0]] });
export const increment = ({ setup }) => ({ estimate: ++setup.values[0] });
export const oracle = ({ truth }) => ({ estimate: truth });
export const opaque = (input) => ({ estimate: +("truth" in input) });
export const count = ({ replication }) => ({ estimate: replication });
export const echo = ({ test }) => ({ estimate: test.length });
export const rate = ({ score }) => ({ estimate: score });
export const add = ({ data, amount }) => ({ y: [data.y[0] + amount] });
export const double = ({ data }) => ({ y: [2 * data.y[0]] });
export const first = ({ data }) => ({ estimate: data.y[0] });
export const scaleTruth = ({ theta, factor }) => theta * factor;
export const level = ({ fit, confidence }) => ({ estimate: fit.estimate * confidence });
`;
  const DATA = { generate: "sim.ts#generateData", theta: 3 };
  const createStudy = (spec) => createProject({ "sim.ts": SCRIPT }, { n: undefined, data: DATA, ...spec });
  const runStudy = (spec) => {
    const project = createStudy(spec);
    project.run();
    return project;
  };
  const GENERATED = { data: { generate: "sim.ts#generate", theta: 3 }, truth: "generated" };

  test.for([
    ["a generated truth", GENERATED, 3],
    ["a truth formula", { truth: "2 * theta" }, 6],
    ["a truth function", { data: { ...DATA, truth: "sim.ts#scaleTruth", factor: 4 } }, 12],
  ])("an oracle gets %s", ([, spec, expected]) => {
    expect(runStudy({ ...spec, methods: [{ estimate: "sim.ts#oracle" }] }).readSummary().mean).toBe(expected);
  });

  test("a method that names no argument does not get the truth", () => {
    expect(runStudy({ ...GENERATED, methods: [{ estimate: "sim.ts#opaque" }] }).readSummary().mean).toBe(0);
  });

  test("replication counts from 1", () => {
    expect(runStudy({ methods: [{ estimate: "sim.ts#count" }] }).readValues()).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test("arguments passes a setting under a reserved name", () => {
    const project = runStudy({ methods: [{ estimate: "sim.ts#echo", arguments: { test: ["z", "knha"] } }] });
    expect(project.readSummary({ test: "knha" }).mean).toBe(4);
  });

  test("a setting named score stays a setting", () => {
    expect(runStudy({ methods: [{ estimate: "sim.ts#rate", score: 5 }] }).readSummary({ score: 5 }).mean).toBe(5);
  });

  test("an inner preprocess runs before the outer one", () => {
    const preprocess = { apply: "sim.ts#double", preprocess: { apply: "sim.ts#add", amount: [1, 2] } };
    const project = runStudy({ methods: [{ estimate: "sim.ts#first", preprocess }] });
    expect(project.readSummary({ "preprocess.preprocess.amount": 2 }).mean).toBe(10);
  });

  test.for([
    ["double", 6],
    ["none", 3],
  ])("the alternative %s of preprocess has its own row", ([name, expected]) => {
    const project = runStudy({ methods: [{ estimate: "sim.ts#first", preprocess: ["sim.ts#double", null] }] });
    expect(project.readSummary({ preprocess: name }).mean).toBe(expected);
  });

  test("a score that names confidence is called for each level", () => {
    const project = runStudy({
      confidence: [0.5, 0.75],
      score: "sim.ts#level",
      methods: [{ estimate: "sim.ts#first" }],
    });
    expect(project.readSummary({ confidence: 0.75 }).mean).toBe(2.25);
  });

  test("a setting that only the truth function reads refits nothing", () => {
    const getSpec = (factor) => ({
      data: { ...DATA, factor },
      truth: "sim.ts#scaleTruth",
      methods: [{ estimate: "sim.ts#first" }],
      measures: ["bias"],
    });
    const project = runStudy(getSpec(1));
    project.writeSpec(getSpec([1, 2]));
    project.run();
    expect(project.readComputedCount()).toBe(0);
    expect(project.readSummary({ factor: 2 }).mean).toBe(-3);
  });

  test("a large setup that a method changes in place is restored for each call", () => {
    const data = { setup: "sim.ts#prepare", generate: "sim.ts#drawSetup", size: 2e6 };
    const project = runStudy({ data, methods: [{ estimate: "sim.ts#increment" }] });
    expect(project.readValues()).toEqual([2, 2, 2, 2, 2, 2]);
  });

  test.for([
    ["a list of setups", { data: { ...DATA, setup: ["sim.ts#prepare"] } }, /setup must be one function/],
    ["a setup that is no reference", { data: { ...DATA, setup: "prepare" } }, /setup must be FILE#FUNCTION/],
    [
      "a generated truth of a built-in model",
      { n: 5, data: { model: "binary", f0: 0.5 }, truth: "generated" },
      /needs a generate function/,
    ],
    [
      "an unknown setting of preprocess",
      { methods: [{ estimate: "sim.ts#first", preprocess: { apply: "sim.ts#add", amuont: 1 } }] },
      /add has no argument amuont/,
    ],
  ])("%s is an error", ([, spec, message]) => {
    expectError(createStudy({ methods: [{ estimate: "sim.ts#first" }], ...spec }).tryRun(), message);
  });
});
