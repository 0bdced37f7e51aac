import { PairSorter } from "../numerics/sort.js";
import { logBeta, logGamma } from "../numerics/special.js";
import { InputError } from "../util/errors.js";
import { TIE } from "./assembly/layout.js";

export const MAX_POINTS = 10_000_000;
/** The filter cannot resolve many gaps below this width. */
const TINY_X = 1e-60;
const MAX_TINY_POINTS = 50;

export interface BinaryData {
  x: ArrayLike<number>;
  y: ArrayLike<number>;
}

/** The Beta(a, b) prior of a step's height. */
export interface HeightPrior {
  a: number;
  b: number;
}
export const UNIFORM_HEIGHTS: HeightPrior = { a: 1, b: 1 };

/** Binary data sorted by x. The points with equal x form one group. */
export interface GroupedData {
  /** The number of points. */
  n: number;
  /** The number of groups. */
  count: number;
  x: Float64Array;
  /** The distance from the previous group, and 0 for the first group. */
  gaps: Float64Array;
  /** The label of a single point, or TIE for a group of several. */
  kinds: Uint8Array;
  /** Prefix sums: entry i covers the groups before i. */
  pointsBefore: Int32Array;
  successesBefore: Int32Array;
  /** The distances from 0 to the first group, and from the last group to 1. */
  leftMargin: number;
  rightMargin: number;
}

export function groupData({ x, y }: BinaryData): GroupedData {
  const n = x.length;
  if (y.length !== n) throw new InputError(`x and y must have the same length, but have ${n} and ${y.length} values`);
  if (n > MAX_POINTS) throw new InputError(`x must have at most ${MAX_POINTS} values, but has ${n}`);
  const sorter = new PairSorter(n);
  const { keys: positions, values: labels } = sorter;
  for (let i = 0; i < n; i++) {
    const [position, label] = [x[i], y[i]];
    if (!(typeof position === "number" && position >= 0 && position <= 1))
      throw new InputError(`x[${i}] is ${position}, not a number in [0, 1]`);
    if (typeof label !== "number" || label * (label - 1) !== 0)
      throw new InputError(`y[${i}] is ${label}, not the number 0 or 1`);
    positions[i] = position;
    labels[i] = label;
  }
  sorter.sort(n);
  if (positions[MAX_TINY_POINTS] < TINY_X && positions.some((position) => position > 0 && position < TINY_X)) {
    throw new InputError(
      `more than ${MAX_TINY_POINTS} values of x are below ${TINY_X}, which is too close to resolve; use their ranks`,
    );
  }
  return mergeTies(positions, labels);
}

function mergeTies(sortedX: Float64Array, labels: Float64Array): GroupedData {
  const n = sortedX.length;
  const x = new Float64Array(n);
  const gaps = new Float64Array(n);
  const kinds = new Uint8Array(n);
  const pointsBefore = new Int32Array(n + 1);
  const successesBefore = new Int32Array(n + 1);
  let count = 0;
  let successes = 0;
  for (let i = 0; i < n; i++) {
    const label = labels[i] | 0;
    if (i > 0 && sortedX[i] === sortedX[i - 1]) kinds[count - 1] = TIE;
    else {
      x[count] = sortedX[i];
      gaps[count] = i > 0 ? sortedX[i] - sortedX[i - 1] : 0;
      kinds[count++] = label;
    }
    successes += label;
    pointsBefore[count] = i + 1;
    successesBefore[count] = successes;
  }
  return {
    n,
    count,
    x: x.subarray(0, count),
    gaps: gaps.subarray(0, count),
    kinds: kinds.subarray(0, count),
    pointsBefore: pointsBefore.subarray(0, count + 1),
    successesBefore: successesBefore.subarray(0, count + 1),
    leftMargin: n > 0 ? sortedX[0] : 1,
    rightMargin: n > 0 ? 1 - sortedX[n - 1] : 0,
  };
}

