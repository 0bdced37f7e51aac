import type { ReplicationData } from "../../data/generator.js";
import { attempt, createSuccess, labelResult, mapResult, prependWarnings } from "../call-results.js";
import { isGeneratedData } from "../components/generator.js";
import { createIndexedOutputs } from "../indexed-outputs.js";
import { getIndex, type IndexDefinition } from "../output-index.js";
import type { Outputs } from "../outputs.js";
import { isPortableRecord } from "../portable-shapes.js";
import type { PortableValue } from "../portable-value.js";
import type { CallResult } from "../runner.js";
import type { Runtime } from "../runtime.js";
import { type ArgumentSource, createValueSource } from "./call-stage.js";
import type { KeptValues } from "./kept-values.js";
import type { SharedValue } from "./shared-value.js";
import { isStageCall, type StageCall, type StageSettings, type TruthReference } from "./stage-call.js";

// The truth as an argument of a method or of `score`, and as the numbers that performance measures read.

/** The replications of one cell that are in hand. */
export interface CellData {
  replications: ReplicationData[];
  n: number;
}

type ExportedTruth = Awaited<ReturnType<SharedValue["exportPortable"]>>;

/** The truths of functions that are numbers. Any other may be large, so only the fact is remembered. */
const numericTruths = new WeakMap<SharedValue, ExportedTruth | undefined>();
/** For each thread, the ids of the generators' calls whose truth is not numbers, so that it is not converted again. */
const nonNumericIds = new WeakMap<Runtime, Set<string>>();

/** False for a value such as a test set. */
function mayBeNumericTruth(value: PortableValue): boolean {
  if (typeof value !== "object" || value === null || !("type" in value)) return true;
  if (value.type === "table") return "truth" in value.columns;
  // R's `%*%` and `crossprod` return a scalar as a 1 × 1 matrix.
  if (value.type === "matrix") return value.values.length === 1;
  return value.type !== "record" || Object.values(value.entries).every(mayBeNumericTruth);
}

async function findNumericTruth(shared: SharedValue): Promise<ExportedTruth | undefined> {
  if (numericTruths.has(shared)) return numericTruths.get(shared);
  const exported = await shared.exportPortable();
  const isLarge = "value" in exported && "value" in exported.value && !mayBeNumericTruth(exported.value.value);
  return numericTruths.getOrInsert(shared, isLarge ? undefined : exported);
}

function getGeneratedTruth({ replications: [first], n }: CellData): KeptValues {
  return (isGeneratedData(first) && first.generation.bySize.get(n)?.truth) as KeptValues;
}

/** The element `truth` of a result of the form `{ truth, se }`. R's `c()` may have added a suffix to each name. */
function unwrapTruth(value: PortableValue): PortableValue | undefined {
  if (!isPortableRecord(value)) return undefined;
  const names = Object.keys(value.entries).sort();
  const baseNames = names.map((name) => name.split(".")[0]);
  return baseNames.join() === "se,truth" ? value.entries[names[1]] : undefined;
}

async function createFunctionSource(
  runtime: Runtime,
  call: StageCall,
  { replications, n }: CellData,
): Promise<ArgumentSource> {
  const shared = runtime.sharedValues.get(call, n);
  const exported = await findNumericTruth(shared);
  const truth =
    exported && "value" in exported && "value" in exported.value ? unwrapTruth(exported.value.value) : undefined;
  if (!exported || truth === undefined) return shared;
  return {
    ...createValueSource(replications.map(() => ({ warnings: exported.warnings, value: truth }))),
    id: shared.id,
  };
}

export async function createTruthSource(
  runtime: Runtime,
  reference: TruthReference,
  data: CellData,
): Promise<ArgumentSource> {
  if (reference === "generated") return getGeneratedTruth(data);
  if (isStageCall(reference)) return createFunctionSource(runtime, reference, data);
  const { value } = reference;
  const truth: PortableValue = typeof value === "number" ? value : { type: "record", entries: value, isVector: true };
  return createValueSource(data.replications.map(() => createSuccess(truth)));
}

/** A bare vector, such as the true coefficients, may have an index's length by chance. It has no outputs. */
function toGeneratedOutputs(truth: CallResult<PortableValue>, index: IndexDefinition): Outputs {
  if ("error" in truth || !mayBeNumericTruth(truth.value)) return {};
  const { value } = truth;
  if (typeof value === "object" && value !== null && !("type" in value) && value.length > 1) return {};
  const outputs = attempt(() => createIndexedOutputs(value, index, "truth"));
  return "value" in outputs ? outputs.value : {};
}

async function computeGeneratedOutputs(
  runtime: Runtime,
  truths: KeptValues,
  index: IndexDefinition,
): Promise<CallResult<Outputs>[]> {
  const skippedIds = nonNumericIds.getOrInsertComputed(runtime, () => new Set());
  if (skippedIds.has(truths.id)) return truths.results.map((result) => mapResult(result, () => ({})));
  const portable = await truths.getPortable();
  if (portable.every((truth) => "value" in truth && !mayBeNumericTruth(truth.value))) skippedIds.add(truths.id);
  return truths.results.map((result, position) =>
    mapResult(result, () => toGeneratedOutputs(portable[position], index)),
  );
}

async function computeFunctionOutputs(shared: SharedValue, index: IndexDefinition): Promise<CallResult<Outputs>> {
  const exported = (await findNumericTruth(shared)) ?? (await shared.exportPortable());
  if ("error" in exported) return exported;
  if ("error" in exported.value) return prependWarnings(exported.value, exported.warnings);
  const outputs = mapResult(exported.value, (value) => createIndexedOutputs(value, index, "truth"));
  return prependWarnings(labelResult(shared.label, outputs), exported.warnings);
}

/** The outputs of a truth's series in each replication. What they used is logged under `seriesId`. */
export async function computeTruthOutputs(
  runtime: Runtime,
  seriesId: string,
  settings: StageSettings,
  data: CellData,
): Promise<CallResult<Outputs>[]> {
  const { dependencies, sharedValues } = runtime;
  const { $truth } = settings;
  if (!isStageCall($truth)) {
    const truths = getGeneratedTruth(data);
    dependencies.add(seriesId, dependencies.get([truths.id]));
    return computeGeneratedOutputs(runtime, truths, getIndex(settings));
  }
  const shared = sharedValues.get($truth, data.n);
  const outputs = await computeFunctionOutputs(shared, getIndex(settings));
  dependencies.add(seriesId, dependencies.get([shared.id]));
  return data.replications.map(() => outputs);
}
