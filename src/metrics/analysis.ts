import type {
  AnalysisEstimate,
  AnalysisMetric,
  Caveat,
  EvaluationContext,
  Metric,
  Statistic,
} from "../model/metric.js";
import type { AnalysisRow } from "../model/result.js";
import { ALPHA, type IntervalWarning } from "../statistics/estimate.js";
import { getTally } from "./evaluate.js";
import { listSummaryInputs } from "./graph.js";
import { findNullValue } from "./scoring.js";
import { UNRELIABLE_NOTE } from "./unreliable.js";

// Turns analysis metrics into lines of analysis.csv.

/** One estimate of an analysis metric. `id` and `detail` distinguish the solutions of a metric that has several. */
export interface AnalysisResult extends AnalysisEstimate {
  metric: AnalysisMetric;
  id: string;
  detail: string;
}

export function evaluateAnalysis(metric: AnalysisMetric, context: EvaluationContext): AnalysisResult[] {
  const { id, labels } = metric;
  return metric.evaluate(context).map((estimate, i, { length }) => ({
    ...estimate,
    metric,
    id: length > 1 ? `${id}-${i + 1}-${length}` : id,
    detail: length > 1 ? `${labels.detail} (${i + 1} of ${length})` : labels.detail,
  }));
}

const INTERVAL_WARNINGS: Record<IntervalWarning, string> = {
  "no spread": "no spread over replications, so a rare exception would not show",
  "concentrated spread": "a few replications account for nearly all the variance",
  "infinite mean": "the tail is too heavy for a finite mean",
};

/** Failures that the spec allows do not invalidate an interval, which then describes the successful replications. */
function listInputCaveats(inputs: readonly Metric[], statistic: Statistic, context: EvaluationContext): Caveat[] {
  const tallies = inputs.map((input) => getTally(input, context));
  const failed = new Set(tallies.flatMap(({ failures }) => failures.map(([replication]) => replication)));
  const isHeavyTailed = statistic === "mean" && inputs.some(({ info }) => info.heavyTailed);
  const hasExclusions = inputs.some(
    ({ completeCases, subject }, i) =>
      tallies[i].excluded > 0 && !(completeCases?.allowsFailures ?? subject.allowFailures > 0),
  );
  const ownCaveats = new Map(tallies.flatMap(({ caveats = [] }) => caveats.map((caveat) => [caveat.note, caveat])));
  const conditionSets = new Set(inputs.flatMap(({ averaging }) => averaging?.conditionsKey ?? []));
  return [
    ...ownCaveats.values(),
    conditionSets.size > 1 && { note: "the averages are over different conditions", invalidates: false },
    failed.size > 0 && {
      note: `${failed.size} failed replication(s) left out`,
      invalidates: !tallies.every(({ allowed }) => allowed),
    },
    hasExclusions && { note: "other methods' failed replications left out", invalidates: true },
    tallies.some(({ missing }) => missing > 0) && { note: "incomplete", invalidates: true },
    isHeavyTailed && { note: "heavy-tailed: the error of a mean is meaningless", invalidates: true },
  ].filter((caveat) => caveat !== false);
}

/** `isValid` is true if a verdict may rest on the line's interval. Otherwise the line's note gives the reason. */
export function createAnalysisLine(
  { metric, id, detail, estimate, note }: AnalysisResult,
  context: EvaluationContext,
  alpha = ALPHA,
): { line: AnalysisRow; isValid: boolean } {
  const { kind, columns, measure, statistic, labels } = metric;
  const inputs = listSummaryInputs(metric);
  const [lower, upper] = estimate.getInterval(alpha);
  const noIntervalNote = estimate.intervalWarning
    ? INTERVAL_WARNINGS[estimate.intervalWarning]
    : "too few replications for an interval";
  const estimateNote = note ?? (Number.isNaN(lower) && estimate.used > 0 ? noIntervalNote : undefined);
  const caveats = [
    ...(estimateNote ? [{ note: estimateNote, invalidates: true }] : []),
    // An interval allows for a heavy tail, which a standard error does not.
    ...(estimate.unreliable && !Number.isNaN(estimate.value) ? [{ note: UNRELIABLE_NOTE, invalidates: false }] : []),
    ...listInputCaveats(inputs, statistic, context),
  ];
  const line: AnalysisRow = {
    kind,
    claim: "",
    columns,
    measure,
    detail,
    statistic,
    estimate: estimate.value,
    se: estimate.se,
    lower,
    upper,
    confidence: 1 - alpha,
    used: Number.isFinite(estimate.used) ? estimate.used : Number.NaN,
    verdict: "",
    note: caveats.map((caveat) => caveat.note).join("; "),
    conjecture: false,
    requested: !metric.isDefault,
    against: labels.against ?? "",
    minuend: labels.minuend ?? "",
    null_value: findNullValue(inputs, context),
    row_id: id,
  };
  return { line, isValid: !Number.isNaN(lower) && !caveats.some(({ invalidates }) => invalidates) };
}
