import { mean, sum } from "simple-statistics";
import { hasSharedRecord } from "../../user-code/stages/shared-store.js";
import type { SharedCall, SharedTiming } from "../../user-code/stages/shared-values.js";

/** The mean time of the same function at the nearest n that was timed, in proportion to n. */
function estimateCallSeconds({ n }: SharedCall, timings: SharedTiming[]): number {
  if (timings.length === 0) return 0;
  const getRatio = (timing: SharedTiming): number => (n > 0 && timing.n > 0 ? n / timing.n : 1);
  const getDistance = (timing: SharedTiming): number => Math.abs(Math.log(getRatio(timing)));
  const minDistance = Math.min(...timings.map(getDistance));
  return mean(timings.filter((one) => getDistance(one) === minDistance).map((one) => one.seconds * getRatio(one)));
}

/** The time of the calls of `setup` and of truth functions whose results are not in `storedDirectory`, or are stale. */
export function estimateSharedSeconds(calls: SharedCall[], timings: SharedTiming[], storedDirectory?: string): number {
  const isStored = ({ key }: SharedCall): boolean => !!storedDirectory && hasSharedRecord(storedDirectory, key);
  const timingsByStage = Map.groupBy(timings, ({ stage }) => stage);
  const staleStages = new Set(timings.filter(isStored).map(({ stage }) => stage));
  const pending = calls.filter((call) => staleStages.has(call.stage) || !isStored(call));
  return sum(pending.map((call) => estimateCallSeconds(call, timingsByStage.get(call.stage) ?? [])));
}
