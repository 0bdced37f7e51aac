import { type IndexAxis, isDefaultSequence, UNLISTED } from "./index-axis.js";
import { getIndexLayout, type IndexLayout } from "./index-layout.js";
import { crossLists, formatIndexedName, type IndexDefinition, MISSING_ROW, SHARED_ROW } from "./output-index.js";
import { MAX_OUTPUTS, type Outputs } from "./outputs.js";
import {
  describeShape,
  formatItems,
  hasText,
  type Items,
  isPortableRecord,
  isScalar,
  readColumnItems,
  readItems,
  readMatrixColumn,
  readMatrixRow,
} from "./portable-shapes.js";
import type { PortableMatrix, PortableRecord, PortableScalar, PortableValue } from "./portable-value.js";

// Matches what a call returned to the rows of its entry's index.

/** The consecutive rows that a part of the result describes. The indices before `axes` are fixed. */
interface RowRange {
  axes: readonly IndexAxis[];
  firstRow: number;
}

type NamedColumns = (readonly [name: string, items: Items])[];

/** An entry of a record whose key names a value of an index. `name` is the rest of the key. */
interface KeyMatch {
  position: number;
  name?: string;
}

function countRangeRows({ axes: [first] }: RowRange): number {
  return first ? first.stride * first.values.length : 1;
}

function narrowRange({ axes: [first, ...others], firstRow }: RowRange, position: number): RowRange {
  return { axes: others, firstRow: firstRow + position * first.stride };
}

function joinNames(prefix: string | undefined, name: string | undefined): string | undefined {
  return prefix === undefined || name === undefined ? (prefix ?? name) : `${prefix}.${name}`;
}

function toNumber(item: PortableScalar): number {
  return item === null ? Number.NaN : +item;
}

/** An object sorts its integer keys, so a record with such keys has lost its order, and is returned unchanged. */
function dropNames(record: PortableRecord): PortableValue {
  const keys = Object.keys(record.entries);
  const isOrdered = isDefaultSequence(keys) || !keys.some((key) => /^\d+$/.test(key));
  return isOrdered ? { type: "list", items: Object.values(record.entries) } : record;
}

/** A key is VALUE, or VALUE.NAME or NAME.VALUE as R's `c()` joins names. The longest value that fits is taken. */
function matchKey(axis: IndexAxis, key: string): KeyMatch | undefined {
  const position = axis.findPosition(key);
  if (position !== UNLISTED) return { position };
  if (axis.isNumeric || !key.includes(".")) return undefined;
  const dots = Array.from(key.matchAll(/\./g), ({ index }) => index);
  const splits = [
    ...dots.toReversed().map((dot) => ({ position: axis.findPosition(key.slice(0, dot)), name: key.slice(dot + 1) })),
    ...dots.map((dot) => ({ position: axis.findPosition(key.slice(dot + 1)), name: key.slice(0, dot) })),
  ];
  return splits.find((split) => split.position !== UNLISTED);
}

/** Collects the outputs of one call. In each method, `name` is the output's name so far, if it has one yet. */
class OutputCollector {
  private readonly outputs: Outputs = {};
  private readonly names = new Set<string>();
  private readonly isRowReturned: Uint8Array;
  /** Single numbers beside vectors, which apply to each row that is returned. */
  private readonly constants: { name: string; value: number; range: RowRange }[] = [];
  /** The values of an index column, for the error that no listed row was returned. */
  private returnedKeys?: readonly [name: string, items: Items];

  constructor(
    private readonly result: PortableValue,
    private readonly layout: IndexLayout,
    private readonly defaultName?: string,
  ) {
    this.isRowReturned = new Uint8Array(layout.rowCount);
  }

