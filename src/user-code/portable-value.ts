import type { Column } from "../data/generator.js";
import type { DataColumns, TypedColumn } from "./columns.js";

// The form in which any value passes between languages. A missing number is NaN.

export interface PortableMatrix {
  type: "matrix";
  rowCount: number;
  columnCount: number;
  /** In column-major order. */
  values: Float64Array;
  rowNames?: string[];
  columnNames?: string[];
  /** JavaScript gets an array of rows, or with this an array of columns. */
  isByColumn?: boolean;
}

/** A data frame. */
export interface PortableTable {
  type: "table";
  columns: DataColumns;
  rowNames?: string[];
}

/** A named list or named vector in R, a dict or Series in Python, or an object in JavaScript. */
export interface PortableRecord {
  type: "record";
  entries: Record<string, PortableValue>;
  /** True for a named vector or a Series. */
  isVector?: boolean;
}

/** Unnamed items that do not form a vector. */
export interface PortableList {
  type: "list";
  items: PortableValue[];
}

export type PortableScalar = null | number | boolean | string;

/** R does not distinguish a scalar from a vector of length 1, and returns either as a scalar. */
export type PortableValue =
  PortableScalar | Column | TypedColumn | PortableMatrix | PortableTable | PortableRecord | PortableList;

/** A matrix whose columns are named x1, x2 and so on. */
export function createCovariateMatrix(columns: Float64Array[]): PortableMatrix {
  const rowCount = columns[0].length;
  const values = new Float64Array(rowCount * columns.length);
  for (const [axis, column] of columns.entries()) values.set(column, axis * rowCount);
  const columnNames = columns.map((_, axis) => `x${axis + 1}`);
  return { type: "matrix", rowCount, columnCount: columns.length, values, columnNames, isByColumn: true };
}

/** Throws unless a data set is named columns of equal length. */
export function getTableColumns(value: PortableValue): DataColumns {
  const type = typeof value === "object" && value !== null && "type" in value ? value.type : undefined;
  if (type === "table") return (value as PortableTable).columns;
  throw new Error("it is not a data frame, or named vectors of one length");
}
