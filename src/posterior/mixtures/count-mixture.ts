import { lazy } from "../../util/memo.js";
import { createCountComponents } from "../draws/count-components.js";
import { createMixtureSampler } from "../draws/mixture-sampler.js";
import type { Evidence } from "../evidence/evidence.js";
import { computeLogTotal, computeTerms } from "../evidence/terms.js";
import { computeTermsMean } from "../mean/terms-mean.js";
import type { CountMass, ExactPosterior } from "../posterior.js";
import type { JumpPrior } from "../priors/nu.js";

/** The posterior from the sum Z = Σ ν_m Z_m of CL (18), for a ν that is not a Poisson mixture. */
export class CountMixture implements ExactPosterior {
  constructor(
    private readonly evidence: Evidence,
    private readonly prior: JumpPrior,
  ) {}

  readonly getLogEvidence: () => number = lazy(() => computeLogTotal(this.getAllTerms()));

  computeMean(points: Float64Array, tolerance: number): Float64Array {
    const termSum = { weights: this.prior, terms: this.getAllTerms(), logEvidence: this.getLogEvidence() };
    return computeTermsMean(this.evidence, termSum, points, tolerance);
  }

  getCountProbability(m: number): number {
    const logMass = this.prior.logMass(m);
    return logMass === -Infinity ? 0 : Math.exp(logMass + this.evidence.getLogCountEvidence(m) - this.getLogEvidence());
  }

  getTailMass(threshold: number): number {
    const tailTerms = this.getAllTerms().filter(({ m }) => m >= threshold);
    return Math.min(1, Math.exp(computeLogTotal(tailTerms) - this.getLogEvidence()));
  }

  getTailLogOdds(threshold: number): number {
    const logUpper = computeLogTotal(computeTerms(this.evidence, this.prior, threshold, Infinity));
    const logLower = computeLogTotal(computeTerms(this.evidence, this.prior, 0, threshold));
    return logUpper - logLower;
  }

  getCountDistribution(threshold: number): CountMass[] {
    return computeTerms(this.evidence, this.prior, threshold, Infinity).map(({ m, logValue }) => ({
      count: m,
      logMass: logValue - this.getLogEvidence(),
    }));
  }

  readonly sampleDraws = createMixtureSampler(() =>
    createCountComponents(this.evidence, this.prior, this.getAllTerms()),
  );

  private readonly getAllTerms = lazy(() => computeTerms(this.evidence, this.prior, 0, Infinity));
}
