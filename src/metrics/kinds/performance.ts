import { z } from "zod";
import type { Estimator, Fits, OutputRole } from "../../model/estimator.js";
import type {
  EvaluationContext,
  MeasureInfo,
  Metric,
  MetricOutcomes,
  ReplicationFilter,
  ReplicationSelection,
  Scoring,
  Source,
} from "../../model/metric.js";
import { roundToPrecision } from "../../spec/number-formula.js";
import { where } from "../../spec/schema/selection-keys.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import type { Estimate } from "../../statistics/estimate.js";
import { BoundedMap } from "../../util/memo.js";
import { createSourceMetric } from "../create.js";
import { chooseIntervalKind, computePValues } from "../estimators/fits.js";
import { estimateRelativeBias, FORMULAS } from "../estimators/formulas.js";
import { listRequiredRoles, scoresInterval } from "../estimators/output-requirements.js";
import {
  isPerformanceName,
  isRate,
  PERFORMANCE_MEASURES,
  type ScoredMeasureName,
} from "../estimators/performance-measures.js";
import { getReturnedOutputs, type ReturnedOutputs } from "../estimators/returned-outputs.js";
import { addFailures, type OutputSample, readOutputSample } from "../estimators/sample.js";
import { computeTruthShifts } from "../estimators/truth-sensitivity.js";
import { countReplications, countSeriesReplications, readSeries } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { describeTruth } from "../scoring.js";
import { applyTruthShifts } from "../truth-shifts.js";

// The performance measures of an estimator, such as bias and coverage.

interface PerformanceParameters {
  name: ScoredMeasureName;
  estimator: Estimator;
  /** The value of the spec's `truth` formula. */
  truth?: number;
  /** 1 − confidence. */
  alpha: number;
  nullValue: number;
  referenceNullValue?: number;
  allowFailures: number;
  /** The fits of the reference method, or of the null condition. */
  reference?: Estimator;
}

interface ScoredFits extends Omit<OutputSample, "values"> {
  /** If `isCentred`, each fit's own truth has been subtracted from its estimate and its limits. */
  fits: Fits;
  isCentred: boolean;
  /** The truth that the fits returned, on the scale of `fits`. */
  truth?: number;
}

function readFits(
  estimator: Estimator,
  measure: ScoredMeasureName,
  context: EvaluationContext,
  selection: ReplicationSelection,
): ScoredFits {
  const outputs = getReturnedOutputs(estimator, context);
  const columns = outputs.getMeasureColumns(measure);
  const { values, ...sample } = readOutputSample(estimator, columns, context, selection);
  const fits = Object.fromEntries(columns.map(({ role }, k) => [role, values[k]])) as Fits;
  const [minTruth, maxTruth] = (fits.truth && outputs.findTruthRange(selection.count)) ?? [];
  if (minTruth === maxTruth) return { ...sample, fits, isCentred: false, truth: minTruth };
  for (const role of ["estimate", "lower", "upper"] as const)
    if (fits[role]) fits[role] = fits[role].map((value, i) => value - fits.truth[i]);
  return { ...sample, fits, isCentred: true, truth: 0 };
}

/** The reference method's estimates. If the truth varies, both methods must return it, so that both are centred. */
function readReferenceEstimates(
  { name, estimator, reference }: PerformanceParameters,
  { isCentred }: ScoredFits,
  context: EvaluationContext,
  filter: ReplicationFilter,
): Float64Array {
  if (!reference) return new Float64Array(0);
  const count = countSeriesReplications(context, reference.cell, reference.series);
  const scored = readFits(reference, name, context, { count, filter });
  for (const side of isCentred || scored.isCentred ? [estimator, reference] : []) {
    const outputs = getReturnedOutputs(side, context);
    outputs.requireTruth(name, [outputs.getRoleColumn("estimate")]);
  }
  return scored.fits.estimate;
}

