import { getColumnValue } from "../../metrics/selection.js";
import type { Metric, Statistic } from "../../model/metric.js";
import type { SummaryRow } from "../../model/result.js";
import { formatEstimate } from "../../report/format.js";
import { formatValue } from "../../report/labels.js";

// The text of a summary row's settings and estimate, which the terminal's tables share.

export type SummarisedMetric = Metric & { summary: SummaryRow };
/** A row, with the statistic to display. */
export type DisplayRow = SummarisedMetric & { statistic: SummaryRow["statistic"] };

const LINE_WIDTH = 100;
const INDENT = "    ";

/** Breaks a line at spaces, to fit the terminal. */
export function wrapLine(line: string): string {
  const breakIndex = line.lastIndexOf(" ", LINE_WIDTH);
  if (line.length <= LINE_WIDTH || breakIndex <= INDENT.length) return line;
  return `${line.slice(0, breakIndex)}\n${wrapLine(INDENT + line.slice(breakIndex + 1))}`;
}

export function exceedsLineWidth(text: string): boolean {
  return text.split("\n").some(({ length }) => length > LINE_WIDTH);
}

/** A summary row has only a mean and a median, so for any other `statistic` it shows its default. */
export function createDisplayRow(row: SummarisedMetric, statistic?: Statistic): DisplayRow {
  return { ...row, statistic: statistic === "mean" || statistic === "median" ? statistic : row.summary.statistic };
}

export function formatSetting(row: SummarisedMetric, name: string): string {
  return formatValue(getColumnValue(row, name) ?? "–");
}

export function measureColumnWidth(rows: SummarisedMetric[], name: string): number {
  return Math.max(name.length, ...rows.map((row) => formatSetting(row, name).length));
}

export function formatRowEstimate({ summary, statistic, info }: DisplayRow): string {
  return formatEstimate(summary, statistic, { style: info.proportion ? "interval" : "standard" });
}

export function getEstimateHeading({ statistic, info }: DisplayRow): string {
  if (statistic === "median") return "median [95% interval]";
  return info.proportion ? "proportion [95% interval]" : "mean (s.e.)";
}

/** Returns a title from the values of `row` in `columns`. */
export function formatTitle(row: SummarisedMetric, columns: string[]): string {
  const parts = columns
    .filter((name) => getColumnValue(row, name) !== undefined)
    .map((name) => (["method", "measure"].includes(name) ? "" : `${name} = `) + formatSetting(row, name));
  return wrapLine(parts.join(", "));
}
