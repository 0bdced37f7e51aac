import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readCsv } from "../csv/read.js";
import { type Field, formatCsvLine, writeCsv, writeLines } from "../csv/write.js";
import type { Layer } from "../methods/method.js";
import { getColumnsKey, getRowKey } from "../metrics/selection.js";
import { ANALYSIS_COLUMNS, qualifyResultColumn, RESERVED_COLUMNS, SUMMARY_COLUMNS } from "../model/columns.js";
import type { RowIdentity } from "../model/metric.js";
import type { Plan } from "../model/plan.js";
import type {
  AnalysisRow,
  FailedReplications,
  ReplicationValues,
  SummaryRow,
  WarnedReplications,
} from "../model/result.js";
import type { ParameterValues } from "../model/settings.js";
import { upgradeAnalysisRow, upgradeSummaryRow } from "./migrations/files-0.1.js";

// The data files of a study's directory. `plim report` needs no other input.

const TEXT_COLUMNS = [
  "measure",
  "statistic",
  "note",
  "detail",
  "verdict",
  "completeness",
  "row_id",
  "against",
  "minuend",
  "chosen",
  "interval",
];
const BOOLEAN_COLUMNS = ["conjecture", "requested", "at_edge"];
const ANALYSIS_LABEL_COLUMNS = ["kind", "claim"] as const;
const FAILURE_COLUMNS = ["measure", "cause", "failed", "replay"] as const;
const WARNING_COLUMNS = ["cause", "warned", "replay"] as const;
const FIT_PLOT_SIGNIFICANT_DIGITS = 5;

/** The content of the data files, apart from the values of each replication. */
export interface ResultTables {
  summary: SummaryRow[];
  analysis: AnalysisRow[];
  failures: FailureLine[];
  warnings: WarningLine[];
  /** Keyed by the cell's id. */
  fitPlots: Map<string, Layer[]>;
}

/** The replay command names the spec without its directory, so that equal runs write equal files from any directory. */
export function toFailureLines({ input }: Plan, failures: FailedReplications[]): FailureLine[] {
  return failures.map(({ columns, measure, cause, replications, replay }) => ({
    columns,
    measure,
    cause,
    failed: replications.length,
    replay: replay(basename(input.file)),
  }));
}

export function toWarningLines({ input }: Plan, warnings: WarnedReplications[]): WarningLine[] {
  return warnings.map(({ columns, cause, replications, replay }) => ({
    columns,
    cause,
    warned: replications.length,
    replay: replay(basename(input.file)),
  }));
}

/** Returns the fit plots, rounded to the precision of fits.json. */
export function roundFitPlots(fitPlots: Map<string, Layer[]>): Map<string, Layer[]> {
  const roundNumber = (_key: string, value: unknown): unknown =>
    typeof value === "number" ? Number(value.toPrecision(FIT_PLOT_SIGNIFICANT_DIGITS)) : value;
  return new Map(Array.from(fitPlots, ([id, layers]) => [id, JSON.parse(JSON.stringify(layers, roundNumber))]));
}

function getSettingFields(plan: Plan, columns: ParameterValues): Field[] {
  return plan.columns.map((name) => columns[name]);
}

/** Writes one line for each replication and measure. A failed replication has an empty value, and a missing one no line. */
function writeReplications(file: string, plan: Plan, replications: ReplicationValues): void {
  writeLines(file, (writeLine) => {
    writeLine(formatCsvLine([...plan.columns, "replication", "measure", "value"]));
    for (const { columns, measure, values, failed } of replications.listColumns()) {
      const settingFields = formatCsvLine(getSettingFields(plan, columns));
      const measureField = formatCsvLine([measure]);
      for (let replication = 1; replication <= values.length; replication++) {
        const value = values[replication - 1];
        if (!Number.isNaN(value)) writeLine(`${settingFields},${replication},${measureField},${value}`);
        else if (failed.has(replication)) writeLine(`${settingFields},${replication},${measureField},`);
      }
    }
  });
}

export function writeDataFiles(
  directory: string,
  plan: Plan,
  replications: ReplicationValues,
  { summary, analysis, failures, warnings, fitPlots }: ResultTables,
): void {
  /** Writes each line's settings between its `leadingColumns` and its `trailingColumns`. */
  const writeTable = <Column extends string>(
    file: string,
    lines: readonly ({ columns: ParameterValues } & Partial<Record<NoInfer<Column>, Field>>)[],
    trailingColumns: readonly Column[],
    leadingColumns: readonly Column[] = [],
  ): void => {
    const records = lines
      .values()
      .map((line) => [
        ...leadingColumns.map((name) => line[name]),
        ...getSettingFields(plan, line.columns),
        ...trailingColumns.map((name) => line[name]),
      ]);
    const trailingHeadings = trailingColumns.map((name) =>
      plan.columns.includes(name) ? qualifyResultColumn(name) : name,
    );
    writeCsv(join(directory, file), [...leadingColumns, ...plan.columns, ...trailingHeadings], records);
  };
  writeTable("summary.csv", summary, SUMMARY_COLUMNS);
  writeTable("analysis.csv", analysis, ANALYSIS_COLUMNS, ANALYSIS_LABEL_COLUMNS);
  writeReplications(join(directory, "replications.csv"), plan, replications);
  if (failures.length > 0) writeTable("failures.csv", failures, FAILURE_COLUMNS);
  if (warnings.length > 0) writeTable("warnings.csv", warnings, WARNING_COLUMNS);
  if (fitPlots.size > 0) {
    const cells = plan.groups.flatMap((group) => group.cells).filter(({ id }) => fitPlots.has(id));
    const layersByKey = Object.fromEntries(cells.map(({ id, columns }) => [getColumnsKey(columns), fitPlots.get(id)]));
    writeFileSync(join(directory, "fits.json"), `${JSON.stringify(layersByKey)}\n`);
  }
}

