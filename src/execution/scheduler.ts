import { setMaxListeners } from "node:events";
import type { Cell } from "../model/cell.js";
import { isTruthSeries } from "../model/estimator.js";
import type { ReplicationTable } from "../model/replication-table.js";
import type { Round } from "../model/round.js";
import { type Batch, countValues, createEmptyBatch, type Failure, type Task } from "../model/task.js";
import type { Study } from "../plan/study.js";
import { UserCodeError } from "../user-code/errors.js";
import { Pool, type TaskResult } from "./pool.js";
import { QueueSchedule } from "./queue-schedule.js";
import { ScratchFileGuard } from "./scratch-files.js";
import { findStaticDependencies } from "./static-dependencies.js";
import { createQueues, type TaskQueue } from "./task-queue.js";
import { RepeatabilityGuard } from "./verification/repeatability.js";

export interface RunProgress {
  /** In replications of one data setting and one method. */
  done: number;
  /** It grows while a stopping rule asks for more. */
  total: number;
  /** Undefined until a task has finished. */
  secondsLeft?: number;
}

export interface ComputeOptions {
  workers: number;
  /** Each is requested when the one before is done. */
  rounds: Iterable<Round>;
  includeFitPlots: boolean;
  /** Where the results of `setup` and of truth functions are stored. By default they are kept for this run alone. */
  sharedDirectory?: string;
  signal?: AbortSignal;
  /** Sees each batch as it arrives. If it throws, the run stops. */
  onBatch?(batch: Batch): void;
  /** Called before the run stops for a fault that makes this run's values of these cells unreliable. */
  onTainted?(cells: Cell[]): void;
  onProgress?(progress: RunProgress): void;
  onMessage?(message: string): void;
}

/** A task as one task for each replication and cell. */
function* splitTask(task: Task): Generator<Task> {
  for (const replication of task.replications) {
    for (const job of task.jobs) {
      for (const cell of job.cells) {
        const cells = [{ ...cell, hasFitPlot: cell.hasFitPlot && replication === 1 }];
        yield { ...task, jobs: [{ ...job, cells }], replications: [replication] };
      }
    }
  }
}

function isSingleFit({ replications, jobs }: Task): boolean {
  return replications.length === 1 && jobs.length === 1 && jobs[0].cells.length === 1;
}

/** The results of a single fit that never returned. What it used is unknown, so any edit to its scripts retries it. */
function createFailedBatch(
  { catalog }: Study,
  { model, data, jobs: [job], replications }: Task,
  failure: Failure,
): Batch {
  const batch = createEmptyBatch(job, replications);
  return {
    ...batch,
    dependencies: findStaticDependencies(catalog, { ...job, model, data }, "all"),
    failures: batch.series.map((_, index) => [index, failure]),
    pictures: job.cells.filter(({ hasFitPlot }) => hasFitPlot).map(({ id }) => [id, [], job.fitPlotRevision]),
  };
}

/** Hands the work of one round after another to a pool, which starts with the first task. */
class Scheduler implements AsyncDisposable {
  computedCount = 0;
  private pool?: Pool;
  readonly taintedCells = new Set<Cell>();
  private firstError?: unknown;
  private done = 0;
  private total = 0;
  private readonly cancellation = new AbortController();
  private readonly signal: AbortSignal;
  private readonly cells: Map<string, Cell>;
  /** A truth is not a fit, so it does not count as a computed value. */
  private readonly truthSeriesIds: Set<string>;
  private readonly repeatability: RepeatabilityGuard;
  private readonly scratchFiles = new ScratchFileGuard();

  constructor(
    private readonly study: Study,
    private readonly table: ReplicationTable,
    private readonly options: ComputeOptions,
  ) {
    this.signal = AbortSignal.any([this.cancellation.signal, ...(options.signal ? [options.signal] : [])]);
    setMaxListeners(0, this.signal);
    this.cells = new Map(study.groups.flatMap((group) => group.cells.map((cell) => [cell.id, cell])));
    this.truthSeriesIds = new Set(
      this.cells.values().flatMap(({ series }) => series.filter(isTruthSeries).map(({ id }) => id)),
    );
    this.repeatability = new RepeatabilityGuard(study, table, this.signal, (cells) => this.markTainted(cells));
  }

