import type { Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import type { FunctionRole } from "../../user-code/roles.js";
import { isRecord } from "../../util/is-record.js";
import { type FunctionUse, flattenEntries, listDataEntries } from "../function-entries.js";
import {
  GENERATED,
  getStageName,
  listPreprocessEntries,
  listStageKeys,
  namesStage,
  parseReference,
} from "./references.js";

// Finds the functions of `setup`, `truth`, `preprocess`, `score` and `summaries` in a spec. Errors go to the document.

/** Such a function has no entry of its own. Its settings are those of the data. */
function listSingleUse(document: SpecDocument, role: FunctionRole, parent: Settings, parentPath: Path): FunctionUse[] {
  const path = [...parentPath, role];
  if (role === "truth" && parent.truth === GENERATED) return [];
  if (Array.isArray(parent[role])) {
    document.addError(path, `${role} must be one function. To compare several, write an entry for each.`);
    return [];
  }
  const reference = parseReference(document, parent[role], role, path);
  return reference
    ? [{ ...reference, role, name: getStageName(role, reference), raw: {}, path, referencePath: path }]
    : [];
}

function listPreprocessUses(document: SpecDocument, parent: Settings, parentPath: Path): FunctionUse[] {
  return listPreprocessEntries(parent, parentPath).flatMap(({ raw, path, referencePath }): FunctionUse[] => {
    const reference = raw && parseReference(document, raw.apply, "preprocess", referencePath);
    if (!reference) return [];
    const use = { ...reference, name: getStageName("preprocess", reference), raw, path, referencePath };
    return [...listPreprocessUses(document, raw, path), { ...use, role: "preprocess" }];
  });
}

function listSummaryUses(document: SpecDocument, { summaries }: Settings): FunctionUse[] {
  return Object.entries(isRecord(summaries) ? summaries : {}).flatMap(([name, raw]): FunctionUse[] => {
    const path = ["summaries", name];
    const reference = typeof raw === "string" && parseReference(document, raw, name, path);
    if (!reference) return [];
    return [
      { ...reference, role: "summary", name: getStageName("summary", reference), raw: {}, path, referencePath: path },
    ];
  });
}

export function listStageUses(document: SpecDocument, spec: Settings): FunctionUse[] {
  const topLevelRoles: FunctionRole[] = [
    ...(namesStage("truth", spec.truth) ? (["truth"] as const) : []),
    ...(spec.score === undefined ? [] : (["score"] as const)),
  ];
  const generators = listDataEntries(spec).filter(({ raw }) => "generate" in raw);
  const estimators = flattenEntries(spec.methods, ["methods"]).filter(({ raw }) => "estimate" in raw);
  if (spec.score !== undefined && estimators.length === 0)
    document.addError(["score"], "score applies to the entries that have `estimate`, and there is none", "key");
  return [
    ...topLevelRoles.flatMap((role) => listSingleUse(document, role, spec, [])),
    ...listSummaryUses(document, spec),
    ...generators.flatMap(({ raw, path }) =>
      listStageKeys("generate", raw).flatMap((key) => listSingleUse(document, key as FunctionRole, raw, path)),
    ),
    ...estimators.flatMap(({ raw, path }) => [
      ...listPreprocessUses(document, raw, path),
      ...(namesStage("score", raw.score) ? listSingleUse(document, "score", raw, path) : []),
    ]),
  ];
}
