import { findMaximum, logPoisson, logSum, pow } from "../../numerics/special.js";
import { memoize } from "../../util/memo.js";
import { CountBounds } from "../evidence/count-bounds.js";
import { FormulaPrior } from "../priors/formula-prior.js";
import type { JumpPrior, LevelPrior } from "../priors/nu.js";
import { type CutPrior, createEqualCellCuts, createPoissonCuts, type IndependentCuts } from "./cut-priors.js";
import type { ImportanceSampler, Tilt } from "./importance-sampler.js";

/** Bounds are tightened until the loose ones sum to less than this fraction of the tight ones. */
const LOG_MAX_LOOSE_FRACTION = -6;
/** Each rate costs several passes. A Poisson mixture is smooth and needs few rates; another ν may need M centred on one count. */
const BOUND_TOLERANCE = { poissonMixture: 5, other: 0.5 };
/** A rate with a smaller fraction of the approximate mass gets no stratum, and the other rates cover its counts. */
const LOG_MIN_STRATUM_FRACTION = -6;
/** The counts that get no stratum have a total bound below this fraction of the approximate mass. */
const LOG_OMITTED_FRACTION = -12;
const MAX_LAYERS = 128;
/** A gap with this many expected jumps is cut, for any data and any tilt. */
const MAX_GAP_JUMPS = 500;

/** A tilted proposal distribution, and the part of the prior that it covers. */
export interface Stratum {
  tilt: Tilt;
  /** The approximate log of its evidence outside the ball. It sets the allocation of draws, and does not bias the estimate. */
  logApproximation: number;
  /** The approximate number of draws for each one whose count the prior allows. */
  drawsPerValidCount: number;
  /** The log of its part of the prior divided by the tilt's cut prior, for a draw with `count` jumps. */
  logPriorRatio(count: number): number;
}

/** The division of one prior into strata. Their evidence will be added to e^logKnownEvidence. */
export interface Stratification {
  /** A cut prior with about `count` jumps. */
  createCuts(count: number): IndependentCuts;
  /** Strata that together cover M < threshold. */
  createStrata(sampler: ImportanceSampler, threshold: number, logKnownEvidence: number): Stratum[];
  /** One stratum for each significant count. This costs more, but covers the counts that are improbable at every rate. */
  createCountStrata?(sampler: ImportanceSampler, threshold: number, logKnownEvidence: number): Stratum[] | undefined;
  /** The count from which jumps separate all atoms that are `minAtomGap` apart, and the prior's log tail mass there. */
  findSeparatingTail(minAtomGap: number): { threshold: number; logPriorMass: number };
}

/** A stratum whose cut prior is exactly one component of the prior, with the mass e^logPriorMass. */
export function createExactStratum(sampler: ImportanceSampler, cuts: CutPrior, logPriorMass: number): Stratum {
  const tilt = sampler.findTilt(cuts);
  return {
    tilt,
    logApproximation: logPriorMass + tilt.logBound - computeLogChernoffExcess(tilt),
    drawsPerValidCount: 1,
    logPriorRatio: () => logPriorMass,
  };
}

/** The log of the factor by which Chernoff's bound exceeds a normal tail probability. */
export function computeLogChernoffExcess({ θ, deviation }: Tilt): number {
  return Math.log1p(Math.sqrt(2 * Math.PI) * θ * deviation);
}

/** One stratum for each level. */
export function createDyadicStratification(levelPrior: LevelPrior): Stratification {
  return {
    createCuts: (count) => createEqualCellCuts(pow(2, Math.floor(Math.log2(count + 1)))),
    createStrata(sampler, threshold) {
      const levels = Array.from({ length: Math.ceil(Math.log2(threshold + 1)) }, (_, level) => level);
      return levels
        .filter((level) => levelPrior.logMass(level) > -Infinity)
        .map((level) => createExactStratum(sampler, createEqualCellCuts(pow(2, level)), levelPrior.logMass(level)));
    },
    findSeparatingTail(minAtomGap) {
      const level = Math.ceil(-Math.log2(minAtomGap)) + 1;
      return { threshold: pow(2, level) - 1, logPriorMass: levelPrior.logSurvival(level) };
    },
  };
}

