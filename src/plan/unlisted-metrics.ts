import { PERFORMANCE_MEASURES } from "../metrics/estimators/performance-measures.js";
import { getColumnsKey } from "../metrics/selection.js";
import { omitColumn } from "../metrics/settings.js";
import { isOutputRole } from "../model/estimator.js";
import type { MeasureInfo, Metric } from "../model/metric.js";
import type { ParameterValues } from "../model/settings.js";
import { DISTRIBUTION_KINDS, getFigureMeasures } from "../spec/figure-options.js";
import type { FigureSpec } from "../spec/schema/report-keys.js";

// Some figures show an estimator's outputs, or its RMSE, even if `measures` does not list them. Such a row is computed
// for the figure alone, and is never evaluated as part of the plan.

const OUTPUT_INFO: Record<string, MeasureInfo> = {
  estimate: { label: "Estimate", signed: true },
  se: { label: "Standard error" },
  p: { label: "p-value", bounds: [0, 1] },
};

/** The measures of a figure that need not be listed. */
export function listUnlistedMeasures(figure: FigureSpec): string[] {
  const measures = getFigureMeasures(figure) ?? [];
  if (figure.kind === "comparison") return measures.filter((measure) => measure === "rmse");
  return DISTRIBUTION_KINDS.includes(figure.kind) ? measures.filter(isOutputRole) : [];
}

/** The outputs depend neither on the confidence level nor on the other methods' failures. */
function getEstimatorColumns({ columns, subject }: Metric): ParameterValues {
  const ownColumns = "confidence" in subject.cell.columns ? columns : omitColumn(columns, "confidence");
  return "successes" in ownColumns ? { ...ownColumns, successes: "own" } : ownColumns;
}

/** A row of `measure`, with the metric whose estimator it describes. */
export interface UnlistedMetric extends Metric {
  readonly sibling: Metric;
}

/** Returns a row of `measure` for each estimator that has none. */
export function createUnlistedMetrics(metrics: readonly Metric[], measure: string): UnlistedMetric[] {
  const { label, aggregate } = PERFORMANCE_MEASURES.rmse;
  const info = measure === "rmse" ? { label, aggregate } : (OUTPUT_INFO[measure] ?? { label: measure, signed: true });
  const estimatorMetrics = metrics.filter(({ kind }) => kind === "performance" || kind === "output");
  const groups = Map.groupBy(estimatorMetrics, (metric) => getColumnsKey(getEstimatorColumns(metric)));
  return [...groups.values()]
    .filter((group) => group.every((metric) => metric.measure !== measure))
    .map(([sibling]) => ({ ...sibling, sibling, measure, info, columns: getEstimatorColumns(sibling) }));
}
