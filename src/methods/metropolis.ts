import { z } from "zod";
import { computeEffectiveSampleSize } from "../numerics/effective-size.js";
import { Variates } from "../numerics/random.js";
import { findUpperBound } from "../numerics/search.js";
import { type Chain, runMetropolis } from "../posterior/draws/metropolis.js";
import type { Evidence } from "../posterior/evidence/evidence.js";
import { UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { priorSettings } from "../posterior/library.js";
import { getJumpPrior, type JumpPrior, type Nu } from "../posterior/priors/nu.js";
import { defineMethod } from "./method.js";
import { PosteriorFit, type PosteriorSource } from "./posterior/fit.js";
import { drawsSetting, posteriorMeasureSettings, posteriorMeasures } from "./posterior/measures.js";
import { createFitPlot, plotJumpDistribution } from "./posterior/plots.js";
import { createEvidenceCache } from "./posterior/sources.js";
import { validateBinaryData, validatePosteriorMeasures } from "./posterior/validation.js";

/** `unmixed` flags a chain with a lower effective sample size, or with a higher possible mass in an unvisited mode. */
const MIN_EFFECTIVE_DRAWS = 100;
const MAX_MISSED_MASS = 0.01;
/** The limit on the jumps in all kept draws together, which are held in memory. */
const MAX_STORED_JUMPS = 1e8;

interface ChainSource extends PosteriorSource {
  chain: Chain;
  prior: JumpPrior;
  evidence: Evidence;
}

function createChainSource(chain: Chain, prior: JumpPrior, evidence: Evidence): ChainSource {
  const { draws, countTrace } = chain;
  return {
    heights: evidence.heights,
    sizeBias: 2,
    visitDraws: (_, visit) => draws.forEach(visit),
    computeMean: (points) => computeChainMean(chain, points),
    getTailMass: (threshold) => countTrace.filter((count) => count >= threshold).length / countTrace.length,
    chain,
    prior,
    evidence,
  };
}

/** The mean of the draws at sorted points, from a difference array. */
function computeChainMean({ draws }: Chain, points: Float64Array): Float64Array {
  const differences = new Float64Array(points.length + 1);
  for (const { jumps, heights } of draws) {
    differences[0] += heights[0];
    for (const [i, jump] of jumps.entries()) differences[findUpperBound(points, jump)] += heights[i + 1] - heights[i];
  }
  let total = 0;
  return points.map((_, i) => {
    total += differences[i];
    return total / draws.length;
  });
}

/** The minimum of the effective sample sizes of M and of the log likelihood. It ignores a trace that the prior makes constant. */
function computeEffectiveDraws({ chain: { countTrace, logLikelihoodTrace }, prior }: ChainSource): number {
  const isCountFixed = prior.logSurvival(prior.minCount + 1) === -Infinity;
  if (isCountFixed) return prior.minCount === 0 ? countTrace.length : computeEffectiveSampleSize(logLikelihoodTrace);
  return Math.min(computeEffectiveSampleSize(countTrace), computeEffectiveSampleSize(logLikelihoodTrace));
}

/**
 * Whether an unvisited mode at large M could have significant mass. Above about n² / 36 jumps, Z_m is near its limit, so the
 * mode's evidence is that limit times ν's tail. Dividing by a lower bound on the total evidence makes the test conservative.
 */
function mayMissDistantMode({ chain, evidence, prior }: ChainSource): boolean {
  const { n } = evidence.groups;
  const maxVisitedCount = chain.countTrace.reduce((max, count) => Math.max(max, count), 0);
  const modeStart = Math.max(maxVisitedCount + 1, Math.ceil((n * n) / 36));
  const logModeEvidence = prior.logSurvival(modeStart) + evidence.getLogRateEvidence(Infinity);
  const logLowerBound = Math.max(chain.logEvidenceLowerBound, prior.logMass(0) + evidence.getLogCountEvidence(0));
  return logModeEvidence - logLowerBound > Math.log(MAX_MISSED_MASS);
}

function validateChainSettings(nu: Nu, start: number, draws: number): string[] {
  const prior = getJumpPrior(nu);
  const errors: string[] = [];
  if (prior.logMass(start) === -Infinity) errors.push(`start must have positive probability under nu, but is ${start}`);
  if (start * draws > MAX_STORED_JUMPS)
    errors.push(`start × draws must be at most ${MAX_STORED_JUMPS}, but is ${start} × ${draws}`);
  if (prior.gapCount !== undefined)
    errors.push("nu must not have a weight of 0 between positive weights, because each step adds or removes one jump");
  return errors;
}

export const metropolisMethod = defineMethod({
  name: "metropolis",
  description: "Coram and Lalley's birth, death and move sampler, as a baseline for uniform-mixture",
  settings: priorSettings.extend({
    draws: drawsSetting,
    steps: z.int().min(100).max(1e10).default(500_000).describe("steps after the burn-in"),
    burn_in: z.int().min(0).max(1e10).default(50_000).describe("initial steps that are discarded"),
    start: z
      .int()
      .min(0)
      .max(1e6)
      .optional()
      .describe("jumps in the initial state; the minimum that nu allows if omitted"),
  }),
  measureSettings: posteriorMeasureSettings,
  start(replication) {
    const getEvidence = createEvidenceCache(replication);
    return ({ nu, heights = UNIFORM_HEIGHTS, draws, steps, burn_in: burnIn, start }, n) => {
      const prior = getJumpPrior(nu);
      const evidence = getEvidence(n, heights);
      const options = { steps, burnIn, draws, start: start ?? prior.minCount };
      const streamKey = { nu, ...heights, ...options };
      const chain = runMetropolis(evidence, prior, options, new Variates(replication.random("chain", streamKey, n)));
      return new PosteriorFit(createChainSource(chain, prior, evidence), replication, n, streamKey);
    };
  },
  measures: {
    ...posteriorMeasures,
    effective_draws: {
      description: "the chain's effective sample size, for M or the log likelihood, whichever is smaller",
      label: "Effective sample size",
      dataOnly: true,
      value: ({ source }) => computeEffectiveDraws(source),
    },
    unmixed: {
      description: `1 if there are fewer than ${MIN_EFFECTIVE_DRAWS} effective draws, or an unvisited mode may have over 1% of the mass`,
      label: "Proportion of chains that may not have mixed",
      dataOnly: true,
      proportion: true,
      warning: "the chain may not have mixed, so its other measures may be wrong",
      value: ({ source }) => +(computeEffectiveDraws(source) < MIN_EFFECTIVE_DRAWS || mayMissDistantMode(source)),
    },
    acceptance: {
      description: "the fraction of proposals that are accepted",
      label: "Acceptance rate",
      dataOnly: true,
      onRequest: true,
      value: ({ source }) => source.chain.acceptanceRate,
    },
  },
  inspect({ nu, start = getJumpPrior(nu).minCount, draws }, n, truth, requested) {
    const errors = [
      ...validateBinaryData(n, truth),
      ...validatePosteriorMeasures(draws, truth, requested),
      ...validateChainSettings(nu, start, draws),
    ];
    return { errors, bytes: 200 * n + 16 * start * draws };
  },
  picture: (fit) => createFitPlot(fit),
  views: { jumps: (fit) => plotJumpDistribution(fit) },
});
