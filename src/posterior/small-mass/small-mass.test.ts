import betainc from "@stdlib/math-base-special-betainc";
import { range, sum } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { logAdd, logBeta, logNormalTail, logSum } from "../../numerics/special.js";
import { sampleDraws } from "../../testing/posterior.js";
import referenceCases from "../../testing/reference/small-mass.json" with { type: "json" };
import { CRITICAL_Z, expectNear, generateBinaryData, TRUE_FUNCTIONS } from "../../testing/statistics.js";
import { fitDyadic, fitUniformMixture } from "../library.js";
import { approximateEndZoneMass } from "./end-zone.js";
import { computeMinDivergence } from "./min-divergence.js";

const REFERENCE_TRUTHS = {
  "0.5 + 0.4*sin(2*pi*x)": TRUE_FUNCTIONS.sine,
  0.3: () => 0.3,
  0.45: () => 0.45,
  "if(x < 0.375, 0.25, 0.75)": (x) => (x < 0.375 ? 0.25 : 0.75),
};

/** The reference cases take x and y alternately from Park and Miller's generator. */
function generateReferenceData(seed, n, f0) {
  let state = seed;
  const random = () => {
    state = (48271 * state) % 2147483647;
    return state / 2147483647;
  };
  const data = { x: [], y: [] };
  for (let i = 0; i < n; i++) {
    data.x.push(random());
    data.y.push(+(random() < f0(data.x[i])));
  }
  return data;
}

function expectLogMass(posterior, f0, epsilon, expected, oracleError = 0) {
  const { value, standardError } = posterior.logMass(f0, epsilon, stream("mass"));
  expect(standardError).toBeLessThanOrEqual(0.25);
  expectNear(value, expected, 0.02 + CRITICAL_Z * Math.hypot(standardError, oracleError));
}

function listMidpoints(count) {
  return range(count).map((i) => (i + 0.5) / count);
}

/** log P(|W − centre| > epsilon) for W ~ Beta(a, b), by the midpoint rule. */
function computeLogBetaOutside(a, b, centre, epsilon) {
  const cellCount = 200_000;
  const listLogTerms = (low, high) =>
    listMidpoints(high > low ? cellCount : 0).map((t) => {
      const w = low + (high - low) * t;
      return (a - 1) * Math.log(w) + (b - 1) * Math.log1p(-w) + Math.log((high - low) / cellCount);
    });
  return logSum([...listLogTerms(0, centre - epsilon), ...listLogTerms(centre + epsilon, 1)]) - logBeta(a, b);
}

// The reference values come from an independent implementation of the tilted filter. In the fourth case the end zone has
// all but 1e-6 of the mass, and the value is that zone's mass: the O(n²) recursion, integrated over the jump rate.
test.each(referenceCases)("logMass has the reference value for f0 = $f0 and n = $n", (reference) => {
  const { seed, n, f0, nu, epsilon, logMass, standardError } = reference;
  const posterior = fitUniformMixture(generateReferenceData(seed, n, REFERENCE_TRUTHS[f0]), { nu });
  expectLogMass(posterior, REFERENCE_TRUTHS[f0], epsilon, logMass, standardError);
});

describe.each([
  ["uniform mixture", fitUniformMixture],
  ["dyadic", fitDyadic],
])("with one step, the %s posterior's logMass is a Beta tail", (_, fitPosterior) => {
  test.each([
    [0.5, 3000, { a: 1, b: 1 }],
    [0.3, 20_000, { a: 1, b: 1 }],
    [0.02, 2000, { a: 0.1, b: 20 }],
    [0.8, 1000, { a: 6, b: 0.5 }],
  ])("at f0 = %d, n = %d and the heights %j", (probability, n, heights) => {
    const data = generateBinaryData(n, () => probability);
    const successes = sum(data.y);
    const expected = computeLogBetaOutside(successes + heights.a, n - successes + heights.b, probability, 0.1);
    expectLogMass(fitPosterior(data, { nu: { family: "fixed", m: 0 }, heights }), () => probability, 0.1, expected);
  });
});

test("with two dyadic cells and tied data, logMass equals a double integral", () => {
  const data = generateBinaryData(1200, () => 0.4);
  data.x = data.x.map((x) => Math.round(x * 5) / 5);
  const [left, right] = [0, 1].map((cell) => {
    const labels = data.y.filter((_, i) => +(data.x[i] >= 0.5) === cell);
    return { a: sum(labels) + 1, b: labels.length - sum(labels) + 1 };
  });
  const logTerms = listMidpoints(4000).map((w) => {
    const logLeftDensity = (left.a - 1) * Math.log(w) + (left.b - 1) * Math.log1p(-w) - logBeta(left.a, left.b);
    const minRightError = Math.max(0, 0.2 - Math.abs(w - 0.4));
    const rightTail = betainc(0.4 - minRightError, right.a, right.b) + betainc(0.6 - minRightError, right.b, right.a);
    return logLeftDensity + Math.log(rightTail / 4000);
  });
  expectLogMass(fitDyadic(data, { nu: { family: "fixed", m: 1 } }), () => 0.4, 0.1, logSum(logTerms));
});

