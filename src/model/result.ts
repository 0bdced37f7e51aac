import type { Layer } from "../methods/method.js";
import type { Fits } from "./estimator.js";
import type { Metric, QuantileStatistic, RowIdentity, Scoring, Statistic } from "./metric.js";
import type { ParameterValues } from "./settings.js";
import type { CellTime } from "./timings.js";

/** A line of summary.csv. A value that cannot be computed is NaN. */
export interface SummaryRow {
  columns: ParameterValues;
  measure: string;
  mean: number;
  /** The Monte Carlo standard error of the mean. */
  mcse: number;
  sd: number;
  median: number;
  q05: number;
  q25: number;
  q75: number;
  q95: number;
  used: number;
  failed: number;
  /** Replications that have not been run. */
  missing: number;
  /** 95% intervals. */
  mean_lower: number;
  mean_upper: number;
  median_lower: number;
  median_upper: number;
  /** The statistic to quote: the median if the variance is infinite. */
  statistic: "mean" | "median";
  /** The quantiles that the report shows. They are lines of analysis.csv, and no columns of summary.csv. */
  quantiles?: Partial<Record<QuantileStatistic, AnalysisRow>>;
  note: string;
  /** A `stopped` row lacks replications that will not be run. */
  completeness: "complete" | "incomplete" | "stopped";
  /** A hash of the row's settings and measure, which is the same in every run. */
  row_id: string;
  /** For a `best` row, the value that all the replications choose, and whether it is at an end of the grid. */
  chosen: string;
  at_edge: boolean;
  /** The interval that was scored, if any was. */
  interval: Scoring["interval"];
  /** The truth, if it is the same in every replication. */
  truth: number;
  /** What a power tests, if it is computed from intervals. */
  null_value: number;
}

export type Verdict = "held" | "contradicted" | "undecided";

/** A line of analysis.csv. A `claim` line has the verdict on the whole claim, and the lines of its parts follow it. */
export interface AnalysisRow {
  /** `claim`, `value`, `slope`, `contrast`, `crossing` or `importance`. */
  kind: string;
  /** The claim's `says`, on its own line and on those of its parts. */
  claim: string;
  columns: ParameterValues;
  measure: string;
  detail: string;
  statistic: Statistic | "";
  estimate: number;
  se: number;
  lower: number;
  upper: number;
  confidence: number;
  used: number;
  verdict: Verdict | "";
  note: string;
  /** True for a claim that cannot fail a run, and for its parts. */
  conjecture: boolean;
  /** False only for the default slope of a curve. */
  requested: boolean;
  /** For a slope, or a crossing of slopes, its formula in n. */
  against: string;
  /** For a contrast, the settings that distinguish the first side. `detail` has those of the second. */
  minuend: string;
  /** The null value of the underlying powers, if they are computed from intervals and share one. */
  null_value?: number;
  /** The id of the estimated quantity, which is the same in every run. Empty on a `claim` line. */
  row_id: string;
}

/** The replications of one metric that failed for one cause. */
export interface FailedReplications {
  columns: ParameterValues;
  measure: string;
  cellId: string;
  cause: string;
  replications: number[];
  /** True if the metric's failures are within `allow_failures`. */
  allowed: boolean;
  /** Returns the command that repeats the first of the replications. */
  replay(specFile: string): string;
}

/** The replications of one cell that gave one warning. */
export interface WarnedReplications {
  columns: ParameterValues;
  cause: string;
  replications: number[];
  /** Returns the command that repeats the first of the replications. */
  replay(specFile: string): string;
}

/** One block of replications.csv. Replication j is at index j − 1, and is NaN if it is missing or has failed. */
export interface ReplicationColumn extends RowIdentity {
  values: Float64Array;
  failed: ReadonlySet<number>;
}

/** The values of single replications. They are computed on demand, since together they take much memory. */
export interface ReplicationValues {
  getValues(metric: Metric): ArrayLike<number>;
  /** The outputs of the metric's estimator, under their standard names. */
  getFits(metric: Metric): Partial<Fits>;
  listColumns(): Iterable<ReplicationColumn>;
}

/** What evaluateStudy computes from a plan and its replications. */
export interface Evaluation {
  summary: SummaryRow[];
  analysis: AnalysisRow[];
  failures: FailedReplications[];
  warnings: WarnedReplications[];
  /** One entry for each cell. Times differ between otherwise identical runs. */
  times: CellTime[];
  complete: boolean;
  /** True if the run is complete, every failure is allowed, and no claim is contradicted. */
  ok: boolean;
  /** The layers of each requested fit plot, by cell id. */
  fitPlots: Map<string, Layer[]>;
  /** The versions of the interpreters and packages that computed the values. */
  software: Record<string, string>;
  replications: ReplicationValues;
}

/** What a run returns: its evaluation, without the parts that only the result files need. */
export interface StudyResult extends Omit<Evaluation, "fitPlots" | "software" | "replications"> {
  name: string;
  /** The directory of the output files. */
  directory: string;
  /** The number of values that this call computed. The others were in the store. */
  computed: number;
}
