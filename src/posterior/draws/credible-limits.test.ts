import { meanBy, range } from "es-toolkit";
import { expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { expectNear } from "../../testing/statistics.js";
import { Band } from "./band.js";
import { computeCredibleLimit, computeLimitRank, computeMinDrawCount } from "./credible-limits.js";

test.each([
  [(1 - 0.95) / 2, 39],
  [(1 - 0.9) / 2, 19],
  [(1 + 0.99) / 2, 199],
  [0.9, 9],
  [0.3, 3],
  [0.5, 1],
])("a limit at probability %d needs %d draws", (probability, expected) => {
  expect(computeMinDrawCount(probability)).toBe(expected);
});

test.each([
  [0.025, 39],
  [0.025, 50],
  [0.975, 62],
  [0.3, 3],
])("the mean rank at probability %d of D = %d draws is p(D + 1)", (probability, drawCount) => {
  const meanRank = meanBy(range(1000), (i) => computeLimitRank(probability, drawCount, (i + 0.5) / 1000));
  expectNear(meanRank, probability * (drawCount + 1), 1e-3);
});

test("the rank stays within the draws when the probability has a rounding error", () => {
  expect(computeLimitRank((1 - 0.9) / 2, 19, 0)).toBe(1);
  expect(computeLimitRank(0.975, 39, 1 - 2 ** -53)).toBe(39);
});

test("a limit from too few draws throws", () => {
  expect(() => computeLimitRank(0.025, 38, 0.5)).toThrow("needs at least 39 draws, got 38");
});

test("a credible limit is an order statistic in numeric order", () => {
  expect(computeCredibleLimit([100, Infinity, 9, 20], 0.6, 0.5)).toBe(100);
});

test.each([
  [10_000, 2, 5, 0],
  [10_039, 2, 5, 1e-3],
  [10_039, 0.1, 1000, 0.13],
  [10_039, 1000, 0.2, 0.13],
])(
  "the band of %d Beta(%d, %d) values is their order statistics, to a relative error of %d",
  (count, a, b, tolerance) => {
    const variates = new Variates(stream("band"));
    const values = Float64Array.from({ length: count }, () => variates.beta(a, b));
    const band = new Band(0.5);
    for (const value of values) band.addCurve(Float64Array.of(value));
    const { lower, upper } = band.computeLimits(0.9);
    values.sort();
    const tailRank = Math.round(0.05 * (count + 1));
    for (const [actual, expected] of [
      [lower[0], values[tailRank - 1]],
      [upper[0], values[count - tailRank]],
    ])
      expectNear(actual, expected, tolerance * Math.min(expected, 1 - expected));
  },
);
