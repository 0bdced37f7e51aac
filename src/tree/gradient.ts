/** A column is dropped as collinear if the earlier columns explain all but this fraction of its sum of squares. */
const COLLINEARITY_TOLERANCE = 1e-10;

export interface Gradient {
  /** A unit vector. */
  direction: Float64Array;
  residualVariance: number;
}

/** Fits the least-squares plane of a node, by Cholesky factorisation of its centred and scaled columns. */
export class GradientFit {
  private standardized: Float64Array[] = [];

  /**
   * Returns the plane's gradient for the first `count` rows. `responses` must be centred. The result is undefined if the
   * plane is flat, or if the fit has no residual degrees of freedom.
   */
  computeGradient(columns: readonly Float64Array[], responses: Float64Array, count: number): Gradient | undefined {
    const d = columns.length;
    if (count <= d + 1) return undefined;
    if (!(this.standardized[0]?.length >= count))
      this.standardized = columns.map(() => new Float64Array(responses.length));
    const { standardized } = this;
    const scales = columns.map((column, axis) => standardizeColumn(column, count, standardized[axis]));
    const { slopes, explainedSquares } = solveLeastSquares(standardized, responses, count);
    const direction = normalizeVector(slopes.map((slope, axis) => slope / scales[axis]));
    if (!direction) return undefined;
    const residualSquares = Math.max(0, dot(responses, responses, count) - explainedSquares);
    return { direction, residualVariance: residualSquares / (count - d - 1) };
  }
}

function dot(first: Float64Array, second: Float64Array, count: number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += first[i] * second[i];
  return sum;
}

/** Writes (column − mean) / scale to `output`, and returns the scale, which keeps squares from overflowing. */
function standardizeColumn(column: Float64Array, count: number, output: Float64Array): number {
  let sum = 0;
  let maxOffset = 0;
  for (let i = 0; i < count; i++) {
    const offset = column[i] - column[0];
    sum += offset;
    maxOffset = Math.max(maxOffset, Math.abs(offset));
  }
  const meanOffset = sum / count;
  const scale = maxOffset || 1;
  for (let i = 0; i < count; i++) output[i] = (column[i] - column[0] - meanOffset) / scale;
  return scale;
}

/** Solves XᵀX β = Xᵀy through XᵀX = L Lᵀ. A collinear column gets a pivot of 0 and a slope of 0. */
function solveLeastSquares(
  columns: readonly Float64Array[],
  responses: Float64Array,
  count: number,
): { slopes: Float64Array; explainedSquares: number } {
  const d = columns.length;
  // `factor` has the rows of L, and `whitened` solves L w = Xᵀy.
  const factor = columns.map(() => new Float64Array(d));
  const whitened = new Float64Array(d);
  for (let j = 0; j < d; j++) {
    for (let i = 0; i < j; i++) {
      if (factor[i][i] > 0)
        factor[j][i] = (dot(columns[j], columns[i], count) - dot(factor[j], factor[i], i)) / factor[i][i];
    }
    const sumOfSquares = dot(columns[j], columns[j], count);
    const unexplained = sumOfSquares - dot(factor[j], factor[j], j);
    if (!(unexplained > COLLINEARITY_TOLERANCE * sumOfSquares)) continue;
    factor[j][j] = Math.sqrt(unexplained);
    whitened[j] = (dot(columns[j], responses, count) - dot(factor[j], whitened, j)) / factor[j][j];
  }
  // Back substitution solves Lᵀ β = w.
  const slopes = new Float64Array(d);
  for (let j = d - 1; j >= 0; j--) {
    let remainder = whitened[j];
    for (let i = j + 1; i < d; i++) remainder -= factor[i][j] * slopes[i];
    slopes[j] = factor[j][j] > 0 ? remainder / factor[j][j] : 0;
  }
  return { slopes, explainedSquares: dot(whitened, whitened, d) };
}

/** Returns the unit vector along `vector`, or undefined if it is zero or not finite. */
function normalizeVector(vector: Float64Array): Float64Array | undefined {
  const maxMagnitude = vector.reduce((max, component) => Math.max(max, Math.abs(component)), 0);
  if (!(maxMagnitude > 0 && maxMagnitude < Infinity)) return undefined;
  const rescaled = vector.map((component) => component / maxMagnitude);
  const norm = Math.sqrt(dot(rescaled, rescaled, rescaled.length));
  return rescaled.map((component) => component / norm);
}