test.each([
  ["the mass is 0", 0.6, "the mass is 0"],
  ["the mass is in the tail of unbuilt draws", 0.265, "whose distance from f0 is about 0.250"],
])("logMass throws if %s", (_, epsilon, message) => {
  const posterior = fitUniformMixture(generateBinaryData(300, TRUE_FUNCTIONS.noise), {
    nu: { family: "fixed", m: 5000 },
  });
  expect(() => posterior.logMass(TRUE_FUNCTIONS.noise, epsilon, stream(1))).toThrow(message);
});

test("logMass finds a mass of 0.01 even if Chernoff's bound is far too high", () => {
  // Most of [0, 1] has no data, which makes the bound loose.
  const { x, y } = generateBinaryData(60, TRUE_FUNCTIONS.ones);
  const data = { x: x.map((position) => (position < 0.5 ? position / 100 : 1 - position / 100)), y };
  const posterior = fitUniformMixture(data, { nu: { family: "negative-binomial", mean: 20, size: 0.1 } });
  const distances = sampleDraws(posterior, 10_000, stream("plain")).map(({ jumps, heights }) =>
    sum(heights.map((height, i) => (1 - height) * ((jumps[i] ?? 1) - (jumps[i - 1] ?? 0)))),
  );
  expectLogMass(posterior, TRUE_FUNCTIONS.ones, distances.sort((a, b) => b - a)[100], Math.log(0.01), 0.1);
});

test("the end zone's upper bound covers the counts that its distribution omits", () => {
  const getNormalApproximation = (count) => ({ mean: 0.25, deviation: 0.2 / Math.sqrt(count) });
  const posterior = { getCountDistribution: () => [{ count: 1e9, logMass: 0 }] };
  const endZone = approximateEndZoneMass(posterior, getNormalApproximation, 0.26, 1e4);
  expect(endZone.logMass).toBeLessThan(-1e6);
  // An omitted mass of e^−25 could be at 2e4 jumps, where the z-score is 7.
  expect(endZone.logUpperBound).toBeGreaterThan(-25 + logNormalTail(0.01 / getNormalApproximation(2e4).deviation));
});

const BUMP = { start: 0.3, end: 0.7, inside: 0.9, outside: 0.1 };
const bumpTruth = (x) => (x > BUMP.start && x < BUMP.end ? BUMP.inside : BUMP.outside);

/** For one step on [from, to), the log likelihood and the L¹ distance from bumpTruth of each of `heights`. */
function evaluateStepHeights({ x, y }, from, to, heights) {
  const labels = y.filter((_, i) => from <= x[i] && x[i] < to);
  const successes = sum(labels);
  const lengthInBump = Math.max(0, Math.min(to, BUMP.end) - Math.max(from, BUMP.start));
  return heights.map((w) => ({
    logLikelihood: successes * Math.log(w) + (labels.length - successes) * Math.log(1 - w),
    distance: lengthInBump * Math.abs(w - BUMP.inside) + (to - from - lengthInBump) * Math.abs(w - BUMP.outside),
  }));
}

/** log ∫ likelihood · 1{distance > epsilon} for one jump, by the midpoint rule over its position and the two heights. */
function integrateOutsideWithOneJump(data, epsilon) {
  const [heights, jumps] = [listMidpoints(500), listMidpoints(400)];
  const logTerms = jumps.map((jump) => {
    const left = evaluateStepHeights(data, 0, jump, heights).sort((a, b) => a.distance - b.distance);
    const right = evaluateStepHeights(data, jump, 1, heights).sort((a, b) => b.distance - a.distance);
    let [rightIndex, logRightSum] = [0, -Infinity];
    return logSum(
      left.map(({ logLikelihood, distance }) => {
        for (; right[rightIndex]?.distance > epsilon - distance; rightIndex++)
          logRightSum = logAdd(logRightSum, right[rightIndex].logLikelihood);
        return logLikelihood + logRightSum;
      }),
    );
  });
  return logSum(logTerms) - Math.log(jumps.length * heights.length ** 2);
}

// Two jumps fit a bump far better than one, so M = 1 is improbable at every Poisson rate.
test.each([
  { family: "fixed", m: 1 },
  { family: "table", weights: [1e-60, 1] },
])("under %j, logMass for a count that is improbable at every rate equals a triple integral", (nu) => {
  const data = generateBinaryData(400, bumpTruth);
  const posterior = fitUniformMixture(data, { nu });
  const expected = integrateOutsideWithOneJump(data, 0.36) - posterior.logEvidence;
  expect(expected).toBeLessThan(-10);
  expectLogMass(posterior, bumpTruth, 0.36, expected);
});

test("the minimum divergence for two halves equals a grid search over the distance in each", () => {
  const divergence = (f, g) => f * Math.log(f / g) + (1 - f) * Math.log((1 - f) / (1 - g));
  const minimiseAtDistance = (f, distance) =>
    Math.min(...[f - distance, f + distance].filter((g) => g > 0 && g < 1).map((g) => divergence(f, g)));
  const candidates = range(4001).map(
    (i) => (minimiseAtDistance(0.1, i / 1e4) + minimiseAtDistance(0.6, 0.4 - i / 1e4)) / 2,
  );
  expectNear(computeMinDivergence(Float64Array.of(0.1, 0.6), 0.2), Math.min(...candidates), 1e-7);
});
