import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import type { StudyInput } from "../model/cell.js";
import type { Settings } from "../model/settings.js";
import { SpecDocument } from "../spec/document.js";
import { LIMITS } from "../spec/limits.js";
import { SWEEP_KEYS } from "../spec/schema/config.js";
import { getShape } from "../spec/schema/introspect.js";
import { seedMathRandom } from "../user-code/javascript/call-context.js";
import { Runtime } from "../user-code/runtime.js";
import { snapshotPlugin } from "../user-code/snapshot/snapshot.js";
import { createEmptyUserCode, type UserCode } from "../user-code/user-code.js";
import { getErrorMessage, InputError } from "../util/errors.js";
import { isRecord } from "../util/is-record.js";
import { readText } from "../util/read-text.js";
import { Catalog } from "./catalog.js";
import { qualifyScenarioColumn } from "./column-names.js";
import { listParamNames } from "./conditions/conditions.js";
import { listLabelNames, validateScenarioColumns } from "./conditions/scenario-labels.js";
import { readScenarios } from "./conditions/scenarios.js";
import { getFunctionLevel, listConfidenceLevels } from "./confidence.js";
import { configSchema, type StudyConfig } from "./config.js";
import { createPlan } from "./create-plan.js";
import { addFunctions } from "./load-functions.js";
import { readSavedSources } from "./saved-spec.js";
import { namesStage } from "./stages/references.js";
import type { Study } from "./study.js";
import { Expander } from "./sweeps/expander.js";

/** Replaces each directory in `paths` by the specs in it. */
export function listSpecFiles(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const files = readdirSync(path).filter((file) => /\.ya?ml$/i.test(file));
    if (files.length === 0) throw new InputError(`${path}: the directory has no .yaml files`);
    return files.sort().map((file) => join(path, file));
  });
}

export function readSpec(file: string): Pick<StudyInput, "file" | "text" | "directory" | "scripts"> {
  return { file, text: readText(file, LIMITS.specBytes), ...readSavedSources(file) };
}

/** Validates a spec and expands it. Throws an InputError that lists every error. */
export async function loadStudy(input: StudyInput): Promise<Study> {
  const document = new SpecDocument(input.file, input.text);
  const { name } = parse(basename(input.file));
  if (name.startsWith(".") || name.toLowerCase() === "baselines")
    document.addError([], `"${name}" cannot name a study; rename the file`);
  if (!isRecord(document.value))
    document.throwError([], "a spec is a map with the keys replications, n, data and methods. plim init writes one.");
  const spec = document.value as Settings;
  const config = readConfig(document, spec);
  config.seed = input.seed ?? config.seed;
  config.time_limit = input.timeLimit ?? config.time_limit;
  // A truth from code belongs to the data's stages, and `config.truth` holds only formulas.
  if (namesStage("truth", spec.truth)) config.truth = undefined;
  const code = createInitialUserCode(input);
  const scenarios = readScenarios(document, spec.scenarios, code.directory, input.scenarioFile);
  const catalog = await new Catalog(new Runtime(code, config.seed)).applyModule(input.catalogModule);
  // The user's code runs here too, as it loads and as its settings are checked.
  using _seeding = seedMathRandom();
  await addPlugins(document, config.plugins, catalog, input);
  const confidence = getFunctionLevel(listConfidenceLevels(document, config));
  await addFunctions(document, spec, catalog, { ...input, confidence }, scenarios?.columnNames);
  const snapshot = { ...input, ...code, scenarioFile: scenarios?.source };
  const plan = createPlan(document, { name, input: snapshot, config, catalog }, scenarios);
  // Which columns the functions name is unknown if their files were not opened.
  if (scenarios && (!input.planOnly || input.functions)) validateScenarioColumns(document, scenarios, code.functions);
  document.throwIfErrors();
  const paramNames = [...(scenarios?.columnNames ?? []).map(qualifyScenarioColumn), ...listParamNames(spec)];
  const labelNames = scenarios ? listLabelNames(document, scenarios).map(qualifyScenarioColumn) : [];
  return { ...plan, spec, config, catalog, paramNames, labelNames };
}

/** The source snapshots that `input` already has. Loading adds the plugins and the functions. */
function createInitialUserCode({
  file,
  directory,
  modules = [],
  scripts = {},
  descriptions = {},
}: StudyInput): UserCode {
  const specDirectory = dirname(resolve(file));
  const realDirectory = directory ?? (existsSync(specDirectory) ? realpathSync(specDirectory) : specDirectory);
  return {
    ...createEmptyUserCode(realDirectory),
    modules: [...modules],
    scripts: { ...scripts },
    descriptions: { ...descriptions },
  };
}

async function addPlugins(document: SpecDocument, paths: string[], catalog: Catalog, input: StudyInput): Promise<void> {
  const { directory, bundles } = catalog.runtime.code;
  for (const [i, path] of paths.entries()) {
    try {
      bundles.push(input.bundles?.[i] ?? (await snapshotPlugin(resolve(directory, path))));
      await catalog.addPlugin(bundles[i]);
    } catch (error) {
      document.throwError(["plugins", i], `the plugin ${path} cannot be loaded: ${getErrorMessage(error)}`);
    }
  }
}

/** Parses each key separately, so that an error in one leaves the others usable. */
function readConfig(document: SpecDocument, spec: Settings): StudyConfig {
  const expander = new Expander(document, new Map(), { params: {} }, false);
  const location = { path: [], name: "" };
  const shape = getShape(configSchema);
  // Keys that start with a dot only hold anchors.
  expander.expandObject({}, spec, location, [
    ...Object.keys(shape),
    ...SWEEP_KEYS,
    ...Object.keys(spec).filter((key) => key.startsWith(".")),
  ]);
  const parts = Object.entries(shape).map(
    ([key, schema]) => expander.expandObject({ [key]: schema }, spec, location, Object.keys(spec))[0]?.value,
  );
  return configSchema.parse(Object.assign({}, ...parts));
}
