import Papa from "papaparse";
import { InputError } from "../util/errors.js";
import { readText } from "../util/read-text.js";
import { formatSuggestion } from "../util/suggest.js";
import { isNumber, parseNumber } from "./numbers.js";

const MAX_FILE_BYTES = 500e6;
/** Each line is split by these groups in order. A column name often contains a comma or a space, but seldom a tab. */
const DELIMITER_GROUPS = [["\t", ";", "|"], [","], [" "]];
/** The header search, and the detection of row names, read only this much of the text. */
const PREVIEW_ROW_COUNT = 200;
const PREVIEW_LENGTH = 1 << 20;
const QUOTE_PREVIEW_LENGTH = 1 << 16;
/** One row with its line terminator. A line break inside a quoted field does not end the row. */
const ROW_PATTERN = /(?:(?<=^|[\t;|, ])"[^"]*"|.)*\n?/gm;

/** A delimited text file, split at its header row. */
export interface DelimitedFile {
  path: string;
  delimiter: string;
  /** Counted from 1, as in a spreadsheet. */
  headerRowNumber: number;
  /** One name for each field of a data row. */
  columnNames: string[];
  /** The text after the header row. */
  body: string;
}

/** Letter case and white space do not distinguish column names. */
function normaliseName(name: string): string {
  return name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
}

export function isBlankRow(fields: readonly string[]): boolean {
  return fields.every((field) => field.trim() === "");
}

