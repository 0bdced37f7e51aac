import { chooseWorkerCount } from "../execution/resources.js";
import { createRunContext } from "../execution/stopping.js";
import { listFailures } from "../metrics/failures.js";
import type { FailedReplications, StudyResult } from "../model/result.js";
import { isInShard, type Shard } from "../model/shard.js";
import type { Study } from "../plan/study.js";
import type { RunOptions } from "./options.js";
import { publishResults } from "./publish.js";
import { computeReplications, loadReplications } from "./replications.js";
import { claimOutputDirectory, openStore } from "./storage.js";

/** Computes the replications that the store lacks, and writes the output files. */
export async function runStudy(study: Study, options: RunOptions): Promise<StudyResult> {
  const started = new Date();
  // This throws if the study does not fit in memory, before any file is written.
  chooseWorkerCount(study, options.workers);
  const directory = await claimOutputDirectory(study, options);
  const store = openStore(study, options);
  const table = await loadReplications(study, store, options);
  const statistics = await computeReplications(study, table, store, options);
  return publishResults(study, table, { directory, started, statistics }, options);
}

/** Computes and stores one shard's missing replications. It writes no output files. */
export async function runShard(
  study: Study,
  shard: Shard,
  options: RunOptions,
): Promise<{ computed: number; failures: FailedReplications[] }> {
  const store = openStore(study, options);
  const table = await loadReplications(study, store, { ...options, shard });
  const { computed } = await computeReplications(study, table, store, { ...options, shard });
  return {
    computed,
    failures: listFailures(createRunContext(study, table), (replication) => isInShard(shard, replication)),
  };
}
