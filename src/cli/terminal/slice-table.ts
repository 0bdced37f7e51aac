import { sumBy } from "es-toolkit";
import { listVaryingColumns } from "../../metrics/selection.js";
import type { Study } from "../../plan/study.js";
import { formatTextTable } from "../../report/format.js";
import { getValuesKey, groupByColumns, listMethodColumns, sortByColumns } from "../../report/layout.js";
import {
  createDisplayRow,
  type DisplayRow,
  exceedsLineWidth,
  formatRowEstimate,
  formatSetting,
  formatTitle,
  getEstimateHeading,
  measureColumnWidth,
  type SummarisedMetric,
} from "./display-row.js";
import { selectSlice } from "./slice.js";

// A slice of a large study, as a table with one column for each measure.

/** The limits on a study's slices together: their lines of settings, and their estimates. */
const MAX_SLICE_LINES = 30;
const MAX_SLICE_ESTIMATES = 180;
/** The maximum width of a slice's setting columns, in characters. */
const MAX_STUB_WIDTH = 50;

/** Lists the columns that distinguish `rows`. A function's fixed settings are omitted, since its name implies them. */
function listDesignColumns(rows: SummarisedMetric[], columns: readonly string[]): string[] {
  return listVaryingColumns(rows, columns).filter((name) =>
    rows.some((row) => name in row.columns && !row.subject.cell.fixedColumns.has(name)),
  );
}

/** The methods come last, so that those of one condition are on adjacent lines. */
function orderStubColumns({ columns }: Study, rows: SummarisedMetric[]): string[] {
  const methodColumns = listMethodColumns(
    rows.map(({ measure, columns: rowColumns, subject }) => ({ measure, columns: rowColumns, cell: subject.cell })),
    columns,
  );
  return [...columns.filter((name) => name !== "n" && !methodColumns.includes(name)), "n", ...methodColumns];
}

/** Aligns `measureColumns` beside `stubs`, and omits the lines in which they are all empty. */
function formatBlock(stubs: string[][], measureColumns: string[][]): string {
  const lines = stubs
    .map((stub, i) => ({ stub, cells: measureColumns.map((column) => column[i]) }))
    .filter(({ cells }) => cells.some(Boolean));
  return formatTextTable(lines.map(({ stub, cells }) => [...stub, ...cells]));
}

/** Formats a table with one column for each measure. The measures that exceed LINE_WIDTH continue in further blocks. */
function formatWideTable(rows: DisplayRow[], stubColumns: string[]): string[] {
  const lineRows = groupByColumns(sortByColumns(rows, stubColumns), stubColumns).map(([row]) => row);
  const stubs = [
    stubColumns.map(() => ""),
    stubColumns,
    ...lineRows.map((row) => stubColumns.map((name) => formatSetting(row, name))),
  ];
  const blocks: string[][][] = [[]];
  for (const [measure, measureRows] of Map.groupBy(rows, (row) => row.measure)) {
    const headingRow = measureRows.find(({ statistic }) => statistic === "mean") ?? measureRows[0];
    const formatCell = (row: DisplayRow): string =>
      (row.statistic === headingRow.statistic ? "" : "median ") + formatRowEstimate(row);
    const cells = new Map(measureRows.map((row) => [getValuesKey(row, stubColumns), formatCell(row)]));
    const column = [
      measure,
      getEstimateHeading(headingRow),
      ...lineRows.map((row) => cells.get(getValuesKey(row, stubColumns)) ?? ""),
    ];
    const block = blocks[blocks.length - 1];
    if (block.length > 0 && exceedsLineWidth(formatBlock(stubs, [...block, column]))) blocks.push([column]);
    else block.push(column);
  }
  return blocks.map((block) => formatBlock(stubs, block));
}

/** Selects the largest slice of `rows` within the limits, of which it gets `fraction`. */
export function selectTableSlice(study: Study, rows: SummarisedMetric[], fraction: number): SummarisedMetric[] {
  const fits = (slice: SummarisedMetric[]): boolean => {
    if (slice.length > fraction * MAX_SLICE_ESTIMATES) return false;
    const stubColumns = listDesignColumns(slice, study.columns);
    const measureRows = [...Map.groupBy(slice, ({ measure }) => measure).values()];
    return (
      measureRows.every(({ length }) => length <= fraction * MAX_SLICE_LINES) &&
      sumBy(stubColumns, (name) => measureColumnWidth(slice, name) + 2) <= MAX_STUB_WIDTH
    );
  };
  return selectSlice(study, rows, fits);
}

/** Formats `slice`, under a title with the settings in which it differs from the other `rows`. */
export function formatSlice(study: Study, rows: SummarisedMetric[], slice: SummarisedMetric[]): string[] {
  const designColumns = new Set([
    "method",
    ...listDesignColumns(rows, study.columns).filter((name) => name !== "n"),
    "n",
  ]);
  const varyingColumns = listDesignColumns(slice, orderStubColumns(study, slice));
  const constantSettings = Object.assign({}, ...slice.map(({ columns }) => columns));
  const title = formatTitle({ ...slice[0], columns: constantSettings }, [
    ...designColumns.difference(new Set(varyingColumns)),
  ]);
  // A measure with a setting of its own, such as a radius, has other lines than the rest.
  const listStubColumns = (measureRows: SummarisedMetric[]): string[] =>
    varyingColumns.filter((name) => measureRows.some(({ columns }) => name in columns));
  const measureGroups = Map.groupBy(Map.groupBy(slice, ({ measure }) => measure).values(), (measureRows) =>
    listStubColumns(measureRows).join(),
  );
  const blocks = [...measureGroups.values()].flatMap((group) =>
    formatWideTable(
      group.flat().map((row) => createDisplayRow(row)),
      listStubColumns(group[0]),
    ),
  );
  return blocks.map((block) => (title ? `${title}\n${block}` : block));
}
