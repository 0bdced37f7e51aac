import { mkdirSync, mkdtempDisposableSync, readdirSync, rmSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { computeFingerprint } from "../util/canonical.js";

/** A process on another host cannot be probed, so its staging directory counts as abandoned only at this age. */
const MAX_REMOTE_AGE_MS = 24 * 3600 * 1000;
const HOST_ID = computeFingerprint(hostname()).slice(0, 8);
const STAGING_NAME = /^\.staging-(?<hostId>[0-9a-f]{8})-(?<processId>\d+)-\w{6}$/;

function isProcessAlive(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function isAbandonedStagingDirectory(parent: string, name: string): boolean {
  const creator = STAGING_NAME.exec(name)?.groups;
  if (!creator) return false;
  if (creator.hostId === HOST_ID) return !isProcessAlive(Number(creator.processId));
  const modifiedAt = statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Date.now() - modifiedAt > MAX_REMOTE_AGE_MS;
}

/**
 * Creates a temporary directory inside `parent`, so that a rename from it never crosses file systems. Removes the
 * staging directories that killed processes left there.
 */
export function createStagingDirectory(parent: string): Disposable & { path: string } {
  mkdirSync(parent, { recursive: true });
  for (const name of readdirSync(parent))
    if (isAbandonedStagingDirectory(parent, name)) rmSync(join(parent, name), { recursive: true, force: true });
  return mkdtempDisposableSync(join(parent, `.staging-${HOST_ID}-${process.pid}-`));
}
