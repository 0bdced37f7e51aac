import { basename } from "node:path";
import { z } from "zod";
import type { Truth } from "../../data/types.js";
import type { BatchFit, BatchRequest, Method, Replication } from "../../methods/method.js";
import {
  listFixedPoints,
  scoreMeasureSettings,
  scoreMeasures,
  TestSet,
  validatePredictorMeasures,
} from "../../methods/scoring.js";
import { attempt, mapResult } from "../call-results.js";
import type { Outputs } from "../outputs.js";
import { createCovariateMatrix, type PortableValue } from "../portable-value.js";
import type { CallResult, ResultForm, ResultForms } from "../runner.js";
import type { Runtime } from "../runtime.js";
import { type ArgumentSource, callStages, createValueSource } from "../stages/call-stage.js";
import { CellStages } from "../stages/cell-stages.js";
import type { UserFunction } from "../user-code.js";

// A user's `estimate` and `predict` functions, as methods.

/** The bytes that a predictor's inputs take for each observation and each axis, with their copies. */
const BYTES_PER_COORDINATE = 40;

export function describeFunction({
  name,
  language,
  file,
  exported,
}: UserFunction): Pick<Method, "kind" | "name" | "description" | "settings"> {
  const description = `the function ${exported} of ${basename(file)}, in ${language}`;
  return { kind: "method", name, description, settings: z.looseObject({}) };
}

export function createEstimator(callee: UserFunction, runtime: Runtime): Method {
  return {
    ...describeFunction(callee),
    accepts: "columns",
    fitBatch: (request) => new CellStages(runtime, callee, request).computeOutputs(),
    measures: {},
    outputs: (outputs) => outputs as Outputs,
  };
}

/** An argument whose value is computed from each replication. An error of `getValue` fails that call. */
export function computeValueSource<Data>(
  replications: Data[],
  getValue: (data: Data) => PortableValue,
): ArgumentSource {
  return createValueSource(replications.map((data) => attempt(() => getValue(data))));
}

export function estimateInputBytes(n: number, { d }: Truth): number {
  return BYTES_PER_COORDINATE * (d + 1) * n;
}

/** Calls a function of `x`, `y` and `test` on each replication of `request`. */
export async function callOnTestPoints<Form extends ResultForm>(
  runtime: Runtime,
  callee: UserFunction,
  request: BatchRequest,
  createTestColumns: (replication: Replication) => Float64Array[],
  form: Form,
): Promise<CallResult<ResultForms[Form]>[]> {
  const { replications, n } = request;
  const stageRequest = new CellStages(runtime, callee, request).createMethodRequest({
    x: () => computeValueSource(replications, ({ sample }) => createCovariateMatrix(sample(n).columns)),
    y: () => computeValueSource(replications, ({ sample }) => sample(n).y),
    test: () =>
      computeValueSource(replications, (replication) => createCovariateMatrix(createTestColumns(replication))),
  });
  return (await callStages(runtime, [stageRequest], form)).results;
}

export function createPredictor(callee: UserFunction, runtime: Runtime): Method {
  const testSets = new WeakMap<Replication, TestSet>();
  const getTestSet = (replication: Replication): TestSet =>
    testSets.getOrInsertComputed(replication, () => new TestSet(replication));
  const fitBatch = async (request: BatchRequest): Promise<BatchFit[]> => {
    const { replications, requested } = request;
    const points = listFixedPoints(requested);
    const createColumns = (replication: Replication): Float64Array[] =>
      getTestSet(replication).appendFixedPoints(points);
    const results = await callOnTestPoints(runtime, callee, request, createColumns, "numbers");
    return results.map((result, index) =>
      mapResult(result, (predictions) => getTestSet(replications[index]).computeResiduals(predictions, points)),
    );
  };
  return {
    ...describeFunction(callee),
    measureSettings: scoreMeasureSettings,
    fitBatch,
    measures: scoreMeasures as Method["measures"],
    inspect: (_, n, truth, requested) => ({
      errors: validatePredictorMeasures(truth, requested),
      bytes: estimateInputBytes(n, truth),
    }),
  };
}
