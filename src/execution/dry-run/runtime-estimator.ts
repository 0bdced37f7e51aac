import type { Cell, Group } from "../../model/cell.js";
import { NO_SIZE } from "../../model/settings.js";
import type { Job } from "../../model/task.js";
import { pow } from "../../numerics/special.js";
import type { Study } from "../../plan/study.js";
import type { SharedTiming } from "../../user-code/stages/shared-values.js";
import { selectEvenlySpaced } from "../../util/evenly-spaced.js";
import type { Pool } from "../pool.js";
import { createJob, createTaskCell } from "../task-queue.js";

/** The first workload has at most this sample size, and at most this many cells at each sample size. */
const INITIAL_N = 1000;
const INITIAL_CELL_COUNT = 24;
/** Scaling never reduces a sample size below this. */
const MIN_N = 100;
/** The ratio of the sizes of consecutive workloads. */
const SIZE_RATIO = 4;
/** The minimum duration of a timed batch. Fast code needs this long for JIT compilation. */
const MIN_BATCH_SECONDS = 0.1;
/** A smaller ratio of consecutive times cannot be distinguished from timing noise. */
const MIN_TIME_RATIO = 2;
/** A batch stops growing when its cell count times its replication count reaches this. */
const MAX_BATCH_VALUES = 200_000;
/** Extrapolation assumes that time is at most quadratic in n, and linear in the number of cells. */
const MAX_N_EXPONENT = 2;
const MAX_CELL_COUNT_EXPONENT = 1;

/** A reduced replication: sample sizes are scaled so that the largest is `n`, and each has at most `cellCount` cells. */
interface Workload {
  n: number;
  cellCount: number;
}

interface Timing {
  size: number;
  seconds: number;
}

/** Returns sizes that increase by SIZE_RATIO, from at most `initialSize` to `finalSize`. */
function listIncreasingSizes(initialSize: number, finalSize: number): number[] {
  const sizes = [finalSize];
  while (sizes[0] > initialSize) sizes.unshift(Math.ceil(sizes[0] / SIZE_RATIO));
  return sizes;
}

/** Fits seconds = a + b size^p to the last two timings, with p in [1, `maxExponent`], and evaluates it at `size`. */
function extrapolateSeconds(timings: Timing[], size: number, maxExponent: number): number {
  const [last, previous = { size: 0, seconds: 0 }] = timings.toReversed();
  if (size <= last.size || last.seconds <= previous.seconds) return last.seconds;
  const logLogSlope = Math.log(last.seconds / previous.seconds) / Math.log(last.size / previous.size) || 1;
  const exponent = Math.min(maxExponent, Math.max(1, logLogSlope));
  const coefficient = (last.seconds - previous.seconds) / (pow(last.size, exponent) - pow(previous.size, exponent));
  return last.seconds + coefficient * (pow(size, exponent) - pow(last.size, exponent));
}

function hasMeasurableGrowth(timings: Timing[]): boolean {
  const [last, previous] = timings.toReversed();
  return previous !== undefined && last.seconds >= MIN_TIME_RATIO * previous.seconds;
}

/** A task timed out, was aborted, or killed its worker. */
class UnfinishedTaskError extends Error {}

/**
 * Estimates the time of one replication of groups that share tasks. It times increasing workloads until the next would
 * exceed the budget, and extrapolates from the last two. Cells share computation, so they are not timed one by one.
 */
export class RuntimeEstimator {
  /** The total time by which first runs exceeded later ones. Each worker incurs it once. */
  warmUpSeconds = 0;
  /** The calls of `setup` and of truth functions, which are not in the time of a replication. */
  readonly sharedTimings: SharedTiming[] = [];
  private elapsedSeconds = 0;
  private nextReplication = 1;
  /** For each group, its cells partitioned by n, in increasing order. */
  private readonly cellsByN: Cell[][][];
  private readonly maxN: number;
  /** The largest replication count of any series. A longer batch would be better optimised than the real run. */
  private readonly maxReplicationCount: number;
  /** The duration of the batch at `maxN`. It is longer than the others, because JIT compilation continues for a while. */
  private readonly finalBatchSeconds: number;

  /** The estimator runs for about `budgetSeconds`, or until `signal` aborts. */
  constructor(
    private readonly study: Study,
    private readonly groups: Group[],
    private readonly pool: Pool,
    private readonly budgetSeconds: number,
    private readonly signal: AbortSignal,
  ) {
    this.cellsByN = groups.map(({ cells }) => [...Map.groupBy(cells, ({ n }) => n).values()]);
    this.maxN = this.cellsByN.flat().reduce((max, [{ n }]) => Math.max(max, n), 0);
    const series = this.cellsByN.flat(2).flatMap((cell) => cell.series);
    this.maxReplicationCount = series.reduce((max, { replications }) => Math.max(max, replications), 0);
    this.finalBatchSeconds = Math.max(MIN_BATCH_SECONDS, budgetSeconds / 20);
  }

