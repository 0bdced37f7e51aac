import { max, min } from "simple-statistics";
import { getColumnValue } from "../../metrics/selection.js";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import { getDefaultStatistic, type ReportRow } from "../input.js";
import { getColumnHeading, getRowLabel, getValueLabel } from "../labels.js";
import { assignColumns, groupByColumns } from "../layout.js";
import { formatTick } from "./common/axes.js";
import { type Chart, createChart, getFontSize } from "./common/chart.js";
import {
  createChartOptions,
  createPoint,
  describeStatistic,
  type FigureData,
  formatTooltip,
  getMeasureTitle,
  listUnique,
} from "./common/figure-data.js";
import { chooseXColumn, defineMeasurePlot, type FigureKind, type FigureLayout } from "./common/figure-kind.js";
import { measureText } from "./common/font.js";
import type { PositionEncoding } from "./common/vega-types.js";

interface HeatmapAxis {
  encoding: PositionEncoding;
  levels: string[];
  getLevel(row: ReportRow): string;
}

function createHeatmapAxis({ rows, overrides }: FigureData, field: "x" | "y", column: string): HeatmapAxis {
  const getLevel = (row: ReportRow): string => {
    const text = getValueLabel(row, column, overrides);
    const isLarge = Number(text) >= 10_000;
    return isLarge ? formatTick(Number(text)) : text;
  };
  const isNumeric = rows.every((row) => typeof getColumnValue(row, column) === "number");
  const getSortKey = (row: ReportRow): number => (field === "x" ? 1 : -1) * Number(getColumnValue(row, column));
  const levels = listUnique((isNumeric ? rows.toSorted((a, b) => getSortKey(a) - getSortKey(b)) : rows).map(getLevel));
  const title = getColumnHeading(column, overrides);
  return { levels, getLevel, encoding: { field, type: "ordinal", title, sort: levels, axis: { labelAngle: 0 } } };
}

function createHeatmapChart(data: FigureData): Chart {
  const { figure, overrides } = data;
  const [x, y] = [createHeatmapAxis(data, "x", data.x), createHeatmapAxis(data, "y", figure.y as string)];
  const panels = groupByColumns(data.rows, data.panels);
  const points = panels.flatMap((rows, panel) =>
    rows.map((row) => ({ panel, ...createPoint(row, getDefaultStatistic([row], figure.statistic)) })),
  );
  const definedPoints = points.filter(({ value }) => !Number.isNaN(value));
  const [low, high] = [min, max].map((getExtreme) =>
    definedPoints.length > 0 ? getExtreme(definedPoints.map(({ value }) => value)) : 0,
  );
  const span = high - low;
  const decimals = span > 50 ? 0 : span > 5 ? 1 : 2;
  const formatCellValue = (value: number): string => (span < 0.1 ? value.toPrecision(2) : value.toFixed(decimals));
  const mixesStatistics = listUnique(points.map(({ statistic }) => statistic)).length > 1;
  const values = definedPoints.map((point) => ({
    panel: point.panel,
    x: x.getLevel(point.row),
    y: y.getLevel(point.row),
    value: point.value,
    text: `${formatCellValue(point.value).replace("-", "−")}${mixesStatistics && point.statistic === "median" ? "†" : ""}`,
    ink: point.value - low < 0.6 * span ? "white" : "black",
    tip: formatTooltip(data, point),
  }));

  const size = getFontSize(figure);
  const measureWidest = (texts: string[]): number => max([0, ...texts.map((text) => measureText(text, size))]);
  const cellWidth = 6 + measureWidest([...x.levels, ...values.map(({ text }) => text)]);
  const defaultSize = {
    width: Math.ceil(Math.max(54, cellWidth)) * x.levels.length,
    minWidth: 1.25 * cellWidth * x.levels.length,
    height: Math.ceil(2.4 * size) * y.levels.length,
  };
  const caption = `${getMeasureTitle(data)}. ${describeStatistic(points)}${mixesStatistics ? " †" : ""}.`;
  const panelLabels = panels.map(([row]) => getRowLabel(row, data.panels, overrides));
  const position = { x: x.encoding, y: y.encoding };
  return createChart({ ...createChartOptions(data, caption, panelLabels), defaultSize }, values, [
    {
      mark: { type: "rect" },
      encoding: {
        ...position,
        color: { field: "value", type: "quantitative", legend: null, scale: { scheme: "viridis" } },
      },
    },
    {
      mark: { type: "text" },
      encoding: { ...position, text: { field: "text" }, fill: { field: "ink", type: "nominal", scale: null } },
    },
  ]);
}

function createHeatmapLayout(figure: FigureSpec, selectedRows: ReportRow[], columns: string[]): FigureLayout {
  const x = chooseXColumn(figure, selectedRows, columns);
  const axes = [x, figure.y as string];
  const rows = selectedRows.filter((row) => axes.every((column) => getColumnValue(row, column) !== undefined));
  return { rows, x, loops: [], ...assignColumns(rows, columns, axes, { ...figure, colour: [] }) };
}

export const createHeatmapFigures: FigureKind = defineMeasurePlot({
  createLayout: createHeatmapLayout,
  createChart: createHeatmapChart,
});
