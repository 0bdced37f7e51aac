// A user's posterior, given as a matrix of draws at test points, with the measures of the built-in posteriors.

import { mean } from "simple-statistics";
import { z } from "zod";
import type { Sample, Truth } from "../../data/types.js";
import type { BandLimits } from "../../posterior/draws/band.js";
import {
  computeCredibleLimit,
  computeLimitRank,
  getLimitProbabilities,
} from "../../posterior/draws/credible-limits.js";
import { lazy } from "../../util/memo.js";
import { type FixedPoint, getCoordinates } from "../fixed-point.js";
import type { Layer, Measure, Replication, RequestedMeasures } from "../method.js";
import { TEST_POINT_COUNT, TestSet, validatePredictorMeasures } from "../scoring.js";
import {
  bandMeasures,
  type DrawMeasureSettings,
  l1Measures,
  pointMeasures,
  type ScoredPosterior,
} from "./draw-measures.js";
import { BAND_GRID_SIZE } from "./fit.js";
import { DEFAULT_DRAW_COUNT } from "./measures.js";
import { createPosteriorLayers, listPlottedDraws } from "./plots.js";
import { getTruthCache } from "./truth-cache.js";
import { validatePosteriorMeasures } from "./validation.js";

/** A matrix of this many draws takes 360 MB. */
const MAX_DRAWS = 20_000;

/** Every other setting is the function's own. */
export const drawMatrixSettings = z.looseObject({
  draws: z.int().min(1).max(MAX_DRAWS).default(DEFAULT_DRAW_COUNT).describe("posterior draws for each fit"),
});

/** The number of points of `createColumns`. */
export function countTestPoints(at?: FixedPoint): number {
  return BAND_GRID_SIZE + (at === undefined ? TEST_POINT_COUNT : 1);
}

/** A row for each draw, and a column for each test point. */
export interface DrawMatrix {
  rowCount: number;
  /** In column-major order. */
  values: Float64Array;
}

type PointSet = Pick<TestSet, "columns" | "trueValues">;

function getColumn({ rowCount, values }: DrawMatrix, column: number): Float64Array {
  return values.subarray(column * rowCount, (column + 1) * rowCount);
}

function concatenateColumns(first: Float64Array[], second: ArrayLike<number>[]): Float64Array[] {
  return first.map((column, axis) => {
    const joined = new Float64Array(column.length + second[axis].length);
    joined.set(column);
    joined.set(second[axis], column.length);
    return joined;
  });
}

/** In one dimension, the band has the grid of the built-in posteriors. */
function createBandPoints(replication: Replication): PointSet {
  if (replication.truth.d > 1) return new TestSet(replication, "band points", BAND_GRID_SIZE);
  const { points, values } = getTruthCache(replication.truth).getGrid(BAND_GRID_SIZE);
  return { columns: [points], trueValues: values };
}

/**
 * The test points of one replication. A function's draws may depend on all of its test points, so each `at` has a call
 * of its own. Otherwise a row's value would depend on which other rows are computed.
 */
export class PosteriorTestPoints {
  readonly getDistancePoints: () => PointSet = lazy(() => new TestSet(this.replication));
  readonly getBandPoints: () => PointSet = lazy(() => createBandPoints(this.replication));

  constructor(readonly replication: Replication) {}

  /**
   * The points for the distances, followed by those of the band. With `at`, the points of the band followed by `at`,
   * because a matrix of one test point would lose its dimensions in much R code.
   */
  createColumns(at?: FixedPoint): Float64Array[] {
    const bandColumns = this.getBandPoints().columns;
    if (at === undefined) return concatenateColumns(this.getDistancePoints().columns, bandColumns);
    const coordinates = getCoordinates(at, this.replication.truth.d).map((coordinate) => [coordinate]);
    return concatenateColumns(bandColumns, coordinates);
  }
}

/** The results of a function's calls. Each getter throws the error of its call, if that failed. */
export interface DrawMatrices {
  /** The draws at the points of `createColumns()`. */
  getCurveDraws(): DrawMatrix;
  /** The draws at the points of `createColumns(at)`. */
  getPointDraws(at: FixedPoint): DrawMatrix;
}

