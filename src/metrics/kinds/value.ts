import type { AnalysisEstimate, AnalysisMetric, EvaluationContext, Metric, Statistic } from "../../model/metric.js";
import { isQuantile } from "../../model/statistic.js";
import { computeFingerprint } from "../../util/canonical.js";
import { chooseStatistic, estimateStatistic, evaluateMetric } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { selectRows } from "../selection.js";

// A statistic of one metric, as a claim bounds it or the report shows it.

export function estimateValue(metric: Metric, statistic: Statistic, context: EvaluationContext): AnalysisEstimate {
  const values = evaluateMetric(metric, context);
  return { estimate: estimateStatistic(values, statistic), note: values.note };
}

/** A mean or a median has the id of `metric`, so that its line of analysis.csv can be joined with summary.csv. */
export function createValue(metric: Metric, requested?: Statistic): AnalysisMetric {
  const { id, columns, measure } = metric;
  const statistic = chooseStatistic([metric], requested);
  return {
    id: isQuantile(statistic) ? computeFingerprint([id, statistic]) : id,
    kind: "value",
    columns,
    measure,
    statistic,
    inputs: [metric],
    sources: [],
    labels: { detail: "" },
    evaluate: (context) => [estimateValue(metric, statistic, context)],
  };
}

/** summary.csv has few quantiles, and no intervals for them, so those that the report shows are lines of analysis.csv. */
export const quantileKind = defineMetricKind({
  keys: {},
  createAnalyses: (_config, metrics, { quantiles }) =>
    quantiles.flatMap(({ measure, where, statistic }) =>
      selectRows(metrics, measure, where).map((metric) => createValue(metric, statistic)),
    ),
});
