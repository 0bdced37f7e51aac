import Papa from "papaparse";
import { InputError } from "../util/errors.js";
import { type DelimitedFile, isBlankRow } from "./header.js";
import type { Cell, RawColumn } from "./raw-column.js";

const MIN_CHUNK_LENGTH = 1 << 18;
/** The parser recurses once for each chunk. */
const MAX_CHUNK_COUNT = 500;
const MAX_QUOTED_LENGTH = 40;
export const TOTAL_LABEL = /^\s*(grand )?totals?:?\s*$/i;

/** The data rows that were scanned into some columns. */
export interface ScannedRows {
  file: DelimitedFile;
  /** For each row index, the row's number in the file, counted from 1. */
  rowNumbers: number[];
  /** The number of a last row that was skipped as a total. */
  totalRowNumber?: number;
}

/** Names a cell for an error message, by its row, its column and its text. */
export function describeCell({ rowNumbers }: ScannedRows, column: RawColumn, { rowIndex, text }: Cell): string {
  return `row ${rowNumbers[rowIndex]}, column "${column.name}": "${text.slice(0, MAX_QUOTED_LENGTH)}"`;
}

function assertFieldCount({ path, delimiter, columnNames }: DelimitedFile, fields: string[], rowNumber: number): void {
  const isTooLong = fields.length > columnNames.length && !isBlankRow(fields.slice(columnNames.length));
  // With spaces as delimiters, the position of an omitted field is unknown.
  const isTooShort = delimiter === " " && fields.length < columnNames.length;
  if (!isTooLong && !isTooShort) return;
  const advice = isTooLong ? `Is "${delimiter}" also used inside a value?` : "Write NA for a missing value.";
  throw new InputError(
    `${path}: row ${rowNumber} has ${fields.length} fields, but the header has ${columnNames.length}. ${advice}`,
  );
}

function forEachRow(file: DelimitedFile, onRow: (fields: string[], rowNumber: number) => void): void {
  const { path, delimiter, body } = file;
  let rowNumber = file.headerRowNumber;
  Papa.parse<string[]>(body, {
    delimiter,
    newline: "\n",
    chunkSize: Math.max(MIN_CHUNK_LENGTH, Math.ceil(body.length / MAX_CHUNK_COUNT)),
    chunk: ({ data, errors }: Papa.ParseResult<string[]>) => {
      // An error after the last complete row belongs to a truncated row, which is parsed again with the next chunk.
      const error = errors.find(({ row = 0 }) => row < data.length);
      if (error)
        throw new InputError(`${path}: row ${rowNumber + (error.row ?? 0) + 1}: ${error.message.toLowerCase()}`);
      for (const fields of data) {
        rowNumber++;
        if (!isBlankRow(fields)) onRow(fields, rowNumber);
      }
    },
    complete: () => {},
  } as Papa.ParseConfig<string[]>);
}

/**
 * Adds the field `fieldIndices[i]` of each data row to `columns[i]`. Skips blank rows, and a spreadsheet's total: a
 * last row that is the only one with "Total" as its first field.
 */
export function scanRows(
  file: DelimitedFile,
  fieldIndices: readonly number[],
  columns: readonly RawColumn[],
): ScannedRows {
  const rowNumbers: number[] = [];
  const addRow = (fields: string[], rowNumber: number): void => {
    assertFieldCount(file, fields, rowNumber);
    for (let i = 0; i < fieldIndices.length; i++) columns[i].addCell(fields[fieldIndices[i]] ?? "");
    rowNumbers.push(rowNumber);
  };
  // The first row labelled as a total is deferred until another row follows it.
  let deferredRow: { fields: string[]; rowNumber: number } | undefined;
  let hasSeenTotalLabel = false;
  forEachRow(file, (fields, rowNumber) => {
    if (deferredRow) addRow(deferredRow.fields, deferredRow.rowNumber);
    deferredRow = undefined;
    if (!hasSeenTotalLabel && TOTAL_LABEL.test(fields[0])) {
      hasSeenTotalLabel = true;
      deferredRow = { fields, rowNumber };
    } else addRow(fields, rowNumber);
  });
  return { file, rowNumbers, totalRowNumber: deferredRow?.rowNumber };
}

/** Adds every field of every non-blank row to its column. A row must have a field for each named column. */
export function scanAllRows(file: DelimitedFile, columns: readonly RawColumn[]): ScannedRows {
  const rowNumbers: number[] = [];
  const minFieldCount = file.columnNames.findLastIndex(Boolean) + 1;
  forEachRow(file, (fields, rowNumber) => {
    assertFieldCount(file, fields, rowNumber);
    if (fields.length < minFieldCount)
      throw new InputError(
        `${file.path}: row ${rowNumber} ends before the column "${file.columnNames[fields.length]}". Write NA for a missing value.`,
      );
    for (const [index, column] of columns.entries()) column.addCell(fields[index] ?? "");
    rowNumbers.push(rowNumber);
  });
  return { file, rowNumbers };
}
