import { mapValues } from "es-toolkit";
import type { Column } from "../../data/generator.js";
import { isRecord } from "../../util/is-record.js";
import type { TypedColumn } from "../columns.js";
import { createOutputs, type Outputs } from "../outputs.js";
import type { PortableMatrix, PortableValue } from "../portable-value.js";

// Converts what users' JavaScript returns, and the values that it is given.

const MILLISECONDS_PER_UNIT = { date: 86_400_000, datetime: 1000 };

function isObjectWithFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !ArrayBuffer.isView(value);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

function describeType(value: unknown): string {
  if (isList(value)) return "an array";
  return value === undefined || value === null ? "nothing" : `a value of type ${typeof value}`;
}

function toNumber(value: unknown, name: string): number {
  if (typeof value === "number" || typeof value === "boolean") return +value;
  if (value === null || value === undefined) return Number.NaN;
  throw new Error(`returned ${describeType(value)} for ${name}, not a number`);
}

export function toOutputs(result: unknown): Outputs {
  if (!isObjectWithFields(result))
    throw new Error(`returned ${describeType(result)}, not an object of numbers such as { estimate, se }`);
  const names: string[] = [];
  const values: number[] = [];
  const collectNumbers = (record: Record<string, unknown>, prefix: string): void => {
    for (const [key, value] of Object.entries(record)) {
      if (isObjectWithFields(value)) collectNumbers(value, `${prefix}${key}.`);
      else {
        values.push(toNumber(value, prefix + key));
        names.push(prefix + key);
      }
    }
  };
  collectNumbers(result, "");
  return createOutputs(names, values);
}

export function toPredictions(result: unknown): Float64Array {
  if (!isList(result)) throw new Error(`returned ${describeType(result)}, not an array of numbers`);
  return Float64Array.from(result, (value) => toNumber(value, "an element"));
}

function encodeFactor(items: unknown[], levels: unknown[], name: string): TypedColumn {
  const codes = new Map(levels.map((level, index) => [level, index + 1]));
  const stray = items.find((item) => item !== null && !codes.has(item));
  if (stray !== undefined) throw new Error(`its column ${name} holds ${stray}, which is not among its levels`);
  return {
    type: "factor",
    values: Float64Array.from(items, (item) => codes.get(item) ?? Number.NaN),
    levels: levels.map(String),
  };
}

function toColumn(values: unknown, name: string): Column | TypedColumn {
  if (!isList(values)) throw new Error(`its column ${name} is not an array`);
  if (values instanceof Int32Array) return values;
  const items = Array.from(values, (item) => item ?? null);
  if ("levels" in values && Array.isArray(values.levels)) return encodeFactor(items, values.levels, name);
  const present = items.filter((item) => item !== null);
  const types = new Set(present.map((item) => (item instanceof Date ? "date" : typeof item)));
  const hasOnly = (type: string): boolean => types.size === 1 && types.values().next().value === type;
  const toNumbers = (): Float64Array => Float64Array.from(items, (item) => (item === null ? Number.NaN : Number(item)));
  if (hasOnly("string")) return items as (string | null)[];
  if (hasOnly("boolean"))
    return present.length === items.length ? (items as boolean[]) : { type: "logical", values: toNumbers() };
  if (hasOnly("date")) {
    const times = toNumbers();
    const type = times.every((time) => !(time % MILLISECONDS_PER_UNIT.date)) ? "date" : "datetime";
    return { type, values: times.map((time) => time / MILLISECONDS_PER_UNIT[type]) };
  }
  if (!types.isSubsetOf(new Set(["number", "boolean", "bigint"])))
    throw new Error(`its column ${name} must hold only numbers, only booleans, only text or only dates`);
  if (present.some((item) => typeof item === "bigint" && !Number.isSafeInteger(Number(item))))
    throw new Error(`its column ${name} has an integer of 2^53 or more. Convert the column to text`);
  return toNumbers();
}

function isScalar(value: unknown): boolean {
  return typeof value !== "function" && (typeof value !== "object" || value === null || value instanceof Date);
}

function isColumn(value: unknown): value is ArrayLike<unknown> {
  return isList(value) && (!Array.isArray(value) || value.every(isScalar));
}

