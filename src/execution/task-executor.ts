import { serialize } from "node:v8";
import type { Component, DataSource, ReplicationData } from "../data/generator.js";
import type { Batch, Task } from "../model/task.js";
import type { Catalog } from "../plan/catalog.js";
import { getPortableData } from "../user-code/components/generator.js";
import type { LanguageRunner } from "../user-code/runner.js";
import { computeFingerprint } from "../util/canonical.js";
import { getErrorMessage, InputError } from "../util/errors.js";
import { BoundedMap } from "../util/memo.js";
import { attachDependencies } from "./attach-dependencies.js";
import { type JobHooks, JobRunner } from "./job-runner.js";

/** Limits on the replications whose data are in memory at once. */
const MAX_CHUNK_SIZE = 2000;
const MAX_CHUNK_BYTES = 16e6;
const WARM_UP_MILLISECONDS = 300;
/** Finished cells are handed over once this much work has gathered, so that an interruption loses no more. */
const FLUSH_MILLISECONDS = 1000;

export interface TaskHooks extends Partial<Omit<JobHooks, "onCellDone">> {
  /** Receives the finished cells of a task of one replication, which are then left out of its result. */
  onPartialResult?(batches: Batch[], cellIds: string[]): void;
}

function listSizes({ jobs }: Task): number[] {
  return [...new Set(jobs.flatMap(({ cells }) => cells.map(({ n }) => n)))].sort((a, b) => a - b);
}

/** The one work function, for the pool, a shard and a replay: generate, then fit and measure for each method. */
export class TaskExecutor implements AsyncDisposable {
  private readonly sources = new BoundedMap<string, DataSource>(16);
  private readonly readyComponents = new Set<Component>();
  private readonly warmedUpMethods = new Set<string>();

  constructor(private readonly catalog: Catalog) {}

  /** Starts what the task needs, outside the time limit. */
  async setUp(task: Task): Promise<void> {
    const { catalog } = this;
    for (const component of [
      catalog.getModel(task.model),
      ...task.jobs.map(({ method }) => catalog.getMethod(method)),
    ]) {
      if (this.readyComponents.has(component)) continue;
      await this.runSetUpStep(component.name, () => component.setUp?.());
      this.readyComponents.add(component);
    }
    const { resetSeconds } = task;
    const startRunner = ([runner, name]: [LanguageRunner, string]): Promise<void> =>
      this.runSetUpStep(name, () => (resetSeconds === undefined ? runner.start() : runner.reset(resetSeconds)));
    const runners = [...this.listRunners(task)];
    // Interpreters start side by side. Modules share this thread, so they load in turn.
    const { modules = [], interpreters = [] } = Object.groupBy(runners, ([runner]) =>
      runner.language === "JavaScript" ? "modules" : "interpreters",
    );
    const starting = Promise.all(interpreters.map(startRunner));
    starting.catch(() => {});
    for (const entry of modules) await startRunner(entry);
    await starting;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const components = [...this.readyComponents].reverse();
    this.readyComponents.clear();
    await this.catalog.runtime.stop();
    for (const component of components) await component.tearDown?.();
  }

  /** Before a method is first timed in isolation by this worker, it is warmed up, so that the time excludes compilation. */
  async warmUp(task: Task, { heartbeat }: TaskHooks): Promise<void> {
    const jobs = task.jobs.filter(
      ({ method, cells }) => !this.warmedUpMethods.has(method) && cells.some(({ isolated }) => isolated),
    );
    for (const job of jobs) {
      this.warmedUpMethods.add(job.method);
      const trial = { ...task, jobs: [job], replications: task.replications.slice(0, 1) };
      for (const startTime = performance.now(); performance.now() - startTime < WARM_UP_MILLISECONDS;)
        await this.run(trial, { heartbeat });
    }
  }

  /** The task must have been set up. */
  async run(task: Task, { heartbeat = () => {}, onError, onPartialResult }: TaskHooks = {}): Promise<Batch[]> {
    const startTime = Date.now();
    const [finished, flushed] = [new Set<string>(), new Set<string>()];
    const collectBatches = (isIncluded: (cellId: string) => boolean): Batch[] =>
      runners.flatMap((runner) => {
        const cells = runner.job.cells.filter(({ id }) => isIncluded(id));
        return cells.length === 0
          ? []
          : attachDependencies(this.catalog, { task, job: runner.job, cells, startTime }, runner.buildBatch());
      });
    let lastFlushTime = performance.now();
    const flushIfDue = (cellId: string): void => {
      finished.add(cellId);
      if (performance.now() - lastFlushTime < FLUSH_MILLISECONDS) return;
      onPartialResult?.(
        collectBatches((id) => finished.has(id)),
        [...finished],
      );
      for (const id of finished) flushed.add(id);
      finished.clear();
      lastFlushTime = performance.now();
    };
    const onCellDone = onPartialResult && task.replications.length === 1 ? flushIfDue : undefined;
    const runners = task.jobs.map((job) => new JobRunner(this.catalog, task, job, { heartbeat, onError, onCellDone }));

    const chunkSize = this.chooseChunkSize(task);
    for (let offset = 0; offset < task.replications.length; offset += chunkSize) {
      heartbeat();
      const data = await this.generateData(task, task.replications.slice(offset, offset + chunkSize), heartbeat);
      for (const runner of runners) await runner.run(data, offset);
    }
    return collectBatches((id) => !flushed.has(id));
  }

  async generateData(task: Task, replications: number[], heartbeat: () => void = () => {}): Promise<ReplicationData[]> {
    this.catalog.runtime.releaseReplications();
    const keys = replications.map((replication) => [task.seed, replication, "data"]);
    return this.getSource(task).generate(keys, listSizes(task), heartbeat);
  }

  /**
   * Whether a replication's data are the same when they are generated first and after another's. Undefined if they
   * cannot be compared.
   */
  async isDataRepeatable(task: Task): Promise<boolean | undefined> {
    const [replication] = task.replications;
    const serializeLast = async (replications: number[]): Promise<Buffer> => {
      await this.setUp({ ...task, resetSeconds: 0 });
      const data = (await this.generateData(task, replications)).at(-1) as ReplicationData;
      return serialize(await Array.fromAsync(listSizes(task), (n) => getPortableData(data, n)));
    };
    try {
      return (await serializeLast([replication])).equals(await serializeLast([replication + 1, replication]));
    } catch {
      return undefined;
    }
  }

  getSource({ model, data }: Task): DataSource {
    return this.sources.getOrInsertComputed(computeFingerprint([model, data]), () =>
      this.catalog.openDataSource(this.catalog.getModel(model), data),
    );
  }

  /** Each with the name of a function that it runs. */
  private listRunners({ model, data, jobs }: Task): Map<LanguageRunner, string> {
    const { catalog } = this;
    const callees = jobs.flatMap((job) => catalog.listCallees({ ...job, model, data }));
    return new Map(callees.map((callee) => [catalog.runtime.getRunner(callee), callee.function.name]));
  }

  private async runSetUpStep(name: string, step: () => void | Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      throw new InputError(`${name} cannot be set up: ${getErrorMessage(error)}`);
    }
  }

  /** Plain functions are called on many replications at once. */
  private chooseChunkSize(task: Task): number {
    if (this.listRunners(task).size === 0) return 1;
    const source = this.getSource(task);
    const bytes = listSizes(task).reduce((total, n) => total + source.estimateBytes(n), 0);
    return Math.max(1, Math.min(MAX_CHUNK_SIZE, Math.floor(MAX_CHUNK_BYTES / bytes)));
  }
}
