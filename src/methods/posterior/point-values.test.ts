import { mean, range } from "es-toolkit";
import { describe, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { fitUniformMixture } from "../../posterior/library.js";
import { createHeightPosterior } from "../../testing/known-values/closed-forms.js";
import { computeSpec } from "../../testing/planning.js";
import { CRITICAL_Z, evaluateStepFunction, expectNear, TRUE_FUNCTIONS } from "../../testing/statistics.js";

const DRAW_COUNT = 3000;
/** For a proportion of DRAW_COUNT draws. */
const TOLERANCE = (CRITICAL_Z * 0.5) / Math.sqrt(DRAW_COUNT);

test("point_mass of a function with jumps is the fraction of the library's draws that miss f0 at the point", async () => {
  const nu = { family: "geometric", mean: 6 };
  const { values, sample } = await computeSpec({
    n: 80,
    data: { model: "binary", f0: "sine" },
    methods: [{ method: "uniform-mixture", nu, draws: DRAW_COUNT, at: 0.8, epsilon: 0.08, measures: "point_mass" }],
  });
  const [posterior, random] = [fitUniformMixture(sample(1), { nu }), stream("point")];
  const errors = range(DRAW_COUNT).map(
    () => evaluateStepFunction(posterior.draw(random), 0.8) - TRUE_FUNCTIONS.sine(0.8),
  );
  expectNear(values("point_mass")[0], mean(errors.map((error) => +(Math.abs(error) > 0.08))), Math.SQRT2 * TOLERANCE);
});

// Every observation is at 0.5, so the data do not change the distribution of the jumps.
describe("with too many jumps to build, point_mass mixes the posterior of the atom's height with the prior", () => {
  const covariates = { family: "discrete", values: [0.4, 0.5, 0.6], weights: [1e-6, 1, 1e-6] };
  const PRIOR_MASS_OUTSIDE = 0.8;

  test.each([
    ["uniform-mixture", 10_000, 0.5, 1],
    ["uniform-mixture", 10_000, 0.5001, Math.exp(-1)],
    ["uniform-mixture", 10_000, 0.49995, Math.exp(-0.5)],
    ["dyadic", 13, 0.5001, 1],
    ["dyadic", 13, 0.4999, 0],
    ["dyadic", 14, 0.5001, 0],
    ["dyadic", 100, 0.5, 1],
  ])("for %s with m = %d at %d", async (method, m, at, sameStepProbability) => {
    const { values, sample } = await computeSpec({
      n: 100,
      data: { model: "binary", f0: 0.3, covariates },
      methods: [{ method, nu: { family: "fixed", m }, draws: DRAW_COUNT, at, measures: "point_mass" }],
    });
    const atomMassOutside = createHeightPosterior(sample(1)).outside(0.3, 0.1);
    const expected = sameStepProbability * atomMassOutside + (1 - sameStepProbability) * PRIOR_MASS_OUTSIDE;
    expectNear(values("point_mass")[0], expected, TOLERANCE);
  });
});

test("lp_radius at p = 1/2 is the mean of the squared integral of √|g − f0|", async () => {
  const { values, sample } = await computeSpec({
    n: 60,
    data: { model: "binary", f0: "x" },
    methods: [{ method: "dyadic", nu: { family: "fixed", m: 0 }, draws: 200, p: 0.5, measures: "lp_radius" }],
  });
  const expected = createHeightPosterior(sample(1)).expectation((w) => ((w ** 1.5 + (1 - w) ** 1.5) / 1.5) ** 2);
  // One draw's distance has a standard deviation below 0.01.
  expectNear(values("lp_radius")[0], expected, (CRITICAL_Z * 0.01) / Math.sqrt(200));
});
