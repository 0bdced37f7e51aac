import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInsideDirectory, isRegularFile } from "../file-index.js";
import { MANIFEST_FILE, type Manifest, readJson } from "../manifest.js";

// Versions 0.1.0 and 0.2.0 wrote no file index. Both listed a study's files, without hashes, under `files` in the
// store's owner file, and 0.2.0 listed them in the manifest too.

/** A run wrote its manifest last. The margin allows for the time that a copy or a checkout takes. */
const MODIFICATION_MARGIN_MS = 60_000;

/** Returns the files that an older version listed, or none if both lists are lost. */
export function readLegacyFileList(directory: string, ownerFile: string): string[] {
  const records = [ownerFile, join(directory, MANIFEST_FILE)].map(readJson) as ({ files?: unknown } | undefined)[];
  const files = records.flatMap((record) => (Array.isArray(record?.files) ? record.files : []));
  return [...new Set(files.map((file) => String(file).replaceAll("\\", "/")))].filter(isInsideDirectory);
}

/** Without hashes, a modification time after the manifest's is the only evidence that the user edited a file. */
export function findFileNewerThanManifest(directory: string, files: string[]): string | undefined {
  const manifestTime = statSync(join(directory, MANIFEST_FILE), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  return files
    .map((file) => join(directory, file))
    .find((path) => isRegularFile(path) && statSync(path).mtimeMs > manifestTime + MODIFICATION_MARGIN_MS);
}

/** A manifest of 0.1.0 has no `owner`. Its `file` is relative to the working directory, by default the parent of `out`. */
export function inferLegacyOwner(out: string, manifest: Manifest): string {
  return resolve(out, "..", manifest.file);
}

/** Version 0.1.0 staged its files in the store, and left them there if it was killed. */
export function removeLegacyStagingDirectories(storeDirectory: string): void {
  const names = existsSync(storeDirectory) ? readdirSync(storeDirectory) : [];
  for (const name of names)
    if (/^staging-\w{6}$/.test(name)) rmSync(join(storeDirectory, name), { recursive: true, force: true });
}
