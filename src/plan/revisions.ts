import type { Origin } from "../model/cell.js";
import type { Revisions } from "../user-code/revisions.js";
import { computeFingerprint } from "../util/canonical.js";

// A stored value is keyed by stated revisions of plim's parts, not by hashes of its code, so an upgrade that leaves a
// part's numbers unchanged recomputes nothing. Methods, measures and data models state theirs as `revision`. Raise one in the
// commit that changes its numbers: revisions.test.ts and the baselines' guard fail otherwise.

/** The revisions that every value depends on. */
export const SHARED_REVISIONS: Revisions = { streams: 1, formulas: 1 };

/** A hash of all the code that computes a value. Revision 1 is omitted, so that naming a new part changes no key. */
export function computeCodeHash(
  seed: number,
  { model, method, revisions, origins }: { model: string; method: string; revisions: Revisions; origins: Origin[] },
): string {
  const raised = Object.fromEntries(Object.entries(revisions).filter(([, revision]) => revision > 1));
  return computeFingerprint([seed, model, method, raised, origins.map(({ hash }) => hash)]);
}
