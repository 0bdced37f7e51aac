import { getPlotRange, getSupport } from "../data/support.js";
import type { Sample, Truth } from "../data/types.js";
import type { Layer, Method } from "./method.js";

const MAX_PLOTTED_POINTS = 300;
const GRID_SIZE = 500;

/** Returns the layers of the data and the true function, for a plot in one dimension. */
export function createBackgroundLayers(truth: Truth, { x, y }: Sample): Layer[] {
  const pointCount = Math.min(x.length, MAX_PLOTTED_POINTS);
  const [from, to] = getPlotRange(truth.covariates);
  const grid =
    getSupport(truth.covariates).atoms?.map(({ value }) => value) ??
    Array.from({ length: GRID_SIZE }, (_, i) => from + ((to - from) * (i + 0.5)) / GRID_SIZE);
  return [
    {
      kind: "points",
      label: pointCount < x.length ? `data (first ${pointCount})` : "data",
      x: [...x.subarray(0, pointCount)],
      y: [...y.subarray(0, pointCount)],
    },
    { kind: "line", label: "truth", x: grid, y: grid.map((position) => truth.mean([position])) },
  ];
}

/** Returns the vertices of the graph of a step function on [from, to]. */
export function listStepVertices(
  jumps: readonly number[],
  heights: readonly number[],
  from = 0,
  to = 1,
): { x: number[]; y: number[] } {
  return { x: [from, ...jumps.flatMap((jump) => [jump, jump]), to], y: heights.flatMap((height) => [height, height]) };
}

/** Returns the layers of the requested views of `fit`. If any view is empty the result is empty, and is never recomputed. */
export function createFitLayers(method: Method, fit: unknown, views: readonly string[]): Layer[] {
  const layersByView = views.map((view): Layer[] => {
    if (view === "fit") return method.picture?.(fit) ?? [];
    return (method.views?.[view]?.(fit) ?? []).map((layer) => ({ view, ...layer }));
  });
  return layersByView.some(({ length }) => length === 0) ? [] : layersByView.flat();
}