export function createUniformStratification(prior: JumpPrior): Stratification {
  return {
    createCuts: createPoissonCuts,
    createStrata: (sampler, threshold, logKnownEvidence) =>
      createPoissonStrata(sampler, prior, threshold, logKnownEvidence),
    createCountStrata: (sampler, threshold, logKnownEvidence) =>
      isLogConvex(prior) ? undefined : createCountStrata(sampler, prior, threshold, logKnownEvidence),
    findSeparatingTail(minAtomGap) {
      const threshold = Math.ceil(MAX_GAP_JUMPS / minAtomGap);
      return { threshold, logPriorMass: prior.logSurvival(threshold) };
    },
  };
}

/** An interval of counts, represented by its middle count m and its approximate log prior mass. */
interface CountBin {
  m: number;
  logMass: number;
}

/** Whether ν is a Poisson mixture, or as regular as one. Every count is then probable under some rate that ν favours. */
function isLogConvex(prior: JumpPrior): boolean {
  return prior instanceof FormulaPrior ? prior.isLogConvex() : prior.mixing !== undefined;
}

/** The number of counts from m on over which ν is known to be smooth on the scale √m. */
function getSmoothLength(prior: JumpPrior, m: number): number {
  if (isLogConvex(prior)) return Infinity;
  if (!(prior instanceof FormulaPrior) || m <= MAX_LAYERS) return 1;
  const range = prior.getSmoothRanges().find(({ from, to }) => from <= m && m + 1 <= to);
  return range ? Math.floor(range.to - m) : 1;
}

/** Where ν is smooth on the scale √m, the bins have about that width. Elsewhere there is one bin for each count. */
function createCountBins(prior: JumpPrior, threshold: number): CountBin[] {
  const bins: CountBin[] = [];
  for (let m = prior.minCount, width = 1; m < threshold && prior.logSurvival(m) > -Infinity; m += width) {
    width = Math.min(threshold - m, getSmoothLength(prior, m), Math.ceil(Math.max(0.5, Math.sqrt(m) / 2, m / 2000)));
    const middle = m + Math.floor(width / 2);
    if (prior.logMass(middle) > -Infinity) bins.push({ m: middle, logMass: prior.logMass(middle) + Math.log(width) });
    // A prior mass this small is negligible for any data and any ball.
    if (prior.mixing === undefined && bins.length > 0 && prior.logSurvival(m) < bins[0].logMass - 1e6) break;
  }
  return bins;
}

/** The tilt at each Poisson rate, and the resulting upper bounds on each count's evidence outside the ball. */
function createTiltedBounds(
  sampler: ImportanceSampler,
  prior: JumpPrior,
  bins: CountBin[],
): { getTilt: (rate: number) => Tilt; bounds: CountBounds } {
  const getTilt = memoize((rate: number) => sampler.findTilt(createPoissonCuts(rate)));
  const initialRate = Math.max(prior.minCount, Math.min(Math.cbrt(sampler.groups.n), bins[bins.length - 1].m));
  const tolerance = isLogConvex(prior) ? BOUND_TOLERANCE.poissonMixture : BOUND_TOLERANCE.other;
  return { getTilt, bounds: new CountBounds((rate) => getTilt(rate).logBound, initialRate, tolerance) };
}

/** Adds counts in decreasing order of their bounds, until the rest are negligible. Undefined if one exceeds MAX_LAYERS. */
function createCountStrata(
  sampler: ImportanceSampler,
  prior: JumpPrior,
  threshold: number,
  logKnownEvidence: number,
): Stratum[] | undefined {
  const pendingBins = createCountBins(prior, threshold);
  const { bounds } = createTiltedBounds(sampler, prior, pendingBins);
  const strata: Stratum[] = [];
  while (pendingBins.length > 0) {
    const logBounds = pendingBins.map(({ m, logMass }) => logMass + bounds.getBestBound(m).logBound);
    const logCoveredEvidence = logSum([logKnownEvidence, ...strata.map(({ logApproximation }) => logApproximation)]);
    if (logSum(logBounds) < logCoveredEvidence + LOG_OMITTED_FRACTION) break;
    const maxIndex = logBounds.indexOf(findMaximum(logBounds));
    const { m, logMass } = pendingBins[maxIndex];
    if (bounds.tightenBound(m)) continue;
    if (m > MAX_LAYERS) return undefined;
    strata.push(createExactStratum(sampler, { jumps: m }, logMass));
    pendingBins.splice(maxIndex, 1);
  }
  return strata;
}

