import { findMaximum, logPoisson } from "../../numerics/special.js";
import { memoize } from "../../util/memo.js";
import { add, type Complex, cis, divide, expm1, multiply, ONE, scale } from "../filter/complex.js";
import type { Filter } from "../filter/filter.js";
import { computeLogRateStep } from "./count-bounds.js";

// Z_m / m! is a Taylor coefficient of e^λ Z*_λ. On the circle |λ| = ρ, that function is proportional to φ, the
// characteristic function of M's posterior under Poisson(ρ) jumps. An inverse Fourier sum gives every P(M = m) that is not
// tiny. See docs/algorithms.md, "Fourier inversion".

/** The log probability that M is outside a window, on each side. */
export const LOG_OUTSIDE_WINDOW = -30;
/** The depth at an angle is −log |φ|. Above this depth, φ is negligible. */
const NEGLIGIBLE_DEPTH = 28;
/** A probability is accurate if it is at least this fraction of the mean probability in the window. */
const MIN_RELATIVE_PROBABILITY = 3e-3;
/** The rates whose Chernoff bounds set the window's ends, in Poisson standard deviations from ρ. */
const CHERNOFF_OFFSETS = [3, 8];
/** The assumed minimum number of angles over which √depth falls by 1. A normal distribution that fills the window has 3.4. */
const ANGLES_PER_ROOT_DEPTH = 2.25;

/** Evenly spaced angles. Their number is odd, so that every angle except 0 has a conjugate. */
class FourierGrid {
  readonly size: number;

  /** Counts that differ by at most `width` do not alias. */
  constructor(width: number) {
    this.size = 2 * Math.ceil(width / 2) + 1;
  }

  getAngle(k: number): number {
    return (2 * Math.PI * k) / this.size;
  }

  /** The coefficient of φ at angle k in the sum for P(M = m). It includes the conjugate angle. */
  getCoefficient(k: number, m: number): Complex {
    return scale(cis(-this.getAngle(((m % this.size) * k) % this.size)), (k === 0 ? 1 : 2) / this.size);
  }
}

/** A Chernoff bound from another rate: the log probability that M is beyond c is at most logRatio − c · logStep. */
interface TailBound {
  logRatio: number;
  logStep: number;
}

/** φ at an angle of the grid, and the number of angles on each side at which its depth shows φ to be negligible. */
interface AngleSample {
  value: Complex;
  negligibleRadius: number;
}

/** The posterior distribution of M under Poisson(rate) jumps. All but 2e-13 of it is in [first, first + size). */
export class CountWindow {
  /** log Z*_rate */
  readonly logEvidence: number;
  readonly first: number;
  readonly size: number;
  private readonly last: number;
  private readonly grid: FourierGrid;
  /** φ at the grid's angles 0, 1, …, until it is negligible. */
  private readonly characteristic: Complex[] = [ONE];
  private readonly tailBounds: { lower: TailBound[]; upper: TailBound[] };
  private readonly anglesPerRootDepth: number;

  /** With `singleCount`, the grid avoids aliasing at that count only, which halves the number of angles. */
  constructor(
    private readonly filter: Filter,
    getLogEvidence: (rate: number) => number,
    readonly rate: number,
    private readonly singleCount?: number,
  ) {
    this.logEvidence = getLogEvidence(rate);
    const computeTailBounds = (side: -1 | 1): TailBound[] =>
      CHERNOFF_OFFSETS.map((offset) => {
        const otherRate = rate * Math.exp(side * computeLogRateStep(offset, rate));
        const logRatio = otherRate - rate + (getLogEvidence(otherRate) - this.logEvidence);
        return { logRatio, logStep: Math.log1p((otherRate - rate) / rate) };
      });
    this.tailBounds = { lower: computeTailBounds(-1), upper: computeTailBounds(1) };
    ({ first: this.first, last: this.last } = this.findRange(LOG_OUTSIDE_WINDOW));
    const fullWidth = this.last - this.first;
    const width =
      singleCount === undefined
        ? fullWidth
        : Math.min(fullWidth, this.findAliasFreeWidth(singleCount, LOG_OUTSIDE_WINDOW));
    this.grid = new FourierGrid(width);
    this.size = this.grid.size;
    this.anglesPerRootDepth = ANGLES_PER_ROOT_DEPTH * (singleCount === undefined ? 1 : width / fullWidth);
    this.evaluateCharacteristic();
  }

  /** The angles and coefficients that give Σ weight · P(M = m) from φ, on the smallest grid that is accurate enough. */
  getFourierTerms(counts: { m: number; weight: number }[]): { angle: number; coefficient: Complex }[] {
    const totalWeight = counts.reduce((sum, { weight }) => sum + weight, 0);
    const widths = counts.map(({ m, weight }) =>
      this.findAliasFreeWidth(m, LOG_OUTSIDE_WINDOW + Math.log(totalWeight / weight)),
    );
    const grid = new FourierGrid(Math.max(1, Math.min(this.last - this.first, findMaximum(widths))));
    const lastSignificantAngle = Math.ceil(((this.characteristic.length - 1) * grid.size) / this.size);
    return Array.from({ length: 1 + Math.min(lastSignificantAngle, (grid.size - 1) / 2) }, (_, k) => ({
      angle: grid.getAngle(k),
      coefficient: counts.reduce((sum, { m, weight }) => add(sum, scale(grid.getCoefficient(k, m), weight)), {
        re: 0,
        im: 0,
      }),
    }));
  }

