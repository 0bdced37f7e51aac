import { findMaximum, logAdd, logPoisson, logSum } from "../../numerics/special.js";
import { createEnvelopeComponents } from "../draws/envelope-components.js";
import { createLargeCountComponents } from "../draws/large-counts.js";
import type { ProposalComponent } from "../draws/mixture-sampler.js";
import { getBuildLimit } from "../draws/steps.js";
import type { CountBound } from "../evidence/count-bounds.js";
import type { Evidence } from "../evidence/evidence.js";
import type { Segment } from "../evidence/integrand.js";
import { computeNyquistAmplitude, type Integral } from "../evidence/lattice.js";
import { type LatticeMap, toRate } from "../evidence/lattice-map.js";
import { isAsymptoticThreshold } from "../evidence/zones.js";
import { computeRunMean } from "../groups.js";
import { addScaled, type CountMass } from "../posterior.js";
import type { MixingDistribution } from "../priors/mixing.js";
import type { RejectionEnvelope } from "../priors/rejection-envelope.js";

// The quantities that follow from the lattice of an integral over the jump rate.

/** An integral over the rate. Its `logTotal` is the whole log evidence, of which the lattice may be only a part. */
export interface RateLattice extends Integral {
  map: LatticeMap;
}

/** A quadrature node of the posterior of the rate. */
export interface RateNode {
  rate: number;
  mass: number;
}

/** The posterior masses of M < threshold and of M ≥ threshold, and a bound on their error. */
export interface MassSplit {
  lower: number;
  upper: number;
  errorBound: number;
}

/** Up to this count, M is sampled exactly. Above it, M given λ is approximately normal. */
export function getMaxExactCount(evidence: Evidence): number {
  return 2 * getBuildLimit(evidence.groups.n);
}

/** The posterior as a discrete mixture over rates. It uses every second node of a segment if that errs by less than `tolerance`. */
export function listLatticeNodes(evidence: Evidence, lattice: RateLattice, tolerance = 0): RateNode[] {
  const { segments, map, logTotal: logEvidence } = lattice;
  return segments.flatMap((segment) => {
    const { start, step, logDensities } = segment;
    const stride = 2 * computeNyquistAmplitude(segment, logEvidence) < tolerance ? 2 : 1;
    return logDensities.flatMap((logDensity, i) => {
      if (i % stride !== 0) return [];
      const rate = toRate(map, start + i * step);
      return { rate, mass: stride * step * Math.exp(logDensity + evidence.getLogRateEvidence(rate) - logEvidence) };
    });
  });
}

/** The contribution of `nodes` to the posterior mean at sorted points. Only the first node may have the rate 0. */
export function computeNodesMean(
  evidence: Evidence,
  nodes: RateNode[],
  points: Float64Array,
  tolerance: number,
): Float64Array {
  const { groups, heights } = evidence;
  const mean = new Float64Array(points.length);
  // Above this rate, a jump separates each point from every other value of x, so the mean is constant in the rate.
  const maxRate = Math.max(evidence.saturationRate, evidence.filter.maxGapJumps / findMinDistance(points, groups.x));
  for (const { rate, mass } of nodes) {
    if (rate === 0) mean.fill(mass * computeRunMean(groups, heights, 0, groups.count));
    else if (mass > tolerance) addScaled(mean, mass, evidence.getPoissonMean(Math.min(rate, maxRate), points));
  }
  return mean;
}

/** Assigns each node's whole mass to one side of the threshold. Chernoff's bound limits the mass on the other side. */
export function splitMassByNodes(
  evidence: Evidence,
  { segments, map, logTotal: logEvidence }: RateLattice,
  nodes: RateNode[],
  threshold: number,
  bound?: CountBound,
): MassSplit {
  if (isAsymptoticThreshold(evidence, threshold)) return { lower: 0, upper: 0, errorBound: 1 };
  const { rate: pivotRate, logBound } = bound ?? evidence.getCountBound(threshold);
  const split = { lower: 0, upper: 0, errorBound: 0 };
  // A node represents all rates up to its neighbours, so its whole mass is uncertain if the pivot is between them.
  for (const { start, step, logDensities, logValues } of segments) {
    for (const [i, logValue] of logValues.entries()) {
      const [low, high] = [i - 1, i + 1].map((node) => toRate(map, start + node * step));
      if (low < pivotRate && pivotRate < high)
        split.errorBound += step * Math.exp(logDensities[i] + logValue - logEvidence);
    }
  }
  for (const { rate, mass } of nodes) {
    split[rate > pivotRate ? "upper" : "lower"] += mass;
    if (rate === 0) continue;
    const logChernoff = logBound + logPoisson(threshold, rate) - evidence.getLogRateEvidence(rate);
    split.errorBound += mass * Math.exp(Math.min(0, logChernoff));
  }
  return split;
}

