import type { Json } from "../util/canonical.js";
import { receivesSize } from "./roles.js";
import type { UserFunction } from "./user-code.js";

/** A function, with the other functions of its pipeline whose results or code it may use. */
export interface Callee {
  function: UserFunction;
  related: readonly UserFunction[];
}

/** A batch of calls to one function, with one choice of settings and n. */
export interface CallBatch extends Callee {
  /** What the calls use is recorded under this id. */
  id: string;
  /** As the plan holds them. */
  settings: Record<string, unknown>;
  /** 0 if the study has no n. */
  n: number;
  /** For each call, the key of the stream that seeds its generators. */
  keys: Json[][];
  /** True if the calls are made again, for results that cannot be copied to the process that needs them. */
  isRepeat?: boolean;
  /** Restarts the clock of the time limit. */
  heartbeat(): void;
}

/** The key of a replication's stream starts with the study's seed and the replication's number. */
export function getReplicationNumber(key: Json[]): number {
  return key[1] as number;
}

/** The arguments that are the same in every call. */
export function listArguments({ function: callee, settings, n }: CallBatch): Record<string, unknown> {
  const { confidence } = callee;
  const passed = Object.entries(settings).filter(([name]) => name[0] !== "$");
  return {
    ...(confidence !== undefined && { confidence }),
    ...(n > 0 && receivesSize(callee) && { n }),
    ...Object.fromEntries(passed),
  };
}

/** The related functions that are in other files of the callee's language, one for each file. */
export function listSiblings({ function: callee, related }: Callee): UserFunction[] {
  const siblings = related.filter(({ language, file }) => language === callee.language && file !== callee.file);
  return siblings.filter((sibling, index) => siblings.findIndex(({ file }) => file === sibling.file) === index);
}
