import { range, sumBy } from "es-toolkit";
import { expect, test } from "vitest";
import { stream } from "../numerics/random.js";
import { computeSpec } from "../testing/planning.js";
import { holder } from "./holder.js";

test("holder equals its defining series", () => {
  const f0 = holder.make({ smoothness: 0.5, amplitude: 0.4, terms: 12 });
  const getWeight = (j) => 2 ** (-j * 0.5);
  for (const x of Array.from({ length: 100 }, stream("points"))) {
    const series = sumBy(range(12), (j) => getWeight(j) * Math.sin(2 * Math.PI * 2 ** j * x));
    expect(f0([x])).toBeCloseTo(1 / 2 + (0.4 * series) / sumBy(range(12), getWeight), 10);
  }
});

test("in a spec, holder with its defaults gives the same result as its formula", async () => {
  const computeError = async (f0) => {
    const { values } = await computeSpec({
      n: 200,
      params: { s: 0.5 },
      data: { model: "binary", f0 },
      methods: [{ method: "dyadic", nu: "log-tail", measures: "l1_error" }],
    });
    return values("l1_error")[0];
  };
  const formula = "1/2 + 0.4*sum(j, 0, 11, 2^(-j*s) * sin(2*pi*2^j*x)) / sum(j, 0, 11, 2^(-j*s))";
  expect(await computeError({ function: "holder", smoothness: "s" })).toBeCloseTo(await computeError(formula), 10);
});

test.each([0.3, 0.6])("the increments of holder scale with the exponent %d", (smoothness) => {
  const f0 = holder.make({ smoothness, amplitude: 0.4, terms: 16 });
  const points = Array.from({ length: 20_000 }, stream("points"));
  const computeIncrementNorm = (step) => Math.hypot(...points.map((x) => f0([x + step]) - f0([x])));
  expect(Math.log2(computeIncrementNorm(2 ** -6) / computeIncrementNorm(2 ** -10)) / 4).toBeCloseTo(smoothness, 1);
});
