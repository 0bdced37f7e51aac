import { pow } from "../numerics/special.js";

/** A power of two near `magnitude`. Division by it is exact, and keeps squares from overflowing or underflowing. */
export function chooseScale(magnitude: number): number {
  return magnitude > 0 ? pow(2, Math.min(1023, Math.floor(Math.log2(magnitude)))) : 1;
}

/** The largest absolute value, ignoring NaN. */
export function findMaxMagnitude(values: Float64Array): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) if (Math.abs(values[i]) > largest) largest = Math.abs(values[i]);
  return largest;
}

/** The shorter vector is padded with zeros. */
export function computeDotProduct(first: Float64Array, second: Float64Array): number {
  let sum = 0;
  for (let j = Math.min(first.length, second.length) - 1; j >= 0; j--) sum += first[j] * second[j];
  return sum;
}
