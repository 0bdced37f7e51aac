import { type Estimator, isOutputRole } from "../../model/estimator.js";
import type { EvaluationContext, Metric, MetricOutcomes, ReplicationSelection } from "../../model/metric.js";
import { createSourceMetric } from "../create.js";
import { getOutputBounds } from "../estimators/output-schema.js";
import { getReturnedOutputs } from "../estimators/returned-outputs.js";
import { readOutputSample } from "../estimators/sample.js";
import { defineMetricKind } from "../kind.js";
import { describeTruth } from "../scoring.js";

// A named output of an estimator, as the method returned it.

const SIGNED_ROLES = ["estimate", "lower", "upper", "truth"];

/** A value that passes a bound only by rounding error is read as that bound. */
function readOutput(
  estimator: Estimator,
  name: string,
  context: EvaluationContext,
  selection: ReplicationSelection,
): MetricOutcomes {
  const outputs = getReturnedOutputs(estimator, context);
  const column = outputs.getListedColumn(name);
  const { values, failures, stopped } = readOutputSample(estimator, [column], context, selection);
  const truthError = outputs.isSuppliedTruth(column) ? outputs.findTruthError(selection.count) : undefined;
  const truthShifts = truthError && new Map([[truthError.key, values[0].map(() => truthError.se)]]);
  if (!column.bounds) return { values: values[0], truthShifts, failures, stopped };
  const [minimum, maximum] = column.bounds;
  return { values: values[0].map((value) => Math.min(maximum, Math.max(minimum, value))), failures, stopped };
}

/** The metric of the output named `request.measure`. `request.subject` must have an estimator. */
export function createOutputMetric(request: Pick<Metric, "columns" | "measure" | "subject" | "replications">): Metric {
  const { measure: name, subject } = request;
  const estimator = subject.estimator as Estimator;
  const { declarations } = estimator.schema;
  const { label = name, target } = declarations.get(name) ?? {};
  const bounds = getOutputBounds(name, declarations);
  return createSourceMetric(request, {
    kind: "output",
    info: {
      label,
      description: "as the method returned it",
      bounds,
      ideal: target,
      signed: bounds ? bounds[0] < 0 : SIGNED_ROLES.includes(name),
      getReferenceLines: () => (target === undefined ? [] : [{ label: "target", value: target }]),
    },
    sources: [{ cell: subject.cell, outputUse: { estimator, kind: "output", name } }],
    evaluate: (context, selection) => readOutput(estimator, name, context, selection),
    describeScoring: (context, metric) => ({
      ...describeTruth(context, metric),
      notes: isOutputRole(name) ? getReturnedOutputs(estimator, context).describeChoices([name]) : [],
    }),
  });
}

/** The names of an estimator's outputs are not known before it runs, so this kind accepts any name. */
export const outputKind = defineMetricKind({
  keys: {},
  createListedMetric: (request) => (request.subject.estimator ? createOutputMetric(request) : undefined),
});
