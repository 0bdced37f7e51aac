import type { Variates } from "../../numerics/random.js";
import { BoundedMap } from "../../util/memo.js";
import type { Workspace } from "../filter/workspace.js";
import type { GroupedData, HeightPrior } from "../groups.js";
import type { Ball } from "./ball.js";
import { buildStepsAtSites, type CutPrior, createPartialDraw, type PartialDraw } from "./cut-priors.js";
import { HeightBins } from "./height-bins.js";
import { createSites, type Sites } from "./sites.js";
import { sampleTiltedRuns, type WeightedRuns } from "./tilted-draws.js";
import { TiltedFilter } from "./tilted-filter.js";
import { TiltedLayers } from "./tilted-layers.js";
import { MAX_PROBE_TILT, type TiltedData } from "./tilted-state.js";

const MIN_PROBES = 256;
/** The larger of these limits applies. It also limits θ, which would diverge if no draw can reach the ball's boundary. */
const MAX_PROBES = { absolute: 50_000, perPoint: 16 };
const MAX_SEARCH_PASSES = 14;
/** The search for θ is repeated with more probes at most this many times. */
const MAX_SEARCH_REPEATS = 3;
/** The search stops when the predicted decrease of the log bound is below this. */
const SEARCH_TOLERANCE = 0.1;

/** The posterior under a cut prior, times exp(θ D), where D is the L¹ distance from f₀ at `probeCount` probes. */
export interface TiltParameters {
  cuts: CutPrior;
  θ: number;
  probeCount: number;
}

/** The tilt under which the mean of D is ε. */
export interface Tilt extends TiltParameters {
  /** log Z_θ − θε: Chernoff's bound on the evidence outside the ball. */
  logBound: number;
  /** The standard deviation of D under the tilt. */
  deviation: number;
}

export interface TiltedDraw {
  count: number;
  logWeight: number;
  computeDistance(): number;
}

export function createZeroTilt(cuts: CutPrior): TiltParameters {
  return { cuts, θ: 0, probeCount: MIN_PROBES };
}

/** Samples from the posterior of one data set, exponentially tilted towards the boundary of one ball. */
export class ImportanceSampler {
  private readonly data: TiltedData;
  private readonly sitesByProbeCount = new BoundedMap<number, Sites>(3);
  private readonly previousTilts: Tilt[] = [];

  constructor(
    readonly groups: GroupedData,
    heights: HeightPrior,
    workspace: Workspace,
    readonly ball: Ball,
  ) {
    this.data = { groups, heights, workspace, bins: new HeightBins(groups.n, heights) };
  }

  /** The search starts at the θ of the most similar previous cut prior, or else at that of a single step of height 1/2. */
  findTilt(cuts: CutPrior): Tilt {
    // With more steps than points, most heights come from the prior. If such draws are far outside the ball, θ is 0.
    const { limit, epsilon } = this.ball;
    if (
      "getNormalApproximation" in limit &&
      cuts.jumps > this.groups.n &&
      limit.getNormalApproximation(Infinity).mean > 2 * epsilon
    ) {
      const zeroTilt = createZeroTilt(cuts);
      return {
        ...zeroTilt,
        logBound: this.createFilter(cuts, zeroTilt.probeCount).computeLogEvidence(0),
        deviation: 0,
      };
    }
    const defaultTheta = 4 * epsilon * this.groups.n + 10;
    const computeDissimilarity = (other: Tilt): number =>
      Math.abs(Math.log((other.cuts.jumps + 1e-9) / (cuts.jumps + 1e-9)));
    const nearest = this.previousTilts.toSorted((a, b) => computeDissimilarity(a) - computeDissimilarity(b))[0];
    let tilt = this.minimiseBound(cuts, nearest?.θ || defaultTheta);
    for (let i = 0; i < MAX_SEARCH_REPEATS && this.chooseProbeCount(cuts, tilt.θ) > 2 * tilt.probeCount; i++)
      tilt = this.minimiseBound(cuts, tilt.θ);
    this.previousTilts.push(tilt);
    return tilt;
  }

