/**
 * Steffen's derivative at point i. The resulting cubics are monotone between adjacent points, and reproduce a
 * parabola exactly wherever the derivative is not clamped.
 */
function computeSteffenDerivative(xs: readonly number[], ys: readonly number[], i: number): number {
  const computeSecant = (k: number): number => (ys[k + 1] - ys[k]) / (xs[k + 1] - xs[k]);
  if (xs.length === 2) return computeSecant(0);
  const middle = Math.min(xs.length - 2, Math.max(1, i));
  const [left, right] = [computeSecant(middle - 1), computeSecant(middle)];
  const curvature = (right - left) / (xs[middle + 1] - xs[middle - 1]);
  const parabolaSlope = left + curvature * (2 * xs[i] - xs[middle - 1] - xs[middle]);
  const adjacent = [i - 1, i].filter((k) => k >= 0 && k < xs.length - 1).map(computeSecant);
  if (adjacent.some((slope) => slope * parabolaSlope <= 0)) return 0;
  return Math.sign(parabolaSlope) * Math.min(Math.abs(parabolaSlope), ...adjacent.map((slope) => 2 * Math.abs(slope)));
}

/** The root of the monotone cubic interpolant between points i and i + 1, which must bracket it. */
export function findMonotoneRoot(xs: readonly number[], ys: readonly number[], i: number): number {
  const width = xs[i + 1] - xs[i];
  const rise = ys[i + 1] - ys[i];
  const [startSlope, endSlope] = [i, i + 1].map((k) => width * computeSteffenDerivative(xs, ys, k));
  const evaluateCubic = (t: number): number =>
    ys[i] + t * (startSlope + t * (3 * rise - 2 * startSlope - endSlope + t * (startSlope + endSlope - 2 * rise)));
  let [low, high] = [0, 1];
  while (high - low > Number.EPSILON) {
    const middle = (low + high) / 2;
    if (Math.sign(evaluateCubic(middle)) === -Math.sign(rise)) low = middle;
    else high = middle;
  }
  return xs[i] + width * high;
}
