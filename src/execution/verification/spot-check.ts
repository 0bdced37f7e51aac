import { setMaxListeners } from "node:events";
import { sum } from "simple-statistics";
import type { LoadedCache, StoredSample } from "../../cache/load-cache.js";
import type { Cell } from "../../model/cell.js";
import type { Study } from "../../plan/study.js";
import type { SharedDirectories } from "../../user-code/stages/shared-store.js";
import { Pool } from "../pool.js";
import { CheckSelector, type PlannedCheck } from "./check-selection.js";
import { Recomputer, type Verdict } from "./recompute.js";

// Code can depend on what no record holds, such as a file that compiled code opens. So before stored values are reused,
// a few are computed again.

/** Another worker is started for each such amount of work, since starting one takes about as long. */
const SECONDS_PER_WORKER = 0.5;

export interface SpotCheckOptions {
  workers: number;
  includesOptional: boolean;
  sharedDirectories: SharedDirectories;
  isInScope(cell: Cell, replication: number): boolean;
  signal?: AbortSignal;
  onMessage?(message: string): void;
}

export type SampleVerdict = Exclude<Verdict, { kind: "unrepeatable" }> & StoredSample;

/** Throws if a function turns out not to be reproducible, or if the signal aborts. */
export async function runSpotCheck(
  study: Study,
  { table, samples }: LoadedCache,
  options: SpotCheckOptions,
): Promise<SampleVerdict[]> {
  const cancellation = new AbortController();
  const signal = AbortSignal.any([cancellation.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  const recomputer = new Recomputer(study, table, signal);
  const { required, unbudgeted, optional, budgetSeconds, needsOptional } = new CheckSelector(
    table,
    recomputer,
    options.isInScope,
  ).createPlan(samples, options.includesOptional);
  if (required.length + unbudgeted.length + optional.length === 0) return [];

  let spentSeconds = 0;
  let mustCheckOne = needsOptional;
  const remainingOptional = optional.values();
  const takeOptional = (): PlannedCheck | undefined => {
    for (let next = remainingOptional.next(); !next.done; next = remainingOptional.next()) {
      if (!mustCheckOne && spentSeconds + next.value.estimatedSeconds > budgetSeconds) continue;
      mustCheckOne = false;
      spentSeconds += next.value.estimatedSeconds;
      return next.value;
    }
    return undefined;
  };

  const requiredSeconds = sum(required.map(({ estimatedSeconds }) => estimatedSeconds));
  const usefulWorkers = Math.min(
    required.length + unbudgeted.length + optional.length,
    Math.ceil((requiredSeconds + budgetSeconds) / SECONDS_PER_WORKER),
  );
  const requiredCount = new Set(required.flatMap(({ targets }) => targets.map(({ cell }) => cell))).size;
  options.onMessage?.(
    `checking stored values by computing a few again${requiredCount > 0 ? `, in ${requiredCount} cell(s)` : ""}`,
  );
  await using pool = new Pool(Math.min(options.workers, usefulWorkers), study, options.sharedDirectories);
  const verdicts: SampleVerdict[] = [];
  const errors: unknown[] = [];
  const runWorkerLoop = async (): Promise<void> => {
    for (;;) {
      const requiredCheck = required.pop() ?? unbudgeted.pop();
      const check = requiredCheck ?? takeOptional();
      if (!check) return;
      const result = await recomputer.runCheck(pool, check);
      if (!requiredCheck) spentSeconds += result.seconds - check.estimatedSeconds;
      if (
        result.verdicts.length < check.targets.length &&
        check.targets.some(({ needsVerification }) => needsVerification)
      )
        options.onMessage?.(
          `stored values of ${check.targets[0].group.method} are reused unverified, since their check did not finish. --fresh computes them again`,
        );
      for (const verdict of result.verdicts) {
        if (verdict.kind === "unrepeatable") throw await recomputer.createError(pool, verdict);
        verdicts.push(verdict as SampleVerdict);
      }
    }
  };
  const stopAll = (error: unknown): void => {
    errors.push(error);
    cancellation.abort();
  };
  await Promise.all(Array.from({ length: pool.workerCount }, () => runWorkerLoop().catch(stopAll)));
  if (errors.length > 0) throw errors[0];
  return verdicts;
}
