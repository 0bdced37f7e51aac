import { describe, expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { createSandbox } from "../testing/sandbox.js";
import { createSyntheticContext, planCurves } from "../testing/synthetic.js";
import { listAnalysisLines } from "./evaluate-study.js";
import { summariseMetric } from "./summary.js";

// Averages, ranks, quantiles and shares of variance, with the other features and in the commands.

const CODE = `
export const generate = ({ mu, spread, random }) => ({ y: mu + spread * random.normal(), noise: random.normal() });
export const fit = ({ data: { y, noise }, blur }) => ({ estimate: y + blur * noise });
export const fitPath = ({ data: { y }, shift }) => ({ estimate: shift.map((value) => y + value) });
export const simulateTruth = ({ mu }) => ({ truth: mu, se: 0.5 });
`;
const STUDY = {
  replications: 100,
  scenarios: [0, 1].flatMap((mu) => [1, 2].map((spread) => ({ id: `s${mu}${spread}`, mu, spread }))),
  data: { generate: "code.js#generate" },
  truth: "mu",
  methods: [0.1, 0.11].map((blur, i) => ({ name: ["sharp", "blurred"][i], estimate: "code.js#fit", blur })),
  measures: ["estimate", "bias", "rmse"],
  figures: [],
};
const SUMMARIES = {
  ranks: [{ measure: "rmse" }],
  averages: [{ measure: ["bias", "rmse", "rmse_rank"], over: "mu" }],
  tables: [
    { kind: "importance", measure: "estimate" },
    { name: "tail", measure: "estimate", statistic: { quantile: 0.95 }, digits: 4 },
  ],
};

async function runStudy(spec) {
  const sandbox = createSandbox({ "code.js": CODE, "study.yaml": { ...STUDY, ...spec } });
  await sandbox.runCliOrThrow("run", "study.yaml");
  const findRow = (where) =>
    sandbox
      .readCsv("results/study/summary.csv")
      .find((row) => Object.entries(where).every(([name, value]) => row[name] === value));
  return { sandbox, findRow };
}

describe("an average", () => {
  test("over a column of the scenarios is over their label too", async () => {
    const { findRow } = await runStudy(SUMMARIES);
    // The errors do not depend on mu.
    const { mean, mcse } = findRow({ id: "s02", method: "sharp", measure: "bias" });
    expectClose(findRow({ id: "average", spread: 2, method: "sharp", measure: "bias" }), { mu: "average", mean, mcse });
  });

  test("over an index is that of its rows", async () => {
    const methods = [{ estimate: "code.js#fitPath", index: { shift: [0, 1, 5] } }];
    const { findRow } = await runStudy({ methods, averages: [{ measure: "bias", over: "shift" }] });
    const { mean, mcse } = findRow({ id: "s01", shift: 0, measure: "bias" });
    expectClose(findRow({ id: "s01", shift: "average", measure: "bias" }), { mean: mean + 2, mcse });
  });

  test("has the errors of simulated truths, of which equal truths share one", async () => {
    const spec = { averages: [{ measure: "bias" }] };
    const where = { id: "average", method: "sharp", measure: "bias" };
    const exact = (await runStudy(spec)).findRow(where);
    const simulated = (await runStudy({ ...spec, truth: "code.js#simulateTruth" })).findRow(where);
    expectClose(simulated, { mcse: Math.hypot(exact.mcse, 0.5 / Math.SQRT2) });
  });

  test("has no lines in replications.csv", async () => {
    const { sandbox } = await runStudy(SUMMARIES);
    expect(sandbox.read("results/study/replications.csv")).not.toContain("average");
  });
});

describe("in the commands", () => {
  test("adding them refits nothing", async () => {
    const { sandbox } = await runStudy({});
    sandbox.write("study.yaml", { ...STUDY, ...SUMMARIES });
    await sandbox.runCliOrThrow("run", "study.yaml");
    expect(sandbox.readComputedCount()).toBe(0);
  });

  test("a table's quantile is that of summary.csv", async () => {
    const { sandbox, findRow } = await runStudy(SUMMARIES);
    expect(sandbox.read("results/study/tables/tail.md")).toContain(findRow({ measure: "estimate" }).q95.toFixed(4));
  });

  test.each(["tail", "estimate-importance"])("plim report rewrites the table %s unchanged", async (name) => {
    const { sandbox } = await runStudy(SUMMARIES);
    const table = sandbox.read(`results/study/tables/${name}.md`);
    await sandbox.runCliOrThrow("report", "study.yaml");
    expect(sandbox.read(`results/study/tables/${name}.md`)).toBe(table);
  });

  test("the check passes, exactly and quickly, and statistically with another seed", async () => {
    const { sandbox } = await runStudy(SUMMARIES);
    for (const options of [["--update"], [], ["--quick"]])
      await sandbox.runCliOrThrow("check", "study.yaml", ...options);
    sandbox.write("study.yaml", { ...STUDY, ...SUMMARIES, seed: 2 });
    expect(await sandbox.runCli("check", "study.yaml", "--statistical")).toMatchObject({ status: 0 });
  });

  test("the check notices that ranks have been reversed", async () => {
    const { sandbox } = await runStudy(SUMMARIES);
    await sandbox.runCliOrThrow("check", "study.yaml", "--update");
    sandbox.write("study.yaml", { ...STUDY, ...SUMMARIES, ranks: [{ measure: "rmse", seek: "greatest" }] });
    expect(await sandbox.runCli("check", "study.yaml")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("rmse_rank"),
    });
  });
});

test("averages, mean ranks and shares are exact for 5,000 conditions and 6 methods", async () => {
  const listNumbers = (length) => Array.from({ length }, (_, i) => i + 1);
  const study = await planCurves({
    replications: 20,
    n: 100,
    params: { a: listNumbers(50), b: listNumbers(100) },
    data: { model: "binary", f0: "(100 * a + b) / 10000" },
    methods: [{ method: "nested-tree", k: listNumbers(6), measures: "l1_error" }],
    ranks: [{ measure: "l1_error" }],
    averages: [{ measure: ["l1_error", "l1_error_rank"] }],
    tables: [{ kind: "importance", measure: "l1_error" }],
  });
  const context = createSyntheticContext(study, ({ columns: { a, k } }, j) => a + k + (-1) ** j);
  const averages = study.metrics.filter(({ averaging, columns }) => averaging && columns.k === 2);
  expectClose(
    averages.map((metric) => summariseMetric(metric, context)),
    [
      { mean: 27.5, mcse: 1 / Math.sqrt(19) },
      { mean: 2, mcse: 0 },
    ],
  );
  expectClose(listAnalysisLines(context)[0], { detail: "a", estimate: 1 });
}, 0);
