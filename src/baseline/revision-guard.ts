import type { Metric } from "../model/metric.js";
import type { Plan } from "../model/plan.js";
import { computeFingerprint } from "../util/canonical.js";
import { compareValues } from "./compare.js";
import type { BaselineEntry } from "./entry.js";

// The store serves a built-in method's values for as long as their revisions are unchanged. If such a value changes
// without a new revision, every user's store would continue to serve the old one.

/** Returns a function that hashes the store's key of a metric. A metric that depends on a user's code, or on other nodes, has none. */
export function createStoreKeyLookup({ groups }: Plan): (metric: Metric) => string | undefined {
  const builtIn = groups.filter(({ origins }) => origins.length === 0);
  const codeHashes = new Map(builtIn.flatMap(({ codeHash, cells }) => cells.map(({ id }) => [id, codeHash])));
  return ({ kind, inputs, subject: { cell, series } }) =>
    codeHashes.has(cell.id) && (kind === "stored" || kind === "output") && inputs.length === 0
      ? computeFingerprint([series.id, codeHashes.get(cell.id), series.revision]).slice(0, 12)
      : undefined;
}

/** The entries that changed by more than rounding error, with the same store key and the same replication count. */
export function listUnrevisedChanges(
  before: readonly BaselineEntry[],
  after: readonly BaselineEntry[],
): BaselineEntry[] {
  const filterKeyed = (entries: readonly BaselineEntry[]): BaselineEntry[] => entries.filter(({ key }) => key);
  const actual = filterKeyed(after).map((recorded) => ({ recorded }));
  return compareValues(filterKeyed(before), actual).flatMap(({ change, before: old, after: current }) => {
    const hasChanged = change !== "identical" && change !== "rounding";
    return hasChanged && old && current && old.key === current.key && old.used === current.used ? [current] : [];
  });
}
