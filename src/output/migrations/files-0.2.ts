import { getRowKey } from "../../metrics/selection.js";
import type { AnalysisMetric } from "../../model/metric.js";
import type { Plan } from "../../model/plan.js";
import type { AnalysisRow } from "../../model/result.js";

/** In the analysis.csv of 0.1.0 and 0.2.0 a line has no `row_id`. It gets that of the analysis metric that it describes. */
export function addAnalysisIds(lines: readonly AnalysisRow[], { analyses }: Plan): AnalysisRow[] {
  const getKey = ({ kind, statistic, columns, measure }: AnalysisRow | AnalysisMetric, detail: string): string =>
    JSON.stringify([kind, statistic, detail, getRowKey(columns, measure)]);
  const metricsByKey = Map.groupBy(analyses, (metric) => getKey(metric, metric.labels.detail));
  return lines.map((line) => ({
    ...line,
    row_id: line.row_id || (metricsByKey.get(getKey(line, line.detail))?.[0].id ?? ""),
  }));
}
