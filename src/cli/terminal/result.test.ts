import { describe, expect, test } from "vitest";
import { createProbePlugin, createProbeSpec, createSandbox } from "../../testing/sandbox.js";
import { lazy } from "../../util/memo.js";

/** Returns a function that runs the study once, and gives its stdout. */
function runLazily(files) {
  return lazy(async () => (await createSandbox(files).runCliOrThrow("run", "study.yaml", "--no-report")).stdout);
}

describe("the tables of a large study", () => {
  const h = ["x1", `x1${" + 0*x1".repeat(12)}`];
  const study = {
    replications: 8,
    n: [30, 40, 50, 60],
    data: { model: "regression", h, noise: ["normal", { family: "student-t", df: 2.5 }] },
    methods: [{ method: ["nested-tree", "refit-tree"], k: [1, 2], measures: ["lr_error", "leaves"] }],
    claims: [
      { says: "Few", measure: "leaves", where: { n: 40, k: 2, h: "x1", noise: "normal" }, value: { below: 99 } },
    ],
  };
  const getOutput = runLazily({ "study.yaml": study });
  const getTables = async () =>
    (await getOutput()).split("\n\n").filter((block) => /\(s\.e\.\)|interval\]/.test(block));

  test("fit in 100 columns", async () => {
    expect((await getOutput()).split("\n").filter(({ length }) => length > 100)).toEqual([]);
  });

  test("start with the rows of the claims", async () => {
    const [firstTable] = await getTables();
    expect(firstTable.split("\n")[0]).toBe("leaves, h = x1, noise = normal, k = 2, n = 40");
  });

  test("have headings that match the format of the claims' estimates", async () => {
    const [firstTable] = await getTables();
    const [, body] = firstTable.split("mean (s.e.)\n");
    for (const line of body.split("\n")) expect(line).toMatch(/\d \([\d.]+\)$/);
  });

  test("mark a median in a column of means", async () => {
    expect(await getOutput()).toMatch(/^student-t .* median [\d.]+ \[/m);
  });

  test.each(["refit-tree", "lr_error", "more rows are in summary.csv"])("include %j", async (text) => {
    expect(await getOutput()).toContain(text);
  });
});

/** Returns the cells of the slice, keyed by measure and then by the settings that are printed on their line. */
function parseSlice(stdout) {
  const cells = {};
  for (const block of stdout.split("\n\n")) {
    const lines = block.split("\n");
    const headingIndex = lines.findIndex((line) => line.startsWith("  "));
    if (headingIndex < 0 || !lines[headingIndex + 1]?.includes("method")) continue;
    const measures = lines[headingIndex].trim().split(/ +/);
    for (const line of lines.slice(headingIndex + 2)) {
      const fields = line.split(/ {2,}/);
      const settings = fields.slice(0, -measures.length).join(" ");
      for (const [i, measure] of measures.entries())
        cells[measure] = { ...cells[measure], [settings]: fields.at(i - measures.length) };
    }
  }
  return cells;
}

const ESTIMANDS = ["a", "b", "c", "d", "e"];
const MEASURES = ["bias", "empirical_se", "model_se", "coverage"];
const METHODS = ["low", "mid", "high"];
const ESTIMATORS = `export const generate = ({ mu, random }) => ({ y: [mu + random.normal()] });
export const generateSized = ({ n, mu, random }) => ({ y: [mu + random.normal() / n] });
export const named = ({ data, shift }) =>
  Object.fromEntries(${JSON.stringify(ESTIMANDS)}.map((name, i) => [name, { estimate: data.y[0] + shift + i, se: 1 }]));
export const indexed = ({ data, shift }) =>
  ${JSON.stringify(ESTIMANDS)}.map((term, i) => ({ term, estimate: data.y[0] + shift + i, se: 1 }));`;
const listMethods = (name, keys) =>
  METHODS.map((method, shift) => ({ name: method, estimate: `sim.ts#${name}`, shift, ...keys }));
