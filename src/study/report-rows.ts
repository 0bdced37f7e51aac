import { getTuning, listCandidates } from "../metrics/kinds/best.js";
import { describeColumns, selectRows } from "../metrics/selection.js";
import { UNRELIABLE_NOTE } from "../metrics/unreliable.js";
import type { OutputRole } from "../model/estimator.js";
import type { Metric } from "../model/metric.js";
import type { SummaryRow } from "../model/result.js";
import type { ParameterValues } from "../model/settings.js";
import type { Study } from "../plan/study.js";
import { createUnlistedMetrics, listUnlistedMeasures, type UnlistedMetric } from "../plan/unlisted-metrics.js";
import type { Choice, ReportInput, ReportRow } from "../report/input.js";
import { getFigureMeasures, getXMeasure, REPLICATION_KINDS } from "../spec/figure-options.js";
import { ALPHA } from "../statistics/estimate.js";
import {
  computeAggregate,
  type ReplicationReader,
  type RowSource,
  readEstimate,
  readOutput,
  readReplicationData,
  readTruth,
} from "./row-replications.js";

// Derives the rows of the report's input from a study's metrics and their summaries.

/** The measures that the default figures show, whether or not they are listed. */
const DEFAULT_UNLISTED_MEASURES = ["estimate", "rmse"];

/** The part of a results directory that the rows are made from. */
export interface RowData {
  /** One for each of the study's rows, in their order. */
  summary: SummaryRow[];
  /** Keyed by the cell's id. */
  isolatedSeconds: ReadonlyMap<string, number>;
  /** Returns undefined if the directory has no replications.csv. */
  loadReplications(): Promise<ReplicationReader | undefined>;
}

/** The default figures read the replications of estimators, and pair those of methods and of tuning values. */
function needsReplications({ config: { figures }, metrics }: Study): boolean {
  if (figures) return figures.some(({ kind }) => [...REPLICATION_KINDS, "comparison", "chosen"].includes(kind));
  const [{ columns }] = metrics;
  return metrics.some(
    (metric) => metric.subject.estimator || metric.isCrossFitted || metric.columns.method !== columns.method,
  );
}

function selectPlottedMetrics({ config: { figures }, metrics }: Study): Set<Metric> {
  const selected = figures?.flatMap((figure) => [
    ...selectRows(metrics, getFigureMeasures(figure) ?? [], figure.where),
    ...selectRows(metrics, getXMeasure(figure) ?? []),
  ]);
  return new Set(selected ?? metrics);
}

/** A gain in precision is named with its reference. */
function getLabel({ measure, info }: Metric, { config: { reference } }: Study): string {
  if (measure !== "precision_gain" || reference === undefined) return info.label;
  const { method, ...settings } = typeof reference === "string" ? { method: reference } : reference;
  const name = [method, describeColumns(settings as ParameterValues)].filter(Boolean).join(", ");
  return info.label.replace(/(?= \(%\)$)/, () => ` over ${name}`);
}

function createChoice(metric: Metric, indices: ReadonlyMap<Metric, number>): Choice | undefined {
  const tuning = getTuning(metric);
  if (!tuning) return undefined;
  const gridColumns = tuning.candidates[0].metric.columns;
  const settings = Object.keys(metric.columns).filter(
    (name) => name in gridColumns && metric.columns[name] !== gridColumns[name],
  );
  const candidates = tuning.candidates.map(({ label, metric: { columns }, criterion }) => ({
    label,
    settings: columns,
    criterionIndex: indices.get(criterion) as number,
  }));
  return { settings, candidates, ideal: tuning.ideal };
}

/** The fields of a row that depend only on its metric and its summary. */
function createBaseRow(metric: Metric, summary: SummaryRow): ReportRow {
  const { kind, measure, columns, info } = metric;
  const { cell } = metric.subject;
  const { label, description, bounds, proportion = false, signed = false, heavyTailed = false } = info;
  return {
    measure,
    columns,
    summary,
    cell: { id: cell.id, columns: cell.columns, fixedColumns: cell.fixedColumns },
    label,
    description,
    proportion,
    bounds,
    signed,
    heavyTailed,
    warning: info.warning,
    warningAtZero: info.warningAtZero,
    referenceLines: [],
    isPerformanceMeasure: summary.statistic === "mean" && (!!info.aggregate || kind === "performance"),
    isBest: kind === "best",
    isAverage: kind === "average",
    isRank: info.isRank ?? false,
    ideal: info.ideal ?? -Infinity,
    seconds: Number.NaN,
  };
}

