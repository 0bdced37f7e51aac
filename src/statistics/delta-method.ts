import { alignInfluence } from "./bootstrap.js";
import type { Interval } from "./bounded.js";
import {
  addTailMargins,
  type Estimate,
  estimateFromInfluence,
  type Margins,
  NO_INTERVAL,
  RELATIVE_ROUNDING_ERROR,
} from "./estimate.js";
import { addTruthErrors, removeTruthErrors, sumTruthErrors } from "./independent-error.js";
import { addSelectionError } from "./selection.js";
import { chooseScale, computeDotProduct } from "./vector.js";

// Functions of estimates. Their errors follow by the delta method, from each replication's influence value.

/** Applies an increasing function, whose derivative at the estimate is given, to the estimate and to its limits. */
export function transformEstimate(
  estimate: Estimate,
  transform: (value: number) => number,
  derivative: number,
): Estimate {
  const value = transform(estimate.value);
  return {
    ...estimate,
    value,
    se: derivative * estimate.se,
    selectionSe: estimate.selectionSe && derivative * estimate.selectionSe,
    truthError: estimate.truthError && {
      errors: sumTruthErrors([estimate], [derivative]),
      conditional: transformEstimate(estimate.truthError.conditional, transform, derivative),
    },
    roundingError: derivative * estimate.roundingError + RELATIVE_ROUNDING_ERROR * Math.abs(value),
    getInterval(alpha) {
      const [lower, upper] = estimate.getInterval(alpha);
      return [transform(lower), transform(upper)];
    },
    getTailMargins(alpha) {
      const [below, above] = estimate.getTailMargins?.(alpha) ?? [0, 0];
      if (below === 0 && above === 0) return [0, 0];
      const [lower, upper] = estimate.getInterval(alpha);
      // A difference is NaN if both of its limits are outside the domain of `transform`.
      return [transform(lower + below) - transform(lower) || 0, transform(upper) - transform(upper - above) || 0];
    },
    getInfluence: () => estimate.getInfluence().map((item) => derivative * item),
    getJackknifeInfluence: undefined,
  };
}

export function takeLogarithm(estimate: Estimate): Estimate {
  return transformEstimate(estimate, (value) => Math.log(Math.max(0, value)), 1 / estimate.value);
}

function sumInfluence(inputs: readonly Estimate[], gradient: readonly number[]): Float64Array {
  const influences = inputs.map((input) => input.getInfluence());
  const sums = new Float64Array(influences.reduce((maxLength, { length }) => Math.max(maxLength, length), 0));
  for (const [i, influence] of influences.entries())
    for (let j = 0; j < influence.length; j++) sums[j] += gradient[i] * influence[j];
  return sums;
}

/**
 * The correlation matrix of the terms gradient × input, with negative entries replaced by 0. Ranks and rare events
 * estimate a negative correlation too poorly for it to narrow an interval.
 */
function computeNonnegativeCorrelations(inputs: readonly Estimate[], gradient: readonly number[]): number[][] {
  const unitVectors = inputs.map((input, i) =>
    input.getInfluence().map((item) => (Math.sign(gradient[i]) * item) / input.se || 0),
  );
  return unitVectors.map((first, i) =>
    unitVectors.map((second, k) => (i === k ? 1 : Math.max(0, computeDotProduct(first, second)))),
  );
}

/** The margins of a weighted sum, from the intervals of its inputs, by the method of variance estimates recovery (MOVER). */
function computeMoverMargins(inputs: readonly Estimate[], gradient: readonly number[], alpha: number): Margins {
  const offsets = inputs.map((input, i) =>
    input.getInterval(alpha).map((limit) => (gradient[i] === 0 ? 0 : gradient[i] * (limit - input.value))),
  );
  const correlations = computeNonnegativeCorrelations(inputs, gradient);
  const addMargins = (margins: number[]): number => {
    const largest = Math.max(...margins);
    if (!Number.isFinite(largest)) return largest;
    const scale = chooseScale(largest);
    let squareSum = 0;
    for (const [i, first] of margins.entries())
      for (const [k, second] of margins.entries()) squareSum += correlations[i][k] * (first / scale) * (second / scale);
    return scale * Math.sqrt(squareSum);
  };
  return [
    addMargins(offsets.map((pair) => -Math.min(0, ...pair))),
    addMargins(offsets.map((pair) => Math.max(0, ...pair))),
  ];
}

