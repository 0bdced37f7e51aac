import { type DelimitedFile, detectQuotedColumns, findColumnIndex, readDelimitedFile } from "../csv/header.js";
import { isNumber, parseNumber } from "../csv/numbers.js";
import { RawColumn } from "../csv/raw-column.js";
import { type ScannedRows, scanRows } from "../csv/scan.js";
import { InputError } from "../util/errors.js";
import { inferColumnType, isIndexColumn, isMissing, ROW_NAMES_HEADER } from "./column-types.js";
import { selectRows, type TypedColumn } from "./columns.js";
import { type ColumnToParse, listMissingCells, type ParseOptions, parseColumns } from "./parse-columns.js";

/** The options that apply to the fitted file and to the file of new rows. */
export interface CellOptions extends ParseOptions {
  dropMissing?: boolean;
  /** Further texts that mean a missing value. */
  missing?: string[];
}

export interface ColumnSelection {
  y: string;
  /** By default, every other column except row names. */
  x?: string[];
  trials?: string;
  /** Columns to read as categories, whatever they contain. */
  categories?: string[];
  /** Whether the covariates and the response may be categories. Otherwise text in them is an error. */
  allowsCategory: { x: boolean; y: boolean };
}

export interface MissingCount {
  column: string;
  count: number;
}

/** The rows of a file that have no missing value. */
export interface CompleteRows {
  path: string;
  x: TypedColumn[];
  /** For each row index, the row's number in the file, counted from 1. */
  rowNumbers: number[];
  /** The rows that have a missing value. */
  droppedRowNumbers: number[];
  missingCounts: MissingCount[];
  /** The number of a last row that was skipped as a total. */
  totalRowNumber?: number;
}

export interface Dataset extends CompleteRows {
  y: TypedColumn;
  trials?: TypedColumn;
  /** The named columns that were omitted as row names. */
  indexColumnNames: string[];
}

export function describeDroppedRows(rows: Pick<CompleteRows, "droppedRowNumbers" | "missingCounts">): string {
  const counts = rows.missingCounts.map(({ column, count }) => `${count} in ${column}`);
  return `${rows.droppedRowNumbers.length} row(s) with a missing value: ${counts.join(", ")}`;
}

function createRawColumn(name: string, keepsText: boolean, { missing = [] }: CellOptions): RawColumn {
  return new RawColumn(name, { keepsText, missingMarks: new Set(missing.map((mark) => mark.normalize().trim())) });
}

/** Counts the missing values of each column, and flags each row that has one. */
function findMissingValues(
  columns: TypedColumn[],
  rowCount: number,
): { isIncomplete: Uint8Array; missingCounts: MissingCount[] } {
  const isIncomplete = new Uint8Array(rowCount);
  const missingCounts: MissingCount[] = [];
  for (const { name, values } of columns) {
    let count = 0;
    for (let rowIndex = 0; rowIndex < rowCount; rowIndex++) {
      if (!Number.isNaN(values[rowIndex])) continue;
      isIncomplete[rowIndex] = 1;
      count++;
    }
    if (count > 0) missingCounts.push({ column: name, count });
  }
  return { isIncomplete, missingCounts };
}

/** Parses `columns` into `x`. A row with a missing value is dropped under `dropMissing`, and is otherwise an error. */
function parseCompleteRows(
  scan: ScannedRows,
  columns: ColumnToParse[],
  options: CellOptions,
  advice: string,
): CompleteRows {
  const { file, rowNumbers, totalRowNumber } = scan;
  const parsedColumns = parseColumns(scan, columns, options, advice);
  const { isIncomplete, missingCounts } = findMissingValues(parsedColumns, rowNumbers.length);
  const droppedRowNumbers = rowNumbers.filter((_, rowIndex) => isIncomplete[rowIndex]);
  const rows = { path: file.path, x: parsedColumns, rowNumbers, droppedRowNumbers, missingCounts, totalRowNumber };
  if (droppedRowNumbers.length === 0) return rows;
  if (!options.dropMissing) {
    const summary = `${describeDroppedRows(rows)}. Fill them in, or pass --drop-missing to leave them out.`;
    throw new InputError([...listMissingCells(scan, columns, parsedColumns), summary].join("\n"));
  }
  const completeIndices = [...rowNumbers.keys()].filter((rowIndex) => !isIncomplete[rowIndex]);
  return {
    ...rows,
    x: parsedColumns.map((column) => ({ ...column, values: selectRows(column.values, completeIndices) })),
    rowNumbers: completeIndices.map((rowIndex) => rowNumbers[rowIndex]),
  };
}

