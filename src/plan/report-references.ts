import type { Quotations } from "../metrics/kind.js";
import { createImportanceMetrics } from "../metrics/kinds/importance.js";
import { validateSlopes } from "../metrics/kinds/slope.js";
import { catchInputError, type ReferenceValidator } from "../metrics/references.js";
import { listVaryingColumns } from "../metrics/selection.js";
import { isQuantile } from "../model/statistic.js";
import type { Path } from "../spec/document.js";
import { getFigureMeasures, getXMeasure } from "../spec/figure-options.js";
import { MACRO_SUFFIXES, type TableSpec } from "../spec/schema/report-keys.js";
import type { Axes } from "../spec/schema/selection-keys.js";
import { createSelectedAnalyses } from "./claims.js";
import type { StudyConfig } from "./config.js";
import { validateFigure } from "./figure-references.js";

export function getSlopeAxes(slope: boolean | Axes | undefined): Axes {
  return typeof slope === "object" ? slope : {};
}

function listQuotedQuantiles({ figures = [], tables = [], numbers = {} }: StudyConfig): Quotations["quantiles"] {
  const selectors = [
    ...figures.map((figure) => ({
      ...figure,
      measure: [getFigureMeasures(figure) ?? [], getXMeasure(figure) ?? []].flat(),
    })),
    ...tables.filter(({ kind }) => kind !== "importance"),
    ...Object.values(numbers)
      .filter(({ slope, contrast, crossing }) => !slope && !contrast && !crossing)
      .map((number) => ({ ...number, measure: [number.measure] })),
  ];
  return selectors.filter(({ statistic }) => isQuantile(statistic));
}

/** What the report quotes, and the analysis would not otherwise compute. */
export function listQuotations(config: StudyConfig): Quotations {
  const { tables = [], numbers = {} } = config;
  const quoting = [
    ...tables.flatMap(({ slopes, measure, ...rest }) =>
      measure.map((name) => ({ ...rest, measure: name, slope: slopes })),
    ),
    ...Object.values(numbers),
  ];
  const nonDefault = quoting.filter(
    ({ slope, where, statistic }) => slope && (slope !== true || where?.n || statistic),
  );
  return {
    quantiles: listQuotedQuantiles(config),
    importances: tables.filter(({ kind }) => kind === "importance"),
    slopes: nonDefault.map(({ measure, where, statistic, slope }) => ({
      measure,
      where,
      statistic,
      ...getSlopeAxes(slope),
    })),
    contrasts: Object.values(numbers).flatMap(({ measure, where, statistic, contrast }) =>
      contrast ? { measure, where, statistic, ...contrast } : [],
    ),
  };
}

function validateNumbers(config: StudyConfig, validator: ReferenceValidator): void {
  const { document, metrics, settingColumns } = validator;
  const numbers = Object.entries(config.numbers ?? {});
  for (const [name, spec] of numbers) {
    const path = ["numbers", name];
    if (!/^(?!end)[A-Za-z]+$/.test(name))
      document.addError(
        path,
        `"${name}" cannot name a macro: it must be only letters, and not start with "end"`,
        "key",
      );
    const clash = numbers.find(([other]) => MACRO_SUFFIXES.some((suffix) => suffix && other + suffix === name));
    if (clash) document.addError(path, `"${name}" is already the name of a macro of "${clash[0]}"`, "key");
    const sides = (["of", "minus"] as const).map((side) =>
      validator.validateWhere([...path, "contrast", side], spec.contrast?.[side]),
    );
    const selected = validator.selectMetrics(path, spec);
    if (!selected || sides.includes(false) || spec.crossing) continue;
    if (spec.slope) validateSlopes(document, [...path, "slope"], selected, getSlopeAxes(spec.slope));
    const analyses = createSelectedAnalyses(spec, metrics);
    if (analyses.length === 1) continue;
    const unfixedColumns = listVaryingColumns(analyses, settingColumns);
    const noun = spec.contrast ? "pairs" : spec.slope ? "curves" : "rows";
    document.addError(
      path,
      `${name} selects ${analyses.length} ${noun}, not one${unfixedColumns.length > 0 ? `. Fix ${unfixedColumns.join(", ")} under where` : ""}`,
    );
  }
}

function validateTableKind({ document, metrics }: ReferenceValidator, path: Path, table: TableSpec): void {
  if (table.kind !== "importance") {
    if (table.factors) document.addError([...path, "factors"], "factors applies only with kind: importance", "key");
    return;
  }
  for (const key of ["rows", "columns", "slopes"] as const)
    if (table[key]) document.addError([...path, key], `${key} does not apply to an importance table`, "key");
  catchInputError(document, path, () => createImportanceMetrics(table, metrics));
}

/** Checks that figures, tables and numbers refer to measures and settings that the study has. */
export function validateReportReferences(config: StudyConfig, validator: ReferenceValidator): void {
  const { document } = validator;
  validateNumbers(config, validator);
  for (const [i, table] of (config.tables ?? []).entries()) {
    const selected = validator.selectMetrics(["tables", i], table);
    if (selected) validateTableKind(validator, ["tables", i], table);
    if (selected && table.slopes)
      validateSlopes(document, ["tables", i, "slopes"], selected, getSlopeAxes(table.slopes));
    for (const key of ["rows", "columns"] as const)
      for (const name of table[key] ?? []) validator.validateColumnOrFamily(["tables", i, key], name);
  }
  for (const [i, figure] of (config.figures ?? []).entries()) validateFigure(validator, ["figures", i], figure);
}
