import type { PairedShift } from "../../baseline/blocks.js";
import { CHANGE_KINDS, type Comparison, FALSE_ALARM_RATE, isExplainedBySamplingError } from "../../baseline/compare.js";
import { describeEntry } from "../../baseline/entry.js";
import { changesOnlyRandomNumbers } from "../../baseline/provenance.js";
import { describeColumns, listVaryingColumns } from "../../metrics/selection.js";
import type { CheckResult } from "../../study/check.js";

// Formats the result of a check, for the terminal, JUnit and the Markdown summary.

const MAX_CHANGES_SHOWN = 15;
const MAX_CAUSES_SHOWN = 4;

export function hasPassed({ failing, problems }: CheckResult): boolean {
  return failing.length + problems.length === 0;
}

/** Lists the settings that differ between a check's values. */
export function listVaryingSettings({ comparisons }: CheckResult): string[] {
  const rows = comparisons.map(({ of }) => of).filter(({ kind }) => kind === "value");
  return listVaryingColumns(rows, [...new Set(rows.flatMap(({ columns }) => Object.keys(columns)))]);
}

/** Formats two numbers with enough digits to distinguish them. */
function formatChange(before: number, after: number): string {
  let digits = 4;
  while (digits < 17 && before !== after && before.toPrecision(digits) === after.toPrecision(digits)) digits++;
  return [before, after].map((value) => Number(value.toPrecision(digits))).join(" → ");
}

/** Formats the relative change, if both values have the same sign. */
function formatPercentChange(before: number, after: number): string | undefined {
  if (!(after / before > 0) || after === before) return undefined;
  const percent = (100 * (after - before)) / Math.abs(before);
  return `${percent > 0 ? "+" : ""}${Number(percent.toPrecision(Math.abs(percent) < 99.5 ? 2 : 3))}%`;
}

function describeShift({ increaseCount, decreaseCount, blockCount }: PairedShift): string {
  const direction = increaseCount > decreaseCount ? "higher" : "lower";
  return `${direction} in ${Math.max(increaseCount, decreaseCount)} of ${blockCount} paired blocks of replications`;
}

export function describeChange({ of, change, before, after, size, shift }: Comparison, settingNames: string[]): string {
  if (!before || !after) return `${change}: ${describeEntry(of, settingNames)}`;
  const editedNames = Object.keys({ ...before.columns, ...after.columns }).filter(
    (name) => before.columns[name] !== after.columns[name],
  );
  const edit = [before, after].map(({ columns }) => describeColumns(columns, editedNames) || "none").join(" → ");
  const details = [
    change === "changed" && formatPercentChange(before.value, after.value),
    shift && describeShift(shift),
    Number.isFinite(size) ? `${size.toPrecision(3)} standard errors` : "no standard error",
    change === "changed in spread" && `standard error ${formatChange(before.se, after.se)}`,
    before.used !== after.used && `${before.used} → ${after.used} replications`,
  ];
  const name = describeEntry(
    of,
    settingNames.filter((column) => !editedNames.includes(column)),
  );
  return `${change}: ${name}${editedNames.length > 0 ? ` (${edit})` : ""}\n    ${formatChange(before.value, after.value)} (${details.filter(Boolean).join("; ")})`;
}

function formatChangeCounts(comparisons: readonly Comparison[]): string {
  const counts = CHANGE_KINDS.map((kind) => [
    comparisons.filter((comparison) => comparison.change === kind).length,
    kind,
  ]);
  return counts.flatMap(([count, kind]) => (count ? [`${count} ${kind}`] : [])).join(", ");
}

function describeCauses({ causes }: CheckResult): string {
  if (causes.length === 0)
    return "nothing that the baseline records has changed, so the cause is another input, such as the environment";
  const omitted = causes.length > MAX_CAUSES_SHOWN ? `; and ${causes.length - MAX_CAUSES_SHOWN} more` : "";
  return `changed since the baseline: ${causes
    .slice(0, MAX_CAUSES_SHOWN)
    .map(({ text }) => text)
    .join("; ")}${omitted}`;
}

function formatHeadline(check: CheckResult, statistical: boolean): string {
  const { file, updated, comparisons, failing, problems } = check;
  if (failing.length > 0) return `FAILED: ${describeCauses(check)}`;
  if (problems.length > 0) return `FAILED: ${problems[0].split("\n")[0]}`;
  if (updated) return `ok: wrote ${file}`;
  return `ok: ${formatChangeCounts(comparisons)}${statistical ? ` (false-alarm rate ${100 * FALSE_ALARM_RATE}% over all values)` : ""}`;
}

function listAdvice({ failing, causes }: CheckResult): string[] {
  if (failing.length === 0) return [];
  if (changesOnlyRandomNumbers(causes) && failing.every(({ change }) => isExplainedBySamplingError(change)))
    return ["These are new random numbers for the same study: --statistical accepts them, and --update records them."];
  return ["If the change is intended, --update records it."];
}

/** Returns a title that names the cause of a failure, and the lines of detail. */
export function describeCheck(check: CheckResult, statistical: boolean): { title: string; details: string[] } {
  const { name, file, updated, comparisons, failing, problems } = check;
  const settingNames = listVaryingSettings(check);
  const changes = failing.length > 0 ? failing : comparisons.filter(({ change }) => change !== "identical").slice(0, 3);
  const [, ...firstProblemDetails] = problems[0]?.split("\n") ?? [];
  const details = [
    ...(failing.length > 0 ? [`of ${comparisons.length} values, ${formatChangeCounts(failing)}`] : []),
    ...(failing.length > 0 ? [] : [...firstProblemDetails.map((line) => line.trim()), ...problems.slice(1)]),
    ...changes.slice(0, MAX_CHANGES_SHOWN).map((comparison) => describeChange(comparison, settingNames)),
    ...(changes.length > MAX_CHANGES_SHOWN ? [`and ${changes.length - MAX_CHANGES_SHOWN} smaller changes`] : []),
    ...(failing.length > 0 ? problems : []),
    ...(updated && problems.length > 0 ? [`wrote ${file}`] : []),
    ...listAdvice(check),
  ];
  return { title: `${name}: ${formatHeadline(check, statistical)}`, details };
}
