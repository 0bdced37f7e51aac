import type { ReferenceLine } from "../methods/method.js";
import type { ReplicationAverages } from "../statistics/average.js";
import type { Interval } from "../statistics/bounded.js";
import type { Estimate } from "../statistics/estimate.js";
import type { Cell, Series } from "./cell.js";
import type { Estimator, OutputUse, OutputUses } from "./estimator.js";
import type { ReplicationCounts } from "./replication-counts.js";
import type { Outcomes, ReplicationTable } from "./replication-table.js";
import type { ParameterValues } from "./settings.js";

// The nodes of a study's metric graph. They are immutable: all run state is in the EvaluationContext.

/** What summarises a row's replications, as the result files show it. statistic.ts has its functions. */
export type Statistic = "mean" | "median" | QuantileStatistic;
export type QuantileStatistic = `quantile ${number}`;

/** The identity of a line of a result file. */
export interface RowIdentity {
  readonly columns: ParameterValues;
  readonly measure: string;
}

/** A cell whose stored values a node reads directly. */
export interface Source {
  readonly cell: Cell;
  readonly outputUse?: OutputUse;
}

export interface GraphNode {
  /** Derived from the node's parameters and inputs. It does not depend on the seed or on any label. */
  readonly id: string;
  readonly kind: string;
  /** Every node that this one evaluates. */
  readonly inputs: readonly GraphNode[];
  readonly sources: readonly Source[];
}

/** The properties of a measure that are known before any replication has run. */
export interface MeasureInfo {
  readonly label: string;
  readonly description?: string;
  /** The optimal value, if it is not the smallest. */
  readonly ideal?: number;
  /** True if the measure is a function of all the replications, so that a single replication has no value. */
  readonly aggregate?: boolean;
  /** True if derived formulas read the measure's estimate, not the value of each replication. `aggregate` implies it. */
  readonly isPerformanceMeasure?: boolean;
  readonly proportion?: boolean;
  readonly bounds?: Interval;
  /** True if values can be negative. Slopes and axes are then linear by default. */
  readonly signed?: boolean;
  /** True for a derived measure whose formula does not determine its sign. `signed` is then false. */
  readonly signUnknown?: boolean;
  /** True if the variance is infinite. The default statistic is then the median. */
  readonly heavyTailed?: boolean;
  /** True for a rank, and for an average of ranks. */
  readonly isRank?: boolean;
  /** Reported if the mean is positive. */
  readonly warning?: string;
  /** Reported if the mean is 0. */
  readonly warningAtZero?: string;
  getReferenceLines?(): ReferenceLine[];
}

/** The fits that a metric describes. A metric of other metrics inherits the subject of its first input. */
export interface Subject {
  readonly cell: Cell;
  readonly series: Series;
  readonly estimator?: Estimator;
  /** The value of the spec's `truth` formula. */
  readonly truth?: number;
  /** The confidence level at which an estimator's intervals and tests are scored. */
  readonly confidence?: number;
  /** The largest fraction of the metric's replications that may fail. */
  readonly allowFailures: number;
}

/** A row of summary.csv. Its `id` is the row's `row_id`. */
export interface Metric extends GraphNode, RowIdentity {
  readonly info: MeasureInfo;
  readonly subject: Subject;
  /** The requested number of replications. Under a stopping rule, the rule's `most`. */
  readonly replications: number;
  /** The input that restricts this metric to complete cases, if there is one. */
  readonly completeCases?: CompleteCaseGroup;
  /** True if the metric selects among its inputs by cross-fitting, so that its replications are not independent. */
  readonly isCrossFitted?: boolean;
  /** True if the metric compares or combines rows of several cells. Its failures and outputs are listed under those rows. */
  readonly spansCells?: boolean;
  /** Set if the metric is an average over conditions or indices. */
  readonly averaging?: Averaging;
  /** Call it through evaluateMetric. */
  evaluate(context: EvaluationContext, selection: ReplicationSelection): MetricOutcomes;
  /** By default, the scorings of the inputs are merged. */
  describeScoring?(context: EvaluationContext, metric: Metric): Scoring;
}

export interface Averaging {
  /** The columns that have the value `average`. */
  readonly columns: readonly string[];
  /** The averaged rows, keyed by their values in the averaged columns that the methods share. */
  readonly rowsByCondition: ReadonlyMap<string, readonly Metric[]>;
  /** A hash of the keys of `rowsByCondition`. */
  readonly conditionsKey: string;
}

