import { z } from "zod";
import { createMetric } from "../metrics/create.js";
import { createAggregateOutcomes, evaluateMetric } from "../metrics/evaluate.js";
import { defineMetricKind } from "../metrics/kind.js";
import { selectRows } from "../metrics/selection.js";
import type { Metric } from "../model/metric.js";
import { transformEstimate } from "../statistics/delta-method.js";
import { estimateMean } from "../statistics/estimate.js";

function createGeometricMean(input: Metric): Metric {
  return createMetric({
    kind: "geometric-mean",
    columns: input.columns,
    measure: `${input.measure}_geometric_mean`,
    info: { label: `Geometric mean of ${input.info.label}`, aggregate: true },
    inputs: [input],
    evaluate(context, selection) {
      const inputValues = evaluateMetric(input, context, selection);
      const logMean = estimateMean(inputValues.values.map(Math.log));
      const estimate = transformEstimate(logMean, Math.exp, Math.exp(logMean.value));
      return createAggregateOutcomes(estimate, [inputValues]);
    },
  });
}

export const geometricMeanKind = defineMetricKind({
  keys: { geometric_means: z.array(z.string()).default([]).describe("the measures whose geometric mean to report") },
  createMetrics: (config, { metrics }) => selectRows(metrics, config.geometric_means).map(createGeometricMean),
  validate(config, validator) {
    for (const [index, measure] of config.geometric_means.entries()) {
      const path = ["geometric_means", index];
      const inputs = validator.selectMetrics(path, { measure });
      if (inputs?.some(({ info }) => info.aggregate))
        validator.document.addError(path, `the aggregate measure ${measure} has no geometric mean`);
    }
  },
});