/** Returns the field indices of the response followed by the trials, if any, and those of the covariates. */
function findFieldIndices(
  file: DelimitedFile,
  { y, trials, x }: ColumnSelection,
): { responseFields: number[]; covariateFields: number[] } {
  const { path, columnNames } = file;
  const responseFields = [y, ...(trials ? [trials] : [])].map((name) => findColumnIndex(file, name));
  const isDefaultCovariate = (field: number): boolean =>
    !responseFields.includes(field) && !ROW_NAMES_HEADER.test(columnNames[field]);
  const covariateFields =
    x?.map((name) => findColumnIndex(file, name)) ?? [...columnNames.keys()].filter(isDefaultCovariate);
  if (covariateFields.length === 0 || covariateFields.includes(responseFields[0]))
    throw new InputError(`${path}: needs a column for x besides the response "${columnNames[responseFields[0]]}"`);
  const fields = [...responseFields, ...covariateFields];
  const duplicate = fields.find((field, index) => fields.indexOf(field) < index);
  if (duplicate !== undefined)
    throw new InputError(`${path}: the column "${columnNames[duplicate]}" is selected twice`);
  return { responseFields, covariateFields };
}

function throwNotNumeric(path: string, raw: RawColumn): never {
  const isWord = (text: string): boolean => !isMissing(raw, text, "category") && !isNumber(parseNumber(text));
  const example = raw.texts.find(isWord) ?? raw.texts[0];
  throw new InputError(
    `${path}: column "${raw.name}" must hold numbers, but holds text, such as "${example.slice(0, 40)}". If that marks a missing value, pass it to --missing.`,
  );
}

/** Reads the table that an estimator is fitted to. */
export function readDataset(path: string, options: ColumnSelection & CellOptions): Dataset {
  const { allowsCategory } = options;
  const file = readDelimitedFile(path, options.y, 2);
  const { responseFields, covariateFields } = findFieldIndices(file, options);
  const [yField] = responseFields;
  const categoryFields = options.categories?.map((name) => findColumnIndex(file, name)) ?? [];
  const fields = [...responseFields, ...covariateFields];
  const rawColumns = fields.map((field) =>
    createRawColumn(file.columnNames[field], categoryFields.includes(field), options),
  );
  const scan = scanRows(file, fields, rawColumns);

  // Index columns come first and before the response, and at least one covariate remains.
  const rawCovariates = rawColumns.slice(responseFields.length);
  const firstTrueCovariate = options.x
    ? 0
    : rawCovariates.findIndex((raw, index) => covariateFields[index] > yField || !isIndexColumn(raw));
  const indexColumns = rawCovariates.slice(0, Math.max(0, firstTrueCovariate));

  const isQuoted = detectQuotedColumns(file);
  const columns = rawColumns.flatMap((raw, index): ColumnToParse[] => {
    if (indexColumns.includes(raw)) return [];
    const field = fields[index];
    const isCovariate = covariateFields.includes(field);
    let type = raw.keepsText ? "category" : inferColumnType(raw, isQuoted[field] && !isQuoted[yField]);
    if (type === "date" && !isCovariate) type = "category";
    const mayBeCategory = isCovariate ? allowsCategory.x : field === yField && allowsCategory.y;
    if (type === "category" && !mayBeCategory) throwNotNumeric(path, raw);
    return [{ raw, type }];
  });

  const advice = [
    "Correct these cells, or pass the marks of missing values to --missing.",
    ...(allowsCategory.x ? ["--x chooses the covariates, and --categories reads one as text."] : []),
  ];
  const rows = parseCompleteRows(scan, columns, options, advice.join(" "));
  if (rows.rowNumbers.length === 0) {
    const cause = rows.droppedRowNumbers.length > 0 ? `, only ${describeDroppedRows(rows)}` : "";
    throw new InputError(`${path}: there are no complete rows under the header in row ${file.headerRowNumber}${cause}`);
  }
  return {
    ...rows,
    y: rows.x[0],
    trials: options.trials ? rows.x[1] : undefined,
    x: rows.x.slice(responseFields.length),
    indexColumnNames: indexColumns.map(({ name }) => name),
  };
}

/** Reads the rows to predict. Each covariate is parsed as the type that it had in the fit. */
export function readNewRows(path: string, covariates: readonly TypedColumn[], options: CellOptions): CompleteRows {
  const file = readDelimitedFile(path, covariates[0].name, Math.min(2, covariates.length));
  const fields = covariates.map(({ name }) => findColumnIndex(file, name));
  const columns = covariates.map(({ name, type, dateConvention }) => ({
    raw: createRawColumn(name, type !== "number", options),
    type,
    fittedConvention: dateConvention,
  }));
  const rawColumns = columns.map(({ raw }) => raw);
  const scan = scanRows(file, fields, rawColumns);
  return parseCompleteRows(scan, columns, options, "Each covariate must have the type that it had in the fit.");
}