/** The critical value comes from the null condition, so that row's failures and missing replications affect this one. */
function evaluateSizeAdjustedPower(
  {
    name,
    estimator,
    reference,
    alpha,
    nullValue,
    referenceNullValue = nullValue,
    allowFailures,
  }: PerformanceParameters,
  context: EvaluationContext,
  selection: ReplicationSelection,
): MetricOutcomes {
  const nullEstimator = reference as Estimator;
  const count = countSeriesReplications(context, nullEstimator.cell, nullEstimator.series);
  const { fits, failures, stopped, used } = readFits(estimator, name, context, selection);
  const nullSample = readFits(nullEstimator, name, context, { count, filter: selection.filter });
  const estimate = FORMULAS[name](fits, {
    truth: Number.NaN,
    alpha,
    nullValue,
    reference: computePValues(nullSample.fits, referenceNullValue),
  });
  const { values: completed, failures: failedFits } = readSeries(context, nullEstimator, count);
  const missingCount = count - failedFits.length - completed.filter((value) => !Number.isNaN(value)).length;
  const failedCount = nullEstimator === estimator ? 0 : nullSample.failures.length;
  const note = `${failedCount} failed replication(s) of the null condition left out`;
  return {
    values: new Float64Array(0),
    aggregate: { ...(estimate as Estimate), used },
    failures,
    stopped,
    awaited: nullSample.stopped ? 0 : missingCount,
    caveats: failedCount > 0 ? [{ note, invalidates: failedCount > allowFailures * count }] : [],
  };
}

function evaluatePerformance(
  parameters: PerformanceParameters,
  context: EvaluationContext,
  selection: ReplicationSelection,
): MetricOutcomes {
  const { name, estimator, alpha, nullValue } = parameters;
  if (name === "size_adjusted_power") return evaluateSizeAdjustedPower(parameters, context, selection);
  const scored = readFits(estimator, name, context, selection);
  const { fits, isCentred, failures, stopped, used } = scored;
  const truth = scored.truth ?? parameters.truth ?? Number.NaN;
  const toOutcomes = (aggregate: Estimate | undefined): MetricOutcomes => ({
    values: new Float64Array(0),
    aggregate: { ...(aggregate ?? applyDeltaMethod(Number.NaN, [], [])), used },
    failures,
    stopped,
    note: aggregate ? undefined : `it is not defined where the ${isCentred ? "mean truth may be" : "truth is"} 0`,
  });
  if (name === "relative_bias" && truth === 0)
    return toOutcomes(isCentred ? estimateRelativeBias(fits.estimate, fits.truth) : undefined);

  const reference = readReferenceEstimates(parameters, scored, context, selection.filter);
  const values = FORMULAS[name](fits, { truth, alpha, nullValue, reference });
  const truthError = fits.truth && getReturnedOutputs(estimator, context).findTruthError(selection.count);
  const truthShifts = truthError && computeTruthShifts(name, fits, { truth, alpha }, truthError);
  if (!(values instanceof Float64Array))
    return toOutcomes(applyTruthShifts(values, { values: fits.estimate, truthShifts }, "mean", [0, Infinity]));
  const overflows = new Map<number, string>();
  for (let i = 0; i < values.length; i++) {
    if (Math.abs(values[i]) !== Infinity) continue;
    overflows.set(i, `${name} is ${values[i]}`);
    values[i] = Number.NaN;
  }
  return { values, truthShifts, failures: addFailures(failures, overflows), stopped };
}

/** `model_se_error` uses the fits with both outputs, so it differs from the ratio of two rows that use different fits. */
function describeCompleteCases(outputs: ReturnedOutputs, metric: Metric, context: EvaluationContext): string[] {
  const { values: completed } = readSeries(context, metric.subject, countReplications(metric, context));
  const countInvalid = (measure: ScoredMeasureName): number =>
    outputs.findInvalidFits(outputs.getMeasureColumns(measure), completed).size;
  const isRatioOfRows =
    Math.min(countInvalid("model_se"), countInvalid("empirical_se")) === countInvalid("model_se_error");
  return isRatioOfRows || metric.completeCases
    ? []
    : ["both SEs are of the replications that have both an estimate and an se"];
}

