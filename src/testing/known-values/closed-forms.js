import betainc from "@stdlib/math-base-special-betainc";
import { range, sumBy } from "es-toolkit";

/** Returns the Beta posterior of the single height of a function with no jumps, under a Beta(a, b) prior. */
export function createHeightPosterior({ y }, { a, b } = { a: 1, b: 1 }) {
  const successCount = y.filter((label) => label).length;
  const α = successCount + a;
  const β = y.length - successCount + b;
  const cdf = (w) => betainc(Math.max(0, Math.min(1, w)), α, β);
  const quantile = (probability) => {
    let low = 0;
    let high = 1;
    for (let iteration = 0; iteration < 50; iteration++) {
      const middle = (low + high) / 2;
      if (cdf(middle) < probability) low = middle;
      else high = middle;
    }
    return low;
  };
  const grid = range(2000).map((i) => (i + 0.5) / 2000);
  const density = (w) => w ** (α - 1) * (1 - w) ** (β - 1);
  return {
    cdf,
    quantile,
    mean: α / (α + β),
    /** Returns P(|W − centre| > radius). */
    outside: (centre, radius) => cdf(centre - radius) + betainc(1 - centre - radius, β, α),
    /** Returns E g(W), by the midpoint rule. */
    expectation: (g) => sumBy(grid, (w) => density(w) * g(w)) / sumBy(grid, density),
  };
}

/** Returns the probability of two points' labels under uniform heights, given the probability that they share a step. */
export function computePairProbability([first, second], sameStepProbability) {
  return sameStepProbability * (first === second ? 1 / 3 : 1 / 6) + (1 - sameStepProbability) / 4;
}
