import type { Variates } from "../../numerics/random.js";
import { logSubtract, logSum, pow } from "../../numerics/special.js";
import { lazy } from "../../util/memo.js";
import { TIE } from "../assembly/layout.js";
import { createDirectComponent, createMixtureSampler } from "../draws/mixture-sampler.js";
import { createUnbuiltDraw, type Draw, getBuildLimit } from "../draws/steps.js";
import {
  computeLogRunEvidence,
  computeRunMean,
  countFailures,
  countSuccesses,
  type GroupedData,
  type HeightPrior,
} from "../groups.js";
import type { ExactPosterior } from "../posterior.js";
import { FormulaPrior } from "../priors/formula-prior.js";
import { invertSurvival, type JumpPrior, type LevelPrior } from "../priors/nu.js";

/** Distinct doubles differ by at least 2^−1074, so at the last of these levels each cell holds at most one value of x. */
const LEVEL_COUNT = 1075;

/** A dyadic cell whose left end is `left`, and which contains the sorted values x[from] to x[to − 1]. */
interface Cell {
  from: number;
  to: number;
  left: number;
}

/** The two halves of a cell, found by binary search. */
function splitCell(x: Float64Array, { from, to, left }: Cell, halfWidth: number): [Cell, Cell] {
  let split = from;
  for (let high = to; split < high;) {
    const middle = (split + high) >>> 1;
    // x − left is exact, whereas left + halfWidth may be rounded.
    if (x[middle] - left >= halfWidth) high = middle;
    else split = middle + 1;
  }
  return [
    { from, to: split, left },
    { from: split, to, left: left + halfWidth },
  ];
}

/** log Z_k for each level k, up to the first level at which each cell holds at most one group. Z_k is constant above it. */
export function computeLevelEvidence(groups: GroupedData, heights: HeightPrior): number[] {
  const logLabelProbabilities = [heights.b, heights.a].map((shape) => Math.log(shape / (heights.a + heights.b)));
  const logEvidence: number[] = [];
  // A group that is alone in its cell stays alone at all finer levels, so it is added to these totals once.
  const isolatedLabelCounts = [0, 0];
  let logIsolatedTies = 0;
  let cells: Cell[] = groups.count > 0 ? [{ from: 0, to: groups.count, left: 0 }] : [];
  for (let halfWidth = 0.5; ; halfWidth /= 2) {
    const children: Cell[] = [];
    let logSharedCells = 0;
    for (const cell of cells) {
      const { from, to } = cell;
      if (to - from > 1) {
        logSharedCells += computeLogRunEvidence(groups, heights, from, to);
        for (const child of splitCell(groups.x, cell, halfWidth)) if (child.to > child.from) children.push(child);
      } else if (groups.kinds[from] === TIE) logIsolatedTies += computeLogRunEvidence(groups, heights, from, to);
      else isolatedLabelCounts[groups.kinds[from]]++;
    }
    const logIsolatedPoints =
      isolatedLabelCounts[0] * logLabelProbabilities[0] + isolatedLabelCounts[1] * logLabelProbabilities[1];
    logEvidence.push(logIsolatedPoints + logIsolatedTies + logSharedCells);
    if (children.length === 0) return logEvidence;
    cells = children;
  }
}

/** A node of the depth-first traversal for the posterior mean: one cell, as a range of groups and of evaluation points. */
interface MeanNode {
  groupCell: Cell;
  pointCell: Cell;
  level: number;
  /** The contribution of the coarser levels to the mean in this cell, and the posterior mass of the remaining levels. */
  partialMean: number;
  remainingMass: number;
}

/** The posterior mean at sorted points, given the posterior mass of each level. */
function computeDyadicMean(
  groups: GroupedData,
  heights: HeightPrior,
  levelMasses: number[],
  points: Float64Array,
  tolerance: number,
): Float64Array {
  const means = new Float64Array(points.length);
  const createRootCell = (to: number): Cell => ({ from: 0, to, left: 0 });
  const stack: MeanNode[] = [
    {
      groupCell: createRootCell(groups.count),
      pointCell: createRootCell(points.length),
      level: 0,
      partialMean: 0,
      remainingMass: 1,
    },
  ];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const { groupCell, pointCell, level, partialMean, remainingMass } = node;
    const height = computeRunMean(groups, heights, groupCell.from, groupCell.to);
    if (groupCell.from === groupCell.to || remainingMass < tolerance || level === LEVEL_COUNT - 1) {
      means.fill(partialMean + remainingMass * height, pointCell.from, pointCell.to);
      continue;
    }
    const halfWidth = pow(2, -level - 1);
    const groupHalves = splitCell(groups.x, groupCell, halfWidth);
    for (const [side, pointHalf] of splitCell(points, pointCell, halfWidth).entries()) {
      if (pointHalf.from === pointHalf.to) continue;
      stack.push({
        groupCell: groupHalves[side],
        pointCell: pointHalf,
        level: level + 1,
        partialMean: partialMean + levelMasses[level] * height,
        remainingMass: remainingMass - levelMasses[level],
      });
    }
  }
  return means;
}

