import type { z } from "zod";
import { validateOutputDeclarations } from "../metrics/estimators/output-schema.js";
import { collectOutputUses } from "../metrics/graph.js";
import type { EntryMetrics, MetricKind } from "../metrics/kind.js";
import { ReferenceValidator } from "../metrics/references.js";
import { METRIC_KINDS } from "../metrics/registry.js";
import { describeColumns } from "../metrics/selection.js";
import type { Metric } from "../model/metric.js";
import type { Plan } from "../model/plan.js";
import type { Settings } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import { SWEEP_KEYS } from "../spec/schema/config.js";
import { introspectSetting } from "../spec/schema/introspect.js";
import { createClaim, validateClaims } from "./claims.js";
import type { ScenarioTable } from "./conditions/scenarios.js";
import type { StudyConfig } from "./config.js";
import { listFitPlotViews, listTimedCellIds } from "./figure-cells.js";
import { listQuotations, validateReportReferences } from "./report-references.js";
import { createStoppingGroups } from "./stopping-groups.js";
import type { Study } from "./study.js";
import { type ExpandedSweeps, SweepExpansion } from "./sweep-expansion.js";
import { Expander } from "./sweeps/expander.js";
import { validateParamsAreUsed } from "./unused-settings.js";

type PlanSource = Pick<Study, "name" | "input" | "config" | "catalog">;

/** In order of first appearance, except that data settings precede `method`, and a family's settings follow the family. */
function orderColumns(metrics: readonly Metric[]): string[] {
  const order: string[] = [];
  const seen = new Set<string>();
  for (const { columns } of metrics) {
    const names = Object.keys(columns);
    for (const [i, name] of names.entries()) {
      if (seen.has(name)) continue;
      seen.add(name);
      const familyIndex = order.findLastIndex((other) => other.split(".")[0] === name.split(".")[0]);
      const isDataSetting = i < names.indexOf("method") && seen.has("method");
      const defaultIndex = isDataSetting ? order.indexOf("method") : order.length;
      order.splice(familyIndex >= 0 ? familyIndex + 1 : defaultIndex, 0, name);
    }
  }
  return order;
}

function findDuplicate(existing: readonly Metric[], created: readonly Metric[]): Metric | undefined {
  if (created.length === 0) return undefined;
  const createdById = new Map<string, Metric>();
  for (const metric of created) {
    if (createdById.has(metric.id)) return metric;
    createdById.set(metric.id, metric);
  }
  return existing.find(({ id }) => createdById.has(id));
}

/** The error is at the first of the kind's keys that the spec has, or at `methods` if it has none of them. */
function reportDuplicate(document: SpecDocument, kind: Pick<MetricKind, "keys">, { measure, columns }: Metric): void {
  const key = Object.keys(kind.keys).find((name) => name in (document.value as Settings)) ?? "methods";
  // The kind may have reported the cause itself.
  if (document.hasErrorsUnder([key])) return;
  document.addError(
    [key],
    `${key} defines a duplicate row of ${measure} at ${describeColumns(columns)}. Rows must differ in their measure or their settings.`,
    "key",
  );
}

/** Returns the listed metrics, followed by those that each kind computes from its predecessors. */
function addComputedMetrics(
  document: SpecDocument,
  config: StudyConfig,
  { metrics: listed, metricsByEntry }: ExpandedSweeps,
): Metric[] {
  const expander = new Expander(document, new Map(), { params: {} }, false);
  const entries = Array.from(
    metricsByEntry,
    ([{ raw, path }, metrics]): EntryMetrics => ({
      path,
      metrics,
      parseKey<Schema extends z.ZodType>(key: string, schema: Schema) {
        if (raw[key] === undefined) return undefined;
        const [parsed] = expander.expandValue(introspectSetting(schema), raw[key], { path: [...path, key], name: key });
        return parsed?.value as z.output<Schema> | undefined;
      },
    }),
  );
  let metrics = listed;
  for (const kind of METRIC_KINDS) {
    const created = kind.createMetrics?.(config, { document, metrics, entries }) ?? [];
    const duplicate = findDuplicate(metrics, created);
    if (duplicate) reportDuplicate(document, kind, duplicate);
    metrics = metrics.concat(created);
  }
  return metrics;
}

function validateReferences(config: StudyConfig, validator: ReferenceValidator): void {
  validateClaims(config.claims, validator);
  for (const kind of METRIC_KINDS) kind.validate?.(config, validator);
  validateReportReferences(config, validator);
}

/** The nodes that are computed from the estimates of `metrics`. Of several analysis metrics with one id, the first is kept. */
export function createAnalysisGraph(
  config: StudyConfig,
  metrics: readonly Metric[],
): Pick<Plan, "analyses" | "claims"> {
  const quoted = listQuotations(config);
  const analyses = METRIC_KINDS.flatMap((kind) => kind.createAnalyses?.(config, metrics, quoted) ?? []);
  return {
    analyses: Array.from(Map.groupBy(analyses, ({ id }) => id).values(), ([first]) => first),
    claims: config.claims.map((claim) => createClaim(claim, metrics)),
  };
}

/** Expands a spec into cells and a graph of metrics. Throws an InputError that lists every error in `document`. */
export function createPlan(
  document: SpecDocument,
  { name, input, config, catalog }: PlanSource,
  scenarios?: ScenarioTable,
): Plan {
  const spec = document.value as Settings;
  const expanded = new SweepExpansion(document, catalog, spec, config, scenarios).expand(input.replications);
  const { groups } = expanded;
  // After an error in the sweeps some metrics are absent, so references to them cannot be validated.
  if (document.hasErrorsUnder([...SWEEP_KEYS, "measures"])) document.throwIfErrors();
  validateOutputDeclarations(document, config, expanded.metrics);
  const metrics = addComputedMetrics(document, config, expanded);
  const columns = orderColumns(metrics);
  if (!document.hasErrorsUnder([...SWEEP_KEYS, "derived"]) && metrics.length > 0)
    validateReferences(config, new ReferenceValidator(document, metrics, columns));
  document.throwIfErrors();

  const graph = { groups, columns, metrics, ...createAnalysisGraph(config, metrics) };
  const stoppingGroups = createStoppingGroups(document, graph);
  // A formula with an error may be the one that reads a param.
  if (!document.hasErrors) validateParamsAreUsed(document, spec.params);
  document.throwIfErrors();
  return {
    name,
    input,
    ...graph,
    stoppingGroups,
    outputUses: collectOutputUses(metrics),
    replicationLimit: Infinity,
    fitPlotViews: listFitPlotViews(config, metrics),
    timedCellIds: listTimedCellIds(config, { columns, metrics }),
  };
}
