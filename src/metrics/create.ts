import type { AnalysisMetric, Metric } from "../model/metric.js";
import { computeFingerprint } from "../util/canonical.js";
import { restrictToCompleteCases } from "./kinds/complete-cases.js";
import { getRowId } from "./selection.js";

// The constructors of the nodes of the graph.

type MetricDefinition = Omit<Metric, "id" | "inputs" | "sources" | "subject" | "replications" | "completeCases">;

const NO_INPUTS: readonly Metric[] = [];

/** A metric that reads the stored values of the requested cell. */
export function createSourceMetric(
  { columns, measure, subject, replications }: Pick<Metric, "columns" | "measure" | "subject" | "replications">,
  definition: Omit<MetricDefinition, "columns" | "measure"> & Pick<Metric, "sources">,
): Metric {
  return {
    id: getRowId({ columns, measure }),
    columns,
    measure,
    subject,
    replications,
    inputs: NO_INPUTS,
    ...definition,
  };
}

/**
 * A metric of other metrics, with the fewest replications of any. It has the subject of the first of `primaryInputs`, and
 * is restricted to their complete cases if they have one such group.
 */
export function createMetric(
  definition: MetricDefinition & { inputs: readonly Metric[] },
  primaryInputs = definition.inputs,
): Metric {
  const replications = definition.inputs.reduce((min, input) => Math.min(min, input.replications), Infinity);
  const metric = {
    id: getRowId(definition),
    subject: primaryInputs[0].subject,
    replications,
    sources: [],
    ...definition,
  };
  const groups = [...new Set(primaryInputs.flatMap(({ completeCases }) => completeCases ?? []))];
  return restrictToCompleteCases(metric, groups.length === 1 ? groups[0] : undefined);
}

/**
 * A metric that describes `rows`, and whose `inputs` also include the rows that they are compared with. Each input keeps its
 * own replications, and its own restriction to complete cases.
 */
export function createComparisonMetric(
  rows: readonly Metric[],
  definition: MetricDefinition & { inputs: readonly Metric[] },
): Metric {
  const replications = rows.reduce((min, row) => Math.min(min, row.replications), Infinity);
  const [{ subject, completeCases }] = rows;
  return {
    id: getRowId(definition),
    subject,
    completeCases,
    replications,
    sources: [],
    spansCells: true,
    ...definition,
  };
}

/** `parameters` are the normalised options that, with the kind, the statistic and the inputs, determine the value. */
export function createAnalysisMetric(
  parameters: Record<string, string | number>,
  definition: Omit<AnalysisMetric, "id" | "sources">,
): AnalysisMetric {
  const { kind, statistic, inputs } = definition;
  const id = computeFingerprint([kind, statistic, parameters, inputs.map((input) => input.id)]);
  return { id, sources: [], ...definition };
}
