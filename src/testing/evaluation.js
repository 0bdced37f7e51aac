import { z } from "zod";
import { createRunContext, listRounds } from "../execution/stopping.js";
import { TaskExecutor } from "../execution/task-executor.js";
import { createQueues } from "../execution/task-queue.js";
import { defineMethod } from "../methods/method.js";
import { METHODS } from "../methods/registry.js";
import { describeClaims } from "../metrics/claims.js";
import { evaluateMetric } from "../metrics/evaluate.js";
import { evaluateStudy } from "../metrics/evaluate-study.js";
import { ReplicationTable } from "../model/replication-table.js";
import { ALL_REPLICATIONS } from "../model/shard.js";
import { loadStudy } from "../plan/load.js";
import { freezePlan } from "./freeze.js";
import { createSandbox } from "./sandbox.js";

/** A method whose one measure, `score`, is `value` of a fit. A fit has `u`, the replication's first x, and `j`, its number. */
export function createProbeMethod(value, info = {}) {
  return defineMethod({
    name: "probe",
    settings: z.object({ mode: z.union([z.number(), z.string()]).default("plain") }),
    start:
      ({ sample, random, key, warn }) =>
      ({ mode }, n) => ({ mode, n, random, warn, ...sample(n), u: sample(1).x[0], j: key[1] }),
    measures: { score: { value, ...info } },
  });
}

/** `method` is registered while the spec is read, and `files` are written to the spec's directory. */
export async function loadSpec(spec, { method, files } = {}) {
  const file = files ? createSandbox(files).getPath("study.yaml") : "study.yaml";
  const extra = method ? [method] : [];
  METHODS.push(...extra);
  try {
    return freezePlan(await loadStudy({ file, text: JSON.stringify(spec) }));
  } finally {
    METHODS.length -= extra.length;
  }
}

/** Computes a shard's rounds in this thread, and returns the number of values computed. */
export async function computeRounds(study, results, shard = ALL_REPLICATIONS) {
  const executor = new TaskExecutor(study.catalog);
  let computed = 0;
  for (const round of listRounds(study, results, shard)) {
    for (const queue of createQueues(study, results, round, false)) {
      for (let task = queue.takeTask(1); task; task = queue.takeTask(1)) {
        await executor.setUp(task);
        for (const batch of await executor.run(task)) {
          results.add(batch);
          computed += batch.values.length;
        }
        queue.recordTime(task.replications.length, 0);
      }
    }
  }
  return computed;
}

const matchesLine = (line, where) => Object.entries(where).every(([name, value]) => line[name] === value);

/** Evaluates a spec as `plim run` does, in this thread and with no files. Lines have their settings as fields, as in the CSV files. */
export async function evaluateSpec(spec, given) {
  const study = await loadSpec(spec, given);
  const table = new ReplicationTable(study);
  const computed = await computeRounds(study, table);
  const context = createRunContext(study, table);
  const result = evaluateStudy(context);
  const [summary, analysis] = [result.summary, result.analysis].map((lines) =>
    lines.map((line) => ({ ...line.columns, ...line })),
  );
  const findIndex = (measure, where) => summary.findIndex((line) => matchesLine(line, { measure, ...where }));
  return {
    ...result,
    study,
    results: table,
    context,
    computed,
    summary,
    analysis,
    verdicts: describeClaims(study, result.analysis).join("\n"),
    row: (measure, where) => summary[findIndex(measure, where)],
    values: (measure, where) => [...evaluateMetric(study.metrics[findIndex(measure, where)], context).values],
    lines: (kind) => analysis.filter((line) => line.kind === kind),
  };
}

/** A study of `probe(value, info)`. `entry` adds to its entry under `methods`. */
export function evaluateProbe(value, spec, entry, info) {
  const base = { replications: 30, n: 10, data: { model: "binary", f0: 0.5 } };
  return evaluateSpec(
    { ...base, methods: [{ method: "probe", ...entry }], ...spec },
    { method: createProbeMethod(value, info) },
  );
}

/** A study whose values are given: `table` has a list for each mode, with NaN where a replication fails. */
export function evaluateTable(table, spec, entry, info) {
  const [{ length: replications }] = Object.values(table);
  const mode = Object.keys(table).map((name) => (Number.isNaN(Number(name)) ? name : Number(name)));
  return evaluateProbe((fit) => table[fit.mode][fit.j - 1], { replications, ...spec }, { mode, ...entry }, info);
}

/** A study of an estimator that returns `outputs` of the probe's fit. */
export function evaluateEstimator(outputs, spec, entry) {
  const method = { ...createProbeMethod(), measures: {}, outputs };
  const base = { replications: 30, n: 1, data: { model: "binary", f0: 0.5 }, truth: 0 };
  return evaluateSpec({ ...base, methods: [{ method: "probe", ...entry }], ...spec }, { method });
}
