import type { DataGenerator } from "../data/generator.js";
import type { Method } from "../methods/method.js";
import { isRate } from "../metrics/estimators/performance-measures.js";
import type { StoppingRule } from "../model/cell.js";
import type { Settings } from "../model/settings.js";
import type { Path, SpecDocument } from "../spec/document.js";
import { type Replications, replicationsSchema } from "../spec/schema/config.js";
import { introspectSetting } from "../spec/schema/introspect.js";
import { isRecord } from "../util/is-record.js";
import { formatSuggestion } from "../util/suggest.js";
import { readAllowFailures } from "./allow-failures.js";
import type { Catalog } from "./catalog.js";
import { flattenEntries, listFunctionUses, listRoles, METHOD_ROLES } from "./function-entries.js";
import { namesStage } from "./stages/references.js";
import { Expander } from "./sweeps/expander.js";

/** One method of an item under `methods`. */
export interface Entry {
  method: Method;
  raw: Settings;
  path: Path;
  measures: string[];
  /** Under a stopping rule, the rule's `most`. */
  replications: number;
  stopping?: StoppingRule;
  /** Overrides the study's `allow_failures`. */
  allowFailures?: number;
}

const FUNCTION_KEYS = { model: "generate", method: "estimate, predict or posterior" };

/** The built-in's or plugin's definition that a map names under `key`. */
export function findDefinition<Item extends Method | DataGenerator>(
  document: SpecDocument,
  items: readonly Item[],
  raw: unknown,
  path: Path,
  key: keyof typeof FUNCTION_KEYS,
): Item | undefined {
  const names = items.map(({ name }) => name);
  const functionHint = `A function of your own goes under ${FUNCTION_KEYS[key]}.`;
  if (!isRecord(raw) || raw[key] === undefined) {
    document.addError(path, `expected a map with a "${key}", one of ${names.join(", ")}. ${functionHint}`);
    return undefined;
  }
  const suppliedName = String(raw[key]);
  const item = items.find(({ name }) => name === raw[key]);
  if (!item)
    document.addError(
      [...path, key],
      `unknown ${key} "${suppliedName}". ${suppliedName.includes("#") ? functionHint : formatSuggestion(suppliedName, names)}`,
    );
  return item;
}

/** Beside a `score` function, a truth from code may be anything, such as a test set. */
function hasNumericTruth(spec: Settings, entry: Settings): boolean {
  if (spec.truth !== undefined && !namesStage("truth", spec.truth)) return true;
  const dataTruths = flattenEntries(entry.data ?? spec.data, []).map(({ raw }) => raw.truth);
  return namesStage("truth", [spec.truth, ...dataTruths]) && !namesStage("score", [spec.score, entry.score]);
}

/** `parent` is the entry, or the spec if the entry lists none. The names of a fit's outputs are not known yet, so any name is accepted. */
function listMeasures(
  document: SpecDocument,
  method: Method,
  { parent, path, hasTruth }: { parent: Settings; path: Path; hasTruth: boolean },
  spec: Settings,
): string[] {
  const all = Object.keys(method.measures);
  const standard = all.filter((name) => !method.measures[name].onRequest);
  const estimatorDefaults = hasTruth ? ["bias", "empirical_se", "rmse"] : ["estimate"];
  const defaults = standard.length === 0 && method.outputs ? estimatorDefaults : standard;
  const requested = [parent.measures ?? "defaults"].flat();
  if (requested.length === 0) document.addError([...path, "measures"], "measures is empty");
  const isDerived = (name: string): boolean => !!method.outputs && isRecord(spec.derived) && name in spec.derived;
  if (requested.length > 0 && requested.map(String).every(isDerived))
    document.addError([...path, "measures"], `list the measures that ${requested[0]} is derived from`);
  const selected = requested.flatMap((name, i) => {
    if (name === "defaults") return defaults;
    // A derived measure gets its rows wherever its inputs are measured.
    if (isDerived(String(name))) return [];
    if (typeof name === "string" && name !== "" && (method.outputs || all.includes(name) || isRate(name)))
      return [name];
    document.addError(
      [...path, "measures", i],
      `${method.name} has no measure "${name}". ${formatSuggestion(String(name), all)}`,
    );
    return [];
  });
  if (!method.outputs && selected.length > 0 && !selected.some((name) => all.includes(name))) {
    document.addError(
      [...path, "measures"],
      `${selected[0]} is that of ${method.name}'s other measures, so list one of them too`,
    );
    return [];
  }
  // A measure that warns about the others is always included.
  return [...new Set([...selected, ...standard.filter((name) => method.measures[name].warning)])];
}

function listMethods(document: SpecDocument, catalog: Catalog, raw: Settings, path: Path): Method[] {
  const roles = listRoles(raw, METHOD_ROLES);
  if (roles.length > 0) return listFunctionUses(document, raw, path, roles).map(({ name }) => catalog.getMethod(name));
  const listed = isRecord(raw) && Array.isArray(raw.method) && raw.method.length > 0 ? raw.method : undefined;
  const choices = listed?.map((method) => ({ method })) ?? [raw];
  return choices.flatMap(
    (choice) => findDefinition(document, catalog.listDefinitions().methods, choice, path, "method") ?? [],
  );
}

export function readEntries(
  document: SpecDocument,
  catalog: Catalog,
  spec: Settings,
  replications: { spec?: Replications; forced?: number },
): Entry[] {
  const listed = [spec.methods ?? []].flat();
  if (listed.length === 0)
    document.addError(
      ["methods"],
      `"methods" is missing: list one or more of ${[...catalog.methods.keys()].join(", ")}`,
    );
  const expander = new Expander(document, catalog.functions, { params: {} }, false);
  return listed.flatMap((item, index): Entry[] => {
    const path = Array.isArray(spec.methods) ? ["methods", index] : ["methods"];
    const raw = (typeof item === "string" ? { method: item } : item) as Settings;
    return listMethods(document, catalog, raw, path).map((method) => {
      for (const key of ["data", "replications"]) {
        const forced = key === "replications" && replications.forced !== undefined;
        if (raw[key] === undefined && spec[key] === undefined && !forced) document.addError([], `"${key}" is missing`);
      }
      const location = { path: [...path, "replications"], name: "replications" };
      const entryCount =
        raw.replications === undefined
          ? undefined
          : expander.expandValue(introspectSetting(replicationsSchema), raw.replications, location)[0]?.value;
      const requestedCount = replications.forced ?? (entryCount as Replications | undefined) ?? replications.spec ?? 1;
      const [parent, parentPath] = raw.measures === undefined ? [spec, []] : [raw, path];
      const measures = listMeasures(
        document,
        method,
        { parent, path: parentPath, hasTruth: hasNumericTruth(spec, raw) },
        spec,
      );
      const allowFailures = readAllowFailures(expander, { method, raw, path }, catalog.getPlainFunction(method));
      const entry = { method, raw, path, measures, allowFailures };
      if (typeof requestedCount === "number") return { ...entry, replications: requestedCount };
      const stopping = { ...requestedCount, path: entryCount ? location.path : ["replications"] };
      return { ...entry, replications: requestedCount.most, stopping };
    });
  });
}