function describePerformanceScoring(
  { name, estimator, nullValue }: PerformanceParameters,
  context: EvaluationContext,
  metric: Metric,
): Scoring {
  const outputs = getReturnedOutputs(estimator, context);
  const scoring = describeTruth(context, metric);
  const roles = listRequiredRoles(name, outputs.roles, estimator.schema.hasTruthFormula);
  const notes = outputs.describeChoices(roles);
  if (name === "model_se_error" && outputs.roles.has("se"))
    notes.push(...describeCompleteCases(outputs, metric, context));
  const isAvailable = (role: OutputRole): boolean =>
    outputs.roles.has(role) || (role === "truth" && estimator.truthSource !== undefined);
  if (name === "size_adjusted_power" && !outputs.roles.has("p") && outputs.roles.has("se"))
    notes.push(`p is that of the two-sided ${outputs.roles.has("df") ? "t" : "normal"} test of ${nullValue}`);
  const isScored = scoresInterval(name, outputs.roles) && roles.every(isAvailable);
  if (!isScored) return { ...scoring, notes };
  const interval = chooseIntervalKind(outputs.roles);
  return { ...scoring, interval, nullValue: name === "power" ? nullValue : Number.NaN, notes };
}

function createMeasureInfo(name: ScoredMeasureName, confidence: number): MeasureInfo {
  const { label, description, aggregate, proportion, signed, ideal: target } = PERFORMANCE_MEASURES[name];
  const ideal = target === "confidence" ? confidence : target;
  const lines = Number.isFinite(ideal)
    ? [{ label: target === "confidence" ? "nominal" : "", value: ideal as number }]
    : [];
  return {
    label,
    description,
    aggregate,
    proportion,
    signed,
    ideal,
    isPerformanceMeasure: true,
    getReferenceLines: () => lines,
  };
}

/** The rows of a measure share one object, since a study may have hundreds of thousands. */
const measureInfos = new BoundedMap<string, MeasureInfo>(256);

function getMeasureInfo(name: ScoredMeasureName, confidence: number): MeasureInfo {
  return measureInfos.getOrInsertComputed(`${name} ${confidence}`, () => createMeasureInfo(name, confidence));
}

export const DEFAULT_CONFIDENCE = 0.95;

const formula = z.union([z.number(), z.string()]);

export const performanceKind = defineMetricKind({
  keys: {
    truth: z
      .union([formula, z.record(z.string(), formula).refine((map) => Object.keys(map).length > 0)])
      .optional()
      .describe(
        "what the estimates are of: a formula in the data settings, the params and n, a map of them by estimand, FILE#FUNCTION, or generated",
      ),
    confidence: z
      .array(z.number().gt(0).lt(1))
      .min(1)
      .default([DEFAULT_CONFIDENCE])
      .describe("of the estimators' intervals and tests. A list makes it a column"),
    reference: z.union([z.string(), where]).optional().describe("the method that precision_gain compares with"),
    null_condition: where
      .refine((condition) => Object.keys(condition).length > 0, "it must name a column, as in { effect: 0 }")
      .optional()
      .describe("the condition in which size_adjusted_power finds its critical value"),
  },
  createListedMetric(request) {
    const { measure, subject, nullValue, reference, referenceNullValue } = request;
    const { cell, estimator, truth, confidence, allowFailures } = subject;
    if (!estimator || confidence === undefined || !isPerformanceName(measure) || isRate(measure)) return undefined;
    const name = measure as ScoredMeasureName;
    const parameters = {
      name,
      estimator,
      truth,
      alpha: roundToPrecision(1 - confidence),
      nullValue,
      referenceNullValue,
      allowFailures,
      reference,
    };
    const sources: Source[] = [{ cell, outputUse: { estimator, kind: "performance", name } }];
    if (reference) sources.push({ cell: reference.cell, outputUse: { estimator: reference, kind: "reference", name } });
    return createSourceMetric(request, {
      kind: "performance",
      info: getMeasureInfo(name, confidence),
      sources,
      evaluate: (context, selection) => evaluatePerformance(parameters, context, selection),
      describeScoring: (context, metric) => describePerformanceScoring(parameters, context, metric),
    });
  },
});
