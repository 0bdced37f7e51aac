import { z } from "zod";
import { parseFormula } from "../../formula/formula.js";
import { substituteConstants } from "../../formula/substitute.js";
import type { Settings } from "../../model/settings.js";
import type { FunctionFamilies } from "../../spec/deserialize-settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { formatValue } from "../../spec/messages.js";
import { explainUnusableName, type FormulaScope } from "../../spec/number-formula.js";
import { getShape } from "../../spec/schema/introspect.js";
import { InputError } from "../../util/errors.js";
import { isRecord } from "../../util/is-record.js";
import { formatSuggestion } from "../../util/suggest.js";
import type { SpecLocation, Variant } from "./variants.js";

// Expands the settings whose values are functions. Each variant is plain JSON, which `deserializeSettings` makes callable.

/** The members of Expander that this module calls back. Expander imports this module, so it cannot be imported here. */
interface ParentExpander {
  readonly document: SpecDocument;
  readonly functions: FunctionFamilies;
  readonly scope: FormulaScope;
  withoutSweeps(): ParentExpander;
  expandObject(
    shape: Record<string, z.ZodType>,
    raw: unknown,
    location: SpecLocation,
    otherKeys?: readonly string[],
  ): Variant<Settings>[];
  applyRefinements<Value>(schema: z.ZodType, variants: Variant<Value>[], location: SpecLocation): Variant<Value>[];
  addError(path: Path, message: string): [];
}

/** Formulas by name. */
type Presets = Readonly<Record<string, string>>;

/** The index of each variable in the argument of a compiled formula. */
type VariableIndices = Record<string, number>;

export const NAMED_FORMULA_SHAPE = { name: z.string(), formula: z.string() };

const HYPHENATED_NAME = /^[a-z][\w]*(-[a-z]+)*$/i;
const MAX_SUGGESTED_VARIABLES = 8;

/** Parses a formula in `variables`, and substitutes the params. The column `columnName` contains `label`. */
export function expandFormula(
  { document, scope }: ParentExpander,
  formula: unknown,
  variables: VariableIndices,
  columnName: string,
  label = formula,
): Variant {
  if (typeof formula !== "string" && !Number.isFinite(formula))
    throw new InputError(`${formatValue(formula)} is not a number or a formula`);
  const { code, uses } = parseFormula(String(formula), variables, scope.params, (name) =>
    explainUnusableName(scope, name),
  );
  document.markNamesUsed(uses);
  return { value: { $code: code }, columns: { [columnName]: label as string | number } };
}

/** Validates a formula in `variable`, and returns its text with the params substituted. */
export function expandFormulaText(expander: ParentExpander, formula: unknown, variable: string): string {
  const { params } = expander.scope;
  if (Object.hasOwn(params, variable))
    throw new InputError(`${variable} is the variable of this formula, so no param may have that name`);
  expandFormula(expander, formula, { [variable]: 0 }, variable);
  return substituteConstants(String(formula), params);
}

/** `raw` is a number, a preset, a formula in x, `{ name, formula }`, or a family of functions with its settings. */
export function expandTrueFunction(
  expander: ParentExpander,
  presets: Presets,
  raw: unknown,
  location: SpecLocation,
): Variant[] {
  const input = resolveShorthand(expander, raw);
  if (isRecord(input) && "function" in input) return expandFunctionFamily(expander, input, location);

  const variables = getCoordinateIndices(location.dimension ?? 1);
  const createVariant = (formula: unknown, label: unknown): Variant =>
    expandFormula(expander, resolvePreset(expander, presets, variables, formula), variables, location.name, label);
  if (!isRecord(input)) return [createVariant(input, input)];
  const [namedFormula] = expander.withoutSweeps().expandObject(NAMED_FORMULA_SHAPE, input, location);
  if (namedFormula) return [createVariant(namedFormula.value.formula, namedFormula.value.name)];
  // The map is invalid. An error in its formula is often the cause, such as a comma that YAML split it at, so report that too.
  if (typeof input.formula === "string") createVariant(input.formula, input.formula);
  return [];
}

/** The coordinates are x1, x2 and so on. The last is also xd, and the only one is also x. */
function getCoordinateIndices(dimension: number): VariableIndices {
  const numbered = Array.from({ length: dimension }, (_, index) => [`x${index + 1}`, index]);
  return { ...(dimension === 1 ? { x: 0 } : {}), ...Object.fromEntries(numbered), xd: dimension - 1 };
}

/** A family's name is short for `{ function: name }`, unless a param has that name. A `prior` implies its `function`. */
function resolveShorthand({ functions, scope }: ParentExpander, raw: unknown): unknown {
  if (typeof raw === "string" && functions.has(raw) && !(raw in scope.params)) return { function: raw };
  return isRecord(raw) && "prior" in raw ? { function: "prior", ...raw } : raw;
}

function expandFunctionFamily(expander: ParentExpander, raw: Settings, location: SpecLocation): Variant[] {
  const name = String(raw.function);
  const family = expander.functions.get(name);
  if (!family) {
    const hint = formatSuggestion(name, [...expander.functions.keys()]);
    return expander.addError([...location.path, "function"], `no preset or plugin defines "${name}". ${hint}`);
  }
  if (family.drawn && !location.path.includes("data"))
    return expander.addError(
      location.path,
      `${name} is drawn anew in each replication, so it can only be a setting of the data`,
    );
  const variants = expander.expandObject(getShape(family.settings), raw, location, ["function"]);
  return expander.applyRefinements(family.settings, variants, location).map(({ value, columns }) => ({
    value: { $function: name, settings: value },
    columns: { [location.name]: name, ...columns },
  }));
}

/** Replaces a preset's name with its formula. Any other name must be a valid formula, such as x or x-delta. */
function resolvePreset(
  { functions, scope }: ParentExpander,
  presets: Presets,
  variables: VariableIndices,
  input: unknown,
): unknown {
  if (typeof input !== "string" || !HYPHENATED_NAME.test(input)) return input;
  if (Object.hasOwn(presets, input)) return presets[input];
  const knownVariables = { ...variables, ...scope.params, pi: 0 };
  if (input.split("-").every((operand) => operand in knownVariables || explainUnusableName(scope, operand)))
    return input;
  const suggestedVariables = Object.keys(knownVariables).slice(0, MAX_SUGGESTED_VARIABLES);
  const validNames = [...Object.keys(presets), ...functions.keys(), ...suggestedVariables];
  throw new InputError(`unknown name "${input}". ${formatSuggestion(input, validNames)}`);
}
