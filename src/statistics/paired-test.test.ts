import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { computeSignTestPValue, detectPairedShift } from "./paired-test.js";

test.each([
  [10, 0, 2 / 1024],
  [2, 8, (2 * (1 + 10 + 45)) / 1024],
  [5, 5, 1],
  [0, 0, 1],
])("%d increases and %d decreases have the binomial p-value", (increaseCount, decreaseCount, expected) => {
  expectClose(computeSignTestPValue({ increaseCount, decreaseCount }), expected);
});

test("the t test detects a constant ratio in too few pairs for the sign test", () => {
  const pairs = range(10).map((j) => [3 ** j, 1.16 * 3 ** j]);
  expect(detectPairedShift(pairs, 1e-4)).toBe(true);
});

test("the sign test detects increases that one outlier hides from the t test", () => {
  const pairs = range(24).map((j) => [0, j === 0 ? 1e6 : 1]);
  expect(detectPairedShift(pairs, 1e-4)).toBe(true);
});

test("three equal differences, which binary values often have, are no shift", () => {
  expect(detectPairedShift(new Array(3).fill([0, 1]), 0.01)).toBe(false);
});

test("identical pairs are no shift", () => {
  const pairs = range(24).map((j) => [j, j]);
  expect(detectPairedShift(pairs, 0.01)).toBe(false);
});
