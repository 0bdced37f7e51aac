// For the modules of `runCliWithCatalog`. Each function replaces a definition with an edited copy, because the originals
// are shared by every test in the process. `getChanges` receives the original, and returns the fields to override.

export function editMethod(catalog, name, getChanges) {
  const method = catalog.methods.get(name);
  catalog.methods.set(name, { ...method, ...getChanges(method) });
}

export function editMeasure(catalog, methodName, name, getChanges) {
  editMethod(catalog, methodName, ({ measures }) => ({
    measures: { ...measures, [name]: { ...measures[name], ...getChanges(measures[name]) } },
  }));
}

export function editModel(catalog, name, getChanges) {
  const model = catalog.models.get(name);
  catalog.models.set(name, { ...model, ...getChanges(model) });
}