/** Whether an existing pass shows that all nodes are far below the threshold. This avoids a search for its tight bound. */
export function isTailNegligible(
  evidence: Evidence,
  lattice: RateLattice,
  nodes: RateNode[],
  threshold: number,
): boolean {
  const lowerRates = lattice.rates.filter((rate) => rate < threshold);
  if (lowerRates.length === 0) return false;
  const rate = findMaximum(lowerRates);
  const logBound = evidence.getLogRateEvidence(rate) - logPoisson(threshold, rate);
  const { upper, errorBound } = splitMassByNodes(evidence, lattice, nodes, threshold, { rate, logBound });
  return upper === 0 && errorBound < 1e-30;
}

/** The nodes of an integral over M ≥ threshold, each with its rate as its count. */
export function listCountMasses(
  segments: Segment[],
  map: LatticeMap,
  threshold: number,
  logEvidence: number,
): CountMass[] {
  return segments.flatMap(({ start, step, logDensities, logValues }) =>
    logValues.map((logValue, i) => ({
      count: Math.max(threshold, toRate(map, start + i * step)),
      logMass: Math.log(step) + logDensities[i] + logValue - logEvidence,
    })),
  );
}

export interface RateComponentOptions {
  mixing: MixingDistribution;
  envelope: RejectionEnvelope;
  /** The total log weight of the caller's other components. */
  logOtherWeight: number;
  /** The envelope covers at least the counts up to this one. */
  minCoveredCount: number;
}

/** The proposal components for draws: the envelope's for moderate counts, and the lattice's for large ones. */
export function createRateComponents(
  evidence: Evidence,
  lattice: RateLattice,
  { mixing, envelope, logOtherWeight, minCoveredCount }: RateComponentOptions,
): ProposalComponent[] {
  const { segments, rates, map, logTotal: logEvidence } = lattice;
  const maxExactCount = getMaxExactCount(evidence);
  const logDensity = (τ: number): number =>
    mixing.logDensity(map.toLogRate(τ)) +
    Math.log(map.getDerivative(τ)) +
    evidence.getLogRateEvidence(toRate(map, τ)) -
    logEvidence;
  const largeCountComponents = createLargeCountComponents({ segments, map, logEvidence, logDensity }, maxExactCount);
  // Given λ, the data add at most one jump for each point to a Poisson(λ) count.
  const maxRate = listLatticeNodes(evidence, lattice).reduce(
    (max, { rate }) => (rate < 2 * maxExactCount ? Math.max(max, rate) : max),
    0,
  );
  const maxLatticeCount = Math.ceil(evidence.groups.n + maxRate + 8 * Math.sqrt(maxRate) + 40);
  const maxCount = Math.min(maxExactCount, Math.max(minCoveredCount, maxLatticeCount));
  const envelopeComponents = createEnvelopeComponents(evidence, envelope, maxCount, {
    evaluatedRates: rates.filter((rate) => rate < 1e300),
    logOtherWeight: logAdd(logOtherWeight, logSum(largeCountComponents.map(({ logWeight }) => logWeight))),
  });
  return [...envelopeComponents, ...largeCountComponents];
}

/** The smallest positive distance from a point to a neighbouring x, and at most 1. Both arrays are sorted. */
function findMinDistance(points: Float64Array, x: Float64Array): number {
  let minDistance = 1;
  for (let i = 0, next = 0; i < points.length; i++) {
    while (next < x.length && x[next] <= points[i]) next++;
    if (next < x.length) minDistance = Math.min(minDistance, x[next] - points[i]);
    if (next > 0 && x[next - 1] < points[i]) minDistance = Math.min(minDistance, points[i] - x[next - 1]);
  }
  return minDistance;
}
