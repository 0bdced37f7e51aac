import type { z } from "zod";
import type { Settings } from "../../model/settings.js";
import { deserializeSettings, type FunctionFamilies } from "../../spec/deserialize-settings.js";
import { SpecError } from "../../spec/diagnostics.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { LIMITS } from "../../spec/limits.js";
import { formatConstraint, formatUnknownKeyHint, formatValue } from "../../spec/messages.js";
import { evaluateNumber, type FormulaScope, type Literal, roundToPrecision } from "../../spec/number-formula.js";
import {
  acceptsRange,
  BOOLEAN_WORDS,
  containsTrueFunction,
  type Family,
  type Form,
  getListDepth,
  getShape,
  introspectSetting,
  type Setting,
} from "../../spec/schema/introspect.js";
import { decodeNumbers } from "../../user-code/settings.js";
import { getErrorMessage, InputError } from "../../util/errors.js";
import { isRecord } from "../../util/is-record.js";
import { formatSuggestion } from "../../util/suggest.js";
import { expandFormula, expandFormulaText, expandTrueFunction } from "./function-settings.js";
import { expandRange, type Range, rangeSchema } from "./range.js";
import { locateItem, locateKey, mergeVariants, nestVariant, type SpecLocation, type Variant } from "./variants.js";

/** Replaces an invalid `d`, so that its error does not cause another for each coordinate in a formula. */
const FALLBACK_DIMENSION = 100;

/** `roundToPrecision` would change the digits of an integer much larger than this. */
const MAX_ROUNDED_INTEGER = 1e12;

const MAX_QUOTED_VALUE_LENGTH = 60;

/**
 * Validates the values in a spec against zod schemas, and expands their sweeps into variants.
 * An invalid value adds an error to `document`, and has no variants.
 */
export class Expander {
  constructor(
    readonly document: SpecDocument,
    readonly functions: FunctionFamilies,
    readonly scope: FormulaScope,
    private readonly allowsSweeps = true,
    /** What each variant becomes. This is the key in LIMITS of their maximum number. */
    private readonly variantUnit: "cells" | "rows" = "cells",
  ) {}

  /** Returns an expander for the settings of a measure, whose variants are rows within one cell. */
  withRowLimit(): Expander {
    return new Expander(this.document, this.functions, this.scope, this.allowsSweeps, "rows");
  }

  /** Returns an expander for the parts of a single value, in which a list is not a sweep. */
  withoutSweeps(): Expander {
    return new Expander(this.document, this.functions, this.scope, false);
  }

  /** Returns the Cartesian product of the variants of the keys in `shape`. The caller reads `otherKeys` itself. */
  expandObject(
    shape: Record<string, z.ZodType>,
    raw: unknown,
    location: SpecLocation,
    otherKeys: readonly string[] = [],
  ): Variant<Settings>[] {
    const { path, name } = location;
    const validKeys = [...Object.keys(shape), ...otherKeys];
    if (!isRecord(raw))
      return this.addError(path, `${name || "this"} must be a map with keys among ${validKeys.join(", ")}`);
    let isValid = this.validateKeys(raw, validKeys, path);
    let variants: Variant<Settings>[] = [{ value: {}, columns: {} }];
    for (const [key, schema] of Object.entries(shape)) {
      const setting = introspectSetting(schema);
      const expandKey = (partial: Variant<Settings>): Variant<Settings>[] => {
        const dimension = "d" in shape ? Number(partial.value.d ?? FALLBACK_DIMENSION) : location.dimension;
        return this.expandField(key, setting, raw[key], { ...location, dimension });
      };
      // A true function depends on `d`, which may be swept. Any other key is expanded once for all partial variants.
      const sharedVariants = containsTrueFunction(setting.form) ? undefined : expandKey(variants[0]);
      if (sharedVariants) this.checkVariantCount([...path, key], variants.length * sharedVariants.length);
      let variantCount = 0;
      variants = variants.flatMap((partial) => {
        const keyVariants = sharedVariants ?? expandKey(partial);
        variantCount += keyVariants.length;
        this.checkVariantCount([...path, key], variantCount);
        if (keyVariants.length > 0) return keyVariants.map((keyVariant) => mergeVariants(partial, keyVariant));
        // The partial variant is kept, so that the errors in later keys are reported too.
        isValid = false;
        return [partial];
      });
    }
    return isValid ? variants : [];
  }