/** The same data from right to left. Each x is negated, not subtracted from 1, so the gaps stay exact. */
export function reverseGroups(groups: GroupedData): GroupedData {
  const { count, x, gaps } = groups;
  const reversePrefixSums = (sums: Int32Array): Int32Array => sums.map((_, i) => sums[count] - sums[count - i]);
  return {
    ...groups,
    x: x.map((_, i) => -x[count - 1 - i]),
    gaps: gaps.map((_, i) => (i === 0 ? 0 : gaps[count - i])),
    kinds: groups.kinds.toReversed(),
    pointsBefore: reversePrefixSums(groups.pointsBefore),
    successesBefore: reversePrefixSums(groups.successesBefore),
    leftMargin: groups.rightMargin,
    rightMargin: groups.leftMargin,
  };
}

/** A view of the first `count` groups. */
export function takeGroups(groups: GroupedData, count: number): GroupedData {
  return {
    n: groups.pointsBefore[count],
    count,
    x: groups.x.subarray(0, count),
    gaps: groups.gaps.subarray(0, count),
    kinds: groups.kinds.subarray(0, count),
    pointsBefore: groups.pointsBefore.subarray(0, count + 1),
    successesBefore: groups.successesBefore.subarray(0, count + 1),
    leftMargin: groups.leftMargin,
    rightMargin: 1 - groups.x[count - 1],
  };
}

/** Gap i precedes group i. Gap 0 is the left margin, and gap `count` is the right margin. */
export function getGapWidth({ gaps, count, leftMargin, rightMargin }: GroupedData, gap: number): number {
  return gap === 0 ? leftMargin : gap === count ? rightMargin : gaps[gap];
}

// The functions below describe a run: the groups [from, to), which share one step.

export function countPoints({ pointsBefore }: GroupedData, from: number, to: number): number {
  return pointsBefore[to] - pointsBefore[from];
}

export function countSuccesses({ successesBefore }: GroupedData, from: number, to: number): number {
  return successesBefore[to] - successesBefore[from];
}

export function countFailures(groups: GroupedData, from: number, to: number): number {
  return countPoints(groups, from, to) - countSuccesses(groups, from, to);
}

/** log(B(s + a, f + b) / B(a, b)) for s successes and f failures: the log probability of a run's labels, CL (14). */
export function computeLogRunEvidence(groups: GroupedData, { a, b }: HeightPrior, from: number, to: number): number {
  const logNumerator = logBeta(countSuccesses(groups, from, to) + a, countFailures(groups, from, to) + b);
  return a === 1 && b === 1 ? logNumerator : logNumerator - logBeta(a, b);
}

/** The posterior mean of a run's height. */
export function computeRunMean(groups: GroupedData, { a, b }: HeightPrior, from: number, to: number): number {
  return (countSuccesses(groups, from, to) + a) / (countPoints(groups, from, to) + a + b);
}

/** `computeLogRunEvidence` for fixed data and heights. */
export type LogRunEvidence = (from: number, to: number) => number;

/** An O(1) lookup for inner loops, from tables of log Γ. If there are fewer runs than points, it tabulates the runs. */
export function tabulateLogRunEvidence(groups: GroupedData, heights: HeightPrior): LogRunEvidence {
  const { pointsBefore, successesBefore, n, count } = groups;
  if (count * count < n) {
    const runsByEnd = Array.from({ length: count + 1 }, (_, to) =>
      new Float64Array(to + 1).map((_, from) => computeLogRunEvidence(groups, heights, from, to)),
    );
    return (from, to) => runsByEnd[to][from];
  }
  const { a, b } = heights;
  const tabulateLogRisingFactorial = (shape: number): Float64Array => {
    const logGammaOfShape = logGamma(shape);
    return new Float64Array(n + 1).map((_, k) => logGamma(k + shape) - logGammaOfShape);
  };
  const successTable = tabulateLogRisingFactorial(a);
  const pointTable = tabulateLogRisingFactorial(a + b);
  const failureTable = a === b ? successTable : tabulateLogRisingFactorial(b);
  return (from, to) => {
    const pointCount = pointsBefore[to] - pointsBefore[from];
    const successes = successesBefore[to] - successesBefore[from];
    return successTable[successes] + failureTable[pointCount - successes] - pointTable[pointCount];
  };
}
