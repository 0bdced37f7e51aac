import { distance } from "fastest-levenshtein";
import { METHODS } from "../../methods/registry.js";
import { type DeclaredOutput, isOutputRole, type OutputSchema } from "../../model/estimator.js";
import type { Metric } from "../../model/metric.js";
import type { SpecDocument } from "../../spec/document.js";
import { lazy } from "../../util/memo.js";
import { isPerformanceName } from "./performance-measures.js";

export type Bounds = readonly [minimum: number, maximum: number];

const getBuiltInBounds = lazy(() => {
  const measures = METHODS.flatMap((method) => Object.entries(method.measures));
  const bounded = measures.filter(([, { bounds, proportion }]) => bounds || proportion);
  return new Map(bounded.map(([name, { bounds }]): [string, Bounds] => [name, bounds ?? [0, 1]]));
});

/** The declared bounds of an output, or else those of the built-in measure with its name. */
export function getOutputBounds(name: string, declarations: OutputSchema["declarations"]): Bounds | undefined {
  return declarations.get(name)?.bounds ?? getBuiltInBounds().get(name);
}

interface OutputConfig {
  truth?: number | string | object;
  outputs: Record<string, DeclaredOutput>;
  derived: object;
}

/** Rejects a declaration that would have no effect: one of a measure that is no output, or under a misspelt name. */
export function validateOutputDeclarations(
  document: SpecDocument,
  config: OutputConfig,
  metrics: readonly Metric[],
): void {
  const listed = new Set(metrics.filter(({ kind }) => kind === "output").map(({ measure }) => measure));
  const estimands = typeof config.truth === "object" ? Object.keys(config.truth) : [];
  const undeclared = [...listed].filter((name) => !Object.hasOwn(config.outputs, name));
  for (const [name, { role, reproducible }] of Object.entries(config.outputs)) {
    if (listed.has(name) || isOutputRole(name)) continue;
    const addError = (message: string): void => document.addError(["outputs", name], message, "key");
    const estimand = estimands.find((one) => name.startsWith(`${one}.`));
    if (estimand !== undefined)
      addError(`a name under outputs applies to every estimand, so write ${name.slice(estimand.length + 1)}`);
    if (role !== undefined || !reproducible) continue;
    const similar = undeclared.find((other) => isMisspelling(name, other));
    if (Object.hasOwn(config.derived, name))
      addError(`${name} is a derived measure, not an output. Give its bounds and label under derived.`);
    else if (isPerformanceName(name)) addError(`${name} is a performance measure, not an output`);
    else if (similar) addError(`no measure reads an output named ${name}. Did you mean "${similar}"?`);
  }
}

/** Short names such as fdr and fpr differ by one letter on purpose, so a substitution counts only in a longer name. */
function isMisspelling(name: string, intended: string): boolean {
  const editCount = distance(name.toLowerCase(), intended.toLowerCase());
  return editCount === 0 || (editCount === 1 && (name.length !== intended.length || name.length > 4));
}
