import type { SpecDocument } from "../../spec/document.js";
import type { UserFunction } from "../../user-code/user-code.js";
import { normaliseName } from "../../util/suggest.js";
import { listInputs } from "../function-entries.js";
import { isFormulaVariable } from "./params.js";
import type { ScenarioTable } from "./scenarios.js";

// A column that nothing reads is a label. A misspelt column would become one, and a mistyped number would become text.

const PATH = ["scenarios"];
const MAX_CELL_ERRORS = 10;
/** An amount with a percent or currency sign, or a spreadsheet's error value. */
const FORMATTED_CELL = /^[-+−(]?\p{Sc}|^[-+−(]?[\d.,\s]+[%\p{Sc}]\)?$|^#[\p{L}/0!?]+$|^#+$/u;

/** Call it once the plan is complete, when every formula and function has been recorded in `document`. */
export function listLabelNames(document: SpecDocument, { columnNames }: ScenarioTable): string[] {
  return columnNames.filter((name) => !document.isNameUsed(name) && !document.isColumnPassed(name));
}

/** A label must not resemble an argument that no column supplies. */
function validateLabelNames(
  document: SpecDocument,
  table: ScenarioTable,
  labelNames: string[],
  functions: readonly UserFunction[],
): void {
  const isSupplied = (name: string): boolean =>
    name === "n" ? table.hasSizes : table.columnNames.includes(name) && !labelNames.includes(name);
  for (const callee of functions) {
    const inputs = listInputs(callee).filter((name) => name !== "n");
    for (const parameter of callee.signature.parameters.filter((name) => !inputs.includes(name) && !isSupplied(name))) {
      const label = labelNames.find((name) => normaliseName(name) === normaliseName(parameter));
      if (label === undefined) continue;
      const remedy =
        label === parameter
          ? `because the spec sets the argument ${parameter} of ${callee.exported}. Remove that setting, or rename the column.`
          : `but ${callee.exported} has an argument ${parameter}. Rename the column: ${parameter} to pass it, or another name to keep it as a label.`;
      document.addError(PATH, `nothing reads the column "${label}", ${remedy}`);
    }
  }
}

/** Among numbers, a word without digits, such as `auto`, is a value. Other text is a typing error. */
function listInvalidCells({ scenarios }: ScenarioTable, name: string): string[] {
  const hasNumbers = scenarios.some(({ value }) => typeof value[name] === "number");
  return scenarios.flatMap(({ value: { [name]: cell }, description }) => {
    if (typeof cell !== "string") return [];
    const isInvalid = FORMATTED_CELL.test(cell) || (hasNumbers && !/^\p{L}\D*$/u.test(cell));
    return isInvalid ? [`${description}, column "${name}": "${cell}" is not a number, such as 0.05 or 1e-3`] : [];
  });
}

/** Validates which columns of the scenarios are read, and the cells of those columns. Errors go to the document. */
export function validateScenarioColumns(
  document: SpecDocument,
  table: ScenarioTable,
  functions: readonly UserFunction[],
): void {
  const labelNames = listLabelNames(document, table);
  const readNames = table.columnNames.filter((name) => !labelNames.includes(name));
  validateLabelNames(document, table, labelNames, functions);
  if (readNames.length === 0 && !table.hasSizes && !document.hasErrors)
    document.addError(
      PATH,
      `no function or formula reads any column of scenarios (${labelNames.join(", ")}), so every row would give the same results. Name a column as an argument of a function, or use it in a setting.`,
    );
  for (const name of readNames.filter((column) => isFormulaVariable(column) && document.isNameUsed(column)))
    document.addError(PATH, `in a formula, "${name}" could be this column or the built-in name. Rename the column.`);
  const invalidCells = table.source ? readNames.flatMap((name) => listInvalidCells(table, name)) : [];
  for (const message of invalidCells.slice(0, MAX_CELL_ERRORS)) document.addError(PATH, message);
}
