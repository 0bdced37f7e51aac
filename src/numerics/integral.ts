import { AccuracyError } from "../util/errors.js";
import { memoize } from "../util/memo.js";
import { logSum } from "./special.js";

/** The sum stops where the log integrand is this far below its maximum. */
const LOG_CUTOFF = 38;
const MAX_REFINEMENT = 4096;

/**
 * Returns log ∫ exp(logIntegrand) over the real line. The integrand must be smooth, and increase from `start` towards
 * its mode. The trapezoid rule starts on multiples of `step`, and halves the spacing until two results agree within 1e-7.
 * The error is then about the square of that.
 */
export function computeLogIntegral(logIntegrand: (z: number) => number, start: number, step: number): number {
  const evaluate = memoize(logIntegrand);
  let mode = Math.round(start / step) * step;
  let previous = Number.NaN;
  for (let spacing = step; spacing > step / MAX_REFINEMENT; spacing /= 2) {
    mode = findLocalMaximum(evaluate, mode, spacing);
    let maxValue = evaluate(mode);
    if (maxValue === -Infinity) return maxValue;
    const values = [maxValue];
    for (const increment of [-spacing, spacing]) {
      for (let z = mode + increment; evaluate(z) > maxValue - LOG_CUTOFF; z += increment) {
        values.push(evaluate(z));
        maxValue = Math.max(maxValue, evaluate(z));
      }
    }
    const logIntegral = logSum(values) + Math.log(spacing);
    if (Math.abs(logIntegral - previous) < 1e-7 + 1e-14 * Math.abs(logIntegral)) return logIntegral;
    previous = logIntegral;
  }
  throw new AccuracyError(`an integral over the prior did not converge at a step of ${step} / ${MAX_REFINEMENT}`);
}

/** Searches the lattice `start` + i · `spacing`. The stride doubles after each improvement, and otherwise halves. */
function findLocalMaximum(evaluate: (z: number) => number, start: number, spacing: number): number {
  let z = start;
  let stride = spacing;
  while (stride >= spacing) {
    const candidate = evaluate(z + stride) > evaluate(z - stride) ? z + stride : z - stride;
    if (evaluate(candidate) > evaluate(z)) {
      z = candidate;
      stride *= 2;
    } else {
      stride /= 2;
    }
  }
  return z;
}
