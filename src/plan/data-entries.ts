import type { DataGenerator, DataSource } from "../data/generator.js";
import { SettingError } from "../data/model.js";
import type { Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import type { FormulaScope } from "../spec/number-formula.js";
import { getShape } from "../spec/schema/introspect.js";
import { listStageFunctions } from "../user-code/stages/stage-call.js";
import type { UserFunction } from "../user-code/user-code.js";
import { toCanonicalJson } from "../util/canonical.js";
import { getErrorMessage } from "../util/errors.js";
import { isRecord } from "../util/is-record.js";
import { lazy, memoize } from "../util/memo.js";
import type { Catalog } from "./catalog.js";
import { findDefinition } from "./entries.js";
import { listFunctionUses, listRoles } from "./function-entries.js";
import { isDeclaredReproducible } from "./reproducible.js";
import { createGeneratorSettings, type DataStages, findDataStages } from "./stages/data-stages.js";
import { expandResponse, getShapeWithoutNoise, hasResponse } from "./stages/response.js";
import { Expander } from "./sweeps/expander.js";
import { expandWrittenSettings } from "./sweeps/untyped-settings.js";
import { mergeVariants, type Variant } from "./sweeps/variants.js";

/** One choice from every sweep of an entry under `data`. */
export interface DataSetting extends Variant<Settings> {
  model: DataGenerator;
  key: string;
  /** What a truth function or `score` may name. A generator's `value` has only the settings that its data depend on. */
  settings: Settings;
  truth?: DataStages["truth"];
  /** False if its entry has `reproducible: false`. */
  isReproducible: boolean;
  /** Returns undefined after an error. */
  openDataSource(): DataSource | undefined;
}

/** The data settings at each n. Only those of a user's function can depend on it, and their number is the same at every n. */
export type DataSweep = (n: number) => DataSetting[];

/** Expands the entries under `data`. Errors go to the document. */
export class DataReader {
  private readonly dataSources = new Map<string, DataSource>();

  constructor(
    private readonly document: SpecDocument,
    private readonly catalog: Catalog,
    private readonly spec: Settings,
  ) {}

  read(raw: unknown, path: Path, scope: FormulaScope): DataSweep {
    const parts = this.expandEntries(raw, path, scope);
    return memoize((n) => parts.flatMap((part) => part(n)));
  }

  private expandEntries(raw: unknown, path: Path, scope: FormulaScope): DataSweep[] {
    if (raw === undefined) return [];
    if (Array.isArray(raw) && raw.length > 0)
      return raw.flatMap((item, i) => this.expandEntries(item, [...path, i], scope));
    const roles = listRoles(raw, ["generate"]);
    if (roles.length === 0) return [this.expandModel(raw, path, scope)];
    return listFunctionUses(this.document, raw as Settings, path, roles).map(
      ({ name }) =>
        (n: number) =>
          this.expandFunction(this.catalog.getModel(name), raw as Settings, path, { ...scope, n }),
    );
  }

  private expandModel(item: unknown, path: Path, scope: FormulaScope): DataSweep {
    const { document, catalog } = this;
    const model = findDefinition(document, catalog.listDefinitions().models, item, path, "model");
    if (!model) return () => [];
    const raw = item as Settings;
    const location = { path, name: "" };
    const expander = new Expander(document, catalog.functions, scope);
    const isCustom = hasResponse(model, raw);
    // The keys of a `response` function were validated when it was loaded.
    const unrefined = isCustom
      ? expander.expandObject(getShapeWithoutNoise(model), raw, location, Object.keys(raw))
      : expander.expandObject(getShape(model.settings), raw, location, ["model", "reproducible"]);
    const variants = expander.applyRefinements(model.settings, unrefined, location);
    const { truth } = findDataStages(catalog.runtime.code, this.spec, raw, path);
    const createSetting = (variant: Variant<Settings>): DataSetting => ({
      ...this.createSetting(model, variant, raw, path, scope),
      truth,
    });
    if (!isCustom) return lazy(() => variants.map(createSetting));
    return (n) => {
      const responses = expandResponse(
        new Expander(document, catalog.functions, { ...scope, n }),
        catalog,
        model,
        raw,
        path,
      );
      expander.checkVariantCount(path, variants.length * responses.length);
      return variants.flatMap((variant) =>
        responses.map((response) => createSetting(mergeVariants(variant, response))),
      );
    };
  }

  private expandFunction(model: DataGenerator, raw: Settings, path: Path, scope: FormulaScope): DataSetting[] {
    const expander = new Expander(this.document, this.catalog.functions, scope);
    const userFunction = this.catalog.getPlainFunction(model) as UserFunction;
    const generator = { function: userFunction, path };
    const stages = findDataStages(this.catalog.runtime.code, this.spec, raw, path);
    return expandWrittenSettings(expander, userFunction, raw, path).map(({ value: settings, columns }) => {
      const value = createGeneratorSettings(expander, generator, stages, settings);
      return { ...this.createSetting(model, { value, columns }, raw, path, scope), settings, truth: stages.truth };
    });
  }

  private createSetting(
    model: DataGenerator,
    variant: Variant<Settings>,
    raw: Settings,
    path: Path,
    scope: FormulaScope,
  ): DataSetting {
    const { value, columns } = variant;
    const key = toCanonicalJson([model.name, value]);
    const open = (): DataSource | undefined => {
      try {
        return this.dataSources.getOrInsertComputed(key, () => this.catalog.openDataSource(model, value));
      } catch (error) {
        const setting = error instanceof SettingError ? error.setting : "model";
        const suppliedValue = raw[setting];
        const index = Array.isArray(suppliedValue)
          ? suppliedValue.findIndex((item) => (isRecord(item) ? item.name : item) === columns[setting])
          : -1;
        const params = Object.entries(scope.params).map(([name, param]) => `, ${name} = ${param}`);
        const description = `${setting} = ${columns[setting] ?? model.name}${params.join("")}`;
        this.document.addError([...path, setting, index], `${description}: ${getErrorMessage(error)}`);
        return undefined;
      }
    };
    const callee = this.catalog.getPlainFunction(model) ?? listStageFunctions(this.catalog.runtime.code, [value])[0];
    const isReproducible = isDeclaredReproducible(this.document, raw, path, callee);
    return { model, key, isReproducible, value, columns, settings: columns, openDataSource: lazy(open) };
  }
}
