import { maxBy, uniqBy } from "es-toolkit";
import { listSummaryInputs } from "../../metrics/graph.js";
import { groupAlongColumn, listVaryingColumns } from "../../metrics/selection.js";
import { createSelectedAnalyses } from "../../plan/claims.js";
import type { Study } from "../../plan/study.js";
import { formatTextTable } from "../../report/format.js";
import { selectEvenlySpaced } from "../../util/evenly-spaced.js";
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
import { formatSlice, selectTableSlice } from "./slice-table.js";

/** A study with more rows than this prints the rows of its claims, then a slice. */
const MAX_ROWS_SHOWN = 30;
const MIN_ROWS_PER_CLAIM = 4;

/** Keeps all the rows if they are at most `maxCount`, else the endpoints of each curve over n, else a slice. */
function limitClaimRows(study: Study, rows: SummarisedMetric[], maxCount: number): SummarisedMetric[] {
  const fits = ({ length }: SummarisedMetric[]): boolean => length <= maxCount;
  const curves = groupAlongColumn(rows, "n").map((curve) => curve.sort((a, b) => a.subject.cell.n - b.subject.cell.n));
  const interiorRows = new Set(curves.flatMap((curve) => curve.slice(1, -1)));
  const endpoints = rows.filter((row) => !interiorRows.has(row));
  // Fixing the last varying column would leave a single row, so its values are sampled instead.
  const isSmallOrCurve = (slice: SummarisedMetric[]): boolean =>
    fits(slice) || listVaryingColumns(slice, study.columns).length <= 1;
  return [rows, endpoints].find(fits) ?? selectEvenlySpaced(selectSlice(study, rows, isSmallOrCurve), maxCount);
}

/** Returns the rows that the claims refer to, each with the statistic of the first such claim. */
function selectClaimRows(study: Study, rows: SummarisedMetric[]): DisplayRow[] {
  const { claims } = study.config;
  const maxCount =
    rows.length <= MAX_ROWS_SHOWN
      ? rows.length
      : Math.max(MIN_ROWS_PER_CLAIM, Math.floor(MAX_ROWS_SHOWN / claims.length));
  const displayRows = claims.flatMap((claim) => {
    const inputs = new Set(createSelectedAnalyses(claim, rows).flatMap(listSummaryInputs));
    const claimRows = limitClaimRows(
      study,
      rows.filter((row) => inputs.has(row)),
      maxCount,
    );
    return claimRows.map((row) => createDisplayRow(row, claim.statistic));
  });
  return uniqBy(displayRows, ({ id }) => id);
}

/** Constant columns are moved to the title. A table wider than LINE_WIDTH is split by its widest column, recursively. */
function formatTables(rows: DisplayRow[], columns: string[]): string[] {
  const varyingColumns = columns.filter((name) =>
    rows.some((row) => formatSetting(row, name) !== formatSetting(rows[0], name)),
  );
  const lines = rows.map((row) => [...varyingColumns.map((name) => formatSetting(row, name)), formatRowEstimate(row)]);
  const table = formatTextTable([[...varyingColumns, getEstimateHeading(rows[0])], ...lines]);
  if (varyingColumns.length > 0 && exceedsLineWidth(table)) {
    const widest = maxBy(varyingColumns, (name) => measureColumnWidth(rows, name)) as string;
    return [...Map.groupBy(rows, (row) => formatSetting(row, widest)).values()].flatMap((part) =>
      formatTables(part, columns),
    );
  }
  const constantColumns = columns.filter((name) => !varyingColumns.includes(name));
  return [`${formatTitle(rows[0], constantColumns)}\n${table}`.trimStart()];
}

/** Formats `displayRows`, which are among `rows`, with one line for each. */
function formatLongTables(study: Study, rows: SummarisedMetric[], displayRows: DisplayRow[]): string[] {
  const settingsByMethod = new Map(
    [...Map.groupBy(rows, ({ columns }) => columns.method)].map(([method, methodRows]) => [
      method,
      listVaryingColumns(methodRows, study.columns),
    ]),
  );
  const listSettings = ({ columns }: DisplayRow): string[] =>
    (settingsByMethod.get(columns.method) ?? []).filter((name) => name !== "n");
  const summaryIndices = new Map(rows.map(({ summary }, i) => [summary, i]));
  const rowsByLayout = Map.groupBy(displayRows, (row) => [getEstimateHeading(row), ...listSettings(row)].join());
  return [...rowsByLayout.values()].flatMap((group) => {
    // Each measure's rows stay together, in the order of the summary.
    const ordered = [...Map.groupBy(group, ({ measure }) => measure).values()].flatMap((measureRows) =>
      measureRows.sort((a, b) => (summaryIndices.get(a.summary) ?? 0) - (summaryIndices.get(b.summary) ?? 0)),
    );
    return formatTables(ordered, ["method", "measure", ...listSettings(group[0]), "n"]);
  });
}

/** Groups the rows of the methods that have the same first measure. */
function groupComparableMethods(rows: SummarisedMetric[]): SummarisedMetric[][] {
  const firstMeasures = new Map(rows.toReversed().map(({ columns, measure }) => [columns.method, measure]));
  return [...Map.groupBy(rows, ({ columns }) => firstMeasures.get(columns.method)).values()];
}

/** Formats the summary for the terminal, as blocks of text. */
export function formatResultTables(study: Study, rows: SummarisedMetric[]): string[] {
  const claimRows = selectClaimRows(study, rows);
  if (rows.length <= MAX_ROWS_SHOWN) {
    const displayRows = uniqBy([...claimRows, ...rows.map((row) => createDisplayRow(row))], ({ id }) => id);
    return formatLongTables(study, rows, displayRows);
  }
  const methodGroups = groupComparableMethods(rows);
  const slices = methodGroups.map((groupRows) => selectTableSlice(study, groupRows, 1 / methodGroups.length));
  const hiddenCount = rows.length - new Set([...claimRows, ...slices.flat()].map(({ id }) => id)).size;
  return [
    ...formatLongTables(study, rows, claimRows),
    ...slices.flatMap((slice, i) => formatSlice(study, methodGroups[i], slice)),
    ...(hiddenCount > 0 ? [`${hiddenCount} more rows are in summary.csv`] : []),
  ];
}
