import type { Variates } from "../../numerics/random.js";
import { countFailures, countSuccesses, type GroupedData, type HeightPrior } from "../groups.js";

/** A step function with `count` jumps. heights[i] is its value from jumps[i − 1] up to jumps[i]. */
export interface StepFunction {
  built: true;
  count: number;
  jumps: number[];
  heights: number[];
}

/** A draw with too many jumps to build. Its count is Infinity if it exceeds the range of a double. */
export interface UnbuiltDraw {
  built: false;
  count: number;
  jumps: null;
  heights: null;
}

export type Draw = StepFunction | UnbuiltDraw;

export function createUnbuiltDraw(count: number): UnbuiltDraw {
  return { built: false, count, jumps: null, heights: null };
}

/** The maximum number of jumps in a built draw, for n points. */
export function getBuildLimit(n: number): number {
  return Math.min(2 ** 25, Math.max(4096, 16 * n));
}

/** The gaps that hold jumps, from right to left, as flattened pairs (gap index, jumps). It always lists both margins. */
export type CutPattern = number[];

export function countJumps(pattern: CutPattern): number {
  let total = 0;
  for (let index = 1; index < pattern.length; index += 2) total += pattern[index];
  return total;
}

/** Samples a draw given its pattern. The draw is built unless it exceeds the build limit. */
export function sampleDraw(groups: GroupedData, heights: HeightPrior, pattern: CutPattern, variates: Variates): Draw {
  const count = countJumps(pattern);
  return count > getBuildLimit(groups.n)
    ? createUnbuiltDraw(count)
    : sampleStepFunction(groups, heights, pattern, variates);
}

/** Samples the jump positions given the pattern, and each height from its Beta posterior. */
export function sampleStepFunction(
  groups: GroupedData,
  heights: HeightPrior,
  pattern: CutPattern,
  variates: Variates,
): StepFunction {
  return buildStepFunction(groups.x, heights, pattern, variates, (from, to) =>
    variates.beta(countSuccesses(groups, from, to) + heights.a, countFailures(groups, from, to) + heights.b),
  );
}

/**
 * Samples the jumps uniformly within their gaps between the sorted `x`. `getRunHeight` gives the height of the step that
 * contains x[from] to x[to − 1], and is called from left to right. A step that contains no x has a height from the prior.
 */
export function buildStepFunction(
  x: Float64Array,
  { a, b }: HeightPrior,
  pattern: CutPattern,
  variates: Variates,
  getRunHeight: (from: number, to: number) => number,
): StepFunction {
  const lastGap = x.length;
  const jumps: number[] = [];
  const heights: number[] = [];
  for (let index = pattern.length - 2; index >= 0; index -= 2) {
    const gap = pattern[index];
    const gapJumps = pattern[index + 1];
    const start = gap === 0 ? 0 : x[gap - 1];
    const end = gap === lastGap ? 1 : x[gap];
    if (gapJumps === 1) jumps.push(end - (end - start) * variates.uniform());
    else if (gapJumps > 1) appendSortedUniforms(jumps, gapJumps, start, end, variates);
    const emptySteps = gapJumps - 1 + +(gap === 0) + +(gap === lastGap);
    for (let k = 0; k < emptySteps; k++) heights.push(variates.beta(a, b));
    if (gap === lastGap) break;
    heights.push(getRunHeight(gap, pattern[index - 2]));
  }
  return { built: true, count: jumps.length, jumps, heights };
}

/** Uniform order statistics on [start, end], as the partial sums of count + 1 exponentials divided by their total. */
function appendSortedUniforms(values: number[], count: number, start: number, end: number, variates: Variates): void {
  const first = values.length;
  let total = 0;
  for (let k = 0; k <= count; k++) {
    total -= Math.log(1 - variates.uniform());
    if (k < count) values.push(total);
  }
  for (let k = first; k < values.length; k++) values[k] = Math.min(end, start + ((end - start) * values[k]) / total);
}
