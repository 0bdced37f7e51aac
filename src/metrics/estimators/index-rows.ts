import type { Estimator } from "../../model/estimator.js";
import { MISSING_ROW, SHARED_ROW, splitIndexedName } from "../../user-code/output-index.js";
import { isSharedWithEstimands } from "./output-names.js";

// Under an index, a series stores the outputs of all its rows. An estimator reads one row, under the names as returned.

/** By row key, then by the output's name. */
export type RowsByKey<Value> = ReadonlyMap<string, ReadonlyMap<string, Value>>;

export interface RowOutputs<Value> {
  outputs: ReadonlyMap<string, Value>;
  /** The output that is 1 where a call did not return the row. Undefined if every call did. */
  missing?: Value;
}

export function groupByRow<Value>(stored: Iterable<readonly [storedName: string, Value]>): RowsByKey<Value> {
  const rows = new Map<string, Map<string, Value>>();
  for (const [storedName, value] of stored) {
    const { name, rowKey } = splitIndexedName(storedName);
    rows.getOrInsertComputed(rowKey, () => new Map()).set(name, value);
  }
  return rows;
}

/** A row's own outputs, and those that were returned beside the rows and apply to it. */
export function selectRow<Value>(rows: RowsByKey<Value>, rowKey: string): RowOutputs<Value> {
  const shared = [...(rows.get(SHARED_ROW) ?? [])].filter(([name]) => isSharedWithEstimands(name));
  const outputs = new Map([...shared, ...(rows.get(rowKey) ?? [])]);
  const missing = outputs.get(MISSING_ROW);
  outputs.delete(MISSING_ROW);
  return { outputs, missing };
}

const groupedOutputs = new WeakMap<object, { size: number; rows: RowsByKey<unknown> }>();

/** The outputs in `stored` that belong to `estimator`. A series only gains names, so its size validates the cache. */
export function selectEstimatorOutputs<Value>(
  stored: ReadonlyMap<string, Value>,
  { indexRow }: Pick<Estimator, "indexRow">,
): RowOutputs<Value> {
  if (!indexRow) return { outputs: stored };
  if (groupedOutputs.get(stored)?.size !== stored.size)
    groupedOutputs.set(stored, { size: stored.size, rows: groupByRow(stored) });
  return selectRow(groupedOutputs.get(stored)?.rows as RowsByKey<Value>, indexRow.key);
}
