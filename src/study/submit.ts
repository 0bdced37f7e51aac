import { type Submission, submitJobs } from "../execution/slurm/submission.js";
import type { StudyResult } from "../model/result.js";
import type { Study } from "../plan/study.js";
import type { RunOptions } from "./options.js";
import { publishResults } from "./publish.js";
import { hasMissingReplications, loadReplications } from "./replications.js";
import { claimOutputDirectory, getResultsRoot, openStore } from "./storage.js";

export interface SubmitOptions extends RunOptions {
  shardCount: number;
  sbatchOptions: string[];
}

/** Submits Slurm jobs for the missing replications. If none is missing, it writes the output files and returns `result`. */
export async function submitStudy(
  study: Study,
  options: SubmitOptions,
): Promise<{ submission: Submission; result?: StudyResult }> {
  const { shardCount, sbatchOptions, overwrite = false } = options;
  const started = new Date();
  const directory = await claimOutputDirectory(study, options);
  const store = openStore(study, options);
  const table = await loadReplications(study, store, options);
  const submission = submitJobs(study, store, {
    out: getResultsRoot(options),
    shardCount,
    sbatchOptions,
    overwrite,
    hasWork: (shard) => hasMissingReplications(study, table, shard),
  });
  if (submission.kind !== "stored") return { submission };
  return { submission, result: await publishResults(study, table, { directory, started }, options) };
}
