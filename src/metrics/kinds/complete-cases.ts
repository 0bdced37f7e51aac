import { z } from "zod";
import type { Cell } from "../../model/cell.js";
import type { Estimator } from "../../model/estimator.js";
import type { CompleteCaseGroup, EvaluationContext, Metric, ReplicationFilter } from "../../model/metric.js";
import { computeFingerprint } from "../../util/canonical.js";
import { countSeriesReplications } from "../evaluate.js";
import { defineMetricKind } from "../kind.js";
import { FAILED, getReplicationStates, listFitSeries, SUCCEEDED } from "../replication-states.js";

// `successes: common` restricts a metric to the replications in which every method succeeded.

export const failureFractionSchema = z.number().min(0).max(1);

/** `estimators` are those of `cells` whose invalid outputs count as failures. */
export function createCompleteCaseGroup(
  cells: readonly Cell[],
  estimators: readonly Estimator[],
  allowsFailures: boolean,
): CompleteCaseGroup {
  const kind = "complete-cases";
  const id = computeFingerprint([
    kind,
    cells.map(({ columns }) => columns),
    estimators.map(({ estimand, indexRow }) => indexRow?.key ?? estimand ?? ""),
  ]);
  return { id, kind, inputs: [], sources: cells.map((cell) => ({ cell })), estimators, allowsFailures };
}

/** A cell that stopped early counts as failed from then on. A cell with fewer replications does not affect the later ones. */
function getJointStates(group: CompleteCaseGroup, context: EvaluationContext): Uint8Array {
  return context.memoize(group, () => {
    const cells = group.sources.map(({ cell }) => cell);
    const counts = cells.map((cell) =>
      Math.max(...listFitSeries(cell).map((series) => countSeriesReplications(context, cell, series))),
    );
    const joint = new Uint8Array(counts.reduce((max, count) => Math.max(max, count), 0));
    const estimatorsByCell = Map.groupBy(group.estimators, ({ cell }) => cell);
    for (const [cellIndex, cell] of cells.entries()) {
      const states = getReplicationStates(cell, estimatorsByCell.get(cell) ?? [], context);
      for (let i = 0; i < counts[cellIndex]; i++) joint[i] = Math.max(joint[i], states[i] ?? FAILED);
    }
    return joint;
  });
}

/** Returns `metric` restricted to the complete cases of `group`, or unchanged if there is no group. */
export function restrictToCompleteCases(metric: Metric, group: CompleteCaseGroup | undefined): Metric {
  if (!group) return metric;
  return {
    ...metric,
    inputs: [...metric.inputs, group],
    completeCases: group,
    evaluate(context, { count, filter }) {
      const states = getJointStates(group, context).subarray(0, count);
      const isSelected: ReplicationFilter = (replication) =>
        states[replication - 1] === SUCCEEDED && filter(replication);
      const outcomes = metric.evaluate(context, { count, filter: isSelected });
      const failedCount = states.reduce((total, state) => total + +(state === FAILED), 0);
      const inputFailures = outcomes.failures.filter(([replication]) => states[replication - 1] === FAILED);
      return { ...outcomes, excluded: failedCount - inputFailures.length };
    },
  };
}

export const completeCasesKind = defineMetricKind({
  keys: {
    successes: z
      .array(z.enum(["own", "common"]))
      .min(1)
      .optional()
      .describe("use each method's own successful replications, or those in which every method succeeded"),
    allow_failures: failureFractionSchema
      .default(0)
      .describe("the largest fraction of a row's replications that may fail"),
  },
});
