import { expect, test } from "vitest";
import { TreeFit } from "./fit.js";

/** Creates a fit at n whose fit at any other sample size is that size. */
const createStubFit = (n) => new TreeFit({ n }, {}, (size) => size);

test.each([
  [1, [1]],
  [5, [3, 4, 5]],
  [1000, [512, 559, 609, 664, 725, 790, 862, 940]],
  [1024, [512, 559, 609, 664, 725, 790, 862, 940, 1024]],
])("maximizeOverPath at n = %d visits the sizes ⌈2^(i/8)⌉ in [n/2, n] in increasing order", (n, expectedSizes) => {
  const visitedSizes = [];
  createStubFit(n).maximizeOverPath((size) => visitedSizes.push(size));
  expect(visitedSizes).toEqual(expectedSizes);
});

test("maximizeOverPath returns the maximum value", () => {
  expect(createStubFit(5).maximizeOverPath((size) => -Math.abs(size - 4.25))).toBe(-0.25);
});
