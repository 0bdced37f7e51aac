import { setMaxListeners } from "node:events";
import { mean, min, sum } from "simple-statistics";
import type { Cell, Group } from "../../model/cell.js";
import { getCellCount, type ReplicationCounts } from "../../model/replication-counts.js";
import type { ReplicationTable } from "../../model/replication-table.js";
import { listSharedCalls } from "../../plan/shared-calls.js";
import type { Study } from "../../plan/study.js";
import type { SharedTiming } from "../../user-code/stages/shared-values.js";
import { measureDescendantsPeakBytes } from "../../user-code/subprocess/process-memory.js";
import { selectEvenlySpaced } from "../../util/evenly-spaced.js";
import { Pool } from "../pool.js";
import { partitionByData } from "../task-queue.js";
import { RuntimeEstimator } from "./runtime-estimator.js";
import { estimateSharedSeconds } from "./shared-estimate.js";

/** The intended duration of all measurements. */
const BUDGET_SECONDS = 10;
/** After this time, only the first measurement of a method may start. */
const SOFT_TIMEOUT_SECONDS = 20;
/** After this time, all measurements are aborted. */
const HARD_TIMEOUT_SECONDS = 60;
/** At most this many data settings of a method are measured. The others are assigned their mean cost. */
const MAX_MEASURED_SETTINGS = 8;
/** The time to send a partition's tasks, and to write each kind of output. They were measured on the machine of docs/speed.md. */
const DISPATCH_SECONDS = 2e-3;
const OUTPUT_SECONDS = { value: 2e-6, metric: 1.5e-4, report: 0.5, figure: 0.3, reportedMetric: 1.5e-4 };

export function countMissingReplications(table: ReplicationTable, cell: Cell, counts: ReplicationCounts): number {
  if (table.isStopped(cell)) return 0;
  const missingTests = cell.series.map((series) => table.createMissingTest(series));
  const replicationCount = getCellCount(counts, cell);
  let missingCount = 0;
  for (let replication = 1; replication <= replicationCount; replication++)
    if (missingTests.some((isMissing) => isMissing(replication))) missingCount++;
  return missingCount;
}

export interface RuntimeEstimate {
  getCpuSeconds(getReplicationCount: (cell: Cell) => number): number;
  /** The time of `setup` and of truth functions, whatever the number of replications. */
  sharedSeconds: number;
  /** The memory of one worker: of its thread, and of the processes that it started. */
  measuredBytes: { thread: number; interpreters: number };
}

/** Groups that share tasks. */
type Partition = Group[];

interface Cost {
  secondsPerWeight: number;
  warmUpSeconds: number;
}

interface Measurements extends Pick<RuntimeEstimate, "measuredBytes"> {
  costs: Map<Partition, Cost>;
  sharedTimings: SharedTiming[];
}

export interface EstimateOptions {
  signal?: AbortSignal;
  /** The store's results of `setup` and of truth functions, which are read and not changed. */
  sharedDirectory?: string;
}

/** The weight apportions a replication's time among its cells, which may have different replication counts. */
function computeWeight(partition: Partition, getReplicationCount: (cell: Cell) => number): number {
  const cells = partition.flatMap((group) => group.cells);
  return cells.reduce((total, cell) => total + (cell.n + 100) * getReplicationCount(cell), 0);
}

