import { getColumnsKey, listVaryingColumns } from "../../../metrics/selection.js";
import type { FigureSpec } from "../../../spec/schema/report-keys.js";
import { selectEvenlySpaced } from "../../../util/evenly-spaced.js";
import type { ReportInput, ReportRow } from "../../input.js";
import {
  getValuesKey,
  groupByColumns,
  listIndependentColumns,
  listMethodColumns,
  sortByColumns,
} from "../../layout.js";
import { createBoxFigures } from "../box.js";
import { createChosenFigures } from "../chosen.js";
import type { Figure } from "../common/chart.js";
import { createCurveLayout, type FigureKind, PANELS_PER_FILE } from "../common/figure-kind.js";
import { COLOURS } from "../common/theme.js";
import { createComparisonFigures, createComparisonGridLayout } from "../comparison.js";
import { createDefaultFitFigures } from "../fit.js";
import { createHistogramFigures } from "../histogram.js";
import { createLinesFigures } from "../lines.js";
import { selectSingleMethod } from "./design.js";
import { createOverviewFigures, type MeasureGroup } from "./overview.js";

// The figures of a spec that has no `figures` key.

/** A measure with more conditions, panels or rows than these gets an overview instead of a `lines` figure. */
const MAX_CONDITIONS = 100;
const MAX_PANELS = 48;
const MAX_ROWS = 3000;
/** The maximum number of methods in the comparison, and in each panel of the estimates. */
const MAX_METHODS = 12;
/** With more estimators than this, their distributions are boxes instead of histograms. */
const MAX_HISTOGRAMS = 24;
/** The number of conditions whose estimates are shown, if one file cannot hold them all. */
const SAMPLED_CONDITIONS = 12;
const MAX_PANELS_IN_ROW = 4;
/** Matches the measures that are losses, so that the method with the smallest value is the best. */
const LOSS_PATTERN = /(^|_)(error|mse|risk|loss)$/;

type Warn = (message: string) => void;

/** Draws `rows`, and no other row of the study. */
function drawRows(
  createFigures: FigureKind,
  spec: Omit<FigureSpec, "paths">,
  rows: ReportRow[],
  input: ReportInput,
  warn: Warn,
): Figure[] {
  const request = { spec: { ...spec, measure: [rows[0].measure], paths: 0 }, fitPlots: [] };
  return createFigures(request, { ...input, rows, unlistedRows: [] }, warn);
}

/** Groups the rows by measure and data model. Methods that run on different models are not comparable. */
function groupByMeasure(rows: ReportRow[]): MeasureGroup[] {
  return [...Map.groupBy(rows, ({ measure }) => measure)].flatMap(([measure, measureRows]) => {
    const rowsByModel = Map.groupBy(measureRows, ({ columns }) => columns.model);
    return [...rowsByModel].map(([model, modelRows]) => ({
      name: rowsByModel.size > 1 ? `${measure}-${model}` : measure,
      rows: modelRows,
    }));
  });
}

/** The setting or index of a method that has too many numeric values for colours, and that some of `rows` lack. */
function findGridColumn(rows: ReportRow[], { columns }: ReportInput): string | undefined {
  return columns.slice(columns.indexOf("method") + 1).find((name) => {
    const values = rows.map((row) => row.columns[name]).filter((value) => typeof value === "number");
    return values.length < rows.length && new Set(values).size > COLOURS.length;
  });
}

/** A path over a grid needs the grid as its axis, so it is drawn apart from the `best` rows and the other methods. */
function splitOffGrids({ name, rows }: MeasureGroup, input: ReportInput): MeasureGroup[] {
  const column = findGridColumn(rows, input);
  if (column === undefined) return [{ name, rows }];
  const isOnGrid = ({ columns }: ReportRow): boolean => typeof columns[column] === "number";
  return [
    ...splitOffGrids({ name, rows: rows.filter((row) => !isOnGrid(row)) }, input),
    { name: `${name}-by-${column}`, rows: rows.filter(isOnGrid) },
  ];
}

