import type { Metric, Subject } from "../model/metric.js";
import { InputError } from "../util/errors.js";
import { formatSuggestion } from "../util/suggest.js";
import { belongsToFamily } from "./selection.js";

// The structure of a study's design, as the columns of its rows show it.

/** A metric, or a row that is still to become one. */
export type DesignRow = Pick<Metric, "columns" | "measure"> & { readonly subject: Pick<Subject, "cell"> };

/** The params, n and the data settings, which precede `method`. */
export function listConditionColumns({ columns }: DesignRow): string[] {
  const names = Object.keys(columns);
  return names.slice(0, Math.max(0, names.indexOf("method")));
}

/** `method`, and the settings with which it is fitted. An index, an estimand or a measure's setting is not among them. */
export function listMethodColumns({ columns, subject }: DesignRow): string[] {
  const names = Object.keys(columns);
  return names.slice(names.indexOf("method")).filter((name) => name in subject.cell.columns);
}

/** The columns that `listColumns` gives for any of `rows`, in order of first appearance. */
export function collectColumns(
  rows: readonly DesignRow[],
  listColumns = ({ columns }: DesignRow): string[] => Object.keys(columns),
): string[] {
  const names = new Set<string>();
  for (const row of rows) for (const name of listColumns(row)) names.add(name);
  return [...names];
}

/** The columns among `names` that are one of `families`, or a setting of one. */
function expandFamilies(names: readonly string[], families: readonly string[]): string[] {
  return names.filter((name) => families.some((family) => belongsToFamily(name, family)));
}

/** The columns of `rows` that the spec's `key` names. Throws an InputError if one is absent. */
export function resolveColumns(rows: readonly DesignRow[], key: string, requested: readonly string[]): string[] {
  const names = collectColumns(rows);
  for (const name of requested)
    if (expandFamilies(names, [name]).length === 0)
      throw new InputError(
        `\`${key}\` names "${name}", which is not a column of ${rows[0].measure}. ${formatSuggestion(name, names)}`,
      );
  return expandFamilies(names, requested);
}

/** A partition of rows: the 0-based number of each row's class, and the number of classes. */
export interface Partition {
  readonly classes: readonly number[];
  readonly size: number;
}

/** Partitions `rows` by their values in `names`, within the classes of `base`. */
export function partitionRows(rows: readonly DesignRow[], names: readonly string[], base?: Partition): Partition {
  const numbers = new Map<string, number>();
  const classes = rows.map(({ columns }, i) =>
    numbers.getOrInsert(JSON.stringify([base?.classes[i], ...names.map((name) => columns[name])]), numbers.size),
  );
  return { classes, size: numbers.size };
}

/** True if the column `name` is constant within each class of `partition`. */
export function isDetermined(rows: readonly DesignRow[], name: string, { classes }: Partition): boolean {
  const values = new Map<number, string | number | undefined>();
  return rows.every(({ columns }, i) => values.getOrInsert(classes[i], columns[name]) === columns[name]);
}

/**
 * The `candidates` that cannot stay fixed while `varied` vary, at given values of `fixed` and of the other candidates. Such a
 * column either follows from them, as a setting does from a param, or determines one, as the label of a scenario does.
 */
export function listConfoundedColumns(
  rows: readonly DesignRow[],
  varied: readonly string[],
  fixed: readonly string[],
  candidates: readonly string[],
): string[] {
  let kept = partitionRows(rows, fixed);
  let keptAndVaried = partitionRows(rows, varied, kept);
  const confounded: string[] = [];
  for (const name of candidates) {
    const withCandidate = partitionRows(rows, [name], kept);
    if (withCandidate.size === kept.size) continue;
    const withBoth = partitionRows(rows, [name], keptAndVaried);
    const followsFromVaried = withBoth.size === keptAndVaried.size;
    const determines = (other: string): boolean =>
      isDetermined(rows, other, withCandidate) && !isDetermined(rows, other, kept);
    if (followsFromVaried || varied.some(determines)) confounded.push(name);
    else [kept, keptAndVaried] = [withCandidate, withBoth];
  }
  return confounded;
}

/**
 * The settings of one method's `rows` that are formulas in the `varied` params, at given values of the other conditions. A
 * setting that only differs between entries is not among them, since it distinguishes methods.
 */
export function listDependentSettings(rows: readonly DesignRow[], varied: readonly string[]): string[] {
  // The column of a formula in n shows the formula, and so does not vary.
  const params = collectColumns(rows, listConditionColumns).filter((name) => name !== "n");
  const fixed = params.filter((name) => !varied.includes(name));
  if (fixed.length === params.length) return [];
  const [byParams, byFixed] = [partitionRows(rows, params), partitionRows(rows, fixed)];
  return collectColumns(rows, listMethodColumns).filter(
    (name) => isDetermined(rows, name, byParams) && !isDetermined(rows, name, byFixed),
  );
}

/** The columns other than conditions and methods' settings, such as an estimand or an index, that all of `rows` have. */
export function listSharedIndexColumns(rows: readonly DesignRow[]): string[] {
  const [first] = rows;
  const designColumns = new Set([...listConditionColumns(first), ...collectColumns(rows, listMethodColumns)]);
  return Object.keys(first.columns).filter(
    (name) => !designColumns.has(name) && rows.every(({ columns }) => name in columns),
  );
}

export function getValuesKey({ columns }: DesignRow, names: readonly string[]): string {
  return JSON.stringify(names.map((name) => columns[name]));
}

/** Groups the rows that have equal values in `names`. */
export function groupRows<Row extends DesignRow>(rows: readonly Row[], names: readonly string[]): Row[][] {
  return [...Map.groupBy(rows, (row) => getValuesKey(row, names)).values()];
}
