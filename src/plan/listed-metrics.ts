import { basename } from "node:path";
import { type Method, OUTPUTS } from "../methods/method.js";
import { isPerformanceName, PERFORMANCE_MEASURES } from "../metrics/estimators/performance-measures.js";
import type { MeasureRequest, SummaryFunction } from "../metrics/kind.js";
import { createCompleteCaseGroup, restrictToCompleteCases } from "../metrics/kinds/complete-cases.js";
import { METRIC_KINDS } from "../metrics/registry.js";
import { getRowKey } from "../metrics/selection.js";
import type { Cell, Series } from "../model/cell.js";
import type { Estimator } from "../model/estimator.js";
import type { CompleteCaseGroup, Metric, RowIdentity } from "../model/metric.js";
import type { ParameterValues, Settings } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import { LIMITS } from "../spec/limits.js";
import type { Catalog } from "./catalog.js";
import type { CellChoice, CellTable, MeasureVariant } from "./cells.js";
import type { ColumnNames } from "./column-names.js";
import type { StudyConfig } from "./config.js";
import type { Entry } from "./entries.js";
import { type EstimatorRow, Estimators } from "./estimators.js";
import { matchNullRows } from "./null-conditions.js";
import { createSummaryFunctions } from "./summaries.js";

/** The cells of all the methods in one scenario, at one data setting and n, which `successes: common` compares. */
interface Condition {
  cells: Set<Cell>;
  /** Each with the name of its estimand, if it has one. */
  estimators: Map<Estimator, string | undefined>;
  allowsFailures: boolean;
  groupsByEstimand: Map<string | undefined, CompleteCaseGroup>;
}

/** A metric that cannot be created until every cell is known. */
interface PendingMetric extends RowIdentity {
  cellChoice: CellChoice;
  variant: MeasureVariant;
  series: Series;
  row?: EstimatorRow;
  /** The fits of the matching null condition, if the measure needs them. */
  nullRow?: EstimatorRow;
  /** Set under `successes: common`. */
  condition?: Condition;
  replications: number;
  allowFailures: number;
}

/** Collects the measures that the entries list, and then creates their metrics. Errors go to the document. */
export class ListedMetrics {
  private readonly pendingByKey = new Map<string, PendingMetric>();
  private readonly pendingByEntry = new Map<Entry, PendingMetric[]>();
  private readonly conditions = new Map<string, Condition>();
  private readonly estimators: Estimators;
  private readonly summaries: ReadonlyMap<string, SummaryFunction>;

  constructor(
    private readonly document: SpecDocument,
    private readonly catalog: Catalog,
    private readonly names: ColumnNames,
    private readonly cells: CellTable,
    private readonly config: StudyConfig,
  ) {
    this.estimators = new Estimators(document, config, names);
    this.summaries = createSummaryFunctions(config, catalog.runtime);
  }

  add(cellChoice: CellChoice): void {
    const { method } = cellChoice.entry;
    const rows = method.outputs
      ? this.estimators.add(cellChoice, this.cells.addSeries(cellChoice, OUTPUTS, {}), this.getFunctionName(method))
      : [undefined];
    const successChoices = new Set(this.config.successes ?? [method.outputs ? "own" : undefined]);
    const rowCount = this.pendingByKey.size + rows.length * successChoices.size * cellChoice.measures.length;
    if (rowCount > LIMITS.rows)
      this.document.throwError(
        ["methods"],
        `the sweeps make at least ${rowCount} rows, past the limit of ${LIMITS.rows}`,
      );
    for (const row of rows)
      for (const successes of successChoices) {
        const shared = this.joinColumns(cellChoice, {}, row, successes);
        for (const variant of cellChoice.measures) {
          // The measures that have no settings of their own share one object.
          const hasSettings = Object.keys(variant.columns).length > 0;
          const columns = hasSettings ? this.joinColumns(cellChoice, variant.columns, row, successes) : shared;
          this.addMeasure(cellChoice, variant, columns, row);
        }
      }
  }

  countRowsPerMeasure({ method }: Entry): number {
    const { truth, successes } = this.config;
    return (method.outputs && typeof truth === "object" ? Object.keys(truth).length : 1) * (successes?.length ?? 1);
  }

  createMetrics(): { metrics: Metric[]; metricsByEntry: Map<Entry, Metric[]> } {
    this.estimators.finish();
    this.resolveNullConditions();
    const created = new Map(this.pendingByKey.values().map((pending) => [pending, this.createMetric(pending)]));
    const getMetric = (pending: PendingMetric): Metric => created.get(pending) as Metric;
    return {
      metrics: [...created.values()],
      metricsByEntry: new Map(this.pendingByEntry.entries().map(([entry, pending]) => [entry, pending.map(getMetric)])),
    };
  }

  private joinColumns(
    cellChoice: CellChoice,
    measureSettings: ParameterValues,
    row?: EstimatorRow,
    successes?: string,
  ): ParameterValues {
    const measureColumns = this.names.qualify("method", measureSettings, false);
    const columns = this.names.join(cellChoice.entry.path, (row ?? cellChoice).columns, measureColumns);
    Object.assign(columns, row?.reservedColumns);
    if (successes) columns.successes = successes;
    return columns;
  }

