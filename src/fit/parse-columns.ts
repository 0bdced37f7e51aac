import { type DateConvention, parseDateColumn } from "../csv/date-column.js";
import type { DateOrder } from "../csv/dates.js";
import { inferDecimalMark } from "../csv/decimal-mark.js";
import { type DecimalMark, type NumberCandidates, parseNumber, splitUnit } from "../csv/numbers.js";
import { NUMBER_CODE, type RawColumn } from "../csv/raw-column.js";
import { describeCell, type ScannedRows } from "../csv/scan.js";
import { InputError } from "../util/errors.js";
import { type ColumnType, isMissing, parseLogical } from "./column-types.js";
import type { TypedColumn } from "./columns.js";

const MAX_LISTED_CELLS = 10;
const NOT_A_NUMBER: NumberCandidates = { ".": Number.NaN, ",": Number.NaN };
const INVALID_CELL_MESSAGES = {
  number: "is not a number",
  logical: "is neither true nor false",
  date: "is not a valid date, such as 2024-01-15 or 2024-01-15T13:30+01:00",
  category: "is not a valid level",
} satisfies Record<ColumnType, string>;

/** A scanned column with the type to parse it as. */
export interface ColumnToParse {
  raw: RawColumn;
  type: ColumnType;
  /** How the fitted file's column of this name was read, if it holds dates. */
  fittedConvention?: DateConvention;
}

export interface ParseOptions {
  decimal?: DecimalMark;
  dateOrder?: DateOrder;
}

/** The value of each distinct text of a column, by its code. NaN stands for a missing or an invalid text. */
type Dictionary = Pick<TypedColumn, "levels" | "dateConvention"> & { valueByCode: number[] };

/** Parses each text of a numeric column. A unit is removed only if every number has the same one. */
function parseNumberCandidates(raw: RawColumn): NumberCandidates[] {
  const parts = raw.texts.map((text) => (isMissing(raw, text, "number") ? undefined : splitUnit(text)));
  const units = new Set(parts.flatMap((part) => part?.unit ?? []));
  const hasCommonUnit = units.size === 1 && raw.numbers.length === 0;
  return parts.map((part, code) => (part ? parseNumber(hasCommonUnit ? part.amount : raw.texts[code]) : NOT_A_NUMBER));
}

function createCategoryDictionary(raw: RawColumn): Dictionary {
  const levels = raw.texts.filter((text) => !isMissing(raw, text, "category")).sort();
  const indexByLevel = new Map(levels.map((level, index) => [level, index]));
  return { levels, valueByCode: raw.texts.map((text) => indexByLevel.get(text) ?? Number.NaN) };
}

function createLogicalDictionary(raw: RawColumn): Dictionary {
  const valueByCode = raw.texts.map((text) => (raw.missingMarks.has(text) ? Number.NaN : parseLogical(text)));
  const levels = ["false", "true"].map((defaultWord, value) => raw.texts[valueByCode.indexOf(value)] ?? defaultWord);
  return { levels, valueByCode };
}

function decodeValues({ codes, numbers }: RawColumn, valueByCode: number[]): Float64Array {
  const values = new Float64Array(codes.length);
  let numberIndex = 0;
  for (let rowIndex = 0; rowIndex < codes.length; rowIndex++) {
    const code = codes[rowIndex];
    values[rowIndex] = code === NUMBER_CODE ? numbers[numberIndex++] : valueByCode[code];
  }
  return values;
}

/** Sets each value that equals a numeric missing mark to NaN, so that the mark -999 also matches the cell -999.0. */
function maskMissingNumbers(values: Float64Array, missingMarks: ReadonlySet<string>, decimalMark: DecimalMark): void {
  for (const missingMark of missingMarks) {
    const missingValue = parseNumber(missingMark)[decimalMark];
    for (let i = 0; i < values.length; i++) if (values[i] === missingValue) values[i] = Number.NaN;
  }
}

