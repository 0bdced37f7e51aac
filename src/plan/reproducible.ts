import type { Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import type { UserFunction } from "../user-code/user-code.js";

export const IRREPRODUCIBLE_NOTE =
  "Declared reproducible: false, so another run with the same seed may give other values.";

/** Whether an entry's `reproducible` is plim's key. It is a setting of a function that has an argument of that name. */
export function isReproducibleKey(raw: Settings, callee?: Pick<UserFunction, "signature">): boolean {
  return "reproducible" in raw && !callee?.signature.parameters.includes("reproducible");
}

export function isDeclaredReproducible(
  document: SpecDocument,
  raw: Settings,
  path: Path,
  callee?: UserFunction,
): boolean {
  if (!isReproducibleKey(raw, callee)) return true;
  if (typeof raw.reproducible !== "boolean")
    document.addError([...path, "reproducible"], "reproducible must be true or false");
  return raw.reproducible !== false;
}
