import { doubleCapacity, type Observations } from "./arrays.js";
import { ObliqueDirections } from "./oblique-directions.js";
import { type Split, SplitSearch } from "./split-search.js";

export interface SplitRule {
  /** The maximum fraction of a node's observations in either child. 1 removes the constraint. */
  q: number;
  /** If true, an axis that recent ancestors have not split is forced, as in GO (5.3a). */
  forceAxes: boolean;
  /** If true, and ties leave an axis no split within q, its most balanced split is admissible. This departs from GO. */
  relaxOnTies?: boolean;
  /** The maximum number of oblique directions among the faces of one box. */
  directions?: number;
}

const INITIAL_NODE_CAPACITY = 16;

/**
 * A binary tree of boxes. Siblings have consecutive numbers, left then right, which are higher than their parent's. The
 * numbers are not in order of creation time.
 */
export class Partition {
  /** The number of nodes. */
  size = 1;
  /** Two entries for each node: its split axis, and its left child, which is 0 for a leaf. */
  links = new Int32Array(2 * INITIAL_NODE_CAPACITY);
  thresholds = new Float64Array(INITIAL_NODE_CAPACITY);
  /** 2d entries for each node: (lower, upper] on each axis. */
  limits: Float64Array;
  readonly parents: number[] = [-1];
  /** The sample size at which each node was created. */
  readonly creationTimes: number[] = [0];
  /** The sample size at each split on a forced axis. */
  readonly forcedSplitTimes: number[] = [];
  /** The leaf of each observation that has been added to the tree. */
  readonly leafBySample: Int32Array;
  readonly d: number;
  /** Defined for an oblique tree, in which a split axis of d or more is one of these directions. */
  readonly directions?: ObliqueDirections;
  private search: SplitSearch;
  private rightIndices = new Int32Array(0);

  constructor(
    readonly data: Observations,
    private readonly rule: SplitRule,
  ) {
    this.d = data.columns.length;
    if (rule.directions) this.directions = new ObliqueDirections(this.d, rule.directions);
    this.limits = new Float64Array(2 * this.d * INITIAL_NODE_CAPACITY).map((_, i) => (i % 2 ? Infinity : -Infinity));
    this.leafBySample = new Int32Array(data.y.length);
    this.search = this.createSearch();
  }

  /**
   * Splits `leaf`, whose observations are the rows of `observations` at the first `count` of `indices`. `time` is the
   * current sample size. Returns false if no split is admissible.
   */
  splitLeaf(leaf: number, observations: Observations, indices: Int32Array, count: number, time: number): boolean {
    const minChildSize = Math.max(1, count - Math.floor(this.rule.q * count + 1e-9));
    const forcedAxis = this.rule.forceAxes ? this.findForcedAxis(leaf) : -1;
    const { search } = this;
    search.loadNode(observations, indices, count);
    const forcedSplit = forcedAxis >= 0 ? search.findBestSplit(forcedAxis, forcedAxis + 1, minChildSize) : undefined;
    const split = forcedSplit ?? this.findUnforcedSplit(leaf, count, minChildSize);
    if (!split) return false;
    if (forcedSplit) this.forcedSplitTimes.push(time);
    this.addChildren(leaf, split, time);
    return true;
  }

  /** Stably partitions `indices[from, to)` by the split of `node`, left child first. Returns where the right one starts. */
  partitionIndices(node: number, { columns }: Observations, indices: Int32Array, from: number, to: number): number {
    if (to - from > this.rightIndices.length) this.rightIndices = new Int32Array(to - from);
    const { rightIndices, directions } = this;
    const axis = this.links[2 * node];
    const threshold = this.thresholds[node];
    const column =
      axis < this.d
        ? columns[axis]
        : (directions as ObliqueDirections).projectRows(axis, columns, indices.subarray(from, to));
    let middle = from;
    // Each index is written to both sides, which avoids an unpredictable branch.
    for (let i = from; i < to; i++) {
      const index = indices[i];
      indices[middle] = index;
      rightIndices[i - middle] = index;
      middle += +(column[index] <= threshold);
    }
    for (let i = middle; i < to; i++) indices[i] = rightIndices[i - middle];
    return middle;
  }

  /** Frees the scratch buffers, which are as large as the largest node that was split. */
  releaseBuffers(): void {
    this.search = this.createSearch();
    this.rightIndices = new Int32Array(0);
  }

  /** Returns the leaf of `point` in the tree at sample size `time`. The search starts at `node`, which must contain it. */
  findLeaf(point: ArrayLike<number>, time: number, node = 0): number {
    const { links, thresholds, creationTimes, directions, d } = this;
    for (let left = links[2 * node + 1]; left !== 0 && creationTimes[left] <= time; left = links[2 * node + 1]) {
      const axis = links[2 * node];
      const coordinate = axis < d ? point[axis] : (directions as ObliqueDirections).projectPoint(axis, point);
      node = left + +(coordinate > thresholds[node]);
    }
    return node;
  }

  containsPoint(node: number, point: ArrayLike<number>): boolean {
    const { limits, d } = this;
    for (let axis = 0; axis < d; axis++) {
      const offset = 2 * (node * d + axis);
      if (point[axis] <= limits[offset] || point[axis] > limits[offset + 1]) return false;
    }
    return this.directions?.containsPoint(node, point) ?? true;
  }

  private createSearch(): SplitSearch {
    return new SplitSearch(this.d, this.rule.relaxOnTies, this.rule.directions);
  }

  private findUnforcedSplit(leaf: number, count: number, minChildSize: number): Split | undefined {
    const { search, directions } = this;
    if (directions) return directions.findBestSplit(leaf, search, count, minChildSize);
    return search.findBestSplit(0, this.d, minChildSize);
  }

  /** GO (5.3a, b): the lowest axis that none of the 4d nearest ancestors splits. Returns −1 if none, or fewer ancestors. */
  private findForcedAxis(node: number): number {
    const isSplit = new Array<boolean>(this.d).fill(false);
    for (let generation = 0, ancestor = node; generation < 4 * this.d; generation++) {
      ancestor = this.parents[ancestor];
      if (ancestor < 0) return -1;
      const axis = this.links[2 * ancestor];
      if (axis < this.d) isSplit[axis] = true;
    }
    return isSplit.indexOf(false);
  }

  private addChildren(node: number, { axis, threshold }: Split, time: number): void {
    const left = this.size;
    const stride = 2 * this.d;
    this.size += 2;
    if (this.size > this.thresholds.length) {
      this.links = doubleCapacity(this.links);
      this.thresholds = doubleCapacity(this.thresholds);
      this.limits = doubleCapacity(this.limits);
    }
    this.links[2 * node] = axis;
    this.links[2 * node + 1] = left;
    this.thresholds[node] = threshold;
    for (const side of [0, 1]) {
      const offset = (left + side) * stride;
      this.limits.copyWithin(offset, node * stride, (node + 1) * stride);
      // The threshold is the left child's upper limit, and the right child's lower limit.
      if (axis < this.d) this.limits[offset + 2 * axis + 1 - side] = threshold;
      this.parents.push(node);
      this.creationTimes.push(time);
    }
    this.directions?.addChildren(node, axis, threshold);
  }
}
