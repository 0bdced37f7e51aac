import type { AnalysisEstimate, AnalysisMetric, EvaluationContext, Metric, Statistic } from "../../model/metric.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import { createEffectProjections, toBlockedEstimate, VarianceAnalysis } from "../../statistics/variance-shares.js";
import { InputError } from "../../util/errors.js";
import { createAnalysisMetric } from "../create.js";
import {
  collectColumns,
  groupRows,
  isDetermined,
  listConditionColumns,
  listDependentSettings,
  listMethodColumns,
  partitionRows,
  resolveColumns,
} from "../design.js";
import { chooseStatistic, estimateStatistic, evaluateMetric } from "../evaluate.js";
import { hasValue } from "../group-evaluation.js";
import { defineMetricKind } from "../kind.js";
import type { MetricSelector } from "../references.js";
import { belongsToFamily, selectRows } from "../selection.js";
import { hasBestValue } from "./best.js";

// `kind: importance` under `tables`: each factor's share of a measure's variance over the conditions, for each method.

/** The name of the share that no main effect explains. */
export const INTERACTIONS = "interactions";
/** The cost of the projections is quadratic in the number of levels. */
const MAX_LEVEL_COUNT = 200;
/** A larger share of noise is noted. */
const MAX_NOISE_SHARE = 0.05;

export interface ImportanceSelector extends MetricSelector<string[]> {
  factors?: string[];
}

/** The columns that make up each factor, by its name. */
type Factors = ReadonlyMap<string, readonly string[]>;

/**
 * The condition columns that vary, apart from those that follow from the others, as a formula in params or a scenario's
 * label does. Such a column has no fewer levels than those that it follows from, unless it follows from one of them alone.
 */
function listIndependentColumns(rows: readonly Metric[]): string[] {
  const names = collectColumns(rows, listConditionColumns);
  const partitions = new Map(names.map((name) => [name, partitionRows(rows, [name])]));
  const countLevels = (name: string): number => partitions.get(name)?.size ?? 0;
  let independent: string[] = [];
  for (const name of names.toSorted((a, b) => countLevels(a) - countLevels(b))) {
    if (isDetermined(rows, name, partitionRows(rows, independent))) continue;
    const partition = partitionRows(rows, [name]);
    const coarser = independent.filter((other) => isDetermined(rows, other, partition));
    // A label determines several factors, and is not one itself.
    if (coarser.length < 2) independent = [...independent.filter((other) => !coarser.includes(other)), name];
  }
  return names.filter((name) => independent.includes(name));
}

/** A family and its settings are one factor, and so are a method and its settings. */
function resolveFactors(rows: readonly Metric[], requested?: readonly string[]): Factors {
  if (!requested) return new Map(listIndependentColumns(rows).map((name) => [name, [name]]));
  const columns = resolveColumns(rows, "factors", requested);
  const settings = collectColumns(rows, listMethodColumns).filter((name) => !columns.includes(name));
  return new Map(
    requested.map((name) => [
      name,
      name === "method" ? [name, ...settings] : columns.filter((column) => belongsToFamily(column, name)),
    ]),
  );
}

/** The sets of rows whose variance is analysed: those that differ only in their conditions and in `factors`. */
function listAnalysedSets(rows: readonly Metric[], factors: Factors): Metric[][] {
  const conditionColumns = collectColumns(rows, listConditionColumns);
  const settings = groupRows(rows, ["method"]).flatMap((ofMethod) => listDependentSettings(ofMethod, conditionColumns));
  const varied = new Set([...conditionColumns, ...settings, ...[...factors.values()].flat()]);
  const fixed = collectColumns(rows).filter((name) => !varied.has(name));
  return groupRows(rows, fixed).filter((set) => set.length > 1);
}

/** The shares of `factors`, and last that of the interactions. */
function estimateShares(
  rows: readonly Metric[],
  factors: Factors,
  statistic: Statistic,
  context: EvaluationContext,
): AnalysisEstimate[] {
  const defined = rows.flatMap((row) => {
    const values = evaluateMetric(row, context);
    const estimate = estimateStatistic(values, statistic);
    return hasValue({ values, estimate }) ? { row, estimate: toBlockedEstimate(estimate) } : [];
  });
  const analysis = new VarianceAnalysis(defined.map(({ estimate }) => estimate));
  if (!analysis.hasVariance) {
    const undefinedShare = { estimate: applyDeltaMethod(Number.NaN, [], []), note: "the measure does not vary" };
    return new Array(factors.size + 1).fill(undefinedShare);
  }
  const definedRows = defined.map(({ row }) => row);
  const levels = Array.from(factors.values(), (columns) => partitionRows(definedRows, columns).classes);
  const notes = [
    defined.length < rows.length && `${rows.length - defined.length} of ${rows.length} conditions have no value`,
    analysis.noiseShare > MAX_NOISE_SHARE &&
      `Monte Carlo error causes about ${Math.round(100 * analysis.noiseShare)}% of the variance`,
  ];
  const note = notes.filter(Boolean).join("; ") || undefined;
  return createEffectProjections(levels, defined.length).map((project) => ({
    estimate: analysis.estimateShare(project),
    note,
  }));
}

function createShareMetrics(rows: readonly Metric[], allFactors: Factors, requested?: Statistic): AnalysisMetric[] {
  const countLevels = (columns: readonly string[]): number => partitionRows(rows, columns).size;
  const factors = new Map(allFactors.entries().filter(([, columns]) => countLevels(columns) > 1));
  const levelCount = factors.values().reduce((total, columns) => total + countLevels(columns), 0);
  if (levelCount > MAX_LEVEL_COUNT)
    throw new InputError(
      `${[...factors.keys()].join(", ")} have ${levelCount} levels in all, past the limit of ${MAX_LEVEL_COUNT}. Name fewer under \`factors\`.`,
    );
  const statistic = chooseStatistic(rows, requested);
  const [first] = rows;
  const conditionColumns = listConditionColumns(first);
  const isFixed = ([name, value]: [string, unknown]): boolean =>
    !conditionColumns.includes(name) && rows.every(({ columns }) => columns[name] === value);
  const columns = Object.fromEntries(Object.entries(first.columns).filter(isFixed));
  return [...factors.keys(), INTERACTIONS].map((factor, index) =>
    createAnalysisMetric(
      { index, factors: [...factors.keys()].join() },
      {
        kind: "importance",
        columns,
        measure: first.measure,
        statistic,
        inputs: rows,
        labels: { detail: factor },
        evaluate: (context) => [
          context.memoize(factors, () => estimateShares(rows, factors, statistic, context))[index],
        ],
      },
    ),
  );
}

/** The lines of one importance table. Each has its factor as `detail`. Throws an InputError if `selector` is invalid. */
export function createImportanceMetrics(selector: ImportanceSelector, metrics: readonly Metric[]): AnalysisMetric[] {
  return selector.measure.flatMap((measure) => {
    const rows = selectRows(metrics, measure, selector.where).filter(
      (row) => !row.averaging && !selector.factors?.some((name) => hasBestValue(row, name)),
    );
    const factors = resolveFactors(rows, selector.factors);
    const sets = listAnalysedSets(rows, factors);
    if (sets.length === 0)
      throw new InputError(`no factor varies among the rows of ${measure}, so it has no variance over the conditions`);
    return sets.flatMap((set) => createShareMetrics(set, factors, selector.statistic));
  });
}

export const importanceKind = defineMetricKind({
  keys: {},
  createAnalyses: (_config, metrics, { importances }) =>
    importances.flatMap((selector) => createImportanceMetrics(selector, metrics)),
});
