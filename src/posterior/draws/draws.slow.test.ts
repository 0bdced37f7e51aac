import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { tabulateFunction } from "../../numerics/tabulate.js";
import { createSurvivalFunction } from "../../testing/enumeration.js";
import { createEvidence, expectMeanOfDraws, sampleDraws } from "../../testing/posterior.js";
import {
  evaluateStepFunction,
  expectFrequencies,
  expectUniform,
  generateBinaryData,
  TRUE_FUNCTIONS,
} from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { DistanceTable, L1 } from "../distance/distance-table.js";
import { fitDyadic, fitUniformMixture } from "../library.js";
import { getJumpPrior } from "../priors/nu.js";
import { runMetropolis } from "./metropolis.js";

/** Asserts that the draws' counts below `countLimit` have the distribution of the library's `posterior`. */
function expectCountDistribution(draws, posterior, countLimit) {
  const frequencies = new Array(countLimit).fill(0);
  for (const { count } of draws) frequencies[count]++;
  expectFrequencies(
    frequencies,
    frequencies.map((_, m) => posterior.jumpProbability(m)),
  );
}

describe("simulation-based calibration: a truth from the prior has a uniform rank among the draws", () => {
  const DRAW_COUNT = 19;
  const sineDistances = new DistanceTable(tabulateFunction(TRUE_FUNCTIONS.sine, 1e-6), (x) => x);
  const statistics = [
    (draw) => draw.count,
    (draw) => evaluateStepFunction(draw, 0.3),
    (draw) => evaluateStepFunction(draw, 0.999),
    (draw) => sineDistances.computeDistance(draw, L1),
  ];

  function sampleTruth(isDyadic, nu, random) {
    const uniform = random();
    let count = 0;
    while (createSurvivalFunction(nu)(count + 1) > uniform) count++;
    if (isDyadic) count = 2 ** count - 1;
    const jumps = range(count)
      .map((j) => (isDyadic ? (j + 1) / (count + 1) : random()))
      .sort((a, b) => a - b);
    return { count, jumps, heights: range(count + 1).map(() => random()) };
  }

  /** The rank of `value` among `others`, with ties broken at random, scaled to [0, 1). */
  function computeRandomisedRank(value, others, random) {
    const lowerCount = others.filter((other) => other < value).length;
    const tieCount = others.filter((other) => other === value).length;
    return (lowerCount + random() * (1 + tieCount)) / (others.length + 1);
  }

  test.each([
    ["uniform mixture", { family: "poisson", mean: 4 }],
    ["uniform mixture", { family: "geometric", mean: 5 }],
    ["uniform mixture", { family: "negative-binomial", mean: 6, size: 2 }],
    ["uniform mixture", { family: "power-law", tail: 2.5 }],
    ["uniform mixture", { family: "stretched-exponential", shape: 0.6, scale: 3 }],
    ["uniform mixture", { family: "super-exponential", rate: 0.1 }],
    ["uniform mixture", { family: "table", weights: [1, 0, 2, 3] }],
    ["dyadic", { family: "table", weights: [1, 1, 1, 1, 1, 1, 1] }],
  ])("of the %s posterior under %j", (model, nu) => {
    const random = stream("calibration", nu);
    const fitPosterior = model === "dyadic" ? fitDyadic : fitUniformMixture;
    const ranks = range(500).map(() => {
      const truth = sampleTruth(model === "dyadic", nu, random);
      // Every third x is rounded, which creates ties.
      const x = range(60).map((i) => (i % 3 ? random() : Math.round(random() * 6) / 6.1));
      const y = x.map((position) => +(random() < evaluateStepFunction(truth, position)));
      const draws = sampleDraws(fitPosterior({ x, y }, { nu }), DRAW_COUNT, random);
      return statistics.map((getStatistic) =>
        computeRandomisedRank(getStatistic(truth), draws.map(getStatistic), random),
      );
    });
    for (const index of statistics.keys()) expectUniform(ranks.map((replicationRanks) => replicationRanks[index]));
  });
});

test.each([
  ["sine", 3000, { family: "power-law", tail: 0.5 }],
  ["square", 2000, { family: "log-tail" }],
  ["sine", 1000, { family: "geometric", mean: 0.05 }],
  ["noise", 100, { family: "negative-binomial", mean: 300, size: 2000 }],
])("on %s data with n = %d, the sampled M under %j has the distribution jumpProbability", (truthName, n, nu) => {
  const posterior = fitUniformMixture(generateBinaryData(n, TRUE_FUNCTIONS[truthName]), { nu });
  expectCountDistribution(sampleDraws(posterior, 20_000), posterior, 450);
});

describe.each([{ family: "power-law", tail: 0.1 }, { family: "log-tail" }])("under the heavy tail %j", (nu) => {
  const getPosterior = lazy(() => fitUniformMixture(generateBinaryData(200, TRUE_FUNCTIONS.noise), { nu }));
  const getDraws = lazy(() => sampleDraws(getPosterior(), 8000));

  test("the sampled M has the exact distribution far above the build limit", () => {
    const thresholds = [0, 1, 3, 20, 500, 2000, 4096, 8192, 20_000, 1e6];
    const toBins = (tails) => tails.map((tail, i) => tail - (tails[i + 1] ?? 0));
    const tailFrequencies = thresholds.map((threshold) => getDraws().filter(({ count }) => count >= threshold).length);
    const tailMasses = thresholds.map((threshold) => getPosterior().jumpSurvival(threshold));
    expectFrequencies(toBins(tailFrequencies), toBins(tailMasses));
  });

  test("a draw has its jumps if and only if it is within the build limit", () => {
    for (const draw of getDraws()) {
      const expected =
        draw.count <= 4096 ? { built: true, jumps: { length: draw.count } } : { built: false, jumps: null };
      expect(draw).toMatchObject(expected);
    }
  });
});

describe.each([
  { family: "geometric", mean: 3 },
  { family: "fixed", m: 3 },
])("under %j, the Metropolis chain", (nu) => {
  const data = generateBinaryData(150, TRUE_FUNCTIONS.sine);
  const exact = fitUniformMixture(data, { nu });
  /** The last states of separate chains, which are independent. */
  const getDraws = lazy(() => {
    const prior = getJumpPrior(nu);
    const evidence = createEvidence(data);
    const options = { steps: 100, burnIn: 4000, start: prior.minCount, draws: 1 };
    return range(3000).map(
      (seed) => runMetropolis(evidence, prior, options, new Variates(stream("chain", seed))).draws[0],
    );
  });

  test("has the exact distribution of M", () => {
    expectCountDistribution(getDraws(), exact, 40);
  });

  test("has the exact posterior mean", () => {
    const points = [0.001, 0.45, 0.8];
    expectMeanOfDraws(getDraws(), points, exact.mean(points));
  });
});
