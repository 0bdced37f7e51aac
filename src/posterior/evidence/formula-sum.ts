import { logAdd, logSum, pow } from "../../numerics/special.js";
import { type Decomposition, TAIL_LOG_WIDTH } from "../priors/decomposition.js";
import type { FormulaPrior } from "../priors/formula-prior.js";
import type { MixingDistribution } from "../priors/mixing.js";
import type { Interval } from "../priors/smooth-ranges.js";
import { LOG_NEGLIGIBLE_MASS } from "../priors/survival-formula.js";
import type { Evidence } from "./evidence.js";
import { computeLogMass, type Integral, integrateOverRate } from "./lattice.js";
import { createBaseMap, createRefinedMap, type LatticeMap } from "./lattice-map.js";
import { computeLogTotal, type Term } from "./terms.js";
import { computeWeightedTerms } from "./weighted-terms.js";
import { createRateSeries, isAsymptoticThreshold, needsRefinedMap, splitEvidence } from "./zones.js";

// Σ ν_m Z_m under a survival formula, as Σ r_m Z_m + ∫ Z*_λ H(dλ). See docs/algorithms.md, "Any tail".

/** The evidence of the mixture's excess over ν must be below this fraction of the sum. */
const LOG_MAX_EXCESS = -22;
/** The range of the log rate at which H's tail ends. The maximum keeps every rate within the range of a double. */
const TAIL_LOG_RATE = { min: 64, max: 690 };

/** The residual's terms, and the lattice of the Poisson mixture. `logTotal` includes both. */
export interface FormulaSum extends Integral {
  decomposition: Decomposition;
  terms: Term[];
  map: LatticeMap;
  /** Undefined if the decomposition has no Poisson mixture. */
  mixing?: MixingDistribution;
}

/** H's tail ends before the base map's own, so this map is linear at all high rates. */
const BASE_MAP = createBaseMap(Infinity);

export function getTailLogRate({ saturationRate }: Evidence): number {
  const logRate = Math.ceil(Math.log(saturationRate)) + TAIL_LOG_WIDTH;
  return Math.max(TAIL_LOG_RATE.min, Math.min(TAIL_LOG_RATE.max, logRate));
}

/** The sum over `counts`, which must start at 0 or end at Infinity. It has a small relative error at any magnitude. */
export function computeFormulaSum(evidence: Evidence, prior: FormulaPrior, counts: Interval): FormulaSum {
  const { from, to } = counts;
  if (isAsymptoticThreshold(evidence, from)) {
    const logTotal = prior.logSurvival(from) + evidence.getLogRateEvidence(Infinity);
    return {
      decomposition: prior.getDirectDecomposition(),
      terms: [],
      segments: [],
      rates: [],
      map: BASE_MAP,
      logTotal,
    };
  }
  // The smooth ranges end where ν is negligible, so a sum that starts near there is direct.
  const isNearEnd = prior.logSurvival(from) < LOG_NEGLIGIBLE_MASS / 2;
  for (let level = 0; ; level++) {
    const decomposition = prior.getDecomposition(level);
    const hasInterior = decomposition.pieces.some(({ interior }) => interior.from < to && interior.to > from);
    if (isNearEnd || !hasInterior) return sumResidual(evidence, prior.getDirectDecomposition(), counts, -Infinity);
    // If the first count has no residual, its term shows which distant terms are negligible.
    const logLowerBound = decomposition.isInterior(from)
      ? prior.logMass(from) + evidence.getLogCountEvidence(from)
      : -Infinity;
    const sum = trySumDecomposition(evidence, decomposition, counts, logLowerBound);
    if (sum) return sum;
  }
}

function listDirectIntervals({ directIntervals }: Decomposition, counts: Interval): Interval[] {
  return directIntervals
    .map(({ from, to }) => ({ from: Math.max(from, counts.from), to: Math.min(to, counts.to) }))
    .filter(({ from, to }) => from < to);
}

/** It omits the terms that are negligible relative to e^logLowerBound. */
function sumResidual(
  evidence: Evidence,
  decomposition: Decomposition,
  counts: Interval,
  logLowerBound: number,
): FormulaSum {
  const intervals = listDirectIntervals(decomposition, counts);
  const terms = computeWeightedTerms(evidence, decomposition.residual, intervals, logLowerBound);
  return { decomposition, terms, segments: [], rates: [], map: BASE_MAP, logTotal: computeLogTotal(terms) };
}

/** Returns undefined if the data favour the counts where the mixture exceeds ν. */
function trySumDecomposition(
  evidence: Evidence,
  decomposition: Decomposition,
  counts: Interval,
  logLowerBound: number,
): FormulaSum | undefined {
  const { terms, logTotal: logResidual } = sumResidual(evidence, decomposition, counts, logLowerBound);
  const logReference = Math.max(logResidual, logLowerBound);
  const intervals = listDirectIntervals(decomposition, counts);
  const logExcess = computeLogTotal(computeWeightedTerms(evidence, decomposition.excess, intervals, logReference));
  const logMinTotal = logExcess - LOG_MAX_EXCESS;

  const { getLogValue, threshold, centreRate } = restrictSeries(evidence, counts);
  const cutoffMap = createCutoffMap(decomposition);
  const map = centreRate && needsRefinedMap(evidence, threshold) ? createRefinedMap(cutoffMap, centreRate) : cutoffMap;
  const mixing = {
    ...decomposition.getMixing(getTailLogRate(evidence)),
    minFeatureWidth: findMinFeatureWidth(decomposition, cutoffMap),
  };
  const series = createRateSeries(evidence, getLogValue, threshold);
  const { segments, rates } = integrateOverRate(series, mixing, map, Math.max(logReference, logMinTotal));
  const logTotal = logAdd(logResidual, logSum(segments.map(computeLogMass)));
  return logTotal >= logMinTotal ? { decomposition, terms, segments, rates, map, mixing, logTotal } : undefined;
}

/** The part of Z*_λ from `counts`, with their finite nonzero end, and the rate that centres M on that end. */
function restrictSeries(
  evidence: Evidence,
  { from, to }: Interval,
): { getLogValue: (rate: number) => number; threshold: number; centreRate?: number } {
  if (from === 0 && to === Infinity) return { getLogValue: evidence.getLogRateEvidence, threshold: 0 };
  const threshold = from === 0 ? to : from;
  const { getLogLower, getLogUpper, centreRate } = splitEvidence(evidence, threshold);
  return { getLogValue: from === 0 ? getLogLower : getLogUpper, threshold, centreRate };
}

/** A map that is refined at each cutoff. Its centres and widths are rounded, so that similar priors share their passes. */
function createCutoffMap({ pieces }: Decomposition): LatticeMap {
  return pieces
    .flatMap(({ cutoffs }) => cutoffs)
    .reduce((map, { count, rate }) => {
      const width = pow(2, Math.round(Math.log2(2 / Math.sqrt(count))));
      return createRefinedMap(map, Math.exp(Math.round(Math.log(rate) / width) * width), width);
    }, BASE_MAP);
}

/** The narrowest panel between the cutoffs, in the map's coordinate. H can have a feature that is as narrow as that. */
function findMinFeatureWidth({ pieces }: Decomposition, map: LatticeMap): number {
  const widths = pieces.flatMap(({ range, interior }) =>
    range.panels
      .filter(({ from, to }) => to > interior.from && from < interior.to && to < range.to)
      .map(({ from, to }) => map.toCoordinate(to) - map.toCoordinate(from)),
  );
  return Math.min(1, ...widths.map((width) => pow(2, Math.round(Math.log2(width)))));
}
