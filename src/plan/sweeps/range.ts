import { z } from "zod";
import { LIMITS } from "../../spec/limits.js";
import { roundToPrecision } from "../../spec/number-formula.js";
import { InputError } from "../../util/errors.js";

export const rangeSchema = z.strictObject({
  from: z.number(),
  to: z.number(),
  points: z.int().min(1).max(LIMITS.cells).optional(),
  by: z.number().positive().optional(),
  scale: z.enum(["linear", "log"]).default("linear"),
});

export type Range = z.output<typeof rangeSchema>;

/** A value smaller than this fraction of the step is the rounding error of an exact 0. */
const ZERO_TOLERANCE = 1e-13;

/** Returns the values of a range, in order from `from` towards `to`. */
export function expandRange(range: Range): number[] {
  validateRange(range);
  const { from, to, by, scale } = range;
  const length = countValues(range);
  const stepCount = Math.max(1, length - 1);
  if (scale === "log")
    return Array.from({ length }, (_, i) => roundToPrecision(from * Math.exp((i * Math.log(to / from)) / stepCount)));
  const step = by === undefined ? (to - from) / stepCount : by * Math.sign(to - from);
  return Array.from({ length }, (_, i) => {
    const value = from + i * step;
    return Math.abs(value) < ZERO_TOLERANCE * Math.abs(step) ? 0 : roundToPrecision(value);
  });
}

function validateRange({ from, to, points, by, scale }: Range): void {
  if ((points === undefined) === (by === undefined)) throw new InputError("a range needs either points or by");
  if (scale !== "log") return;
  if (!(from > 0 && to > 0))
    throw new InputError(`a range on a log scale needs from and to above 0, but they are ${from} and ${to}`);
  if (by !== undefined) throw new InputError("a range on a log scale needs points, not by");
}

function countValues({ from, to, points, by }: Range): number {
  const valueCount = points ?? Math.floor(roundToPrecision(Math.abs(to - from) / (by as number))) + 1;
  if (valueCount > LIMITS.cells)
    throw new InputError(`the range has ${valueCount} values, past the limit of ${LIMITS.cells} cells`);
  return valueCount;
}