/** Estimands can have different units, so each panel gets its own y axis unless the measure is a proportion. */
function createLinesSpec({ name, rows }: MeasureGroup, input: ReportInput): Omit<FigureSpec, "paths"> {
  const hasEstimands = listVaryingColumns(rows, ["estimand", "term"]).length > 0;
  return { kind: "lines", name, where: selectSingleMethod(rows, input), free_y: hasEstimands && !rows[0].proportion };
}

/** Gives each method an equal share of MAX_METHODS, and keeps evenly spaced ones of its settings. */
function selectShownMethods(methods: ReportRow[][]): ReportRow[][] {
  if (methods.length <= MAX_METHODS) return methods;
  const variants = selectEvenlySpaced([...Map.groupBy(methods, ([row]) => row.columns.method).values()], MAX_METHODS);
  return variants.flatMap((group) => selectEvenlySpaced(group, Math.floor(MAX_METHODS / variants.length)));
}

function isLarge({ rows }: MeasureGroup, input: ReportInput): boolean {
  if (rows.length > MAX_ROWS) return true;
  const dataColumns = input.columns.slice(0, input.columns.indexOf("method"));
  if (groupByColumns(rows, dataColumns).length > MAX_CONDITIONS) return true;
  const layout = createCurveLayout({ kind: "lines", paths: 0 }, rows, listIndependentColumns(input, rows, []));
  return groupByColumns(layout.rows, layout.panels).length > MAX_PANELS;
}

/** Keeps one row for each method and condition: no averages or ranks, and only one choice of `successes`. */
function selectConditionRows(rows: ReportRow[]): ReportRow[] {
  const conditionRows = rows.filter(({ isAverage, isRank }) => !isAverage && !isRank);
  const hasOwnSuccesses = conditionRows.some(({ columns }) => columns.successes === "own");
  return conditionRows.filter(({ columns }) => !hasOwnSuccesses || columns.successes !== "common");
}

/** Replaces the candidates of each tuned method by its `best` row, if the measure has one. */
function omitTuningGrids(rows: ReportRow[]): ReportRow[] {
  const candidates = rows.flatMap(({ choice }) => choice?.candidates ?? []);
  const candidateKeys = new Set(candidates.map(({ settings }) => getColumnsKey(settings)));
  return rows.filter(({ columns }) => !candidateKeys.has(getColumnsKey(columns)));
}

/** Compares the methods by the first of `groups` in which some condition has two of them. */
function createDefaultComparison(groups: MeasureGroup[], input: ReportInput, warn: Warn): Figure[] {
  for (const group of groups) {
    const rows = omitTuningGrids(group.rows);
    const columns = listIndependentColumns(input, rows, []);
    const { panels, categories = [] } = createComparisonGridLayout({ kind: "comparison", paths: 0 }, rows, columns);
    const contests = groupByColumns(rows, panels).filter(
      (condition) => groupByColumns(condition, ["method"]).length > 1,
    );
    const fitsGrid = contests.length <= MAX_CONDITIONS && groupByColumns(rows, categories).length <= MAX_METHODS;
    if (contests.length === 0 || !fitsGrid) continue;
    const spec = {
      kind: "comparison",
      name: `${group.name}-comparison`,
      title: "The best method in each condition",
    } as const;
    return drawRows(createComparisonFigures, spec, contests.flat(), input, warn);
  }
  return [];
}

