import { DEFAULT_CONFIDENCE } from "../metrics/kinds/performance.js";
import type { Settings } from "../model/settings.js";
import type { SpecDocument } from "../spec/document.js";
import type { UserFunction } from "../user-code/user-code.js";
import type { FitVariant } from "./cells.js";
import type { StudyConfig } from "./config.js";

export interface ConfidenceLevels {
  levels: readonly number[];
  /** True if the spec writes `confidence` as a list, even of one level. */
  isColumn: boolean;
}

export function listConfidenceLevels(
  document: SpecDocument,
  config: Pick<StudyConfig, "confidence">,
): ConfidenceLevels {
  return {
    levels: [...new Set(config.confidence)],
    isColumn: Array.isArray((document.value as Settings).confidence),
  };
}

/** The level that identifies a function's code in the store. Under a list it is fixed, since each cell passes its own. */
export function getFunctionLevel({ levels, isColumn }: ConfidenceLevels): number {
  return isColumn ? DEFAULT_CONFIDENCE : levels[0];
}

/** A function that is given the study's level is called once for each. An entry's own `confidence` takes precedence. */
export function addConfidenceLevels(
  fits: FitVariant[],
  callee: UserFunction,
  { levels, isColumn }: ConfidenceLevels,
): FitVariant[] {
  if (!isColumn || callee.confidence === undefined) return fits;
  return fits.flatMap((fit) =>
    "confidence" in fit.value
      ? fit
      : levels.map((confidence) => ({ ...fit, value: { ...fit.value, confidence }, confidence })),
  );
}
