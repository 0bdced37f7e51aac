import { statSync } from "node:fs";
import { chooseWorkerCount } from "../execution/resources.js";
import { readSnapshot, SNAPSHOT_SUFFIX } from "../execution/slurm/study-snapshot.js";
import { listSpecFiles, loadStudy, readSpec } from "../plan/load.js";
import type { Study } from "../plan/study.js";
import type { FigureFormat } from "../report/figures/write-figure.js";
import { overridesSchema } from "../spec/schema/config.js";
import type { RunOptions } from "../study/options.js";
import { InputError } from "../util/errors.js";
import { parseOptions } from "../util/options.js";
import type { CommandContext } from "./context.js";
import { EXIT_FAILURE, EXIT_INTERRUPTED, EXIT_SUCCESS } from "./exit-status.js";
import { createProgressReporter } from "./terminal/progress.js";

export interface StudyFlags {
  out: string;
  workers?: number;
  seed?: number;
  replications?: number;
  timeLimit?: number;
  format?: FigureFormat[];
  report?: boolean;
  overwrite?: boolean;
  fresh?: boolean;
}

interface LoadOptions extends Partial<StudyFlags> {
  /** True if the command computes whole studies, so that each must fit in this machine's memory. */
  checkMemory?: boolean;
  /** True to leave the files of users' functions unopened. */
  planOnly?: boolean;
}

function listNameConflicts(studies: Study[]): string[] {
  return [...Map.groupBy(studies, ({ name }) => name.toLowerCase()).values()]
    .filter((group) => group.length > 1)
    .map((group) => group.map(({ input }) => input.file).join(" and "))
    .map((files) => `${files} would have the same results directory. Rename one of them.`);
}

/** Loads every spec before any computation, and throws one InputError that lists the errors of all of them. */
export async function loadStudies(context: CommandContext, paths: string[], options: LoadOptions): Promise<Study[]> {
  const { out, planOnly, checkMemory } = options;
  const { seed, replications, timeLimit } = parseOptions(overridesSchema, options);
  if (out && statSync(out, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`--out ${out} is a file, not a directory`);
  const studies: Study[] = [];
  const errorMessages: string[] = [];
  for (const file of new Set(listSpecFiles(paths))) {
    try {
      const input = file.endsWith(SNAPSHOT_SUFFIX)
        ? readSnapshot(file)
        : { ...readSpec(file), seed, replications, timeLimit, planOnly, catalogModule: context.catalogModule };
      const study = await loadStudy(input);
      if (checkMemory) chooseWorkerCount(study);
      studies.push(study);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errorMessages.push(error.message);
    }
  }
  errorMessages.push(...listNameConflicts(studies));
  if (errorMessages.length > 0) throw new InputError(errorMessages.join("\n"));
  return studies;
}

/** Calls `processStudy`, which returns whether it succeeded, on each study in turn. Returns the exit status. */
export async function processStudies(
  { terminal, stderr, getAbortSignal }: CommandContext,
  studies: Study[],
  flags: StudyFlags,
  processStudy: (study: Study, options: RunOptions) => Promise<boolean>,
): Promise<number> {
  const signal = getAbortSignal?.();
  let exitStatus = EXIT_SUCCESS;
  for (const study of studies) {
    const progress = createProgressReporter(study.name, stderr);
    const onMessage = (message: string): void => terminal.error(`${study.name}: ${message}`);
    const options = { ...flags, formats: flags.format, signal, onProgress: progress.update, onMessage };
    signal?.addEventListener("abort", progress.stop);
    try {
      if (!(await processStudy(study, options))) exitStatus = EXIT_FAILURE;
    } finally {
      signal?.removeEventListener("abort", progress.stop);
      progress.stop();
    }
    if (signal?.aborted) {
      terminal.error("Interrupted. plim run resumes from the stored replications.");
      return EXIT_INTERRUPTED;
    }
  }
  return exitStatus;
}
