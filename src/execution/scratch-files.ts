import { UserCodeError } from "../user-code/errors.js";
import type { TaskResult } from "./pool.js";

/** Stops a run in which several workers keep overwriting and reading one file, since each may read another's. */
export class ScratchFileGuard {
  /** By path, the worker of each task that used it. */
  private readonly users = new Map<string, number[]>();

  /** A file that each worker writes once is a cache, whose contents are the same for all. */
  check({ scratchFiles, workerId }: TaskResult): void {
    for (const path of scratchFiles) {
      const workerIds = this.users.getOrInsertComputed(path, () => []);
      if (workerIds.filter((id) => id === workerId).length < 2) workerIds.push(workerId);
      const workerCount = new Set(workerIds).size;
      if (workerCount > 1 && workerIds.length > workerCount)
        throw new UserCodeError(
          `${path} is written and read by calls on several workers at once, so one may read what another wrote. ` +
            "Give each call a file of its own, with tempfile() in R, tempfile in Python or mkdtemp in Node.",
          true,
        );
    }
  }
}
