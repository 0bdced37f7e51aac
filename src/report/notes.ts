import { describeColumns, getColumnsKey, listVaryingColumns } from "../metrics/selection.js";
import type { ParameterValues } from "../model/settings.js";
import { isIncomplete, isUnreliable, type ReportRow, UNRELIABLE_NOTE } from "./input.js";

interface AnnotatedCell {
  columns: ParameterValues;
  notes: string[];
}

type CheckedRow = Pick<ReportRow, "measure" | "columns" | "cell" | "summary" | "warning" | "warningAtZero">;

/** Describes `selected` by the columns that they share, unless one of `others` shares them too. */
function describeExactly(
  selected: AnnotatedCell[],
  others: AnnotatedCell[],
  columns: readonly string[],
): string | undefined {
  if (others.length === 0) return "all cells";
  const [first] = selected;
  const isShared = (cell: AnnotatedCell, name: string): boolean => cell.columns[name] === first.columns[name];
  const names = listVaryingColumns([...selected, ...others], columns).filter(
    (name) => first.columns[name] !== undefined && selected.every((cell) => isShared(cell, name)),
  );
  const isExact = !others.some((cell) => names.every((name) => isShared(cell, name)));
  return isExact ? describeColumns(first.columns, names) : undefined;
}

/**
 * Lists the methods' notes, once for each set of cells that differ only in n. Several such sets with the same notes are
 * listed together, if the columns that they share select no other cell.
 */
export function listMethodNotes({
  groups,
  columns,
}: {
  groups: readonly { cells: readonly AnnotatedCell[] }[];
  columns: readonly string[];
}): { cells: string; notes: string[] }[] {
  const allCells = groups.flatMap(({ cells }) => cells);
  const annotatedCells = allCells.filter(({ notes }) => notes.length > 0);
  const shownColumns = [...new Set(["method", ...listVaryingColumns(annotatedCells, columns)])].filter(
    (name) => name !== "n",
  );
  return Array.from(Map.groupBy(annotatedCells, ({ notes }) => String(notes))).flatMap(([text, cells]) => {
    const [{ notes }] = cells;
    const sweeps = [...Map.groupBy(cells, (cell) => getColumnsKey(cell.columns, (name) => name === "n")).values()];
    const others = allCells.filter((cell) => String(cell.notes) !== text);
    const description = sweeps.length > 1 ? describeExactly(cells, others, columns) : undefined;
    if (description) return [{ cells: description, notes }];
    return sweeps.map(([cell]) => ({ cells: describeColumns(cell.columns, shownColumns), notes }));
  });
}

/** Lists the warnings about the summary: missing, failed and unreliable values, and those of the measures. */
export function listSummaryWarnings(
  { columns }: { columns: readonly string[] },
  rows: readonly CheckedRow[],
): string[] {
  const sumCounts = (key: "failed" | "missing", selectedRows: typeof rows): number =>
    selectedRows.reduce((sum, { summary }) => sum + summary[key], 0);
  const incomplete = rows.filter(({ summary }) => isIncomplete(summary));
  const stopped = rows.filter(({ summary }) => summary.missing > 0 && !isIncomplete(summary));
  const shownColumns = listVaryingColumns(rows, columns);
  const positiveMeanWarnings = Map.groupBy(
    rows.filter(({ warning, summary }) => warning && summary.mean > 0),
    ({ warning, measure }) => `${warning} (see ${measure})`,
  );
  const zeroMeanWarnings = Map.groupBy(
    rows.filter(({ warningAtZero, summary }) => warningAtZero && summary.mean === 0),
    ({ warningAtZero }) => warningAtZero,
  );
  const atEdge = rows.filter(({ summary }) => summary.at_edge);
  const unreliable = rows.filter(({ summary }) => isUnreliable(summary));
  return [
    incomplete.length > 0 &&
      `incomplete: ${sumCounts("missing", incomplete)} value(s) in ${incomplete.length} row(s) have not been computed`,
    sumCounts("failed", rows) > 0 && `${sumCounts("failed", rows)} value(s) failed, and are excluded from every mean`,
    stopped.length > 0 &&
      `${new Set(stopped.map(({ cell }) => cell.id)).size} cell(s) stopped early, because their first replications all failed`,
    atEdge.length > 0 &&
      `in ${atEdge.length} row(s) the best value is at the edge of its grid, such as ${atEdge[0].summary.chosen} at ${describeColumns(atEdge[0].columns, shownColumns)}`,
    unreliable.length > 0 &&
      `${unreliable.length} row(s), such as ${[unreliable[0].measure, describeColumns(unreliable[0].columns, shownColumns)].filter(Boolean).join(" at ")}, are ${UNRELIABLE_NOTE}`,
    ...[...positiveMeanWarnings, ...zeroMeanWarnings].map(
      ([warning, warnedRows]) =>
        `in ${warnedRows.length} cell(s) ${warning}${shownColumns.length > 0 ? `, such as ${describeColumns(warnedRows[0].columns, shownColumns)}` : ""}`,
    ),
  ].filter((warning) => warning !== false);
}
