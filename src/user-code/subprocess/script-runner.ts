import { basename, relative, resolve } from "node:path";
import { mapValues } from "es-toolkit";
import { CrashError, InputError } from "../../util/errors.js";
import { listArguments } from "../call-batch.js";
import { DependencyRecorder } from "../dependencies/recorder.js";
import { OutOfMemoryError, UserCodeError } from "../errors.js";
import type { PortableValue } from "../portable-value.js";
import {
  type BatchResult,
  type CallResult,
  countValues,
  type Input,
  type LanguageRunner,
  labelSteps,
  type Requirements,
  type ResultForm,
  type ResultForms,
  type RunnerEnvironment,
  type SavedCall,
  type SharedSource,
  type Step,
} from "../runner.js";
import { decodeNumbers } from "../settings.js";
import type { ScriptLanguage } from "../user-code.js";
import { Interpreter, type Reply } from "./interpreter.js";
import { DIALECTS } from "./languages.js";
import { type CallReply, createResultReader, readCallResults } from "./replies.js";
import type { Wire } from "./wire.js";
import { decodePortable, encodePortable, type ReceivedValue } from "./wire-values.js";

const SLOTS_PER_CALL: Partial<Record<ResultForm, number>> = { kept: 1, "data-and-truth": 2 };

function mapScripts({ scripts, mainScripts, packages }: Requirements, convert: (path: string) => string): Requirements {
  // An empty name stands for no script.
  const convertAll = (paths: string[]): string[] => paths.map((path) => path && convert(path));
  return { scripts: convertAll(scripts), mainScripts: convertAll(mainScripts), packages };
}

/**
 * Runs the functions of one R or Python script in an interpreter of its own, a batch of replications to a request. A
 * value that the interpreter keeps is known by its slot.
 */
export class ScriptRunner implements LanguageRunner<number> {
  readonly sharedKeys = new Set<string>();
  private readonly recorder: DependencyRecorder;
  private interpreter?: Interpreter;
  private startSeconds = 0;
  private nextSlot = 0;

  /** `contexts` are the other scripts that the interpreter loads. */
  constructor(
    private readonly environment: RunnerEnvironment,
    readonly language: ScriptLanguage,
    private readonly script: string,
    private readonly contexts: readonly string[],
  ) {
    this.recorder = new DependencyRecorder(environment.dependencies, language, script);
  }

  get software(): Record<string, string> {
    return this.recorder.software;
  }

  async start(): Promise<void> {
    if (this.interpreter) return;
    const { code, seed, echo } = this.environment;
    const startTime = performance.now();
    this.interpreter = new Interpreter(this.language, { directory: code.directory, scripts: code.scripts, seed, echo });
    await this.load();
    this.startSeconds = (performance.now() - startTime) / 1000;
  }

  async stop(): Promise<void> {
    const { interpreter } = this;
    this.interpreter = undefined;
    this.sharedKeys.clear();
    await interpreter?.close();
  }

  async reset(budgetSeconds: number): Promise<void> {
    if (this.startSeconds <= budgetSeconds) await this.stop();
    await (this.interpreter ? this.load() : this.start());
  }

  async call<Form extends ResultForm>(
    steps: Step<number>[],
    form: Form,
    attachedPackages: readonly string[],
  ): Promise<BatchResult<ResultForms<number>[Form]>> {
    const { seedGuard, code } = this.environment;
    const [{ batch }] = steps;
    const count = batch.keys.length;
    const slots = this.allocateSlots(count * (SLOTS_PER_CALL[form] ?? 0));
    batch.heartbeat();
    const reply = await this.getInterpreter().sendRequest<CallReply>({
      job: "call",
      directory: code.directory,
      steps: steps.map((step) => this.encodeStep(step)),
      count: BigInt(count),
      form,
      slots,
      attached: this.language === "R" ? attachedPackages : [],
      endStateCount: BigInt(seedGuard.countChecks(batch)),
    });
    this.throwIfFatal(reply, steps);
    if (batch.isRepeat) this.recorder.recordLoadedCode(reply.events);
    else for (const step of steps) this.recorder.recordCalls(step.batch, reply.events);
    seedGuard.check(batch, reply.endStates);
    const results = readCallResults(reply, count, createResultReader(reply, form, slots), labelSteps(steps));
    return { results, attachedPackages: reply.attached ?? [] };
  }

  releaseNatives(): void {
    this.nextSlot = 0;
  }

  async exportPortable(input: Input<number>, isDataSet: boolean): Promise<CallResult<PortableValue>[]> {
    const count = countValues(input);
    const request = { job: "portable", input: this.encodeInput(input), count: BigInt(count), isDataSet };
    const reply = await this.send<{ portable: ReceivedValue[] }>(request);
    return readCallResults(reply, count, (index) => decodePortable(reply.portable[index]));
  }

