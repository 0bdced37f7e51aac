import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { estimateMean } from "../statistics/estimate.js";
import { estimateQuantile } from "../statistics/quantile.js";
import { expectClose } from "../testing/close.js";
import { expectNear } from "../testing/statistics.js";
import { computeOutsideRangeProbability, detectChange, standardiseDifference } from "./two-sample-test.js";

const createEntry = (value, se, used = 10, kind = "value") => ({ kind, statistic: "mean", value, se, used });

function createActualEntry(list) {
  const values = Float64Array.from(list);
  const estimate = estimateMean(values);
  return { recorded: createEntry(estimate.value, estimate.se, estimate.used), estimate, values };
}

describe("the standardised difference", () => {
  const compareSamples = (first, second) =>
    standardiseDifference(createActualEntry(first).recorded, createActualEntry(second).recorded);

  test("equals Welch's statistic from R's t.test", () => {
    const actual = compareSamples([1, 12, 24, 37], [3, 4, 5, 6, 7, 8]);
    expectClose(actual, { size: 1.6690459207925603, df: 3.058362237973157 });
  });

  test("uses the pooled variance where that is larger", () => {
    expectClose(compareSamples([1, 2, 4, 7], [3, 8, 9, 15, 16, 20]), { size: 2.4854790640048, df: 7.1878198567042 });
  });

  test.each([
    [2, Number.NaN],
    [Number.NaN, 2],
  ])("uses the one that exists of the standard errors %d and %d", (oldSe, newSe) => {
    expectClose(standardiseDifference(createEntry(0, oldSe), createEntry(6, newSe)), { size: 3 / Math.SQRT2, df: 18 });
  });

  test.each([
    [0, 0, 0],
    [1, 0, Infinity],
    [1, Number.NaN, Infinity],
  ])("for a difference of %d and standard errors of %d is %d", (difference, se, expected) => {
    expect(standardiseDifference(createEntry(0, se), createEntry(difference, se)).size).toBe(expected);
  });
});

describe.each([true, false])("Welch's test, with the new run's values available: %s", (hasValues) => {
  const P_VALUE = 0.1919614598077427;
  const before = createActualEntry([1, 12, 24, 37]).recorded;
  const after = createActualEntry([3, 4, 5, 6, 7, 8]);

  test.each([
    [1.99, undefined],
    [2.01, "value"],
  ])("at a level of %d times its p-value gives %s", (factor, expected) => {
    expect(detectChange(before, hasValues ? after : { recorded: after.recorded }, factor * P_VALUE)).toBe(expected);
  });
});

test.each([
  [1000 + 1e-7, undefined],
  [1000 + 1e-5, "value"],
  [Number.NaN, "value"],
])("a constant of 1000 that becomes %d gives the change %s", (value, expected) => {
  expect(detectChange(createEntry(1000, 0), { recorded: createEntry(value, 0) }, 0.01)).toBe(expected);
});

describe("two equal values followed by three other equal values", () => {
  /** The largest probability that any distribution gives to this outcome. */
  const PROBABILITY = 2 * (2 / 5) ** 2 * (3 / 5) ** 3;

  test.each([
    ["integers, at a level below twice their probability", 1, 1.99, false, undefined],
    ["integers, at a level above twice their probability", 1, 2.01, false, "value"],
    ["values that cannot tie by chance", 0.5, 1, false, "value"],
    ["values with a distribution-free interval", 0.5, 1, true, undefined],
  ])("are tested if they are %s", (_, oldValue, factor, distributionFree, expected) => {
    const actual = createActualEntry([2, 2, 2]);
    const after = { ...actual, estimate: { ...actual.estimate, distributionFree } };
    expect(detectChange(createEntry(oldValue, 0, 2), after, factor * PROBABILITY)).toBe(expected);
  });

  test("do not limit the test of values that are not tied", () => {
    expect(detectChange(createEntry(100, 0.01, 2), createActualEntry([1, 2, 3]), PROBABILITY)).toBe("value");
  });
});

test.each([
  [16, 17, 3, undefined],
  [16, 17, 10, "value"],
  [0.3, 0.31, 3, "value"],
])("a constant of %d that becomes %d over %d replications gives the change %s", (oldValue, value, count, expected) => {
  const values = new Float64Array(count).fill(value);
  const after = { recorded: createEntry(value, 0, count), estimate: estimateMean(values), values };
  expect(detectChange(createEntry(oldValue, 0, count), after, 0.001)).toBe(expected);
});

