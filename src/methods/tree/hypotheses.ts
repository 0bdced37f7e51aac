import { getSupport } from "../../data/support.js";
import type { CovariateDistribution } from "../../data/types.js";
import type { BoxSize } from "../../tree/box-size.js";
import type { SplitRule } from "../../tree/partition.js";

/** The statuses of a hypothesis, in the order in which a note lists them. */
const STATUSES = ["Fails", "Undetermined", "Holds"] as const;
type Status = (typeof STATUSES)[number];
type Hypothesis = [name: string, status: Status];

const CONCLUSIONS: Record<Status, string> = {
  Fails: "does not apply",
  Undetermined: "is undetermined",
  Holds: "applies",
};

const EXPONENT_TOLERANCE = 1e-4;
const LOG_POWER_TOLERANCE = 0.05;
const MAX_LOG_RESIDUAL = 0.01;
const FRACTION_TOLERANCE = 1e-9;
const MAX_CHECKED_ATOMS = 200;

const OBLIQUE_NOTE =
  "The oblique rule is plim's own. The theorems apply if its boxes shrink and fill, which GO prove only for axis-parallel splits.";
const ATOMS_NOTE =
  "The covariates have atoms, which GO section 5 excludes. A box stops shrinking if ties leave it no split within q.";

export interface TreeConditions {
  k: BoxSize;
  /** E|Y|^p is finite for every p below this. */
  tailIndex: number;
  isNested: boolean;
  rule: SplitRule;
  covariates: CovariateDistribution;
}

/** The asymptotic form k(n) ≈ C · n^θ · (log n)^c. */
interface GrowthRate {
  θ: number;
  c: number;
}

/** Fits the growth rate of k through three very large n. Returns undefined unless it also fits at two more. */
function fitGrowthRate(k: BoxSize): GrowthRate | undefined {
  const baseLogN = 150;
  const baseLogK = Math.log(k(Math.exp(baseLogN)));
  // Relative to the base point, log k = θ log n + c log log n.
  const [first, second, ...validationPoints] = [330, 690, 230, 500].map((logN) => ({
    logN: logN - baseLogN,
    logLogN: Math.log(logN / baseLogN),
    logK: Math.log(k(Math.exp(logN))) - baseLogK,
  }));
  const determinant = first.logN * second.logLogN - second.logN * first.logLogN;
  const θ = (first.logK * second.logLogN - second.logK * first.logLogN) / determinant;
  const c = (first.logN * second.logK - second.logN * first.logK) / determinant;
  const isAccurate = validationPoints.every(
    ({ logN, logLogN, logK }) => Math.abs(θ * logN + c * logLogN - logK) < MAX_LOG_RESIDUAL,
  );
  return isAccurate ? { θ, c } : undefined;
}

/** Returns 1 if `growth` is faster than `reference`, −1 if it is slower, and 0 if they agree within the tolerances. */
function compareGrowthRates(growth: GrowthRate, reference: GrowthRate): number {
  if (Math.abs(growth.θ - reference.θ) > EXPONENT_TOLERANCE) return Math.sign(growth.θ - reference.θ);
  return Math.abs(growth.c - reference.c) > LOG_POWER_TOLERANCE ? Math.sign(growth.c - reference.c) : 0;
}

function toStatus(holds: boolean): Status {
  return holds ? "Holds" : "Fails";
}

/** Checks that the exponent θ of k exceeds `minExponent`. */
function checkExponent(growth: GrowthRate | undefined, minExponent: number): Status {
  return growth ? toStatus(growth.θ > minExponent + EXPONENT_TOLERANCE) : "Undetermined";
}

/** Checks that k grows faster than `reference`. */
function checkFasterGrowth(growth: GrowthRate | undefined, reference: GrowthRate): Status {
  return growth ? toStatus(compareGrowthRates(growth, reference) > 0) : "Undetermined";
}

/**
 * Checks that, for a discrete distribution, every box shrinks to one atom. That holds if each range of consecutive atoms
 * has a split within q, since a box is retried whenever its count doubles. It fails if the root has no such split.
 */
function checkAtomSeparation(covariates: CovariateDistribution, q: number): Status {
  const { atoms } = getSupport(covariates);
  if (!atoms || atoms.length > MAX_CHECKED_ATOMS) return "Undetermined";
  const cumulativeMasses = [0];
  for (const [i, { mass }] of atoms.entries()) cumulativeMasses.push(cumulativeMasses[i] + mass);
  /** Returns the larger child's fraction in the most balanced split of the atoms [from, to). */
  const findBestBalance = (from: number, to: number): number => {
    const rangeMass = cumulativeMasses[to] - cumulativeMasses[from];
    const leftFractions = cumulativeMasses
      .slice(from + 1, to)
      .map((mass) => (mass - cumulativeMasses[from]) / rangeMass);
    return Math.min(...leftFractions.map((fraction) => Math.max(fraction, 1 - fraction)));
  };
  if (atoms.length > 1 && findBestBalance(0, atoms.length) > q + FRACTION_TOLERANCE) return "Fails";
  for (let to = 2; to <= atoms.length; to++) {
    for (let from = 0; from < to - 1; from++)
      if (findBestBalance(from, to) > q - FRACTION_TOLERANCE) return "Undetermined";
  }
  return covariates.correlation === 0 ? "Holds" : "Undetermined";
}