  collect(): Outputs {
    const { outputs, isRowReturned, layout } = this;
    this.addValue(this.result, undefined, { axes: layout.axes, firstRow: 0 });
    if (!isRowReturned.includes(1)) {
      const [name, items] = this.returnedKeys ?? [];
      throw this.createShapeError(items?.length ? `, in which ${name} = ${formatItems(items)}` : "");
    }
    for (const { name, value, range } of this.constants) {
      const storedNames = this.registerName(name);
      const endRow = range.firstRow + countRangeRows(range);
      for (let row = range.firstRow; row < endRow; row++) if (isRowReturned[row]) outputs[storedNames[row]] ??= value;
    }
    for (let row = 0; row < layout.rowCount; row++)
      if (!isRowReturned[row]) outputs[layout.getStoredNames(MISSING_ROW)[row]] = 1;
    return outputs;
  }

  private addValue(value: PortableValue, name: string | undefined, range: RowRange): void {
    const items = isScalar(value) ? [value] : readItems(value);
    if (items) this.addVector(items, name, range);
    else if (isScalar(value) || !("type" in value)) return;
    else if (value.type === "record") this.addRecord(value.entries, name, range);
    else if (value.type === "list") this.addList(value.items, name, range);
    else if (value.type === "matrix") this.addMatrix(value, name, range);
    else if (value.type === "table") {
      const columns = Object.entries(value.columns).map(([key, column]) => [key, readColumnItems(column)] as const);
      this.addTable(columns, value.rowNames, name, range);
    }
  }

  private addVector(items: Items, name: string | undefined, range: RowRange): void {
    if (hasText(items)) {
      if (this.layout.axes.length === 0) throw this.createShapeError();
      return;
    }
    const rowCount = countRangeRows(range);
    const isConstant = items.length === 1 && rowCount > 1;
    if (!isConstant && (items.length !== rowCount || (rowCount > 1 && range.axes.length > 1)))
      throw this.createShapeError();
    if (isConstant && this.defaultName === undefined && name !== undefined) {
      this.constants.push({ name, value: toNumber(items[0]), range });
      return;
    }
    const storedNames = this.registerName(name);
    for (let i = 0; i < rowCount; i++) this.setOutput(storedNames, range.firstRow + i, items[isConstant ? 0 : i]);
  }

  private addRecord(entries: Record<string, PortableValue>, name: string | undefined, range: RowRange): void {
    const keys = Object.keys(entries);
    const [axis] = range.axes;
    if (range.axes.some((one) => Object.hasOwn(entries, one.name))) {
      this.addTable(this.readRecordColumns(entries, name), undefined, name, range);
      return;
    }
    // At the top, the keys of single numbers name a fit's outputs, but a truth's rows.
    const isTopLevelVector =
      this.defaultName !== undefined && !keys.some((key) => key.split(".").includes(this.defaultName as string));
    const isNamedVector = (name !== undefined || isTopLevelVector) && Object.values(entries).every(isScalar);
    if (axis && isNamedVector) {
      this.returnedKeys ??= [axis.name, keys];
      for (const [i, position] of axis.matchNames(keys).entries())
        if (position !== UNLISTED) this.addValue(entries[keys[i]], name, narrowRange(range, position));
      return;
    }
    const matches = keys.map((key) => axis && matchKey(axis, key));
    if (matches.some(Boolean)) this.addKeyedRecord(entries, matches, name, range);
    else for (const key of keys) this.addValue(entries[key], joinNames(name, key), range);
  }

  /** `matches` has an item for each entry. Of the entries that name no listed row, only plain outputs are kept. */
  private addKeyedRecord(
    entries: Record<string, PortableValue>,
    matches: readonly (KeyMatch | undefined)[],
    name: string | undefined,
    range: RowRange,
  ): void {
    const isWholeResult = name === undefined && range.axes.length === this.layout.axes.length;
    for (const [i, [key, value]] of Object.entries(entries).entries()) {
      const match = matches[i];
      if (match) this.addValue(value, joinNames(name, match.name), narrowRange(range, match.position));
      else if (isWholeResult && typeof value === "number" && !key.includes("."))
        this.outputs[formatIndexedName(key, SHARED_ROW)] = value;
    }
  }

