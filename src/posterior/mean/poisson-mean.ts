import { findUpperBound } from "../../numerics/search.js";
import * as layout from "../assembly/layout.js";
import {
  type Complex,
  cis,
  evaluatePoissonPgf,
  multiply,
  type ScaledComplex,
  scale,
  subtract,
} from "../filter/complex.js";
import type { Filter } from "../filter/filter.js";

// From one group to the next, the posterior mean changes by the probability of a cut, times the difference between the
// backward and the forward filter's mean heights. Inside a gap, it also depends on which sides of x have jumps.
// See docs/algorithms.md, "The posterior mean".

const POINTS_PER_KERNEL_CALL = 4096;
const REAL_OUTPUTS = [layout.EXPONENTS, layout.SUMS, layout.MOMENTS];
const COMPLEX_OUTPUTS = [...REAL_OUTPUTS, layout.SUMS_IMAGINARY, layout.MOMENTS_IMAGINARY];

/** Poisson jumps at the complex rate rate · e^(i · angle), and a factor for the result. */
export interface WeightedRate {
  rate: number;
  angle: number;
  weight: ScaledComplex;
}

/** Σa and Σaw after the last group of a pass, both divided by 2^exponent. */
interface FinalState {
  sum: Complex;
  moment: Complex;
  exponent: number;
}

/**
 * The real part of weight · Z* · E[g(x) e^(i · angle · M) | data] at sorted points. With angle 0 and the weight 1 / Z*, that
 * is the posterior mean. It costs two passes, and O(n) memory.
 */
export function computePoissonMean(
  forward: Filter,
  backward: Filter,
  jumps: WeightedRate,
  points: Float64Array,
): Float64Array {
  const { workspace, groups, heights } = forward;
  const { count, x, leftMargin, rightMargin } = groups;
  const { rate, angle, weight } = jumps;
  const priorMean = heights.a / (heights.a + heights.b);
  const mark = cis(angle);

  const firstGroupState = runMomentPass(backward, jumps);
  for (const column of angle === 0 ? REAL_OUTPUTS : COMPLEX_OUTPUTS)
    workspace.getColumn(column + layout.BACKWARD_OFFSET).set(workspace.getColumn(column));
  const lastGroupState = runMomentPass(forward, jumps);
  workspace.getColumn(layout.POSITIONS).set(x);

  /** The weight, times 2^exponent and the marks of the jumps in `length` of the margins. */
  const computeMarginWeight = (length: number, exponent: number): Complex =>
    scale(
      multiply(weight.value, evaluatePoissonPgf(rate * length, mark)),
      Math.exp(weight.logScale + exponent * Math.LN2),
    );

  /** At `distance` outside the data, the height is that of the nearest group if no jump intervenes, and otherwise the prior's. */
  const computeMarginMean = ({ sum, moment, exponent }: FinalState, distance: number): number => {
    const total = multiply(computeMarginWeight(leftMargin + rightMargin, exponent), sum);
    const changeFromPrior = multiply(
      computeMarginWeight(leftMargin + rightMargin - distance, exponent),
      subtract(moment, scale(sum, priorMean)),
    );
    return priorMean * total.re + Math.exp(-rate * distance) * changeFromPrior.re;
  };

  // The points [start, end) are in the gaps between groups, and the others are in the margins.
  const means = new Float64Array(points.length);
  let start = 0;
  for (; points[start] < x[0]; start++) means[start] = computeMarginMean(firstGroupState, x[0] - points[start]);
  let end = findUpperBound(points, x[count - 1]);
  while (end > start && points[end - 1] === x[count - 1]) end--;
  for (let point = end; point < points.length; point++)
    means[point] = computeMarginMean(lastGroupState, points[point] - x[count - 1]);

  const { exponent } = firstGroupState;
  const gapScaling = { weight: computeMarginWeight(leftMargin + rightMargin, exponent), exponent };
  means.set(points.subarray(start, end), start);
  replaceByGapMeans(means.subarray(start, end), forward, jumps, gapScaling, computeMarginMean(firstGroupState, 0));
  return means;
}

function runMomentPass(filter: Filter, { rate, angle }: WeightedRate): FinalState {
  filter.storeMoments(rate, angle);
  const readLast = (column: number): number => filter.workspace.getColumn(column)[filter.groups.count - 1];
  const readComplex = (re: number, im: number): Complex => ({ re: readLast(re), im: angle === 0 ? 0 : readLast(im) });
  return {
    sum: readComplex(layout.SUMS, layout.SUMS_IMAGINARY),
    moment: readComplex(layout.MOMENTS, layout.MOMENTS_IMAGINARY),
    exponent: readLast(layout.EXPONENTS),
  };
}

/** Overwrites sorted points between the first and the last group with the means there. The columns must hold both passes. */
function replaceByGapMeans(
  points: Float64Array,
  { workspace, groups, heights }: Filter,
  { rate, angle }: WeightedRate,
  { weight, exponent }: { weight: Complex; exponent: number },
  firstGroupMean: number,
): void {
  const priorMean = heights.a / (heights.a + heights.b);
  const mark = cis(angle);
  const buffer = workspace.getOrAllocate("points", () => workspace.allocate(8 * POINTS_PER_KERNEL_CALL));
  const { kernels, columns, stride, heap } = workspace;
  heap[layout.MEAN_REGISTER / 8] = firstGroupMean;
  for (let start = 0, group = 1; start < points.length; start += POINTS_PER_KERNEL_CALL) {
    const batch = points.subarray(start, start + POINTS_PER_KERNEL_CALL);
    heap.set(batch, buffer / 8);
    group = kernels.computeMeanInGaps(
      columns,
      stride,
      groups.count,
      group,
      buffer,
      batch.byteLength,
      rate,
      mark.re,
      mark.im,
      weight.re,
      weight.im,
      exponent,
      priorMean,
    );
    batch.set(workspace.getView(buffer, batch.length));
  }
}
