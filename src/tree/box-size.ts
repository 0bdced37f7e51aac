import { InputError } from "../util/errors.js";

/** The minimum box size k(n) of GO (3.5), rounded up. */
export type BoxSize = (n: number) => number;

/** A box is split once it contains this multiple of k(n) points (GO section 5). */
export const SPLIT_FACTOR = 8;

/** The rule first evaluates k at this sample size, so that k = 3 log n is valid. */
const MIN_EVALUATED_N = 2;
const MAX_EXHAUSTIVELY_CHECKED_N = 1000;

export function createBoxSize(formula: (variables: ArrayLike<number>) => number): BoxSize {
  const variables = new Float64Array(1);
  return (n) => {
    variables[0] = n;
    return Math.ceil(formula(variables));
  };
}

/** Returns k(n), or k(2) if n is smaller than 2. */
export function evaluateBoxSize(k: BoxSize, n: number): number {
  return k(Math.max(MIN_EVALUATED_N, n));
}

/** Throws unless k is positive, finite and nondecreasing up to `maxN`. It checks each n to 1,000, then steps of 1%. */
export function validateBoxSize(k: BoxSize, maxN: number): void {
  const getNextN = (n: number): number =>
    n < MAX_EXHAUSTIVELY_CHECKED_N || n >= maxN ? n + 1 : Math.min(maxN, Math.ceil(1.01 * n));
  let previous = 1;
  for (let n = MIN_EVALUATED_N; n <= Math.max(MIN_EVALUATED_N, maxN); n = getNextN(n)) {
    const value = k(n);
    if (!(value >= 1 && value < Infinity))
      throw new InputError(`k must be positive and finite, but k(${n}) is ${value}`);
    if (value < previous)
      throw new InputError(`k must not decrease, but it falls from ${previous} to ${value} at n = ${n}`);
    previous = value;
  }
}
