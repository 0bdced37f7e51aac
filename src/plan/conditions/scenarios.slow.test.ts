import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readSnapshot, writeSnapshot } from "../../execution/slurm/study-snapshot.js";
import { createConditionSandbox, listRowValues, planConditions } from "../../testing/conditions.js";
import { loadStudy } from "../load.js";

const FROM_FILE = { scenarios: "scenarios.csv" };
const TABLE = "id,mu,sd\nA,0,1\nB,10,2\n";

function planTable(text: string, overrides = {}) {
  return planConditions({ ...FROM_FILE, ...overrides }, { "scenarios.csv": text });
}

type Sandbox = ReturnType<typeof createConditionSandbox>;

/** Runs the study with the table `text`, and returns its summary by row id. */
async function runTable(sandbox: Sandbox, text: string, ...options: string[]) {
  sandbox.write("scenarios.csv", text);
  await sandbox.runCliOrThrow("run", "study.yaml", "--workers", 1, ...options);
  return Object.fromEntries(sandbox.readCsv("results/study/summary.csv").map((row) => [row.row_id, row]));
}

describe("a column of scenarios", () => {
  test("is passed only to the functions that name it", async () => {
    const [{ data, cells }] = (await planTable("id,mu,shift\nA,1,2\n")).groups;
    expect(data).toEqual({ mu: 1 });
    expect(cells[0].settings).toEqual({ shift: 2 });
  });

  test("goes to setup, preprocess, a truth function and score", async () => {
    const sandbox = createConditionSandbox({
      ...FROM_FILE,
      data: "{ setup: study.ts#prepare, generate: study.ts#generateFromSetup }",
      methods: "[{ preprocess: study.ts#transform, estimate: study.ts#fit }]",
      truth: "study.ts#computeTruth",
      score: "study.ts#scoreFit",
      measures: "[total]",
    });
    const summary = await runTable(sandbox, "a,b,c,d\n1,20,300,4000\n1,20,600,4000\n2,10,300,5000\n", "--no-report");
    expect(Object.values(summary).map(({ a, c, mean }) => `${a} ${c}: ${mean}`)).toEqual(
      expect.arrayContaining(["1 300: 4321", "1 600: 4621", "2 300: 5312"]),
    );
  });

  test("is a label if nothing reads it", async () => {
    expect((await planTable("id,mu,target\nA,1,2\n", { truth: "target" })).labelNames).toEqual(["id"]);
  });

  test("gives the same cells as a sweep of the setting", async () => {
    const swept = await planConditions({ data: "{ generate: study.ts#generate, mu: [1, 2.5] }" });
    const tabulated = await planTable("mu\n1.0\n2.5\n");
    expect(tabulated.groups.map(({ cells }) => cells[0].id)).toEqual(swept.groups.map(({ cells }) => cells[0].id));
  });

  test("is passed on by a setting of a built-in model", async () => {
    const overrides = { data: "{ model: binary, f0: p }", methods: "[{ method: nested-tree, measures: l1_error }]" };
    const study = await planTable("n,p\n10,0.2\n20,0.4\n", overrides);
    expect(study.groups.map(({ cells, data }) => `${cells[0].n} ${data.f0.$code}`)).toEqual(["10 (0.2)", "20 (0.4)"]);
  });

  test("is not passed where it is empty, so that the default applies", async () => {
    const { groups } = await planTable("mu,sd\n1,NA\n2,3\n");
    expect(groups.map(({ data }) => data)).toEqual([{ mu: 1 }, { mu: 2, sd: 3 }]);
  });

  test("has a prefix in the results if they have a column of its name", async () => {
    expect(listRowValues(await planTable("mu,sd,method\n1,2,a\n"), "scenario.sd", "scenario.method")).toEqual(["2 a"]);
  });
});

