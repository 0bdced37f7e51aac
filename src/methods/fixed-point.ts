// The setting `at`, which names the point of the measures that compare a fit with the true function at one point.
import { z } from "zod";
import { attachRole } from "../data/settings.js";
import { getSupport } from "../data/support.js";
import type { Truth } from "../data/types.js";

export const fixedPointSetting = attachRole(
  z.union([z.number(), z.array(z.number())]).default(0.3),
  { kind: "point" },
  "the fixed point of the point measures; a single number is used for every coordinate",
);
export type FixedPoint = z.output<typeof fixedPointSetting>;

export function getCoordinates(point: FixedPoint, d: number): number[] {
  return typeof point === "number" ? new Array(d).fill(point) : point;
}

/** Returns an error message if `at` is not a point in the range of the covariates. */
export function validateFixedPoint({ d, covariates }: Truth, at: FixedPoint | undefined): string | undefined {
  if (at === undefined) return undefined;
  const formatted = Array.isArray(at) ? `[${at.join(", ")}]` : at;
  if (Array.isArray(at) && at.length !== d) return `\`at\` must have d = ${d} coordinate(s), but is ${formatted}`;
  const { lower, upper } = getSupport(covariates);
  if ([at].flat().some((coordinate) => coordinate < lower || coordinate > upper))
    return `\`at\` must be within the covariates' range, ${lower} to ${upper}, but is ${formatted}`;
  return undefined;
}