/** The settings precede `measure`, and may have the name of a result column that follows it. */
function listSettings(headings: readonly string[], resultColumns: readonly string[]): string[] {
  const end = headings.includes("measure") ? headings.indexOf("measure") : headings.length;
  const isResult = (name: string): boolean =>
    resultColumns.includes(name) && RESERVED_COLUMNS.includes(name) && !headings.includes(qualifyResultColumn(name));
  return headings.slice(0, end).filter((name) => !isResult(name));
}

/**
 * Splits each record into its `resultColumns` and its settings. A result column holds
 * numbers unless it is boolean or among `textColumns`. `upgrade` adds the fields that an older version did not write.
 */
async function readRows<Line>(
  file: string,
  resultColumns: readonly string[],
  textColumns: readonly string[],
  upgrade: (line: Line, record: Record<string, string>) => Line = (line) => line,
): Promise<Line[]> {
  const parseField = (name: string, field = ""): string | number | boolean => {
    if (BOOLEAN_COLUMNS.includes(name)) return field === "true";
    return textColumns.includes(name) ? field : Number(field || Number.NaN);
  };
  const lines: Line[] = [];
  await readCsv(file, (record) => {
    const settings = listSettings(Object.keys(record), resultColumns);
    const columns = Object.fromEntries(settings.map((name) => [name, record[name]]));
    const getField = (name: string): string | undefined =>
      record[qualifyResultColumn(name)] ?? (settings.includes(name) ? undefined : record[name]);
    const results = resultColumns.map((name) => [name, parseField(name, getField(name))]);
    lines.push(upgrade({ columns, ...Object.fromEntries(results) }, record));
  });
  return lines;
}

export function readSummary(directory: string): Promise<SummaryRow[]> {
  return readRows<SummaryRow>(join(directory, "summary.csv"), SUMMARY_COLUMNS, TEXT_COLUMNS, (row, record) =>
    "row_id" in record ? row : upgradeSummaryRow(row),
  );
}

export async function readAnalysis(directory: string): Promise<AnalysisRow[]> {
  const file = join(directory, "analysis.csv");
  if (!existsSync(file)) return [];
  const resultColumns = [...ANALYSIS_LABEL_COLUMNS, ...ANALYSIS_COLUMNS];
  return readRows<AnalysisRow>(file, resultColumns, [...ANALYSIS_LABEL_COLUMNS, ...TEXT_COLUMNS], (row, record) =>
    "requested" in record ? row : upgradeAnalysisRow(row),
  );
}

export interface FailureLine {
  columns: ParameterValues;
  measure: string;
  cause: string;
  failed: number;
  replay: string;
}

export async function readFailures(directory: string): Promise<FailureLine[]> {
  const file = join(directory, "failures.csv");
  return existsSync(file) ? readRows(file, FAILURE_COLUMNS, ["measure", "cause", "replay"]) : [];
}

export interface WarningLine {
  columns: ParameterValues;
  cause: string;
  warned: number;
  replay: string;
}

export async function readWarnings(directory: string): Promise<WarningLine[]> {
  const file = join(directory, "warnings.csv");
  return existsSync(file) ? readRows(file, WARNING_COLUMNS, ["cause", "replay"]) : [];
}

/** Returns the layers of each cell's fit plot, keyed by the cell's `columnsKey`. */
export function readFitPlots(directory: string): Record<string, Layer[]> {
  const file = join(directory, "fits.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** Returns each row's values, with NaN for a missing replication, or undefined if replications.csv is absent. */
export async function readReplications(directory: string): Promise<(RowIdentity & { values: number[] })[] | undefined> {
  const file = join(directory, "replications.csv");
  if (!existsSync(file)) return undefined;
  const rows: (RowIdentity & { key: string; values: number[] })[] = [];
  await readCsv(file, ({ replication, measure, value, ...columns }) => {
    const key = getRowKey(columns, measure);
    const previousRow = rows.at(-1);
    const startsNewRow = previousRow?.key !== key || previousRow.values.length >= Number(replication);
    if (startsNewRow) rows.push({ key, columns, measure, values: [] });
    const { values } = rows[rows.length - 1];
    while (values.length < Number(replication) - 1) values.push(Number.NaN);
    values.push(Number(value));
  });
  return rows;
}