/** The summary of the sibling, without its estimates. */
function createEmptySummary({ measure, columns }: UnlistedMetric, sibling: SummaryRow, used: number): SummaryRow {
  const unknownFields = ["mean", "mcse", "median", "mean_lower", "mean_upper", "median_lower", "median_upper"];
  return {
    ...sibling,
    ...Object.fromEntries(unknownFields.map((name) => [name, Number.NaN])),
    measure,
    columns,
    used,
    failed: sibling.used + sibling.failed - used,
    statistic: "mean",
    note: "",
    null_value: Number.NaN,
  };
}

function createOutputRow(metric: UnlistedMetric, source: RowSource): ReportRow | undefined {
  const values = readOutput(source, metric.measure as OutputRole);
  if (!values) return undefined;
  const used = values.reduce((count, value) => count + +!Number.isNaN(value), 0);
  const row = createBaseRow(metric, createEmptySummary(metric, source.summary, used));
  const truth = metric.measure === "estimate" ? readTruth(source) : undefined;
  return { ...row, getReplications: () => ({ values, truth }) };
}

function createRmseRow(metric: UnlistedMetric, source: RowSource): ReportRow | undefined {
  const estimate = computeAggregate(source, metric.measure);
  if (!estimate) return undefined;
  const [lower, upper] = estimate.getInterval(ALPHA);
  const summary = {
    ...createEmptySummary(metric, source.summary, estimate.used),
    mean: estimate.value,
    mcse: estimate.se,
    mean_lower: lower,
    mean_upper: upper,
    note: estimate.unreliable ? UNRELIABLE_NOTE : "",
  };
  return {
    ...createBaseRow(metric, summary),
    getReplications: () => ({ values: [] }),
    getEstimate: (_, filter) => computeAggregate({ ...source, filter }, metric.measure),
  };
}

/** The rows of one measure. An estimator that lacks the outputs has no row, unless all its fits failed. */
function createUnlistedRows(
  metrics: UnlistedMetric[],
  getSummary: (metric: Metric) => SummaryRow,
  reader: ReplicationReader | undefined,
): ReportRow[] {
  const createEmptyRow = (metric: UnlistedMetric): ReportRow => {
    const summary = getSummary(metric.sibling);
    return createBaseRow(metric, createEmptySummary(metric, summary, summary.used));
  };
  // A figure that selects a row without replications says which file it needs.
  if (!reader) return metrics.map(createEmptyRow);
  const rows = metrics.map((metric) => {
    const createRow = metric.measure === "rmse" ? createRmseRow : createOutputRow;
    return createRow(metric, { metric: metric.sibling, summary: getSummary(metric.sibling), reader });
  });
  if (rows.every((row) => row === undefined)) return [];
  return metrics.flatMap((metric, i) => {
    const hasNoFits = getSummary(metric.sibling).used === 0;
    return rows[i] ?? (hasNoFits ? { ...createEmptyRow(metric), getReplications: () => ({ values: [] }) } : []);
  });
}

export async function createReportRows(
  study: Study,
  data: RowData,
): Promise<Pick<ReportInput, "rows" | "unlistedRows">> {
  const { metrics, config } = study;
  const reader = needsReplications(study) ? await data.loadReplications() : undefined;
  const plottedMetrics = selectPlottedMetrics(study);
  const indices = new Map(metrics.map((metric, index) => [metric, index]));
  const rows = metrics.map((metric, index): ReportRow => {
    const summary = data.summary[index];
    const timedMetric = listCandidates(metric).find(({ label }) => label === summary.chosen)?.metric ?? metric;
    const row = {
      ...createBaseRow(metric, summary),
      label: getLabel(metric, study),
      referenceLines: plottedMetrics.has(metric) ? (metric.info.getReferenceLines?.() ?? []) : [],
      seconds: data.isolatedSeconds.get(timedMetric.subject.cell.id) ?? Number.NaN,
      choice: createChoice(metric, indices),
    };
    if (!reader) return row;
    const source = { metric, summary, reader };
    return {
      ...row,
      getReplications: () => readReplicationData(source),
      getEstimate: (statistic, filter) => readEstimate({ ...source, filter }, statistic),
    };
  });

  const unlistedMeasures = new Set(config.figures?.flatMap(listUnlistedMeasures) ?? DEFAULT_UNLISTED_MEASURES);
  const unlistedRows = [...unlistedMeasures].flatMap((measure) =>
    createUnlistedRows(
      createUnlistedMetrics(metrics, measure),
      (metric) => data.summary[indices.get(metric) as number],
      reader,
    ),
  );
  return { rows, unlistedRows };
}
