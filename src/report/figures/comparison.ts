import { max } from "simple-statistics";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import { formatEstimate } from "../format.js";
import { getDefaultStatistic, type ReportRow } from "../input.js";
import { formatValue, getRowLabel } from "../labels.js";
import {
  assignColumns,
  coversColumn,
  getValuesKey,
  groupByColumns,
  listMethodColumns,
  sortByColumns,
} from "../layout.js";
import { type Chart, createChart, filterByRole, getFontSize } from "./common/chart.js";
import {
  createChartOptions,
  createPoint,
  describeStatistic,
  type FigureData,
  formatTooltip,
  getMeasureTitle,
  listUnique,
  type Point,
} from "./common/figure-data.js";
import { defineReplicationPlot, type FigureKind, type FigureLayout, listPanelColumns } from "./common/figure-kind.js";
import { measureText, wrapText } from "./common/font.js";
import { compareWithBest, describeIdeal, describeTests, type Standing } from "./common/ranking.js";
import { COLOURS } from "./common/theme.js";
import type { PositionEncoding } from "./common/vega-types.js";

const CELL_COLOURS: Record<Standing, string> = { best: COLOURS[0], tied: "#c2dff0", worse: "#fff", untested: "#eee" };
/** The maximum number of tied methods that are named beside a line. */
const MAX_NAMED_TIES = 2;
/** In font sizes: the width at which a condition's label wraps, and the height of a line of text. */
const CONDITION_LABEL_EMS = 24;
const LINE_EMS = 1.25;
const CELL_PADDING = 10;

/** One method in one condition. */
interface Cell {
  point: Point;
  method: string;
  standing: Standing;
}

function createLine({ figure, categories = [], overrides }: FigureData, conditionRows: ReportRow[]): Cell[] {
  const rows = sortByColumns(conditionRows, categories);
  const statistic = getDefaultStatistic(rows, figure.statistic);
  const standings = compareWithBest(rows, statistic, rows[0].ideal);
  return rows.map((row, i) => ({
    point: createPoint(row, statistic),
    method: getRowLabel(row, categories, overrides),
    standing: standings[i],
  }));
}

/** Names the best method, and those that are tied with it. */
function describeWinner(cells: Cell[]): string {
  const listMethods = (standing: Standing): string[] =>
    cells.filter((cell) => cell.standing === standing).map(({ method }) => method);
  const [best, tied] = [listMethods("best"), listMethods("tied")];
  return [...best, ...(tied.length > MAX_NAMED_TIES ? [`${tied.length} others`] : tied)].join(" ≈ ");
}

/** Labels each line with its condition, and with its truth unless the caption or the condition shows it. */
function listConditionLabels({ panels, overrides }: FigureData, conditions: ReportRow[][]): string[] {
  const truths = conditions.map((rows) => listUnique(rows.map(({ summary }) => summary.truth)));
  const showsTruths = listUnique(truths.flat()).length > 1 && !panels.includes("truth");
  return conditions.map(([row], i) => {
    const hasTruth = showsTruths && truths[i].length === 1 && Number.isFinite(truths[i][0]);
    const truth = hasTruth && `${overrides.getLabel("truth")} = ${formatValue(truths[i][0])}`;
    return [getRowLabel(row, panels, overrides), truth].filter(Boolean).join("; ");
  });
}

/** A band for each of `labels`, which the field selects by its index. Each label is a list of lines. */
function createBandEncoding(field: "x" | "y", labels: string[][]): PositionEncoding {
  const labelExpr = `${JSON.stringify(labels)}[datum.value]`;
  const axis = { labelExpr, labelAngle: 0, ticks: false, labelPadding: 5 };
  return { field, type: "ordinal", title: "", scale: { domain: [...labels.keys()] }, axis };
}

