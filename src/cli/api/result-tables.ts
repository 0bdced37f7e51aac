import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { InputError } from "../../util/errors.js";
import { formatCommandLine } from "../../util/shell.js";
import {
  type ColumnType,
  createColumn,
  inferColumnType,
  inferSettingType,
  listDistinctFields,
} from "./column-types.js";
import { readReplicationBlocks } from "./replication-blocks.js";
import type { Column, Table } from "./table.js";

// Reads the CSV files of a study's directory as typed tables. A setting has the same type and levels in all of them.

/** The types of the result columns that cannot be inferred, since they may be empty or look like numbers. */
const RESULT_COLUMNS_BY_TYPE: Partial<Record<Column["type"], string[]>> = {
  factor: ["kind", "measure", "statistic", "completeness", "verdict", "interval"],
  text: ["claim", "detail", "note", "row_id", "against", "minuend", "chosen", "cause", "replay", "cell"],
  integer: ["used", "failed", "missing", "warned", "replication"],
  logical: ["conjecture", "requested", "at_edge"],
};

/** Each column's heading and fields. */
type FieldColumns = [name: string, fields: string[]][];

/** Removes the apostrophe that keeps a spreadsheet from evaluating a field. */
function unescapeField(field: string): string {
  return field.startsWith("'") ? field.slice(1) : field;
}

function transposeRecords(headings: string[], records: string[][]): FieldColumns {
  return headings.map((name, i) => [unescapeField(name), records.map((record) => unescapeField(record[i] ?? ""))]);
}

/** A file that does not exist has no rows, and the columns `defaultHeadings`. */
function readFieldColumns(file: string, defaultHeadings: string[]): FieldColumns {
  if (!existsSync(file)) return transposeRecords(defaultHeadings, []);
  const { data } = Papa.parse<string[]>(readFileSync(file, "utf8"), { delimiter: ",", skipEmptyLines: true });
  return transposeRecords(data[0] ?? defaultHeadings, data.slice(1));
}

function getFields(columns: FieldColumns, name: string): string[] {
  return columns.find(([heading]) => heading === name)?.[1] ?? [];
}

/** The files name the spec without its directory, in which a saved spec would not be found. */
function setReplaySpec(command: string, specFile: string | undefined): string {
  if (specFile === undefined) return command;
  return command.replace(/^.*(?= --cell )/s, () => formatCommandLine(["plim", "replay", specFile]));
}

/** Adds the arguments of each row's replay command as the columns `cell` and `replication`. */
function addReplayArguments(columns: FieldColumns, specFile: string | undefined): FieldColumns {
  const matches = getFields(columns, "replay").map((command) => / --cell (\w+) --replication (\d+)/.exec(command));
  const cellHeading = columns.some(([name]) => name === "cell") ? "result.cell" : "cell";
  return [
    ...columns.map(([name, fields]): FieldColumns[number] => [
      name,
      name === "replay" ? fields.map((command) => setReplaySpec(command, specFile)) : fields,
    ]),
    [cellHeading, matches.map((match) => match?.[1] ?? "")],
    ["replication", matches.map((match) => match?.[2] ?? "")],
  ];
}

function getResultType(name: string, fields: string[]): ColumnType {
  const unqualifiedName = name.replace(/^result\./, "");
  const [type] = Object.entries(RESULT_COLUMNS_BY_TYPE).find(([, names]) => names.includes(unqualifiedName)) ?? [];
  if (!type) return inferColumnType(name, listDistinctFields(fields));
  const hasLevels = type === "factor" || type === "text";
  return { name, type: type as Column["type"], levels: hasLevels ? listDistinctFields(fields) : undefined };
}

function readReplicationFile(file: string): ReturnType<typeof readReplicationBlocks> {
  try {
    return readReplicationBlocks(file);
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${file} is damaged: ${error.message}`) : error;
  }
}

/** Reads the tables of `directory`. `replications` is absent if its file is, as in a clone. `spec` orders the levels. */
export function readResultTables(directory: string, spec: unknown, specFile?: string): Record<string, Table> {
  const readFile = (name: string, defaultHeadings: string[] = []): FieldColumns =>
    readFieldColumns(join(directory, `${name}.csv`), defaultHeadings);
  const summary = readFile("summary");
  const headings = summary.map(([name]) => name);
  const settingNames = headings.slice(0, headings.indexOf("measure"));
  const replicationFile = join(directory, "replications.csv");
  const replications = existsSync(replicationFile) ? readReplicationFile(replicationFile) : undefined;
  const blockRecords = replications?.blocks.map(({ fields }) => fields) ?? [];
  const files = {
    summary,
    analysis: readFile("analysis"),
    failures: addReplayArguments(
      readFile("failures", [...settingNames, "measure", "cause", "failed", "replay"]),
      specFile,
    ),
    warnings: addReplayArguments(readFile("warnings", [...settingNames, "cause", "warned", "replay"]), specFile),
    ...(replications && { replications: transposeRecords(replications.headings, blockRecords) }),
  };

  const listAllFields = (name: string): string[] =>
    listDistinctFields(Object.values(files).flatMap((columns) => getFields(columns, name)));
  const settingTypes = new Map(settingNames.map((name) => [name, inferSettingType(name, listAllFields(name), spec)]));
  const createTable = (columns: FieldColumns): Table => ({
    rowCount: columns[0]?.[1].length ?? 0,
    columns: columns.map(([name, fields]) =>
      createColumn(settingTypes.get(name) ?? getResultType(name, fields), fields),
    ),
  });
  const tables = Object.fromEntries(Object.entries(files).map(([name, columns]) => [name, createTable(columns)]));
  if (!replications) return tables;

  const runLengths = Float64Array.from(replications.blocks, ({ lineCount }) => lineCount);
  const expandColumn = (column: Column): Column => {
    if (column.name === "replication")
      return { name: "replication", type: "integer", values: replications.replications };
    if (column.name === "value") return { name: "value", type: "number", values: replications.values };
    return { ...column, runLengths };
  };
  const columns = tables.replications.columns.map(expandColumn);
  return { ...tables, replications: { rowCount: replications.values.length, columns } };
}