  containsCount(m: number): boolean {
    if (this.singleCount !== undefined) return m === this.singleCount && m >= this.first && m <= this.last;
    return m >= this.first && m < this.first + this.size;
  }

  /** P(M = m) */
  readonly computeProbability: (m: number) => number = memoize((m) =>
    this.characteristic.reduce((sum, value, k) => sum + multiply(value, this.grid.getCoefficient(k, m)).re, 0),
  );

  /** Σ_j P(M = m + side · j) · e^(j · logRatio), from j = 0 to the end of the window. Each angle adds a geometric sum. */
  computeTiltedTail(m: number, side: -1 | 1, logRatio: number): number {
    const termCount = side === 1 ? this.first + this.size - m : m - this.first + 1;
    return this.characteristic.reduce((sum, value, k) => {
      const logStep = { re: logRatio, im: -side * this.grid.getAngle(k) };
      const geometricSum =
        k === 0 && logRatio === 0 ? scale(ONE, termCount) : divide(expm1(scale(logStep, termCount)), expm1(logStep));
      return sum + multiply(multiply(value, this.grid.getCoefficient(k, m)), geometricSum).re;
    }, 0);
  }

  /** False if m is outside the window, or cancellation dominates the sum for P(M = m). */
  isAccurateAt(m: number): boolean {
    return this.containsCount(m) && this.computeProbability(m) * this.size > MIN_RELATIVE_PROBABILITY;
  }

  /** The upper bound on log Z_m that follows from P(M = m) ≤ 1. */
  getLogUpperBound(m: number): number {
    return this.logEvidence - logPoisson(m, this.rate);
  }

  /** log Z_m */
  computeLogCountEvidence(m: number): number {
    return this.getLogUpperBound(m) + Math.log(Math.max(0, this.computeProbability(m)));
  }

  /** The range outside which M has a probability below e^logOutside on each side. */
  private findRange(logOutside: number): { first: number; last: number } {
    const solveForCount = ({ logRatio, logStep }: TailBound): number => (logRatio - logOutside) / logStep;
    const { lower, upper } = this.tailBounds;
    return { first: Math.floor(Math.max(0, ...lower.map(solveForCount))), last: Math.min(...upper.map(solveForCount)) };
  }

  /** The grid width at which a probability below e^logOutside aliases onto m from each side. */
  private findAliasFreeWidth(m: number, logOutside: number): number {
    const { first, last } = this.findRange(logOutside);
    return Math.max(m - first, last - m);
  }

  /** Evaluates φ at successive angles, one pass each, until it is negligible at all the remaining angles. */
  private evaluateCharacteristic(): void {
    const lastAngle = (this.size - 1) / 2;
    for (let k = 1, nextCheck = 1; k <= lastAngle; k++) {
      const { value, negligibleRadius } = this.sampleAngle(k);
      this.characteristic.push(value);
      if (k < nextCheck || !(negligibleRadius > 0)) continue;
      if (k === lastAngle) break;
      if (this.isNegligibleBetween(k, negligibleRadius, lastAngle, this.sampleAngle(lastAngle).negligibleRadius)) break;
      nextCheck = 2 * k;
    }
  }

  private sampleAngle(k: number): AngleSample {
    const { logScale, value } = this.filter.computeCharacteristic(this.rate, this.grid.getAngle(k));
    const depth = this.logEvidence - logScale - Math.log(Math.abs(value.re) + Math.abs(value.im));
    return {
      value: scale(value, Math.exp(logScale - this.logEvidence)),
      negligibleRadius: this.anglesPerRootDepth * (Math.sqrt(Math.max(0, depth)) - Math.sqrt(NEGLIGIBLE_DEPTH)),
    };
  }

  /** Bisects geometrically between the angles `low` and `high`, until the negligible radii cover the interval. */
  private isNegligibleBetween(low: number, lowRadius: number, high: number, highRadius: number): boolean {
    if (!(lowRadius > 0 && highRadius > 0)) return false;
    if (Math.floor(low + lowRadius) + 1 >= Math.ceil(high - highRadius)) return true;
    const middle = Math.round(Math.sqrt(Math.floor(low + lowRadius + 1) * Math.ceil(high - highRadius - 1)));
    const middleRadius = this.sampleAngle(middle).negligibleRadius;
    return (
      this.isNegligibleBetween(low, lowRadius, middle, middleRadius) &&
      this.isNegligibleBetween(middle, middleRadius, high, highRadius)
    );
  }
}
