import type { Sample, Truth } from "../../data/types.js";
import type { Variates } from "../../numerics/random.js";
import { findUpperBound } from "../../numerics/search.js";
import { pow } from "../../numerics/special.js";
import { L1, type Norm } from "../../posterior/distance/distance-table.js";
import { evaluateDraw } from "../../posterior/draws/band.js";
import type { Draw } from "../../posterior/draws/steps.js";
import type { HeightPrior } from "../../posterior/groups.js";
import type { Ball } from "../../posterior/small-mass/ball.js";

/** Distances between draws and f₀ when X is discrete, so that only their values at the atoms matter. */
export class DiscreteDistances {
  private readonly atomPoints: Float64Array;
  private readonly atomTruths: Float64Array;
  /** Entry 2 · atom + label counts the observations with that label at that atom. */
  private readonly labelCounts: Int32Array;

  constructor(
    private readonly atoms: readonly { value: number; mass: number }[],
    private readonly truth: Truth,
    { x, y }: Sample,
    private readonly heights: HeightPrior,
  ) {
    this.atomPoints = Float64Array.from(atoms, ({ value }) => value);
    this.atomTruths = this.atomPoints.map((point) => truth.mean([point]));
    this.labelCounts = new Int32Array(2 * atoms.length);
    for (let i = 0; i < x.length; i++) this.labelCounts[2 * this.findAtom(x[i]) + y[i]]++;
  }

  /** The values of a draw at sorted atoms. In an unbuilt draw, each atom has its own step, with a Beta posterior. */
  evaluateDraw(draw: Draw, points: Float64Array, variates: Variates): Float64Array {
    if (draw.built) return evaluateDraw(draw, points, this.heights, variates);
    return points.map((point) => {
      const atom = this.findAtom(point);
      return variates.beta(
        this.labelCounts[2 * atom + 1] + this.heights.a,
        this.labelCounts[2 * atom] + this.heights.b,
      );
    });
  }

  computeDistance(draw: Draw, { p, trim }: Norm, variates: Variates): number {
    const values = this.evaluateDraw(draw, this.atomPoints, variates);
    let [massBelow, total] = [0, 0];
    for (const [atom, { mass }] of this.atoms.entries()) {
      const trimmedMass = Math.min(massBelow + mass, 1 - trim) - Math.max(massBelow, trim);
      const error = Math.abs(values[atom] - this.atomTruths[atom]);
      if (trimmedMass > 1e-12) total = p === Infinity ? Math.max(total, error) : total + trimmedMass * pow(error, p);
      massBelow += mass;
    }
    return p === Infinity ? total : pow(total, 1 / p);
  }

  createBall(epsilon: number): Ball {
    const { atomPoints, atomTruths } = this;
    const minAtomGap = atomPoints.reduce(
      (min, point, i) => (i > 0 ? Math.min(min, point - atomPoints[i - 1]) : min),
      1,
    );
    return {
      epsilon,
      getQuantilePoint: (t) => {
        const atom = this.findAtom(this.truth.covariates.quantile(t));
        return { x: atomPoints[atom], truth: atomTruths[atom] };
      },
      computeDistance: (draw, variates) => this.computeDistance(draw, L1, variates),
      limit: { minAtomGap },
    };
  }

  private findAtom(point: number): number {
    return Math.max(0, findUpperBound(this.atomPoints, point) - 1);
  }
}
