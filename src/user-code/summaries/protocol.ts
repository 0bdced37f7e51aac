import type { MessagePort } from "node:worker_threads";
import type { UserCode, UserFunction } from "../user-code.js";

// The messages between the main thread and the worker that calls users' summary functions.

/** The values of the shared `state`. A request counts as received once its script has been loaded. */
export const [SENT, RECEIVED, ANSWERED, EXITED] = [0, 1, 2, 3];

export interface SummaryWorkerData {
  code: UserCode;
  seed: number;
  hasTimeLimit: boolean;
  port: MessagePort;
  state: Int32Array;
  /** Its one element counts the calls that have started. */
  heartbeats: Int32Array;
}

export interface SummaryArguments {
  /** Columns of equal length. */
  outputs: Record<string, Float64Array>;
  /** An array has one element for each row of `outputs`. */
  truth?: number | Float64Array;
}

export interface SummaryRequest extends SummaryArguments {
  callee: UserFunction;
  /** For each call, the 0-based rows that it gets. */
  samples: readonly Int32Array[];
}

export interface SummaryReply {
  /** For each call. It is NaN if the call failed. */
  values: Float64Array;
  /** The cause of the first failure. */
  error?: string;
  /** Those of the first call. */
  warnings: readonly string[];
}

export function createFailedReply({ samples }: SummaryRequest, error: string): SummaryReply {
  return { values: new Float64Array(samples.length).fill(Number.NaN), error, warnings: [] };
}
