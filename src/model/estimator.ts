import type { Interval } from "../statistics/bounded.js";
import type { Cell, Series } from "./cell.js";

/** The outputs of an estimator that performance measures read, by their standard names. */
export const OUTPUT_ROLES = ["estimate", "se", "df", "lower", "upper", "p", "truth"] as const;
export type OutputRole = (typeof OUTPUT_ROLES)[number];

export function isOutputRole(name: string): name is OutputRole {
  return (OUTPUT_ROLES as readonly string[]).includes(name);
}

/** What an estimator returned for one estimand, by replication. */
export type Fits = Record<OutputRole, Float64Array>;

/** An entry under the spec's `outputs`. */
export interface DeclaredOutput {
  role?: OutputRole | "none";
  label?: string;
  bounds?: Interval;
  target?: number;
  reproducible?: boolean;
}

/** What a spec declares about the outputs of all its estimators. */
export interface OutputSchema {
  /** The keys of a `truth` map. Empty if the estimators have one estimand, with no name. */
  readonly estimands: ReadonlySet<string>;
  readonly declarations: ReadonlyMap<string, DeclaredOutput>;
  readonly hasTruthFormula: boolean;
}

/** One combination of the values of an entry's indices. */
export interface IndexRow {
  /** The part of a stored output's name that identifies the row. */
  readonly key: string;
  /** Such as `term = x1, lambda = 0.5`. */
  readonly description: string;
}

/** The `measure` of the series that stores a truth from code. */
export const TRUTH = "$truth";

export function isTruthSeries({ measure }: { measure: string }): boolean {
  return measure === TRUTH;
}

/** The series that stores a truth from the user's code. It is in the fits' cell, and has the outputs `truth` and `se`. */
export interface TruthSource {
  readonly series: Series;
  /** False for a truth function, whose one replication applies to all. */
  readonly isPerReplication: boolean;
}

/** The fits of one cell, as estimates of one estimand or of one row of an index. */
export interface Estimator {
  readonly cell: Cell;
  /** Holds all the outputs of the fits. */
  readonly series: Series;
  readonly estimand?: string;
  readonly indexRow?: IndexRow;
  readonly truthSource?: TruthSource;
  /** True if the same fits are scored at several confidence levels. */
  readonly hasSeveralLevels?: boolean;
  /** For error messages: FILE#FUNCTION, or a plugin's name. */
  readonly functionName: string;
  readonly schema: OutputSchema;
}

/** How a node reads the outputs of an estimator. `name` is that of the output or of the measure. */
export interface OutputUse {
  readonly estimator: Estimator;
  readonly kind: "output" | "performance" | "reference" | "rate" | "summary";
  readonly name: string;
}

/** The names that a study reads of one estimator, by the kind of use. */
export type OutputUses = Readonly<Record<OutputUse["kind"], ReadonlySet<string>>>;
