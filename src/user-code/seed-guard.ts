import { basename } from "node:path";
import type { CallBatch } from "./call-batch.js";
import { UserCodeError } from "./errors.js";
import type { Language } from "./user-code.js";

// Every replication starts from its own stream, so two that end in the same state have been reseeded. Equal data would
// prove nothing, since discrete data repeat. A seed drawn from a small range collides now and then, so one repeat among
// many is allowed.

const MAX_REPEATED_FRACTION = 0.25;
/** This many calls of a generator are checked, and beyond that a few for each of its settings. */
const CHECKS_PER_FUNCTION = 200;
const CHECKS_PER_SETTING = 8;

const ADVICE: Record<Language, string> = {
  R: "calls set.seed with a fixed seed, itself or in a helper. Remove that call, or restore the stream with withr::with_seed",
  Python:
    "draws from a generator with a fixed seed, as after numpy.random.seed(0) or default_rng(0). Remove the seed, and draw from the argument rng",
  JavaScript: "draws from a generator with a fixed seed. Draw from the argument random instead",
};

/** Stops a run whose data generator reseeds the random numbers. */
export class SeedGuard {
  /** By batch id, then by stream key. */
  private readonly endStates = new Map<string, Map<string, string>>();
  private readonly checkCounts = new Map<string, number>();

  /** How many calls of the batch, from the first, should report the state that they end in. */
  countChecks({ id, keys, function: callee, isRepeat }: CallBatch): number {
    if ((callee.role !== "generate" && callee.role !== "response") || isRepeat) return 0;
    const forFunction = CHECKS_PER_FUNCTION - (this.checkCounts.get(callee.name) ?? 0);
    const forSetting = CHECKS_PER_SETTING - (this.endStates.get(id)?.size ?? 0);
    return Math.min(keys.length, Math.max(0, forFunction, forSetting));
  }

  /** An empty state means that the call drew no random numbers. */
  check({ id, keys, function: callee }: CallBatch, states: readonly string[]): void {
    if (states.length === 0) return;
    this.checkCounts.set(callee.name, (this.checkCounts.get(callee.name) ?? 0) + states.length);
    const byKey = this.endStates.getOrInsertComputed(id, () => new Map());
    for (const [index, state] of states.entries()) byKey.set(keys[index].join(), state);
    const drawn = [...byKey.values()].filter((state) => state !== "");
    const repeatCount = drawn.length - new Set(drawn).size;
    if (repeatCount === 0 || repeatCount < MAX_REPEATED_FRACTION * drawn.length) return;
    throw new UserCodeError(
      `${basename(callee.file)}#${callee.exported}: it ${ADVICE[callee.language]}. ` +
        "What it draws from a fixed seed is the same in every replication, so they are not independent. Draw a fixed design in a `setup` function, or at the script's top level.",
      true,
    );
  }
}
