import { type Estimator, type Fits, isOutputRole, type OutputRole } from "../../model/estimator.js";
import type { EvaluationContext, Metric, RowIdentity } from "../../model/metric.js";
import type { PlanContext } from "../../model/plan.js";
import { countReplications, readSeries } from "../evaluate.js";
import { getColumnsKey } from "../selection.js";
import { getReturnedOutputs, type ResolvedRole, type ReturnedOutputs } from "./returned-outputs.js";

// The outputs of estimators, as replications.csv and the zip plot show them.

/** The estimate, and every other role that the study reads of an estimator. */
function resolveReadRoles(outputs: ReturnedOutputs): Map<OutputRole, ResolvedRole> {
  const listedRoles = [...outputs.uses.output].filter(isOutputRole);
  const resolvedRoles = new Map<OutputRole, ResolvedRole>();
  for (const role of ["estimate" as const, ...outputs.listCountedRoles(), ...listedRoles]) {
    const resolved = outputs.tryResolve(role);
    if (resolved) resolvedRoles.set(role, resolved);
  }
  return resolvedRoles;
}

/** What a metric's estimator returned, under the standard names. */
export function getFits({ subject: { estimator } }: Metric, context: EvaluationContext): Partial<Fits> {
  if (!estimator) return {};
  const outputs = getReturnedOutputs(estimator, context);
  // replications.csv has an output under a standard name even if no measure reads it.
  const unread = [...outputs.names.paths].filter(([name]) => isOutputRole(name));
  return Object.fromEntries([
    ...unread.map(([name, path]) => [name, outputs.stored.get(path)]),
    ...Array.from(resolveReadRoles(outputs), ([role, { values }]) => [role, values]),
  ]);
}

/** The metrics that are computed from estimators' outputs, in sets that differ only in their measure. */
export function groupEstimatorMetrics(metrics: readonly Metric[]): Metric[][] {
  const selected = metrics.filter(
    ({ subject, isCrossFitted, spansCells }) =>
      subject.series === subject.estimator?.series && !isCrossFitted && !spansCells,
  );
  return [...Map.groupBy(selected, ({ columns }) => getColumnsKey(columns)).values()];
}

/** Keyed by the standard name for a role that the study reads, and otherwise by the name that the function returned. */
function listOutputs(
  estimator: Estimator,
  metrics: readonly Metric[],
  context: EvaluationContext,
): Map<string, Float64Array> {
  const returned = getReturnedOutputs(estimator, context);
  const roles = resolveReadRoles(returned);
  const outputs = new Map<string, Float64Array>(Array.from(roles, ([role, { values }]) => [role, values]));
  const renamed = new Set(roles.values().flatMap(({ sources }) => sources.map(({ path }) => path)));
  const computed = metrics.filter(({ kind }) => kind !== "output").map(({ measure }) => measure);
  const takenNames = new Set([...roles.keys(), ...computed]);
  for (const [name, path] of returned.names.paths) {
    // Such a name is in the record of an estimand that the spec does not list.
    const isOfOtherEstimand = estimator.estimand !== undefined && name === path && name.includes(".");
    if (renamed.has(path) || isOfOtherEstimand) continue;
    outputs.set(takenNames.has(name) ? `output.${name}` : name, returned.stored.get(path) as Float64Array);
  }
  return outputs;
}

/** The outputs that `measures` does not list, under the settings of the metrics that are computed from them. */
export function listUnlistedOutputs(context: PlanContext): (RowIdentity & { values: Float64Array })[] {
  return groupEstimatorMetrics(context.plan.metrics).flatMap((siblings) => {
    const [first] = siblings;
    const { length } = readSeries(context, first.subject, countReplications(first, context)).values;
    const listed = new Set(siblings.map(({ measure }) => measure));
    return [...listOutputs(first.subject.estimator as Estimator, siblings, context)]
      .filter(([measure]) => !listed.has(measure))
      .map(([measure, values]) => ({ columns: first.columns, measure, values: values.subarray(0, length) }))
      .sort((a, b) => (a.measure < b.measure ? -1 : 1));
  });
}
