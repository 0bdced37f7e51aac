// The settings of a user's plain function, which has no schema.

/** A number whose spelling matters: an infinity, which JSON cannot hold, or 1.0, which Python tells from 1. */
export class WrittenNumber {
  constructor(readonly value: number) {}
}

/** The values of a numeric index, which Python gets as an array. */
export class NumericVector {
  constructor(readonly values: number[]) {}
}

export type Argument =
  null | number | boolean | string | WrittenNumber | NumericVector | Argument[] | { [name: string]: Argument };

/** How a plan holds a `WrittenNumber`. */
export function encodeWrittenNumber(value: number): { $number: string } {
  return { $number: String(value) };
}

/** How a plan holds the values of an index as an argument. */
export function encodeIndexValues(values: readonly unknown[]): unknown {
  return values.every((value) => typeof value === "number") ? { $vector: values } : values;
}

/** A plan's value. With `keepsTypes`, written numbers and numeric vectors get their classes. */
export function decodeNumbers(plain: unknown, keepsTypes = false): Argument {
  if (typeof plain !== "object" || plain === null) return plain as Argument;
  if (Array.isArray(plain)) return plain.map((item) => decodeNumbers(item, keepsTypes));
  if ("$number" in plain) return keepsTypes ? new WrittenNumber(Number(plain.$number)) : Number(plain.$number);
  if ("$vector" in plain)
    return keepsTypes ? new NumericVector(plain.$vector as number[]) : [...(plain.$vector as number[])];
  return Object.fromEntries(Object.entries(plain).map(([name, value]) => [name, decodeNumbers(value, keepsTypes)]));
}
