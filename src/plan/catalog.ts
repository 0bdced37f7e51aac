import type { DataGenerator, DataSource } from "../data/generator.js";
import type { FunctionFamily, RegressionData } from "../data/model.js";
import { FUNCTIONS, MODELS } from "../data/registry.js";
import type { Method } from "../methods/method.js";
import { METHODS } from "../methods/registry.js";
import type { Origin } from "../model/cell.js";
import type { Settings } from "../model/settings.js";
import { deserializeSettings } from "../spec/deserialize-settings.js";
import { getShape } from "../spec/schema/introspect.js";
import type { Callee } from "../user-code/call-batch.js";
import { createGenerator, getGeneratorCallId } from "../user-code/components/generator.js";
import { createEstimator, createPredictor } from "../user-code/components/methods.js";
import { wrapDefinitions } from "../user-code/components/plugin.js";
import { createPosterior } from "../user-code/components/posterior.js";
import { createResponseSource } from "../user-code/components/response.js";
import type { DependencyRole } from "../user-code/dependencies/dependency.js";
import type { Bundle } from "../user-code/javascript/bundle.js";
import { importBundle } from "../user-code/javascript/loader.js";
import { findLibraryRevisions } from "../user-code/revisions.js";
import type { FunctionRole } from "../user-code/roles.js";
import { Runtime } from "../user-code/runtime.js";
import { Pipeline } from "../user-code/stages/pipeline.js";
import { findStageFunction, listStageFunctions, type StageSettings } from "../user-code/stages/stage-call.js";
import { createEmptyUserCode, type UserFunction } from "../user-code/user-code.js";
import { computeFingerprint } from "../util/canonical.js";
import { InputError } from "../util/errors.js";
import { isRecord } from "../util/is-record.js";

type Definition = Method | DataGenerator | FunctionFamily;

/** The other roles are stages, which the settings of these refer to. */
const DEFINITION_FACTORIES: Partial<Record<FunctionRole, (callee: UserFunction, runtime: Runtime) => Definition>> = {
  generate: createGenerator,
  estimate: createEstimator,
  predict: createPredictor,
  posterior: createPosterior,
};

function indexByName<Item extends Definition>(items: readonly Item[]): Map<string, Item> {
  return new Map(items.map((item) => [item.name, item]));
}

function createOrigin({ language, file, exported, confidence, legacyHash, revisions }: UserFunction): Origin {
  return { file, hash: computeFingerprint([language, exported, confidence]), legacyHash, revisions };
}

/** The data, the method and some of the cells of a group or of a job. */
export interface CellScope {
  model: string;
  data: Settings;
  method: string;
  cells: readonly { settings: Settings; series: readonly { settings: Settings }[] }[];
}

/** The methods, data generators and true functions that a spec can name. */
export class Catalog {
  readonly methods: Map<string, Method> = indexByName(METHODS);
  readonly models: Map<string, DataGenerator> = indexByName<DataGenerator>(MODELS);
  readonly functions: Map<string, FunctionFamily> = indexByName(FUNCTIONS);
  private readonly origins = new Map<Definition, Origin>();
  private readonly plainFunctions = new Map<Definition, UserFunction>();

  constructor(readonly runtime: Runtime = new Runtime(createEmptyUserCode("."), 1)) {}

  /** Creates a catalog with all the user's code in `runtime`. */
  static async fromRuntime(runtime: Runtime, catalogModule?: string): Promise<Catalog> {
    const catalog = await new Catalog(runtime).applyModule(catalogModule);
    for (const bundle of runtime.code.bundles) await catalog.addPlugin(bundle);
    for (const userFunction of runtime.code.functions) catalog.addFunction(userFunction);
    return catalog;
  }

  /** See `StudyInput.catalogModule`. */
  async applyModule(url: string | undefined): Promise<this> {
    if (url) (await import(url)).default(this);
    return this;
  }

  async addPlugin(bundle: Bundle): Promise<void> {
    const { runtime } = this;
    const { file, hash, legacyHash = hash, code } = bundle;
    const origin = { file, hash, legacyHash, revisions: findLibraryRevisions(code) };
    const [events, startTime] = [runtime.getPluginEvents(file), Date.now()];
    const module = await importBundle(bundle, runtime.seed, events);
    runtime.recordPluginUsage(file, startTime);
    for (const definition of wrapDefinitions(module, { events, seed: runtime.seed })) this.add(definition, origin);
  }

  addFunction(userFunction: UserFunction): void {
    const definition = DEFINITION_FACTORIES[userFunction.role]?.(userFunction, this.runtime);
    if (!definition) return;
    this.add(definition, createOrigin(userFunction));
    this.plainFunctions.set(definition, userFunction);
  }

  /** `name` must come from a plan, so that it is defined. */
  getMethod(name: string): Method {
    return this.methods.get(name) as Method;
  }

