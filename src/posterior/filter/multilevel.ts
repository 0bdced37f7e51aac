import { findUpperBound } from "../../numerics/search.js";
import { countFailures, countPoints, countSuccesses, type GroupedData } from "../groups.js";
import { ChebyshevRule } from "./chebyshev.js";
import type { Address } from "./kernels.js";
import type { PassMode, QuadratureRule, Workspace } from "./workspace.js";

// A block of B points multiplies the state by polynomials of degree B, which about 8√B nodes interpolate to 1e-14. The
// filter therefore restricts the state to a coarse rule, runs the block there, and interpolates only the runs that start
// in the block back to the fine rule. Blocks nest. See docs/algorithms.md, "The multilevel filter".

/** The coarse rules, with the maximum number of points in a block. Each block length is a multiple of the next. */
const COARSE_RULES = [
  { size: 4096, blockPoints: 246_272 },
  { size: 1024, blockPoints: 15_392 },
  { size: 256, blockPoints: 962 },
  { size: 64, blockPoints: 74 },
];
/** A transfer has an absolute error. At this cut probability or more, new runs keep every node far above that error. */
const MIN_UNCHECKED_CUT_PROBABILITY = 3e-7;
/** In a checked block, the limit on the labels' maximum likelihood divided by their predictive probability. */
const MAX_LIKELIHOOD_RATIO = 1e5;
/** The likelihoods of full blocks up to this length are cached. */
const MAX_CACHED_BLOCK_POINTS = 1000;

interface Level {
  chebyshev: ChebyshevRule;
  /** By the number of points in a block: the likelihoods computed so far, indexed by the number of successes. */
  likelihoodCaches: Map<number, { address: Address; entries: BlockLikelihood[] }>;
  coarser?: { level: Level; blockPoints: number };
}

/** w^s (1 − w)^f / 2^shift at a rule's nodes, for s successes and f failures. */
interface BlockLikelihood {
  address: Address;
  shift: number;
}

/** The size at which Fejér's rule integrates any run of n points to a relative error of 2e-11. */
function computeFinestSize(n: number): number {
  return 1 << Math.ceil(Math.log2(Math.max(256, 6 * Math.sqrt(n))));
}

function loadLevel(workspace: Workspace, size: number): Level {
  return workspace.getOrAllocate(`level ${size}`, () => {
    const chebyshev = new ChebyshevRule(workspace, size);
    const coarseRule = COARSE_RULES.find((rule) => 4 * rule.size <= size);
    const coarser = coarseRule && { level: loadLevel(workspace, coarseRule.size), blockPoints: coarseRule.blockPoints };
    const blockLengths = [coarser?.blockPoints, COARSE_RULES.find((rule) => rule.size === size)?.blockPoints];
    const likelihoodCaches: Level["likelihoodCaches"] = new Map();
    for (const length of blockLengths) {
      if (length && length <= MAX_CACHED_BLOCK_POINTS)
        likelihoodCaches.set(length, { address: workspace.allocate((length + 1) * chebyshev.rule.bytes), entries: [] });
    }
    return { chebyshev, coarser, likelihoodCaches };
  });
}

/**
 * The keys of the blocks that failed their accuracy check in a real pass. A complex pass at the same modulus has no larger
 * error in any block, so it reuses this set and makes no checks.
 */
export type UnsafeBlocks = Set<string>;

/**
 * Runs a whole pass under uniform heights, for Poisson jumps whose rate has the modulus `rate`. Aborts, and returns false,
 * if so many groups need the finest rule that a single Gauss rule would be faster.
 */
export function tryMultilevelPass(
  workspace: Workspace,
  groups: GroupedData,
  rate: number,
  mode: PassMode,
  unsafeBlocks: UnsafeBlocks,
): boolean {
  const finest = loadLevel(workspace, computeFinestSize(groups.n));
  workspace.startPass(finest.chebyshev.rule);
  return new MultilevelPass(workspace, groups, rate, mode, finest, unsafeBlocks).runBlocks(
    finest,
    0,
    groups.count,
    false,
  );
}

/** Component 0 is the real part, and component 1 the imaginary part. */
function getStateComponent({ state, stateImaginary }: QuadratureRule, component: number): Address {
  return component === 0 ? state : stateImaginary;
}

