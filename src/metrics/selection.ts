import type { RowIdentity } from "../model/metric.js";
import type { ParameterValues } from "../model/settings.js";
import { evaluateNumber } from "../spec/number-formula.js";
import type { Where } from "../spec/schema/selection-keys.js";
import { computeFingerprint } from "../util/canonical.js";

/** A row, or a cell, which has no measure. */
export type Parameterized = Pick<RowIdentity, "columns"> & Partial<RowIdentity>;

/** The columns as text, whatever their order and whether they were read back from a file. */
export function getColumnsKey(columns: ParameterValues, isExcluded: (name: string) => boolean = () => false): string {
  const names = Object.keys(columns).filter((name) => !isExcluded(name));
  return JSON.stringify(names.sort().map((name) => [name, String(columns[name])]));
}

export function getRowKey(columns: ParameterValues, measure: string): string {
  return `${measure} ${getColumnsKey(columns)}`;
}

export function getRowId({ columns, measure }: RowIdentity): string {
  return computeFingerprint(getRowKey(columns, measure));
}

export function getColumnValue({ columns, measure }: Parameterized, name: string): string | number | undefined {
  return name === "measure" ? measure : columns[name];
}

function parseNumber(value: unknown): number {
  if (typeof value !== "string") return Number(value);
  try {
    return /^[\d\s.eE_+\-*/^()]+$/.test(value) ? evaluateNumber(value, { params: {} }).value : Number.NaN;
  } catch {
    return Number.NaN;
  }
}

/** 1/2 matches 0.5, and 1e3 matches 1000. A range includes its ends. */
function matchesCondition(value: string | number, condition: Where[string]): boolean {
  if (Array.isArray(condition)) return condition.some((one) => matchesCondition(value, one));
  if (typeof condition !== "object")
    return String(condition) === String(value) || parseNumber(condition) === parseNumber(value);
  const { from = -Infinity, to = Infinity } = condition;
  return parseNumber(from) <= parseNumber(value) && parseNumber(value) <= parseNumber(to);
}

/** A column that a row lacks is "", as in summary.csv. */
export function matchesWhere(row: Parameterized, where: Where = {}): boolean {
  return Object.entries(where).every(([name, condition]) =>
    matchesCondition(getColumnValue(row, name) ?? "", condition),
  );
}

/** A family's column stands for its settings too: `nu` covers `nu.tail`. But `method.sd` is only a setting whose name was taken. */
export function belongsToFamily(column: string, name: string): boolean {
  return column === name || (name !== "method" && column.startsWith(`${name}.`));
}

export function selectRows<Item extends RowIdentity>(
  rows: readonly Item[],
  measure: string | string[],
  where?: Where,
): Item[] {
  return rows.filter((row) => matchesWhere(row, { measure }) && matchesWhere(row, where));
}

/** The sets of two or more rows that differ only in one column. */
export function groupAlongColumn<Item extends RowIdentity>(rows: readonly Item[], column: string): Item[][] {
  const groups = Map.groupBy(
    // Rows that all lack the column, or have one value of it, cannot differ in it.
    rows.some(({ columns }) => columns[column] !== rows[0].columns[column]) ? rows : [],
    ({ columns, measure }) => `${measure} ${getColumnsKey(columns, (name) => name === column)}`,
  );
  return [...groups.values()].filter((group) => group.length > 1);
}

/**
 * The columns, in the given order, that are needed to tell the rows apart. That a setting is absent counts only among rows
 * of one method, model and family, since elsewhere those already explain it.
 */
export function listVaryingColumns(rows: readonly Parameterized[], order: readonly string[]): string[] {
  return order.filter((name) => {
    const values = new Set(rows.map((row) => getColumnValue(row, name)));
    if (!values.delete(undefined) || values.size !== 1) return values.size > 1;
    const family = name.includes(".") ? name.split(".")[0] : "";
    const related = Map.groupBy(rows, ({ columns, measure }) =>
      [measure, columns.method, columns.model, columns[family]].join(),
    );
    return [...related.values()].some((group) => new Set(group.map((row) => getColumnValue(row, name))).size > 1);
  });
}

/** "name = value, …" for the columns that a row has. */
export function describeColumns(columns: ParameterValues, names: readonly string[] = Object.keys(columns)): string {
  return names.flatMap((name) => (columns[name] === undefined ? [] : [`${name} = ${columns[name]}`])).join(", ");
}
