import { z } from "zod";
import type {
  AnalysisEstimate,
  AnalysisMetric,
  EvaluationContext,
  Metric,
  MetricValues,
  ReplicationFilter,
  RowIdentity,
  Statistic,
} from "../../model/metric.js";
import { isQuantile } from "../../model/statistic.js";
import type { Path } from "../../spec/document.js";
import { selectionKeys, type Where, where } from "../../spec/schema/selection-keys.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import { type Estimate, estimateMean, estimateMedian, RELATIVE_ROUNDING_ERROR } from "../../statistics/estimate.js";
import { addSelectionError } from "../../statistics/selection.js";
import { createAnalysisMetric } from "../create.js";
import { chooseStatistic, estimateStatistic, evaluateMetric, getTally } from "../evaluate.js";
import { defineMetricKind, type Quotations } from "../kind.js";
import { pairRows } from "../pairing.js";
import type { MetricSelector, ReferenceValidator } from "../references.js";
import { describeColumns } from "../selection.js";
import { applyTruthShifts } from "../truth-shifts.js";
import { evaluateCompleteCaseAverages } from "./average-evaluation.js";

// The paired difference of two metrics.

export const contrastSides = { of: where, minus: where };

/** The statistic of the differences, over the replications that both sides have. */
function estimatePairedDifference(first: MetricValues, second: MetricValues, statistic: Statistic): Estimate {
  const values = first.values.map((value, j) => value - second.values[j]);
  const keys = new Set([first, second].flatMap(({ truthShifts }) => [...(truthShifts?.keys() ?? [])]));
  const subtractShifts = (key: string): Float64Array => {
    const [minuend, subtrahend] = [first, second].map(({ truthShifts }) => truthShifts?.get(key));
    return values.map((_, j) => (minuend?.[j] ?? 0) - (subtrahend?.[j] ?? 0));
  };
  const truthShifts = new Map(Array.from(keys, (key) => [key, subtractShifts(key)]));
  return applyTruthShifts(summariseDifferences(values, first, second, statistic), { values, truthShifts }, statistic);
}

/** It takes the truths as exact. */
function summariseDifferences(
  differences: Float64Array,
  first: MetricValues,
  second: MetricValues,
  statistic: Statistic,
): Estimate {
  const selectionSe = Math.hypot(...[first, second].map((side) => side.getSelectionError?.(statistic) ?? 0));
  if (statistic === "median") {
    const roundingError = RELATIVE_ROUNDING_ERROR * Math.abs(estimateMedian(first.values).value);
    return addSelectionError(estimateMedian(differences, { roundingError }), selectionSe);
  }
  if (first.bounds && second.bounds && first.bounds.concat(second.bounds).every(Number.isFinite)) {
    const bounds = [first.bounds[0] - second.bounds[1], first.bounds[1] - second.bounds[0]] as const;
    return addSelectionError(estimateMean(differences, { bounds }), selectionSe, bounds);
  }
  // Each side is estimated separately, since the noise of one side can mask the heavy tail of the other.
  const sides = [first, second].map(({ values, bounds }) =>
    estimateMean(
      differences.map((difference, j) => (Number.isNaN(difference) ? difference : values[j])),
      { bounds },
    ),
  );
  return addSelectionError(applyDeltaMethod(estimateMean(differences).value, sides, [1, -1]), selectionSe);
}

/** The difference of the two sides' own estimates. */
function subtractEstimates(sides: readonly MetricValues[], statistic: Statistic): Estimate {
  const estimates = sides.map((side) => estimateStatistic(side, statistic));
  return applyDeltaMethod(estimates[0].value - estimates[1].value, estimates, [1, -1]);
}

/**
 * An aggregate measure has no values to pair, so its replications are paired through their influence values. So are those
 * of a quantile, since a quantile of the differences does not compare the tails of the two sides.
 */
function estimateDifference([first, second]: readonly MetricValues[], statistic: Statistic): Estimate {
  if (first.replicationAverages && second.replicationAverages && first.used === second.used) {
    const [firstAverages, secondAverages] = [first, second].map((side) => ({ ...side, ...side.replicationAverages }));
    const paired = estimatePairedDifference(firstAverages, secondAverages, statistic);
    if (paired.used === first.used) return paired;
  }
  const isAggregate = statistic === "mean" && (first.aggregate || second.aggregate);
  return isAggregate || isQuantile(statistic)
    ? subtractEstimates([first, second], statistic)
    : estimatePairedDifference(first, second, statistic);
}