  /** A record with an index column is a table, in which a single value applies to every row. */
  private readRecordColumns(entries: Record<string, PortableValue>, name: string | undefined): NamedColumns {
    const columns = Object.entries(entries).map(([key, value]) => {
      const items = isScalar(value) ? [value] : readItems(isPortableRecord(value) ? dropNames(value) : value);
      if (!items) throw this.createShapeError(`, in which ${joinNames(name, key)} is not a plain vector`);
      return [key, items] as const;
    });
    const keyColumns = columns.filter(([key]) => this.layout.axes.some((axis) => axis.name === key));
    const rowCount = Math.max(...keyColumns.map(([, items]) => items.length));
    return columns.map(([key, items]) => {
      if (items.length === rowCount) return [key, items];
      if (items.length === 1) return [key, new Array<PortableScalar>(rowCount).fill(items[0])];
      throw this.createShapeError(", whose vectors differ in length");
    });
  }

  /** The items are rows with their own index values, or else correspond to the values of the first index. */
  private addList(items: PortableValue[], name: string | undefined, range: RowRange): void {
    const [axis] = range.axes;
    const hasKey = (item: PortableValue): boolean =>
      !isScalar(item) &&
      (isPortableRecord(item) ? axis.name in item.entries : "columns" in item && axis.name in item.columns);
    if (axis && items.every(hasKey)) for (const item of items) this.addValue(item, name, range);
    else if (items.length !== (axis?.values.length ?? 1)) throw this.createShapeError();
    else for (const [i, item] of items.entries()) this.addValue(item, name, axis ? narrowRange(range, i) : range);
  }

  /** The outputs are the columns, as in R's table of coefficients, or the rows, as from `sapply`. */
  private addMatrix(matrix: PortableMatrix, name: string | undefined, range: RowRange): void {
    const { rowNames, columnNames, rowCount, columnCount, values } = matrix;
    const [axis] = range.axes;
    const namesRows = (names?: string[]): boolean => !!axis && !!names?.some((key) => axis.findPosition(key) >= 0);
    const isVector = Math.min(rowCount, columnCount) === 1 && (name ?? this.defaultName) !== undefined;
    const vectorNames = columnCount === 1 ? rowNames : columnNames;
    if (isVector && name !== undefined && axis && vectorNames) {
      this.addRecord(Object.fromEntries(vectorNames.map((key, i) => [key, values[i]])), name, range);
    } else if (isVector && (name !== undefined || !(rowNames || columnNames))) {
      this.addVector(values, name, range);
    } else if (rowNames && (!columnNames || (namesRows(columnNames) && !namesRows(rowNames)))) {
      const columns = rowNames.map((key, row) => [key, readMatrixRow(matrix, row)] as const);
      this.addTable(columns, columnNames, name, range);
    } else if (columnNames) {
      const columns = columnNames.map((key, column) => [key, readMatrixColumn(matrix, column)] as const);
      this.addTable(columns, rowNames, name, range);
    } else throw this.createShapeError();
  }

  private addTable(
    columns: NamedColumns,
    rowNames: string[] | undefined,
    name: string | undefined,
    range: RowRange,
  ): void {
    const keyAxes = range.axes.filter((axis) => columns.some(([key]) => key === axis.name));
    const rows = keyAxes.length > 0 ? this.matchKeyColumns(columns, keyAxes) : this.matchRows(columns, rowNames, range);
    // A truth may omit an index on which it does not depend.
    const omittedAxes = keyAxes.length > 0 ? range.axes.filter((axis) => !keyAxes.includes(axis)) : range.axes.slice(1);
    if (omittedAxes.length > 0 && this.defaultName === undefined) throw this.createShapeError();
    const offsets = crossLists(omittedAxes.map(({ values, stride }) => values.map((_, i) => i * stride))).map((terms) =>
      terms.reduce((sum, term) => sum + term, range.firstRow),
    );
    for (const [key, items] of columns) {
      if (hasText(items) || this.layout.axes.some((axis) => axis.name === key)) continue;
      const storedNames = this.registerName(joinNames(name, key));
      for (const offset of offsets)
        for (let i = 0; i < rows.length; i++)
          if (rows[i] !== UNLISTED) this.setOutput(storedNames, offset + rows[i], items[i]);
    }
  }

