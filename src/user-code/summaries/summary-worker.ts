import { workerData } from "node:worker_threads";
import { getErrorMessage } from "../../util/errors.js";
import { createSuccess, mapResult } from "../call-results.js";
import { seedMathRandom } from "../javascript/call-context.js";
import type { PortableValue } from "../portable-value.js";
import type { CallResult } from "../runner.js";
import { Runtime } from "../runtime.js";
import { callStages, createValueSource } from "../stages/call-stage.js";
import {
  ANSWERED,
  createFailedReply,
  EXITED,
  RECEIVED,
  type SummaryReply,
  type SummaryRequest,
  type SummaryWorkerData,
} from "./protocol.js";

// The thread in which summary functions are called, while the main thread waits.

/** The calls are sent to an interpreter in batches of about this many numbers. */
const BATCH_VALUE_COUNT = 2_000_000;

const { code, seed, hasTimeLimit, port, state, heartbeats } = workerData as SummaryWorkerData;
const runtime = new Runtime(code, seed);
seedMathRandom();

function setState(value: number): void {
  Atomics.store(state, 0, value);
  Atomics.notify(state, 0);
}

function selectRows(column: Float64Array, rows: Int32Array): Float64Array {
  const selected = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) selected[i] = column[rows[i]];
  return selected;
}

/** A number may have a name, as the result of R's `quantile` has, or be a matrix with one element. */
function listElements(result: PortableValue): readonly unknown[] {
  if (typeof result !== "object" || result === null) return [result];
  if (!("type" in result)) return Array.from<unknown>(result);
  if (result.type === "record") return Object.values(result.entries).flatMap(listElements);
  return result.type === "matrix" ? [...result.values] : [result];
}

function toSingleNumber(result: PortableValue): number {
  const elements = listElements(result);
  if (elements.length !== 1) throw new Error(`it must return one number, but returned ${elements.length}`);
  const [value] = elements;
  if (value === null || Number.isNaN(value)) throw new Error("it returned NA");
  if (typeof value !== "number" && typeof value !== "boolean") throw new Error("it must return a number");
  if (!Number.isFinite(+value)) throw new Error(`it returned ${value}`);
  return +value;
}

/** Every call has the same seed, so a function that draws random numbers gives the same value for the same rows. */
async function callBatch(
  { callee, outputs, truth }: SummaryRequest,
  samples: Int32Array[],
): Promise<CallResult<number>[]> {
  const createTable = (rows: Int32Array) => {
    const columns = Object.entries(outputs).map(([name, column]) => [name, selectRows(column, rows)]);
    return createSuccess({ type: "table" as const, columns: Object.fromEntries(columns) });
  };
  const createTruths = (given: number | Float64Array) =>
    createValueSource(
      samples.map((rows) => createSuccess(typeof given === "number" ? given : selectRows(given, rows))),
    );
  const batch = {
    function: callee,
    related: [],
    id: callee.name,
    settings: {},
    n: 0,
    keys: samples.map(() => [seed, 1, "summary"]),
    heartbeat: () => void Atomics.add(heartbeats, 0, 1),
  };
  const sources = {
    outputs: () => createValueSource(samples.map(createTable)),
    truth: truth === undefined ? undefined : () => createTruths(truth),
  };
  const { results } = await callStages(runtime, [{ batch, sources }], "portable");
  return results.map((result) => mapResult(result, toSingleNumber));
}

async function answerRequest(request: SummaryRequest): Promise<SummaryReply> {
  const { callee, outputs, samples } = request;
  await runtime.getRunner({ function: callee, related: [] }).start();
  setState(RECEIVED);
  // An interpreter gives one heartbeat for each batch.
  const batchSize = hasTimeLimit
    ? 1
    : Math.ceil(BATCH_VALUE_COUNT / (samples[0].length * (Object.keys(outputs).length + 1)));
  const results: CallResult<number>[] = [];
  for (let start = 0; start < samples.length; start += batchSize)
    results.push(...(await callBatch(request, samples.slice(start, start + batchSize))));
  const failure = results.find((result) => "error" in result);
  return {
    values: Float64Array.from(results, (result) => ("value" in result ? result.value : Number.NaN)),
    error: failure && getErrorMessage(failure.error),
    warnings: results[0].warnings,
  };
}

process.on("exit", () => setState(EXITED));
port.on("message", async (request: SummaryRequest) => {
  port.postMessage(await answerRequest(request).catch((error) => createFailedReply(request, getErrorMessage(error))));
  setState(ANSWERED);
});
// Once the interpreters have stopped, nothing keeps the thread alive.
port.on("close", () => runtime.stop());
