import { findUpperBound } from "../numerics/search.js";
import { InputError } from "../util/errors.js";
import { doubleCapacity, type Observations } from "./arrays.js";
import { type BoxSize, evaluateBoxSize, SPLIT_FACTOR } from "./box-size.js";
import { LeafSamples } from "./leaf-samples.js";
import { NodeBuffer } from "./node-buffer.js";
import { Partition, type SplitRule } from "./partition.js";
import { PendingSamples } from "./pending-samples.js";
import { MAX_BATCH_SIZE, Router } from "./router.js";

/** A stage multiplies n by at most this, so that one leaf's new observations still fit in the CPU cache. */
const MAX_STAGE_RATIO = 16;
const MAX_STAGE_BYTES = 64e6;
/**
 * A stage ends early once a leaf has this multiple of 8k new observations. Without the limit, sorted input would grow a
 * deep subtree within one stage, and partition the same observations at each of its levels.
 */
const MAX_PENDING_FACTOR = 40;

/** Estimates the temporary memory of growing a tree to n observations. */
export function estimateGrowthBytes(n: number, d: number, k: number): number {
  const rowBytes = Float64Array.BYTES_PER_ELEMENT * (d + 2);
  const pendingBytes = Math.min(MAX_STAGE_BYTES, n * rowBytes);
  const bufferBytes = Math.min(n, 2 * MAX_PENDING_FACTOR * SPLIT_FACTOR * k) * rowBytes;
  return pendingBytes + bufferBytes + estimateSearchBytes(Math.min(n, 2 * SPLIT_FACTOR * k), d);
}

/** Estimates the temporary memory of splitting a node of `count` observations. */
export function estimateSearchBytes(count: number, d: number): number {
  return count * (50 + 10 * d);
}

/** A leaf whose observations are in the node buffer. */
interface BufferedLeaf {
  node: number;
  /** The buffer indices of its observations, in order of arrival. */
  indices: Int32Array;
  /** The number of those that the rule has already processed. */
  processedCount: number;
  /** A lower bound on 8k(n) at the remaining arrivals. */
  splitSize: number;
}

/**
 * The sequential rule of GO section 5. The partition records each node's creation time, so it contains the tree of every
 * smaller sample size.
 *
 * The subtree of a node depends only on its own observations and their arrival times. Observations are therefore added in
 * stages: each is routed to its leaf in the tree at the start of the stage, and then each leaf is grown independently.
 */
export class NestedTree {
  readonly partition: Partition;
  private n = 0;
  private readonly leafSamples: LeafSamples;
  private readonly router: Router;
  private buffer: NodeBuffer;
  /** For a leaf that had no admissible split because of ties, the count at which the split is retried. */
  private readonly retryCounts = new Map<number, number>();
  /** For each leaf, the number of its new observations in this stage. */
  private pendingCounts = new Int32Array(16);
  /** For each leaf, its next row in the pending samples, or −1 if it cannot split in this stage. */
  private nextRows = new Int32Array(16);
  /** The leaves that have new observations in this stage. */
  private pendingLeaves: number[] = [];
  private maxPendingCount = 0;

  /** `data` is read only up to the n that is passed to `growTo`. */
  constructor(
    private readonly data: Observations,
    private readonly k: BoxSize,
    rule: SplitRule,
  ) {
    this.partition = new Partition(data, rule);
    this.router = new Router(this.partition, (leaf, count) => {
      if (this.pendingCounts[leaf] === 0) this.pendingLeaves.push(leaf);
      this.pendingCounts[leaf] += count;
      this.maxPendingCount = Math.max(this.maxPendingCount, this.pendingCounts[leaf]);
    });
    this.leafSamples = new LeafSamples(data.y.length);
    this.buffer = new NodeBuffer(data);
  }

  growTo(n: number): void {
    const pending = new PendingSamples(this.data);
    while (this.n < n) {
      const splitSize = SPLIT_FACTOR * evaluateBoxSize(this.k, this.n);
      // Stages are counted back from n, so that the last and largest one has few earlier observations to reload.
      let end = n;
      while (end > MAX_STAGE_RATIO * Math.max(this.n + 1, splitSize)) end = Math.ceil(end / MAX_STAGE_RATIO);
      this.runStage(Math.min(end, this.n + pending.countRowsIn(MAX_STAGE_BYTES)), splitSize, pending);
    }
    this.buffer = new NodeBuffer(this.data);
    this.partition.releaseBuffers();
  }

  /** Adds observations up to at most `maxEnd`. Since k is nondecreasing, no leaf smaller than `splitSize` can split. */
  private runStage(maxEnd: number, splitSize: number, pending: PendingSamples): void {
    while (this.partition.size > this.pendingCounts.length) {
      this.pendingCounts = doubleCapacity(this.pendingCounts);
      this.nextRows = doubleCapacity(this.nextRows);
    }
    const end = this.routeObservations(maxEnd, MAX_PENDING_FACTOR * SPLIT_FACTOR * evaluateBoxSize(this.k, maxEnd));
    pending.reserveRows(this.allocateRows(splitSize));
    this.assignToLeaves(end, pending);
    const { leafSamples, pendingCounts, nextRows, buffer } = this;
    for (const leaf of this.pendingLeaves) {
      const newCount = pendingCounts[leaf];
      pendingCounts[leaf] = 0;
      if (nextRows[leaf] < 0) continue;
      const processedCount = leafSamples.getCount(leaf);
      const count = processedCount + newCount;
      buffer.reset(count);
      leafSamples.drainIndices(leaf, buffer.sampleIndices);
      buffer.loadObservations(processedCount);
      pending.copyRows(nextRows[leaf] - newCount, newCount, buffer, processedCount);
      this.growSubtree({ node: leaf, indices: buffer.order.subarray(0, count), processedCount, splitSize });
    }
    this.n = end;
  }

