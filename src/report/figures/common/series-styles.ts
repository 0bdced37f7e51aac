import { COLOURS, DASHES } from "./theme.js";
import type { Encoding } from "./vega-types.js";

type Vertex = readonly [x: number, y: number];

/** The style of one series, in the plot and in the legend. */
export interface SeriesStyle {
  label: string;
  colour: string;
  /** The width of the line, or 0 for no line. */
  width: number;
  dash: number[];
  marker?: Vertex[];
}

function createPolygon(vertexCount: number, radius: number, rotation = 0): Vertex[] {
  return Array.from({ length: vertexCount }, (_, i) => {
    const angle = 2 * Math.PI * (i / vertexCount + rotation);
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

export const CIRCLE = createPolygon(12, 1);
const MARKERS = [
  CIRCLE,
  createPolygon(4, 1.25, 1 / 8),
  createPolygon(3, 1.3),
  createPolygon(4, 1.25),
  createPolygon(3, 1.3, 1 / 2),
  createPolygon(5, 1.15),
  createPolygon(3, 1.3, 1 / 4),
  createPolygon(3, 1.3, 3 / 4),
];

export const LINE_WIDTH = 1.3;
/** Vega scales a symbol's path by √size / 2, which is 5 pixels per unit. */
const SYMBOL_SIZE = 100;
const SYMBOL_HALF_WIDTH = 2.6;
/** A wider line is drawn as several strokes in the legend, since all its entries share one stroke width. */
const MAX_STROKE_WIDTH = 1.8;
const MARKER_SCALE = 0.58;
/** The width of a legend entry without its label, in pixels. */
export const SYMBOL_WIDTH = 33;

/** Each series gets a colour, a marker and a dash pattern. `ramp` gives the colours if COLOURS has too few. */
export function createSeriesStyles(labels: string[], ramp: (fraction: number) => string): SeriesStyle[] {
  return labels.map((label, i) => ({
    label,
    colour: labels.length > COLOURS.length ? ramp((0.9 * i) / (labels.length - 1)) : COLOURS[i],
    width: LINE_WIDTH,
    dash: DASHES[i % DASHES.length],
    marker: MARKERS[i % MARKERS.length],
  }));
}

const formatVertex = ([x, y]: Vertex, scale = 1): string =>
  [x, y].map((coordinate) => Number((scale * coordinate).toFixed(2))).join();

/**
 * Returns the SVG path of a legend symbol. The marker is made of segments shorter than any dash, so that it appears
 * solid.
 */
function createSymbolPath({ width, marker = [] }: SeriesStyle): string {
  const segmentCount = marker === CIRCLE ? 1 : 3;
  const strokes = marker.flatMap(([x, y], i) => {
    const [toX, toY] = marker[(i + 1) % marker.length];
    const interpolate = (step: number): Vertex => [
      x + ((toX - x) * step) / segmentCount,
      y + ((toY - y) * step) / segmentCount,
    ];
    return Array.from(
      { length: segmentCount },
      (_, k) => `M${formatVertex(interpolate(k), MARKER_SCALE)}L${formatVertex(interpolate(k + 1), MARKER_SCALE)}`,
    );
  });
  const lineOffsets = width > MAX_STROKE_WIDTH ? [-0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.6] : width > 0 ? [0] : [];
  return [...lineOffsets.map((offset) => `M${-SYMBOL_HALF_WIDTH},${offset}H${SYMBOL_HALF_WIDTH}`), ...strokes].join("");
}

/**
 * `stroke` encodes the field `series` and has the legend. The others encode its copy `cue`, or Vega-Lite would merge
 * their legends.
 */
export function createSeriesEncodings(
  styles: SeriesStyle[],
): Required<Pick<Encoding, "stroke" | "fill" | "shape" | "strokeDash">> {
  const domain = styles.map(({ label }) => label);
  const createEncoding = <Value>(getValue: (style: SeriesStyle) => Value) =>
    ({ field: "cue", type: "nominal", scale: { domain, range: styles.map(getValue) }, legend: null }) as const;
  const createLookupExpression = (getValue: (style: SeriesStyle) => unknown): { expr: string } => ({
    expr: `${JSON.stringify(styles.map(getValue))}[datum.index]`,
  });
  const legend = {
    title: null,
    symbolType: createLookupExpression(createSymbolPath),
    symbolDash: createLookupExpression(({ dash, width }) => (width > 0 ? dash : [])),
    symbolStrokeWidth: LINE_WIDTH,
    labelOffset: 11,
    symbolFillColor: "transparent",
    symbolSize: SYMBOL_SIZE,
    symbolOpacity: 1,
    symbolOffset: 7,
  };
  return {
    stroke: { ...createEncoding(({ colour }) => colour), field: "series", legend: styles.length > 1 ? legend : null },
    fill: createEncoding(({ colour }) => colour),
    shape: createEncoding(({ marker = CIRCLE }) => `M${marker.map((vertex) => formatVertex(vertex)).join("L")}Z`),
    strokeDash: createEncoding(({ dash }) => dash),
  };
}