/** Shows the distribution of the estimates for each method and condition, or for evenly spaced ones if they are too many. */
function createEstimateFigures({ name, rows }: MeasureGroup, input: ReportInput, warn: Warn): Figure[] {
  const columns = listIndependentColumns(input, rows, []);
  const methodColumns = listMethodColumns(rows, columns);
  const conditionColumns = listVaryingColumns(rows, columns).filter((column) => !methodColumns.includes(column));
  const [methods, conditions] = [methodColumns, conditionColumns].map((names) =>
    groupByColumns(sortByColumns(rows, names), names),
  );
  const title = "The distribution of the estimates";
  if (rows.length <= MAX_HISTOGRAMS) {
    const isGrid =
      methods.length > 1 && methods.length <= MAX_PANELS_IN_ROW && rows.length === methods.length * conditions.length;
    const spec = {
      kind: "histogram",
      name: `${name}-histogram`,
      title,
      columns: isGrid ? methods.length : undefined,
    } as const;
    return drawRows(createHistogramFigures, spec, rows, input, warn);
  }

  const shownConditions =
    conditions.length > PANELS_PER_FILE ? selectEvenlySpaced(conditions, SAMPLED_CONDITIONS) : conditions;
  const shownMethods = selectShownMethods(methods);
  const methodKeys = new Set(shownMethods.map(([row]) => getValuesKey(row, methodColumns)));
  const shownRows = shownConditions.flat().filter((row) => methodKeys.has(getValuesKey(row, methodColumns)));
  if (shownRows.length === 0) return [];
  const selections = [
    shownConditions.length < conditions.length && `${shownConditions.length} of the ${conditions.length} conditions`,
    shownMethods.length < methods.length && `${shownMethods.length} of the ${methods.length} methods and settings`,
  ].filter(Boolean);
  const spec = {
    kind: "box",
    name: `${name}-box`,
    panels: conditionColumns,
    title: [title, selections.join(" and ")].filter(Boolean).join(", in "),
  } as const;
  return drawRows(createBoxFigures, spec, shownRows, input, warn);
}

/** Returns the figures that are made from single replications, or none if the results do not include them. */
function createReplicationFigures(smallGroups: MeasureGroup[], input: ReportInput, warn: Warn): Figure[] {
  const allRows = selectConditionRows([...input.rows, ...input.unlistedRows]);
  const losses = smallGroups.filter(
    ({ rows: [row] }) => row.measure === "rmse" || (LOSS_PATTERN.test(row.measure) && !row.signed),
  );
  // A measure with `best` rows comes first, since comparing a whole grid would favour the tuned method.
  const getPriority = ({ rows }: MeasureGroup): number =>
    2 * +rows.some(({ isBest }) => isBest) + +(rows[0].measure === "rmse");
  const orderedLosses = losses.toSorted((a, b) => getPriority(b) - getPriority(a));
  const comparisons = [...Map.groupBy(orderedLosses, ({ rows }) => rows[0].columns.model).values()].flatMap((groups) =>
    createDefaultComparison(
      groups.map(({ name, rows }) => ({ name, rows: selectConditionRows(rows) })).filter(({ rows }) => rows.length > 0),
      input,
      warn,
    ),
  );
  const estimates = groupByMeasure(omitTuningGrids(allRows.filter(({ measure }) => measure === "estimate"))).flatMap(
    (group) => createEstimateFigures(group, input, warn),
  );
  return [...comparisons, ...estimates].map((figure) => ({ ...figure, isOverview: true }));
}

export function createDefaultFigures(input: ReportInput, warn: Warn): Figure[] {
  const hasReplications = input.rows.some(({ getReplications }) => getReplications);
  const unlistedRmseRows = input.unlistedRows.filter(({ measure }) => hasReplications && measure === "rmse");
  const groups = groupByMeasure([...unlistedRmseRows, ...input.rows]).flatMap((group) => splitOffGrids(group, input));
  const largeGroups = groups.filter((group) => isLarge(group, input));
  const smallGroups = groups.filter((group) => !largeGroups.includes(group));
  const overviewGroups = largeGroups
    .map(({ name, rows }) => ({ name, rows: selectConditionRows(rows) }))
    .filter(({ rows }) => rows.length > 0);

  const listedRows = new Set(input.rows);
  const linesFigures = smallGroups.flatMap(({ name, rows }) => {
    const shownRows = rows.filter((row) => listedRows.has(row));
    if (shownRows.length === 0) return [];
    return drawRows(createLinesFigures, createLinesSpec({ name, rows: shownRows }, input), shownRows, input, warn);
  });
  const showsChoices =
    hasReplications && largeGroups.every(({ rows }) => rows.filter(({ choice }) => choice).length <= MAX_CONDITIONS);
  return [
    ...createOverviewFigures(overviewGroups, input, warn),
    ...(hasReplications ? createReplicationFigures(smallGroups, input, warn) : []),
    ...linesFigures,
    ...(showsChoices ? createChosenFigures({ spec: { kind: "chosen", paths: 0 }, fitPlots: [] }, input, warn) : []),
    ...createDefaultFitFigures(input),
  ];
}
