import type { Variates } from "../../numerics/random.js";
import { findUpperBound } from "../../numerics/search.js";
import type { Draw } from "../../posterior/draws/steps.js";
import { countFailures, countSuccesses, type GroupedData, type HeightPrior } from "../../posterior/groups.js";

/** The value of `sizeBias` under the dyadic prior, whose steps are equal cells. See StepModel. */
const EQUAL_CELLS_SIZE_BIAS = 1;

interface StepPrior {
  heights: HeightPrior;
  sizeBias: number;
}

/** Samples the limits of the step that contains `point` from the prior, given `jumpCount` jumps, which may be Infinity. */
function sampleStepLimits(point: number, jumpCount: number, sizeBias: number, variates: Variates): [number, number] {
  if (jumpCount === Infinity) return [point, point];
  if (sizeBias === EQUAL_CELLS_SIZE_BIAS) {
    const cellCount = jumpCount + 1;
    const cell = Math.min(jumpCount, Math.floor(point * cellCount));
    return [cell / cellCount, (cell + 1) / cellCount];
  }
  const sampleDistanceToJump = (): number => -Math.log(1 - variates.uniform()) / jumpCount;
  return [point - sampleDistanceToJump(), point + sampleDistanceToJump()];
}

/** Returns the groups [from, to) whose x is in [lower, upper), or equals `point`. The limits may round to `point`. */
function findGroupRange({ x }: GroupedData, point: number, lower: number, upper: number): [number, number] {
  const countBelow = (limit: number): number => {
    const index = findUpperBound(x, limit);
    return x[index - 1] === limit ? index - 1 : index;
  };
  // The last step is closed at 1.
  const to = upper >= 1 ? x.length : Math.max(countBelow(upper), findUpperBound(x, point));
  return [countBelow(lower), to];
}

/**
 * Returns the value of a draw at one point. For an unbuilt draw, it samples the step that contains the point from the
 * prior, and that step's height from its Beta posterior. The data change the distribution of the step only if it can
 * contain two distinct values of x, so the error is of order (n / M)², and is 0 under the dyadic prior.
 */
export function evaluateDrawAtPoint(
  draw: Draw,
  point: number,
  { heights, sizeBias }: StepPrior,
  getGroups: () => GroupedData,
  variates: Variates,
): number {
  if (draw.built) return draw.heights[draw.jumps.findLastIndex((jump) => jump <= point) + 1];
  const groups = getGroups();
  const [from, to] = findGroupRange(groups, point, ...sampleStepLimits(point, draw.count, sizeBias, variates));
  return variates.beta(countSuccesses(groups, from, to) + heights.a, countFailures(groups, from, to) + heights.b);
}
