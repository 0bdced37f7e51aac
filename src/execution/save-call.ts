import { resolve } from "node:path";
import type { Cell } from "../model/cell.js";
import { isTruthSeries } from "../model/estimator.js";
import type { Task } from "../model/task.js";
import type { Catalog } from "../plan/catalog.js";
import type { Study } from "../plan/study.js";
import { listArguments } from "../user-code/call-batch.js";
import { getDataSource } from "../user-code/components/generator.js";
import { ROLES, receivesInput } from "../user-code/roles.js";
import type { Input, SavedCall } from "../user-code/runner.js";
import { type ArgumentSources, listCallSources, type StageRequest } from "../user-code/stages/call-stage.js";
import type { TruthReference } from "../user-code/stages/stage-call.js";
import type { ScriptLanguage } from "../user-code/user-code.js";
import { CrashError, getErrorMessage, InputError } from "../util/errors.js";
import { startNativeRunner, supplyInput } from "./native-runner.js";
import type { TaskExecutor } from "./task-executor.js";

// Saves one call of a user's function without making it, so that an R or Python session can make it under a debugger.

export type DebugStage = "setup" | "generate" | "truth" | "preprocess" | "method";

export interface SaveCallOptions {
  stage: DebugStage;
  language: ScriptLanguage;
  file: string;
}

/** These are saved even if the function does not receive them. */
const CONTEXT_INPUTS = ["data", "truth", "setup"];

/** Stops a task at the call that is to be saved. */
class CallReached extends Error {}

/** The value of the spec's `truth` formulas in `cell`: one number, or one for each estimand or row of an index. */
function findFormulaTruth({ metrics }: Study, cell: Cell): TruthReference | undefined {
  const truths = metrics.flatMap(({ subject: { cell: subjectCell, estimator, truth } }) =>
    subjectCell.id === cell.id && truth !== undefined
      ? [{ name: estimator?.estimand ?? estimator?.indexRow?.description, truth }]
      : [],
  );
  if (truths.length === 0) return undefined;
  if (truths[0].name === undefined) return { value: truths[0].truth };
  return { value: Object.fromEntries(truths.map(({ name, truth }) => [name, truth])) };
}

/** A cell's settings refer to the truth only if a function receives it, but a saved call always has it. */
export function addTruthToTask(task: Task, study: Study, cell: Cell): Task {
  const [job] = task.jobs;
  if (!study.catalog.getPlainFunctions({ model: task.model, method: job.method }).method) return task;
  const storedTruth = cell.series.find(isTruthSeries)?.settings.$truth;
  const $truth = storedTruth ?? (task.data.$generatesTruth ? "generated" : findFormulaTruth(study, cell));
  if ($truth === undefined) return task;
  const cells = job.cells.map((taskCell) => ({ ...taskCell, settings: { $truth, ...taskCell.settings } }));
  return { ...task, jobs: [{ ...job, cells }] };
}

/** Runs the task up to its first call of `stage`. Returns undefined if it has none. */
async function findCall(
  { runtime }: Catalog,
  executor: TaskExecutor,
  task: Task,
  stage: DebugStage,
): Promise<StageRequest | undefined> {
  let found: StageRequest | undefined;
  runtime.onStageCall = (request) => {
    const { role } = request.batch.function;
    if (role !== stage && ROLES[role].provides !== stage) return;
    found ??= request;
    throw new CallReached();
  };
  try {
    await executor.run(task);
  } catch (error) {
    if (!(error instanceof CallReached)) throw error;
  } finally {
    runtime.onStageCall = undefined;
  }
  return found;
}

type CallDescription = Pick<SavedCall, "settings" | "receivedNames" | "batch"> & { sources: ArgumentSources };

function describeStageCall(request: StageRequest, language: ScriptLanguage): CallDescription {
  const { batch } = request;
  const sources = listCallSources(request);
  const isReceived = (name: string): boolean => receivesInput(batch.function, name) && !(name in batch.settings);
  return {
    sources,
    settings: listArguments(batch),
    receivedNames: Object.keys(sources).filter((name) => sources[name] && isReceived(name)),
    batch: batch.function.language === language ? batch : undefined,
  };
}

async function describeBuiltInMethod(executor: TaskExecutor, task: Task): Promise<CallDescription> {
  const [{ n, settings }] = task.jobs[0].cells;
  const replications = await executor.generateData(task, task.replications);
  return {
    sources: { data: () => getDataSource(replications, n) },
    settings: Object.fromEntries(Object.entries(settings).filter(([name]) => !name.startsWith("$"))),
    receivedNames: ["data"],
  };
}

async function describeCall(
  catalog: Catalog,
  executor: TaskExecutor,
  task: Task,
  { stage, language }: SaveCallOptions,
): Promise<CallDescription> {
  const { method } = catalog.getPlainFunctions({ model: task.model, method: task.jobs[0].method });
  if (stage === "method" && !method) return describeBuiltInMethod(executor, task);
  const request = await findCall(catalog, executor, task, stage);
  if (!request) throw new InputError(`the cell has no ${stage} function, or an earlier stage failed`);
  return describeStageCall(request, language);
}

/** Writes the inputs, the settings and the generators' state of one call. The task has one cell and one replication. */
export async function saveCall(
  catalog: Catalog,
  executor: TaskExecutor,
  task: Task,
  options: SaveCallOptions,
): Promise<void> {
  const { sources, ...call } = await describeCall(catalog, executor, task, options);
  const runner = call.batch
    ? catalog.runtime.getRunner(call.batch)
    : await startNativeRunner(catalog, task, options.language);
  await runner.start();
  const inputs: Record<string, Input> = {};
  const attachedPackages: string[] = [];
  for (const name of new Set([...CONTEXT_INPUTS, ...call.receivedNames])) {
    try {
      const source = await sources[name]?.();
      if (source) inputs[name] = await supplyInput(source, runner);
      attachedPackages.push(...(source?.attachedPackages ?? []));
    } catch (error) {
      if (error instanceof CrashError) throw error;
      // The study did not need this value, which may be one that cannot pass to the function's language.
      if (!call.receivedNames.includes(name)) continue;
      throw new InputError(
        `replication ${task.replications[0]} has no ${name}: ${getErrorMessage(error)}\n` +
          `To load the call that failed, set stage to "setup", "generate", "truth" or "preprocess".`,
      );
    }
  }
  await runner.saveCall?.({ ...call, inputs, attachedPackages }, resolve(options.file));
}
