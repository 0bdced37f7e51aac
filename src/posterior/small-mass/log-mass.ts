import { createCategoricalSampler, type Random, Variates } from "../../numerics/random.js";
import { logAdd, logSum, pow } from "../../numerics/special.js";
import { AccuracyError } from "../../util/errors.js";
import { lazy } from "../../util/memo.js";
import { countOutcomes } from "../draws/mixture-sampler.js";
import type { ExactPosterior } from "../posterior.js";
import type { Ball } from "./ball.js";
import { ALL_GAPS_CUT } from "./cut-priors.js";
import { computeEndZoneMass } from "./end-zone.js";
import type { ImportanceSampler } from "./importance-sampler.js";
import { computeLogChernoffExcess, createExactStratum, type Stratification, type Stratum } from "./strata.js";

// The posterior mass outside an L¹ ball, however small. See docs/algorithms.md, "Very small masses".

export const MAX_TILTED_POINTS = 1_000_000;
/** The target and the maximum standard error of the log mass. */
const TARGET_STANDARD_ERROR = 0.18;
const MAX_STANDARD_ERROR = 0.25;
/** The sizes of two pilot samples of untilted draws: one before importance sampling, and one if that fails. */
const PILOT_DRAWS = { initial: 200, fallback: 10_000 };
/** Plain Monte Carlo is used if at least this many pilot draws are outside the ball. */
const MIN_PILOT_HITS = 10;
const MIN_DRAWS = 500;
/** Importance sampling stops at this multiple of the predicted sample size. */
const MAX_SAMPLE_SIZE_FACTOR = 12;
/** An estimate this far below the strata's approximate log evidence shows that the draws missed the mass. */
const MAX_LOG_SHORTFALL = 5;

export interface LogMass {
  value: number;
  standardError: number;
}

/** The mass outside the ball, as a part that is known without sampling plus the strata for the rest. */
interface SamplingPlan {
  strata: Stratum[];
  logKnownMass: number;
  /** More expensive strata for the same part of the prior, if there are any. They are used if `strata` miss the mass. */
  getFallbackStrata(): Stratum[] | undefined;
}

export function estimateLogMassOutside(
  posterior: ExactPosterior,
  stratification: Stratification,
  sampler: ImportanceSampler,
  random: Random,
): LogMass {
  const { ball } = sampler;
  const variates = new Variates(random);
  const estimate =
    tryPlainMonteCarlo(posterior, ball, PILOT_DRAWS.initial, variates) ??
    tryStratifiedEstimate(posterior, stratification, sampler, variates) ??
    tryPlainMonteCarlo(posterior, ball, PILOT_DRAWS.fallback, variates);
  if (!estimate)
    throw new AccuracyError(
      `the importance weights collapsed, so the log mass outside the ball of radius epsilon = ${ball.epsilon} ` +
        `cannot be estimated with a standard error of at most ${MAX_STANDARD_ERROR}`,
    );
  return estimate;
}

/** Returns undefined if the pilot has too few hits. The estimate excludes the pilot, which would bias it. */
function tryPlainMonteCarlo(
  posterior: ExactPosterior,
  ball: Ball,
  pilotDraws: number,
  variates: Variates,
): LogMass | undefined {
  const countHits = (drawCount: number): number => {
    let hits = 0;
    posterior.sampleDraws(drawCount, variates.uniform, (draw) => {
      if (ball.computeDistance(draw, variates) > ball.epsilon) hits++;
    });
    return hits;
  };
  const pilotHits = countHits(pilotDraws);
  if (pilotHits < MIN_PILOT_HITS) return undefined;
  const batchSize = Math.max(MIN_DRAWS, Math.ceil((100 * pilotDraws) / pilotHits));
  let [drawCount, hits] = [0, 0];
  for (; hits * TARGET_STANDARD_ERROR * TARGET_STANDARD_ERROR < 1; drawCount += batchSize) hits += countHits(batchSize);
  // One extra miss keeps the standard error positive when every draw is outside.
  return { value: Math.log(hits / drawCount), standardError: Math.sqrt((drawCount - hits + 1) / drawCount / hits) };
}

/** Handles the draws with very many jumps separately, and samples the others. Returns undefined if the weights collapse. */
function tryStratifiedEstimate(
  posterior: ExactPosterior,
  stratification: Stratification,
  sampler: ImportanceSampler,
  variates: Variates,
): LogMass | undefined {
  const { ball } = sampler;
  if (ball.epsilon >= computeMaxDistance(ball))
    throw new AccuracyError(`no step function is further than epsilon = ${ball.epsilon} from f0, so the mass is 0`);

  /** The strata for M < threshold, and `extraStrata`. */
  const createPlan = (threshold: number, logKnownMass: number, extraStrata: Stratum[]): SamplingPlan => {
    const logKnownEvidence = logKnownMass + posterior.getLogEvidence();
    return {
      strata: [...stratification.createStrata(sampler, threshold, logKnownEvidence), ...extraStrata],
      logKnownMass,
      getFallbackStrata: lazy(() =>
        stratification.createCountStrata?.(sampler, threshold, logKnownEvidence)?.concat(extraStrata),
      ),
    };
  };
  if ("minAtomGap" in ball.limit) {
    const { threshold, logPriorMass } = stratification.findSeparatingTail(ball.limit.minAtomGap);
    const tailStrata = logPriorMass > -Infinity ? [createExactStratum(sampler, ALL_GAPS_CUT, logPriorMass)] : [];
    return tryImportanceSampling(createPlan(threshold, -Infinity, tailStrata), posterior, sampler, variates);
  }

  const { getNormalApproximation } = ball.limit;
  const endZone = computeEndZoneMass(posterior, stratification, sampler, getNormalApproximation, variates);
  const checkEndZoneError = (logTotalMass: number): void => {
    const relativeError =
      Math.exp(endZone.logUpperBound - logTotalMass) - Math.exp(endZone.logLowerBound - logTotalMass);
    if (!(relativeError <= TARGET_STANDARD_ERROR) && endZone.logUpperBound > -Infinity)
      throw new AccuracyError(
        `the mass may lie in the tail of draws too large to build, whose distance from f0 is about ` +
          `${getNormalApproximation(Infinity).mean.toFixed(3)}; choose an epsilon further from that than ${ball.epsilon}`,
      );
  };
  const plan = createPlan(endZone.threshold, endZone.logMass, []);
  // Fail before sampling if the end zone's error is too large even for an optimistic total.
  checkEndZoneError(
    logAdd(endZone.logMass, sumLogApproximations(plan.strata) - posterior.getLogEvidence() + MAX_LOG_SHORTFALL),
  );
  const estimate = tryImportanceSampling(plan, posterior, sampler, variates);
  if (estimate) checkEndZoneError(estimate.value);
  return estimate;
}

