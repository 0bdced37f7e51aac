import type { Cell, Group } from "../model/cell.js";
import { getCellCount, getSeriesCount } from "../model/replication-counts.js";
import { EARLY_STOP, type ReplicationTable } from "../model/replication-table.js";
import type { Round } from "../model/round.js";
import type { Job, Task, TaskCell } from "../model/task.js";
import type { Study } from "../plan/study.js";

const MAX_TASK_SECONDS = 0.25;
const MAX_TASK_VALUES = 200_000;
/** A time that is predicted from other data settings is multiplied by this, since a setting may change the cost. */
const PREDICTION_SAFETY_FACTOR = 4;

export function createJob({ method, codeHash: code, fitPlotRevision }: Group, cells: TaskCell[]): Job {
  return { method, code, fitPlotRevision, cells };
}

export function createTask({ config }: Study, group: Group, cells: TaskCell[], replications: number[]): Task {
  return { seed: config.seed, model: group.model, data: group.data, jobs: [createJob(group, cells)], replications };
}

export function createTaskCell({ id, n, settings, series }: Cell, views: readonly string[] = []): TaskCell {
  return { id, n, settings, series, hasFitPlot: views.length > 0, views };
}

/**
 * Partitions the included cells' groups into the sets that share tasks. A user's generator may be slow, so all methods
 * share one call of it. So do methods that have a `preprocess`. Built-in models are fast, so any other method on one is
 * its own partition, for smaller tasks.
 */
export function partitionByData({ catalog, groups }: Study, isIncluded: Round["includes"]): Group[][] {
  const includedGroups = groups
    .map((group) => ({ ...group, cells: group.cells.filter(isIncluded) }))
    .filter(({ cells }) => cells.length > 0);
  const getPartitionKey = (group: Group): string | Group =>
    catalog.getOrigin(catalog.getModel(group.model)) || group.cells[0].settings.$preprocess ? group.dataKey : group;
  return [...Map.groupBy(includedGroups, getPartitionKey).values()];
}

/** Creates a queue for each partition that has work in `round`. */
export function createQueues(study: Study, table: ReplicationTable, round: Round, hasFigures: boolean): TaskQueue[] {
  return partitionByData(study, round.includes)
    .map((groups) => new TaskQueue(study, groups, table, round, hasFigures))
    .filter(({ remainingCount }) => remainingCount > 0);
}

interface PendingCell {
  group: Group;
  cell: Cell;
  /** For each series, a predicate that is true if the replication must be computed. */
  missingTests: ((replication: number) => boolean)[];
}

/** Yields the missing replications of one partition as tasks, in increasing order. */
export class TaskQueue {
  /** The number of replications that have work and are not yet in a task. */
  remainingCount = 0;
  /** The time of one replication in the last task that finished. */
  seconds: number | undefined;
  /** Equal for queues that differ only in their settings: they have the same model, methods and sizes. */
  readonly workloadKey: string;
  private maxBatchSize = EARLY_STOP;
  private nextReplication: number;
  private readonly lastReplication: number;
  private readonly pendingCells: PendingCell[];

  constructor(
    private readonly study: Study,
    readonly groups: Group[],
    private readonly table: ReplicationTable,
    private readonly round: Round,
    private readonly hasFigures: boolean,
  ) {
    const { shard, counts } = round;
    this.workloadKey = groups.map(({ model, method, cells }) => [model, method, cells.map(({ n }) => n)]).join();
    this.pendingCells = groups.flatMap((group) =>
      group.cells.map((cell) => ({ group, cell, missingTests: this.createMissingTests(cell) })),
    );
    this.lastReplication = this.pendingCells.reduce((max, { cell }) => Math.max(max, getCellCount(counts, cell)), 0);
    this.nextReplication = shard.index;
    const activeCells = this.listActiveCells();
    for (let replication = shard.index; replication <= this.lastReplication; replication += shard.count)
      if (this.hasWork(replication, activeCells)) this.remainingCount++;
  }

  get hasSetup(): boolean {
    return this.groups[0].data.$setup !== undefined;
  }

  /**
   * Returns the next batch of replications in which the same series are missing, sized to take at most `maxSeconds`.
   * Until the queue has been timed, a batch has one replication, unless `predictedSeconds` gives the time of each.
   */
  takeTask(maxSeconds: number, predictedSeconds?: number): Task | undefined {
    const activeCells = this.listActiveCells();
    while (this.nextReplication <= this.lastReplication && !this.hasWork(this.nextReplication, activeCells))
      this.nextReplication += this.round.shard.count;
    if (this.nextReplication > this.lastReplication) {
      this.remainingCount = 0;
      return undefined;
    }
    const jobs = this.createJobs(this.nextReplication, activeCells);
    const replications = this.takeBatch(activeCells, maxSeconds, predictedSeconds);
    this.remainingCount = Math.max(0, this.remainingCount - replications.length);
    const [{ model, data }] = this.groups;
    return { seed: this.study.config.seed, model, data, jobs, replications };
  }

