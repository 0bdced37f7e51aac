import { computeFingerprint } from "../../util/canonical.js";
import { BoundedMap } from "../../util/memo.js";
import { receivesSize } from "../roles.js";
import type { LanguageRunner, RunnerEnvironment } from "../runner.js";
import type { UserCode } from "../user-code.js";
import type { StageRequest } from "./call-stage.js";
import { type SharedDirectories, SharedStore } from "./shared-store.js";
import { type SharedContext, SharedValue } from "./shared-value.js";
import { getStageFunction, listStageFunctions, type StageCall } from "./stage-call.js";

const MAX_REMEMBERED_VALUES = 64;

/** One call of `setup` or of a truth function. */
export interface SharedCall {
  key: string;
  stage: string;
  /** 0 if neither the function nor its `setup` receives n. */
  n: number;
}

export type SharedTiming = SharedCall & { seconds: number };

export function identifySharedCall(code: UserCode, seed: number, call: StageCall, size: number): SharedCall {
  const functions = [...listStageFunctions(code, [call.settings]), getStageFunction(code, call)];
  const n = functions.some(receivesSize) ? size : 0;
  const revisions = functions.map((one) => one.revisions);
  return { key: computeFingerprint([seed, call, n, revisions]), stage: call.stage, n };
}

/** The results of `setup` and of truth functions that one thread uses. */
export class SharedValues implements SharedContext, AsyncDisposable {
  readonly store: SharedStore;
  /** Called with true when this thread starts to compute, await or load one, and with false when it has finished. */
  onUntimedWork?: (isActive: boolean) => void;
  private readonly values = new BoundedMap<string, SharedValue>(MAX_REMEMBERED_VALUES);
  private readonly usedKeys = new Set<string>();
  private readonly timings: SharedTiming[] = [];
  private isUntimed = false;
  private untimedMilliseconds = 0;

  constructor(
    readonly environment: RunnerEnvironment,
    directories: SharedDirectories,
  ) {
    this.store = new SharedStore(environment.dependencies, directories);
  }

  get(call: StageCall, size: number): SharedValue {
    const { code, seed } = this.environment;
    const { key, n } = identifySharedCall(code, seed, call, size);
    this.usedKeys.add(key);
    return this.values.getOrInsertComputed(key, () => new SharedValue(this, this.createRequest(call, key, n)));
  }

  /** The versions behind the values that the current replications have used. */
  getSoftware(): Record<string, string> {
    return Object.assign({}, ...this.usedKeys.values().map((key) => this.values.get(key)?.software));
  }

  /** From now on, a runner may drop the values that are not requested again. */
  markUnused(): void {
    this.usedKeys.clear();
  }

  listUnusedKeys(runner: LanguageRunner): string[] {
    return [...runner.sharedKeys].filter((key) => !this.usedKeys.has(key));
  }

  /** A clock in milliseconds that stands still during untimed work. */
  readClock(): number {
    return performance.now() - this.untimedMilliseconds;
  }

  async runUntimed<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.isUntimed) return work();
    const startTime = performance.now();
    this.setUntimed(true);
    try {
      return await work();
    } finally {
      this.untimedMilliseconds += performance.now() - startTime;
      this.setUntimed(false);
    }
  }

  recordComputation({ batch }: StageRequest, seconds: number): void {
    this.timings.push({ key: batch.id, stage: batch.function.name, n: batch.n, seconds });
  }

  /** The calls that this thread has computed since the last call of this method. */
  takeTimings(): SharedTiming[] {
    return this.timings.splice(0);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.store[Symbol.asyncDispose]();
  }

  private setUntimed(isUntimed: boolean): void {
    this.isUntimed = isUntimed;
    this.onUntimedWork?.(isUntimed);
  }

  /**
   * Like a generator, `setup` starts from one stream in every condition, which pairs them. Each call of a truth function
   * has its own, so that their simulation errors are independent.
   */
  private createRequest(call: StageCall, key: string, n: number): StageRequest {
    const { code, seed } = this.environment;
    const callee = getStageFunction(code, call);
    const { $setup } = call.settings;
    const streamKey =
      callee.role === "setup" ? [seed, "setup"] : [seed, "truth", computeFingerprint([call.settings, n])];
    const related = listStageFunctions(code, [call.settings]);
    return {
      batch: { id: key, function: callee, related, settings: call.settings, n, keys: [streamKey], heartbeat: () => {} },
      sources: { setup: $setup && (() => this.get($setup, n)) },
    };
  }
}
