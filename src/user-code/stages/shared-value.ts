import { join } from "node:path";
import { InputError } from "../../util/errors.js";
import { createSuccess, labelResult, mapResult, mapSuccesses } from "../call-results.js";
import type { PortableValue } from "../portable-value.js";
import type { CallResult, LanguageRunner, Requirements, RunnerEnvironment, SharedSource } from "../runner.js";
import { getFunctionLabel } from "../user-code.js";
import { type ArgumentSource, callStages, type StageRequest, type Supply } from "./call-stage.js";
import { explainExportFailure, repeatRequest } from "./kept-values.js";
import type { LocatedRecord, SharedStore } from "./shared-store.js";

/** What a shared value needs of the collection that holds it. */
export interface SharedContext {
  readonly environment: RunnerEnvironment;
  readonly store: SharedStore;
  /** Runs `work` outside the time limit and the cells' timings. */
  runUntimed<Value>(work: () => Promise<Value>): Promise<Value>;
  recordComputation(request: StageRequest, seconds: number): void;
  /** The keys that a runner holds, and that the current replications have not used. */
  listUnusedKeys(runner: LanguageRunner): string[];
}

/** The result of one call of `setup` or of a truth function. It is computed once, by whichever thread needs it first. */
export class SharedValue implements ArgumentSource {
  readonly id: string;
  readonly label: string;
  attachedPackages: readonly string[] = [];
  software: Record<string, string> = {};
  private record?: CallResult<LocatedRecord>;

  constructor(
    private readonly context: SharedContext,
    private readonly request: StageRequest,
  ) {
    this.id = request.batch.id;
    this.label = getFunctionLabel(request.batch.function);
  }

  async supply(runner: LanguageRunner): Promise<Supply> {
    const record = await this.getRecord();
    const [result] = await mapSuccesses([record], async ([located]) => [
      runner.sharedKeys.has(this.id)
        ? createSuccess(this.id)
        : await this.context.runUntimed(() => this.share(runner, located)),
    ]);
    return { kind: "shared", result };
  }

  /** Fails only if the function did. The inner result fails if the value cannot pass to another language. */
  async exportPortable(): Promise<CallResult<CallResult<PortableValue>>> {
    const runner = this.context.environment.getRunner(this.request.batch);
    const { result } = (await this.supply(runner)) as Supply & { kind: "shared" };
    if ("error" in result) return result;
    const [exported] = await this.context.runUntimed(() =>
      runner.exportPortable({ kind: "shared", key: this.id }, false),
    );
    return { warnings: result.warnings, value: explainExportFailure(this.label, exported) };
  }

  private async getRecord(): Promise<CallResult<LocatedRecord>> {
    this.record ??= labelResult(this.label, await this.context.runUntimed(() => this.findOrCompute()));
    return this.record;
  }

  private async findOrCompute(): Promise<CallResult<LocatedRecord>> {
    const { store } = this.context;
    const stored = this.find();
    if (stored) return stored;
    await using _lock = await store.lock(this.id);
    return this.find() ?? (await this.compute());
  }

  private find(): CallResult<LocatedRecord> | undefined {
    const { store, environment } = this.context;
    const record = store.find(this.id, this.request.batch.function);
    if (!record) return undefined;
    environment.dependencies.add(this.id, record.dependencies);
    this.attachedPackages = record.attachedPackages;
    this.software = record.software;
    return { warnings: record.warnings, value: record };
  }

  /** A failure is not stored, so that `replay` and a later run call the function again. */
  private async compute(): Promise<CallResult<LocatedRecord>> {
    const { store, environment } = this.context;
    const { batch } = this.request;
    const runner = environment.getRunner(batch);
    await runner.start();
    // A truth function's `setup` is timed on its own.
    await (await this.request.sources.setup?.())?.supply(runner);
    const startTime = performance.now();
    const { results, attachedPackages } = await callStages(environment, [this.request], "kept");
    const [result] = results;
    if ("error" in result) return result;
    this.attachedPackages = attachedPackages;
    this.software = { ...runner.software };
    const description = {
      dependencies: environment.dependencies.get([this.id]),
      software: this.software,
      warnings: result.warnings,
      attachedPackages,
      definedNames: environment.dependencies.getGraph(batch.function.file).listNames(),
    };
    const record = await store.write(this.id, description, (path) => runner.storeNative(result.value, path));
    if (!record.file) await this.shareFrom(runner, { kind: "natives", natives: [result.value] });
    this.context.recordComputation(this.request, (performance.now() - startTime) / 1000);
    return { warnings: result.warnings, value: record };
  }

  private shareFrom(runner: LanguageRunner, source: SharedSource): Promise<void> {
    return runner.shareValue(this.id, source, this.context.listUnusedKeys(runner));
  }

  private async share(runner: LanguageRunner, { file, directory }: LocatedRecord): Promise<CallResult<string>> {
    await runner.start();
    const isSameLanguage = runner.language === this.request.batch.function.language;
    if (isSameLanguage && file && (await this.readFile(runner, join(directory, file.name), file.requirements)))
      return createSuccess(this.id);
    const source = await (isSameLanguage ? this.repeatIn(runner) : this.convert());
    if ("error" in source) return source;
    await this.shareFrom(runner, source.value);
    return createSuccess(this.id);
  }

  /** Returns false if the value needs a script or a definition that the runner lacks. */
  private async readFile(runner: LanguageRunner, path: string, requirements: Requirements): Promise<boolean> {
    try {
      await this.shareFrom(runner, { kind: "file", path, requirements });
      return true;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  private async repeatIn(runner: LanguageRunner): Promise<CallResult<SharedSource>> {
    const { results } = await callStages(this.context.environment, [repeatRequest(this.request)], "kept", runner);
    const result = labelResult(this.label, { ...results[0], warnings: [] });
    return mapResult(result, (native) => ({ kind: "natives", natives: [native] }));
  }

  private async convert(): Promise<CallResult<SharedSource>> {
    const exported = await this.exportPortable();
    if ("error" in exported) return exported;
    return mapResult(exported.value, (value) => ({ kind: "values", values: [value] }));
  }
}
