import { findFirstInteger } from "../../numerics/search.js";
import { logSubtract } from "../../numerics/special.js";
import { lazy, memoize } from "../../util/memo.js";
import { createEnvelopeComponents } from "../draws/envelope-components.js";
import { sampleLargeCount } from "../draws/large-counts.js";
import { createDirectComponent, createMixtureSampler, type ProposalComponent } from "../draws/mixture-sampler.js";
import { createUnbuiltDraw, sampleDraw } from "../draws/steps.js";
import type { Evidence } from "../evidence/evidence.js";
import { type Integral, integrateOverRate } from "../evidence/lattice.js";
import { createBaseMap, createRefinedMap, type LatticeMap } from "../evidence/lattice-map.js";
import { createRateSeries, isAsymptoticThreshold, needsRefinedMap, splitEvidence } from "../evidence/zones.js";
import type { CountMass, ExactPosterior } from "../posterior.js";
import type { MixingDistribution } from "../priors/mixing.js";
import type { JumpPrior } from "../priors/nu.js";
import { getRejectionEnvelope } from "../priors/rejection-envelope.js";
import {
  computeNodesMean,
  createRateComponents,
  getMaxExactCount,
  isTailNegligible,
  listCountMasses,
  listLatticeNodes,
  type RateLattice,
  type RateNode,
  splitMassByNodes,
} from "./rate-posterior.js";

/** Z*_λ minus its term for M = 0 is rounding error if it is below this fraction of that term. */
const LOG_ROUNDING_ERROR = Math.log(3e-11);
/** The posterior mass that the sampler may omit. */
const LOG_OMITTED_MASS = -25;

/**
 * The posterior when M is Poisson given a rate λ ~ H, so that Z^ν = ν_0 Z_0 + ∫ (Z*_λ − e^−λ Z_0) H(dλ).
 * A numeric `mixing` is a fixed rate.
 */
export class PoissonMixture implements ExactPosterior {
  private readonly map: LatticeMap;
  /** log(ν_0 Z_0) */
  private readonly logAtom: number;

  constructor(
    private readonly evidence: Evidence,
    private readonly prior: JumpPrior,
    private readonly mixing: MixingDistribution | number,
  ) {
    this.map = createBaseMap(evidence.saturationRate);
    this.logAtom = prior.logMass(0) + evidence.getLogCountEvidence(0);
  }

  getLogEvidence(): number {
    return this.getIntegral().logTotal;
  }

  computeMean(points: Float64Array, tolerance: number): Float64Array {
    return computeNodesMean(this.evidence, this.listRateNodes(100 * tolerance), points, tolerance);
  }

  getCountProbability(m: number): number {
    return Math.exp(this.prior.logMass(m) + this.evidence.getLogCountEvidence(m) - this.getLogEvidence());
  }

  getTailMass(threshold: number): number {
    if (threshold === 0) return 1;
    if (isTailNegligible(this.evidence, this.getIntegral(), this.listRateNodes(), threshold)) return 0;
    const { upper, errorBound } = splitMassByNodes(this.evidence, this.getIntegral(), this.listRateNodes(), threshold);
    return Math.min(
      1,
      errorBound < 1e-10 ? upper : Math.exp(this.getTailIntegral(threshold).logTotal - this.getLogEvidence()),
    );
  }

  /** Tries three methods in order of cost: the existing nodes, one more integral, and two more integrals. */
  getTailLogOdds(threshold: number): number {
    if (threshold === 0) return Infinity;
    const { lower, upper, errorBound } = splitMassByNodes(
      this.evidence,
      this.getIntegral(),
      this.listRateNodes(),
      threshold,
    );
    if (Math.min(lower, upper) * 1e-6 > errorBound + 1e-10) return Math.log(upper / lower);
    const logUpper = this.getTailIntegral(threshold).logTotal;
    if (logUpper < this.getLogEvidence() - 1e-3) return logUpper - logSubtract(this.getLogEvidence(), logUpper);
    const split = splitEvidence(this.evidence, threshold);
    const map = this.chooseMap(threshold, split.centreRate);
    return logUpper - this.integrateWithAtom(split.getLogLower, map, threshold).logTotal;
  }

  getCountDistribution(threshold: number): CountMass[] {
    const { logTotal, segments, map } = this.getTailIntegral(threshold);
    const logEvidence = this.getLogEvidence();
    if (segments.length === 0) {
      const count = typeof this.mixing === "number" ? Math.max(threshold, this.mixing) : threshold;
      return [{ count, logMass: logTotal - logEvidence }];
    }
    return listCountMasses(segments, map, threshold, logEvidence);
  }

  readonly sampleDraws = createMixtureSampler(() =>
    typeof this.mixing === "number"
      ? [this.createFixedRateComponent(this.mixing)]
      : this.createMixtureComponents(this.mixing),
  );

