import { createHash } from "node:crypto";
import { z } from "zod";
import { type Estimator, OUTPUT_ROLES } from "../../model/estimator.js";
import type { Caveat, EvaluationContext, MetricOutcomes, ReplicationSelection, Subject } from "../../model/metric.js";
import { estimateFromBootstrap, listUnseenExtremes } from "../../statistics/bootstrap.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import { clampInterval, type Estimate } from "../../statistics/estimate.js";
import { addTruthErrors } from "../../statistics/independent-error.js";
import { drawResamples, RESAMPLE_COUNT } from "../../statistics/resampling.js";
import { receivesInput } from "../../user-code/roles.js";
import type { SummaryArguments, SummaryReply } from "../../user-code/summaries/protocol.js";
import { getFunctionLabel } from "../../user-code/user-code.js";
import { InputError } from "../../util/errors.js";
import { createSourceMetric } from "../create.js";
import type { OutputColumn } from "../estimators/output-validity.js";
import { getReturnedOutputs, type ReturnedOutputs } from "../estimators/returned-outputs.js";
import { addFailures, readOutputSample } from "../estimators/sample.js";
import { defineMetricKind, type SummaryFunction } from "../kind.js";
import { describeTruth } from "../scoring.js";

// `summaries`: measures that a user's function computes from all of a row's outputs, with a bootstrap standard error.

/** If a larger fraction of the resamples fails, no verdict may rest on the interval. */
const MAX_FAILED_RESAMPLE_FRACTION = 0.05;

/** Replies by a hash of their arguments, since stopping rules, claims and slopes each evaluate the same row. */
const repliesByFunction = new WeakMap<SummaryFunction, Map<string, SummaryReply>>();

interface Sample extends SummaryArguments, Pick<MetricOutcomes, "failures" | "stopped"> {
  /** The 0-based index of each row's replication. */
  replicationIndices: number[];
}

