import type { EvaluationContext, Metric, MetricValues, ReplicationFilter } from "../model/metric.js";
import type { Estimate } from "../statistics/estimate.js";
import { BoundedMap } from "../util/memo.js";
import { ALL_REPLICATIONS } from "./evaluate.js";

// Support for metrics that are evaluated together, such as the ranks of the methods in one condition.

/** The rows of a group are adjacent, so few groups need be cached. Each result holds vectors over the replications. */
const CACHED_GROUP_COUNT = 8;
/** The check evaluates a row on each of its blocks of replications in turn. */
const CACHED_FILTER_COUNT = 32;

export interface MetricGroup {
  /** The largest number of replications of any input. */
  readonly maxReplications: number;
  /** Groups with the same key share a cache. Each kind has its own, so that its inputs do not evict it. */
  readonly cacheKey: object;
}

export interface EvaluatedRow {
  values: MetricValues;
  estimate: Estimate;
}

export function createMetricGroup(cacheKey: object, inputs: readonly Metric[]): MetricGroup {
  return { cacheKey, maxReplications: inputs.reduce((max, { replications }) => Math.max(max, replications), 0) };
}

/** False if the row has no estimate, or if failures have left it too few replications for a standard error. */
export function hasValue({ values, estimate }: EvaluatedRow): boolean {
  return !Number.isNaN(estimate.value) && (estimate.used > 1 || values.failures.length + values.excluded === 0);
}

function getFilterKey(filter: ReplicationFilter, count: number): string {
  return filter === ALL_REPLICATIONS ? "" : Array.from({ length: count }, (_, i) => +filter(i + 1)).join("");
}

/** Calls `evaluate`, unless `group` has recently been evaluated on the same replications. */
export function cacheGroupEvaluation<Value>(
  context: EvaluationContext,
  group: MetricGroup,
  filter: ReplicationFilter,
  evaluate: () => Value,
): Value {
  return context
    .memoize(group.cacheKey, () => new BoundedMap<MetricGroup, BoundedMap<string, Value>>(CACHED_GROUP_COUNT))
    .getOrInsertComputed(group, () => new BoundedMap(CACHED_FILTER_COUNT))
    .getOrInsertComputed(getFilterKey(filter, group.maxReplications), evaluate);
}