/** The margins of a weighted sum of discrete or biased terms, by Bonferroni's inequality. */
function computeBonferroniMargins(inputs: readonly Estimate[], gradient: readonly number[], alpha: number): Margins {
  let [below, above] = [0, 0];
  for (const [i, input] of inputs.entries()) {
    if (gradient[i] === 0) continue;
    const offsets = input.getInterval(alpha / inputs.length).map((limit) => gradient[i] * (limit - input.value));
    below -= Math.min(0, ...offsets);
    above += Math.max(0, ...offsets);
  }
  return [below, above];
}

/**
 * The tail margins of a weighted sum with standard error `se`: those of its terms, added in quadrature. If the terms' errors
 * cancel, as in a paired difference, their tail margins are reduced in the same proportion.
 */
function combineTailMargins(
  inputs: readonly Estimate[],
  gradient: readonly number[],
  se: number,
  alpha: number,
): Margins {
  let [below, above] = [0, 0];
  for (const [i, input] of inputs.entries()) {
    if (!input.getTailMargins || gradient[i] === 0) continue;
    const weight = Math.min(Math.abs(gradient[i]), se / input.se);
    const margins = input.getTailMargins(alpha);
    const [termBelow, termAbove] = gradient[i] > 0 ? margins : margins.toReversed();
    below = Math.hypot(below, weight * termBelow);
    above = Math.hypot(above, weight * termAbove);
  }
  return [below, above];
}

/** A smooth function of `inputs`, given its value and its gradient. It inherits their `intervalWarning` and `unreliable`. */
export function applyDeltaMethod(value: number, inputs: readonly Estimate[], gradient: readonly number[]): Estimate {
  if (inputs.some((input) => input.truthError))
    return addTruthErrors(
      applyDeltaMethod(value, inputs.map(removeTruthErrors), gradient),
      sumTruthErrors(inputs, gradient),
    );
  const resampled = inputs.some((input) => input.resampled);
  if (resampled && !inputs.every((input) => input.resampled))
    return applyDeltaMethod(value, alignInfluence(inputs), gradient);
  const intervalWarning = inputs.find((input) => input.intervalWarning)?.intervalWarning;
  const unreliable = inputs.some((input) => input.unreliable);
  const roundingError = inputs.reduce((sum, input, i) => sum + Math.abs(gradient[i]) * input.roundingError, 0);
  const linearized = estimateFromInfluence({
    value,
    used: inputs.reduce((min, input) => Math.min(min, input.used), Infinity),
    roundingError,
    intervalWarning,
    unreliable,
    resampled,
    getInfluence: () => sumInfluence(inputs, gradient),
  });
  const selectionSe = inputs.reduce((sum, input, i) => Math.hypot(sum, gradient[i] * (input.selectionSe ?? 0)), 0);
  const estimate = addSelectionError(
    addTailMargins(linearized, (alpha) => combineTailMargins(inputs, gradient, linearized.se, alpha)),
    selectionSe,
  );
  if (!inputs.some((input) => input.distributionFree)) return estimate;
  const discrete = inputs.some((input) => input.discrete);
  const biased = inputs.some((input) => input.biased);
  const computeMargins = discrete || biased ? computeBonferroniMargins : computeMoverMargins;
  const se = discrete && inputs.some((input) => Number.isNaN(input.se)) ? Number.NaN : estimate.se;
  const getInterval = (alpha: number): Interval => {
    if (Number.isNaN(value)) return NO_INTERVAL;
    const [below, above] = computeMargins(inputs, gradient, alpha);
    return [value - below - roundingError, value + above + roundingError];
  };
  return { ...estimate, se, discrete, biased, distributionFree: true, intervalWarning, unreliable, getInterval };
}
