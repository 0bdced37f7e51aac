import * as fc from "fast-check";
import { expect, test } from "vitest";
import { expectFrequencies, expectMean, expectNear } from "../testing/statistics.js";
import { computeEffectiveSampleSize } from "./effective-size.js";
import { getGaussRule } from "./gauss.js";
import { stream, Variates } from "./random.js";
import { PairSorter } from "./sort.js";
import { logBeta, logGamma, logPoisson } from "./special.js";

test.each([
  [8, 1, 1],
  [64, 0.1, 0.1],
  [256, 100, 0.1],
  [40, 100, 100],
  [1152, 1, 1],
])("a Gauss rule of %d nodes for Beta(%d, %d) integrates polynomials up to its degree exactly", (size, a, b) => {
  const { nodes, complements, weights } = getGaussRule(size, a, b);
  for (const [nodePower, complementPower] of [
    [0, 0],
    [2 * size - 1, 0],
    [0, 2 * size - 1],
    [size >> 2, 3],
    [Math.min(size, 400), Math.min(size - 1, 400)],
  ]) {
    const integral = weights.reduce(
      (total, weight, k) => total + weight * nodes[k] ** nodePower * complements[k] ** complementPower,
      0,
    );
    expectNear(Math.log(integral), logBeta(nodePower + a, complementPower + b) - logBeta(a, b), 1e-10);
  }
});

test("PairSorter sorts any finite doubles stably", async () =>
  await fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.integer({ min: 0, max: 3 })), {
        maxLength: 600,
        size: "max",
      }),
      (keys) => {
        const sorter = new PairSorter(keys.length);
        sorter.keys.set(keys);
        sorter.values.set([...keys.keys()]);
        sorter.sort(keys.length);
        expect([...sorter.values]).toEqual([...keys.keys()].sort((i, j) => keys[i] - keys[j]));
      },
    ),
    { seed: 1 },
  ));

test.each([
  [1, 1e-9],
  [40, 41],
  [500, 300],
])("logPoisson(%d, %d) equals the direct formula", (count, mean) => {
  expectNear(logPoisson(count, mean), count * Math.log(mean) - mean - logGamma(count + 1), 1e-11);
});

test("logPoisson equals the normal limit at a count of 1e14", () => {
  expectNear(logPoisson(1e14, 1e14 + 1e7), -0.5 - Math.log(2 * Math.PI * 1e14) / 2, 1e-7);
});

test.each([0.3, 4])("positivePoisson(%d) has the zero-truncated Poisson distribution", (mean) => {
  const variates = new Variates(stream("variates"));
  const counts = new Array(30).fill(0);
  for (let i = 0; i < 20_000; i++) counts[variates.positivePoisson(mean) - 1]++;
  const probabilities = counts.map((_, i) => Math.exp(logPoisson(i + 1, mean)) / -Math.expm1(-mean));
  expectFrequencies(counts, probabilities);
});

test.each([
  [0.2, 3],
  [5, 1],
])("beta(%d, %d) has the second moment of its distribution", (a, b) => {
  const variates = new Variates(stream("variates"));
  const squares = Array.from({ length: 20_000 }, () => variates.beta(a, b) ** 2);
  expectMean(squares, (a * (a + 1)) / ((a + b) * (a + b + 1)));
});

test("the effective sample size of an AR(1) process is n(1 − ρ)/(1 + ρ)", () => {
  const { normal } = new Variates(stream("chain"));
  let state = 0;
  const trace = new Float64Array(200_000).map(() => (state = 0.8 * state + normal()));
  expectNear(computeEffectiveSampleSize(trace) / (200_000 / 9), 1, 0.12);
});

test("the effective sample size of a constant trace is 1", () => {
  expect(computeEffectiveSampleSize(new Float64Array(50))).toBe(1);
});

test("a stream does not depend on the order of its key's properties, or on undefined ones", () => {
  expect(stream({ a: 1, b: [2, { d: 1, c: undefined }] })()).toBe(stream({ b: [2, { d: 1 }], a: 1 })());
});

test("keys with similar text give different streams", () => {
  const keys = [[1], [11], ["1"], [1, 1]];
  expect(new Set(keys.map((key) => stream(...key)())).size).toBe(keys.length);
});
