import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Store } from "../../cache/store.js";
import type { Shard } from "../../model/shard.js";
import type { Study } from "../../plan/study.js";
import { InputError } from "../../util/errors.js";
import { formatCommandLine } from "../../util/shell.js";
import {
  filterQueuedJobs,
  formatJob,
  getClusterArguments,
  parseJobs,
  parseSbatchOptions,
  runSbatch,
  type SbatchResult,
  type SlurmJob,
} from "./commands.js";
import { writeSnapshot } from "./study-snapshot.js";

/** The file in a submission's directory that lists its jobs. */
const JOB_LIST_FILE = "submitted";

export type Submission =
  | { kind: "queued"; shards: number[]; array: SlurmJob; merge: SlurmJob; logs: string }
  /** Jobs of an earlier submission are still in the queue. */
  | { kind: "waiting"; jobs: SlurmJob[] }
  /** No replication is missing. */
  | { kind: "stored" }
  /** sbatch created no job, as with --test-only. */
  | { kind: "no-job"; sbatchOutput: string };

export interface JobOptions {
  /** The results directory. */
  out: string;
  shardCount: number;
  sbatchOptions: string[];
  /** Passed to the merge job as --overwrite. */
  overwrite: boolean;
  hasWork(shard: Shard): boolean;
}

function listSubmittedJobs(jobsDirectory: string): SlurmJob[] {
  if (!existsSync(jobsDirectory)) return [];
  const files = readdirSync(jobsDirectory).map((name) => join(jobsDirectory, name, JOB_LIST_FILE));
  return files.filter(existsSync).flatMap((file) => parseJobs(readFileSync(file, "utf8")));
}

/** Returns the shell command that runs this installation of plim. */
function formatPlimCommand(argv: string[]): string {
  // The URL is relative to the bundle.
  return formatCommandLine([process.execPath, fileURLToPath(new URL("./cli.js", import.meta.url)), ...argv]);
}

/** Submits an array job for the shards that have missing replications, and a merge job that depends on it. */
export function submitJobs(study: Study, store: Store, options: JobOptions): Submission {
  const { out, shardCount, sbatchOptions, overwrite, hasWork } = options;
  const { forwardedArguments, throttle, logPattern } = parseSbatchOptions(sbatchOptions, shardCount);
  const jobsDirectory = resolve(store.directory, "jobs");
  const queuedJobs = filterQueuedJobs(listSubmittedJobs(jobsDirectory));
  if (queuedJobs.length > 0) return { kind: "waiting", jobs: queuedJobs };
  const allShards = Array.from({ length: shardCount }, (_, index) => index + 1);
  const shards = allShards.filter((index) => hasWork({ index, count: shardCount }));
  if (shards.length === 0) return { kind: "stored" };

  mkdirSync(jobsDirectory, { recursive: true });
  const directory = mkdtempSync(join(jobsDirectory, "job-"));
  const studyArguments = [writeSnapshot(directory, study.input), "--out", resolve(out)];
  const submitScript = (name: "shard" | "merge", command: string, jobArguments: string[]): SbatchResult => {
    const script = join(directory, `${name}.sh`);
    writeFileSync(script, `#!/bin/sh\nexec ${command}\n`);
    const defaultLogPattern = join(directory.replaceAll("%", "%%"), name === "merge" ? "merge.log" : "shard-%a.log");
    const commonArguments = [`--job-name=plim-${study.name}`, `--output=${logPattern ?? defaultLogPattern}`];
    return runSbatch([...commonArguments, ...forwardedArguments, ...jobArguments, script]);
  };

  const jobListFile = join(directory, JOB_LIST_FILE);
  try {
    const shardCommand = `${formatPlimCommand(["run", ...studyArguments])} --shard "$SLURM_ARRAY_TASK_ID/${shardCount}"`;
    const { job: array, output } = submitScript("shard", shardCommand, [`--array=${shards.join(",")}${throttle}`]);
    if (!array) return { kind: "no-job", sbatchOutput: output };
    writeFileSync(jobListFile, formatJob(array));

    const mergeCommand = formatPlimCommand(["merge", ...studyArguments, ...(overwrite ? ["--overwrite"] : [])]);
    // With afterok, a failed shard would block the merge, which is what reports the missing replications.
    const mergeArguments = [`--dependency=afterany:${array.id}`, ...getClusterArguments(array.cluster)];
    const { job: merge } = submitScript("merge", mergeCommand, mergeArguments);
    if (!merge)
      throw new InputError(`sbatch queued the shards as job ${array.id}, but no merge. Run plim merge after them.`);
    appendFileSync(jobListFile, ` ${formatJob(merge)}`);
    return { kind: "queued", shards, array, merge, logs: logPattern ?? directory };
  } finally {
    if (!existsSync(jobListFile)) rmSync(directory, { recursive: true });
  }
}
