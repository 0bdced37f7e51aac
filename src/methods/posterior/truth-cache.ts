import { getProfile } from "../../data/profile.js";
import type { Truth } from "../../data/types.js";
import { DistanceTable, type Norm } from "../../posterior/distance/distance-table.js";
import { LimitingDistance } from "../../posterior/distance/limiting-distance.js";
import type { HeightPrior } from "../../posterior/groups.js";
import { BoundedMap, lazy } from "../../util/memo.js";

const INVERSE_GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Sorted values of x, and f₀ at each. */
export interface TruthGrid {
  points: Float64Array;
  values: Float64Array;
}

/** The tables that depend only on the truth, which all replications share. */
export class TruthCache {
  readonly getDistanceTable: () => DistanceTable = lazy(
    () => new DistanceTable(getProfile(this.truth), this.truth.covariates.cdf),
  );
  private readonly limitingDistances = new Map<string, LimitingDistance>();
  private readonly gridsBySize = new BoundedMap<number, TruthGrid>(8);

  constructor(private readonly truth: Truth) {}

  getLimitingDistance(heights: HeightPrior, norm: Norm): LimitingDistance {
    return this.limitingDistances.getOrInsertComputed(
      `${heights.a} ${heights.b} ${norm.p} ${norm.trim}`,
      () => new LimitingDistance(getProfile(this.truth), this.truth.covariates.density, heights, norm),
    );
  }

  getGrid(size: number): TruthGrid {
    return this.gridsBySize.getOrInsertComputed(size, () => createGrid(this.truth, size));
  }
}

/** One point in each of `size` cells of equal probability. Golden-ratio offsets avoid aliasing with a periodic f₀. */
function createGrid(truth: Truth, size: number): TruthGrid {
  const points = new Float64Array(size).map((_, i) =>
    truth.covariates.quantile((i + ((0.5 + i * INVERSE_GOLDEN_RATIO) % 1)) / size),
  );
  const point = new Float64Array(1);
  return { points, values: points.map((x) => truth.mean(point.fill(x))) };
}

const truthCaches = new WeakMap<Truth, TruthCache>();

export function getTruthCache(truth: Truth): TruthCache {
  return truthCaches.getOrInsertComputed(truth, () => new TruthCache(truth));
}
