import { mean as computeMean, median, sampleStandardDeviation } from "simple-statistics";
import { test } from "vitest";
import { stream, Variates } from "../numerics/random.js";
import { normalCdf, normalQuantile } from "../numerics/special.js";
import { estimateFromBootstrap, listUnseenExtremes } from "../statistics/bootstrap.js";
import { applyDeltaMethod } from "../statistics/delta-method.js";
import { estimateMean } from "../statistics/estimate.js";
import { estimateKolmogorovDistance } from "../statistics/kolmogorov.js";
import { estimateQuantile } from "../statistics/quantile.js";
import { drawResamples } from "../statistics/resampling.js";
import { estimateSizeAdjustedPower } from "../statistics/size-adjusted-power.js";
import { createEffectProjections, toBlockedEstimate, VarianceAnalysis } from "../statistics/variance-shares.js";
import { printTable } from "../testing/calibration.js";
import { calibrateEstimate, expectCalibrated, TRANSFORMS } from "../testing/summary-calibration.js";

// Measures the errors of quantiles, of measures of a distribution and of shares of variance: `npm run calibrate`.

const { normal } = new Variates(stream("calibration of distributions"));
const drawNormals = (length) => Float64Array.from({ length }, normal);
const correlate = (scores, correlation) =>
  scores.map((z) => correlation * z + Math.sqrt(1 - correlation * correlation) * normal());
const subtract = (first, second) => applyDeltaMethod(first.value - second.value, [first, second], [1, -1]);

/** Prints a table with a row for each of `cases`, and a column for each of `designs`. */
function calibrateTable(heading, cases, designs, calibrate) {
  const rows = Object.entries(cases).map(([name, item]) => [
    name,
    ...Object.entries(designs).map(([designName, design]) => {
      const { drawEstimate, truth, ...options } = calibrate(item, design);
      return expectCalibrated(calibrateEstimate(drawEstimate, truth), `${name}; ${designName}`, options);
    }),
  ]);
  printTable([heading, ...Object.keys(designs)], rows);
}

test("quantiles have their stated errors", () => {
  const roundNormal = (step) => ({ transform: (z) => step * Math.round(z / step), hasTies: true });
  const cases = {
    ...TRANSFORMS,
    "lognormal, σ = 2": { transform: (z) => Math.exp(2 * z) },
    "normal, rounded to 0.02": roundNormal(0.02),
    "normal, rounded to 0.05": roundNormal(0.05),
    "normal, rounded to 0.2": roundNormal(0.2),
  };
  const designs = {
    "0.05, R = 200": { probability: 0.05, count: 200 },
    "0.5, R = 30": { probability: 0.5, count: 30 },
    "0.95, R = 200": { probability: 0.95, count: 200 },
    "0.99, R = 1,000": { probability: 0.99, count: 1000 },
    "contrast of 0.9, R = 200": { probability: 0.9, count: 200, isContrast: true },
  };
  calibrateTable("values", cases, designs, ({ transform, info, hasTies }, { probability, count, isContrast }) => {
    const estimate = (scores) => estimateQuantile(scores.map(transform), probability);
    const drawEstimate = () => {
      const scores = drawNormals(count);
      return isContrast ? subtract(estimate(scores), estimate(correlate(scores, 0.9))) : estimate(scores);
    };
    return {
      drawEstimate,
      truth: isContrast ? 0 : transform(normalQuantile(probability)),
      mayOmitError: hasTies || info !== undefined,
    };
  });
}, 0);

test("size-adjusted power has its stated errors", () => {
  const cases = {
    "one-sided, shared noise": { correlation: 1, sides: 1 },
    "one-sided, independent": { correlation: 0, sides: 1 },
    "two-sided, shared noise": { correlation: 1, sides: 2 },
    "two-sided, independent": { correlation: 0, sides: 2 },
  };
  const designs = {
    "effect 0.5, R = 200": { effect: 0.5, count: 200, size: 0.05 },
    "effect 2, R = 200": { effect: 2, count: 200, size: 0.05 },
    "effect 4, R = 200": { effect: 4, count: 200, size: 0.05 },
    "effect 2, R = 1,000": { effect: 2, count: 1000, size: 0.05 },
    "the same, size 0.01": { effect: 2, count: 1000, size: 0.01 },
  };
  calibrateTable("test", cases, designs, ({ correlation, sides }, { effect, count, size }) => {
    // The test is liberal, since it takes a standard error that is half the true one.
    const getPValue = (z) => sides * normalCdf(-2 * (sides === 2 ? Math.abs(z) : z));
    const drawEstimate = () => {
      const scores = drawNormals(count);
      const pValues = correlate(scores, correlation).map((z) => getPValue(z + effect));
      return estimateSizeAdjustedPower(pValues, scores.map(getPValue), size);
    };
    const lowerCriticalValue = normalQuantile(size / sides);
    const truth = normalCdf(lowerCriticalValue + effect) + (sides - 1) * normalCdf(lowerCriticalValue - effect);
    return { drawEstimate, truth };
  });
}, 0);

