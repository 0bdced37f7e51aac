import { logGamma, pow } from "../../numerics/special.js";
import { LayeredFilter } from "../filter/layered-filter.js";
import type { GroupedData } from "../groups.js";

/** For one gap, indexed by its number of jumps: the probability, and its products with the mean height on each side. */
interface GapMoments {
  probabilities: Float64Array;
  leftMoments: Float64Array;
  rightMoments: Float64Array;
}

/**
 * Σ_m e^logWeights[m] · Z_m · E[g(x) | data, M = m] at sorted points. `totalMass` is the same sum without the expectation.
 * The backward layers start from the weights, so layer maxJumps − j holds every continuation after j jumps.
 */
export function computeLayerMean(
  forward: LayeredFilter,
  reversedGroups: GroupedData,
  logWeights: readonly number[],
  totalMass: number,
  points: Float64Array,
): Float64Array {
  const { groups, heights } = forward;
  const { count, x } = groups;
  const maxJumps = logWeights.length - 1;
  const getLogInitialWeight = (layer: number): number => logWeights[maxJumps - layer] + logGamma(maxJumps - layer + 1);
  const backward = new LayeredFilter(reversedGroups, heights, forward.workspace, true, getLogInitialWeight);
  forward.extendToLayer(maxJumps);
  backward.extendToLayer(maxJumps);

  const priorMean = heights.a / (heights.a + heights.b);
  const means = new Float64Array(points.length);
  const [probabilities, leftMoments, rightMoments] = [0, 1, 2].map(() => new Float64Array(maxJumps + 1));
  const moments = { probabilities, leftMoments, rightMoments };
  let leftMean = totalMass * priorMean;
  for (let gap = 0, point = 0; gap <= count; gap++) {
    const maxGapJumps = accumulateGapMoments(forward, backward, gap, priorMean, moments);
    const gapStart = gap === 0 ? 0 : x[gap - 1];
    for (; point < points.length && (gap === count || points[point] < x[gap]); point++) {
      const fraction = points[point] > gapStart ? (points[point] - gapStart) / forward.table.getGapWidth(gap) : 0;
      means[point] = leftMean + (gap === 0 ? rightMoments[0] - leftMoments[0] : 0);
      for (let jumps = 1; jumps <= maxGapJumps; jumps++) {
        // The probabilities that the gap's jumps are all before the point, and that they are on both sides of it.
        const allBefore = pow(fraction, jumps);
        const bothSides = 1 - allBefore - pow(1 - fraction, jumps);
        means[point] +=
          allBefore * (rightMoments[jumps] - leftMoments[jumps]) +
          bothSides * (priorMean * probabilities[jumps] - leftMoments[jumps]);
      }
    }
    for (let jumps = 0; jumps <= maxGapJumps; jumps++) {
      leftMean += rightMoments[jumps] - leftMoments[jumps];
      probabilities[jumps] = leftMoments[jumps] = rightMoments[jumps] = 0;
    }
  }
  return means;
}

/** Adds one gap's terms to the moments, and returns the largest number of jumps that has a term. */
function accumulateGapMoments(
  forward: LayeredFilter,
  backward: LayeredFilter,
  gap: number,
  priorMean: number,
  { probabilities, leftMoments, rightMoments }: GapMoments,
): number {
  const { count } = forward.groups;
  const maxJumps = probabilities.length - 1;
  let maxGapJumps = 0;
  for (let layer = 0; layer <= maxJumps; layer++) {
    const logRightWeight = backward.table.getLogWeightBefore(maxJumps - layer, count - gap);
    if (logRightWeight === -Infinity) continue;
    const rightHeight = gap === count ? priorMean : backward.means[maxJumps - layer][count - 1 - gap];
    forward.table.sumOverJumps(layer, forward.table.getWholeGap(gap), (jumps, logTerm) => {
      const term = Math.exp(logTerm + logRightWeight);
      probabilities[jumps] += term;
      leftMoments[jumps] += term * (gap === 0 ? priorMean : forward.means[layer - jumps][gap - 1]);
      rightMoments[jumps] += term * rightHeight;
      maxGapJumps = Math.max(maxGapJumps, jumps);
    });
  }
  return maxGapJumps;
}
