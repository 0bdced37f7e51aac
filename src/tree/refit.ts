import type { Observations } from "./arrays.js";
import { SPLIT_FACTOR } from "./box-size.js";
import { NodeBuffer } from "./node-buffer.js";
import { Partition, type SplitRule } from "./partition.js";

/** A node with at most this many doubles fits in the CPU cache, so it is buffered once for its whole subtree. */
const MAX_BUFFERED_DOUBLES = 1 << 17;

/** Grows a tree that is not nested: from the root, it splits each node of at least 8k points. All creation times are 0. */
export function refitTree(data: Observations, k: number, rule: SplitRule): Partition {
  const partition = new Partition(data, rule);
  const buffer = new NodeBuffer(data);
  const maxBufferedCount = MAX_BUFFERED_DOUBLES / (partition.d + 1);
  const stack = [{ node: 0, observations: data, indices: new Int32Array(data.y.length).map((_, i) => i) }];
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    const { node, observations, indices } = entry;
    const count = indices.length;
    const isBuffered = observations === buffer;
    const isSplittable = count >= SPLIT_FACTOR * k;
    if (isSplittable && !isBuffered && count <= maxBufferedCount) {
      buffer.reset(count);
      buffer.sampleIndices.set(indices);
      buffer.loadObservations(count);
      stack.push({ node, observations: buffer, indices: buffer.order.subarray(0, count) });
    } else if (isSplittable && partition.splitLeaf(node, observations, indices, count, 0)) {
      const leftCount = partition.partitionIndices(node, observations, indices, 0, count);
      stack.push(
        { node: partition.size - 1, observations, indices: indices.subarray(leftCount) },
        { node: partition.size - 2, observations, indices: indices.subarray(0, leftCount) },
      );
    } else {
      for (let i = 0; i < count; i++)
        partition.leafBySample[isBuffered ? buffer.sampleIndices[indices[i]] : indices[i]] = node;
    }
  }
  partition.releaseBuffers();
  return partition;
}
