import { expect, test } from "vitest";
import { pchisq, pnorm, pt, qchisq, qnorm, qt } from "../../numerics/distributions.js";
import { expectFrequencies, expectUniform } from "../../testing/statistics.js";
import { CallContext, runInContext } from "./call-context.js";
import { random } from "./variates.js";

const drawValues = (count, draw, key = "variates") =>
  runInContext(new CallContext(() => [key]), () => Array.from({ length: count }, draw));

test.each([
  ["uniform", [2, 5], (x) => (x - 2) / 3],
  ["normal", [1, 3], (x) => pnorm(x, 1, 3)],
  ["logNormal", [1, 0.5], (x) => pnorm(2 * (Math.log(x) - 1))],
  ["exponential", [4], (x) => 1 - Math.exp(-4 * x)],
  ["gamma", [2, 3], (x) => 1 - Math.exp(-3 * x) * (1 + 3 * x)],
  ["gamma", [0.5, 0.5], (x) => 2 * pnorm(Math.sqrt(x)) - 1],
  ["beta", [0.5, 1], Math.sqrt],
  ["chiSquared", [2], (x) => 1 - Math.exp(-x / 2)],
  ["t", [2], (x) => 0.5 + x / (2 * Math.sqrt(2 + x * x))],
  ["cauchy", [1, 2], (x) => 0.5 + Math.atan((x - 1) / 2) / Math.PI],
  ["logistic", [1, 2], (x) => 1 / (1 + Math.exp((1 - x) / 2))],
  ["weibull", [1.5, 2], (x) => 1 - Math.exp(-((x / 2) ** 1.5))],
])("random.%s(%j) has the expected distribution", (name, parameters, cdf) => {
  expectUniform(drawValues(20_000, () => cdf(random[name](...parameters))));
});

test.each([
  ["integer", () => random.integer(1, 3), [0, 1 / 3, 1 / 3, 1 / 3]],
  ["bernoulli", () => random.bernoulli(0.2), [0.8, 0.2]],
  ["binomial", () => random.binomial(3, 0.25), [27 / 64, 27 / 64, 9 / 64, 1 / 64]],
  ["poisson", () => Math.min(2, random.poisson(1)), [1 / Math.E, 1 / Math.E, 1 - 2 / Math.E]],
  ["shuffle", () => random.shuffle([0, 1, 2]).indexOf(0), [1 / 3, 1 / 3, 1 / 3]],
])("random.%s has the expected distribution", (_, draw, probabilities) => {
  const values = drawValues(20_000, draw);
  expectFrequencies(
    probabilities.map((_, i) => values.filter((value) => value === i).length),
    probabilities,
  );
});

test("a call's variates do not depend on the calls before it", () => {
  const drawSeveral = () => [random.gamma(3), random.normal(), random.binomial(500, 0.3), random.poisson(90)];
  const first = drawValues(1, drawSeveral);
  drawValues(1, () => random.gamma(3), "another");
  expect(drawValues(1, drawSeveral)).toEqual(first);
});

test("an invalid parameter is rejected", () => {
  expect(() => drawValues(1, () => random.gamma(Number.NaN))).toThrow("random.gamma needs");
});

// The expected values are from R.
test.each([
  [pnorm, [-5], 2.866515718791939e-7],
  [qnorm, [0.975, 1, 2], 4.919927969080108],
  [pt, [-30, 4.5], 1.17198714939426e-6],
  [pt, [0.01, 1e6], 0.503989355317226],
  [qt, [0.995, 7.3], 3.45103165562218],
  [pchisq, [3.2, 5], 0.330817097966757],
  [qchisq, [0.001, 1.5], 0.000178722370961769],
])("distribution function %# agrees with R", (evaluate, parameters, expected) => {
  expect(evaluate(...parameters) / expected).toBeCloseTo(1, 10);
});
