import { describe, expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { applyDeltaMethod } from "./delta-method.js";
import { estimateKolmogorovDistance } from "./kolmogorov.js";
import { estimateQuantile } from "./quantile.js";
import { estimateSizeAdjustedPower } from "./size-adjusted-power.js";

const createSequence = (length) => Float64Array.from({ length }, (_, i) => i + 1);

describe("a quantile", () => {
  test("is that of R's quantile()", () => {
    expectClose(estimateQuantile(Float64Array.of(7, 1, Number.NaN, 4, 2), 0.9), { value: 6.1, used: 4 });
  });

  test("has the order statistics of the binomial distribution as its limits", () => {
    // In R, qbinom(c(0.025, 0.975), 200, 0.05) is 4 and 16, and the upper limit is the next order statistic.
    expect(estimateQuantile(createSequence(200), 0.05).getInterval(0.05)).toEqual([4, 17]);
  });

  test("has an infinite limit where too few values lie beyond it", () => {
    // 0.95^50 is 0.077, so even the minimum exceeds the quantile too often.
    expect(estimateQuantile(createSequence(50), 0.05).getInterval(0.05)[0]).toBe(-Infinity);
  });

  test("of evenly spread values has the standard error √(q (1 − q) / R) / density", () => {
    expectClose(estimateQuantile(createSequence(101), 0.2), { se: 100 * Math.sqrt(0.16 / 101) });
  });
});

describe("a quantile of tied values", () => {
  const createCounts = (tieSize) => createSequence(400).map((i) => Math.ceil(i / tieSize));

  test("has no standard error if the ties exceed the standard deviation of the count below it", () => {
    expect(estimateQuantile(createCounts(40), 0.5).se).toBeNaN();
  });

  test("keeps its interval", () => {
    expect(estimateQuantile(createCounts(40), 0.5).getInterval(0.05)).toEqual([5, 6]);
  });

  test("keeps its standard error if the ties are few", () => {
    expect(estimateQuantile(createCounts(2), 0.5).se).toBeCloseTo(5, 1);
  });

  test("keeps its standard error if the ties are outside its interval", () => {
    const censored = createSequence(101).map((value) => Math.min(value, 50));
    expectClose(estimateQuantile(censored, 0.2), { se: 100 * Math.sqrt(0.16 / 101) });
  });

  test("gives a contrast no standard error", () => {
    const sides = [40, 1].map((tieSize) => estimateQuantile(createCounts(tieSize), 0.5));
    expect(applyDeltaMethod(sides[0].value - sides[1].value, sides, [1, -1]).se).toBeNaN();
  });
});

describe("the Kolmogorov distance", () => {
  const values = Float64Array.of(-1, 0.5, Number.NaN, 2, 0.25);

  test("is that of R's ks.test()", () => {
    // The largest gap is just below 0.25: pnorm(0.25) − 1/4.
    expectClose(estimateKolmogorovDistance(values), { value: 0.3487063256829237, used: 4 });
  });

  test("has the interval of Dvoretzky, Kiefer and Wolfowitz", () => {
    const estimate = estimateKolmogorovDistance(createSequence(200).map((i) => i / 200));
    expect(estimate.value - estimate.getInterval(0.05)[0]).toBeCloseTo(1.3581015 / Math.sqrt(200), 7);
  });
});

describe("size-adjusted power", () => {
  const uniform = createSequence(1000).map((i) => (i - 0.5) / 1000);

  test("does not change if the p-values of both conditions are distorted alike", () => {
    const distort = (pValues) => pValues.map((p) => p * p * p);
    const alternative = uniform.map((p) => p / 4);
    expect(estimateSizeAdjustedPower(distort(alternative), distort(uniform), 0.05).value).toBeCloseTo(0.2, 2);
  });

  test("has the variance of an ROC point, for independent samples", () => {
    // The samples are in different replications, and the ROC curve has slope 4.
    const gap = new Float64Array(1000).fill(Number.NaN);
    const alternative = Float64Array.of(...uniform.map((p) => p / 4), ...gap);
    const { se } = estimateSizeAdjustedPower(alternative, Float64Array.of(...gap, ...uniform), 0.05);
    expect(se).toBeCloseTo(Math.sqrt((0.2 * 0.8 + 16 * 0.05 * 0.95) / 1000), 3);
  });

  test("of the null condition itself is the size, with no error", () => {
    expectClose(estimateSizeAdjustedPower(uniform, uniform, 0.05), { value: 0.05, se: 0 });
  });

  test("does not reject at a critical value that is an atom", () => {
    const discrete = uniform.map((p) => Math.ceil(10 * p) / 10);
    expect(estimateSizeAdjustedPower(discrete, discrete, 0.05).value).toBe(0);
  });
});
