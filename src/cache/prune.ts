import { rmSync, statSync } from "node:fs";
import { basename } from "node:path";
import { type Batch, countValues, isEmpty, selectBatchPart } from "../model/task.js";
import type { Cache } from "./cache.js";
import type { StoreRecords } from "./store.js";
import { readStoreFile, type StoreFileWriter } from "./store-file.js";
import { getExpectedCode, type StoredBatch } from "./stored-batches.js";

export interface PruneResult {
  kept: number;
  dropped: number;
}

/** What the study could still reuse. A file, package or variable that differs only here may be right elsewhere. */
function selectUsedPart({ plan, checker }: Cache, { batch, group }: StoredBatch): Batch | undefined {
  if (!group || batch.code !== getExpectedCode(batch, group)) return undefined;
  if (batch.dependencies && checker.check(group, batch.dependencies).causes.some(({ isLocal }) => !isLocal))
    return undefined;
  const part = selectBatchPart(batch, (id, revision) => {
    const location = plan.find(id);
    return location !== undefined && revision === (location.series?.revision ?? group.fitPlotRevision);
  });
  return isEmpty(part) ? undefined : part;
}

/** Writes the used part of a file to a successor. Returns how many values that has. */
async function rewriteFile(cache: Cache, records: StoreRecords, path: string, isDryRun: boolean): Promise<number> {
  using cleanup = new DisposableStack();
  const [time] = basename(path).split("-");
  let successor: StoreFileWriter | undefined;
  let keptCount = 0;
  for await (const stored of cache.reader.read(records, [path])) {
    const part = selectUsedPart(cache, stored);
    keptCount += part ? countValues(part) : 0;
    if (isDryRun || !part) continue;
    successor ??= cleanup.use(cache.store.createFile(stored.header.build, time));
    successor.append(part);
  }
  return keptCount;
}

/** Drops the stored values that the study no longer uses. An old file is deleted once its successor is complete. */
export async function pruneStore(cache: Cache, isDryRun: boolean): Promise<PruneResult> {
  const { store } = cache;
  const records = store.readRecords();
  let [kept, total] = [0, 0];
  for (const path of store.listFiles()) {
    const { size } = statSync(path);
    for await (const { batch } of readStoreFile(path)) total += batch ? countValues(batch) : 0;
    kept += await rewriteFile(cache, records, path, isDryRun);
    // A file that grew meanwhile belongs to a run in progress.
    if (!isDryRun && statSync(path).size === size) rmSync(path);
  }
  if (!isDryRun) store.removeUnusedRecords();
  return { kept, dropped: total - kept };
}
