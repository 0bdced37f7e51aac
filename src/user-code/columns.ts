import type { Column } from "../data/generator.js";

// The form in which a table passes between languages: named columns of equal length.

/** A column whose numbers stand for something else. NaN is a missing value. */
export interface TypedColumn {
  /** A factor's values count its levels from 1. A date's are days since 1970, and a datetime's are seconds, in UTC. */
  type: "factor" | "ordered" | "logical" | "date" | "datetime";
  values: Float64Array;
  levels?: string[];
}

export type DataColumns = Record<string, Column | TypedColumn>;

export function isTypedColumn(column: Column | TypedColumn): column is TypedColumn {
  return "type" in column;
}

export function countRows(column: Column | TypedColumn): number {
  return isTypedColumn(column) ? column.values.length : column.length;
}
