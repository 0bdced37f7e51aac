import { getColumnValue, listVaryingColumns, selectRows } from "../../metrics/selection.js";
import { describeStatisticName, isQuantile } from "../../model/statistic.js";
import type { TableSpec } from "../../spec/schema/report-keys.js";
import {
  formatEstimate,
  formatQuantity,
  formatReplicationCount,
  getAnalysisQuantity,
  getSummaryQuantity,
} from "../format.js";
import { type ReportInput, type ReportRow, type TableRequest, UNRELIABLE, UNRELIABLE_REASON } from "../input.js";
import { LabelOverrides } from "../label-overrides.js";
import { describeFixedSettings, getColumnHeading, getRowLabel, getValueLabel } from "../labels.js";
import {
  chooseMainColumn,
  coversColumn,
  getValuesKey,
  groupByColumns,
  listIndependentColumns,
  listMethodColumns,
  sortByColumns,
} from "../layout.js";
import { createImportanceTable } from "./importance.js";
import type { Heading, ReportTable, TableLine } from "./report-table.js";

const MAX_DEFAULT_COLUMNS = 7;
/** A slope is laid out as an extra value of n. */
const SLOPE = "slope";

export type { Heading, ReportTable, TableLine };

/** A row or a curve's slope, with the text of its cell. */
type Entry = ReportRow & { text: string };

function createSlopeEntries(
  { rows }: ReportInput,
  { spec, slopes }: TableRequest,
  warn: (message: string) => void,
): { entries: Entry[]; details: string[] } {
  if (slopes.some(({ slope }) => !slope)) warn("a table's slopes are not in analysis.csv. Run the study again");
  const entries = slopes.map(({ rowIndex, slope }) => {
    const row = rows[rowIndex];
    const text = slope ? formatQuantity(getAnalysisQuantity(slope), spec) : "–";
    return { ...row, columns: { ...row.columns, n: SLOPE }, text };
  });
  return { entries, details: [...new Set(slopes.flatMap(({ slope }) => slope?.detail ?? []))] };
}

function createValueEntries(rows: ReportRow[], spec: TableSpec): Entry[] {
  const mixesStatistics = !spec.statistic && new Set(rows.map(({ summary }) => summary.statistic)).size > 1;
  return rows.map((row) => {
    const mark = mixesStatistics && row.summary.statistic === "median" ? "median " : "";
    return { ...row, text: mark + formatEstimate(row.summary, spec.statistic, spec) };
  });
}

/** Returns the caption's sentence about the cells, such as "Mean (Monte Carlo standard error) of 20 replications." */
function describeCellFormat(rows: ReportRow[], spec: TableSpec): string {
  const count = formatReplicationCount(rows.map(({ summary }) => summary.used));
  const statistics = new Set(rows.map(({ summary }) => spec.statistic ?? summary.statistic));
  if (isQuantile(spec.statistic))
    return `${describeStatisticName(spec.statistic)} [95% confidence interval] of ${count}.`;
  if (!statistics.has("mean")) return `Median [95% confidence interval] of ${count}.`;
  const noun = rows.every(({ proportion }) => proportion)
    ? "Proportion"
    : rows.some((row) => row.isPerformanceMeasure)
      ? "Estimate"
      : "Mean";
  const medianNote = statistics.size > 1 ? ", or median where marked" : "";
  if (spec.style === "interval") return `${noun} [95% confidence interval] of ${count}${medianNote}.`;
  const hasIntervals = rows.some(({ summary }) =>
    formatQuantity(getSummaryQuantity(summary, spec.statistic ?? summary.statistic), spec).includes("["),
  );
  const error = `Monte Carlo standard error${spec.style === "compact" ? ", in the last digits" : ""}`;
  return `${noun} (${error}) of ${count}${medianNote}${hasIntervals ? "; brackets give 95% confidence intervals" : ""}.`;
}

