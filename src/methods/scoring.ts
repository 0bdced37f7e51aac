// The error measures of any predictor, which have the same names as the trees'. Each is a Monte Carlo integral over X, on
// test points that all methods share. So it is unbiased, `mcse` includes its noise, and contrasts are paired.
import { shuffleInPlace } from "simple-statistics";
import { createCovariateWriter } from "../data/copula.js";
import type { RegressionData, Truth } from "../data/types.js";
import type { Random } from "../numerics/random.js";
import { absolutePower } from "../numerics/special.js";
import { type FixedPoint, getCoordinates } from "./fixed-point.js";
import type { Measure, RequestedMeasures } from "./method.js";
import { type TreeMeasureSettings, treeMeasureSettings, treeMeasures } from "./tree/measures.js";
import { createMeasureValidator } from "./tree/validate-measures.js";

export const TEST_POINT_COUNT = 2048;
/** A mean of |h(X)|^r over test points has a finite variance only if r is below this fraction of the tail index. */
const MAX_TAIL_INDEX_FRACTION = 0.5;

export const scoreMeasureSettings = treeMeasureSettings.pick({ r: true, at: true });
type ScoreSettings = Pick<TreeMeasureSettings, "r" | "at">;
type ScoreMeasure = Measure<Residuals, ScoreSettings>;

/** The differences between a predictor and the true function. */
export interface Residuals {
  atTestPoints: Float64Array;
  getAtFixedPoint(point: FixedPoint): number;
}

/** Returns a stream with one uniform variate from each of `stratumCount` equal strata, in random order. */
function stratifyStream(random: Random, stratumCount: number): Random {
  const strata = shuffleInPlace([...new Array(stratumCount).keys()], random);
  let drawCount = 0;
  return () => (strata[drawCount++] + random()) / stratumCount;
}

/** The test points of one replication, which are a Latin hypercube sample of X. */
export class TestSet {
  private readonly truth: Truth;
  readonly columns: Float64Array[];
  /** The true function at each test point. */
  readonly trueValues: Float64Array;

  constructor(
    { truth, common }: Pick<RegressionData, "truth" | "common">,
    streamName = "test points",
    size = TEST_POINT_COUNT,
  ) {
    const { d, covariates } = truth;
    const columns = Array.from({ length: d }, () => new Float64Array(size));
    const writeCovariates = createCovariateWriter(covariates, d, (...key) =>
      stratifyStream(common(streamName, ...key), size),
    );
    writeCovariates({ columns }, 0, size);
    this.trueValues = new Float64Array(size);
    const point = new Float64Array(d);
    for (let i = 0; i < size; i++) {
      for (let axis = 0; axis < d; axis++) point[axis] = columns[axis][i];
      this.trueValues[i] = truth.mean(point);
    }
    this.truth = truth;
    this.columns = columns;
  }

  /** Returns new columns that have the test points, followed by `fixedPoints`. */
  appendFixedPoints(fixedPoints: readonly FixedPoint[]): Float64Array[] {
    return this.columns.map((column, axis) => {
      const extended = new Float64Array(column.length + fixedPoints.length);
      extended.set(column);
      for (const [i, point] of fixedPoints.entries())
        extended[column.length + i] = getCoordinates(point, this.truth.d)[axis];
      return extended;
    });
  }

  /** `predictions` has one value for each test point, and then one for each of `fixedPoints`. */
  computeResiduals(predictions: Float64Array, fixedPoints: readonly FixedPoint[]): Residuals {
    const size = this.trueValues.length;
    if (predictions.length !== size + fixedPoints.length)
      throw new Error(`returned ${predictions.length} prediction(s), not one for each test point`);
    const { truth } = this;
    return {
      atTestPoints: this.trueValues.map((trueValue, i) => predictions[i] - trueValue),
      getAtFixedPoint(point) {
        const index = fixedPoints.findIndex((fixedPoint) => String(fixedPoint) === String(point));
        return predictions[size + index] - truth.mean(getCoordinates(point, truth.d));
      },
    };
  }
}

function computeMeanPower({ atTestPoints }: Residuals, r: number): number {
  let total = 0;
  for (const residual of atTestPoints) total += absolutePower(residual, r);
  return total / atTestPoints.length;
}

/** Creates a measure with the metadata of the trees' measure `name`, but with a separate revision. */
function adaptTreeMeasure(name: string, value: ScoreMeasure["value"]): ScoreMeasure {
  return { ...(treeMeasures[name] as Measure<never, ScoreSettings>), revision: 1, value };
}

export const scoreMeasures: Record<string, ScoreMeasure> = {
  lr_error: adaptTreeMeasure("lr_error", (residuals, { r }) => computeMeanPower(residuals, r)),
  l1_error: adaptTreeMeasure("l1_error", (residuals) => computeMeanPower(residuals, 1)),
  point_error: adaptTreeMeasure("point_error", (residuals, { at }) => Math.abs(residuals.getAtFixedPoint(at))),
};

/** Returns the fixed points of the requested `point_error` measures. */
export function listFixedPoints(requested: RequestedMeasures<ScoreSettings>): FixedPoint[] {
  return requested.filter(({ measure }) => measure === "point_error").map(({ settings }) => settings.at as FixedPoint);
}

/** Returns an error message for each requested measure that cannot be computed on test points. */
export const validatePredictorMeasures = createMeasureValidator(MAX_TAIL_INDEX_FRACTION);
