import { normalQuantile } from "../numerics/special.js";
import type { Interval } from "./bounded.js";
import type { Estimate, TruthErrors } from "./estimate.js";

// Errors that are independent of the replications, so that no influence value includes them.

/** Adds a normal error with standard deviation `sd` to the standard error and to each margin, in quadrature. */
export function addIndependentError(
  estimate: Estimate,
  sd: number,
  [min, max]: Interval = [-Infinity, Infinity],
): Estimate {
  const { value } = estimate;
  return {
    ...estimate,
    se: Math.hypot(estimate.se, sd),
    getInterval(alpha) {
      const margin = sd * normalQuantile(alpha / 2);
      const [below, above] = estimate.getInterval(alpha).map((limit) => Math.hypot(limit - value, margin));
      return [Math.max(min, value - below), Math.min(max, value + above)];
    },
  };
}

/** The standard error that the truths' errors add up to. */
export function computeTruthSe(errors: TruthErrors): number {
  return errors.values().reduce((total, error) => Math.hypot(total, error), 0);
}

/** `conditional` is the estimate with the truths taken as exact. */
export function addTruthErrors(conditional: Estimate, errors: TruthErrors, bounds?: Interval): Estimate {
  const sd = computeTruthSe(errors);
  if (!(sd > 0)) return conditional;
  return { ...addIndependentError(conditional, sd, bounds), truthError: { errors, conditional } };
}

/** The estimate with the truths taken as exact. */
export function removeTruthErrors(estimate: Estimate): Estimate {
  return estimate.truthError ? { ...estimate.truthError.conditional, used: estimate.used } : estimate;
}

/** The truths' errors in the sum of `weights` × `estimates`. Those of one truth add with their signs, and so may cancel. */
export function sumTruthErrors(
  estimates: readonly { truthError?: { errors: TruthErrors } }[],
  weights: readonly number[],
): TruthErrors {
  const sums = new Map<string, number>();
  for (const [i, { truthError }] of estimates.entries())
    for (const [key, error] of truthError?.errors ?? []) sums.set(key, (sums.get(key) ?? 0) + weights[i] * error);
  return sums;
}