function createCaption(data: FigureData, cells: Cell[], criterion: string): string {
  const points = cells.map(({ point }) => point);
  const sentences = [
    `${getMeasureTitle(data)}, with its Monte Carlo error. ${describeStatistic(points)}.`,
    `In each row the dark cell is the ${criterion}.`,
    `A light blue cell is not significantly worse (≈), ${describeTests(data.rows, data.figure.statistic)}.`,
    cells.some(({ standing }) => standing === "untested") &&
      "A grey cell has no confidence interval, and is not tested.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Draws a grid with a line for each condition and a column for each method, and names the best method of each line. */
function createComparisonChart(data: FigureData): Chart {
  const { figure, overrides, categories = [] } = data;
  const size = getFontSize(figure);
  const conditions = groupByColumns(data.rows, data.panels);
  const lines = conditions.map((rows) => createLine(data, rows));
  const methods = groupByColumns(sortByColumns(data.rows, categories), categories).map(([row]) => row);
  const methodKeys = methods.map((row) => getValuesKey(row, categories));
  const cells = lines.flatMap((line, y) =>
    line.map(({ point, standing }) => ({
      role: "cell",
      x: methodKeys.indexOf(getValuesKey(point.row, categories)),
      y,
      standing,
      text: formatEstimate(point.row.summary, point.statistic)
        .replaceAll(/(?<!e)-/g, "−")
        .split("; "),
      paint: CELL_COLOURS[standing],
      ink: standing === "best" ? "white" : "black",
      tip: formatTooltip(data, point),
    })),
  );
  const winners = lines.map((line, y) => ({ role: "winner", y, text: describeWinner(line) }));
  const ideals = listUnique(data.rows.map(({ ideal }) => ideal));
  const criterion = ideals.length === 1 ? describeIdeal(ideals[0]) : "best";

  const cellWidth = CELL_PADDING + max(cells.flatMap(({ text }) => text.map((part) => measureText(part, size))));
  const wrapLabel = (label: string, width: number): string[] =>
    wrapText(label, width, size, overrides.texByText.keys());
  const methodLabels = methods.map((row) => wrapLabel(getRowLabel(row, categories, overrides), cellWidth));
  const conditionLabels = listConditionLabels(data, conditions).map((label) =>
    wrapLabel(label, CONDITION_LABEL_EMS * size),
  );
  const x = createBandEncoding("x", methodLabels);
  const y = createBandEncoding("y", conditionLabels);
  const lineHeight = LINE_EMS * size;
  const createCentringOffset = (lineCount: string) => ({ expr: `${-lineHeight / 2} * (${lineCount} - 1)` });
  const headingLineCount = max(methodLabels.map(({ length }) => length));
  const position = {
    x: {
      ...x,
      axis: {
        ...x.axis,
        orient: "top",
        labelLineHeight: lineHeight,
        labelBaseline: "bottom",
        labelPadding: 5 + (headingLineCount - 1) * lineHeight,
      },
    },
    y: {
      ...y,
      axis: {
        ...y.axis,
        labelLineHeight: lineHeight,
        labelOffset: createCentringOffset(
          `${JSON.stringify(conditionLabels.map(({ length }) => length))}[datum.value]`,
        ),
      },
    },
  } as const;

  const lineCount = max([...conditionLabels, ...cells.map(({ text }) => text)].map(({ length }) => length));
  const width = Math.ceil(cellWidth) * methods.length;
  const defaultSize = { width, minWidth: 1.25 * width, height: Math.ceil(lineCount * lineHeight + 8) * lines.length };
  const besideGrid = { type: "text", x: "width", dx: 6, align: "left" } as const;
  return createChart(
    { ...createChartOptions(data, createCaption(data, lines.flat(), criterion), [""]), defaultSize },
    [...cells, ...winners, { role: "heading", text: overrides.getLabel(criterion) }],
    [
      {
        ...filterByRole("cell"),
        mark: { type: "rect", stroke: "#ccc", strokeWidth: 0.5 },
        encoding: { ...position, fill: { field: "paint", type: "nominal", scale: null } },
      },
      {
        ...filterByRole("cell"),
        mark: { type: "text", lineHeight, dy: createCentringOffset("length(datum.text)") },
        encoding: { ...position, text: { field: "text" }, fill: { field: "ink", type: "nominal", scale: null } },
      },
      { ...filterByRole("winner"), mark: besideGrid, encoding: { y: position.y, text: { field: "text" } } },
      {
        ...filterByRole("heading"),
        mark: { ...besideGrid, y: 0, dy: -5, baseline: "bottom", fontWeight: "bold" },
        encoding: { text: { field: "text" } },
      },
    ],
  );
}

/** The methods go across, except for the settings under `panels`. Every other column identifies a condition. */
export function createComparisonGridLayout(figure: FigureSpec, rows: ReportRow[], columns: string[]): FigureLayout {
  const conditionColumns = listPanelColumns(figure);
  const methodColumns = listMethodColumns(rows, columns).filter((name) => !coversColumn(conditionColumns, name));
  const { colour, panels } = assignColumns(rows, columns, [], {
    colour: figure.colour ?? methodColumns,
    panels: conditionColumns,
  });
  return { rows, x: "", loops: [], colour: [], categories: colour.length > 0 ? colour : ["method"], panels };
}

export const createComparisonFigures: FigureKind = defineReplicationPlot({
  createLayout: createComparisonGridLayout,
  createChart: createComparisonChart,
});
