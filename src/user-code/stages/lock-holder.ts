import { parentPort } from "node:worker_threads";
import { InputError } from "../../util/errors.js";
import { acquireLock } from "../../util/lock.js";
import type { LockRequest } from "./lock-client.js";

// The thread of a LockClient.

const locks = new Map<string, AsyncDisposable>();

/** A lock that another process took over costs only a repeated computation, since results are written atomically. */
async function releaseLock(path: string): Promise<void> {
  try {
    await locks.get(path)?.[Symbol.asyncDispose]();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  locks.delete(path);
}

parentPort?.on("message", async ({ action, path }: LockRequest) => {
  if (action === "acquire") locks.set(path, await acquireLock(path, { timeoutMs: Infinity }));
  else await releaseLock(path);
  parentPort?.postMessage(path);
});
