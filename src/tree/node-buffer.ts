import { gatherValues, type Observations } from "./arrays.js";

/**
 * A contiguous copy of the observations in one node. They are scattered through the sample, so reading them from it for
 * every split in the node's subtree would be dominated by cache misses.
 */
export class NodeBuffer implements Observations {
  readonly columns: Float64Array[];
  y = new Float64Array(0);
  /** The index in the sample of each buffered observation. */
  sampleIndices = new Int32Array(0);
  /** Indices into this buffer. Each node of the subtree owns a contiguous range of them. */
  order = new Int32Array(0);

  constructor(private readonly sample: Observations) {
    this.columns = Array.from(sample.columns, () => this.y);
  }

  /** Reserves capacity for `count` observations and resets `order`. The caller then writes `sampleIndices`. */
  reset(count: number): void {
    if (count > this.y.length) {
      const capacity = Math.min(2 * count, this.sample.y.length);
      for (let axis = 0; axis < this.columns.length; axis++) this.columns[axis] = new Float64Array(capacity);
      this.y = new Float64Array(capacity);
      this.sampleIndices = new Int32Array(capacity);
      this.order = new Int32Array(capacity);
    }
    const { order } = this;
    for (let i = 0; i < count; i++) order[i] = i;
  }

  /** Copies the observations at the first `count` of `sampleIndices` from the sample. */
  loadObservations(count: number): void {
    const { sample, sampleIndices, columns } = this;
    gatherValues(sample.y, sampleIndices, count, this.y);
    for (let axis = 0; axis < columns.length; axis++)
      gatherValues(sample.columns[axis], sampleIndices, count, columns[axis]);
  }
}