class MultilevelPass {
  private groupsOnFinestRule = 0;
  private readonly componentCount: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly groups: GroupedData,
    private readonly rate: number,
    private readonly mode: PassMode,
    private readonly finest: Level,
    private readonly unsafeBlocks: UnsafeBlocks,
  ) {
    this.componentCount = mode.isComplex ? 2 : 1;
  }

  /**
   * Advances a level's state over the groups [from, to), in blocks that run on a coarser rule. An unsafe block is split
   * into the shorter blocks of the next coarser rule. With `tracksNewRuns`, the runs that start at or after `from` also go
   * to the rule's new-run state. Returns false if the pass must abort.
   */
  runBlocks(level: Level, from: number, to: number, tracksNewRuns: boolean, coarser = level.coarser): boolean {
    if (!coarser) return this.runDirectly(level, from, to, tracksNewRuns);
    for (let start = from, end = from; start < to; start = end) {
      end = this.findBlockEnd(start, to, coarser.blockPoints);
      const isWorthTransfer = 8 * this.estimateCost(start, end) >= coarser.level.chebyshev.rule.size;
      if (isWorthTransfer && this.tryCoarseBlock(level, coarser.level, start, end, tracksNewRuns)) continue;
      const nextCoarser = isWorthTransfer ? coarser.level.coarser : undefined;
      const isCompleted = nextCoarser
        ? this.runBlocks(level, start, end, tracksNewRuns, nextCoarser)
        : this.runDirectly(level, start, end, tracksNewRuns);
      if (!isCompleted) return false;
    }
    return true;
  }

  /** Runs the groups [start, end) on a level's own rule. Returns false if that exceeds the finest rule's budget. */
  private runDirectly(level: Level, start: number, end: number, tracksNewRuns: boolean): boolean {
    if (level === this.finest) {
      this.groupsOnFinestRule += end - start;
      const budget = this.groups.count / 16 + end / 4 + (level.coarser?.blockPoints ?? 0) / 8;
      if (this.groupsOnFinestRule > budget) return false;
    }
    this.workspace.runFilter(level.chebyshev.rule, start, end, this.mode, tracksNewRuns);
    return true;
  }

  /** The cost of a block, in steps for single points. A tie's likelihood costs one squaring for each bit of its size. */
  private estimateCost(start: number, end: number): number {
    const groupCount = end - start;
    const pointCount = countPoints(this.groups, start, end);
    return pointCount === groupCount
      ? groupCount
      : groupCount + 1.5 * (groupCount - 1) * Math.log2(pointCount / groupCount);
  }

  /** The end of the longest block from `start` with at most `blockPoints` points. A block has at least one group. */
  private findBlockEnd(start: number, to: number, blockPoints: number): number {
    const { pointsBefore } = this.groups;
    const maxPointsBefore = pointsBefore[start] + blockPoints;
    const endWithoutTies = Math.min(to, start + blockPoints);
    if (pointsBefore[endWithoutTies] <= maxPointsBefore) return endWithoutTies;
    return Math.max(start + 1, findUpperBound(pointsBefore, maxPointsBefore, start, endWithoutTies) - 1);
  }

  /** Runs a block on the coarse level. If that is not accurate, returns false and leaves the fine state unchanged. */
  private tryCoarseBlock(fine: Level, coarse: Level, start: number, end: number, fineTracksNewRuns: boolean): boolean {
    const { workspace, groups, mode } = this;
    const fineRule = fine.chebyshev.rule;
    const coarseRule = coarse.chebyshev.rule;
    const expectedJumps = this.rate * (groups.x[end - 1] - groups.x[Math.max(start - 1, 0)]);
    const cutProbability = expectedJumps / countPoints(groups, start, end);
    const needsCheck = cutProbability < MIN_UNCHECKED_CUT_PROBABILITY;
    const blockKey = needsCheck ? `${start} ${fineRule.size} ${coarseRule.size}` : "";
    if (needsCheck && this.unsafeBlocks.has(blockKey)) return false;
    const tracksNewRuns = fineTracksNewRuns || needsCheck;

    const sumBefore = workspace.getStateSum();
    this.restrictState(fine.chebyshev, coarse.chebyshev, tracksNewRuns);
    this.runBlocks(coarse, start, end, tracksNewRuns);
    const sumAfter = workspace.getStateSum();

    const likelihood = this.getLikelihood(fine, start, end);
    const noCut = Math.exp((likelihood.shift + sumBefore.exponent - sumAfter.exponent) * Math.LN2 - expectedJumps);
    if (needsCheck && !mode.isComplex) {
      const isRestrictionAccurate = noCut * sumBefore.re < MAX_LIKELIHOOD_RATIO * sumAfter.re;
      const isInterpolationAccurate =
        MIN_UNCHECKED_CUT_PROBABILITY * this.sumNewRunState(coarseRule) < cutProbability * sumAfter.re;
      if (!(isRestrictionAccurate && isInterpolationAccurate)) {
        this.unsafeBlocks.add(blockKey);
        workspace.setStateSum(sumBefore);
        return false;
      }
    }

    for (let component = 0; component < this.componentCount; component++) {
      // If the new runs were not tracked, they are the state minus the runs that continue through the block.
      const state = tracksNewRuns ? coarseRule.newRunState[component] : getStateComponent(coarseRule, component);
      const coarseLikelihood = tracksNewRuns ? state : this.getLikelihood(coarse, start, end).address;
      const initialState = coarseRule.scratch[1 + component];
      const { inflow, weights, bytes } = coarseRule;
      workspace.kernels.extractInflow(
        inflow,
        state,
        initialState,
        coarseLikelihood,
        weights,
        bytes,
        tracksNewRuns ? 0 : noCut,
      );
      coarse.chebyshev.transferValues(inflow, fine.chebyshev, fineRule.inflow);
      this.applyBlock(fineRule, getStateComponent(fineRule, component), likelihood, noCut);
      if (fineTracksNewRuns) this.applyBlock(fineRule, fineRule.newRunState[component], likelihood, noCut);
    }
    return true;
  }

  /** Transfers the state to the coarse rule, and copies the result to that rule's last two scratch arrays. */
  private restrictState(fine: ChebyshevRule, coarse: ChebyshevRule, tracksNewRuns: boolean): void {
    const { heap } = this.workspace;
    const { state, stateImaginary, newRunState, scratch, bytes } = coarse.rule;
    fine.transferValues(fine.rule.state, coarse, state);
    if (this.mode.isComplex) fine.transferValues(fine.rule.stateImaginary, coarse, stateImaginary);
    if (tracksNewRuns) heap.fill(0, newRunState[0] / 8, (newRunState[0] + this.componentCount * bytes) / 8);
    heap.copyWithin(scratch[1] / 8, state / 8, (state + this.componentCount * bytes) / 8);
  }

  private applyBlock(
    { weights, inflow, bytes }: QuadratureRule,
    state: Address,
    likelihood: BlockLikelihood,
    noCut: number,
  ): void {
    this.workspace.kernels.applyBlock(state, likelihood.address, weights, inflow, bytes, noCut);
  }

  private getLikelihood({ chebyshev: { rule }, likelihoodCaches }: Level, start: number, end: number): BlockLikelihood {
    const { workspace, groups } = this;
    const successes = countSuccesses(groups, start, end);
    const failures = countFailures(groups, start, end);
    const cache = likelihoodCaches.get(successes + failures);
    if (cache?.entries[successes]) return cache.entries[successes];
    const shift = workspace.kernels.computeLikelihood(rule.address, rule.bytes, successes, failures);
    if (!cache) return { address: rule.likelihood, shift };
    const address = cache.address + successes * rule.bytes;
    workspace.heap.copyWithin(address / 8, rule.likelihood / 8, (rule.likelihood + rule.bytes) / 8);
    cache.entries[successes] = { address, shift };
    return cache.entries[successes];
  }

  /** The sum of the absolute values of the real part. */
  private sumNewRunState({ newRunState, size }: QuadratureRule): number {
    const { heap } = this.workspace;
    let sum = 0;
    for (let k = 0; k < size; k++) sum += Math.abs(heap[newRunState[0] / 8 + k]);
    return sum;
  }
}