/** A stratum of Poisson jumps, before the counts are divided between the strata. */
interface RateStratum extends Omit<Stratum, "logPriorRatio"> {
  rate: number;
}

/**
 * Strata of Poisson jumps. The mass outside the ball can lie at other rates than the evidence does, so this searches for
 * them: each rate's tilt bounds that mass at every count, and a rate is added where the bound is highest.
 */
function createPoissonStrata(
  sampler: ImportanceSampler,
  prior: JumpPrior,
  threshold: number,
  logKnownEvidence: number,
): Stratum[] {
  if (prior.logSurvival(1) === -Infinity) return [createExactStratum(sampler, createPoissonCuts(0), 0)];
  const bins = createCountBins(prior, threshold);
  if (bins.length === 0) return [];
  const { getTilt, bounds } = createTiltedBounds(sampler, prior, bins);
  /** The bin's approximate log evidence outside the ball. At the best rate, P(M = m) is about 1 / √(2πm). */
  const approximateBin = ({ m, logMass }: CountBin): number => {
    const { rate, logBound } = bounds.getBestBound(m);
    return logMass + logBound - computeLogChernoffExcess(getTilt(rate)) - Math.log1p(2 * Math.PI * m) / 2;
  };
  tightenSignificantBounds(bins, bounds, approximateBin, logKnownEvidence);

  const binsByRate = Map.groupBy(bins, ({ m }) => bounds.getBestBound(m).rate);
  const candidates = [...binsByRate].map(([rate, rateBins]): RateStratum => {
    const logApproximations = rateBins.map(approximateBin);
    const logApproximation = logSum(logApproximations);
    const logMax = findMaximum(logApproximations);
    const countSpread = Math.sqrt(1 + 2 * Math.PI * rateBins[logApproximations.indexOf(logMax)].m);
    const drawsPerValidCount = isLogConvex(prior) ? 1 : Math.max(1, countSpread * Math.exp(logMax - logApproximation));
    return { rate, tilt: getTilt(rate), logApproximation, drawsPerValidCount };
  });
  const logCutoff = logSum(candidates.map(({ logApproximation }) => logApproximation)) + LOG_MIN_STRATUM_FRACTION;
  return applyBalanceHeuristic(
    candidates.filter(({ logApproximation }) => logApproximation >= logCutoff),
    prior,
    threshold,
  );
}

/** Tightens the bound of the bin with the highest approximation, until the bins with loose bounds are insignificant. */
function tightenSignificantBounds(
  bins: CountBin[],
  bounds: CountBounds,
  approximateBin: (bin: CountBin) => number,
  logKnownEvidence: number,
): void {
  let logLoose = bins.map(approximateBin);
  let logTight = [logKnownEvidence];
  while (logSum(logLoose) > logSum(logTight) + LOG_MAX_LOOSE_FRACTION) {
    const maxIndex = logLoose.indexOf(findMaximum(logLoose));
    if (bounds.tightenBound(bins[maxIndex].m)) {
      // The new rate can change every bin's bound.
      logLoose = bins.map(approximateBin);
      logTight = [logKnownEvidence];
    } else {
      logTight.push(logLoose[maxIndex]);
      logLoose[maxIndex] = -Infinity;
    }
  }
}

/** Divides each count's prior mass between the strata, in proportion to how often each samples that count. */
function applyBalanceHeuristic(strata: RateStratum[], prior: JumpPrior, threshold: number): Stratum[] {
  const getLogTotalFrequency = memoize((m: number) =>
    logSum(strata.map(({ rate, tilt, logApproximation }) => logApproximation + logPoisson(m, rate) - tilt.logBound)),
  );
  return strata.map(({ tilt, logApproximation, drawsPerValidCount }) => ({
    tilt,
    logApproximation,
    drawsPerValidCount,
    logPriorRatio: (m) =>
      m < threshold ? prior.logMass(m) + logApproximation - tilt.logBound - getLogTotalFrequency(m) : -Infinity,
  }));
}
