import type { Cell, Series } from "../model/cell.js";
import type {
  EvaluationContext,
  MeasureInfo,
  Metric,
  MetricOutcomes,
  MetricTally,
  MetricValues,
  ReplicationFilter,
  ReplicationSelection,
  Statistic,
  Subject,
} from "../model/metric.js";
import type { Plan, PlanContext } from "../model/plan.js";
import { getSeriesCount, PLANNED_COUNTS } from "../model/replication-counts.js";
import type { Outcomes, ReplicationTable } from "../model/replication-table.js";
import { getQuantileProbability, isQuantile } from "../model/statistic.js";
import type { Interval } from "../statistics/bounded.js";
import { type Estimate, estimateMean, estimateMedian, sortObserved } from "../statistics/estimate.js";
import { estimateQuantile } from "../statistics/quantile.js";
import { addSelectionError } from "../statistics/selection.js";
import { applyTruthShifts } from "./truth-shifts.js";

export const ALL_REPLICATIONS: ReplicationFilter = () => true;

export function createEvaluationContext(plan: Plan, table: ReplicationTable, counts = PLANNED_COUNTS): PlanContext {
  const cache = new WeakMap<object, unknown>();
  return {
    plan,
    table,
    counts,
    memoize: <Value>(key: object, compute: () => Value) => cache.getOrInsertComputed(key, compute) as Value,
  };
}

/** The number of replications that `context` gives a series of `cell`. */
export function countSeriesReplications(
  { plan, counts }: EvaluationContext,
  cell: Cell,
  series: Pick<Series, "replications">,
): number {
  return Math.min(plan.replicationLimit, getSeriesCount(counts, cell, series));
}

/** The number of replications that `context` gives a metric. */
export function countReplications(metric: Metric, context: EvaluationContext): number {
  return countSeriesReplications(context, metric.subject.cell, metric);
}

/** The stored values of the first `count` replications of a series, or by default of all its current replications. */
export function readSeries(
  context: EvaluationContext,
  { cell, series }: Pick<Subject, "cell" | "series">,
  count = countSeriesReplications(context, cell, series),
): Outcomes {
  return context.table.getOutcomes({ cell, series, replications: count });
}

/** Values of 0 and 1 count as a proportion once both have occurred. Zeros alone could come from any rare event. */
function inferBounds({ proportion, bounds }: MeasureInfo, values: Float64Array): Interval | undefined {
  const isBinary = (): boolean =>
    values.every((value) => value === 0 || value === 1 || Number.isNaN(value)) &&
    values.includes(0) &&
    values.includes(1);
  return bounds ?? (proportion || isBinary() ? [0, 1] : undefined);
}

/** The few replications of a slice cannot estimate the fraction that fails, and their count is compared anyway. */
function getAllowedFailureFraction({ subject }: Metric, { plan }: EvaluationContext): number {
  return plan.replicationLimit < Infinity ? Math.ceil(subject.allowFailures) : subject.allowFailures;
}

/** Evaluates a metric, by default on all its current replications. With a filter, `missing` and `excluded` are meaningless. */
export function evaluateMetric(
  metric: Metric,
  context: EvaluationContext,
  selection: Partial<ReplicationSelection> = {},
): MetricValues {
  const defaultCount = countReplications(metric, context);
  const { count = defaultCount, filter = ALL_REPLICATIONS } = selection;
  const outcomes = metric.evaluate(context, { count, filter });
  const { values, aggregate, failures, stopped, excluded = 0, awaited = 0 } = outcomes;
  const used = aggregate?.used ?? values.reduce((total, value) => total + +!Number.isNaN(value), 0);
  const failedFraction = failures.length / (stopped ? failures.length + used : count);
  const tally: MetricTally = {
    failures,
    excluded,
    missing: Math.max(awaited, count - used - failures.length - excluded),
    allowed: failures.length === 0 || failedFraction <= getAllowedFailureFraction(metric, context),
    caveats: outcomes.caveats,
    ...outcomes.tally,
  };
  if (filter === ALL_REPLICATIONS && count === defaultCount) context.memoize(metric, () => tally);
  return { ...outcomes, ...tally, used, bounds: inferBounds(metric.info, values) };
}

/** A metric's failed and missing replications. Only these are cached, since the values take much memory. */
export function getTally(metric: Metric, context: EvaluationContext): MetricTally {
  return context.memoize(metric, () => {
    const { failures, excluded, missing, allowed, caveats } = evaluateMetric(metric, context);
    return { failures, excluded, missing, allowed, caveats };
  });
}

export function estimateStatistic(
  { values, bounds, aggregate, truthShifts, getSelectionError }: MetricValues,
  statistic: Statistic,
  sorted: number[] = sortObserved(values),
): Estimate {
  const estimate = isQuantile(statistic)
    ? estimateQuantile(values, getQuantileProbability(statistic), { sorted, bounds })
    : statistic === "median"
      ? estimateMedian(values, { sorted })
      : (aggregate ?? estimateMean(values, { bounds, sorted }));
  const conditional = getSelectionError ? addSelectionError(estimate, getSelectionError(statistic), bounds) : estimate;
  return applyTruthShifts(conditional, { values, truthShifts }, statistic, bounds);
}

/** The statistic for comparing `metrics`. Unless one is requested, one heavy tail makes it the median for all. */
export function chooseStatistic<Requested extends Statistic = never>(
  metrics: readonly { info: Pick<MeasureInfo, "heavyTailed"> }[],
  requested?: Requested,
): NoInfer<Requested> | "mean" | "median" {
  return requested ?? (metrics.some(({ info }) => info.heavyTailed) ? "median" : "mean");
}

/** The failures of `inputs`, in order of replication. A metric of other metrics fails wherever one of them does. */
export function mergeFailures(inputs: readonly Pick<Outcomes, "failures">[]): Outcomes["failures"] {
  return [...new Map(inputs.flatMap(({ failures }) => failures))].sort(([a], [b]) => a - b);
}

/** The outcomes of an aggregate measure whose `estimate` was computed from `inputs`. */
export function createAggregateOutcomes(estimate: Estimate, inputs: readonly MetricValues[]): MetricOutcomes {
  return {
    values: new Float64Array(0),
    aggregate: { ...estimate, used: inputs.reduce((min, { used }) => Math.min(min, used), Infinity) },
    failures: mergeFailures(inputs),
    stopped: inputs.some(({ stopped }) => stopped),
  };
}
