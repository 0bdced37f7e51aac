// The support and atoms of a covariate distribution. They are derived from cdf and quantile, so a plugin defines no more.
import { normalCdf } from "../numerics/special.js";
import type { CovariateDistribution } from "./types.js";

const MIN_TAIL_PROBABILITY = Number.EPSILON / 2;
/** The quantile function is probed with these increments of probability. The coarse one exceeds a plugin's rounding. */
const FINE_INCREMENT = 2 ** -40;
const COARSE_INCREMENT = 2 ** -24;
const ATOM_PROBE_COUNT = 1024;
export const MAX_LISTED_ATOMS = 10_000;
/** A plot omits this probability from each unbounded tail. */
const UNPLOTTED_TAIL_PROBABILITY = 0.005;

export interface Support {
  /** The limits of each coordinate, which may be infinite. */
  lower: number;
  upper: number;
  bounded: boolean;
  hasAtoms: boolean;
  /** The atoms in increasing order, if the distribution is discrete and has at most 10,000. */
  atoms?: { value: number; mass: number }[];
}

/** Returns the quantile at t, with t clamped away from 0 and 1, where the quantile may be infinite. */
export function computeClampedQuantile(distribution: CovariateDistribution, t: number): number {
  return distribution.quantile(Math.max(MIN_TAIL_PROBABILITY, Math.min(1 - MIN_TAIL_PROBABILITY, t)));
}

/** Returns the coordinate whose normal score is `score`. */
export function convertNormalScore(distribution: CovariateDistribution, score: number): number {
  return distribution.atScore ? distribution.atScore(score) : computeClampedQuantile(distribution, normalCdf(score));
}

/** Returns P(X ≤ limit), where `limit` may be infinite. */
export function evaluateCdf(distribution: CovariateDistribution, limit: number): number {
  if (limit === -Infinity) return 0;
  return limit === Infinity ? 1 : distribution.cdf(limit);
}

/** Returns the infimum of the support above x. That is x itself, unless a gap in the support follows x. */
export function findSupportAbove(distribution: CovariateDistribution, x: number): number {
  const probability = distribution.cdf(x);
  for (const increment of [FINE_INCREMENT, COARSE_INCREMENT]) {
    const next = computeClampedQuantile(distribution, probability + increment);
    if (!(next > x)) continue;
    const isGap = distribution.cdf(x / 2 + next / 2) === probability;
    return isGap ? next : x;
  }
  return x;
}

/** Returns the lower limit of the support if `end` is 0, and the upper limit if it is 1. */
function findSupportLimit(distribution: CovariateDistribution, end: 0 | 1): number {
  const outer = distribution.quantile(Math.abs(end - FINE_INCREMENT));
  const inner = distribution.quantile(Math.abs(end - COARSE_INCREMENT));
  const isAtom = outer === inner;
  if (isAtom) return inner;
  const limit = distribution.quantile(end);
  if (Number.isFinite(limit)) return limit;
  return end === 1 ? Infinity : -Infinity;
}

function listAtoms(distribution: CovariateDistribution): Support["atoms"] {
  const atoms = [];
  let massBelow = 0;
  while (massBelow < 1 - 2 * COARSE_INCREMENT) {
    const value = distribution.quantile(massBelow + COARSE_INCREMENT);
    const massThrough = distribution.cdf(value);
    const isAtom = distribution.quantile(massThrough - COARSE_INCREMENT) === value;
    if (!isAtom || atoms.length === MAX_LISTED_ATOMS) return undefined;
    atoms.push({ value, mass: massThrough - massBelow });
    massBelow = massThrough;
  }
  return atoms;
}

const supportCache = new WeakMap<CovariateDistribution, Support>();

export function getSupport(distribution: CovariateDistribution): Support {
  return supportCache.getOrInsertComputed(distribution, () => {
    const [lower, upper] = distribution.support ?? [
      findSupportLimit(distribution, 0),
      findSupportLimit(distribution, 1),
    ];
    const probes = Array.from({ length: ATOM_PROBE_COUNT }, (_, i) => (i + 0.5) / ATOM_PROBE_COUNT);
    const hasAtoms = probes.some((t) => distribution.quantile(t) === distribution.quantile(t + COARSE_INCREMENT));
    const atoms = hasAtoms ? listAtoms(distribution) : undefined;
    return { lower, upper, bounded: upper - lower < Infinity, hasAtoms, atoms };
  });
}

export function isWithinUnitInterval(distribution: CovariateDistribution): boolean {
  const { lower, upper } = getSupport(distribution);
  return lower >= 0 && upper <= 1;
}

/** Returns the range of each axis in a plot of a fit. */
export function getPlotRange(distribution: CovariateDistribution): [number, number] {
  if (isWithinUnitInterval(distribution)) return [0, 1];
  const { lower, upper } = getSupport(distribution);
  return [
    lower > -Infinity ? lower : distribution.quantile(UNPLOTTED_TAIL_PROBABILITY),
    upper < Infinity ? upper : distribution.quantile(1 - UNPLOTTED_TAIL_PROBABILITY),
  ];
}

/** Returns true if the correlation is −1 / (d − 1). The normal scores then sum to 0, so X lies on a surface. */
export function isSingular({ correlation }: CovariateDistribution, d: number): boolean {
  return d > 1 && 1 + (d - 1) * correlation < 1e-12;
}
