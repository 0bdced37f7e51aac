import { resolve } from "node:path";
import type { Settings } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import { type FunctionRole, OPEN_SIGNATURE, ROLES } from "../user-code/roles.js";
import { SourceSnapshot } from "../user-code/snapshot/snapshot.js";
import type { UserFunction } from "../user-code/user-code.js";
import { getErrorMessage } from "../util/errors.js";
import { listStrings } from "../util/list-strings.js";
import type { Catalog } from "./catalog.js";
import { validateArguments } from "./function-arguments.js";
import {
  type FunctionUse,
  flattenEntries,
  listDataEntries,
  listFunctionUses,
  listRoles,
  listSettingKeys,
  METHOD_ROLES,
} from "./function-entries.js";
import { listResponseUses } from "./stages/response.js";
import { listStageUses } from "./stages/uses.js";

export interface LoadOptions {
  /** Those of a submitted job, or of stored results. */
  functions?: UserFunction[];
  /** If true, no file is opened, and the functions cannot be run. */
  planOnly?: boolean;
  confidence: number;
}

function listSpecFunctionUses(document: SpecDocument, catalog: Catalog, spec: Settings): FunctionUse[] {
  const listUses = (entries: ReturnType<typeof flattenEntries>, possible: readonly FunctionRole[]): FunctionUse[] =>
    entries.flatMap(({ raw, path }) => {
      const roles = listRoles(raw, possible);
      return roles.length > 0 ? listFunctionUses(document, raw, path, roles) : [];
    });
  return [
    ...listUses(listDataEntries(spec), ["generate"]),
    ...listUses(flattenEntries(spec.methods, ["methods"]), METHOD_ROLES),
    ...listResponseUses(document, catalog, spec),
    ...listStageUses(document, spec),
  ];
}

/** `uses` have one name. Throws unless they are one function, and no built-in or plugin has that name. */
function validateName(document: SpecDocument, catalog: Catalog, uses: FunctionUse[]): void {
  const { directory } = catalog.runtime.code;
  const getIdentity = ({ role, file, exported }: FunctionUse): string =>
    `${role} ${resolve(directory, file)} ${exported}`;
  const [first] = uses;
  const isTaken = (ROLES[first.role].provides === "model" ? catalog.models : catalog.methods).has(first.name);
  const clash = isTaken ? first : uses.find((use) => getIdentity(use) !== getIdentity(first));
  if (clash)
    document.throwError(
      clash.referencePath,
      `something else is already named "${clash.name}". Give this entry another name.`,
    );
}

/** Adds the spec's plain functions to the catalog, and to its runtime's code. */
export async function addFunctions(
  document: SpecDocument,
  spec: Settings,
  catalog: Catalog,
  { functions: known, planOnly, confidence }: LoadOptions,
  scenarioColumns: readonly string[] = [],
): Promise<void> {
  const { code, seed } = catalog.runtime;
  const snapshot = new SourceSnapshot(code, seed);
  const loadFunction = async (uses: FunctionUse[]): Promise<UserFunction> => {
    const [{ role, name, language, file, exported, referencePath }] = uses;
    const path = resolve(code.directory, file);
    const placeholder = {
      role,
      name,
      language,
      exported,
      file: path,
      signature: OPEN_SIGNATURE,
      legacyHash: "",
      revisions: {},
    };
    const submitted = known?.find((other) => other.name === name && other.role === role);
    if (submitted || planOnly) return submitted ?? placeholder;
    const mentions = uses.flatMap(({ raw }) =>
      listSettingKeys(placeholder, raw).flatMap((key) => listStrings(raw[key])),
    );
    try {
      const loaded = await snapshot.addFunction(language, path, exported, mentions);
      const getsConfidence =
        role === "estimate" &&
        loaded.signature.parameters.includes("confidence") &&
        uses.some(({ raw }) => !("confidence" in raw));
      return { ...placeholder, ...loaded, ...(getsConfidence && { confidence }) };
    } catch (error) {
      document.addError(referencePath, `${file}#${exported}: ${getErrorMessage(error)}`);
      return placeholder;
    }
  };
  const allUses = listSpecFunctionUses(document, catalog, spec);
  if (!known && !planOnly)
    for (const { language, file } of allUses) snapshot.preload(language, resolve(code.directory, file));
  const loadedUses: [FunctionUse, UserFunction][] = [];
  for (const uses of Map.groupBy(allUses, ({ role, name }) => `${ROLES[role].provides} ${name}`).values()) {
    validateName(document, catalog, uses);
    const userFunction = await loadFunction(uses);
    code.functions.push(userFunction);
    catalog.addFunction(userFunction);
    for (const use of uses) loadedUses.push([use, userFunction]);
  }
  for (const [use, callee] of loadedUses) validateArguments({ document, spec, code, scenarioColumns }, use, callee);
}
