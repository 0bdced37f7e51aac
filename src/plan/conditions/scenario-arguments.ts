import type { Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import type { FormulaScope } from "../../spec/number-formula.js";
import { lacksDefault } from "../../user-code/roles.js";
import type { UserFunction } from "../../user-code/user-code.js";
import { listInputs } from "../function-entries.js";

/**
 * The scenario's values of the columns that `callee` names, unless its entry `raw` has a setting of that name.
 * An empty cell is omitted, so that the argument's default applies.
 */
export function getScenarioArguments(
  { document, scope }: { document: SpecDocument; scope: FormulaScope },
  callee: UserFunction,
  raw: Settings,
  path: Path,
): Settings {
  const { params, literals = {}, scenarioColumns = [] } = scope;
  const { parameters } = callee.signature;
  const values: Settings = {};
  for (const name of scenarioColumns) {
    if (!parameters.includes(name) || Object.hasOwn(raw, name) || listInputs(callee).includes(name)) continue;
    document.markColumnPassed(name);
    if (Object.hasOwn(literals, name)) values[name] = literals[name].value;
    else if (Object.hasOwn(params, name)) values[name] = params[name];
    else if (lacksDefault(callee.signature, name))
      document.addError(
        path,
        `the column "${name}" is empty, but ${callee.exported} needs it. Fill it in, or give the argument a default.`,
      );
  }
  return values;
}
