import { z } from "zod";
import { attachRole } from "../../data/settings.js";
import type { Truth } from "../../data/types.js";
import { findMaximum, pow } from "../../numerics/special.js";
import { fixedPointSetting, getCoordinates } from "../fixed-point.js";
import type { Measure } from "../method.js";
import type { TreeFit } from "./fit.js";

export const treeMeasureSettings = z.strictObject({
  r: z.number().min(1).max(20).default(2).describe("the power r in the L^r error"),
  at: fixedPointSetting,
  gamma: attachRole(
    z.number().positive(),
    { kind: "number", fallback: "n^(1/2)" },
    "the truncation level γ: responses are clipped to [−γ, γ]",
  ),
});
export type TreeMeasureSettings = z.output<typeof treeMeasureSettings>;
export type TreeMeasure = Measure<TreeFit, TreeMeasureSettings>;

/** The variance of |error|^r is infinite unless Y has a moment of order 2r. */
const isPowerHeavyTailed = (truth: Truth, { r }: TreeMeasureSettings): boolean => truth.moments <= 2 * r;
export const isErrorHeavyTailed = (truth: Truth): boolean => truth.moments <= 2;

const lrError: TreeMeasure = {
  description: "the mean of |ĥ − h|^r over X, given the sample; no root is taken (GO Theorem 4.1)",
  label: "∫|ĥ − h|ʳ dP",
  by: ["r"],
  heavyTailed: isPowerHeavyTailed,
  value: (fit, { r }) => fit.integrateError(fit.computePredictions(), r),
};

const pointError: TreeMeasure = {
  description: "the absolute error |ĥ − h| at a fixed point (GO Theorem 3.6)",
  label: "|ĥ − h| at a fixed point",
  by: ["at"],
  onRequest: true,
  heavyTailed: isErrorHeavyTailed,
  value: ({ estimate, truth }, { at }) => {
    const point = getCoordinates(at, truth.d);
    return Math.abs(estimate.predict(point) - truth.mean(point));
  },
};

function createPathMaximum(measure: TreeMeasure, name: string): TreeMeasure {
  return {
    ...measure,
    description: `the maximum of ${name} over the sample sizes ⌈2^(i/8)⌉ in [n/2, n]`,
    label: `${measure.label}, largest on [n/2, n]`,
    onRequest: true,
    value: (fit, settings) => fit.maximizeOverPath((pathFit) => measure.value(pathFit, settings)),
  };
}

/** Returns the L^r distance between two step functions, given their values on each box. */
function computeLrDistance(fit: TreeFit, first: ArrayLike<number>, second: ArrayLike<number>, r: number): number {
  const integral = fit.integrateStepFunction((boxIndex) => first[boxIndex] - second[boxIndex], r);
  return pow(integral, 1 / r);
}

export const treeMeasures: Record<string, TreeMeasure> = {
  lr_error: lrError,
  l1_error: {
    description: "the mean of |ĥ − h| over X, given the sample",
    label: "L¹ error",
    heavyTailed: isErrorHeavyTailed,
    value: (fit) => fit.integrateError(fit.computePredictions(), 1),
  },
  diameter: {
    description:
      "the mean over X of D_n(X), the diameter of the box that contains X, restricted to the support and capped at 1",
    label: "Box diameter, capped at 1",
    value: (fit) => fit.integrateStepFunction((_, node) => Math.min(1, fit.computeDiameter(node))),
  },
  starved_mass: {
    description: "the probability that X is in a starved box, which has fewer than k(n) points",
    label: "Probability of starved boxes",
    bounds: [0, 1],
    value: (fit) => fit.integrateStepFunction((_, node) => +fit.estimate.isStarved(node)),
  },
  leaves: {
    description: "the number of boxes",
    label: "Boxes",
    dataOnly: true,
    value: ({ estimate }) => estimate.leaves.length,
  },
  point_error: pointError,
  point_error_sup: createPathMaximum(pointError, "point_error"),
  lr_error_sup: createPathMaximum(lrError, "lr_error"),
  max_box_error: {
    description: "the maximum of |ĥ − h_n| over boxes, where h_n is the mean of h on the box",
    label: "Largest error over boxes",
    onRequest: true,
    heavyTailed: isErrorHeavyTailed,
    value: (fit) => {
      const trueMeans = fit.getTrueBoxMeans();
      return findMaximum(fit.computePredictions().map((prediction, i) => Math.abs(prediction - trueMeans[i])));
    },
  },
  uncapped_diameter: {
    description: "the same as diameter, but without the cap",
    label: "Box diameter",
    onRequest: true,
    value: (fit) => fit.integrateStepFunction((_, node) => fit.computeDiameter(node)),
  },
  forced_splits: {
    description: "the number of splits on an axis that GO (5.3a) forced",
    label: "Forced splits",
    dataOnly: true,
    onRequest: true,
    value: ({ estimate }) => estimate.partition.forcedSplitTimes.filter((time) => time <= estimate.n).length,
  },
  truncated_lr_error: {
    description: "the lr_error of the truncated estimator, whose responses are clipped to ±gamma",
    label: "∫|ĥ − h|ʳ dP, truncated",
    by: ["r", "gamma"],
    onRequest: true,
    value: (fit, { r, gamma }) => fit.integrateError(fit.computePredictions(gamma), r),
  },
  truncation_term: {
    description: "the L^r norm of GO's term V: ĥ minus the truncated estimator",
    label: "Truncation term V",
    by: ["r", "gamma"],
    onRequest: true,
    heavyTailed: isPowerHeavyTailed,
    value: (fit, { r, gamma }) => computeLrDistance(fit, fit.computePredictions(), fit.computePredictions(gamma), r),
  },
  estimation_term: {
    description: "the L^r norm of GO's term VI: the truncated estimator minus h_n",
    label: "Estimation term VI",
    by: ["r", "gamma"],
    onRequest: true,
    value: (fit, { r, gamma }) => computeLrDistance(fit, fit.computePredictions(gamma), fit.getTrueBoxMeans(), r),
  },
  approximation_term: {
    description: "the L^r norm of GO's term VII: h_n minus h",
    label: "Approximation term VII",
    by: ["r"],
    onRequest: true,
    value: (fit, { r }) => pow(fit.integrateError(fit.getTrueBoxMeans(), r), 1 / r),
  },
};
