import { evaluateNumber } from "../../../spec/number-formula.js";
import { InputError } from "../../../util/errors.js";
import type { ReportRow } from "../../input.js";
import type { Axis } from "./axes.js";
import { type Curve, type FigureData, getXPosition, hasNumericAxis } from "./figure-data.js";

const GRID_INTERVALS = 48;

type Numbers = Record<string, number>;

export interface TheoreticalLine {
  panel: number;
  label: string;
  /** On a categorical axis, x is a category's label. */
  points: [x: number | string, y: number][];
}

function selectNumericColumns({ columns }: ReportRow): Numbers {
  return Object.fromEntries(Object.entries(columns).filter(([, value]) => typeof value === "number")) as Numbers;
}

function createGrid(from: number, to: number, log: boolean): number[] {
  const fractions = Array.from({ length: GRID_INTERVALS + 1 }, (_, i) => i / GRID_INTERVALS);
  return fractions.map((fraction) =>
    log && from > 0 ? from * Math.exp(fraction * Math.log(to / from)) : from + fraction * (to - from),
  );
}

/** Returns undefined if `formula` reads a setting that is not in `params`, such as another method's. */
function listFormulaVariables(formula: string, params: Numbers): string[] | undefined {
  try {
    return [...evaluateNumber(formula, { params }).uses];
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Evaluates `formula` on a fine grid of x, or only at `rows` if another of its variables changes along the curve. */
function evaluateAlongCurve(formula: string, x: string, rows: Numbers[], log: boolean): TheoreticalLine["points"] {
  const [first, last] = [rows[0], rows[rows.length - 1]];
  const variables = listFormulaVariables(formula, first);
  if (!variables) return [];
  const dependsOnlyOnX = variables.every((name) => name === x || rows.every((row) => row[name] === first[name]));
  const gridPoints = dependsOnlyOnX
    ? createGrid(first[x], last[x], log).map((value) => ({ ...first, [x]: value }))
    : rows;
  const points = gridPoints.map((params): [number, number] => [params[x], evaluateNumber(formula, { params }).value]);
  return points.filter(([, y]) => Number.isFinite(y));
}

/** Evaluates `formula` at each point of a curve on a categorical axis. */
function evaluateAtCategories(
  formula: string,
  data: FigureData,
  { points }: Curve,
  x: Axis,
): TheoreticalLine["points"] {
  return points.flatMap(({ row }): TheoreticalLine["points"] => {
    const params = selectNumericColumns(row);
    const value = listFormulaVariables(formula, params) ? evaluateNumber(formula, { params }).value : Number.NaN;
    return Number.isFinite(value) ? [[getXPosition(data, row, x), value]] : [];
  });
}

/** Evaluates the figure's `lines` along each curve, and removes the duplicates within a panel. */
export function createTheoreticalLines(data: FigureData, curves: Curve[], x: Axis): TheoreticalLine[] {
  const { figure, overrides } = data;
  const isNumeric = hasNumericAxis(data);
  const evaluate = (formula: string, curve: Curve): TheoreticalLine["points"] => {
    if (!isNumeric) return evaluateAtCategories(formula, data, curve, x);
    const settings = curve.points.map(({ row }) => selectNumericColumns(row));
    return evaluateAlongCurve(formula, data.x, settings, x.log);
  };
  const lines = (figure.lines ?? []).flatMap(({ label, formula }) =>
    curves.map((curve) => ({
      panel: curve.panel,
      label: overrides.resolveText(label),
      points: evaluate(formula, curve),
    })),
  );
  return [...Map.groupBy(lines, (line) => JSON.stringify(line)).values()].map(([line]) => line);
}
