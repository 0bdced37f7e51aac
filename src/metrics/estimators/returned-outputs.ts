import { type Estimator, isOutputRole, type OutputRole, type OutputUses } from "../../model/estimator.js";
import type { EvaluationContext, EvaluationSettings } from "../../model/metric.js";
import { InputError } from "../../util/errors.js";
import { readSeries } from "../evaluate.js";
import { createOutputUses } from "../graph.js";
import { chooseIntervalKind } from "./fits.js";
import { selectEstimatorOutputs } from "./index-rows.js";
import { classifyOutputNames, type OutputNames, type RoleCandidate } from "./output-names.js";
import { listCountedRoles, listRequiredRoles, scoresInterval } from "./output-requirements.js";
import { getOutputBounds } from "./output-schema.js";
import { findInvalidFits, formatNames, type OutputColumn } from "./output-validity.js";
import type { ScoredMeasureName } from "./performance-measures.js";
import { SuppliedTruth, type TruthStandardError } from "./supplied-truth.js";

type StoredOutputs = ReadonlyMap<string, Float64Array>;

/** The stored outputs that a role is read from. */
export interface ResolvedRole {
  /** Several if they never disagree, as when only a fit's failure branch returns the standard name. */
  sources: readonly RoleCandidate[];
  /** The other candidates, which have other values. */
  overridden: readonly RoleCandidate[];
  values: Float64Array;
}

function isNumber(value: number): boolean {
  return !Number.isNaN(value);
}

/** In each replication, the value that is not NaN. Undefined if two of the arrays have different ones. */
function coalesce([first, ...others]: Float64Array[]): Float64Array | undefined {
  if (others.length === 0) return first;
  const merged = first.slice();
  for (const values of others) {
    for (let i = 0; i < values.length; i++) {
      if (Number.isNaN(merged[i])) merged[i] = values[i];
      else if (isNumber(values[i]) && values[i] !== merged[i]) return undefined;
    }
  }
  return merged;
}

/** What a cell's fits returned for one estimand, under the standard names. Unclear outputs throw an InputError. */
export class ReturnedOutputs {
  /** The roles that some fit returned, even as NA. A generated truth counts as one. */
  readonly roles: ReadonlySet<OutputRole>;
  private readonly suppliedTruth?: SuppliedTruth;
  private readonly missingRow?: { flags: Float64Array; cause: string };
  private readonly resolved = new Map<OutputRole, ResolvedRole | undefined>();

  /** `completed` is NaN for a replication whose fit has failed or has not been run. */
  constructor(
    private readonly estimator: Omit<Estimator, "cell" | "series">,
    readonly uses: OutputUses,
    readonly names: OutputNames,
    readonly stored: StoredOutputs,
    private readonly completed: Float64Array,
    { missingRows, truth }: { missingRows?: Float64Array; truth?: SuppliedTruth } = {},
  ) {
    const roles = new Set(names.candidates.keys());
    // A generated truth that is no number, such as a test set, leaves the fit or its score free to return one.
    const isSuperseded = truth?.isPerReplication && !truth.isNumeric && roles.has("truth");
    this.suppliedTruth = isSuperseded ? undefined : truth;
    if (estimator.schema.hasTruthFormula || this.suppliedTruth) roles.delete("truth");
    if (truth?.isPerReplication && truth.isNumeric) roles.add("truth");
    this.roles = roles;
    this.missingRow = missingRows && {
      flags: missingRows,
      cause: `returned no row for ${estimator.indexRow?.description}`,
    };
    this.rejectSecondTruth();
    this.rejectMeasureNames();
  }

  /** Undefined if no fit returned the role, or if it is unclear which output has it. */
  tryResolve(role: OutputRole): ResolvedRole | undefined {
    return this.resolved.getOrInsertComputed(role, () => (this.roles.has(role) ? this.resolve(role) : undefined));
  }

  /** The roles that `failure_rate` and `successes: common` count. */
  listCountedRoles(): OutputRole[] {
    return listCountedRoles(this.uses, this.roles, this.estimator.schema.hasTruthFormula);
  }

