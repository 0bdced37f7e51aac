/** The settings of a method or a data model, by key. Values may be nested. */
export type Settings = Record<string, unknown>;

/** Settings flattened into the columns of the output files, by dotted names such as `nu.tail`. */
export type ParameterValues = Record<string, string | number>;

/** The n of a cell in a study that has none. The cell then has no column `n`. */
export const NO_SIZE = 0;
