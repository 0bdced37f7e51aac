import { describe, expect, test } from "vitest";
import { evaluateTable } from "../testing/evaluation.js";
import { planSpec } from "../testing/planning.js";

test("a best row is rejected if a swept value named best gives it the id of a listed row", async () => {
  const entry = { best: { over: ["mode"], by: "score" } };
  await expect(evaluateTable({ best: [1, 2], worst: [3, 4] }, {}, entry)).rejects.toThrow(
    /study\.yaml:1:\d+: methods defines a duplicate row of score at .*mode = best/,
  );
});

describe("a figure of a method's view", () => {
  const planFigure = (kind, cellCount) =>
    planSpec({
      n: 10,
      data: { model: "regression", h: "x" },
      methods: [{ method: "nested-tree", k: Array.from({ length: cellCount }, (_, index) => index + 1) }],
      figures: [{ kind }],
    });

  test("accepts the maximum number of cells", async () => {
    expect((await planFigure("fit", 24)).fitPlotViews.size).toBe(24);
  });

  test("rejects more than the maximum number of cells", async () => {
    await expect(planFigure("fit", 25)).rejects.toThrow(/a fit figure shows 1 to 24 cells .* selects 25/);
  });

  test("is rejected if no method has the view", async () => {
    await expect(planFigure("jumps", 1)).rejects.toThrow(/a jumps figure shows 1 to 120 cells .* selects 0/);
  });
});