  /** Says which output was read, for each of `roles` that had several candidates with different values. */
  describeChoices(roles: readonly OutputRole[]): string[] {
    return roles.flatMap((role) => {
      const { sources = [], overridden = [] } = this.tryResolve(role) ?? {};
      if (overridden.length === 0) return [];
      return [`it reads ${sources[0].name}, not ${formatNames(overridden.map(({ name }) => name))}`];
    });
  }

  getRoleColumn(role: OutputRole): OutputColumn {
    const { estimand, schema } = this.estimator;
    if (role === "truth" && this.suppliedTruth) return this.suppliedTruth.column;
    if (!this.roles.has(role)) return { path: estimand === undefined ? role : `${estimand}.${role}`, role };
    const { sources, values } = this.tryResolve(role) ?? this.rejectUnclearRole(role);
    const [{ path, name }] = sources;
    const bounds = schema.declarations.get(role)?.bounds ?? schema.declarations.get(name)?.bounds;
    return { path, values, role, bounds };
  }

  /** An output that the spec lists as a measure, or names in a formula. */
  getListedColumn(name: string): OutputColumn {
    const { estimand, schema } = this.estimator;
    if (name === "truth" && this.suppliedTruth) {
      this.suppliedTruth.requireNumber("the measure truth");
      return this.suppliedTruth.column;
    }
    if (isOutputRole(name) && this.roles.has(name)) return { ...this.getRoleColumn(name), role: undefined };
    const path = this.names.paths.get(name) ?? (this.stored.has(name) || !estimand ? name : `${estimand}.${name}`);
    return { path, values: this.stored.get(path), bounds: getOutputBounds(name, schema.declarations) };
  }

  /** The outputs that a performance measure reads. */
  getMeasureColumns(measure: ScoredMeasureName): OutputColumn[] {
    if (scoresInterval(measure, this.roles)) {
      this.rejectUnrecognisedLimits(measure);
      this.rejectLimitsOfOneLevel(measure);
    }
    if (measure === "size_adjusted_power") this.requireTest(measure);
    const required = listRequiredRoles(measure, this.roles, this.estimator.schema.hasTruthFormula);
    const columns = required.map((role) => this.getRoleColumn(role));
    if (required.includes("truth")) this.requireTruth(measure, columns);
    return columns;
  }

  /** The cause of failure of each fit with an invalid value in `columns`, by index, among those `completed`. */
  findInvalidFits(columns: readonly OutputColumn[], completed: Float64Array): Map<number, string> {
    return findInvalidFits(columns, completed, this.stored, this.missingRow);
  }

  isSuppliedTruth(column: OutputColumn): boolean {
    return column === this.suppliedTruth?.column;
  }

  /** The standard error that the user's code gave with a truth that is constant in the first `count` replications. */
  findTruthError(count: number): TruthStandardError | undefined {
    if (!this.suppliedTruth) return undefined;
    const [minimum = Number.NaN, maximum] = this.findTruthRange(count) ?? [];
    return minimum === maximum ? this.suppliedTruth.getStandardError(minimum) : undefined;
  }

  /** The least and the greatest truth of the first `count` fits. Undefined if they have none, or if it is a formula. */
  findTruthRange(count: number): [minimum: number, maximum: number] | undefined {
    const truths = this.suppliedTruth?.column.values ?? this.tryResolve("truth")?.values;
    if (!truths) return undefined;
    let [minimum, maximum] = [Infinity, -Infinity];
    for (let i = 0; i < count; i++) {
      if (!Number.isFinite(truths[i]) || !isNumber(this.completed[i])) continue;
      minimum = Math.min(minimum, truths[i]);
      maximum = Math.max(maximum, truths[i]);
    }
    return minimum <= maximum ? [minimum, maximum] : undefined;
  }

