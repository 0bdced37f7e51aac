import { parseFormula } from "../formula/formula.js";
import { ReferenceValidator } from "../metrics/references.js";
import { getColumnValue } from "../metrics/selection.js";
import { getNumericColumns, haveCompatibleColumns } from "../metrics/settings.js";
import type { Metric } from "../model/metric.js";
import type { Path, SpecDocument } from "../spec/document.js";
import {
  DISTRIBUTION_KINDS,
  getFigureMeasures,
  getXColumn,
  getXMeasure,
  isAgainstTime,
  MAX_CELLS_BY_VIEW,
} from "../spec/figure-options.js";
import type { FigureSpec } from "../spec/schema/report-keys.js";
import { getErrorMessage } from "../util/errors.js";
import { selectFitPlotCells } from "./figure-cells.js";
import { createUnlistedMetrics, listUnlistedMeasures } from "./unlisted-metrics.js";

// Checks an entry of `figures` against the study.

/** The keys that only some kinds of figure take. */
const KINDS_BY_KEY = {
  lines: ["lines", "chosen"],
  join: ["lines", "chosen"],
  along: ["lines"],
  against: ["ecdf", "qq"],
  difference: ["ecdf"],
  bins: ["histogram"],
} satisfies Partial<Record<keyof FigureSpec, FigureSpec["kind"][]>>;

/** The axes of these kinds show no column. */
const KINDS_WITHOUT_COLUMN_AXES: FigureSpec["kind"][] = ["histogram", "ecdf", "qq", "comparison"];

function validateKeys(document: SpecDocument, path: Path, figure: FigureSpec): void {
  const { kind } = figure;
  const invalidKeys = [
    ...Object.entries(KINDS_BY_KEY).flatMap(([key, kinds]) => ((kinds as string[]).includes(kind) ? [] : key)),
    ...(KINDS_WITHOUT_COLUMN_AXES.includes(kind) ? ["x", "y"] : []),
    ...(DISTRIBUTION_KINDS.includes(kind) ? ["statistic"] : []),
  ];
  for (const key of invalidKeys.filter((name) => figure[name as keyof FigureSpec] !== undefined))
    document.addError([...path, key], `a ${kind} figure takes no ${key}`);
  for (const axis of ["x", "y"] as const) {
    if (figure[`${axis}_scale`] === "log" && (figure[`${axis}_limits`]?.[0] ?? 1) <= 0)
      document.addError([...path, `${axis}_limits`], "the limits of a log axis must be above 0");
  }
  if (kind === "heatmap" && !figure.y) document.addError(path, 'a heat map needs "y", the setting for its rows');
  if (kind === "box" && figure.x && figure.y)
    document.addError([...path, "y"], "a box plot takes x for vertical boxes or y for horizontal ones, but not both");
  if (kind === "lines" && figure.along && !getXMeasure(figure))
    document.addError([...path, "along"], "`along` needs a measure on the x axis, such as x: { measure: fdr }");
}

function validateLines(document: SpecDocument, path: Path, figure: FigureSpec, rows: Metric[]): void {
  const names = Object.fromEntries(rows.flatMap((row) => Object.entries(getNumericColumns(row.columns))));
  for (const [i, { formula }] of (figure.lines ?? []).entries()) {
    try {
      document.markNamesUsed(parseFormula(formula, {}, names).uses);
    } catch (error) {
      document.addError([...path, "lines", i, "formula"], getErrorMessage(error));
    }
  }
}

function validateViewFigure(validator: ReferenceValidator, path: Path, figure: FigureSpec, maxCellCount: number): void {
  if (!validator.validateWhere([...path, "where"], figure.where)) return;
  const cellCount = selectFitPlotCells(validator.metrics, figure).length;
  if (cellCount < 1 || cellCount > maxCellCount)
    validator.document.addError(
      path,
      `a ${figure.kind} figure shows 1 to ${maxCellCount} cells of methods that support it, but this one selects ${cellCount}`,
    );
}