describe("a function of means", () => {
  function detectChangeFrom(oldValue, kind, distributionFree) {
    const estimate = { value: 10, used: 40, distributionFree, getInterval: () => [7, 12] };
    const after = { recorded: createEntry(10, 0.01, 40, kind), estimate };
    return detectChange(createEntry(oldValue, 0.01, 10, kind), after, 0.01);
  }
  // The old run has a quarter of the replications, so its margin is doubled.
  const LOWER_THRESHOLD = 10 - Math.hypot(3, 2 * 2);
  const UPPER_THRESHOLD = 10 + Math.hypot(2, 2 * 3);

  test.each([
    [LOWER_THRESHOLD - 0.01, "value"],
    [LOWER_THRESHOLD + 0.01, undefined],
    [UPPER_THRESHOLD - 0.01, undefined],
    [UPPER_THRESHOLD + 0.01, "value"],
  ])("must lie beyond both runs' margins: an old value of %d gives the change %s", (oldValue, expected) => {
    expect(detectChangeFrom(oldValue, "contrast", false)).toBe(expected);
  });

  test.each([
    ["slope", true, undefined],
    ["crossing", true, undefined],
    ["contrast", true, "value"],
    ["slope", false, "value"],
  ])("that is a %s with distributionFree = %s gives the change %s", (kind, distributionFree, expected) => {
    expect(detectChangeFrom(0, kind, distributionFree)).toBe(expected);
  });
});

describe("the spread", () => {
  const WIDE_SPREAD = [-99, -1, 1, 99];

  /** Compares two runs of 20 replications with equal means. */
  function detectSpreadChange(oldFields, values, spread, alpha) {
    const after = { recorded: { ...createEntry(0, 1, 20), spread }, values: Float64Array.from(values) };
    return detectChange({ ...createEntry(0, 1, 20), ...oldFields }, after, alpha);
  }

  function expectThreshold(outsideCount, ...runs) {
    const probability = computeOutsideRangeProbability(outsideCount, 20, 20);
    expect(detectSpreadChange(...runs, 3.99 * probability)).toBeUndefined();
    expect(detectSpreadChange(...runs, 4.01 * probability)).toBe("spread");
  }

  test("has changed if too many new values lie outside the old range, by more than rounding", () => {
    const values = [-2.1, -2.1, 3.1, 3.1, 3.1, 3.1, -2 - 1e-9, 3 + 2e-9, ...new Array(12).fill(0)];
    expectThreshold(6, { spread: [-2, -1, 1, 3] }, values, WIDE_SPREAD);
  });

  test("has changed if old quartiles lie outside the new range", () => {
    const values = new Array(20).fill(0);
    expectThreshold(5, { spread: [-9, -1, 3, 9] }, values, [-2, 0, 0, 2]);
    expectThreshold(10, { spread: [-9, -3, 3, 9] }, values, [-2, 0, 0, 2]);
  });

  test("of an old run without a recorded range is the widest that its standard error allows", () => {
    const values = range(20).map((j) => (j % 2 ? 1 : -1) * (j < 7 ? 9.6 : 9.4));
    expectThreshold(7, { se: 0.5 }, values, WIDE_SPREAD);
    expect(detectSpreadChange({ se: 0.5, statistic: "median" }, values, WIDE_SPREAD, 0.5)).toBeUndefined();
  });

  test("of one or two old values gives little power", () => {
    expect(computeOutsideRangeProbability(5, 5, 1)).toBe(1);
    expectClose(computeOutsideRangeProbability(1, 1, 2), 2 / 3);
  });
});

test("the probability of values outside another sample's range is that of enumeration", () => {
  const orders = Array.from({ length: 2 ** 9 }, (_, bits) => bits.toString(2).padStart(9, "0")).filter(
    (order) => order.replaceAll("0", "").length === 4,
  );
  const outsideCounts = orders.map((order) => order.indexOf("1") + 8 - order.lastIndexOf("1"));
  for (let count = 0; count <= 5; count++) {
    const expected = outsideCounts.filter((outsideCount) => outsideCount >= count).length / orders.length;
    expectNear(computeOutsideRangeProbability(count, 5, 4), expected, 1e-12);
  }
});

describe("a quantile of tied values", () => {
  function observeQuantile(eventCount) {
    const estimate = estimateQuantile(
      Float64Array.from(range(1000), (i) => +(i < eventCount)),
      0.9,
    );
    return { recorded: createEntry(estimate.value, estimate.se, estimate.used), estimate };
  }

  test("may move to the adjacent value within the error of both runs", () => {
    // The counts differ by 2.4 standard errors, though the interval of the second run alone excludes 1.
    expect(detectChange(observeQuantile(101).recorded, observeQuantile(70), 0.01)).toBeUndefined();
  });

  test("has changed if the counts differ by more than that error", () => {
    expect(detectChange(observeQuantile(150).recorded, observeQuantile(40), 0.01)).toBe("value");
  });
});