/** Describes the first cells of a column that satisfy `predicate`, one line for each. */
function listCells(
  scan: ScannedRows,
  raw: RawColumn,
  predicate: (rowIndex: number) => boolean,
  problem: string,
): string[] {
  const lines: string[] = [];
  let numberIndex = 0;
  for (let rowIndex = 0; rowIndex < raw.codes.length && lines.length < MAX_LISTED_CELLS; rowIndex++) {
    const code = raw.codes[rowIndex];
    const content = code === NUMBER_CODE ? raw.numbers[numberIndex++] : raw.texts[code];
    if (predicate(rowIndex))
      lines.push(`${scan.file.path}: ${describeCell(scan, raw, { rowIndex, text: String(content) })} ${problem}`);
  }
  return lines;
}

/** Describes the first missing cells. `parsedColumns` is the result of `parseColumns` for `columns`. */
export function listMissingCells(scan: ScannedRows, columns: ColumnToParse[], parsedColumns: TypedColumn[]): string[] {
  const lines = columns.flatMap(({ raw }, index) =>
    listCells(scan, raw, (rowIndex) => Number.isNaN(parsedColumns[index].values[rowIndex]), "is missing"),
  );
  return lines.slice(0, MAX_LISTED_CELLS);
}

function listInvalidCells(
  scan: ScannedRows,
  { raw, type }: ColumnToParse,
  { valueByCode }: Dictionary,
  { decimal, dateOrder }: ParseOptions,
): string[] {
  const isInvalidByCode = raw.texts.map((text, code) => Number.isNaN(valueByCode[code]) && !isMissing(raw, text, type));
  const problem =
    type === "date" && dateOrder ? `is not a valid date under --date-order ${dateOrder}` : INVALID_CELL_MESSAGES[type];
  const lines = isInvalidByCode.includes(true)
    ? listCells(scan, raw, (rowIndex) => isInvalidByCode[raw.codes[rowIndex]], problem)
    : [];
  const cellWithOtherMark = raw.markEvidence[decimal === "." ? "," : "."];
  if (cellWithOtherMark)
    lines.push(
      `${scan.file.path}: ${describeCell(scan, raw, cellWithOtherMark)} does not have the decimal mark "${decimal}"`,
    );
  return lines;
}

/** Parses every cell as its column's type. Cells that are neither valid nor missing throw an error that ends in `advice`. */
export function parseColumns(
  scan: ScannedRows,
  columns: ColumnToParse[],
  options: ParseOptions,
  advice: string,
): TypedColumn[] {
  const numericColumns = columns.filter(({ type }) => type === "number");
  const candidatesByColumn = new Map(numericColumns.map(({ raw }) => [raw, parseNumberCandidates(raw)]));
  const { decimal = inferDecimalMark(scan, candidatesByColumn), dateOrder } = options;

  const dictionaries = columns.map(({ raw, type, fittedConvention }): Dictionary => {
    if (type === "category") return createCategoryDictionary(raw);
    if (type === "logical") return createLogicalDictionary(raw);
    if (type === "number")
      return { levels: [], valueByCode: (candidatesByColumn.get(raw) ?? []).map((candidates) => candidates[decimal]) };
    const { timestamps, convention } = parseDateColumn(scan, raw, { order: dateOrder, earlier: fittedConvention });
    return { levels: [], valueByCode: timestamps, dateConvention: convention };
  });
  const invalidCells = columns.flatMap((column, index) =>
    listInvalidCells(scan, column, dictionaries[index], { decimal, dateOrder }),
  );
  if (invalidCells.length > 0) throw new InputError([...invalidCells.slice(0, MAX_LISTED_CELLS), advice].join("\n"));

  return columns.map(({ raw, type }, index) => {
    const { valueByCode, levels, dateConvention } = dictionaries[index];
    const values = decodeValues(raw, valueByCode);
    if (type === "number") maskMissingNumbers(values, raw.missingMarks, decimal);
    return { name: raw.name, type, values, levels, dateConvention };
  });
}
