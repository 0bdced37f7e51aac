import { createIrreproducibilityTest } from "../metrics/estimators/read-outputs.js";
import { getRowKey } from "../metrics/selection.js";
import type { PlanContext } from "../model/plan.js";
import { type EntryIdentity, getEntryKind, identifyMetric } from "./entry.js";
import { listAllAnalyses } from "./observe.js";

/** Only a contrast needs its id, since its columns are those of one side. The number of crossings may differ between runs. */
function getKey({ id, kind, columns, measure }: Omit<EntryIdentity, "statistic">): string {
  return kind === "contrast" ? id : `${kind} ${getRowKey(columns, measure)}`;
}

/** The result is false for an entry that depends on an output with `reproducible: false`. */
export function createReproducibilityTest(context: PlanContext): (identity: EntryIdentity) => boolean {
  const isIrreproducible = createIrreproducibilityTest(context);
  const metrics = context.plan.metrics.filter(isIrreproducible).map((metric) => identifyMetric(metric));
  if (metrics.length === 0) return () => true;
  const analyses = listAllAnalyses(context.plan).filter(isIrreproducible);
  const keys = new Set(
    [...metrics, ...analyses.map((metric) => ({ ...metric, kind: getEntryKind(metric) }))].map(getKey),
  );
  return (identity) => !keys.has(getKey(identity));
}
