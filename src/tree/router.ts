import type { Partition } from "./partition.js";

/** The coordinates of a batch of this size stay in the CPU cache. */
export const MAX_BATCH_SIZE = 16_384;

/**
 * Finds the leaves of a batch of observations, by partitioning the batch at each split in turn. Sorted input makes trees
 * thousands of levels deep. Below a depth limit, each observation is therefore routed singly, from the previous one's leaf.
 */
export class Router {
  private readonly indices: Int32Array;
  private readonly point: Float64Array;
  /** For each subtree at the depth limit, the leaf that was found last. */
  private readonly lastLeafBySubtree = new Map<number, number>();

  /** `onLeafReached` is called with a leaf and the number of observations that reached it, maybe several times a leaf. */
  constructor(
    private readonly partition: Partition,
    private readonly onLeafReached: (leaf: number, count: number) => void,
  ) {
    this.indices = new Int32Array(Math.min(MAX_BATCH_SIZE, partition.data.y.length));
    this.point = new Float64Array(partition.d);
  }

  /** Records in the partition the leaves of `count` observations, starting at sample index `start`. */
  routeBatch(start: number, count: number): void {
    const { indices } = this;
    for (let i = 0; i < count; i++) indices[i] = start + i;
    const balancedDepth = 32 - Math.clz32(this.partition.size);
    this.routeRange(0, 0, count, 2 * balancedDepth);
  }

  private routeRange(node: number, from: number, to: number, remainingDepth: number): void {
    const { partition, indices } = this;
    const { leafBySample } = partition;
    const left = partition.links[2 * node + 1];
    if (left === 0) {
      for (let i = from; i < to; i++) leafBySample[indices[i]] = node;
      this.onLeafReached(node, to - from);
    } else if (remainingDepth === 0) {
      this.routeEachObservation(node, from, to);
    } else {
      const middle = partition.partitionIndices(node, partition.data, indices, from, to);
      if (from < middle) this.routeRange(left, from, middle, remainingDepth - 1);
      if (middle < to) this.routeRange(left + 1, middle, to, remainingDepth - 1);
    }
  }

  private routeEachObservation(subtree: number, from: number, to: number): void {
    const { partition, indices, point } = this;
    const { columns } = partition.data;
    let node = this.lastLeafBySubtree.get(subtree) ?? subtree;
    for (let i = from; i < to; i++) {
      for (let axis = 0; axis < point.length; axis++) point[axis] = columns[axis][indices[i]];
      while (!partition.containsPoint(node, point)) node = partition.parents[node];
      node = partition.findLeaf(point, Infinity, node);
      partition.leafBySample[indices[i]] = node;
      this.onLeafReached(node, 1);
    }
    this.lastLeafBySubtree.set(subtree, node);
  }
}
