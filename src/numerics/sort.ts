const MAX_INSERTION_SORT_SIZE = 24;
const MAX_BUCKETS = 2048;
const MAX_DEPTH = 12;

const bucketEndsByDepth: Int32Array[] = Array.from({ length: MAX_DEPTH }, () => new Int32Array(MAX_BUCKETS + 1));

/** A stable bucket sort of finite keys with their values. It takes linear time if the keys have a smooth density. */
export class PairSorter {
  readonly keys: Float64Array;
  readonly values: Float64Array;
  private readonly scratchKeys: Float64Array;
  private readonly scratchValues: Float64Array;

  constructor(capacity: number) {
    const memory = new Float64Array(4 * capacity);
    [this.keys, this.values, this.scratchKeys, this.scratchValues] = [0, 1, 2, 3].map((i) =>
      memory.subarray(i * capacity, (i + 1) * capacity),
    );
  }

  /** Sorts the first `count` entries of `keys` and `values` in place. */
  sort(count: number): void {
    const { keys, values } = this;
    if (count > MAX_INSERTION_SORT_SIZE) this.distributeIntoBuckets(0, count, 0);
    // One insertion sort finishes all the buckets.
    for (let i = 1; i < count; i++) {
      const key = keys[i];
      if (keys[i - 1] <= key) continue;
      const value = values[i];
      let j = i;
      for (; j > 0 && keys[j - 1] > key; j--) {
        keys[j] = keys[j - 1];
        values[j] = values[j - 1];
      }
      keys[j] = key;
      values[j] = value;
    }
  }

  /** Moves each entry of [from, to) to within MAX_INSERTION_SORT_SIZE of its sorted index. */
  private distributeIntoBuckets(from: number, to: number, depth: number): void {
    const { keys, values, scratchKeys, scratchValues } = this;
    let minKey = Infinity;
    let maxKey = -Infinity;
    for (let i = from; i < to; i++) {
      const key = keys[i];
      if (key < minKey) minKey = key;
      if (key > maxKey) maxKey = key;
      scratchKeys[i] = key;
      scratchValues[i] = values[i];
    }
    if (minKey === maxKey) return;
    const bucketCount = Math.min(MAX_BUCKETS, 2 * (to - from));
    const scale = (bucketCount - 0.5) / (maxKey - minKey);
    if (depth === MAX_DEPTH || !(scale > 0 && scale < Infinity)) {
      this.sortByComparison(from, to);
      return;
    }
    // This is a counting sort. Each entry of `ends` starts at its bucket's first index, and advances to its end.
    const ends = bucketEndsByDepth[depth].fill(0, 0, bucketCount + 1);
    for (let i = from; i < to; i++) ends[(((scratchKeys[i] - minKey) * scale) | 0) + 1]++;
    ends[0] = from;
    for (let bucket = 0; bucket < bucketCount; bucket++) ends[bucket + 1] += ends[bucket];
    for (let i = from; i < to; i++) {
      const index = ends[((scratchKeys[i] - minKey) * scale) | 0]++;
      keys[index] = scratchKeys[i];
      values[index] = scratchValues[i];
    }
    for (let bucket = 0, start = from; bucket < bucketCount; start = ends[bucket++]) {
      if (ends[bucket] - start > MAX_INSERTION_SORT_SIZE) this.distributeIntoBuckets(start, ends[bucket], depth + 1);
    }
  }

  /** Sorts [from, to) of the scratch arrays into `keys` and `values`. */
  private sortByComparison(from: number, to: number): void {
    const { keys, values, scratchKeys, scratchValues } = this;
    const order = Uint32Array.from({ length: to - from }, (_, i) => from + i);
    order.sort((a, b) => scratchKeys[a] - scratchKeys[b]);
    for (let i = 0; i < order.length; i++) {
      keys[from + i] = scratchKeys[order[i]];
      values[from + i] = scratchValues[order[i]];
    }
  }
}
