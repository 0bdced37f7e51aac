import type { CountWindow } from "../evidence/count-window.js";
import { ASYMPTOTIC_COUNT, type Evidence } from "../evidence/evidence.js";
import { computeLogTotal, type Term } from "../evidence/terms.js";
import { addScaled } from "../posterior.js";
import type { CountMasses } from "../priors/nu.js";
import { computeLayerMean } from "./layer-mean.js";
import { computePoissonMean } from "./poisson-mean.js";

/** Terms w_m Z_m in increasing order of m, with their weights w, and the log evidence of which they are a part. */
export interface TermSum {
  weights: CountMasses;
  terms: Term[];
  logEvidence: number;
}

/** The contribution of the terms to the posterior mean. It omits those with a posterior mass below `tolerance`. */
export function computeTermsMean(
  evidence: Evidence,
  sum: TermSum,
  points: Float64Array,
  tolerance: number,
): Float64Array {
  const significantTerms = sum.terms.filter(({ logValue }) => Math.exp(logValue - sum.logEvidence) > tolerance);
  const termsByWindow = Map.groupBy(significantTerms, ({ m, window }) =>
    m > ASYMPTOTIC_COUNT ? evidence.findWindow(m) : window,
  );
  const mean = new Float64Array(points.length);
  for (const [window, terms] of termsByWindow) {
    const part = { ...sum, terms };
    addScaled(
      mean,
      1,
      window ? computeMeanByWindow(evidence, window, part, points) : computeMeanByLayers(evidence, part, points),
    );
  }
  return mean;
}

function computeMeanByLayers(
  evidence: Evidence,
  { weights, terms, logEvidence }: TermSum,
  points: Float64Array,
): Float64Array {
  const logWeights = new Array<number>(terms[terms.length - 1].m + 1).fill(-Infinity);
  for (const { m } of terms) logWeights[m] = weights.logMass(m) - logEvidence;
  const mass = Math.exp(computeLogTotal(terms) - logEvidence);
  return computeLayerMean(evidence.layersWithMeans, evidence.getBackwardFilter().groups, logWeights, mass, points);
}

/** The window's Fourier sum, with the mean's numerator in place of Z*. */
function computeMeanByWindow(
  evidence: Evidence,
  window: CountWindow,
  { weights, terms, logEvidence }: TermSum,
  points: Float64Array,
): Float64Array {
  const mean = new Float64Array(points.length);
  const weightedCounts = terms.map(({ m }) => ({
    m,
    weight: Math.exp(weights.logMass(m) + window.getLogUpperBound(m) - logEvidence),
  }));
  for (const { angle, coefficient } of window.getFourierTerms(weightedCounts)) {
    const jumps = { rate: window.rate, angle, weight: { logScale: -window.logEvidence, value: coefficient } };
    addScaled(mean, 1, computePoissonMean(evidence.filter, evidence.getBackwardFilter(), jumps, points));
  }
  return mean;
}
