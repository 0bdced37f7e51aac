import { logNormalTail, logPoisson, logSum, pow } from "../../numerics/special.js";
import { AccuracyError } from "../../util/errors.js";
import { memoize } from "../../util/memo.js";
import { computeLogSlope, deconvolveAtRate } from "./deconvolution.js";
import { createIrregularityError, type Interval, type SmoothRange } from "./smooth-ranges.js";
import type { SurvivalFormula } from "./survival-formula.js";

// Distances in this file are in the root coordinate 2√m, in which a Poisson distribution has a standard deviation of 1.

/** A cutoff is a normal distribution function, truncated at this distance from its centre, where it is 1e-12. */
const CUTOFF_RADIUS = 7;
/** The distance from a cutoff's centre to the counts where the mixture equals ν within 1e-11. */
const TRANSITION_RADIUS = 9.5;
/** The step of the trapezoid rule for the mixture's masses, in 2√λ. */
const GRID_STEP = 0.3;
const LOG_NEGLIGIBLE_TERM = -32;

/** The centre of a cutoff, as a count and as the corresponding rate. */
export interface Cutoff {
  count: number;
  rate: number;
}

export interface MixtureMass {
  logMass: number;
  /** The contribution of the ends of the support, where the trapezoid rule is only an upper bound. */
  logBoundaryMass: number;
}

/** The tolerance on the log of the mixture's mass. Its second term allows for the rounding error of a large log. */
export function getLogTolerance(logMass: number): number {
  return 1e-8 + 1e-12 * Math.abs(logMass);
}

/** The count at `distance` above `count`. */
function shiftCount(count: number, distance: number): number {
  return pow(Math.sqrt(count) + distance / 2, 2);
}

/** The deconvolved density h on one smooth range, times a smooth cutoff at each finite end. */
export class MixingPiece {
  /** The integer counts in [from, to) whose mixture mass is ν_m. */
  readonly interior: Interval;
  /** The lower cutoff, and the upper one if the range is bounded. */
  readonly cutoffs: Cutoff[];
  readonly maxRate: number;
  private readonly minRate: number;
  private readonly lastNode: number;

  /** Returns undefined if the range is too short. `margin` moves the cutoffs away from its ends. */
  static tryCreate(formula: SurvivalFormula, range: SmoothRange, margin: number): MixingPiece | undefined {
    const inset = CUTOFF_RADIUS + 1 + margin;
    if (shiftCount(range.from, 2 * (inset + TRANSITION_RADIUS)) > range.to) return undefined;
    const upperCounts = range.isUnbounded ? [] : [shiftCount(range.to, -inset)];
    return new MixingPiece(formula, range, [shiftCount(range.from, inset), ...upperCounts]);
  }

  private constructor(
    private readonly formula: SurvivalFormula,
    readonly range: SmoothRange,
    cutoffCounts: number[],
  ) {
    this.cutoffs = cutoffCounts.map((count) => ({ count, rate: this.toRate(count) }));
    const [lower, upper] = this.cutoffs;
    this.interior = {
      from: Math.ceil(shiftCount(lower.count, TRANSITION_RADIUS)),
      to: upper ? Math.floor(shiftCount(upper.count, -TRANSITION_RADIUS)) : Infinity,
    };
    const getSupportEnd = ({ count, rate }: Cutoff, side: -1 | 1): number =>
      (rate * shiftCount(count, side * CUTOFF_RADIUS)) / count;
    this.minRate = getSupportEnd(lower, -1);
    this.lastNode = Math.floor(this.toNode(upper ? getSupportEnd(upper, 1) : this.toRate(range.to)));
    this.maxRate = this.getNodeRate(this.lastNode);
    // The deconvolution is least accurate at the lowest count.
    const { from } = this.interior;
    if (
      !(
        Math.abs(this.computeMixtureMass(from).logMass - formula.logMass(from)) < getLogTolerance(formula.logMass(from))
      )
    )
      throw createIrregularityError(formula, from);
  }

  /** The log density of λ. */
  computeLogDensity(rate: number): number {
    if (rate < this.minRate || rate > this.maxRate) return -Infinity;
    const logDensity = deconvolveAtRate(this.formula, rate, this.range.from, this.range.to);
    if (Number.isNaN(logDensity))
      throw new AccuracyError(`survival is too irregular near m = ${Math.round(rate)} to have a mixing density there`);
    return this.cutoffs.reduce((total, cutoff, i) => {
      const distance = 2 * Math.sqrt(cutoff.count) * (Math.sqrt(rate / cutoff.rate) - 1);
      return total + logNormalTail(i === 0 ? -distance : distance);
    }, logDensity);
  }

  /** ∫ Poisson(m; λ) times the density, by the trapezoid rule. The sum goes outwards from the integrand's peak. */
  computeMixtureMass(m: number): MixtureMass {
    const peakRate = this.toRate(Math.max(this.range.from, Math.min(this.range.to, m + 1)));
    const peakNode = Math.max(0, Math.min(this.lastNode, Math.round(this.toNode(peakRate))));
    const logTerms: number[] = [];
    const logBoundaryTerms: number[] = [];
    let logMaxTerm = -Infinity;
    for (const direction of [-1, 1]) {
      for (let node = peakNode + Math.max(0, direction); node >= 0 && node <= this.lastNode; node += direction) {
        const logTerm = this.getLogNodeWeight(node) + logPoisson(m, this.getNodeRate(node));
        logTerms.push(logTerm);
        if (node === 0 || node === this.lastNode) logBoundaryTerms.push(logTerm);
        logMaxTerm = Math.max(logMaxTerm, logTerm);
        if (logTerm < logMaxTerm + LOG_NEGLIGIBLE_TERM) break;
      }
    }
    return { logMass: logSum(logTerms), logBoundaryMass: logSum(logBoundaryTerms) };
  }

  private toRate(count: number): number {
    return count * Math.exp(computeLogSlope(this.formula, count));
  }

  private toNode(rate: number): number {
    return (2 * (Math.sqrt(rate) - Math.sqrt(this.minRate))) / GRID_STEP;
  }

  private getNodeRate(node: number): number {
    return node === 0 ? this.minRate : shiftCount(this.minRate, node * GRID_STEP);
  }

  private readonly getLogNodeWeight = memoize((node: number): number => {
    const rate = this.getNodeRate(node);
    return this.computeLogDensity(rate) + Math.log(GRID_STEP * Math.sqrt(rate));
  });
}
