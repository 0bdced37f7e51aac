import gammainc from "@stdlib/math-base-special-gammainc";
import { expect } from "vitest";
import { stream } from "../numerics/random.js";

/** The probability that one statistical assertion fails on correct code, under a random seed. */
const FALSE_ALARM_RATE = 1e-5;
/** The two-sided normal critical value at that level. */
export const CRITICAL_Z = 4.42;
const MIN_EXPECTED_COUNT = 10;

/** Merges adjacent cells until each has an expected count of at least MIN_EXPECTED_COUNT. */
function poolCells(counts, probabilities) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const cells = [{ observed: 0, expected: 0 }];
  for (const [i, probability] of probabilities.entries()) {
    if (cells.at(-1).expected >= MIN_EXPECTED_COUNT) cells.push({ observed: 0, expected: 0 });
    cells.at(-1).observed += counts[i];
    cells.at(-1).expected += total * probability;
  }
  if (cells.length > 1 && cells.at(-1).expected < MIN_EXPECTED_COUNT) {
    const remainder = cells.pop();
    cells.at(-1).observed += remainder.observed;
    cells.at(-1).expected += remainder.expected;
  }
  return cells;
}

/** Asserts that `counts` pass Pearson's chi-squared test against `probabilities`. */
export function expectFrequencies(counts, probabilities) {
  const cells = poolCells(counts, probabilities);
  if (cells.length === 1) {
    expect(Math.abs(cells[0].observed - cells[0].expected)).toBeLessThan(1);
    return;
  }
  const statistic = cells.reduce((sum, { observed, expected }) => sum + (observed - expected) ** 2 / expected, 0);
  const pValue = gammainc(statistic / 2, (cells.length - 1) / 2, true, true);
  expect(pValue, JSON.stringify(cells)).toBeGreaterThan(FALSE_ALARM_RATE);
}

/** Asserts that `values` are uniform on [0, 1). */
export function expectUniform(values, binCount = 10) {
  const counts = new Array(binCount).fill(0);
  for (const value of values) counts[Math.floor(value * binCount)]++;
  expectFrequencies(counts, new Array(binCount).fill(1 / binCount));
}

export function summarizeValues(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const variance = values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (values.length - 1);
  return { mean, sd: Math.sqrt(variance), se: Math.sqrt(variance / values.length) };
}

/** Asserts that the mean of `values` is within Z standard errors of `expected`, plus `tolerance`. */
export function expectMean(values, expected, tolerance = 0) {
  const { mean, se } = summarizeValues(values);
  expect(Math.abs(mean - expected), `${mean} ± ${se} against ${expected}`).toBeLessThanOrEqual(
    CRITICAL_Z * se + tolerance,
  );
}

export function expectNear(actual, expected, tolerance, label = "") {
  expect(Math.abs(actual - expected), `${label} ${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}

export function generateBinaryData(n, f0, key = "data") {
  const random = stream(key, n);
  const x = Array.from({ length: n }, () => random());
  return { x, y: x.map((value) => +(random() < f0(value))) };
}

export const TRUE_FUNCTIONS = {
  sine: (x) => 0.5 + 0.4 * Math.sin(2 * Math.PI * x),
  noise: () => 0.5,
  ones: () => 1,
  rare: () => 0.002,
  plateaus: (x) => +(x > 0.3 && x < 0.7),
  square: (x) => Math.floor(40 * x) % 2,
};

export function evaluateStepFunction({ jumps, heights }, x) {
  return heights[jumps.filter((jump) => jump <= x).length];
}