  getModel(name: string): DataGenerator {
    return this.models.get(name) as DataGenerator;
  }

  /** The built-ins and the plugins' definitions, which have schemas and are named under `method` or `model`. */
  listDefinitions(): { methods: Method[]; models: DataGenerator[] } {
    const hasSchema = (definition: Definition): boolean => !this.plainFunctions.has(definition);
    return {
      methods: [...this.methods.values()].filter(hasSchema),
      models: [...this.models.values()].filter(hasSchema),
    };
  }

  /** Returns undefined for a built-in. */
  getOrigin(definition: Definition): Origin | undefined {
    return this.origins.get(definition);
  }

  /** The plain function behind a definition, which then has no schema for its settings. */
  getPlainFunction(definition: Definition): UserFunction | undefined {
    return this.plainFunctions.get(definition);
  }

  /** The plain functions that generate the data and fit the method, if they are plain functions. */
  getPlainFunctions({
    model,
    method,
  }: {
    model: string;
    method: string;
  }): Partial<Record<"generator" | "method", UserFunction>> {
    return {
      generator: this.getPlainFunction(this.getModel(model)),
      method: this.getPlainFunction(this.getMethod(method)),
    };
  }

  /** The function whose script a dependency was recorded for. Returns undefined if the study no longer has it. */
  findFunctionInRole(scope: Pick<CellScope, "model" | "method">, role: DependencyRole): UserFunction | undefined {
    if (role === "generator" || role === "method") return this.getPlainFunctions(scope)[role];
    return findStageFunction(this.runtime.code, role);
  }

  /** The plain functions of every stage that some cells run. */
  listFunctions(scope: CellScope): UserFunction[] {
    const settings = scope.cells.flatMap((cell) => [cell, ...cell.series].map((one) => one.settings));
    const stageFunctions = listStageFunctions(this.runtime.code, [scope.data, ...settings]);
    return [...Object.values(this.getPlainFunctions(scope)).filter(Boolean), ...stageFunctions];
  }

  /** The plain functions that run in every replication. The cells of a group have the same stages. */
  listCallees(scope: CellScope): Callee[] {
    const { generator, method } = this.getPlainFunctions(scope);
    const pipeline = new Pipeline(this.runtime.code, { generator, settings: scope.data });
    return pipeline.listCallees(method, scope.cells[0]?.settings ?? {});
  }

  /** The user's code behind a method, its data, and the true functions and stages that their settings name. */
  listOrigins(method: Method, model: DataGenerator, settings: Settings[]): Origin[] {
    const definitions = [method, model, ...this.listFunctionFamilies(settings)];
    return [
      ...definitions.flatMap((definition) => this.origins.get(definition) ?? []),
      ...listStageFunctions(this.runtime.code, settings).map(createOrigin),
    ];
  }

  /** Throws if the settings of the data are inconsistent. */
  openDataSource(model: DataGenerator, data: StageSettings): DataSource {
    const { $response, ...settings } = data;
    const source = model.open(this.parseSettings(model, settings));
    if (!$response) return source;
    const getCallId = (n: number): string => getGeneratorCallId(model.name, data, n);
    return createResponseSource(source as DataSource<RegressionData>, this.runtime, $response, getCallId);
  }

  /** Parses a variant's JSON settings into the values that a definition receives. */
  parseSettings(definition: Definition, plain: unknown): Record<string, unknown> {
    return definition.settings.parse(deserializeSettings(plain, this.functions));
  }

  /** Parses the settings that one measure reads. */
  parseMeasureSettings(method: Method, measure: string, plain: Record<string, unknown>): Record<string, unknown> {
    const shape = getShape(method.measureSettings);
    const parsed = (method.measures[measure]?.by ?? []).map((key) => [
      key,
      shape[key].parse(deserializeSettings(plain[key], this.functions)),
    ]);
    return Object.fromEntries(parsed.filter(([, value]) => value !== undefined));
  }

  private add(definition: Definition, origin: Origin): void {
    const { kind, name } = definition;
    const known: Map<string, Definition> = { method: this.methods, model: this.models, function: this.functions }[kind];
    const earlier = known.get(name);
    // A plugin's function replaces a preset.
    if (earlier && (kind !== "function" || this.origins.has(earlier)))
      throw new InputError(`there is already a ${kind} named "${name}"`);
    known.set(name, definition);
    this.origins.set(definition, origin);
  }

  /** The families of true functions that settings name. */
  listFunctionFamilies(plain: unknown): FunctionFamily[] {
    if (Array.isArray(plain)) return plain.flatMap((item) => this.listFunctionFamilies(item));
    if (!isRecord(plain)) return [];
    const family = this.functions.get(plain.$function as string);
    return [...(family ? [family] : []), ...this.listFunctionFamilies(Object.values(plain))];
  }
}
