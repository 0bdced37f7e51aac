// An entry's `index`, by which one call returns many rows, and the names under which those rows' outputs are stored.

export type IndexValue = number | string | boolean;

/** Each index with its values, in the spec's order. The values of one index are distinct, and have one type. */
export type IndexDefinition = readonly (readonly [name: string, values: readonly IndexValue[]])[];

/** The key of a cell's settings that holds its `IndexDefinition`. No setting of a user can have this name. */
export const INDEX_KEY = "$index";

/** The output that is 1 in a row that a call did not return. No output of a user can have this name. */
export const MISSING_ROW = "";

/** The row key of an output that was returned beside the rows. */
export const SHARED_ROW = "";

const NO_INDEX: IndexDefinition = [];

/** The result is empty if the settings have no index. */
export function getIndex(settings: Readonly<Record<string, unknown>>): IndexDefinition {
  return (settings[INDEX_KEY] as IndexDefinition | undefined) ?? NO_INDEX;
}

/** Every combination of one item from each list. The last list varies fastest. */
export function crossLists<Item>(lists: readonly (readonly Item[])[]): Item[][] {
  return lists.reduce<Item[][]>((rows, items) => rows.flatMap((row) => items.map((item) => [...row, item])), [[]]);
}

/** `values` has one value of each index. The key contains no `[`, so that a stored name splits in one way. */
export function formatRowKey(values: readonly IndexValue[]): string {
  return values.map((value) => String(value).replace(/[%,[]/g, encodeURIComponent)).join(",");
}

/** The stored name of one row's output, such as `estimate[x1,0.5]`. */
export function formatIndexedName(name: string, rowKey: string): string {
  return `${name}[${rowKey}]`;
}

export function splitIndexedName(storedName: string): { name: string; rowKey: string } {
  const start = storedName.lastIndexOf("[");
  return { name: storedName.slice(0, start), rowKey: storedName.slice(start + 1, -1) };
}
