import { median } from "simple-statistics";
import { getColumnValue, listVaryingColumns } from "../../../metrics/selection.js";
import type { Where } from "../../../spec/schema/selection-keys.js";
import { getDefaultStatistic, type ReportInput, type ReportRow } from "../../input.js";
import {
  getValuesKey,
  groupByColumns,
  listIndependentColumns,
  listMethodColumns,
  sortByColumns,
} from "../../layout.js";
import { listUnique } from "../common/figure-data.js";
import { COLOURS } from "../common/theme.js";

// The structure of a large design: the methods that are compared, and the factors that the conditions vary.

/** A column with more values than this is grouped into bins if it is numeric, and is otherwise not shown. */
const MAX_LEVELS = 12;
const BIN_COUNT = 6;
/** The maximum number of different quantities, such as estimands, that get panels of their own. */
const MAX_QUANTITIES = 6;

export type DefaultStatistic = "mean" | "median";
export type Level = string | number | undefined;

export interface Factor {
  column: string;
  /** True if each level is a bin of the column's values, and is represented by their median. */
  isBinned: boolean;
  getLevel(row: ReportRow): Level;
}

/** The rows of one measure, for methods that have the same factors. */
export interface Design {
  measure: string;
  statistic: DefaultStatistic;
  rows: ReportRow[];
  methodColumns: string[];
  /** Names the method if the design has only one. */
  where?: Where;
  /** The columns whose values are different quantities, which are never averaged together. */
  quantityColumns: string[];
  /** The columns that identify a condition. `factors` has those that can be shown. */
  conditionColumns: string[];
  factors: Factor[];
  /** For each quantity, the conditions in which every method has a value, each with one row for each method. */
  completeConditions: ReportRow[][][];
  /** The largest number of conditions of a quantity, complete or not. */
  conditionCount: number;
}

/** Divides the conditions into bins of about equal size. Equal values share a bin. */
function createBinnedFactor(column: string, rows: ReportRow[]): Factor {
  const values = rows.flatMap(({ columns }) => (columns[column] as number | undefined) ?? []).sort((a, b) => a - b);
  const binByValue = new Map<number, number>();
  for (const [i, value] of values.entries()) binByValue.getOrInsert(value, Math.floor((BIN_COUNT * i) / values.length));
  const bins = Map.groupBy(values, (value) => binByValue.get(value));
  const medians = new Map([...bins].map(([bin, binValues]) => [bin, median(binValues)]));
  const roundedMedians = new Map([...medians].map(([bin, value]) => [bin, Number(value.toPrecision(3))]));
  const levels = new Set(roundedMedians.values()).size === medians.size ? roundedMedians : medians;
  return { column, isBinned: true, getLevel: ({ columns }) => levels.get(binByValue.get(columns[column] as number)) };
}

/** Undefined for a column of many labels, such as a scenario's name. */
function createFactor(column: string, rows: ReportRow[]): Factor | undefined {
  const getLevel = (row: ReportRow): Level => getColumnValue(row, column);
  const values = listUnique(rows.map(getLevel)).filter((value) => value !== undefined);
  if (values.length <= MAX_LEVELS) return { column, isBinned: false, getLevel };
  return values.every((value) => typeof value === "number") ? createBinnedFactor(column, rows) : undefined;
}

/** A method that has no value anywhere is left out, since it would make every condition incomplete. */
function listCompleteConditions(
  rows: ReportRow[],
  design: Pick<Design, "statistic" | "methodColumns" | "conditionColumns">,
): ReportRow[][] {
  const { statistic, methodColumns, conditionColumns } = design;
  const definedRows = sortByColumns(rows, methodColumns).filter(({ summary }) => Number.isFinite(summary[statistic]));
  const methodCount = groupByColumns(definedRows, methodColumns).length;
  return groupByColumns(definedRows, conditionColumns).filter(({ length }) => length === methodCount);
}

