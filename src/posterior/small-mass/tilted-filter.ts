import type { Address } from "../filter/kernels.js";
import type { IndependentCuts } from "./cut-priors.js";
import type { Sites } from "./sites.js";
import { BLOCK_SITES, type TiltedData, TiltedState } from "./tilted-state.js";

const MAX_CHECKPOINT_BYTES = 100e6;

/** The filter's states over the sites [from, to). The arrays are valid only while the block is being visited. */
export interface Block {
  from: number;
  to: number;
  /** Row r is the state before site from + r, with one mantissa for each bin. */
  rows: Float64Array;
  /** The factors that convert the bins' mantissas to a common scale. */
  scales: Float64Array;
  /** A run that starts at site from + r adds inflowWeights[r] · inflow to the state. */
  inflowWeights: Float64Array;
  inflow: Float64Array;
  /** The part of the last row that comes from runs that span the whole block. */
  spanningState: Float64Array;
}

interface Checkpoint {
  mantissas: Float64Array;
  exponents: Float64Array;
  log2Total: number;
}

/** The tilted filter for a prior that cuts the gaps independently. A pass costs O(sites × bins). */
export class TiltedFilter {
  /** The probabilities that the gap before each site is not cut, and is cut. A run always starts at the first site. */
  readonly noCuts: Float64Array;
  readonly cutProbabilities: Float64Array;
  private readonly inflowWeights = new Float64Array(BLOCK_SITES);
  private state!: TiltedState;
  private rows!: Address;
  private log2Total = 0;

  constructor(
    readonly data: TiltedData,
    readonly sites: Sites,
    readonly cuts: IndependentCuts,
  ) {
    const logNoCuts = sites.x.map((x, site) => (site === 0 ? -Infinity : cuts.logNoCut(sites.x[site - 1], x)));
    this.noCuts = logNoCuts.map(Math.exp);
    this.cutProbabilities = logNoCuts.map((logNoCut) => -Math.expm1(logNoCut));
  }

  /** log Z_θ */
  computeLogEvidence(θ: number): number {
    this.startPass(θ);
    for (let from = 0; from < this.sites.count; from += BLOCK_SITES) this.runBlock(from);
    return this.log2Total * Math.LN2;
  }

  /** Visits the blocks from right to left, recomputing each from a checkpoint. If those need too much memory, it uses two levels. */
  visitBlocksBackwards(θ: number, visit: (block: Block) => void): void {
    this.startPass(θ);
    const blockCount = Math.ceil(this.sites.count / BLOCK_SITES);
    const visitRange = (first: number, end: number, stride: number): void => {
      const checkpoints: Checkpoint[] = [];
      for (let block = first; block < end; block++) {
        if ((block - first) % stride === 0) checkpoints.push(this.saveCheckpoint());
        this.runBlock(block * BLOCK_SITES);
      }
      for (let checkpoint = checkpoints.pop(); checkpoint; checkpoint = checkpoints.pop()) {
        const block = first + checkpoints.length * stride;
        this.restoreCheckpoint(checkpoint);
        if (stride > 1) visitRange(block, Math.min(end, block + stride), 1);
        else visit(this.recomputeBlock(block * BLOCK_SITES));
      }
    };
    const fitsInMemory = 2 * this.state.rule.bytes * blockCount < MAX_CHECKPOINT_BYTES;
    visitRange(0, blockCount, fitsInMemory ? 1 : Math.ceil(Math.sqrt(blockCount)));
  }

  private startPass(θ: number): void {
    const { workspace } = this.data;
    this.state = new TiltedState(this.data, this.sites, θ);
    const { bytes } = this.state.rule;
    this.rows = workspace.getOrAllocate(`tilted rows ${bytes}`, () => workspace.allocate((BLOCK_SITES + 1) * bytes));
    this.log2Total = 0;
  }

  private saveCheckpoint(): Checkpoint {
    const { state, log2Total } = this;
    return {
      mantissas: state.getView(state.rule.state).slice(),
      exponents: state.getView(state.exponents).slice(),
      log2Total,
    };
  }

  private restoreCheckpoint({ mantissas, exponents, log2Total }: Checkpoint): void {
    const { state } = this;
    state.getView(state.rule.state).set(mantissas);
    state.getView(state.exponents).set(exponents);
    this.log2Total = log2Total;
  }

  /** Runs the block that starts at site `from`. With `storesRows`, each step writes a new row, and the state keeps the first. */
  private runBlock(from: number, storesRows = false): void {
    const { state } = this;
    const { state: mantissas, bytes } = state.rule;
    const to = Math.min(this.sites.count, from + BLOCK_SITES);
    let maxCut = 0;
    for (let site = from; site < to; site++) maxCut = Math.max(maxCut, this.cutProbabilities[site]);
    const { inflowExponent, totalExponent } = state.rescaleForBlock(this.log2Total + Math.log2(maxCut));
    const totalToInflowScale = maxCut > 0 ? Math.exp((totalExponent - inflowExponent) * Math.LN2) : 0;

    if (storesRows) state.getView(this.rows).set(state.getView(mantissas));
    const [firstRow, stride] = storesRows ? [this.rows, bytes] : [mantissas, 0];
    let total = Math.exp((this.log2Total - totalExponent) * Math.LN2);
    for (let site = from, row = firstRow; site < to; site++, row += stride) {
      this.inflowWeights[site - from] = this.cutProbabilities[site] * totalToInflowScale * total;
      total = state.applySite(site, row, row + stride, this.noCuts[site], this.inflowWeights[site - from]);
    }
    this.log2Total = Math.log2(total) + totalExponent;
  }

  private recomputeBlock(from: number): Block {
    const { state } = this;
    // A tilted pass is real, so the imaginary array is free.
    const { state: mantissas, stateImaginary: spanningState, inflow, size } = state.rule;
    const to = Math.min(this.sites.count, from + BLOCK_SITES);
    this.runBlock(from, true);
    for (let site = from; site < to; site++)
      state.applySite(site, site === from ? mantissas : spanningState, spanningState, this.noCuts[site], 0);
    return {
      from,
      to,
      rows: this.data.workspace.getView(this.rows, (BLOCK_SITES + 1) * size),
      scales: state.getView(state.scales),
      inflowWeights: this.inflowWeights,
      inflow: state.getView(inflow),
      spanningState: state.getView(spanningState),
    };
  }
}