  /** Throws if `columns` have a value to score and no truth was returned. Fits that gave only NA just fail. */
  requireTruth(measure: string, columns: readonly OutputColumn[]): void {
    this.suppliedTruth?.requireNumber(measure);
    if (this.suppliedTruth || this.roles.has("truth") || !columns.some(({ values }) => values?.some(isNumber))) return;
    throw new InputError(
      `${measure} needs the top-level key "truth", or an output named truth, but ${this.estimator.functionName} returns only ${formatNames([...this.stored.keys()].sort())}. The fits are stored, and adding the key refits nothing.`,
    );
  }

  private getValues({ path }: RoleCandidate): Float64Array {
    return this.stored.get(path) as Float64Array;
  }

  /** A declared role takes precedence over the standard name, and that over an alias with other values. */
  private resolve(role: OutputRole): ResolvedRole | undefined {
    if (role === "truth" && this.suppliedTruth)
      return { sources: [], overridden: [], values: this.suppliedTruth.column.values as Float64Array };
    const candidates = this.names.candidates.get(role) ?? [];
    const declared = candidates.filter(({ match }) => match === "declared");
    const exact = candidates.filter(({ match }) => match === "exact");
    const undeclared = candidates.filter(({ match }) => match !== "declared");
    if (declared.length > 0) return this.merge(declared, undeclared);
    // An output such as p.hat is seldom a p-value.
    if (role === "p" && candidates.every(({ match }) => match === "suffixed")) return undefined;
    if (exact.length === 0) return this.merge(candidates, []);
    const aliases = candidates.filter(({ match }) => match !== "exact");
    const distinct = aliases.filter((alias) => this.isDistinctFrom(exact[0], alias));
    const equivalent = aliases.filter((alias) => !distinct.includes(alias));
    return this.merge([...exact, ...equivalent], distinct);
  }

  /** Whether `alias` is another output than `exact`, and not the name that the same output has in some replications. */
  private isDistinctFrom(exact: RoleCandidate, alias: RoleCandidate): boolean {
    const [exactValues, aliasValues] = [this.getValues(exact), this.getValues(alias)];
    const overlaps = exactValues.some((value, i) => isNumber(value) && isNumber(aliasValues[i]));
    if (overlaps) return exactValues.some((value, i) => !Object.is(value, aliasValues[i]));
    // If every fit returned se.robust, the fits that returned se as NA returned both.
    const isAlwaysReturned = this.completed.every((value, i) => Number.isNaN(value) || isNumber(aliasValues[i]));
    return alias.match === "suffixed" && isAlwaysReturned;
  }

  private merge(sources: readonly RoleCandidate[], overridden: readonly RoleCandidate[]): ResolvedRole | undefined {
    const values = coalesce(sources.map((source) => this.getValues(source)));
    return values && { sources, overridden, values };
  }

  private rejectUnclearRole(role: OutputRole): never {
    const names = (this.names.candidates.get(role) ?? []).map(({ name }) => name);
    const problem =
      names.length > 1
        ? `returns ${formatNames(names)}, which could each be its ${role}. Name the one to score`
        : `returns ${names[0]}, which may or may not be its ${role}. If it is, say so`;
    const otherwise = names.length > 1 ? "" : " If not, give it role: none.";
    throw this.createError(`${problem} in the spec, as in ${formatRoles([[names[0], role]])}.${otherwise}`);
  }

  /** Confidence limits give a test at one level only, so they cannot be recalibrated. */
  private requireTest(measure: string): void {
    if (this.stored.size === 0 || this.roles.has("p") || this.roles.has("se")) return;
    throw new InputError(
      `${measure} needs an output named p, or estimate and se, but ${this.estimator.functionName} returns only ${formatNames([...this.stored.keys()].sort())}`,
    );
  }

