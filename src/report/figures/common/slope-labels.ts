import { linearRegression, sampleCorrelation } from "simple-statistics";
import { getColumnValue } from "../../../metrics/selection.js";
import { type Annotation, getAxisFraction } from "./annotations.js";
import type { Axis } from "./axes.js";
import { filterByRole, getFontSize, getHeightSignal, MIN_HEIGHT_EMS } from "./chart.js";
import type { Curve, FigureData } from "./figure-data.js";
import type { Encoding } from "./vega-types.js";

/**
 * A curve is a decreasing power law if, on log axes, |correlation| exceeds the first and its slope is below the
 * second.
 */
const POWER_LAW_THRESHOLDS = { correlation: 0.97, slope: -0.05 };

/** Returns the least-squares line on log axes, or undefined if any logarithm is not finite. */
function fitLogLogLine({ x }: FigureData, { points }: Curve): { slope: number; correlation: number } | undefined {
  const xs = points.map(({ row }) => Math.log(Number(getColumnValue(row, x))));
  const ys = points.map(({ value }) => Math.log(value));
  if (points.length < 2 || ![...xs, ...ys].every(Number.isFinite)) return undefined;
  return { slope: linearRegression(xs.map((logX, i) => [logX, ys[i]])).m, correlation: sampleCorrelation(xs, ys) };
}

export function hasDecreasingPowerLaw(data: FigureData, curves: Curve[]): boolean {
  const lines = data.x === "n" ? curves.map((curve) => fitLogLogLine(data, curve)) : [];
  return lines.some(
    (line) => line && line.correlation < -POWER_LAW_THRESHOLDS.correlation && line.slope < POWER_LAW_THRESHOLDS.slope,
  );
}

/**
 * Moves increasing `fractions` of a panel's height until they are `step` apart, leaving one step for a heading above.
 */
function spreadLabels(fractions: number[], step: number): number[] {
  const positions = [...fractions];
  for (let i = 0; i < positions.length; i++)
    positions[i] = Math.max(positions[i], i > 0 ? positions[i - 1] + step : step / 2);
  for (let i = positions.length - 1; i >= 0; i--)
    positions[i] = Math.min(positions[i], (positions[i + 1] ?? 1 - step / 2) - step);
  return positions;
}

function formatSlope(slope: number): string {
  return `${slope <= -0.005 ? "−" : ""}${Math.abs(slope).toFixed(2)}`;
}

/**
 * Writes each curve's slope at the right of its panel, as close to the height of its last point as the other labels
 * allow.
 */
export function createSlopeAnnotation(data: FigureData, curves: Curve[], y: Axis, fill: Encoding["fill"]): Annotation {
  const size = getFontSize(data.figure);
  const lineHeightFraction = (1.1 * size) / (data.figure.height ?? MIN_HEIGHT_EMS * size);
  const panels = [...Map.groupBy(curves, ({ panel }) => panel)];
  const values = panels.flatMap(([panel, panelCurves]) => {
    const labels = panelCurves.flatMap((curve) => {
      const line = fitLogLogLine(data, curve);
      const fraction = getAxisFraction(y, curve.points[curve.points.length - 1].value);
      return line ? { role: "slope", panel, series: curve.series, fraction, text: formatSlope(line.slope) } : [];
    });
    if (labels.length === 0) return [];
    labels.sort((a, b) => a.fraction - b.fraction);
    const step = Math.min(lineHeightFraction, 1 / (labels.length + 1));
    const fractions = spreadLabels(
      labels.map(({ fraction }) => fraction),
      step,
    );
    const heading = {
      role: "slope",
      panel,
      text: data.overrides.getLabel("slope"),
      fraction: Math.max(...fractions) + step,
    };
    return [heading, ...labels.map((label, i) => ({ ...label, fraction: fractions[i] }))];
  });
  const labelY = { expr: `${getHeightSignal(panels)} * (1 - datum.fraction)` };
  const colour = { ...fill, condition: { test: "datum.series == null", value: "#444" } };
  const mark = { type: "text", x: "width", dx: 4, align: "left", y: labelY } as const;
  return { values, layers: [{ ...filterByRole("slope"), mark, encoding: { text: { field: "text" }, fill: colour } }] };
}
