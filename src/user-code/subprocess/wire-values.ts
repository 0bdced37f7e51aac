import { mapValues } from "es-toolkit";
import type { Column } from "../../data/generator.js";
import { isTypedColumn, type TypedColumn } from "../columns.js";
import type { PortableScalar, PortableValue } from "../portable-value.js";
import { Vector, type Wire } from "./wire.js";

type ReceivedColumn = Column | (Omit<TypedColumn, "type"> & { type: [TypedColumn["type"]] });

/** A portable value in a reply, which holds each single value as a vector of one. */
export type ReceivedValue =
  | null
  | Column
  | {
      type: [string];
      values: Float64Array;
      shape: Int32Array;
      columns: Record<string, ReceivedColumn>;
      entries: Record<string, ReceivedValue>;
      isVector: [boolean];
      items: ReceivedValue[];
      rowNames?: string[];
      columnNames?: string[];
    };

function encodeColumn(column: Column | TypedColumn): Wire {
  if (isTypedColumn(column))
    return { type: column.type, values: column.values, levels: new Vector(column.levels ?? []) };
  return Array.isArray(column) ? new Vector(column) : column;
}

function encodeNames({ rowNames, columnNames }: { rowNames?: string[]; columnNames?: string[] }): Record<string, Wire> {
  return {
    ...(rowNames && { rowNames: new Vector(rowNames) }),
    ...(columnNames && { columnNames: new Vector(columnNames) }),
  };
}

/** `encodeScalar` gives a single value the type that a setting would have. */
export function encodePortable(value: PortableValue, encodeScalar: (scalar: PortableScalar) => Wire): Wire {
  const encode = (part: PortableValue): Wire => encodePortable(part, encodeScalar);
  if (typeof value !== "object" || value === null) return encodeScalar(value);
  if (!("type" in value)) return encodeColumn(value);
  const { type } = value;
  if (type === "table") return { type, columns: mapValues(value.columns, encodeColumn), ...encodeNames(value) };
  if (type === "record") return { type, entries: mapValues(value.entries, encode), isVector: value.isVector ?? false };
  if (type === "list") return { type, items: value.items.map(encode) };
  if (type !== "matrix") return encodeColumn(value);
  return { type, values: value.values, shape: Int32Array.of(value.rowCount, value.columnCount), ...encodeNames(value) };
}

function decodeColumn(column: ReceivedColumn): Column | TypedColumn {
  return "type" in column ? { ...column, type: column.type[0] } : column;
}

export function decodePortable(received: ReceivedValue): PortableValue {
  if (received === null || !("type" in received)) return received;
  const { values, shape, rowNames, columnNames } = received;
  const [type] = received.type;
  if (type === "scalar") return values[0];
  if (type === "table") return { type, columns: mapValues(received.columns, decodeColumn), rowNames };
  if (type === "record")
    return { type, entries: mapValues(received.entries, decodePortable), isVector: received.isVector[0] };
  if (type === "list") return { type, items: received.items.map(decodePortable) };
  if (type === "matrix") return { type, values, rowCount: shape[0], columnCount: shape[1], rowNames, columnNames };
  return decodeColumn(received as ReceivedColumn);
}
