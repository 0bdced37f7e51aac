import { sumBy } from "es-toolkit";
import { InputError } from "../util/errors.js";
import { inferDecimalMark } from "./decimal-mark.js";
import { type DelimitedFile, findTableHeader } from "./header.js";
import { type DecimalMark, parseNumber } from "./numbers.js";
import { RawColumn } from "./raw-column.js";
import { describeCell, type ScannedRows, scanAllRows, TOTAL_LABEL } from "./scan.js";

// A table of settings. Each cell has its own type, so that no row changes how another is read.

/** Undefined for a missing value. */
export type CellValue = number | string | boolean | undefined;

export interface TableRow {
  /** Counted from 1, as in a spreadsheet. */
  rowNumber: number;
  values: CellValue[];
}

export interface Table {
  columnNames: string[];
  rows: TableRow[];
}

export interface TableOptions {
  /** Inferred by default. */
  decimal?: DecimalMark;
  /** Ends the error message about an ambiguous number. */
  decimalAdvice: string;
}

/** `null` and `none` are not listed, because they are common names of conditions. */
const MISSING_VALUE = /^(|NA|<NA>|#?N\/A|n\/a|NaN|nan)$/;
const INFINITY = /^[+-]?inf(inity)?$/i;
const BOOLEAN = /^(true|false)$/i;
/** The name of a first column that has none, such as the row names of R and pandas. */
const ROW_NAMES_COLUMN = "row_name";
/** Relative. A spreadsheet saves a sum with the digits that it displays. */
const SUM_TOLERANCE = 1e-3;

function parseCell(text: string, decimal: DecimalMark): CellValue {
  if (MISSING_VALUE.test(text)) return undefined;
  if (INFINITY.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (BOOLEAN.test(text)) return text.toLowerCase() === "true";
  const value = parseNumber(text)[decimal];
  return Number.isNaN(value) ? text : value;
}

/** An unnamed column is omitted if it is empty, or if it is the first and only numbers the rows. */
function isOmitted(scan: ScannedRows, column: RawColumn, index: number): boolean {
  if (column.name !== "") return false;
  const code = column.texts.findIndex((text) => text !== "");
  if (code < 0) return true;
  if (index === 0) return column.texts.every((text) => /^\d+$/.test(text));
  const cell = describeCell(scan, column, column.findFirstCell(code));
  throw new InputError(`${scan.file.path}: ${cell} is in column ${index + 1}, which has no name`);
}

function assertDistinctNames({ path, headerRowNumber }: DelimitedFile, names: string[]): void {
  const repeatedName = names.find((name, index) => names.indexOf(name) < index);
  if (repeatedName) throw new InputError(`${path}: row ${headerRowNumber}: two columns are named "${repeatedName}"`);
}

/** A last row may be named Total. It is a spreadsheet's total if it also has the sum of some column. */
function assertNoTotalRow(path: string, rows: TableRow[]): void {
  if (rows.length < 3) return;
  const { values, rowNumber } = rows[rows.length - 1];
  if (!values.some((value) => typeof value === "string" && TOTAL_LABEL.test(value))) return;
  const isColumnSum = (value: CellValue, index: number): boolean => {
    const sum = sumBy(rows.slice(0, -1), (row) => Number(row.values[index] ?? 0));
    return typeof value === "number" && Math.abs(value - sum) < SUM_TOLERANCE * Math.abs(sum);
  };
  if (values.some(isColumnSum))
    throw new InputError(`${path}: row ${rowNumber} is the total of the rows above it. Remove it, or rename it.`);
}

/** Parses every column of the delimited text of the file `path`. */
export function parseTable(path: string, text: string, options: TableOptions): Table {
  const file = findTableHeader(path, text);
  const allColumns = file.columnNames.map(
    (name) => new RawColumn(name.normalize(), { keepsText: true, missingMarks: new Set() }),
  );
  const scan = scanAllRows(file, allColumns);
  const columns = allColumns.filter((column, index) => !isOmitted(scan, column, index));
  const columnNames = columns.map(({ name }) => name || ROW_NAMES_COLUMN);
  assertDistinctNames(file, columnNames);

  const candidatesByColumn = new Map(columns.map((column) => [column, column.texts.map(parseNumber)]));
  const decimal = options.decimal ?? inferDecimalMark(scan, candidatesByColumn, options.decimalAdvice);
  const dictionaries = columns.map(({ texts }) => texts.map((cellText) => parseCell(cellText, decimal)));
  const rows = scan.rowNumbers.map((rowNumber, rowIndex) => ({
    rowNumber,
    values: columns.map(({ codes }, columnIndex) => dictionaries[columnIndex][codes[rowIndex]]),
  }));
  assertNoTotalRow(path, rows);
  return { columnNames, rows };
}