function areColumnsOfOneLength(values: unknown[]): values is ArrayLike<unknown>[] {
  return values.every(isColumn) && new Set(values.map(({ length }) => length)).size === 1;
}

function toMatrix(rows: ArrayLike<unknown>[]): PortableMatrix | undefined {
  const [rowCount, columnCount] = [rows.length, rows[0].length];
  const values = new Float64Array(rowCount * columnCount);
  for (const [rowIndex, row] of rows.entries()) {
    for (let column = 0; column < columnCount; column++) {
      const item = row[column] ?? Number.NaN;
      if (typeof item !== "number" && typeof item !== "boolean") return undefined;
      values[column * rowCount + rowIndex] = +item;
    }
  }
  return { type: "matrix", rowCount, columnCount, values };
}

/** An array of numeric arrays of one length is a matrix, by rows. `name` is the subject of an error message. */
export function toPortable(value: unknown, name = "it"): PortableValue {
  if (value === undefined || value === null) return null;
  if (typeof value === "number" || typeof value === "boolean" || typeof value === "string") return value;
  if (value instanceof Date) return toColumn([value], name);
  if (isColumn(value)) return value instanceof Int32Array ? value.slice() : toColumn(value, name);
  if (Array.isArray(value)) {
    const matrix = areColumnsOfOneLength(value) ? toMatrix(value) : undefined;
    return matrix ?? { type: "list", items: value.map((item) => toPortable(item, name)) };
  }
  if (!isObjectWithFields(value) || value instanceof Map || value instanceof Set)
    throw new Error(`${name} is ${describeType(value)}, not numbers, text, an array or a plain object of those`);
  return { type: "record", entries: mapValues(value, (item, key) => toPortable(item, `its element ${key}`)) };
}

/** In a data set, named arrays of one length are a table. */
export function toPortableDataSet(data: unknown): PortableValue {
  const isTable = isObjectWithFields(data) && areColumnsOfOneLength(Object.values(data));
  return isTable ? { type: "table", columns: mapValues(data, toColumn) } : toPortable(data);
}

export function splitDataAndTruth(result: unknown): { data: unknown; truth: unknown } {
  const keys = isObjectWithFields(result) ? Object.keys(result) : undefined;
  if (keys?.toSorted().join() === "data,truth") return result as { data: unknown; truth: unknown };
  const description = keys ? `an object with the keys ${keys.join(", ")}` : describeType(result);
  throw new Error(`returned ${description}. Under truth: generated it must return { data, truth }`);
}

export function toPlainArray<Item>(values: ArrayLike<Item>): Item[] {
  const items = new Array<Item>(values.length);
  for (let index = 0; index < items.length; index++) items[index] = values[index];
  return items;
}

/** A factor is an array of its labels with the property `levels`, and a date is a Date. */
export function decodeTypedColumn({ type, values, levels = [] }: TypedColumn): unknown[] {
  if (type === "logical") return toPlainArray(values);
  if (type === "date" || type === "datetime")
    return Array.from(values, (value) =>
      Number.isNaN(value) ? null : new Date(Math.round(value * MILLISECONDS_PER_UNIT[type])),
    );
  const labels = Array.from(values, (code) => levels[code - 1] ?? null);
  return Object.defineProperty(labels, "levels", { value: [...levels] });
}

function decodeMatrix({ values, rowCount, columnCount, isByColumn }: PortableMatrix): number[][] {
  const getColumn = (column: number): number[] =>
    toPlainArray(values.subarray(column * rowCount, (column + 1) * rowCount));
  const getRow = (row: number): number[] =>
    Array.from({ length: columnCount }, (_, column) => values[column * rowCount + row]);
  return Array.from({ length: isByColumn ? columnCount : rowCount }, (_, index) =>
    isByColumn ? getColumn(index) : getRow(index),
  );
}

/** Returns new arrays and objects, which a function may change. */
export function fromPortable(value: PortableValue): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!("type" in value)) return toPlainArray<unknown>(value);
  if (value.type === "table") return mapValues(value.columns, fromPortable);
  if (value.type === "record") return mapValues(value.entries, fromPortable);
  if (value.type === "list") return value.items.map(fromPortable);
  return value.type === "matrix" ? decodeMatrix(value) : decodeTypedColumn(value);
}
