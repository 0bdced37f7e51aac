import type { Layer } from "../methods/method.js";
import { PAPERS } from "../methods/papers.js";
import { groupClaimLines } from "../metrics/claims.js";
import { createImportanceMetrics } from "../metrics/kinds/importance.js";
import { createSlope, listCurves } from "../metrics/kinds/slope.js";
import { matchesWhere, selectRows } from "../metrics/selection.js";
import type { Cell } from "../model/cell.js";
import type { AnalysisRow, SummaryRow } from "../model/result.js";
import { isQuantile } from "../model/statistic.js";
import type { FailureLine, WarningLine } from "../output/files.js";
import type { Manifest } from "../output/manifest.js";
import { createSelectedAnalyses } from "../plan/claims.js";
import { selectFitPlotCells } from "../plan/figure-cells.js";
import { getSlopeAxes } from "../plan/report-references.js";
import type { Study } from "../plan/study.js";
import type {
  ComponentDescription,
  FigureRequest,
  FitPlot,
  NumberRequest,
  ReportInput,
  TableRequest,
} from "../report/input.js";
import { listMethodNotes } from "../report/notes.js";
import { getShape, introspectSetting } from "../spec/schema/introspect.js";
import type { FigureSpec, NumberSpec, TableSpec } from "../spec/schema/report-keys.js";
import { createReportRows } from "./report-rows.js";
import type { ReplicationReader } from "./row-replications.js";

// Derives the report's input from a study and its results, for both `plim run` and `plim report`.

export type { ReplicationReader };

/** The content of a results directory. A run has it in memory, and `plim report` reads it from the files. */
export interface ResultData {
  /** One for each of the study's rows, in their order. */
  summary: SummaryRow[];
  analysis: AnalysisRow[];
  failures: FailureLine[];
  warnings: WarningLine[];
  /** Keyed by the cell's id. */
  fitPlots: Map<string, Layer[]>;
  /** Keyed by the cell's id. */
  isolatedSeconds: ReadonlyMap<string, number>;
  manifest?: Manifest;
  /** Returns undefined if the directory has no replications.csv. */
  loadReplications(): Promise<ReplicationReader | undefined>;
}

/** The lines of analysis.csv that tables and numbers can quote, by id. Unlike a claim's parts, they have 95% intervals. */
type AnalysisIndex = ReadonlyMap<string, AnalysisRow>;

function createFitPlots(cells: Cell[], { fitPlots }: ResultData): FitPlot[] {
  return cells.map((cell) => ({ columns: cell.columns, n: cell.n, layers: fitPlots.get(cell.id) ?? [] }));
}

function createFigureRequest(spec: FigureSpec, study: Study, data: ResultData): FigureRequest {
  return { spec, fitPlots: createFitPlots(selectFitPlotCells(study.metrics, spec), data) };
}

function createTableRequest(spec: TableSpec, { metrics: rows }: Study, index: AnalysisIndex): TableRequest {
  if (spec.kind === "importance")
    return { spec, slopes: [], shares: createImportanceMetrics(spec, rows).map(({ id }) => index.get(id)) };
  const curves = spec.slopes
    ? listCurves(spec.measure.flatMap((measure) => selectRows(rows, measure, spec.where)))
    : [];
  const slopes = curves.map((curve) => ({
    rowIndex: rows.indexOf(curve[0]),
    slope: index.get(createSlope(curve, spec.statistic, getSlopeAxes(spec.slopes)).id),
  }));
  return { spec, slopes };
}

function findNumberSource(
  spec: NumberSpec,
  { metrics }: Study,
  { summary, analysis }: ResultData,
  index: AnalysisIndex,
): NumberRequest["source"] {
  if (spec.crossing) {
    const where = { ...spec.where, measure: spec.measure };
    return { matches: analysis.filter((line) => line.kind === "crossing" && matchesWhere(line, where)) };
  }
  const [{ id, kind, statistic }] = createSelectedAnalyses(spec, metrics);
  if (kind === "value" && !isQuantile(statistic))
    return { summary: summary[metrics.findIndex((metric) => metric.id === id)], statistic };
  const line = index.get(id);
  return { matches: line ? [line] : [] };
}

function describeComponents(
  { columns, catalog, metrics: rows }: Study,
  key: "model" | "method",
): ComponentDescription[] {
  const methodIndex = columns.indexOf("method");
  const settingColumns = columns.filter(
    (name, index) => (key === "model" ? index < methodIndex : index > methodIndex) && name !== key,
  );
  return [...Map.groupBy(rows, (row) => String(row.columns[key] ?? ""))].map(([name, componentRows]) => {
    const method = key === "method" ? catalog.methods.get(name) : undefined;
    const definition = key === "method" ? method : catalog.models.get(name);
    const shape = { ...getShape(definition?.settings), ...getShape(method?.measureSettings) };
    const settings = settingColumns.flatMap((column) => {
      const values = [...new Set(componentRows.flatMap((row) => row.columns[column] ?? []))];
      if (values.length === 0) return [];
      const schema = Object.hasOwn(shape, column) ? introspectSetting(shape[column]) : undefined;
      const formulas = schema?.form.kind === "true-function" ? schema.form.presets : {};
      const presets = values
        .filter((value) => Object.hasOwn(formulas, value))
        .map((value) => ({ name: String(value), formula: formulas[value] }));
      return { column, values, description: schema?.description, presets };
    });
    return { name, description: definition?.description, settings };
  });
}

export async function createReportInput(study: Study, data: ResultData, summaryCsv: string): Promise<ReportInput> {
  const { config, spec } = study;
  const analysisRows = data.analysis.filter(({ verdict }) => verdict === "");
  const index = new Map(analysisRows.map((line) => [line.row_id, line]));
  const methods = describeComponents(study, "method");
  const citedPapers = PAPERS.filter((paper) => methods.some(({ name }) => paper.methods.includes(name)));
  return {
    name: study.name,
    description: config.description,
    spec: { file: study.input.file, text: study.input.text, value: spec },
    manifest: data.manifest,
    summaryCsv,
    columns: [...study.columns],
    paramNames: [...study.paramNames],
    labelNames: [...study.labelNames],
    ...(await createReportRows(study, data)),
    // Quantiles and shares are shown where the spec requests them.
    analysisRows: analysisRows.filter(({ kind }) => kind !== "value" && kind !== "importance"),
    claims: groupClaimLines(data.analysis),
    failures: data.failures,
    warnings: data.warnings,
    figures: config.figures?.map((figure) => createFigureRequest(figure, study, data)),
    defaultFitPlots: config.figures ? [] : createFitPlots(selectFitPlotCells(study.metrics), data),
    tables: config.tables?.map((table) => createTableRequest(table, study, index)),
    numbers:
      config.numbers &&
      Object.entries(config.numbers).map(([name, number]) => ({
        name,
        spec: number,
        source: findNumberSource(number, study, data, index),
      })),
    models: describeComponents(study, "model"),
    methods,
    methodNotes: listMethodNotes(study),
    citations: citedPapers.map(({ citation }) => citation),
  };
}