  /** Records a finished task. A later batch may be eight times as large, or have EARLY_STOP replications. */
  recordTime(replicationCount: number, seconds: number): void {
    this.seconds = seconds / replicationCount;
    this.maxBatchSize = Math.max(this.maxBatchSize, 8 * replicationCount);
  }

  /** If a figure needs a cell's isolated time and none is stored, the cell's first replications count as missing. */
  private createMissingTests(cell: Cell): PendingCell["missingTests"] {
    const needsTiming = this.isIsolated(cell, 1) && Number.isNaN(this.table.timings.getCellTime(cell).isolatedSeconds);
    return cell.series.map((series) => {
      const count = getSeriesCount(this.round.counts, cell, series);
      const isMissing = this.table.createMissingTest(series, count);
      if (!needsTiming) return isMissing;
      return (replication) => isMissing(replication) || replication <= Math.min(EARLY_STOP, count);
    });
  }

  /** Isolated cells share no computation, so only the replications up to EARLY_STOP, a batch boundary, are isolated. */
  private isIsolated({ id }: Cell, replication: number): boolean {
    return this.hasFigures && this.study.timedCellIds.has(id) && replication <= EARLY_STOP;
  }

  private createJobs(replication: number, activeCells: PendingCell[]): Job[] {
    const cellsWithWork = activeCells.filter((pendingCell) => this.hasWork(replication, [pendingCell]));
    return [...Map.groupBy(cellsWithWork, ({ group }) => group)].map(([group, groupCells]) => {
      const taskCells = groupCells.map(({ cell, missingTests }) => ({
        ...createTaskCell(cell, this.needsFitPlot(cell, replication) ? this.study.fitPlotViews.get(cell.id) : []),
        isolated: this.isIsolated(cell, replication),
        series: cell.series.filter((_, index) => missingTests[index](replication)),
      }));
      return createJob(group, taskCells);
    });
  }

  /** A batch never crosses EARLY_STOP, where a cell stops if all its replications have failed. */
  private takeBatch(activeCells: PendingCell[], maxSeconds: number, predictedSeconds = Infinity): number[] {
    const first = this.nextReplication;
    const missingTests = activeCells.flatMap((pendingCell) => pendingCell.missingTests);
    const missingPattern = missingTests.map((isMissing) => isMissing(first));
    const matchesPattern = (replication: number): boolean =>
      missingTests.every((isMissing, index) => isMissing(replication) === missingPattern[index]);
    // In R and Python, one time limit applies to a whole batch. So under a limit, only a measured time sizes a batch.
    const { time_limit: timeLimit = Infinity } = this.study.config;
    const batchSeconds = Math.min(MAX_TASK_SECONDS, maxSeconds, timeLimit / 4);
    const untimedSeconds = timeLimit < Infinity ? Infinity : PREDICTION_SAFETY_FACTOR * predictedSeconds;
    const sizeByTime = batchSeconds / (this.seconds ?? untimedSeconds);
    const maxSize = Math.min(this.maxBatchSize, sizeByTime, MAX_TASK_VALUES / missingTests.length);
    const last = first <= EARLY_STOP ? Math.min(EARLY_STOP, this.lastReplication) : this.lastReplication;

    const replications: number[] = [];
    do {
      replications.push(this.nextReplication);
      this.nextReplication += this.round.shard.count;
    } while (
      replications.length + 1 <= maxSize &&
      this.nextReplication <= last &&
      matchesPattern(this.nextReplication)
    );
    return replications;
  }

  private listActiveCells(): PendingCell[] {
    return this.pendingCells.filter(({ cell }) => !this.table.isStopped(cell));
  }

  private needsFitPlot(cell: Cell, replication: number): boolean {
    const requestedViews = replication === 1 && this.hasFigures && this.study.fitPlotViews.get(cell.id);
    if (!requestedViews) return false;
    const storedLayers = this.table.fitPlots.get(cell.id);
    // A stored fit plot with no layers has failed, and is not retried.
    if (storedLayers?.length === 0) return false;
    return requestedViews.some((requested) => !storedLayers?.some(({ view = "fit" }) => view === requested));
  }

  private hasWork(replication: number, cells: PendingCell[]): boolean {
    return cells.some(
      ({ cell, missingTests }) =>
        missingTests.some((isMissing) => isMissing(replication)) || this.needsFitPlot(cell, replication),
    );
  }
}
