import type { Plan } from "../model/plan.js";
import type { AnalysisRow, SummaryRow } from "../model/result.js";
import { describeStatisticName, isQuantile } from "../model/statistic.js";

/** Returns `summary` with the quantiles that the report shows, which are lines of `analysis`. */
export function attachQuantiles(
  { analyses }: Plan,
  { summary, analysis }: { summary: SummaryRow[]; analysis: readonly AnalysisRow[] },
  warn: (message: string) => void,
): SummaryRow[] {
  const linesById = new Map(analysis.filter(({ verdict }) => verdict === "").map((line) => [line.row_id, line]));
  const quantilesByRow = new Map<string, NonNullable<SummaryRow["quantiles"]>>();
  const missing = new Set<string>();
  for (const { id, kind, statistic, measure, inputs } of analyses) {
    if (kind !== "value" || !isQuantile(statistic)) continue;
    const line = linesById.get(id);
    if (line) quantilesByRow.getOrInsertComputed(inputs[0].id, () => ({}))[statistic] = line;
    else missing.add(`the ${describeStatisticName(statistic)} of ${measure}`);
  }
  for (const quantity of missing) warn(`${quantity} is not in analysis.csv. Run the study again`);
  return summary.map((row) =>
    quantilesByRow.has(row.row_id) ? { ...row, quantiles: quantilesByRow.get(row.row_id) } : row,
  );
}
