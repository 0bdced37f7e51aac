import { describe, expect, test } from "vitest";
import { createSandbox } from "../../testing/sandbox.js";
import { formatSpec, withMethod } from "../../testing/spec-text.js";
import { lazy } from "../../util/memo.js";

async function runAndReadSummary(spec, files = {}) {
  const sandbox = createSandbox({ "study.yaml": spec, ...files });
  await sandbox.runCliOrThrow("run", "study.yaml", "--no-report", "--workers", 1);
  return sandbox.readCsv("results/study/summary.csv");
}

test("a number may be written with underscores, with an exponent or as a fraction", async () => {
  const spec = formatSpec({ n: "[1_000, 1e2]", ...withMethod("rate-function, measures: psi, alpha: [1e-3, 1/4]") });
  expect(await runAndReadSummary(spec)).toMatchObject([
    { n: 100, alpha: 0.001 },
    { n: 1000, alpha: 0.001 },
    { n: 100, alpha: 0.25 },
    { n: 1000, alpha: 0.25 },
  ]);
});

test("an entry may merge an anchor that is defined under a key with a leading dot", async () => {
  const spec = formatSpec({ methods: "[{ <<: *base, alpha: 2 }]" });
  const anchor = ".base: &base { method: rate-function, measures: psi }\n";
  expect(await runAndReadSummary(anchor + spec)).toMatchObject([{ method: "rate-function", alpha: 2, measure: "psi" }]);
});

describe("a study with several sweeps", () => {
  const spec = {
    replications: 2,
    n: { from: 10, to: 1000, points: 3, scale: "log" },
    params: { delta: [0.1, 0.2] },
    data: { model: "binary", f0: "1/2 + delta" },
    methods: [
      {
        method: "uniform-mixture",
        nu: [
          { family: "fixed", m: "n/7" },
          { family: "table", weights: [1, 2] },
        ],
        draws: 10,
        epsilon: ["delta", "1/n"],
        measures: ["l1_mass", "log_evidence"],
        n: [10, 20],
      },
      { method: "nested-tree", measures: "leaves", replications: 3 },
    ],
  };
  const getRows = lazy(() => runAndReadSummary(spec));

  test("has a row for every combination", async () => {
    // For each delta: 2 priors × 2 sample sizes × 3 rows of the first entry, and 3 sample sizes of the second.
    expect(await getRows()).toHaveLength(2 * (2 * 2 * 3 + 3));
  });

  test("shows a formula in the params as its value", async () => {
    expect((await getRows())[0]).toMatchObject({ delta: 0.1, n: 10, epsilon: 0.1 });
  });

  test("shows a formula in n as text", async () => {
    expect((await getRows()).slice(0, 2)).toMatchObject([{ nu: "fixed", "nu.m": "n/7" }, { epsilon: "1/n" }]);
  });

  test("omits a setting that does not apply to a row", async () => {
    const rows = await getRows();
    expect(rows[0].k).toBeNull();
    expect(rows[2]).toMatchObject({ epsilon: null, measure: "log_evidence" });
  });

  test("does not apply one entry's settings to another", async () => {
    const treeRows = (await getRows()).filter(({ method }) => method === "nested-tree");
    expect(treeRows).toMatchObject([10, 100, 1000, 10, 100, 1000].map((n) => ({ n, used: 3, nu: null })));
  });
});

test("a measure's setting that two entries share needs to be used by only one", async () => {
  const methods = "[&a { method: nested-tree, r: [1, 4], measures: lr_error }, { <<: *a, measures: leaves }]";
  expect((await runAndReadSummary(formatSpec({ methods }))).map(({ r }) => r)).toEqual([1, 4, null]);
});

