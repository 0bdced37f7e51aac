import type { Interval } from "./bounded.js";
import { type Estimate, NO_INTERVAL, RELATIVE_ROUNDING_ERROR } from "./estimate.js";
import { computeTruthSe, sumTruthErrors } from "./independent-error.js";
import { computeCriticalT } from "./skewness.js";
import { chooseScale, computeDotProduct, findMaxMagnitude } from "./vector.js";

// The analysis of variance of estimates over the conditions of a design. Vectors have one element for each condition.

/** Influence values are summed within this many blocks of replications, so that memory does not grow with their number. */
const MAX_BLOCK_COUNT = 48;
/** A dummy variable is aliased with those before it if less than this fraction of its norm remains. */
const ALIAS_TOLERANCE = 1e-8;

/** An orthogonal projection, such as that on the effect of one factor. */
export type Projection = (vector: Float64Array) => Float64Array;

/** The 0-based level of a factor in each condition. */
export type Factor = readonly number[];

function subtractProjection(vector: Float64Array, basis: readonly Float64Array[]): Float64Array {
  const residual = vector.slice();
  for (const unit of basis) {
    const coefficient = computeDotProduct(unit, residual);
    for (let i = 0; i < residual.length; i++) residual[i] -= coefficient * unit[i];
  }
  return residual;
}

/** Extends an orthonormal `basis` to span the dummy variables of `factor` too, by the modified Gram–Schmidt process. */
function extendBasis(basis: readonly Float64Array[], factor: Factor): Float64Array[] {
  const extended = [...basis];
  for (const level of new Set(factor)) {
    const dummy = Float64Array.from(factor, (other) => +(other === level));
    const residual = subtractProjection(dummy, extended);
    const norm = Math.sqrt(computeDotProduct(residual, residual));
    if (norm > ALIAS_TOLERANCE * Math.sqrt(factor.length)) extended.push(residual.map((value) => value / norm));
  }
  return extended;
}

/**
 * The projections on each factor's main effect, adjusted for the other factors (type II), and last on the residual of the
 * additive model. In a balanced design they are orthogonal, and their sum is the centring projection.
 */
export function createEffectProjections(factors: readonly Factor[], conditionCount: number): Projection[] {
  const intercept = extendBasis([], new Array(conditionCount).fill(0));
  const effects = factors.map((factor, index): Projection => {
    const others = factors.toSpliced(index, 1).reduce(extendBasis, intercept);
    const basis = extendBasis(others, factor).slice(others.length);
    return (vector) => subtractProjection(vector, basis).map((residual, i) => vector[i] - residual);
  });
  const additive = factors.reduce(extendBasis, intercept);
  return [...effects, (vector) => subtractProjection(vector, additive)];
}

/** What the analysis needs of one condition's estimate. */
export interface BlockedEstimate extends Pick<Estimate, "value" | "used" | "roundingError" | "selectionSe"> {
  truthErrors?: ReadonlyMap<string, number>;
  /** Replication j is in block j mod MAX_BLOCK_COUNT. */
  blockInfluence: Float64Array;
}

export function toBlockedEstimate(estimate: Estimate): BlockedEstimate {
  const { value, used, roundingError, selectionSe, truthError } = estimate;
  const influence = estimate.getInfluence();
  const blockInfluence = new Float64Array(Math.min(MAX_BLOCK_COUNT, influence.length));
  for (let j = 0; j < influence.length; j++) blockInfluence[j % MAX_BLOCK_COUNT] += influence[j];
  return { value, used, roundingError, selectionSe, truthErrors: truthError?.errors, blockInfluence };
}

function centreVector(vector: Float64Array): Float64Array {
  const mean = vector.reduce((sum, value) => sum + value, 0) / vector.length;
  return vector.map((value) => value - mean);
}

function sumSquares(vectors: readonly Float64Array[]): number {
  return vectors.reduce((sum, vector) => sum + computeDotProduct(vector, vector), 0);
}

/** An estimate of tr(Σ²), where Σ is the covariance of the sum of the independent `errors`. */
function estimateSquaredTrace(errors: readonly Float64Array[]): number {
  let sum = 0;
  for (const [g, error] of errors.entries())
    for (const other of errors.slice(0, g))
      sum += 2 * computeDotProduct(error, other) * computeDotProduct(error, other);
  return sum;
}

export class VarianceAnalysis {
  private readonly scale: number;
  private readonly roundingError: number;
  private readonly centred: Float64Array;
  /** Each block's contribution to the errors of the centred values. */
  private readonly errors: Float64Array[];
  private readonly totalSquares: number;
  private readonly noiseSquares: number;

