import { extent } from "simple-statistics";
import type { Layer } from "../../methods/method.js";
import { listVaryingColumns, type Parameterized } from "../../metrics/selection.js";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import type { FitPlot, ReportInput } from "../input.js";
import { LabelOverrides } from "../label-overrides.js";
import { describeFirstReplication, getRowLabel } from "../labels.js";
import { createLinearAxis } from "./common/axes.js";
import {
  type Chart,
  type ChartOptions,
  createChart,
  type Figure,
  filterByRole,
  hasAxisLimits,
} from "./common/chart.js";
import { createDateEncoding } from "./common/date-axis.js";
import type { FigureKind } from "./common/figure-kind.js";
import { CIRCLE, createSeriesEncodings, type SeriesStyle } from "./common/series-styles.js";
import { COLOURS } from "./common/theme.js";
import type { ChartLayer, PositionEncoding } from "./common/vega-types.js";

type FitPanel = Parameterized & { layers: Layer[] };
type MapLayer = Extract<Layer, { kind: "boxes" | "polygons" }>;

/** True if the layer colours regions of the plane by a value. */
export function isMapLayer(layer: Layer): layer is MapLayer {
  return layer.kind === "boxes" || layer.kind === "polygons";
}

const STYLES: Record<Exclude<Layer["kind"], MapLayer["kind"]>, Omit<SeriesStyle, "label">[]> = {
  points: [{ colour: "#999999", width: 0, dash: [], marker: CIRCLE }],
  band: [{ colour: "#b3d5e8", width: 8, dash: [] }],
  draw: [{ colour: COLOURS[4], width: 0.8, dash: [] }],
  line: [
    { colour: "#000000", width: 1.5, dash: [4, 2] },
    { colour: COLOURS[0], width: 1.5, dash: [] },
    { colour: COLOURS[1], width: 1.5, dash: [] },
    { colour: COLOURS[2], width: 1.5, dash: [2, 2] },
  ],
};

/** Returns a layer's coordinates, as one array for each field. */
function getCoordinates(layer: Layer): Record<string, number[]> {
  if (layer.kind === "band") return { x: layer.x, y: layer.lower, y2: layer.upper };
  if (layer.kind === "polygons") {
    const corners = layer.polygons.flatMap(({ corners, value }, polygon) =>
      corners.map((corner) => [...corner, value, polygon]),
    );
    return Object.fromEntries(
      ["x", "y", "value", "polygon"].map((name, i) => [name, corners.map((corner) => corner[i])]),
    );
  }
  if (layer.kind !== "boxes") return { x: layer.x, y: layer.y };
  return Object.fromEntries(["x", "x2", "y", "y2", "value"].map((name, i) => [name, layer.boxes.map((box) => box[i])]));
}

function createStyles(layers: Layer[], overrides: LabelOverrides): SeriesStyle[] {
  const kinds = new Map(layers.flatMap((layer) => (isMapLayer(layer) ? [] : [[layer.label, layer.kind] as const])));
  return [...Map.groupBy(kinds, ([, kind]) => kind)].flatMap(([kind, kindEntries]) =>
    kindEntries.map(([label], i) => {
      // The first of several lines is the truth.
      const styleIndex = kind === "line" && kindEntries.length === 1 ? 1 : i;
      return { ...STYLES[kind][styleIndex % STYLES[kind].length], label: overrides.getLabel(label) };
    }),
  );
}

/** Returns the mark for each kind of layer. `title` is the title of the maps' colour scale. */
function createMarksByKind(
  allLayers: Layer[],
  position: { x: PositionEncoding; y: PositionEncoding },
  styles: SeriesStyle[],
  title: string,
  clip: boolean,
): Record<Layer["kind"], ChartLayer> {
  const { stroke, fill, strokeDash } = createSeriesEncodings(styles);
  const path = { ...position, stroke, strokeDash, detail: { field: "index" } };
  const maps = allLayers.filter(isMapLayer);
  // The domain is explicit, since with facets Vega-Lite computes it from the wrong data set.
  const domain = maps.length > 0 ? extent(maps.flatMap((layer) => getCoordinates(layer).value)) : undefined;
  const scale = { scheme: "viridis", nice: true, domain } as const;
  const fillByValue = { field: "value", type: "quantitative", title, scale } as const;
  return {
    boxes: {
      mark: { type: "rect", stroke: "white", strokeWidth: 0.4, clip },
      encoding: {
        ...position,
        x2: { field: "x2" },
        y2: { field: "y2" },
        fill: fillByValue,
      },
    },
    polygons: {
      mark: { type: "line", interpolate: "linear-closed", order: false, stroke: "white", strokeWidth: 0.4, clip },
      encoding: { ...position, fill: fillByValue, detail: { field: "polygon" } },
    },
    band: { mark: { type: "area", clip }, encoding: { ...position, y2: { field: "y2" }, fill } },
    points: { mark: { type: "circle", size: 8, opacity: 0.6, clip }, encoding: { ...position, fill } },
    draw: { mark: { type: "line", strokeWidth: 0.6, order: false, clip }, encoding: path },
    line: { mark: { type: "line", strokeWidth: 1.5, order: false, clip }, encoding: path },
  };
}

