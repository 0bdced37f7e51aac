// A direct implementation of the oblique rule in docs/methods.md, one arrival at a time. It shares no code with src/tree.
import { findBestSplit, listForcedAxes, listInternalNodes } from "./tree-oracle.js";

const dot = (a, b) => a.reduce((sum, component, i) => sum + component * b[i], 0);
const createUnitVector = (d, axis) => Array.from({ length: d }, (_, i) => +(i === axis));

/** Subtracts from a column its projection on each of the orthogonal `basis` columns, and updates its slopes to match. */
function orthogonalizeColumn(column, basis) {
  return basis.reduce(({ values, slopes }, basisColumn) => {
    const coefficient = dot(values, basisColumn.values) / dot(basisColumn.values, basisColumn.values);
    return {
      values: values.map((value, i) => value - coefficient * basisColumn.values[i]),
      slopes: slopes.map((slope, i) => slope - coefficient * basisColumn.slopes[i]),
    };
  }, column);
}

/** Fits the least-squares plane by Gram–Schmidt orthogonalisation. */
function fitPlane(points) {
  const d = points[0].x.length;
  const zeroSlopes = new Array(d).fill(0);
  const basis = [{ values: points.map(() => 1), slopes: zeroSlopes }];
  for (let axis = 0; axis < d; axis++) {
    const values = points.map(({ x }) => x[axis]);
    const column = orthogonalizeColumn({ values, slopes: createUnitVector(d, axis) }, basis);
    if (dot(column.values, column.values) > 1e-20) basis.push(column);
  }
  const { values: residuals, slopes } = orthogonalizeColumn(
    { values: points.map(({ y }) => y), slopes: zeroSlopes },
    basis,
  );
  return {
    direction: slopes.map((slope) => -slope / Math.hypot(...slopes)),
    residualVariance: dot(residuals, residuals) / (points.length - d - 1),
  };
}

function findBestSplitAlong(points, directions, q) {
  const projected = points.map((point) => ({
    point,
    x: directions.map((direction) => dot(direction, point.x)),
    y: point.y,
  }));
  const split = findBestSplit(projected, [...directions.keys()], { q });
  if (!split) return undefined;
  const sides = split.sides.map((side) => side.map(({ point }) => point));
  return { ...split, direction: directions[split.axis], sides };
}

function findUnforcedSplit({ points, inheritedDirections }, axes, { q, directions }) {
  const d = axes.length;
  const existingSplit = findBestSplitAlong(points, [...axes, ...inheritedDirections], q);
  if (inheritedDirections.length >= directions || d === 1) return existingSplit;
  const { direction, residualVariance } = fitPlane(points);
  const gradientSplit = findBestSplitAlong(points, [direction], q);
  const minGain = existingSplit ? existingSplit.gain + 4 * (d - 1) * residualVariance : -Infinity;
  return gradientSplit && gradientSplit.gain > minGain ? { ...gradientSplit, isNewDirection: true } : existingSplit;
}

function splitBox(box, rule) {
  const d = box.points[0].x.length;
  const axes = Array.from({ length: d }, (_, axis) => createUnitVector(d, axis));
  const forcedDirections = listForcedAxes(box, d).map((axis) => axes[axis]);
  const forcedSplit = findBestSplitAlong(box.points, forcedDirections, rule.q);
  const split = forcedSplit ?? findUnforcedSplit(box, axes, rule);
  if (!split) {
    box.retryCount = 2 * box.points.length;
    return;
  }
  // An oblique split is recorded as axis −1.
  const ancestorAxes = [...box.ancestorAxes, axes.indexOf(split.direction)];
  const inheritedDirections = [...box.inheritedDirections, ...(split.isNewDirection ? [split.direction] : [])];
  Object.assign(box, split, {
    isForced: forcedSplit !== undefined,
    children: split.sides.map((points) => ({ points, ancestorAxes, inheritedDirections })),
  });
}

function findLeaf(box, x) {
  return box.children ? findLeaf(box.children[+(dot(box.direction, x) > box.threshold)], x) : box;
}

/** Returns the tree's splits as [...direction, threshold] in preorder, and a function that finds the leaf of a point. */
export function growObliqueOracleTree({ columns, y }, k, rule) {
  const root = { points: [], ancestorAxes: [], inheritedDirections: [] };
  for (const [i, response] of y.entries()) {
    const x = columns.map((column) => column[i]);
    const box = findLeaf(root, x);
    box.points.push({ x, y: response });
    if (box.points.length >= Math.max(8 * k(i + 1), box.retryCount ?? 0)) splitBox(box, rule);
  }
  const internalNodes = listInternalNodes(root);
  return {
    findLeaf: (x) => findLeaf(root, x),
    splits: internalNodes.map(({ direction, threshold }) => [...direction, threshold]),
    forcedCount: internalNodes.filter(({ isForced }) => isForced).length,
  };
}