  constructor(private readonly estimates: readonly BlockedEstimate[]) {
    const centred = centreVector(Float64Array.from(estimates, ({ value }) => value));
    const scale = chooseScale(findMaxMagnitude(centred));
    this.scale = scale;
    this.roundingError = estimates.reduce((max, { roundingError }) => Math.max(max, roundingError), 0);
    this.centred = centred.map((value) => value / scale);
    const blockCount = estimates.reduce((max, { blockInfluence }) => Math.max(max, blockInfluence.length), 0);
    const replicationCount = estimates.reduce((max, { used }) => Math.max(max, used), 0);
    // The block sums add up to 0, which costs one degree of freedom of the blocks in place of one of the replications.
    const correction = Math.sqrt((1 - 1 / replicationCount) / (1 - 1 / blockCount));
    this.errors = Array.from({ length: blockCount }, (_, block) =>
      centreVector(
        Float64Array.from(estimates, ({ blockInfluence }) => (correction * (blockInfluence[block] ?? 0)) / scale),
      ),
    );
    this.totalSquares = sumSquares([this.centred]);
    this.noiseSquares = sumSquares(this.errors);
  }

  /** False if the estimates differ only by rounding error. */
  get hasVariance(): boolean {
    return this.dropRoundingError(this.centred) === this.centred;
  }

  /** The fraction of the variance that the Monte Carlo errors are expected to cause. */
  get noiseShare(): number {
    return Math.min(1, this.noiseSquares / this.totalSquares);
  }

  /** Returns zeros in place of a vector that may be only rounding error. */
  private dropRoundingError(vector: Float64Array): Float64Array {
    const isSignificant = this.scale * findMaxMagnitude(vector) > this.roundingError;
    return isSignificant ? vector : new Float64Array(vector.length);
  }

  /** The variance of the linear function of the estimates with this `gradient`. */
  private computeLinearVariance(gradient: Float64Array): number {
    const weights = Array.from(gradient, (value) => value / this.scale);
    const truthErrors = sumTruthErrors(
      this.estimates.map(({ truthErrors: errors }) => ({ truthError: errors && { errors } })),
      weights,
    );
    const independentSe = this.estimates.reduce(
      (se, { selectionSe = 0 }, i) => Math.hypot(se, weights[i] * selectionSe),
      computeTruthSe(truthErrors),
    );
    const blockErrors = Float64Array.from(this.errors, (error) => computeDotProduct(gradient, error));
    return sumSquares([blockErrors]) + independentSe * independentSe;
  }

  /**
   * The share of the sum of squares that `project` keeps. Noise adds to every sum of squares, so the interval reaches from
   * the share to its value without the expected noise. Near 0 or 1 the error is quadratic, which a second term allows for.
   */
  estimateShare(project: Projection): Estimate {
    const { centred, errors, totalSquares, noiseSquares } = this;
    const [effect, ...effectErrors] = [centred, ...errors].map((vector) => this.dropRoundingError(project(vector)));
    const value = Math.min(1, sumSquares([effect]) / totalSquares);
    const gradient = effect.map((item, i) => (2 * (item - value * centred[i])) / totalSquares);
    const linearVariance = this.computeLinearVariance(gradient);
    // To second order, the error e changes the share by e′(P − share) e / totalSquares.
    const otherErrors = errors.map((error, g) => error.map((item, i) => item - effectErrors[g][i]));
    const [rise, fall] = [
      ((1 - value) * Math.sqrt(estimateSquaredTrace(effectErrors))) / totalSquares,
      (value * Math.sqrt(estimateSquaredTrace(otherErrors))) / totalSquares,
    ];
    // The gradient is itself noisy, so the linear variance has twice the quadratic term in place of once.
    const quadraticVariance = 2 * (rise * rise + fall * fall);
    const variance = Math.max(linearVariance - quadraticVariance, linearVariance / 2);
    const signalSquares = totalSquares - noiseSquares;
    const adjusted = (value * totalSquares - sumSquares(effectErrors)) / signalSquares;

    const getInterval = (alpha: number): Interval => {
      const t = computeCriticalT(alpha, errors.length - 1);
      if (Number.isNaN(t + linearVariance)) return NO_INTERVAL;
      if (!(signalSquares > 0)) return [0, 1];
      const inflation = totalSquares / signalSquares;
      const getMargin = (quadratic: number): number => inflation * (t * Math.sqrt(linearVariance) + t * t * quadratic);
      return [
        Math.max(0, Math.min(value, adjusted) - getMargin(fall)),
        Math.min(1, Math.max(value, adjusted) + getMargin(rise)),
      ];
    };
    return {
      value,
      se: Math.sqrt(variance),
      used: this.estimates.reduce((min, { used }) => Math.min(min, used), Infinity),
      roundingError: this.estimates.length * RELATIVE_ROUNDING_ERROR,
      distributionFree: false,
      getInterval,
      getInfluence: () => Float64Array.from(errors, (error) => computeDotProduct(gradient, error)),
    };
  }
}