/** Returns the rows that the figure shows, or undefined if there are none. */
function selectFigureMetrics(validator: ReferenceValidator, path: Path, figure: FigureSpec): Metric[] | undefined {
  const { document, metrics, settingColumns } = validator;
  if (figure.kind === "chosen") {
    const bestMetrics = metrics.filter(({ kind }) => kind === "best");
    const measure = figure.measure ?? [...new Set(bestMetrics.map((metric) => metric.measure))];
    if (bestMetrics.length > 0)
      return new ReferenceValidator(document, bestMetrics, settingColumns).selectMetrics(path, { ...figure, measure });
    document.addError(path, "a chosen figure needs a method with the key `best`");
    return undefined;
  }
  const measure = getFigureMeasures(figure);
  if (!measure) {
    document.addError(path, '"measure" is missing');
    return undefined;
  }
  const unlisted = listUnlistedMeasures(figure).flatMap((name) => createUnlistedMetrics(metrics, name));
  const extendedValidator = new ReferenceValidator(document, [...metrics, ...unlisted], settingColumns);
  return extendedValidator.selectMetrics(path, { ...figure, measure });
}

function validateXMeasure(validator: ReferenceValidator, path: Path, figure: FigureSpec, selected: Metric[]): void {
  const { document } = validator;
  const measure = getXMeasure(figure) as string;
  if (figure.kind !== "lines" || figure.lines || figure.slopes) {
    const message = "a measure can be the x axis only of a lines figure, without theoretical lines or slopes";
    document.addError([...path, "x"], message);
    return;
  }
  const partners = validator.selectMetrics([...path, "x"], { measure, statistic: figure.statistic });
  const hasPartner = ({ columns, subject }: Metric): boolean =>
    !!partners?.some((other) => other.subject.cell === subject.cell && haveCompatibleColumns(columns, other.columns));
  if (partners && !selected.some(hasPartner))
    document.addError([...path, "x"], `no method has both ${measure} and ${selected[0].measure}`);
}

export function validateFigure(validator: ReferenceValidator, path: Path, figure: FigureSpec): void {
  const { document, settingColumns } = validator;
  const { kind } = figure;
  for (const key of ["colour", "panels", "loops"] as const)
    for (const name of figure[key] ?? []) validator.validateColumnOrFamily([...path, key], name);
  validateKeys(document, path, figure);
  const maxCellCount = MAX_CELLS_BY_VIEW[kind];
  if (maxCellCount !== undefined) {
    validateViewFigure(validator, path, figure, maxCellCount);
    return;
  }
  const isTimed = isAgainstTime({ columns: settingColumns }, figure);
  if (isTimed && (kind !== "lines" || figure.lines))
    document.addError([...path, "x"], "time can be the axis only of a lines figure, without theoretical lines");
  const selected = selectFigureMetrics(validator, path, figure);
  if (!selected) return;

  if (kind === "zip" && selected.some((row) => row.measure !== "coverage" || !row.subject.estimator))
    document.addError(path, "a zip plot shows the intervals of estimators, so its measure must be their coverage");
  const aggregate =
    (kind === "paths" || DISTRIBUTION_KINDS.includes(kind)) && selected.find(({ info }) => info.aggregate);
  if (aggregate) document.addError(path, `\`kind: ${kind}\` is invalid for the aggregate measure ${aggregate.measure}`);
  const columnsByKey = { x: isTimed ? undefined : getXColumn(figure), y: figure.y, along: figure.along };
  for (const [key, name] of Object.entries(columnsByKey)) {
    if (name === undefined || !validator.validateColumn([...path, key], name)) continue;
    if (selected.every((row) => getColumnValue(row, name) === undefined))
      document.addError([...path, key], `${name} does not apply to these rows`);
  }
  if (getXMeasure(figure)) validateXMeasure(validator, path, figure, selected);
  validateLines(document, path, figure, selected);
}
