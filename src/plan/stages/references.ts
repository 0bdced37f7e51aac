import { posix } from "node:path";
import type { Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import type { FunctionRole } from "../../user-code/roles.js";
import { findStageFunction } from "../../user-code/stages/stage-call.js";
import { detectLanguage, type Language, type UserCode, type UserFunction } from "../../user-code/user-code.js";
import { isRecord } from "../../util/is-record.js";

// How a spec names a plain function, as FILE#FUNCTION, and which of an entry's keys name the functions of stages.

const REFERENCE = /^(.+)#([\p{L}\p{N}_.$]+)$/u;
/** YAML reads `sim.R #fit` as `sim.R`, so that counts as an attempt at a reference. */
const REFERENCE_LIKE = /\.(r|py|[cm]?[jt]s)(#.*)?$/i;

export const GENERATED = "generated";

/** The keys that may name a stage in the entry of a function. */
const STAGE_KEYS: Partial<Record<FunctionRole, readonly string[]>> = {
  generate: ["setup", "truth"],
  estimate: ["preprocess", "score"],
  preprocess: ["preprocess"],
};

export interface FunctionReference {
  /** The path as the spec writes it. */
  file: string;
  exported: string;
  language: Language;
}

/** Errors go to the document. `key` is the key under which the reference is written. */
export function parseReference(
  document: SpecDocument,
  raw: unknown,
  key: string,
  path: Path,
): FunctionReference | undefined {
  const [, file, exported] = REFERENCE.exec(typeof raw === "string" ? raw : "") ?? [];
  const language = file ? detectLanguage(file) : undefined;
  if (language) return { file, exported, language };
  document.addError(
    path,
    file
      ? `${file} must end in .R, .py, .ts or .js`
      : `${key} must be FILE#FUNCTION, with no space before the #, such as study.R#${key}`,
  );
  return undefined;
}

export function formatReference({ file, exported }: Omit<FunctionReference, "language">): string {
  return `${posix.normalize(file)}#${exported}`;
}

/** The `name` of a stage's function in the study's code. */
export function getStageName(role: FunctionRole, reference: Omit<FunctionReference, "language">): string {
  return `${role} ${formatReference(reference)}`;
}

/** Returns undefined if `raw` is not a valid reference, which has been reported when the functions were loaded. */
export function findReferencedFunction(code: UserCode, role: FunctionRole, raw: unknown): UserFunction | undefined {
  const [, file, exported] = REFERENCE.exec(typeof raw === "string" ? raw : "") ?? [];
  return file ? findStageFunction(code, getStageName(role, { file, exported })) : undefined;
}

/** Whether a value under `key` names code. Any other value is a setting, or for `truth` at the top level a formula. */
export function namesStage(key: string, value: unknown): boolean {
  if (typeof value === "string") return REFERENCE_LIKE.test(value) || (key === "truth" && value === GENERATED);
  if (Array.isArray(value)) return value.some((item) => namesStage(key, item));
  return key === "preprocess" && isRecord(value) && namesStage("apply", value.apply);
}

export function isStageKeyName(role: FunctionRole, key: string): boolean {
  return STAGE_KEYS[role]?.includes(key) ?? false;
}

/** The keys of the entry of a function in `role` that name stages. */
export function listStageKeys(role: FunctionRole, raw: Settings): string[] {
  return STAGE_KEYS[role]?.filter((key) => namesStage(key, raw[key])) ?? [];
}

/** A value in the spec, with its location. */
export interface LocatedValue {
  value: unknown;
  path: Path;
}

/** An entry's own stage under `key`, or else that at the top level of the spec. */
export function findInheritedStage(
  key: "truth" | "score",
  raw: Settings,
  path: Path,
  spec: Settings,
): LocatedValue | undefined {
  if (namesStage(key, raw[key])) return { value: raw[key], path: [...path, key] };
  return namesStage(key, spec[key]) ? { value: spec[key], path: [key] } : undefined;
}

/** One alternative under `preprocess`, in its long form. `raw` is undefined for `null`, which means none. */
export interface PreprocessEntry {
  raw?: Settings;
  path: Path;
  /** The location of `raw.apply`. */
  referencePath: Path;
}

export function listPreprocessEntries(parent: Settings, parentPath: Path): PreprocessEntry[] {
  if (!namesStage("preprocess", parent.preprocess)) return [];
  return [parent.preprocess].flat().flatMap((item, index): PreprocessEntry[] => {
    const path = [...parentPath, "preprocess", ...(Array.isArray(parent.preprocess) ? [index] : [])];
    if (!isRecord(item)) return [{ raw: item === null ? undefined : { apply: item }, path, referencePath: path }];
    return [item.apply]
      .flat()
      .map((apply, order) => ({ raw: { ...item, apply }, path, referencePath: [...path, "apply", order] }));
  });
}
