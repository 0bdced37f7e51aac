import { getColumnValue, selectRows } from "../../../metrics/selection.js";
import { getFigureMeasures, getXColumn, REPLICATION_KINDS } from "../../../spec/figure-options.js";
import type { FigureSpec } from "../../../spec/schema/report-keys.js";
import type { FigureRequest, ReportInput, ReportRow } from "../../input.js";
import { LabelOverrides } from "../../label-overrides.js";
import {
  assignColumns,
  chooseMainColumn,
  coversColumn,
  groupByColumns,
  listIndependentColumns,
  listMethodColumns,
  sortByColumns,
} from "../../layout.js";
import type { Chart, Figure } from "./chart.js";
import type { FigureData } from "./figure-data.js";

// The interface of a kind of figure, and its implementation for the kinds that plot a measure.

export const PANELS_PER_FILE = 24;
const MAX_FILES = 8;
/** The values of these columns are different quantities, so they get separate panels by default. */
const QUANTITY_COLUMNS = ["estimand", "term", "confidence"];
/** Figures that compare methods also give these their own panels. */
const PANEL_COLUMNS = ["measure", ...QUANTITY_COLUMNS, "successes"];

/** Returns the figures for one entry of `figures`, and calls `warn` for each that cannot be drawn. */
export type FigureKind = (request: FigureRequest, input: ReportInput, warn: (message: string) => void) => Figure[];

/** The rows that a figure draws, and the columns that its axis, colours, panels and loops show. */
export type FigureLayout = Pick<FigureData, "rows" | "x" | "colour" | "panels" | "loops" | "categories">;

export interface MeasurePlot {
  /** Assigns each of `columns` that varies among `rows`. */
  createLayout(figure: FigureSpec, rows: ReportRow[], columns: string[]): FigureLayout;
  /** Returns the chart of one file, or undefined if `requiredFile` lacks its data. */
  createChart(data: FigureData): Chart | undefined;
  requiredFile?: string;
  /** True if the figure can show the input's `unlistedRows`. */
  showsUnlistedRows?: boolean;
}

export function chooseXColumn(figure: FigureSpec, rows: ReportRow[], columns: string[]): string {
  const candidates = columns.filter((column) => column !== figure.y);
  const conditionRows = rows.filter(({ isAverage }) => !isAverage);
  return getXColumn(figure) ?? chooseMainColumn(conditionRows.length > 0 ? conditionRows : rows, candidates);
}

/** The layout of curves along one column. */
export function createCurveLayout(figure: FigureSpec, selectedRows: ReportRow[], columns: string[]): FigureLayout {
  const x = chooseXColumn(figure, selectedRows, columns);
  // A row with the value "best" or "average" has no position on a numeric axis.
  const plainRows = selectedRows.filter(({ isBest, isAverage }) => !isBest && !isAverage);
  const isNumeric = plainRows.length > 0 && plainRows.every((row) => typeof getColumnValue(row, x) !== "string");
  const rows = selectedRows.filter(
    (row) => getColumnValue(row, x) !== undefined && !(isNumeric && typeof row.columns[x] === "string"),
  );
  const { colour, panels: requestedPanels = [] } = figure;
  const panels = [...requestedPanels, ...QUANTITY_COLUMNS.filter((name) => !colour?.includes(name))];
  return { rows, x, loops: [], ...assignColumns(rows, columns, [x], { colour, panels }) };
}

export function listPanelColumns({ panels = [] }: FigureSpec): string[] {
  return [...PANEL_COLUMNS.filter((name) => !panels.includes(name)), ...panels];
}

/** The layout that compares the methods by colour, with a panel for each scenario. */
export function createComparisonLayout(figure: FigureSpec, rows: ReportRow[], columns: string[]): FigureLayout {
  const { loops = [] } = figure;
  const panelColumns = listPanelColumns(figure);
  const methodColumns = columns
    .slice(columns.indexOf("method"))
    .filter((name) => !coversColumn([...panelColumns, ...loops], name));
  const comparedColumns = figure.y ? [figure.y] : (figure.colour ?? methodColumns);
  const { colour, panels } = assignColumns(rows, columns, [], {
    colour: comparedColumns,
    panels: [...panelColumns.filter((name) => !comparedColumns.includes(name)), ...loops],
  });
  return { rows, x: "", loops: [], colour: colour.length > 0 ? colour : ["method"], panels };
}

