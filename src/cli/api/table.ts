import { closeSync, openSync, writeFileSync } from "node:fs";

/** A column of a table. NaN is a missing value. */
export interface Column {
  name: string;
  /** A `logical` value is 0 or 1. A value of a `factor` or of `text` is an index into `levels`. */
  type: "number" | "integer" | "logical" | "factor" | "text";
  levels?: string[];
  values: Float64Array;
  /** If set, values[i] is repeated runLengths[i] times. */
  runLengths?: Float64Array;
}

export interface Table {
  rowCount: number;
  columns: Column[];
}

type JsonValue = number | string | boolean | null;

function toJsonValue({ type, levels }: Column, value: number): JsonValue {
  if (Number.isNaN(value)) return null;
  if (levels) return levels[value];
  if (type === "logical") return value === 1;
  return Number.isFinite(value) ? value : String(value);
}

function encodeColumnAsJson(column: Column): object {
  const { name, type, levels, values, runLengths } = column;
  const runs = Array.from(values, (value, i) => new Array(runLengths?.[i] ?? 1).fill(toJsonValue(column, value)));
  return { name, type, levels: type === "factor" ? levels : undefined, values: runs.flat() };
}

/** Encodes tables for an event. With `binaryFile`, each array of numbers is appended to that file, and its location returned. */
export function encodeTables(tables: Record<string, Table>, binaryFile?: string): Record<string, object> {
  using cleanup = new DisposableStack();
  const descriptor = binaryFile === undefined ? undefined : cleanup.adopt(openSync(binaryFile, "w"), closeSync);
  let byteCount = 0;
  const appendArray = (values: Float64Array): object => {
    writeFileSync(descriptor as number, values);
    byteCount += values.byteLength;
    return { offset: byteCount - values.byteLength, count: values.length };
  };
  const encodeColumnAsBinary = ({ values, runLengths, ...description }: Column): object => ({
    ...description,
    values: appendArray(values),
    runLengths: runLengths && appendArray(runLengths),
  });
  const encodeColumn = descriptor === undefined ? encodeColumnAsJson : encodeColumnAsBinary;
  return Object.fromEntries(
    Object.entries(tables).map(([name, { rowCount, columns }]) => [
      name,
      { rowCount, columns: columns.map(encodeColumn) },
    ]),
  );
}
