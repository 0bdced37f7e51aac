import { isTruthSeries } from "../model/estimator.js";
import { type Batch, type Job, selectBatchPart, type Task, type TaskCell } from "../model/task.js";
import type { Catalog } from "../plan/catalog.js";
import { getGeneratorCallId } from "../user-code/components/generator.js";
import type { DependencySet } from "../user-code/dependencies/dependency.js";

/** Series and fit plots that have the same dependencies. A truth has its own, so that correcting it refits nothing. */
interface Part {
  ids: string[];
  dependencies?: DependencySet;
}

/**
 * The part of a job's batch that `cells` computed, as one batch for each distinct set of dependencies. `startTime` is
 * when the task began.
 */
export function attachDependencies(
  catalog: Catalog,
  { task, job, cells, startTime }: { task: Task; job: Job; cells: TaskCell[]; startTime: number },
  batch: Batch,
): Batch[] {
  const { runtime } = catalog;
  const settings = [task.data, ...cells.map((cell) => cell.settings)];
  const origins = catalog.listOrigins(catalog.getMethod(job.method), catalog.getModel(task.model), settings);
  const plugins = runtime.code.bundles
    .map(({ file }) => file)
    .filter((file) => origins.some((origin) => origin.file === file));
  for (const file of plugins) runtime.recordPluginUsage(file, startTime);

  const scope = { ...job, model: task.model, data: task.data };
  const { generator } = catalog.getPlainFunctions(scope);
  const runnerVersions = catalog.listCallees(scope).map((callee) => runtime.getRunner(callee).software);
  const versions = Object.assign(runtime.sharedValues.getSoftware(), ...runnerVersions);
  const software = Object.keys(versions).length > 0 ? versions : undefined;
  const listParts = ({ id, n, series }: TaskCell): Part[] => {
    const { truths = [], others = [] } = Object.groupBy(series, (one) => (isTruthSeries(one) ? "truths" : "others"));
    const generatorIds = generator || task.data.$response ? [getGeneratorCallId(task.model, task.data, n)] : [];
    const dependencies = origins.length > 0 ? runtime.dependencies.get([...plugins, id, ...generatorIds]) : undefined;
    return [
      ...(others.length > 0 || truths.length === 0
        ? [{ ids: [id, ...others.map((one) => one.id)], dependencies }]
        : []),
      ...truths.map((truth) => ({ ids: [truth.id], dependencies: runtime.dependencies.get([truth.id]) })),
    ];
  };

  const partsById = Map.groupBy(cells.flatMap(listParts), ({ dependencies }) => dependencies?.id);
  const isWholeBatch = partsById.size === 1 && cells.length === job.cells.length;
  return Array.from(partsById.values(), (parts) => {
    const ids = new Set(parts.flatMap((part) => part.ids));
    const selected = isWholeBatch ? batch : selectBatchPart(batch, (id) => ids.has(id));
    const [{ dependencies }] = parts;
    return dependencies ? { ...selected, dependencies, software } : selected;
  });
}
