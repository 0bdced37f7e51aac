import { type CallBatch, getReplicationNumber } from "../call-batch.js";
import { createSuccess, mapSuccesses } from "../call-results.js";
import type { PortableValue } from "../portable-value.js";
import { receivesInput } from "../roles.js";
import {
  type BatchResult,
  type CallResult,
  type Input,
  type LanguageRunner,
  NO_WARNINGS,
  type ResultForm,
  type ResultForms,
  type RunnerEnvironment,
  type Step,
} from "../runner.js";

// The one way in which a user's plain function is called, whatever its stage and its language.

/** An argument's value or failure in each call, as one runner can read it. */
export type Supply =
  | { kind: "natives"; results: CallResult<unknown>[] }
  | { kind: "values"; results: CallResult<PortableValue>[] }
  | { kind: "shared"; result: CallResult<string> }
  | { kind: "previous" };

/** What an argument comes from: usually, the results of an earlier stage. */
export interface ArgumentSource {
  /** The id under which the dependencies of that stage are logged. */
  readonly id?: string;
  /** The R packages that the stage attached. They are known once `supply` has returned. */
  readonly attachedPackages?: readonly string[];
  supply(runner: LanguageRunner): Supply | Promise<Supply>;
}

/** A source is created only if the function receives that argument. */
export type ArgumentSources = Record<string, (() => ArgumentSource | Promise<ArgumentSource>) | undefined>;

export interface StageRequest {
  batch: CallBatch;
  sources: ArgumentSources;
}

export interface StageObserver {
  /** Called before each chain of calls, with its first request. It may throw to prevent them. */
  onStageCall?(request: StageRequest): void;
}

export const PREVIOUS_RESULT: ArgumentSource = { supply: () => ({ kind: "previous" }) };

export function createValueSource(results: CallResult<PortableValue>[]): ArgumentSource {
  return { supply: () => ({ kind: "values", results }) };
}

function getResult(supply: Supply, index: number): CallResult<unknown> | undefined {
  if (supply.kind === "previous") return undefined;
  return supply.kind === "shared" ? supply.result : supply.results[index];
}

/** The input of the calls at `indices`, in which the supply has succeeded. */
export function selectInput(supply: Supply, indices: number[]): Input {
  const getValue = (index: number): unknown => (getResult(supply, index) as { value: unknown }).value;
  if (supply.kind === "natives") return { kind: "natives", natives: indices.map(getValue) };
  if (supply.kind === "values") return { kind: "values", values: indices.map(getValue) as PortableValue[] };
  return supply.kind === "shared" ? { kind: "shared", key: getValue(0) as string } : supply;
}

/** A call fails with the first of its arguments that has failed, and has the warnings of them all. */
function combineResults(supplies: Supply[], index: number): CallResult<undefined> {
  let warnings = NO_WARNINGS;
  for (const supply of supplies) {
    const result = getResult(supply, index);
    if (result && result.warnings.length > 0) warnings = [...warnings, ...result.warnings];
    if (result && "error" in result) return { warnings, error: result.error };
  }
  return { warnings, value: undefined };
}

/** Every argument that plim could supply to the call. */
export function listCallSources({ batch, sources }: StageRequest): ArgumentSources {
  const createReplications = (): ArgumentSource =>
    createValueSource(batch.keys.map((key) => createSuccess(getReplicationNumber(key))));
  return { ...sources, replication: createReplications };
}

/** A setting takes precedence over an argument that plim would supply. */
async function createSources(request: StageRequest): Promise<[name: string, source: ArgumentSource][]> {
  const { batch } = request;
  const created: [string, ArgumentSource][] = [];
  for (const [name, create] of Object.entries(listCallSources(request)))
    if (create && receivesInput(batch.function, name) && !(name in batch.settings))
      created.push([name, await create()]);
  return created;
}

/**
 * Calls a chain of functions of one language, in the runner of the first unless `runner` is given. The calls inherit
 * the dependencies, warnings and failures of their arguments.
 */
export async function callStages<Form extends ResultForm>(
  environment: RunnerEnvironment & StageObserver,
  requests: StageRequest[],
  form: Form,
  runner: LanguageRunner = environment.getRunner(requests[0].batch),
): Promise<BatchResult<ResultForms[Form]>> {
  const { dependencies } = environment;
  environment.onStageCall?.(requests[0]);
  await runner.start();
  const suppliesByStep: [string, Supply][][] = [];
  const inheritedPackages = new Set<string>();
  for (const request of requests) {
    const supplies: [string, Supply][] = [];
    for (const [name, source] of await createSources(request)) {
      supplies.push([name, await source.supply(runner)]);
      if (source.id) dependencies.add(request.batch.id, dependencies.get([source.id]));
      for (const name of source.attachedPackages ?? []) inheritedPackages.add(name);
    }
    suppliesByStep.push(supplies);
  }

  const allSupplies = suppliesByStep.flat().map(([, supply]) => supply);
  const readiness = requests[0].batch.keys.map((_, index) => combineResults(allSupplies, index));
  const attachedPackages = [...inheritedPackages];
  const results = await mapSuccesses(readiness, async (_, indices) => {
    const steps = requests.map(
      ({ batch }, position): Step => ({
        batch: { ...batch, keys: indices.map((index) => batch.keys[index]) },
        inputs: Object.fromEntries(suppliesByStep[position].map(([name, one]) => [name, selectInput(one, indices)])),
      }),
    );
    const called = await runner.call(steps, form, attachedPackages);
    attachedPackages.push(...called.attachedPackages.filter((name) => !inheritedPackages.has(name)));
    return called.results;
  });
  return { results, attachedPackages };
}
