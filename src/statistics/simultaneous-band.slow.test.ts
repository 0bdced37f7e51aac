import { mean, sampleStandardDeviation } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { normalCdf } from "../numerics/special.js";
import { CRITICAL_Z } from "../testing/statistics.js";
import { getCountBand, getOrderStatisticBand } from "./simultaneous-band.js";

// Each trial draws and sorts a whole sample, which the bands' own simulations never do.

const TRIAL_COUNT = Number(process.env.PLIM_TRIALS ?? 2000);
/** Covers the error of the trials, and that of the 5000 simulations behind the critical value. */
const TOLERANCE = CRITICAL_Z * Math.sqrt(0.95 * 0.05 * (1 / TRIAL_COUNT + 1 / 5000));

function measureCoverage(label: string, isCovered: (variates: Variates) => boolean): number {
  const variates = new Variates(stream("band coverage", label));
  const coverage = Array.from({ length: TRIAL_COUNT }, () => isCovered(variates)).filter(Boolean).length / TRIAL_COUNT;
  if (process.env.PLIM_TRIALS) console.log(`${label}: ${(100 * coverage).toFixed(1)}%`);
  return coverage;
}

function isInsideBand(sample: Float64Array, isFitted: boolean): boolean {
  const { ranks, lower, upper } = getOrderStatisticBand(sample.length, isFitted);
  const values = Array.from(sample.sort());
  const [location, scale] = isFitted ? [mean(values), sampleStandardDeviation(values)] : [0, 1];
  return ranks.every((rank, k) => {
    const probability = normalCdf((values[rank - 1] - location) / scale);
    return probability >= lower[k] && probability <= upper[k];
  });
}

describe("the band of the order statistics", () => {
  test.each([1, 5, 20, 200, 1600])("covers %i values of a known distribution at the nominal rate", (size) => {
    const coverage = measureCoverage(`known ${size}`, ({ normal }) =>
      isInsideBand(Float64Array.from({ length: size }, normal), false),
    );
    expect(Math.abs(coverage - 0.95)).toBeLessThan(TOLERANCE);
  });

  test.each([4, 20, 200, 1600])("covers %i normal values with a fitted mean and SD at the nominal rate", (size) => {
    const coverage = measureCoverage(`fitted ${size}`, ({ normal }) =>
      isInsideBand(
        Float64Array.from({ length: size }, () => 3 + 7 * normal()),
        true,
      ),
    );
    expect(Math.abs(coverage - 0.95)).toBeLessThan(TOLERANCE);
  });

  test("rejects 200 lognormal values as normal", () => {
    const coverage = measureCoverage("lognormal 200", ({ normal }) =>
      isInsideBand(
        Float64Array.from({ length: 200 }, () => Math.exp(0.5 * normal())),
        true,
      ),
    );
    expect(coverage).toBeLessThan(0.02);
  });

  test("is the exact interval for one value", () => {
    expect(getOrderStatisticBand(1, false).lower[0]).toBeCloseTo(0.025, 2);
  });
});

describe("the band of the counts", () => {
  function measureRankCoverage(size: number, rankCount: number): number {
    const probabilities = Array.from({ length: rankCount - 1 }, (_, k) => (k + 1) / rankCount);
    const { lower, upper } = getCountBand(size, probabilities);
    return measureCoverage(`${size} ranks of ${rankCount}`, ({ uniform }) => {
      const frequencies = new Array(rankCount).fill(0);
      for (let j = 0; j < size; j++) frequencies[Math.floor(rankCount * uniform())]++;
      let count = 0;
      return probabilities.every((_, k) => {
        count += frequencies[k];
        return count >= lower[k] && count <= upper[k];
      });
    });
  }

  test.each([
    [20, 5],
    [20, 100],
    [100, 2],
  ])("covers %i ranks with %i possible values at the nominal rate or above", (size, rankCount) => {
    expect(measureRankCoverage(size, rankCount)).toBeGreaterThan(0.95 - TOLERANCE);
  });

  test.each([
    [200, 20],
    [200, 100],
    [1600, 100],
  ])("covers %i ranks with %i possible values at the nominal rate", (size, rankCount) => {
    expect(Math.abs(measureRankCoverage(size, rankCount) - 0.95)).toBeLessThan(TOLERANCE);
  });
});
