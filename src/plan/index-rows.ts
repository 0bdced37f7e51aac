import type { IndexRow } from "../model/estimator.js";
import type { ParameterValues } from "../model/settings.js";
import { crossLists, formatRowKey, getIndex, type IndexDefinition } from "../user-code/output-index.js";
import type { FitVariant } from "./cells.js";

/** One combination of the values of an entry's indices. */
export interface PlannedIndexRow extends IndexRow {
  readonly columns: ParameterValues;
  /** The values that a formula may read. */
  readonly numbers: Record<string, number>;
  /** The name and the value of the first index, which the keys of a `truth` map match. */
  readonly firstName: string;
  readonly firstValue: string;
}

function createRows(index: IndexDefinition, labels: FitVariant["indexLabels"]): PlannedIndexRow[] {
  const lists = index.map(([name, values], k) =>
    values.map((value, i) => ({
      name,
      value,
      label: labels?.[k][i] ?? (typeof value === "number" ? value : String(value)),
    })),
  );
  return crossLists(lists).map((items) => ({
    key: formatRowKey(items.map(({ value }) => value)),
    description: items.map(({ name, label }) => `${name} = ${label}`).join(", "),
    columns: Object.fromEntries(items.map(({ name, label }) => [name, label])),
    numbers: Object.fromEntries(items.flatMap(({ name, value }) => (typeof value === "number" ? [[name, value]] : []))),
    firstName: items[0].name,
    firstValue: String(items[0].label),
  }));
}

/** Lists the rows of each distinct index once, since all the cells of an entry usually share them. */
export class IndexRows {
  private readonly rowsByIndex = new Map<string, PlannedIndexRow[]>();

  /** Undefined if the fit has no index. */
  list({ value, indexLabels }: FitVariant): readonly PlannedIndexRow[] | undefined {
    const index = getIndex(value);
    if (index.length === 0) return undefined;
    return this.rowsByIndex.getOrInsertComputed(JSON.stringify([index, indexLabels]), () =>
      createRows(index, indexLabels),
    );
  }
}
