import type { Fits } from "../../model/estimator.js";
import type { TruthShifts } from "../../model/metric.js";
import { estimateMean } from "../../statistics/estimate.js";
import { computeIntervalEnds } from "./fits.js";
import { computeCoverageIndicators, estimateNormalDistance, estimateRootMeanSquare, type Target } from "./formulas.js";
import type { ScoredMeasureName } from "./performance-measures.js";
import type { TruthStandardError } from "./supplied-truth.js";

// If a simulated truth is off by Z standard errors, a measure changes by about aZ + bZ². The two terms are uncorrelated.
// The second matters where a vanishes, which is where an unbiased estimator's mse and coverage are.

/** The root mean square of Z², for a standard normal Z. */
const QUADRATIC_SCALE = Math.sqrt(3);

/** a and b for each replication. Those of the measure are their means. */
interface Expansion {
  linear: Float64Array;
  quadratic?: Float64Array;
}

type TruthTarget = Pick<Target, "truth" | "alpha">;

function expandInTruth(
  name: ScoredMeasureName,
  fits: Fits,
  { truth, alpha }: TruthTarget,
  se: number,
): Expansion | undefined {
  const { estimate } = fits;
  switch (name) {
    case "bias":
      return { linear: estimate.map(() => -se) };
    case "relative_bias":
      return { linear: estimate.map((value) => (-value / truth) * (se / truth)) };
    case "mse":
      return { linear: estimate.map((value) => -2 * (value - truth) * se), quadratic: estimate.map(() => se * se) };
    case "rmse": {
      const errors = estimate.map((value) => value - truth);
      const rmse = estimateRootMeanSquare(errors).value;
      if (!(rmse > 0)) return undefined;
      const ratio = estimateMean(errors).value / rmse;
      return {
        linear: errors.map(() => -ratio * se),
        quadratic: errors.map(() => ((1 - ratio * ratio) * se * se) / (2 * rmse)),
      };
    }
    case "coverage": {
      // An indicator has no derivatives, so these are central differences.
      const limits = computeIntervalEnds(fits, alpha);
      const [below, centre, above] = [-1, 0, 1].map((z) => computeCoverageIndicators(limits, truth + z * se));
      return {
        linear: centre.map((_, j) => (above[j] - below[j]) / 2),
        quadratic: centre.map((covered, j) => (above[j] + below[j]) / 2 - covered),
      };
    }
    case "ks_distance": {
      const [below, centre, above] = [-1, 0, 1].map((z) => estimateNormalDistance(fits, truth + z * se).value);
      return {
        linear: estimate.map(() => (above - below) / 2),
        quadratic: estimate.map(() => (above + below) / 2 - centre),
      };
    }
    default:
      return undefined;
  }
}

/** Undefined if the measure does not depend on a constant truth. */
export function computeTruthShifts(
  name: ScoredMeasureName,
  fits: Fits,
  target: TruthTarget,
  { key, se }: TruthStandardError,
): TruthShifts | undefined {
  const { linear, quadratic } = expandInTruth(name, fits, target, se) ?? {};
  if (!linear) return undefined;
  const shifts = new Map([[key, linear]]);
  if (quadratic)
    shifts.set(
      `${key} squared`,
      quadratic.map((coefficient) => QUADRATIC_SCALE * coefficient),
    );
  return shifts;
}
