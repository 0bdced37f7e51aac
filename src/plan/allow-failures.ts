import type { Method } from "../methods/method.js";
import { failureFractionSchema } from "../metrics/kinds/complete-cases.js";
import type { Settings } from "../model/settings.js";
import type { Path } from "../spec/document.js";
import { getShape, introspectSetting } from "../spec/schema/introspect.js";
import type { UserFunction } from "../user-code/user-code.js";
import type { Expander } from "./sweeps/expander.js";

const KEY = "allow_failures";

/** Whether an entry's `allow_failures` is plim's key. It is a setting of a function that has an argument of that name. */
export function isAllowFailuresKey(
  raw: Settings,
  { role, signature }: Pick<UserFunction, "role" | "signature">,
): boolean {
  return role !== "generate" && KEY in raw && !signature.parameters.includes(KEY);
}

/** The entry's own `allow_failures`. Undefined if it has none, or if that is a setting of its method. */
export function readAllowFailures(
  expander: Pick<Expander, "expandValue">,
  { method, raw, path }: { method: Method; raw: Settings; path: Path },
  callee?: UserFunction,
): number | undefined {
  const isKey = callee ? isAllowFailuresKey(raw, callee) : KEY in raw && !(KEY in getShape(method.settings));
  if (!isKey) return undefined;
  const location = { path: [...path, KEY], name: KEY };
  return expander.expandValue(introspectSetting(failureFractionSchema), raw[KEY], location)[0]?.value as number;
}
