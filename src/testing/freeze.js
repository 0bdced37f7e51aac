/** Freezes the plain objects and arrays that are reachable from `value`, through maps and sets too. */
function freezeDeeply(value, visited) {
  if (typeof value !== "object" || value === null || visited.has(value)) return;
  visited.add(value);
  const isCollection = value instanceof Map || value instanceof Set;
  if (!isCollection && !Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return;
  // Plans may share a constant collection, which an earlier call has frozen.
  if (isCollection && !Object.isFrozen(value)) {
    const rejectChange = () => {
      throw new TypeError("a collection of a plan was modified");
    };
    for (const name of ["set", "add", "delete", "clear"]) Object.defineProperty(value, name, { value: rejectChange });
  }
  for (const member of isCollection ? [...value] : Object.values(value)) freezeDeeply(member, visited);
  Object.freeze(value);
}

/** Makes every later change to the study's plan throw. Its catalog and its user code are not part of the plan. */
export function freezePlan(study) {
  freezeDeeply(study, new Set([study.catalog, study.input]));
  return study;
}
