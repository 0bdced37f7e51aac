import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { InputError } from "./errors.js";

const POLL_INTERVAL_MS = 50;
/** The holder of a lock updates its modification time at this interval. */
const HEARTBEAT_INTERVAL_MS = 1000;

export interface LockOptions {
  /** A lock without a heartbeat for this long is stale, and is removed. */
  staleAfterMs?: number;
  timeoutMs?: number;
  onMessage?(message: string): void;
}

/** Returns undefined if another process holds the lock. */
async function tryLock(file: string, lockPath: string): Promise<AsyncDisposable | undefined> {
  let isCompromised = false;
  try {
    const release = await lock(file, {
      lockfilePath: lockPath,
      realpath: false,
      update: HEARTBEAT_INTERVAL_MS,
      // The library's test for staleness compares the clocks of two hosts, so `acquireLock` makes its own.
      stale: Infinity,
      onCompromised: () => {
        isCompromised = true;
      },
    });
    return {
      async [Symbol.asyncDispose]() {
        if (isCompromised)
          throw new InputError(`another process removed the lock ${lockPath} during a write. Run the command again.`);
        await release();
      },
    };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ELOCKED") return undefined;
    throw error;
  }
}

/**
 * Locks `file` against other processes, also on other hosts of a shared disk. A lock is stale if its modification time
 * stops changing, as timed by this process, so the hosts' clocks need not agree.
 */
export async function acquireLock(file: string, options: LockOptions = {}): Promise<AsyncDisposable> {
  const { staleAfterMs = 10_000, timeoutMs = 60_000, onMessage } = options;
  const lockPath = `${file}.lock`;
  const deadline = performance.now() + timeoutMs;
  let heartbeat: { modifiedAt?: number; observedAt: number } = { observedAt: performance.now() };
  while (performance.now() < deadline) {
    const acquiredLock = await tryLock(file, lockPath);
    if (acquiredLock) return acquiredLock;

    const modifiedAt = statSync(lockPath, { throwIfNoEntry: false })?.mtimeMs;
    if (modifiedAt !== heartbeat.modifiedAt) {
      heartbeat = { modifiedAt, observedAt: performance.now() };
    } else if (performance.now() - heartbeat.observedAt > staleAfterMs) {
      rmSync(lockPath, { recursive: true, force: true });
      onMessage?.(`removed the stale lock ${lockPath}, which no process updated for ${staleAfterMs / 1000} s`);
    }
    await sleep(POLL_INTERVAL_MS);
  }
  throw new InputError(
    `another process has held the lock ${lockPath} for ${timeoutMs / 1000} s. Wait for it to finish, or choose another --out.`,
  );
}
