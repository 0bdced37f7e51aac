import { availableParallelism, totalmem } from "node:os";
import { sum } from "simple-statistics";
import type { Group } from "../model/cell.js";
import type { Study } from "../plan/study.js";
import { listContextScripts } from "../user-code/runtime.js";
import { InputError } from "../util/errors.js";

/** Measured peaks, which include what the collector has yet to free. */
const BYTES = {
  main: 90e6,
  worker: 60e6,
  /** An interpreter's calls, beyond what it held when it had loaded. */
  calls: 30e6,
  /** A loaded interpreter, where it could not be measured. */
  interpreter: 100e6,
  /** R before it has loaded a script. */
  bareInterpreter: 60e6,
  row: 10e3,
  value: 8,
  /** For each replication of the row being summarised. */
  summarised: 80,
  /** For each value on its way to the store and the files, up to `maxInTransit`. */
  inTransit: 60,
  maxInTransit: 100e6,
};
const USABLE_FRACTION = 0.85;

export function formatGigabytes(bytes: number): string {
  return `${(bytes / 1e9).toFixed(bytes < 1e10 ? 2 : 0)} GB`;
}

/** Slurm's allocation is not always enforced, so it is read as well. Node's count of cores respects a CPU quota. */
function detectMachine(): { cores: number; memory: number } {
  const {
    SLURM_CPUS_PER_TASK: perTask,
    SLURM_CPUS_ON_NODE: onNode,
    SLURM_MEM_PER_NODE: megabytes,
    SLURM_MEM_PER_CPU: perCore,
  } = process.env;
  const granted = Number(perTask ?? onNode) || availableParallelism();
  const cores = Math.min(granted, availableParallelism());
  const allocated = 2 ** 20 * (Number(megabytes) || Number(perCore) * granted || Infinity);
  return { cores, memory: Math.min(totalmem(), process.constrainedMemory() || Infinity, allocated) };
}

function estimateGroupBytes({ cells }: Group): number {
  let max = 0;
  for (const sameSize of Map.groupBy(cells, (cell) => cell.n).values()) {
    const working = sameSize.reduce((largest, { bytes }) => Math.max(largest, bytes), 0);
    max = Math.max(
      max,
      sameSize[0].dataBytes + working + sameSize.reduce((total, { keptBytes }) => total + keptBytes, 0),
    );
  }
  return max;
}

/** Each worker has an interpreter for each script, and another for each set of context scripts that it runs with. */
function estimateInterpreterBytes({ groups, catalog, input }: Study): number {
  const getLoadedBytes = (script: string): number => input.descriptions[script]?.loadedBytes || BYTES.interpreter;
  const bytesByRunner = new Map<string, number>();
  for (const group of groups) {
    for (const callee of catalog.listCallees(group)) {
      const { language, file } = callee.function;
      if (language === "JavaScript") continue;
      const contexts = listContextScripts(callee);
      const contextBytes = sum(contexts.map((script) => Math.max(0, getLoadedBytes(script) - BYTES.bareInterpreter)));
      bytesByRunner.set([file, ...contexts].join("\n"), getLoadedBytes(file) + contextBytes + BYTES.calls);
    }
  }
  return sum([...bytesByRunner.values()]);
}

/** In bytes. */
export interface MemoryNeeds {
  /** For the results and the main thread. */
  main: number;
  /** For each worker's thread, and for its R and Python. */
  thread: number;
  interpreters: number;
}

/** The replications of each series. Until a run starts, those under a rule have its `most`. */
function listSeriesLengths({ groups }: Study): number[] {
  return groups.flatMap(({ cells }) => cells.flatMap(({ series }) => series.map(({ replications }) => replications)));
}

export function estimateMemory(study: Study): MemoryNeeds {
  const lengths = listSeriesLengths(study);
  const values = sum(lengths);
  const longest = lengths.reduce((max, length) => Math.max(max, length), 0);
  const inTransit = Math.min(BYTES.maxInTransit, BYTES.inTransit * values);
  const largest = study.groups.reduce((max, group) => Math.max(max, estimateGroupBytes(group)), 0);
  return {
    main: BYTES.main + BYTES.row * study.metrics.length + BYTES.value * values + BYTES.summarised * longest + inTransit,
    thread: BYTES.worker + largest,
    interpreters: estimateInterpreterBytes(study),
  };
}

function countWorkersInMemory({ main, thread, interpreters }: MemoryNeeds): number {
  return Math.floor((USABLE_FRACTION * detectMachine().memory - main) / (thread + interpreters));
}

/** As `chooseWorkerCount`, but at least one, for commands that compute little. */
export function countAffordableWorkers(study: Study, requested: number = detectMachine().cores): number {
  return Math.max(1, Math.min(requested, countWorkersInMemory(estimateMemory(study))));
}

/** How many workers to run. Throws an InputError if the machine cannot hold the study. */
export function chooseWorkerCount(
  study: Study,
  requested: number = detectMachine().cores,
): { workers: number; note?: string } {
  const needs = estimateMemory(study);
  const workerBytes = needs.thread + needs.interpreters;
  const workers = Math.min(requested, countWorkersInMemory(needs));
  if (workers < 1) {
    throw new InputError(
      `${study.input.file}: the study needs about ${formatGigabytes(needs.main + workerBytes)} of memory (${formatGigabytes(workerBytes)} for its largest cell and ` +
        `${formatGigabytes(needs.main)} for ${sum(listSeriesLengths(study))} values in ${study.metrics.length} rows), past the limit of ${formatGigabytes(USABLE_FRACTION * detectMachine().memory)} here. Lower n, the replications or the sweeps.`,
    );
  }
  if (workers === requested) return { workers };
  return {
    workers,
    note: `running ${workers} worker(s), not ${requested}: each needs about ${formatGigabytes(workerBytes)} of memory`,
  };
}
