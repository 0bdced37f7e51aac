/** The strings in `value`, at any depth of arrays and objects. Keys are not included. */
export function listStrings(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(listStrings);
  return typeof value === "string" ? [value] : [];
}
