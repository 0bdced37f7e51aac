import { isInShard, type Shard } from "../model/shard.js";
import { type Batch, isEmpty, selectBatchPart, splitId } from "../model/task.js";

/** Stored values that must no longer be reused. */
export type TombstoneTarget =
  /** These series and fit plots, in the shard's replications up to `last`. */
  | { kind: "series"; ids: string[]; shard: Shard; last: number }
  /** All that these codes computed. */
  | { kind: "values"; codes: string[] }
  /** The errors that these codes gave. A shard restricts that to its own series and replications. */
  | { kind: "failures"; codes: string[]; scope?: { ids: string[]; shard: Shard } };

/**
 * A record in the store that invalidates some of what was there when it was written. It identifies that by the sizes of
 * the files and not by a time, so shards need no common clock, and never invalidate each other's new work.
 */
export type Tombstone = TombstoneTarget & { sizes: Record<string, number> };

const idSets = new WeakMap<string[], Set<string>>();

function toSet(ids: string[]): Set<string> {
  return idSets.getOrInsertComputed(ids, () => new Set(ids));
}

function removeErrors(batch: Batch, scope?: { ids: string[]; shard: Shard }): Batch {
  const { length } = batch.replications;
  const isInScope = (index: number): boolean =>
    !scope ||
    (toSet(scope.ids).has(splitId(batch.series[Math.floor(index / length)])[0]) &&
      isInShard(scope.shard, batch.replications[index % length]));
  return { ...batch, failures: batch.failures.filter(([index, { kind }]) => kind === "timeout" || !isInScope(index)) };
}

/** The parts of a batch that a tombstone leaves. */
export function applyTombstone(batch: Batch, target: TombstoneTarget): Batch[] {
  if (target.kind !== "series") {
    if (!target.codes.includes(batch.code)) return [batch];
    return target.kind === "values" ? [] : [removeErrors(batch, target.scope)];
  }
  const { shard, last } = target;
  const ids = toSet(target.ids);
  const otherSeries = selectBatchPart(batch, (id) => !ids.has(id));
  const otherReplications = selectBatchPart(
    batch,
    (id) => ids.has(id),
    (replication) => replication > last || !isInShard(shard, replication),
  );
  return [otherSeries, otherReplications].filter((part) => !isEmpty(part));
}