  sampleDraws(
    { cuts, θ, probeCount }: TiltParameters,
    count: number,
    variates: Variates,
    visit: (draw: TiltedDraw) => void,
  ): void {
    const { ball, data } = this;
    const filter = this.createFilter(cuts, probeCount);
    const { x } = filter.sites;
    const visitRuns = (runs: WeightedRuns, partialDraw: PartialDraw): void => {
      const computeDistance = (): number => {
        const draw = "minAtomGap" in ball.limit ? buildStepsAtSites(x, runs) : partialDraw.build(data.heights);
        return ball.computeDistance(draw, variates);
      };
      visit({ count: partialDraw.count, logWeight: runs.logWeight, computeDistance });
    };
    if (filter instanceof TiltedFilter) {
      sampleTiltedRuns(filter, θ, count, variates, (runs) =>
        visitRuns(runs, filter.cuts.sampleJumps(x, runs, variates)),
      );
    } else {
      for (const runs of filter.sampleRuns(θ, count, variates))
        visitRuns(runs, createPartialDraw(x, runs, runs.pattern, variates));
    }
  }

  /** A jump between two probes changes the log weight by up to half a probe's tilt. This count keeps the total variance near 1/2. */
  private chooseProbeCount(cuts: CutPrior, θ: number): number {
    const requiredCount = Math.min(θ * Math.max(1, 0.05 * Math.sqrt(cuts.jumps)), Math.max(θ / 2, 8 * this.groups.n));
    // Rounding up to a geometric grid lets tilts share their sites.
    const roundedCount = Math.round(Math.exp(Math.ceil(3 * Math.log(requiredCount)) / 3));
    const maxCount = Math.max(MAX_PROBES.absolute, MAX_PROBES.perPoint * this.groups.n);
    return Math.max(MIN_PROBES, Math.min(maxCount, roundedCount));
  }

  private createFilter(cuts: CutPrior, probeCount: number): TiltedFilter | TiltedLayers {
    const sites = this.sitesByProbeCount.getOrInsertComputed(probeCount, () =>
      createSites(this.groups, this.ball, probeCount),
    );
    return "logNoCut" in cuts
      ? new TiltedFilter(this.data, sites, cuts)
      : new TiltedLayers(this.data, sites, cuts.jumps);
  }

  /** Minimises the log bound, which is convex in θ, by successive parabolic interpolation. Each evaluation is one pass. */
  private minimiseBound(cuts: CutPrior, initialTheta: number): Tilt {
    const probeCount = this.chooseProbeCount(cuts, initialTheta);
    const filter = this.createFilter(cuts, probeCount);
    const evaluateBound = (θ: number): BoundPoint => ({
      θ,
      logBound: filter.computeLogEvidence(θ) - θ * this.ball.epsilon,
    });
    const points = [0.9, 1, 1.1].map((factor) => evaluateBound(factor * initialTheta));
    for (;;) {
      points.sort((a, b) => a.θ - b.θ);
      const bestIndex = points.reduce((best, point, i) => (point.logBound < points[best].logBound ? i : best), 0);
      const best = points[bestIndex];
      const middle = Math.max(1, Math.min(points.length - 2, bestIndex));
      const { vertex, curvature } = fitParabola(points[middle - 1], points[middle], points[middle + 1]);
      const extrapolationLimit = 3 * points[points.length - 1].θ;
      const θ = Math.max(0, Math.min(vertex, extrapolationLimit, MAX_PROBE_TILT * probeCount));
      const predictedDecrease = (curvature * (θ - best.θ) * (θ - best.θ)) / 2;
      const hasConverged =
        curvature > 0 ? predictedDecrease < SEARCH_TOLERANCE && θ < extrapolationLimit : θ === best.θ;
      if (hasConverged || points.length === MAX_SEARCH_PASSES || points.some((point) => point.θ === θ))
        return { cuts, probeCount, ...best, deviation: Math.sqrt(Math.max(0, curvature)) };
      points.push(evaluateBound(θ));
    }
  }
}

interface BoundPoint {
  θ: number;
  logBound: number;
}

/** If the curvature is not positive, the vertex is infinite, in the direction of descent. */
function fitParabola(left: BoundPoint, middle: BoundPoint, right: BoundPoint): { vertex: number; curvature: number } {
  const leftSlope = (middle.logBound - left.logBound) / (middle.θ - left.θ);
  const rightSlope = (right.logBound - middle.logBound) / (right.θ - middle.θ);
  const curvature = (2 * (rightSlope - leftSlope)) / (right.θ - left.θ);
  if (!(curvature > 0)) return { vertex: leftSlope > 0 ? -Infinity : Infinity, curvature: 0 };
  return { vertex: (left.θ + middle.θ) / 2 - leftSlope / curvature, curvature };
}
