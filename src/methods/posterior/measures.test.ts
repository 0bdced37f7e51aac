// These tests compare the posterior's measures with direct sums over the library's results, under nonuniform covariates.
import { mean, range, sum, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { fitDyadic, fitUniformMixture } from "../../posterior/library.js";
import { computeSpec } from "../../testing/planning.js";
import {
  CRITICAL_Z,
  evaluateStepFunction,
  expectNear,
  summarizeValues,
  TRUE_FUNCTIONS,
} from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";

const DRAW_COUNT = 4000;

describe("under Beta(2, 1) covariates", () => {
  const ORACLE_DRAW_COUNT = 1500;
  const EPSILON = 0.15;
  const nu = { family: "geometric", mean: 6 };
  const f0 = TRUE_FUNCTIONS.sine;
  const listQuantiles = (count) => range(count).map((i) => Math.sqrt((i + 0.5) / count));

  const getRun = lazy(async () => {
    const measures = [
      "defaults",
      "sup_radius",
      "lp_radius",
      "jumps_median",
      "band_width",
      "beginning_zone_mass",
      "middle_zone_mass",
      "relative_log_evidence",
    ];
    const { values, sample } = await computeSpec({
      n: 80,
      data: { model: "binary", f0: "sine", covariates: { family: "beta", a: 2, b: 1 } },
      methods: [{ method: "uniform-mixture", nu, draws: DRAW_COUNT, epsilon: EPSILON, measures }],
    });
    const { x, y } = sample(1);
    const posterior = fitUniformMixture({ x, y }, { nu });
    const getValue = (measure) => values(measure)[0];
    const computeJumpMass = (from, to) => sumBy(range(from, to), (m) => posterior.jumpProbability(m));
    return { x, y, posterior, getValue, computeJumpMass };
  });

  /** Returns, for each of the oracle's draws, its absolute errors on a grid. */
  const getDrawErrors = lazy(async () => {
    const { posterior } = await getRun();
    const grid = listQuantiles(1000);
    const random = stream("measures");
    const draws = range(ORACLE_DRAW_COUNT).map(() => posterior.draw(random));
    return draws.map((draw) => grid.map((x) => Math.abs(evaluateStepFunction(draw, x) - f0(x))));
  });

  /** The tolerance includes the Monte Carlo errors of both the measure and the oracle. */
  async function expectMeanOverDraws(actual, computeStatistic) {
    const oracle = summarizeValues((await getDrawErrors()).map(computeStatistic));
    expectNear(actual, oracle.mean, CRITICAL_Z * oracle.se * Math.sqrt(1 + ORACLE_DRAW_COUNT / DRAW_COUNT));
  }

  test("l1_error is the mean absolute error of the posterior mean", async () => {
    const { posterior, getValue } = await getRun();
    const grid = listQuantiles(100_000);
    const errors = Array.from(posterior.mean(grid), (value, i) => Math.abs(value - f0(grid[i])));
    expectNear(getValue("l1_error"), mean(errors), 2e-5);
  });

  test("relative_log_evidence is the log evidence minus the log likelihood of f0", async () => {
    const { x, y, posterior, getValue } = await getRun();
    const logLikelihood = sumBy(range(x.length), (i) => Math.log(y[i] ? f0(x[i]) : 1 - f0(x[i])));
    expectNear(getValue("relative_log_evidence"), posterior.logEvidence - logLikelihood, 1e-9);
  });

  test("the zone masses are sums of jump probabilities", async () => {
    const { getValue, computeJumpMass } = await getRun();
    expectNear(getValue("beginning_zone_mass"), computeJumpMass(0, 6), 1e-8);
    expectNear(getValue("middle_zone_mass"), computeJumpMass(6, 8), 1e-8);
    expectNear(getValue("end_zone_mass"), 1 - computeJumpMass(0, 8), 1e-8);
  });

  test("jumps_median is a median of the number of jumps", async () => {
    const { getValue, computeJumpMass } = await getRun();
    expect(computeJumpMass(0, getValue("jumps_median"))).toBeLessThanOrEqual(0.53);
    expect(computeJumpMass(0, getValue("jumps_median") + 1)).toBeGreaterThanOrEqual(0.47);
  });

  test.each([
    ["l1_radius", (errors) => mean(errors)],
    ["l1_mass", (errors) => +(mean(errors) > EPSILON)],
    ["lp_radius", (errors) => Math.sqrt(mean(errors.map((error) => error * error)))],
  ])("%s equals its mean over the library's draws", async (measure, computeStatistic) => {
    await expectMeanOverDraws((await getRun()).getValue(measure), computeStatistic);
  });

  test("l1_radius_95 contains 95% of the library's draws", async () => {
    const radius = (await getRun()).getValue("l1_radius_95");
    await expectMeanOverDraws(0.95, (errors) => +(mean(errors) <= radius));
  });

  test("sup_radius is at least the mean maximum error on a grid", async () => {
    // A grid misses the narrowest steps, so it gives only a lower bound.
    const gridRadius = mean((await getDrawErrors()).map((errors) => Math.max(...errors)));
    expect((await getRun()).getValue("sup_radius")).toBeGreaterThan(gridRadius - 0.02);
  });

  test("l1_exceeds indicates that l1_mass exceeds epsilon", async () => {
    const { getValue } = await getRun();
    expect(getValue("l1_exceeds")).toBe(+(getValue("l1_mass") > EPSILON));
  });
});

describe.each([
  ["uniform-mixture", { family: "poisson", mean: 4 }, fitUniformMixture],
  ["dyadic", { family: "geometric", mean: 2 }, fitDyadic],
  // These draws are too large to build. At four atoms they are distributed as draws with about 100 jumps are.
  ["uniform-mixture", { family: "poisson", mean: 1e5 }, fitUniformMixture, { family: "poisson", mean: 100 }],
])("under discrete covariates, for %s with nu %j", (method, nu, fitPosterior, oracleNu = nu) => {
  const atoms = [0, 0.25, 0.5, 1];
  const masses = [0.1, 0.2, 0.3, 0.4];
  const computeErrors = (curve) => Array.from(curve, (value, i) => Math.abs(value - (0.1 + 0.8 * atoms[i])));
  const computeExpectation = (atomValues) => sum(atomValues.map((value, i) => masses[i] * value));

  const getRun = lazy(async () => {
    const { values, sample } = await computeSpec({
      n: 100,
      data: {
        model: "binary",
        f0: "0.1 + 0.8*min(1, abs(x))",
        covariates: { family: "discrete", values: atoms, weights: masses },
      },
      methods: [{ method, nu, draws: DRAW_COUNT, measures: ["l1_radius", "sup_radius", "l1_error", "band_width"] }],
    });
    const posterior = fitPosterior(sample(1), { nu: oracleNu });
    const random = stream("atoms");
    const draws = range(DRAW_COUNT).map(() => posterior.draw(random));
    const curves = draws.filter(({ built }) => built).map((draw) => atoms.map((x) => evaluateStepFunction(draw, x)));
    return { posterior, curves, getValue: (measure) => values(measure)[0] };
  });

  test.each([
    ["l1_radius", computeExpectation],
    ["sup_radius", (errors) => Math.max(...errors)],
  ])("%s is the mean distance at the atoms", async (measure, computeNorm) => {
    const { curves, getValue } = await getRun();
    const oracle = summarizeValues(curves.map((curve) => computeNorm(computeErrors(curve))));
    expectNear(getValue(measure), oracle.mean, CRITICAL_Z * Math.SQRT2 * oracle.se);
  });

  test("l1_error is a weighted sum over the atoms", async () => {
    const { posterior, getValue } = await getRun();
    expectNear(getValue("l1_error"), computeExpectation(computeErrors(posterior.mean(atoms))), 5e-4);
  });

  test("band_width is a weighted sum over the atoms", async () => {
    const { curves, getValue } = await getRun();
    const widths = atoms.map((_, i) => {
      const sorted = curves.map((curve) => curve[i]).sort((a, b) => a - b);
      return sorted[Math.floor(0.975 * sorted.length)] - sorted[Math.floor(0.025 * sorted.length)];
    });
    expectNear(getValue("band_width"), computeExpectation(widths), 0.02);
  });
});
