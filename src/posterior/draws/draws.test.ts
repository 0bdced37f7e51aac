import { describe, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { createEvidence, expectMeanOfDraws, sampleDraws } from "../../testing/posterior.js";
import { expectFrequencies, generateBinaryData, TRUE_FUNCTIONS } from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { fitUniformMixture } from "../library.js";
import { createUniformModel } from "../model.js";

const HEIGHTS = { a: 0.5, b: 2 };

test.each([
  { family: "fixed", m: 1 },
  { family: "fixed", m: 120 },
  { family: "poisson", mean: 900 },
])("single draws under %j average to the posterior mean", (nu) => {
  const data = generateBinaryData(400, TRUE_FUNCTIONS.plateaus);
  const posterior = fitUniformMixture(data, { nu, heights: HEIGHTS });
  const points = [0.0001, 0.2, data.x[5], 0.5, 0.9999];
  expectMeanOfDraws(sampleDraws(posterior, 1500), points, posterior.mean(points));
});

describe.each([
  ["sine", 3000, { family: "geometric", mean: 5 }],
  ["plateaus", 700, { family: "super-exponential", rate: 0.2 }],
  ["rare", 2000, { family: "negative-binomial", mean: 40, size: 0.5 }],
])("on %s data with n = %d, batched draws under %j", (truthName, n, nu) => {
  const getSample = lazy(() => {
    const { x, y } = generateBinaryData(n, TRUE_FUNCTIONS[truthName]);
    // The data mix single points, ties that fit in a chunk, and ties that do not.
    const roundToGrid = (position, cellCount) => Math.round(position * cellCount) / cellCount;
    const tiedX = x.map((position, i) => {
      if (i % 8 === 0) return roundToGrid(position, 4);
      return position < 0.6 ? roundToGrid(position, n / 4) : position;
    });
    const { posterior } = createUniformModel(createEvidence({ x: tiedX, y }, HEIGHTS), nu);
    const draws = [];
    posterior.sampleDraws(30_000, stream("together"), (draw) => draws.push(draw));
    return { posterior, draws };
  });

  test("have the exact distribution of M", () => {
    const { posterior, draws } = getSample();
    const lastBin = 149;
    const frequencies = new Array(lastBin + 1).fill(0);
    for (const { count } of draws) frequencies[Math.min(lastBin, count)]++;
    const probabilities = frequencies.map((_, m) =>
      m < lastBin ? posterior.getCountProbability(m) : posterior.getTailMass(lastBin),
    );
    expectFrequencies(frequencies, probabilities);
  });

  test("average to the posterior mean", () => {
    const { posterior, draws } = getSample();
    const points = Float64Array.of(0.001, 0.3, 0.55, 0.999);
    expectMeanOfDraws(draws, points, posterior.computeMean(points, 1e-10));
  });
});
