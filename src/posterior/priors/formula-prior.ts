import { findFirstInteger } from "../../numerics/search.js";
import { pow } from "../../numerics/special.js";
import { lazy, memoize } from "../../util/memo.js";
import { Decomposition } from "./decomposition.js";
import { findSmoothRanges, type SmoothRange } from "./smooth-ranges.js";
import { SurvivalFormula } from "./survival-formula.js";

/** Convexity is verified at every count below the smooth range, so that range must start below this count. */
const MAX_CONVEXITY_CHECKS = 4096;
const CONVEXITY_TOLERANCE = 1e-12;
/** The spacing in log m of the table that samples very large counts. */
const TAIL_TABLE_STEP = 1 / 16;

/** A prior from a survival formula, with its decompositions into a Poisson mixture and a residual. */
export class FormulaPrior extends SurvivalFormula {
  /** Throws an InputError if ν is too irregular. Only the uniform mixture needs this, so it is lazy. */
  readonly getSmoothRanges: () => SmoothRange[] = lazy(() => findSmoothRanges(this));

  /** Each level has wider margins than the last, and so less excess. The margins are 0, 8, 40, 168, …. */
  readonly getDecomposition: (level: number) => Decomposition = memoize(
    (level) => new Decomposition(this, this.getSmoothRanges(), (8 * (pow(4, level) - 1)) / 3),
  );

  /** The decomposition whose residual is all of ν. */
  readonly getDirectDecomposition: () => Decomposition = lazy(() => new Decomposition(this, [], 0));

  /** Whether log(ν_m m!) is convex, as it is for every Poisson mixture. The samplers need no more than that. */
  readonly isLogConvex: () => boolean = lazy(() => {
    const { directIntervals } = this.getDecomposition(0);
    const [{ to: headEnd }] = directIntervals;
    if (directIntervals.length > 1 || headEnd > MAX_CONVEXITY_CHECKS) return false;
    const computeSlope = (m: number): number => this.logMass(m + 1) - this.logMass(m) + Math.log(m + 1);
    for (let m = 0; m < headEnd; m++) if (!(computeSlope(m + 1) > computeSlope(m) - CONVEXITY_TOLERANCE)) return false;
    return this.minCount === 0;
  });

  /** log P(⌊log₂(M + 1)⌋ = level). It is more precise than a difference of survival probabilities. */
  readonly getLogLevelMass: (level: number) => number = memoize((level) => {
    const [from, to] = [level, level + 1].map((exponent) => Math.min(pow(2, exponent) - 1, Number.MAX_VALUE));
    return this.logMassBetween(from, to);
  });

  /** Samples M given log M ≥ minLogCount, where M is too large for its integer part to matter. It may be Infinity. */
  sampleTailCount(minLogCount: number, uniform: number): number {
    const firstIndex = minLogCount / TAIL_TABLE_STEP;
    const logLevel = this.getTableEntry(firstIndex) + Math.log1p(-uniform);
    const index = findFirstInteger((i) => this.getTableEntry(i) < logLevel, firstIndex);
    const [logAbove, logBelow] = [this.getTableEntry(index - 1), this.getTableEntry(index)];
    if (Math.exp(index * TAIL_TABLE_STEP) === Infinity) return Infinity;
    return Math.exp((index - 1 + (logAbove - logLevel) / (logAbove - logBelow)) * TAIL_TABLE_STEP);
  }

  private readonly getTableEntry = memoize((index: number) => this.logSurvival(Math.exp(index * TAIL_TABLE_STEP)));
}
