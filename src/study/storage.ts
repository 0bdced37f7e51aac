import { join } from "node:path";
import { Store } from "../cache/store.js";
import { StudyDirectory } from "../output/study-directory.js";
import type { Study } from "../plan/study.js";
import type { RunOptions } from "./options.js";

export function getResultsRoot({ out = "results" }: RunOptions): string {
  return out;
}

export function getOutputPath(study: Study, options: RunOptions): string {
  return join(getResultsRoot(options), study.name);
}

export function openStore(study: Study, options: RunOptions): Store {
  return new Store(getResultsRoot(options), study.name);
}

/** Returns the study's output directory. Throws if another spec owns it, unless `options.overwrite` is set. */
export async function claimOutputDirectory(study: Study, options: RunOptions): Promise<StudyDirectory> {
  const directory = new StudyDirectory(getResultsRoot(options), study.name, openStore(study, options).directory);
  await directory.claim(study.input.file, options.overwrite ?? false, options.onMessage);
  return directory;
}
