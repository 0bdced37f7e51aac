import { getColumnValue, type Parameterized } from "../metrics/selection.js";
import type { Where } from "../spec/schema/selection-keys.js";
import { computeSha256 } from "../util/canonical.js";
import type { ReportRow } from "./input.js";
import { LabelOverrides } from "./label-overrides.js";

const NO_OVERRIDES = new LabelOverrides();

const GREEK_LETTERS: Record<string, string> = {
  alpha: "α",
  beta: "β",
  gamma: "γ",
  delta: "δ",
  epsilon: "ε",
  eta: "η",
  theta: "θ",
  kappa: "κ",
  lambda: "λ",
  mu: "μ",
  nu: "ν",
  rho: "ρ",
  sigma: "σ",
  tau: "τ",
  phi: "φ",
  chi: "χ",
  pi: "π",
  xi: "ξ",
  zeta: "ζ",
  psi: "ψ",
  omega: "ω",
};
/** The values of these columns are shown without the column's name. */
const SELF_EXPLANATORY_COLUMNS = ["method", "model", "measure"];

/** Returns a column's printed name: ν for nu, and "tail" for nu.tail. */
export function getColumnSymbol(column: string): string {
  const name = column.split(".").at(-1) as string;
  return name === "f0" ? "f₀" : Object.hasOwn(GREEK_LETTERS, name) ? GREEK_LETTERS[name] : name.replaceAll("_", " ");
}

export function formatValue(value: string | number): string {
  if (value === "") return '""';
  return typeof value === "number" && !Number.isInteger(value) ? String(Number(value.toPrecision(6))) : String(value);
}

export function getColumnHeading(column: string, overrides: LabelOverrides = NO_OVERRIDES): string {
  return overrides.findLabel(column, getColumnSymbol(column)) ?? getColumnSymbol(column);
}

type SummarizedRow = Pick<ReportRow, "measure" | "columns" | "summary">;
type LabelledRow = Parameterized & { label?: string };

/** Returns the entry of `labels` for a row's value in one column, if there is one. */
function findValueOverride(row: LabelledRow, name: string, overrides: LabelOverrides): string | undefined {
  const value = getColumnValue(row, name) as string | number;
  const settingKeys = [name, getColumnSymbol(name)].map((column) => `${column} = ${formatValue(value)}`);
  return overrides.findLabel(...settingKeys, String(value), ...(name === "measure" && row.label ? [row.label] : []));
}

/** Returns a row's value in one column, without the column's name. */
export function getValueLabel(row: LabelledRow, name: string, overrides: LabelOverrides = NO_OVERRIDES): string {
  const value = getColumnValue(row, name);
  if (value === undefined) return "";
  return (
    findValueOverride(row, name, overrides) ?? (name === "measure" ? (row.label ?? String(value)) : formatValue(value))
  );
}

/** Returns a label such as "nested-tree, n = 100", from the row's values in `columns`. */
export function getRowLabel(
  row: LabelledRow,
  columns: readonly string[],
  overrides: LabelOverrides = NO_OVERRIDES,
): string {
  const parts = columns
    .filter((name) => getColumnValue(row, name) !== undefined)
    .map((name) =>
      SELF_EXPLANATORY_COLUMNS.includes(name)
        ? getValueLabel(row, name, overrides)
        : (findValueOverride(row, name, overrides) ??
          `${getColumnHeading(name, overrides)} = ${getValueLabel(row, name)}`),
    );
  if (parts.length === 0) return columns.length > 0 ? overrides.getLabel("default") : "";
  return overrides.getLabel(parts.filter(Boolean).join(", "));
}

/**
 * Describes the constant settings that a figure or table shows nowhere else: n, the measure's settings, those in
 * `where`, and null values.
 */
