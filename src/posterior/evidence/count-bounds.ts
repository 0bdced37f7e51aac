import { logPoisson } from "../../numerics/special.js";

// If F(ρ) = Σ_m Poisson(m; ρ) · z_m and every z_m ≥ 0, then z_m ≤ F(ρ) / Poisson(m; ρ) at every rate ρ. The log of that
// bound is convex in log ρ. See docs/algorithms.md, "Fourier inversion".

/** Below this log rate, the weight of new runs in the filter's state is close to underflow. */
const MIN_LOG_RATE = -200;
/** The first step of the search in log ρ, and the factor by which later steps grow. */
const INITIAL_STEP = 0.25;
const STEP_GROWTH = 3;

/** log z_m ≤ logBound, from F at `rate`. */
export interface CountBound {
  rate: number;
  logBound: number;
}

/** The step in log ρ that shifts a Poisson distribution with mean about `count` by `deviations` standard deviations. */
export function computeLogRateStep(deviations: number, count: number): number {
  return 2 * Math.log1p(deviations / (2 * Math.sqrt(Math.max(1, count))));
}

/** Upper bounds on each z_m, from the rates evaluated so far. Each log rate is dyadic, so that searches share passes. */
export class CountBounds {
  /** Sorted by rate. */
  private readonly evaluations: { logRate: number; rate: number; logValue: number }[] = [];

  /** `getLogValue` is log F. A bound is tight when no other rate can lower its log by more than `tolerance`. */
  constructor(
    private readonly getLogValue: (rate: number) => number,
    initialRate: number,
    private readonly tolerance = 1.5,
  ) {
    this.addRate(Math.round(Math.log(Math.max(1, initialRate)) / INITIAL_STEP) * INITIAL_STEP);
  }

  getBestBound(m: number): CountBound {
    const logBounds = this.listLogBounds(m);
    const index = logBounds.indexOf(Math.min(...logBounds));
    return { rate: this.evaluations[index].rate, logBound: logBounds[index] };
  }

  /** A log bound on z_m for every m in [first, last]. Each rate's log bound is convex in m, so it is largest at an end. */
  getRangeLogBound(first: number, last: number): number {
    const firstLogBounds = this.listLogBounds(first);
    const lastLogBounds = last === first ? firstLogBounds : this.listLogBounds(last);
    return Math.min(...firstLogBounds.map((logBound, i) => Math.max(logBound, lastLogBounds[i])));
  }

  /**
   * Evaluates the rate that can lower the bound on z_m most, and returns that rate's log bound as a function of the count.
   * Returns undefined if the bound on z_m is already tight.
   */
  tightenBound(m: number): ((count: number) => number) | undefined {
    const logRate = this.chooseNextLogRate(m);
    return logRate === undefined ? undefined : this.addRate(logRate);
  }

  findTightBound(m: number): CountBound {
    while (this.tightenBound(m));
    return this.getBestBound(m);
  }

  private listLogBounds(m: number): number[] {
    return this.evaluations.map(({ rate, logValue }) => logValue - logPoisson(m, rate));
  }

  private addRate(logRate: number): (count: number) => number {
    const rate = Math.exp(logRate);
    const logValue = this.getLogValue(rate);
    this.evaluations.push({ logRate, rate, logValue });
    this.evaluations.sort((a, b) => a.logRate - b.logRate);
    return (count) => logValue - logPoisson(count, rate);
  }

  /** Expands the search until it brackets the minimum, and then bisects. */
  private chooseNextLogRate(m: number): number | undefined {
    const logBounds = this.listLogBounds(m);
    const best = logBounds.indexOf(Math.min(...logBounds));
    const { logRate } = this.evaluations[best];
    const [below, above] = [-1, 1].map((side) => ({
      distance: Math.abs(this.evaluations[best + side]?.logRate - logRate),
      increase: logBounds[best + side] - logBounds[best],
    }));
    if (best === this.evaluations.length - 1)
      return logRate + (best === 0 ? INITIAL_STEP : Math.min(4, STEP_GROWTH * below.distance));
    if (best === 0) {
      // The slope of the bound on z_0 is the mean of M. If that is below 1/2, then P(M = 0) is above 1/2.
      if (m === 0 && above.increase < above.distance / 2) return undefined;
      return logRate === MIN_LOG_RATE ? undefined : Math.max(MIN_LOG_RATE, logRate - STEP_GROWTH * above.distance);
    }
    // By convexity, the slope on one side limits the improvement on the other side.
    const maxGainBelow = (above.increase / above.distance) * below.distance;
    const maxGainAbove = (below.increase / below.distance) * above.distance;
    if (!(Math.max(maxGainBelow, maxGainAbove) > this.tolerance)) return undefined;
    const midpoint = maxGainBelow > maxGainAbove ? logRate - below.distance / 2 : logRate + above.distance / 2;
    return Math.abs(midpoint - logRate) > 1e-10 ? midpoint : undefined;
  }
}