/** Assigns each varying column to the table's columns (`across`) or rows (`down`), in the spec's order. */
function assignTableColumns(
  input: ReportInput,
  rows: ReportRow[],
  spec: TableSpec,
): { across: string[]; down: string[] } {
  const columns = listIndependentColumns(input, rows, [...(spec.rows ?? []), ...(spec.columns ?? [])]);
  const varyingColumns = listVaryingColumns(rows, ["measure", ...columns]);
  const mainColumn = chooseMainColumn(rows, columns);
  const hasFewValues = (name: string): boolean => {
    const values = new Set(rows.map((row) => getColumnValue(row, name)));
    return values.size <= MAX_DEFAULT_COLUMNS && !values.has(undefined);
  };
  const defaultAcross = hasFewValues(mainColumn)
    ? mainColumn
    : varyingColumns.findLast((name) => name !== "measure" && hasFewValues(name));
  // A setting that only some methods have would leave the other methods' columns empty in each of its rows.
  const followsMethod = (name: string): boolean => {
    const values = new Set(rows.map((row) => getColumnValue(row, name)));
    const isPartial = values.delete(undefined) && listMethodColumns(rows, columns).includes(name);
    return isPartial && values.size <= MAX_DEFAULT_COLUMNS && !coversColumn(spec.rows ?? [], name);
  };
  const isColumnHeader = (name: string): boolean => {
    if (spec.columns)
      return coversColumn(spec.columns, name) || (spec.columns.includes("method") && followsMethod(name));
    return spec.rows ? !coversColumn(spec.rows, name) : name === defaultAcross;
  };
  const sortAsRequested = (names: string[], requestedColumns: string[] = []): string[] => {
    // The measure is the outermost column, unless the spec gives its position.
    const order = [...(requestedColumns.includes("measure") ? [] : ["measure"]), ...requestedColumns];
    const getRank = (name: string): number => order.concat(name).findIndex((other) => coversColumn([other], name));
    return names.toSorted((a, b) => getRank(a) - getRank(b));
  };
  return {
    across: sortAsRequested(varyingColumns.filter(isColumnHeader), spec.columns),
    down: sortAsRequested(
      varyingColumns.filter((name) => !isColumnHeader(name)),
      spec.rows,
    ),
  };
}

function createTable(input: ReportInput, request: TableRequest, warn: (message: string) => void): ReportTable {
  const { spec } = request;
  const overrides = new LabelOverrides(spec.labels);
  const rows = spec.measure.flatMap((measure) => selectRows(input.rows, measure, spec.where));
  const { across, down } = assignTableColumns(input, rows, spec);
  const slopes = createSlopeEntries(input, request, warn);
  const entries = [...createValueEntries(rows, spec), ...slopes.entries];
  const getEntryLabel = (entry: Entry, names: string[]): string => {
    if (entry.columns.n !== SLOPE || !names.includes("n")) return getRowLabel(entry, names, overrides);
    const otherColumns = names.filter((name) => name !== "n");
    return [getRowLabel(entry, otherColumns, overrides), overrides.getLabel(SLOPE)].filter(Boolean).join(", ");
  };

  const subject = rows.every(({ measure }) => measure === rows[0].measure)
    ? getValueLabel(rows[0], "measure", overrides)
    : "";
  const family = across.filter((name) => coversColumn([across[0].split(".")[0]], name));
  const [groupColumns, headingColumns] =
    family.length < across.length ? [family, across.filter((name) => !family.includes(name))] : [[], across];
  const columns = groupByColumns(sortByColumns(entries, across), across).map(([entry]) => entry);
  const headings = columns.map((entry) => ({
    group: getEntryLabel(entry, groupColumns),
    text: getEntryLabel(entry, headingColumns) || subject || overrides.getLabel("estimate"),
  }));
  const lines = groupByColumns(sortByColumns(entries, down), down).map((lineEntries) => {
    const texts = new Map(lineEntries.map((entry) => [getValuesKey(entry, across), entry.text]));
    const stub = down.map((name) => getValueLabel(lineEntries[0], name, overrides));
    return {
      stub,
      label: getEntryLabel(lineEntries[0], down),
      cells: columns.map((entry) => texts.get(getValuesKey(entry, across)) ?? ""),
      rows: lineEntries,
    };
  });

  const title = spec.title === undefined ? undefined : overrides.resolveText(spec.title);
  const description = [title ?? subject, describeFixedSettings(rows, spec.where, overrides)]
    .filter(Boolean)
    .map((text) => `${text}.`);
  const explanation = [
    describeCellFormat(rows, spec),
    slopes.details.length > 0 && `Slope of ${slopes.details.join("; of ")}.`,
    entries.some(({ text }) => text.includes(UNRELIABLE)) && `Where marked ${UNRELIABLE}, ${UNRELIABLE_REASON}.`,
  ];
  const caption = spec.note === false ? (title ?? "") : [...description, ...explanation].filter(Boolean).join(" ");
  const stubHeadings = down.map((name) => getColumnHeading(name, overrides));
  return { name: spec.name ?? spec.measure.join("-"), spec, overrides, caption, stubHeadings, headings, lines };
}

/** Returns the spec's tables, or one for each measure if it has no `tables` key. */
export function createTables(input: ReportInput, warn: (message: string) => void): ReportTable[] {
  const measures = [...new Set(input.rows.map(({ measure }) => measure))];
  const requests = input.tables ?? measures.map((measure) => ({ spec: { measure: [measure] }, slopes: [] }));
  return requests.map((request: TableRequest) =>
    (request.spec.kind === "importance" ? createImportanceTable : createTable)(input, request, warn),
  );
}

/** Lists the runs of adjacent headings that share a group. */
export function listHeadingSpans(headings: Heading[]): { group: string; count: number }[] {
  const spans: { group: string; count: number }[] = [];
  for (const { group } of headings) {
    if (spans.at(-1)?.group === group) spans[spans.length - 1].count++;
    else spans.push({ group, count: 1 });
  }
  return spans;
}
