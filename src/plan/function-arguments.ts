import { listWords } from "../formula/words.js";
import type { Settings } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import { acceptsArgument, ROLES } from "../user-code/roles.js";
import { findIndexParameter } from "../user-code/stages/stage-call.js";
import type { UserCode, UserFunction } from "../user-code/user-code.js";
import { listStrings } from "../util/list-strings.js";
import { formatSuggestion } from "../util/suggest.js";
import {
  COMMON_INPUTS,
  type FunctionUse,
  getExplicitArguments,
  listInputs,
  listMeasureSettingKeys,
  listSettingKeys,
} from "./function-entries.js";
import { listIndexNames } from "./index-key.js";
import { findDataStages } from "./stages/data-stages.js";
import { isStageKeyName } from "./stages/references.js";

// Validates that a function declares every argument that it would receive, and receives every argument that it requires.

const RESERVED: readonly string[] = [
  "data",
  "x",
  "y",
  "test",
  "measures",
  "best",
  ...Object.values(COMMON_INPUTS).flat(),
];

export interface ArgumentContext {
  document: SpecDocument;
  spec: Settings;
  code: UserCode;
  scenarioColumns: readonly string[];
}

/** What reads an entry's settings: the functions that get any that they accept, and the names that other code reads. */
interface Readers {
  functions: UserFunction[];
  otherNames: string[];
}

/** The settings of data also go to `setup`, to a truth function, to a `score` that names them, and to formulas. */
function findReaders({ spec, code }: ArgumentContext, { raw, path }: FunctionUse, callee: UserFunction): Readers {
  if (callee.role !== "generate") return { functions: [callee], otherNames: [] };
  const { setup, truth } = findDataStages(code, spec, raw, path);
  const formulas = listStrings([truth ? undefined : spec.truth, spec.null_value, spec.derived]);
  const scores = code.functions.filter(({ role }) => role === "score");
  return {
    functions: [callee, ...[setup, truth].flatMap((stage) => stage?.function ?? [])],
    otherNames: [...formulas.flatMap(listWords), ...scores.flatMap(({ signature }) => signature.parameters)],
  };
}

function listSuppliedArguments(callee: UserFunction, raw: Settings): string[] {
  const { role, signature, confidence } = callee;
  return [
    ...listInputs(callee),
    ...ROLES[role].optionalInputs,
    ...listIndexNames(raw, callee).flatMap((name) => findIndexParameter(name, signature.parameters) ?? []),
    ...(confidence === undefined ? [] : ["confidence"]),
  ];
}

function explainAbbreviation(
  key: string,
  names: string[],
  reader: UserFunction,
  supplied: string[],
): string | undefined {
  const { parameters, abbreviable, open } = reader.signature;
  if (!open || parameters.includes(key)) return undefined;
  const expansion = abbreviable.find(
    (name) => name.startsWith(key) && !names.includes(name) && !supplied.includes(name),
  );
  return (
    expansion &&
    `R would pass ${key} to the argument ${expansion} of ${reader.exported}. Write ${expansion}, or rename the setting.`
  );
}

function explainUnreadSetting(key: string, { functions, otherNames }: Readers, supplied: string[]): string | undefined {
  if (otherNames.includes(key) || functions.some(({ signature }) => acceptsArgument(signature, key))) return undefined;
  const [{ role, exported }] = functions;
  if (isStageKeyName(role, key))
    return `${key} must be FILE#FUNCTION${key === "truth" ? " or generated" : ""}, since ${exported} has no argument ${key}`;
  const candidates = functions
    .flatMap(({ signature }) => signature.parameters)
    .filter((name) => !supplied.includes(name));
  const subject =
    functions.length === 1 ? `${exported} has` : `${functions.map((one) => one.exported).join(" and ")} have`;
  return `${subject} no argument ${key}. ${candidates.length > 0 ? formatSuggestion(key, [...new Set(candidates)]) : ""}`.trim();
}

