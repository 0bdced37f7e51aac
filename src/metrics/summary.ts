import { quantileSorted } from "simple-statistics";
import type { EvaluationContext, Metric } from "../model/metric.js";
import { EARLY_STOP } from "../model/replication-table.js";
import type { SummaryRow } from "../model/result.js";
import { ALPHA, estimateMean, NO_INTERVAL, sortObserved, type TruthErrors } from "../statistics/estimate.js";
import { computeTruthSe } from "../statistics/independent-error.js";
import { chooseStatistic, countReplications, estimateStatistic, evaluateMetric } from "./evaluate.js";
import { describeScoring } from "./scoring.js";
import { UNRELIABLE_NOTE } from "./unreliable.js";

function describeReplicationLimit(metric: Metric, context: EvaluationContext): string | undefined {
  const { id, stopping } = metric.subject.cell;
  const count = countReplications(metric, context);
  if (stopping?.most !== count) return undefined;
  const goal = stopping.until === "decided" ? "its claims were decided" : "it was precise";
  const isExhausted = context.counts.get(id)?.status === "exhausted";
  return `reached the most replications, ${count}${isExhausted ? `, before ${goal}` : ""}`;
}

function formatTruthSe(errors: TruthErrors): string {
  return String(Number(computeTruthSe(errors).toPrecision(2)));
}

/** The metric's line of summary.csv. */
export function summariseMetric(metric: Metric, context: EvaluationContext): SummaryRow {
  const { heavyTailed, warning, warningAtZero } = metric.info;
  const metricValues = evaluateMetric(metric, context);
  const { values, failures, stopped, used, excluded, missing, choice } = metricValues;
  const sorted = sortObserved(values);
  const mean = estimateStatistic(metricValues, "mean", sorted);
  const median = estimateStatistic(metricValues, "median", sorted);
  const getQuantile = (probability: number): number =>
    sorted.length > 0 ? quantileSorted(sorted, probability) : Number.NaN;
  const incompleteness = stopped ? "stopped" : "incomplete";
  const completeness = missing > 0 ? incompleteness : "complete";
  const [meanLower, meanUpper] = heavyTailed ? NO_INTERVAL : mean.getInterval(ALPHA);
  const [medianLower, medianUpper] = median.getInterval(ALPHA);
  const scoring = describeScoring(metric, context);
  const valuesSe = mean.selectionSe || mean.truthError ? estimateMean(values, { sorted }).se : mean.se;
  const notes = [
    stopped && `stopped early: the first ${EARLY_STOP} replications all failed`,
    completeness === "incomplete" && "incomplete",
    completeness === "complete" && describeReplicationLimit(metric, context),
    heavyTailed && "heavy-tailed: mcse is meaningless, use the median",
    !heavyTailed && mean.unreliable && UNRELIABLE_NOTE,
    mean.value > 0 && warning,
    mean.value === 0 && warningAtZero,
    excluded > 0 && `${excluded} of the failures are other methods'`,
    mean.truthError && `mcse includes ${formatTruthSe(mean.truthError.errors)} from the standard error of the truth`,
    metricValues.note,
    ...(metricValues.caveats ?? []).map(({ note }) => note),
    ...scoring.notes,
    ...(choice?.notes ?? []),
  ];
  return {
    columns: metric.columns,
    measure: metric.measure,
    mean: mean.value,
    mcse: mean.se,
    sd: metricValues.aggregate ? Number.NaN : valuesSe * Math.sqrt(used),
    median: median.value,
    q05: getQuantile(0.05),
    q25: getQuantile(0.25),
    q75: getQuantile(0.75),
    q95: getQuantile(0.95),
    used,
    failed: failures.length + excluded,
    missing,
    mean_lower: meanLower,
    mean_upper: meanUpper,
    median_lower: medianLower,
    median_upper: medianUpper,
    statistic: chooseStatistic([metric]),
    note: notes.filter(Boolean).join("; "),
    completeness,
    row_id: metric.id,
    chosen: choice?.label ?? "",
    at_edge: choice?.atEdge ?? false,
    interval: scoring.interval,
    truth: scoring.truth,
    null_value: scoring.nullValue,
  };
}

export function isIncomplete({ completeness }: SummaryRow): boolean {
  return completeness === "incomplete";
}
