import { sumBy } from "es-toolkit";
import { expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { CRITICAL_Z, expectNear } from "../testing/statistics.js";
import { computeBoundedInterval } from "./bounded.js";

const random = stream("estimates");

test.each([
  [0, 200, 0, 0.01827534],
  [3, 10, 0.06673951, 0.65245285],
])("the interval for %d successes in %d trials is that of R's binom.test", (successCount, trialCount, lower, upper) => {
  const interval = computeBoundedInterval(new Float64Array(trialCount).fill(1, 0, successCount), [0, 1], 0.05);
  expectNear(interval[0], lower, 1e-8);
  expectNear(interval[1], upper, 1e-8);
});

test.each([
  ["mostly 0", [0, 0, 0, 1e-3, 0.02, 0, 0, 0, 0, 0]],
  ["three values", [0.4, 0.5, 0.6]],
  ["one outlier", [1, ...new Array(40).fill(0.001)]],
  ["near underflow", [1e-200, 3e-190, 2e-190, 0]],
])("the limits are quantiles of simulated Dirichlet means: %s", (_, values) => {
  const drawCount = 40_000;
  const drawDirichletMean = (bound) => {
    const weights = [...values, bound].map(() => -Math.log(1 - random()));
    const weightSum = weights.reduce((sum, weight) => sum + weight);
    return [...values, bound].reduce((sum, value, i) => sum + (value * weights[i]) / weightSum, 0);
  };
  const [lower, upper] = computeBoundedInterval(Float64Array.from(values), [0, 1], 0.05);
  const measureRate = (runTrial) => Array.from({ length: drawCount }, runTrial).filter(Boolean).length / drawCount;
  // The saddlepoint approximation of the tail probability has a relative error of up to 5%.
  const tolerance = 0.025 / 20 + CRITICAL_Z * Math.sqrt(0.025 / drawCount);
  const lowerTailProbability = measureRate(() => drawDirichletMean(0) < lower);
  const upperTailProbability = measureRate(() => drawDirichletMean(1) > upper);
  expectNear(lowerTailProbability, 0.025, tolerance);
  expectNear(upperTailProbability, 0.025, tolerance);
});

/** The exact survival function of a Dirichlet mean, whose density is a B-spline with the values as knots. */
function computeSurvival(knots, x) {
  return sumBy(knots, (knot) =>
    knots.reduce((term, other) => (other === knot ? term : (term * Math.max(0, knot - x)) / (knot - other)), 1),
  );
}

test.each([[[0.3, 0.9]], [[0.1, 0.25, 0.3, 0.55, 0.6, 0.72, 0.8, 0.95]], [[0.001, 0.003, 0.02, 0.9]]])(
  "the limits for %j have 92 to 101 percent of the nominal tail probability under the exact distribution",
  (values) => {
    for (const alpha of [0.2, 0.05, 0.002]) {
      const [lower, upper] = computeBoundedInterval(Float64Array.from(values), [0, 1], alpha);
      expectNear((1 - computeSurvival([0, ...values], lower)) / (alpha / 2), 0.965, 0.045);
      expectNear(computeSurvival([...values, 1], upper) / (alpha / 2), 0.965, 0.045);
    }
  },
);

test("values that are all at the minimum have it as their lower limit", () => {
  expect(computeBoundedInterval(new Float64Array(5).fill(2), [2, 3], 0.05)[0]).toBe(2);
});
