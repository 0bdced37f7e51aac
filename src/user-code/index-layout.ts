import { IndexAxis } from "./index-axis.js";
import { crossLists, formatIndexedName, formatRowKey, type IndexDefinition } from "./output-index.js";
import { formatCount, formatItems } from "./portable-shapes.js";

/** The rows of an index, numbered from 0 with the last index varying fastest. One layout serves every call of a batch. */
export class IndexLayout {
  readonly axes: readonly IndexAxis[];
  readonly rowCount: number;
  private readonly rowKeys: readonly string[];
  private readonly storedNames = new Map<string, readonly string[]>();

  constructor(index: IndexDefinition) {
    const countRows = (part: IndexDefinition): number => part.reduce((count, [, values]) => count * values.length, 1);
    this.axes = index.map(([name, values], i) => new IndexAxis(name, values, countRows(index.slice(i + 1))));
    this.rowCount = countRows(index);
    this.rowKeys = crossLists(index.map(([, values]) => values)).map(formatRowKey);
  }

  /** The stored name of the output `name` in each row. */
  getStoredNames(name: string): readonly string[] {
    return this.storedNames.getOrInsertComputed(name, () =>
      this.axes.length === 0 ? [name] : this.rowKeys.map((rowKey) => formatIndexedName(name, rowKey)),
    );
  }

  /** Such as `term = x1, lambda = 0.5`. */
  describeRow(row: number): string {
    return this.axes
      .map(({ name, values, stride }) => `${name} = ${values[Math.floor(row / stride) % values.length]}`)
      .join(", ");
  }

  /** What a function should return. */
  describeExpectedShape(): string {
    const [first, ...others] = this.axes;
    if (!first)
      return "named numbers, or a table of one row. To return several rows, give the entry an index, such as index: { term: [x1, x2] }";
    if (others.length > 0) return `a table with the columns ${this.axes.map(({ name }) => name).join(" and ")}`;
    const { name, values } = first;
    return `a table with the column ${name}, or named vectors of ${formatCount(values.length, "number")}, for ${name} = ${formatItems(values)}`;
  }
}

const layouts = new WeakMap<IndexDefinition, IndexLayout>();

export function getIndexLayout(index: IndexDefinition): IndexLayout {
  return layouts.getOrInsertComputed(index, () => new IndexLayout(index));
}
