import { Cache } from "../cache/cache.js";
import { type PruneResult, pruneStore } from "../cache/prune.js";
import { listSharedCalls } from "../plan/shared-calls.js";
import type { Study } from "../plan/study.js";
import { pruneSharedDirectory } from "../user-code/stages/shared-store.js";
import type { RunOptions } from "./options.js";
import { claimOutputDirectory, openStore } from "./storage.js";

/** Deletes the stored values that the study no longer uses. With `dryRun`, it only counts them. */
export async function pruneStudy(study: Study, options: RunOptions & { dryRun: boolean }): Promise<PruneResult> {
  // The store belongs to the spec that owns the output directory.
  await claimOutputDirectory(study, options);
  const store = openStore(study, options);
  const sharedKeys = new Set(listSharedCalls(study).map(({ key }) => key));
  if (!options.dryRun) pruneSharedDirectory(store.sharedDirectory, sharedKeys);
  return pruneStore(new Cache(study, store), options.dryRun);
}
