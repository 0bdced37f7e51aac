import type { Cell, Series } from "../model/cell.js";
import { type Estimator, TRUTH } from "../model/estimator.js";
import type { EvaluationContext } from "../model/metric.js";
import { getReturnedOutputs } from "./estimators/returned-outputs.js";
import { readSeries } from "./evaluate.js";

/** The state of a replication. The joint state of several is their maximum. */
export const [SUCCEEDED, NOT_RUN, FAILED] = [0, 1, 2];

/** A truth from code is stored in the cell too, but its failures and warnings are not the method's. */
export function listFitSeries({ series }: Cell): Series[] {
  return series.filter(({ measure }) => measure !== TRUTH);
}

/** The indices of the completed fits in which an output that the study reads is absent or invalid. */
function listInvalidFits(estimator: Estimator, context: EvaluationContext): Iterable<number> {
  const outputs = getReturnedOutputs(estimator, context);
  const columns = [
    ...outputs.listCountedRoles().map((role) => outputs.getRoleColumn(role)),
    ...Array.from(outputs.uses.output, (name) => outputs.getListedColumn(name)),
  ];
  const fitColumns = columns.filter((column) => !outputs.isSuppliedTruth(column));
  return outputs.findInvalidFits(fitColumns, readSeries(context, estimator).values).keys();
}

/**
 * The state of each replication of `cell`, up to the last that was requested or an early stop. A replication fails if any
 * series of `cell` does, or if it has an invalid output for one of `estimators`, which are of that cell.
 */
export function getReplicationStates(
  cell: Cell,
  estimators: readonly Estimator[],
  context: EvaluationContext,
): Uint8Array {
  const outcomes = listFitSeries(cell).map((series) => readSeries(context, { cell, series }));
  const states = new Uint8Array(outcomes.reduce((max, { values }) => Math.max(max, values.length), 0));
  for (const { values, failures } of outcomes) {
    for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) states[i] = Math.max(states[i], NOT_RUN);
    for (const [replication] of failures) states[replication - 1] = FAILED;
  }
  for (const estimator of estimators) for (const i of listInvalidFits(estimator, context)) states[i] = FAILED;
  return states;
}
