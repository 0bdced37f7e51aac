import type { DateConvention } from "../csv/date-column.js";
import { formatDate } from "../csv/dates.js";
import type { Field } from "../csv/write.js";
import type { ColumnType } from "./column-types.js";

export interface TypedColumn {
  name: string;
  type: ColumnType;
  /** For each row: a number, 0 or 1, milliseconds since 1970, or an index into `levels`. NaN is a missing value. */
  values: Float64Array;
  /** The sorted levels of a category, or a logical column's words for false and true. */
  levels: string[];
  /** Set for a column of dates. */
  dateConvention?: DateConvention;
}

/** Converts a value on a column's scale to its form in the outputs: an ISO date for a date, or else the number. */
export function formatValue({ dateConvention }: TypedColumn, value: number): string | number {
  return dateConvention && Number.isFinite(value) ? formatDate(value, dateConvention) : value;
}

/** Returns a cell as it is written to an output file. */
export function getField(column: TypedColumn, rowIndex: number): Field {
  const value = column.values[rowIndex];
  return column.type === "category" ? column.levels[value] : formatValue(column, value);
}

export function selectRows(values: Float64Array, rowIndices: ArrayLike<number>): Float64Array {
  const selected = new Float64Array(rowIndices.length);
  for (let i = 0; i < rowIndices.length; i++) selected[i] = values[rowIndices[i]];
  return selected;
}
