import { logPoisson, logSubtract, logSum } from "../../numerics/special.js";
import { AccuracyError } from "../../util/errors.js";
import type { CountWindow } from "./count-window.js";
import type { Evidence } from "./evidence.js";
import type { RateSeries } from "./integrand.js";

/** A direct sum of the terms above a threshold has at least this many terms. */
const MIN_UPPER_TERMS = 40;
/** A direct sum uses the layered filter up to this count. */
const MAX_LAYERS = 128;
const MAX_THRESHOLD = Number.MAX_SAFE_INTEGER / 2;
/** Above this threshold and the saturation rate, Z_m is constant, so a tail mass is proportional to ν's tail. */
const ASYMPTOTIC_THRESHOLD = 1e12;

/** log Σ Poisson(m; λ) · Z_m over m < threshold (lower) and over m ≥ threshold (upper), as functions of the rate λ. */
export interface SplitEvidence {
  /** The rate that centres the posterior of M on the threshold. */
  centreRate: number;
  getLogLower(rate: number): number;
  getLogUpper(rate: number): number;
}

export function isAsymptoticThreshold(evidence: Evidence, threshold: number): boolean {
  return threshold > Math.max(ASYMPTOTIC_THRESHOLD, evidence.saturationRate);
}

/** Up to n, an unrefined lattice resolves a threshold, and its passes are shared between priors and thresholds. */
export function needsRefinedMap(evidence: Evidence, threshold: number): boolean {
  return threshold > Math.max(256, evidence.groups.n);
}

/** The series for a part of Z*_λ that is split at `threshold`. The threshold of the whole of Z*_λ is 0. */
export function createRateSeries(
  { groups, getLogUpperBound, saturationRate }: Evidence,
  getLogValue: (rate: number) => number,
  threshold: number,
): RateSeries {
  return {
    getLogValue,
    getLogUpperBound,
    smoothRate: groups.count,
    saturationRate: Math.max(saturationRate, 100 * threshold),
  };
}

/** Splits Z*_λ at a count. Both parts have a small relative error at every λ. */
export function splitEvidence(evidence: Evidence, threshold: number): SplitEvidence {
  if (threshold > MAX_THRESHOLD)
    throw new AccuracyError(
      `a zone's threshold must be at most 2^52 jumps, so that counts are exact, but is ${threshold}`,
    );
  const window = evidence.getWindow(evidence.getCountBound(threshold).rate);
  const isAccurate = window.isAccurateAt(threshold - 1) && window.isAccurateAt(threshold);
  return isAccurate ? splitByTilting(evidence, window, threshold) : splitByDirectSums(evidence, window, threshold);
}

/**
 * One window serves every λ. Tilting from its rate to λ shrinks its errors on the smaller side of the threshold, and the
 * larger side is Z*_λ minus the smaller.
 */
function splitByTilting(evidence: Evidence, window: CountWindow, threshold: number): SplitEvidence {
  const centreRate = window.rate;
  const computeLogTail = (rate: number, m: number, side: -1 | 1): number => {
    const logTilt = rate > centreRate / 2 ? Math.log1p((rate - centreRate) / centreRate) : Math.log(rate / centreRate);
    return (
      Math.log(window.computeTiltedTail(m, side, side * logTilt)) + window.getLogUpperBound(m) + logPoisson(m, rate)
    );
  };
  const computeLogLower = (rate: number): number => computeLogTail(rate, threshold - 1, -1);
  const computeLogUpper = (rate: number): number => computeLogTail(rate, threshold, 1);
  return {
    centreRate,
    getLogLower: (rate) =>
      rate >= centreRate ? computeLogLower(rate) : computeLogComplement(evidence, rate, computeLogUpper(rate)),
    getLogUpper: (rate) =>
      rate < centreRate ? computeLogUpper(rate) : computeLogComplement(evidence, rate, computeLogLower(rate)),
  };
}

/** The fallback for a window whose Fourier sum cancels at the threshold. */
function splitByDirectSums(evidence: Evidence, window: CountWindow, threshold: number): SplitEvidence {
  const centreRate = window.rate;
  const getLogCountEvidence = (m: number): number =>
    m <= MAX_LAYERS ? evidence.layers.computeLogEvidence(m) : evidence.getLogCountEvidence(m);
  const sumTerms = (rate: number, from: number, to: number): number =>
    logSum(Array.from({ length: to - from }, (_, i) => getLogCountEvidence(from + i) + logPoisson(from + i, rate)));
  const end = Math.max(window.first + window.size, threshold + MIN_UPPER_TERMS);
  return {
    centreRate,
    getLogLower: (rate) => sumTerms(rate, 0, threshold),
    getLogUpper: (rate) =>
      rate < centreRate
        ? sumTerms(rate, threshold, end)
        : computeLogComplement(evidence, rate, sumTerms(rate, 0, threshold)),
  };
}

/** log(Z*_rate − e^logPart) */
function computeLogComplement(evidence: Evidence, rate: number, logPart: number): number {
  return logSubtract(evidence.getLogRateEvidence(rate), logPart);
}
