import { type BoxSampler, createBoxSampler } from "../../data/box-sampler.js";
import type { Truth } from "../../data/types.js";
import type { Random } from "../../numerics/random.js";
import type { TreeEstimate } from "../../tree/estimate.js";
import { memoize } from "../../util/memo.js";

/** The minimum numbers of lattice points, for the error integrals and for the box means. */
const ERROR_LATTICE = { minPerBox: 8, minTotal: 2 ** 14 };
const MEAN_LATTICE = { minPerBox: 128, minTotal: 2 ** 18 };

/** Unbounded boxes contribute much of the error, so each gets up to this multiple of a bounded box's points. */
const MAX_UNBOUNDED_FACTOR = 32;

/** Returns the increments of a low-discrepancy Kronecker sequence in d dimensions: powers of 1/φ, where φ^(d+1) = φ + 1. */
const getKroneckerIncrements = memoize((d: number): number[] => {
  let φ = 2;
  for (let iteration = 0; iteration < 60; iteration++) φ = Math.exp(Math.log(1 + φ) / (d + 1));
  return Array.from({ length: d }, (_, axis) => Math.exp(-(axis + 1) * Math.log(φ)));
});

/** A quadrature rule for the distribution of X. Each array but `boxMasses` has one entry for each point. */
export interface QuadraturePoints {
  /** The index of the point's box in the estimate's `leaves`. */
  boxIndices: Int32Array;
  weights: Float64Array;
  /** The value of h at the point. */
  trueValues: Float64Array;
  /** The probability of each box. */
  boxMasses: Float64Array;
}

/** Integrates over the boxes of a tree with respect to the distribution of X, by randomised quasi-Monte Carlo. */
export class BoxIntegrator {
  private readonly samplers: BoxSampler[];
  private readonly unboundedCount: number;
  private readonly unboundedFactor: number;

  constructor(
    estimate: TreeEstimate,
    private readonly truth: Truth,
  ) {
    this.samplers = estimate.leaves.map((node) => createBoxSampler(truth.covariates, estimate.getLimits(node)));
    this.unboundedCount = this.samplers.filter(({ isUnbounded }) => isUnbounded).length;
    this.unboundedFactor = Math.min(MAX_UNBOUNDED_FACTOR, Math.ceil(this.samplers.length / this.unboundedCount));
  }

  createQuadraturePoints(random: Random): QuadraturePoints {
    const { samplers } = this;
    const pointsPerBox = this.countPointsPerBox(ERROR_LATTICE);
    const pointCount = pointsPerBox * (samplers.length + (this.unboundedFactor - 1) * this.unboundedCount);
    const boxIndices = new Int32Array(pointCount);
    const weights = new Float64Array(pointCount);
    const trueValues = new Float64Array(pointCount);
    const weightSums = new Float64Array(samplers.length);
    let pointIndex = 0;
    this.visitLatticePoints(pointsPerBox, random, (boxIndex, weight, trueValue) => {
      boxIndices[pointIndex] = boxIndex;
      weights[pointIndex] = weight;
      trueValues[pointIndex++] = trueValue;
      weightSums[boxIndex] += weight;
    });
    const boxMasses = weightSums.map((weightSum, boxIndex) => samplers[boxIndex].mass ?? weightSum);
    return { boxIndices, weights, trueValues, boxMasses };
  }

  /** Returns h_n of GO (3.4): the mean of h over each box. */
  computeBoxMeans(random: Random): Float64Array {
    const integrals = new Float64Array(this.samplers.length);
    const masses = new Float64Array(this.samplers.length);
    this.visitLatticePoints(this.countPointsPerBox(MEAN_LATTICE), random, (boxIndex, weight, trueValue) => {
      integrals[boxIndex] += weight * trueValue;
      masses[boxIndex] += weight;
    });
    return integrals.map((integral, boxIndex) => (masses[boxIndex] > 0 ? integral / masses[boxIndex] : 0));
  }

  private countPointsPerBox({ minPerBox, minTotal }: typeof ERROR_LATTICE): number {
    return Math.max(minPerBox, Math.ceil(minTotal / this.samplers.length));
  }

  /**
   * Visits a randomly shifted lattice in each box, however small. The tent transform makes the integrand periodic. A
   * weighted sum over the points is an unbiased estimate of the integral.
   */
  private visitLatticePoints(
    pointsPerBox: number,
    random: Random,
    visitPoint: (boxIndex: number, weight: number, trueValue: number) => void,
  ): void {
    const { truth } = this;
    const { d } = truth;
    const increments = [1 / pointsPerBox, ...getKroneckerIncrements(d - 1)];
    const position = new Float64Array(d);
    const point = new Float64Array(d);
    for (const [boxIndex, { transformPoint, isUnbounded }] of this.samplers.entries()) {
      const pointCount = isUnbounded ? pointsPerBox * this.unboundedFactor : pointsPerBox;
      increments[0] = 1 / pointCount;
      for (let axis = 0; axis < d; axis++) position[axis] = random();
      for (let i = 0; i < pointCount; i++) {
        for (let axis = 0; axis < d; axis++) {
          const next = position[axis] + increments[axis];
          position[axis] = next - Math.floor(next);
          point[axis] = Math.abs(2 * position[axis] - 1);
        }
        const weight = transformPoint(point) / pointCount;
        if (weight > 0) visitPoint(boxIndex, weight, truth.mean(point));
      }
    }
  }
}
