import type { MixingDistribution } from "../priors/mixing.js";
import { type LatticeMap, toRate } from "./lattice-map.js";

const LOG_TOLERANCE = -25;
const MIN_COORDINATE = -6;

/** Σ_m Poisson(m; λ) · Z_m over a set of counts m ≥ 1, as a function of the rate λ. */
export interface RateSeries {
  getLogValue(rate: number): number;
  /** An upper bound on the log value at this rate and all higher rates. */
  getLogUpperBound(rate: number): number;
  /** Above this rate, runs have one or two points, so the series is smooth between adjacent nodes. */
  smoothRate: number;
  /** Above this rate, the series does not increase. */
  saturationRate: number;
}

/** Evenly spaced nodes in τ. The integrand is negligible beyond both ends. */
export interface Segment {
  start: number;
  step: number;
  /** At each node, the log of H's density in τ, and the log of the series. */
  logDensities: number[];
  logValues: number[];
}

/**
 * A series times the density of the mixing distribution H, as a function of τ, with the upper bounds of
 * docs/algorithms.md, "The integral over the rate". A cell is the interval [from, from + step].
 */
export class Integrand {
  private readonly logValuesByNode = new Map<number, number>();

  /** `logLowEstimate` underestimates the log of the integral. A cell is negligible if it is small relative to that. */
  constructor(
    private readonly series: RateSeries,
    private readonly mixing: MixingDistribution,
    private readonly map: LatticeMap,
    public logLowEstimate: number,
  ) {}

  listEvaluatedRates(): number[] {
    return [...this.logValuesByNode.keys()].map((τ) => this.getRate(τ));
  }

  /** Raises the low estimate to the mass of the narrowest possible peak at the node τ. */
  raiseLowEstimate(τ: number): void {
    if (this.boundLogMassAbove(τ) + this.getLogValue(τ) < this.logLowEstimate) return;
    const minWidth = Math.min(this.mixing.minFeatureWidth, Math.max(1e-3, 1 / Math.sqrt(1 + this.getRate(τ))));
    this.logLowEstimate = Math.max(
      this.logLowEstimate,
      this.getLogDensity(τ) + this.getLogValue(τ) + Math.log(minWidth),
    );
  }

  /** The left ends of the cells of width 1, outside which the integral is negligible. */
  findUnitCells(): number[] {
    let end = 1;
    for (; ; end++) {
      this.raiseLowEstimate(end);
      if (!(this.boundLogMassAbove(end) + this.boundLogValueAbove(end) > this.logCutoff)) break;
    }
    let start = 1;
    const boundBelowStart = (τ: number): number => this.boundLogValueBelow(start, τ);
    while (start > MIN_COORDINATE && this.maximiseBound(MIN_COORDINATE, start, boundBelowStart) > this.logCutoff)
      this.raiseLowEstimate(--start);
    return Array.from({ length: end - start }, (_, i) => start + i);
  }

  /** Whether the upper bound on a cell's mass is above the cutoff. */
  isSignificant(from: number, step: number): boolean {
    const to = from + step;
    const bound = this.createCellBound(from, step);
    // The bound's height above the chord at the midpoint also limits how far its maximum exceeds the sampled values.
    const excess = Math.max(0, bound(from + step / 2) - (this.getLogValue(from) + this.getLogValue(to)) / 2) || 0;
    const logMaxEndValue = Math.max(this.getLogValue(from), this.getLogValue(to));
    if (this.boundLogMassAbove(from) + logMaxEndValue + 1.2 * excess < this.logCutoff) return false;
    return this.maximiseBound(from, to, bound) + excess / 12 > this.logCutoff;
  }

  /** Evaluates the nodes of adjacent cells. `curvatures` bounds the log series' downward curvature in τ at each node. */
  evaluateSegment(cells: number[], step: number): { segment: Segment; curvatures: number[] } {
    const nodes = [...cells, cells[cells.length - 1] + step];
    const logDensities = nodes.map((τ) => this.getLogDensity(τ));
    const logValues = nodes.map((τ) => this.getLogValue(τ));
    const curvatures = nodes.map((τ, i) => {
      const derivative = Math.min(1, this.map.getDerivative(τ));
      return this.boundCurvature(i < cells.length ? τ : τ - step, step) * derivative * derivative;
    });
    return { segment: { start: cells[0], step, logDensities, logValues }, curvatures };
  }

