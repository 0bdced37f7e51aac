import { getErrorMessage } from "../../util/errors.js";
import type { CallBatch } from "../call-batch.js";
import { createSuccess, labelResult, mapResult, mapSuccesses } from "../call-results.js";
import type { PortableValue } from "../portable-value.js";
import type { BatchResult, CallResult, LanguageRunner, RunnerEnvironment } from "../runner.js";
import { getFunctionLabel } from "../user-code.js";
import { type ArgumentSource, callStages, type StageRequest, type Supply } from "./call-stage.js";

/** Computes a stage's results again, in another runner. */
type Repeat = (runner: LanguageRunner) => Promise<CallResult<unknown>[]>;

/** Says whose result could not be converted. */
export function explainExportFailure<Value>(label: string, result: CallResult<Value>): CallResult<Value> {
  if ("value" in result) return createSuccess(result.value);
  const message = `what ${label} returned cannot pass to another language: ${getErrorMessage(result.error)}`;
  return { warnings: [], error: new Error(message) };
}

export function repeatRequest({ batch, sources }: StageRequest): StageRequest {
  return { batch: { ...batch, isRepeat: true }, sources };
}

/** The results of one batch of calls, kept in the runner that made them until the next replications are generated. */
export class KeptValues implements ArgumentSource {
  readonly id: string;
  readonly attachedPackages: readonly string[];
  readonly results: CallResult<unknown>[];
  private readonly label: string;
  private readonly copies = new Map<LanguageRunner, Promise<CallResult<unknown>[]>>();
  private portable?: Promise<CallResult<PortableValue>[]>;

  constructor(
    batch: CallBatch,
    private readonly runner: LanguageRunner,
    { results, attachedPackages }: BatchResult<unknown>,
    private readonly repeat: Repeat,
    private readonly isDataSet: boolean,
  ) {
    this.id = batch.id;
    this.label = getFunctionLabel(batch.function);
    this.attachedPackages = attachedPackages;
    this.results = results.map((result) => labelResult(this.label, result));
  }

  async supply(runner: LanguageRunner): Promise<Supply> {
    if (runner.language !== this.runner.language) return { kind: "values", results: await this.getPortable() };
    if (runner === this.runner) return { kind: "natives", results: this.results };
    return { kind: "natives", results: await this.copies.getOrInsertComputed(runner, () => this.copyTo(runner)) };
  }

  getPortable(): Promise<CallResult<PortableValue>[]> {
    this.portable ??= mapSuccesses(this.results, async (natives) => {
      const exported = await this.runner.exportPortable({ kind: "natives", natives }, this.isDataSet);
      return exported.map((result) => explainExportFailure(this.label, result));
    });
    return this.portable;
  }

  private copyTo(runner: LanguageRunner): Promise<CallResult<unknown>[]> {
    return mapSuccesses(this.results, async (natives, indices) => {
      const adopted = await runner.adoptNatives(this.runner, natives);
      if (adopted) return adopted.map(createSuccess);
      const repeated = await this.repeat(runner);
      return indices.map((index) => labelResult(this.label, { ...repeated[index], warnings: [] }));
    });
  }
}

/** Calls a function that returns a data set. */
export async function keepData(environment: RunnerEnvironment, request: StageRequest): Promise<KeptValues> {
  const repeat: Repeat = async (runner) =>
    (await callStages(environment, [repeatRequest(request)], "kept", runner)).results;
  const called = await callStages(environment, [request], "kept");
  return new KeptValues(request.batch, environment.getRunner(request.batch), called, repeat, true);
}

/** Calls a generator that returns `{ data, truth }`. */
export async function keepDataAndTruth(
  environment: RunnerEnvironment,
  request: StageRequest,
): Promise<Record<"data" | "truth", KeptValues>> {
  const called = await callStages(environment, [request], "data-and-truth");
  const keepPart = (part: "data" | "truth"): KeptValues => {
    const selectPart = ({ results }: typeof called): CallResult<unknown>[] =>
      results.map((result) => mapResult(result, (pair) => pair[part]));
    const repeat: Repeat = async (runner) =>
      selectPart(await callStages(environment, [repeatRequest(request)], "data-and-truth", runner));
    const partResult = { ...called, results: selectPart(called) };
    return new KeptValues(request.batch, environment.getRunner(request.batch), partResult, repeat, part === "data");
  };
  return { data: keepPart("data"), truth: keepPart("truth") };
}
