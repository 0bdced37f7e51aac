import { max, min } from "simple-statistics";
import type { Statistic } from "../model/metric.js";
import { isQuantile } from "../model/statistic.js";
import type { NumberStyle } from "../spec/schema/report-keys.js";
import { type AnalysisRow, isUnreliable, type SummaryRow, UNRELIABLE } from "./input.js";

/** An estimate with its standard error and confidence interval. An unknown value is NaN. */
export interface Quantity {
  value: number;
  se: number;
  lower: number;
  upper: number;
  /** True if a few extreme replications dominate `value` and `se`. */
  unreliable?: boolean;
}

type Formatter = (number: number) => string;

function handleNonFinite(format: Formatter): Formatter {
  return (number) => {
    if (Number.isNaN(number)) return "–";
    return Number.isFinite(number) ? format(number).replace(/^-(?=[0.]+$)/, "") : number > 0 ? "∞" : "-∞";
  };
}

/** Returns a formatter that rounds at the second significant digit of `se`, or to `decimals` places if that is given. */
export function createFormatter(se: number, value: number, decimals?: number): Formatter {
  if (decimals !== undefined) return handleNonFinite((number) => number.toFixed(decimals));
  if (!(se > 0 && se < Infinity))
    return handleNonFinite((number) => String(Number(number.toPrecision(Number.isSafeInteger(number) ? 16 : 4))));
  const getExponent = (number: number): number => Number(number.toExponential(1).split("e")[1]);
  const lastDigitExponent = Math.max(getExponent(se) - 1, getExponent(Math.abs(value) || se) - 11);
  const magnitude = Math.max(Math.abs(value), se);
  return handleNonFinite((number) => {
    if (magnitude >= 1e-4 && magnitude < 1e7) return number.toFixed(Math.max(0, -lastDigitExponent));
    return number === 0
      ? "0"
      : number.toExponential(Math.max(0, Math.min(15, getExponent(Math.abs(number)) - lastDigitExponent)));
  });
}

/** The precision follows the standard error, or a quarter of the interval's width if there is none. */
export function createQuantityFormatter({ value, se, lower, upper }: Quantity, decimals?: number): Formatter {
  return createFormatter(se > 0 ? se : (upper - lower) / 4, value, decimals);
}

export function formatWithInterval(
  value: number,
  lower: number,
  upper: number,
  se = Number.NaN,
  decimals?: number,
): string {
  const format = createQuantityFormatter({ value, se, lower, upper }, decimals);
  return Number.isNaN(lower) ? format(value) : `${format(value)} [${format(lower)}, ${format(upper)}]`;
}

/**
 * Writes each number with at least three significant digits, and enough to distinguish `value` from each limit. A common
 * precision would round a small `value` with a wide interval to 0.
 */
export function formatTooltipEstimate(value: number, lower: number, upper: number): string {
  if (Number.isNaN(lower)) return formatWithInterval(value, lower, upper);
  const formatNumber = (number: number, neighbours: number[]): string => {
    if (number === 0) return "0";
    const halfMargins = neighbours.map((neighbour) => Math.abs(neighbour - number) / 2).filter((half) => half > 0);
    return createFormatter(Math.min(Math.abs(number) / 10, ...halfMargins), number)(number);
  };
  return `${formatNumber(value, [lower, upper])} [${formatNumber(lower, [value])}, ${formatNumber(upper, [value])}]`;
}

/** A standard error that would round to 0 is written as a bound, such as <0.01. */
export function formatStandardError(quantity: Quantity, decimals?: number): string {
  const text = createQuantityFormatter(quantity, decimals)(quantity.se);
  return quantity.se > 0 && Number(text) === 0 ? `<${text.slice(0, -1)}1` : text;
}

/** Writes the standard error in units of the last digit, as in 0.0864(27). */
function formatCompact(quantity: Quantity, decimals?: number): string {
  const [mantissa, exponent] = createQuantityFormatter(quantity, decimals)(quantity.value).split("e");
  const unit = Number(`1e${Number(exponent ?? 0) - (mantissa.split(".")[1]?.length ?? 0)}`);
  const errorInUnits = Math.round(quantity.se / unit);
  if (errorInUnits > 1e6) return `${mantissa}(${formatStandardError(quantity, decimals)})`;
  return `${mantissa}(${errorInUnits === 0 && quantity.se > 0 ? "<1" : errorInUnits})${exponent ? `e${exponent}` : ""}`;
}

/** Writes the interval instead if the standard error is NaN or 0, as for a proportion of 0 or 1. */
export function formatWithError(quantity: Quantity, { style, digits }: NumberStyle): string {
  const { value, se, lower, upper } = quantity;
  if (Number.isNaN(value)) return "–";
  if ((style === "interval" && !Number.isNaN(lower)) || Number.isNaN(se) || (se === 0 && upper > lower))
    return formatWithInterval(value, lower, upper, se, digits);
  if (style === "compact") return formatCompact(quantity, digits);
  return `${createQuantityFormatter(quantity, digits)(value)} (${formatStandardError(quantity, digits)})`;
}

/** Formats the estimate with its standard error, and marks it if it is unreliable. */
export function formatQuantity(quantity: Quantity, style: NumberStyle): string {
  return formatWithError(quantity, style) + (quantity.unreliable ? `; ${UNRELIABLE}` : "");
}

/** A quantile, a median, and the mean of a heavy-tailed measure are shown with no standard error. */
export function getSummaryQuantity(row: SummaryRow, statistic: Statistic): Quantity {
  if (isQuantile(statistic)) {
    const { estimate = Number.NaN, lower = Number.NaN, upper = Number.NaN } = row.quantiles?.[statistic] ?? {};
    return { value: estimate, se: Number.NaN, lower, upper };
  }
  const se = statistic === "mean" && row.statistic === "mean" ? row.mcse : Number.NaN;
  const unreliable = statistic === "mean" && isUnreliable(row);
  return { value: row[statistic], se, lower: row[`${statistic}_lower`], upper: row[`${statistic}_upper`], unreliable };
}

export function getAnalysisQuantity(row: AnalysisRow): Quantity {
  const { estimate, se, lower, upper } = row;
  return { value: estimate, se, lower, upper, unreliable: isUnreliable(row) };
}

/** Formats a row's estimate, followed by its counts of failed and missing replications. */
export function formatEstimate(row: SummaryRow, statistic: Statistic = row.statistic, style: NumberStyle = {}): string {
  const isStandardErrorMissing = statistic === "mean" && row.statistic === "median" && row.used > 0;
  const text = `${formatQuantity(getSummaryQuantity(row, statistic), style)}${isStandardErrorMissing ? " (no s.e.)" : ""}`;
  return [text, row.failed > 0 && `${row.failed} failed`, row.missing > 0 && `${row.missing} not run`]
    .filter(Boolean)
    .join("; ");
}

/** Returns a phrase such as "20 to 40 replications". */
export function formatReplicationCount(counts: number[]): string {
  const [minCount, maxCount] = [min(counts), max(counts)];
  return `${minCount === maxCount ? minCount : `${minCount} to ${maxCount}`} replication${maxCount === 1 ? "" : "s"}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Aligns the columns for a terminal. */
export function formatTextTable(lines: readonly (readonly string[])[]): string {
  const widths = lines[0].map((_, i) => lines.reduce((width, line) => Math.max(width, line[i].length), 0));
  return lines
    .map((line) =>
      line
        .map((text, i) => text.padEnd(widths[i]))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
