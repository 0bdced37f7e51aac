import type { Sampler } from "./draws/mixture-sampler.js";

/** The log of the fraction of its mass that `getCountDistribution` may omit. */
export const LOG_OMITTED_FRACTION = -22;

/** An exact posterior on step functions with M jumps. Each quantity is computed on first use. */
export interface ExactPosterior {
  getLogEvidence(): number;
  /** The mean at sorted points. It omits components with a mass below `tolerance`, for an error near 100 · tolerance. */
  computeMean(points: Float64Array, tolerance: number): Float64Array;
  /** P(M = m | data) */
  getCountProbability(m: number): number;
  /** P(M ≥ threshold | data), within 1e-9. */
  getTailMass(threshold: number): number;
  /** The log odds of M ≥ threshold, within 1e-5 at any magnitude. */
  getTailLogOdds(threshold: number): number;
  /** The posterior of M on M ≥ threshold, as the nodes of a quadrature rule for smooth functions of log M. */
  getCountDistribution(threshold: number): CountMass[];
  sampleDraws: Sampler;
}

export interface CountMass {
  count: number;
  /** The log of its posterior probability. */
  logMass: number;
}

/** total ← total + weight · values */
export function addScaled(total: Float64Array, weight: number, values: Float64Array): void {
  for (let i = 0; i < total.length; i++) total[i] += weight * values[i];
}