  async runRounds(): Promise<void> {
    const { rounds, includeFitPlots, onProgress, onMessage } = this.options;
    for (const round of rounds) {
      if (this.signal.aborted) return;
      const queues = createQueues(this.study, this.table, round, includeFitPlots);
      if (queues.length === 0) continue;
      const schedule = new QueueSchedule(queues);
      this.total = queues.reduce((sum, { remainingCount }) => sum + remainingCount, this.done);
      this.pool ??= this.startPool();
      const { pool } = this;
      await Promise.all(Array.from({ length: pool.workerCount }, () => this.runWorkerLoop(pool, schedule)));
      if (this.firstError) throw this.firstError;
    }
    if (!this.pool || this.signal.aborted) return;
    await this.repeatability.checkRemaining(this.pool, onMessage);
    onProgress?.({ done: this.done, total: this.done, secondsLeft: 0 });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.cancellation.abort();
    await this.pool?.[Symbol.asyncDispose]();
  }

  private startPool(): Pool {
    const mayGrow = this.cells.values().some(({ stopping }) => stopping !== undefined);
    this.options.onProgress?.({ done: 0, total: this.total });
    const workerCount = Math.min(this.options.workers, mayGrow ? Infinity : this.total);
    return new Pool(workerCount, this.study, { writable: this.options.sharedDirectory });
  }

  /** An error in one loop stops the others at once. */
  private async runWorkerLoop(pool: Pool, schedule: QueueSchedule): Promise<void> {
    try {
      let previous: TaskQueue | undefined;
      while (!this.signal.aborted) {
        const maxSeconds = Math.max(0.01, (schedule.estimateSecondsLeft(pool.workerCount) ?? 0) / 2);
        const next = schedule.takeTask(maxSeconds, previous);
        if (!next) return;
        const { queue, task } = next;
        previous = queue;
        const result = await this.runTask(pool, task);
        if (result) schedule.recordTime(queue, task.replications.length, result.seconds);
        this.done += task.replications.length;
        const [{ done, total }, secondsLeft] = [this, schedule.estimateSecondsLeft(pool.workerCount)];
        if (done < total) this.options.onProgress?.({ done, total, secondsLeft });
        if (result) await this.repeatability.checkTask(pool, task, result, secondsLeft ?? 0);
      }
    } catch (error) {
      this.firstError ??= error;
      this.cancellation.abort();
    }
  }

  /** After a timeout or a crash, only the failures that recur in isolation are recorded. Returns the result if the task ran as a whole. */
  private async runTask(pool: Pool, task: Task, isRetry = false): Promise<TaskResult | undefined> {
    const deliveredCellIds = new Set<string>();
    try {
      const outcome = await pool.run(task, this.signal, ({ batches, cellIds }) => {
        this.accept(batches);
        for (const id of cellIds) deliveredCellIds.add(id);
      });
      if ("batches" in outcome) {
        this.scratchFiles.check(outcome);
        this.accept(outcome.batches);
        return outcome;
      }
      if (!isSingleFit(task)) await this.runSingly(pool, task, deliveredCellIds);
      // Earlier calls may have leaked the memory, so the fit gets one try in a new process.
      else if (outcome.failure.kind === "memory" && !isRetry)
        await this.runTask(pool, { ...task, resetSeconds: Infinity }, true);
      else this.accept([createFailedBatch(this.study, task, outcome.failure)]);
      return undefined;
    } catch (error) {
      if (error instanceof UserCodeError && error.taintsValues) this.taintMethods(task);
      throw error;
    }
  }

  private async runSingly(pool: Pool, task: Task, skippedCellIds: Set<string>): Promise<void> {
    for (const single of splitTask(task)) {
      const cell = this.cells.get(single.jobs[0].cells[0].id) as Cell;
      if (!skippedCellIds.has(cell.id) && !this.table.isStopped(cell)) await this.runTask(pool, single);
    }
  }

  private taintMethods({ jobs }: Task): void {
    const groups = this.study.groups.filter(({ codeHash }) => jobs.some(({ code }) => code === codeHash));
    this.markTainted(groups.flatMap(({ cells }) => cells));
  }

  private markTainted(cells: Cell[]): void {
    for (const cell of cells) this.taintedCells.add(cell);
  }

  private accept(batches: Batch[]): void {
    for (const batch of batches) {
      this.options.onBatch?.(batch);
      this.table.add(batch);
      this.computedCount += countValues(batch, this.truthSeriesIds);
    }
  }
}

/** Computes what the table lacks, and adds it there. Returns how many values that was. An abort ends it early. */
export async function computeMissing(study: Study, table: ReplicationTable, options: ComputeOptions): Promise<number> {
  await using scheduler = new Scheduler(study, table, options);
  try {
    await scheduler.runRounds();
  } catch (error) {
    if (scheduler.taintedCells.size > 0) options.onTainted?.([...scheduler.taintedCells]);
    if (!options.signal?.aborted) throw error;
  }
  return scheduler.computedCount;
}
