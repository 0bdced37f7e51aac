import { range, sum, sumBy } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream } from "../../numerics/random.js";
import { tabulateFunction } from "../../numerics/tabulate.js";
import { enumerateCountEvidence } from "../../testing/enumeration.js";
import { createEvenlySpacedData, listCountEvidence, listEvidenceTerms } from "../../testing/even-spacing-oracle.js";
import { createEvidence } from "../../testing/posterior.js";
import { computeQuadraticLogEvidence } from "../../testing/quadratic-evidence-oracle.js";
import {
  CRITICAL_Z,
  evaluateStepFunction,
  expectFrequencies,
  expectMean,
  expectNear,
  generateBinaryData,
  summarizeValues,
  TRUE_FUNCTIONS,
} from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { DistanceTable, L1 } from "../distance/distance-table.js";
import { fitDyadic, fitUniformMixture } from "../library.js";
import { getJumpPrior } from "../priors/nu.js";
import { createUniformMixture } from "./uniform-mixture.js";

const toNu = (survival) => ({ family: "formula", survival });
const createPosterior = (evidence, nu) => createUniformMixture(evidence, getJumpPrior(nu));

function collectDraws(posterior, drawCount, summarise) {
  const values = [];
  posterior.sampleDraws(drawCount, stream("draws"), (draw) => values.push(summarise(draw)));
  return values;
}

/** Formulas that are none of the families, each with the same function in JavaScript. */
const FORMULAS = {
  "(m + 1)^(-1/4) / log(m + 3)": (m) => (m + 1) ** -0.25 / Math.log(m + 3),
  "1 / log(log(m + 20))": (m) => 1 / Math.log(Math.log(m + 20)),
  "(4 + sin(3 * log(m + 1))) / (m + 1)": (m) => (4 + Math.sin(3 * Math.log(m + 1))) / (m + 1),
  "1 / (1 + (m / 20)^2)": (m) => 1 / (1 + (m / 20) ** 2),
  "exp(-(m / 30)^2)": (m) => Math.exp(-((m / 30) ** 2)),
  "exp(-(m / 2000)^1.5)": (m) => Math.exp(-((m / 2000) ** 1.5)),
  "exp(-exp(m / 10))": (m) => Math.exp(-Math.exp(m / 10)),
  "2^-floor(m / 2)": (m) => 2 ** -Math.floor(m / 2),
  "max(0, 1 - m / 50)": (m) => Math.max(0, 1 - m / 50),
  "max(0, 1 - m / 6000)^2.5": (m) => Math.max(0, 1 - m / 6000) ** 2.5,
  "if(m <= 3000, (m + 1)^-0.25, 0)": (m) => (m <= 3000 ? (m + 1) ** -0.25 : 0),
  "1 / (m + 1) + (m < 20)": (m) => 1 / (m + 1) + (m < 20),
  "1 / (m + 1 - (m == 230))": (m) => 1 / (m + 1 - (m === 230)),
  "min(1, 150 / m)": (m) => Math.min(1, 150 / m),
  "min((m + 1)^-0.25, 500 / m)": (m) => Math.min((m + 1) ** -0.25, 500 / m),
  "(m + 1)^-0.5 + 0.001 * (m < 4321)": (m) => (m + 1) ** -0.5 + 0.001 * (m < 4321),
  "1 / (m + 1) + 0.01 * logistic((8000 - m) / 400)": (m) => 1 / (m + 1) + 0.01 / (1 + Math.exp((m - 8000) / 400)),
};

const POINT_COUNT = 400;
const MEAN_INDEX = 57;
const generateLabels = (f0) => {
  const random = stream("labels");
  return range(POINT_COUNT).map((i) => +(random() < f0(i / (POINT_COUNT - 1))));
};
/** They favour few jumps, no jump or very many, none at all, about a hundred, and infinitely many. */
const LABELS = {
  sine: generateLabels(TRUE_FUNCTIONS.sine),
  noise: generateLabels(TRUE_FUNCTIONS.noise),
  constant: generateLabels(TRUE_FUNCTIONS.ones),
  square: generateLabels(TRUE_FUNCTIONS.square),
  alternating: range(POINT_COUNT).map((i) => i % 2),
};

