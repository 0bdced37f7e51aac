import type { Estimator, TruthSource } from "../../model/estimator.js";
import type { ReplicationTable } from "../../model/replication-table.js";
import { InputError } from "../../util/errors.js";
import { selectEstimatorOutputs } from "./index-rows.js";
import { parseRole } from "./output-names.js";
import { formatNames, type OutputColumn } from "./output-validity.js";

/** The standard error of a simulated truth. Truths with one `key` are the same simulation, so they have the same error. */
export interface TruthStandardError {
  key: string;
  se: number;
}

type TruthOutputs = ReadonlyMap<string, Float64Array>;

/** The output named `role`, or else the only one whose name has that role, such as R's `se.x` or `std.error`. */
function findOutput(outputs: TruthOutputs, role: "truth" | "se"): Float64Array | undefined {
  const names = [...outputs.keys()].filter((name) => parseRole(name)?.role === role);
  return outputs.get(names.length === 1 ? names[0] : role);
}

/** Without an index or an estimand, a single number is the truth whatever its name, as from R's `quantile(y, 0.5)`. */
function findTruths(outputs: TruthOutputs, { estimand, indexRow }: Estimator): Float64Array | undefined {
  if (estimand !== undefined) return outputs.get(estimand) ?? outputs.get("truth");
  if (indexRow) return outputs.get("truth");
  return outputs.size === 1 ? outputs.values().next().value : findOutput(outputs, "truth");
}

/** The truth that a truth function or a generator gave for one estimator. */
export class SuppliedTruth {
  readonly isPerReplication: boolean;
  /** False if there is no number for this estimator, as when the truth is a test set. */
  readonly isNumeric: boolean;
  readonly column: OutputColumn;
  private readonly outputs: TruthOutputs;
  private readonly missing?: Float64Array;
  private readonly standardErrors?: Float64Array;
  private readonly source: TruthSource;

  /** `length` is the number of the estimator's replications. */
  constructor(
    private readonly estimator: Estimator,
    private readonly table: ReplicationTable,
    length: number,
  ) {
    this.source = estimator.truthSource as TruthSource;
    const { series, isPerReplication } = this.source;
    const { outputs, missing } = selectEstimatorOutputs(table.getOutputs(series), estimator);
    const truths = findTruths(outputs, estimator);
    this.isPerReplication = isPerReplication;
    this.isNumeric = truths !== undefined;
    this.outputs = outputs;
    this.missing = missing;
    // A truth that is itself named `se`, such as a sensitivity, has no standard error.
    const standardErrors = findOutput(outputs, "se");
    this.standardErrors = standardErrors === truths ? undefined : standardErrors;

    const completed = table.getValues(series);
    const values = new Float64Array(length).fill(Number.NaN);
    for (let i = 0; truths && i < length; i++) {
      const index = isPerReplication ? i : 0;
      if (completed[index] === 1 && this.hasValidStandardError()) values[i] = truths[index];
    }
    this.column = { path: "truth", role: "truth", values, describeMissingValue: (i) => this.describeMissingValue(i) };
  }

  /** Throws if the code ran and gave no number that `measure` could read. */
  requireNumber(measure: string): void {
    const hasRun = this.table.getValues(this.source.series).includes(1);
    if (this.isNumeric || !hasRun || this.missing) return;
    const names = [...this.outputs.keys()];
    if (names.length === 0)
      throw new InputError(
        `${measure} needs a truth that is a number, named numbers or a table, but ${this.describeSource()} gives none for ${this.estimator.functionName}. ${this.describeExpectedTruth()}, or list under measures only outputs, such as those of score.`,
      );
    const remedy = this.estimator.indexRow
      ? "Name that value truth."
      : `For several estimands, give the entry index: { term: [${formatNames(names)}] }.`;
    throw new InputError(
      `${measure} needs one truth for ${this.estimator.functionName}, but ${this.describeSource()} gives ${formatNames(names)}. ${remedy}`,
    );
  }

  /**
   * The standard error of `truth`, which is the value in every replication. Undefined if there is none. A truth that
   * varies has none, since its error is then a part of the spread of the replications.
   */
  getStandardError(truth: number): TruthStandardError | undefined {
    const se = this.standardErrors?.find(Number.isFinite) ?? 0;
    return se > 0 ? { key: `${truth} ${se}`, se } : undefined;
  }

  describeSource(): string {
    return this.isPerReplication ? "the generator" : "the truth function";
  }

  private describeExpectedTruth(): string {
    const { indexRow } = this.estimator;
    return indexRow
      ? `An unnamed vector is not matched to an index. Return a table with the column truth and a row for ${indexRow.description}`
      : "Return one number as the truth";
  }

  private hasValidStandardError(): boolean {
    const se = this.isPerReplication ? 0 : (this.standardErrors?.[0] ?? 0);
    return se >= 0 && se < Infinity;
  }

  /** Undefined if the truth of replication i + 1 has not been computed yet. */
  private describeMissingValue(i: number): string | undefined {
    const { series } = this.source;
    const index = this.isPerReplication ? i : 0;
    const failure = this.table.getFailures(series).get(index + 1);
    if (failure) return `the truth failed: ${failure.cause}`;
    if (this.table.getValues(series)[index] !== 1) return undefined;
    if (this.missing?.[index] === 1) return `the truth has no row for ${this.estimator.indexRow?.description}`;
    return this.hasValidStandardError() ? "truth is NaN" : "the se of the truth is negative or not finite";
  }
}
