import { Cache } from "../cache/cache.js";
import { countAffordableWorkers } from "../execution/resources.js";
import { mergeStoredValues } from "../execution/reuse.js";
import type { StudyResult } from "../model/result.js";
import type { Study } from "../plan/study.js";
import { InputError } from "../util/errors.js";
import type { RunOptions } from "./options.js";
import { publishResults } from "./publish.js";
import { claimOutputDirectory, openStore } from "./storage.js";

/** Copies the stores of the results directories `otherRoots` into the study's store, and writes the output files. */
export async function mergeShards(study: Study, otherRoots: string[], options: RunOptions): Promise<StudyResult> {
  const { signal, onMessage } = options;
  const started = new Date();
  const directory = await claimOutputDirectory(study, options);
  const store = openStore(study, options);
  for (const out of otherRoots) {
    const otherStore = openStore(study, { out });
    if (otherStore.listFiles().length === 0) throw new InputError(`${out} has nothing stored for ${study.name}`);
    store.copyFrom(otherStore);
  }
  const workers = countAffordableWorkers(study, options.workers);
  const table = await mergeStoredValues(new Cache(study, store), { workers, signal, onMessage });
  return publishResults(study, table, { directory, started }, options);
}
