import { readNumericColumn } from "../../data/custom-data.js";
import type { DataSource } from "../../data/generator.js";
import { createRegressionColumns } from "../../data/regression-source.js";
import type { RegressionData, Sample, Truth } from "../../data/types.js";
import { getValueOrThrow, labelResult, mapResult } from "../call-results.js";
import { createCovariateMatrix } from "../portable-value.js";
import type { CallResult } from "../runner.js";
import type { Runtime } from "../runtime.js";
import { callStages } from "../stages/call-stage.js";
import { createResponseCallee } from "../stages/pipeline.js";
import type { StageCall } from "../stages/stage-call.js";
import { getFunctionLabel } from "../user-code.js";
import { computeValueSource } from "./methods.js";

// A user's `response` function, which replaces the y of a regression model. The model still draws x and the truth.

/** The model's sample, the function's arguments, and its result. */
const SAMPLE_COPY_COUNT = 3;

function evaluateMeans({ truth, sample }: RegressionData, n: number): Float64Array {
  const { columns } = sample(n);
  const point = new Float64Array(truth.d);
  return new Float64Array(n).map((_, row) => {
    for (const [axis, column] of columns.entries()) point[axis] = column[row];
    return truth.mean(point);
  });
}

function validateResponses(values: Float64Array, n: number, { binary }: Truth): Float64Array {
  const y = readNumericColumn("y", values, n);
  const row = binary ? y.findIndex((value) => value !== 0 && value !== 1) : -1;
  if (row >= 0)
    throw new Error(
      `y must be 0 or 1 under a binary model, but is ${y[row]} in row ${row + 1}. For other values use model: regression`,
    );
  return y;
}

function replaceResponses(
  data: RegressionData,
  responsesBySize: Map<number, CallResult<Float64Array>>,
): RegressionData {
  const sample = (n: number): Sample => {
    const result = responsesBySize.get(n);
    if (!result) throw new Error(`a response function draws y only for the study's sample sizes, but n is ${n}`);
    return { ...data.sample(n), y: getValueOrThrow(result) };
  };
  return {
    truth: markAsCustom(data.truth),
    common: data.common,
    largest: data.largest,
    sample,
    columns: (n) => createRegressionColumns(sample(n)),
    getWarnings: (n) => responsesBySize.get(n)?.warnings ?? [],
  };
}

const customTruths = new WeakMap<Truth, Truth>();

/** Replications that share a truth still share it, because its tables are cached by its identity. */
function markAsCustom(truth: Truth): Truth {
  return customTruths.getOrInsertComputed(truth, () => Object.freeze({ ...truth, hasCustomData: true }));
}

/** Every n and every setting starts from the same stream, so comparisons across them are paired. */
export function createResponseSource(
  source: DataSource<RegressionData>,
  runtime: Runtime,
  call: StageCall,
  getCallId: (n: number) => string,
): DataSource<RegressionData> {
  const callee = createResponseCallee(runtime.code, call);
  const label = getFunctionLabel(callee.function);
  return {
    truth: markAsCustom(source.truth as Truth),
    estimateBytes: (n) => SAMPLE_COPY_COUNT * source.estimateBytes(n),
    async generate(dataKeys, sizes, heartbeat) {
      const replications = await source.generate(dataKeys, sizes, heartbeat);
      const keys = dataKeys.map((key) => [...key, "response"]);
      const responses = replications.map(() => new Map<number, CallResult<Float64Array>>());
      for (const n of sizes) {
        const batch = { ...callee, id: getCallId(n), settings: call.settings, n, keys, heartbeat };
        const sources = {
          x: () => computeValueSource(replications, (data) => createCovariateMatrix(data.sample(n).columns)),
          mean: () => computeValueSource(replications, (data) => evaluateMeans(data, n)),
        };
        const { results } = await callStages(runtime, [{ batch, sources }], "numbers");
        for (const [index, result] of results.entries()) {
          const validated = mapResult(result, (values) => validateResponses(values, n, replications[index].truth));
          responses[index].set(n, labelResult(label, validated));
        }
      }
      return replications.map((data, index) => replaceResponses(data, responses[index]));
    },
  };
}
