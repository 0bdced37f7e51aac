import type { ParameterValues, Settings } from "../../model/settings.js";
import type { Path } from "../../spec/document.js";

/** One combination of the swept values in a setting. */
export interface Variant<Value = unknown> {
  /** Plain JSON. `deserializeSettings` restores the functions in it. */
  value: Value;
  columns: ParameterValues;
}

/** Identifies a setting in the spec, for its error messages and its column. */
export interface SpecLocation {
  path: Path;
  /** The dotted name of the setting's column, such as `nu.tail`. */
  name: string;
  /** The number of coordinates that a true function here may use. The default is 1. */
  dimension?: number;
}

export function locateKey(parent: SpecLocation, key: string): SpecLocation {
  return { ...parent, path: [...parent.path, key], name: parent.name ? `${parent.name}.${key}` : key };
}

export function locateItem(list: SpecLocation, index: number): SpecLocation {
  return { ...list, path: [...list.path, index] };
}

/** Converts the variant of a value into the variant of the object `{ [key]: value }`. */
export function nestVariant(key: string, { value, columns }: Variant): Variant<Settings> {
  return { value: { [key]: value }, columns };
}

export function mergeVariants(first: Variant<Settings>, second: Variant<Settings>): Variant<Settings> {
  return { value: { ...first.value, ...second.value }, columns: { ...first.columns, ...second.columns } };
}
