import { OUTPUT_ROLES, type OutputRole, type OutputUses } from "../../model/estimator.js";
import { chooseIntervalKind, INTERVAL_ROLES } from "./fits.js";
import type { ScoredMeasureName } from "./performance-measures.js";

// Which outputs each performance measure reads. It depends only on the spec and on the roles that were returned.

interface Requirement {
  roles?: readonly OutputRole[];
  interval?: boolean;
  /** An `optional` truth is read if the fits return one, since a spread is then that of estimate − truth. */
  truth?: "required" | "optional";
}

const ERROR: Requirement = { roles: ["estimate"], truth: "required" };
const SPREAD: Requirement = { roles: ["estimate"], truth: "optional" };

const REQUIREMENTS: Record<ScoredMeasureName, Requirement> = {
  bias: ERROR,
  relative_bias: ERROR,
  mse: ERROR,
  rmse: ERROR,
  empirical_se: SPREAD,
  model_se: { roles: ["se"] },
  model_se_error: { roles: ["estimate", "se"], truth: "optional" },
  coverage: { interval: true, truth: "required" },
  bias_eliminated_coverage: { ...SPREAD, interval: true },
  width: { interval: true },
  power: { interval: true },
  size_adjusted_power: { roles: ["p"] },
  ks_distance: { roles: ["estimate", "se"], truth: "required" },
  precision_gain: SPREAD,
};

export function scoresInterval(measure: ScoredMeasureName, returned: ReadonlySet<OutputRole>): boolean {
  return REQUIREMENTS[measure].interval === true && !(measure === "power" && returned.has("p"));
}

/** The roles that `measure` reads, whether or not they are among those `returned`. */
export function listRequiredRoles(
  measure: ScoredMeasureName,
  returned: ReadonlySet<OutputRole>,
  hasTruthFormula: boolean,
): OutputRole[] {
  if (measure === "power" && returned.has("p")) return ["p"];
  if (measure === "size_adjusted_power" && !returned.has("p"))
    return [...INTERVAL_ROLES[returned.has("df") ? "t" : "normal"]];
  const { roles = [], interval, truth } = REQUIREMENTS[measure];
  const required = new Set([...roles, ...(interval ? INTERVAL_ROLES[chooseIntervalKind(returned)] : [])]);
  if (!hasTruthFormula && (truth === "required" || (truth === "optional" && returned.has("truth"))))
    required.add("truth");
  return [...required];
}

/**
 * The roles that `failure_rate` and `successes: common` count, beside the listed outputs: those that the estimator's
 * performance measures read. If the study reads nothing else of the estimator, they are all that it returned.
 */
export function listCountedRoles(
  uses: OutputUses,
  returned: ReadonlySet<OutputRole>,
  hasTruthFormula: boolean,
): OutputRole[] {
  if (uses.performance.size > 0 || uses.output.size > 0) {
    const required = [...uses.performance].flatMap((name) =>
      listRequiredRoles(name as ScoredMeasureName, returned, hasTruthFormula),
    );
    return [...new Set(required)];
  }
  // A test or an interval needs no estimate. Otherwise a truth or an se implies one, so a misspelt name is a failure.
  const isTestOrInterval = returned.has("p") || chooseIntervalKind(returned) === "returned";
  const impliesEstimate = !isTestOrInterval && (hasTruthFormula || returned.has("truth") || returned.has("se"));
  return OUTPUT_ROLES.filter((role) => returned.has(role) || (role === "estimate" && impliesEstimate));
}