describe.each(Object.entries(LABELS))("with %s labels", (_, labels) => {
  const data = createEvenlySpacedData(labels);
  const getEvidence = lazy(() => createEvidence(data));
  const getCountEvidence = lazy(() => listCountEvidence(labels.map((label) => [label])));
  const getCountEvidenceWithSuccess = lazy(() =>
    listCountEvidence(labels.map((label, i) => (i === MEAN_INDEX ? [label, 1] : [label]))),
  );

  describe.each(Object.entries(FORMULAS))("under %s", (survival, getSurvival) => {
    const getPosterior = lazy(() => createPosterior(getEvidence(), toNu(survival)));
    const getTerms = lazy(() => listEvidenceTerms(getCountEvidence(), getSurvival));
    const sumTerms = (from, to) => sum(getTerms().slice(from, to));
    const getExpectedMean = () => sum(listEvidenceTerms(getCountEvidenceWithSuccess(), getSurvival)) / sumTerms(0);

    test("the log evidence equals the oracle's", () => {
      expectNear(getPosterior().getLogEvidence(), Math.log(sumTerms(0)), 2e-8);
    });

    test("the mean equals the oracle's", () => {
      const [mean] = getPosterior().computeMean(Float64Array.of(data.x[MEAN_INDEX]), 1e-12);
      expectNear(mean, getExpectedMean(), 2e-8);
    });

    test.each([3, 160, 2900])("the zone from %d has the oracle's mass", (threshold) => {
      expectNear(getPosterior().getTailMass(threshold), sumTerms(threshold) / sumTerms(0), 2e-8);
    });

    // The oracle's terms underflow in a light tail.
    const thresholds = [160, 2900].filter((threshold) => getSurvival(threshold) > 1e-100);
    test.each([3, ...thresholds])("the zone from %d has the oracle's log odds", (threshold) => {
      const expected = Math.log(sumTerms(threshold)) - Math.log(sumTerms(0, threshold));
      if (Number.isFinite(expected)) expectNear(getPosterior().getTailLogOdds(threshold), expected, 1e-5);
      else expect(getPosterior().getTailLogOdds(threshold)).toBe(expected);
    });

    test("the draws have the oracle's distribution of M", () => {
      const frequencies = getTerms().map(() => 0);
      for (const count of collectDraws(getPosterior(), 1000, (draw) => draw.count))
        frequencies[Math.min(count, frequencies.length - 1)]++;
      const total = sumTerms(0);
      expectFrequencies(
        frequencies,
        getTerms().map((term) => term / total),
      );
    });
  });

  test("the draws under a bounded M have the oracle's mean", () => {
    const survival = "max(0, 1 - m / 50)";
    const [evidence, evidenceWithSuccess] = [getCountEvidence(), getCountEvidenceWithSuccess()].map((countEvidence) =>
      sum(listEvidenceTerms(countEvidence, FORMULAS[survival])),
    );
    const heights = collectDraws(createPosterior(getEvidence(), toNu(survival)), 3000, (draw) =>
      evaluateStepFunction(draw, data.x[MEAN_INDEX]),
    );
    expectMean(heights, evidenceWithSuccess / evidence);
  });
});

