import {
  countMissingReplications,
  estimateRuntime,
  type RuntimeEstimate,
} from "../execution/dry-run/runtime-estimate.js";
import { chooseWorkerCount, estimateMemory, type MemoryNeeds } from "../execution/resources.js";
import { getReplicationCounts } from "../execution/stopping.js";
import type { Cell } from "../model/cell.js";
import { getCellCount } from "../model/replication-counts.js";
import type { Study } from "../plan/study.js";
import type { RunOptions } from "./options.js";
import { loadReplications } from "./replications.js";
import { openStore } from "./storage.js";

/** A cell's replication counts. Under a stopping rule, `plannedCount` is the next checkpoint. */
export interface CellStatus {
  cell: Cell;
  plannedCount: number;
  storedCount: number;
}

/** `min` is the time up to the stopping rules' next checkpoints, and `max` up to their `most` replications. */
export interface SecondsRange {
  min: number;
  max: number;
}

export interface ResourceEstimate extends ReturnType<typeof chooseWorkerCount> {
  /** Undefined if a method's first replication timed out. */
  cpuSeconds?: SecondsRange;
  bytes: number;
}

/** Counts the stored replications of each cell, without modifying the store. */
export async function listCellStatuses(study: Study, options: RunOptions): Promise<CellStatus[]> {
  const table = await loadReplications(study, openStore(study, options), { ...options, readOnly: true });
  const counts = getReplicationCounts(study, table);
  return study.groups
    .flatMap(({ cells }) => cells)
    .map((cell) => {
      const plannedCount = getCellCount(counts, cell);
      return { cell, plannedCount, storedCount: plannedCount - countMissingReplications(table, cell, counts) };
    });
}

/** The plan cannot predict what users' code allocates, so the measured memory is used where it is larger. */
function computeTotalBytes(
  predicted: MemoryNeeds,
  workers: number,
  measured?: RuntimeEstimate["measuredBytes"],
): number {
  const threadBytes = Math.max(predicted.thread, measured?.thread ?? 0);
  const interpreterBytes = Math.max(predicted.interpreters, measured?.interpreters ?? 0);
  return predicted.main + workers * (threadBytes + interpreterBytes);
}

/** Estimates the time and memory of the missing replications, by timing a few. */
export async function estimateResources(
  study: Study,
  statuses: CellStatus[],
  options: RunOptions,
): Promise<ResourceEstimate> {
  const { workers, note } = chooseWorkerCount(study, options.workers);
  const pending = statuses.filter(({ plannedCount, storedCount }) => storedCount < plannedCount);
  const missingCounts = new Map(
    pending.map(({ cell, plannedCount, storedCount }) => [cell, plannedCount - storedCount]),
  );
  const optionalCounts = new Map(
    pending.flatMap(({ cell, plannedCount }) =>
      cell.stopping && cell.stopping.most > plannedCount ? [[cell, cell.stopping.most - plannedCount] as const] : [],
    ),
  );
  const sharedDirectory = options.fresh ? undefined : openStore(study, options).sharedDirectory;
  const timeCells = (counts: Map<Cell, number>): Promise<RuntimeEstimate | undefined> =>
    estimateRuntime(study, (cell) => counts.has(cell), workers, { signal: options.signal, sharedDirectory });

  const required = await timeCells(missingCounts);
  // Cells that continue no longer share work with those that have stopped, so they are timed separately.
  const optional = optionalCounts.size === missingCounts.size ? required : await timeCells(optionalCounts);
  const predictedMemory = estimateMemory(study);
  if (!required || !optional) return { workers, note, bytes: computeTotalBytes(predictedMemory, workers) };
  const min = required.sharedSeconds + required.getCpuSeconds((cell) => missingCounts.get(cell) ?? 0);
  const max = optionalCounts.size > 0 ? min + optional.getCpuSeconds((cell) => optionalCounts.get(cell) ?? 0) : min;
  const bytes = computeTotalBytes(predictedMemory, workers, required.measuredBytes);
  return { workers, note, cpuSeconds: { min, max }, bytes };
}
