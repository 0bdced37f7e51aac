import { ALPHA, type Estimate } from "./estimate.js";
import { computeInfluenceMoments } from "./skewness.js";

// When a standard error may end a sequential run. docs/accuracy.md gives the measured ratios to the true spread.

/** A run may stop once the skewness of its estimate is at most this, or once it has this many replications. */
const MAX_SKEWNESS = 0.05;
const MIN_SKEWED_SAMPLE_SIZE = 300;

/** A standard error of 0 may belong to a rare event that has not occurred yet, so it meets a target only for a rank. */
export function meetsTargetError(estimate: Estimate, targetSe: number): boolean {
  const { se, intervalWarning, unreliable } = estimate;
  if (estimate.discrete && se === 0) {
    const [lower, upper] = estimate.getInterval(ALPHA);
    return upper - lower <= 2 * targetSe;
  }
  return se > 0 && se <= targetSe && !intervalWarning && !unreliable;
}

/**
 * The mean and the standard error of skewed values are correlated. A run that stops at its first small standard error
 * therefore favours samples without tail values, whose means vary more than that error states.
 */
export function isSafeToStop({ getInfluence, used, se, discrete, resampled }: Estimate): boolean {
  if (used >= MIN_SKEWED_SAMPLE_SIZE || (discrete && se === 0)) return true;
  // The resamples are too few to show so small a skewness.
  return !resampled && Math.abs(computeInfluenceMoments(getInfluence(), used).skewness) <= MAX_SKEWNESS;
}
