import { range } from "es-toolkit";
import { describe, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { Band } from "../../posterior/draws/band.js";
import { createHeightPosterior } from "../../testing/known-values/closed-forms.js";
import { computeSpec } from "../../testing/planning.js";
import { expectMean } from "../../testing/statistics.js";

// A truth drawn from the prior is exchangeable with the posterior draws, so a credible limit covers at its nominal rate.

const NU = { family: "poisson", mean: 5 };
const NO_JUMPS = { family: "fixed", m: 0 };

/** The values of one measure, by replication, with a truth drawn from the prior `nu`. */
async function simulateMeasure(replications, measure, settings) {
  const { values } = await computeSpec({
    replications,
    n: 20,
    data: { model: "binary", f0: { prior: settings.nu } },
    methods: [{ measures: measure, ...settings }],
  });
  return values(measure);
}

describe.each([
  { method: "uniform-mixture", nu: NU, replications: 3000 },
  { method: "metropolis", nu: NU, steps: 10_000, burn_in: 500, replications: 800 },
  // The two priors agree only where there are no jumps.
  { method: "dyadic", nu: NO_JUMPS, replications: 3000 },
])("$method", ({ replications, ...settings }) => {
  test.each([39, 50, 200])("the 0.95 band of %d draws has nominal coverage", async (draws) => {
    expectMean(await simulateMeasure(replications, "band_coverage", { ...settings, draws }), 0.95);
  });

  test("the 0.8 interval at a point has nominal coverage", async () => {
    const pointSettings = { ...settings, draws: 20, at: 0.47, credibility: 0.8 };
    expectMean(await simulateMeasure(replications, "point_coverage", pointSettings), 0.8);
  });
});

test.each([3, 4])("the 0.5 band of %d draws has nominal coverage", async (draws) => {
  const settings = { method: "uniform-mixture", nu: NU, credibility: 0.5, draws };
  expectMean(await simulateMeasure(3000, "band_coverage", settings), 0.5);
});

test.each([19, 50, 200])("the ball of radius l1_radius_95 from %d draws has a mean mass of 0.95", async (draws) => {
  const { values, sample } = await computeSpec({
    replications: 2000,
    n: 20,
    data: { model: "binary", f0: 0.4 },
    methods: [{ method: "uniform-mixture", nu: NO_JUMPS, draws, measures: "l1_radius_95" }],
  });
  const masses = values("l1_radius_95").map(
    (radius, i) => 1 - createHeightPosterior(sample(i + 1)).outside(0.4, radius),
  );
  expectMean(masses, 0.95);
});

test.each([9, 50])("jumps_quantile from %d draws has a mean posterior probability of 0.9", async (draws) => {
  // One point leaves M with its geometric prior, and so large a mean makes ties negligible.
  const mean = 1e7;
  const { values } = await computeSpec({
    replications: 2000,
    n: 1,
    data: { model: "binary", f0: 0.5 },
    methods: [{ method: "uniform-mixture", nu: { family: "geometric", mean }, draws, measures: "jumps_quantile" }],
  });
  expectMean(
    values("jumps_quantile").map((count) => -Math.expm1(-count / mean)),
    0.9,
  );
});

test("a binned band has nominal coverage where the posterior density is unbounded at 0", () => {
  const [a, b] = [0.1, 1000];
  const { cdf } = createHeightPosterior({ y: [] }, { a, b });
  const coverages = range(200).map((seed) => {
    const variates = new Variates(stream("binned band", seed));
    const band = new Band(variates.uniform());
    for (let i = 0; i < 12_000; i++) band.addCurve(Float64Array.of(variates.beta(a, b)));
    const { lower, upper } = band.computeLimits(0.95);
    return cdf(upper[0]) - cdf(lower[0]);
  });
  expectMean(coverages, 0.95);
});
