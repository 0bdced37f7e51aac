import { getColumnValue } from "../../metrics/selection.js";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import type { ReportRow } from "../input.js";
import { getColumnHeading, getValueLabel } from "../labels.js";
import { coversColumn, groupByColumns, sortByColumns } from "../layout.js";
import { createReferenceAnnotation, listReferenceLevels } from "./common/annotations.js";
import type { Axis } from "./common/axes.js";
import { type Chart, createChart, filterByRole, getFontSize, getHeightSignal } from "./common/chart.js";
import {
  type Curve,
  createChartOptions,
  createCurveStyles,
  createCurves,
  createYAxis,
  describeStatistic,
  type FigureData,
  formatTooltip,
  listUnique,
  type Point,
} from "./common/figure-data.js";
import {
  createComparisonLayout,
  defineMeasurePlot,
  type FigureKind,
  type FigureLayout,
  listPanelColumns,
} from "./common/figure-kind.js";
import { createSeriesEncodings, LINE_WIDTH } from "./common/series-styles.js";
import type { PositionEncoding } from "./common/vega-types.js";

/** The height of each loop's band below the curves, and of the steps within it, in font sizes. */
const BAND_EMS = 2.7;
const STEP_EMS = 1.1;
const MAX_NAMED_LEVELS = 6;
/** With more scenarios, the steps are too short for dashes, and the lines are thin and solid. */
const MAX_DASHED_SCENARIOS = 80;

type Vertex = { x: number; y: number | null; tip: string | null };

/** The text of a nested-loop plot whose rows are not those of summary.csv. */
export interface NestedLoopText {
  caption: string;
  formatTooltip(point: Point): string;
}

/** Returns each loop's label, and a step line of its level in each scenario. `lift` is in pixels above the bottom. */
function createLoopValues({ loops, figure, overrides }: FigureData, scenarios: ReportRow[]): object[] {
  const size = getFontSize(figure);
  return loops.flatMap((name, curve) => {
    const levels = groupByColumns(sortByColumns(scenarios, [name]), [name]).map(([row]) => row);
    const levelIndices = new Map(levels.map((row, i) => [getColumnValue(row, name), i]));
    const base = size * (0.5 + BAND_EMS * (loops.length - 1 - curve));
    const lifts = scenarios.map((row) => {
      const fraction = (levelIndices.get(getColumnValue(row, name)) as number) / Math.max(1, levels.length - 1);
      return Number((base + STEP_EMS * size * fraction).toFixed(2));
    });
    const changes = [...lifts.keys()].filter((x) => lifts[x] !== lifts[x - 1]);
    const values = levels.map((row) => getValueLabel(row, name, overrides) || "–");
    const shownValues = values.length > MAX_NAMED_LEVELS ? [values[0], values[1], "…", values.at(-1)] : values;
    const text = `${getColumnHeading(name, overrides)}: ${shownValues.join(", ")}`;
    return [
      { role: "loop", curve, x: [...changes, scenarios.length], lift: [...changes.map((x) => lifts[x]), lifts.at(-1)] },
      { role: "loop name", text, lift: base + STEP_EMS * size + 2 },
    ];
  });
}

/**
 * Returns a step line for each curve, with a vertex at the middle of each scenario. Each run of scenarios that have
 * values also has a vertex at both its ends, and is followed by a gap.
 */
function createStepValues(
  curves: Curve[],
  scenarios: ReportRow[][],
  axis: Axis,
  formatPointTooltip: (point: Point) => string,
): object[] {
  const scenarioIndices = new Map(scenarios.flatMap((rows, x) => rows.map((row) => [row, x])));
  return curves.map(({ panel, series, points }, curve) => {
    const pointsByScenario = new Map(
      points.filter(({ value }) => !Number.isNaN(value)).map((point) => [scenarioIndices.get(point.row), point]),
    );
    const vertices = scenarios.flatMap((_, x): Vertex[] => {
      const point = pointsByScenario.get(x);
      if (!point) return [{ x: x + 0.5, y: null, tip: null }];
      const middle = { x: x + 0.5, y: axis.getPosition(point.value), tip: formatPointTooltip(point) };
      const createEnd = (end: number, neighbour: number): Vertex[] =>
        pointsByScenario.has(neighbour) ? [] : [{ ...middle, x: end, tip: null }];
      return [...createEnd(x, x - 1), middle, ...createEnd(x + 1, x + 1)];
    });
    const listField = (field: keyof Vertex): unknown[] => vertices.map((vertex) => vertex[field]);
    return { role: "steps", panel, series, curve, x: listField("x"), y: listField("y"), tip: listField("tip") };
  });
}

