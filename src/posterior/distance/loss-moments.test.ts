import { describe, test } from "vitest";
import { logBeta } from "../../numerics/special.js";
import { expectNear } from "../../testing/statistics.js";
import { createLossMomentFunction } from "./loss-moments.js";

describe.each([0.001, 0.1, 0.5, 0.99])("at p = %d, the p-th root of the mean loss", (p) => {
  const computeRoot = (heights, truth) => createLossMomentFunction(heights, p)(truth).mean ** (1 / p);

  test.each([0, 1e-4, 0.3, 1])("has its closed form for uniform heights at f0 = %d", (truth) => {
    const expected = (truth ** (p + 1) + (1 - truth) ** (p + 1)) / (p + 1);
    expectNear(computeRoot({ a: 1, b: 1 }, truth), expected ** (1 / p), 1e-9);
  });

  test.each([
    [0.1, 0.1],
    [0.1, 20],
    [20, 20],
  ])("is that of a moment of Beta(%d, %d) at f0 = 0", (a, b) => {
    const expected = Math.exp((logBeta(a + p, b) - logBeta(a, b)) / p);
    expectNear(computeRoot({ a, b }, 0) / expected, 1, 1e-4);
  });
});
