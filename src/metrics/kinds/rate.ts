import type { Estimator } from "../../model/estimator.js";
import type { EvaluationContext, ReplicationSelection, Subject } from "../../model/metric.js";
import type { Outcomes } from "../../model/replication-table.js";
import { createSourceMetric } from "../create.js";
import { isRate, PERFORMANCE_MEASURES, type PerformanceName } from "../estimators/performance-measures.js";
import { getReturnedOutputs } from "../estimators/returned-outputs.js";
import { defineMetricKind } from "../kind.js";
import { FAILED, getReplicationStates, listFitSeries, NOT_RUN } from "../replication-states.js";
import { describeTruth } from "../scoring.js";

// `failure_rate` and `warning_rate`: fractions of all the replications that were run, the failed ones included.

function readRate(
  isFailureRate: boolean,
  { cell, estimator }: Subject,
  context: EvaluationContext,
  { count, filter }: ReplicationSelection,
): Outcomes {
  const { table } = context;
  const states = getReplicationStates(cell, estimator ? [estimator] : [], context).subarray(0, count);
  const warnings = listFitSeries(cell).flatMap((series) => table.getWarnings({ series, cell, replications: count }));
  const warned = new Set(warnings.map(([replication]) => replication));
  const values = new Float64Array(states.length).map((_, i) => {
    if (states[i] === NOT_RUN || !filter(i + 1)) return Number.NaN;
    return +(isFailureRate ? states[i] === FAILED : warned.has(i + 1));
  });
  return { values, failures: [], stopped: table.isStopped(cell) && states.length < count };
}

function describeAbsentRoles(estimator: Estimator, context: EvaluationContext): string[] {
  const outputs = getReturnedOutputs(estimator, context);
  const counted = outputs.stored.size > 0 ? outputs.listCountedRoles() : [];
  const absent = counted.filter((role) => !outputs.roles.has(role) && !(role === "truth" && estimator.truthSource));
  return absent.length > 0 ? [`no fit returned ${absent.join(" or ")}`] : [];
}

export const rateKind = defineMetricKind({
  keys: {},
  createListedMetric(request) {
    const { measure: name, subject } = request;
    if (!isRate(name)) return undefined;
    const { cell, estimator } = subject;
    const { label, description } = PERFORMANCE_MEASURES[name as PerformanceName];
    const isFailureRate = name === "failure_rate";
    return createSourceMetric(request, {
      kind: "rate",
      info: { label, description, proportion: true, isPerformanceMeasure: true },
      sources: [{ cell, outputUse: estimator && { estimator, kind: "rate", name } }],
      evaluate: (context, selection) => readRate(isFailureRate, subject, context, selection),
      describeScoring: (context, metric) => ({
        ...describeTruth(context, metric),
        notes: isFailureRate && estimator ? describeAbsentRoles(estimator, context) : [],
      }),
    });
  },
});
