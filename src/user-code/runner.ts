import type { CallBatch, Callee } from "./call-batch.js";
import type { DependencyLog } from "./dependencies/log.js";
import type { Outputs } from "./outputs.js";
import type { PortableValue } from "./portable-value.js";
import type { SeedGuard } from "./seed-guard.js";
import { getFunctionLabel, type Language, type UserCode } from "./user-code.js";

export type CallResult<Value> = { warnings: readonly string[] } & ({ value: Value } | { error: unknown });

/** An argument's value in each call of a batch. A native is a value that the runner has kept. */
export type Input<Native = unknown> =
  | { kind: "natives"; natives: Native[] }
  | { kind: "values"; values: PortableValue[] }
  | { kind: "shared"; key: string }
  /** The result of the step before, in the same call. */
  | { kind: "previous" };

/** One function of a chain. A runner makes all the steps of one call before it starts the next. */
export interface Step<Native = unknown> {
  batch: CallBatch;
  inputs: Record<string, Input<Native>>;
}

/** By form, what a call's last result is converted to. */
export interface ResultForms<Native = unknown> {
  kept: Native;
  "data-and-truth": { data: Native; truth: Native };
  outputs: Outputs;
  numbers: Float64Array;
  portable: PortableValue;
}
export type ResultForm = keyof ResultForms;

export interface BatchResult<Value> {
  results: CallResult<Value>[];
  /** The R packages that the calls attached, which later stages see too. */
  attachedPackages: string[];
}

/** What a process must have loaded before it can read a serialized value. Scripts are relative to the spec. */
export interface Requirements {
  scripts: string[];
  mainScripts: string[];
  packages: string[];
}

/** Where a runner gets a value that many calls share. The other inputs hold one value. */
export type SharedSource<Native = unknown> =
  { kind: "file"; path: string; requirements: Requirements } | Extract<Input<Native>, { kind: "natives" | "values" }>;

/** One call, to be written to a file. */
export interface SavedCall<Native = unknown> {
  inputs: Record<string, Input<Native>>;
  /** The names of the inputs that the function receives. */
  receivedNames: string[];
  settings: Record<string, unknown>;
  attachedPackages: string[];
  /** Absent if the function is not in the runner's language, so that the generators' state does not apply. */
  batch?: CallBatch;
}

/** What the runners of one thread share. */
export interface RunnerEnvironment {
  readonly code: UserCode;
  readonly seed: number;
  readonly echo: boolean;
  readonly dependencies: DependencyLog;
  readonly seedGuard: SeedGuard;
  getRunner(callee: Callee): LanguageRunner;
}

/** Runs the plain functions of one script, apart from every script outside their pipelines. */
export interface LanguageRunner<Native = unknown> {
  readonly language: Language;
  /** The versions of the interpreter and of the packages that it has loaded. */
  readonly software: Record<string, string>;
  /** The keys of the shared values that it holds. */
  readonly sharedKeys: ReadonlySet<string>;
  /** Loads the script, unless it is loaded. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Discards the state that calls have left. A new process is used if it takes at most `budgetSeconds` to start. */
  reset(budgetSeconds: number): Promise<void>;
  call<Form extends ResultForm>(
    steps: Step<Native>[],
    form: Form,
    attachedPackages: readonly string[],
  ): Promise<BatchResult<ResultForms<Native>[Form]>>;
  /** Invalidates every native that it has kept. */
  releaseNatives(): void;
  /** In a data set, named vectors of one length become a table. */
  exportPortable(input: Input<Native>, isDataSet: boolean): Promise<CallResult<PortableValue>[]>;
  /** Copies natives from another runner of the same language. Returns undefined if any cannot be copied. */
  adoptNatives(source: this, natives: Native[]): Promise<Native[] | undefined>;
  /** Writes a native to a file, after which it is invalid. Returns undefined if it cannot leave this runner. */
  storeNative(native: Native, path: string): Promise<Requirements | undefined>;
  /** Makes a value available to calls under `key`, after dropping `evictedKeys`. Throws if it cannot be read here. */
  shareValue(key: string, source: SharedSource<Native>, evictedKeys: string[]): Promise<void>;
  /** Writes one value in the language's own format. */
  saveValue?(input: Input<Native>, path: string): Promise<void>;
  saveCall?(call: SavedCall<Native>, path: string): Promise<void>;
}

export const NO_WARNINGS: readonly string[] = [];

/** The first step's errors are its method's own. Those of later steps name their function. */
export function labelSteps(steps: Step[]): (string | undefined)[] {
  return steps.map(({ batch }, position) => (position === 0 ? undefined : getFunctionLabel(batch.function)));
}

export function countValues(input: Input): number {
  if (input.kind === "natives") return input.natives.length;
  return input.kind === "values" ? input.values.length : 1;
}
