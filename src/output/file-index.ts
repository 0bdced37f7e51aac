import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import writeFileAtomic from "write-file-atomic";

/**
 * The files that plim wrote in a directory, by relative POSIX path, each with the SHA-256 hashes that count as
 * unmodified. A file has one hash, or its old and its new hash while a transaction replaces it.
 */
export type FileIndex = ReadonlyMap<string, readonly string[]>;

/** The format of sha256sum, so that `sha256sum --check` verifies a directory. */
const INDEX_LINE = /^(?<hash>[0-9a-f]{64}) {2}(?<file>.+)$/gm;

/** False for a path that would leave the directory. An index can come from someone else's repository. */
export function isInsideDirectory(file: string): boolean {
  return !isAbsolute(file) && !file.split(/[\\/]/).includes("..");
}

export function isRegularFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Reads asynchronously, so that a large file does not block the heartbeat of a lock. */
export async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
}

/** Returns undefined if the index is absent or has no valid line. */
export function readFileIndex(path: string): FileIndex | undefined {
  if (!isRegularFile(path)) return undefined;
  const index = new Map<string, string[]>();
  for (const [, hash, file] of readFileSync(path, "utf8").matchAll(INDEX_LINE))
    if (isInsideDirectory(file)) index.getOrInsert(file, []).push(hash);
  return index.size > 0 ? index : undefined;
}

export function writeFileIndex(path: string, index: FileIndex): void {
  const files = [...index.keys()].sort();
  const lines = files.flatMap((file) => (index.get(file) ?? []).map((hash) => `${hash}  ${file}\n`));
  writeFileAtomic.sync(path, lines.join(""));
}