export class DrawMatrixFit implements ScoredPosterior {
  readonly truth: Truth;
  private readonly limitsByCredibility = new Map<number, BandLimits>();
  private readonly getRankOffset = lazy(() => this.testPoints.replication.random("rank", this.n)());

  constructor(
    private readonly testPoints: PosteriorTestPoints,
    private readonly n: number,
    private readonly matrices: DrawMatrices,
  ) {
    this.truth = testPoints.replication.truth;
  }

  get sample(): Sample {
    return this.testPoints.replication.sample(this.n);
  }

  get bandGrid(): ScoredPosterior["bandGrid"] {
    return { values: this.testPoints.getBandPoints().trueValues };
  }

  readonly getL1Distances: () => number[] = lazy(() => {
    const { rowCount, values } = this.matrices.getCurveDraws();
    const totals = new Float64Array(rowCount);
    for (const [point, trueValue] of this.testPoints.getDistancePoints().trueValues.entries())
      for (let draw = 0; draw < rowCount; draw++) totals[draw] += Math.abs(values[point * rowCount + draw] - trueValue);
    return Array.from(totals, (total) => total / TEST_POINT_COUNT);
  });

  computeMeanError(): number {
    const draws = this.matrices.getCurveDraws();
    const { trueValues } = this.testPoints.getDistancePoints();
    return mean(
      Array.from(trueValues, (trueValue, point) => Math.abs(computeMean(getColumn(draws, point)) - trueValue)),
    );
  }

  getBandLimits(credibility: number): BandLimits {
    return this.limitsByCredibility.getOrInsertComputed(credibility, () => {
      const sortedColumns = this.listBandColumns().map((column) => column.toSorted());
      const [lower, upper] = getLimitProbabilities(credibility).map((probability) => {
        const rank = computeLimitRank(probability, sortedColumns[0].length, this.getRankOffset());
        return sortedColumns.map((column) => column[rank - 1]);
      });
      return { lower, upper };
    });
  }

  getPointValues(at: FixedPoint): number[] {
    return [...getColumn(this.matrices.getPointDraws(at), BAND_GRID_SIZE)];
  }

  computePointMean(at: FixedPoint): number {
    return mean(this.getPointValues(at));
  }

  computeCredibleLimit(values: readonly number[], probability: number): number {
    return computeCredibleLimit(values, probability, this.getRankOffset());
  }

  /** The layers of a built-in posterior's plot. There are none if d > 1. */
  createPlot(): Layer[] {
    if (this.truth.d > 1) return [];
    const x = [...this.testPoints.getBandPoints().columns[0]];
    const columns = this.listBandColumns();
    const drawCount = columns[0].length;
    const draws = listPlottedDraws(drawCount).map((draw) => ({ x, y: columns.map((column) => column[draw]) }));
    return createPosteriorLayers(this, { x, drawCount, draws, means: columns.map(computeMean) });
  }

  /** For each point of the band, its value in each draw. */
  private listBandColumns(): Float64Array[] {
    const draws = this.matrices.getCurveDraws();
    return Array.from({ length: BAND_GRID_SIZE }, (_, point) => getColumn(draws, TEST_POINT_COUNT + point));
  }
}

function computeMean(values: Float64Array): number {
  let total = 0;
  for (const value of values) total += value;
  return total / values.length;
}

export const drawMatrixMeasures: Record<string, Measure<DrawMatrixFit, DrawMeasureSettings>> = {
  ...l1Measures,
  l1_mass: { ...l1Measures.l1_mass, warningAtZero: "l1_mass is 0 because no draw is outside the ball" },
  ...bandMeasures,
  ...pointMeasures,
};

/** Returns an error message for each requested measure that cannot be computed from `draws` draws at test points. */
export function validateDrawMatrixMeasures(
  draws: number,
  truth: Truth,
  requested: RequestedMeasures<DrawMeasureSettings>,
): string[] {
  const hasDistance = requested.some(({ measure }) => measure in l1Measures);
  const momentErrors = hasDistance ? validatePredictorMeasures(truth, [{ measure: "l1_error", settings: {} }]) : [];
  return [...validatePosteriorMeasures(draws, truth, requested), ...momentErrors];
}
