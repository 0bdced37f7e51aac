import { findConnectedComponents, listSummaryInputs } from "../metrics/graph.js";
import { describeColumns, listVaryingColumns } from "../metrics/selection.js";
import type { Cell, StoppingRule } from "../model/cell.js";
import type { Metric } from "../model/metric.js";
import type { ClaimPart, Plan, StoppingGroup } from "../model/plan.js";
import type { SpecDocument } from "../spec/document.js";
import { toCanonicalJson } from "../util/canonical.js";
import { formatSuggestion } from "../util/suggest.js";

// A stopping group is a connected component of the metric graph: cells whose replications are compared with each other.

type Graph = Pick<Plan, "groups" | "columns" | "metrics" | "analyses" | "claims">;

export function isSameRule(first?: StoppingRule, second?: StoppingRule): boolean {
  const serialize = (rule?: StoppingRule): string => toCanonicalJson(rule ? [rule.least, rule.most, rule.until] : []);
  return first === second || serialize(first) === serialize(second);
}

function validateSameRule(document: SpecDocument, cells: readonly Cell[], columnOrder: readonly string[]): void {
  const other = cells.find(({ stopping }) => !isSameRule(stopping, cells[0].stopping));
  if (!other) return;
  const both = [cells[0], other];
  const [first, second] = both.map(({ columns }) => describeColumns(columns, listVaryingColumns(both, columnOrder)));
  const { path } = (other.stopping ?? cells[0].stopping) as StoppingRule;
  document.throwError(
    path,
    `cells that are compared stop together, so they need the same replications: ${first}; ${second}`,
  );
}

/** `metrics` are those under one rule of the spec. */
function validateTarget(document: SpecDocument, metrics: readonly Metric[], claimParts: readonly ClaimPart[]): void {
  const { until, path } = metrics[0].subject.cell.stopping as StoppingRule;
  if (until === "decided") {
    const claimed = new Set(claimParts.flatMap(({ metric }) => listSummaryInputs(metric)));
    if (!metrics.some((metric) => claimed.has(metric)))
      document.addError([...path, "until"], "no claim covers these rows, so there is nothing to decide");
    return;
  }
  const measures = [...new Set(metrics.map(({ measure }) => measure))];
  if (Object.keys(until).length === 0) document.addError([...path, "until"], "until names no measure");
  for (const name of Object.keys(until).filter((measure) => !measures.includes(measure)))
    document.addError(
      [...path, "until", name],
      `these rows have no measure "${name}". ${formatSuggestion(name, measures)}`,
      "key",
    );
}

/** Returns the groups in the order of the plan. Errors in the rules go to `document`. */
export function createStoppingGroups(
  document: SpecDocument,
  { groups, columns, metrics, analyses, claims }: Graph,
): StoppingGroup[] {
  const allCells = groups.flatMap(({ cells }) => cells);
  if (!allCells.some(({ stopping }) => stopping)) return [];
  const claimParts = claims.flatMap(({ parts }) => parts);
  const comparisons = [
    ...claimParts.map(({ metric }) => metric),
    ...analyses.filter(({ stopsTogether }) => stopsTogether),
  ];
  const components = findConnectedComponents(allCells, [...metrics, ...comparisons]);
  for (const cells of components) validateSameRule(document, cells, columns);
  const metricsWithRule = metrics.filter(({ subject }) => subject.cell.stopping);
  for (const ruleMetrics of Map.groupBy(metricsWithRule, ({ subject }) => subject.cell.stopping?.path.join()).values())
    validateTarget(document, ruleMetrics, claimParts);

  const metricsByCell = Map.groupBy(metricsWithRule, ({ subject }) => subject.cell);
  const partsByCell = Map.groupBy(claimParts, ({ metric }) => listSummaryInputs(metric)[0].subject.cell);
  return components.flatMap((cells) => {
    const rule = cells[0].stopping;
    if (!rule) return [];
    return {
      rule,
      cells,
      metrics: cells.flatMap((cell) => metricsByCell.get(cell) ?? []),
      claimParts: cells.flatMap((cell) => partsByCell.get(cell) ?? []),
    };
  });
}
