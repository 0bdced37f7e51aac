import { getColumnsKey, selectRows } from "../../metrics/selection.js";
import { omitColumn } from "../../metrics/settings.js";
import type { FigureSpec } from "../../spec/schema/report-keys.js";
import { formatReplicationCount } from "../format.js";
import { type Choice, getDefaultStatistic, type ReportInput, type ReportRow } from "../input.js";
import { formatValue, getColumnSymbol, getRowLabel } from "../labels.js";
import { type Axis, createLinearAxis, createNumericAxis, hasLogSpacing } from "./common/axes.js";
import type { Chart } from "./common/chart.js";
import { type FigureData, listShownColumns, listUnique, type Point } from "./common/figure-data.js";
import { createCurveLayout, defineReplicationPlot, type FigureKind } from "./common/figure-kind.js";
import { compareWithBest, describeTests } from "./common/ranking.js";
import { createLinesChart } from "./lines.js";

// The value that `best` chose for a tuned setting, drawn as a `lines` figure.

/** The space for the label of the edge of the grid, in pixels. */
const EDGE_LABEL_PADDING = 16;

type SettingValue = string | number;

/** A tuned setting. If it has a value that is not a number, its axis lists `values`, and a position is an index into them. */
interface TunedSetting {
  name: string;
  values: SettingValue[];
  isNumeric: boolean;
  /** The labels of the measures by which the candidates are ranked. */
  criteria: string[];
  /** How the candidates are compared, for the caption. */
  tests: string;
}

function describeTunedSetting(name: string, choices: Choice[], { rows }: ReportInput): TunedSetting {
  const candidates = choices.flatMap((choice) => choice.candidates);
  const values = listUnique(candidates.map(({ settings }) => settings[name]));
  const criterionRows = candidates.map(({ criterionIndex }) => rows[criterionIndex]);
  const criteria = listUnique(criterionRows.map(({ label }) => label));
  return {
    name,
    values,
    isNumeric: values.every((value) => typeof value === "number"),
    criteria,
    tests: describeTests(criterionRows),
  };
}

/**
 * Returns a row whose mean is the position of the chosen value, and whose interval spans the values that are not
 * significantly worse. Undefined if no value was chosen.
 */
function createChosenRow(row: ReportRow, setting: TunedSetting, { rows }: ReportInput): ReportRow | undefined {
  const { candidates, ideal, settings } = row.choice as Choice;
  const chosenIndex = candidates.findIndex(({ label }) => label === row.summary.chosen);
  const criteria = candidates.map(({ criterionIndex }) => rows[criterionIndex]);
  if (chosenIndex < 0 || criteria[chosenIndex].summary.used === 0) return undefined;
  const positions = candidates.map((candidate) => {
    const value = candidate.settings[setting.name];
    return setting.isNumeric ? (value as number) : setting.values.indexOf(value);
  });
  const standings = compareWithBest(criteria, getDefaultStatistic(criteria), ideal, chosenIndex);
  const plausible = positions.filter((_, i) => standings[i] !== "worse" && criteria[i].summary.used > 0);
  const edges = [Math.min(...positions), Math.max(...positions)];
  const summary = {
    ...criteria[chosenIndex].summary,
    mean: positions[chosenIndex],
    mean_lower: Math.min(...plausible),
    mean_upper: Math.max(...plausible),
    at_edge: setting.isNumeric && edges.includes(positions[chosenIndex]),
    note: "",
    truth: Number.NaN,
    null_value: Number.NaN,
  };
  return {
    ...row,
    measure: setting.name,
    label: `Chosen ${getColumnSymbol(setting.name)}`,
    columns: settings.reduce(omitColumn, row.columns),
    summary,
    proportion: false,
    bounds: undefined,
    heavyTailed: false,
    referenceLines: summary.at_edge ? [{ label: "edge of the grid", value: summary.mean }] : [],
  };
}

