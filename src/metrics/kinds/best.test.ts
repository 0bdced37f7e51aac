import { once, range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { ReplicationTable } from "../../model/replication-table.js";
import { expectClose } from "../../testing/close.js";
import { evaluateEstimator, evaluateTable } from "../../testing/evaluation.js";
import { summarizeValues } from "../../testing/statistics.js";
import { createEvaluationContext, evaluateMetric } from "../evaluate.js";

const FAILS = Number.NaN;
const createBestEntry = (keys) => ({ best: { over: "mode", by: "score", ...keys } });
const BEST = { mode: "best" };

describe("a best row whose folds choose different candidates", () => {
  // The odd replications prefer 1, the even ones 3, and all together 2.
  const table = { 1: [0, 8, 0, FAILS, 0, 9, 0], 2: [2, 2, 2, 2, 2, 2, 2], 3: [7, 1, 6, 1, FAILS, 1, 5] };
  const evaluateBest = once(() => evaluateTable(table, { allow_failures: 0.3 }, createBestEntry()));

  test("measures each fold at the other fold's choice", async () => {
    expect((await evaluateBest()).values("score", BEST)).toEqual([7, 8, 6, FAILS, FAILS, 9, 5]);
  });

  test("reports the choice of all the replications", async () => {
    expect((await evaluateBest()).row("score", BEST)).toMatchObject({ chosen: "2", at_edge: false });
  });

  test("notes the choice of each fold", async () => {
    expect((await evaluateBest()).row("score", BEST).note).toBe("the two halves chose 3 and 1");
  });

  test("fails where the chosen candidate failed", async () => {
    const { row, study, results } = await evaluateBest();
    const { failures } = evaluateMetric(study.metrics.at(-1), createEvaluationContext(study, results));
    expect(failures.map(([j]) => j)).toEqual([4, 5]);
    expect(row("score", BEST)).toMatchObject({ failed: 2, missing: 0 });
  });

  test("adds no line to the list of failures", async () => {
    expect((await evaluateBest()).failures.map(({ columns }) => columns.mode)).toEqual([1, 3]);
  });
});

describe("a best row with a candidate that always fails", () => {
  const table = { 1: new Array(24).fill(FAILS), 2: new Array(24).fill(5), 3: new Array(24).fill(6) };
  const evaluateBestRow = async (keys) => (await evaluateTable(table, {}, createBestEntry(keys))).row("score", BEST);

  test("skips that candidate", async () => {
    expect(await evaluateBestRow()).toMatchObject({ chosen: "2", mean: 5, completeness: "complete" });
  });

  test("chooses the maximum of the others under seek: greatest", async () => {
    expect(await evaluateBestRow({ seek: "greatest" })).toMatchObject({
      chosen: "3",
      at_edge: true,
      note: "not candidates, since they fail past allow_failures: 1; the best value, 3, is at the edge of the grid",
    });
  });

  test("is stopped if every other candidate fails too", async () => {
    const { row } = await evaluateTable({ 1: table[1], 2: table[1] }, {}, createBestEntry());
    expect(row("score", BEST)).toMatchObject({ completeness: "stopped", failed: 20 });
  });
});

test("a best row is incomplete while any candidate is", async () => {
  const { study, results } = await evaluateTable({ 1: [1, 1, 1, 1], 2: [2, 2, 2, 2] }, {}, createBestEntry());
  const partial = new ReplicationTable(study);
  const { series } = study.metrics[0].subject;
  const values = results.getValues(series);
  partial.add({
    code: study.groups[0].codeHash,
    series: [series.id],
    replications: [1, 2, 3, 4],
    values,
    failures: [],
    pictures: [],
  });
  expect(evaluateMetric(study.metrics.at(-1), createEvaluationContext(study, partial))).toMatchObject({
    used: 4,
    missing: 4,
  });
});

test("a measure with an ideal is tuned towards it", async () => {
  const getOutputs = ({ mode, j }) => ({ estimate: +(j > mode), se: 0.1 });
  const spec = { replications: 20, measures: "coverage", confidence: 0.5 };
  const { row } = await evaluateEstimator(getOutputs, spec, {
    mode: [2, 12, 20],
    ...createBestEntry({ by: "coverage" }),
  });
  expect(row("coverage", BEST)).toMatchObject({ chosen: "12", mean: 0.6 });
});

test("where the halves differ, an aggregate measure is the mean of the halves'", async () => {
  const getOutputs = ({ mode, j }) => ({ estimate: j * (mode === j % 2 ? 1 : 2 + mode) });
  const { row, study, results } = await evaluateEstimator(
    getOutputs,
    { replications: 8, measures: "rmse" },
    { mode: [0, 1], ...createBestEntry({ by: "rmse" }) },
  );
  const [odd, even] = [range(1, 9, 2).map((j) => 2 * j), range(2, 9, 2).map((j) => 3 * j)].map((estimates) => {
    const { mean, se } = summarizeValues(estimates.map((estimate) => estimate ** 2));
    return { value: Math.sqrt(mean), se: se / (2 * Math.sqrt(mean)) };
  });
  expectClose(row("rmse", BEST), {
    mean: (odd.value + even.value) / 2,
    mcse: Math.hypot(
      odd.se / 2,
      even.se / 2,
      evaluateMetric(study.metrics.at(-1), createEvaluationContext(study, results)).getSelectionError("mean"),
    ),
    used: 8,
  });
});

describe("the choice among tied candidates", () => {
  const table = { 1: range(40).map((j) => Math.sin(j)), 2: range(40).map((j) => Math.cos(3 * j)) };
  const evaluateTie = once(() => evaluateTable(table, {}, createBestEntry()));

  test("increases mcse", async () => {
    const { row, values } = await evaluateTie();
    expect(row("score", BEST).mcse).toBeGreaterThan(1.1 * summarizeValues(values("score", BEST)).se);
  });

  test("does not change sd", async () => {
    const { row, values } = await evaluateTie();
    expectClose(row("score", BEST).sd, summarizeValues(values("score", BEST)).sd);
  });
});

test("a clear winner has the mcse of its own row", async () => {
  const table = { 1: range(40).map((j) => Math.sin(j)), 2: range(40).map((j) => 9 + Math.cos(3 * j)) };
  const { row } = await evaluateTable(table, {}, createBestEntry());
  expectClose(row("score", BEST).mcse, row("score", { mode: 1 }).mcse);
});

test("choices on opposite sides of the truth have no pooled bias or estimate, whichever measure chooses", async () => {
  const getOutputs = ({ mode, j }) => ({ estimate: mode + (j % 2 ? 0.5 : -0.5) + 0.01 * Math.sin(j) });
  const spec = { measures: ["rmse", "bias", "estimate"] };
  const { row } = await evaluateEstimator(getOutputs, spec, { mode: [-2, 2], ...createBestEntry({ by: "rmse" }) });
  expect(row("bias", BEST)).toMatchObject({ mean: Number.NaN, used: 30, completeness: "complete" });
  expect(row("estimate", BEST)).toMatchObject({ mean: Number.NaN, median: Number.NaN });
  expect(row("rmse", BEST).mean).toBeCloseTo(2.5, 1);
});

test("choices on opposite sides of the nominal level have no pooled coverage, slope or contrast", async () => {
  // The odd replications cover in 8 of 10 and 5 of 10, and the even ones in 5 of 10 and 2 of 10.
  const getOutputs = ({ mode, j }) => ({ estimate: +(Math.ceil(j / 2) > mode + 3 * (j % 2)), se: 0.1 });
  const contrasts = [{ measure: "coverage", of: BEST, minus: { mode: 2 } }];
  const spec = { replications: 20, n: [1, 2], measures: "coverage", confidence: 0.5, contrasts };
  const { row, analysis } = await evaluateEstimator(getOutputs, spec, {
    mode: [2, 5],
    ...createBestEntry({ by: "coverage" }),
  });
  expect(row("coverage", BEST).mean).toBeNaN();
  const lines = analysis.filter(({ mode }) => mode === "best");
  expect(new Set(lines.map(({ kind }) => kind))).toEqual(new Set(["slope", "contrast"]));
  const note = "no pooled value: the two halves' choices lie on opposite sides of 0.5";
  for (const line of lines) expect(line).toMatchObject({ estimate: Number.NaN, note });
});