test("the Kolmogorov distance has its stated errors", () => {
  const cases = {
    "standard normal": (z) => z,
    "mean 0.1": (z) => z + 0.1,
    "mean 0.5": (z) => z + 0.5,
    "sd 1.3": (z) => 1.3 * z,
    "centred exponential": (z) => TRANSFORMS.exponential.transform(z) - 1,
    "standardised event of probability 0.02": (z) =>
      (TRANSFORMS["event of probability 0.02"].transform(z) - 0.02) / 0.14,
  };
  const designs = {
    "R = 100": { count: 100 },
    "R = 1,000": { count: 1000 },
    "contrast with normal, R = 200": { count: 200, isContrast: true },
  };
  calibrateTable("z-values", cases, designs, (transform, { count, isContrast }) => {
    // The distribution function at transform(z) is Φ(z), apart from ties, which the fine grid passes through.
    let truth = 0;
    for (let z = -8; z <= 8; z += 1e-4) truth = Math.max(truth, Math.abs(normalCdf(z) - normalCdf(transform(z))));
    const drawEstimate = () => {
      const scores = drawNormals(count);
      const estimate = estimateKolmogorovDistance(scores.map(transform));
      return isContrast ? subtract(estimate, estimateKolmogorovDistance(correlate(scores, 0.5))) : estimate;
    };
    // The centred exponential's distance has two local maxima of similar height, for which the standard error is too large.
    return { drawEstimate, truth, isConservative: transform === cases["centred exponential"] };
  });
}, 0);

test("the bootstrap of a user's summary has its stated errors", () => {
  const COUNT = 200;
  const resamples = drawResamples(Array.from({ length: COUNT }, (_, i) => i));
  const bootstrap = (values, summarise) => {
    const replicates = Float64Array.from(resamples, (rows) => summarise(Array.from(rows, (row) => values[row])));
    return estimateFromBootstrap(summarise([...values]), replicates, COUNT, (alpha) =>
      listUnseenExtremes(values, alpha).map(({ row, value }) => summarise([...values.with(row, value)])),
    );
  };
  const designs = {
    mean: { summarise: computeMean, getTruth: ({ mean }) => mean },
    "standard deviation": {
      summarise: sampleStandardDeviation,
      getTruth: ({ mean, meanSquare }) => Math.sqrt(meanSquare - mean * mean),
    },
    median: { summarise: median, getTruth: ({ transform }) => transform(0) },
    "contrast of means": { summarise: computeMean, getTruth: () => 0, isContrast: true },
  };
  calibrateTable("values", TRANSFORMS, designs, (distribution, { summarise, getTruth, isContrast }) => {
    const estimate = (scores) => bootstrap(scores.map(distribution.transform), summarise);
    const drawEstimate = () => {
      const scores = drawNormals(COUNT);
      return isContrast ? subtract(estimate(scores), estimate(correlate(scores, 0.9))) : estimate(scores);
    };
    // The median of a rare event is always 0. The manual gives the shortfall for a lognormal's standard deviation.
    const isConstant = distribution.info && summarise === median;
    const isHeavyTailed = distribution === TRANSFORMS["lognormal, σ = 1"] && summarise === sampleStandardDeviation;
    return { drawEstimate, truth: getTruth(distribution), hasError: !isConstant && !isHeavyTailed };
  });
}, 0);

test("shares of variance have their stated errors", () => {
  const [COUNT, LEVEL_COUNT] = [200, 4];
  const conditions = Array.from({ length: LEVEL_COUNT * LEVEL_COUNT }, (_, i) => [
    i % LEVEL_COUNT,
    Math.floor(i / LEVEL_COUNT),
  ]);
  const factors = [0, 1].map((index) => conditions.map((levels) => levels[index]));
  const projections = createEffectProjections(factors, conditions.length);
  // The true value is a × first + b × second standard deviations, so the first share is first² / (first² + second²).
  const designs = {
    "share 0.8": { first: 0.4, second: 0.2, index: 0 },
    "share 0.8, weak effects": { first: 0.08, second: 0.04, index: 0 },
    "share 0.01": { first: 0.04, second: 0.4, index: 0 },
    "share 0": { first: 0, second: 0.4, index: 0 },
    "share 1": { first: 0.4, second: 0, index: 0 },
    "no interactions": { first: 0.4, second: 0.2, index: 2 },
  };
  calibrateTable("values", TRANSFORMS, designs, ({ transform, mean, meanSquare }, { first, second, index }) => {
    const sd = Math.sqrt(meanSquare - mean * mean);
    const drawEstimate = () => {
      const shared = drawNormals(COUNT);
      const estimates = conditions.map(([a, b]) =>
        estimateMean(correlate(shared, 0.7).map((z) => transform(z) + sd * (a * first + b * second))),
      );
      return new VarianceAnalysis(estimates.map(toBlockedEstimate)).estimateShare(projections[index]);
    };
    return { drawEstimate, truth: index === 0 ? first ** 2 / (first ** 2 + second ** 2) : 0 };
  });
}, 0);
