import { setMaxListeners } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { Piscina } from "piscina";
import type { Batch, Failure, Task } from "../model/task.js";
import type { Study } from "../plan/study.js";
import { UserCodeError } from "../user-code/errors.js";
import { isSharedRole } from "../user-code/roles.js";
import type { SharedDirectories } from "../user-code/stages/shared-store.js";
import type { SharedTiming } from "../user-code/stages/shared-values.js";
import type { UserCode } from "../user-code/user-code.js";
import { getErrorMessage } from "../util/errors.js";

export interface TaskResult {
  batches: Batch[];
  /** Without the time of `sharedTimings`, or of waiting for and loading those results. */
  seconds: number;
  /** The calls of `setup` and of truth functions that the task made. */
  sharedTimings: SharedTiming[];
  /** True if its last replication was not the first that its worker computed with the same functions. */
  hasEarlierCalls: boolean;
  /** The files that its calls both overwrote and read. */
  scratchFiles: string[];
  workerId: number;
}

export type Outcome = TaskResult | { failure: Failure };
export type WorkerReply = Outcome | { error: Pick<UserCodeError, "message" | "taintsValues"> };

export interface WorkerRequest {
  task: Task;
  /** Counts the steps that have started, so that the main thread can time them. Its second item is 1 while no limit applies. */
  heartbeats: Int32Array;
  /** For the cells that finish before the task does. */
  port?: MessagePort;
}

export interface WorkerData {
  code: UserCode;
  seed: number;
  catalogModule?: string;
  sharedDirectories: SharedDirectories;
}

export type PartialResult = { batches: Batch[]; cellIds: string[] };

const TEAR_DOWN_TIMEOUT_MILLISECONDS = 10_000;

/**
 * Calls `onTimeout` once there has been no heartbeat for `limit` seconds. A tick counts for no more than two intervals,
 * so the time for which the whole process was suspended is left out.
 */
function watchHeartbeats(heartbeats: Int32Array, limit: number, onTimeout: () => void): NodeJS.Timeout {
  const interval = Math.max(1, Math.min(250, 100 * limit));
  let lastCount = 0;
  let idleMilliseconds = 0;
  let lastTick = performance.now();
  return setInterval(() => {
    const now = performance.now();
    const count = Atomics.load(heartbeats, 0);
    const isIdle = count === lastCount && Atomics.load(heartbeats, 1) === 0;
    idleMilliseconds = isIdle ? idleMilliseconds + Math.min(now - lastTick, 2 * interval) : 0;
    lastCount = count;
    lastTick = now;
    if (count > 0 && idleMilliseconds > 1000 * limit) onTimeout();
  }, interval);
}

/** A port for a worker. What is still queued when it is disposed of is delivered then, and so is any error of `receive`. */
function openChannel(
  receive: (result: PartialResult) => void,
  onError: () => void,
): Disposable & { port: MessagePort } {
  const { port1: receiver, port2: port } = new MessageChannel();
  const errors: unknown[] = [];
  receiver.on("message", (result: PartialResult) => {
    try {
      receive(result);
    } catch (error) {
      errors.push(error);
      onError();
    }
  });
  return {
    port,
    [Symbol.dispose]() {
      const queued = [];
      for (let next = receiveMessageOnPort(receiver); next; next = receiveMessageOnPort(receiver))
        queued.push(next.message);
      receiver.close();
      if (errors.length > 0) throw errors[0];
      queued.forEach(receive);
    },
  };
}

/** Worker threads that outlive a task that hangs or kills its worker. Give it no more tasks at once than it has workers. */
export class Pool implements AsyncDisposable {
  private readonly piscina: Piscina;
  private readonly timeLimit?: number;
  private readonly temporaryDirectory?: Disposable & { path: string };

  /** Without a writable directory, the workers share their results of `setup` through a temporary one. */
  constructor(
    readonly workerCount: number,
    { input, config }: Study,
    { writable, readOnly }: SharedDirectories = {},
  ) {
    const { directory, bundles, modules, functions, scripts, descriptions } = input;
    const code = { directory, bundles, modules, functions, scripts, descriptions };
    if (!writable && functions.some(({ role }) => isSharedRole(role)))
      this.temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), "plim-shared-"));
    const sharedDirectories = { writable: writable ?? this.temporaryDirectory?.path, readOnly };
    this.timeLimit = config.time_limit;
    this.piscina = new Piscina({
      filename: new URL("./worker.js", import.meta.url).href,
      minThreads: workerCount,
      maxThreads: workerCount,
      workerData: {
        code,
        seed: config.seed,
        catalogModule: input.catalogModule,
        sharedDirectories,
      } satisfies WorkerData,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 48 },
    });
    // The error of an idle worker belongs to no task, and piscina replaces the worker.
    this.piscina.on("error", () => {});
  }

  /** Throws if the signal aborts, if no cell could start, or if the user's code has a fault that stops the run. */
  async run(task: Task, signal?: AbortSignal, onPartialResult?: (result: PartialResult) => void): Promise<Outcome> {
    signal?.throwIfAborted();
    const cancellation = new AbortController();
    const isStreamed = onPartialResult && task.replications.length === 1;
    using channel = isStreamed ? openChannel(onPartialResult, () => cancellation.abort()) : undefined;
    const reply = await this.send(task, channel?.port, cancellation, signal);
    if ("error" in reply) throw new UserCodeError(reply.error.message, reply.error.taintsValues);
    return reply;
  }

  /** See TaskExecutor's method of this name. */
  isDataRepeatable(task: Task, signal?: AbortSignal): Promise<boolean | undefined> {
    return this.piscina.run(task, { name: "isDataRepeatable", signal });
  }

  /** No task may be running: each idle worker then takes one of the requests to tear down. */
  async [Symbol.asyncDispose](): Promise<void> {
    const signal = AbortSignal.timeout(TEAR_DOWN_TIMEOUT_MILLISECONDS);
    setMaxListeners(0, signal);
    const idleCount = Math.min(this.workerCount, this.piscina.idleThreads);
    await Promise.allSettled(
      Array.from({ length: idleCount }, () => this.piscina.run(null, { name: "tearDown", signal })),
    );
    await this.piscina.destroy();
    this.temporaryDirectory?.[Symbol.dispose]();
  }

  private async send(
    task: Task,
    port: MessagePort | undefined,
    cancellation: AbortController,
    signal?: AbortSignal,
  ): Promise<WorkerReply> {
    const { timeLimit: limit } = this;
    const heartbeats = new Int32Array(new SharedArrayBuffer(8));
    const cancel = (): void => cancellation.abort();
    using _timer = limit === undefined ? undefined : watchHeartbeats(heartbeats, limit, cancel);
    signal?.addEventListener("abort", cancel);
    try {
      const request: WorkerRequest = { task, heartbeats, port };
      return await this.piscina.run(request, {
        signal: cancellation.signal,
        transferList: (port ? [port] : []) as never,
      });
    } catch (error) {
      if (signal?.aborted || Atomics.load(heartbeats, 0) === 0) throw error;
      if (cancellation.signal.aborted)
        return { failure: { kind: "timeout", cause: `passed the time limit of ${limit} s`, limit } };
      const kind =
        (error as NodeJS.ErrnoException | undefined)?.code === "ERR_WORKER_OUT_OF_MEMORY" ? "memory" : "crash";
      return { failure: { kind, cause: `its worker died: ${getErrorMessage(error)}` } };
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }
}
