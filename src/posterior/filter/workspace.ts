import { lazy } from "../../util/memo.js";
import * as layout from "../assembly/layout.js";
import { countFailures, countSuccesses, type GroupedData } from "../groups.js";
import { type Complex, versine } from "./complex.js";
import { type Address, instantiateKernels, type Kernels } from "./kernels.js";

/** A quadrature rule for a step's height, in a workspace. assembly/layout.ts describes each array. */
export interface QuadratureRule {
  /** The number of nodes, and the bytes of one array. */
  size: number;
  bytes: number;
  address: Address;
  failureProbability: Address;
  successProbability: Address;
  weights: Address;
  likelihood: Address;
  state: Address;
  stateImaginary: Address;
  newRunState: [real: Address, imaginary: Address];
  inflow: Address;
  scratch: [Address, Address, Address];
}

const PAGE_BYTES = 65536;
/** The memory that a workspace may keep in addition to the columns of its current data. */
const MAX_EXCESS_BYTES = 256e6;

export interface PassMode {
  isComplex: boolean;
  /** Whether the pass stores Σaw for each group, which the posterior mean needs. */
  storesMoments: boolean;
}

/** The sum of the filter's state so far: Σa = (re + i · im) · 2^exponent. */
export interface StateSum extends Complex {
  exponent: number;
}

/**
 * The WebAssembly memory in which passes run, with the layout of assembly/layout.ts. Any number of posteriors in one
 * thread can share it, because each caller starts with `loadData` and copies its results out before it returns.
 * An address is valid until data of another size are loaded. A view is valid until the next allocation.
 */
export class Workspace {
  kernels!: Kernels;
  /** A view of the whole memory. */
  heap!: Float64Array;
  /** The address of the first column, and the bytes from each column to the next. */
  columns!: Address;
  stride!: number;
  private usedBytes!: number;
  private loadedGroups: GroupedData | undefined;
  private loadedRunWeights: Float64Array | undefined;
  private readonly allocations = new Map<string, unknown>();

  constructor() {
    this.reset();
  }

  /** Frees all allocations. WebAssembly memory cannot shrink, so this creates a new instance of the kernels. */
  reset(): void {
    this.kernels = instantiateKernels();
    this.heap = new Float64Array(this.kernels.memory.buffer);
    this.usedBytes = layout.HEAP_START;
    this.columns = this.stride = 0;
    this.loadedGroups = this.loadedRunWeights = undefined;
    this.allocations.clear();
  }

  allocate(bytes: number): Address {
    const address = this.usedBytes;
    const end = address + Math.ceil(bytes / 64) * 64;
    if (end > this.heap.byteLength) {
      this.kernels.memory.grow(Math.ceil((end - this.heap.byteLength) / PAGE_BYTES));
      this.heap = new Float64Array(this.kernels.memory.buffer);
    }
    this.usedBytes = end;
    return address;
  }

  /** Caches an allocation that does not depend on the data, until the next reset. */
  getOrAllocate<Allocation>(key: string, allocate: () => Allocation): Allocation {
    return this.allocations.getOrInsertComputed(key, allocate) as Allocation;
  }

  getView(address: Address, length: number): Float64Array {
    return this.heap.subarray(address / 8, address / 8 + length);
  }

