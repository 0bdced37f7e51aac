import { scheme } from "vega";
import { listVaryingColumns } from "../../metrics/selection.js";
import { findMaximum } from "../../numerics/special.js";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import { LabelOverrides } from "../label-overrides.js";
import { describeFirstReplication, formatValue, getRowLabel } from "../labels.js";
import { assignColumns, sortByColumns } from "../layout.js";
import { type Axis, createLogAxis, createNumericAxis } from "./common/axes.js";
import { createChart, filterByRole, hasAxisLimits } from "./common/chart.js";
import { listUnique } from "./common/figure-data.js";
import type { FigureKind } from "./common/figure-kind.js";
import { createSeriesEncodings, createSeriesStyles, type SeriesStyle } from "./common/series-styles.js";
import type { ChartLayer, PositionEncoding } from "./common/vega-types.js";

const CAPTION =
  "Each step is the probability of one doubling of M + 1. A dot is the probability beyond the last step, and a tick at the top marks n².";

/** Returns one distribution's step line, the dot for its mass beyond the last edge, and its tick at n². */
function createDistributionValues(
  { x: edges, y: mass }: { x: number[]; y: number[] },
  n: number,
  sharedFields: { panel: number; series: string },
  x: Axis,
  y: Axis,
): object[] {
  const createDatum = (role: string, edge: number, bin: number, range: string): object => ({
    ...sharedFields,
    role,
    x: x.getPosition(edge),
    y: y.getPosition(mass[bin]),
    tip: `${sharedFields.series}\n${range}\n${formatValue(mass[bin])}`,
  });
  const last = edges.length - 1;
  const steps = edges
    .slice(0, last)
    .flatMap((edge, bin) =>
      [edge, edges[bin + 1]].map((end) => createDatum("step", end, bin, `${edge} ≤ M + 1 < ${edges[bin + 1]}`)),
    );
  const beyond = mass[last] > 0 ? [createDatum("beyond", edges[last], last, `M + 1 ≥ ${edges[last]}`)] : [];
  return [...steps, ...beyond, { ...sharedFields, role: "square", x: x.getPosition(n * n) }];
}

function createLayers(
  x: PositionEncoding,
  massEncoding: PositionEncoding,
  styles: SeriesStyle[],
  { shaded, clip }: { shaded: boolean; clip: boolean },
): ChartLayer[] {
  const { stroke, strokeDash, fill } = createSeriesEncodings(styles);
  const shading: ChartLayer = {
    ...filterByRole("step"),
    mark: { type: "area", opacity: 0.2, order: false, clip },
    encoding: { x, y: { ...massEncoding, stack: null }, fill },
  };
  return [
    ...(shaded ? [shading] : []),
    {
      ...filterByRole("step"),
      mark: { type: "line", strokeWidth: 1.3, order: false, clip },
      encoding: { x, y: massEncoding, stroke, strokeDash },
    },
    {
      ...filterByRole("beyond"),
      mark: { type: "circle", size: 22, opacity: 1, clip },
      encoding: { x, y: massEncoding, fill },
    },
    {
      ...filterByRole("square"),
      mark: { type: "rule", y: 0, y2: 7, strokeWidth: 1.5, clip },
      encoding: { x, stroke },
    },
  ];
}

/** Draws the posterior distribution of the number of jumps in replication 1, by default with a colour for each n. */
export const createJumpsFigures: FigureKind = ({ spec: figure, fitPlots }, input, warn) => {
  const distributions = fitPlots.flatMap(({ columns, n, layers }) => {
    const layer = layers.find(({ view }) => view === "jumps");
    return layer?.kind === "line" ? { columns, n, layer } : [];
  });
  if (distributions.length < fitPlots.length)
    warn(
      `${fitPlots.length - distributions.length} posterior distribution(s) of M are not drawn: they are not in fits.json, or failed`,
    );
  if (distributions.length === 0) return [];

  const overrides = new LabelOverrides(figure.labels);
  const colour = figure.colour ?? (figure.panels?.includes("n") ? undefined : ["n"]);
  const layout = assignColumns(distributions, input.columns, [], { colour, panels: figure.panels });
  const listLabels = (columns: string[]): string[] =>
    listUnique(
      sortByColumns(distributions, columns).map((distribution) => getRowLabel(distribution, columns, overrides)),
    );
  const [panels, series] = [listLabels(layout.panels), listLabels(layout.colour)];

  const x = createLogAxis({
    field: "x",
    title: overrides.getLabel("Number of steps, M + 1"),
    values: distributions.flatMap(({ layer }) => layer.x),
    limits: figure.x_limits,
  });
  const masses = distributions.flatMap(({ layer }) => layer.y);
  const request = {
    field: "y",
    title: overrides.getLabel("Posterior mass"),
    values: [0, ...masses],
    limits: figure.y_limits,
  };
  const y = createNumericAxis(request, figure.y_scale, () => false);

  const values = distributions.flatMap((distribution) => {
    const label = getRowLabel(distribution, layout.colour, overrides);
    const sharedFields = { panel: panels.indexOf(getRowLabel(distribution, layout.panels, overrides)), series: label };
    return createDistributionValues(distribution.layer, distribution.n, sharedFields, x, y);
  });

  const styles = createSeriesStyles(series, scheme("viridis")).map((style) => ({ ...style, marker: undefined }));
  const varyingColumns = listVaryingColumns(distributions, input.columns);
  const caption = `${describeFirstReplication(distributions[0], varyingColumns, figure.where, overrides)} ${CAPTION}`;
  const massEncoding = createMassEncoding(y.encoding, figure, findMaximum(masses));
  const layers = createLayers(x.encoding, massEncoding, styles, { shaded: !y.log, clip: hasAxisLimits(figure) });
  const chart = createChart({ ...figure, caption, panels, series, overrides }, values, layers);
  return [{ name: figure.name ?? "jumps", measures: [], chart }];
};

/** Without `y_scale`, uses a square-root scale, on which a wide mode stays visible beside a narrow one. */
function createMassEncoding(
  encoding: PositionEncoding,
  { y_scale: requestedScale, y_limits: limits, free_y: isFree }: FigureSpec,
  maxMass: number,
): PositionEncoding {
  const domain = isFree && !limits ? undefined : encoding.scale?.domain;
  if (requestedScale) return { ...encoding, scale: { ...encoding.scale, domain } };
  return {
    ...encoding,
    scale: { type: "sqrt", domain: domain && (limits ?? [0, 1.15 * maxMass]), nice: false },
    axis: { values: [0, 0.01, 0.1, 0.25, 0.5, 1], format: ".2~f", labelOverlap: false },
  };
}
