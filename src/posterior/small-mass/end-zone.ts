import type { Variates } from "../../numerics/random.js";
import { findMaximum, logAdd, logNormalTail, logSum, pow } from "../../numerics/special.js";
import { getBuildLimit } from "../draws/steps.js";
import { type ExactPosterior, LOG_OMITTED_FRACTION } from "../posterior.js";
import type { NormalApproximation } from "./ball.js";
import { createZeroTilt, type ImportanceSampler } from "./importance-sampler.js";
import type { Stratification } from "./strata.js";

/** The maximum error in the normal approximation's mean at the build limit. It decreases as the square of the count. */
const MAX_MEAN_ERROR = 2e-3;

/** The log of the posterior mass that is outside the ball and has M ≥ threshold, with its lower and upper bounds. */
export interface EndZoneMass {
  threshold: number;
  logMass: number;
  logLowerBound: number;
  logUpperBound: number;
}

/**
 * Usually all draws above some count are outside the ball, and their mass is an exact tail mass. Otherwise the zone starts
 * above the build limit, and its mass comes from the normal approximation.
 */
export function computeEndZoneMass(
  posterior: ExactPosterior,
  stratification: Stratification,
  sampler: ImportanceSampler,
  getNormalApproximation: NormalApproximation,
  variates: Variates,
): EndZoneMass {
  const { epsilon } = sampler.ball;
  const buildLimit = getBuildLimit(sampler.groups.n);
  // The distance of a draw with m jumps has a standard deviation below 1 / (2√m), so this margin is six of them.
  const isFarOutside = (count: number, distance: number): boolean => distance - 3 / Math.sqrt(count) > epsilon;
  const isLimitFarOutside = [buildLimit, Infinity].every((count) =>
    isFarOutside(count, getNormalApproximation(count).mean - MAX_MEAN_ERROR),
  );
  if (!isLimitFarOutside) return approximateEndZoneMass(posterior, getNormalApproximation, epsilon, buildLimit);

  // Halve the count until one draw with about that many jumps is not far outside.
  let threshold = buildLimit;
  for (let count = buildLimit / 8, isOutside = true; isOutside; count /= 2) {
    sampler.sampleDraws(createZeroTilt(stratification.createCuts(count)), 1, variates, (draw) => {
      isOutside = isFarOutside(draw.count, draw.computeDistance());
      if (isOutside) threshold = draw.count;
    });
  }
  const logMass = logSum(posterior.getCountDistribution(threshold).map((node) => node.logMass));
  return { threshold, logMass, logLowerBound: logMass, logUpperBound: logMass };
}

/** The mass above the build limit, for an `epsilon` that is near or above the typical distance of those draws. */
export function approximateEndZoneMass(
  posterior: ExactPosterior,
  getNormalApproximation: NormalApproximation,
  epsilon: number,
  buildLimit: number,
): EndZoneMass {
  /** log P(distance > epsilon), with the approximation's errors in the direction `errorSign`. Skewness shifts a z-score by about z² / √m. */
  const computeLogTail = (count: number, errorSign: -1 | 0 | 1): number => {
    const { mean, deviation } = getNormalApproximation(Math.min(count, 1e300));
    const score = (epsilon - mean - errorSign * MAX_MEAN_ERROR * pow(buildLimit / count, 2)) / deviation;
    return logNormalTail(score - errorSign * Math.abs(score) * Math.min(0.5, Math.abs(score) / Math.sqrt(count)));
  };
  const countDistribution = posterior.getCountDistribution(buildLimit + 1);
  const computeLogMassOutside = (errorSign: -1 | 0 | 1): number =>
    logSum(countDistribution.map(({ count, logMass }) => logMass + computeLogTail(count, errorSign)));
  // The counts that the distribution omits may be the ones whose draws are outside the ball.
  const logOmittedMass = logSum(countDistribution.map(({ logMass }) => logMass)) + LOG_OMITTED_FRACTION;
  const logMaxTail = findMaximum(
    Array.from({ length: 100 }, (_, doublings) => computeLogTail(buildLimit * pow(2, doublings), 1)),
  );
  return {
    threshold: buildLimit + 1,
    logMass: computeLogMassOutside(0),
    logLowerBound: computeLogMassOutside(-1),
    logUpperBound: logAdd(computeLogMassOutside(1), logOmittedMass + logMaxTail),
  };
}
