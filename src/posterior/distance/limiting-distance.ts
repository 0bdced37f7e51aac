import betainc from "@stdlib/math-base-special-betainc";
import type { Variates } from "../../numerics/random.js";
import { pow } from "../../numerics/special.js";
import { type InterpolationTable, interpolateTable } from "../../numerics/tabulate.js";
import { lazy } from "../../util/memo.js";
import type { HeightPrior } from "../groups.js";
import type { Norm } from "./distance-table.js";
import { createLossMomentFunction, type LossMoments } from "./loss-moments.js";

/** The numbers of quantiles of X for an L^p distance, and for the sup distance. */
const INTEGRATION_POINTS = 16_384;
const SUPREMUM_POINTS = 128;
const BISECTION_STEPS = 20;

export interface NormalDistribution {
  mean: number;
  deviation: number;
}

/**
 * The limiting distribution of the distance from f₀ of a draw with M ≫ n steps. Nearly all of its heights come from the
 * prior, so ∫ |g − f₀|^p is normal. Its mean is the prior's plus a term in n / M, and its variance is of order 1 / M.
 */
export class LimitingDistance {
  private readonly getMoments: () => LossMoments = lazy(() => this.integrateMoments());

  /** `table` is f₀ against t = F(x), and `density(t)` is the density of X at its quantile t. */
  constructor(
    private readonly table: InterpolationTable,
    private readonly density: (t: number) => number,
    private readonly heights: HeightPrior,
    private readonly norm: Norm,
  ) {}

  /** StepModel describes `sizeBias`. */
  sampleDistance(stepCount: number, n: number, sizeBias: number, variates: Variates): number {
    const { p } = this.norm;
    if (p === Infinity) return this.sampleSupremum(stepCount, variates);
    const { mean, deviation } = this.getNormalApproximation(stepCount, n, sizeBias);
    return pow(Math.max(0, mean + deviation * variates.normal()), 1 / p);
  }

  /** The distribution of ∫ |g − f₀|^p. */
  getNormalApproximation(stepCount: number, n: number, sizeBias: number): NormalDistribution {
    const { mean, meanShift, variance } = this.getMoments();
    return {
      mean: mean + (sizeBias * n * meanShift) / stepCount,
      deviation: Math.sqrt((sizeBias * variance) / stepCount),
    };
  }

  /** The midpoints of `count` equal intervals of [trim, 1 − trim]. */
  private listMidpoints(count: number): number[] {
    const { trim } = this.norm;
    return Array.from({ length: count }, (_, i) => trim + ((1 - 2 * trim) * (i + 0.5)) / count);
  }

  /** Integrates the moments over X. A step's probability is proportional to the density, which weights the terms in 1 / M. */
  private integrateMoments(): LossMoments {
    const getLossMoments = createLossMomentFunction(this.heights, this.norm.p);
    const total = { mean: 0, meanShift: 0, variance: 0 };
    for (const t of this.listMidpoints(INTEGRATION_POINTS)) {
      const moments = getLossMoments(interpolateTable(this.table, t));
      for (const key of ["mean", "meanShift", "variance"] as const) {
        const weight = key === "mean" ? 1 : this.density(t);
        total[key] += (moments[key] * weight * (1 - 2 * this.norm.trim)) / INTEGRATION_POINTS;
      }
    }
    return total;
  }

  /** The number of steps further than s from f₀ is Poisson, so P(sup ≤ s) = exp(−M ∫ P(|W − f₀| > s) dx). This inverts that. */
  private sampleSupremum(stepCount: number, variates: Variates): number {
    const { a, b } = this.heights;
    const intervals = this.listMidpoints(SUPREMUM_POINTS).map((t) => ({
      truth: interpolateTable(this.table, t),
      length: (1 - 2 * this.norm.trim) / SUPREMUM_POINTS / this.density(t),
    }));
    const targetExceedance = -Math.log(1 - variates.uniform()) / stepCount;
    let [low, high] = [0, 1];
    for (let i = 0; i < BISECTION_STEPS; i++) {
      const s = (low + high) / 2;
      const exceedance = intervals.reduce(
        (total, { truth, length }) => total + length * (betaCdf(truth - s, a, b) + betaCdf(1 - truth - s, b, a)),
        0,
      );
      if (exceedance > targetExceedance) low = s;
      else high = s;
    }
    return high;
  }
}

/** For w ≤ 1. */
function betaCdf(w: number, a: number, b: number): number {
  if (w <= 0) return 0;
  return a === 1 && b === 1 ? w : betainc(w, a, b);
}
