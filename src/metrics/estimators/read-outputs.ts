import type { Series } from "../../model/cell.js";
import {
  type Estimator,
  isOutputRole,
  type OutputRole,
  type OutputUse,
  type OutputUses,
  TRUTH,
} from "../../model/estimator.js";
import type { EvaluationContext, GraphNode } from "../../model/metric.js";
import type { Plan } from "../../model/plan.js";
import { lazy } from "../../util/memo.js";
import { createDependencyTest } from "../graph.js";
import { groupByRow, selectRow } from "./index-rows.js";
import { classifyOutputNames, type OutputNames } from "./output-names.js";
import { listCountedRoles, listRequiredRoles } from "./output-requirements.js";
import type { ScoredMeasureName } from "./performance-measures.js";
import { getOutputUses, getReturnedOutputs } from "./returned-outputs.js";

// Which stored outputs a study reads, and which of them are declared `reproducible: false`.

const estimatorIndexes = new WeakMap<Plan, Map<string, Estimator[]>>();

function indexEstimatorsBySeriesId({ metrics, outputUses }: Plan): Map<string, Estimator[]> {
  const estimators = new Set(metrics.flatMap(({ subject }) => subject.estimator ?? [])).union(outputUses);
  return Map.groupBy(estimators, ({ series }) => series.id);
}

function isDeclaredReproducible({ schema }: Estimator, name: string): boolean {
  return schema.declarations.get(name)?.reproducible !== false;
}

/** Every candidate for a role counts as read, since the choice among them depends on their values. */
function listReadPaths(estimator: Estimator, uses: OutputUses, { candidates, paths }: OutputNames): string[] {
  const { hasTruthFormula } = estimator.schema;
  const returned = new Set(candidates.keys());
  const roles: OutputRole[] = [
    ...listCountedRoles(uses, returned, hasTruthFormula),
    ...[...uses.reference].flatMap((name) => listRequiredRoles(name as ScoredMeasureName, returned, hasTruthFormula)),
    ...[...uses.output].filter(isOutputRole),
  ];
  const isReproducible = (name: string): boolean => isDeclaredReproducible(estimator, name);
  const ofRoles = roles.filter(isReproducible).flatMap((role) => candidates.get(role) ?? []);
  // A user's summary may read any output.
  const listedNames = [...uses.output, ...(uses.summary.size > 0 ? paths.keys() : [])];
  const ofListed = listedNames.map((name) => ({ name, path: paths.get(name) ?? name }));
  return [...ofRoles, ...ofListed].filter(({ name }) => isReproducible(name)).map(({ path }) => path);
}

/** The stored outputs of `series` that some metric of `plan` reads, except those declared `reproducible: false`. */
export function listReadOutputs(plan: Plan, series: Series, storedNames: Iterable<string>): Set<string> {
  if (series.measure === TRUTH) return new Set(storedNames);
  const estimators = estimatorIndexes.getOrInsertComputed(plan, indexEstimatorsBySeriesId).get(series.id);
  if (!estimators) return new Set();
  const stored = new Set(storedNames);
  const getRows = lazy(() => groupByRow(stored.entries()));
  const paths = estimators.flatMap((estimator) => {
    const { indexRow, schema, estimand } = estimator;
    // In a row of an index, each name maps to the stored one.
    const row = indexRow && selectRow(getRows(), indexRow.key).outputs;
    const names = classifyOutputNames(row?.keys() ?? stored, schema).get(estimand) as OutputNames;
    const read = listReadPaths(estimator, getOutputUses(plan, estimator), names);
    return row ? read.flatMap((name) => row.get(name) ?? []) : read;
  });
  return new Set(paths).intersection(stored);
}

function isUseReproducible({ estimator, kind, name }: OutputUse, context: EvaluationContext): boolean {
  if (kind === "rate") return true;
  const { names, roles } = getReturnedOutputs(estimator, context);
  if (kind === "summary") return names.paths.keys().every((output) => isDeclaredReproducible(estimator, output));
  const read =
    kind === "output" ? [name] : listRequiredRoles(name as ScoredMeasureName, roles, estimator.schema.hasTruthFormula);
  const aliases = read.filter(isOutputRole).flatMap((role) => names.candidates.get(role) ?? []);
  return [...read, ...aliases.map((alias) => alias.name)].every((output) => isDeclaredReproducible(estimator, output));
}

/** Returns a test of whether a node depends on an output that is declared `reproducible: false`. */
export function createIrreproducibilityTest(context: EvaluationContext): (node: GraphNode) => boolean {
  return createDependencyTest(({ sources }) =>
    sources.some(({ outputUse }) => outputUse && !isUseReproducible(outputUse, context)),
  );
}
