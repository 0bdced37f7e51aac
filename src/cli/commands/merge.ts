import { mergeShards } from "../../study/merge.js";
import type { CommandContext } from "../context.js";
import { loadStudies, processStudies, type StudyFlags } from "../studies.js";
import { printResult } from "../terminal/result.js";

export default async function runMergeCommand(
  context: CommandContext,
  paths: string[],
  flags: StudyFlags & { from?: string[] },
): Promise<number> {
  const studies = await loadStudies(context, paths, flags);
  return processStudies(context, studies, flags, async (study, options) => {
    const result = await mergeShards(study, flags.from ?? [], options);
    printResult(context.terminal, study, result);
    return result.ok;
  });
}
