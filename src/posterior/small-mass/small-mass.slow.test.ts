import { meanBy, range } from "es-toolkit";
import { expect, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { tabulateFunction } from "../../numerics/tabulate.js";
import { createEvidence } from "../../testing/posterior.js";
import {
  CRITICAL_Z,
  expectNear,
  generateBinaryData,
  summarizeValues,
  TRUE_FUNCTIONS,
} from "../../testing/statistics.js";
import { DistanceTable, L1 } from "../distance/distance-table.js";
import { UNIFORM_HEIGHTS } from "../groups.js";
import { fitDyadic, fitUniformMixture } from "../library.js";
import { createDyadicModel, createUniformModel } from "../model.js";

const MODELS = {
  "uniform mixture": { fitPosterior: fitUniformMixture, createModel: createUniformModel },
  dyadic: { fitPosterior: fitDyadic, createModel: (evidence, nu) => createDyadicModel(evidence, nu, false) },
};
const sineDistances = new DistanceTable(tabulateFunction(TRUE_FUNCTIONS.sine, 1e-6), (x) => x);

test.each([
  ["uniform mixture", { nu: { family: "poisson", mean: 6 } }],
  ["uniform mixture", { nu: { family: "geometric", mean: 5 }, heights: { a: 0.5, b: 3 } }],
  ["uniform mixture", { nu: { family: "negative-binomial", mean: 10, size: 30 } }],
  ["uniform mixture", { nu: { family: "power-law", tail: 0.5 } }],
  ["uniform mixture", { nu: { family: "log-tail" } }],
  ["uniform mixture", { nu: { family: "stretched-exponential", shape: 0.5, scale: 3 } }],
  ["uniform mixture", { nu: { family: "super-exponential", rate: 0.5 } }],
  ["uniform mixture", { nu: { family: "fixed", m: 12 } }],
  ["uniform mixture", { nu: { family: "fixed", m: 60 } }],
  ["uniform mixture", { nu: { family: "table", weights: [1, 0, 0, 2, 0, 0, 0, 0, 5] } }],
  ["dyadic", { nu: { family: "geometric", mean: 3 }, heights: { a: 2, b: 2 } }],
])("for the %s with %j, importance sampling agrees with plain Monte Carlo at a mass of 1/200", (model, options) => {
  const { fitPosterior, createModel } = MODELS[model];
  const { nu, heights = UNIFORM_HEIGHTS } = options;
  const data = generateBinaryData(300, TRUE_FUNCTIONS.sine);
  const distances = [];
  createModel(createEvidence(data, heights), nu).posterior.sampleDraws(60_000, stream("plain"), (draw) =>
    distances.push(draw.built ? sineDistances.computeDistance(draw, L1) : 1),
  );
  const hitCount = 300;
  const epsilon = distances.sort((a, b) => b - a)[hitCount];
  const posterior = fitPosterior(data, options);
  const { mean, se } = summarizeValues(
    range(10).map((seed) => posterior.logMass(TRUE_FUNCTIONS.sine, epsilon, stream(seed)).value),
  );
  expectNear(mean, Math.log(1 / 200), CRITICAL_Z * Math.hypot(se, 1 / Math.sqrt(hitCount)));
});

test.each([
  ["uniform mixture", { family: "geometric", mean: 5 }, 0.12],
  ["dyadic", { family: "geometric", mean: 3 }, 0.15],
])("for the %s under %j, the reported standard error is the standard deviation over seeds", (model, nu, epsilon) => {
  const posterior = MODELS[model].fitPosterior(generateBinaryData(2000, TRUE_FUNCTIONS.sine), { nu });
  const seedCount = 60;
  const estimates = range(seedCount).map((seed) =>
    posterior.logMass(TRUE_FUNCTIONS.sine, epsilon, stream("spread", seed)),
  );
  const { mean, sd } = summarizeValues(estimates.map(({ value }) => value));
  const reportedError = Math.sqrt(meanBy(estimates, ({ standardError }) => standardError ** 2));
  expect(mean).toBeLessThan(-20);
  expectNear(Math.log(sd / reportedError), 0, CRITICAL_Z / Math.sqrt(2 * seedCount));
});

test("logMass throws if no function that the prior allows is outside the ball", () => {
  const posterior = fitUniformMixture(generateBinaryData(20, TRUE_FUNCTIONS.sine), { nu: { family: "fixed", m: 0 } });
  expect(() => posterior.logMass(TRUE_FUNCTIONS.sine, 0.6, stream(1))).toThrow("the importance weights collapsed");
});