  private rejectUnrecognisedLimits(measure: string): void {
    const { possibleLimits } = this.names;
    if (possibleLimits.length === 0 || chooseIntervalKind(this.roles) === "returned") return;
    const upper = possibleLimits.find((name) => /up|hi|^u|97|2$/i.test(name));
    const lower = possibleLimits.find((name) => name !== upper);
    const example = formatRoles([
      [lower ?? "NAME", "lower"],
      [upper ?? "NAME", "upper"],
    ]);
    throw this.createError(
      `returns ${formatNames(possibleLimits)}, but no lower and upper, so it is unclear which interval ${measure} should score. Return the limits as lower and upper, or name them in the spec, as in ${example}. To score estimate ± se instead, give each of those outputs role: none.`,
    );
  }

  private rejectLimitsOfOneLevel(measure: string): void {
    if (!this.estimator.hasSeveralLevels || chooseIntervalKind(this.roles) !== "returned") return;
    const limits = (["lower", "upper"] as const).flatMap((role) => this.names.candidates.get(role) ?? []);
    const example = formatRoles(limits.map(({ name }) => [name, "none"]));
    throw this.createError(
      `returns confidence limits but is not given the level, so ${measure} cannot be scored at the several levels under confidence. Give the function an argument named confidence, or list one level. To score estimate ± se instead, add ${example}.`,
    );
  }

  private rejectSecondTruth(): void {
    const truth = this.names.candidates.get("truth")?.find(({ match }) => match !== "suffixed");
    if (!truth || !(this.estimator.schema.hasTruthFormula || this.suppliedTruth)) return;
    throw this.createError(
      `returns ${truth.path}, and the spec has the key truth too. Remove the key to use each fit's own truth, or keep it and add ${formatRoles([[truth.name, "none"]])}.`,
    );
  }

  private rejectMeasureNames(): void {
    const { schema } = this.estimator;
    const isReturned = (name: string): boolean =>
      this.names.paths.has(name) && schema.declarations.get(name)?.role === undefined;
    const name = [...this.uses.performance, ...this.uses.rate].find(isReturned);
    if (name === undefined) return;
    throw this.createError(
      `returns an output named ${name}, which is also the name of a performance measure in this study. Rename the output to list it, or add ${formatRoles([[name, "none"]])} to use the performance measure.`,
    );
  }

  private createError(problem: string): InputError {
    return new InputError(
      `${this.estimator.functionName} ${problem} The fits are stored, and a change under outputs refits nothing.`,
    );
  }
}

/** The spec's key that declares these roles, as YAML. */
function formatRoles(roles: [name: string, role: string][]): string {
  const entries = roles.map(
    ([name, role]) => `${/^[\w.]+$/.test(name) ? name : JSON.stringify(name)}: { role: ${role} }`,
  );
  return `outputs: { ${entries.join(", ")} }`;
}

export function getOutputUses({ outputUses }: EvaluationSettings, estimator: Estimator): OutputUses {
  return outputUses.get(estimator) ?? createOutputUses();
}

/** Most cells return the same names, and share the result. */
function classifyStoredNames(
  stored: StoredOutputs,
  schema: Estimator["schema"],
  context: EvaluationContext,
): ReturnType<typeof classifyOutputNames> {
  const classifications = context.memoize(schema, () => new Map<string, ReturnType<typeof classifyOutputNames>>());
  return context.memoize(stored, () =>
    classifications.getOrInsertComputed(JSON.stringify([...stored.keys()]), () =>
      classifyOutputNames(stored.keys(), schema),
    ),
  );
}

export function getReturnedOutputs(estimator: Estimator, context: EvaluationContext): ReturnedOutputs {
  return context.memoize(estimator, () => {
    const { series, estimand, schema } = estimator;
    const { outputs: stored, missing } = selectEstimatorOutputs(context.table.getOutputs(series), estimator);
    const names = classifyStoredNames(stored, schema, context).get(estimand) as OutputNames;
    const { values: completed } = readSeries(context, estimator);
    const truth = estimator.truthSource && new SuppliedTruth(estimator, context.table, series.replications);
    const uses = getOutputUses(context.plan, estimator);
    return new ReturnedOutputs(estimator, uses, names, stored, completed, { missingRows: missing, truth });
  });
}