function sumLogApproximations(strata: Stratum[]): number {
  return logSum(strata.map(({ logApproximation }) => logApproximation));
}

/** ∫ max(f₀, 1 − f₀): the largest distance from f₀ of any function into [0, 1]. */
function computeMaxDistance(ball: Ball): number {
  const pointCount = 4096;
  let total = 0;
  for (let i = 0; i < pointCount; i++)
    total += 0.5 + Math.abs(ball.getQuantilePoint((i + 0.5) / pointCount).truth - 0.5);
  return total / pointCount;
}

/** The number of draws that should reach the target standard error, if the strata hold `sampledFraction` of the mass. */
function predictSampleSize(strata: Stratum[], probabilities: number[], sampledFraction: number): number {
  const relativeVariance = strata.reduce(
    (total, { tilt, drawsPerValidCount }, i) =>
      total + probabilities[i] * drawsPerValidCount * Math.exp(computeLogChernoffExcess(tilt)),
    0,
  );
  const sampleSize = (0.8 * relativeVariance * sampledFraction) / (TARGET_STANDARD_ERROR * TARGET_STANDARD_ERROR);
  return Math.max(MIN_DRAWS, Math.ceil(sampleSize));
}

/** Samples from a mixture of the strata in growing batches, until the total with the known mass is precise enough. */
function tryImportanceSampling(
  { strata, logKnownMass, getFallbackStrata }: SamplingPlan,
  posterior: ExactPosterior,
  sampler: ImportanceSampler,
  variates: Variates,
): LogMass | undefined {
  const logApproximation = sumLogApproximations(strata);
  if (logApproximation === -Infinity) return { value: logKnownMass, standardError: 0 };
  const probabilities = strata.map((stratum) => Math.exp(stratum.logApproximation - logApproximation));
  const sampleStratumIndex = createCategoricalSampler(probabilities);
  // The weights are relative to the strata's approximate mass, so they are of order 1.
  const logWeightScale = logApproximation - posterior.getLogEvidence();
  const sampledFraction = Math.exp(logWeightScale - logAdd(logWeightScale, logKnownMass));
  const predictedSize = predictSampleSize(strata, probabilities, sampledFraction);
  const maxDraws = MAX_SAMPLE_SIZE_FACTOR * predictedSize;

  let [drawCount, weightSum, squaredWeightSum] = [0, 0, 0];
  let batchSize = sampledFraction < 1e-4 ? 20 : predictedSize;
  for (;;) {
    for (const [index, count] of countOutcomes(batchSize, () => sampleStratumIndex(variates.uniform))) {
      const stratum = strata[index];
      sampler.sampleDraws(stratum.tilt, count, variates, (draw) => {
        const weight = Math.exp(draw.logWeight + stratum.logPriorRatio(draw.count) - stratum.logApproximation);
        if (weight < 1e-30 || draw.computeDistance() <= sampler.ball.epsilon) return;
        weightSum += weight;
        squaredWeightSum += weight * weight;
      });
    }
    drawCount += batchSize;

    const value = logAdd(logKnownMass, logWeightScale + Math.log(weightSum / drawCount));
    const meanWeightError = Math.sqrt(Math.max(0, squaredWeightSum - (weightSum * weightSum) / drawCount)) / drawCount;
    const standardError = meanWeightError * Math.exp(logWeightScale - value);
    const hasFoundMass = value > logWeightScale - MAX_LOG_SHORTFALL;
    const isLastBatch = drawCount >= maxDraws;
    if (hasFoundMass && standardError <= (isLastBatch ? MAX_STANDARD_ERROR : TARGET_STANDARD_ERROR))
      return { value, standardError };

    const fallbackStrata = isLastBatch || !hasFoundMass ? getFallbackStrata() : undefined;
    if (fallbackStrata) {
      const fallbackPlan = { strata: fallbackStrata, logKnownMass, getFallbackStrata: () => undefined };
      return tryImportanceSampling(fallbackPlan, posterior, sampler, variates);
    }
    if (isLastBatch) return undefined;
    const requiredGrowth = hasFoundMass ? 1.3 * pow(standardError / TARGET_STANDARD_ERROR, 2) : Infinity;
    batchSize = Math.min(maxDraws - drawCount, Math.ceil(drawCount * (Math.min(3, requiredGrowth) - 1)));
  }
}
