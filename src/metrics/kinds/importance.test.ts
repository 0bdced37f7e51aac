import { describe, expect, test } from "vitest";
import { expectClose } from "../../testing/close.js";
import { createSyntheticContext, planCurves } from "../../testing/synthetic.js";
import { listAnalysisLines } from "../evaluate-study.js";

/** The shares of one method whose value is `getValue` of the params a and b, by factor. */
async function computeShares(getValue, spec = {}, table = {}) {
  const study = await planCurves({
    replications: 4,
    n: 10,
    params: { a: [0, 1], b: [0, 1, 2] },
    data: { model: "binary", f0: "(1 + a + 2 * b) / 10" },
    methods: [{ method: "nested-tree", measures: "l1_error" }],
    tables: [{ kind: "importance", measure: "l1_error", ...table }],
    ...spec,
  });
  const lines = listAnalysisLines(createSyntheticContext(study, ({ columns }, j) => getValue(columns, j)));
  return Object.fromEntries(lines.filter(({ kind }) => kind === "importance").map((line) => [line.detail, line]));
}

describe("importance", () => {
  test("gives the shares of an analysis of variance", async () => {
    // The values 0, 0, 0 and 0, 1, 2 have the sums of squares 1.5, 1 and 1.
    const shares = await computeShares(({ a, b }) => a * b);
    expectClose(shares, { a: { estimate: 3 / 7 }, b: { estimate: 2 / 7 }, interactions: { estimate: 2 / 7 } });
  });

  test("does not count a setting that follows from the params as a factor", async () => {
    expect(Object.keys(await computeShares(({ a }) => a))).toEqual(["a", "b", "interactions"]);
  });

  test("gives no share to a factor that is only correlated with the cause, in a design with holes", async () => {
    const shares = await computeShares(({ b }) => b, { exclude: [{ a: 0, b: 2 }] });
    expectClose(shares.a, { estimate: 0 });
  });

  test("has no error from noise that all the conditions share", async () => {
    const shares = await computeShares(({ a, b }, j) => a + b + j);
    expectClose(shares.a, { se: 0 });
  });

  test("leaves out the conditions without a value, and says so", async () => {
    const shares = await computeShares(({ a, b }) => (b === 2 ? Number.NaN : a + b));
    expectClose(shares.a, { estimate: 0.5, note: expect.stringContaining("2 of 6 conditions have no value") });
  });

  test("is undefined for a constant measure", async () => {
    expectClose((await computeShares(() => 1)).a, { estimate: Number.NaN, note: "the measure does not vary" });
  });

  test("rejects an unknown factor", async () => {
    await expect(computeShares(() => 1, {}, { factors: ["c"] })).rejects.toThrow('`factors` names "c"');
  });
});
