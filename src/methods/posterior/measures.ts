import { mean } from "simple-statistics";
import { z } from "zod";
import { getTruthEntropy } from "../../data/profile.js";
import { attachRole } from "../../data/settings.js";
import type { Truth } from "../../data/types.js";
import { computeLowerMedian } from "../../posterior/draws/credible-limits.js";
import type { Measure, ReferenceLine } from "../method.js";
import {
  bandMeasures,
  CREDIBLE_LIMIT_REVISION,
  computeFractionAbove,
  drawMeasureSettings,
  l1Measures,
  pointMeasures,
} from "./draw-measures.js";
import type { PosteriorFit } from "./fit.js";

export const DEFAULT_DRAW_COUNT = 1000;
export const drawsSetting = z
  .int()
  .min(1)
  .max(1_000_000)
  .default(DEFAULT_DRAW_COUNT)
  .describe("posterior draws for each fit");

export const posteriorMeasureSettings = z.strictObject({
  epsilon: drawMeasureSettings.shape.epsilon,
  p: z.number().min(0.001).max(20).default(2).describe("the power of an L^p distance, (∫|g − f0|^p)^(1/p)"),
  trim: z.number().min(0).lt(0.5).default(0).describe("the probability of X that a distance omits at each end"),
  beginning_to: z.number().min(0).default(5).describe("the maximum number of jumps in the beginning zone"),
  end_from: attachRole(
    z.number().positive(),
    { kind: "number", fallback: "n/10" },
    "the minimum number of jumps in the end zone",
  ),
  probability: z.number().gt(0).lt(1).default(0.9).describe("the level of jumps_quantile"),
  credibility: drawMeasureSettings.shape.credibility,
  at: drawMeasureSettings.shape.at,
});
export type PosteriorMeasureSettings = z.output<typeof posteriorMeasureSettings>;

export function getEntropyLines(truth: Truth): ReferenceLine[] {
  return [
    { label: "−H(f₀)", value: -getTruthEntropy(truth) },
    { label: "−log 2", value: -Math.LN2 },
  ];
}

/** The smallest count in the end zone. It tolerates the rounding error of a formula such as 0.1*n. */
export function getEndThreshold({ end_from: endFrom }: PosteriorMeasureSettings): number {
  return Math.max(1, Math.ceil(endFrom * (1 - 1e-12)));
}

/** The smallest count above the beginning zone. */
function getMiddleThreshold(settings: PosteriorMeasureSettings): number {
  return Math.min(Math.floor(settings.beginning_to) + 1, getEndThreshold(settings));
}

function requireFiniteCount(count: number): number {
  if (count === Infinity)
    throw new Error(
      "this quantile of M exceeds 1e308, so summaries of the other replications are biased low; use the zone masses",
    );
  return count;
}

/** The measures that the exact methods and the Markov chain share. */
export const posteriorMeasures: Record<string, Measure<PosteriorFit, PosteriorMeasureSettings>> = {
  ...l1Measures,
  end_zone_mass: {
    description: "posterior mass of M ≥ end_from",
    label: "Posterior mass of the end zone",
    dataOnly: true,
    bounds: [0, 1],
    by: ["end_from"],
    value: ({ source }, settings) => source.getTailMass(getEndThreshold(settings)),
  },
  middle_zone_mass: {
    description: "posterior mass of beginning_to < M < end_from",
    label: "Posterior mass of the middle zone",
    dataOnly: true,
    bounds: [0, 1],
    by: ["beginning_to", "end_from"],
    onRequest: true,
    value: ({ source }, settings) =>
      Math.max(0, source.getTailMass(getMiddleThreshold(settings)) - source.getTailMass(getEndThreshold(settings))),
  },
  beginning_zone_mass: {
    description: "posterior mass of M ≤ beginning_to, outside the end zone",
    label: "Posterior mass of the beginning zone",
    dataOnly: true,
    bounds: [0, 1],
    by: ["beginning_to", "end_from"],
    onRequest: true,
    value: ({ source }, settings) => 1 - source.getTailMass(getMiddleThreshold(settings)),
  },
  jumps_median: {
    description: "posterior median of the number of jumps M",
    label: "Posterior median of M",
    dataOnly: true,
    onRequest: true,
    heavyTailed: () => true,
    value: (fit) => requireFiniteCount(computeLowerMedian(fit.getJumpCounts())),
  },
  jumps_quantile: {
    description: "posterior quantile of M",
    label: "Posterior quantile of M",
    dataOnly: true,
    by: ["probability"],
    onRequest: true,
    heavyTailed: () => true,
    revision: CREDIBLE_LIMIT_REVISION,
    value: (fit, { probability }) => requireFiniteCount(fit.computeCredibleLimit(fit.getJumpCounts(), probability)),
  },
  lp_mass: {
    description: "posterior mass of ‖g − f0‖_p > epsilon",
    label: "Posterior mass of ‖g − f₀‖ₚ > ε",
    bounds: [0, 1],
    by: ["epsilon", "p", "trim"],
    onRequest: true,
    value: (fit, { epsilon, p, trim }) => computeFractionAbove(fit.getDistances({ p, trim }), epsilon),
  },
  lp_radius: {
    description: "posterior mean of ‖g − f0‖_p",
    label: "Posterior mean of ‖g − f₀‖ₚ",
    by: ["p", "trim"],
    onRequest: true,
    value: (fit, { p, trim }) => mean(fit.getDistances({ p, trim })),
  },
  sup_mass: {
    description: "posterior mass of sup |g − f0| > epsilon",
    label: "Posterior mass of sup |g − f₀| > ε",
    bounds: [0, 1],
    by: ["epsilon", "trim"],
    onRequest: true,
    value: (fit, { epsilon, trim }) => computeFractionAbove(fit.getDistances({ p: Infinity, trim }), epsilon),
  },
  sup_radius: {
    description: "posterior mean of sup |g − f0|",
    label: "Posterior mean of sup |g − f₀|",
    by: ["trim"],
    onRequest: true,
    value: (fit, { trim }) => mean(fit.getDistances({ p: Infinity, trim })),
  },
  ...bandMeasures,
  ...pointMeasures,
};
