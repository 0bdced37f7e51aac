import { createRunContext } from "../execution/stopping.js";
import { evaluateStudy } from "../metrics/evaluate-study.js";
import type { ReplicationTable } from "../model/replication-table.js";
import type { StudyResult } from "../model/result.js";
import type { StudyDirectory } from "../output/study-directory.js";
import type { Study } from "../plan/study.js";
import type { RunOptions } from "./options.js";
import type { ComputeStatistics } from "./replications.js";
import { publishRun } from "./write-outputs.js";

/** Evaluates the study and writes its output files. `statistics` is absent if the command computed nothing. */
export async function publishResults(
  study: Study,
  table: ReplicationTable,
  run: { directory: StudyDirectory; started: Date; statistics?: ComputeStatistics },
  options: RunOptions,
): Promise<StudyResult> {
  const { started, statistics = { workers: 0, computed: 0 } } = run;
  const evaluation = evaluateStudy(createRunContext(study, table));
  const { summary, analysis, failures, warnings, times, complete, ok, software } = evaluation;
  const record = { complete, ok, started, ...statistics, software };
  const directory = await publishRun(run.directory, study, { ...evaluation, record }, options);
  return {
    name: study.name,
    directory,
    summary,
    analysis,
    failures,
    warnings,
    times,
    complete,
    ok,
    computed: statistics.computed,
  };
}
