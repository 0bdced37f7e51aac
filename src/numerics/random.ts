import { randomBeta, randomNormal, randomPoisson } from "d3-random";
import seedrandom from "seedrandom";
import { computeSha256, type Json, toCanonicalJson } from "../util/canonical.js";
import { findUpperBound } from "./search.js";
import { pow } from "./special.js";

/** A generator of uniform variates on [0, 1). */
export type Random = () => number;

/** Creates the random stream for `key`. The hash keeps similar keys uncorrelated, and `double` has 53 random bits. */
export function stream(...key: Json[]): Random {
  return seedrandom.xor4096(computeSha256(toCanonicalJson(key))).double;
}

/** Returns a function that creates streams whose keys start with `prefix`. */
export function createStreamFactory(prefix: readonly Json[]): (...key: Json[]) => Random {
  return (...key) => stream(...prefix, ...key);
}

/** Draws variates from one stream. Each method is named after its distribution. */
export class Variates {
  readonly normal: () => number;
  private readonly createBetaSampler: (a: number, b: number) => () => number;
  private readonly createPoissonSampler: (mean: number) => () => number;

  constructor(readonly uniform: Random) {
    this.normal = randomNormal.source(uniform)();
    this.createBetaSampler = randomBeta.source(uniform);
    this.createPoissonSampler = randomPoisson.source(uniform);
  }

  beta(a: number, b: number): number {
    if (a === 1 && b === 1) return this.uniform();
    if (a >= 1 && b >= 1) return this.createBetaSampler(a, b)();
    // Beta(a, b) is G_a / (G_a + G_b) for gamma variates, and G_a = G_(a + 1) · U^(1/a). d3 applies that identity with
    // Math.pow, whose last bit differs between Node versions.
    const fraction = this.createBetaSampler(a + 1, b + 1)();
    const gammaA = fraction * pow(1 - this.uniform(), 1 / a);
    const gammaB = (1 - fraction) * pow(1 - this.uniform(), 1 / b);
    return gammaA / (gammaA + gammaB);
  }

  poisson(mean: number): number {
    return mean > 0 ? this.createPoissonSampler(mean)() : 0;
  }

  /** Draws from the zero-truncated Poisson distribution. */
  positivePoisson(mean: number): number {
    // A large mean draws the time of the first arrival, and then the number of later ones. A small mean uses inversion.
    if (mean > 1) return 1 + this.poisson(mean + Math.log1p(this.uniform() * Math.expm1(-mean)));
    let count = 1;
    let term = mean;
    let remainder = this.uniform() * Math.expm1(mean) - term;
    while (remainder > 0 && term > 0) {
      count++;
      term *= mean / count;
      remainder -= term;
    }
    return count;
  }
}

/** Returns a function that draws an index with probability proportional to its nonnegative weight. */
export function createCategoricalSampler(weights: ArrayLike<number>): (random: Random) => number {
  let total = 0;
  const cumulative = Float64Array.from(weights, (weight) => (total += weight));
  return (random) => findUpperBound(cumulative, random() * total);
}
