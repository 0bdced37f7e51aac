import { describe, expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { evaluateEstimator, evaluateProbe, evaluateTable } from "../../testing/evaluation.js";

const ranks = [{ measure: "score" }];
const listRanks = ({ summary }, measure = "score_rank") =>
  summary.filter((line) => line.measure === measure).map(({ mean }) => mean);

describe("ranks", () => {
  const table = { a: [5, 7], b: [1, 3], c: [7, 5], d: [8, 9] };

  test("ties share their mean rank", async () => {
    expect(listRanks(await evaluateTable(table, { ranks }))).toEqual([2.5, 1, 2.5, 4]);
  });

  test("`seek: greatest` reverses them", async () => {
    const spec = { ranks: [{ measure: "score", seek: "greatest" }] };
    expect(listRanks(await evaluateTable(table, spec))).toEqual([2.5, 4, 2.5, 1]);
  });

  test("a bias is ranked by its distance from 0", async () => {
    const entry = { mode: [-3, 1, -2], measures: "bias" };
    const result = await evaluateEstimator(({ mode }) => ({ estimate: mode }), { ranks: [{ measure: "bias" }] }, entry);
    expect(listRanks(result, "bias_rank")).toEqual([3, 1, 2]);
  });

  test("a tuned method is represented by its best row", async () => {
    const methods = [
      { method: "probe", mode: [1, 2], best: { over: "mode", by: "score" } },
      { method: "probe", mode: 3 },
    ];
    const { row } = await evaluateProbe(({ mode }) => mode, { ranks, methods, replications: 2 });
    expect(row("score_rank", { mode: 3 }).mean).toBe(2);
  });

  test("a rank that omits a row without a value has a note", async () => {
    const { row } = await evaluateTable({ a: [Number.NaN], b: [1], c: [2] }, { ranks });
    expectClose(row("score_rank", { mode: "c" }), { mean: 2, note: expect.stringContaining("2 of 3 rows") });
  });

  test("a single method is rejected", async () => {
    await expect(evaluateTable({ a: [1] }, { ranks })).rejects.toThrow("there is nothing to rank");
  });
});

describe("the error of a rank", () => {
  // The shared noise is much larger than the gaps, so only paired contrasts separate the methods. 1 and 1.001 nearly tie.
  const getScore = ({ mode, j }) => 100 * Math.sin(j) + mode + Math.sin(j * j * (1000 * mode + 1)) / 2;
  const entry = { mode: [0, 1, 1.001] };

  test("a separated rank is exact", async () => {
    const { row } = await evaluateProbe(getScore, { ranks }, entry);
    expectClose(row("score_rank", { mode: 0 }), { mean: 1, mcse: 0, mean_lower: 1, mean_upper: 1 });
  });

  test("a tied rank has only its interval", async () => {
    const { row } = await evaluateProbe(getScore, { ranks }, entry);
    expectClose(row("score_rank", { mode: 1 }), { mcse: Number.NaN, mean_lower: 2, mean_upper: 3 });
  });

  test("the contrast of tied ranks allows both orders", async () => {
    const contrasts = [{ measure: "score_rank", of: { mode: 1 }, minus: { mode: 1.001 } }];
    const { lines } = await evaluateProbe(getScore, { ranks, contrasts }, entry);
    expectClose(lines("contrast"), [{ lower: -1, upper: 1 }]);
  });

  test("a claim on a separated rank is held", async () => {
    const claims = [{ says: "0 is best", measure: "score_rank", where: { mode: 0 }, value: { below: 1.5 } }];
    const { lines } = await evaluateProbe(getScore, { ranks, claims }, entry);
    expect(lines("claim")[0].verdict).toBe("held");
  });

  test("failures on the largest values do not separate equal methods", async () => {
    const getValue = ({ mode, j }) => (mode === "b" && j % 3 === 0 ? Number.NaN : (j % 3 === 0) + Math.sin(j) / 10);
    const { row } = await evaluateProbe(
      getValue,
      { ranks, replications: 90, allow_failures: 0.5 },
      { mode: ["a", "b"] },
    );
    expectClose(row("score_rank", { mode: "b" }), { mean: 1, mean_upper: 2 });
  });

  test("a stopping rule stops once the ranks are separated", async () => {
    const replications = { least: 20, most: 200, until: { score_rank: 0.1 } };
    const { row } = await evaluateProbe(getScore, { ranks, replications }, { mode: [0, 1] });
    expect(row("score_rank").used).toBe(20);
  });
});

describe("mean ranks", () => {
  const spec = { ranks, averages: [{ measure: "score_rank", over: "n" }], n: [1, 2, 3, 4], replications: 20 };
  const getScore = ({ mode, n }) => Math.abs(n - mode);

  test("average the ranks of the conditions", async () => {
    const { row } = await evaluateProbe(getScore, spec, { mode: [1.2, 2.2] });
    expectClose(row("score_rank", { mode: 1.2, n: "average" }), { mean: 1.75, mean_lower: 1.75, mean_upper: 1.75 });
  });

  test("of a few conditions have only their interval if one is tied", async () => {
    const { row } = await evaluateProbe(getScore, spec, { mode: [1, 3] });
    expectClose(row("score_rank", { mode: 1, n: "average" }), { mcse: Number.NaN, mean_lower: 1.5, mean_upper: 1.75 });
  });

  test("leave out a condition that has fewer methods", async () => {
    const methods = [
      { method: "probe", mode: [1.2, 2.2] },
      { method: "probe", mode: 9, n: [1, 2] },
    ];
    const { row } = await evaluateProbe(getScore, { ...spec, methods });
    expect(row("score_rank", { mode: 1.2, n: "average" }).mean).toBe(1.5);
  });
});
