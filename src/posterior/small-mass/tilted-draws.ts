import type { Variates } from "../../numerics/random.js";
import { findUpperBound } from "../../numerics/search.js";
import type { Runs } from "./cut-priors.js";
import { computeLogLikelihood } from "./sites.js";
import type { Block, TiltedFilter } from "./tilted-filter.js";
import { BLOCK_SITES } from "./tilted-state.js";

/** Limits the memory of a batch. */
const MAX_RUNS_PER_BATCH = 6e6;
const NO_BIN = -1;

export interface WeightedRuns extends Runs {
  /** log(prior × likelihood / the probability with which the runs were sampled). */
  logWeight: number;
}

/** Independent draws from a tilted filter. The weights use the actual sampling probabilities, so an inexact tilt causes no bias. */
export function sampleTiltedRuns(
  filter: TiltedFilter,
  θ: number,
  count: number,
  variates: Variates,
  visit: (runs: WeightedRuns) => void,
): void {
  const batchSize = Math.ceil(MAX_RUNS_PER_BATCH / Math.min(filter.sites.count, filter.cuts.jumps + 200));
  for (let remaining = count; remaining > 0; remaining -= batchSize) {
    const batch = new TiltedBatch(filter, Math.min(remaining, batchSize), variates);
    filter.visitBlocksBackwards(θ, (block) => batch.scanBlock(block));
    for (const runs of batch.draws) visit(runs);
  }
}

/** Draws that are sampled together from right to left, one lane each. A lane samples a run's bin at its end, and then its start. */
class TiltedBatch {
  readonly draws: WeightedRuns[];
  /** The bin of each lane's current run, and the probability with which it was sampled. */
  private readonly bins: Int32Array;
  private readonly binProbabilities: Float64Array;
  /** The probability that the current run extends this far left. The run starts where that falls to the lane's uniform variate. */
  private readonly survivals: Float64Array;
  private readonly uniforms: Float64Array;
  /** The cumulative sums over the bins for each row of the current block, computed on demand. */
  private readonly cumulativeRows: Float64Array;
  private readonly isRowCumulated = new Uint8Array(BLOCK_SITES + 1);

  constructor(
    private readonly filter: TiltedFilter,
    laneCount: number,
    private readonly variates: Variates,
  ) {
    this.draws = Array.from({ length: laneCount }, () => ({ starts: [], heights: [], logWeight: 0 }));
    this.bins = new Int32Array(laneCount).fill(NO_BIN);
    this.binProbabilities = new Float64Array(laneCount);
    this.survivals = new Float64Array(laneCount);
    this.uniforms = new Float64Array(laneCount);
    this.cumulativeRows = new Float64Array((BLOCK_SITES + 1) * filter.data.bins.size);
  }

  /** A lane whose run spans the whole block costs O(1). The others are scanned site by site. */
  scanBlock(block: Block): void {
    const { bins, survivals, uniforms } = this;
    const { rows, spanningState } = block;
    const lastRowStart = (block.to - block.from) * spanningState.length;
    this.isRowCumulated.fill(0);
    for (let lane = 0; lane < bins.length; lane++) {
      const bin = bins[lane];
      const survival = bin === NO_BIN ? 0 : (survivals[lane] * spanningState[bin]) / rows[lastRowStart + bin];
      if (survival > uniforms[lane]) survivals[lane] = survival;
      else this.scanLane(lane, block);
    }
  }

  private scanLane(lane: number, block: Block): void {
    const { bins, survivals, uniforms } = this;
    const { from, to, rows, inflowWeights, inflow } = block;
    const { noCuts } = this.filter;
    for (let row = to - from - 1; row >= 0; row--) {
      if (bins[lane] === NO_BIN) this.sampleBin(lane, block, row + 1);
      const continueWeight = noCuts[from + row] * rows[row * inflow.length + bins[lane]];
      const startWeight = inflowWeights[row] * inflow[bins[lane]];
      const normaliser = survivals[lane] / (continueWeight + startWeight);
      if (continueWeight * normaliser > uniforms[lane]) survivals[lane] = continueWeight * normaliser;
      else this.recordRun(lane, from + row, startWeight * normaliser);
    }
  }

  private sampleBin(lane: number, { rows, scales }: Block, row: number): void {
    const { cumulativeRows, variates } = this;
    const binCount = scales.length;
    const rowStart = row * binCount;
    if (!this.isRowCumulated[row]) {
      this.isRowCumulated[row] = 1;
      for (let bin = 0, sum = 0; bin < binCount; bin++) {
        sum += rows[rowStart + bin] * scales[bin];
        cumulativeRows[rowStart + bin] = sum;
      }
    }
    const total = cumulativeRows[rowStart + binCount - 1];
    const bin =
      findUpperBound(cumulativeRows, variates.uniform() * total, rowStart, rowStart + binCount - 1) - rowStart;
    this.bins[lane] = bin;
    this.binProbabilities[lane] = (rows[rowStart + bin] * scales[bin]) / total;
    this.survivals[lane] = 1;
    this.uniforms[lane] = variates.uniform();
  }

  /** Samples the height of the run that starts at `start`, and updates the draw's weight. */
  private recordRun(lane: number, start: number, startProbability: number): void {
    const { sites, cuts, cutProbabilities, data } = this.filter;
    const runs = this.draws[lane];
    const bin = this.bins[lane];
    const end = runs.starts.length > 0 ? runs.starts[runs.starts.length - 1] : sites.count;
    const height = data.bins.sampleHeight(bin, this.variates.uniform);
    const logLikelihood = computeLogLikelihood(sites, start, end, height);
    const priorOverProposal =
      (data.bins.weights[bin] / this.binProbabilities[lane]) * (cutProbabilities[start] / startProbability);
    runs.logWeight += Math.log(priorOverProposal) + cuts.logNoCut(sites.x[start], sites.x[end - 1]) + logLikelihood;
    runs.starts.push(start);
    runs.heights.push(height);
    this.bins[lane] = NO_BIN;
  }
}
