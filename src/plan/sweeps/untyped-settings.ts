import { z } from "zod";
import { listWords } from "../../formula/words.js";
import type { Settings } from "../../model/settings.js";
import type { Path } from "../../spec/document.js";
import { formatValue } from "../../spec/messages.js";
import { evaluateNumber, explainUnusableName } from "../../spec/number-formula.js";
import { BOOLEAN_WORDS, introspectSetting } from "../../spec/schema/introspect.js";
import { encodeWrittenNumber } from "../../user-code/settings.js";
import type { UserFunction } from "../../user-code/user-code.js";
import { InputError } from "../../util/errors.js";
import { isRecord } from "../../util/is-record.js";
import { getScenarioArguments } from "../conditions/scenario-arguments.js";
import { getExplicitArguments, getTypedSettingShape, listSettingKeys } from "../function-entries.js";
import type { Expander } from "./expander.js";
import { locateItem, locateKey, mergeVariants, nestVariant, type SpecLocation, type Variant } from "./variants.js";

// A plain function has no schema, so the type of each of its settings is inferred from how the value is written.

const NUMBER_SETTING = introspectSetting(z.number());
const SETTING_NAME = /^[\p{L}_.][\p{L}\p{N}_.]*$/u;
const INFINITY = /^[+-]?Inf(inity)?$/;
const DATE = /^\d+(-\d+){2}$/;
const UNSIGNED = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const DIFFERENCE = new RegExp(`^(-?${UNSIGNED}) *- *(${UNSIGNED})$`);

/** Literals of R and Python that YAML parses as text, each with the spelling that passes its value. */
const FOREIGN_LITERALS: ReadonlyMap<string, string> = new Map([
  ["T", "true"],
  ["F", "false"],
  ["NA", "null"],
  ["NaN", "null"],
  ["None", "null"],
]);

/** Returns `true`, `false` or `null` for a word that is a literal in R, Python or YAML 1.1, and otherwise undefined. */
function findIntendedLiteral(word: string): string | undefined {
  const lowerCase = word.toLowerCase();
  return Object.hasOwn(BOOLEAN_WORDS, lowerCase) ? String(BOOLEAN_WORDS[lowerCase]) : FOREIGN_LITERALS.get(word);
}

/** True for a range such as 0.2-0.5 or a split such as 80-20. A complement such as 1-0.05 is a formula. */
function isRangeLabel(text: string): boolean {
  const operands = DIFFERENCE.exec(text)?.slice(1).map(Number);
  return operands !== undefined && (operands[0] <= operands[1] || operands.every(Number.isInteger));
}

/** How the value of a param, or of a scenario's column, is read. */
interface ParamOptions {
  /** The other names in its map. Arithmetic on one of them is an error, and not text. */
  siblingNames: readonly string[];
  /** If true, text such as 0.2-0.5 is a subtraction, and not an error. */
  subtractsNumbers: boolean;
}

class UntypedExpander {
  /** `distinguishesIntegers` is true for a language in which 1 and 1.0 differ. */
  constructor(
    private readonly expander: Expander,
    private readonly distinguishesIntegers: boolean,
    private readonly paramOptions?: ParamOptions,
  ) {}

  /** Returns the Cartesian product of the variants of `keys` in `raw`. */
  expandObject(raw: Settings, keys: string[], parent: SpecLocation): Variant<Settings>[] {
    let variants: Variant<Settings>[] = [{ value: {}, columns: {} }];
    for (const key of keys) {
      const location = locateKey(parent, key);
      const keyVariants = SETTING_NAME.test(key)
        ? this.expandSweep(raw[key], location)
        : this.expander.addError(
            location.path,
            `"${key}" is not a valid name for a setting. Is a space or a pair of quotes missing?`,
          );
      this.expander.checkVariantCount(location.path, variants.length * keyVariants.length);
      variants = variants.flatMap((partial) =>
        keyVariants.map((variant) => mergeVariants(partial, nestVariant(key, variant))),
      );
    }
    return variants;
  }

  /** A list is a sweep. A list inside that list is a single value. */
  expandSweep(raw: unknown, location: SpecLocation): Variant[] {
    if (!Array.isArray(raw)) return this.expandSingleValue(raw, location);
    if (raw.length === 0) return this.expander.addError(location.path, `${location.name} has no value`);
    return raw.flatMap((item, index) => this.expandSingleValue(item, locateItem(location, index)));
  }

  private expandSingleValue(raw: unknown, location: SpecLocation): Variant[] {
    const { name } = location;
    if (Array.isArray(raw)) return this.expandList(raw, location);
    if (isRecord(raw)) return this.expandMap(raw, location);
    if (typeof raw === "number") return [this.createNumberVariant(raw, location)];
    if (typeof raw === "string") return this.expandText(raw, location);
    if (raw === null && this.expander.document.getScalarText(location.path) === "")
      return this.expander.addError(location.path, `${name} has no value. Write null to pass none.`);
    return [{ value: raw, columns: { [name]: formatValue(raw) } }];
  }

