import type { z } from "zod";
import { drawMatrixSettings } from "../methods/posterior/draw-matrix.js";
import { drawMeasureSettings } from "../methods/posterior/draw-measures.js";
import { scoreMeasureSettings } from "../methods/scoring.js";
import type { Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import { ENTRY_KEYS } from "../spec/schema/config.js";
import { getShape } from "../spec/schema/introspect.js";
import { type FunctionRole, listRolesProviding, ROLES } from "../user-code/roles.js";
import { isSessionScript } from "../user-code/session-script.js";
import type { Language, UserFunction } from "../user-code/user-code.js";
import { isRecord } from "../util/is-record.js";
import { isAllowFailuresKey } from "./allow-failures.js";
import { isIndexKey } from "./index-key.js";
import { isReproducibleKey } from "./reproducible.js";
import {
  type FunctionReference,
  formatReference,
  listStageKeys,
  namesStage,
  parseReference,
} from "./stages/references.js";

// Entries that name a user's plain function as FILE#FUNCTION, and which of their keys are its settings.

/** The arguments that plim passes in every role, to a function that declares them. */
export const COMMON_INPUTS: Record<Language, string[]> = {
  R: ["n"],
  Python: ["n", "rng"],
  JavaScript: ["n", "random"],
};

/** The keys of an entry that may be settings of its function. */
const CONDITIONAL_KEYS: readonly string[] = ["method", "reproducible", "allow_failures"];

export const METHOD_ROLES: readonly FunctionRole[] = listRolesProviding("method");

/** The arguments that plim computes for a function, so that no column of `scenarios` can supply them. */
export function listInputs({ role, language }: Pick<UserFunction, "role" | "language">): string[] {
  return [...ROLES[role].inputs, ...COMMON_INPUTS[language]];
}

const MEASURE_SETTINGS: Partial<Record<FunctionRole, z.ZodObject>> = {
  predict: scoreMeasureSettings,
  posterior: drawMeasureSettings,
};

/** The keys of an entry that its measures read, and that its function does not get. */
export function listMeasureSettingKeys(role: FunctionRole): string[] {
  return Object.keys(getShape(MEASURE_SETTINGS[role]));
}

/** The settings that plim reads too, so that they have a schema and a default. */
export function getTypedSettingShape(role: FunctionRole): Record<string, z.ZodType> {
  return role === "posterior" ? drawMatrixSettings.shape : {};
}

/** One function that one entry names. */
export interface FunctionUse extends FunctionReference {
  role: FunctionRole;
  name: string;
  /** The map that holds the function's settings. */
  raw: Settings;
  /** The locations of the entry, and of FILE#FUNCTION in it. */
  path: Path;
  referencePath: Path;
}

/** An entry that names another method may have a setting `posterior`, unless its value is FILE#FUNCTION. */
function isPosteriorSetting(raw: Settings): boolean {
  const namesOtherMethod = ["method", "estimate", "predict"].some((key) => key in raw);
  return namesOtherMethod && !namesStage("posterior", raw.posterior);
}

export function listRoles(raw: unknown, candidates: readonly FunctionRole[]): FunctionRole[] {
  if (!isRecord(raw)) return [];
  return candidates.filter((role) => role in raw && !(role === "posterior" && isPosteriorSetting(raw)));
}

/** Generators in two files often have one name. */
function getDefaultName(role: FunctionRole, reference: FunctionReference): string {
  return role === "generate" && !isSessionScript(reference.file) ? formatReference(reference) : reference.exported;
}

/** The generators or methods that an entry names. A list of them sweeps. */
export function listFunctionUses(
  document: SpecDocument,
  raw: Settings,
  path: Path,
  roles: FunctionRole[],
): FunctionUse[] {
  const [role, second] = roles;
  const reportError = (errorPath: Path, message: string): [] => {
    document.addError(errorPath, message);
    return [];
  };
  if (second) return reportError([...path, second], `an entry has ${role} or ${second}, not both`);
  const references = [raw[role]].flat();
  if (references.length === 0) return reportError([...path, role], `${role} has no value`);
  const hasName = raw.name !== undefined;
  if (hasName && (references.length > 1 || !["string", "number"].includes(typeof raw.name) || raw.name === ""))
    return reportError([...path, "name"], "name must be one word or phrase, for one function");
  return references.flatMap((text, i) => {
    const referencePath = [...path, role, i];
    const reference = parseReference(document, text, role, referencePath);
    if (!reference) return [];
    return {
      ...reference,
      role,
      name: hasName ? String(raw.name) : getDefaultName(role, reference),
      raw,
      path,
      referencePath,
    };
  });
}

type Callee = Pick<UserFunction, "role" | "signature">;

/** The settings under an entry's `arguments`, which may have names that the entry reserves. */
export function getExplicitArguments({ signature }: Callee, raw: Settings): Settings | undefined {
  return isRecord(raw.arguments) && !signature.parameters.includes("arguments") ? raw.arguments : undefined;
}

/** The keys of a function's entry that are its own settings. `method` and `model` can be, since nothing else reads them. */
export function listSettingKeys(callee: Callee, raw: Settings): string[] {
  const { role } = callee;
  const isMethod = METHOD_ROLES.includes(role);
  const reservedKeys: string[] = [
    role === "preprocess" ? "apply" : role,
    "name",
    ...listStageKeys(role, raw),
    ...(getExplicitArguments(callee, raw) ? ["arguments"] : []),
    ...(isMethod ? ENTRY_KEYS.filter((key) => !CONDITIONAL_KEYS.includes(key)) : []),
    ...(role !== "preprocess" && isReproducibleKey(raw, callee) ? ["reproducible"] : []),
    ...(isIndexKey(raw, callee) ? ["index"] : []),
    ...(isMethod && isAllowFailuresKey(raw, callee) ? ["allow_failures"] : []),
    ...listMeasureSettingKeys(role),
    ...Object.keys(getTypedSettingShape(role)),
  ];
  return Object.keys(raw).filter((key) => !reservedKeys.includes(key));
}

/** The maps in `raw`, which is a map or a nested list of maps. */
export function flattenEntries(raw: unknown, path: Path): { raw: Settings; path: Path }[] {
  if (Array.isArray(raw)) return raw.flatMap((item, i) => flattenEntries(item, [...path, i]));
  return isRecord(raw) ? [{ raw, path }] : [];
}

/** The entries under `data`, at the top and in the methods' entries. */
export function listDataEntries(spec: Settings): { raw: Settings; path: Path }[] {
  const parents = [{ raw: spec, path: [] }, ...flattenEntries(spec.methods, ["methods"])];
  return parents.flatMap(({ raw, path }) => flattenEntries(raw.data, [...path, "data"]));
}
