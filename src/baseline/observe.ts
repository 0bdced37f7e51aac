import { evaluateAnalysis } from "../metrics/analysis.js";
import { countReplications, estimateStatistic, evaluateMetric } from "../metrics/evaluate.js";
import { isCrossFitted, listSummaryInputs, walkGraph } from "../metrics/graph.js";
import type { AnalysisMetric, EvaluationContext, Metric, ReplicationFilter, Statistic } from "../model/metric.js";
import type { Plan, PlanContext } from "../model/plan.js";
import type { SummaryRow } from "../model/result.js";
import { isQuantile } from "../model/statistic.js";
import { sortObserved } from "../statistics/estimate.js";
import { computeBlockValues } from "./blocks.js";
import { type ActualEntry, type BaselineEntry, getEntryKind, identifyMetric } from "./entry.js";

// The entries of the current run.

export function observeMetric(
  metric: Metric,
  context: EvaluationContext,
  statistic?: Statistic,
  filter?: ReplicationFilter,
): ActualEntry {
  const identity = identifyMetric(metric, statistic);
  const metricValues = evaluateMetric(metric, context, { filter });
  const sorted = sortObserved(metricValues.values);
  const estimate = estimateStatistic(metricValues, identity.statistic, sorted);
  const { value, used } = estimate;
  // The median of discrete values can have no spread, and then the standard error of the mean replaces its own.
  const se = estimate.se || estimateStatistic(metricValues, "mean", sorted).se;
  const quarter = Math.ceil(used / 4);
  const spread: BaselineEntry["spread"] =
    sorted.length > 0 ? [sorted[0], sorted[quarter - 1], sorted[used - quarter], sorted[used - 1]] : undefined;
  const requestedCount = countReplications(metric, context);
  const crossFitted = isCrossFitted(metric);
  return {
    recorded: {
      ...identity,
      value,
      se,
      used,
      replications: used < requestedCount ? requestedCount : undefined,
      spread,
    },
    estimate,
    values: metricValues.aggregate ? undefined : metricValues.values,
    getBlockValues:
      crossFitted || metric.info.isRank ? undefined : (count) => computeBlockValues(metric, context, count),
    crossFitted,
    ranked: metric.info.isRank,
  };
}

export function observeAnalysis(metric: AnalysisMetric, context: EvaluationContext): ActualEntry[] {
  const { statistic, measure, columns } = metric;
  const kind = getEntryKind(metric);
  const crossFitted = walkGraph([metric]).some(isCrossFitted);
  const ranked = listSummaryInputs(metric).some(({ info }) => info.isRank);
  return evaluateAnalysis(metric, context).map(({ id, detail, estimate }) => {
    const { value, se } = estimate;
    const used = Number.isFinite(estimate.used) ? estimate.used : Number.NaN;
    return {
      recorded: { id, kind, statistic, measure, columns, detail, value, se, used },
      estimate,
      crossFitted,
      ranked,
    };
  });
}

/** The plan's analysis metrics, then those that only its claims have. */
export function listAllAnalyses({ analyses, claims }: Plan): AnalysisMetric[] {
  const claimed = claims
    .flatMap(({ parts }) => parts.map(({ metric }) => metric))
    .filter(({ kind, statistic }) => kind !== "value" || isQuantile(statistic));
  return [...new Map([...analyses, ...claimed].map((metric) => [metric.id, metric])).values()];
}

/** The rows of summary.csv, in order, then the analysis metrics. */
export function observeStudy(context: PlanContext): ActualEntry[] {
  return [
    ...context.plan.metrics.map((metric) => observeMetric(metric, context)),
    ...listAllAnalyses(context.plan).flatMap((metric) => observeAnalysis(metric, context)),
  ];
}

/** The mean of each metric of a sliced plan. */
export function observeSlice(context: PlanContext): ActualEntry[] {
  return context.plan.metrics.map((metric) => {
    // The filter also applies to the metric's reference method, which may have more replications.
    const count = countReplications(metric, context);
    return observeMetric(metric, context, "mean", (replication) => replication <= count);
  });
}

/** summary.csv does not have the standard error of a median. */
export function observeSummaryLine(line: SummaryRow, metric?: Metric): ActualEntry {
  const { row_id: id, statistic, measure, columns, used } = line;
  const se = statistic === "mean" ? line.mcse : Number.NaN;
  return {
    recorded: { id, kind: "value", statistic, measure, columns, value: line[statistic], se, used },
    crossFitted: line.chosen !== "" || metric?.isCrossFitted,
    ranked: metric?.info.isRank,
  };
}

/** The entry that a baseline stores. */
export function recordWithBlocks({ recorded, getBlockValues }: ActualEntry): BaselineEntry {
  return { ...recorded, blocks: getBlockValues?.(recorded.replications ?? recorded.used) };
}
