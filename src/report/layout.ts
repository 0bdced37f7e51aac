import { getColumnValue, listVaryingColumns, type Parameterized } from "../metrics/selection.js";
import type { ReportInput, ReportRow } from "./input.js";

const MAX_COLOURS = 8;
/** More scenarios than this are told apart by their settings, and not by their labels. */
const MAX_NAMED_SCENARIOS = 24;

function countDistinct(rows: readonly Parameterized[], column: string): number {
  return new Set(rows.map((row) => getColumnValue(row, column))).size;
}

export function getValuesKey(row: Parameterized, columns: readonly string[]): string {
  return JSON.stringify(columns.map((name) => getColumnValue(row, name)));
}

/** Groups the rows that have equal values in `columns`. */
export function groupByColumns<Item extends Parameterized>(
  rows: readonly Item[],
  columns: readonly string[],
): Item[][] {
  return [...Map.groupBy(rows, (row) => getValuesKey(row, columns)).values()];
}

function determinesColumn(
  rows: readonly Parameterized[],
  columns: readonly string[],
  dependentColumn: string,
): boolean {
  return groupByColumns(rows, columns).every((group) => countDistinct(group, dependentColumn) === 1);
}

/**
 * Lists the columns that tell methods apart: `method`, the settings of the fits, and any index that is tuned or that only
 * some methods have. Estimands and the settings of measures are not listed.
 */
export function listMethodColumns(
  rows: readonly Pick<ReportRow, "cell" | "columns" | "measure" | "choice">[],
  columns: readonly string[],
): string[] {
  const rowsByMeasure = groupByColumns(rows, ["measure"]);
  const isFitSetting = (name: string): boolean =>
    rows.some(({ cell, choice }) => name in cell.columns || choice?.settings.includes(name));
  const isPartial = (name: string): boolean =>
    rowsByMeasure.some((group) => group.some((row) => name in row.columns !== name in group[0].columns));
  return columns
    .slice(columns.indexOf("method"))
    .filter((name) => name === "method" || isFitSetting(name) || isPartial(name));
}

/** Lists the settings that no method sweeps, and whose values a method's name therefore stands for. */
function listFixedSettings(rows: readonly ReportRow[], columns: readonly string[]): string[] {
  return columns.filter((name) => {
    const rowsWithColumn = rows.filter((row) => name in row.columns);
    return (
      name !== "method" && rowsWithColumn.length > 0 && rowsWithColumn.every(({ cell }) => cell.fixedColumns.has(name))
    );
  });
}

/** True if the rows have at least half of the combinations of the values of `columns`. */
function areCrossed(rows: readonly Parameterized[], columns: readonly string[]): boolean {
  const combinationCount = columns.reduce((product, name) => product * countDistinct(rows, name), 1);
  return 2 * groupByColumns(rows, columns).length > combinationCount;
}

/**
 * A scenario's label and its other columns say the same thing. The label stands for them if it is requested, or if a few
 * scenarios are not crossed. Otherwise they stand for the label. Returns the columns that are then not needed.
 */
function listRedundantScenarioColumns(
  { paramNames, labelNames }: ReportInput,
  rows: readonly Parameterized[],
  requestedColumns: readonly string[],
): string[] {
  const params = listVaryingColumns(rows, [...paramNames, "n"]);
  const labels = params.filter((name) => labelNames.includes(name));
  const settings = params.filter((name) => !labels.includes(name));
  const listDetermined = (label: string): string[] =>
    params.filter((name) => name !== label && determinesColumn(rows, [label], name));
  const replacesSettings = (label: string): boolean => {
    const determinedSettings = listDetermined(label).filter((name) => settings.includes(name));
    if (determinedSettings.some((name) => requestedColumns.includes(name))) return false;
    return countDistinct(rows, label) <= MAX_NAMED_SCENARIOS && !areCrossed(rows, determinedSettings);
  };
  const shownLabel = labels.find((name) => requestedColumns.includes(name)) ?? labels.find(replacesSettings);
  if (shownLabel) return listDetermined(shownLabel);
  return labels.filter((name) => determinesColumn(rows, settings, name));
}

/**
 * Lists the study's columns, without those that are functions of the method or of its params. The params represent such a column,
 * unless it is n or is among `requestedColumns`. In that case it represents the params that it determines.
 */