/** The cells of all the methods at one data setting and n. */
export interface CompleteCaseGroup extends GraphNode {
  readonly estimators: readonly Estimator[];
  /** True if the entry of any of the cells allows failures. */
  readonly allowsFailures: boolean;
}

/** A function of the estimates of metrics, such as a slope. It is reported in analysis.csv. */
export interface AnalysisMetric extends GraphNode, RowIdentity {
  readonly statistic: Statistic;
  readonly inputs: readonly (Metric | AnalysisMetric)[];
  /** Text for readers. It does not identify the metric. */
  readonly labels: { detail: string; against?: string; minuend?: string; scales?: string };
  /** True for a metric that every study gets, and that the spec did not request. */
  readonly isDefault?: boolean;
  /** True if the cells of the inputs must stop at the same checkpoint. */
  readonly stopsTogether?: boolean;
  /** Returns at least one estimate. An equation with several solutions has one for each. */
  evaluate(context: EvaluationContext): AnalysisEstimate[];
  /** The estimate from the replications in which no input failed. Undefined if there are no failures. */
  estimateCompleteCases?(context: EvaluationContext): Estimate | undefined;
}

export interface AnalysisEstimate {
  estimate: Estimate;
  /** The reason why the estimate is undefined. */
  note?: string;
}

/** Returns true if the replication with this 1-based number is selected. */
export type ReplicationFilter = (replication: number) => boolean;

/** Those of replications 1 to `count` that pass `filter`. */
export interface ReplicationSelection {
  count: number;
  filter: ReplicationFilter;
}

/** The `TruthErrors` of each replication's value. */
export type TruthShifts = ReadonlyMap<string, Float64Array>;

/** A note on an estimate, which summary.csv and analysis.csv show. */
export interface Caveat {
  note: string;
  /** True if no verdict may rest on the interval. */
  invalidates: boolean;
}

/** What a kind of metric computes. `values` is NaN in a replication that is not selected. */
export interface MetricOutcomes extends Outcomes {
  /** The estimate of an aggregate measure. `values` is then empty. */
  aggregate?: Estimate;
  /** Set if `values` depend on a truth that has a standard error. An `aggregate` carries that error itself. */
  truthShifts?: TruthShifts;
  /** Set if `aggregate` is the mean of one value in each replication. Contrasts are then paired through these. */
  replicationAverages?: ReplicationAverages;
  /** Replaces the counts that follow from `failures`, for a metric whose inputs use different replications. */
  tally?: Pick<MetricTally, "missing" | "allowed">;
  caveats?: readonly Caveat[];
  /** The number of replications that are omitted only because another method failed in them. */
  excluded?: number;
  /** The number of replications that an input still lacks, and that could change this metric. */
  awaited?: number;
  /** The reason why the estimate is undefined. */
  note?: string;
  /** For a cross-fitted metric: the candidate that all the replications select, and notes on the selection. */
  choice?: { label: string; atEdge: boolean; notes: string[] };
  /** For a cross-fitted metric: the standard error that the selection adds to a statistic, in quadrature. */
  getSelectionError?(statistic: Statistic): number;
}

/** The replications for which a metric has no value. */
export interface MetricTally extends Pick<MetricOutcomes, "failures" | "caveats"> {
  excluded: number;
  /** The number of replications that have not been run. */
  missing: number;
  /** True if the metric's own failures are within `allow_failures`. */
  allowed: boolean;
}

export interface MetricValues extends Omit<MetricOutcomes, "excluded">, MetricTally {
  used: number;
  /** The range of the values, if it is known. */
  bounds?: Interval;
}

/** What a metric was scored from and against. A number that does not apply is NaN. */
export interface Scoring {
  /** `mixed` if the inputs score different intervals. Empty if the metric scores none. */
  interval: "returned" | "t" | "normal" | "mixed" | "";
  /** The null value of a power that is computed from intervals. */
  nullValue: number;
  /** The truth, if it is the same in every replication. */
  truth: number;
  notes: string[];
}

/** The part of a plan that every metric may read. */
export interface EvaluationSettings {
  readonly outputUses: ReadonlyMap<Estimator, OutputUses>;
  /** No metric reads more replications than this. It is finite only in the slice of `plim check --quick`. */
  readonly replicationLimit: number;
}

/** A plan with its run state. The table must not change while the context is in use. */
export interface EvaluationContext {
  readonly plan: EvaluationSettings;
  readonly table: ReplicationTable;
  readonly counts: ReplicationCounts;
  /** Calls `compute` only the first time that this context sees `key`. */
  memoize<Value>(key: object, compute: () => Value): Value;
}