  async adoptNatives(source: ScriptRunner, natives: number[]): Promise<number[] | undefined> {
    const { exported } = await source.send<{ exported: Wire[] }>({ job: "export", slots: Int32Array.from(natives) });
    if (exported.includes(null)) return undefined;
    const slots = this.allocateSlots(natives.length);
    const { failed } = await this.send({ job: "import", slots, exported });
    return failed ? undefined : [...slots];
  }

  async storeNative(slot: number, path: string): Promise<Requirements | undefined> {
    const { causes, requirements } = await this.send<{ requirements?: Requirements }>({
      job: "store",
      slot: BigInt(slot),
      path,
    });
    if (causes) throw new UserCodeError(`${path} cannot be written: ${causes[0]}`);
    return requirements && mapScripts(requirements, (script) => relative(this.environment.code.directory, script));
  }

  async shareValue(key: string, source: SharedSource<number>, evictedKeys: string[]): Promise<void> {
    const resolveScript = (script: string): string => resolve(this.environment.code.directory, script);
    const encoded =
      source.kind === "file"
        ? { ...source, requirements: { ...mapScripts(source.requirements, resolveScript) } }
        : this.encodeInput(source);
    const { causes } = await this.send({ job: "share", key, source: encoded, evictedKeys });
    for (const evictedKey of evictedKeys) this.sharedKeys.delete(evictedKey);
    if (causes) throw new InputError(causes[0]);
    this.sharedKeys.add(key);
  }

  async saveValue(input: Input<number>, path: string): Promise<void> {
    const { causes } = await this.send({ job: "save", path, input: this.encodeInput(input) });
    if (causes) throw new InputError(causes[0]);
  }

  async saveCall(
    { inputs, receivedNames, settings, attachedPackages, batch }: SavedCall<number>,
    path: string,
  ): Promise<void> {
    const { causes } = await this.send({
      job: "save-call",
      path,
      inputs: mapValues(inputs, (input) => this.encodeInput(input)),
      receivedNames,
      settings: DIALECTS[this.language].encodeSetting(decodeNumbers(settings, true)),
      attached: attachedPackages,
      step: batch ? this.encodeStep({ batch, inputs: {} }) : null,
    });
    if (causes) throw new InputError(`the replication cannot be loaded: ${causes[0]}`);
  }

  private async load(): Promise<void> {
    this.sharedKeys.clear();
    try {
      const { events, installation } = await this.getInterpreter().load(this.script, { contexts: this.contexts });
      this.recorder.recordLoad(events, installation);
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  private allocateSlots(count: number): Int32Array {
    return Int32Array.from({ length: count }, () => this.nextSlot++);
  }

  private encodeInput(input: Input<number>): Wire {
    const { encodeSetting } = DIALECTS[this.language];
    if (input.kind === "natives") return { kind: "slots", slots: Int32Array.from(input.natives) };
    if (input.kind !== "values") return input;
    return { kind: "values", values: input.values.map((value) => encodePortable(value, encodeSetting)) };
  }

  private encodeStep({ batch, inputs }: Step<number>): Wire {
    const { createSeed, encodeSetting } = DIALECTS[this.language];
    const { file, exported, signature } = batch.function;
    return {
      script: file,
      name: exported,
      settings: encodeSetting(decodeNumbers(listArguments(batch), true)),
      rng: signature.parameters.includes("rng"),
      seeds: new Int32Array(batch.keys.flatMap(createSeed)),
      inputs: mapValues(inputs, (input) => this.encodeInput(input)),
    };
  }

  private throwIfFatal({ fatal, failedSteps }: Reply, steps: Step[]): void {
    if (!fatal) return;
    const [kind, detail] = fatal;
    if (kind === "memory") throw new OutOfMemoryError(detail);
    const { file, exported } = steps[failedSteps?.at(-1) ?? 0].batch.function;
    throw new UserCodeError(
      `${basename(file)}#${exported} needs the ${this.language} package ${detail}, which is not installed`,
    );
  }

  /** For a request that calls no function of the user's. */
  private async send<Extra>(request: Record<string, Wire>): Promise<Reply & Extra> {
    const reply = await this.getInterpreter().sendRequest<Extra>({
      script: this.script,
      directory: this.environment.code.directory,
      ...request,
    });
    this.recorder.recordLoadedCode(reply.events);
    if (reply.fatal) throw new CrashError(reply.causes?.at(-1));
    return reply;
  }

  private getInterpreter(): Interpreter {
    if (!this.interpreter) throw new CrashError(`${this.language} has stopped`);
    return this.interpreter;
  }
}
