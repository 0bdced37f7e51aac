import type { Submission } from "../../execution/slurm/submission.js";
import { submitStudy } from "../../study/submit.js";
import type { CommandContext } from "../context.js";
import { loadStudies, processStudies, type StudyFlags } from "../studies.js";
import { printResult } from "../terminal/result.js";

function describeSubmission(submission: Submission, shardCount: number): string {
  switch (submission.kind) {
    case "queued": {
      const { shards, array, merge, logs } = submission;
      return `submitted ${shards.length} of ${shardCount} shards as job ${array.id}, and the merge as job ${merge.id}. Logs are in ${logs}`;
    }
    case "waiting":
      return `nothing submitted, since job(s) ${submission.jobs.map(({ id }) => id).join(", ")} are still in the queue. Wait for them, or scancel them.`;
    case "stored":
      return "nothing submitted, since every replication is stored";
    case "no-job":
      return `nothing submitted, since sbatch made no job\n${submission.sbatchOutput}`.trim();
  }
}

export default async function runSubmitCommand(
  context: CommandContext,
  path: string,
  sbatchOptions: string[],
  flags: StudyFlags & { shards: number },
): Promise<number> {
  const { terminal } = context;
  const studies = await loadStudies(context, [path], flags);
  return processStudies(context, studies, flags, async (study, options) => {
    const { submission, result } = await submitStudy(study, { ...options, shardCount: flags.shards, sbatchOptions });
    terminal.log(`${study.name}: ${describeSubmission(submission, flags.shards)}`);
    if (!result) return submission.kind !== "waiting";
    printResult(terminal, study, result);
    return result.ok;
  });
}