/** Reduces the padding of aligned columns to one space between fields, outside quotes. */
function collapseSpaces(text: string): string {
  return text.replace(/("[^"]*")|^ +| +$|( ) +/gm, "$1$2");
}

function splitLine(line: string, delimitersToGuess: string[]): { delimiter: string; fields: string[] } {
  const text = delimitersToGuess.includes(" ") ? collapseSpaces(line) : line;
  const { data, meta } = Papa.parse<string[]>(text, { delimitersToGuess, newline: "\n", skipEmptyLines: true });
  return { delimiter: meta.delimiter, fields: (data[0] ?? []).map((field) => field.trim()) };
}

/** Parses the first non-blank rows of the body. */
function previewRows({ body, delimiter }: DelimitedFile): string[][] {
  const options = { delimiter, newline: "\n", preview: PREVIEW_ROW_COUNT } as const;
  const rows = Papa.parse<string[]>(body.slice(0, PREVIEW_LENGTH), options).data.filter((row) => !isBlankRow(row));
  const mayEndInsideRow = body.length > PREVIEW_LENGTH;
  return mayEndInsideRow ? rows.slice(0, -1) : rows;
}

/** Detects the row names of R's write.table, which have no field in the header. They are words or row numbers. */
function hasUnnamedRowNames({ delimiter, columnNames, body }: DelimitedFile, rows: string[][]): boolean {
  const hasExtraField = rows.every((fields) => fields.length === columnNames.length + 1);
  if (!hasExtraField) return false;
  const hasTrailingDelimiter = isBlankRow(rows.map((fields) => fields[columnNames.length]));
  if (hasTrailingDelimiter) return false;
  const labels = rows.map(([label]) => label);
  if (new Set(labels).size < labels.length) return false;
  if (body.startsWith(`"${labels[0]}"`)) return true;
  // With commas as delimiters, an extra integer is more likely the integer part of a number with a decimal comma.
  const isRowNumber = (label: string, index: number): boolean =>
    delimiter === "," ? label === String(index + 1) : /^[1-9]\d*$/.test(label);
  return labels.every((label, index) => isRowNumber(label, index) || /^\p{L}/u.test(label));
}

/** Returns the file with its final column names, or undefined if the candidate header is only a title. */
function confirmHeader(candidate: DelimitedFile): DelimitedFile | undefined {
  const { delimiter, columnNames } = candidate;
  const rows = previewRows(candidate);
  if (hasUnnamedRowNames(candidate, rows)) return { ...candidate, columnNames: ["", ...columnNames] };
  // A title is also words separated by spaces, but the rows after it have another number of fields.
  const isTitle = delimiter === " " && rows.slice(0, 2).some((fields) => fields.length !== columnNames.length);
  return isTitle ? undefined : candidate;
}

function normaliseLineBreaks(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** The rows among which the header is searched, each with its line terminator. */
function listFirstLines(text: string): string[] {
  return (text.slice(0, PREVIEW_LENGTH).match(ROW_PATTERN) ?? []).slice(0, PREVIEW_ROW_COUNT);
}

/** Splits `text` after `lines[lineIndex]`, which is a candidate for the header. */
function splitAtLine(
  { path, text, lines }: { path: string; text: string; lines: string[] },
  lineIndex: number,
  { delimiter, fields }: { delimiter: string; fields: string[] },
): DelimitedFile {
  const rest = text.slice(lines.slice(0, lineIndex + 1).join("").length);
  const body = delimiter === " " ? collapseSpaces(rest) : rest;
  return { path, delimiter, headerRowNumber: lineIndex + 1, columnNames: fields, body };
}

/** Reads a file whose header is the first row with `requiredColumn` and at least `minColumnCount` named columns. */
export function readDelimitedFile(path: string, requiredColumn: string, minColumnCount: number): DelimitedFile {
  const text = normaliseLineBreaks(readText(path, MAX_FILE_BYTES));
  const lines = listFirstLines(text);
  // The most likely header among the rows that lack the required column, for the error message.
  let widestRow: string[] = [];
  for (const [lineIndex, line] of lines.entries()) {
    for (const delimiters of DELIMITER_GROUPS) {
      const { delimiter, fields } = splitLine(line, delimiters);
      const names = fields.filter(Boolean);
      const couldBeProse = delimiter === " " && (lineIndex > 0 || widestRow.length >= 2);
      if (names.length > widestRow.length && !couldBeProse) widestRow = names;
      if (names.length < minColumnCount || !names.map(normaliseName).includes(normaliseName(requiredColumn))) continue;

      const file = confirmHeader(splitAtLine({ path, text, lines }, lineIndex, { delimiter, fields }));
      if (file) return file;
    }
  }
  if (widestRow.length < minColumnCount)
    throw new InputError(
      `${path}: found no row with two or more columns, separated by commas, semicolons, tabs or spaces`,
    );
  throw new InputError(
    `${path}: no header row has a column "${requiredColumn}". ${formatSuggestion(requiredColumn, widestRow)}`,
  );
}

/** The number of fields up to the last one that is not blank. */
function countUsedFields(fields: readonly string[]): number {
  return fields.findLastIndex((field) => field.trim() !== "") + 1;
}

/** True for two or more names, none of which is a number or starts a comment. */
function couldBeHeader(fields: readonly string[]): boolean {
  const names = fields.map((field) => field.trim()).filter(Boolean);
  return names.length >= 2 && !names[0].startsWith("#") && !names.some((name) => isNumber(parseNumber(name)));
}

/** A title may contain a delimiter. Then it does not separate the next row, or a wider header follows. */
function isTitleRow(candidate: DelimitedFile): boolean {
  const rows = previewRows(candidate);
  const widerRow = rows.find((fields) => countUsedFields(fields) > candidate.columnNames.length);
  return rows[0]?.length === 1 || (widerRow !== undefined && couldBeHeader(widerRow));
}

/**
 * Finds the header of a table whose column names are not known: the first row of two or more names that is not a title.
 * Without one, the table has a single column, which the first non-blank row names.
 */
export function findTableHeader(path: string, fileText: string): DelimitedFile {
  const text = normaliseLineBreaks(fileText);
  const source = { path, text, lines: listFirstLines(text) };
  const firstLineIndex = source.lines.findIndex((line) => /[^\s,;|]/.test(line) && !line.startsWith("#"));
  if (firstLineIndex < 0) throw new InputError(`${path}: the file has no header row`);
  const findHeader = (delimiterGroups: string[][], lineCount: number): DelimitedFile | undefined => {
    for (const [lineIndex, line] of source.lines.slice(0, lineCount).entries()) {
      for (const delimiters of delimiterGroups) {
        const split = splitLine(line, delimiters);
        if (!delimiters.includes(split.delimiter) || !couldBeHeader(split.fields)) continue;
        const file = confirmHeader(splitAtLine(source, lineIndex, split));
        if (file && !isTitleRow(file)) return file;
      }
    }
    return undefined;
  };
  // A title and a text cell contain spaces too, so only the first row can be a header that spaces separate.
  const file =
    findHeader(DELIMITER_GROUPS.slice(0, -1), Infinity) ?? findHeader(DELIMITER_GROUPS.slice(-1), firstLineIndex + 1);
  return file ?? splitAtLine(source, firstLineIndex, splitSingleColumnHeader(source.lines[firstLineIndex]));
}

/** One name, unless the row is a header that `couldBeHeader` rejected. A comma in a single column is a decimal mark. */
function splitSingleColumnHeader(line: string): { delimiter: string; fields: string[] } {
  const split = splitLine(line, DELIMITER_GROUPS.slice(0, -1).flat());
  return split.fields.length > 1 ? split : { delimiter: "\t", fields: split.fields };
}

/** For each column, whether the first rows quote every value other than NA. R quotes text, and only text. */
export function detectQuotedColumns({ delimiter, columnNames, body }: DelimitedFile): boolean[] {
  const placeholder = "\0";
  const preview = body
    .slice(0, QUOTE_PREVIEW_LENGTH)
    .replace(/"((?:[^"]|"")*)"/g, (field, content) => (content.includes(delimiter) ? field : placeholder));
  const rows = Papa.parse<string[]>(preview, { delimiter, newline: "\n", skipEmptyLines: true }).data.slice(0, -1);
  return columnNames.map((_, index) => {
    const fields = rows.map((row) => row[index]);
    return fields.includes(placeholder) && fields.every((field) => [placeholder, "NA", ""].includes(field));
  });
}

/** Finds the column `name`. An exact match takes precedence over one that ignores letter case and white space. */
export function findColumnIndex({ path, columnNames, headerRowNumber }: DelimitedFile, name: string): number {
  const indices = [...columnNames.keys()];
  const exactMatches = indices.filter((index) => columnNames[index] === name.trim());
  const looseMatches = indices.filter((index) => normaliseName(columnNames[index]) === normaliseName(name));
  const matches = exactMatches.length > 0 ? exactMatches : looseMatches;
  if (matches.length === 1) return matches[0];
  const cause =
    matches.length > 1
      ? `${matches.length} columns are named "${name}"`
      : `there is no column "${name}". ${formatSuggestion(name, columnNames.filter(Boolean))}`;
  throw new InputError(`${path}: row ${headerRowNumber}: ${cause}`);
}
