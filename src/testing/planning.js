import { TaskExecutor } from "../execution/task-executor.js";
import { createTask, createTaskCell } from "../execution/task-queue.js";
import { createEvaluationContext, evaluateMetric } from "../metrics/evaluate.js";
import { ReplicationTable } from "../model/replication-table.js";
import { loadStudy } from "../plan/load.js";
import { freezePlan } from "./freeze.js";

export async function planSpec(spec) {
  return freezePlan(await loadStudy({ file: "study.yaml", text: JSON.stringify({ replications: 1, ...spec }) }));
}

/** Runs a spec in this thread. `values` gives the replications of the one row that matches. */
export async function computeSpec(spec) {
  const study = await planSpec(spec);
  const results = new ReplicationTable(study);
  const executor = new TaskExecutor(study.catalog);
  const task = (group, replications) =>
    createTask(
      study,
      group,
      group.cells.map((cell) => createTaskCell(cell)),
      replications,
    );
  const all = Array.from({ length: study.config.replications }, (_, i) => i + 1);
  for (const group of study.groups) results.add((await executor.run(task(group, all)))[0]);
  const context = createEvaluationContext(study, results);
  const values = (measure, where = {}) => {
    const rows = study.metrics.filter(
      (row) => row.measure === measure && Object.entries(where).every(([name, value]) => row.columns[name] === value),
    );
    if (rows.length !== 1) throw new Error(`${rows.length} rows match`);
    return [...evaluateMetric(rows[0], context).values];
  };
  /** The data of a regression model's replication, at the largest n. */
  const sample = (j, index = 0) => {
    const group = study.groups[index];
    const { n } = group.cells.at(-1);
    const source = new TaskExecutor(study.catalog).getSource(task(group, [j]));
    return source.generate([[study.config.seed, j, "data"]], [n], () => {})[0].sample(n);
  };
  return { study, results, context, values, sample };
}
