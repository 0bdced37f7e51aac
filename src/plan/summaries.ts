import { isPerformanceName } from "../metrics/estimators/performance-measures.js";
import type { SummaryFunction } from "../metrics/kind.js";
import { isOutputRole } from "../model/estimator.js";
import type { SpecDocument } from "../spec/document.js";
import type { Runtime } from "../user-code/runtime.js";
import { SummaryClient } from "../user-code/summaries/summary-client.js";
import type { StudyConfig } from "./config.js";
import type { Entry } from "./entries.js";
import { findReferencedFunction } from "./stages/references.js";

// Connects the names under `summaries` to their functions, and to the entries that get them.

/** By the name of its measure. A reference that is invalid has been reported when the functions were loaded. */
export function createSummaryFunctions(
  { summaries, time_limit: timeLimit }: StudyConfig,
  { code, seed }: Runtime,
): Map<string, SummaryFunction> {
  const client = new SummaryClient(code, seed, timeLimit);
  const functions = new Map<string, SummaryFunction>();
  for (const [name, reference] of Object.entries(summaries)) {
    const callee = findReferencedFunction(code, "summary", reference);
    if (callee) functions.set(name, { callee, call: (given, samples) => client.call({ ...given, callee, samples }) });
  }
  return functions;
}

/** A summary that no entry lists under `measures` is added to every entry that has outputs. Errors go to `document`. */
export function addSummaryMeasures(
  document: SpecDocument,
  { summaries, derived }: StudyConfig,
  entries: readonly Entry[],
): void {
  const estimators = entries.filter(({ method }) => method.outputs);
  for (const name of Object.keys(summaries)) {
    const addError = (message: string): void => document.addError(["summaries", name], message, "key");
    const isMethodMeasure = entries.some(({ method }) => Object.hasOwn(method.measures, name));
    if (isPerformanceName(name) || isOutputRole(name) || isMethodMeasure || Object.hasOwn(derived, name))
      addError(`the study already has a measure named ${name}`);
    else if (entries.length > 0 && estimators.length === 0)
      addError("a summary reads the outputs of an entry with `estimate`, and there is none");
    else if (!estimators.some(({ measures }) => measures.includes(name)))
      for (const entry of estimators) entry.measures = [...entry.measures, name];
  }
}