  /** For each row of a table, its offset from the first row of the range. */
  private matchKeyColumns(columns: NamedColumns, keyAxes: readonly IndexAxis[]): number[] {
    const rows = new Array<number>(columns[0][1].length).fill(0);
    for (const axis of keyAxes) {
      const column = columns.find(([key]) => key === axis.name) as NamedColumns[0];
      const positions = Array.from(column[1], (item) => axis.findPosition(item));
      if (!this.returnedKeys || positions.every((position) => position === UNLISTED)) this.returnedKeys = column;
      for (const [i, position] of positions.entries())
        rows[i] = position === UNLISTED || rows[i] === UNLISTED ? UNLISTED : rows[i] + position * axis.stride;
    }
    return rows;
  }

  /** A table with no index column is matched to the first index by its row names, or else by position. */
  private matchRows(columns: NamedColumns, rowNames: string[] | undefined, { axes: [axis] }: RowRange): number[] {
    const rowCount = columns[0]?.[1].length ?? 0;
    if (axis && rowNames?.some((key) => axis.findPosition(key) !== UNLISTED))
      return axis.matchNames(rowNames).map((position) => (position === UNLISTED ? position : position * axis.stride));
    // Its rows could be in another order than the index.
    const misnamed = columns.find(
      ([, items]) => axis && hasText(items) && Array.from(items).some((item) => axis.findPosition(item) !== UNLISTED),
    );
    if (misnamed) throw this.createShapeError(`, in which ${misnamed[0]} holds the values of ${axis.name}`);
    if (rowCount !== (axis?.values.length ?? 1)) throw this.createShapeError();
    if (!axis) return [0];
    if (rowNames && !axis.isNumeric && axis.matchNames(rowNames).includes(UNLISTED))
      throw this.createShapeError(`, whose rows are named ${formatItems(rowNames)}`);
    return axis.values.map((_, position) => position * axis.stride);
  }

  /** Returns the output's stored name in each row. */
  private registerName(givenName: string | undefined): readonly string[] {
    const name = givenName ?? this.defaultName;
    if (!name) throw this.createShapeError(", which has a number without a name such as estimate");
    if (this.names.add(name).size > MAX_OUTPUTS)
      throw new Error(`returned more than the limit of ${MAX_OUTPUTS} outputs for each row`);
    return this.layout.getStoredNames(name);
  }

  private setOutput(storedNames: readonly string[], row: number, item: PortableScalar): void {
    if (Object.hasOwn(this.outputs, storedNames[row])) throw this.createDuplicateError(storedNames[row], row);
    this.outputs[storedNames[row]] = toNumber(item);
    this.isRowReturned[row] = 1;
  }

  private createDuplicateError(storedName: string, row: number): Error {
    if (this.layout.axes.length === 0) return new Error(`returned two numbers named ${storedName}`);
    return new Error(
      `returned ${describeShape(this.result)}, which has two rows for ${this.layout.describeRow(row)}. Expected one. Add the column that distinguishes them to index`,
    );
  }

  private createShapeError(detail = ""): Error {
    const isSingleTruth = this.defaultName !== undefined && this.layout.axes.length === 0;
    const expected = isSingleTruth
      ? "one number, or { truth, se }. For several values, give the entry an index, such as index: { term: [x1, x2] }"
      : this.layout.describeExpectedShape();
    return new Error(`returned ${describeShape(this.result)}${detail}. Expected ${expected}`);
  }
}

/**
 * The outputs of one call, under their stored names. Throws if `value` has the wrong shape, repeats a row, or has none of
 * the listed rows. `index` may be empty. Pass the same `index` object for every call of a batch, since it keys a cache.
 *
 * `defaultName` is for a truth. It names a bare number or vector, and a value then applies to every value of an index that
 * it omits.
 */
export function createIndexedOutputs(value: PortableValue, index: IndexDefinition, defaultName?: string): Outputs {
  return new OutputCollector(value, getIndexLayout(index), defaultName).collect();
}