  /** Returns the variants of one setting: of a single value, a range, or a list of these. */
  expandValue(setting: Setting, raw: unknown, location: SpecLocation): Variant[] {
    const literal = this.readLiteral(raw);
    if (literal) return this.withoutSweeps().expandResolvedValue(setting, decodeNumbers(literal.value), location);
    return this.expandResolvedValue(setting, raw, location);
  }

  /** If `raw` is the name of a param that is not a finite number, marks the param as used and returns its value. */
  readLiteral(raw: unknown): Literal | undefined {
    const { literals } = this.scope;
    if (typeof raw !== "string" || !literals || !Object.hasOwn(literals, raw)) return undefined;
    this.document.markNamesUsed([raw]);
    return literals[raw];
  }

  private expandResolvedValue(setting: Setting, raw: unknown, location: SpecLocation): Variant[] {
    const { path, name } = location;
    if (raw === null) return this.addError(path, `${name} has no value`);
    if (this.isSweep(setting.form, raw, path)) return this.expandSweep(setting, raw, location);
    try {
      const values = this.isRange(setting.form, raw) ? this.listRangeValues(setting.form, raw, location) : [raw];
      const variants = values.flatMap((value) => this.expandSingleValue(setting, value, location));
      return setting.transformSchema ? this.filterValid(setting.transformSchema, variants, location) : variants;
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof SpecError) throw error;
      return this.addError(path, `${name}: ${error.message}`);
    }
  }

  /** Returns the variants that pass the checks of `schema` that involve several of its keys. */
  applyRefinements<Value>(schema: z.ZodType, variants: Variant<Value>[], location: SpecLocation): Variant<Value>[] {
    return schema.def.checks?.length ? this.filterValid(schema, variants, location) : variants;
  }

  /** Throws if `count` variants exceed the limit. */
  checkVariantCount(path: Path, count: number): void {
    const maxCount = LIMITS[this.variantUnit];
    if (count <= maxCount) return;
    this.document.throwError(
      path,
      `the sweeps make at least ${count} ${this.variantUnit}, past the limit of ${maxCount}`,
    );
  }

  /** Records an error, and returns the variants of an invalid value: none. */
  addError(path: Path, message: string): [] {
    this.document.addError(path, message);
    return [];
  }

  /** Adds an error for each key of `raw` that is not in `validKeys`. Returns true if there is none. */
  private validateKeys(raw: Settings, validKeys: string[], path: Path): boolean {
    const unknownKeys = Object.keys(raw).filter((key) => !validKeys.includes(key));
    for (const key of unknownKeys) {
      const hint = formatUnknownKeyHint(key, raw[key], validKeys);
      this.document.addError([...path, key], `unknown key "${key}". ${hint}`, "key");
    }
    return unknownKeys.length === 0;
  }

  /** Returns the variants of one key of the object at `parent`, each as `{ [key]: value }`, or `{}` if it is omitted. */
  private expandField(key: string, setting: Setting, raw: unknown, parent: SpecLocation): Variant<Settings>[] {
    const { inputDefault, outputDefault, required, description } = setting;
    const location = locateKey(parent, key);
    const input = raw === undefined ? inputDefault : raw;
    if (input !== undefined)
      return this.expandValue(setting, input, location).map((variant) => nestVariant(key, variant));
    if (required) return this.addError(parent.path, `"${key}" is missing${description ? `: ${description}` : ""}`);
    const columns = outputDefault === undefined ? {} : { [location.name]: toColumnValue(outputDefault) };
    return [{ value: {}, columns }];
  }

  /** A list is a sweep if it is nested more deeply than a single value of `form`. */
  private isSweep(form: Form, raw: unknown, path: Path): raw is unknown[] {
    if (!this.allowsSweeps || !Array.isArray(raw)) return false;
    if (form.kind === "point") {
      // A list inside a list is the coordinates of one point.
      const isListItem = typeof path.at(-1) === "number";
      return !isListItem || raw.length === 0;
    }
    let firstItem: unknown = raw;
    for (let depth = getListDepth(form); depth > 0 && Array.isArray(firstItem); depth--) firstItem = firstItem[0];
    return Array.isArray(firstItem);
  }

  private expandSweep(setting: Setting, items: unknown[], location: SpecLocation): Variant[] {
    if (items.length === 0) return this.addError(location.path, `${location.name} has no value`);
    let variantCount = 0;
    return items.flatMap((item, index) => {
      const variants = this.expandValue(setting, item, locateItem(location, index));
      variantCount += variants.length;
      this.checkVariantCount(location.path, variantCount);
      return variants;
    });
  }

  private isRange(form: Form, raw: unknown): raw is Settings {
    if (!this.allowsSweeps || !isRecord(raw) || !acceptsRange(form)) return false;
    return form.kind !== "true-function" || "from" in raw;
  }

  private listRangeValues(form: Form, raw: Settings, location: SpecLocation): number[] {
    // The formulas in a range may use the params, but not n.
    const rangeExpander = new Expander(this.document, this.functions, { ...this.scope, n: undefined }, false);
    const [range] = rangeExpander.expandObject(getShape(rangeSchema), raw, location);
    const values = range ? expandRange(range.value as Range) : [];
    return isIntegerForm(form) ? values.map(Math.round) : values;
  }

  /** `raw` is neither a sweep nor a range, but the keys of a map may be swept. */
  private expandSingleValue({ form, schema }: Setting, raw: unknown, location: SpecLocation): Variant[] {
    switch (form.kind) {
      case "number":
      case "point":
        return typeof raw === "string"
          ? this.expandNumberFormula(schema, isIntegerForm(form), raw, location)
          : this.validateLeaf(schema, raw, location);
      case "true-function":
        return expandTrueFunction(this, form.presets, raw, location);
      case "function-of-n":
        return [expandFormula(this, raw, { n: 0 }, location.name)];
      case "formula-text":
        return this.validateLeaf(schema, expandFormulaText(this, raw, form.variable), location, String(raw));
      case "switch": {
        const value = typeof raw === "string" ? (BOOLEAN_WORDS[raw.toLowerCase()] ?? raw) : raw;
        return this.validateLeaf(schema, value, location);
      }
      case "text":
        return this.validateLeaf(schema, typeof raw === "number" ? String(raw) : raw, location);
      case "choice": {
        if (schema.safeParse(raw).success) return this.validateLeaf(schema, raw, location);
        const hint = formatSuggestion(String(raw), form.options.map(String));
        return this.addError(location.path, `${location.name} cannot be "${raw}". ${hint}`);
      }
      case "list":
        return this.expandList(schema, form.element, raw, location);
      case "map":
        return this.applyRefinements(schema, this.expandObject(getShape(form.schema), raw, location), location);
      case "families": {
        const map = isRecord(raw) ? raw : { [form.key]: raw };
        return this.applyRefinements(schema, this.expandFamilies(form.key, form.families, map, location), location);
      }
      case "short-or-map":
        return this.expandSingleValue(isRecord(raw) ? form.map : form.short, raw, location);
      case "other":
        return this.validateLeaf(schema, raw, location);
    }
  }

  /** If `formula` uses n, its column contains the formula and not its value, so that all sample sizes form one curve. */
  private expandNumberFormula(
    schema: z.ZodType,
    isInteger: boolean,
    formula: string,
    location: SpecLocation,
  ): Variant[] {
    const { value, usesN, uses } = evaluateNumber(formula, this.scope);
    this.document.markNamesUsed(uses);
    if (usesN) {
      const valueAtN = isInteger ? Math.floor(roundToPrecision(value)) : value;
      return this.validateLeaf(schema, valueAtN, location, formula, ` at n = ${this.scope.n}`);
    }
    const needsRounding = isInteger && value < MAX_ROUNDED_INTEGER;
    return this.validateLeaf(schema, needsRounding ? roundToPrecision(value) : value, location);
  }

  /** Expands a setting whose single value is a list. A lone element is short for a list of one. */
  private expandList(schema: z.ZodType, element: Setting, raw: unknown, location: SpecLocation): Variant[] {
    const itemExpander = this.withoutSweeps();
    const variantsByItem = Array.isArray(raw)
      ? raw.map((item, index) => itemExpander.expandValue(element, item, locateItem(location, index)))
      : [itemExpander.expandValue(element, raw, location)];
    if (variantsByItem.some((variants) => variants.length === 0)) return [];
    const values = variantsByItem.map(([{ value }]) => value);
    if (!containsTrueFunction(element.form)) return this.validateLeaf(schema, values, location);
    // The column shows each function as the user wrote it, and not its generated code.
    const labels = variantsByItem.map(([{ columns }]) => Object.values(columns).join(" "));
    return this.validateLeaf(schema, values, location, formatValue(labels));
  }

  /** `raw[key]` names one family or a list of them. The other keys of `raw` are the settings of each. */
  private expandFamilies(
    key: string,
    families: ReadonlyMap<string, Family>,
    raw: Settings,
    location: SpecLocation,
  ): Variant[] {
    const validNames = [...families.keys()];
    const requestedNames = [raw[key] ?? []].flat().map((name) => this.readLiteral(name)?.value ?? name) as string[];
    if (requestedNames.length === 0 || (requestedNames.length > 1 && !this.allowsSweeps))
      return this.addError(location.path, `${location.name} needs a "${key}", one of ${validNames.join(", ")}`);
    return requestedNames.flatMap((name) => {
      const family = families.get(name);
      if (!family) {
        const hint = formatSuggestion(String(name), validNames);
        return this.addError([...location.path, key], `unknown ${key} "${name}". ${hint}`);
      }
      const nameVariant = { value: { [key]: name }, columns: { [location.name]: name } };
      const settingVariants = this.expandObject(family.shape, raw, location, [key]);
      const variants = settingVariants.map((variant) => mergeVariants(nameVariant, variant));
      return this.applyRefinements(family.schema, variants, location);
    });
  }

  /** Returns the one variant of `value`, if it is valid. `errorContext` follows the value in the error message. */
  private validateLeaf(
    schema: z.ZodType,
    value: unknown,
    { path, name }: SpecLocation,
    columnValue?: string,
    errorContext = "",
  ): Variant[] {
    const [issue] = this.findIssues(schema, value);
    if (!issue) return [{ value, columns: { [name]: columnValue ?? toColumnValue(value) } }];
    const quotedValue = String(toColumnValue(value)).slice(0, MAX_QUOTED_VALUE_LENGTH);
    return this.addError(path, `${name} is ${quotedValue}${errorContext}: ${formatConstraint(issue)}`);
  }

  private filterValid<Value>(schema: z.ZodType, variants: Variant<Value>[], { path }: SpecLocation): Variant<Value>[] {
    return variants.filter(({ value }) => {
      const issues = this.findIssues(schema, value);
      for (const issue of issues) this.addError([...path, ...(issue.path as string[])], issue.message);
      return issues.length === 0;
    });
  }

  /** A plugin's refinement or transform receives callable functions. An exception that it throws becomes an issue. */
  private findIssues(schema: z.ZodType, serialized: unknown): z.core.$ZodIssue[] {
    try {
      return schema.safeParse(deserializeSettings(serialized, this.functions)).error?.issues ?? [];
    } catch (error) {
      return [{ code: "custom", path: [], message: getErrorMessage(error) }];
    }
  }
}

function isIntegerForm(form: Form): boolean {
  return form.kind === "number" && form.schema.isInt;
}

/** A blank field means that a row has no such setting, so the empty string is written as a pair of quotes. */
function toColumnValue(value: unknown): string | number {
  return typeof value === "number" || (typeof value === "string" && value !== "") ? value : formatValue(value);
}
