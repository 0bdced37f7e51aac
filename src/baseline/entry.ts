import { z } from "zod";
import { chooseStatistic } from "../metrics/evaluate.js";
import { describeColumns } from "../metrics/selection.js";
import type { AnalysisMetric, Metric, QuantileStatistic, Statistic } from "../model/metric.js";
import { isQuantile } from "../model/statistic.js";
import type { Estimate } from "../statistics/estimate.js";

/** JSON has null for NaN. */
export const storedNumber = z
  .number()
  .nullable()
  .transform((value) => value ?? Number.NaN);

/** What a baseline stores of a metric. */
export const baselineEntrySchema = z.object({
  /** With `statistic`, it identifies the entry. `kind`, `measure`, `columns` and `detail` describe it in messages. */
  id: z.string(),
  /** `value` for a row of summary.csv, and otherwise the kind of analysis metric. */
  kind: z.string(),
  statistic: z.union([z.enum(["mean", "median"]), z.custom<QuantileStatistic>((given) => isQuantile(String(given)))]),
  measure: z.string(),
  columns: z.record(z.string(), z.union([z.string(), z.number()])),
  detail: z.string().optional(),
  value: storedNumber,
  se: storedNumber,
  used: storedNumber,
  /** The requested number of replications, if failures left a row fewer. */
  replications: z.number().optional(),
  /** A hash of what the store keys a built-in method's values by. */
  key: z.string().optional(),
  /** A row's minimum, its ⌈used / 4⌉-th value from each end, and its maximum. */
  spread: z.tuple([z.number(), z.number(), z.number(), z.number()]).optional(),
  /** A row's value on each block of consecutive replications. */
  blocks: z.array(storedNumber).optional(),
});
export type BaselineEntry = z.output<typeof baselineEntrySchema>;
export type EntryIdentity = Pick<BaselineEntry, "id" | "kind" | "statistic" | "measure" | "columns" | "detail">;

/** An entry of the current run, with what a baseline does not store. */
export interface ActualEntry {
  recorded: BaselineEntry;
  estimate?: Estimate;
  /** A row's replications, with NaN for those that have no value. */
  values?: Float64Array;
  /** A row's value on each block of its first `replicationCount` replications, if those blocks are independent. */
  getBlockValues?(replicationCount: number): number[];
  /** True for a `best` row, and for an analysis metric that is computed from one. */
  crossFitted?: boolean;
  /** True for a rank, and for anything that is computed from ranks. */
  ranked?: boolean;
}

export function getEntryKey({ id, statistic }: EntryIdentity): string {
  return `${id} ${statistic}`;
}

export function describeEntry(
  { kind, statistic, measure, detail, columns }: EntryIdentity,
  shown = Object.keys(columns),
): string {
  const quantity = `${kind === "value" || kind === "quantile" ? "" : `${kind} of `}${statistic} ${measure}${detail ? ` (${detail})` : ""}`;
  return [quantity, describeColumns(columns, shown)].filter(Boolean).join(": ");
}

/** The kind `value` is that of the rows of summary.csv, and a quantile is not one. */
export function getEntryKind({ kind, statistic }: AnalysisMetric): string {
  return kind === "value" && isQuantile(statistic) ? "quantile" : kind;
}

export function identifyMetric(metric: Metric, statistic: Statistic = chooseStatistic([metric])): EntryIdentity {
  return { id: metric.id, kind: "value", statistic, measure: metric.measure, columns: metric.columns };
}
