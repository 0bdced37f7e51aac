import type { Cell } from "./cell.js";

/** The checkpoint that a cell with a stopping rule has reached. */
export interface StoppingState {
  readonly count: number;
  /** `pending` if the checkpoint lacks replications, and `exhausted` if the rule was still not met at its `most`. */
  readonly status: "pending" | "met" | "exhausted";
}

/** By cell id. A cell that is absent has its planned number of replications. */
export type ReplicationCounts = ReadonlyMap<string, StoppingState>;

export const PLANNED_COUNTS: ReplicationCounts = new Map();

/** The current number of replications of a series or a metric of `cell`. */
export function getSeriesCount(
  counts: ReplicationCounts,
  cell: Cell,
  { replications }: { replications: number },
): number {
  return Math.min(replications, counts.get(cell.id)?.count ?? Infinity);
}

/** The current number of replications of the cell's longest series. */
export function getCellCount(counts: ReplicationCounts, cell: Cell): number {
  return cell.series.reduce((max, series) => Math.max(max, getSeriesCount(counts, cell, series)), 0);
}
