import type { Variates } from "../../numerics/random.js";
import { interpolateTable } from "../../numerics/tabulate.js";
import { type DistanceTable, L1 } from "../distance/distance-table.js";
import type { LimitingDistance, NormalDistribution } from "../distance/limiting-distance.js";
import type { Draw } from "../draws/steps.js";

/** The approximate distribution of the L¹ distance of a draw with `count` jumps, for a large count. */
export type NormalApproximation = (count: number) => NormalDistribution;

/** The L¹ ball of radius ε around f₀, under the distribution of X. */
export interface Ball {
  epsilon: number;
  /** The quantile t of X, and f₀ there. */
  getQuantilePoint(t: number): { x: number; truth: number };
  /** ‖draw − f₀‖₁. For an unbuilt draw, it is sampled from the limiting distribution. */
  computeDistance(draw: Draw, variates: Variates): number;
  /** The limit of many jumps. If X is discrete, each atom has its own step. Otherwise the distance is normal. */
  limit: { minAtomGap: number } | { getNormalApproximation: NormalApproximation };
}

/** The ball when X has no atoms. */
export function createContinuousBall(
  epsilon: number,
  covariates: { quantile(t: number): number },
  distanceTable: DistanceTable,
  limitingDistance: LimitingDistance,
  n: number,
  sizeBias: number,
): Ball {
  return {
    epsilon,
    getQuantilePoint: (t) => ({ x: covariates.quantile(t), truth: interpolateTable(distanceTable.table, t) }),
    computeDistance: (draw, variates) =>
      draw.built
        ? distanceTable.computeDistance(draw, L1)
        : limitingDistance.sampleDistance(draw.count + 1, n, sizeBias, variates),
    limit: { getNormalApproximation: (count) => limitingDistance.getNormalApproximation(count + 1, n, sizeBias) },
  };
}
