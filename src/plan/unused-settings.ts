import type { Group } from "../model/cell.js";
import type { Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import { getShape } from "../spec/schema/introspect.js";
import { OPEN_SIGNATURE, ROLES, receivesSize } from "../user-code/roles.js";
import type { UserFunction } from "../user-code/user-code.js";
import { toCanonicalJson } from "../util/canonical.js";
import { isRecord } from "../util/is-record.js";
import type { Catalog } from "./catalog.js";
import type { ScenarioTable } from "./conditions/scenarios.js";
import type { DataSetting } from "./data-entries.js";
import type { Entry } from "./entries.js";
import type { Variant } from "./sweeps/variants.js";

// A sweep that nothing reads either disappears from the results, or gives identical rows that look like "no effect".

/** Call it last: a param is read once a formula that names it has been passed to `document.markNamesUsed`. */
export function validateParamsAreUsed(document: SpecDocument, params: unknown): void {
  for (const name of isRecord(params) ? Object.keys(params) : []) {
    if (document.isNameUsed(name)) continue;
    document.addError(
      ["params", name],
      `no formula reads the param "${name}". Use it in a setting, or remove it.`,
      "key",
    );
  }
}

/** A setting that entries share, through an anchor or a list of methods, needs a reader in only one of them. */
export function validateMeasureSettingsAreUsed(document: SpecDocument, entries: readonly Entry[]): void {
  const suppliedSettings = entries.flatMap(({ method, raw, path, measures }) =>
    Object.keys(getShape(method.measureSettings))
      .filter((key) => key in raw)
      .map((key) => {
        const readers = Object.keys(method.measures).filter((name) => method.measures[name].by?.includes(key));
        const isRead = readers.some((name) => measures.includes(name));
        return { key, path: [...path, key], offset: document.getOffset([...path, key], "key"), readers, isRead };
      }),
  );
  const read = new Set(suppliedSettings.filter(({ isRead }) => isRead).map(({ offset }) => offset));
  for (const { key, path, offset, readers } of suppliedSettings) {
    if (read.has(offset)) continue;
    const remedy = readers.length > 0 ? `Add ${readers.join(" or ")} to measures, or remove it.` : "Remove it.";
    document.addError(path, `no measure of this entry reads "${key}". ${remedy}`, "key");
  }
}

/** An entry's data settings and method settings at each n, under one choice of the params. */
export interface SizeSweep {
  entry: Entry;
  bySize: { settings: DataSetting[]; fits: Variant<Settings>[] }[];
}

/** `userFunction` is undefined for a built-in or a plugin, which always receives n. */
function mayReadSize(userFunction: UserFunction | undefined): boolean {
  // The signature of a function whose file was not loaded is unknown.
  return !userFunction || userFunction.signature === OPEN_SIGNATURE || receivesSize(userFunction);
}

function hasStageThatReadsSize({ runtime }: Catalog): boolean {
  return runtime.code.functions.some(
    (callee) => ROLES[callee.role].provides === "stage" && callee.role !== "summary" && mayReadSize(callee),
  );
}

function dependsOnSize(catalog: Catalog, { entry, bySize }: SizeSweep): boolean {
  const definitions = [entry.method, ...bySize[0].settings.map(({ model }) => model)];
  if (definitions.some((definition) => mayReadSize(catalog.getPlainFunction(definition)))) return true;
  if (hasStageThatReadsSize(catalog)) return true;
  const serialized = bySize.map(({ settings, fits }) =>
    toCanonicalJson([...settings, ...fits].map(({ value }) => value)),
  );
  return new Set(serialized).size > 1;
}

/** A sweep of n that entries share, at the top level or through an anchor, needs a reader in only one of them. */
export function validateSizesAreUsed(document: SpecDocument, catalog: Catalog, sweeps: readonly SizeSweep[]): void {
  const getSizePath = ({ entry }: SizeSweep): Path => (entry.raw.n === undefined ? ["n"] : [...entry.path, "n"]);
  const withSeveralSizes = sweeps.filter(({ bySize }) => bySize.length > 1);
  const byOffset = Map.groupBy(withSeveralSizes, (sweep) => document.getOffset(getSizePath(sweep), "key"));
  for (const sharing of byOffset.values()) {
    if (sharing.some((sweep) => dependsOnSize(catalog, sweep))) continue;
    document.addError(
      getSizePath(sharing[0]),
      "n has several values, but no function has an argument n and no setting varies with it. Add the argument n to the generator, use n in a setting, or give n one value.",
      "key",
    );
  }
}

/** Call it after every cell has been added, so that each formula in n has been passed to `document.markNamesUsed`. */
export function validateScenarioSizesAreUsed(
  document: SpecDocument,
  catalog: Catalog,
  { scenarios }: ScenarioTable,
  groups: readonly Group[],
): void {
  if (document.isNameUsed("n") || new Set(scenarios.map(({ n }) => n)).size < 2) return;
  const readsSize = ({ model, method }: Group): boolean =>
    [catalog.getModel(model), catalog.getMethod(method)].some((one) => mayReadSize(catalog.getPlainFunction(one)));
  if (groups.some(readsSize) || hasStageThatReadsSize(catalog)) return;
  document.addError(
    ["scenarios"],
    'the column "n" has several values, but no function has an argument n and no setting varies with it. Add the argument n to the generator, or rename the column.',
  );
}
