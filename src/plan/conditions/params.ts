import { FUNCTION_NAMES } from "../../formula/formula.js";
import type { ParameterValues, Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import type { FormulaScope, Literal } from "../../spec/number-formula.js";
import { decodeNumbers } from "../../user-code/settings.js";
import { isRecord } from "../../util/is-record.js";
import { Expander } from "../sweeps/expander.js";
import { expandParamValue } from "../sweeps/untyped-settings.js";
import { locateKey, mergeVariants, nestVariant, type Variant } from "../sweeps/variants.js";

/** One value of each of some params: in `value` as a function receives it, and in `columns` as the results show it. */
export type ParamValues = Variant<Settings>;

/** Replaces an invalid value, so that the rest of the spec is still validated. */
const PLACEHOLDER_VALUE = 0.1;

/** True for a name that already has a value in some formulas. */
export function isFormulaVariable(name: string): boolean {
  return /^(n|pi|x\d*|xd)$/.test(name);
}

/** Returns the Cartesian product of the values in the map `raw`. */
export function expandParamMap(document: SpecDocument, raw: Settings, path: Path, isParams: boolean): ParamValues[] {
  const expander = new Expander(document, new Map(), { params: {} });
  const siblingNames = Object.keys(raw);
  let choices: ParamValues[] = [{ value: {}, columns: {} }];
  for (const name of siblingNames) {
    const location = locateKey({ path, name: "" }, name);
    const variants = expandParamValue(expander, raw[name], location, { siblingNames, subtractsNumbers: isParams });
    expander.checkVariantCount(location.path, choices.length * variants.length);
    choices = choices.flatMap((partial) =>
      variants.map((variant) => mergeVariants(partial, nestVariant(name, variant))),
    );
  }
  return choices;
}

/** Expands the spec's `params`. Errors go to the document. */
export function expandParams(document: SpecDocument, raw: unknown): ParamValues[] {
  const isMap = isRecord(raw);
  if (!isMap && raw !== undefined && raw !== null)
    document.addError(
      ["params"],
      "params must be a map from names to values or lists of values, such as params: { delta: [0.1, 0.5] }",
    );
  const names = isMap ? Object.keys(raw) : [];
  for (const name of names) {
    if (/^[A-Za-z]\w*$/.test(name) && !isFormulaVariable(name) && !FUNCTION_NAMES.includes(name)) continue;
    document.addError(
      ["params", name],
      `"${name}" cannot name a parameter: it must be a word that formulas do not already use`,
      "key",
    );
  }
  const choices = expandParamMap(document, isMap ? raw : {}, ["params"], true);
  if (choices.length > 0) return choices;
  const placeholders: ParameterValues = Object.fromEntries(names.map((name) => [name, PLACEHOLDER_VALUE]));
  return [{ value: placeholders, columns: placeholders }];
}

/** `scenarioColumns` are all the columns of `scenarios`, including any that this choice leaves empty. */
export function createScope({ value, columns }: ParamValues, scenarioColumns: readonly string[]): FormulaScope {
  const params: Record<string, number> = {};
  const literals: Record<string, Literal> = {};
  for (const [name, encoded] of Object.entries(value)) {
    const decoded = decodeNumbers(encoded);
    if (typeof decoded === "number") params[name] = decoded;
    if (typeof encoded !== "number") literals[name] = { value: encoded, column: columns[name] };
  }
  return { params, literals, scenarioColumns };
}
