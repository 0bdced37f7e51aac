import type { Variates } from "../../numerics/random.js";
import * as layout from "../assembly/layout.js";
import type { Filter } from "../filter/filter.js";
import { countFailures, countPoints, countSuccesses, type GroupedData, type LogRunEvidence } from "../groups.js";
import type { CutPattern } from "./steps.js";

// Forward filtering, backward sampling of the cut pattern, one run at a time. The filter gives the weight of the data
// before each possible start, and the run's own weight is a Beta function. A batch of patterns scans the data together,
// one SIMD lane each, at about one cycle for each point and pattern. See docs/algorithms.md, "Sampling".

/** Limits the memory of a batch. */
const MAX_RUNS_PER_BATCH = 2e6;
/** With fewer lanes, scalar code is faster than the kernel. */
const MIN_KERNEL_LANES = 3;
/** The lane arrays, as indices into the workspace's heap. */
const FAILURES = layout.LANE_FAILURES / 8;
const SUCCESSES = layout.LANE_SUCCESSES / 8;
const RESIDUALS = layout.LANE_RESIDUALS / 8;

/** Samples the cut pattern from its posterior under Poisson(rate) jumps. */
export class PatternSampler {
  readonly logEvidence: number;
  /** See Filter.computeRunWeights. */
  readonly runWeights: Float64Array;

  constructor(
    readonly filter: Filter,
    readonly rate: number,
    readonly getRunEvidenceTable: () => LogRunEvidence,
  ) {
    ({ logEvidence: this.logEvidence, runWeights: this.runWeights } = filter.computeRunWeights(rate));
  }

  /** Visits `count` independent patterns. `typicalJumps` sets the batch size. */
  samplePatterns(count: number, typicalJumps: number, variates: Variates, visit: (pattern: CutPattern) => void): void {
    const runsPerPattern = Math.min(typicalJumps + 1, this.filter.groups.count);
    const batchSize = Math.min(layout.MAX_LANES, Math.ceil(MAX_RUNS_PER_BATCH / runsPerPattern));
    for (let remaining = count; remaining > 0; remaining -= batchSize) {
      for (const pattern of new PatternBatch(this, Math.min(remaining, batchSize), variates).scanData()) visit(pattern);
    }
  }
}

/**
 * Patterns that are sampled together, from right to left. Each lane holds the end of its current run, the label counts
 * before that end plus the prior's shapes, and a residual: a uniform variate, rescaled as the scan passes possible starts.
 */
class PatternBatch {
  private readonly patterns: CutPattern[];
  private readonly runEnds: Int32Array;
  private readonly heap: Float64Array;

  constructor(
    private readonly sampler: PatternSampler,
    private readonly laneCount: number,
    private readonly variates: Variates,
  ) {
    const { groups, workspace } = sampler.filter;
    workspace.loadData(groups);
    this.heap = workspace.heap;
    this.runEnds = new Int32Array(laneCount);
    this.patterns = Array.from({ length: laneCount }, () => [
      groups.count,
      variates.poisson(sampler.rate * groups.rightMargin),
    ]);
    // The padding lanes have an infinite residual, so they never stop.
    const paddedLaneCount = layout.LANES_PER_ITERATION * Math.ceil(laneCount / layout.LANES_PER_ITERATION);
    for (let lane = 0; lane < paddedLaneCount; lane++) {
      this.setRunEnd(lane, groups.count);
      this.heap[RESIDUALS + lane] = lane < laneCount ? variates.uniform() : Infinity;
    }
  }

  /** The kernel scans each chunk for all lanes. A lane whose run starts in the chunk is scanned again by scalar code. */
  scanData(): CutPattern[] {
    const { laneCount, sampler } = this;
    const { groups, workspace } = sampler.filter;
    workspace.loadRunWeights(sampler.runWeights);
    const { kernels, columns, stride } = workspace;
    const stoppedLanes = new Int32Array(this.heap.buffer, layout.STOPPED_LANES, laneCount);
    const usesKernel = laneCount >= MIN_KERNEL_LANES;
    for (let to = groups.count, from = to; to > 1; to = from) {
      from = usesKernel ? findChunkStart(groups, to) : 1;
      const pointCount = countPoints(groups, from, to);
      if (usesKernel && pointCount <= layout.MAX_CHUNK_POINTS) {
        const successes = countSuccesses(groups, 0, to);
        const failures = countFailures(groups, 0, to);
        const stoppedCount = kernels.scanChunk(columns, stride, to, from, pointCount, successes, failures, laneCount);
        for (let i = 0; i < stoppedCount; i++) this.scanLane(stoppedLanes[i], from, to);
      } else for (let lane = 0; lane < laneCount; lane++) this.scanLane(lane, from, to);
    }
    for (const pattern of this.patterns) pattern.push(0, this.variates.poisson(sampler.rate * groups.leftMargin));
    return this.patterns;
  }

