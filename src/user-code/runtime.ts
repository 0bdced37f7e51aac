import { type Callee, listSiblings } from "./call-batch.js";
import { createDependencySet } from "./dependencies/dependency.js";
import { Events } from "./dependencies/events.js";
import { DependencyLog } from "./dependencies/log.js";
import { findVariables } from "./dependencies/recorder.js";
import { ModuleRunner } from "./javascript/module-runner.js";
import type { LanguageRunner, RunnerEnvironment } from "./runner.js";
import { SeedGuard } from "./seed-guard.js";
import type { StageObserver } from "./stages/call-stage.js";
import type { KeptValues } from "./stages/kept-values.js";
import type { SharedDirectories } from "./stages/shared-store.js";
import { SharedValues } from "./stages/shared-values.js";
import { ScriptRunner } from "./subprocess/script-runner.js";
import type { ScriptLanguage, UserCode } from "./user-code.js";

/**
 * The other scripts that an interpreter loads for `callee`. In R they are those of its pipeline, whose packages and S3
 * methods its arguments may need. Python loads such a script when it meets one of its classes, so it lists only that of
 * `score`. No script ever sees another method's.
 */
export function listContextScripts(callee: Callee): string[] {
  const { language } = callee.function;
  if (language === "JavaScript") return [];
  const related = callee.related.filter(({ role }) => language === "R" || role === "score");
  return listSiblings({ ...callee, related }).map(({ file }) => file);
}

export interface RuntimeOptions {
  /** If true, what R and Python print is passed on. */
  echo?: boolean;
  sharedDirectories?: SharedDirectories;
}

/** What runs a study's user code in one thread. No runner starts until it is asked to. */
export class Runtime implements RunnerEnvironment, StageObserver {
  onStageCall?: StageObserver["onStageCall"];
  readonly dependencies: DependencyLog;
  readonly seedGuard = new SeedGuard();
  readonly echo: boolean;
  readonly sharedValues: SharedValues;
  /** The results of `preprocess` functions for the current replications, by the id of their calls. */
  readonly preprocessedData = new Map<string, KeptValues>();
  private readonly pluginEvents = new Map<string, Set<string>>();
  private readonly runners = new Map<string, LanguageRunner>();

  constructor(
    readonly code: UserCode,
    readonly seed: number,
    { echo = false, sharedDirectories = {} }: RuntimeOptions = {},
  ) {
    this.echo = echo;
    this.dependencies = new DependencyLog(code);
    this.sharedValues = new SharedValues(this, sharedDirectories);
  }

  getRunner(callee: Callee): LanguageRunner {
    const { language, file } = callee.function;
    if (language !== "JavaScript") return this.getScriptRunner(language, file, listContextScripts(callee));
    return this.runners.getOrInsertComputed(file, () => new ModuleRunner(this, file));
  }

  getScriptRunner(language: ScriptLanguage, file: string, contexts: string[]): LanguageRunner {
    const key = [file, ...contexts].join("\n");
    return this.runners.getOrInsertComputed(key, () => new ScriptRunner(this, language, file, contexts));
  }

  /** Invalidates what stages have returned for the current replications. Call it before the next are generated. */
  releaseReplications(): void {
    this.preprocessedData.clear();
    this.sharedValues.markUnused();
    for (const runner of this.runners.values()) runner.releaseNatives();
  }

  /** Where the events of a plugin's code are gathered. */
  getPluginEvents(file: string): Set<string> {
    return this.pluginEvents.getOrInsertComputed(file, () => new Set());
  }

  /** Logs, under the plugin's file, what its code has used since `startTime`. */
  recordPluginUsage(file: string, startTime: number): void {
    const lines = this.getPluginEvents(file);
    if (lines.size === 0) return;
    const events = new Events(lines, startTime);
    const { files } = this.dependencies;
    lines.clear();
    const used = [
      ...files.findInputs(events, [], []),
      ...files.findLoaded(events.list("load"), []),
      ...findVariables(events),
    ];
    this.dependencies.add(file, createDependencySet(used));
  }

  async stop(): Promise<void> {
    await Promise.all(this.runners.values().map((runner) => runner.stop()));
    await this.sharedValues[Symbol.asyncDispose]();
  }
}
