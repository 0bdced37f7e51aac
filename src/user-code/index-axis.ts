import { findUpperBound } from "../numerics/search.js";
import type { IndexValue } from "./output-index.js";

/** A returned number matches a listed one if they differ by at most this fraction of their magnitude. */
export const INDEX_TOLERANCE = 1e-9;

/** The position of a value that the index does not list. */
export const UNLISTED = -1;

function parseNumber(text: string): number {
  return text.trim() === "" ? Number.NaN : Number(text);
}

/** True for 1, 2, … or 0, 1, …, which R and pandas give to rows that have no names. */
export function isDefaultSequence(names: readonly string[]): boolean {
  return [0, 1].some((first) => names.every((name, position) => name === String(first + position)));
}

/** One index of an entry. It finds the position of a returned value among the listed ones. */
export class IndexAxis {
  readonly isNumeric: boolean;
  private readonly isBoolean: boolean;
  private readonly positions: Map<number | string, number>;
  private readonly sorted: Float64Array;
  /** The magnitude that stands in for that of a listed 0: the smallest of the other values'. */
  private readonly zeroMagnitude: number;

  /** `stride` is the number of rows between two consecutive values. */
  constructor(
    readonly name: string,
    readonly values: readonly IndexValue[],
    readonly stride: number,
  ) {
    this.isNumeric = typeof values[0] === "number";
    this.isBoolean = typeof values[0] === "boolean";
    this.positions = new Map(values.map((value, i) => [this.isNumeric ? (value as number) : String(value), i]));
    this.sorted = Float64Array.from(this.isNumeric ? (values as number[]) : []).sort();
    const smallest = this.sorted.reduce((min, value) => Math.min(min, Math.abs(value) || Infinity), Infinity);
    this.zeroMagnitude = smallest < Infinity ? smallest : 1;
  }

  findPosition(value: IndexValue | null): number {
    if (value === null) return UNLISTED;
    if (this.isNumeric) return this.findNumber(typeof value === "string" ? parseNumber(value) : +value);
    if (!this.isBoolean) return this.positions.get(String(value)) ?? UNLISTED;
    return this.positions.get(String(value === 0 || value === 1 ? value === 1 : value).toLowerCase()) ?? UNLISTED;
  }

  /**
   * The position of each item of a named vector, or of each named row. Names that cannot be values of this index, such as
   * glmnet's s0, s1, …, are ignored if there is one for each value.
   */
  matchNames(names: readonly string[]): number[] {
    const positions = names.map((name) => this.findPosition(name));
    if (names.length !== this.values.length) return positions;
    const hasForeignNames = this.isNumeric && names.every((name) => Number.isNaN(parseNumber(name)));
    if (!hasForeignNames && !isDefaultSequence(names)) return positions;
    if (positions.some((position, i) => position !== UNLISTED && position !== i))
      throw new Error(
        `returned values named ${names[0]} to ${names.at(-1)}, which could be row numbers or values of ${this.name}. Remove the names, or return a table with the column ${this.name}`,
      );
    return [...names.keys()];
  }

  private findNumber(value: number): number {
    const exact = this.positions.get(value);
    if (exact !== undefined) return exact;
    const above = findUpperBound(this.sorted, value);
    for (const listed of this.sorted.subarray(Math.max(0, above - 1), above + 1)) {
      const magnitude = Math.abs(listed) || this.zeroMagnitude;
      if (Math.abs(value - listed) <= INDEX_TOLERANCE * magnitude) return this.positions.get(listed) as number;
    }
    return UNLISTED;
  }
}