/** Returns the names of the entry's settings. */
function validateSettings(context: ArgumentContext, use: FunctionUse, callee: UserFunction): string[] {
  const { raw, path } = use;
  const readers = findReaders(context, use, callee);
  const supplied = listSuppliedArguments(callee, raw);
  const keys = listSettingKeys(callee, raw);
  const explicitKeys = Object.keys(getExplicitArguments(callee, raw) ?? {});
  const names = [...keys, ...explicitKeys];
  const explainSetting = (key: string): string | undefined =>
    readers.functions.map((reader) => explainAbbreviation(key, names, reader, supplied)).find(Boolean) ??
    explainUnreadSetting(key, readers, supplied);
  const isInput = (key: string): boolean => key !== "n" && listInputs(callee).includes(key);
  for (const key of keys) {
    const remedy = isInput(key) ? "Rename it." : `Rename it, or write arguments: { ${key}: … }.`;
    const isReserved = RESERVED.includes(key) || isInput(key);
    const message = isReserved
      ? `a setting cannot be named ${key}, which plim reserves. ${remedy}`
      : explainSetting(key);
    if (message) context.document.addError([...path, key], message, "key");
  }
  for (const key of explicitKeys) {
    const conflict = keys.includes(key)
      ? `${key} is set twice in this entry`
      : isInput(key) && `plim supplies the argument ${key}`;
    const message = conflict || explainSetting(key);
    if (message) context.document.addError([...path, "arguments", key], message, "key");
  }
  return names;
}

/** A JavaScript function need not destructure an input. An oracle needs no data, and a response may need only one input. */
function listUndeclaredInputs({ role, language, signature }: UserFunction): readonly string[] {
  const isOracle = role === "estimate" && ["truth", "setup"].some((name) => signature.parameters.includes(name));
  if (language === "JavaScript" || isOracle || role === "response") return [];
  return ROLES[role].inputs.filter((name) => !acceptsArgument(signature, name));
}

/** A summary function has no settings, and gets neither n nor a scenario's columns. */
function validateSummaryArguments(
  document: SpecDocument,
  { referencePath, exported }: FunctionUse,
  callee: UserFunction,
): void {
  const unknown = callee.signature.required.filter((name) => name !== "outputs" && name !== "truth");
  if (listUndeclaredInputs(callee).length > 0)
    document.addError(referencePath, `${exported} needs an argument named outputs`);
  else if (unknown.length > 0)
    document.addError(
      referencePath,
      `${exported} needs ${unknown.join(" and ")}, but a summary function gets only outputs and truth`,
    );
}

/** A stored `setup` is not called again, so another worker or a later run would read the global's initial value. */
function validateSetupGlobals(
  document: SpecDocument,
  { referencePath, exported }: FunctionUse,
  { signature: { assignedGlobals = [] } }: UserFunction,
): void {
  for (const name of assignedGlobals)
    document.addError(
      referencePath,
      `${exported} assigns the global variable ${name}, but plim stores only the result of setup. Return ${name} in that result, and read it from the argument setup.`,
    );
}

/** Errors go to the document. The arguments of `setup`, `truth` and `score` are validated with each data setting. */
export function validateArguments(context: ArgumentContext, use: FunctionUse, callee: UserFunction): void {
  const { document, scenarioColumns } = context;
  const { role, raw, referencePath, exported } = use;
  const { parameters, required } = callee.signature;
  if (role === "summary") {
    validateSummaryArguments(document, use, callee);
    return;
  }
  if (role === "setup") validateSetupGlobals(document, use, callee);
  const hasEntry = ROLES[role].provides !== "stage" || role === "preprocess" || role === "response";
  const available = [
    ...validateSettings(context, use, callee),
    ...listSuppliedArguments(callee, raw),
    ...scenarioColumns,
  ];
  const missingArguments = hasEntry ? required.filter((name) => !available.includes(name)) : [];
  const undeclaredInputs = listUndeclaredInputs(callee);
  const measureKey = listMeasureSettingKeys(role).find((name) => parameters.includes(name) && name in raw);
  const scenarioHint = scenarioColumns.length > 0 ? ` The columns of scenarios are ${scenarioColumns.join(", ")}.` : "";
  if (undeclaredInputs.length > 0)
    document.addError(
      referencePath,
      `${exported} needs an argument named ${undeclaredInputs.join(", and one named ")}`,
    );
  else if (measureKey)
    document.addError(
      referencePath,
      `${measureKey} is a setting of the measures here, so rename that argument of ${exported}`,
    );
  else if (missingArguments.length > 0)
    document.addError(
      referencePath,
      `${exported} needs ${missingArguments.join(" and ")}. Add that to this entry, or give it a default.${scenarioHint}`,
    );
}
