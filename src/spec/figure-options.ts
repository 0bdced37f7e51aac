import type { FigureSpec } from "./schema/report-keys.js";

/** The kinds of figure that show a method's view of the same name, with the maximum number of cells in each. */
export const MAX_CELLS_BY_VIEW: Partial<Record<FigureSpec["kind"], number>> = { fit: 24, jumps: 120 };

/** The name of the axis of a figure that is plotted against the time of one replication. */
export const TIME = "time";

/** A setting named time takes precedence. */
export function isAgainstTime({ columns }: { columns: readonly string[] }, { x }: FigureSpec): boolean {
  return x === TIME && !columns.includes(TIME);
}

/** The kinds of figure that show how a measure is distributed over the replications. */
export const DISTRIBUTION_KINDS: readonly FigureSpec["kind"][] = ["histogram", "box", "ecdf", "qq"];
/** The kinds of figure that draw single replications, and no summary of them. */
export const REPLICATION_KINDS: readonly FigureSpec["kind"][] = ["paths", "zip", ...DISTRIBUTION_KINDS];

const DEFAULT_MEASURES: Partial<Record<FigureSpec["kind"], string>> = {
  ...Object.fromEntries(DISTRIBUTION_KINDS.map((kind) => [kind, "estimate"])),
  zip: "coverage",
  comparison: "rmse",
};

export function getFigureMeasures({ kind, measure }: FigureSpec): string[] | undefined {
  const defaultMeasure = DEFAULT_MEASURES[kind];
  return measure ?? (defaultMeasure === undefined ? undefined : [defaultMeasure]);
}

/** Undefined if the figure has no `x`, or has a measure on that axis. */
export function getXColumn({ x }: Pick<FigureSpec, "x">): string | undefined {
  return typeof x === "string" ? x : undefined;
}

export function getXMeasure({ x }: Pick<FigureSpec, "x">): string | undefined {
  return typeof x === "object" ? x.measure : undefined;
}
