import { runInNewContext } from "node:vm";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { InputError } from "../../util/errors.js";
import { getFunctionLabel, type UserCode } from "../user-code.js";
import {
  ANSWERED,
  createFailedReply,
  EXITED,
  RECEIVED,
  SENT,
  type SummaryReply,
  type SummaryRequest,
  type SummaryWorkerData,
} from "./protocol.js";

// Calls users' summary functions synchronously. A metric is evaluated on subsets of the replications that are known only
// as it is evaluated, so its values cannot be fetched in advance. No result is stored, so none can be stale.

/** The worker and its interpreters stop after this long without a request, and start again with the next. */
const IDLE_MILLISECONDS = 3000;
const START_TIMEOUT_MILLISECONDS = 600_000;

interface Connection {
  worker: Worker;
  port: MessagePort;
  state: Int32Array;
  heartbeats: Int32Array;
  idleTimer: NodeJS.Timeout;
}

export class SummaryClient {
  #connection?: Connection;

  /** `timeLimit` is in seconds, for one call. */
  constructor(
    private readonly code: UserCode,
    private readonly seed: number,
    private readonly timeLimit = Infinity,
  ) {}

  call(request: SummaryRequest): SummaryReply {
    this.#connection ??= this.connect();
    const { worker, port, state, heartbeats, idleTimer } = this.#connection;
    const waitForReply = (): boolean => {
      Atomics.store(state, 0, SENT);
      port.postMessage(request);
      // The notification of the previous reply may arrive only now.
      while (Atomics.load(state, 0) === SENT)
        if (Atomics.wait(state, 0, SENT, START_TIMEOUT_MILLISECONDS) === "timed-out")
          throw new Error(
            `${getFunctionLabel(request.callee)} was not loaded within ${START_TIMEOUT_MILLISECONDS / 1000} s`,
          );
      while (Atomics.load(state, 0) === RECEIVED) {
        const heartbeatCount = Atomics.load(heartbeats, 0);
        const hasTimedOut = Atomics.wait(state, 0, RECEIVED, 1000 * this.timeLimit) === "timed-out";
        if (hasTimedOut && Atomics.load(heartbeats, 0) === heartbeatCount) return false;
      }
      return Atomics.load(state, 0) === ANSWERED;
    };
    let isAnswered = false;
    try {
      // No signal handler can run while this thread waits, so Ctrl-C must interrupt the wait itself.
      isAnswered = runInNewContext("waitForReply()", { waitForReply }, { breakOnSigint: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
      throw new InputError(`interrupted while ${getFunctionLabel(request.callee)} was running. The fits are stored.`);
    } finally {
      if (!isAnswered) {
        this.disconnect();
        void worker.terminate();
      }
    }
    if (!isAnswered)
      return createFailedReply(
        request,
        Atomics.load(state, 0) === EXITED ? "its thread exited" : "it exceeded time_limit",
      );
    idleTimer.refresh();
    return receiveMessageOnPort(port)?.message;
  }

  private connect(): Connection {
    const { port1, port2 } = new MessageChannel();
    const [state, heartbeats] = [0, 1].map(() => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)));
    const workerData: SummaryWorkerData = {
      code: this.code,
      seed: this.seed,
      hasTimeLimit: this.timeLimit < Infinity,
      port: port2,
      state,
      heartbeats,
    };
    const options = { workerData, transferList: [port2], execArgv: [], stdout: true };
    const worker = new Worker(new URL("./summary-worker.js", import.meta.url), options);
    // The state reports a worker that has died.
    worker.on("error", () => {}).unref();
    return {
      worker,
      port: port1,
      state,
      heartbeats,
      idleTimer: setTimeout(() => this.disconnect(), IDLE_MILLISECONDS).unref(),
    };
  }

  private disconnect(): void {
    clearTimeout(this.#connection?.idleTimer);
    this.#connection?.port.close();
    this.#connection = undefined;
  }
}
