import { getPlotRange } from "../../data/support.js";
import type { Faces, TreeEstimate } from "../../tree/estimate.js";
import { createBackgroundLayers, listStepVertices } from "../fit-plots.js";
import type { Layer, Replication } from "../method.js";

const MAX_PLOTTED_BOXES = 4000;

type Vertex = [x: number, y: number];

interface PlottedBox {
  /** (lower, upper] on each axis in turn, clamped to the plot's range. */
  limits: number[];
  faces: Faces[];
  value: number;
}

/** Returns the part of a convex polygon where the affine function `getDistance` is nonnegative. */
function clipPolygon(vertices: Vertex[], getDistance: (vertex: Vertex) => number): Vertex[] {
  return vertices.flatMap((start, i): Vertex[] => {
    const end = vertices[(i + 1) % vertices.length];
    const startDistance = getDistance(start);
    const endDistance = getDistance(end);
    const isStartInside = startDistance >= 0;
    const isEndInside = endDistance >= 0;
    const kept = isStartInside ? [start] : [];
    if (isStartInside === isEndInside) return kept;
    const fraction = startDistance / (startDistance - endDistance);
    return [...kept, [start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])]];
  });
}

/** Returns the cross-section of an oblique box in the plane where each axis after the second equals `sliceCoordinate`. */
function computeCrossSection(
  { limits: [left, right, bottom, top], faces }: PlottedBox,
  sliceCoordinate: number,
): Vertex[] {
  let vertices: Vertex[] = [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
  for (const { direction, lower, upper } of faces) {
    const [xWeight, yWeight, ...otherWeights] = direction;
    const offset = otherWeights.reduce((sum, weight) => sum + weight * sliceCoordinate, 0);
    const projectVertex = ([x, y]: Vertex): number => xWeight * x + yWeight * y + offset;
    vertices = clipPolygon(vertices, (vertex) => projectVertex(vertex) - lower);
    vertices = clipPolygon(vertices, (vertex) => upper - projectVertex(vertex));
  }
  return vertices;
}

function intersectsSlice({ limits }: PlottedBox, sliceCoordinate: number): boolean {
  return limits.slice(4).every((limit, i) => (i % 2 ? limit >= sliceCoordinate : limit < sliceCoordinate));
}

function createStepLayer(boxes: PlottedBox[], from: number, to: number): Layer {
  const sorted = boxes.toSorted((a, b) => a.limits[0] - b.limits[0] || a.limits[1] - b.limits[1]);
  const jumps = sorted.slice(1).map(({ limits }) => limits[0]);
  const heights = sorted.map(({ value }) => value);
  return { kind: "line", label: "estimate", ...listStepVertices(jumps, heights, from, to) };
}

function createRectangleLayer(boxes: PlottedBox[]): Layer {
  return {
    kind: "boxes",
    label: "estimate",
    boxes: boxes.map(({ limits: [left, right, bottom, top], value }) => [left, right, bottom, top, value]),
  };
}

function createPolygonLayer(boxes: PlottedBox[], sliceCoordinate: number): Layer {
  const polygons = boxes.map((box) => ({ corners: computeCrossSection(box, sliceCoordinate), value: box.value }));
  return { kind: "polygons", label: "estimate", polygons: polygons.filter(({ corners }) => corners.length > 2) };
}

/** Plots a step function if d = 1, and boxes if d = 2. If d > 2, it plots the slice through the middle of the other axes. */
export function createTreeLayers(estimate: TreeEstimate, { truth, sample }: Replication): Layer[] {
  if (estimate.leaves.length > MAX_PLOTTED_BOXES) return [];
  const [from, to] = getPlotRange(truth.covariates);
  const sliceCoordinate = from / 2 + to / 2;
  const boxes = estimate.leaves
    .map((node) => ({
      limits: Array.from(estimate.getLimits(node), (limit) => Math.max(from, Math.min(to, limit))),
      faces: estimate.getObliqueFaces(node),
      value: estimate.getValue(node),
    }))
    .filter((box) => intersectsSlice(box, sliceCoordinate));
  if (truth.d === 1) return [...createBackgroundLayers(truth, sample(estimate.n)), createStepLayer(boxes, from, to)];
  return [estimate.partition.directions ? createPolygonLayer(boxes, sliceCoordinate) : createRectangleLayer(boxes)];
}