/** Each output under the name that the function returned, and under its standard name too. */
function listOutputColumns(returned: ReturnedOutputs, { estimand }: Estimator): [name: string, values: Float64Array][] {
  // Such a name is in the record of another estimand.
  const ownPaths = [...returned.names.paths].filter(
    ([name, path]) => !(estimand && name === path && name.includes(".")),
  );
  const columns = new Map(ownPaths.map(([name, path]) => [name, returned.stored.get(path) as Float64Array]));
  for (const role of OUTPUT_ROLES.filter((name) => name !== "truth" && !columns.has(name))) {
    const resolved = returned.tryResolve(role);
    if (resolved) columns.set(role, resolved.values);
  }
  return [...columns].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Undefined if the function does not name the truth, or if the truth is a formula. */
function findTruthColumn(
  { callee }: SummaryFunction,
  subject: Subject,
  returned: ReturnedOutputs,
): OutputColumn | undefined {
  if (!receivesInput(callee, "truth") || subject.truth !== undefined) return undefined;
  const column = returned.getRoleColumn("truth");
  if (!callee.signature.parameters.includes("truth")) return column.values && column;
  if (returned.isSuppliedTruth(column)) returned.requireTruth(getFunctionLabel(callee), []);
  else if (
    !column.values &&
    returned.stored.size > 0 &&
    (callee.language === "JavaScript" || callee.signature.required.includes("truth"))
  )
    throw new InputError(
      `${getFunctionLabel(callee)} has the argument truth, which needs the top-level key "truth", or an output named truth. The fits are stored, and adding the key refits nothing.`,
    );
  return column.values && column;
}

/** The replications that `failure_rate` counts as successful. */
function readSample(
  summary: SummaryFunction,
  subject: Subject,
  context: EvaluationContext,
  selection: ReplicationSelection,
): Sample {
  const estimator = subject.estimator as Estimator;
  const returned = getReturnedOutputs(estimator, context);
  const truthColumn = findTruthColumn(summary, subject, returned);
  const replicationColumn = { path: "replication", values: new Float64Array(selection.count).map((_, i) => i) };
  const checkedColumns = [
    replicationColumn,
    ...returned.listCountedRoles().map((role) => returned.getRoleColumn(role)),
    ...Array.from(returned.uses.output, (name) => returned.getListedColumn(name)),
    ...(truthColumn ? [truthColumn] : []),
  ];
  const { values, failures, stopped } = readOutputSample(estimator, checkedColumns, context, selection);
  const replicationIndices = [...values[0]].filter((index) => !Number.isNaN(index));
  const selectUsed = (column: Float64Array): Float64Array => Float64Array.from(replicationIndices, (i) => column[i]);
  const outputs = Object.fromEntries(
    listOutputColumns(returned, estimator).map(([name, column]) => [name, selectUsed(column)]),
  );
  const truths = truthColumn?.values && selectUsed(truthColumn.values);
  const truth = truths?.every((value) => value === truths[0]) ? truths[0] : (truths ?? subject.truth);
  return { outputs, truth, replicationIndices, failures, stopped };
}

function listAllRows({ replicationIndices }: Sample): Int32Array {
  return Int32Array.from(replicationIndices.keys());
}

/** Calls `call`, unless the function has been given the same sample for the same `purpose`. */
function cacheReply(summary: SummaryFunction, sample: Sample, purpose: string, call: () => SummaryReply): SummaryReply {
  const { outputs, truth, replicationIndices } = sample;
  const hash = createHash("sha256").update(`${purpose} ${Object.keys(outputs)} ${truth} ${replicationIndices}`);
  for (const column of Object.values(outputs)) hash.update(column);
  return repliesByFunction
    .getOrInsertComputed(summary, () => new Map())
    .getOrInsertComputed(hash.digest("base64"), call);
}

/** The function's value on the whole sample, followed by its value on each resample. */
function callOnResamples(summary: SummaryFunction, sample: Sample): SummaryReply {
  const { outputs, truth, replicationIndices } = sample;
  return cacheReply(summary, sample, "resamples", () =>
    summary.call({ outputs, truth }, [listAllRows(sample), ...drawResamples(replicationIndices)]),
  );
}

/** The function's value with each unseen extreme of an output in turn. The changed rows are appended to the table. */
function callOnExtremes(summary: SummaryFunction, sample: Sample, alpha: number): Iterable<number> {
  const extremes = Object.entries(sample.outputs).flatMap(([name, column]) =>
    listUnseenExtremes(column, alpha).map((extreme) => ({ ...extreme, name })),
  );
  if (extremes.length === 0) return [];
  const appendRows = (column: Float64Array, columnName?: string): Float64Array =>
    Float64Array.from([
      ...column,
      ...extremes.map(({ name, row, value }) => (name === columnName ? value : column[row])),
    ]);
  const call = (): SummaryReply => {
    const outputs = Object.fromEntries(
      Object.entries(sample.outputs).map(([name, column]) => [name, appendRows(column, name)]),
    );
    const truth = typeof sample.truth === "object" ? appendRows(sample.truth) : sample.truth;
    const rows = listAllRows(sample);
    return summary.call(
      { outputs, truth },
      extremes.map(({ row }, i) => rows.with(row, rows.length + i)),
    );
  };
  return cacheReply(summary, sample, `extremes ${alpha}`, call).values;
}

/** Adds the error of a simulated truth, from the function's values one standard error to each side of it. */
function addTruthError(
  estimate: Estimate,
  summary: SummaryFunction,
  sample: Sample,
  { key, se }: { key: string; se: number },
): Estimate {
  const { outputs, truth } = sample;
  if (typeof truth !== "number" || !receivesInput(summary.callee, "truth")) return estimate;
  const [below, above] = [truth - se, truth + se].map(
    (shifted) => summary.call({ outputs, truth: shifted }, [listAllRows(sample)]).values[0],
  );
  const [linear, quadratic] = [(above - below) / 2, (above + below) / 2 - estimate.value];
  // The root mean square of a squared standard normal variable is √3.
  const errors = new Map([
    [key, linear || 0],
    [`${key} squared`, Math.sqrt(3) * quadratic || 0],
  ]);
  return addTruthErrors(estimate, errors);
}

function listCaveats(label: string, { values, error, warnings }: SummaryReply): Caveat[] {
  const failedCount = values.filter(Number.isNaN).length;
  const caveats = [...new Set(warnings)].map((warning) => ({
    note: `${label} warned: ${warning}`,
    invalidates: false,
  }));
  if (failedCount === 0) return caveats;
  const note = `${label} failed in ${failedCount} of ${RESAMPLE_COUNT} resamples: ${error}`;
  return [...caveats, { note, invalidates: failedCount > MAX_FAILED_RESAMPLE_FRACTION * RESAMPLE_COUNT }];
}

function evaluateSummary(
  summary: SummaryFunction,
  subject: Subject,
  context: EvaluationContext,
  selection: ReplicationSelection,
): MetricOutcomes & { aggregate: Estimate } {
  const sample = readSample(summary, subject, context, selection);
  const { replicationIndices, failures, stopped } = sample;
  const outcomes = { values: new Float64Array(0), failures, stopped };
  const undefinedEstimate = { ...applyDeltaMethod(Number.NaN, [], []), used: 0 };
  if (replicationIndices.length === 0) return { ...outcomes, aggregate: undefinedEstimate };

  const label = getFunctionLabel(summary.callee);
  const reply = callOnResamples(summary, sample);
  if (Number.isNaN(reply.values[0])) {
    const note = `${label}: ${reply.error}`;
    // A sound function may fail on the few replications of a slice.
    if (context.plan.replicationLimit < Infinity)
      return { ...outcomes, aggregate: { ...undefinedEstimate, used: replicationIndices.length }, note };
    const causes = new Map(replicationIndices.map((index) => [index, note]));
    return { ...outcomes, failures: addFailures(failures, causes), aggregate: undefinedEstimate, note };
  }
  const estimate = estimateFromBootstrap(
    reply.values[0],
    reply.values.subarray(1),
    replicationIndices.length,
    (alpha) => callOnExtremes(summary, sample, alpha),
  );
  const truthError = getReturnedOutputs(subject.estimator as Estimator, context).findTruthError(selection.count);
  const aggregate = truthError ? addTruthError(estimate, summary, sample, truthError) : estimate;
  return { ...outcomes, aggregate, caveats: listCaveats(label, reply) };
}

export const userSummaryKind = defineMetricKind({
  keys: {
    summaries: z
      .record(z.string().regex(/^[A-Za-z]\w*$/), z.string())
      .default({})
      .describe("measures that a FILE#FUNCTION computes from the outputs of all the replications"),
  },
  createListedMetric(request) {
    const { measure, subject, summary } = request;
    const { cell, estimator } = subject;
    if (!summary || !estimator) return undefined;
    const { label = measure, bounds, target } = estimator.schema.declarations.get(measure) ?? {};
    return createSourceMetric(request, {
      kind: "user-summary",
      info: {
        label,
        description: `the value of ${getFunctionLabel(summary.callee)}`,
        aggregate: true,
        bounds,
        ideal: target,
        signed: !bounds || bounds[0] < 0,
        getReferenceLines: () => (target === undefined ? [] : [{ label: "target", value: target }]),
      },
      sources: [{ cell, outputUse: { estimator, kind: "summary", name: measure } }],
      evaluate(context, selection) {
        const outcomes = evaluateSummary(summary, subject, context, selection);
        return { ...outcomes, aggregate: clampInterval(outcomes.aggregate, bounds) };
      },
      describeScoring: describeTruth,
    });
  },
});
