import { z } from "zod";
import { RESERVED_COLUMNS } from "../../model/columns.js";
import type { GraphNode, Metric } from "../../model/metric.js";
import type { ParameterValues } from "../../model/settings.js";
import { InputError } from "../../util/errors.js";
import { formatSuggestion } from "../../util/suggest.js";
import { createMetric } from "../create.js";
import { createDependencyTest, isMetric } from "../graph.js";
import { defineMetricKind, type EntryMetrics } from "../kind.js";
import { catchInputError } from "../references.js";
import { mergeScorings } from "../scoring.js";
import { belongsToFamily, describeColumns, getColumnsKey, getRowKey } from "../selection.js";
import { getNumericSetting, haveCompatibleColumns } from "../settings.js";
import { type Candidate, evaluateCrossFitted, type Tuning } from "./cross-fitting.js";

// `best`: each measure at the best value of an entry's tuning settings. cross-fitting.ts evaluates it.

export const seekSchema = z.enum(["least", "greatest"]).optional().describe("least by default");

/** The best row is the one whose estimate is nearest to this value. */
export function getTarget({ info }: Metric, seek: z.output<typeof seekSchema>): number {
  return seek ? { least: -Infinity, greatest: Infinity }[seek] : (info.ideal ?? -Infinity);
}

/** A key of an entry under `methods`. */
export const bestSchema = z.strictObject({
  over: z.array(z.string()).min(1).describe("the swept settings to tune"),
  by: z.string().describe("the measure that says which value is best"),
  seek: seekSchema,
});
type BestSpec = z.output<typeof bestSchema>;

/** The value of a tuning setting's column in a `best` row. */
const BEST = "best";

interface BestMetric extends Metric {
  readonly tuning: Tuning;
}

/** Undefined unless `metric` is a `best` metric. */
export function getTuning(metric: Metric): Tuning | undefined {
  return metric.kind === "best" ? (metric as BestMetric).tuning : undefined;
}

/** The candidates of a `best` metric. Any other metric has none. */
export function listCandidates(metric: Metric): readonly Candidate[] {
  return getTuning(metric)?.candidates ?? [];
}

/** True if `metric` is a `best` row, or the rank of one, that tunes the column `name`. */
export function hasBestValue(metric: Metric, name: string): boolean {
  return metric.columns[name] === BEST && metric.subject.cell.columns[name] !== BEST;
}

function validateNames({ over, by }: BestSpec, metrics: readonly Metric[]): void {
  const measures = [...new Set(metrics.map(({ measure }) => measure))];
  if (!measures.includes(by))
    throw new InputError(`this entry does not measure "${by}". ${formatSuggestion(by, measures)}`);
  const listMethodSettings = ({ columns }: Metric): string[] => {
    const names = Object.keys(columns);
    return names.slice(names.indexOf("method") + 1).filter((name) => !RESERVED_COLUMNS.includes(name));
  };
  const settings = [...new Set(metrics.filter(({ measure }) => measure === by).flatMap(listMethodSettings))];
  for (const name of over) {
    if (!settings.includes(name))
      throw new InputError(`"${name}" is not a setting of this method's ${by}. ${formatSuggestion(name, settings)}`);
  }
}

function createCandidates(
  grid: readonly Metric[],
  criteria: readonly Metric[],
  isTuned: (name: string) => boolean,
): Candidate[] {
  const names = [...new Set(grid.flatMap(({ columns }) => Object.keys(columns).filter(isTuned)))];
  const edges = names.flatMap((name) => {
    const values = grid.map((metric) => getNumericSetting(metric, name));
    const numbers = values.filter(Number.isFinite);
    const [minimum, maximum] = [Math.min(...numbers), Math.max(...numbers)];
    return minimum < maximum ? grid.filter((_, i) => values[i] === minimum || values[i] === maximum) : [];
  });
  const getTuningKey = ({ columns }: Metric): string => getColumnsKey(columns, (name) => !isTuned(name));
  const criteriaByKey = new Map(criteria.map((criterion) => [getTuningKey(criterion), criterion]));
  return grid.flatMap((metric) => {
    const criterion = criteriaByKey.get(getTuningKey(metric));
    const label = names.length > 1 ? describeColumns(metric.columns, names) : String(metric.columns[names[0]]);
    return criterion ? [{ metric, criterion, label, atEdge: edges.includes(metric) }] : [];
  });
}

