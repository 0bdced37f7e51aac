// A setting may be a function that each replication draws at random. In the plan, one example draw represents it.
import type { Json } from "../util/canonical.js";
import type { SpecFunction } from "./settings.js";
import type { Streams } from "./types.js";

function isArrayOrPlainObject(value: unknown): value is object {
  return Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype);
}

/** Returns true if `settings` contains a drawn function, at any depth. */
export function containsRandomFunction(settings: unknown): boolean {
  if (typeof settings === "function") return "draw" in settings;
  return isArrayOrPlainObject(settings) && Object.values(settings).some(containsRandomFunction);
}

/** Returns the settings of one replication. Each drawn function uses a stream keyed by its path in `settings`. */
export function drawSettings<Value>(settings: Value, random: Streams): Value {
  if (!containsRandomFunction(settings)) return settings;
  if (typeof settings === "function") return (settings as Partial<SpecFunction>).draw?.(random) as Value;
  const drawChild = (child: unknown, name: Json): unknown => drawSettings(child, (...key) => random(name, ...key));
  if (Array.isArray(settings)) return settings.map(drawChild) as Value;
  const entries = Object.entries(settings as object).map(([name, child]) => [name, drawChild(child, name)]);
  return Object.fromEntries(entries) as Value;
}