  private expandText(text: string, location: SpecLocation): Variant[] {
    const { path, name } = location;
    if (INFINITY.test(text)) return [this.createNumberVariant(text[0] === "-" ? -Infinity : Infinity, location)];
    const param = this.expander.readLiteral(text);
    if (param) return [{ value: param.value, columns: { [name]: param.column } }];
    if (isRangeLabel(text) && !this.paramOptions?.subtractsNumbers)
      return this.expander.addError(
        path,
        `${name}: ${text} could be a label or a subtraction. Write { text: ${text} } for the label, or (${text}) for the difference.`,
      );
    // A param may be named T or F, so a formula takes precedence over a literal.
    if (this.isFormula(text)) return this.expander.expandValue(NUMBER_SETTING, text, location);
    const literal = findIntendedLiteral(text);
    if (literal && this.expander.document.isUnquoted(path))
      return this.expander.addError(
        path,
        `${name}: ${text} would be passed as text. Write ${literal}, or { text: ${text} } for the text.`,
      );
    return [{ value: text, columns: { [name]: text === "" ? formatValue(text) : text } }];
  }

  private createNumberVariant(value: number, { path, name }: SpecLocation): Variant {
    if (!Number.isFinite(value))
      return { value: encodeWrittenNumber(value), columns: { [name]: String(value).replace("inity", "") } };
    return {
      value: this.isWrittenAsFloat(value, path) ? encodeWrittenNumber(value) : value,
      columns: { [name]: value },
    };
  }

  private isWrittenAsFloat(value: number, path: Path): boolean {
    return (
      this.distinguishesIntegers &&
      Number.isInteger(value) &&
      /^[^eE]*\.[^eE]*$/.test(this.expander.document.getScalarText(path))
    );
  }

  private expandList(raw: unknown[], location: SpecLocation): Variant[] {
    const items = raw.map((item, index) => this.expandSingleValue(item, locateItem(location, index)));
    if (items.some((variants) => variants.length > 1))
      return this.expander.addError(location.path, `${location.name}: a list that is one value cannot contain a sweep`);
    if (items.some((variants) => variants.length === 0)) return [];
    return [{ value: items.map(([{ value }]) => value), columns: { [location.name]: formatValue(raw) } }];
  }

  private expandMap(raw: Settings, location: SpecLocation): Variant[] {
    const keys = Object.keys(raw);
    if (keys.length === 1 && typeof raw.text === "string")
      return [{ value: raw.text, columns: { [location.name]: raw.text } }];
    if (!("from" in raw && "to" in raw) && !this.paramOptions) return this.expandObject(raw, keys, location);
    // If any value of a range is fractional, all its values are passed as floats.
    const variants = this.expander.expandValue(NUMBER_SETTING, raw, location) as Variant<number>[];
    if (!this.distinguishesIntegers || variants.every(({ value }) => Number.isInteger(value))) return variants;
    return variants.map(({ value, columns }) => ({
      value: Number.isInteger(value) ? encodeWrittenNumber(value) : value,
      columns,
    }));
  }

  /** True if `text` is a valid formula, or is arithmetic on n or a param. An error in the latter is then reported. */
  private isFormula(text: string): boolean {
    const { scope } = this.expander;
    if (DATE.test(text) && !this.paramOptions?.subtractsNumbers) return false;
    try {
      evaluateNumber(text, scope);
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const names = listWords(text);
      if (!/^[\w\s.,+\-*/^()]+$/.test(text)) return false;
      const isDefined = (name: string): boolean =>
        name === "n" ||
        Object.hasOwn(scope.params, name) ||
        explainUnusableName(scope, name) !== undefined ||
        (name !== text && !!this.paramOptions?.siblingNames.includes(name));
      if (/[*^(]/.test(text)) return names.some(isDefined);
      // Text such as p/2 is invalid only because this scenario has no number for p, or because the study has no n.
      const isUnusable = (name: string): boolean =>
        this.paramOptions ? isDefined(name) : explainUnusableName(scope, name) !== undefined;
      return names.every(isDefined) && names.some(isUnusable);
    }
  }
}

/** Returns the values of one param, or of one column in an item of `scenarios`. */
export function expandParamValue(
  expander: Expander,
  raw: unknown,
  location: SpecLocation,
  options: ParamOptions,
): Variant[] {
  return new UntypedExpander(expander, false, options).expandSweep(raw, location);
}

/** Returns the variants of the settings in a plain function's entry, and under its `arguments`. */
export function expandWrittenSettings(
  expander: Expander,
  callee: UserFunction,
  raw: Settings,
  path: Path,
): Variant<Settings>[] {
  const untypedExpander = new UntypedExpander(expander, callee.language === "Python");
  const location = { path, name: "" };
  const untyped = untypedExpander.expandObject(raw, listSettingKeys(callee, raw), location);
  const typed = expander.expandObject(getTypedSettingShape(callee.role), raw, location, Object.keys(raw));
  const variants = typed.flatMap((variant) => untyped.map((other) => mergeVariants(variant, other)));
  const explicit = getExplicitArguments(callee, raw);
  if (!explicit) return variants;
  const others = untypedExpander.expandObject(explicit, Object.keys(explicit), {
    path: [...path, "arguments"],
    name: "",
  });
  expander.checkVariantCount(path, variants.length * others.length);
  return variants.flatMap((variant) => others.map((other) => mergeVariants(variant, other)));
}

/** Returns the variants of the settings in a plain function's entry, with the scenario's columns that it names. */
export function expandUntypedSettings(
  expander: Expander,
  callee: UserFunction,
  raw: Settings,
  path: Path,
): Variant<Settings>[] {
  const variants = expandWrittenSettings(expander, callee, raw, path);
  if (!expander.scope.scenarioColumns?.length) return variants;
  const scenarioArguments = getScenarioArguments(expander, callee, variants[0]?.value ?? raw, path);
  return variants.map(({ value, columns }) => ({ value: { ...scenarioArguments, ...value }, columns }));
}
