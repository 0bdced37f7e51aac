/** What an estimator was scored from and against. A setting may have one of these names, and keeps it. */
const SCORING_COLUMNS = ["interval", "truth", "null_value"] as const;

/** The columns that follow the settings in summary.csv. */
export const SUMMARY_COLUMNS = [
  "measure",
  "mean",
  "mcse",
  "sd",
  "median",
  "q05",
  "q25",
  "q75",
  "q95",
  "used",
  "failed",
  "missing",
  "mean_lower",
  "mean_upper",
  "median_lower",
  "median_upper",
  "statistic",
  "note",
  "completeness",
  "row_id",
  "chosen",
  "at_edge",
  ...SCORING_COLUMNS,
] as const;
/** The columns that follow the settings in analysis.csv. */
export const ANALYSIS_COLUMNS = [
  "measure",
  "detail",
  "statistic",
  "estimate",
  "se",
  "lower",
  "upper",
  "confidence",
  "used",
  "verdict",
  "note",
  "conjecture",
  "requested",
  "against",
  "minuend",
  "null_value",
  "row_id",
] as const;
/** No setting may take these names. */
export const RESERVED_COLUMNS: readonly string[] = [
  ...new Set([...SUMMARY_COLUMNS, ...ANALYSIS_COLUMNS]).difference(new Set(SCORING_COLUMNS)),
  "replication",
  "value",
  "cause",
  "replay",
  "warned",
  "kind",
  "claim",
  "estimand",
  "successes",
];

/** The heading of a result column in a CSV file in which a setting has its name. */
export function qualifyResultColumn(column: string): string {
  return `result.${column}`;
}
