import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { detectInfiniteMoment } from "./tail-index.js";

const listParetoQuantiles = (tailIndex) => range(10_000).map((i) => (1 - (i + 0.5) / 10_000) ** -tailIndex);

test.each([
  [0.3, undefined],
  [0.8, "variance"],
  [2, "mean"],
])("a Pareto tail of index %d has the infinite moment %s, on either side", (tailIndex, expected) => {
  const quantiles = listParetoQuantiles(tailIndex);
  expect(detectInfiniteMoment(quantiles)).toBe(expected);
  expect(detectInfiniteMoment(quantiles.map((value) => -value).reverse())).toBe(expected);
});

test("a rare event among equal values shows no infinite moment", () => {
  expect(detectInfiniteMoment([...new Array(99).fill(0), 1e9])).toBeUndefined();
});

test("five values are too few for the test", () => {
  expect(detectInfiniteMoment([1, 2, 3, 1e9, 1e99])).toBeUndefined();
});
