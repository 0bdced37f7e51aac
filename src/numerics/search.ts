/** Returns the first index in [from, to) whose entry exceeds `value`, or `to` if there is none. */
export function findUpperBound(
  sorted: Float64Array | Int32Array,
  value: number,
  from = 0,
  to: number = sorted.length,
): number {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] > value) to = middle;
    else from = middle + 1;
  }
  return from;
}

/** Returns the smallest integer above `low` that satisfies a monotone `predicate`, which is not called at `low`. */
export function findFirstInteger(predicate: (value: number) => boolean, low: number): number {
  let high = low + 1;
  for (let step = 1; !predicate(high); step *= 2) {
    low = high;
    high += step;
  }
  for (;;) {
    const middle = Math.floor(low / 2 + high / 2);
    // Above 2^53, adjacent doubles differ by more than 1, so the loop ends when no double lies between the limits.
    if (middle <= low || middle >= high) return high;
    if (predicate(middle)) high = middle;
    else low = middle;
  }
}