  /** Routes new observations up to `maxEnd`, or until a leaf has `pendingLimit` of them. Returns the stage's end. */
  private routeObservations(maxEnd: number, pendingLimit: number): number {
    this.pendingLeaves = [];
    this.maxPendingCount = 0;
    let end = this.n;
    while (end < maxEnd && this.maxPendingCount < pendingLimit) {
      // At its rate so far, the largest leaf reaches the limit after this many more observations.
      const countToLimit = Math.ceil(
        ((pendingLimit - this.maxPendingCount) * (end - this.n + 1)) / (this.maxPendingCount + 1),
      );
      const batchSize = Math.min(MAX_BATCH_SIZE, maxEnd - end, countToLimit);
      this.router.routeBatch(end, batchSize);
      end += batchSize;
    }
    return end;
  }

  /** Allocates a range of pending rows to each leaf that may split in this stage. Returns the total row count. */
  private allocateRows(splitSize: number): number {
    const { leafSamples, pendingCounts, nextRows } = this;
    let rowCount = 0;
    for (const leaf of this.pendingLeaves) {
      const finalCount = leafSamples.getCount(leaf) + pendingCounts[leaf];
      const maySplit = finalCount >= Math.max(splitSize, this.retryCounts.get(leaf) ?? 0);
      nextRows[leaf] = maySplit ? rowCount : -1;
      if (maySplit) rowCount += pendingCounts[leaf];
    }
    return rowCount;
  }

  /** Writes each new observation to its leaf's pending rows, or appends it to the leaf if that cannot split. */
  private assignToLeaves(end: number, pending: PendingSamples): void {
    const { nextRows, leafSamples } = this;
    const { leafBySample } = this.partition;
    for (let i = this.n; i < end; i++) {
      const leaf = leafBySample[i];
      if (nextRows[leaf] < 0) leafSamples.appendIndex(leaf, i);
      else pending.writeRow(nextRows[leaf]++, i);
    }
  }

  /** Applies the rule to the unprocessed observations of `root`, and then to those of each descendant. */
  private growSubtree(root: BufferedLeaf): void {
    const { partition, buffer } = this;
    const stack = [root];
    for (let leaf = stack.pop(); leaf; leaf = stack.pop()) {
      const { node, indices } = leaf;
      const split = this.splitAtFirstEligibleArrival(leaf);
      if (!split) {
        this.storeLeaf(node, indices);
        continue;
      }
      const lastProcessedIndex = indices[split.count - 1];
      const leftCount = partition.partitionIndices(node, buffer, indices, 0, indices.length);
      for (const [side, childIndices] of [indices.subarray(0, leftCount), indices.subarray(leftCount)].entries()) {
        stack.push({
          node: partition.size - 2 + side,
          indices: childIndices,
          processedCount: findUpperBound(childIndices, lastProcessedIndex),
          splitSize: split.splitSize,
        });
      }
    }
  }

  /**
   * Splits a leaf at the first arrival at which it has 8k(n) observations and an admissible split. Returns its count and
   * 8k(n) at that arrival, or undefined if there is none.
   */
  private splitAtFirstEligibleArrival(leaf: BufferedLeaf): { count: number; splitSize: number } | undefined {
    const { buffer } = this;
    const { node, indices } = leaf;
    let { splitSize } = leaf;
    let count = Math.max(leaf.processedCount + 1, splitSize, this.retryCounts.get(node) ?? 0);
    while (count <= indices.length) {
      const time = buffer.sampleIndices[indices[count - 1]] + 1;
      const k = this.k(time);
      const previousK = splitSize / SPLIT_FACTOR;
      if (!(k >= previousK)) throw new InputError(`k must not decrease, but k(${time}) is ${k}, below ${previousK}`);
      splitSize = SPLIT_FACTOR * k;
      if (count < splitSize) {
        count = splitSize;
      } else if (this.partition.splitLeaf(node, buffer, indices, count, time)) {
        return { count, splitSize };
      } else {
        // Ties leave no admissible split. Retrying at twice the count keeps the total cost linear.
        count *= 2;
        this.retryCounts.set(node, count);
      }
    }
    return undefined;
  }

  /** Records the observations of a finished leaf. It overwrites the buffer indices in `indices` with sample indices. */
  private storeLeaf(leaf: number, indices: Int32Array): void {
    const { sampleIndices } = this.buffer;
    const { leafBySample } = this.partition;
    for (let i = 0; i < indices.length; i++) {
      indices[i] = sampleIndices[indices[i]];
      leafBySample[indices[i]] = leaf;
    }
    this.leafSamples.setIndices(leaf, indices);
  }
}
