import { expect, test } from "vitest";
import { evaluateProbe } from "../../testing/evaluation.js";
import { addAnalysisIds } from "./files-0.2.js";

test("the slopes and contrasts of an analysis.csv without row_id get the ids of a new run", async () => {
  const contrasts = [{ measure: "score", of: { mode: 1 }, minus: { mode: 2 } }];
  const { study, analysis } = await evaluateProbe(({ u }) => u, { n: [10, 20], contrasts }, { mode: [1, 2] });
  const migrated = addAnalysisIds(
    analysis.map((line) => ({ ...line, row_id: "" })),
    study,
  );
  expect(migrated).toEqual(analysis);
  expect(new Set(migrated.map(({ row_id }) => row_id)).size).toBe(4);
});
