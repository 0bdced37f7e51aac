import type { EvaluationContext, ReplicationSelection, Subject } from "../../model/metric.js";
import type { Outcomes } from "../../model/replication-table.js";
import { createSourceMetric } from "../create.js";
import { ALL_REPLICATIONS, readSeries } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { describeTruth } from "../scoring.js";

// A method's own measure, whose value in each replication is stored.

function readStoredValues(
  subject: Subject,
  context: EvaluationContext,
  { count, filter }: ReplicationSelection,
): Outcomes {
  const outcomes = readSeries(context, subject, count);
  if (filter === ALL_REPLICATIONS) return outcomes;
  return { ...outcomes, values: outcomes.values.map((value, i) => (filter(i + 1) ? value : Number.NaN)) };
}

export const storedKind = defineMetricKind({
  keys: {},
  createListedMetric(request) {
    const { measure, subject, methodMeasure } = request;
    if (!methodMeasure) return undefined;
    const { definition, truth, getSettings } = methodMeasure;
    const { label = measure, description, proportion, bounds, signed, warning, warningAtZero } = definition;
    return createSourceMetric(request, {
      kind: "stored",
      info: {
        label,
        description,
        proportion,
        bounds,
        signed,
        heavyTailed: definition.heavyTailed?.(truth, getSettings()),
        warning,
        warningAtZero,
        getReferenceLines: () => (truth.isExampleDraw ? [] : (definition.reference?.(truth, getSettings()) ?? [])),
      },
      sources: [{ cell: subject.cell }],
      evaluate: (context, selection) => readStoredValues(subject, context, selection),
      describeScoring: describeTruth,
    });
  },
});
