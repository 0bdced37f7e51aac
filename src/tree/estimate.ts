import type { Partition } from "./partition.js";

/** Two parallel faces of a box: lower < direction · x ≤ upper. The direction is a unit vector. */
export interface Faces {
  direction: number[];
  lower: number;
  upper: number;
}

/** The estimator ĥ_n of GO (3.5), computed from a partition that has been grown to at least n observations. */
export class TreeEstimate {
  /** The nodes that are leaves at sample size n, oldest first. */
  readonly leaves: number[] = [];
  /** The number of observations in each node, internal nodes included. */
  readonly counts: Int32Array;
  /** The mean response in each node, internal nodes included. */
  readonly means: Float64Array;

  /** Responses are clipped to ±`truncation`, which gives ĥ_(n,γ). */
  constructor(
    readonly partition: Partition,
    readonly n: number,
    readonly k: number,
    truncation = Infinity,
  ) {
    const { size, creationTimes } = partition;
    for (let node = 0; node < size; node++) if (creationTimes[node] <= n && this.isLeaf(node)) this.leaves.push(node);
    this.leaves.sort((a, b) => creationTimes[a] - creationTimes[b] || a - b);
    this.counts = new Int32Array(size);
    this.means = new Float64Array(size);
    this.computeLeafMeans(truncation);
    this.computeInternalMeans();
  }

  /** Returns true if `node` has fewer than k observations. At n = 1 no node is starved, since GO define ĥ_1 = Y_1. */
  isStarved(node: number): boolean {
    return this.n !== 1 && this.counts[node] < this.k;
  }

  /** Returns the prediction in `node`: its mean response, or 0 if it is starved. */
  getValue(node: number): number {
    return this.isStarved(node) || this.n === 0 ? 0 : this.means[node];
  }

  predict(point: ArrayLike<number>): number {
    return this.getValue(this.partition.findLeaf(point, this.n));
  }

  /** Returns the limits of `node`: (lower, upper] on each axis in turn. */
  getLimits(node: number): Float64Array {
    const { limits, d } = this.partition;
    return limits.subarray(2 * d * node, 2 * d * (node + 1));
  }

  getObliqueFaces(node: number): Faces[] {
    const { directions } = this.partition;
    if (!directions) return [];
    return directions.slabs[node].map(({ axis, lower, upper }) => ({
      direction: [...directions.getVector(axis)],
      lower,
      upper,
    }));
  }

  /** Returns true if `node` has no children at sample size n. */
  private isLeaf(node: number): boolean {
    const { links, creationTimes } = this.partition;
    const leftChild = links[2 * node + 1];
    return leftChild === 0 || creationTimes[leftChild] > this.n;
  }

  private computeLeafMeans(truncation: number): void {
    const { n, counts, means } = this;
    const { size, creationTimes, parents, leafBySample, data } = this.partition;
    // A node that was created after n maps to its nearest ancestor that existed at n.
    const nodeAtN = new Int32Array(size);
    for (let node = 0; node < size; node++) nodeAtN[node] = creationTimes[node] <= n ? node : nodeAtN[parents[node]];
    // Each leaf has its first response, and the sum of differences from it, so that a large offset loses no precision.
    const sums = new Float64Array(2 * size);
    const { y } = data;
    for (let i = 0; i < n; i++) {
      const leaf = nodeAtN[leafBySample[i]];
      const response = truncation === Infinity ? y[i] : Math.max(-truncation, Math.min(truncation, y[i]));
      if (counts[leaf]++ === 0) sums[2 * leaf] = response;
      sums[2 * leaf + 1] += response - sums[2 * leaf];
    }
    for (const leaf of this.leaves) means[leaf] = sums[2 * leaf] + sums[2 * leaf + 1] / counts[leaf];
  }

  /** Children have higher numbers than their parent, so one descending pass suffices. */
  private computeInternalMeans(): void {
    const { counts, means } = this;
    const { size, links } = this.partition;
    for (let node = size - 1; node >= 0; node--) {
      if (this.isLeaf(node)) continue;
      const left = links[2 * node + 1];
      const right = left + 1;
      counts[node] = counts[left] + counts[right];
      means[node] = means[left] + ((means[right] - means[left]) * counts[right]) / counts[node];
    }
  }
}
