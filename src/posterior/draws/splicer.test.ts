import { range, sum } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { computeRunEvidence } from "../../testing/enumeration.js";
import { createEvidence, expectMeanOfDraws } from "../../testing/posterior.js";
import {
  expectFrequencies,
  expectMean,
  expectNear,
  generateBinaryData,
  TRUE_FUNCTIONS,
} from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { createUniformModel } from "../model.js";
import { chooseLeftJumps, computePrefixLogSeries, findLastFeasibleGap, Splicer } from "./splicer.js";
import { countJumps } from "./steps.js";

const HEIGHTS = { a: 0.5, b: 2 };

function factorial(k) {
  return k === 0 ? 1 : k * factorial(k - 1);
}

/** Every list of `length` non-negative integers with the sum `total`. */
function listCompositions(total, length) {
  if (length === 1) return [[total]];
  return range(total + 1).flatMap((first) =>
    listCompositions(total - first, length - 1).map((rest) => [first, ...rest]),
  );
}

/** The result of splicing each of `count` patterns to m jumps. A rejected pattern gives undefined. */
function sampleSplicedPatterns({ evidence, splicer, rate }, m, count, random) {
  const variates = new Variates(random);
  const patterns = [];
  evidence.getPatternSampler(rate).samplePatterns(count, m, variates, (proposal) => {
    patterns.push(splicer.splicePattern(proposal, m, variates));
  });
  return patterns;
}

describe.each([
  [2, 5],
  [4, 9],
])("on three groups, a splicer with leftJumps = %d at the rate %d", (leftJumps, rate) => {
  const labelsByGroup = [[1], [0, 0, 1], [1]];
  const positions = [0.15, 0.25, 0.8];
  const gapWidths = [0.15, 0.1, 0.55, 0.2];
  const m = 6;
  const compositions = listCompositions(m, gapWidths.length);
  const weights = compositions.map((jumpsByGap) => {
    const runs = [labelsByGroup[0]];
    for (const gap of [1, 2]) runs.push([...(jumpsByGap[gap] > 0 ? [] : runs.pop()), ...labelsByGroup[gap]]);
    const prior = jumpsByGap.reduce((product, jumps, gap) => (product * gapWidths[gap] ** jumps) / factorial(jumps), 1);
    return runs.reduce((product, labels) => product * computeRunEvidence(labels, HEIGHTS), prior);
  });
  const getSample = lazy(() => {
    const x = labelsByGroup.flatMap((labels, group) => labels.map(() => positions[group]));
    const evidence = createEvidence({ x, y: labelsByGroup.flat() }, HEIGHTS);
    const splicer = new Splicer(evidence, rate, leftJumps);
    const patterns = sampleSplicedPatterns({ evidence, splicer, rate }, m, 60_000, stream("junction", leftJumps));
    return { evidence, splicer, patterns };
  });

  test("gives the enumerated distribution of the jumps in each gap", () => {
    const frequencies = new Map(compositions.map((jumpsByGap) => [String(jumpsByGap), 0]));
    for (const pattern of getSample().patterns.filter(Boolean)) {
      const jumpsByGap = [0, 0, 0, 0];
      for (let index = 0; index < pattern.length; index += 2) jumpsByGap[pattern[index]] += pattern[index + 1];
      frequencies.set(String(jumpsByGap), frequencies.get(String(jumpsByGap)) + 1);
    }
    expect(frequencies.size).toBe(compositions.length);
    expectFrequencies(
      [...frequencies.values()],
      weights.map((weight) => weight / sum(weights)),
    );
  });

  test("accepts at the rate P(M = m) / probabilityBound", () => {
    const { evidence, splicer, patterns } = getSample();
    const countProbability = Math.exp(-rate - evidence.getLogRateEvidence(rate)) * rate ** m * sum(weights);
    expectMean(
      patterns.map((pattern) => +(pattern !== undefined)),
      countProbability / splicer.probabilityBound,
    );
  });
});

describe("on 1500 points", () => {
  const evidence = createEvidence(generateBinaryData(1500, TRUE_FUNCTIONS.plateaus), HEIGHTS);

  test("the probability of at most 8 jumps is below 1e-14 after the last feasible gap", () => {
    const [jumps, rate] = [8, 400];
    const logSeries = computePrefixLogSeries(evidence, rate);
    const lastGap = findLastFeasibleGap(jumps, evidence, rate, logSeries);
    evidence.layers.extendToLayer(jumps);
    const layers = evidence.layers.table.logTotals.slice(0, jumps + 1);
    const computeProbability = (gap) =>
      sum(layers.map((logTotals, m) => Math.exp(logTotals[gap - 1] + m * Math.log(rate) - logSeries[gap])));
    expectNear(computeProbability(1), 1, 1e-9);
    expect(lastGap).toBeLessThan(1200);
    for (let gap = lastGap + 1; gap <= 1500; gap++) expect(computeProbability(gap)).toBeLessThan(1e-14);
  });

  test("a splicer whose layers cover only a prefix accepts at the rate that Fourier inversion predicts", () => {
    const m = 150;
    const window = evidence.findWindow(m);
    const splicer = new Splicer(evidence, window.rate, 8);
    const patterns = sampleSplicedPatterns({ evidence, splicer, rate: window.rate }, m, 6000, stream("kept"));
    expect(splicer.probabilityBound).toBeLessThan(0.3);
    expectMean(
      patterns.map((pattern) => +(pattern !== undefined && countJumps(pattern) === m)),
      window.computeProbability(m) / splicer.probabilityBound,
    );
  });
});

describe("for 2000 draws on 800 points", () => {
  const evidence = createEvidence(generateBinaryData(800, TRUE_FUNCTIONS.plateaus), HEIGHTS);

  test("splicing is cheaper than plain rejection", () => {
    expect(
      chooseLeftJumps(evidence, { m: 90, drawCount: 2000, rejectionTrials: 2e4, spliceTrials: 4e4 }),
    ).toBeGreaterThan(8);
  });

  describe.each([
    ["120", { family: "fixed", m: 120 }],
    ["90 or 92", { family: "table", weights: [...new Array(90).fill(0), 1, 0, 1] }],
  ])("spliced draws with %s jumps", (_, nu) => {
    const { posterior } = createUniformModel(evidence, nu);
    const getDraws = lazy(() => {
      const draws = [];
      posterior.sampleDraws(2000, stream("spliced"), (draw) => draws.push(draw));
      return draws;
    });

    test("have the exact distribution of M", () => {
      const counts = [90, 92, 120];
      expect(getDraws().filter(({ count }) => counts.includes(count))).toHaveLength(2000);
      for (const m of counts) {
        const indicators = getDraws().map(({ count }) => +(count === m));
        expectMean(indicators, posterior.getCountProbability(m), 1e-9);
      }
    });

    test("average to the posterior mean", () => {
      const points = Float64Array.of(0.001, 0.05, 0.15, 0.25, 0.34, 0.7);
      expectMeanOfDraws(getDraws(), points, posterior.computeMean(points, 1e-10));
    });
  });
});