/**
 * Draws every scenario of a factorial design along one axis, in the order of nested loops, with a step line for each
 * method.
 */
export function createNestedLoopChart(data: FigureData, text?: NestedLoopText): Chart {
  const { figure, loops } = data;
  const { curves, panelLabels } = createCurves(data);
  const scenarios = groupByColumns(sortByColumns(data.rows, loops), loops);
  const points = curves.flatMap((curve) => curve.points);
  const measures = listUnique(points.map(({ row }) => row.measure));
  const figureWithFreeY = { ...figure, free_y: figure.free_y ?? measures.length > 1 };
  const levels = listReferenceLevels(curves).map((line) => line.y);
  const axis = createYAxis({ ...data, figure: figureWithFreeY }, [...points.map(({ value }) => value), ...levels], []);

  const formatPointTooltip = text?.formatTooltip ?? ((point: Point): string => formatTooltip(data, point));
  const values = createStepValues(curves, scenarios, axis, formatPointTooltip);
  const bands = createLoopValues(
    data,
    scenarios.map(([row]) => row),
  );
  const bandsHeight = Math.ceil(BAND_EMS * getFontSize(figure) * loops.length) + 6;
  const height = getHeightSignal(panelLabels);
  const y: PositionEncoding = {
    ...axis.encoding,
    scale: { ...axis.encoding.scale, rangeMin: { expr: `${height} - ${bandsHeight}` } },
  };
  const x: PositionEncoding = {
    field: "x",
    type: "quantitative",
    title: data.overrides.getLabel(`${scenarios.length} scenarios`),
    scale: { domain: [0, scenarios.length], nice: false },
    axis: { labels: false, ticks: false, grid: false },
  };
  const isDense = scenarios.length > MAX_DASHED_SCENARIOS;
  const styles = createCurveStyles(curves).map((style) => ({
    ...style,
    marker: undefined,
    ...(isDense && { dash: [] }),
  }));
  const { stroke, strokeDash } = createSeriesEncodings(styles);
  const heightAboveBottom = { expr: `${height} - datum.lift` };
  const detail = { field: "curve" };
  const references = createReferenceAnnotation(data, curves, { ...axis, encoding: y });
  const options = {
    ...createChartOptions(
      { ...data, figure: figureWithFreeY },
      text?.caption ?? `${describeStatistic(points)}.`,
      panelLabels,
    ),
    series: styles.map(({ label }) => label),
    defaultSize: {
      width: Math.min(760, Math.max(380, 12 * scenarios.length)),
      height: 170 + bandsHeight,
      minWidth: 260,
      columns: 1,
    },
  };
  const bandsInAllPanels = panelLabels.flatMap((_, panel) => bands.map((other) => ({ ...other, panel })));
  return createChart(
    options,
    [...values, ...bandsInAllPanels, ...references.values],
    [
      {
        ...filterByRole("steps", ["x", "y", "tip"]),
        mark: {
          type: "line",
          interpolate: "step",
          strokeWidth: isDense ? 0.9 : LINE_WIDTH,
          order: false,
          clip: !!figure.y_limits,
        },
        encoding: { x, y, stroke, strokeDash, detail },
      },
      {
        ...filterByRole("loop", ["x", "lift"]),
        mark: { type: "line", interpolate: "step-after", stroke: "#777", strokeWidth: 1, y: heightAboveBottom },
        encoding: { x, detail },
      },
      {
        ...filterByRole("loop name"),
        mark: { type: "text", x: 3, y: heightAboveBottom, align: "left", baseline: "bottom", color: "#444" },
        encoding: { text: { field: "text" } },
      },
      ...references.layers,
    ],
  );
}

/** The scenario columns become loops, except those that need panels. An average is a scenario only if all rows are averages. */
function createNestedLoopLayout(figure: FigureSpec, rows: ReportRow[], columns: string[]): FigureLayout {
  const conditionRows = rows.filter(({ isAverage }) => !isAverage);
  const layout = createComparisonLayout(figure, conditionRows.length > 0 ? conditionRows : rows, columns);
  const panelColumns = listPanelColumns(figure);
  const loops = layout.panels.filter((name) => !coversColumn(panelColumns, name));
  return { ...layout, loops, panels: layout.panels.filter((name) => !loops.includes(name)) };
}

export const createNestedLoopFigures: FigureKind = defineMeasurePlot({
  createLayout: createNestedLoopLayout,
  createChart: (data) => createNestedLoopChart(data),
});
