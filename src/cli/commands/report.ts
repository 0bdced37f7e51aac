import { regenerateReport } from "../../study/report.js";
import type { CommandContext } from "../context.js";
import { loadStudies, processStudies, type StudyFlags } from "../studies.js";

export default async function runReportCommand(
  context: CommandContext,
  paths: string[],
  flags: StudyFlags,
): Promise<number> {
  // No user's function is loaded, so a laptop can report on a cluster's results.
  const studies = await loadStudies(context, paths, { planOnly: true });
  return processStudies(context, studies, flags, async (study, options) => {
    const directory = await regenerateReport(study, options);
    context.terminal.log(`${study.name}: figures, tables and report.html are in ${directory}`);
    return true;
  });
}