test.each([
  ["max(0, 1 - m / 1e6)", (m) => Math.max(0, 1 - m / 1e6)],
  ["min(1, 3e5 / m)", (m) => Math.min(1, 3e5 / m)],
  ["1 / log(m + 2) + (m <= 654321)", (m) => 1 / Math.log(m + 2) + (m <= 654321)],
])("%s has the enumerated evidence on points that are 2e-6 apart", (survival, getSurvival) => {
  const data = { x: [0.2, 0.200002, 0.9], y: [0, 1, 1] };
  const getCountEvidence = enumerateCountEvidence(data);
  // Above 1e6, Z_m changes slowly, so blocks of 100 counts share the value at their middle.
  const blocks = [...range(1e6).map((m) => [m, m + 1]), ...range(1e6, 2e7, 100).map((m) => [m, m + 100])];
  const evidence =
    sumBy(blocks, ([from, to]) => (getSurvival(from) - getSurvival(to)) * getCountEvidence((from + to - 1) / 2)) +
    getSurvival(2e7) * getCountEvidence(2e7);
  expectNear(fitUniformMixture(data, { nu: toNu(survival) }).logEvidence, Math.log(evidence / getSurvival(0)), 2e-8);
});

test.each([
  ["fewer", "min(1, 30 / m)", (m) => Math.min(1, 30 / m), () => 1],
  ["more", "max(0, 1 - m / 2000)", (m) => Math.max(0, 1 - m / 2000), (x) => Math.floor(5000 * x) % 2],
])("data that favour far %s jumps than %s allows have the evidence of its table", (_, survival, getSurvival, f0) => {
  const data = generateBinaryData(50_000, f0);
  const weights = range(2000).map((m) => getSurvival(m) - getSurvival(m + 1));
  // The data make the counts beyond the table negligible, so only its normalisation differs.
  const expected = fitUniformMixture(data, { nu: { family: "table", weights } }).logEvidence + Math.log(sum(weights));
  expectNear(fitUniformMixture(data, { nu: toNu(survival) }).logEvidence, expected, 2e-8);
});

test("a mixture of two geometric distributions has the evidence of the O(n²) recursion", () => {
  // A geometric count is Poisson given an exponential rate.
  const data = generateBinaryData(1500, (x) => 0.5 + 0.45 * Math.sin(200 * x));
  const step = 0.04;
  const logTerms = range(100).map((i) => {
    const rate = 20 * Math.exp(i * step);
    const density = (0.9 * Math.exp(-rate / 30)) / 30 + (0.1 * Math.exp(-rate / 200)) / 200;
    return Math.log(step * rate * density) + computeQuadraticLogEvidence(data, rate);
  });
  const logMax = Math.max(...logTerms);
  const expected = logMax + Math.log(sumBy(logTerms, (logTerm) => Math.exp(logTerm - logMax)));
  const { logEvidence } = fitUniformMixture(data, { nu: toNu("9 * (30/31)^m + (200/201)^m") });
  expectNear(logEvidence, expected, 2e-8);
});

