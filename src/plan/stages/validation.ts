import { NO_SIZE, type Settings } from "../../model/settings.js";
import type { Path, SpecDocument } from "../../spec/document.js";
import { ROLES } from "../../user-code/roles.js";
import type { UserFunction } from "../../user-code/user-code.js";
import { requiresSize } from "../conditions/sample-size.js";
import { listInputs } from "../function-entries.js";

// Validates the arguments that a function gets in one cell. Errors go to the document.

const REMEDIES: Record<string, string> = {
  setup: "its data have no setup. Add setup: FILE#FUNCTION under data",
  truth: "the study has no truth. Add the key truth",
};

interface CallSite {
  path: Path;
  /** The optional inputs that the cell does not have. */
  absentInputs?: readonly string[];
}

export function validateAbsentInputs(
  document: SpecDocument,
  { exported, signature }: UserFunction,
  settings: Settings,
  { path, absentInputs = [] }: CallSite,
): void {
  for (const name of absentInputs.filter((input) => signature.required.includes(input) && !(input in settings)))
    document.addError(path, `${exported} needs ${name}, but ${REMEDIES[name]}, or give the argument a default.`);
}

/** For a stage's function, whose `settings` are all its arguments but those that plim computes. */
export function validateStageCall(
  document: SpecDocument,
  callee: UserFunction,
  settings: Settings,
  site: CallSite & { n?: number },
): void {
  const { exported, role, signature } = callee;
  const optionalInputs: readonly string[] = ROLES[role].optionalInputs;
  const supplied = [...listInputs(callee), ...optionalInputs, ...Object.keys(settings)];
  const missing = signature.required.filter((name) => !supplied.includes(name));
  if (missing.length > 0 && role !== "preprocess")
    document.addError(
      site.path,
      `${exported} needs ${missing.join(" and ")}. Add that under data, or give it a default.`,
    );
  if ((site.n ?? NO_SIZE) === NO_SIZE && requiresSize(callee) && !("n" in settings))
    document.addError(site.path, `"n" is missing, but ${exported} has an argument n. Add n to the spec.`);
  const absentInputs = site.absentInputs?.filter((name) => optionalInputs.includes(name));
  validateAbsentInputs(document, callee, settings, { path: site.path, absentInputs });
}

/** `score` gets no setting of the method, so an argument of that name would silently keep its default. */
export function validateScoreArguments(
  document: SpecDocument,
  score: UserFunction,
  scoreSettings: Settings,
  methodSettings: Settings,
  entryPath: Path,
): void {
  const supplied = [...listInputs(score), ...ROLES.score.optionalInputs, ...Object.keys(scoreSettings)];
  for (const name of score.signature.parameters)
    if (Object.hasOwn(methodSettings, name) && !supplied.includes(name))
      document.addError(
        [...entryPath, name],
        `${name} is a setting of the method, so ${score.exported} does not get it. Return it as a part of the fit, or rename that argument of ${score.exported}.`,
      );
}
