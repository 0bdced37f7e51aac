import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { StudyInput } from "../../model/cell.js";
import { build } from "../../util/build-info.js";
import { InputError } from "../../util/errors.js";

export const SNAPSHOT_SUFFIX = ".frozen.json";

/** Saves a study's input in `directory`, so that later edits do not affect its jobs. Returns the file's path. */
export function writeSnapshot(directory: string, input: StudyInput): string {
  const file = join(directory, `study${SNAPSHOT_SUFFIX}`);
  writeFileSync(file, JSON.stringify({ input: { ...input, file: resolve(input.file) }, source: build.source }));
  return file;
}

/** Reads a study's input as it was at submission. */
export function readSnapshot(file: string): StudyInput {
  const { input, source: sourceHash } = JSON.parse(readFileSync(file, "utf8"));
  if (sourceHash !== build.source)
    throw new InputError(`${file}: plim itself has changed since this job was submitted. Submit it again.`);
  return input;
}
