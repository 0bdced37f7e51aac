import { omit } from "es-toolkit";
import type { DataGenerator } from "../../data/generator.js";
import type { Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { getShape } from "../../spec/schema/introspect.js";
import { findStageFunction } from "../../user-code/stages/stage-call.js";
import type { UserFunction } from "../../user-code/user-code.js";
import type { Catalog } from "../catalog.js";
import { type FunctionUse, getExplicitArguments, listDataEntries, listFunctionUses } from "../function-entries.js";
import type { Expander } from "../sweeps/expander.js";
import { expandUntypedSettings } from "../sweeps/untyped-settings.js";
import type { Variant } from "../sweeps/variants.js";
import { getStageName } from "./references.js";

// The `response` function of a model's entry under `data`. The entry's keys are the model's settings, or else the function's.

interface ResponseUse extends FunctionUse {
  /** Its value in the column `response`. */
  label: string;
}

/** A plugin's model may have a setting of that name. */
export function hasResponse(model: DataGenerator, raw: Settings): boolean {
  return "response" in raw && !("response" in getShape(model.settings));
}

/** The settings of a model that still apply when a function draws y. */
export function getShapeWithoutNoise({ settings, noiseSettings = [] }: DataGenerator): ReturnType<typeof getShape> {
  return omit(getShape(settings), noiseSettings);
}

/** A list of functions sweeps. */
function listUses(document: SpecDocument, model: DataGenerator, raw: Settings, path: Path): ResponseUse[] {
  const functionEntry = omit(raw, ["model", ...Object.keys(getShapeWithoutNoise(model))]);
  return listFunctionUses(document, functionEntry, path, ["response"]).map((use) => ({
    ...use,
    name: getStageName("response", use),
    label: use.name,
  }));
}

export function listResponseUses(document: SpecDocument, catalog: Catalog, spec: Settings): FunctionUse[] {
  return listDataEntries(spec).flatMap(({ raw, path }) => {
    const model = "generate" in raw ? undefined : catalog.models.get(String(raw.model));
    return model && hasResponse(model, raw) ? listUses(document, model, raw, path) : [];
  });
}

/** Otherwise a function's `correlation` would keep its default while the entry's changed the covariates. */
function validateSharedNames(
  document: SpecDocument,
  model: DataGenerator,
  raw: Settings,
  path: Path,
  callee: UserFunction,
): void {
  const explicitArguments = getExplicitArguments(callee, raw) ?? {};
  for (const key of Object.keys(getShapeWithoutNoise(model))) {
    if (!(key in raw) || key in explicitArguments || !callee.signature.parameters.includes(key)) continue;
    document.addError(
      [...path, key],
      `${key} is a setting of the model ${model.name}, so ${callee.exported} does not get it. Rename the argument, or write arguments: { ${key}: … }.`,
      "key",
    );
  }
}

/** Returns each choice of a function and its settings, as the data's setting `$response`. */
export function expandResponse(
  expander: Expander,
  catalog: Catalog,
  model: DataGenerator,
  raw: Settings,
  path: Path,
): Variant<Settings>[] {
  return listUses(expander.document, model, raw, path).flatMap((use) => {
    const callee = findStageFunction(catalog.runtime.code, use.name) as UserFunction;
    validateSharedNames(expander.document, model, raw, path, callee);
    return expandUntypedSettings(expander, callee, use.raw, path).map(({ value, columns }) => ({
      value: { $response: { stage: callee.name, settings: value } },
      columns: { response: use.label, ...columns },
    }));
  });
}
