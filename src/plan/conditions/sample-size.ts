import type { DataGenerator } from "../../data/generator.js";
import type { Method } from "../../methods/method.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { lacksDefault } from "../../user-code/roles.js";
import type { UserFunction } from "../../user-code/user-code.js";
import type { Catalog } from "../catalog.js";

export function requiresSize({ signature }: UserFunction): boolean {
  return lacksDefault(signature, "n");
}

/** Adds an error at `path` if the definition cannot run without n, as no built-in or plugin can. */
export function validateRunsWithoutSize(
  document: SpecDocument,
  catalog: Catalog,
  definition: Method | DataGenerator,
  path: Path,
  paramNames: string[],
): boolean {
  const userFunction = catalog.getPlainFunction(definition);
  if (userFunction && !requiresSize(userFunction)) return true;
  const cause = userFunction ? `${userFunction.exported} has an argument n` : `${definition.name} needs a sample size`;
  const remedy = paramNames.includes("N") ? "If N is the sample size, rename it n." : "Add n to the spec.";
  document.addError(path, `"n" is missing, but ${cause}. ${remedy}`);
  return false;
}
