import type { Estimator } from "../model/estimator.js";
import type { EvaluationContext, Metric, Scoring } from "../model/metric.js";
import { getReturnedOutputs } from "./estimators/returned-outputs.js";
import { countReplications } from "./evaluate.js";
import { isMetric } from "./graph.js";

const NO_SCORING: Scoring = { interval: "", nullValue: Number.NaN, truth: Number.NaN, notes: [] };

export function describeScoring(metric: Metric, context: EvaluationContext): Scoring {
  if (!metric.subject.estimator) return NO_SCORING;
  if (metric.describeScoring) return metric.describeScoring(context, metric);
  return mergeScorings(metric.inputs.filter(isMetric), context);
}

export function mergeScorings(metrics: readonly Metric[], context: EvaluationContext): Scoring {
  const parts = metrics.map((metric) => describeScoring(metric, context));
  const intervals = new Set(parts.map(({ interval }) => interval).filter(Boolean));
  const truths = new Set(parts.map(({ truth }) => truth));
  return {
    interval: intervals.size > 1 ? "mixed" : ([...intervals][0] ?? ""),
    nullValue: parts.map(({ nullValue }) => nullValue).find(Number.isFinite) ?? Number.NaN,
    truth: truths.size === 1 ? parts[0].truth : Number.NaN,
    notes: [...new Set(parts.flatMap(({ notes }) => notes))],
  };
}

/** The scoring of an estimator's metric that scores no interval: only its truth. */
export function describeTruth(context: EvaluationContext, metric: Metric): Scoring {
  const { estimator, truth } = metric.subject;
  const outputs = getReturnedOutputs(estimator as Estimator, context);
  const [minTruth = Number.NaN, maxTruth] = outputs.findTruthRange(countReplications(metric, context)) ?? [];
  return { ...NO_SCORING, truth: truth ?? (minTruth === maxTruth ? minTruth : Number.NaN) };
}

/** The null value that the powers among `metrics` share. NaN if there is none, or if they differ. */
export function findNullValue(metrics: readonly Metric[], context: EvaluationContext): number {
  const nullValues = new Set(
    metrics.map((metric) => describeScoring(metric, context).nullValue).filter(Number.isFinite),
  );
  return nullValues.size === 1 ? [...nullValues][0] : Number.NaN;
}
