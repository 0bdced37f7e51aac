import type { Estimator } from "../../model/estimator.js";
import type { EvaluationContext, ReplicationSelection } from "../../model/metric.js";
import type { Outcomes } from "../../model/replication-table.js";
import { readSeries } from "../evaluate.js";
import type { OutputColumn } from "./output-validity.js";
import { getReturnedOutputs } from "./returned-outputs.js";

/** The values of some outputs. All are NaN in a replication that failed or is not selected. */
export interface OutputSample extends Omit<Outcomes, "values"> {
  values: Float64Array[];
  used: number;
}

/** Adds a failure for each entry of `causes`, which is keyed by the replication's 0-based index. */
export function addFailures(failures: Outcomes["failures"], causes: ReadonlyMap<number, string>): Outcomes["failures"] {
  const added = Array.from(causes, ([i, cause]): Outcomes["failures"][0] => [i + 1, { kind: "not-finite", cause }]);
  return failures.concat(added).sort(([a], [b]) => a - b);
}

/** A replication fails if its fit failed, or if one of `columns` is absent or invalid in it. */
export function readOutputSample(
  estimator: Estimator,
  columns: readonly OutputColumn[],
  context: EvaluationContext,
  { count, filter }: ReplicationSelection,
): OutputSample {
  const { values: completed, failures, stopped } = readSeries(context, estimator, count);
  const causes = getReturnedOutputs(estimator, context).findInvalidFits(columns, completed);
  // A truth from code may not have been computed yet.
  const truths = columns.find(({ describeMissingValue }) => describeMissingValue)?.values;
  const unused: number[] = [];
  for (let i = 0; i < completed.length; i++) {
    const isInvalid = (causes.size > 0 && causes.has(i)) || (truths !== undefined && Number.isNaN(truths[i]));
    if (isInvalid || Number.isNaN(completed[i]) || !filter(i + 1)) unused.push(i);
  }
  const copyUsedValues = ({ values }: OutputColumn): Float64Array => {
    // An absent output has failed in every completed fit, so all of its values are overwritten.
    const copy = (values ?? completed).slice(0, completed.length);
    for (const i of unused) copy[i] = Number.NaN;
    return copy;
  };
  return {
    values: columns.map(copyUsedValues),
    used: completed.length - unused.length,
    failures: addFailures(failures, causes),
    stopped,
  };
}
