import type { Settings } from "../model/settings.js";
import type { UserFunction } from "../user-code/user-code.js";
import { isRecord } from "../util/is-record.js";

type Callee = Pick<UserFunction, "role" | "signature">;

/**
 * Whether an entry's `index` is plim's key. It is a setting of a function that has an argument of that name, and of one
 * that takes any argument unless it is a map.
 */
export function isIndexKey(raw: Settings, { role, signature }: Callee): boolean {
  if (role !== "estimate" || !("index" in raw) || signature.parameters.includes("index")) return false;
  return isRecord(raw.index) || !signature.open;
}

/** The names of an entry's indices. A function that names one gets its values. */
export function listIndexNames(raw: Settings, callee: Callee): string[] {
  return isIndexKey(raw, callee) && isRecord(raw.index) ? Object.keys(raw.index) : [];
}