  private resolveNullConditions(): void {
    const rows = [...this.pendingByKey.values()]
      .filter(
        ({ measure, row }) =>
          row && isPerformanceName(measure) && PERFORMANCE_MEASURES[measure].needs === "null_condition",
      )
      .map((pending) => ({ ...pending, pending, subject: pending.cellChoice }));
    const { null_condition: nullCondition } = this.config;
    if (nullCondition)
      for (const [{ pending }, { row }] of matchNullRows(this.document, rows, nullCondition)) pending.nullRow = row;
    else if (rows.length > 0)
      this.document.addError(
        [...rows[0].cellChoice.entry.path, "measures"],
        `${rows[0].measure} needs the top-level key "null_condition", such as { effect: 0 }`,
      );
  }

  private addMeasure(
    cellChoice: CellChoice,
    variant: MeasureVariant,
    columns: ParameterValues,
    row?: EstimatorRow,
  ): void {
    const { entry, cell } = cellChoice;
    const { path, replications, method } = entry;
    const { name: measure } = variant;
    const series = this.addSeries(cellChoice, variant);
    const isPerformance = isPerformanceName(measure) && !Object.hasOwn(method.measures, measure);
    if (row && isPerformance && PERFORMANCE_MEASURES[measure].needs === "reference")
      this.estimators.requireReference(row, cellChoice, measure);
    const allowFailures = entry.allowFailures ?? this.config.allow_failures;
    const condition = columns.successes === "common" ? this.joinCondition(cellChoice, row) : undefined;
    if (condition && allowFailures > 0) condition.allowsFailures = true;

    const request = { columns, measure, cellChoice, variant, series, row, condition, replications, allowFailures };
    const pending = this.pendingByKey.getOrInsert(getRowKey(columns, measure), request);
    if (pending.cellChoice.cell !== cell || (pending.series !== series && !isPerformance))
      this.document.addError(path, "two different settings have the same name, so their rows could not be told apart");
    pending.replications = Math.max(pending.replications, replications);
    pending.allowFailures = Math.min(pending.allowFailures, allowFailures);
    this.pendingByEntry.getOrInsertComputed(entry, () => []).push(pending);
  }

  /** The series that a measure reads. A rate of a method without outputs is that of its other measures. */
  private addSeries(cellChoice: CellChoice, variant: MeasureVariant): Series {
    const { method } = cellChoice.entry;
    const isMethodMeasure = ({ name }: MeasureVariant): boolean => Object.hasOwn(method.measures, name);
    if (method.outputs && !isMethodMeasure(variant)) return this.cells.addSeries(cellChoice, OUTPUTS, {});
    const { name, value } = isMethodMeasure(variant)
      ? variant
      : (cellChoice.measures.find(isMethodMeasure) as MeasureVariant);
    return this.cells.addSeries(cellChoice, name, value);
  }

  private joinCondition({ scenarioKey = "", data, n, cell }: CellChoice, row?: EstimatorRow): Condition {
    const condition = this.conditions.getOrInsertComputed(`${n} ${data.key} ${scenarioKey}`, () => ({
      cells: new Set(),
      estimators: new Map(),
      allowsFailures: false,
      groupsByEstimand: new Map(),
    }));
    condition.cells.add(cell);
    if (row) condition.estimators.set(row.estimator, row.estimand);
    return condition;
  }

  private getFunctionName(method: Method): string {
    const userFunction = this.catalog.getPlainFunction(method);
    return userFunction ? `${basename(userFunction.file)}#${userFunction.exported}` : method.name;
  }

  private createMetric({
    columns,
    measure,
    cellChoice,
    variant,
    series,
    row,
    nullRow,
    condition,
    replications,
    allowFailures,
  }: PendingMetric): Metric {
    const { cell, truth, entry } = cellChoice;
    const { method } = entry;
    const getSettings = (): Settings => this.catalog.parseMeasureSettings(method, measure, variant.value);
    const needsReference = isPerformanceName(measure) && PERFORMANCE_MEASURES[measure].needs === "reference";
    const request: MeasureRequest = {
      columns,
      measure,
      replications,
      subject: {
        cell,
        series,
        estimator: row?.estimator,
        truth: row?.truth,
        confidence: row?.confidence,
        allowFailures,
      },
      methodMeasure: Object.hasOwn(method.measures, measure)
        ? { definition: method.measures[measure], truth, getSettings }
        : undefined,
      summary: this.summaries.get(measure),
      nullValue: row?.nullValue ?? 0,
      reference: row && needsReference ? this.estimators.getReference(row) : nullRow?.estimator,
      referenceNullValue: nullRow?.nullValue,
    };
    const metric = METRIC_KINDS.values()
      .map((kind) => kind.createListedMetric?.(request))
      .find(Boolean) as Metric;
    // A rate counts failures, so it cannot be restricted to successes.
    if (!condition || metric.kind === "rate") return metric;
    return restrictToCompleteCases(metric, getCompleteCaseGroup(condition, row?.estimand));
  }
}

function getCompleteCaseGroup(
  { cells, estimators, allowsFailures, groupsByEstimand }: Condition,
  estimand?: string,
): CompleteCaseGroup {
  return groupsByEstimand.getOrInsertComputed(estimand, () => {
    const counted = [...estimators].filter(([, name]) => estimand === undefined || (name ?? estimand) === estimand);
    return createCompleteCaseGroup(
      [...cells],
      counted.map(([estimator]) => estimator),
      allowsFailures,
    );
  });
}