export function listIndependentColumns(
  input: ReportInput,
  rows: readonly ReportRow[],
  requestedColumns: readonly string[],
): string[] {
  const { columns, paramNames } = input;
  const params = listVaryingColumns(rows, paramNames);
  const redundantColumns = new Set(
    [...listFixedSettings(rows, columns), ...listRedundantScenarioColumns(input, rows, requestedColumns)].filter(
      (name) => !coversColumn(requestedColumns, name),
    ),
  );
  for (const name of params.length > 0 ? listVaryingColumns(rows, columns) : []) {
    const rowsWithColumn = rows.filter((row) => name in row.columns);
    // A setting that differs only between methods or models is not a function of a param.
    const componentGroups = groupByColumns(rowsWithColumn, ["method", "model"]);
    if (params.includes(name) || redundantColumns.has(name)) continue;
    if (!componentGroups.some((group) => countDistinct(group, name) > 1)) continue;
    if (!componentGroups.every((group) => determinesColumn(group, params, name))) continue;
    const representsParams =
      requestedColumns.includes(name) || (name === "n" && !params.some((param) => requestedColumns.includes(param)));
    if (!representsParams) redundantColumns.add(name);
    else if (rowsWithColumn.length === rows.length)
      for (const param of params)
        if (!requestedColumns.includes(param) && determinesColumn(rows, [name], param)) redundantColumns.add(param);
  }
  return columns.filter((name) => !redundantColumns.has(name));
}

/** Returns the swept numeric column with the most values, and n in a tie. Without one, returns any swept column. */
export function chooseMainColumn(rows: readonly Parameterized[], order: readonly string[]): string {
  const sweptColumns = listVaryingColumns(rows, order).filter((name) =>
    rows.every(({ columns }) => columns[name] !== undefined),
  );
  const numericColumns = sweptColumns.filter(
    (name) => name !== "confidence" && rows.every(({ columns }) => typeof columns[name] === "number"),
  );
  const fallback = rows.some(({ columns }) => "n" in columns) ? "n" : "method";
  const getScore = (name: string): number => countDistinct(rows, name) + (name === "n" ? 0.5 : 0);
  return numericColumns.toSorted((a, b) => getScore(b) - getScore(a))[0] ?? sweptColumns[0] ?? fallback;
}

/** Lists a column's values in the spec's order. Numbers that are not monotone in that order are sorted. */
function listOrderedValues(rows: readonly Parameterized[], name: string): unknown[] {
  const values = [...new Set(rows.map((row) => getColumnValue(row, name)))];
  if (!values.every((value) => typeof value === "number")) return values;
  const isDecreasing = values.every((value, i) => i === 0 || value < values[i - 1]);
  return isDecreasing ? values : values.sort((a, b) => a - b);
}

/** Sorts lexicographically by `columns`. */
export function sortByColumns<Item extends Parameterized>(rows: readonly Item[], columns: readonly string[]): Item[] {
  const orders = columns.map((name) => new Map(listOrderedValues(rows, name).map((value, i) => [value, i])));
  const getRank = (row: Parameterized, i: number): number => orders[i].get(getColumnValue(row, columns[i])) as number;
  return rows.toSorted((a, b) => columns.reduce((order, _, i) => order || getRank(a, i) - getRank(b, i), 0));
}

/** True if `column` or its family is among `requestedColumns`: `nu` covers `nu.tail`. */
export function coversColumn(requestedColumns: readonly string[], column: string): boolean {
  return requestedColumns.some((name) => column === name || column.startsWith(`${name}.`));
}

/**
 * Assigns every varying column to the colours or the panels, so that no two rows are drawn as one. Without a
 * `colour` key, the method's settings (or else the data's) get colours while there are at most MAX_COLOURS combinations.
 */
export function assignColumns(
  rows: readonly Parameterized[],
  order: readonly string[],
  axes: string[],
  requested: { colour?: string[]; panels?: string[] },
): { colour: string[]; panels: string[] } {
  const columns = [...order, "measure"];
  const varyingColumns = listVaryingColumns(rows, columns);
  // If a family varies, its settings are shown with it.
  const isOnAxis = (name: string): boolean =>
    axes.includes(name) || (coversColumn(axes, name) && determinesColumn(rows, axes, name));
  const freeColumns = columns.filter((name) => coversColumn(varyingColumns, name) && !isOnAxis(name));
  const isRequestedPanel = (name: string): boolean => !!requested.panels?.includes(name);
  let colour = freeColumns.filter((name) => coversColumn(requested.colour ?? [], name) && !isRequestedPanel(name));
  if (!requested.colour) {
    const colourCandidates = freeColumns.filter((name) => !coversColumn(requested.panels ?? [], name));
    const methodColumns = colourCandidates.filter((name) => columns.indexOf(name) >= columns.indexOf("method"));
    for (const family of Map.groupBy(
      methodColumns.length > 0 ? methodColumns : colourCandidates,
      (name) => name.split(".")[0],
    ).values()) {
      const extendedColour = [...colour, ...family];
      const fitsPalette = groupByColumns(rows, extendedColour).length <= MAX_COLOURS;
      if (fitsPalette && (methodColumns.length > 0 || colour.length === 0)) colour = extendedColour;
    }
  }
  const panelColumns = freeColumns.filter((name) => !colour.includes(name));
  const getPanelRank = (name: string): number =>
    (requested.panels ?? []).concat(name).findIndex((panel) => coversColumn([panel], name));
  return { colour, panels: panelColumns.toSorted((a, b) => getPanelRank(a) - getPanelRank(b)) };
}
