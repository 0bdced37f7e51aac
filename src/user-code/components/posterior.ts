import type { Truth } from "../../data/types.js";
import type { FixedPoint } from "../../methods/fixed-point.js";
import type { BatchFit, BatchRequest, Method, Replication, RequestedMeasures } from "../../methods/method.js";
import {
  countTestPoints,
  type DrawMatrix,
  DrawMatrixFit,
  drawMatrixMeasures,
  drawMatrixSettings,
  PosteriorTestPoints,
  validateDrawMatrixMeasures,
} from "../../methods/posterior/draw-matrix.js";
import { type DrawMeasureSettings, drawMeasureSettings, pointMeasures } from "../../methods/posterior/draw-measures.js";
import { getValueOrThrow, mapResult, prependWarnings } from "../call-results.js";
import { describeShape, isScalar } from "../portable-shapes.js";
import type { PortableValue } from "../portable-value.js";
import type { CallResult } from "../runner.js";
import type { Runtime } from "../runtime.js";
import type { UserFunction } from "../user-code.js";
import { callOnTestPoints, describeFunction, estimateInputBytes } from "./methods.js";

// A user's `posterior` function, as a method.

/** The limit on the matrices of one batch of calls. */
const MAX_BATCH_BYTES = 16e6;
/** The function's own matrix, the message, and plim's. */
const MATRIX_COPY_COUNT = 4;
const RANGE_WARNING = "returned draws outside [0, 1], although f0 is a probability";

function estimateMatrixBytes(draws: number): number {
  return Float64Array.BYTES_PER_ELEMENT * draws * countTestPoints();
}

/** Throws unless `value` is a matrix of finite numbers with this shape. R drops the dimensions of a single row. */
function readDrawMatrix(value: PortableValue, rowCount: number, columnCount: number): DrawMatrix {
  const isRow = value instanceof Float64Array && rowCount === 1;
  const matrix = isRow ? { type: "matrix" as const, rowCount, columnCount: value.length, values: value } : value;
  const isMatrix = !isScalar(matrix) && "type" in matrix && matrix.type === "matrix";
  if (!isMatrix || matrix.rowCount !== rowCount || matrix.columnCount !== columnCount)
    throw new Error(
      `must return a ${rowCount} × ${columnCount} matrix, with a row for each of the draws and a column for each test point, but returned ${describeShape(value)}`,
    );
  const { values } = matrix;
  for (let i = 0; i < values.length; i++)
    if (!Number.isFinite(values[i])) throw new Error(`must return finite draws, but one is ${values[i]}`);
  return matrix;
}

function isWithinUnitInterval({ values }: DrawMatrix): boolean {
  for (let i = 0; i < values.length; i++) if (values[i] < 0 || values[i] > 1) return false;
  return true;
}

/** A draw on the logit scale would give a plausible distance, but a normal approximation may leave [0, 1] too. */
function warnAboutRange(result: CallResult<DrawMatrix>, { binary }: Truth): CallResult<DrawMatrix> {
  const isOutside = binary && "value" in result && !isWithinUnitInterval(result.value);
  return isOutside ? prependWarnings(result, [RANGE_WARNING]) : result;
}

/** By their text, the distinct values of `at`. */
function indexFixedPoints(requested: RequestedMeasures<DrawMeasureSettings>): Map<string, FixedPoint> {
  const points = requested.flatMap(({ measure, settings }) =>
    measure in pointMeasures ? [settings.at as FixedPoint] : [],
  );
  return new Map(points.map((at) => [String(at), at]));
}

export function createPosterior(callee: UserFunction, runtime: Runtime): Method {
  const testPointCache = new WeakMap<Replication, PosteriorTestPoints>();
  const getTestPoints = (replication: Replication): PosteriorTestPoints =>
    testPointCache.getOrInsertComputed(replication, () => new PosteriorTestPoints(replication));

  async function drawMatrices(request: BatchRequest, at?: FixedPoint): Promise<CallResult<DrawMatrix>[]> {
    const createColumns = (replication: Replication): Float64Array[] => getTestPoints(replication).createColumns(at);
    const results = await callOnTestPoints(runtime, callee, request, createColumns, "portable");
    const [rowCount, columnCount] = [request.settings.draws as number, countTestPoints(at)];
    return results.map((result, index) =>
      warnAboutRange(
        mapResult(result, (value) => readDrawMatrix(value, rowCount, columnCount)),
        request.replications[index].truth,
      ),
    );
  }

  /** A call that fails fails only the measures that read it. */
  async function fitBatch(request: BatchRequest): Promise<BatchFit[]> {
    const { replications, n, requested, hasFitPlot } = request;
    const measuresCurves = requested.some(({ measure }) => !(measure in pointMeasures));
    const curveResults = measuresCurves || hasFitPlot ? await drawMatrices(request) : [];
    const pointResults = new Map<string, CallResult<DrawMatrix>[]>();
    for (const [key, at] of indexFixedPoints(requested)) pointResults.set(key, await drawMatrices(request, at));
    const measuredResults = [...(measuresCurves ? [curveResults] : []), ...pointResults.values()];
    return replications.map((replication, index) => ({
      warnings: measuredResults.flatMap((results) => results[index].warnings),
      value: new DrawMatrixFit(getTestPoints(replication), n, {
        getCurveDraws: () => getValueOrThrow(curveResults[index]),
        getPointDraws: (at) => getValueOrThrow((pointResults.get(String(at)) as CallResult<DrawMatrix>[])[index]),
      }),
    }));
  }

  const method: Method<typeof drawMatrixSettings, typeof drawMeasureSettings, DrawMatrixFit> = {
    ...describeFunction(callee),
    settings: drawMatrixSettings,
    measureSettings: drawMeasureSettings,
    fitBatch,
    getMaxBatchSize: ({ draws }) => Math.max(1, Math.floor(MAX_BATCH_BYTES / estimateMatrixBytes(draws))),
    measures: drawMatrixMeasures,
    inspect: ({ draws }, n, truth, requested) => ({
      errors: validateDrawMatrixMeasures(draws, truth, requested),
      bytes: estimateInputBytes(n, truth) + MATRIX_COPY_COUNT * estimateMatrixBytes(draws),
    }),
    picture: (fit) => fit.createPlot(),
  };
  return method as unknown as Method;
}
