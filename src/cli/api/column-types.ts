import type { Column } from "./table.js";

// Infers the types of the result files' columns, which CSV does not record.

/** A column without its values. */
export type ColumnType = Pick<Column, "name" | "type" | "levels">;

const INFINITIES: Record<string, number> = { Inf: Number.POSITIVE_INFINITY, "-Inf": Number.NEGATIVE_INFINITY };

function parseNumber(field: string): number {
  return Object.hasOwn(INFINITIES, field) ? INFINITIES[field] : Number(field);
}

/** plim writes a number in its shortest form, so a field such as 007 or 1e3 is text. */
function isNumber(field: string): boolean {
  return Object.hasOwn(INFINITIES, field) || (field !== "NaN" && String(Number(field)) === field);
}

/** True for a whole number that R can hold as an integer. */
function isInteger(field: string): boolean {
  return /^-?\d{1,9}$/.test(field);
}

function isLogical(field: string): boolean {
  return field === "true" || field === "false";
}

export function listDistinctFields(fields: Iterable<string>): string[] {
  return [...new Set(fields)].filter((field) => field !== "");
}

/** Lists the scalars that `spec` gives to the key `key`, at any depth, in the spec's order. */
function listSpecValues(node: unknown, key: string, isUnderKey = false): unknown[] {
  if (typeof node !== "object" || node === null) return isUnderKey ? [node] : [];
  if (Array.isArray(node)) return node.flatMap((item) => listSpecValues(item, key, isUnderKey));
  return Object.entries(node).flatMap(([name, child]) =>
    listSpecValues(child, key, name === key || (isUnderKey && name === "text")),
  );
}

/** Infers the type of a column from its distinct fields. Text is a factor, with its levels in the order of `fields`. */
export function inferColumnType(name: string, fields: string[]): ColumnType {
  if (fields.every(isNumber)) return { name, type: "number" };
  return fields.every(isLogical) ? { name, type: "logical" } : { name, type: "factor", levels: fields };
}

/**
 * Infers the type of a setting. The rows follow the spec, but an excluded condition can delay a level's first row, so the
 * levels are sorted as `spec` lists them if it lists them all.
 */
export function inferSettingType(name: string, fields: string[], spec: unknown): ColumnType {
  const { exclude: _exclude, claims: _claims, figures: _figures, tables: _tables, ...design } = Object(spec);
  const specValues = listSpecValues(design, name.split(".").at(-1) as string);
  const inferred = inferColumnType(name, fields);
  if (inferred.type === "number" && fields.every(isInteger)) return { name, type: "integer" };
  const isLogicalText = inferred.type === "logical" && fields.every((field) => specValues.includes(field));
  if (inferred.type !== "factor" && !isLogicalText) return inferred;
  const listedLevels = listDistinctFields(specValues.map(String)).filter((level) => fields.includes(level));
  return { name, type: "factor", levels: listedLevels.length === fields.length ? listedLevels : fields };
}

/** Converts `fields` to `columnType`. An empty field is missing. */
export function createColumn(columnType: ColumnType, fields: readonly string[]): Column {
  const { type, levels } = columnType;
  const levelIndices = new Map(levels?.map((level, index) => [level, index]));
  const parseField = (field: string): number => {
    if (field === "") return Number.NaN;
    if (levels) return levelIndices.get(field) as number;
    return type === "logical" ? Number(field === "true") : parseNumber(field);
  };
  return { ...columnType, values: Float64Array.from(fields, parseField) };
}
