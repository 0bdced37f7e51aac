import { getSupport, isWithinUnitInterval, MAX_LISTED_ATOMS } from "../../data/support.js";
import type { Truth } from "../../data/types.js";
import { computeMinDrawCount, getLimitProbabilities } from "../../posterior/draws/credible-limits.js";
import { MAX_CACHE_BYTES } from "../../posterior/evidence/evidence.js";
import { MAX_POINTS } from "../../posterior/groups.js";
import { MAX_TILTED_POINTS } from "../../posterior/small-mass/log-mass.js";
import { validateFixedPoint } from "../fixed-point.js";
import type { Inspection, RequestedMeasures } from "../method.js";
import { RADIUS_PROBABILITY } from "./draw-measures.js";
import type { PosteriorMeasureSettings } from "./measures.js";

function validateBinaryModel(truth: Truth): string[] {
  const errors: string[] = [];
  if (!truth.binary || truth.d !== 1) errors.push("needs binary data in one dimension, such as model: binary");
  else if (!isWithinUnitInterval(truth.covariates))
    errors.push("needs covariates within [0, 1], the domain of its prior");
  const { hasAtoms, atoms } = getSupport(truth.covariates);
  if (hasAtoms && !atoms)
    errors.push(`needs covariates that are continuous, or discrete with at most ${MAX_LISTED_ATOMS} values`);
  return errors;
}

/** An error for each requirement of the step-function priors that the data model or n violates. */
export function validateBinaryData(n: number, truth: Truth): string[] {
  // A generator's data are validated in each replication.
  const errors = truth.isUnknown ? [] : validateBinaryModel(truth);
  if (n > MAX_POINTS) errors.push(`n must be at most ${MAX_POINTS}, but is ${n}`);
  return errors;
}

/** An error for each requested credible limit whose rank would be outside the `draws` draws. */
function validateDrawCount(draws: number, requested: RequestedMeasures<PosteriorMeasureSettings>): string[] {
  const errors: string[] = [];
  const requireDraws = (subject: string, limitProbability: number): void => {
    const minDrawCount = computeMinDrawCount(limitProbability);
    if (draws < minDrawCount) errors.push(`draws must be at least ${minDrawCount} for ${subject}, but is ${draws}`);
  };
  for (const { measure, settings } of requested) {
    const { credibility, probability } = settings;
    if (measure === "l1_radius_95") requireDraws(measure, RADIUS_PROBABILITY);
    if (probability !== undefined) requireDraws(`${measure} at probability ${probability}`, probability);
    if (credibility !== undefined)
      requireDraws(`${measure} at credibility ${credibility}`, getLimitProbabilities(credibility)[0]);
  }
  return errors;
}

/** An error for each requested measure that has too few draws, or an invalid `at`. */
export function validatePosteriorMeasures(
  draws: number,
  truth: Truth,
  requested: RequestedMeasures<PosteriorMeasureSettings>,
): string[] {
  const pointErrors = requested.flatMap(({ settings }) => validateFixedPoint(truth, settings.at) ?? []);
  return [...validateDrawCount(draws, requested), ...pointErrors];
}

/** The memory of the filter and of the two caches of an Evidence. */
export function estimateEvidenceBytes(n: number): number {
  return 350 * n + Math.min(2 * MAX_CACHE_BYTES, 1000 * n);
}

/** Validates a cell of an exact method. `posteriorBytes` is its memory without importance sampling. */
export function inspectExactMethod(
  draws: number,
  n: number,
  truth: Truth,
  requested: RequestedMeasures<PosteriorMeasureSettings>,
  posteriorBytes: number,
): Inspection {
  const errors = [...validateBinaryData(n, truth), ...validatePosteriorMeasures(draws, truth, requested)];
  const tilted = requested.find(({ measure }) => measure === "log_l1_mass" || measure === "l1_mass_rate");
  if (tilted && n > MAX_TILTED_POINTS)
    errors.push(`n must be at most ${MAX_TILTED_POINTS} for ${tilted.measure}, but is ${n}`);
  return { errors, bytes: posteriorBytes + (tilted ? Math.min(5e8, 5000 * n) : 0) };
}
