import type { Random } from "../numerics/random.js";
import type { Json } from "../util/canonical.js";
import type { ReplicationData } from "./generator.js";

/**
 * A distribution on ℝ^d whose axes have the same marginal distribution, joined by a Gaussian copula. The marginal may be
 * unbounded, or have atoms.
 */
export interface CovariateDistribution {
  /** Returns P(X ≤ x). */
  cdf(x: number): number;
  /** Returns the smallest x with cdf(x) ≥ t. At t = 0 and t = 1, it returns the limits of the support. */
  quantile(t: number): number;
  /** Returns the density at quantile(t). It is never called for a distribution with atoms. */
  density(t: number): number;
  /** The correlation of the normal scores of any two axes, which is at least −1 / (d − 1). */
  correlation: number;
  /** The limits of the support, if `quantile` does not return them. */
  support?: readonly [number, number];
  /** Returns quantile(Φ(z)). An unbounded distribution defines it to stay accurate where Φ(z) rounds to 1. */
  atScore?(z: number): number;
}

/** The first n observations of a replication, in order of arrival. */
export interface Sample {
  columns: Float64Array[];
  /** The same array as `columns[0]`. */
  x: Float64Array;
  y: Float64Array;
}

/** The properties of a data model that estimates are compared with. */
export interface Truth {
  /** The number of covariates. */
  d: number;
  /** Returns E(Y | X = point), which is f₀ or h. */
  mean(point: ArrayLike<number>): number;
  /** The distribution of X. */
  covariates: CovariateDistribution;
  /** True if Y is always 0 or 1. */
  binary: boolean;
  /** E|Y|^p is finite for every p below this. */
  moments: number;
  /** If d = 1, the sorted discontinuities of `mean`. If they are given, numerical integration misses no narrow step. */
  jumps?: ArrayLike<number>;
  /** True if each replication draws its own `mean`, so that this one is only an example. */
  isExampleDraw?: boolean;
  /** True if a user's function draws y. The samples of different n are then not nested, and may be dependent. */
  hasCustomData?: boolean;
  /** True for the placeholder that accompanies a generator's data. See UNKNOWN_TRUTH. */
  isUnknown?: boolean;
}

export type TrueFunction = ((point: ArrayLike<number>) => number) & Pick<Truth, "jumps">;

/** Creates the random stream for a key. */
export type Streams = (...key: Json[]) => Random;

/** One replication of a regression model. */
export interface RegressionData extends ReplicationData {
  truth: Truth;
  /** Returns the first n observations, which are the same for every method. */
  sample(n: number): Sample;
  /** The maximum n of the remaining cells, for allocating buffers. A result must not depend on it. */
  largest: number;
  /** Random streams that are the same for every method, such as those of the test points. */
  common: Streams;
}

/** Writes observations [from, to) of one replication. Successive calls cover consecutive ranges. */
export type ObservationWriter = (sample: Sample, from: number, to: number) => void;
