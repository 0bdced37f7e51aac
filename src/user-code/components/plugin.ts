import { z } from "zod";
import type { Component } from "../../data/generator.js";
import { type DataModel, defineModel, type FunctionFamily, type Sample, type TrueFunction } from "../../data/model.js";
import { mapSample } from "../../data/regression-source.js";
import type { Method, Replication } from "../../methods/method.js";
import type { Json } from "../../util/canonical.js";
import { InputError } from "../../util/errors.js";
import { CallContext, runInContext } from "../javascript/call-context.js";
import { copyDeeply } from "../javascript/copy.js";

// A plugin's definitions have the interface of the built-in ones. Here each is wrapped, so that it gets its own copy of
// whatever it could change, and runs with its own stream behind Math.random.

export type PluginDefinition = Method | DataModel | FunctionFamily;

/** A copy of some settings that shares nothing with them but functions. Most hold only plain values, which is far quicker. */
function copySettings<Settings extends object>(settings: Settings): Settings {
  for (const name in settings) if (typeof settings[name] === "object") return copyDeeply(settings);
  return Object.getPrototypeOf(settings) === Object.prototype ? { ...settings } : copyDeeply(settings);
}

const REQUIRED_KEYS: Record<string, string[]> = {
  method: ["start", "measures"],
  model: ["truth", "start"],
  function: ["make"],
};

/** Where the events of a plugin are gathered, and the study's seed. */
interface PluginEnvironment {
  events: Set<string>;
  seed: number;
}

/** What a plugin's module defines, wrapped. */
export function wrapDefinitions(module: Record<string, unknown>, environment: PluginEnvironment): PluginDefinition[] {
  const exported = [...new Set(Object.values(module).flat())] as (PluginDefinition | null | undefined)[];
  const definitions = exported.filter((item) => Object.hasOwn(REQUIRED_KEYS, item?.kind ?? "")) as PluginDefinition[];
  if (definitions.length === 0)
    throw new InputError("it exports nothing made by defineMethod, defineModel or defineFunction");
  return definitions.map((definition) => {
    const { kind, name } = definition;
    const missing = ["name", ...REQUIRED_KEYS[kind]].filter((key) => !(key in definition));
    if (missing.length > 0) throw new InputError(`its ${kind} lacks ${missing.join(" and ")}`);
    if (!(definition.settings instanceof z.ZodObject))
      throw new InputError(`the settings of "${name}" must be a z.object`);
    if (kind === "method") return wrapMethod(definition, environment);
    return kind === "model" ? wrapModel(definition, environment) : wrapFamily(definition, environment);
  });
}

/** For a step that belongs to no replication. */
function callOnce<Result>({ events, seed }: PluginEnvironment, step: string, work: () => Result): Result {
  return runInContext(new CallContext(() => [seed, step], events), work);
}

function wrapHooks(component: Component, environment: PluginEnvironment): Pick<Component, "setUp" | "tearDown"> {
  return {
    setUp: () => callOnce(environment, "set-up", () => component.setUp?.()),
    tearDown: () => callOnce(environment, "tear-down", () => component.tearDown?.()),
  };
}

function wrapFamily(family: FunctionFamily, environment: PluginEnvironment): FunctionFamily {
  return {
    ...family,
    make(settings, random) {
      const step = family.drawn ? `function ${random()}` : "function";
      const created = callOnce(environment, step, () => family.make(copySettings(settings), random));
      const wrapped: TrueFunction = (point) =>
        runInContext(new CallContext(() => [environment.seed, Array.from(point)], environment.events), () =>
          created(point),
        );
      return Object.assign(wrapped, { jumps: created.jumps });
    },
  };
}

function wrapModel(model: DataModel, environment: PluginEnvironment): DataModel {
  return defineModel({
    ...model,
    ...wrapHooks(model, environment),
    truth: (settings) => callOnce(environment, "truth", () => model.truth(copySettings(settings))),
    start({ settings, truth, random }) {
      const context = new CallContext(() => [random("Math.random")()], environment.events);
      const fill = runInContext(context, () => model.start({ settings: copySettings(settings), truth, random }));
      return (sample, from, to) => runInContext(context, () => fill(sample, from, to));
    },
  });
}

interface PluginFit {
  fit: unknown;
  key: Json[];
}

function copySamplesOnRead(replication: Replication): Replication {
  const sample = (n: number): Sample => {
    const shared = replication.sample(n);
    // One allocation for all the columns, since for a trivial method allocating is most of the work.
    const memory = new Float64Array((shared.columns.length + 1) * n);
    let used = 0;
    return mapSample(shared, (values) => {
      memory.set(values, used);
      used += n;
      return memory.subarray(used - n, used);
    });
  };
  return { ...replication, sample, columns: async (n) => copyDeeply(await replication.columns(n)) };
}

/** Every cell's fit starts the same stream afresh, and so does every measure, so no row depends on the others. */
function wrapMethod(method: Method, environment: PluginEnvironment): Method {
  const call = <Result>(key: Json[], step: string, work: () => Result): Result =>
    runInContext(new CallContext(() => [...key, "Math.random", step], environment.events), work);
  const { picture, inspect, outputs } = method;
  const wrapped: Method<z.ZodObject, z.ZodObject, PluginFit> = {
    ...method,
    ...wrapHooks(method, environment),
    fitBatch: undefined,
    start(replication) {
      const { key } = replication;
      const fitAt = call(key, "start", () => (method as Required<Method>).start(copySamplesOnRead(replication)));
      return (settings, n, requested) => {
        const fit = call(key, "fit", () => fitAt(copySettings(settings), n, requested));
        return fit instanceof Promise ? fit.then((settled) => ({ fit: settled, key })) : { fit, key };
      };
    },
    measures: Object.fromEntries(
      Object.entries(method.measures).map(([name, measure]) => [
        name,
        {
          ...measure,
          value: ({ fit, key }: PluginFit, settings: Record<string, unknown>) =>
            call(key, "measure", () => measure.value(fit, measure.by ? copySettings(settings) : settings)),
        },
      ]),
    ),
    outputs: outputs && (({ fit, key }) => call(key, "measure", () => outputs(fit))),
    picture: picture && (({ fit, key }) => call(key, "measure", () => picture(fit))),
    inspect: inspect && ((...cell) => callOnce(environment, "inspect", () => inspect(...cell))),
  };
  return wrapped as Method;
}