  /** Copies a data set into the columns. Resets first if the columns are too short, or too much memory is allocated. */
  loadData(groups: GroupedData): void {
    // The stride is an odd number of cache lines, so that the columns map to different cache sets.
    const stride = Math.ceil((1.05 * 8 * groups.count) / 4096) * 4096 + 320;
    const isTooSmall = 8 * groups.count + 16 > this.stride;
    const isTooLarge =
      groups.count !== this.loadedGroups?.count && this.usedBytes > layout.COLUMN_COUNT * stride + MAX_EXCESS_BYTES;
    if (isTooSmall || isTooLarge) {
      this.reset();
      this.columns = this.allocate(layout.COLUMN_COUNT * stride);
      this.stride = stride;
    }
    if (this.loadedGroups === groups) return;
    this.loadedGroups = groups;
    this.loadedRunWeights = undefined;
    const { buffer } = this.heap;
    // The kernels read pairs of gaps, so the column is padded with one 0.
    this.getView(this.getColumnAddress(layout.GAPS), groups.count + 1)
      .fill(0, groups.count)
      .set(groups.gaps);
    new Uint8Array(buffer, this.getColumnAddress(layout.KINDS), groups.count).set(groups.kinds);
    const tieCounts = new Uint32Array(buffer, this.getColumnAddress(layout.TIE_COUNTS), 2 * groups.count);
    for (let i = groups.kinds.indexOf(layout.TIE); i >= 0; i = groups.kinds.indexOf(layout.TIE, i + 1)) {
      tieCounts[2 * i] = countSuccesses(groups, i, i + 1);
      tieCounts[2 * i + 1] = countFailures(groups, i, i + 1);
    }
  }

  getColumn(column: number): Float64Array {
    return this.getView(this.getColumnAddress(column), this.loadedGroups?.count ?? 0);
  }

  /** Overwrites the first two columns with the result of Filter.computeRunWeights. */
  loadRunWeights(runWeights: Float64Array): void {
    if (this.loadedRunWeights !== runWeights) this.heap.set(runWeights, this.columns / 8);
    this.loadedRunWeights = runWeights;
  }

  /** Sets the columns NO_CUT and CUT for Poisson(rate) jumps. A gap's expected jumps are capped at `maxJumps`. */
  setCutProbabilities(rate: number, maxJumps: number): void {
    const gaps = this.getColumn(layout.GAPS);
    const noCuts = this.getColumnAddress(layout.NO_CUT);
    const cuts = this.getColumnAddress(layout.CUT);
    this.kernels.computeCutProbabilities(gaps.byteOffset, noCuts, cuts, gaps.byteLength, rate, maxJumps);
    this.loadedRunWeights = undefined;
  }

  /** Marks each jump by a z on the unit circle. Call it after `setCutProbabilities`. */
  markCuts(rate: number, z: Complex): void {
    this.kernels.markCuts(this.columns, this.stride, this.getColumn(layout.GAPS).byteLength, rate, -versine(z), z.im);
  }

  /** Sets the rule's state to the prior. */
  startPass(rule: QuadratureRule): void {
    this.getView(rule.state, rule.size).set(this.getView(rule.weights, rule.size));
    this.getView(rule.stateImaginary, rule.size).fill(0);
    this.setStateSum({ re: 1, im: 0, exponent: 0 });
  }

  /** Continues a pass over the groups [from, to). */
  runFilter(
    rule: QuadratureRule,
    from: number,
    to: number,
    { isComplex, storesMoments }: PassMode,
    tracksNewRuns = false,
  ): void {
    const { kernels, columns, stride } = this;
    kernels.runFilter(rule.address, rule.bytes, columns, stride, from, to, isComplex, storesMoments, tracksNewRuns);
  }

  getStateSum(): StateSum {
    const { heap } = this;
    return {
      re: heap[layout.SUM_REGISTER / 8],
      im: heap[layout.SUM_IMAGINARY_REGISTER / 8],
      exponent: heap[layout.EXPONENT_REGISTER / 8],
    };
  }

  setStateSum({ re, im, exponent }: StateSum): void {
    this.heap[layout.SUM_REGISTER / 8] = re;
    this.heap[layout.SUM_IMAGINARY_REGISTER / 8] = im;
    this.heap[layout.EXPONENT_REGISTER / 8] = exponent;
  }

  private getColumnAddress(column: number): Address {
    return this.columns + column * this.stride;
  }
}

/** The entry points pass this workspace down, so that all data sets in a thread reuse its quadrature rules. */
export const getThreadWorkspace: () => Workspace = lazy(() => new Workspace());
