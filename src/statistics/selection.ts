import { normalCdf } from "../numerics/special.js";
import type { Interval } from "./bounded.js";
import type { Estimate } from "./estimate.js";
import { addIndependentError, addTruthErrors, removeTruthErrors } from "./independent-error.js";
import { chooseScale, computeDotProduct, findMaxMagnitude } from "./vector.js";

// Two-fold cross-fitting evaluates each fold at the candidate that the other fold selects. The standard error of the
// evaluated values treats both selections as fixed. This module estimates the error that their randomness adds.

/** A rival whose loss is larger by this many standard errors is ignored. A fold selects it with probability below 2e-4. */
const MAX_RIVAL_DISTANCE = 5;

/** A candidate's estimates from all the replications. */
export interface CandidateEstimates {
  /** The estimate that the selection compares with its target. */
  criterion: Estimate;
  /** The estimate that is reported for the selected candidate. */
  outcome: Estimate;
}

/** The distance from `target`. An infinite target selects the minimum or the maximum. NaN has infinite loss. */
export function computeLoss(value: number, target: number): number {
  const loss = Number.isFinite(target) ? Math.abs(value - target) : -Math.sign(target) * value;
  return Number.isNaN(loss) ? Infinity : loss;
}

/** The influence values of `firstWeight` × `first` − `secondWeight` × `second`. */
function subtractInfluence(first: Estimate, second: Estimate, firstWeight = 1, secondWeight = 1): Float64Array {
  const secondInfluence = second.getInfluence();
  return first.getInfluence().map((value, j) => firstWeight * value - secondWeight * (secondInfluence[j] ?? 0));
}

/** A rival's loss minus the selected candidate's, with its standard error and influence values. */
interface LossDifference {
  value: number;
  se: number;
  /** Divided by `se`. */
  unitInfluence: Float64Array;
}

/** `selected` and `rival` are the two candidates' criteria. */
function computeLossDifference(selected: Estimate, rival: Estimate, target: number): LossDifference {
  const [rivalSign, selectedSign] = [rival, selected].map(({ value }) => Math.sign(value - target) || 1);
  const influence = subtractInfluence(rival, selected, rivalSign, selectedSign);
  const scale = chooseScale(findMaxMagnitude(influence));
  const scaled = influence.map((value) => value / scale);
  const se = scale * Math.sqrt(computeDotProduct(scaled, scaled));
  const value = computeLoss(rival.value, target) - computeLoss(selected.value, target);
  return { value, se, unitInfluence: influence.map((item) => item / se) };
}

function isClose({ value, se }: LossDifference): boolean {
  return value < MAX_RIVAL_DISTANCE * se;
}

/** Whether a rival with this criterion adds to the selection error. Its outcome is needed only if it does. */
export function isCloseRival(selected: Estimate, rival: Estimate, target: number): boolean {
  return isClose(computeLossDifference(selected, rival, target));
}

/**
 * Noise makes estimated losses differ even if the true ones are equal. This factor shrinks the differences, by the method
 * of moments, so that their sum of squares about their mean estimates that of the true losses.
 */
function computeShrinkage(differences: readonly LossDifference[]): number {
  const scale = Math.max(...differences.map(({ se }) => se));
  // The selected candidate is included, with a difference of 0.
  const candidateCount = differences.length + 1;
  const influenceSums = new Float64Array(Math.max(...differences.map(({ unitInfluence }) => unitInfluence.length)));
  let [sum, squareSum, varianceSum] = [0, 0, 0];
  for (const difference of differences) {
    const [value, se] = [difference.value / scale, difference.se / scale];
    sum += value;
    squareSum += value * value;
    varianceSum += se * se;
    for (const [j, item] of difference.unitInfluence.entries()) influenceSums[j] += se * item;
  }
  const observed = squareSum - (sum * sum) / candidateCount;
  const noise = varianceSum - computeDotProduct(influenceSums, influenceSums) / candidateCount;
  return observed > noise ? Math.sqrt(1 - noise / observed) : 0;
}

/**
 * The selection error for two candidates, under a normal approximation. Within one fold, let Z be the standardised
 * difference of their losses, with mean d, so that the rival is selected with probability p = Φ(−d). Let the difference of
 * their outcomes have mean Δ and covariance c with Z, and let the selected candidate's outcome have covariance b with Z.
 * The variance of the cross-fitted value then exceeds its conditional variance by
 *
 *     (Δ² p (1 − p) + c² φ(d)²) / 2 − Δ φ(d) (b + p c).
 */
function computePairwiseError(
  selected: CandidateEstimates,
  difference: LossDifference & { rival: CandidateEstimates },
  shrinkage: number,
): number {
  const { rival, unitInfluence } = difference;
  // A fold has half of the replications, so its standard errors are larger by √2.
  const observedD = difference.value / (Math.SQRT2 * difference.se);
  const d = shrinkage * observedD;
  const b = Math.SQRT2 * computeDotProduct(unitInfluence, selected.outcome.getInfluence());
  const c = Math.SQRT2 * computeDotProduct(unitInfluence, subtractInfluence(rival.outcome, selected.outcome));
  // The noise that the shrinkage removes from d is removed from Δ too, in proportion to their covariance.
  const delta = rival.outcome.value - selected.outcome.value - c * (observedD - d);
  const p = normalCdf(-d);
  const density = Math.exp((-d * d) / 2) / Math.sqrt(2 * Math.PI);

  const scale = chooseScale(Math.max(Math.abs(delta), Math.abs(b), Math.abs(c)));
  const [scaledDelta, scaledB, scaledC] = [delta / scale, b / scale, c / scale];
  const selectionVariance = scaledDelta * scaledDelta * p * (1 - p);
  const foldCovariance = scaledC * scaledC * density * density;
  const crossCovariance = -scaledDelta * density * (scaledB + p * scaledC);
  return scale * Math.sqrt(Math.max(0, (selectionVariance + foldCovariance) / 2 + crossCovariance));
}

/** The standard error that the selection adds, in quadrature: the largest that any one rival of `selected` would cause. */
export function computeSelectionError(
  selected: CandidateEstimates,
  rivals: readonly CandidateEstimates[],
  target: number,
): number {
  const differences = rivals
    .filter(({ outcome }) => !Number.isNaN(outcome.value))
    .map((rival) => ({ rival, ...computeLossDifference(selected.criterion, rival.criterion, target) }))
    .filter(isClose);
  if (differences.length === 0) return 0;
  const shrinkage = computeShrinkage(differences);
  return Math.max(...differences.map((difference) => computePairwiseError(selected, difference, shrinkage))) || 0;
}

/** Adds an independent normal error with standard deviation `selectionSe` to the standard error and the interval. */
export function addSelectionError(estimate: Estimate, selectionSe: number, bounds?: Interval): Estimate {
  if (!(selectionSe > 0)) return estimate;
  const conditional = { ...addIndependentError(removeTruthErrors(estimate), selectionSe, bounds), selectionSe };
  return estimate.truthError ? addTruthErrors(conditional, estimate.truthError.errors, bounds) : conditional;
}
