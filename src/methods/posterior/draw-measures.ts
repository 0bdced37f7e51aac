// The measures of any posterior on functions, whether it is built in or is a user's matrix of draws.
import { mean } from "simple-statistics";
import { z } from "zod";
import type { Truth } from "../../data/types.js";
import type { BandLimits } from "../../posterior/draws/band.js";
import { getLimitProbabilities } from "../../posterior/draws/credible-limits.js";
import { type FixedPoint, fixedPointSetting, getCoordinates } from "../fixed-point.js";
import type { Measure } from "../method.js";
import { isErrorHeavyTailed } from "../tree/measures.js";
import type { TruthGrid } from "./truth-cache.js";

/** The level of l1_radius_95. */
export const RADIUS_PROBABILITY = 0.95;
/** The revision of the measures that are credible limits. */
export const CREDIBLE_LIMIT_REVISION = 2;

export const drawMeasureSettings = z.strictObject({
  epsilon: z.number().positive().default(0.1).describe("the radius of the ball around f0"),
  credibility: z.number().gt(0).lt(1).default(0.95).describe("the level of the pointwise band"),
  at: fixedPointSetting,
});
export type DrawMeasureSettings = z.output<typeof drawMeasureSettings>;

/** The operations that these measures need from a posterior. */
export interface ScoredPosterior {
  readonly truth: Truth;
  /** The true function at the points of the band. */
  readonly bandGrid: Pick<TruthGrid, "values">;
  /** ‖g − f₀‖₁ of each draw. */
  getL1Distances(): number[];
  /** ‖posterior mean − f₀‖₁ */
  computeMeanError(): number;
  /** The pointwise credible limits on `bandGrid`. */
  getBandLimits(credibility: number): BandLimits;
  /** The value of each draw at `at`. */
  getPointValues(at: FixedPoint): number[];
  /** The posterior mean at `at`. */
  computePointMean(at: FixedPoint): number;
  /** The credible limit at `probability` of a scalar, given its value in each draw. */
  computeCredibleLimit(values: readonly number[], probability: number): number;
}

type DrawMeasures = Record<string, Measure<ScoredPosterior, DrawMeasureSettings>>;

export function computeFractionAbove(distances: number[], epsilon: number): number {
  return distances.filter((distance) => distance > epsilon).length / distances.length;
}

function evaluateTruth({ truth }: ScoredPosterior, at: FixedPoint): number {
  return truth.mean(getCoordinates(at, truth.d));
}

export const l1Measures: DrawMeasures = {
  l1_mass: {
    description: "posterior mass of ‖g − f0‖₁ > epsilon",
    label: "Posterior mass of ‖g − f₀‖₁ > ε",
    warningAtZero: "l1_mass is 0 because no draw is outside the ball (log_l1_mass estimates smaller masses)",
    bounds: [0, 1],
    by: ["epsilon"],
    value: (fit, { epsilon }) => computeFractionAbove(fit.getL1Distances(), epsilon),
  },
  l1_exceeds: {
    description: "1 if l1_mass > epsilon; its mean is the left side of CL (1)",
    label: "P(posterior L¹ mass > ε)",
    by: ["epsilon"],
    proportion: true,
    value: (fit, { epsilon }) => +(computeFractionAbove(fit.getL1Distances(), epsilon) > epsilon),
  },
  l1_radius: {
    description: "posterior mean of ‖g − f0‖₁",
    label: "Posterior mean of ‖g − f₀‖₁",
    heavyTailed: isErrorHeavyTailed,
    value: (fit) => mean(fit.getL1Distances()),
  },
  l1_radius_95: {
    description: "posterior 95% quantile of ‖g − f0‖₁",
    label: "95% quantile of ‖g − f₀‖₁",
    heavyTailed: isErrorHeavyTailed,
    revision: CREDIBLE_LIMIT_REVISION,
    value: (fit) => fit.computeCredibleLimit(fit.getL1Distances(), RADIUS_PROBABILITY),
  },
  l1_error: {
    description: "‖posterior mean − f0‖₁",
    label: "L¹ error",
    heavyTailed: isErrorHeavyTailed,
    value: (fit) => fit.computeMeanError(),
  },
};

export const bandMeasures: DrawMeasures = {
  band_coverage: {
    description: "the probability under X that the pointwise credible band contains f0(X)",
    label: "Coverage of the pointwise band",
    bounds: [0, 1],
    by: ["credibility"],
    onRequest: true,
    revision: CREDIBLE_LIMIT_REVISION,
    value: (fit, { credibility }) => {
      const { lower, upper } = fit.getBandLimits(credibility);
      const truths = fit.bandGrid.values;
      return truths.filter((truth, i) => lower[i] <= truth && truth <= upper[i]).length / truths.length;
    },
  },
  band_width: {
    description: "the mean width of the pointwise credible band",
    label: "Width of the pointwise band",
    by: ["credibility"],
    onRequest: true,
    revision: CREDIBLE_LIMIT_REVISION,
    value: (fit, { credibility }) => {
      const { lower, upper } = fit.getBandLimits(credibility);
      return mean(upper) - mean(lower);
    },
  },
};

export const pointMeasures: DrawMeasures = {
  point_error: {
    description: "|posterior mean − f0| at a fixed point",
    label: "|posterior mean − f₀| at a fixed point",
    by: ["at"],
    onRequest: true,
    heavyTailed: isErrorHeavyTailed,
    value: (fit, { at }) => Math.abs(fit.computePointMean(at) - evaluateTruth(fit, at)),
  },
  point_mass: {
    description: "posterior mass of |g − f0| > epsilon at a fixed point",
    label: "Posterior mass of |g − f₀| > ε at a fixed point",
    bounds: [0, 1],
    by: ["epsilon", "at"],
    onRequest: true,
    value: (fit, { epsilon, at }) => {
      const trueValue = evaluateTruth(fit, at);
      const errors = fit.getPointValues(at).map((value) => Math.abs(value - trueValue));
      return computeFractionAbove(errors, epsilon);
    },
  },
  point_coverage: {
    description: "1 if the equal-tailed credible interval at a fixed point contains f0",
    label: "Coverage at a fixed point",
    proportion: true,
    by: ["credibility", "at"],
    onRequest: true,
    value: (fit, { credibility, at }) => {
      const trueValue = evaluateTruth(fit, at);
      const [lower, upper] = getLimitProbabilities(credibility).map((probability) =>
        fit.computeCredibleLimit(fit.getPointValues(at), probability),
      );
      return +(lower <= trueValue && trueValue <= upper);
    },
  },
};
