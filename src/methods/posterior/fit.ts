import { getSupport } from "../../data/support.js";
import type { Sample, Truth } from "../../data/types.js";
import { type Random, Variates } from "../../numerics/random.js";
import { L1, type Norm } from "../../posterior/distance/distance-table.js";
import { Band, type BandLimits, evaluateDraw } from "../../posterior/draws/band.js";
import { computeCredibleLimit } from "../../posterior/draws/credible-limits.js";
import type { Draw } from "../../posterior/draws/steps.js";
import { groupData, type HeightPrior } from "../../posterior/groups.js";
import type { StepModel } from "../../posterior/model.js";
import { type Ball, createContinuousBall } from "../../posterior/small-mass/ball.js";
import type { Json } from "../../util/canonical.js";
import { lazy } from "../../util/memo.js";
import { type FixedPoint, getCoordinates } from "../fixed-point.js";
import type { Replication } from "../method.js";
import { DiscreteDistances } from "./discrete-distances.js";
import type { ScoredPosterior } from "./draw-measures.js";
import { evaluateDrawAtPoint } from "./point-values.js";
import { getTruthCache, type TruthCache, type TruthGrid } from "./truth-cache.js";

export const BAND_GRID_SIZE = 200;
const MIN_ERROR_GRID_SIZE = 2048;

/** The operations that the measures need from a posterior, which may be exact or a Markov chain. */
export interface PosteriorSource {
  heights: HeightPrior;
  /** See StepModel. */
  sizeBias: number;
  /** Visits the same draws whenever it is given the same stream. */
  visitDraws(random: Random, visit: (draw: Draw) => void): void;
  /** The posterior mean at sorted points. */
  computeMean(points: Float64Array): Float64Array;
  /** P(M ≥ threshold | data) */
  getTailMass(threshold: number): number;
}

/** Compares a posterior with the truth. Each result is computed on first use, and all use the same draws. */
export class PosteriorFit<Source extends PosteriorSource = PosteriorSource> implements ScoredPosterior {
  readonly truth: Truth;
  private readonly truthCache: TruthCache;
  private readonly distancesByNorm = new Map<string, number[]>();
  private readonly logMassByEpsilon = new Map<number, number>();
  private readonly limitsByCredibility = new Map<number, BandLimits>();
  private readonly valuesByPoint = new Map<number, number[]>();

  /** `streamKey` identifies the cell's random streams. */
  constructor(
    readonly source: Source,
    private readonly replication: Replication,
    readonly n: number,
    private readonly streamKey: Json,
  ) {
    this.truth = replication.truth;
    this.truthCache = getTruthCache(this.truth);
  }

  get sample(): Sample {
    return this.replication.sample(this.n);
  }

  get bandGrid(): TruthGrid {
    return this.truthCache.getGrid(BAND_GRID_SIZE);
  }

  /** The distance of each draw from f₀. */
  getDistances(norm: Norm): number[] {
    return this.distancesByNorm.getOrInsertComputed(`${norm.p} ${norm.trim}`, () => {
      const discrete = this.getDiscreteDistances();
      if (discrete) return this.mapDraws((draw, variates) => discrete.computeDistance(draw, norm, variates));
      const { heights, sizeBias } = this.source;
      return this.mapDraws((draw, variates) =>
        draw.built
          ? this.truthCache.getDistanceTable().computeDistance(draw, norm)
          : this.truthCache
              .getLimitingDistance(heights, norm)
              .sampleDistance(draw.count + 1, this.n, sizeBias, variates),
      );
    });
  }

  getL1Distances(): number[] {
    return this.getDistances(L1);
  }

  getPointValues(at: FixedPoint): number[] {
    const [point] = getCoordinates(at, 1);
    return this.valuesByPoint.getOrInsertComputed(point, () =>
      this.mapDraws((draw, variates) => evaluateDrawAtPoint(draw, point, this.source, this.getGroups, variates)),
    );
  }

  computePointMean(at: FixedPoint): number {
    return this.source.computeMean(Float64Array.from(getCoordinates(at, 1)))[0];
  }

  /** The log mass outside the L¹ ball of radius `epsilon`, from an exact posterior's estimator. */
  getLogMass(epsilon: number, estimateLogMass: StepModel["estimateLogMass"]): number {
    return this.logMassByEpsilon.getOrInsertComputed(epsilon, () => {
      const random = this.replication.random("tilted", this.streamKey, this.n, epsilon);
      return estimateLogMass(this.createBall(epsilon), random).value;
    });
  }

  /** The number of jumps of each draw. */
  readonly getJumpCounts: () => number[] = lazy(() => this.mapDraws((draw) => draw.count));

  /** ‖posterior mean − f₀‖₁, on a grid with at least n points. */
  computeMeanError(): number {
    const { points, values } = this.truthCache.getGrid(Math.max(MIN_ERROR_GRID_SIZE, this.n));
    return (
      this.source.computeMean(points).reduce((total, mean, i) => total + Math.abs(mean - values[i]), 0) / points.length
    );
  }

  getBandLimits(credibility: number): BandLimits {
    return this.limitsByCredibility.getOrInsertComputed(credibility, () => this.getBand().computeLimits(credibility));
  }

  computeCredibleLimit(values: readonly number[], probability: number): number {
    return computeCredibleLimit(values, probability, this.getRankOffset());
  }

  /** The values of a draw on `bandGrid`. */
  evaluateOnBandGrid(draw: Draw, variates: Variates): Float64Array {
    const { points } = this.bandGrid;
    return (
      this.getDiscreteDistances()?.evaluateDraw(draw, points, variates) ??
      evaluateDraw(draw, points, this.source.heights, variates)
    );
  }

  /** The draws are regenerated on each call, so they use no memory. `variates` serves the values of unbuilt draws. */
  forEachDraw(visit: (draw: Draw, variates: Variates) => void): void {
    const variates = new Variates(this.replication.random("unbuilt", this.streamKey, this.n));
    this.source.visitDraws(this.replication.random("draws", this.streamKey, this.n), (draw) => visit(draw, variates));
  }

  private mapDraws<Value>(getValue: (draw: Draw, variates: Variates) => Value): Value[] {
    const values: Value[] = [];
    this.forEachDraw((draw, variates) => values.push(getValue(draw, variates)));
    return values;
  }

  private readonly getGroups = lazy(() => groupData(this.sample));

  private readonly getRankOffset: () => number = lazy(() => this.replication.random("rank", this.streamKey, this.n)());

  private readonly getBand: () => Band = lazy(() => {
    const band = new Band(this.getRankOffset());
    this.forEachDraw((draw, variates) => band.addCurve(this.evaluateOnBandGrid(draw, variates)));
    return band;
  });

  /** Undefined unless X is discrete. */
  private readonly getDiscreteDistances = lazy(() => {
    const { atoms } = getSupport(this.truth.covariates);
    return atoms && new DiscreteDistances(atoms, this.truth, this.sample, this.source.heights);
  });

  private createBall(epsilon: number): Ball {
    const discrete = this.getDiscreteDistances();
    if (discrete) return discrete.createBall(epsilon);
    const { heights, sizeBias } = this.source;
    const { truthCache, truth, n } = this;
    const limitingDistance = truthCache.getLimitingDistance(heights, L1);
    return createContinuousBall(
      epsilon,
      truth.covariates,
      truthCache.getDistanceTable(),
      limitingDistance,
      n,
      sizeBias,
    );
  }
}
