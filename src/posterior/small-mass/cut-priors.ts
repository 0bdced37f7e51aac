import type { Variates } from "../../numerics/random.js";
import { buildStepFunction, type CutPattern, countJumps, type StepFunction } from "../draws/steps.js";
import type { HeightPrior } from "../groups.js";

/** The runs of a draw from right to left: the first site of each, and its height. */
export interface Runs {
  starts: number[];
  heights: number[];
}

/** A draw whose runs and number of jumps are sampled. `build` samples the rest of the step function. */
export interface PartialDraw {
  count: number;
  build(heights: HeightPrior): StepFunction;
}

/** A prior under which the gaps between sites are cut independently. */
export interface IndependentCuts {
  /** The typical number of jumps. */
  jumps: number;
  /** The log probability of no jump between the positions `left` and `right`. */
  logNoCut(left: number, right: number): number;
  sampleJumps(x: Float64Array, runs: Runs, variates: Variates): PartialDraw;
}

/** Exactly `jumps` jumps, at uniform positions. */
export interface ExactCount {
  jumps: number;
}

export type CutPrior = IndependentCuts | ExactCount;

export function createPoissonCuts(rate: number): IndependentCuts {
  return {
    jumps: rate,
    logNoCut: (left, right) => -rate * (right - left),
    sampleJumps(x, runs, variates) {
      const pattern: CutPattern = [x.length, variates.poisson(rate * (1 - x[x.length - 1]))];
      for (const start of runs.starts) {
        const jumps =
          start > 0 ? variates.positivePoisson(rate * (x[start] - x[start - 1])) : variates.poisson(rate * x[0]);
        pattern.push(start, jumps);
      }
      return createPartialDraw(x, runs, pattern, variates);
    },
  };
}

export function createPartialDraw(x: Float64Array, runs: Runs, pattern: CutPattern, variates: Variates): PartialDraw {
  return {
    count: countJumps(pattern),
    build(heights) {
      let run = runs.heights.length;
      return buildStepFunction(x, heights, pattern, variates, () => runs.heights[--run]);
    },
  };
}

/** Jumps at the boundaries of equal cells. The last cell includes x = 1. */
export function createEqualCellCuts(cellCount: number): IndependentCuts {
  const findCell = (x: number): number => Math.min(cellCount - 1, Math.floor(x * cellCount));
  return {
    jumps: cellCount - 1,
    logNoCut: (left, right) => (findCell(left) === findCell(right) ? 0 : -Infinity),
    sampleJumps: (x, runs, variates) => ({
      count: cellCount - 1,
      build({ a, b }) {
        let run = runs.starts.length - 1;
        const heights = Array.from({ length: cellCount }, (_, cell) =>
          run >= 0 && findCell(x[runs.starts[run]]) === cell ? runs.heights[run--] : variates.beta(a, b),
        );
        const jumps = Array.from({ length: cellCount - 1 }, (_, cell) => (cell + 1) / cellCount);
        return { built: true, count: cellCount - 1, jumps, heights };
      },
    }),
  };
}

/** The limit of infinitely many jumps for a discrete X: every gap of positive width is cut. */
export const ALL_GAPS_CUT: IndependentCuts = {
  jumps: 0,
  logNoCut: (left, right) => (left === right ? 0 : -Infinity),
  sampleJumps: (x, runs) => ({ count: Infinity, build: () => buildStepsAtSites(x, runs) }),
};

/** A step function that equals the runs at every site. For a discrete X, its other values do not affect the distance. */
export function buildStepsAtSites(x: Float64Array, { starts, heights }: Runs): StepFunction {
  const jumps = starts.slice(0, -1).map((start) => x[start]);
  return { built: true, count: jumps.length, jumps: jumps.reverse(), heights: heights.toReversed() };
}
