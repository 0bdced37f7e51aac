import { saveData } from "../../execution/save-data.js";
import { TaskExecutor } from "../../execution/task-executor.js";
import { createTask, createTaskCell } from "../../execution/task-queue.js";
import { OUTPUTS } from "../../methods/method.js";
import { describeColumns } from "../../metrics/selection.js";
import type { Cell, Group, Series } from "../../model/cell.js";
import { isTruthSeries } from "../../model/estimator.js";
import { type Batch, splitId, type Task } from "../../model/task.js";
import { Catalog } from "../../plan/catalog.js";
import type { Study } from "../../plan/study.js";
import { formatTextTable } from "../../report/format.js";
import { seedMathRandom } from "../../user-code/javascript/call-context.js";
import { mapStackToSource } from "../../user-code/javascript/loader.js";
import { MISSING_ROW, splitIndexedName } from "../../user-code/output-index.js";
import { Runtime } from "../../user-code/runtime.js";
import { CrashError, InputError } from "../../util/errors.js";
import type { CommandContext } from "../context.js";
import { EXIT_FAILURE, EXIT_SUCCESS } from "../exit-status.js";
import { loadStudies } from "../studies.js";

export interface ReplayFlags {
  cell: string;
  replication: number;
  seed?: number;
  saveData?: string;
}

function findCell(study: Study, idPrefix: string): { group: Group; cell: Cell } {
  const matches = study.groups.flatMap((group) =>
    group.cells.filter(({ id }) => id.startsWith(idPrefix)).map((cell) => ({ group, cell })),
  );
  if (matches.length === 1) return matches[0];
  throw new InputError(
    `${study.input.file}: ${matches.length} cells have an id that starts with ${idPrefix}. Has the spec or seed changed? plim run --dry-run lists the ids.`,
  );
}

/** A truth's outputs are `truth` and `se`, and the second must not read as the method's. */
function formatTruthName(output = "truth"): string {
  return output.startsWith("truth") ? output : `truth.${output}`;
}

/** Returns a table row for each value or output: its name, the measure's settings, and the value or the failure. */
function tabulateBatch(study: Study, cell: Cell, { series, values, failures }: Batch): string[][] {
  const failuresByIndex = new Map(failures);
  return series.flatMap((id, index) => {
    const failure = failuresByIndex.get(index);
    const outcome = failure ? `failed: ${failure.cause}` : String(values[index]);
    const [seriesId, output] = splitId(id);
    const { measure } = cell.series.find((candidate) => candidate.id === seriesId) as Series;
    if (output?.endsWith("]") && splitIndexedName(output).name === MISSING_ROW)
      return [[output, "", `the ${isTruthSeries({ measure }) ? "truth" : "result"} has no such row`]];
    if (isTruthSeries({ measure }))
      return output !== undefined || failure ? [[formatTruthName(output), "", outcome]] : [];
    if (output !== undefined) return [[output, "", outcome]];
    if (measure === OUTPUTS) return failure ? [[String(cell.columns.method), "", outcome]] : [];
    const { columns } = study.metrics.find((row) => row.subject.series.id === id) ?? cell;
    const measureSettingNames = Object.keys(columns).filter((name) => !(name in cell.columns));
    return [[measure, describeColumns(columns, measureSettingNames), outcome]];
  });
}

/** Creates the task of one replication of one cell, and an executor for it in this thread. */
export async function prepareReplay(
  study: Study,
  flags: ReplayFlags,
  { echo }: { echo: boolean },
): Promise<{ cell: Cell; task: Task; catalog: Catalog; executor: TaskExecutor } & AsyncDisposable> {
  const { input, config } = study;
  const { group, cell } = findCell(study, flags.cell);
  const task = createTask(study, group, [createTaskCell(cell)], [flags.replication]);
  await using resources = new AsyncDisposableStack();
  resources.use(seedMathRandom());
  const catalog = await Catalog.fromRuntime(new Runtime(input, config.seed, { echo }), input.catalogModule);
  const executor = resources.use(new TaskExecutor(catalog));
  const ownedResources = resources.move();
  return { cell, task, catalog, executor, [Symbol.asyncDispose]: () => ownedResources.disposeAsync() };
}

export default async function runReplayCommand(
  context: CommandContext,
  path: string,
  flags: ReplayFlags,
): Promise<number> {
  const { terminal } = context;
  const [study] = await loadStudies(context, [path], { seed: flags.seed });
  const { input } = study;
  await using replay = await prepareReplay(study, flags, { echo: true });
  const { cell, task, catalog, executor } = replay;
  terminal.log(`Replication ${flags.replication} of ${describeColumns(cell.columns)}`);
  const stackTraces = new Set<string>();
  try {
    await executor.setUp(task);
    // The data are saved first, because the method may never return.
    const notes = flags.saveData ? await saveData(catalog, executor, task, flags.saveData) : [];
    for (const note of notes) terminal.log(note);
    const batches = await executor.run(task, {
      onError: (error) => stackTraces.add(String((error as Error)?.stack ?? error)),
    });
    const rows = batches.flatMap((batch) => tabulateBatch(study, cell, batch));
    if (rows.length > 0) terminal.log(formatTextTable(rows));
    for (const cause of new Set(batches.flatMap(({ warnings }) => warnings?.[0][1] ?? [])))
      terminal.log(`Warning: ${cause}`);
    for (const trace of stackTraces) terminal.error(mapStackToSource(trace, [...input.bundles, ...input.modules]));
    return batches.some(({ failures }) => failures.length > 0) ? EXIT_FAILURE : EXIT_SUCCESS;
  } catch (error) {
    if (!(error instanceof CrashError)) throw error;
    terminal.log(`failed: ${error.message}`);
    return EXIT_FAILURE;
  }
}