function toJumpCount(level: number): number {
  return pow(2, level) - 1;
}

/** The lowest level with at least `jumpCount` jumps. */
function toLevel(jumpCount: number): number {
  return Math.ceil(Math.log2(jumpCount + 1));
}

/** The distribution of the level: that of ⌊log₂(M + 1)⌋ for M ~ ν if `isPriorOnJumps`, and otherwise ν itself. */
export function createLevelPrior(prior: JumpPrior, isPriorOnJumps: boolean): LevelPrior {
  if (!isPriorOnJumps) return prior;
  const logSurvival = (level: number): number => prior.logSurvival(Math.min(toJumpCount(level), Number.MAX_VALUE));
  if (prior instanceof FormulaPrior) return { logSurvival, logMass: prior.getLogLevelMass };
  return { logSurvival, logMass: (level) => logSubtract(logSurvival(level), logSurvival(level + 1)) };
}

function sampleLevelDraw(groups: GroupedData, { a, b }: HeightPrior, level: number, variates: Variates): Draw {
  const count = toJumpCount(level);
  if (count > getBuildLimit(groups.n)) return createUnbuiltDraw(count);
  const jumps = Array.from({ length: count }, (_, j) => (j + 1) / (count + 1));
  const heights: number[] = [];
  for (let cell = 0, from = 0, to = 0; cell <= count; cell++, from = to) {
    while (to < groups.count && (cell === count || groups.x[to] < jumps[cell])) to++;
    heights.push(variates.beta(countSuccesses(groups, from, to) + a, countFailures(groups, from, to) + b));
  }
  return { built: true, count, jumps, heights };
}

/** The posterior under the Diaconis–Freedman prior of CL 1.2: a level k, and independent heights on 2^k equal cells. */
export function createDyadicPosterior(
  groups: GroupedData,
  heights: HeightPrior,
  logLevelEvidence: number[],
  { logMass, logSurvival }: LevelPrior,
): ExactPosterior {
  const lastLevel = logLevelEvidence.length - 1;
  const computeLogTerm = (level: number): number => logMass(level) + logLevelEvidence[Math.min(level, lastLevel)];
  const listLogTerms = (from: number, to: number): number[] =>
    Array.from({ length: Math.max(0, to - from) }, (_, i) => computeLogTerm(from + i));
  /** The log of the sum of the terms at `level` and above. */
  const computeLogTail = (level: number): number =>
    logSum([...listLogTerms(level, lastLevel), logSurvival(Math.max(level, lastLevel)) + logLevelEvidence[lastLevel]]);
  const logEvidence = computeLogTail(0);
  const getLevelMasses = lazy(() => listLogTerms(0, LEVEL_COUNT).map((logTerm) => Math.exp(logTerm - logEvidence)));

  return {
    getLogEvidence: () => logEvidence,
    computeMean: (points, tolerance) => computeDyadicMean(groups, heights, getLevelMasses(), points, tolerance),
    getCountProbability: (m) =>
      toJumpCount(toLevel(m)) === m ? Math.exp(computeLogTerm(toLevel(m)) - logEvidence) : 0,
    getTailMass: (threshold) => Math.min(1, Math.exp(computeLogTail(toLevel(threshold)) - logEvidence)),
    getTailLogOdds: (threshold) => computeLogTail(toLevel(threshold)) - logSum(listLogTerms(0, toLevel(threshold))),
    getCountDistribution(threshold) {
      const firstLevel = toLevel(threshold);
      const tailLevel = Math.max(firstLevel, lastLevel, 100);
      const logTerms = [...listLogTerms(firstLevel, tailLevel), computeLogTail(tailLevel)];
      return logTerms.map((logTerm, i) => ({ count: toJumpCount(firstLevel + i), logMass: logTerm - logEvidence }));
    },
    sampleDraws: createMixtureSampler(() => {
      const levelComponents = listLogTerms(0, lastLevel).map((logTerm, level) =>
        createDirectComponent(logTerm, (variates) => sampleLevelDraw(groups, heights, level, variates)),
      );
      const tailComponent = createDirectComponent(computeLogTail(lastLevel), (variates) => {
        const level = invertSurvival(logSurvival, lastLevel, variates.uniform());
        return sampleLevelDraw(groups, heights, level, variates);
      });
      return [...levelComponents, tailComponent];
    }),
  };
}
