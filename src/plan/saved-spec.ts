import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve } from "node:path";
import { mapKeys } from "es-toolkit";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { InputError } from "../util/errors.js";

// A spec that arrives as a value is saved under the results directory, so that every command can be run on it later.
// A JSON file beside it holds the directory that its paths are relative to, and the scripts that came with it.

const SAVED_SPEC_DIRECTORY = ".specs";

const sourcesSchema = z.object({ directory: z.string(), scripts: z.record(z.string(), z.string()) });

/** `directory` is absolute, and `scripts` maps absolute paths to texts. */
export type SpecSources = z.output<typeof sourcesSchema>;

export function getSavedSpecPath(resultsRoot: string, studyName: string): string {
  return join(resultsRoot, SAVED_SPEC_DIRECTORY, `${studyName}.yaml`);
}

function getSourcesPath(specFile: string): string {
  return join(dirname(specFile), `${parse(specFile).name}.sources.json`);
}

/** Makes `directory` and the keys of `scripts`, which are relative to it, absolute. */
export function resolveSources({ directory, scripts }: SpecSources): SpecSources {
  const realDirectory = realpathSync(directory);
  return { directory: realDirectory, scripts: mapKeys(scripts, (_, file) => resolve(realDirectory, file)) };
}

/** The saved paths are relative, so that a project can be moved or cloned. */
export function saveSpec(file: string, text: string, { directory, scripts }: SpecSources): void {
  mkdirSync(dirname(file), { recursive: true });
  const sources = {
    directory: relative(realpathSync(dirname(file)), directory),
    scripts: mapKeys(scripts, (_, path) => relative(directory, path)),
  };
  writeFileAtomic.sync(getSourcesPath(file), `${JSON.stringify(sources, null, 2)}\n`, { fsync: false });
  writeFileAtomic.sync(file, text, { fsync: false });
}

/** Returns undefined unless `saveSpec` wrote `specFile`. */
export function readSavedSources(specFile: string): SpecSources | undefined {
  const sourcesFile = getSourcesPath(specFile);
  if (basename(dirname(resolve(specFile))) !== SAVED_SPEC_DIRECTORY || !existsSync(sourcesFile)) return undefined;
  try {
    const { directory, scripts } = sourcesSchema.parse(JSON.parse(readFileSync(sourcesFile, "utf8")));
    return resolveSources({ directory: resolve(realpathSync(dirname(specFile)), directory), scripts });
  } catch (error) {
    throw new InputError(
      `${sourcesFile} is damaged, or names a missing directory. Run the study again to rewrite it.`,
      {
        cause: error,
      },
    );
  }
}
