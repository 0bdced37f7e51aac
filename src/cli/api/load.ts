import { statSync } from "node:fs";
import { relative } from "node:path";
import { chooseWorkerCount } from "../../execution/resources.js";
import { loadStudy } from "../../plan/load.js";
import { getSavedSpecPath, resolveSources, saveSpec } from "../../plan/saved-spec.js";
import type { Study } from "../../plan/study.js";
import type { Path } from "../../spec/document.js";
import { overridesSchema } from "../../spec/schema/config.js";
import { getResultsRoot } from "../../study/storage.js";
import { InputError } from "../../util/errors.js";
import { listStrings } from "../../util/list-strings.js";
import { parseOptions } from "../../util/options.js";
import type { CommandContext } from "../context.js";
import { loadStudies, type StudyFlags } from "../studies.js";
import { LocatedError } from "./events.js";
import type { StudyRequest } from "./request.js";
import { formatSpec, listDiagnostics } from "./spec-text.js";

const DEFAULT_STUDY_NAME = "study";

type LoadFlags = Partial<StudyFlags> & { checkMemory?: boolean };

function listPathsOfValue(node: unknown, value: string, path: Path = []): Path[] {
  if (typeof node !== "object" || node === null) return node === value ? [path] : [];
  return Object.entries(node).flatMap(([key, child]) =>
    listPathsOfValue(child, value, [...path, Array.isArray(node) ? Number(key) : key]),
  );
}

/** A function under a key that takes none would reach the user's code as the text FILE#FUNCTION. */
function rejectFunctionSettings(study: Study, scriptFiles: string[]): void {
  const { functions, directory } = study.input;
  const loadedReferences = functions.map(({ file, exported }) => `${relative(directory, file)}#${exported}`);
  const references = listStrings(study.spec).filter(
    (text) => scriptFiles.some((file) => text.startsWith(`${file}#`)) && !loadedReferences.includes(text),
  );
  if (references.length === 0) return;
  const settings = study.groups.flatMap(({ cells }) => cells.flatMap(({ columns }) => Object.entries(columns)));
  for (const [name, value] of settings) {
    const reference = references.find((text) => value === text || String(value).includes(JSON.stringify(text)));
    if (!reference) continue;
    const paths = listPathsOfValue(study.spec, reference);
    const path = paths.find((candidate) => candidate.includes(name.split(".").at(-1) as string)) ?? paths[0];
    const message = `the setting ${name} cannot be a function. Pass its name as text and select it in your code, or give each function an entry of its own.`;
    throw new LocatedError([{ path, message }]);
  }
}

async function loadFromValue(context: CommandContext, request: StudyRequest, flags: LoadFlags): Promise<Study> {
  const { spec, name = DEFAULT_STUDY_NAME, scripts, command } = request;
  const file = getSavedSpecPath(getResultsRoot(flags), name);
  const text = formatSpec(spec as object);
  const sources = resolveSources({ directory: ".", scripts });
  const overrides = parseOptions(overridesSchema, flags);
  const { catalogModule } = context;
  const study = await loadStudy({ file, text, ...sources, ...overrides, catalogModule }).catch((error) => {
    const diagnostics = error instanceof InputError ? listDiagnostics(error.message, file, text) : [];
    throw diagnostics.length > 0 ? new LocatedError(diagnostics) : error;
  });
  rejectFunctionSettings(study, Object.keys(scripts));
  if (flags.checkMemory) chooseWorkerCount(study);
  if (command !== "replay") saveSpec(file, text, sources);
  return study;
}

/** Loads the study of a request. A valid spec that is given as a value is saved, except for a replay. */
export async function loadRequestedStudy(
  context: CommandContext,
  request: StudyRequest,
  flags: LoadFlags,
): Promise<Study> {
  const { spec, name, scripts } = request;
  if (typeof spec !== "string") return loadFromValue(context, request, flags);
  if (name !== undefined || Object.keys(scripts).length > 0)
    throw new InputError(
      `name and scripts apply only to a spec that is given as a value, but spec is the path ${spec}`,
    );
  if (statSync(spec, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`spec must be one file, but ${spec} is a directory`);
  const [study] = await loadStudies(context, [spec], flags);
  return study;
}
