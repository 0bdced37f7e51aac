import { isTypedArray } from "node:util/types";
import { cloneDeepWith } from "es-toolkit";

function isPrimitive(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

/** Copies a typed array, or an array of primitives, in one step. Returns undefined for any other value. */
function copyColumn(value: unknown): unknown {
  // The `slice` of a Buffer is a view.
  if (isTypedArray(value)) return Buffer.isBuffer(value) ? Buffer.from(value) : value.slice();
  if (!Array.isArray(value) || !value.every(isPrimitive)) return undefined;
  const { levels } = value as { levels?: unknown };
  return Array.isArray(levels)
    ? Object.defineProperty(value.slice(), "levels", { value: levels.slice() })
    : value.slice();
}

/** Copies a plain object of primitives and columns, as most data sets are. Returns undefined for any other value. */
function copyFlatRecord(value: unknown): unknown {
  if (isPrimitive(value) || Object.getPrototypeOf(value) !== Object.prototype) return undefined;
  const copy: Record<PropertyKey, unknown> = { ...(value as object) };
  for (const key of Reflect.ownKeys(copy)) {
    if (isPrimitive(copy[key])) continue;
    copy[key] = copyColumn(copy[key]);
    if (copy[key] === undefined) return undefined;
  }
  return copy;
}

/** A copy that shares nothing with `value` but its functions. A factor keeps its `levels`. */
export function copyDeeply<Value>(value: Value): Value {
  return (copyFlatRecord(value) as Value | undefined) ?? cloneDeepWith(value, copyColumn);
}