function createBestMetric(grid: readonly Metric[], columns: ParameterValues, tuning: Tuning): BestMetric {
  const [{ measure, info }] = grid;
  const { candidates } = tuning;
  const metric = createMetric(
    {
      kind: "best",
      columns,
      measure,
      info: { ...info, heavyTailed: grid.some((member) => member.info.heavyTailed) },
      inputs: [...new Set(candidates.flatMap((candidate) => [candidate.metric, candidate.criterion]))],
      isCrossFitted: true,
      evaluate: (context, selection) => evaluateCrossFitted(tuning, context, selection),
      describeScoring: (context) =>
        mergeScorings(
          candidates.map((candidate) => candidate.metric),
          context,
        ),
    },
    [grid[0]],
  );
  return { ...metric, tuning };
}

function createBestMetrics(spec: BestSpec, metrics: readonly Metric[]): Metric[] {
  validateNames(spec, metrics);
  const { over, by, seek } = spec;
  // A family's settings are tuned along with it.
  const isTuned = (name: string): boolean => over.some((key) => belongsToFamily(name, key));
  const maskTuned = (columns: ParameterValues): ParameterValues =>
    Object.fromEntries(
      Object.entries(columns).flatMap(([name, value]) => {
        if (over.includes(name)) return [[name, BEST]];
        return isTuned(name) ? [] : [[name, value]];
      }),
    );
  const eligible = metrics.filter(({ columns }) => over.every((name) => name in columns));
  const grids = [...Map.groupBy(eligible, ({ columns, measure }) => getRowKey(maskTuned(columns), measure)).values()];
  if (grids.every((grid) => grid.length < 2))
    throw new InputError(`${over.join(" and ")} must be swept, so that there is something to choose from`);
  const getConditionKey = ([{ subject }]: Metric[]): string => getColumnsKey(maskTuned(subject.cell.columns));
  const criterionGrids = Map.groupBy(
    grids.filter(([{ measure }]) => measure === by),
    getConditionKey,
  );

  return grids.flatMap((grid) =>
    (criterionGrids.get(getConditionKey(grid)) ?? []).flatMap((criteria) => {
      const [columns, criterionColumns] = [maskTuned(grid[0].columns), maskTuned(criteria[0].columns)];
      if (!haveCompatibleColumns(columns, criterionColumns)) return [];
      const candidates = createCandidates(grid, criteria, isTuned);
      const ideal = getTarget(criteria[0], seek);
      return createBestMetric(grid, { ...columns, ...criterionColumns }, { candidates, ideal });
    }),
  );
}

/** The metrics that an entry lists, and those that are computed only from them or from its unlisted outputs. */
function listEntryMetrics(entry: EntryMetrics, metrics: readonly Metric[]): Metric[] {
  const listed = new Set<GraphNode>(entry.metrics);
  const reported = new Set<GraphNode>(metrics);
  const cells = new Set(entry.metrics.map(({ subject }) => subject.cell));
  const readsOtherEntry = createDependencyTest((node) => {
    if (!isMetric(node) || node.sources.length === 0 || listed.has(node)) return false;
    return reported.has(node) || !cells.has(node.subject.cell);
  });
  return metrics.filter((metric) => !readsOtherEntry(metric));
}

export const bestKind = defineMetricKind({
  keys: {},
  createMetrics(_config, { document, metrics, entries }) {
    const created = entries.flatMap((entry) => {
      const spec = entry.parseKey("best", bestSchema);
      if (!spec) return [];
      return (
        catchInputError(document, [...entry.path, "best"], () =>
          createBestMetrics(spec, listEntryMetrics(entry, metrics)),
        ) ?? []
      );
    });
    if (new Set(created.map(({ id }) => id)).size < created.length)
      document.addError(["methods"], "two entries would give the same best rows. Put their grids into one entry.");
    return created;
  },
});
