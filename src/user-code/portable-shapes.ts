import type { Column } from "../data/generator.js";
import { countRows, isTypedColumn, type TypedColumn } from "./columns.js";
import type { PortableMatrix, PortableRecord, PortableScalar, PortableValue } from "./portable-value.js";

// Reads a portable value as vectors, and describes its shape for error messages.

const MAX_ITEMS_SHOWN = 8;

/** The items of a vector. A factor's are its labels. */
export type Items = ArrayLike<PortableScalar>;

export function isScalar(value: PortableValue): value is PortableScalar {
  return value === null || typeof value !== "object";
}

export function isPortableRecord(value: PortableValue): value is PortableRecord {
  return !isScalar(value) && "type" in value && value.type === "record";
}

function isVector(value: PortableValue): value is Column | TypedColumn {
  return !isScalar(value) && (!("type" in value) || ("values" in value && value.type !== "matrix"));
}

export function readColumnItems(column: Column | TypedColumn): Items {
  if (!isTypedColumn(column)) return column;
  const { type, values, levels = [] } = column;
  if (type === "logical") return values;
  if (type === "factor" || type === "ordered") return Array.from(values, (code) => levels[code - 1] ?? null);
  const toMilliseconds = type === "date" ? 86_400_000 : 1000;
  return Array.from(values, (value) =>
    Number.isFinite(value) ? new Date(value * toMilliseconds).toISOString().replace("T00:00:00.000Z", "") : null,
  );
}

/** The items of a vector, or of a list of scalars. Undefined for any other value. */
export function readItems(value: PortableValue): Items | undefined {
  if (isVector(value)) return readColumnItems(value);
  if (isScalar(value) || value.type !== "list") return undefined;
  return value.items.every(isScalar) ? value.items : undefined;
}

export function hasText(items: Items): boolean {
  return Array.isArray(items) && items.some((item) => typeof item === "string");
}

export function readMatrixColumn({ values, rowCount }: PortableMatrix, column: number): Float64Array {
  return values.subarray(column * rowCount, (column + 1) * rowCount);
}

export function readMatrixRow({ values, rowCount, columnCount }: PortableMatrix, row: number): Float64Array {
  return Float64Array.from({ length: columnCount }, (_, column) => values[column * rowCount + row]);
}

export function formatItems(items: Items): string {
  const shown = Array.from(items).slice(0, MAX_ITEMS_SHOWN).map(String).join(", ");
  return items.length > MAX_ITEMS_SHOWN ? `${shown}, … (${items.length} in all)` : shown;
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** It quotes no number, so that the failures of one kind are counted together. */
export function describeShape(value: PortableValue): string {
  if (value === null) return "nothing";
  if (isScalar(value)) return typeof value === "string" ? "text" : "one number";
  if (isVector(value)) return formatCount(countRows(value), hasText(readColumnItems(value)) ? "text value" : "number");
  switch (value.type) {
    case "matrix":
      return `a ${value.rowCount} × ${value.columnCount} matrix`;
    case "list":
      return `a list of ${formatCount(value.items.length, "item")}`;
    case "table": {
      const [first] = Object.values(value.columns);
      const rowCount = formatCount(first ? countRows(first) : 0, "row");
      return `a table of ${rowCount} with the columns ${formatItems(Object.keys(value.columns))}`;
    }
    case "record":
      return `{ ${formatItems(Object.entries(value.entries).map(([name, item]) => `${name}: ${describeShape(item)}`))} }`;
  }
}
