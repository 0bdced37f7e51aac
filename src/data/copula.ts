// Sampling of covariates from their Gaussian copula.
import { normalQuantile } from "../numerics/special.js";
import { uniformCovariates } from "./covariates.js";
import { computeClampedQuantile, convertNormalScore } from "./support.js";
import type { CovariateDistribution, Sample, Streams } from "./types.js";

/** Returns a function that replaces the independent uniforms in one row with normal scores of correlation ρ. */
function createScoreCorrelator(ρ: number, d: number, random: Streams): (columns: Float64Array[], row: number) => void {
  const independentWeight = Math.sqrt(1 - ρ);
  // A shared factor gives a positive correlation. A negative one comes from shrinking the mean of the row's scores.
  const nextFactor = ρ > 0 ? random("factor") : undefined;
  const sumWeight = (Math.sqrt(Math.max(0, 1 + (d - 1) * ρ)) - independentWeight) / d;
  return (columns, row) => {
    let sum = 0;
    for (const column of columns) {
      column[row] = normalQuantile(column[row] || Number.MIN_VALUE);
      sum += column[row];
    }
    const sharedTerm = nextFactor ? Math.sqrt(ρ) * normalQuantile(nextFactor()) : sumWeight * sum;
    for (const column of columns) column[row] = sharedTerm + independentWeight * column[row];
  };
}

/**
 * Returns a function that writes X for observations [from, to). Each axis has a separate stream, so its values do not
 * depend on d unless the correlation is negative.
 */
export function createCovariateWriter(
  distribution: CovariateDistribution,
  d: number,
  random: Streams,
): (sample: Pick<Sample, "columns">, from: number, to: number) => void {
  const { correlation } = distribution;
  const axisStreams = Array.from({ length: d }, (_, axis) => random("x", axis));
  const correlateRow = correlation === 0 ? undefined : createScoreCorrelator(correlation, d, random);
  return ({ columns }, from, to) => {
    for (const [axis, nextUniform] of axisStreams.entries()) {
      const column = columns[axis];
      for (let i = from; i < to; i++) column[i] = nextUniform();
    }
    if (correlateRow) {
      for (let i = from; i < to; i++) correlateRow(columns, i);
      for (const column of columns)
        for (let i = from; i < to; i++) column[i] = convertNormalScore(distribution, column[i]);
    } else if (distribution.quantile !== uniformCovariates.quantile) {
      for (const column of columns)
        for (let i = from; i < to; i++) column[i] = computeClampedQuantile(distribution, column[i]);
    }
  };
}
