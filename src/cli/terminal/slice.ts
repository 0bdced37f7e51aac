import { maxBy } from "es-toolkit";
import { AVERAGE } from "../../metrics/kinds/average.js";
import type { Metric, RowIdentity } from "../../model/metric.js";
import type { Study } from "../../plan/study.js";

// Selects a part of a large summary by fixing settings, so that the part has every row with those settings.

/** These values summarize the other values of their column. */
const SUMMARY_VALUES: unknown[] = [AVERAGE, "best"];
const ESTIMAND_COLUMNS = ["estimand", "term"];

const getSeriesKey = ({ columns, measure }: RowIdentity): string => `${columns.method} ${measure}`;

/**
 * Keeps the rows with one value of `column`, and those that lack the column. The value is the one that the most methods and
 * measures have. In a tie it is an average or `best`, else the largest n, else the first. Another value is chosen for the
 * methods and measures that do not have it.
 */
function fixColumn<Row extends RowIdentity>(rows: Row[], column: string): Row[] {
  const rowsByValue = Map.groupBy(
    rows.filter(({ columns }) => column in columns),
    ({ columns }) => columns[column],
  );
  const getPriority = (value: string | number): number =>
    SUMMARY_VALUES.includes(value) ? Number.MAX_VALUE : column === "n" ? Number(value) : 0;
  const candidates = [...rowsByValue]
    .sort(([a], [b]) => getPriority(b) - getPriority(a))
    .map(([, valueRows]) => ({ valueRows, seriesKeys: new Set(valueRows.map(getSeriesKey)) }));
  const chosen = maxBy(candidates, ({ seriesKeys }) => seriesKeys.size);
  if (!chosen) return rows;
  const remainingRows = rows.filter((row) => !chosen.seriesKeys.has(getSeriesKey(row)));
  const retainedRows = new Set([...chosen.valueRows, ...fixColumn(remainingRows, column)]);
  return rows.filter((row) => retainedRows.has(row) || !(column in row.columns));
}

/** Lists the columns in the order in which a slice fixes them: n, the other settings, then indices and estimands. */
function listSliceColumns({ columns }: Study, rows: Metric[]): string[] {
  const cells = new Set(rows.map(({ subject }) => subject.cell));
  const cellColumns = new Set(cells.values().flatMap((cell) => Object.keys(cell.columns)));
  const getRank = (name: string): number => {
    if (name === "n") return 0;
    if (cellColumns.has(name)) return 1;
    return ESTIMAND_COLUMNS.includes(name) ? 3 : 2;
  };
  return columns.filter((name) => name !== "method").sort((a, b) => getRank(a) - getRank(b));
}

/** Fixes one column after another until `fits` is true. Every method keeps each of its measures. */
export function selectSlice<Row extends Metric>(study: Study, rows: Row[], fits: (rows: Row[]) => boolean): Row[] {
  let slice = rows;
  for (const column of listSliceColumns(study, rows)) {
    if (fits(slice)) break;
    slice = fixColumn(slice, column);
  }
  return slice;
}
