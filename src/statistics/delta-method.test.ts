import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { expectClose } from "../testing/close.js";
import { applyDeltaMethod, takeLogarithm } from "./delta-method.js";
import { estimateMean, NO_INTERVAL } from "./estimate.js";
import { addSelectionError } from "./selection.js";

const [first, second] = [Math.sin, Math.sqrt].map((f) => Float64Array.from(range(12), (j) => 20 + f(j)));

/** A distribution-free estimate of 10 with a standard error of 2 and the margins `below` and `above`. */
function createRankEstimate(unitInfluence, below, above) {
  return {
    value: 10,
    se: 2,
    used: 4,
    roundingError: 0,
    distributionFree: true,
    getInterval: () => [10 - below, 10 + above],
    getInfluence: () => Float64Array.from(unitInfluence, (value) => 2 * value),
  };
}
const PARALLEL = [0.5, 0.5, -0.5, -0.5];
const OPPOSITE = [-0.5, -0.5, 0.5, 0.5];
const ORTHOGONAL = [0.5, -0.5, 0.5, -0.5];

describe("a function of means", () => {
  test("that is linear has the error and the interval of the mean of that function", () => {
    const expected = estimateMean(first.map((value, j) => 3 * value - 2 * second[j]));
    const inputs = [estimateMean(first, { roundingError: 1e-12 }), estimateMean(second, { roundingError: 2e-12 })];
    const actual = applyDeltaMethod(expected.value, inputs, [3, -2]);
    expectClose(actual, { se: expected.se, used: 12, distributionFree: false });
    expectClose(actual.roundingError * 1e12, 7);
    expectClose(actual.getInterval(0.05), expected.getInterval(0.05));
  });

  describe("with unequal sample sizes", () => {
    const inputs = [estimateMean(Float64Array.of(1, 3)), estimateMean(Float64Array.of(5, 5, 2, 8))];

    test("combines the standard errors of both inputs", () => {
      expectClose(applyDeltaMethod(7, inputs, [1, 1]).se, Math.hypot(1, Math.sqrt(1.5)));
    });

    test("reports the smaller sample size", () => {
      expect(applyDeltaMethod(7, inputs, [1, 1]).used).toBe(2);
    });
  });

  test("has no interval if an input has none", () => {
    const estimate = applyDeltaMethod(1, [estimateMean(first), estimateMean(new Float64Array(12))], [1, 1]);
    expect(estimate.intervalWarning).toBe("no spread");
    expect(estimate.getInterval(0.05)).toEqual(NO_INTERVAL);
  });

  test("is unreliable if an input is", () => {
    const inputs = [estimateMean(first), { ...estimateMean(second), unreliable: true }];
    expect(applyDeltaMethod(1, inputs, [1, 1]).unreliable).toBe(true);
  });

  test("has its inputs' selection errors in quadrature", () => {
    const inputs = [estimateMean(first), estimateMean(second)];
    const withSelection = [addSelectionError(inputs[0], 3), addSelectionError(inputs[1], 2)];
    expectClose(applyDeltaMethod(1, withSelection, [1, -2]).se, Math.hypot(applyDeltaMethod(1, inputs, [1, -2]).se, 5));
  });
});

describe("an input's tail margin", () => {
  const skewed = Float64Array.from(range(12), (j) => 1.4 ** j);
  const input = estimateMean(skewed);
  const [, margin] = input.getTailMargins(0.01);

  test("moves to the lower limit if the input is subtracted", () => {
    expect(margin).toBeGreaterThan(0);
    const [lower, upper] = input.getInterval(0.01);
    expectClose(applyDeltaMethod(-2 * input.value, [input], [-2]).getInterval(0.01), [-2 * upper, -2 * lower]);
  });

  test("shrinks with the standard error in a paired difference", () => {
    const proportional = estimateMean(skewed.map((value) => 0.99 * value));
    expectClose(
      applyDeltaMethod(0, [input, proportional], [1, -1]).getTailMargins(0.01),
      [0.01 * margin, 0.01 * margin],
      8,
    );
  });

  test("becomes a log ratio under the logarithm", () => {
    const [, upper] = input.getInterval(0.01);
    expectClose(takeLogarithm(input).getTailMargins(0.01), [0, Math.log(upper / (upper - margin))]);
  });
});

describe("the logarithm of an estimate", () => {
  const estimate = estimateMean(first, { roundingError: 1e-3 });

  test("has its relative errors", () => {
    const expected = {
      value: Math.log(estimate.value),
      se: estimate.se / estimate.value,
      roundingError: 1e-3 / estimate.value,
    };
    expectClose(takeLogarithm(estimate), expected);
    expectClose(Math.hypot(...takeLogarithm(estimate).getInfluence()), expected.se);
  });

  test("has the logarithms of its limits", () => {
    expectClose(takeLogarithm(estimate).getInterval(0.05), estimate.getInterval(0.05).map(Math.log));
  });

  test("has no lower limit if the estimate's is negative", () => {
    expect(takeLogarithm(createRankEstimate(PARALLEL, 11, 1)).getInterval(0.05)[0]).toBe(-Infinity);
  });

  test("has a rounding error of its own", () => {
    expectClose(takeLogarithm(createRankEstimate(PARALLEL, 1, 1)).roundingError * 1e13, Math.log(10));
  });
});

describe("the margins of distribution-free inputs", () => {
  const reference = createRankEstimate(PARALLEL, 3, 5);

  test.each([
    ["add under a correlation of 1", PARALLEL, [1, 2], [3 + 2 * 2, 5 + 2 * 6]],
    ["add in quadrature under a correlation of 0", ORTHOGONAL, [1, 2], [5, 13]],
    ["swap sides under subtraction, and do not cancel", PARALLEL, [1, -2], [Math.hypot(3, 12), Math.hypot(5, 4)]],
    ["add under subtraction and a correlation of −1", OPPOSITE, [1, -2], [3 + 12, 5 + 4]],
    ["allow for a correlation of 0.5", [0.5, 0.5], [1, 2], [Math.sqrt(9 + 16 + 12), Math.sqrt(25 + 144 + 60)]],
  ])("%s", (_, influence, gradient, [below, above]) => {
    const estimate = applyDeltaMethod(1, [reference, createRankEstimate(influence, 2, 6)], gradient);
    expect(estimate.distributionFree).toBe(true);
    expectClose(estimate.getInterval(0.05), [1 - below, 1 + above]);
  });

  test("are combined with another input's margins and rounding error", () => {
    const parametric = { ...createRankEstimate(ORTHOGONAL, 4, 12), distributionFree: false, roundingError: 0.25 };
    expectClose(applyDeltaMethod(0, [reference, parametric], [1, 1]).getInterval(0.05), [-5.25, 13.25]);
  });

  test.each([
    [1, [-Infinity, 13]],
    [0, [-3, 5]],
  ])("with an infinite margin of weight %d give %j", (weight, expected) => {
    const inputs = [reference, createRankEstimate(ORTHOGONAL, Infinity, 12)];
    expectClose(applyDeltaMethod(0, inputs, [1, weight]).getInterval(0.05), expected);
  });

  test("give no interval for a value of NaN", () => {
    expect(applyDeltaMethod(Number.NaN, [reference], [1]).getInterval(0.05)).toEqual(NO_INTERVAL);
  });

  test("treat an input with no variance as uncorrelated", () => {
    const constant = { ...createRankEstimate([0, 0, 0, 0], 4, 12), se: 0 };
    expectClose(applyDeltaMethod(0, [reference, constant], [1, 1]).getInterval(0.05), [-5, 13]);
  });
});