  private readonly getIntegral = lazy(
    (): RateLattice => ({ ...this.integrateWithAtom(this.evidence.getLogRateEvidence, this.map, 0), map: this.map }),
  );

  /** Σ ν_m Z_m over m ≥ threshold. */
  private readonly getTailIntegral = memoize((threshold: number): Integral & { map: LatticeMap } => {
    const { evidence } = this;
    if (isAsymptoticThreshold(evidence, threshold)) {
      const logTotal = this.prior.logSurvival(threshold) + evidence.getLogRateEvidence(Infinity);
      return { logTotal, segments: [], rates: [], map: this.map };
    }
    const split = splitEvidence(evidence, threshold);
    const map = this.chooseMap(threshold, split.centreRate);
    return { ...this.integrateSeries(split.getLogUpper, map, threshold, -Infinity), map };
  });

  private chooseMap(threshold: number, centreRate: number): LatticeMap {
    return needsRefinedMap(this.evidence, threshold) ? createRefinedMap(this.map, centreRate) : this.map;
  }

  /** Integrates a part of Z*_λ against H. */
  private integrateSeries(
    getLogValue: (rate: number) => number,
    map: LatticeMap,
    threshold: number,
    logAtom: number,
  ): Integral {
    if (typeof this.mixing === "number") return { logTotal: getLogValue(this.mixing), segments: [], rates: [] };
    return integrateOverRate(createRateSeries(this.evidence, getLogValue, threshold), this.mixing, map, logAtom);
  }

  /** Integrates a part of Z*_λ that includes M = 0. That term is added separately, because H can have a very long left tail. */
  private integrateWithAtom(getLogValue: (rate: number) => number, map: LatticeMap, threshold: number): Integral {
    const getLogValueWithoutAtom = (rate: number): number => {
      const logNoJumpTerm = this.evidence.getLogCountEvidence(0) - rate;
      const logRemainder = logSubtract(getLogValue(rate), logNoJumpTerm);
      return logRemainder < logNoJumpTerm + LOG_ROUNDING_ERROR ? -Infinity : logRemainder;
    };
    const isFixedRate = typeof this.mixing === "number";
    return this.integrateSeries(isFixedRate ? getLogValue : getLogValueWithoutAtom, map, threshold, this.logAtom);
  }

  /** The posterior as a discrete mixture. The first node has rate 0, and the mass of M = 0 from the rates below the lattice. */
  private listRateNodes(tolerance = 0): RateNode[] {
    if (typeof this.mixing === "number") return [{ rate: this.mixing, mass: 1 }];
    const logEvidence = this.getLogEvidence();
    const latticeNodes = listLatticeNodes(this.evidence, this.getIntegral(), tolerance);
    const remainingMass = latticeNodes.reduce((remaining, { mass }) => remaining - mass, 1);
    return [{ rate: 0, mass: Math.min(Math.exp(this.logAtom - logEvidence), remainingMass) }, ...latticeNodes];
  }

  private createFixedRateComponent(rate: number): ProposalComponent {
    const { evidence } = this;
    const { groups, heights, getLogRateEvidence } = evidence;
    if (rate > getMaxExactCount(evidence)) {
      const meanShift = (getLogRateEvidence(rate * Math.exp(1e-3)) - getLogRateEvidence(rate * Math.exp(-1e-3))) / 2e-3;
      return createDirectComponent(0, (variates) =>
        createUnbuiltDraw(sampleLargeCount(Math.log(rate), meanShift, variates)),
      );
    }
    return {
      logWeight: 0,
      propose(proposalCount, variates, accept) {
        evidence
          .getPatternSampler(rate)
          .samplePatterns(proposalCount, rate, variates, (pattern) =>
            accept(sampleDraw(groups, heights, pattern, variates)),
          );
      },
    };
  }

  private createMixtureComponents(mixing: MixingDistribution): ProposalComponent[] {
    const { evidence, prior } = this;
    const envelope = getRejectionEnvelope(prior);
    // Z_m ≤ 1, so a light tail makes large counts negligible for any data, and the total evidence is not needed.
    const isNegligibleFrom = (m: number): boolean => prior.logSurvival(m) < this.logAtom + LOG_OMITTED_MASS;
    if (isNegligibleFrom(getMaxExactCount(evidence))) {
      const maxCount = findFirstInteger(isNegligibleFrom, 0);
      return createEnvelopeComponents(evidence, envelope, maxCount, { evaluatedRates: [], logOtherWeight: -Infinity });
    }

    const options = { mixing, envelope, logOtherWeight: -Infinity, minCoveredCount: 0 };
    return createRateComponents(evidence, this.getIntegral(), options);
  }
}
