import type { Statistic } from "../../../model/metric.js";
import { applyDeltaMethod } from "../../../statistics/delta-method.js";
import { ALPHA, type Estimate } from "../../../statistics/estimate.js";
import { computeLoss } from "../../../statistics/selection.js";
import { getSummaryQuantity } from "../../format.js";
import { getDefaultStatistic, type ReportRow } from "../../input.js";
import { formatValue } from "../../labels.js";

// Which rows of one condition are significantly worse than the best one.

/** `tied` is not significantly worse than the best. `untested` has no value, or no confidence interval. */
export type Standing = "best" | "tied" | "worse" | "untested";

/** Returns "smallest", "largest", or a phrase such as "nearest 0.95". */
export function describeIdeal(ideal: number): string {
  if (Number.isFinite(ideal)) return `nearest ${formatValue(ideal)}`;
  return ideal > 0 ? "largest" : "smallest";
}

/** Completes the phrase "not significantly worse" in a caption. */
export function describeTests(rows: ReportRow[], statistic?: Statistic): string {
  const isUnpaired = (row: ReportRow): boolean =>
    row.summary.used > 0 && !row.getEstimate?.(getDefaultStatistic([row], statistic));
  const paired = "in paired 5% tests with Bonferroni's correction";
  if (!rows.some(isUnpaired)) return paired;
  const unpaired = "as the 95% confidence intervals overlap";
  return rows.every(isUnpaired) ? unpaired : `${paired}, or where pairing is impossible, ${unpaired}`;
}

/**
 * Tests the difference of two losses through the influence values, which pairs the replications. The best estimate may
 * lie on the wrong side of a finite `ideal` by chance, so the rival must be worse whichever side is right.
 */
function testPaired(rival: Estimate, best: Estimate, ideal: number, alpha: number): Standing {
  const origin = Number.isFinite(ideal) ? ideal : 0;
  const rivalSign = Math.sign(rival.value - ideal) || 1;
  const lowerLimits = (Number.isFinite(ideal) ? [1, -1] : [rivalSign]).map((bestSign) => {
    const difference = rivalSign * (rival.value - origin) - bestSign * (best.value - origin);
    return applyDeltaMethod(difference, [rival, best], [rivalSign, -bestSign]).getInterval(alpha)[0];
  });
  if (lowerLimits.some(Number.isNaN)) return "untested";
  return lowerLimits.every((limit) => limit > 0) ? "worse" : "tied";
}

/** The range of the loss over a row's 95% confidence interval. A value with no spread is taken as exact. */
function getLossInterval({ summary }: ReportRow, statistic: Statistic, ideal: number): [number, number] {
  const { value, se, lower, upper } = getSummaryQuantity(summary, statistic);
  const ends = se === 0 && Number.isNaN(lower) ? [value, value] : [lower, upper];
  if (ends.some(Number.isNaN)) return [Number.NaN, Number.NaN];
  const losses = ends.map((end) => computeLoss(end, ideal));
  const containsIdeal = Number.isFinite(ideal) && ends[0] <= ideal && ideal <= ends[1];
  return [containsIdeal ? 0 : Math.min(...losses), Math.max(...losses)];
}

/** Without influence values, a rival is worse only if the two confidence intervals are disjoint. */
function testUnpaired(rival: ReportRow, best: ReportRow, statistic: Statistic, ideal: number): Standing {
  const gap = getLossInterval(rival, statistic, ideal)[0] - getLossInterval(best, statistic, ideal)[1];
  if (Number.isNaN(gap)) return "untested";
  return gap > 0 ? "worse" : "tied";
}

/**
 * Compares each of `rows` with the one whose statistic is nearest to `ideal`, or with `rows[bestIndex]`. Each test has
 * the level 5% / (rows − 1), so the row that is truly best is found worse in under 5% of studies.
 */
export function compareWithBest(
  rows: ReportRow[],
  statistic: Statistic,
  ideal: number,
  bestIndex?: number,
): Standing[] {
  const losses = rows.map(({ summary }) => computeLoss(getSummaryQuantity(summary, statistic).value, ideal));
  const index = bestIndex ?? losses.indexOf(Math.min(...losses));
  const best = rows[index];
  const bestEstimate = best.getEstimate?.(statistic);
  const alpha = ALPHA / Math.max(1, rows.length - 1);
  return rows.map((row, i): Standing => {
    if (losses[i] === Infinity) return "untested";
    if (row === best) return "best";
    if (losses[i] === losses[index]) return "tied";
    const estimate = bestEstimate && row.getEstimate?.(statistic);
    const standing = estimate && bestEstimate ? testPaired(estimate, bestEstimate, ideal, alpha) : "untested";
    return standing === "untested" ? testUnpaired(row, best, statistic, ideal) : standing;
  });
}