const BASE_STUDY = {
  replications: 8,
  data: { generate: "sim.ts#generate", mu: [0, 1, 2] },
  truth: Object.fromEntries(ESTIMANDS.map((name) => [name, "mu"])),
  methods: listMethods("named"),
  measures: MEASURES,
};

describe.each([
  {
    design: "five estimands",
    keys: { n: [10, 30, 20], data: { generate: "sim.ts#generateSized", mu: [0, 1, 2] } },
    title: "mu = 0, n = 30",
    where: { mu: 0, n: 30 },
  },
  {
    design: "an index and no n",
    keys: { truth: "mu", methods: listMethods("indexed", { index: { term: ESTIMANDS } }) },
    title: "mu = 0",
    where: { mu: 0 },
  },
  {
    design: "scenarios",
    keys: { scenarios: [3, 4, 5].map((mu) => ({ mu })), data: { generate: "sim.ts#generate" } },
    title: "mu = 3",
    where: { mu: 3 },
  },
])("the slice of a study with $design", ({ keys, title, where }) => {
  const getRun = lazy(async () => {
    const sandbox = createSandbox({ "study.yaml": { ...BASE_STUDY, ...keys }, "sim.ts": ESTIMATORS });
    const { stdout } = await sandbox.runCliOrThrow("run", "study.yaml", "--no-report");
    return { stdout, summary: sandbox.readCsv("results/study/summary.csv") };
  });

  test("has every measure, estimand and method", async () => {
    const cells = parseSlice((await getRun()).stdout);
    const expectedLines = ESTIMANDS.flatMap((estimand) => METHODS.map((method) => `${estimand} ${method}`));
    for (const measure of MEASURES) expect(Object.keys(cells[measure]), measure).toEqual(expectedLines);
  });

  test("names the settings that it fixes", async () => {
    expect((await getRun()).stdout.split("\n")).toContain(title);
  });

  test("has the values of summary.csv at those settings", async () => {
    const { stdout, summary } = await getRun();
    const cells = parseSlice(stdout);
    const rows = summary.filter((row) => Object.entries(where).every(([name, value]) => row[name] === value));
    expect(rows).toHaveLength(60);
    for (const { measure, estimand, term, method, mean } of rows)
      expect(Number.parseFloat(cells[measure][`${estimand ?? term} ${method}`])).toBeCloseTo(mean, 1);
  });
});

describe("the analysis in the terminal", () => {
  const contrast = { of: { mode: "1" }, minus: { mode: "0" }, below: 1 };
  const study = createProbeSpec(
    {
      n: [10, 100, 1000],
      crossings: [{ measure: "score", over: "n", reaches: 2.5 }],
      claims: [{ says: "Less", measure: "score", contrast }],
    },
    { mode: ["0", "1"] },
  );
  const probe = createProbePlugin("return mode * Math.log10(n) + 0.01 * (u - 0.5);");
  const getOutput = runLazily({ "study.yaml": study, "probe.ts": probe });

  test("reports a curve that has no crossing", async () => {
    expect(await getOutput()).toMatch(
      /score, the n at which the mean reaches 2.5 .*\n {2}mode = 0: the mean does not reach/,
    );
  });

  test("gives an interval for a crossing that includes the interpolation error", async () => {
    // log₁₀ n is 2.5 at n = 316. On this grid, the cubic's error is much larger than the Monte Carlo error.
    const [lower, upper] = /mode = 1: [\d.]+ \[([\d.]+), ([\d.]+)\]/
      .exec(await getOutput())
      .slice(1)
      .map(Number);
    expect(lower).toBeGreaterThan(200);
    expect(lower).toBeLessThan(316);
    expect(upper).toBeGreaterThan(317);
    expect(upper).toBeLessThan(400);
  });

  test("names both sides of an undecided contrast", async () => {
    expect(await getOutput()).toContain("undecided at n = 10, for mode = 1 minus mode = 0: ");
  });
});
