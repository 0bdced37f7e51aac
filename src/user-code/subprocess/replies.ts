import { labelError } from "../call-results.js";
import { createOutputs, type Outputs } from "../outputs.js";
import { type CallResult, NO_WARNINGS, type ResultForm, type ResultForms } from "../runner.js";
import type { Reply } from "./interpreter.js";
import { decodePortable, type ReceivedValue } from "./wire-values.js";

/** The numbers that the calls of a batch returned, end to end. A call that failed has none. */
interface FlatNumbers {
  lengths: Int32Array;
  values: Float64Array;
  /** How many of each call's numbers have names. */
  nameCounts: Int32Array;
  names: (string | null)[];
}

/** Of the fields for results, a reply has those of the requested form. */
export interface CallReply extends FlatNumbers {
  portable: ReceivedValue[];
  endStates: string[];
  attached?: string[];
}

/**
 * `readValue` is called for each call that did not fail, in order, and may throw. An error starts with its step's label,
 * if that has one.
 */
export function readCallResults<Value>(
  { failed, failedSteps, causes = [], traces = [], warned, warnings = [] }: Reply,
  count: number,
  readValue: (index: number) => Value,
  labels: readonly (string | undefined)[] = [],
): CallResult<Value>[] {
  const warningsByCall = new Map<number, string[]>();
  for (const [order, index] of warned?.entries() ?? [])
    warningsByCall.getOrInsertComputed(index, () => []).push(warnings[order].trim());
  const errors = new Map<number, Error>();
  for (const [order, index] of failed?.entries() ?? []) {
    const cause = causes[order].trim() || "an error with no message";
    const error = Object.assign(new Error(cause), { stack: `${cause}\n${traces[order] ?? ""}` });
    const label = labels[failedSteps?.[order] ?? 0];
    errors.set(index, label ? labelError(label, error) : error);
  }
  return Array.from({ length: count }, (_, index) => {
    const callWarnings = warningsByCall.get(index) ?? NO_WARNINGS;
    if (errors.has(index)) return { warnings: callWarnings, error: errors.get(index) };
    try {
      return { warnings: callWarnings, value: readValue(index) };
    } catch (error) {
      const label = labels.at(-1);
      return { warnings: callWarnings, error: label ? labelError(label, error) : error };
    }
  });
}

function createValuesReader({ lengths, values }: FlatNumbers): (index: number) => Float64Array {
  let offset = 0;
  return (index) => {
    offset += lengths[index];
    return values.subarray(offset - lengths[index], offset);
  };
}

function createOutputsReader(numbers: FlatNumbers): (index: number) => Outputs {
  const { nameCounts, names } = numbers;
  const readValues = createValuesReader(numbers);
  let offset = 0;
  return (index) => {
    offset += nameCounts[index];
    return createOutputs(names.slice(offset - nameCounts[index], offset), readValues(index));
  };
}

/** `slots` hold the kept results. Those of truths follow those of data sets. */
export function createResultReader<Form extends ResultForm>(
  reply: CallReply,
  form: Form,
  slots: Int32Array,
): (index: number) => ResultForms<number>[Form] {
  const readers: { [Name in ResultForm]: (index: number) => ResultForms<number>[Name] } = {
    kept: (index) => slots[index],
    "data-and-truth": (index) => ({ data: slots[index], truth: slots[slots.length / 2 + index] }),
    outputs: createOutputsReader(reply),
    numbers: createValuesReader(reply),
    portable: (index) => decodePortable(reply.portable[index]),
  };
  return readers[form];
}