  private setRunEnd(lane: number, end: number): void {
    const { groups, heights } = this.sampler.filter;
    if (lane < this.laneCount) this.runEnds[lane] = end;
    this.heap[SUCCESSES + lane] = countSuccesses(groups, 0, end) + heights.a;
    this.heap[FAILURES + lane] = countFailures(groups, 0, end) + heights.b;
  }

  /** Scans the groups [from, to) from right to left for one lane, and records each run that starts there. */
  private scanLane(lane: number, from: number, to: number): void {
    const { heap, variates } = this;
    const { runWeights, rate, filter } = this.sampler;
    const { groups, heights } = filter;
    const { kinds, gaps } = groups;
    let successes = heap[SUCCESSES + lane] - countSuccesses(groups, 0, to);
    let failures = heap[FAILURES + lane] - countFailures(groups, 0, to);
    let residual = heap[RESIDUALS + lane];
    let continueWeight = 1;
    for (let group = to - 1; group >= from; group--) {
      const kind = kinds[group];
      if (kind === layout.TIE) {
        const fitsInChunk = countPoints(groups, group, group + 1) <= layout.MAX_CHUNK_POINTS;
        continueWeight *= fitsInChunk
          ? computeTiePredictive(groups, group, successes, failures)
          : this.computeJoinRatio(group, this.runEnds[lane]);
        successes += countSuccesses(groups, group, group + 1);
        failures += countFailures(groups, group, group + 1);
      } else {
        // Arithmetic replaces a branch on the label, which the processor could not predict.
        continueWeight *= (kind * successes + (1 - kind) * failures) / (successes + failures);
        successes += kind;
        failures += 1 - kind;
      }
      residual -= continueWeight * runWeights[2 * group];
      continueWeight *= runWeights[2 * group + 1];
      if (residual >= 0) continue;
      this.patterns[lane].push(group, variates.positivePoisson(rate * gaps[group]));
      this.setRunEnd(lane, group);
      successes = heights.a;
      failures = heights.b;
      residual = variates.uniform();
      continueWeight = 1;
    }
    heap[RESIDUALS + lane] = residual / continueWeight;
  }

  /** The predictive probability of a tie given the groups after it up to `runEnd`, divided by the tie's own evidence. */
  private computeJoinRatio(tie: number, runEnd: number): number {
    const logRunEvidence = this.sampler.getRunEvidenceTable();
    return Math.exp(logRunEvidence(tie, runEnd) - logRunEvidence(tie, tie + 1) - logRunEvidence(tie + 1, runEnd));
  }
}

/** The first group of the longest chunk that ends before `to`. A chunk has at least one group, and never group 0. */
function findChunkStart(groups: GroupedData, to: number): number {
  let from = Math.max(1, to - layout.MAX_CHUNK_POINTS);
  while (from < to - 1 && countPoints(groups, from, to) > layout.MAX_CHUNK_POINTS) from++;
  return from;
}

/** The predictive probability of a small tie's labels, for a height with the distribution Beta(successes, failures). */
function computeTiePredictive(groups: GroupedData, tie: number, successes: number, failures: number): number {
  const tieSuccesses = countSuccesses(groups, tie, tie + 1);
  const pointCount = countPoints(groups, tie, tie + 1);
  let [numerator, denominator] = [1, 1];
  for (let point = 0; point < pointCount; point++) {
    numerator *= point < tieSuccesses ? successes + point : failures + point - tieSuccesses;
    denominator *= successes + failures + point;
  }
  return numerator / denominator;
}
