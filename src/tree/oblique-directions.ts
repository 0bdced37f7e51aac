import { GradientFit } from "./gradient.js";
import type { Split, SplitSearch } from "./split-search.js";

/** A fitted direction must beat the best existing one by this many residual variances for each free coefficient. */
const PENALTY_PER_COEFFICIENT = 4;

/** The region between two parallel faces: lower < direction · x ≤ upper. */
export interface Slab {
  /** The direction's axis number, which is at least d. */
  axis: number;
  lower: number;
  upper: number;
}

/**
 * The oblique directions of a partition, numbered as axes d, d + 1, and so on. A node may be split along the directions
 * that it inherits from its ancestors and, if those are fewer than `maxDirections`, along its least-squares gradient.
 */
export class ObliqueDirections {
  /** The slabs of each node, oldest first. */
  readonly slabs: (readonly Slab[])[] = [[]];
  private readonly vectors: Float64Array[] = [];
  private readonly gradientFit = new GradientFit();
  private readonly point: Float64Array;
  private projections = new Float64Array(0);

  constructor(
    private readonly d: number,
    private readonly maxDirections: number,
  ) {
    this.point = new Float64Array(d);
  }

  getVector(axis: number): Float64Array {
    return this.vectors[axis - this.d];
  }

  /** Returns the coordinate of `point` along the direction `axis`. */
  projectPoint(axis: number, point: ArrayLike<number>): number {
    const vector = this.getVector(axis);
    let sum = 0;
    for (let j = 0; j < this.d; j++) sum += vector[j] * point[j];
    return sum;
  }

  /** Returns a reused column of coordinates along the direction `axis`. Only its entries at `indices` are valid. */
  projectRows(axis: number, columns: readonly Float64Array[], indices: Int32Array): Float64Array {
    if (this.projections.length < columns[0].length) this.projections = new Float64Array(columns[0].length);
    const { projections, point } = this;
    for (let i = 0; i < indices.length; i++) {
      for (let j = 0; j < this.d; j++) point[j] = columns[j][indices[i]];
      projections[indices[i]] = this.projectPoint(axis, point);
    }
    return projections;
  }

  /** Returns true if `point` lies in every slab of `node`. */
  containsPoint(node: number, point: ArrayLike<number>): boolean {
    return this.slabs[node].every(({ axis, lower, upper }) => {
      const coordinate = this.projectPoint(axis, point);
      return lower < coordinate && coordinate <= upper;
    });
  }

  /** Returns the best split of `node`, whose `count` observations `search` has loaded. */
  findBestSplit(node: number, search: SplitSearch, count: number, minChildSize: number): Split | undefined {
    const { d } = this;
    const columns = Array.from({ length: d }, (_, axis) => search.getColumn(axis));
    // The search's columns are the d axes, then the inherited directions, then the gradient.
    const slabs = this.slabs[node];
    for (const [i, { axis }] of slabs.entries())
      projectColumns(this.getVector(axis), columns, count, search.getColumn(d + i));
    const gradientColumn = d + slabs.length;
    const existingSplit = search.findBestSplit(0, gradientColumn, minChildSize);
    if (existingSplit && existingSplit.axis >= d) existingSplit.axis = slabs[existingSplit.axis - d].axis;

    if (slabs.length >= this.maxDirections || d === 1) return existingSplit;
    const gradient = this.gradientFit.computeGradient(columns, search.responses, count);
    if (!gradient) return existingSplit;
    projectColumns(gradient.direction, columns, count, search.getColumn(gradientColumn));
    const gradientSplit = search.findBestSplit(gradientColumn, gradientColumn + 1, minChildSize);
    const penalty = PENALTY_PER_COEFFICIENT * (d - 1) * gradient.residualVariance + search.tieTolerance;
    if (!gradientSplit || (existingSplit && gradientSplit.gain <= existingSplit.gain + penalty)) return existingSplit;
    gradientSplit.axis = d + this.vectors.length;
    this.vectors.push(gradient.direction);
    return gradientSplit;
  }

  /** Appends the slabs of the two children of `node`: the parent's slabs, narrowed by the split if it is oblique. */
  addChildren(node: number, axis: number, threshold: number): void {
    const inherited = this.slabs[node];
    const isNewDirection = axis >= this.d && inherited.every((slab) => slab.axis !== axis);
    const slabs = isNewDirection ? [...inherited, { axis, lower: -Infinity, upper: Infinity }] : inherited;
    for (const limit of ["upper", "lower"])
      this.slabs.push(slabs.map((slab) => (slab.axis === axis ? { ...slab, [limit]: threshold } : slab)));
  }
}

/** Projects `count` rows onto `vector`. It sums in the order of `projectPoint`, so that both give the same bits. */
function projectColumns(
  vector: Float64Array,
  columns: readonly Float64Array[],
  count: number,
  output: Float64Array,
): void {
  output.fill(0, 0, count);
  for (const [j, column] of columns.entries()) {
    const weight = vector[j];
    for (let i = 0; i < count; i++) output[i] += weight * column[i];
  }
}
