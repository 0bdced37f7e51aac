import { getRowKey } from "../metrics/selection.js";
import type { BaselineEntry } from "./entry.js";

/** The columns in which one side has a value that the other has not. */
function findEditedColumns(removed: readonly BaselineEntry[], added: readonly BaselineEntry[]): Set<string> {
  const [old, current] = [removed, added].map(
    (side) =>
      new Map(
        side.flatMap(({ columns }) => Object.entries(columns).map(([name, value]) => [`${name} ${value}`, name])),
      ),
  );
  const unshared = [...old, ...current].filter(([setting]) => !(old.has(setting) && current.has(setting)));
  return new Set(unshared.map(([, name]) => name));
}

/** After an edit to a setting, maps each removed entry to the added entry that differs from it only in that setting, in order. */
export function matchSuccessors(
  removed: readonly BaselineEntry[],
  added: readonly BaselineEntry[],
): Map<BaselineEntry, BaselineEntry> {
  const edited = findEditedColumns(removed, added);
  const getMatchKey = ({ kind, measure, columns }: BaselineEntry): string => {
    const uneditedColumns = Object.entries(columns).filter(([name]) => !edited.has(name));
    return `${kind} ${getRowKey(Object.fromEntries(uneditedColumns), measure)}`;
  };
  const addedByKey = Map.groupBy(added, getMatchKey);
  const successors = new Map<BaselineEntry, BaselineEntry>();
  for (const [key, removedGroup] of Map.groupBy(removed, getMatchKey)) {
    const addedGroup = addedByKey.get(key) ?? [];
    if (addedGroup.length === removedGroup.length)
      for (const [i, old] of removedGroup.entries()) successors.set(old, addedGroup[i]);
  }
  return successors;
}
