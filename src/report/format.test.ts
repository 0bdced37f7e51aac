import { expect, test } from "vitest";
import { createFormatter, formatQuantity, formatTooltipEstimate } from "./format.js";

test.each([
  [0.123456, 0.00123, "0.1235"],
  [-6931.4718, 2.5, "-6931.5"],
  [0.5, 0.00999, "0.500"],
  [-0.00004, 0.02, "0.000"],
  [3.14159e-9, 2.2e-11, "3.142e-9"],
  [1234567, 0, "1234567"],
])("%d with a standard error of %d is rounded to %s", (value, se, expected) => {
  expect(createFormatter(se, value)(value)).toBe(expected);
});

test.each([
  [0.08641, 0.00268, {}, "0.0864 (0.0027)"],
  [0.08641, 0.00268, { style: "compact" }, "0.0864(27)"],
  [0.08641, 0.00268, { style: "compact", digits: 3 }, "0.086(3)"],
  [0.08641, 0.00268, { style: "interval" }, "0.0864 [0.0810, 0.0918]"],
  [0.08641, 0.00268, { digits: 2 }, "0.09 (<0.01)"],
  [-6931.47, 2.5, { style: "compact" }, "-6931.5(25)"],
  [123456, 789, { style: "compact" }, "123456(789)"],
  [3.14159e-9, 2.2e-11, { style: "compact" }, "3.142(22)e-9"],
])("%d ± %d with %j is formatted as %s", (value, se, style, expected) => {
  expect(formatQuantity({ value, se, lower: value - 2 * se, upper: value + 2 * se }, style)).toBe(expected);
});

test.each([
  [0.00012, 0.000083, 0.16853, "0.000120 [8.30e-5, 0.169]"],
  [1.2e-15, 0, 0.168, "1.20e-15 [0, 0.168]"],
  [0.99471, 0.82612, 0.99583, "0.99471 [0.826, 0.99583]"],
  [-6932.9021, -6933.0362, -6932.7163, "-6932.902 [-6933.036, -6932.716]"],
  [0.00003, -0.01, 0.01, "3.00e-5 [-0.0100, 0.0100]"],
  [2, 1, Infinity, "2.00 [1.00, ∞]"],
  [0.00012, Number.NaN, Number.NaN, "0.00012"],
])("the tooltip of %d in [%d, %d] is %s", (value, lower, upper, expected) => {
  expect(formatTooltipEstimate(value, lower, upper)).toBe(expected);
});
