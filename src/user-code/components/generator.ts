import { mapValues } from "es-toolkit";
import { z } from "zod";
import type { DataGenerator, ReplicationData } from "../../data/generator.js";
import { toCanonicalJson } from "../../util/canonical.js";
import { getErrorMessage } from "../../util/errors.js";
import type { Callee } from "../call-batch.js";
import { attemptAsync } from "../call-results.js";
import { type DataColumns, isTypedColumn } from "../columns.js";
import { decodeTypedColumn } from "../javascript/values.js";
import { getTableColumns, type PortableValue } from "../portable-value.js";
import type { Runtime } from "../runtime.js";
import { type ArgumentSource, createValueSource } from "../stages/call-stage.js";
import { type KeptValues, keepData, keepDataAndTruth } from "../stages/kept-values.js";
import { listStageFunctions, type StageSettings } from "../stages/stage-call.js";
import type { UserCode, UserFunction } from "../user-code.js";

/** An estimate, since a generator may return anything: ten columns. */
const BYTES_PER_OBSERVATION = 80;
/** The number of observations that is assumed in a study without n. */
const TYPICAL_SIZE = 1000;

/** The id under which the dependencies of a generator's calls are logged. */
export function getGeneratorCallId(name: string, settings: unknown, n: number): string {
  return toCanonicalJson([name, settings, n]);
}

export function getGeneratorCallee(code: UserCode, generator: UserFunction, settings: StageSettings): Callee {
  return { function: generator, related: listStageFunctions(code, [settings]) };
}

/** What a user's generator returned for one data setting, in all the replications that were generated together. */
export interface Generation {
  generator: UserFunction;
  settings: StageSettings;
  bySize: Map<number, { data: KeptValues; truth?: KeptValues }>;
}

/** One replication of a user's generator. */
export interface GeneratedData extends ReplicationData {
  generation: Generation;
  /** Its position among the generation's replications. */
  index: number;
}

export function isGeneratedData(data: ReplicationData): data is GeneratedData {
  return "generation" in data;
}

function getDataSets({ generation }: GeneratedData, n: number): KeptValues {
  return generation.bySize.get(n)?.data as KeptValues;
}

/** One replication's data at size n, in the form in which they pass between languages. */
export async function getPortableData(data: ReplicationData, n: number): Promise<PortableValue> {
  if (!isGeneratedData(data)) return { type: "table", columns: await data.columns(n) };
  const { [data.index]: result } = await getDataSets(data, n).getPortable();
  if ("error" in result) throw result.error;
  return result.value;
}

/** The data sets of size n of all the replications in hand, as a function's argument. */
export async function getDataSource(replications: ReplicationData[], n: number): Promise<ArgumentSource> {
  const [first] = replications;
  if (isGeneratedData(first)) return getDataSets(first, n);
  return createValueSource(await Promise.all(replications.map((one) => attemptAsync(() => getPortableData(one, n)))));
}

/** One replication's data at size n, as columns that keep their types. */
export async function getTypedColumns(data: ReplicationData, n: number): Promise<DataColumns> {
  const value = await getPortableData(data, n);
  try {
    return getTableColumns(value);
  } catch (error) {
    const { name } = (data as GeneratedData).generation.generator;
    throw new Error(`what ${name} returned cannot be read as columns: ${getErrorMessage(error)}`);
  }
}

function createReplicationData(generation: Generation, index: number): GeneratedData {
  const data: GeneratedData = {
    generation,
    index,
    getWarnings: (n) => getDataSets(data, n).results[index].warnings,
    columns: async (n) =>
      mapValues(await getTypedColumns(data, n), (one) =>
        isTypedColumn(one) ? (decodeTypedColumn(one) as string[]) : one,
      ),
  };
  return data;
}

/** Every n starts from the same stream, and so does every data setting, so comparisons across them are paired. */
export function createGenerator(generator: UserFunction, runtime: Runtime): DataGenerator {
  return {
    kind: "model",
    name: generator.name,
    description: `a function in ${generator.language}`,
    settings: z.looseObject({}),
    provides: ["columns"],
    open: (settings: StageSettings) => ({
      estimateBytes: (n) => BYTES_PER_OBSERVATION * (n || TYPICAL_SIZE),
      async generate(keys, sizes, heartbeat) {
        const { $setup, $generatesTruth } = settings;
        const callee = getGeneratorCallee(runtime.code, generator, settings);
        const generation: Generation = { generator, settings, bySize: new Map() };
        for (const n of sizes) {
          const request = {
            batch: { ...callee, id: getGeneratorCallId(generator.name, settings, n), settings, n, keys, heartbeat },
            sources: { setup: $setup && (() => runtime.sharedValues.get($setup, n)) },
          };
          const kept = $generatesTruth
            ? await keepDataAndTruth(runtime, request)
            : { data: await keepData(runtime, request) };
          generation.bySize.set(n, kept);
        }
        return keys.map((_, index) => createReplicationData(generation, index));
      },
    }),
  };
}
