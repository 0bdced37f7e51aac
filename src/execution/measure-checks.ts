import type { Measure, Method } from "../methods/method.js";
import type { Settings } from "../model/settings.js";

/** How far a value may pass its measure's bounds through rounding, as a fraction of their width. */
const BOUNDS_SLACK = 1e-6;

/** A measure's own settings. Reading one that it did not declare throws, since its rows would ignore a sweep of it. */
export function guardMeasureSettings(method: Method, measure: string, settings: Settings): Settings {
  const declared = method.measures[measure]?.by ?? [];
  const traps = {};
  for (const name of Object.keys(method.measureSettings?.shape ?? {})) {
    if (declared.includes(name)) continue;
    Object.defineProperty(traps, name, {
      get(): never {
        throw new Error(`${measure} reads ${name}, so it needs by: ["${name}"]`);
      },
    });
  }
  return Object.assign(Object.create(traps), settings);
}

/** Why what a measure returned is not a valid value of it. Undefined if it is valid. */
export function findInvalidValue(
  value: unknown,
  { proportion, bounds }: Measure<unknown, Settings>,
): string | undefined {
  if (value instanceof Promise) {
    value.catch(() => {});
    return "returned a promise, not a number. A fit may be async, but a measure may not";
  }
  if (typeof value !== "number") return `returned ${String(value).slice(0, 40)} (${typeof value}), not a number`;
  if (!Number.isFinite(value)) return `returned ${value}`;
  if (proportion && value !== 0 && value !== 1) return `returned ${value}, but a proportion must be 0 or 1`;
  if (!bounds) return undefined;
  const [min, max] = bounds;
  const slack = BOUNDS_SLACK * (Number.isFinite(max - min) ? max - min : 1);
  const isOutside = value < min - slack || value > max + slack;
  return isOutside ? `returned ${value}, outside its bounds [${min}, ${max}]` : undefined;
}