/** The axis spans the whole grid. */
function createSettingAxis({ figure }: FigureData, { values, isNumeric }: TunedSetting, title: string): Axis {
  const request = { field: "y", title, limits: figure.y_limits };
  if (isNumeric) {
    const numbers = values as number[];
    const axis = createNumericAxis({ ...request, values: numbers }, figure.y_scale, () => hasLogSpacing(numbers));
    const scale = { ...axis.encoding.scale, padding: figure.y_limits ? 0 : EDGE_LABEL_PADDING };
    return { ...axis, encoding: { ...axis.encoding, scale } };
  }
  const axis = createLinearAxis({ ...request, values: [...values.keys()] });
  const labelExpr = `${JSON.stringify(values.map(formatValue))}[datum.value]`;
  return { ...axis, encoding: { ...axis.encoding, axis: { values: [...values.keys()], labelExpr } } };
}

function createChosenChart(data: FigureData, setting: TunedSetting): Chart {
  const formatPosition = (position: number): string =>
    formatValue(setting.isNumeric ? position : setting.values[position]);
  const formatTooltip = ({ row, value, lower, upper }: Point): string =>
    [
      getRowLabel(row, listShownColumns(data), data.overrides),
      `${formatPosition(value)}${row.summary.at_edge ? ", at the edge of the grid" : ""}`,
      `not significantly worse: ${listUnique([lower, upper]).map(formatPosition).join(" to ")}`,
    ].join("\n");
  const count = formatReplicationCount(data.rows.map(({ summary }) => summary.used));
  const caption = `The value that is best by ${setting.criteria.join(" or ")}, over ${count}. A bar spans the values that are not significantly worse, ${setting.tests}.`;
  const figure = { ...data.figure, slopes: setting.isNumeric && data.figure.slopes === true };
  const adjustYAxis = ({ encoding }: Axis): Axis => createSettingAxis(data, setting, String(encoding.title));
  return createLinesChart({ ...data, figure }, { caption, formatTooltip, adjustYAxis });
}

/** The measures of one condition share their choice, so this keeps one row of each, preferably that of the criterion. */
function selectChoiceRows(spec: FigureSpec, { rows }: ReportInput): ReportRow[] {
  const bestRows = rows.filter(({ choice }) => choice);
  const selectedRows = selectRows(
    bestRows,
    spec.measure ?? listUnique(bestRows.map(({ measure }) => measure)),
    spec.where,
  );
  const getCriterion = ({ choice }: ReportRow): ReportRow => rows[(choice as Choice).candidates[0].criterionIndex];
  return [...Map.groupBy(selectedRows, (row) => getColumnsKey(getCriterion(row).columns)).values()].map(
    (group) => group.find((row) => row.measure === getCriterion(row).measure) ?? group[0],
  );
}

/** Returns a figure for each tuned setting. */
export const createChosenFigures: FigureKind = ({ spec }, input, warn) => {
  const choiceRows = selectChoiceRows(spec, input);
  const names = listUnique(choiceRows.flatMap(({ choice }) => (choice as Choice).settings));
  return names.flatMap((name) => {
    const tunedRows = choiceRows.filter(({ choice }) => choice?.settings.includes(name));
    const choices = tunedRows.map(({ choice }) => choice as Choice);
    const setting = describeTunedSetting(name, choices, input);
    const rows = tunedRows.flatMap((row) => createChosenRow(row, setting, input) ?? []);
    const createFigures = defineReplicationPlot({
      createLayout: createCurveLayout,
      createChart: (data) => createChosenChart(data, setting),
    });
    const fileName = names.length > 1 && spec.name ? `${spec.name}-${name}` : (spec.name ?? `chosen-${name}`);
    const where = Object.fromEntries(
      Object.entries(spec.where ?? {}).filter(
        ([column]) => column !== "measure" && rows.some(({ columns }) => column in columns),
      ),
    );
    const settingSpec = { ...spec, name: fileName, measure: [name], where, statistic: undefined };
    const figures = createFigures({ spec: settingSpec, fitPlots: [] }, { ...input, rows, unlistedRows: [] }, warn);
    return figures.map((figure) => ({ ...figure, measures: [tunedRows[0].measure] }));
  });
};
