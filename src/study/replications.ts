import { Cache } from "../cache/cache.js";
import type { Store } from "../cache/store.js";
import { chooseWorkerCount, countAffordableWorkers } from "../execution/resources.js";
import { invalidateRounds, reuseStoredValues, targetCells } from "../execution/reuse.js";
import { computeMissing } from "../execution/scheduler.js";
import { listRounds } from "../execution/stopping.js";
import { createQueues } from "../execution/task-queue.js";
import type { Cell } from "../model/cell.js";
import { ReplicationTable } from "../model/replication-table.js";
import type { Round } from "../model/round.js";
import { ALL_REPLICATIONS, type Shard } from "../model/shard.js";
import { listSharedCalls } from "../plan/shared-calls.js";
import type { Study } from "../plan/study.js";
import { deleteSharedRecord } from "../user-code/stages/shared-store.js";
import type { RunOptions } from "./options.js";

export interface ComputeStatistics {
  workers: number;
  /** The number of values that were computed. */
  computed: number;
}

/** Lists the rounds of a shard that has nothing stored. */
function listInitialRounds(study: Study, shard: Shard): Round[] {
  return [...listRounds(study, new ReplicationTable(study), shard)];
}

/** Loads the stored values that are still valid. With `readOnly`, the store is not modified. */
export async function loadReplications(
  study: Study,
  store: Store,
  options: RunOptions & { shard?: Shard; readOnly?: boolean },
): Promise<ReplicationTable> {
  const { shard = ALL_REPLICATIONS, readOnly = false, fresh, signal, onMessage } = options;
  const cache = new Cache(study, store);
  if (fresh) {
    if (!readOnly) invalidateRounds(cache, listInitialRounds(study, shard));
    return new ReplicationTable(study);
  }
  const scope = shard.count > 1 ? listInitialRounds(study, shard) : undefined;
  const workers = countAffordableWorkers(study, options.workers);
  return reuseStoredValues(cache, { workers, scope, readOnly, signal, onMessage });
}

export function hasMissingReplications(study: Study, table: ReplicationTable, shard: Shard): boolean {
  return [...listRounds(study, table, shard)].some((round) => createQueues(study, table, round, true).length > 0);
}

/**
 * The stored results of the cells' `setup` go too. It may have left state in its process, and a later run that read its
 * result would then pass the check of repeatability with other values.
 */
function discardTaintedValues(study: Study, store: Store, cells: Cell[]): void {
  store.invalidateAppended(targetCells(cells));
  const taintedIds = new Set(cells.map(({ id }) => id));
  for (const { key } of listSharedCalls(study, ({ id }) => taintedIds.has(id)))
    deleteSharedRecord(store.sharedDirectory, key);
}

/** Computes the replications that `table` lacks, and adds them to it. They are also appended to `store`, if it is given. */
export async function computeReplications(
  study: Study,
  table: ReplicationTable,
  store: Store | undefined,
  options: RunOptions & { shard?: Shard; includeFitPlots?: boolean },
): Promise<ComputeStatistics> {
  const { shard = ALL_REPLICATIONS, includeFitPlots = true, signal, onProgress, onMessage } = options;
  const { workers, note } = chooseWorkerCount(study, options.workers);
  if (note) onMessage?.(note);
  using _openFiles = store;
  const computed = await computeMissing(study, table, {
    workers,
    rounds: listRounds(study, table, shard),
    includeFitPlots,
    sharedDirectory: store?.sharedDirectory,
    signal,
    onProgress,
    onMessage,
    onBatch: store && ((batch) => store.append(batch)),
    onTainted: store && ((cells) => discardTaintedValues(study, store, cells)),
  });
  return { workers, computed };
}
