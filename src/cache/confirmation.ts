import { type Batch, selectBatchPart } from "../model/task.js";
import { createDependencySet, type DependencySet, getDependencyKey } from "../user-code/dependencies/dependency.js";
import type { PlanIndex } from "./plan-index.js";

/** Cells whose stored values were computed again and matched. */
export interface ConfirmedCells {
  cellIds: string[];
  /** The code hash that computed them again, and the one under which 0.2.0 would have stored them. */
  code: string;
  legacyCode: string;
  /** What that computation used. */
  dependencies: DependencySet;
}

/** A record in the store that some of what was there when it was written needs no further verification. */
export interface Confirmation {
  id: string;
  entries: ConfirmedCells[];
  /** The size of each file then. */
  sizes: Record<string, number>;
}

const indexes = new WeakMap<Confirmation, Map<string, ConfirmedCells>>();
const mergedSets = new WeakMap<ConfirmedCells, Map<string, DependencySet>>();

export function isUnrecorded({ dependencies }: Batch): boolean {
  return dependencies?.items.some(({ kind }) => kind === "unrecorded") ?? false;
}

/** What the values used keeps its recorded state, so values that an edit has invalidated stay invalid. */
function mergeDependencies(stored: DependencySet, entry: ConfirmedCells): DependencySet {
  return mergedSets
    .getOrInsertComputed(entry, () => new Map())
    .getOrInsertComputed(stored.id, () => {
      const retainedItems = stored.items.filter(({ kind }) => kind !== "source" && kind !== "unrecorded");
      const keys = new Set(retainedItems.map(getDependencyKey));
      return createDependencySet([
        ...retainedItems,
        ...entry.dependencies.items.filter((one) => !keys.has(getDependencyKey(one))),
      ]);
    });
}

/** Splits a batch into the parts that a confirmation covers, with their dependencies brought up to date, and the rest. */
export function applyConfirmation(
  batch: Batch,
  confirmation: Confirmation,
  plan: PlanIndex,
): { batch: Batch; isConfirmed: boolean }[] {
  const { dependencies } = batch;
  if (!dependencies) return [{ batch, isConfirmed: false }];
  const byCell = indexes.getOrInsertComputed(
    confirmation,
    ({ entries }) => new Map(entries.flatMap((entry) => entry.cellIds.map((id) => [id, entry]))),
  );
  const codeKey = isUnrecorded(batch) ? "legacyCode" : "code";
  const findEntry = (id: string): ConfirmedCells | undefined => {
    const entry = byCell.get(plan.find(id)?.cell.id ?? "");
    return entry?.[codeKey] === batch.code ? entry : undefined;
  };
  const entries = new Set([...batch.series, ...batch.pictures.map(([cellId]) => cellId)].map(findEntry));
  return [...entries].map((entry) => {
    const part = entries.size === 1 ? batch : selectBatchPart(batch, (id) => findEntry(id) === entry);
    if (!entry) return { batch: part, isConfirmed: false };
    return {
      batch: { ...part, code: entry.code, dependencies: mergeDependencies(dependencies, entry) },
      isConfirmed: true,
    };
  });
}
