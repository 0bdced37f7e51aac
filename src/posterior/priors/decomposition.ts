import { findMaximum, logAdd, logSubtract, logSum } from "../../numerics/special.js";
import { memoize } from "../../util/memo.js";
import type { MixingDistribution } from "./mixing.js";
import { getLogTolerance, MixingPiece, type MixtureMass } from "./mixing-piece.js";
import type { Interval, SmoothRange } from "./smooth-ranges.js";
import type { SurvivalFormula } from "./survival-formula.js";

// ν_m = ∫ Poisson(m; λ) H(dλ) + r_m, where the residual r is 0 inside the smooth ranges. See docs/algorithms.md, "Any tail".

/** The part of the mixture's mass that its quadrature only bounds may be this fraction of ν_m. */
const LOG_MAX_BOUNDARY_FRACTION = Math.log(1e-10);
/** H's mass above a rate is moved down, to rates that are at least this far below it in log λ. */
export const TAIL_LOG_WIDTH = 25;

/** Non-negative weights on the counts. */
export interface CountWeights {
  logMass(m: number): number;
  /** An upper bound on the log of the total weight of the counts in [from, to). */
  boundLogMass(from: number, to: number): number;
}

export class Decomposition {
  readonly pieces: MixingPiece[];
  /** The counts outside every piece's interior. The residual and the excess are 0 at all other counts. */
  readonly directIntervals: Interval[];

  /** `margin` moves each cutoff into its range by that many Poisson standard deviations. */
  constructor(
    private readonly formula: SurvivalFormula,
    ranges: SmoothRange[],
    margin: number,
  ) {
    this.pieces = ranges.flatMap((range) => MixingPiece.tryCreate(formula, range, margin) ?? []);
    const starts = [0, ...this.pieces.map(({ interior }) => interior.to)];
    this.directIntervals = starts
      .map((from, i) => ({ from, to: this.pieces[i]?.interior.from ?? Infinity }))
      .filter(({ from }) => from < Infinity);
  }

  /** The masses of the Poisson mixture. */
  readonly mixture = {
    logMass: (m: number): number => (this.isInterior(m) ? this.formula.logMass(m) : this.getMixtureMass(m).logMass),
  };

  /** ν minus the mixture, where that is positive. */
  readonly residual: CountWeights = {
    logMass: (m) => {
      const logMass = this.formula.logMass(m);
      return logMass === -Infinity || this.pieces.length === 0
        ? logMass
        : logSubtract(logMass, this.getMixtureMass(m).logMass);
    },
    boundLogMass: (from, to) => this.formula.logMassBetween(from, to),
  };

  /** A bound on the error of mixture + residual, at the counts where it is not within the tolerance of ν_m. */
  readonly excess: CountWeights = {
    logMass: (m) => {
      const logPriorMass = this.formula.logMass(m);
      const { logMass, logBoundaryMass } = this.getMixtureMass(m);
      const isAccurate =
        logMass - logPriorMass < getLogTolerance(logMass) && logBoundaryMass < logPriorMass + LOG_MAX_BOUNDARY_FRACTION;
      return isAccurate ? -Infinity : logMass;
    },
    boundLogMass: (from, to) => this.boundLogMixtureMass(from, to),
  };

  isInterior(m: number): boolean {
    return this.pieces.some(({ interior }) => m >= interior.from && m < interior.to);
  }

  /**
   * H, with its survival function multiplied by exp(−λ / e^tailLogRate). That preserves the total mass, and ends even the
   * slowest tail. The evidence is unchanged if Z* is constant above the log rate tailLogRate − TAIL_LOG_WIDTH.
   */
  readonly getMixing = memoize((tailLogRate: number): Omit<MixingDistribution, "minFeatureWidth"> => {
    const { formula, pieces } = this;
    const maxLogRate = Math.log(pieces[pieces.length - 1].maxRate);
    return {
      logDensity: memoize((u: number): number => {
        const logDensity = this.getLogDensity(u);
        if (u < tailLogRate - TAIL_LOG_WIDTH || logDensity === -Infinity) return logDensity;
        return logAdd(logDensity, formula.logSurvival(Math.exp(u)) + u - tailLogRate) - Math.exp(u - tailLogRate);
      }),
      // A Poisson(λ) count is at least ⌊λ⌋ with probability 1/2 or more. The factor e² also covers the excess.
      boundLogSurvival: memoize((u: number): number =>
        u > maxLogRate ? -Infinity : 2 + formula.logSurvival(Math.floor(Math.exp(u))) - Math.exp(u - tailLogRate),
      ),
    };
  });

  /** The log density of u = log λ. */
  private getLogDensity(u: number): number {
    return u + logSum(this.pieces.map((piece) => piece.computeLogDensity(Math.exp(u))));
  }

  private readonly getMixtureMass = memoize((m: number): MixtureMass => {
    const masses = this.pieces.map((piece) => piece.computeMixtureMass(m));
    return {
      logMass: logSum(masses.map(({ logMass }) => logMass)),
      logBoundaryMass: logSum(masses.map(({ logBoundaryMass }) => logBoundaryMass)),
    };
  });

  /** Above all rates, the masses decrease geometrically. Elsewhere, log(mass · m!) is below its chord. */
  private boundLogMixtureMass(from: number, to: number): number {
    const maxRate = findMaximum(this.pieces.map((piece) => piece.maxRate));
    const logFirstMass = this.getMixtureMass(from).logMass;
    if (from + 1 > maxRate) return logFirstMass - Math.log1p(-maxRate / (from + 1));
    if (to === Infinity) return 0;
    const width = to - from;
    const logMaxEndMass = Math.max(logFirstMass, this.getMixtureMass(to - 1).logMass);
    return Math.min(0, logMaxEndMass + (width * width) / (8 * (from + 1)) + Math.log(width));
  }
}