  /** Returns the time of one replication of all cells, or undefined if the smallest workload did not finish. */
  async estimateSeconds(): Promise<number | undefined> {
    const maxCellCount = this.cellsByN.flat().reduce((max, { length }) => Math.max(max, length), 0);
    const cellCounts = listIncreasingSizes(INITIAL_CELL_COUNT, maxCellCount);
    const sampleSizes = listIncreasingSizes(INITIAL_N, this.maxN);
    const initialBudgetSeconds = this.budgetSeconds / Math.min(10, cellCounts.length * cellCounts.length);
    const timingsByN = await this.timeIncreasingSizes(sampleSizes, cellCounts[0], initialBudgetSeconds);
    if (timingsByN.length === 0) return undefined;

    // Shared computation may grow with n, so each cell count is timed at two sample sizes, unless `maxN` was reached.
    const hasReachedMaxN = timingsByN.length === sampleSizes.length;
    const finalSampleSizes = timingsByN.slice(hasReachedMaxN ? -1 : -2).map(({ size }) => size);
    const extrapolateToMaxN = (timings: Timing[]): number => extrapolateSeconds(timings, this.maxN, MAX_N_EXPONENT);
    const timingsByCellCount = [{ size: cellCounts[0], seconds: extrapolateToMaxN(timingsByN) }];
    let previousSeconds = 0;
    for (const cellCount of cellCounts.slice(1)) {
      const exceedsBudget = this.elapsedSeconds + SIZE_RATIO * previousSeconds > this.budgetSeconds;
      if (exceedsBudget && hasMeasurableGrowth(timingsByCellCount)) break;
      const timings = await this.timeIncreasingSizes(finalSampleSizes, cellCount, this.budgetSeconds);
      if (timings.length < finalSampleSizes.length) break;
      previousSeconds = timings.reduce((total, { seconds }) => total + seconds, 0);
      timingsByCellCount.push({ size: cellCount, seconds: extrapolateToMaxN(timings) });
    }
    return extrapolateSeconds(timingsByCellCount, maxCellCount, MAX_CELL_COUNT_EXPONENT);
  }

  /** Times each sample size in turn. The budget applies only once the growth is measurable, as extrapolation needs. */
  private async timeIncreasingSizes(
    sampleSizes: number[],
    cellCount: number,
    budgetSeconds: number,
  ): Promise<Timing[]> {
    const timings: Timing[] = [];
    try {
      for (const n of sampleSizes) {
        if (hasMeasurableGrowth(timings)) {
          const predictedSeconds = extrapolateSeconds(timings, n, MAX_N_EXPONENT);
          if (this.elapsedSeconds + predictedSeconds > budgetSeconds) break;
        }
        timings.push({ size: n, seconds: await this.timeWorkload({ n, cellCount }, timings.at(-1)?.seconds) });
      }
    } catch (error) {
      if (!(error instanceof UnfinishedTaskError) && !this.signal.aborted) throw error;
    }
    return timings;
  }

  /**
   * Returns the seconds per replication. A first run includes compilation and lookup tables that later runs reuse. So
   * it is repeated if it takes much longer than `previousSeconds`, unless it used half of the budget.
   */
  private async timeWorkload(workload: Workload, previousSeconds = 0): Promise<number> {
    const jobs = this.createJobs(workload);
    const isFirstWorkload = this.elapsedSeconds === 0;
    const firstRunSeconds = await this.timeBatch(jobs, 1);
    const hasGrown = firstRunSeconds >= MIN_TIME_RATIO * previousSeconds;
    const mayIncludeWarmUp = isFirstWorkload || (hasGrown && firstRunSeconds < this.budgetSeconds / 2);
    let seconds = firstRunSeconds;
    if (mayIncludeWarmUp && seconds >= MIN_BATCH_SECONDS) seconds = Math.min(seconds, await this.timeBatch(jobs, 1));

    const targetSeconds = workload.n === this.maxN ? this.finalBatchSeconds : MIN_BATCH_SECONDS;
    const cellCount = jobs.reduce((total, { cells }) => total + cells.length, 0);
    let batchSize = 1;
    while (batchSize * seconds < targetSeconds && batchSize * cellCount < MAX_BATCH_VALUES) {
      batchSize = Math.min(8 * batchSize, Math.ceil((1.5 * targetSeconds) / seconds));
      seconds = await this.timeBatch(jobs, batchSize);
      if (batchSize >= this.maxReplicationCount && batchSize * seconds >= MIN_BATCH_SECONDS / 10) break;
    }
    this.warmUpSeconds += Math.max(0, firstRunSeconds - seconds);
    return seconds;
  }

  /** Each cell keeps the settings of its unscaled n. */
  private createJobs(workload: Workload): Job[] {
    const scaleN = (n: number): number =>
      n === NO_SIZE ? n : Math.max(Math.min(n, MIN_N), Math.round((n * workload.n) / this.maxN));
    return this.groups.map((group, index) => {
      const selectedCells = this.cellsByN[index].flatMap((cells) => selectEvenlySpaced(cells, workload.cellCount));
      const taskCells = selectedCells.map((cell) => ({ ...createTaskCell(cell), n: scaleN(cell.n) }));
      return createJob(group, taskCells);
    });
  }

  /** Runs `batchSize` new replications as one task, and returns the seconds per replication. */
  private async timeBatch(jobs: Job[], batchSize: number): Promise<number> {
    const [{ model, data }] = this.groups;
    const { seed } = this.study.config;
    const replications = Array.from({ length: batchSize }, () => this.nextReplication++);
    const outcome = await this.pool.run({ seed, model, data, jobs, replications }, this.signal);
    if ("failure" in outcome) throw new UnfinishedTaskError();
    this.elapsedSeconds += outcome.seconds;
    this.sharedTimings.push(...outcome.sharedTimings);
    return outcome.seconds / batchSize;
  }
}
