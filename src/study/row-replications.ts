import { computeIntervalEnds, INTERVAL_ROLES } from "../metrics/estimators/fits.js";
import { FORMULAS } from "../metrics/estimators/formulas.js";
import type { Fits, OutputRole } from "../model/estimator.js";
import type { Metric, ReplicationFilter, Statistic } from "../model/metric.js";
import type { ReplicationValues, SummaryRow } from "../model/result.js";
import { getSummaryQuantity } from "../report/format.js";
import type { ReplicationData } from "../report/input.js";
import { roundToPrecision } from "../spec/number-formula.js";
import { type Estimate, estimateMean, estimateMedian } from "../statistics/estimate.js";
import { addSelectionError } from "../statistics/selection.js";

// Reads the single replications of a row for the report, from a run's memory or from replications.csv.

export type ReplicationReader = Pick<ReplicationValues, "getValues" | "getFits">;

/** A row of summary.csv, with the source of its replications. */
export interface RowSource {
  metric: Metric;
  summary: SummaryRow;
  reader: ReplicationReader;
  /** Restricts an estimate to some of the replications. */
  filter?: ReplicationFilter;
}

/** The aggregate measures that are functions of one estimator's estimates and standard errors. */
const RECOMPUTED_MEASURES = ["rmse", "empirical_se", "model_se", "model_se_error"] as const;
/** A recomputed estimate is that of the summary if they differ by less than this fraction. */
const MATCH_TOLERANCE = 1e-9;

/** One output in the row's replications, which may be fewer than those that are stored. It is NaN where it is not finite. */
export function readOutput({ metric, summary, reader }: RowSource, role: OutputRole): Float64Array | undefined {
  const stored = reader.getFits(metric)[role];
  const replicationCount = summary.used + summary.failed + summary.missing;
  const values = stored?.subarray(0, replicationCount).map((value) => (Number.isFinite(value) ? value : Number.NaN));
  return values?.some((value) => !Number.isNaN(value)) ? values : undefined;
}

/** A number if the truth is the same in every replication. Undefined if the row has no truth. */
export function readTruth({ metric, summary, reader }: RowSource): ReplicationData["truth"] {
  // The summary.csv of 0.2.0 has no `truth`.
  const constantTruth = metric.subject.truth ?? summary.truth;
  if (!Number.isNaN(constantTruth)) return constantTruth;
  return metric.isCrossFitted ? undefined : reader.getFits(metric).truth;
}

function applyFilter(values: Float64Array, { filter }: RowSource): Float64Array {
  return filter ? values.map((value, j) => (filter(j + 1) ? value : Number.NaN)) : values;
}

function subtractTruth(estimates: Float64Array, truth: NonNullable<ReplicationData["truth"]>): Float64Array {
  return estimates.map((estimate, j) => estimate - (typeof truth === "number" ? truth : truth[j]));
}

export function readReplicationData(source: RowSource): ReplicationData {
  const { metric, summary, reader } = source;
  const values = reader.getValues(metric);
  if (metric.measure === "estimate" && metric.subject.estimator) return { values, truth: readTruth(source) };
  const hasValues = Array.from(values).some((value) => !Number.isNaN(value));
  if (!hasValues || metric.measure !== "coverage" || metric.kind !== "performance") return { values };

  // The summary.csv of 0.2.0 has no `interval`.
  const fits = reader.getFits(metric);
  const { interval } = summary;
  const intervalOutputs =
    interval === "" || interval === "mixed"
      ? fits
      : Object.fromEntries(INTERVAL_ROLES[interval].map((role) => [role, fits[role]]));
  const { lower, upper } = computeIntervalEnds(
    intervalOutputs,
    roundToPrecision(1 - (metric.subject.confidence as number)),
  );
  return { values, intervals: { lower, upper, estimate: fits.estimate, truth: readTruth(source) ?? Number.NaN } };
}

/** Computes one of RECOMPUTED_MEASURES. Undefined for any other measure, or if an output or the truth is lacking. */
export function computeAggregate(source: RowSource, measure: string): Estimate | undefined {
  const name = RECOMPUTED_MEASURES.find((candidate) => candidate === measure);
  if (!name) return undefined;
  const [estimates, truth] = [readOutput(source, "estimate"), readTruth(source)];
  const se = name.startsWith("model_se") ? readOutput(source, "se") : new Float64Array(0);
  if (!estimates || !se || (name === "rmse" && truth === undefined)) return undefined;
  const fits = {
    estimate: applyFilter(subtractTruth(estimates, truth ?? 0), source),
    se: applyFilter(se, source),
  } as Fits;
  const target = { truth: 0, alpha: Number.NaN, nullValue: Number.NaN, reference: new Float64Array(0) };
  return FORMULAS[name](fits, target) as Estimate;
}

function recomputeEstimate(source: RowSource, statistic: Statistic): Estimate | undefined {
  const { metric, reader } = source;
  const { aggregate, proportion, bounds } = metric.info;
  if (aggregate) return metric.kind === "performance" ? computeAggregate(source, metric.measure) : undefined;
  const values = applyFilter(Float64Array.from(reader.getValues(metric)), source);
  if (statistic === "median") return estimateMedian(values);
  return statistic === "mean" ? estimateMean(values, { bounds: proportion ? [0, 1] : bounds }) : undefined;
}

/**
 * Recomputes a row's statistic, to obtain its influence values. Undefined unless it has the summary's value and standard
 * error, which it lacks if they also depend on other rows. With a filter there is no summary to compare with.
 */
export function readEstimate(source: RowSource, statistic: Statistic): Estimate | undefined {
  const { metric, summary } = source;
  const recomputed = recomputeEstimate(source, statistic);
  if (!recomputed || source.filter) return recomputed;
  // The rest of a `best` row's variance is that of its selection.
  const selectionVariance =
    metric.isCrossFitted && statistic === "mean" ? summary.mcse * summary.mcse - recomputed.se * recomputed.se : 0;
  const estimate = addSelectionError(recomputed, Math.sqrt(selectionVariance));
  const tolerance = MATCH_TOLERANCE * (Math.abs(estimate.value) + (estimate.se || 0));
  const hasSameValue = Math.abs(estimate.value - getSummaryQuantity(summary, statistic).value) <= tolerance;
  const hasSameError = statistic === "median" || Math.abs(estimate.se - summary.mcse) <= tolerance;
  return hasSameValue && hasSameError ? estimate : undefined;
}