/** Draws one fit in each panel. The coordinates on `dateAxes` are milliseconds since 1970. */
export function createFitChart(
  options: ChartOptions,
  panelLayers: Layer[][],
  titles: { x: string; y: string; value?: string },
  dateAxes: readonly ("x" | "y")[] = [],
): Chart {
  const overrides = options.overrides ?? new LabelOverrides(options.labels);
  const values = panelLayers.flatMap((layers, panel) =>
    layers.map((layer, index) => ({
      role: layer.kind,
      panel,
      index,
      series: overrides.getLabel(layer.label),
      ...getCoordinates(layer),
    })),
  );
  const allLayers = panelLayers.flat();
  const hasMap = allLayers.some(isMapLayer);
  const createAxisEncoding = (field: "x" | "y"): PositionEncoding => {
    const coordinates = allLayers
      .map(getCoordinates)
      .flatMap((fields) => [fields[field], fields[`${field}2`] ?? []].flat());
    const request = {
      field,
      title: overrides.getLabel(titles[field]),
      values: coordinates,
      limits: options[`${field}_limits`],
    };
    const encoding = dateAxes.includes(field) ? createDateEncoding(request) : createLinearAxis(request).encoding;
    const isFree = field === "y" && options.free_y && !options.y_limits;
    return {
      ...encoding,
      scale: { ...encoding.scale, ...(hasMap && { padding: 0 }), ...(isFree && { domain: undefined }) },
    };
  };
  const position = { x: createAxisEncoding("x"), y: createAxisEncoding("y") };
  const styles = createStyles(allLayers, overrides);
  const marks = createMarksByKind(
    allLayers,
    position,
    styles,
    overrides.getLabel(titles.value ?? "estimate"),
    hasAxisLimits(options),
  );
  const layers = Object.entries(marks).flatMap(([kind, markLayer]): ChartLayer[] => {
    const example = allLayers.find((layer) => layer.kind === kind);
    return example ? [{ ...markLayer, ...filterByRole(kind, Object.keys(getCoordinates(example))) }] : [];
  });
  const appearance: Partial<ChartOptions> = hasMap
    ? { defaultSize: { width: panelLayers.length > 1 ? 200 : 320, square: true } }
    : { legend: options.legend ?? "bottom", series: styles.map(({ label }) => label) };
  return createChart({ ...options, ...appearance, overrides }, values, layers);
}

function selectFitLayers(fitPlots: FitPlot[]): FitPanel[] {
  return fitPlots
    .map(({ columns, layers }) => ({ columns, layers: layers.filter(({ view }) => (view ?? "fit") === "fit") }))
    .filter(({ layers }) => layers.length > 0);
}

function isMapPanel({ layers }: FitPanel): boolean {
  return layers.some(isMapLayer);
}

/** The panels must all be maps, or all be curves. */
function createFitFigure(name: string, panels: FitPanel[], columns: string[], figure?: FigureSpec): Figure {
  const overrides = new LabelOverrides(figure?.labels);
  const varyingColumns = listVaryingColumns(panels, columns);
  const isSlice = panels.some((panel) => isMapPanel(panel) && Number(panel.columns.d) > 2);
  const sliceNote = isSlice ? " The other covariates are fixed at mid-range." : "";
  const options = {
    ...figure,
    caption: describeFirstReplication(panels[0], varyingColumns, figure?.where, overrides) + sliceNote,
    panels: panels.map((panel) => getRowLabel(panel, varyingColumns, overrides)),
    overrides,
  };
  const titles = isMapPanel(panels[0]) ? { x: "x₁", y: "x₂" } : { x: "x", y: "y" };
  const panelLayers = panels.map(({ layers }) => layers);
  return { name, measures: [], chart: createFitChart(options, panelLayers, titles) };
}

export const createFitFigures: FigureKind = ({ spec, fitPlots }, { columns }, warn) => {
  const panels = selectFitLayers(fitPlots);
  const missingCount = fitPlots.length - panels.length;
  if (missingCount > 0)
    warn(`${missingCount} fit(s) are not drawn: they are not in fits.json, failed, or have too many boxes`);
  return [...Map.groupBy(panels, isMapPanel).values()].map((group) =>
    createFitFigure(spec.name ?? "fit", group, columns, spec),
  );
};

/** Returns a figure for each method. */
export function createDefaultFitFigures({ defaultFitPlots, columns }: ReportInput): Figure[] {
  const groups = Map.groupBy(
    selectFitLayers(defaultFitPlots),
    (panel) => `${panel.columns.method} ${isMapPanel(panel)}`,
  );
  return [...groups.values()].map((panels) => createFitFigure(`fit-${panels[0].columns.method}`, panels, columns));
}