function createDesign(rows: ReportRow[], methodColumns: string[], otherColumns: string[]): Design {
  const varyingColumns = listVaryingColumns(rows, otherColumns);
  const quantityColumns: string[] = [];
  for (const name of varyingColumns.filter((column) => rows.every(({ cell }) => !(column in cell.columns))))
    if (groupByColumns(rows, [...quantityColumns, name]).length <= MAX_QUANTITIES) quantityColumns.push(name);
  const conditionColumns = varyingColumns.filter((name) => !quantityColumns.includes(name));
  const quantities = groupByColumns(sortByColumns(rows, quantityColumns), quantityColumns);
  const structure = { statistic: getDefaultStatistic(rows) as DefaultStatistic, methodColumns, conditionColumns };
  return {
    ...structure,
    measure: rows[0].measure,
    rows,
    quantityColumns,
    factors: conditionColumns.flatMap((column) => createFactor(column, rows) ?? []),
    completeConditions: quantities
      .map((group) => listCompleteConditions(group, structure))
      .filter(({ length }) => length > 0),
    conditionCount: Math.max(...quantities.map((group) => groupByColumns(group, conditionColumns).length)),
  };
}

/**
 * Splits the rows of one measure into designs. If the methods' settings have more combinations than there are colours,
 * they count as factors, and only methods that sweep the same settings are compared. A setting at its best value is not swept.
 */
export function createDesigns(input: ReportInput, rows: ReportRow[]): Design[] {
  const columns = listIndependentColumns(input, rows, []);
  const fitColumns = listMethodColumns(rows, columns);
  const hasFewMethods = groupByColumns(rows, fitColumns).length <= COLOURS.length;
  const laterColumns = columns.slice(columns.indexOf("method") + 1);
  const candidates = listVaryingColumns(rows, laterColumns).filter(
    (name) => !hasFewMethods || !fitColumns.includes(name),
  );
  const listSweptColumns = (row: ReportRow): string[] =>
    candidates.filter((name) => name in row.columns && !row.choice?.settings.includes(name));
  return [...Map.groupBy(rows, (row) => listSweptColumns(row).join()).values()].map((group) => {
    const sweptColumns = listSweptColumns(group[0]);
    const tunedColumns = candidates.filter((name) => group.some(({ choice }) => choice?.settings.includes(name)));
    const methodColumns = listUnique(["method", ...listVaryingColumns(group, fitColumns), ...tunedColumns]).filter(
      (name) => !sweptColumns.includes(name),
    );
    const otherColumns = columns.filter((name) => !methodColumns.includes(name));
    return { ...createDesign(group, methodColumns, otherColumns), where: selectSingleMethod(group, input) };
  });
}

/** A `where` that makes a caption name the method of `rows`, if they have one and the measure has others too. */
export function selectSingleMethod(rows: ReportRow[], input: ReportInput): Where | undefined {
  const [{ measure, columns }] = rows;
  const isOtherMethod = (row: ReportRow): boolean => row.columns.method !== columns.method;
  const hasOtherMethod = input.rows.some(
    (row) => row.measure === measure && row.columns.model === columns.model && isOtherMethod(row),
  );
  return hasOtherMethod && !rows.some(isOtherMethod) ? { method: columns.method } : undefined;
}

export function getMethodKey({ methodColumns }: Design, row: ReportRow): string {
  return getValuesKey(row, methodColumns);
}

/** Returns a phrase such as "the 280 of 286 conditions in which every method has a value". */
export function describeConditions({ completeConditions, conditionCount }: Design): string {
  const counts = listUnique(completeConditions.map(({ length }) => length)).sort((a, b) => a - b);
  if (counts[0] === conditionCount) return `all ${conditionCount} conditions`;
  const range = listUnique([counts[0], counts[counts.length - 1]]).join(" to ");
  return `the ${range} of ${conditionCount} conditions in which every method has a value`;
}
