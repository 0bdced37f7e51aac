import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runReport } from "../../testing/report-output.js";
import { createSandbox, ROOT } from "../../testing/sandbox.js";
import { lazy } from "../../util/memo.js";

const FRAGILE = `export function fragile({ data: { y } }) {
  if (y[0] > 1.5) throw new Error("no fit");
  return { estimate: y[0], lower: y[0] - 0.3, upper: y[0] > 1 ? Infinity : y[0] + 0.3 };
}`;
const FILES = { "means.ts": readFileSync(join(ROOT, "experiments/paper/means.ts"), "utf8") + FRAGILE };
const TRUTH = 1;
const SCENARIO = { n: 10, sigma: 0.75 };
const FIGURES = [
  { name: "zip", kind: "zip", where: SCENARIO },
  { name: "lollipop", kind: "lollipop", measure: ["bias", "coverage"], where: SCENARIO },
  { name: "loops", kind: "nested-loop", measure: "bias", loops: ["sigma", "n"] },
];

function createStudy(figures) {
  return {
    replications: 60,
    n: [10, 40],
    data: { generate: "means.ts#generate", sigma: [0.25, 0.75] },
    truth: TRUTH,
    methods: ["student", "geometric", "fragile"].map((name) => ({ name, estimate: `means.ts#${name}` })),
    measures: ["bias", "coverage", "empirical_se"],
    allow_failures: 0.5,
    figures,
  };
}

const getOutput = lazy(() => runReport(createStudy(FIGURES), { files: FILES }));

function selectScenarioRows({ summary }, measure) {
  return summary.filter((row) => row.measure === measure && row.n === SCENARIO.n && row.sigma === SCENARIO.sigma);
}

describe("a zip plot", () => {
  async function listPanels() {
    const output = await getOutput();
    const rows = selectScenarioRows(output, "coverage");
    expect(rows).toHaveLength(3);
    return rows.map((row, panel) => {
      const [covering, missing] = output.getValues("zip", "intervals").filter((datum) => datum.panel === panel);
      return { row, covering, missing };
    });
  }

  test("has the summary's counts of covering and missing intervals", async () => {
    for (const { row, covering, missing } of await listPanels()) {
      expect(covering.x).toHaveLength(Math.round(row.mean * row.used));
      expect(missing.x).toHaveLength(row.used - covering.x.length);
    }
  });

  test("colours an interval by whether it contains the truth", async () => {
    const listCoverage = ({ x, x2 }) => x.map((lower, i) => lower <= TRUTH && x2[i] >= TRUTH);
    for (const { covering, missing } of await listPanels()) {
      expect(listCoverage(covering)).not.toContain(false);
      expect(listCoverage(missing)).not.toContain(true);
    }
  });

  test("draws the missing intervals above the centile of the coverage", async () => {
    for (const { row, missing } of await listPanels()) expect(Math.min(...missing.y)).toBeGreaterThan(100 * row.mean);
  });

  test("ranks symmetric intervals by |z|", async () => {
    const [{ covering }] = await listPanels();
    const distances = covering.x.map(
      (lower, i) => Math.abs(lower + covering.x2[i] - 2 * TRUTH) / (covering.x2[i] - lower),
    );
    expect(distances).toEqual(distances.toSorted((a, b) => a - b));
  });
});

test("a lollipop plot draws each stem from the measure's target to the summary's estimate", async () => {
  const output = await getOutput();
  const listStems = (measure, root) =>
    selectScenarioRows(output, measure).map((row) => ({
      series: row.method,
      x: row.mean,
      lower: row.mean_lower,
      root,
    }));
  expect(output.getValues("lollipop")).toMatchObject([...listStems("bias", 0), ...listStems("coverage", 0.95)]);
});

describe("a nested-loop plot", () => {
  test("draws the summary's estimates in the order of its loops", async () => {
    const { summary, getValues } = await getOutput();
    const rows = summary.filter((row) => row.measure === "bias" && row.method === "geometric");
    const expected = rows.toSorted((a, b) => a.sigma - b.sigma || a.n - b.n).map(({ mean }) => mean);
    const { y, tip } = getValues("loops", "steps").find(({ series }) => series === "geometric");
    expect(y.filter((_, i) => tip[i])).toEqual(expected);
  });

  test("labels each loop with its levels", async () => {
    const labels = (await getOutput()).getValues("loops", "loop name");
    expect(labels.map(({ text }) => text)).toEqual(["σ: 0.25, 0.75", "n: 10, 40"]);
  });
});

test("plim report draws the same zip, lollipop and nested-loop plots as the run", async () => {
  const sandbox = createSandbox({ "study.yaml": createStudy(FIGURES), ...FILES });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const filesBefore = sandbox.takeSnapshot("results/study");
  await sandbox.runCliOrThrow("report", "study.yaml");
  const filesAfter = sandbox.takeSnapshot("results/study");
  expect(Object.keys(filesBefore).filter((file) => filesBefore[file] !== filesAfter[file])).toEqual([]);
});

test.each([
  [{ kind: "zip", measure: "bias" }, "must be their coverage"],
  [{ kind: "paths", measure: "empirical_se" }, "`kind: paths` is invalid for the aggregate measure empirical_se"],
])("the figure %j is rejected", async (figure, message) => {
  const sandbox = createSandbox({ "study.yaml": createStudy([figure]), ...FILES });
  expect(await sandbox.runCli("run", "study.yaml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
