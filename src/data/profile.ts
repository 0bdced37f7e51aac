import { entropy } from "../numerics/special.js";
import { type InterpolationTable, tabulateFunction } from "../numerics/tabulate.js";
import { getSupport } from "./support.js";
import type { Truth } from "./types.js";

const profileCache = new WeakMap<Truth, InterpolationTable>();
const entropyCache = new WeakMap<Truth, number>();

/**
 * Returns the profile of a true function of one variable: t ↦ f₀(quantile(t)), tabulated within 1e-6. An integral of the
 * profile over [0, 1] is an expectation over X.
 */
export function getProfile(truth: Truth): InterpolationTable {
  return profileCache.getOrInsertComputed(truth, () => {
    const { covariates, jumps = [] } = truth;
    const stepMidpoints = Array.from(jumps, (jump, i) => covariates.cdf((jump + (jumps[i + 1] ?? 1)) / 2));
    return tabulateFunction((t) => truth.mean([covariates.quantile(t)]), 1e-6, undefined, stepMidpoints);
  });
}

/** Returns H(f₀) of CL (24), by Simpson's rule on the profile's cells, or by a sum if X is discrete. */
export function getTruthEntropy(truth: Truth): number {
  return entropyCache.getOrInsertComputed(truth, () => {
    const { atoms } = getSupport(truth.covariates);
    if (atoms) return atoms.reduce((sum, { value, mass }) => sum + mass * entropy(truth.mean([value])), 0);
    const { x, y } = getProfile(truth);
    let total = 0;
    for (let i = 1; i < x.length; i++) {
      const middleValue = truth.mean([truth.covariates.quantile((x[i - 1] + x[i]) / 2)]);
      total += ((x[i] - x[i - 1]) * (entropy(y[i - 1]) + 4 * entropy(middleValue) + entropy(y[i]))) / 6;
    }
    return total;
  });
}
