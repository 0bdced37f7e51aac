import type { UserCode } from "../user-code/user-code.js";
import type { Cell, Group, StoppingRule, StudyInput } from "./cell.js";
import type { AnalysisMetric, EvaluationContext, EvaluationSettings, Metric } from "./metric.js";

export interface Limits {
  readonly above: number;
  readonly below: number;
}

/** One value, slope or contrast that a claim bounds. */
export interface ClaimPart {
  readonly metric: AnalysisMetric;
  readonly limits: Limits;
  /** The significance level of the part's interval, after the Bonferroni correction. */
  readonly alpha: number;
}

export interface PlannedClaim {
  readonly says: string;
  readonly measure: string;
  readonly conjecture: boolean;
  /** The bounds as the spec writes them. */
  readonly formulas: { above?: number | string; below?: number | string };
  readonly parts: readonly ClaimPart[];
}

/** Cells that stop at the same checkpoint, because their replications are compared. */
export interface StoppingGroup {
  readonly rule: StoppingRule;
  readonly cells: readonly Cell[];
  readonly metrics: readonly Metric[];
  readonly claimParts: readonly ClaimPart[];
}

/** What a study computes and reports. It is immutable. */
export interface Plan extends EvaluationSettings {
  readonly name: string;
  readonly input: StudyInput & UserCode;
  readonly groups: readonly Group[];
  /** The setting columns, in the order of the result files. */
  readonly columns: readonly string[];
  /** The rows of summary.csv, in order. */
  readonly metrics: readonly Metric[];
  /** The lines of analysis.csv that follow the claims, in order. */
  readonly analyses: readonly AnalysisMetric[];
  readonly claims: readonly PlannedClaim[];
  /** A cell with a fixed number of replications is in no stopping group. */
  readonly stoppingGroups: readonly StoppingGroup[];
  /** The views of the first replication's fit that figures show, by cell id. */
  readonly fitPlotViews: ReadonlyMap<string, readonly string[]>;
  /** The cells whose time a figure shows. */
  readonly timedCellIds: ReadonlySet<string>;
}

/** The context of a function that evaluates a whole plan. A metric sees only its own inputs. */
export interface PlanContext extends EvaluationContext {
  readonly plan: Plan;
}
