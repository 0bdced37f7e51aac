import type { DataGenerator } from "../data/generator.js";
import type { SpecDocument } from "../spec/document.js";
import type { Entry } from "./entries.js";

/**
 * Validates that `model` provides what an entry's method and measures need. A generator's columns are enough for the
 * `dataOnly` measures of a method that otherwise needs a regression model.
 */
export function validateDataRequirements(document: SpecDocument, entry: Entry, model: DataGenerator): boolean {
  const { method, path, raw, measures } = entry;
  if (model.provides.includes(method.accepts ?? "regression")) return true;
  const remedy = "Give this entry its own data, such as { model: regression }";
  const cause = `a regression model, whose true function and distribution of X are known, but ${model.name} gives only data`;
  const dataOnlyMeasures = Object.keys(method.measures).filter((name) => method.measures[name].dataOnly);
  if (dataOnlyMeasures.length === 0) {
    document.addError(path, `${method.name} needs ${cause}. ${remedy}.`);
    return false;
  }
  const unavailable = measures.find((name) => Object.hasOwn(method.measures, name) && !method.measures[name].dataOnly);
  if (unavailable === undefined) return true;
  document.addError(
    raw.measures === undefined ? path : [...path, "measures", [raw.measures].flat().indexOf(unavailable)],
    `${unavailable} of ${method.name} needs ${cause}. ${remedy}, which may have a \`response\` function. Or list only measures that need no truth: ${dataOnlyMeasures.join(", ")}.`,
  );
  return false;
}