describe("the rows of scenarios", () => {
  test("cross with the params and the other sweeps", async () => {
    const overrides = { params: "{ s: [1, 2] }", methods: "[{ estimate: study.ts#fit, shift: s * mu }]" };
    const study = await planTable("mu\n1\n10\n", overrides);
    expect(listRowValues(study, "mu", "shift")).toEqual(["1 1", "1 2", "10 10", "10 20"]);
  });

  test("may be maps in the spec, with formulas and sweeps", async () => {
    const study = await planConditions({ scenarios: "[{ mu: 1/2 }, { mu: 2, shift: [3, 4] }]" });
    expect(listRowValues(study, "mu", "shift")).toEqual(["0.5 -", "2 3", "2 4"]);
  });

  test("share their cells if they differ only in labels", async () => {
    const study = await planTable("id,mu\nA,1\nB,1\n");
    expect(listRowValues(study, "id")).toEqual(["A", "B"]);
    expect(study.groups.flatMap(({ cells }) => cells)).toHaveLength(1);
  });

  test("can be reordered without recomputing or moving anything", async () => {
    const sandbox = createConditionSandbox(FROM_FILE);
    const before = await runTable(sandbox, TABLE, "--no-report");
    expect(await runTable(sandbox, "sd;id;mu\n2,0;B;10\n1;A;0\n", "--no-report")).toEqual(before);
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("can be added without recomputing the others", async () => {
    const sandbox = createConditionSandbox(FROM_FILE);
    const before = await runTable(sandbox, TABLE, "--no-report");
    expect(await runTable(sandbox, TABLE.replace("A,", "C,5,1\nA,"), "--no-report")).toMatchObject(before);
    expect(sandbox.readComputedCount()).toBe(4);
  });

  test("keep their own complete cases, although they share their data", async () => {
    const sandbox = createConditionSandbox({
      ...FROM_FILE,
      replications: "20",
      methods: "[{ estimate: study.ts#fitOrFail }]",
      successes: "common",
      allow_failures: "0.9",
    });
    const before = await runTable(sandbox, "mu,limit\n0,1\n", "--no-report");
    expect(await runTable(sandbox, "mu,limit\n0,1\n0,0\n", "--no-report")).toMatchObject(before);
  });
});

describe("the file of scenarios", () => {
  test("is in a submitted job's snapshot", async () => {
    const sandbox = createConditionSandbox(FROM_FILE, { "scenarios.csv": TABLE });
    const { input } = await loadStudy({ file: sandbox.getPath("study.yaml"), text: sandbox.read("study.yaml") });
    const snapshotFile = writeSnapshot(sandbox.dir, input);
    rmSync(sandbox.getPath("scenarios.csv"));
    expect(listRowValues(await loadStudy(readSnapshot(snapshotFile)), "id")).toEqual(["A", "B"]);
  });

  test("is listed in the page", async () => {
    const sandbox = createConditionSandbox(FROM_FILE);
    await runTable(sandbox, TABLE);
    expect(sandbox.read("results/study/report.html")).toContain("B,10,2");
  });

  test("is that of the run when plim report follows an edit", async () => {
    const sandbox = createConditionSandbox(FROM_FILE);
    await runTable(sandbox, TABLE);
    const before = sandbox.takeSnapshot("results/study");
    sandbox.write("scenarios.csv", "id,mu,sd\nA,0,1\n");
    await sandbox.runCliOrThrow("report", "study.yaml");
    expect(sandbox.takeSnapshot("results/study")).toEqual(before);
  });

  test("is named as a cause when the check fails after an edit", async () => {
    const sandbox = createConditionSandbox(FROM_FILE, { "scenarios.csv": TABLE });
    await sandbox.runCliOrThrow("check", "study.yaml", "--update", "--workers", 1);
    sandbox.write("scenarios.csv", TABLE.replace("10", "11"));
    const { status, stdout } = await sandbox.runCli("check", "study.yaml", "--workers", 1);
    expect(status).toBe(1);
    expect(stdout).toContain("scenarios.csv");
  });
});

describe("an error in scenarios", () => {
  const SIZED = { data: "{ generate: study.ts#generateSized }" };
  const DOUBLED = { data: "{ generate: study.ts#generate, mu: 2*m }" };

  test.for([
    ["a repeated row", "mu\n1\n2\n1.0\n", {}, "study.yaml:4:12: scenarios.csv, row 4 repeats scenarios.csv, row 2"],
    ["no rows", "mu,sd\n", {}, "scenarios has no rows"],
    ["a fractional n", "n\n10\n2.5\n", SIZED, 'scenarios.csv, row 3, column "n": "2.5" must be an integer'],
    ["an empty n", "n,p\n10,1\n,2\n", SIZED, "has an argument n. Add n to the spec. (scenarios.csv, row 3)"],
    ["an n that nothing reads", "n,mu\n10,1\n20,1\n", {}, 'the column "n" has several values'],
    ["a second n", "n\n10\n", { ...SIZED, n: "5" }, "n is set both here and by a column of scenarios"],
    ["a mistyped number", "mu,sd\n1,1\n1O,1\n", {}, 'scenarios.csv, row 3, column "mu": "1O" is not a number'],
    ["a number after a word", "mu,sd\n1,1\nabout 2,1\n", {}, '"about 2" is not a number'],
    ["an empty cell without a default", "mu,sd\n1,1\n,2\n", {}, /"mu" is empty, but generate needs it.*row 3\)/],
    ["a column N", "N,p\n10,1\n", SIZED, "If N is the sample size, rename it n."],
    ["a percentage", "mu,sd\n5%,1\n", {}, 'row 2, column "mu": "5%" is not a number'],
    ["a spreadsheet's error", "mu,sd\n#DIV/0!,1\n", {}, '"#DIV/0!" is not a number'],
    ["an ambiguous number", "mu;sd\n1.250;1\n", {}, 'Write scenarios: { file: scenarios.csv, decimal: "." }'],
    ["an empty cell in a formula", "m,sd\n1,1\n,2\n", DOUBLED, 'the column "m" is empty (scenarios.csv, row 3)'],
    ["a word in a formula", "m\n1\nauto\n", DOUBLED, 'm is "auto", which is not a number (scenarios.csv, row 3)'],
    ["a name in another case", "mu,SD\n1,2\n", {}, 'nothing reads the column "SD", but generate has an argument sd'],
    ["a column that a setting overrides", "m,mu\n1,2\n", DOUBLED, "because the spec sets the argument mu of generate"],
    ["only labels", "a,b\n1,2\n", {}, "no function or formula reads any column of scenarios (a, b)"],
    ["a param's name", "mu\n1\n", { params: "{ mu: 2 }" }, '"mu" is both a param and a column of scenarios'],
    ["a column pi in a formula", "mu,pi\n1,0.2\n", { truth: "pi" }, '"pi" could be this column or the built-in name'],
    ["a file that is absent", "", { scenarios: "other.csv" }, "other.csv: there is no such file"],
    ["a workbook", "", { scenarios: "table.xlsx" }, "table.xlsx is not a text file. Save it as CSV."],
    ["an item that is not a map", "", { scenarios: "[1]" }, "study.yaml:4:13: a scenario must be a map"],
  ] as const)("is reported for %s", async ([, text, overrides, message]) => {
    await expect(planTable(text, overrides)).rejects.toThrow(message);
  });

  test("names no row if every row has it", async () => {
    const overrides = { data: "{ generate: study.ts#generate, sd: 2*mu*oops }" };
    await expect(planTable("mu\n1\n2\n", overrides)).rejects.toThrow(/^[^\n]*unknown name "oops"[^\n(]*$/);
  });
});
