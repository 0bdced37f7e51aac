import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { normalQuantile } from "../numerics/special.js";
import { expectClose } from "../testing/close.js";
import { expectNear } from "../testing/statistics.js";
import { fitLognormalTail } from "./lognormal-tail.js";

const SAMPLE = [0.1, 0.2, 0.4, 0.5, 0.8, 1, 1.2, 1.5, 2, 3];

test("the limit agrees with numerical maximum likelihood and integration in R", () => {
  // optimize() over σ of the censored log-likelihood, then integrate() of the tail at the limit of σ.
  expectClose(fitLognormalTail(SAMPLE)(0.05), 2.49362768, 5);
});

test("the limit approaches the mean of a lognormal distribution in a large sample", () => {
  const quantiles = range(100_000).map((i) => Math.exp(2 * normalQuantile((i + 0.5) / 100_000) - 2));
  expectNear(fitLognormalTail(quantiles)(0.01), 1.03, 0.03);
});

test.each([1e-200, 1e200])("the limit is proportional to a scale of %d", (scale) => {
  expectClose(fitLognormalTail(SAMPLE.map((value) => scale * value))(0.05) / scale, fitLognormalTail(SAMPLE)(0.05));
});

test("negative values move the origin to the minimum", () => {
  const fromZero = [0, ...SAMPLE];
  expectClose(fitLognormalTail(fromZero.map((value) => value - 1))(0.05), fitLognormalTail(fromZero)(0.05) - 1);
});

test("the limit is finite for values that span 100 orders of magnitude", () => {
  expect(fitLognormalTail([1e-100, 1e-80, 1e-60, 1])(0.001)).toBeLessThan(Infinity);
});

test.each([[[0, 0, 0, 0]], [[0, 0, 0, 2]], [[3]]])("%j has no tail to fit", (values) => {
  expect(fitLognormalTail(values)).toBeUndefined();
});
