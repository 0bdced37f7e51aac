import { readFileSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { deserialize, serialize } from "node:v8";
import * as distributions from "../../numerics/distributions.js";
import { computeSha256 } from "../../util/canonical.js";
import { getErrorMessage, InputError } from "../../util/errors.js";
import { type CallBatch, listArguments, listSiblings } from "../call-batch.js";
import { attempt, createSuccess, labelError } from "../call-results.js";
import { Events } from "../dependencies/events.js";
import { DependencyRecorder } from "../dependencies/recorder.js";
import type { PortableValue } from "../portable-value.js";
import {
  type BatchResult,
  type CallResult,
  countValues,
  type Input,
  type LanguageRunner,
  labelSteps,
  NO_WARNINGS,
  type Requirements,
  type ResultForm,
  type ResultForms,
  type RunnerEnvironment,
  type SharedSource,
  type Step,
} from "../runner.js";
import { decodeNumbers } from "../settings.js";
import type { UserFunction } from "../user-code.js";
import { CallContext, runInContext } from "./call-context.js";
import { copyDeeply } from "./copy.js";
import { GlobalScope, restoreVariables, ScopeSwitch } from "./global-scope.js";
import { type InstrumentedModule, loadInstrumentedModule } from "./instrumented-module.js";
import { SharedCopy } from "./shared-copy.js";
import { fromPortable, splitDataAndTruth, toOutputs, toPortable, toPortableDataSet, toPredictions } from "./values.js";
import { random } from "./variates.js";

/** What every function can ask for by name, unless it has a setting of that name. */
const TOOLS = { ...distributions, random };
/** Names under which a function makes a generator from a seed. */
const GENERATOR_FACTORY =
  /^(import_seedrandom\d*|seedrandom|randomLcg|stream|mulberry32|xorshift\w*|sfc32|splitmix\w*|alea|lcg|\w*rng)$/i;

function hashData(data: unknown): string {
  try {
    return computeSha256(serialize(data));
  } catch {
    return "";
  }
}

/** A kept result is copied, since a function may fill the same array at every call. */
const CONVERTERS: { [Form in ResultForm]: (result: unknown) => ResultForms[Form] } = {
  kept: copyDeeply,
  "data-and-truth": (result) => copyDeeply(splitDataAndTruth(result)),
  outputs: toOutputs,
  numbers: toPredictions,
  portable: (result) => toPortable(result, "its result"),
};

/** A step, with what its calls need and what they have used. */
interface PreparedStep {
  batch: CallBatch;
  runner: ModuleRunner;
  settings: Record<string, unknown>;
  inputs: [name: string, input: Input][];
  contexts: CallContext[];
  events: Set<string>;
}

/** Runs the functions of one TypeScript or JavaScript file in this thread. Each call gets its own copy of everything. */
export class ModuleRunner implements LanguageRunner {
  readonly language = "JavaScript";
  readonly software = {};
  private readonly recorder: DependencyRecorder;
  private readonly sharedCopies = new Map<string, SharedCopy>();
  private module?: InstrumentedModule;
  private scope = new GlobalScope();

  constructor(
    private readonly environment: RunnerEnvironment,
    private readonly file: string,
  ) {
    this.recorder = new DependencyRecorder(environment.dependencies, "JavaScript", file);
  }

  get sharedKeys(): Set<string> {
    return new Set(this.sharedCopies.keys());
  }

  async start(): Promise<void> {
    if (this.module) return;
    const { code, seed } = this.environment;
    const [lines, startTime] = [new Set<string>(), Date.now()];
    const { file, instrumented } = code.modules.find((bundle) => bundle.file === this.file) as (typeof code.modules)[0];
    {
      using _scope = this.scope.enter();
      this.module = await loadInstrumentedModule(file, instrumented, seed, lines);
    }
    this.recorder.recordLoad(new Events(lines, startTime));
  }

  async stop(): Promise<void> {}

  reset(): Promise<void> {
    this.module = undefined;
    this.sharedCopies.clear();
    this.scope = new GlobalScope();
    return this.start();
  }

  async call<Form extends ResultForm>(steps: Step[], form: Form): Promise<BatchResult<ResultForms[Form]>> {
    const startTime = Date.now();
    const prepared = await Array.fromAsync(steps, (step) => this.prepareStep(step));
    const results = await this.callEach(prepared, CONVERTERS[form], labelSteps(steps));
    const sharedKeys = prepared.flatMap(({ inputs }) =>
      inputs.flatMap(([, one]) => (one.kind === "shared" ? one.key : [])),
    );
    const changedKeys = sharedKeys.filter((key) => this.sharedCopies.get(key)?.detectChange());
    const [usedNames] = prepared.map(({ runner, batch, events }) => runner.recordCalls(batch, events, startTime));
    const [{ batch, contexts }] = prepared;
    // The calls may have run the code of earlier stages, through a closure or a method of their data.
    for (const sibling of listSiblings(batch))
      this.getSibling(sibling).recordCalls({ ...batch, function: sibling }, new Set(), startTime);
    if (changedKeys.length > 0) return this.call(steps, form);
    this.checkSeeds(batch, results, contexts, usedNames);
    return { results, attachedPackages: [] };
  }

  releaseNatives(): void {}

  async exportPortable(input: Input, isDataSet: boolean): Promise<CallResult<PortableValue>[]> {
    const convert = isDataSet ? toPortableDataSet : toPortable;
    const getValue = (index: number): unknown =>
      input.kind === "natives" ? input.natives[index] : this.readInput(input, index);
    return Array.from({ length: countValues(input) }, (_, index) => attempt(() => convert(getValue(index))));
  }

  async adoptNatives(_source: ModuleRunner, natives: unknown[]): Promise<unknown[]> {
    return natives;
  }

  /** A function cannot be serialized, and an instance would lose its class. */
  async storeNative(native: unknown, path: string): Promise<Requirements | undefined> {
    const serialized = attempt(() => serialize(native));
    if ("error" in serialized || !isDeepStrictEqual(deserialize(serialized.value), native)) return undefined;
    writeFileSync(path, serialized.value);
    return { scripts: [], mainScripts: [], packages: [] };
  }

  async shareValue(key: string, source: SharedSource, evictedKeys: string[]): Promise<void> {
    for (const evictedKey of evictedKeys) this.sharedCopies.delete(evictedKey);
    const loaded = attempt(() =>
      source.kind === "file" ? deserialize(readFileSync(source.path)) : this.readInput(source, 0),
    );
    if ("error" in loaded) throw new InputError(getErrorMessage(loaded.error));
    this.sharedCopies.set(key, new SharedCopy(loaded.value));
  }

  private getSibling(callee: UserFunction): ModuleRunner {
    return this.environment.getRunner({ function: callee, related: [] }) as ModuleRunner;
  }

  private async prepareStep({ batch, inputs }: Step): Promise<PreparedStep> {
    const runner = this.getSibling(batch.function);
    await runner.start();
    const events = new Set<string>();
    const contexts = batch.keys.map((key) => new CallContext(() => key, events));
    return { batch, runner, settings: listArguments(batch), inputs: Object.entries(inputs), contexts, events };
  }

  private readInput(input: Input, index: number, previousResult?: unknown): unknown {
    if (input.kind === "natives") return copyDeeply(input.natives[index]);
    if (input.kind === "values") return fromPortable(input.values[index]);
    return input.kind === "shared" ? this.sharedCopies.get(input.key)?.read() : previousResult;
  }

  private async callEach<Value>(
    steps: PreparedStep[],
    convert: (result: unknown) => Value,
    labels: (string | undefined)[],
  ): Promise<CallResult<Value>[]> {
    const results: CallResult<Value>[] = [];
    using scopes = new ScopeSwitch();
    for (const index of steps[0].contexts.keys()) {
      steps[0].batch.heartbeat();
      let result: unknown;
      let label: string | undefined;
      try {
        for (const [position, { batch, runner, settings, inputs, contexts }] of steps.entries()) {
          label = labels[position];
          scopes.enter(runner.scope);
          restoreVariables();
          const argument = Object.assign(Object.create(TOOLS), decodeNumbers(settings));
          for (const [name, input] of inputs) argument[name] = this.readInput(input, index, result);
          const callee = (runner.module as InstrumentedModule).functions[batch.function.exported];
          result = runInContext(contexts[index], () => callee(argument));
          if (typeof (result as PromiseLike<unknown> | undefined)?.then === "function") result = await result;
        }
        results.push(createSuccess(convert(result)));
      } catch (error) {
        results.push({ warnings: NO_WARNINGS, error: label ? labelError(label, error) : error });
      }
    }
    return results;
  }

  /** Returns the names of this module's functions that have run since its last record. */
  private recordCalls(batch: CallBatch, events: Set<string>, startTime: number): string[] {
    const usedNames = this.module?.takeUsedNames() ?? [];
    const lines = [...events, ...usedNames.map((name) => `definition ${name}`)];
    if (!batch.isRepeat) this.recorder.recordCalls(batch, new Events(lines, startTime));
    return usedNames;
  }

  /** plim's streams cannot be reseeded. The data of a call that drew from none of them stand for its generator's state. */
  private checkSeeds(
    batch: CallBatch,
    results: CallResult<unknown>[],
    contexts: CallContext[],
    usedNames: string[],
  ): void {
    const { seedGuard, dependencies } = this.environment;
    const checkCount = seedGuard.countChecks(batch);
    if (checkCount === 0) return;
    const graph = dependencies.getGraph(this.file);
    const references = usedNames.flatMap((name) => graph.getStatements(name)).flatMap((one) => one.references);
    if (!references.some((name) => GENERATOR_FACTORY.test(name))) return;
    const endStates = results
      .slice(0, checkCount)
      .map((result, index) => ("value" in result && contexts[index].drawCount === 0 ? hashData(result.value) : ""));
    seedGuard.check(batch, endStates);
  }
}
