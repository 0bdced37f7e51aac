import { createHash } from "node:crypto";
import fs from "node:fs";
import { computeFingerprint } from "../../util/canonical.js";
import { ABSENT } from "./dependency.js";

const CHUNK_BYTES = 1 << 20;

/** Of a file's contents. A file that cannot be read is absent. */
export function hashFile(path: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, "r");
    const hash = createHash("sha256");
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let length = fs.readSync(descriptor, chunk); length > 0; length = fs.readSync(descriptor, chunk))
      hash.update(chunk.subarray(0, length));
    return hash.digest("hex").slice(0, 20);
  } catch {
    return ABSENT;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** The names in a directory, in order. None if it cannot be listed. */
export function listDirectory(path: string, recursive = false): string[] {
  try {
    return fs.readdirSync(path, { encoding: "utf8", recursive }).sort();
  } catch {
    return [];
  }
}

export function hashDirectory(path: string): string {
  return fs.existsSync(path) ? computeFingerprint(listDirectory(path)) : ABSENT;
}

/** The value itself may be a secret, so only its hash is stored. */
export function hashVariable(name: string): string {
  const value = process.env[name];
  return value === undefined ? ABSENT : computeFingerprint([name, value]);
}
