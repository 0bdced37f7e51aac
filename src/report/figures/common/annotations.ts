import { max, min } from "simple-statistics";
import type { Axis } from "./axes.js";
import { type Corner, filterByRole } from "./chart.js";
import { type Curve, type FigureData, listUnique } from "./figure-data.js";
import type { ChartLayer } from "./vega-types.js";

// Reference lines, and the positions at which a label or a legend hides the fewest points.

const LABEL_POSITIONS = [
  { x: "width", align: "right", dx: -3 } as const,
  { x: 0, align: "left", dx: 3 } as const,
].flatMap((end) => [{ ...end, baseline: "bottom", dy: -2 } as const, { ...end, baseline: "top", dy: 3 } as const]);

export interface Annotation {
  values: object[];
  layers: ChartLayer[];
}

/** Returns the position of `value` along an axis, from 0 to 1. */
export function getAxisFraction({ log, range }: Axis, value: number): number {
  const [low, high, position] = [...range, value].map((number) => (log ? Math.log(number) : number));
  return (position - low) / (high - low);
}

export function listReferenceLevels(curves: Curve[]): { panel: number; y: number; label: string }[] {
  return [...Map.groupBy(curves, ({ panel }) => panel)].flatMap(([panel, panelCurves]) => {
    const lines = panelCurves.flatMap(({ points }) => points.flatMap(({ row }) => row.referenceLines));
    return [...Map.groupBy(lines, ({ value }) => value.toFixed(9)).values()].map((equalLines) => ({
      panel,
      y: equalLines[0].value,
      label: listUnique(equalLines.map(({ label }) => label))
        .filter(Boolean)
        .join(" = "),
    }));
  });
}

/** Returns the index in LABEL_POSITIONS at which the label of `level` is furthest from the curves. */
function chooseLabelPosition(curves: Curve[], level: number): number {
  const clearances = LABEL_POSITIONS.map(({ align, baseline }) => {
    const offsets = curves.map(({ points }) => {
      const end = Math.ceil(points.length / 3);
      const nearbyValues = (align === "left" ? points.slice(0, end) : points.slice(-end)).map(({ value }) => value);
      return nearbyValues.filter(Number.isFinite).map((value) => (value - level) * (baseline === "bottom" ? 1 : -1));
    });
    // A curve obstructs the label unless it lies entirely on the other side of the line.
    const obstructingCurves = offsets.filter((curve) => curve.length > 0 && max(curve) > 0);
    return Math.min(...obstructingCurves.map((curve) => (min(curve) > 0 ? min(curve) : -max(curve))));
  });
  return clearances.indexOf(Math.max(...clearances));
}

export function createReferenceAnnotation({ overrides, figure }: FigureData, curves: Curve[], y: Axis): Annotation {
  const [low, high] = figure.y_limits ?? [-Infinity, Infinity];
  const levels = listReferenceLevels(curves).filter((line) => line.y >= low && line.y <= high);
  const values = levels.map((line) => ({
    role: "reference",
    panel: line.panel,
    y: y.getPosition(line.y),
    label: overrides.getLabel(line.label),
    place: chooseLabelPosition(
      curves.filter(({ panel }) => panel === line.panel),
      line.y,
    ),
  }));
  if (values.length === 0) return { values, layers: [] };
  const rule: ChartLayer = {
    ...filterByRole("reference"),
    mark: { type: "rule", color: "#333", strokeDash: [2, 3] },
    encoding: { y: y.encoding },
  };
  const labels = listUnique(values.map(({ place: positionIndex }) => positionIndex)).map(
    (positionIndex): ChartLayer => ({
      transform: [{ filter: { field: "place", equal: positionIndex } }],
      mark: { type: "text", ...LABEL_POSITIONS[positionIndex] },
      encoding: { y: y.encoding, text: { field: "label" } },
    }),
  );
  return { values, layers: [rule, ...labels] };
}

/** Returns the corner that is furthest from its nearest point. `points` are fractions of the two axes. */
export function findEmptiestCorner(points: [number, number][]): Corner {
  const corners: [Corner, number, number][] = [
    ["top-right", 1, 1],
    ["bottom-left", 0, 0],
    ["top-left", 0, 1],
    ["bottom-right", 1, 0],
  ];
  const getClearance = ([, x, y]: (typeof corners)[number]): number =>
    points.reduce(
      (minDistance, point) => Math.min(minDistance, Math.hypot(point[0] - x, 1.5 * (point[1] - y)) || minDistance),
      Infinity,
    );
  return corners.toSorted((a, b) => getClearance(b) - getClearance(a))[0][0];
}
