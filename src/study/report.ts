import type { Study } from "../plan/study.js";
import type { RunOptions } from "./options.js";
import { claimOutputDirectory } from "./storage.js";
import { publishReport } from "./write-outputs.js";

/** Writes the figures, the tables and report.html from the data files of an earlier run, and returns their directory. */
export async function regenerateReport(study: Study, options: RunOptions): Promise<string> {
  const directory = await claimOutputDirectory(study, options);
  await publishReport(directory, study, options);
  return directory.path;
}