describe("the settings of a plugin's data model and true function", () => {
  const plugin = `import { defineFunction, defineModel, trueFunction, uniformCovariates, z } from "plim";
export const level = defineFunction({ name: "level", settings: z.object({ height: z.number().max(9) }), make: ({ height }) => () => height });
export const offset = defineModel({
  name: "offset",
  settings: z.object({ h: trueFunction("the truth"), bias: z.number().default(0) }),
  truth: ({ h }) => ({ d: 1, mean: h, covariates: uniformCovariates, binary: false, moments: Infinity }),
  start: ({ settings, random }) => { const next = random("x"); return ({ x, y }, from, to) => { for (let i = from; i < to; i++) { x[i] = next(); y[i] = 2 * settings.h([x[i]]) + settings.bias; } }; },
});`;
  const createSpec = (height) =>
    formatSpec({
      plugins: "plugin.js",
      data: `{ model: offset, h: { function: level, height: ${height} }, bias: [0, 10] }`,
      ...withMethod("nested-tree, k: 2, measures: l1_error"),
    });

  test("are swept", async () => {
    expect(await runAndReadSummary(createSpec("[1, 3]"), { "plugin.js": plugin })).toMatchObject([
      { "h.height": 1, bias: 0, mean: expect.closeTo(1, 9) },
      { "h.height": 1, bias: 10, mean: expect.closeTo(11, 9) },
      { "h.height": 3, bias: 0, mean: expect.closeTo(3, 9) },
      { "h.height": 3, bias: 10, mean: expect.closeTo(13, 9) },
    ]);
  });

  test("are validated", async () => {
    const { stderr } = await createSandbox({ "study.yaml": createSpec(10), "plugin.js": plugin }).runCli(
      "run",
      "study.yaml",
    );
    expect(stderr).toContain("h.height is 10: must be at most 9");
  });
});

describe("a plugin's settings with transforms, lists of functions and empty defaults", () => {
  const plugin = `import { defineMethod, trueFunction, z } from "plim";
const shape = (prefix) => z.object({
  [prefix + "twice"]: z.number().default(1).transform((value) => 2 * value),
  [prefix + "words"]: z.string().transform((value) => value.split(" ")).default(["a", "b", "c"]),
  [prefix + "fs"]: z.array(trueFunction("functions")).default([]),
  [prefix + "tag"]: z.string().default(""),
});
const total = (s, prefix) => s[prefix + "twice"] + 10 * s[prefix + "words"].length + 1000 * s[prefix + "tag"].length
  + s[prefix + "fs"].reduce((sum, f) => sum + f([100]), 0);
export default defineMethod({
  name: "checksum", settings: shape(""), measureSettings: shape("m_"), start: () => (settings) => settings,
  measures: {
    of_fit: { value: (fit) => total(fit, "") },
    of_measure: { by: Object.keys(shape("m_").shape), value: (_, settings) => total(settings, "m_") },
  },
});`;
  const fitSettings = { twice: "n/10", words: "one", fs: ["x", { name: "double", formula: "2*x" }], tag: "t" };
  const measureSettings = Object.fromEntries(Object.entries(fitSettings).map(([key, value]) => [`m_${key}`, value]));
  const runStudy = lazy(async () => {
    const sandbox = createSandbox({
      "plugin.js": plugin,
      "study.yaml": {
        plugins: "plugin.js",
        replications: 2,
        n: [20, 21],
        data: { model: "binary", f0: 0.5 },
        methods: ["checksum", { method: "checksum", ...fitSettings, ...measureSettings, n: 20 }],
      },
    });
    await sandbox.runCliOrThrow("run", "study.yaml");
    const rows = sandbox.readCsv("results/study/summary.csv").filter(({ n }) => n === 20);
    return { rows, hasReport: sandbox.has("results/study/report.html") };
  });

  test("reach the fit and the measure with their defaults", async () => {
    const expected = { mean: 32, fs: "[]", tag: '""' };
    expect((await runStudy()).rows.slice(0, 2)).toMatchObject([expected, expected]);
  });

  test("reach the fit and the measure with the spec's values", async () => {
    const expected = { mean: 1314, fs: '["x","double"]', tag: "t" };
    expect((await runStudy()).rows.slice(2)).toMatchObject([expected, expected]);
  });

  test("do not prevent the report from being written", async () => {
    expect((await runStudy()).hasReport).toBe(true);
  });
});