/** Measures some partitions of each method, in round-robin order of the methods. */
async function measureCosts(
  study: Study,
  partitionsByMethod: Partition[][],
  maxWorkerCount: number,
  { signal: abortSignal, sharedDirectory }: EstimateOptions,
): Promise<Measurements> {
  const queue = partitionsByMethod
    .map((partitions) => selectEvenlySpaced(partitions, MAX_MEASURED_SETTINGS))
    .flatMap((partitions) => partitions.map((partition, round) => ({ partition, round })))
    .sort((a, b) => a.round - b.round);
  const costs = new Map<Partition, Cost>();
  const workerCount = Math.min(maxWorkerCount, queue.length);
  const sharedTimings: SharedTiming[] = [];
  if (workerCount === 0) return { costs, sharedTimings, measuredBytes: { thread: 0, interpreters: 0 } };

  const budgetSeconds = (BUDGET_SECONDS * workerCount) / queue.length;
  const softTimeout = AbortSignal.timeout(1000 * SOFT_TIMEOUT_SECONDS);
  const hardTimeout = AbortSignal.timeout(1000 * HARD_TIMEOUT_SECONDS);
  const signal = abortSignal ? AbortSignal.any([hardTimeout, abortSignal]) : hardTimeout;
  setMaxListeners(0, signal);

  const initialBytes = process.memoryUsage.rss();
  await using pool = new Pool(workerCount, study, { readOnly: sharedDirectory });
  const runWorkerLoop = async (): Promise<void> => {
    for (let entry = queue.shift(); entry && !signal.aborted; entry = queue.shift()) {
      const { partition, round } = entry;
      if (round > 0 && softTimeout.aborted) return;
      const estimator = new RuntimeEstimator(study, partition, pool, budgetSeconds, signal);
      const seconds = await estimator.estimateSeconds();
      sharedTimings.push(...estimator.sharedTimings);
      if (seconds === undefined) continue;
      const secondsPerWeight = seconds / computeWeight(partition, () => 1);
      costs.set(partition, { secondsPerWeight, warmUpSeconds: estimator.warmUpSeconds });
    }
  };
  await Promise.all(Array.from({ length: workerCount }, runWorkerLoop));
  const thread = (process.memoryUsage.rss() - initialBytes) / workerCount;
  const interpreters = measureDescendantsPeakBytes(process.pid) / workerCount;
  return { costs, sharedTimings, measuredBytes: { thread, interpreters } };
}

/** Times replications of the included cells, without storing them. Returns undefined if a method finished none. */
export async function estimateRuntime(
  study: Study,
  isIncluded: (cell: Cell) => boolean,
  workerCount: number,
  options: EstimateOptions = {},
): Promise<RuntimeEstimate | undefined> {
  const getMethodKey = (partition: Partition): string =>
    partition.map(({ model, method }) => `${model} ${method}`).join();
  const partitionsByMethod = [...Map.groupBy(partitionByData(study, isIncluded), getMethodKey).values()];
  const { costs, sharedTimings, measuredBytes } = await measureCosts(study, partitionsByMethod, workerCount, options);
  for (const partitions of partitionsByMethod) {
    const measuredCosts = partitions.flatMap((partition) => costs.get(partition) ?? []);
    if (measuredCosts.length === 0) return undefined;
    const defaultCost = {
      secondsPerWeight: mean(measuredCosts.map((cost) => cost.secondsPerWeight)),
      // Only a method's first partition includes its compilation.
      warmUpSeconds: min(measuredCosts.map((cost) => cost.warmUpSeconds)),
    };
    for (const partition of partitions) costs.getOrInsert(partition, defaultCost);
  }
  const getCpuSeconds: RuntimeEstimate["getCpuSeconds"] = (getReplicationCount) =>
    sum(
      Array.from(costs, ([partition, { secondsPerWeight, warmUpSeconds }]) => {
        const computeSeconds = secondsPerWeight * computeWeight(partition, getReplicationCount);
        return computeSeconds + workerCount * warmUpSeconds + DISPATCH_SECONDS;
      }),
    );
  const sharedSeconds = estimateSharedSeconds(
    listSharedCalls(study, isIncluded),
    sharedTimings,
    options.sharedDirectory,
  );
  return { getCpuSeconds, sharedSeconds, measuredBytes };
}

/** Estimates the time to summarise and write the results, which is single-threaded. */
export function estimateOutputSeconds({ metrics, config }: Study, writesReport: boolean): number {
  const valueCount = sum(metrics.map(({ replications }) => replications));
  const summarySeconds = OUTPUT_SECONDS.value * valueCount + OUTPUT_SECONDS.metric * metrics.length;
  if (!writesReport) return summarySeconds;
  const figureCount = config.figures?.length ?? new Set(metrics.map(({ measure }) => measure)).size;
  const reportSeconds =
    OUTPUT_SECONDS.report + OUTPUT_SECONDS.figure * figureCount + OUTPUT_SECONDS.reportedMetric * metrics.length;
  return summarySeconds + reportSeconds;
}
