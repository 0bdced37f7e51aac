import { getErrorMessage } from "../util/errors.js";
import { type CallResult, NO_WARNINGS } from "./runner.js";

export function createSuccess<Value>(value: Value): CallResult<Value> {
  return { warnings: NO_WARNINGS, value };
}

export function attempt<Value>(work: () => Value): CallResult<Value> {
  try {
    return createSuccess(work());
  } catch (error) {
    return { warnings: NO_WARNINGS, error };
  }
}

export async function attemptAsync<Value>(work: () => Value | Promise<Value>): Promise<CallResult<Value>> {
  try {
    return createSuccess(await work());
  } catch (error) {
    return { warnings: NO_WARNINGS, error };
  }
}

export function getValueOrThrow<Value>(result: CallResult<Value>): Value {
  if ("error" in result) throw result.error;
  return result.value;
}

export function prependWarnings<Value>(result: CallResult<Value>, warnings: readonly string[]): CallResult<Value> {
  return warnings.length === 0 ? result : { ...result, warnings: [...warnings, ...result.warnings] };
}

/** Converts the value of a call that succeeded. An error of `convert` fails that call. */
export function mapResult<From, To>(result: CallResult<From>, convert: (value: From) => To): CallResult<To> {
  if (!("value" in result)) return result;
  return prependWarnings(
    attempt(() => convert(result.value)),
    result.warnings,
  );
}

/** Runs `convert` on the values of the calls that succeeded, and puts its results in their positions. */
export async function mapSuccesses<From, To>(
  results: CallResult<From>[],
  convert: (values: From[], indices: number[]) => Promise<CallResult<To>[]>,
): Promise<CallResult<To>[]> {
  const indices: number[] = [];
  const values: From[] = [];
  for (const [index, result] of results.entries()) {
    if (!("value" in result)) continue;
    indices.push(index);
    values.push(result.value);
  }
  const converted = values.length > 0 ? await convert(values, indices) : [];
  let next = 0;
  return results.map((result) => ("value" in result ? prependWarnings(converted[next++], result.warnings) : result));
}

/** An error whose message starts with `label`, and that keeps the traceback. */
export function labelError(label: string, error: unknown): Error {
  const stack = (error as Error | undefined)?.stack;
  return Object.assign(new Error(`${label}: ${getErrorMessage(error)}`), stack && { stack });
}

/** Names the function behind a result's error and warnings, since they are reported for the methods that it serves. */
export function labelResult<Value>(label: string, result: CallResult<Value>): CallResult<Value> {
  if ("value" in result && result.warnings.length === 0) return result;
  const warnings = result.warnings.map((cause) => `${label}: ${cause}`);
  return "value" in result ? { warnings, value: result.value } : { warnings, error: labelError(label, result.error) };
}
