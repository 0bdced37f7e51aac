import type { Cell } from "../model/cell.js";
import { isSharedRole } from "../user-code/roles.js";
import { identifySharedCall, type SharedCall } from "../user-code/stages/shared-values.js";
import { getStageFunction, listStageCalls } from "../user-code/stages/stage-call.js";
import type { Study } from "./study.js";

/** The distinct calls of `setup` and of truth functions that the included cells need. */
export function listSharedCalls(
  { groups, input, config }: Study,
  isIncluded: (cell: Cell) => boolean = () => true,
): SharedCall[] {
  const callsByKey = new Map<string, SharedCall>();
  for (const { data, cells } of groups) {
    for (const cell of cells.filter(isIncluded)) {
      for (const call of [data, cell.settings, ...cell.series.map(({ settings }) => settings)].flatMap(
        listStageCalls,
      )) {
        if (!isSharedRole(getStageFunction(input, call).role)) continue;
        const shared = identifySharedCall(input, config.seed, call, cell.n);
        callsByKey.set(shared.key, shared);
      }
    }
  }
  return [...callsByKey.values()];
}
