import type { Cell } from "./cell.js";
import type { ReplicationCounts } from "./replication-counts.js";
import type { Shard } from "./shard.js";

/** A unit of scheduling: a shard's replications of some cells, up to their current counts. */
export interface Round {
  shard: Shard;
  counts: ReplicationCounts;
  includes(cell: Cell): boolean;
}
