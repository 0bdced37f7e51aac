/** Shard `index` of `count` takes the replications j with 1 + (j − 1) mod count = index. */
export interface Shard {
  index: number;
  count: number;
}

export const ALL_REPLICATIONS: Shard = { index: 1, count: 1 };

export function isInShard({ index, count }: Shard, j: number): boolean {
  return 1 + ((j - 1) % count) === index;
}