/** Under `allow_failures`, a mean contrast of metrics that use their own successes is the difference of their means. */
function estimateContrast(pair: readonly Metric[], statistic: Statistic, context: EvaluationContext): AnalysisEstimate {
  const sides = pair.map((metric) => evaluateMetric(metric, context));
  const usesOwnSuccesses =
    statistic === "mean" &&
    pair.some(({ subject }) => subject.allowFailures > 0) &&
    pair.some(({ completeCases }, i) => !completeCases && sides[i].failures.length > 0);
  return {
    estimate: usesOwnSuccesses ? subtractEstimates(sides, statistic) : estimateDifference(sides, statistic),
    note: sides.find(({ note }) => note)?.note,
  };
}

function estimateCompleteCaseContrast(
  pair: readonly Metric[],
  statistic: Statistic,
  context: EvaluationContext,
): Estimate | undefined {
  if (pair.every(({ averaging }) => averaging)) {
    const sides = evaluateCompleteCaseAverages(pair, context);
    return sides && estimateDifference(sides, statistic);
  }
  if (pair.some(({ info }) => info.isRank)) return undefined;
  const failed = new Set(
    pair.flatMap((metric) => getTally(metric, context).failures.map(([replication]) => replication)),
  );
  if (failed.size === 0) return undefined;
  const filter: ReplicationFilter = (replication) => !failed.has(replication);
  return estimateDifference(
    pair.map((metric) => evaluateMetric(metric, context, { filter })),
    statistic,
  );
}

/** The measure and the settings in which a row differs from `other`. */
export function describeSide({ measure, columns }: RowIdentity, other: RowIdentity): string {
  const differing = Object.keys(columns).filter((name) => columns[name] !== other.columns[name]);
  return [measure === other.measure ? "" : measure, describeColumns(columns, differing)].filter(Boolean).join(", ");
}

export function createContrast(pair: readonly Metric[], requested?: Statistic): AnalysisMetric {
  const [first, second] = pair;
  const statistic = chooseStatistic(pair, requested);
  return createAnalysisMetric(
    {},
    {
      kind: "contrast",
      columns: first.columns,
      measure: first.measure,
      statistic,
      inputs: pair,
      labels: { detail: `minus ${describeSide(second, first)}`, minuend: describeSide(first, second) },
      evaluate: (context) => [estimateContrast(pair, statistic, context)],
      estimateCompleteCases: (context) => estimateCompleteCaseContrast(pair, statistic, context),
    },
  );
}

export function validateContrast(
  validator: ReferenceValidator,
  path: Path,
  { measure, where }: MetricSelector,
  { of, minus }: { of: Where; minus: Where },
): void {
  if (
    ![validator.validateWhere([...path, "of"], of), validator.validateWhere([...path, "minus"], minus)].every(Boolean)
  )
    return;
  if (pairRows(validator.metrics, measure, where, of, minus).length === 0)
    validator.document.addError(
      path,
      "no two rows pair up: name under of and minus every column in which the sides differ",
    );
}

export const contrastKind = defineMetricKind({
  keys: {
    contrasts: z
      .array(z.strictObject({ ...selectionKeys, ...contrastSides }))
      .default([])
      .describe("paired differences to report"),
  },
  validate({ contrasts }, validator) {
    for (const [i, contrast] of contrasts.entries())
      if (validator.selectMetrics(["contrasts", i], contrast))
        validateContrast(validator, ["contrasts", i], contrast, contrast);
  },
  createAnalyses({ contrasts }, metrics, quoted) {
    const createAll = (specs: Quotations["contrasts"]): AnalysisMetric[] =>
      specs.flatMap(({ measure, where, of, minus, statistic }) =>
        pairRows(metrics, measure, where, of, minus).map((pair) => createContrast(pair, statistic)),
      );
    // A quoted contrast does not link cells, since editing the report must not change where they stop.
    return [
      ...createAll(contrasts).map((contrast) => ({ ...contrast, stopsTogether: true })),
      ...createAll(quoted.contrasts),
    ];
  },
});