describe.each([
  ["(5/6)^m", { family: "geometric", mean: 5 }],
  ["(1e6 / (1 + 1e6))^m", { family: "geometric", mean: 1e6 }],
  ["(m + 1)^(-1/4)", { family: "power-law", tail: 0.25 }],
  ["1 / (1 + log(1 + m))", { family: "log-tail" }],
  ["exp(-(m / 5)^0.3)", { family: "stretched-exponential", shape: 0.3, scale: 5 }],
  ["(m + 1)^(-m / 2)", { family: "super-exponential", rate: 0.5 }],
])("the formula %s and the family %j", (survival, family) => {
  test.each([
    [1, "noise"],
    [30, "noise"],
    [3000, "square"],
    [1e5, "noise"],
    [1e5, "sine"],
  ])("have the same log evidence at n = %d with %s labels", (n, f0) => {
    const evidence = getSharedEvidence(n, f0);
    const expected = createPosterior(evidence, family).getLogEvidence();
    expectNear(createPosterior(evidence, toNu(survival)).getLogEvidence(), expected, 2e-8);
  });

  test.each([1000, 1e6, 1e13])("have the same log odds of M ≥ %d", (threshold) => {
    const evidence = getSharedEvidence(1000, "noise");
    const expected = createPosterior(evidence, family).getTailLogOdds(threshold);
    const logOdds = createPosterior(evidence, toNu(survival)).getTailLogOdds(threshold);
    expectNear(logOdds, expected, 1e-5 + 1e-9 * Math.abs(expected));
  });

  test.each(["direct", "from-jumps"])("have the same dyadic evidence with the level %s", (level) => {
    const data = generateBinaryData(1e4, TRUE_FUNCTIONS.noise);
    const expected = fitDyadic(data, { nu: family, level }).logEvidence;
    expectNear(fitDyadic(data, { nu: toNu(survival), level }).logEvidence, expected, 1e-8);
  });

  test("have the same distribution of M in the draws, up to infinite counts", () => {
    const evidence = getSharedEvidence(100, "noise");
    const thresholds = [0, 1, 2, 5, 20, 100, 300, 1000, 5000, 1e4, 1e5, 1e6, 3e6, 1e13, 1e17, 1e25, 1e60, 1e300];
    const expected = createPosterior(evidence, family);
    const tailMasses = [...thresholds.map((threshold) => expected.getTailMass(threshold)), 0];
    const frequencies = thresholds.map(() => 0);
    for (const count of collectDraws(createPosterior(evidence, toNu(survival)), 10_000, (draw) => draw.count))
      frequencies[thresholds.findLastIndex((threshold) => count >= threshold)]++;
    expectFrequencies(
      frequencies,
      thresholds.map((_, i) => tailMasses[i] - tailMasses[i + 1]),
    );
  });
});

const sharedEvidence = new Map();

function getSharedEvidence(n, f0) {
  return sharedEvidence.getOrInsertComputed(`${n} ${f0}`, () =>
    createEvidence(generateBinaryData(n, TRUE_FUNCTIONS[f0])),
  );
}

test("a formula keeps the far tail when two points are 1e-200 apart", () => {
  const data = { x: [0, 1e-200, 0.5], y: [0, 1, 1] };
  const expected = fitUniformMixture(data, { nu: { family: "log-tail" } }).logEvidence;
  expectNear(fitUniformMixture(data, { nu: toNu("1 / (1 + log(1 + m))") }).logEvidence, expected, 2e-8);
});

test.each(["(m + 1)^(-1/4) / log(m + 3)", "1 / (1 + (m / 20)^2)", "max(0, 1 - m / 50)", "exp(-(m / 30)^2)"])(
  "under %s, importance sampling agrees with plain Monte Carlo at a mass of 1/200",
  (survival) => {
    const data = generateBinaryData(300, TRUE_FUNCTIONS.sine);
    const table = new DistanceTable(tabulateFunction(TRUE_FUNCTIONS.sine, 1e-6), (x) => x);
    const distances = collectDraws(createPosterior(createEvidence(data), toNu(survival)), 40_000, (draw) =>
      draw.built ? table.computeDistance(draw, L1) : 1,
    );
    const hitCount = 200;
    const epsilon = distances.sort((a, b) => b - a)[hitCount];
    const posterior = fitUniformMixture(data, { nu: toNu(survival) });
    const { mean, se } = summarizeValues(
      range(10).map((seed) => posterior.logMass(TRUE_FUNCTIONS.sine, epsilon, stream(seed)).value),
    );
    expectNear(mean, Math.log(1 / 200), CRITICAL_Z * Math.hypot(se, 1 / Math.sqrt(hitCount)));
  },
);

test.each([
  ["in the tilted draws", () => 0.3],
  ["in the end zone", () => 0.45],
])("a very small mass %s is that of the family", (_, f0) => {
  const data = generateBinaryData(2000, f0);
  const [actual, expected] = [toNu("1 / (m + 1)"), { family: "power-law", tail: 1 }].map((nu) =>
    fitUniformMixture(data, { nu }).logMass(f0, 0.1, stream(nu.family)),
  );
  expectNear(
    actual.value,
    expected.value,
    1e-5 + CRITICAL_Z * Math.hypot(actual.standardError, expected.standardError),
  );
});
