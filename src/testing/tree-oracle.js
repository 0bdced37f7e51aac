// A direct implementation of Gordon and Olshen's rule, which evaluates every split of every box. It shares no code with
// src/tree. A point is `{ x, y }`.

function computeMean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function computeSumOfSquares(values) {
  const mean = computeMean(values);
  return values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
}

function listSplits(points, axis) {
  const thresholds = [...new Set(points.map(({ x }) => x[axis]))].sort((a, b) => a - b);
  return thresholds.map((threshold) => ({
    axis,
    threshold,
    sides: [points.filter(({ x }) => x[axis] <= threshold), points.filter(({ x }) => x[axis] > threshold)],
  }));
}

function filterAdmissibleSplits(splits, count, { q, relaxOnTies }) {
  const getLargerSize = ({ sides }) => Math.max(sides[0].length, sides[1].length);
  const maxSize = Math.max(q * count + 1e-9, relaxOnTies ? Math.min(...splits.map(getLargerSize)) : 0);
  return splits.filter((split) => getLargerSize(split) <= maxSize && getLargerSize(split) < count);
}

export function findBestSplit(points, axes, rule) {
  const computeError = (subset) => computeSumOfSquares(subset.map(({ y }) => y - points[0].y));
  const totalError = computeError(points);
  const splits = axes
    .flatMap((axis) => filterAdmissibleSplits(listSplits(points, axis), points.length, rule))
    .map((split) => ({ ...split, gain: totalError - computeError(split.sides[0]) - computeError(split.sides[1]) }));
  const bestGain = Math.max(...splits.map(({ gain }) => gain));
  return splits.find(({ gain }) => gain >= bestGain - 1e-9 * totalError);
}

/** Returns the axis that GO (5.3a) forces on `box`, as a list of at most one. */
export function listForcedAxes({ ancestorAxes }, d) {
  const recentAxes = ancestorAxes.slice(-4 * d);
  if (recentAxes.length < 4 * d) return [];
  return [...new Array(d).keys()].filter((axis) => !recentAxes.includes(axis)).slice(0, 1);
}

function splitBox(box, d, rule) {
  const forcedSplit = findBestSplit(box.points, rule.forceAxes ? listForcedAxes(box, d) : [], rule);
  const split = forcedSplit ?? findBestSplit(box.points, [...new Array(d).keys()], rule);
  if (!split) {
    box.retryCount = 2 * box.points.length;
    return;
  }
  Object.assign(box, split, {
    isForced: forcedSplit !== undefined,
    children: split.sides.map((points) => ({ points, ancestorAxes: [...box.ancestorAxes, split.axis] })),
  });
}

function findLeaf(box, x) {
  return box.children ? findLeaf(box.children[+(x[box.axis] > box.threshold)], x) : box;
}

/** Returns the boxes that were split, in preorder. */
export function listInternalNodes(box) {
  return box.children ? [box, ...box.children.flatMap(listInternalNodes)] : [];
}

function growNested(points, d, k, rule) {
  const root = { points: [], ancestorAxes: [] };
  for (const [i, point] of points.entries()) {
    const box = findLeaf(root, point.x);
    box.points.push(point);
    if (box.points.length >= Math.max(8 * k(i + 1), box.retryCount ?? 0)) splitBox(box, d, rule);
  }
  return root;
}

function growRefitted(points, d, k, rule) {
  const splitRecursively = (box) => {
    if (box.points.length >= 8 * k(points.length)) splitBox(box, d, rule);
    for (const child of box.children ?? []) splitRecursively(child);
    return box;
  };
  return splitRecursively({ points, ancestorAxes: [] });
}

/** Returns the tree, its splits as [axis, threshold] in preorder, and its prediction at each observation. */
export function growOracleTree({ columns, y }, k, rule, isNested = true) {
  const n = y.length;
  const points = Array.from(y, (response, i) => ({ x: columns.map((column) => column[i]), y: response }));
  const root = (isNested ? growNested : growRefitted)(points, columns.length, k, rule);
  const predictAt = ({ x }) => {
    const responses = findLeaf(root, x).points.map((point) => point.y);
    return responses.length < k(n) && n > 1 ? 0 : computeMean(responses);
  };
  const internalNodes = listInternalNodes(root);
  return {
    root,
    findLeaf: (x) => findLeaf(root, x),
    splits: internalNodes.map(({ axis, threshold }) => [axis, threshold]),
    forcedCount: internalNodes.filter(({ isForced }) => isForced).length,
    predictions: points.map(predictAt),
  };
}
