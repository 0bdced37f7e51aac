import { basename } from "node:path";
import type { Failure } from "../model/task.js";
import { ABSENT, type Dependency } from "../user-code/dependencies/dependency.js";

// Every reason for which a stored value is not reused. docs/reproducibility.md explains each under its name.

export type RuleName =
  | "code-changed"
  | "definition-changed"
  | "top-level-changed"
  | "file-changed"
  | "environment-changed"
  | "package-changed"
  | "time-limit-raised"
  | "out-of-memory"
  | "value-differs"
  | "failure-did-not-recur";

export interface InvalidationCause {
  rule: RuleName;
  detail: string;
  /** True if it may hold on this machine alone, so that the values are still good where they were computed. */
  isLocal?: boolean;
}

/** A recorded dependency whose hash is another now. `script` is the file of the function that used it. */
export interface Change {
  dependency: Dependency;
  currentHash: string;
  script: string;
}

type ChangeRule = (change: Change) => InvalidationCause | undefined;

function checkDefinition({ dependency: { kind, name }, script }: Change): InvalidationCause | undefined {
  if (kind === "sourced-file")
    return { rule: "definition-changed", detail: `${name}, which their code loads, has changed` };
  if (kind !== "definition") return undefined;
  return { rule: "definition-changed", detail: `${name}, which their code in ${basename(script)} uses, has changed` };
}

function checkTopLevel({ dependency, script }: Change): InvalidationCause | undefined {
  if (dependency.kind !== "top-level") return undefined;
  return { rule: "top-level-changed", detail: `a top-level statement of ${basename(script)} has changed` };
}

function checkFile({ dependency: { kind, name }, currentHash }: Change): InvalidationCause | undefined {
  if (kind !== "file" && kind !== "directory") return undefined;
  const isAbsent = currentHash === ABSENT;
  return {
    rule: "file-changed",
    detail: `${name}, which their code reads, ${isAbsent ? "is gone" : "has changed"}`,
    isLocal: isAbsent,
  };
}

function checkEnvironment({ dependency: { kind, name } }: Change): InvalidationCause | undefined {
  if (kind !== "variable") return undefined;
  return { rule: "environment-changed", detail: `the environment variable ${name} has changed`, isLocal: true };
}

function checkPackage({ dependency: { kind, name, hash }, currentHash }: Change): InvalidationCause | undefined {
  if (kind !== "package") return undefined;
  return { rule: "package-changed", detail: `${name} has changed (${hash} → ${currentHash})`, isLocal: true };
}

const CHANGE_RULES: ChangeRule[] = [checkDefinition, checkTopLevel, checkFile, checkEnvironment, checkPackage];

/** Undefined for a change that calls only for verification. */
export function applyChangeRules(change: Change): InvalidationCause | undefined {
  return CHANGE_RULES.map((rule) => rule(change)).find(Boolean);
}

const CODE_CHANGED: InvalidationCause = { rule: "code-changed", detail: "the code that computes them has changed" };

/** The code hash covers plim's revisions, a plugin's code, and which plain functions are called. */
export function checkCode(
  stored: { code: string; revision: number },
  current: typeof stored,
): InvalidationCause | undefined {
  return stored.code === current.code && stored.revision === current.revision ? undefined : CODE_CHANGED;
}

/** A failure that the code itself gave, and so can be expected to recur. */
export function isRepeatableFailure({ kind }: Failure): boolean {
  return kind === "error" || kind === "not-finite";
}

export function checkTimeLimit({ limit }: Failure, timeLimit = Infinity): InvalidationCause | undefined {
  if (limit === undefined || limit >= timeLimit) return undefined;
  return { rule: "time-limit-raised", detail: `they passed a shorter time limit, of ${limit} s` };
}

/** Earlier versions stored these failures as crashes or as errors. */
const OUT_OF_MEMORY_CAUSE = /killed by signal 9|reaching memory limit|^MemoryError|^cannot allocate/;

export function checkMemory({ kind, cause }: Failure): InvalidationCause | undefined {
  if (kind !== "memory" && !OUT_OF_MEMORY_CAUSE.test(cause)) return undefined;
  return { rule: "out-of-memory", detail: "they ran out of memory or were killed" };
}
