import { spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { CrashError, getErrorMessage } from "../../util/errors.js";
import { OutOfMemoryError } from "../errors.js";
import { measureDescendantsPeakBytes } from "./process-memory.js";
import { decodeMessage, encodeMessage, type Wire } from "./wire.js";

// The shell gives the interpreter a process group and two things that Node cannot. Its first line watches descriptor 3,
// which closes however plim or its worker ends, even by kill -9, and then kills the group. Its second gives the
// interpreter true pipes, for requests on descriptor 4 and replies on 3, and an empty standard input. It sends all that
// the interpreter prints to standard error, and reports its exit status.
const LAUNCHER = `( read -r _ <&3; kill -s KILL 0 ) </dev/null >/dev/null 2>&1 &
cat | { "$@" 4<&0 </dev/null 3>&1 1>&2; echo $? >&3; } | cat`;

/** The workers are the parallelism, and a sum split over threads would depend on their number. */
const ONE_THREAD = Object.fromEntries(
  [
    "BLIS_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RCPP_PARALLEL_NUM_THREADS",
    "R_DATATABLE_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
  ].map((name) => [name, "1"]),
);

/**
 * Whether glibc hands a fit's arrays back to the system after each call, and faults them in again at the next, depends
 * on the heap's layout, and can add half to a short fit. These are the largest values that glibc would choose itself.
 */
const KEEP_FREED_MEMORY = { MALLOC_MMAP_THRESHOLD_: String(2 ** 25), MALLOC_TRIM_THRESHOLD_: String(2 ** 26) };

const SIZE_BYTES = 8;
const MAX_OUTPUT_LENGTH = 2000;
const CLOSE_TIMEOUT_MILLISECONDS = 2000;
/** A shell reports a death by signal as this plus the signal's number. */
const SIGNAL_STATUS = 128;
const KILLED_STATUS = SIGNAL_STATUS + 9;

export interface LaunchOptions {
  /** The language, for messages. */
  title: string;
  command: string[];
  directory: string;
  environment: Record<string, string>;
  /** If true, what the process prints is passed on. */
  echo: boolean;
  shell?: string;
}

/** An interpreter's process, which answers one message at a time. */
export class InterpreterProcess {
  /** The end of what it has printed. */
  output = "";
  /** Set once it has ended. */
  exitStatus?: number;
  /** Set if the shell that launches it could not be started. */
  launchError?: Error;
  private readonly shellId?: number;
  private readonly input: Writable;
  private readonly statusChannel: Readable;
  private readonly ended: Promise<void>;
  private pending?: PromiseWithResolvers<unknown>;
  private chunks: Buffer[] = [];
  private receivedBytes = 0;
  private expectedBytes?: number;

  constructor(private readonly options: LaunchOptions) {
    const { command, directory, environment, echo, shell: shellPath = "/bin/sh" } = options;
    const shell = spawn(shellPath, ["-c", LAUNCHER, "sh", ...command], {
      cwd: directory,
      env: { ...KEEP_FREED_MEMORY, ...process.env, ...ONE_THREAD, ...environment },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
      detached: true,
    });
    this.shellId = shell.pid;
    this.input = shell.stdin;
    this.statusChannel = shell.stdio[3] as Readable;
    // A write to a process that has died fails, and its death is reported below.
    for (const stream of [this.input, this.statusChannel]) stream.on("error", () => {});
    shell.stdout.on("data", (chunk: Buffer) => this.receiveChunk(chunk));
    shell.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.output = (this.output + text).slice(-MAX_OUTPUT_LENGTH);
      if (echo) process.stderr.write(text);
    });
    this.ended = new Promise((resolve) => {
      const finish = (status: number): void => {
        this.exitStatus ??= status;
        this.statusChannel.destroy();
        this.pending?.reject(this.createCrashError());
        resolve();
      };
      this.statusChannel.once("data", (text: Buffer) => setImmediate(finish, Number(text)));
      this.statusChannel.once("end", () => setImmediate(finish, KILLED_STATUS));
      shell.once("error", (error) => {
        this.launchError = error;
        finish(1);
      });
    });
  }

  /** Sends a message, and returns the next that comes back. Throws a CrashError if the process ends first. */
  exchange(message: Wire): Promise<unknown> {
    if (this.exitStatus !== undefined) return Promise.reject(this.createCrashError());
    this.pending = Promise.withResolvers();
    this.input.write(encodeMessage(message));
    return this.pending.promise;
  }

  /** Its peak memory, or 0 where that cannot be measured. */
  measurePeakBytes(): number {
    return this.shellId === undefined ? 0 : measureDescendantsPeakBytes(this.shellId);
  }

  /** Gives it a moment to delete its temporary files. */
  async close(): Promise<void> {
    this.input.end();
    await Promise.race([this.ended, sleep(CLOSE_TIMEOUT_MILLISECONDS, undefined, { ref: false })]);
    this.statusChannel.destroy();
  }

  private createCrashError(): CrashError {
    const status = this.exitStatus as number;
    const { title } = this.options;
    if (status <= SIGNAL_STATUS) return new CrashError(`${title} exited with status ${status}`);
    const message = `${title} was killed by signal ${status - SIGNAL_STATUS}`;
    return status === KILLED_STATUS ? new OutOfMemoryError(message) : new CrashError(message);
  }

  private receiveChunk(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.receivedBytes += chunk.length;
    if (this.receivedBytes >= SIZE_BYTES)
      this.expectedBytes ??= SIZE_BYTES + Buffer.concat(this.chunks, SIZE_BYTES).readDoubleLE();
    if (this.expectedBytes === undefined || this.receivedBytes < this.expectedBytes) return;
    const body = Buffer.concat(this.chunks).subarray(SIZE_BYTES);
    const { pending } = this;
    this.chunks = [];
    this.receivedBytes = 0;
    this.expectedBytes = this.pending = undefined;
    try {
      pending?.resolve(decodeMessage(body));
    } catch (error) {
      pending?.reject(new CrashError(getErrorMessage(error)));
    }
  }
}
