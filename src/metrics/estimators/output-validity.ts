import type { OutputRole } from "../../model/estimator.js";
import type { Bounds } from "./output-schema.js";

/** One output of a cell's fits, with the conditions on its values. */
export interface OutputColumn {
  /** For messages. */
  path: string;
  /** By replication, and NaN where it was NA or was left out. Undefined if no fit returned it. */
  values?: Float64Array;
  /** Without a role, any finite value is valid. */
  role?: OutputRole;
  bounds?: Bounds;
  /** For a value that is not the fit's own: why it is NaN at this index. Undefined if it has not been computed yet. */
  describeMissingValue?(index: number): string | undefined;
}

/** A value may pass a bound by this fraction of the range, as a sum of probabilities does by rounding. */
const BOUNDS_TOLERANCE = 1e-9;
const MAX_NAMES_SHOWN = 12;

const FINITE: Bounds = [-Number.MAX_VALUE, Number.MAX_VALUE];

/**
 * The valid values of each role, and what a finite value outside them is. A limit may be infinite, for a one-sided
 * interval, and so may the degrees of freedom.
 */
const DOMAINS: Record<OutputRole, { range: Bounds; violation?: string }> = {
  estimate: { range: FINITE },
  se: { range: [0, Number.MAX_VALUE], violation: "negative" },
  df: { range: [Number.MIN_VALUE, Infinity], violation: "not positive" },
  lower: { range: [-Infinity, Number.MAX_VALUE] },
  upper: { range: [-Number.MAX_VALUE, Infinity] },
  p: { range: [0, 1], violation: "outside [0, 1]" },
  truth: { range: FINITE },
};

export function formatNames(names: readonly string[]): string {
  const hiddenCount = names.length - MAX_NAMES_SHOWN;
  return names.slice(0, MAX_NAMES_SHOWN).join(", ") + (hiddenCount > 0 ? ` and ${hiddenCount} more` : "");
}

function describeAbsentOutput(path: string, storedPaths: Iterable<string>): string {
  const paths = [...storedPaths].sort();
  const returned = formatNames(paths);
  // R numbers the elements of a vector, or the rows of a data frame, as it flattens them.
  const hint = paths.includes(`${path}2`) ? ". For several rows, give the entry an index" : "";
  return `returned no ${path}${returned && `, only ${returned}`}${hint}`;
}

/** The indices below `count` at which a value is NaN or is not within the bounds. */
function listOutOfRange(values: Float64Array, count: number, [minimum, maximum]: Bounds): number[] {
  const indices: number[] = [];
  for (let i = 0; i < count; i++) if (!(minimum <= values[i] && values[i] <= maximum)) indices.push(i);
  return indices;
}

/**
 * The cause of failure of each completed fit that has an invalid value in `columns`, by the fit's index. `completed` is
 * NaN for the other fits. No cause quotes a finite value, so that the failures of one kind are counted together.
 */
export function findInvalidFits(
  columns: readonly OutputColumn[],
  completed: Float64Array,
  stored: ReadonlyMap<string, unknown>,
  missingRow?: { flags: Float64Array; cause: string },
): Map<number, string> {
  const causes = new Map<number, string>();
  const addCause = (index: number, cause: string | undefined): void => {
    if (cause !== undefined && !Number.isNaN(completed[index])) causes.getOrInsert(index, cause);
  };
  for (let i = 0; missingRow && i < completed.length; i++) if (missingRow.flags[i] === 1) addCause(i, missingRow.cause);
  for (const { path, values, role, bounds, describeMissingValue } of columns) {
    if (!values) {
      const cause = describeAbsentOutput(path, stored.keys());
      for (let i = 0; i < completed.length; i++) addCause(i, cause);
      continue;
    }
    const { range, violation } = role ? DOMAINS[role] : { range: FINITE };
    for (const i of listOutOfRange(values, completed.length, range)) {
      if (describeMissingValue && Number.isNaN(values[i])) addCause(i, describeMissingValue(i));
      else addCause(i, `${path} is ${Number.isFinite(values[i]) ? violation : values[i]}`);
    }
    if (!bounds) continue;
    const [minimum, maximum] = bounds;
    const tolerance = BOUNDS_TOLERANCE * (maximum - minimum);
    for (const i of listOutOfRange(values, completed.length, [minimum - tolerance, maximum + tolerance]))
      addCause(i, `${path} is outside its bounds, [${minimum}, ${maximum}]`);
  }
  const [lower, upper] = ["lower", "upper"].map((role) => columns.find((column) => column.role === role));
  if (lower?.values && upper?.values) {
    for (let i = 0; i < completed.length; i++)
      if (lower.values[i] > upper.values[i]) addCause(i, `${lower.path} is greater than ${upper.path}`);
  }
  return causes;
}
