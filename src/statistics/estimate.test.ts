import { mean, range, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { normalQuantile } from "../numerics/special.js";
import { expectClose } from "../testing/close.js";
import { expectNear } from "../testing/statistics.js";
import { estimateMean, estimateMedian, NO_INTERVAL } from "./estimate.js";

const computeMean = (values, info) => estimateMean(Float64Array.from(values), info);
const computeMedian = (values, info) => estimateMedian(Float64Array.from(values), info);
const listQuantiles = (count, quantile) => range(count).map((i) => quantile((i + 0.5) / count));

describe.each([
  ["mean", computeMean],
  ["median", computeMedian],
])("a %s", (_, computeEstimate) => {
  test.each([
    [[], Number.NaN],
    [[Number.NaN], Number.NaN],
    [[4], 4],
  ])("of %j has no standard error and no interval", (values, value) => {
    expect(computeEstimate(values)).toMatchObject({ value, se: Number.NaN });
    expect(computeEstimate(values).getInterval(0.05)).toEqual(NO_INTERVAL);
  });
});

describe("a mean", () => {
  test("ignores NaN", () => {
    const expected = { value: 3, se: Math.sqrt(7 / 3), used: 3, distributionFree: false, intervalWarning: undefined };
    expectClose(computeMean([1, 2, Number.NaN, 6]), expected);
  });

  test("has influence values whose squares sum to its variance", () => {
    const expected = [-2, -1, 0, 3].map((deviation) => deviation / Math.sqrt(6));
    expectClose(computeMean([1, 2, Number.NaN, 6]).getInfluence(), expected);
  });

  test.each([1e-200, 1e200])("has its standard error at a scale of %d", (scale) => {
    expectClose(computeMean([3 * scale, 0, 0]).se / scale, 1);
  });

  test.each([0.1, 0])("of values that all equal %d is exact", (value) => {
    expect(computeMean([value, value, value])).toMatchObject({ value, se: 0 });
  });

  test.each([0.1, 0])("of values that all equal %d warns that they have no spread", (value) => {
    expect(computeMean([value, value, value]).intervalWarning).toBe("no spread");
  });

  test.each([
    [5e-11, "no spread"],
    [2e-10, undefined],
  ])("of 1000 ± %d has the diagnostic %s", (deviation, expected) => {
    const estimate = computeMean(range(100).map((j) => 1000 + (j % 2 ? deviation : -deviation)));
    expect(estimate.intervalWarning).toBe(expected);
    expect(Number.isNaN(estimate.getInterval(0.05)[0])).toBe(expected !== undefined);
  });
});

describe("the interval of a mean without bounds", () => {
  const random = stream("estimates");
  const computeStandardizedMargins = (sampleSize) => {
    const { value, se, getInterval } = computeMean(range(sampleSize).map(() => -Math.log(1 - random())));
    return getInterval(0.05).map((limit) => Math.abs(limit - value) / se);
  };

  test("contains Student's interval", () => {
    expect(Math.min(...computeStandardizedMargins(30))).toBeGreaterThan(2.045);
  });

  test("is wider on the side of the long tail", () => {
    const [below, above] = computeStandardizedMargins(30);
    expect(above).toBeGreaterThan(below);
  });

  test("contains Student's interval for two values", () => {
    expect(computeMean([1, 3]).getInterval(0.05)[1]).toBeGreaterThan(2 + 12.7);
  });

  test("converges to Student's interval", () => {
    for (const margin of computeStandardizedMargins(100_000)) expectNear(margin, 1.96, 0.03);
  });

  test.each([
    ["a long right tail", range(12).map((j) => 1.4 ** j)],
    ["a long left tail", range(12).map((j) => -(j ** 1.5))],
    ["no skewness", range(12).map((j) => j % 2)],
  ])("is the documented skewness adjustment plus the tail margins, with %s", (_, values) => {
    const deviations = values.map((value) => value - mean(values));
    const sumPowers = (power) => sumBy(deviations, (deviation) => deviation ** power);
    const skewness = sumPowers(3) / sumPowers(2) ** 1.5;
    const skewnessError = Math.sqrt(sumPowers(6) / sumPowers(2) ** 3);
    const estimate = computeMean(values, { roundingError: 0.001 });
    // qt(1 − alpha / 2, 11) and qnorm(1 − alpha / 2) in R.
    for (const [alpha, t, z] of [
      [0.05, 2.200985160091639, 1.959963984540054],
      [0.01, 3.10580651553928, 2.5758293035489],
    ]) {
      const computeLimit = (side) => {
        const γ = side * skewness + (2 + 10 / 12) * skewnessError;
        const criticalValue = t * Math.min(Math.exp((γ * t) / 3), Math.exp(z / 2)) + γ / 6;
        return mean(values) + side * (criticalValue * Math.sqrt(sumPowers(2) / (12 * 11)) + 0.001);
      };
      const [below, above] = estimate.getTailMargins(alpha);
      expectClose(estimate.getInterval(alpha), [computeLimit(-1) - below, computeLimit(1) + above]);
    }
  });

  // The lowest 80% of a lognormal distribution with σ = 2 and mean 1.
  const withoutTail = listQuantiles(10, (p) => Math.exp(2 * normalQuantile(0.8 * p) - 2));

  test("contains a lognormal mean although the sample has no tail value", () => {
    const { getInterval, getTailMargins } = computeMean(withoutTail);
    expect(getInterval(0.01)[1]).toBeGreaterThan(1);
    expect(getInterval(0.01)[1] - getTailMargins(0.01)[1]).toBeLessThan(1);
  });

  test("is mirrored for negated values", () => {
    const [lower, upper] = computeMean(withoutTail).getInterval(0.01);
    expectClose(computeMean(withoutTail.map((value) => -value)).getInterval(0.01), [-upper, -lower]);
  });

  test.each([2, 3, 10, 31])("has no tail margin for %d values with a relative spread of 1e-6", (sampleSize) => {
    const values = listQuantiles(sampleSize, (p) => 1 + 1e-6 * normalQuantile(p));
    expect(computeMean(values).getTailMargins(0.01)).toEqual([0, 0]);
  });
});

describe("the variance of a mean", () => {
  const sumSquares = (values) => sumBy(values, (value) => (value - mean(values)) ** 2);

  describe.each([
    [4, 1],
    [9, 2],
    [10, 3],
    [25, 5],
    [100, 6],
  ])("of %d values", (sampleSize, extremeCount) => {
    const body = range(sampleSize - extremeCount).map((j) => Math.sin(j));
    const isConcentrated = (values) => computeMean(values).intervalWarning === "concentrated spread";

    test(`is concentrated if ${extremeCount} of them have over 98% of it`, () => {
      const outcomes = range(1, 60).map((i) => {
        const values = [...body, ...range(extremeCount).map((k) => 3 * 1.05 ** i * (1 + k / 10))];
        const expected = sumSquares(body) < 0.02 * sumSquares(values);
        expect(isConcentrated(values)).toBe(expected);
        expect(isConcentrated(values.toReversed())).toBe(expected);
        return expected;
      });
      expect(new Set(outcomes).size).toBe(2);
    });

    if (sampleSize > 4)
      test(`is not concentrated if ${extremeCount + 1} share it`, () => {
        expect(isConcentrated([...body.slice(1), ...range(extremeCount + 1).map((k) => (-1) ** k * 1e3)])).toBe(false);
      });
  });
});

describe("the mark of an unreliable mean", () => {
  test.each([
    ["Cauchy values", true, listQuantiles(1000, (p) => Math.tan(Math.PI * (p - 0.5)))],
    ["one value that is most of the sum", true, [0, 0, 0, 0, 0, 0, 0, 5]],
    ["one count that differs from the rest", false, [4, 4, 4, 4, 4, 4, 4, 5]],
    ["squared normal values", false, listQuantiles(100, (p) => normalQuantile(p) ** 2)],
  ])("for %s is %s", (_, expected, values) => {
    expect(computeMean(values).unreliable).toBe(expected);
  });

  test("comes with no interval if the tail shows an infinite mean", () => {
    // The largest 9 values are equal, so that the variance is not concentrated in 6.
    const values = listQuantiles(1000, (p) => Math.max(p, 0.009) ** -3);
    expect(computeMean(values)).toMatchObject({ unreliable: true, intervalWarning: "infinite mean" });
  });
});

describe("a mean with bounds", () => {
  test("has an interval from one value", () => {
    expectClose(computeMean([1], { bounds: [0, 1] }).getInterval(0.05), [0.025, 1]);
  });

  test("has no interval from an empty sample", () => {
    expect(computeMean([], { bounds: [0, 1] }).getInterval(0.05)).toEqual(NO_INTERVAL);
  });

  test("has its interval truncated if only one bound is finite", () => {
    const values = [0.1, 0.2, 0.9, 0.4];
    const [lower, upper] = computeMean(values).getInterval(0.05);
    expect(computeMean(values, { bounds: [0, Infinity] }).getInterval(0.05)).toEqual([0, upper]);
    expect(computeMean(values, { bounds: [-Infinity, 1] }).getInterval(0.05)).toEqual([lower, 1]);
  });

  test("has Clopper and Pearson's interval on the scale of its bounds, ignoring NaN", () => {
    const estimate = computeMean([5, 5, 5, ...new Array(7).fill(2), Number.NaN], { bounds: [2, 5] });
    expect(estimate.distributionFree).toBe(true);
    expectClose(estimate.getInterval(0.05), [2 + 3 * 0.06673951, 2 + 3 * 0.65245285], 6);
  });
});

describe("a median", () => {
  const squares = [...range(1, 21).map((j) => j * j), Number.NaN];
  // qnorm(1 − pbinom(5, 20, 0.5)) in R.
  const se = (15 ** 2 - 6 ** 2) / (2 * 2.039607190239354);

  test.each([
    [20, [6, 15]],
    [6, [1, 6]],
    [5, NO_INTERVAL],
  ])("of %d ranks has the 95 percent limits %j", (sampleSize, expected) => {
    expect(computeMedian(range(sampleSize).map((i) => sampleSize - i)).getInterval(0.05)).toEqual(expected);
  });

  test("has its interval widened by the rounding error", () => {
    expect(computeMedian(squares, { roundingError: 0.5 }).getInterval(0.01)).toEqual([4 ** 2 - 0.5, 17 ** 2 + 0.5]);
  });

  test("has the standard error that the width of its interval implies", () => {
    const expected = { value: 110.5, se, used: 20, distributionFree: true, roundingError: 0.5 + 110.5e-13 };
    expectClose(computeMedian(squares, { roundingError: 0.5 }), expected, 12);
    // qnorm(3 / 4), for the range of two values.
    expectClose(computeMedian([1, 2]).se, 1 / (2 * 0.6744897501960817));
  });

  test("has equal influence from each value that differs from it", () => {
    expectClose(computeMedian(squares).getInfluence(), [
      ...range(20).map((j) => (j < 10 ? -se : se) / Math.sqrt(20)),
      0,
    ]);
    // qnorm(7 / 8), for the range of three values.
    const seOfThree = 6 / (2 * 1.150349380376008);
    expectClose(computeMedian([7, 1, 2]).getInfluence(), [seOfThree / Math.SQRT2, -seOfThree / Math.SQRT2, 0]);
    expectClose(computeMedian([3, 3, 3]).getInfluence(), [0, 0, 0]);
  });
});
