import type { Layer, ReferenceLine } from "../methods/method.js";
import { chooseStatistic } from "../metrics/evaluate.js";
import type { Cell } from "../model/cell.js";
import type { ReplicationFilter, Statistic } from "../model/metric.js";
import type { AnalysisRow, SummaryRow } from "../model/result.js";
import type { ParameterValues } from "../model/settings.js";
import type { FailureLine, WarningLine } from "../output/files.js";
import type { Manifest } from "../output/manifest.js";
import type { FigureSpec, NumberSpec, TableSpec } from "../spec/schema/report-keys.js";
import type { Estimate } from "../statistics/estimate.js";

// The report's only input, from which every figure, table, number and page is made.
// No other file of report/ imports from the analysis.

export { INTERACTIONS } from "../metrics/kinds/importance.js";
export { isIncomplete } from "../metrics/summary.js";
export { isUnreliable, UNRELIABLE, UNRELIABLE_NOTE, UNRELIABLE_REASON } from "../metrics/unreliable.js";
export type { AnalysisRow, SummaryRow };

/** One line of summary.csv, with the properties of its measure. */
export interface ReportRow {
  measure: string;
  columns: ParameterValues;
  summary: SummaryRow;
  cell: Pick<Cell, "id" | "columns" | "fixedColumns">;
  label: string;
  description?: string;
  proportion: boolean;
  bounds?: readonly [number, number];
  signed: boolean;
  heavyTailed: boolean;
  /** The measure's warnings for a positive mean, and for a mean of 0. */
  warning?: string;
  warningAtZero?: string;
  /** Empty if no figure selects the row. */
  referenceLines: ReferenceLine[];
  /** True for a performance measure such as bias or RMSE, which is reported as an estimate and not as a mean. */
  isPerformanceMeasure: boolean;
  /** True if `best` selects the row from several candidates. */
  isBest: boolean;
  /** The seconds of one unshared fit, or NaN if none was timed. A `best` row has those of its selected candidate. */
  seconds: number;
  /** The value nearest to which the measure is best. It is −∞ if the smallest is best. */
  ideal: number;
  /** True if the row is an average over conditions, or a rank. */
  isAverage: boolean;
  isRank: boolean;
  /** For a `best` row, what it was selected from. */
  choice?: Choice;
  /** The two functions are present if a figure needs the replications, and they are available. */
  getReplications?(): ReplicationData;
  /** The row's statistic with its influence values. Undefined if the stored replications do not determine them. */
  getEstimate?(statistic: Statistic, filter?: ReplicationFilter): Estimate | undefined;
}

/** The grid of a `best` row. */
export interface Choice {
  /** The tuned settings. */
  settings: string[];
  /** `criterionIndex` is the index in `rows` of the row by which the candidate is ranked. */
  candidates: { label: string; settings: ParameterValues; criterionIndex: number }[];
  /** The candidate whose criterion is nearest to this value is selected. */
  ideal: number;
}

/** Each array has one value for each replication, with NaN where the replication failed or is missing. */
export interface ReplicationData {
  values: ArrayLike<number>;
  /** For the measure `estimate`, its truth: a number if that is the same in every replication. */
  truth?: number | ArrayLike<number>;
  /** The confidence intervals that a coverage row scored. */
  intervals?: {
    lower: ArrayLike<number>;
    upper: ArrayLike<number>;
    estimate?: ArrayLike<number>;
    /** A number if the truth is the same in every replication. */
    truth: number | ArrayLike<number>;
  };
}

/** The plot of one cell's first replication. `layers` is empty if the plot is not available. */
export interface FitPlot {
  columns: ParameterValues;
  n: number;
  layers: Layer[];
}

export interface FigureRequest {
  spec: FigureSpec;
  /** The cells that a `fit` or `jumps` figure selects. Empty for the other kinds. */
  fitPlots: FitPlot[];
}

export interface TableRequest {
  spec: TableSpec;
  /** For each curve, the index in `rows` of its first row, and its slope if the analysis has it. */
  slopes: { rowIndex: number; slope?: AnalysisRow }[];
  /** The lines of an importance table. One that the analysis lacks is undefined. */
  shares?: (AnalysisRow | undefined)[];
}

export interface NumberRequest {
  name: string;
  spec: NumberSpec;
  /** A row's statistic, or the slopes, contrasts or crossings that match `spec`. Exactly one should match. */
  source: { summary: SummaryRow; statistic: Statistic } | { matches: AnalysisRow[] };
}

/** A data model or a method, with the values that its settings take in the study. */
export interface ComponentDescription {
  name: string;
  description?: string;
  settings: {
    column: string;
    values: (string | number)[];
    description?: string;
    /** The formula of each preset among `values`. */
    presets: { name: string; formula: string }[];
  }[];
}

export interface ReportInput {
  name: string;
  description?: string;
  /** The current spec: its path, source text and parsed value. The manifest has the spec that was run. */
  spec: { file: string; text: string; value: unknown };
  /** Absent if the results were copied without manifest.json. */
  manifest?: Manifest;
  summaryCsv: string;
  /** The setting columns, in the order of the output files, and the names of the params and of the scenarios' columns. */
  columns: string[];
  paramNames: string[];
  /** The scenarios' columns that nothing reads, such as a name. */
  labelNames: string[];

  rows: ReportRow[];
  /** The estimators' outputs and RMSEs that figures show although `measures` does not list them. */
  unlistedRows: ReportRow[];
  /** The slopes, contrasts and crossings that are not part of a claim. */
  analysisRows: AnalysisRow[];
  claims: { whole: AnalysisRow; parts: AnalysisRow[] }[];
  failures: FailureLine[];
  warnings: WarningLine[];

  /** `figures` and `tables` are absent if the spec lacks the key, and the report then makes its defaults. */
  figures?: FigureRequest[];
  defaultFitPlots: FitPlot[];
  tables?: TableRequest[];
  numbers?: NumberRequest[];

  models: ComponentDescription[];
  methods: ComponentDescription[];
  /** The methods' notes, each with a description of the cells that it applies to. */
  methodNotes: { cells: string; notes: string[] }[];
  citations: string[];
}

/** The statistic for comparing `rows`. */
export function getDefaultStatistic(rows: readonly Pick<ReportRow, "heavyTailed">[], requested?: Statistic): Statistic {
  return chooseStatistic(
    rows.map((info) => ({ info })),
    requested,
  );
}
