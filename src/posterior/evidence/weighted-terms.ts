import { findMaximum, logSum } from "../../numerics/special.js";
import { AccuracyError } from "../../util/errors.js";
import type { CountWeights } from "../priors/decomposition.js";
import type { Interval } from "../priors/smooth-ranges.js";
import { CountBounds } from "./count-bounds.js";
import type { CountWindow } from "./count-window.js";
import type { Evidence } from "./evidence.js";
import { computeLayerTerm, computeLogTotal, computeWindowTerms, type PendingTerm, type Term } from "./terms.js";

// Σ w_m Z_m by branch and bound, as in terms.ts. Blocks of counts share one bound, so the intervals may be very long.

const LOG_TOLERANCE = -25;
/** A single term this far below the total is dropped at once. MAX_LISTED_COUNTS of them are still below LOG_TOLERANCE. */
const LOG_DROPPED_FRACTION = -42;
/** A block of this many counts is listed without first tightening its bound. */
const MAX_SMALL_BLOCK_SIZE = 256;
const MAX_LISTED_COUNTS = 2 ** 22;

/** The counts [m, end). Its `logMass` is exact if it has a single count, and otherwise an upper bound. */
interface Block extends PendingTerm {
  end: number;
}

/** The terms of the counts in `intervals`, except for a fraction e^−25 of their total or of e^logReference. */
export function computeWeightedTerms(
  evidence: Evidence,
  weights: CountWeights,
  intervals: Interval[],
  logReference: number,
): Term[] {
  return intervals.length === 0 ? [] : new BlockSearch(evidence, weights, intervals, logReference).computeTerms();
}

class BlockSearch {
  private readonly bounds: CountBounds;
  private readonly terms: Term[] = [];
  private blocks: Block[];
  private listedCounts = 0;

  /** `logScale` is the larger of the caller's reference and the total so far. */
  constructor(
    private readonly evidence: Evidence,
    private readonly weights: CountWeights,
    intervals: Interval[],
    private logScale: number,
  ) {
    const [{ from, to }] = intervals;
    const initialRate = Math.min(to, Math.max(from, Math.cbrt(evidence.groups.n)));
    this.bounds = new CountBounds(evidence.getLogRateEvidence, initialRate);
    this.blocks = intervals.map((interval) => this.createBlock(interval.from, interval.to));
  }

  computeTerms(): Term[] {
    for (;;) {
      this.blocks = this.blocks.filter(({ logBound }) => logBound > this.logScale + LOG_DROPPED_FRACTION);
      const logBounds = this.blocks.map(({ logBound }) => logBound);
      if (this.blocks.length === 0 || logSum(logBounds) < this.logScale + LOG_TOLERANCE)
        return this.terms.sort((a, b) => a.m - b.m);
      this.refineBlock(this.blocks[logBounds.indexOf(findMaximum(logBounds))]);
    }
  }

  /** Bisects a block that is wider than a Poisson distribution. Otherwise tightens its bound, lists it, or computes it. */
  private refineBlock(block: Block): void {
    const { m, end } = block;
    const size = end - m;
    if (m > Number.MAX_SAFE_INTEGER / 4)
      throw new AccuracyError(`a direct sum over the number of jumps needs exact counts, but reaches m = ${m}`);
    if (size > Math.max(MAX_SMALL_BLOCK_SIZE, 2 * Math.sqrt(m))) {
      const middle = m + Math.min(Math.floor(size / 2), Math.max(m, MAX_SMALL_BLOCK_SIZE));
      this.replaceBlock(block, [this.createBlock(m, middle), this.createBlock(middle, end)]);
    } else if (size === 1) {
      if (!this.tryTightenBounds(m)) this.computeTermsNear(m);
    } else if (size <= MAX_SMALL_BLOCK_SIZE || !this.tryTightenBounds(m))
      this.replaceBlock(block, this.listCounts(m, end));
  }

  private createBlock(m: number, end: number): Block {
    const logMass = end === m + 1 ? this.weights.logMass(m) : this.weights.boundLogMass(m, end);
    const logEvidenceBound = end === Infinity ? 0 : Math.min(0, this.bounds.getRangeLogBound(m, end - 1));
    return { m, end, logMass, logBound: logMass + logEvidenceBound };
  }

  private replaceBlock(block: Block, parts: Block[]): void {
    this.blocks = this.blocks.filter((other) => other !== block).concat(parts);
  }

  private listCounts(from: number, to: number): Block[] {
    this.listedCounts += to - from;
    if (this.listedCounts > MAX_LISTED_COUNTS)
      throw new AccuracyError(
        `the posterior needs a direct sum of more than ${MAX_LISTED_COUNTS} terms near m = ${from}, where nu is not smooth`,
      );
    return Array.from({ length: to - from }, (_, i) => this.createBlock(from + i, from + i + 1));
  }

  /** Returns false if the bound on Z_m is already tight. A rate's log bound is convex in m, so it is largest at an end. */
  private tryTightenBounds(m: number): boolean {
    const getLogBound = m === 0 ? undefined : this.bounds.tightenBound(m);
    if (!getLogBound) return false;
    for (const block of this.blocks) {
      if (block.end === Infinity) continue;
      const logEvidenceBound = Math.max(getLogBound(block.m), getLogBound(block.end - 1));
      block.logBound = Math.min(block.logBound, block.logMass + logEvidenceBound);
    }
    return true;
  }

  /** Computes the term at m, and the others in its window. */
  private computeTermsNear(m: number): void {
    const { evidence } = this;
    const window = evidence.prefersLayers(m) ? undefined : evidence.getWindow(this.bounds.getBestBound(m).rate);
    const newTerms = window ? computeWindowTerms(window, this.listSingleCounts(window), this.logScale) : [];
    if (!newTerms.some((term) => term.m === m)) newTerms.push(computeLayerTerm(evidence, this.weights, m));
    const newCounts = new Set(newTerms.map((term) => term.m));
    this.blocks = this.blocks.filter((block) => !newCounts.has(block.m));
    for (const term of newTerms) if (term.logValue > -Infinity) this.terms.push(term);
    this.logScale = Math.max(this.logScale, computeLogTotal(this.terms));
  }

  /** Splits the blocks so that each count in the window has its own. Returns all the blocks with a single count. */
  private listSingleCounts({ first, size }: CountWindow): Block[] {
    this.blocks = this.blocks.flatMap((block) => {
      const [from, to] = [Math.max(block.m, first), Math.min(block.end, first + size)];
      if (from >= to || block.end === block.m + 1) return [block];
      const below = block.m < from ? [this.createBlock(block.m, from)] : [];
      const above = to < block.end ? [this.createBlock(to, block.end)] : [];
      return [...below, ...this.listCounts(from, to), ...above];
    });
    return this.blocks.filter(({ m, end, logMass }) => end === m + 1 && logMass > -Infinity);
  }
}
