import { expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { estimateMean } from "./estimate.js";
import { addSelectionError, computeSelectionError } from "./selection.js";

/** Uncorrelated estimates with a standard error of 1. */
const createEstimate = (value, influence) => ({ value, getInfluence: () => Float64Array.from(influence) });
const createCandidate = (criterion, outcome = criterion) => ({ criterion, outcome });
const selected = createCandidate(createEstimate(0, [1, 0, 0]));

test("two tied independent candidates add 1/π of the variance", () => {
  // For independent standard normal X and Y, E[(X − Y) 1(X < Y)]² = 1/π.
  const rival = createCandidate(createEstimate(0, [0, 1, 0]));
  expectClose(computeSelectionError(selected, [rival], -Infinity) ** 2, 1 / Math.PI);
});

test("an outcome that differs by 4 between tied candidates adds the variance of the mean of two coin tosses", () => {
  const [first, second] = [0, 4].map((value) => createEstimate(value, [0, 0, 1]));
  const rival = createCandidate(createEstimate(0, [0, 1, 0]), second);
  expectClose(computeSelectionError(createCandidate(selected.criterion, first), [rival], -Infinity) ** 2, 2);
});

test.each([
  ["far worse", createEstimate(100, [0, 1, 0])],
  ["identical", selected.criterion],
  ["without a value", createEstimate(Number.NaN, [0, 0, 0])],
])("a rival that is %s adds nothing", (_, criterion) => {
  expect(computeSelectionError(selected, [createCandidate(criterion)], -Infinity)).toBe(0);
});

test("a selection error widens each margin in quadrature, within the bounds", () => {
  const estimate = estimateMean(Float64Array.of(1, 1, 1, 1, 1, 1, 1, 1, 1, 0), { bounds: [0, 1] });
  const expectedLower = 0.9 - Math.hypot(0.9 - estimate.getInterval(0.05)[0], 0.1 * 1.959963984540054);
  expectClose(addSelectionError(estimate, 0.1, [0, 1]).getInterval(0.05), [expectedLower, 1]);
});
