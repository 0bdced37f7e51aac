import { mkdirSync, realpathSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { createEvaluationContext } from "../metrics/evaluate.js";
import type { Plan, PlanContext } from "../model/plan.js";
import type { Study } from "../plan/study.js";
import { type Baseline, formatBaseline } from "./baseline.js";
import { type BaselineEntry, describeEntry } from "./entry.js";
import { observeSlice, observeStudy, recordWithBlocks } from "./observe.js";
import { createProvenance } from "./provenance.js";
import { createStoreKeyLookup, listUnrevisedChanges } from "./revision-guard.js";
import { SLICE, sliceStudy } from "./slice.js";

/** `entries` start with one for each metric of `plan`. */
function addStoreKeys(plan: Plan, entries: BaselineEntry[]): BaselineEntry[] {
  const getStoreKey = createStoreKeyLookup(plan);
  return entries.map((entry, i) => ({ ...entry, key: plan.metrics[i] && getStoreKey(plan.metrics[i]) }));
}

/** Writes the baseline of a complete run. If it must not replace `replaced`, writes nothing and returns the reason. */
export function writeBaseline(file: string, study: Study, context: PlanContext, replaced?: Baseline): string[] {
  const sliced = sliceStudy(study, SLICE);
  const sliceEntries = observeSlice(createEvaluationContext(sliced, context.table, context.counts));
  const parts = {
    values: addStoreKeys(study, observeStudy(context).map(recordWithBlocks)),
    quick: addStoreKeys(
      sliced,
      sliceEntries.map(({ recorded }) => ({ ...recorded, spread: undefined })),
    ),
  };
  const unrevised = (["values", "quick"] as const).flatMap((part) =>
    listUnrevisedChanges(replaced?.getEntries(part, []) ?? [], parts[part]),
  );
  if (unrevised.length > 0)
    return [
      `plim's own numbers have moved while their revision has not, so stores would keep the old ones: ${describeEntry(unrevised[0])}\n    Raise the revision in plim, or pass --overwrite.`,
    ];
  mkdirSync(dirname(file), { recursive: true });
  const specFile = relative(realpathSync(dirname(file)), realpathSync(study.input.file)).replaceAll(sep, "/");
  const provenance = createProvenance(study, context.table);
  writeFileAtomic.sync(file, formatBaseline({ file: specFile, provenance, slice: SLICE, ...parts }));
  return [];
}
