import type { Metric } from "../model/metric.js";
import type { ParameterValues, Settings } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import { evaluateNumber } from "../spec/number-formula.js";
import { decodeNumbers } from "../user-code/settings.js";
import { isRecord } from "../util/is-record.js";

// The settings of a metric, as formulas read them.

/** The columns that a formula about a row may name: n, the params, and the numeric settings. */
export function getNumericColumns(columns: ParameterValues | Settings): Record<string, number> {
  const numeric = Object.entries(columns).filter(([, value]) => typeof value === "number");
  return Object.fromEntries(numeric) as Record<string, number>;
}

/** The value of a setting, even if its column shows a formula in n. NaN if it is not a number. */
export function getNumericSetting({ columns, subject: { cell, series } }: Metric, name: string): number {
  const written = columns[name];
  if (typeof written !== "string") return written ?? Number.NaN;
  const getMember = (settings: unknown, key: string): unknown => (isRecord(settings) ? settings[key] : undefined);
  const resolved = name
    .replace(/^method\./, "")
    .split(".")
    .reduce(getMember, decodeNumbers({ ...cell.settings, ...series.settings }));
  if (typeof resolved === "number") return resolved;
  try {
    return evaluateNumber(written, { params: getNumericColumns(columns), n: cell.n }).value;
  } catch {
    return Number.NaN;
  }
}

/** Evaluates a formula in `settings`, and records in `document` which names it reads. */
export function evaluateInSettings(
  formula: string | number,
  { n, ...params }: Record<string, number>,
  document?: SpecDocument,
): number {
  if (typeof formula === "number") return formula;
  const { value, uses } = evaluateNumber(formula, { params, n });
  document?.markNamesUsed(uses);
  return value;
}

/** True if every column that both rows have has the same value in both. */
export function haveCompatibleColumns(first: ParameterValues, second: ParameterValues): boolean {
  return Object.entries(first).every(([name, value]) => (second[name] ?? value) === value);
}

export function omitColumn(columns: ParameterValues, name: string): ParameterValues {
  return Object.fromEntries(Object.entries(columns).filter(([key]) => key !== name));
}
