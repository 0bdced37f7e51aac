import type { Random } from "../numerics/random.js";
import type { Evidence } from "./evidence/evidence.js";
import { computeLevelEvidence, createDyadicPosterior, createLevelPrior } from "./mixtures/dyadic.js";
import { createUniformMixture } from "./mixtures/uniform-mixture.js";
import type { ExactPosterior } from "./posterior.js";
import { getJumpPrior, type Nu } from "./priors/nu.js";
import type { Ball } from "./small-mass/ball.js";
import { ImportanceSampler } from "./small-mass/importance-sampler.js";
import { estimateLogMassOutside, type LogMass } from "./small-mass/log-mass.js";
import { createDyadicStratification, createUniformStratification, type Stratification } from "./small-mass/strata.js";

/** A posterior, with the properties of its prior that distances need. The library and the methods both use it. */
export interface StepModel {
  posterior: ExactPosterior;
  /** M times the mean length of the step that contains a given point: 2 for uniform jumps, and 1 for equal cells. */
  sizeBias: number;
  /** The log posterior mass outside a ball. */
  estimateLogMass(ball: Ball, random: Random): LogMass;
}

export function createUniformModel(evidence: Evidence, nu: Nu): StepModel {
  const prior = getJumpPrior(nu);
  return createModel(evidence, createUniformMixture(evidence, prior), createUniformStratification(prior), 2);
}

const levelEvidenceCache = new WeakMap<Evidence, number[]>();

/** With `isPriorOnJumps`, `nu` is the distribution of M. Otherwise it is that of the level. */
export function createDyadicModel(evidence: Evidence, nu: Nu, isPriorOnJumps: boolean): StepModel {
  const { groups, heights } = evidence;
  const logLevelEvidence = levelEvidenceCache.getOrInsertComputed(evidence, () =>
    computeLevelEvidence(groups, heights),
  );
  const levelPrior = createLevelPrior(getJumpPrior(nu), isPriorOnJumps);
  const posterior = createDyadicPosterior(groups, heights, logLevelEvidence, levelPrior);
  return createModel(evidence, posterior, createDyadicStratification(levelPrior), 1);
}

function createModel(
  { groups, heights, filter }: Evidence,
  posterior: ExactPosterior,
  stratification: Stratification,
  sizeBias: number,
): StepModel {
  return {
    posterior,
    sizeBias,
    estimateLogMass(ball, random) {
      const sampler = new ImportanceSampler(groups, heights, filter.workspace, ball);
      return estimateLogMassOutside(posterior, stratification, sampler, random);
    },
  };
}
