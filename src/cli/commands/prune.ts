import { pruneStudy } from "../../study/prune.js";
import type { CommandContext } from "../context.js";
import { loadStudies, processStudies, type StudyFlags } from "../studies.js";

export default async function runPruneCommand(
  context: CommandContext,
  paths: string[],
  flags: StudyFlags & { dryRun?: boolean },
): Promise<number> {
  const { dryRun = false } = flags;
  const studies = await loadStudies(context, paths, flags);
  return processStudies(context, studies, flags, async (study, options) => {
    const { kept, dropped } = await pruneStudy(study, { ...options, dryRun });
    const verb = dryRun ? "would drop" : "dropped";
    context.terminal.log(`${study.name}: ${verb} ${dropped} stored value(s), keeping ${kept}`);
    return true;
  });
}
