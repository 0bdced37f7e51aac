import { mean, sampleStandardDeviation } from "simple-statistics";
import { expect } from "vitest";
import { CLAIM_ALPHA } from "../metrics/claims.js";
import { normalCdf } from "../numerics/special.js";
import { ALPHA } from "../statistics/estimate.js";
import { expectRateAtMost, formatPercent, TRIAL_COUNT } from "./calibration.js";
import { CRITICAL_Z } from "./statistics.js";

// Measures the standard error and the intervals of an estimate whose true value is known.

const MAX_RATIO_ERROR = 0.15;
const MIN_COVERAGE = 0.93;
const MAX_WRONG_VERDICT_RATE = 0.02;
const EVENT_THRESHOLD = 2.053748910631823;

/** Increasing functions of a standard normal variable, with the mean and the mean square of the result. */
export const TRANSFORMS = {
  normal: { transform: (z) => 1 + z, mean: 1, meanSquare: 2 },
  exponential: { transform: (z) => -Math.log(normalCdf(-z)), mean: 1, meanSquare: 2 },
  "lognormal, σ = 1": { transform: (z) => Math.exp(z - 0.5), mean: 1, meanSquare: Math.E },
  "event of probability 0.02": {
    transform: (z) => +(z > EVENT_THRESHOLD),
    mean: 0.02,
    meanSquare: 0.02,
    info: { proportion: true },
  },
};

/**
 * Calls `drawEstimate` in each trial. `ratio` is the mean standard error over the true spread. A missing
 * interval decides nothing, so it counts as covering. A wrong verdict is a claim's interval that excludes `truth`.
 */
export function calibrateEstimate(drawEstimate, truth) {
  const trials = Array.from({ length: TRIAL_COUNT }, () => {
    const { value, se, getInterval } = drawEstimate();
    const isMissed = (alpha) => {
      const [lower, upper] = getInterval(alpha);
      return lower > truth + 1e-12 || upper < truth - 1e-12;
    };
    return {
      value,
      se,
      isMissed: isMissed(ALPHA),
      isWrong: isMissed(CLAIM_ALPHA),
      isOpen: Number.isNaN(getInterval(ALPHA)[0]),
    };
  });
  const getRate = (name) => trials.filter((trial) => trial[name]).length / TRIAL_COUNT;
  const errors = trials.map(({ se }) => se).filter((se) => !Number.isNaN(se));
  return {
    ratio: errors.length > 0 ? mean(errors) / sampleStandardDeviation(trials.map(({ value }) => value)) : Number.NaN,
    errorCount: errors.length,
    coverage: 1 - getRate("isMissed"),
    wrongRate: getRate("isWrong"),
    openRate: getRate("isOpen"),
  };
}

/**
 * Asserts the promised error rates, and returns the cell of the table that reports them. With `isConservative`, the manual
 * says that the standard error is too large, so it is only tested for being too small. With `mayOmitError`, trials
 * may have no standard error, and the ratio is tested on the others.
 */
export function expectCalibrated(
  { ratio, errorCount, coverage, wrongRate, openRate },
  label,
  { hasError = true, mayOmitError = false, isConservative = false } = {},
) {
  expectRateAtMost(1 - coverage, 1 - MIN_COVERAGE, label);
  expectRateAtMost(wrongRate, MAX_WRONG_VERDICT_RATE, label);
  if (hasError && !(mayOmitError && errorCount === 0))
    expect
      .soft(isConservative ? 1 - ratio : Math.abs(ratio - 1), label)
      .toBeLessThanOrEqual(MAX_RATIO_ERROR + CRITICAL_Z / Math.sqrt(2 * (mayOmitError ? errorCount : TRIAL_COUNT)));
  const cell = [Number.isNaN(ratio) ? "–" : ratio.toFixed(2), formatPercent(coverage), formatPercent(wrongRate)].join(
    ", ",
  );
  const errorRate = errorCount / TRIAL_COUNT;
  if (mayOmitError && errorRate > 0 && errorRate < 0.995) return `${cell} (\`mcse\` in ${formatPercent(errorRate)})`;
  return openRate > 0.005 ? `${cell} (none in ${formatPercent(openRate)})` : cell;
}