  private get logCutoff(): number {
    return this.logLowEstimate + LOG_TOLERANCE;
  }

  private getRate(τ: number): number {
    return toRate(this.map, τ);
  }

  private getLogValue(τ: number): number {
    return this.logValuesByNode.getOrInsertComputed(τ, () => this.series.getLogValue(this.getRate(τ)));
  }

  private getLogDensity(τ: number): number {
    return this.mixing.logDensity(this.map.toLogRate(τ)) + Math.log(this.map.getDerivative(τ));
  }

  /** An upper bound on the log series at τ and above. Below `smoothRate`, the series' own bound is not worth its cost. */
  private boundLogValueAbove(τ: number): number {
    const { saturationRate, smoothRate } = this.series;
    const rate = this.getRate(τ);
    if (rate >= saturationRate) return this.getLogValue(τ);
    return rate >= smoothRate ? this.series.getLogUpperBound(rate) : 0;
  }

  /** An upper bound on the log series at τ < node. It holds because e^λ · series / λ increases with λ. */
  private boundLogValueBelow(node: number, τ: number): number {
    return this.getLogValue(node) + this.getRate(node) + this.map.toLogRate(τ) - this.map.toLogRate(node);
  }

  /** An upper bound on the log of H's mass above τ. */
  private boundLogMassAbove(τ: number): number {
    return τ > 0 ? Math.min(0, this.mixing.boundLogSurvival(this.map.toLogRate(τ))) : 0;
  }

  /** The maximum of log density + bound on [from, to], over a grid that resolves the density. */
  private maximiseBound(from: number, to: number, bound: (τ: number) => number): number {
    const featureCount = ((to - from) * this.map.getDerivative(Math.min(0, from))) / this.mixing.minFeatureWidth;
    const intervalCount = 2 ** Math.max(2, Math.ceil(Math.log2(featureCount / 2)));
    let logMax = -Infinity;
    for (let i = 0; i <= intervalCount; i++) {
      const τ = from + ((to - from) * i) / intervalCount;
      logMax = Math.max(logMax, this.getLogDensity(τ) + bound(τ));
    }
    return logMax;
  }

  /** An upper bound on the log series in a cell: its chord in log λ, plus a term for the factor e^−λ or the observed curvature. */
  private createCellBound(from: number, step: number): (τ: number) => number {
    const to = from + step;
    const leftValue = this.getLogValue(from);
    const rightValue = this.getLogValue(to);
    const leftLogRate = this.map.toLogRate(from);
    const width = this.map.toLogRate(to) - leftLogRate;
    const curvature = this.getRate(from) < this.series.smoothRate ? undefined : this.boundCurvature(from, step);
    return (τ) => {
      if (leftValue === -Infinity || rightValue === -Infinity)
        return Math.max(leftValue, this.boundLogValueBelow(to, τ));
      const fraction = (this.map.toLogRate(τ) - leftLogRate) / width;
      const chord = (1 - fraction) * leftValue + fraction * rightValue;
      if (curvature === undefined)
        return chord + (1 - fraction) * this.getRate(from) + fraction * this.getRate(to) - this.getRate(τ);
      return curvature === 0 ? chord : chord + (curvature * fraction * (1 - fraction) * width * width) / 2;
    };
  }

  /** The log series' downward curvature in log λ on a cell is at most λ. Above `smoothRate`, this uses twice the value at the cell's ends. */
  private boundCurvature(from: number, step: number): number {
    if (this.getRate(from) >= this.series.saturationRate) return 0;
    const maxRate = this.getRate(from + step);
    if (this.getRate(from) < this.series.smoothRate) return maxRate;
    return Math.min(
      maxRate,
      2 * Math.max(0, this.estimateCurvature(from, step), this.estimateCurvature(from + step, step)),
    );
  }

  /** Minus the second derivative of the log series in log λ, by divided differences. */
  private estimateCurvature(τ: number, step: number): number {
    const [left, centre, right] = [τ - step, τ, τ + step].map((node) => this.map.toLogRate(node));
    const leftSlope = (this.getLogValue(τ) - this.getLogValue(τ - step)) / (centre - left);
    const rightSlope = (this.getLogValue(τ + step) - this.getLogValue(τ)) / (right - centre);
    return (2 * (leftSlope - rightSlope)) / (right - left);
  }
}
