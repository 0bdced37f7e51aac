import { describe, test } from "vitest";
import { tabulateFunction } from "../../numerics/tabulate.js";
import { sampleDraws } from "../../testing/posterior.js";
import { evaluateStepFunction, expectNear, TRUE_FUNCTIONS } from "../../testing/statistics.js";
import { fitUniformMixture } from "../library.js";
import { DistanceTable } from "./distance-table.js";

const CELL_COUNT = 200_000;

/** The distance by the midpoint rule in t = cdf(x), where `profile` is f₀ as a function of t. */
function computeRiemannDistance(draw, profile, cdf, { p, trim }) {
  const transformedDraw = { ...draw, jumps: draw.jumps.map(cdf) };
  const errors = Array.from({ length: CELL_COUNT }, (_, i) => {
    const t = trim + ((1 - 2 * trim) * (i + 0.5)) / CELL_COUNT;
    return Math.abs(evaluateStepFunction(transformedDraw, t) - profile(t));
  });
  if (p === Infinity) return errors.reduce((max, error) => Math.max(max, error));
  return errors.reduce((sum, error) => sum + (error ** p * (1 - 2 * trim)) / CELL_COUNT, 0) ** (1 / p);
}

describe.each([
  ["a smooth function", TRUE_FUNCTIONS.sine, (x) => x],
  ["a rough function under nonuniform X", (t) => (t < 0.37 ? 0.2 : 0.5 + 0.45 * Math.sin(90 * t)), (x) => x * x],
])("the distance to %s", (_, profile, cdf) => {
  const table = new DistanceTable(tabulateFunction(profile, 1e-6), cdf);

  test.each([
    { p: 0.1, trim: 0 },
    { p: 0.5, trim: 0.1 },
    { p: 1, trim: 0 },
    { p: 1, trim: 0.1 },
    { p: 2, trim: 0 },
    { p: 3.5, trim: 0.2 },
    { p: Infinity, trim: 0.05 },
  ])("equals a Riemann sum for p = $p and trim = $trim", (norm) => {
    const prior = fitUniformMixture({ x: [], y: [] }, { nu: { family: "geometric", mean: 6 } });
    const tolerance = norm.p === Infinity ? 2e-4 : 2e-5;
    for (const draw of sampleDraws(prior, 6))
      expectNear(table.computeDistance(draw, norm), computeRiemannDistance(draw, profile, cdf, norm), tolerance);
  });
});