export function describeFixedSettings(
  rows: readonly ReportRow[],
  where: Where = {},
  overrides: LabelOverrides = NO_OVERRIDES,
): string {
  const [first] = rows;
  const isInformative = (name: string): boolean => {
    // `successes: own` matters only if some replication failed.
    if (name === "successes") return first.columns[name] !== "own" || rows.some(({ summary }) => summary.failed > 0);
    return name === "n" || !(name in first.cell.columns);
  };
  const informativeColumns = Object.keys(first.columns).filter((name) => name in where || isInformative(name));
  const fixedColumns = informativeColumns.filter((name) =>
    rows.every(({ columns }) => columns[name] === first.columns[name]),
  );
  return [getRowLabel(first, fixedColumns, overrides), describeNullValues(rows, overrides)].filter(Boolean).join("; ");
}

/** Returns the caption of a plot of replication 1, with the method, n and the columns of `where` unless they vary. */
export function describeFirstReplication(
  row: LabelledRow,
  varyingColumns: readonly string[],
  where: Where | undefined,
  overrides: LabelOverrides,
): string {
  const columns = new Set(["method", "n", ...Object.keys(where ?? {})]).difference(new Set(varyingColumns));
  const fixedSettings = getRowLabel(row, [...columns], overrides);
  return fixedSettings ? `Replication 1: ${fixedSettings}.` : "Replication 1.";
}

/** A longer list of null values is written as a range. */
const MAX_NULL_VALUES_SHOWN = 4;

/** Describes the null values of the powers in `rows` that are computed from intervals. Returns "" if there are none. */
export function describeNullValues(rows: readonly SummarizedRow[], overrides: LabelOverrides = NO_OVERRIDES): string {
  const rowsWithNullValue = rows.filter(({ summary }) => Number.isFinite(summary.null_value));
  if (rowsWithNullValue.length === 0) return "";
  const measures = new Set(rowsWithNullValue.map(({ measure }) => measure));
  const powers = rows.filter(({ measure }) => measures.has(measure));
  const byNullValue = Map.groupBy(rowsWithNullValue, ({ summary }) => summary.null_value);
  const heading = overrides.getLabel("null value");
  const nullValues = [...byNullValue.keys()].sort((a, b) => a - b);
  if (nullValues.length === 1 && rowsWithNullValue.length === powers.length)
    return `${heading} = ${formatValue(nullValues[0])}`;

  const column = Object.keys(rowsWithNullValue[0].columns).find((name) => determinesNullValue(powers, name));
  const listLabels = (value: number): string[] => [
    ...new Set(byNullValue.get(value)?.map((row) => getRowLabel(row, [column as string], overrides))),
  ];
  if (column !== undefined && nullValues.flatMap(listLabels).length <= MAX_NULL_VALUES_SHOWN) {
    const cases = nullValues.map((value) => `${formatValue(value)} for ${listLabels(value).join(" and ")}`);
    return `${heading} = ${cases.join(", ")}`;
  }
  const range = [...new Set([nullValues[0], nullValues[nullValues.length - 1]])].map(formatValue).join(" to ");
  return `${heading} = ${range}${rowsWithNullValue.length < powers.length ? " where no p is returned" : ""}`;
}

function determinesNullValue(rows: readonly SummarizedRow[], column: string): boolean {
  return Map.groupBy(rows, ({ columns }) => columns[column])
    .values()
    .every((group) => new Set(group.map(({ summary }) => summary.null_value)).size === 1);
}

/**
 * Returns a function that converts labels to file names that are valid on any file system, and distinct even if case
 * is ignored.
 */
export function createFileNamer(): (label: string) => string {
  const usedNames = new Set<string>();
  return (label) => {
    const slug = label
      .toLowerCase()
      .replace(/[^a-z0-9_]+/g, "-")
      .replace(/^-|-$/g, "");
    const isUsable = slug.length > 0 && slug.length <= 60 && !/^(con|prn|aux|nul|com\d|lpt\d)$/.test(slug);
    const base = isUsable ? slug : `${slug.slice(0, 50) || "item"}-${computeSha256(label).slice(0, 6)}`;
    let name = base;
    for (let copy = 2; usedNames.has(name); copy++) name = `${base}-${copy}`;
    usedNames.add(name);
    return name;
  };
}
