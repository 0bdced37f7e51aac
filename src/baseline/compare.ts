import { findPairedShift, type PairedShift, pairBlocks } from "./blocks.js";
import { type ActualEntry, type BaselineEntry, type EntryIdentity, getEntryKey } from "./entry.js";
import { matchSuccessors } from "./successors.js";
import { detectChange, RELATIVE_TOLERANCE, standardiseDifference } from "./two-sample-test.js";

/** The probability that --statistical raises a false alarm on a study, over all of its values. */
export const FALSE_ALARM_RATE = 0.01;

export const CHANGE_KINDS = [
  "identical",
  "rounding",
  "without a pooled value",
  "within Monte Carlo error",
  "undefined in one run",
  "changed",
  "changed in spread",
  "with other settings",
  "missing",
  "not in the baseline",
] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export interface Comparison {
  of: EntryIdentity;
  change: ChangeKind;
  before?: BaselineEntry;
  after?: BaselineEntry;
  /** The difference, in its standard errors. */
  size: number;
  /** Set if the paired test of a row's blocks found the change. */
  shift?: PairedShift;
}

/** The fraction of a value's false-alarm rate that goes to the paired test, where that applies. */
const PAIRED_ALPHA_FRACTION = 0.25;

function classifyChange(
  before: BaselineEntry,
  actual: ActualEntry,
  alpha: number,
): Pick<Comparison, "change" | "shift"> {
  const { recorded: after, estimate, crossFitted } = actual;
  if (Number.isNaN(before.value) && Number.isNaN(after.value)) return { change: "identical" };
  // The candidates of a `best` row are compared themselves, and determine both its standard error and whether it is pooled.
  if (crossFitted && Number.isNaN(after.value - before.value)) return { change: "without a pooled value" };
  // Whether a slope exists can depend on one replication, and the rows that it is made of are compared in any case.
  if (after.kind !== "value" && Number.isNaN(after.value - before.value)) return { change: "undefined in one run" };
  if (before.used === after.used) {
    // A value near 0, such as a slope, is compared on the scale of its standard error, or of its inputs.
    const scale = Math.max(Math.abs(before.value), Math.abs(after.value), before.se || 0);
    const tolerance = RELATIVE_TOLERANCE * scale + (estimate?.roundingError ?? 0);
    const seDifference = crossFitted ? 0 : Math.abs(after.se - before.se) || 0;
    const gap = Math.max(Math.abs(after.value - before.value), seDifference);
    if (gap <= tolerance) return { change: gap === 0 ? "identical" : "rounding" };
  }
  // Noise alone reorders rows that nearly tie, and the ranked rows are compared themselves.
  if (actual.ranked) return { change: "within Monte Carlo error" };
  const pairs = pairBlocks(before, actual);
  const pairedAlpha = pairs.length > 0 ? PAIRED_ALPHA_FRACTION * alpha : 0;
  const shift = findPairedShift(pairs, before.se, pairedAlpha);
  if (shift) return { change: "changed", shift };
  const changedAspect = detectChange(before, actual, alpha - pairedAlpha);
  if (!changedAspect) return { change: "within Monte Carlo error" };
  return { change: changedAspect === "value" ? "changed" : "changed in spread" };
}

/** Every value of either side, the largest changes first. */
export function compareValues(recorded: readonly BaselineEntry[], actual: readonly ActualEntry[]): Comparison[] {
  const old = new Map(recorded.map((entry) => [getEntryKey(entry), entry]));
  const current = new Map(actual.map((entry) => [getEntryKey(entry.recorded), entry]));
  const removed = [...old].filter(([key]) => !current.has(key)).map(([, entry]) => entry);
  const added = [...current].filter(([key]) => !old.has(key)).map(([, entry]) => entry.recorded);
  const successors = matchSuccessors(removed, added);
  const paired = new Set(successors.values());

  const comparisons = [...old].map(([key, before]): Comparison => {
    const actualEntry = current.get(key);
    const after = actualEntry?.recorded ?? successors.get(before);
    if (!after) return { of: before, before, change: "missing", size: Infinity };
    const { change, shift } = actualEntry
      ? classifyChange(before, actualEntry, FALSE_ALARM_RATE / old.size)
      : { change: "with other settings" as const };
    const isSame = change === "identical" || change === "rounding";
    return { of: after, before, after, change, shift, size: isSame ? 0 : standardiseDifference(before, after).size };
  });
  for (const after of added)
    if (!paired.has(after)) comparisons.push({ of: after, after, change: "not in the baseline", size: Infinity });
  const getRank = ({ change }: Comparison): number => CHANGE_KINDS.indexOf(change);
  return comparisons.sort((a, b) => getRank(b) - getRank(a) || b.size - a.size);
}

/** True if different random numbers can cause the change. */
export function isExplainedBySamplingError(change: ChangeKind): boolean {
  return change === "within Monte Carlo error" || change === "undefined in one run";
}

export function isPassing({ of, change, before }: Comparison, statistical: boolean): boolean {
  if (change === "identical" || change === "rounding" || change === "without a pooled value") return true;
  if (of.kind !== "crossing") return statistical && isExplainedBySamplingError(change);
  // A crossing is made of values that are compared themselves, and how many there are can depend on one replication.
  // 0.1.0 recorded none where a slope was exactly 0.
  return statistical ? change !== "changed" : Number.isNaN(before?.value) && change !== "missing";
}
