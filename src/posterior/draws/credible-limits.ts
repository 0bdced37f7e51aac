// Credible limits from D posterior draws.
//
// A further draw, or a truth that comes from the prior, is exchangeable with the D draws. It is therefore below the k-th
// smallest with probability k / (D + 1), so the limit at probability p has the rank p(D + 1). A fractional rank is rounded
// at random, which keeps that probability exact for any continuous distribution. Interpolation would not.

/** Absorbs the rounding error of probabilities such as (1 − 0.9) / 2. */
const RELATIVE_TOLERANCE = 1e-9;

/** The smallest D for which the rank p(D + 1) is in [1, D]. */
export function computeMinDrawCount(probability: number): number {
  const tailProbability = Math.min(probability, 1 - probability);
  return Math.ceil((1 - RELATIVE_TOLERANCE) / tailProbability) - 1;
}

/** The probabilities of the two limits of an equal-tailed interval. */
export function getLimitProbabilities(credibility: number): [lower: number, upper: number] {
  return [(1 - credibility) / 2, (1 + credibility) / 2];
}

/**
 * The rank, counted from 1, of the credible limit at `probability`. `rankOffset` is uniform on [0, 1) and independent of
 * the draws. The limits of one fit share it, so that they increase with `probability`.
 */
export function computeLimitRank(probability: number, drawCount: number, rankOffset: number): number {
  const minDrawCount = computeMinDrawCount(probability);
  if (drawCount < minDrawCount)
    throw new RangeError(`a credible limit at ${probability} needs at least ${minDrawCount} draws, got ${drawCount}`);
  const rank = Math.floor(probability * (drawCount + 1) + rankOffset);
  return Math.max(1, Math.min(drawCount, rank));
}

/** The credible limit at `probability` of a scalar, given its value in each draw. */
export function computeCredibleLimit(values: readonly number[], probability: number, rankOffset: number): number {
  return Float64Array.from(values).sort()[computeLimitRank(probability, values.length, rankOffset) - 1];
}

/** The lower median, which is one of the values, so the median of counts is a count. */
export function computeLowerMedian(values: readonly number[]): number {
  return Float64Array.from(values).sort()[Math.ceil(values.length / 2) - 1];
}
