import { threadId, workerData } from "node:worker_threads";
import type { Task } from "../model/task.js";
import { Catalog } from "../plan/catalog.js";
import { OutOfMemoryError, UserCodeError } from "../user-code/errors.js";
import { installAccessHooks } from "../user-code/javascript/access-hooks.js";
import { seedMathRandom } from "../user-code/javascript/call-context.js";
import { Runtime } from "../user-code/runtime.js";
import { CrashError } from "../util/errors.js";
import type { WorkerData, WorkerReply, WorkerRequest } from "./pool.js";
import { TaskExecutor, type TaskHooks } from "./task-executor.js";

const { code, seed, catalogModule, sharedDirectories } = workerData as WorkerData;
const runtime = new Runtime(code, seed, { sharedDirectories });
if (code.bundles.length + code.modules.length > 0) {
  seedMathRandom();
  installAccessHooks();
}
const executor = new TaskExecutor(await Catalog.fromRuntime(runtime, catalogModule));
/** Each data model and method that has run here since its state was last fresh. */
const usedPairs = new Set<string>();

/** Whether the task's last replication follows another of the same functions, in the same state. */
function noteCalls({ model, jobs, replications, resetSeconds }: Task): boolean {
  const pairs = jobs.map(({ method }) => `${model}\n${method}`);
  if (resetSeconds !== undefined) usedPairs.clear();
  const hasEarlierCalls = replications.length > 1 || pairs.every((pair) => usedPairs.has(pair));
  for (const pair of pairs) usedPairs.add(pair);
  return hasEarlierCalls;
}

export default async function runTask({ task, heartbeats, port }: WorkerRequest): Promise<WorkerReply> {
  await executor.setUp(task);
  const hooks: TaskHooks = {
    heartbeat: () => void Atomics.add(heartbeats, 0, 1),
    onPartialResult: port && ((batches, cellIds) => port.postMessage({ batches, cellIds })),
  };
  const { sharedValues } = runtime;
  sharedValues.onUntimedWork = (isActive) => {
    hooks.heartbeat?.();
    Atomics.store(heartbeats, 1, +isActive);
  };
  try {
    await executor.warmUp(task, hooks);
    const startTime = sharedValues.readClock();
    const batches = await executor.run(task, hooks);
    const seconds = (sharedValues.readClock() - startTime) / 1000;
    const scratchFiles = runtime.dependencies.files.takeScratchFiles();
    const sharedTimings = sharedValues.takeTimings();
    return { batches, seconds, sharedTimings, hasEarlierCalls: noteCalls(task), scratchFiles, workerId: threadId };
  } catch (error) {
    // piscina would drop the fields of a thrown error.
    if (error instanceof UserCodeError) return { error: { message: error.message, taintsValues: error.taintsValues } };
    if (!(error instanceof CrashError)) throw error;
    usedPairs.clear();
    await tearDown();
    return { failure: { kind: error instanceof OutOfMemoryError ? "memory" : "crash", cause: error.message } };
  }
}

export function isDataRepeatable(task: Task): Promise<boolean | undefined> {
  return executor.isDataRepeatable(task);
}

export function tearDown(): Promise<void> {
  return executor[Symbol.asyncDispose]();
}
