import type { ParameterValues, Settings } from "../../model/settings.js";
import type { SpecDocument } from "../../spec/document.js";
import { LIMITS } from "../../spec/limits.js";
import type { FormulaScope } from "../../spec/number-formula.js";
import { isRecord } from "../../util/is-record.js";
import { mergeVariants } from "../sweeps/variants.js";
import { createScope, expandParams } from "./params.js";
import type { Scenario, ScenarioTable } from "./scenarios.js";

/** One scenario, with one choice of the params. */
export interface ParamChoice {
  scope: FormulaScope;
  columns: ParameterValues;
  scenario?: Scenario;
}

export function listParamNames({ params }: Settings): string[] {
  return isRecord(params) ? Object.keys(params) : [];
}

function validateDistinctNames(document: SpecDocument, spec: Settings, table: ScenarioTable): void {
  for (const name of listParamNames(spec).filter((param) => table.columnNames.includes(param)))
    document.addError(["params", name], `"${name}" is both a param and a column of scenarios. Remove one.`, "key");
  if (table.hasSizes && spec.n !== undefined)
    document.addError(["n"], "n is set both here and by a column of scenarios. Remove one.", "key");
}

/** Crosses the scenarios with the params. Errors go to the document. */
export function listParamChoices(document: SpecDocument, spec: Settings, table?: ScenarioTable): ParamChoice[] {
  const params = expandParams(document, spec.params);
  if (!table) return params.map((choice) => ({ scope: createScope(choice, []), columns: choice.columns }));
  validateDistinctNames(document, spec, table);
  const choiceCount = table.scenarios.length * params.length;
  if (choiceCount > LIMITS.cells)
    document.throwError(
      ["scenarios"],
      `the sweeps make at least ${choiceCount} cells, past the limit of ${LIMITS.cells}`,
    );
  return table.scenarios.flatMap((scenario) =>
    params.map((choice) => {
      const merged = mergeVariants(scenario, choice);
      return { scope: createScope(merged, table.columnNames), columns: merged.columns, scenario };
    }),
  );
}