/**
 * The layout with the values of `categoryColumn`, or else the methods, along a categorical axis. Without `colour`, the
 * colours show the methods, and every other column has panels.
 */
export function createCategoryLayout(
  figure: FigureSpec,
  rows: ReportRow[],
  columns: string[],
  categoryColumn?: string,
): FigureLayout {
  const colourColumns = figure.colour ?? [];
  const otherPanels = listPanelColumns(figure).filter((name) => !colourColumns.includes(name));
  const methodColumns = listMethodColumns(rows, columns).filter(
    (name) => !coversColumn([...otherPanels, ...colourColumns], name),
  );
  const requestedCategories = categoryColumn ? [categoryColumn] : methodColumns;
  const { colour: varyingCategories } = assignColumns(rows, columns, [], { colour: requestedCategories });
  const { colour, panels } = assignColumns(rows, columns, varyingCategories, {
    colour: figure.colour ?? (figure.kind === "box" ? methodColumns : []),
    panels: otherPanels,
  });
  const categories = [varyingCategories, categoryColumn ? [categoryColumn] : colour, ["method"]].find(
    ({ length }) => length > 0,
  ) as string[];
  return { rows, x: "", loops: [], categories, colour: colour.length > 0 ? colour : categories, panels };
}

/** Selects the figure's rows, and splits their panels between files. */
function splitIntoFiles(plot: MeasurePlot, figure: FigureSpec, measures: string[], input: ReportInput): FigureData[] {
  const availableRows = plot.showsUnlistedRows ? [...input.rows, ...input.unlistedRows] : input.rows;
  const selectedRows = measures
    .flatMap((measure) => selectRows(availableRows, measure, figure.where))
    .filter(({ isAverage }) => !isAverage || !REPLICATION_KINDS.includes(figure.kind));
  if (selectedRows.length === 0) return [];
  const requestedColumns = [
    getXColumn(figure),
    figure.along,
    figure.y,
    figure.colour,
    figure.panels,
    figure.loops,
  ].flatMap((names) => names ?? []);
  const columns = listIndependentColumns(input, selectedRows, requestedColumns);
  const { rows, ...layout } = plot.createLayout(figure, selectedRows, columns);
  const panels = groupByColumns(sortByColumns(rows, layout.panels), layout.panels);
  const overrides = new LabelOverrides(figure.labels);
  return Array.from({ length: Math.ceil(panels.length / PANELS_PER_FILE) }, (_, index) => ({
    figure,
    overrides,
    ...layout,
    rows: panels.slice(index * PANELS_PER_FILE, (index + 1) * PANELS_PER_FILE).flat(),
  }));
}

export function defineMeasurePlot(plot: MeasurePlot): FigureKind {
  return ({ spec }, input, warn) => {
    const measures = getFigureMeasures(spec) as string[];
    const name = spec.name ?? [...measures, ...(spec.kind === "lines" ? [] : [spec.kind])].join("-");
    const files = splitIntoFiles(plot, spec, measures, input);
    if (files.length > MAX_FILES) {
      warn(
        `the figure ${name} would have over ${MAX_FILES * PANELS_PER_FILE} panels, and is skipped. Select fewer rows with where, under figures`,
      );
      return [];
    }
    if (files.length === 0) warn(`the figure ${name} is skipped, since no row that it selects has values`);
    const charts = files.map(plot.createChart);
    if (charts.includes(undefined))
      warn(`the figure ${name} needs ${plot.requiredFile} with values for all its rows. Run the study again.`);
    return charts.flatMap((chart, i) => (chart ? { name, measures, chart, rows: files[i].rows } : []));
  };
}

/** Defines a kind of figure that draws single replications. */
export function defineReplicationPlot({ createLayout, createChart }: MeasurePlot): FigureKind {
  return defineMeasurePlot({
    createLayout,
    createChart: (data) => (data.rows.every(({ getReplications }) => getReplications) ? createChart(data) : undefined),
    requiredFile: "replications.csv",
    showsUnlistedRows: true,
  });
}
