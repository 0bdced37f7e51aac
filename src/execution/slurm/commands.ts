import { spawnSync } from "node:child_process";
import { InputError } from "../../util/errors.js";

export interface SlurmJob {
  id: string;
  /** Defined if sbatch submitted the job to a named cluster. */
  cluster?: string;
}

/** The user's arguments after `--`. */
export interface SbatchOptions {
  /** The arguments that are passed to sbatch unchanged. */
  forwardedArguments: string[];
  /** The suffix of --array that limits concurrent tasks, such as "%20", or "". */
  throttle: string;
  /** The value of --output. */
  logPattern?: string;
}

export interface SbatchResult {
  /** Undefined if sbatch created no job, as with --test-only. */
  job?: SlurmJob;
  output: string;
}

/** These variables describe the job that plim runs in. sbatch would export them, and the new jobs would misread them as their own. */
const PARENT_JOB_VARIABLES = /^(SLURM_(MEM_PER_|CPUS_|TRES_PER_|ARRAY_)|SBATCH_ARRAY_INX$)/;
/** These variables would filter jobs out of squeue's output. */
const SQUEUE_FILTER_VARIABLES = /^(SQUEUE_|SLURM_CLUSTERS$)/;

function runCommand(program: string, argv: string[], excludedVariables: RegExp): { stdout: string; stderr: string } {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !excludedVariables.test(name)));
  const { error, status, stdout, stderr } = spawnSync(program, argv, { encoding: "utf8", env });
  if (error)
    throw new InputError(
      `${program} cannot be run (${error.message}). Without Slurm, use plim run --shard I/N and plim merge.`,
    );
  if (status !== 0) throw new InputError(`${program} failed: ${stderr.trim()}`);
  return { stdout, stderr };
}

/** Parses jobs in the format of `sbatch --parsable`, ID or ID;CLUSTER, separated by spaces or newlines. */
export function parseJobs(text: string): SlurmJob[] {
  return Array.from(text.matchAll(/(?<=^| )(\d+)(?:;(\S+))?(?=$| \d)/gm), ([, id, cluster]) => ({ id, cluster }));
}

export function formatJob({ id, cluster }: SlurmJob): string {
  return cluster ? `${id};${cluster}` : id;
}

export function getClusterArguments(cluster?: string): string[] {
  return cluster ? [`--clusters=${cluster}`] : [];
}

export function runSbatch(argv: string[]): SbatchResult {
  const { stdout, stderr } = runCommand("sbatch", ["--parsable", ...argv], PARENT_JOB_VARIABLES);
  return { job: parseJobs(stdout).at(-1), output: `${stdout}${stderr}`.trim() };
}

/** Returns the jobs that squeue still lists. */
export function filterQueuedJobs(jobs: SlurmJob[]): SlurmJob[] {
  return [...Map.groupBy(jobs, ({ cluster }) => cluster)].flatMap(([cluster, clusterJobs]) => {
    const argv = ["--me", "--all", "--noheader", "--format=%F", ...getClusterArguments(cluster)];
    const queuedIds = runCommand("squeue", argv, SQUEUE_FILTER_VARIABLES).stdout.split("\n");
    return clusterJobs.filter(({ id }) => queuedIds.includes(id));
  });
}

/** Extracts the options that plim also sets, and keeps the others for sbatch. */
export function parseSbatchOptions(argv: readonly string[], shardCount: number): SbatchOptions {
  const options: SbatchOptions = { forwardedArguments: [], throttle: "" };
  for (let index = 0; index < argv.length; index++) {
    const argument = argv[index];
    const [, name, inlineValue] =
      /^(--array|--output|--wrap)(?:=(.*))?$/s.exec(argument) ?? /^(-a|-o)(.+)?$/s.exec(argument) ?? [];
    const value = name && (inlineValue ?? argv[++index]);
    if (name && value === undefined) throw new InputError(`${name} needs a value`);
    if (name === "--wrap") throw new InputError("plim writes the jobs' scripts itself, so leave out --wrap");
    if (name === "--output" || name === "-o") options.logPattern = value;
    else if (name || /^%\d+$/.test(argument)) options.throttle = parseThrottle(value ?? argument, shardCount);
    // --quiet would suppress the job ID.
    else if (argument !== "--quiet" && argument !== "-Q") options.forwardedArguments.push(argument);
  }
  return options;
}

function parseThrottle(arrayValue: string, shardCount: number): string {
  const [, range, throttle] = /^(.*)(%\d+)$/.exec(arrayValue) ?? [];
  if (["", `1-${shardCount}`, `0-${shardCount - 1}`].includes(range)) return throttle;
  throw new InputError("plim sets --array itself. Size it with --shards, and throttle it with --array=%20.");
}
