import type { ConfirmedCells } from "../../cache/confirmation.js";
import type { InvalidationCause } from "../../cache/invalidation-rules.js";
import type { Study } from "../../plan/study.js";
import { createDependencySet } from "../../user-code/dependencies/dependency.js";
import { findStaticDependencies } from "../static-dependencies.js";
import { describeDifference } from "./differences.js";
import type { SampleVerdict } from "./spot-check.js";

// What follows from the verdicts of a spot check.

export interface Consequence {
  cause: InvalidationCause;
  /** What is invalid: the verdict's cell, all that its code computed, or the errors that its code gave. */
  extent: "cell" | "code" | "failures";
  verdict: SampleVerdict;
}

/** Values with no record of their packages are invalid if the packages that computed them again have other versions. */
function checkLegacyVersions(verdict: SampleVerdict): Consequence | undefined {
  const { legacySoftware = {}, batch } = verdict;
  const changed = Object.entries(batch.software ?? {}).find(
    ([name, version]) => (legacySoftware[name] ?? version) !== version,
  );
  if (!changed) return undefined;
  const [name, version] = changed;
  return {
    cause: { rule: "package-changed", detail: `${name} has changed (${legacySoftware[name]} → ${version})` },
    extent: "cell",
    verdict,
  };
}

function checkFailureRecurs(verdict: SampleVerdict): Consequence | undefined {
  if (verdict.kind !== "changed" || !("failure" in verdict.difference.before)) return undefined;
  const detail = "a stored failure did not recur when it was computed again";
  return { cause: { rule: "failure-did-not-recur", detail }, extent: "failures", verdict };
}

/** A new error where nothing has been edited may be transient, so it invalidates nothing. */
export function isTransientError(verdict: SampleVerdict): boolean {
  return verdict.kind === "changed" && "failure" in verdict.difference.after && !verdict.needsVerification;
}

/** Where nothing is known to have changed, the unknown cause may bear on every cell of the code. */
function checkValueRecurs(verdict: SampleVerdict): Consequence | undefined {
  if (verdict.kind !== "changed" || isTransientError(verdict)) return undefined;
  const detail = `a stored value came out differently when it was computed again: ${describeDifference(verdict.difference)}`;
  return { cause: { rule: "value-differs", detail }, extent: verdict.needsVerification ? "cell" : "code", verdict };
}

export function findConsequence(verdict: SampleVerdict): Consequence | undefined {
  return checkLegacyVersions(verdict) ?? checkFailureRecurs(verdict) ?? checkValueRecurs(verdict);
}

/** The cells that needed verification, and whose every sample passed. */
export function listConfirmedCells(study: Study, verdicts: SampleVerdict[]): ConfirmedCells[] {
  const entries = new Map<string, ConfirmedCells>();
  const verified = verdicts.filter(({ needsVerification }) => needsVerification);
  for (const [cell, cellVerdicts] of Map.groupBy(verified, (verdict) => verdict.cell)) {
    if (cellVerdicts.some((verdict) => findConsequence(verdict))) continue;
    const [{ group, batch }] = cellVerdicts;
    const isLegacy = cellVerdicts.some(({ legacySoftware }) => legacySoftware);
    const entry = entries.getOrInsertComputed(`${group.codeHash} ${batch.dependencies?.id} ${isLegacy}`, () => ({
      cellIds: [],
      code: group.codeHash,
      legacyCode: group.legacyCodeHash,
      dependencies: createDependencySet([
        ...(batch.dependencies?.items ?? []),
        // One replication shows only some of what the others used, so for values with no record all reachable code counts.
        ...(isLegacy ? findStaticDependencies(study.catalog, group, "reachable").items : []),
      ]),
    }));
    entry.cellIds.push(cell.id);
  }
  return [...entries.values()];
}