/** Checks that the split rule shrinks the boxes, provided that k(n) / n tends to 0. */
function checkSplitRule({ rule, covariates }: TreeConditions): Status {
  if (rule.directions) return "Undetermined";
  if (getSupport(covariates).hasAtoms) return checkAtomSeparation(covariates, rule.q);
  // GO section 5 proves it for continuous marginals, with quantile splits and forced axes.
  return rule.q < 1 && rule.forceAxes ? "Holds" : "Undetermined";
}

/** Checks that the boxes shrink, GO (3.8), and that they fill with at least k(n) points, GO (3.11). */
function checkPartition(
  conditions: TreeConditions,
  growth: GrowthRate | undefined,
): { shrinking: Status; filling: Status } {
  const ruleStatus = checkSplitRule(conditions);
  if (!growth) return { shrinking: ruleStatus === "Fails" ? "Fails" : "Undetermined", filling: "Undetermined" };
  const isSublinear = compareGrowthRates(growth, { θ: 1, c: 0 }) < 0;
  if (!isSublinear) return { shrinking: "Fails", filling: "Undetermined" };
  // Finitely many boxes always fill. GO prove it for a nested tree if k outgrows log n, but for c log n only at large c.
  const { hasAtoms, atoms } = getSupport(conditions.covariates);
  const outgrowsLog = compareGrowthRates(growth, { θ: 0, c: 1 }) > 0;
  const fills = hasAtoms ? atoms !== undefined : ruleStatus === "Holds" && (!conditions.isNested || outgrowsLog);
  return { shrinking: ruleStatus, filling: fills ? "Holds" : "Undetermined" };
}

/** Formats whether a theorem applies, and then its hypotheses grouped by status. */
function formatTheorem(title: string, hypotheses: Hypothesis[]): string {
  const hypothesesByStatus = Map.groupBy(hypotheses, ([, status]) => status);
  const statuses = STATUSES.filter((status) => hypothesesByStatus.has(status));
  const lists = statuses.map((status) => {
    const names = hypothesesByStatus.get(status)?.map(([name]) => name) ?? [];
    return `${status}: ${names.join(", ")}.`;
  });
  return `${title} ${CONCLUSIONS[statuses[0]]}. ${lists.join(" ")}`;
}

/** Returns a note on the hypotheses of GO Theorem 3.6, and for each r in `powers`, of Theorem 4.1 and its truncated form. */
export function describeHypotheses(conditions: TreeConditions, powers: readonly number[]): string[] {
  const { k, tailIndex, isNested, rule, covariates } = conditions;
  const growth = fitGrowthRate(k);
  const { shrinking, filling } = checkPartition(conditions, growth);
  const listPartitionHypotheses = (...equations: [string, string, string]): Hypothesis[] => [
    [`(${equations[0]}) boxes shrink`, shrinking],
    [`(${equations[1]}) nesting`, toStatus(isNested)],
    [`(${equations[2]}) boxes fill`, filling],
  ];
  const notes = [
    formatTheorem("Theorem 3.6", [
      ["(3.7) moments", toStatus(tailIndex > 1)],
      ["(3.10) growth of k", checkExponent(growth, 1 / tailIndex)],
      ...listPartitionHypotheses("3.8", "3.9", "3.11"),
    ]),
  ];
  for (const r of powers) {
    notes.push(
      formatTheorem(`Theorem 4.1 at r = ${r}`, [
        ["(4.2) moments", toStatus(tailIndex > 2 * r)],
        ["(4.5) growth of k", checkFasterGrowth(growth, { θ: 1 / r, c: 1 })],
        ...listPartitionHypotheses("4.3", "4.4", "4.6"),
      ]),
      formatTheorem(`The truncated form of Theorem 4.1 at r = ${r}`, [
        ["moment r", toStatus(tailIndex > r)],
        ["k = n^θ with 2rθ > r + 2", checkExponent(growth, (r + 2) / (2 * r))],
        ...listPartitionHypotheses("4.3", "4.4", "4.6"),
      ]),
    );
  }
  if (rule.directions) notes.push(OBLIQUE_NOTE);
  if (getSupport(covariates).hasAtoms) notes.push(ATOMS_NOTE);
  return notes;
}
