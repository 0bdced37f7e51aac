import type { FunctionFamily, Streams } from "../data/model.js";
import { containsRandomFunction, drawSettings } from "../data/random-functions.js";
import type { SpecFunction } from "../data/settings.js";
import { compileFormula } from "../formula/formula.js";
import type { Settings } from "../model/settings.js";
import { createStreamFactory } from "../numerics/random.js";
import { toCanonicalJson } from "../util/canonical.js";
import { InputError } from "../util/errors.js";
import { isRecord } from "../util/is-record.js";
import { BoundedMap } from "../util/memo.js";

export type FunctionFamilies = ReadonlyMap<string, FunctionFamily>;

const functionCaches = new WeakMap<FunctionFamilies, BoundedMap<string, SpecFunction>>();

/** Returns a copy of `serialized` in which each `{ $code }` and `{ $function, settings }` is a callable function. */
export function deserializeSettings(serialized: unknown, families: FunctionFamilies): unknown {
  if (Array.isArray(serialized)) return serialized.map((item) => deserializeSettings(item, families));
  if (!isRecord(serialized)) return serialized;
  if ("$code" in serialized || "$function" in serialized) return deserializeFunction(serialized, families);
  return Object.fromEntries(
    Object.entries(serialized).map(([key, value]) => [key, deserializeSettings(value, families)]),
  );
}

function deserializeFunction(serialized: Settings, families: FunctionFamilies): SpecFunction {
  const cache = functionCaches.getOrInsertComputed(families, () => new BoundedMap(4096));
  const key = toCanonicalJson(serialized);
  return cache.getOrInsertComputed(key, () => {
    const family = families.get(serialized.$function as string);
    if (!family) return Object.assign(compileFormula(serialized.$code as string), { key });
    const settings = family.settings.parse(deserializeSettings(serialized.settings, families));
    return createFamilyFunction(family, settings, key);
  });
}

/** The function has a `draw` method if it is random: if `family.drawn` is set, or `settings` contains a random function. */
function createFamilyFunction(family: FunctionFamily, settings: Settings, key: string): SpecFunction {
  const rejectRandomCall = (): never => {
    throw new InputError(`${family.name} uses random, so it needs drawn: true`);
  };
  const createInstance = (streams: Streams, instanceKey: string): SpecFunction => {
    const evaluate = family.make(drawSettings(settings, streams), family.drawn ? streams() : rejectRandomCall);
    const identity = { key: instanceKey, jumps: evaluate.jumps };
    return Object.assign((point: ArrayLike<number>): number => evaluate(point), identity);
  };
  const fixedInstance = createInstance(createStreamFactory(["specimen"]), key);
  if (!family.drawn && !containsRandomFunction(settings)) return fixedInstance;
  const draw = (streams: Streams): SpecFunction => createInstance(streams, `${key} ${streams("key", 0)()}`);
  return Object.assign(fixedInstance, { draw });
}
