import { findSupportAbove, getSupport } from "../../data/support.js";
import type { Truth } from "../../data/types.js";
import { absolutePower, pow } from "../../numerics/special.js";
import { TreeEstimate } from "../../tree/estimate.js";
import { lazy } from "../../util/memo.js";
import type { Replication } from "../method.js";
import { BoxIntegrator, type QuadraturePoints } from "./integrals.js";

const PATH_SIZES_PER_DOUBLING = 8;
/** An upper bound on the number of sample sizes that `listPathSizes` returns. */
export const MAX_PATH_LENGTH = 12;

/** Returns the distinct sample sizes ⌈2^(i/8)⌉ in [n/2, n], in increasing order. */
function listPathSizes(n: number): number[] {
  const maxExponent = Math.floor(PATH_SIZES_PER_DOUBLING * Math.log2(n)) + 1;
  const descendingSizes = Array.from({ length: MAX_PATH_LENGTH }, (_, i) =>
    Math.ceil(pow(2, Math.max(0, maxExponent - i) / PATH_SIZES_PER_DOUBLING)),
  );
  return [...new Set(descendingSizes.filter((size) => size >= n / 2 && size <= n).reverse())];
}

/** A tree at one sample size, with its integrals over X. A box index is an index into `estimate.leaves`. */
export class TreeFit {
  readonly truth: Truth;
  private readonly getIntegrator = lazy(() => new BoxIntegrator(this.estimate, this.truth));
  private readonly getQuadraturePoints = lazy(() => this.createQuadraturePoints());

  /** Returns h_n of GO (3.4): the mean of h over each box. */
  readonly getTrueBoxMeans: () => Float64Array = lazy(() =>
    this.getIntegrator().computeBoxMeans(this.replication.random("means", this.estimate.n)),
  );

  /** `getFitAt` returns the fit of the same rule at another sample size. */
  constructor(
    readonly estimate: TreeEstimate,
    readonly replication: Replication,
    private readonly getFitAt: (n: number) => TreeFit,
  ) {
    this.truth = replication.truth;
  }

  /** Returns ∫ |g − h|^r dP, where the step function g has one of `boxValues` on each box. */
  integrateError(boxValues: ArrayLike<number>, r: number): number {
    const { boxIndices, weights, trueValues } = this.getQuadraturePoints();
    let total = 0;
    for (let i = 0; i < boxIndices.length; i++)
      total += weights[i] * absolutePower(boxValues[boxIndices[i]] - trueValues[i], r);
    return total;
  }

  /** Returns ∫ |g|^r dP, where `getBoxValue` returns the value of the step function g on each box. */
  integrateStepFunction(getBoxValue: (boxIndex: number, node: number) => number, r = 1): number {
    const { boxMasses } = this.getQuadraturePoints();
    return this.estimate.leaves.reduce(
      (total, node, boxIndex) => total + boxMasses[boxIndex] * absolutePower(getBoxValue(boxIndex, node), r),
      0,
    );
  }

  /** Returns ĥ_n on each box, or ĥ_(n,γ) with γ = `truncation`. */
  computePredictions(truncation = Infinity): number[] {
    const { partition, n, k, leaves } = this.estimate;
    const estimate = truncation === Infinity ? this.estimate : new TreeEstimate(partition, n, k, truncation);
    return leaves.map((node) => estimate.getValue(node));
  }

  /** Returns the diameter of the intersection of a box with the support of X, as in GO section 2. */
  computeDiameter(node: number): number {
    const { covariates, d } = this.truth;
    const support = getSupport(covariates);
    const limits = this.estimate.getLimits(node);
    let sumOfSquares = 0;
    for (let axis = 0; axis < d; axis++) {
      const lower = limits[2 * axis] === -Infinity ? support.lower : findSupportAbove(covariates, limits[2 * axis]);
      const width = Math.min(support.upper, limits[2 * axis + 1]) - lower;
      sumOfSquares += width * width;
    }
    return Math.sqrt(sumOfSquares);
  }

  /** Returns the maximum of `evaluate` over the fits at the sample sizes of `listPathSizes`. */
  maximizeOverPath(evaluate: (fit: TreeFit) => number): number {
    return Math.max(...listPathSizes(this.estimate.n).map((size) => evaluate(this.getFitAt(size))));
  }

  protected createQuadraturePoints(): QuadraturePoints {
    return this.getIntegrator().createQuadraturePoints(this.replication.random("errors", this.estimate.n));
  }
}
