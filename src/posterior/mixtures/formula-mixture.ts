import { logAdd, logSubtract } from "../../numerics/special.js";
import { lazy, memoize } from "../../util/memo.js";
import { createChordComponents } from "../draws/chord-components.js";
import { createMixtureSampler, type ProposalComponent } from "../draws/mixture-sampler.js";
import { createUnbuiltDraw } from "../draws/steps.js";
import type { Evidence } from "../evidence/evidence.js";
import { computeFormulaSum, type FormulaSum, getTailLogRate } from "../evidence/formula-sum.js";
import { computeLogTotal, type Term } from "../evidence/terms.js";
import { computeTermsMean } from "../mean/terms-mean.js";
import { addScaled, type CountMass, type ExactPosterior } from "../posterior.js";
import { TAIL_LOG_WIDTH } from "../priors/decomposition.js";
import type { FormulaPrior } from "../priors/formula-prior.js";
import { getRejectionEnvelope } from "../priors/rejection-envelope.js";
import {
  computeNodesMean,
  createRateComponents,
  isTailNegligible,
  listCountMasses,
  listLatticeNodes,
  type MassSplit,
  splitMassByNodes,
} from "./rate-posterior.js";

/** The absolute error of the masses that follow from the terms and the lattice of the whole evidence. */
const MASS_ERROR = 1e-9;
/** A zone's complement is found by subtraction if the zone has at most this log posterior mass. */
const MAX_SUBTRACTED_LOG_MASS = -0.01;

/** The posterior under a survival formula: a Poisson mixture where ν is smooth, plus a sum of terms elsewhere. */
export class FormulaMixture implements ExactPosterior {
  constructor(
    private readonly evidence: Evidence,
    private readonly prior: FormulaPrior,
  ) {}

  getLogEvidence(): number {
    return this.getSum().logTotal;
  }

  computeMean(points: Float64Array, tolerance: number): Float64Array {
    const { evidence } = this;
    const sum = this.getSum();
    const mean = computeNodesMean(evidence, listLatticeNodes(evidence, sum, 100 * tolerance), points, tolerance);
    const termSum = { weights: sum.decomposition.residual, terms: sum.terms, logEvidence: sum.logTotal };
    addScaled(mean, 1, computeTermsMean(evidence, termSum, points, tolerance));
    return mean;
  }

  getCountProbability(m: number): number {
    const logMass = this.prior.logMass(m);
    return logMass === -Infinity ? 0 : Math.exp(logMass + this.evidence.getLogCountEvidence(m) - this.getLogEvidence());
  }

  getTailMass(threshold: number): number {
    if (threshold === 0) return 1;
    const { upper, errorBound } = this.splitMass(threshold);
    if (errorBound < 1e-10) return Math.min(1, upper);
    return Math.min(1, Math.exp(this.getTailSum(threshold).logTotal - this.getLogEvidence()));
  }

  /** Tries three methods in order of cost: the existing terms and nodes, one more sum, and two more sums. */
  getTailLogOdds(threshold: number): number {
    if (threshold === 0) return Infinity;
    const { lower, upper, errorBound } = this.splitMass(threshold);
    if (Math.min(lower, upper) * 1e-6 > errorBound + MASS_ERROR) return Math.log(upper / lower);
    const logUpper = this.getTailSum(threshold).logTotal;
    if (logUpper < this.getLogEvidence() + MAX_SUBTRACTED_LOG_MASS)
      return logUpper - logSubtract(this.getLogEvidence(), logUpper);
    return logUpper - computeFormulaSum(this.evidence, this.prior, { from: 0, to: threshold }).logTotal;
  }

  getCountDistribution(threshold: number): CountMass[] {
    const { terms, segments, map, logTotal } = this.getTailSum(threshold);
    const logEvidence = this.getLogEvidence();
    const masses = [
      ...terms.map(({ m, logValue }) => ({ count: m, logMass: logValue - logEvidence })),
      ...listCountMasses(segments, map, threshold, logEvidence),
    ];
    if (masses.length === 0 && logTotal > -Infinity) return [{ count: threshold, logMass: logTotal - logEvidence }];
    return masses.sort((a, b) => a.count - b.count);
  }

  readonly sampleDraws = createMixtureSampler(() => this.createComponents());

  /** Σ ν_m Z_m over m ≥ threshold. */
  private readonly getTailSum = memoize(
    (threshold: number): FormulaSum => computeFormulaSum(this.evidence, this.prior, { from: threshold, to: Infinity }),
  );

  private getSum(): FormulaSum {
    return this.getTailSum(0);
  }

  private readonly getNodes = lazy(() => listLatticeNodes(this.evidence, this.getSum()));

  private splitMass(threshold: number): MassSplit {
    const { evidence } = this;
    const [sum, nodes] = [this.getSum(), this.getNodes()];
    const { lower, upper, errorBound } =
      nodes.length === 0 || isTailNegligible(evidence, sum, nodes, threshold)
        ? { lower: nodes.reduce((total, { mass }) => total + mass, 0), upper: 0, errorBound: 0 }
        : splitMassByNodes(evidence, sum, nodes, threshold);
    const computeMass = (terms: Term[]): number => Math.exp(computeLogTotal(terms) - sum.logTotal);
    return {
      lower: lower + computeMass(sum.terms.filter(({ m }) => m < threshold)),
      upper: upper + computeMass(sum.terms.filter(({ m }) => m >= threshold)),
      errorBound,
    };
  }

  /** If ν is log-convex, one envelope covers all of it. Otherwise the envelope covers only the Poisson mixture. */
  private createComponents(): ProposalComponent[] {
    const { evidence, prior } = this;
    const sum = this.getSum();
    const { decomposition, terms, segments, mixing } = sum;
    const isLogConvex = prior.isLogConvex();
    const termComponents =
      isLogConvex && mixing ? [] : createChordComponents(evidence, decomposition.residual, terms, sum.logTotal);
    if (!mixing || (segments.length === 0 && !isLogConvex)) return termComponents;
    const rateComponents = createRateComponents(evidence, sum, {
      mixing,
      envelope: getRejectionEnvelope(isLogConvex ? prior : decomposition.mixture),
      logOtherWeight: termComponents.reduce((total, { logWeight }) => logAdd(total, logWeight), -Infinity),
      minCoveredCount: isLogConvex ? decomposition.directIntervals[0].to : 0,
    });
    return [...termComponents, ...rateComponents.map((component) => this.restoreTailCounts(component))];
  }

  /** The mixing distribution moves its far tail down. Z_m is constant there, so those counts are sampled from ν instead. */
  private restoreTailCounts({ logWeight, propose }: ProposalComponent): ProposalComponent {
    const minLogCount = getTailLogRate(this.evidence) - TAIL_LOG_WIDTH;
    return {
      logWeight,
      propose: (proposalCount, variates, accept) =>
        propose(proposalCount, variates, (draw) => {
          const isInTail = Math.log(draw.count) > minLogCount;
          accept(isInTail ? createUnbuiltDraw(this.prior.sampleTailCount(minLogCount, variates.uniform())) : draw);
        }),
    };
  }
}
