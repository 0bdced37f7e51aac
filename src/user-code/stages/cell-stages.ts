import type { BatchRequest } from "../../methods/method.js";
import { computeFingerprint, type Json } from "../../util/canonical.js";
import { type CallBatch, getReplicationNumber } from "../call-batch.js";
import { labelError, mapResult } from "../call-results.js";
import { getDataSource, isGeneratedData } from "../components/generator.js";
import { createIndexedOutputs } from "../indexed-outputs.js";
import { getIndex } from "../output-index.js";
import type { Outputs } from "../outputs.js";
import type { PortableValue } from "../portable-value.js";
import type { CallResult, ResultForm, ResultForms } from "../runner.js";
import type { Runtime } from "../runtime.js";
import { getFunctionLabel, type UserFunction } from "../user-code.js";
import {
  type ArgumentSource,
  type ArgumentSources,
  callStages,
  createValueSource,
  PREVIOUS_RESULT,
  type StageRequest,
} from "./call-stage.js";
import { type KeptValues, keepData } from "./kept-values.js";
import { Pipeline } from "./pipeline.js";
import {
  getStageFunction,
  listStageCalls,
  type StageCall,
  type StageSettings,
  selectIndexArguments,
} from "./stage-call.js";
import { createTruthSource } from "./truth.js";

export type FitRequest = Omit<BatchRequest, "requested">;

/** The stages that follow the generator, for one cell and the replications in hand: preprocess, the method, and score. */
export class CellStages {
  private readonly settings: StageSettings;
  private readonly dataSettings: StageSettings;
  private readonly pipeline: Pipeline;

  constructor(
    private readonly runtime: Runtime,
    private readonly method: UserFunction,
    private readonly request: FitRequest,
  ) {
    const [first] = request.replications;
    const generation = isGeneratedData(first) ? first.generation : undefined;
    this.settings = request.settings;
    this.dataSettings = generation?.settings ?? {};
    this.pipeline = new Pipeline(runtime.code, { generator: generation?.generator, settings: this.dataSettings });
  }

  /** The method's call. `extraSources` are the inputs that its role adds. */
  createMethodRequest(extraSources: ArgumentSources = {}): StageRequest {
    const keys = this.request.replications.map(({ key }) => key);
    const settings = { ...selectIndexArguments(getIndex(this.settings), this.method.signature), ...this.settings };
    return {
      batch: this.createBatch(this.method, settings, keys),
      sources: { ...this.listSources(), ...extraSources },
    };
  }

  /** The outputs of the method, or of its `score`. */
  async computeOutputs(): Promise<CallResult<Outputs>[]> {
    const { $index, $score } = this.settings;
    if (!$index?.length) return this.callChain("outputs");
    const toOutputs = (value: PortableValue): Outputs => {
      try {
        return createIndexedOutputs(value, $index);
      } catch (error) {
        throw $score ? labelError(getFunctionLabel(getStageFunction(this.runtime.code, $score)), error) : error;
      }
    };
    return (await this.callChain("portable")).map((result) => mapResult(result, toOutputs));
  }

  /** In one language, `score` follows each fit at once, so a fit is never copied and may be any object. */
  private async callChain<Form extends ResultForm>(form: Form): Promise<CallResult<ResultForms[Form]>[]> {
    const { runtime, method } = this;
    const { $score } = this.settings;
    const fitRequest = this.createMethodRequest();
    if (!$score) return (await callStages(runtime, [fitRequest], form)).results;
    const score = getStageFunction(runtime.code, $score);
    // Every method is scored on the same stream, so that a test set that `score` draws is common to them.
    const batch = this.createBatch(score, $score.settings, this.createKeys("score"));
    const createScoreRequest = (fit: ArgumentSource): StageRequest => ({
      batch,
      sources: { ...this.listSources(), fit: () => fit },
    });
    if (score.language === method.language)
      return (await callStages(runtime, [fitRequest, createScoreRequest(PREVIOUS_RESULT)], form)).results;
    const fits = (await callStages(runtime, [fitRequest], "portable")).results;
    const { results } = await callStages(runtime, [createScoreRequest(createValueSource(fits))], form);
    return results.map((result, index) =>
      "error" in result && "value" in fits[index]
        ? { ...result, error: labelError(getFunctionLabel(score), result.error) }
        : result,
    );
  }

  private createBatch(callee: UserFunction, settings: StageSettings, keys: Json[][]): CallBatch {
    const { cellId: id, n, heartbeat } = this.request;
    const { related } = this.pipeline.createCallee(callee, this.settings);
    return { id, function: callee, related, settings, n, keys, heartbeat };
  }

  /** A method's stream key ends with the hash of its data setting. */
  private createKeys(...names: Json[]): Json[][] {
    const { seed } = this.runtime;
    return this.request.replications.map(({ key }) => [seed, getReplicationNumber(key), ...names, key[key.length - 1]]);
  }

  private listSources(): ArgumentSources {
    const { $preprocess, $truth } = this.settings;
    return {
      setup: this.findSetup(),
      data: () => this.getData($preprocess),
      truth: $truth && (() => createTruthSource(this.runtime, $truth, this.request)),
    };
  }

  private findSetup(): ArgumentSources["setup"] {
    const { $setup } = this.dataSettings;
    return $setup && (() => this.runtime.sharedValues.get($setup, this.request.n));
  }

  private async getData(preprocess: StageCall | undefined): Promise<ArgumentSource> {
    return preprocess ? this.getPreprocessedData(preprocess) : getDataSource(this.request.replications, this.request.n);
  }

  /** Its stream depends on its function and its depth, so it is the same for each of its own settings, as a method's is. */
  private async getPreprocessedData(call: StageCall): Promise<KeptValues> {
    const { runtime } = this;
    const { n, heartbeat, isolated } = this.request;
    const { settings } = call;
    const callee = this.pipeline.getPreprocessCallee(call);
    const keys = this.createKeys("preprocess", callee.function.exported, listStageCalls(settings).length);
    const id = computeFingerprint([call, n, keys[0].at(-1)]);
    const cached = isolated ? undefined : runtime.preprocessedData.get(id);
    if (cached) return cached;
    const sources = { setup: this.findSetup(), data: () => this.getData(settings.$preprocess) };
    const kept = await keepData(runtime, { batch: { ...callee, id, settings, n, keys, heartbeat }, sources });
    runtime.preprocessedData.set(id, kept);
    return kept;
  }
}
