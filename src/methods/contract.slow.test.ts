import { test } from "vitest";
import { computeSweepRows, expectSameInIsolation, SWEEPS } from "../testing/isolated/rows.js";
import { METHODS } from "./registry.js";

test.each(METHODS)("$name: each row of a sweep has the same bits when computed in isolation", async (method) => {
  const rows = await computeSweepRows(method, SWEEPS[method.name]);
  // In reverse order, no row can reuse what it reused in the sweep.
  expectSameInIsolation(rows.toReversed());
  // The last row of a measure reuses the most cached work in the sweep, so it is also computed in a separate process.
  for (const measureRows of Map.groupBy(rows, ({ measure }) => measure).values())
    expectSameInIsolation([measureRows.findLast(({ value }) => !Number.isNaN(value))]);
});
