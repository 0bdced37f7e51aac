import type { EvaluationContext, Metric } from "../model/metric.js";
import type { ClaimPart, Limits, Plan, PlannedClaim } from "../model/plan.js";
import type { AnalysisRow, Verdict } from "../model/result.js";
import type { Interval } from "../statistics/bounded.js";
import { createAnalysisLine, evaluateAnalysis } from "./analysis.js";
import { countReplications, getTally } from "./evaluate.js";
import { listSummaryInputs } from "./graph.js";
import { describeSide } from "./kinds/contrast.js";
import { describeColumns, listVaryingColumns } from "./selection.js";

// Verdicts on claims. plan/claims.ts creates their parts.

/** The probability that a claim gets a wrong verdict, over all its parts. */
export const CLAIM_ALPHA = 0.01;
const MAX_PARTS_SHOWN = 8;

function formatBound(value: number | string): string {
  return typeof value === "number" ? String(Number(value.toPrecision(6))) : value;
}

function formatNumber(value: number): string {
  return String(Number(value.toPrecision(3)));
}

function formatEstimate(value: number, [lower, upper]: Interval): string {
  const interval = Number.isNaN(lower) ? "" : ` [${formatNumber(lower)}, ${formatNumber(upper)}]`;
  return Number.isNaN(value) ? "" : formatNumber(value) + interval;
}

interface Decision {
  verdict: Verdict;
  note: string;
}

function compareInterval([lower, upper]: Interval, { above, below }: Limits): Decision {
  const [isAbove, isBelow] = [above === -Infinity || lower > above, below === Infinity || upper < below];
  if (isAbove && isBelow) return { verdict: "held", note: "" };
  if (upper < above || lower > below) return { verdict: "contradicted", note: "" };
  return {
    verdict: "undecided",
    note: `the confidence interval contains the bound ${formatBound(isAbove ? below : above)}`,
  };
}

/**
 * A method that fails on its hardest replications looks better than its equal. So a comparison with failures is decided
 * only if its complete cases give the same verdict.
 */
function decidePart({ metric, limits, alpha }: ClaimPart, interval: Interval, context: EvaluationContext): Decision {
  const decision = compareInterval(interval, limits);
  const completeCases = decision.verdict !== "undecided" && metric.estimateCompleteCases?.(context);
  if (!completeCases) return decision;
  const completeInterval = completeCases.getInterval(alpha);
  if (compareInterval(completeInterval, limits).verdict === decision.verdict) return decision;
  const text = formatEstimate(completeCases.value, completeInterval) || "undefined";
  const note = `on the ${completeCases.used} replications that both sides completed, the ${metric.kind} is ${text}`;
  return { verdict: "undecided", note };
}

export function evaluateClaimPart(part: ClaimPart, context: EvaluationContext): AnalysisRow {
  const [result] = evaluateAnalysis(part.metric, context);
  const { line, isValid } = createAnalysisLine(result, context, part.alpha);
  const { verdict, note }: Decision = isValid
    ? decidePart(part, [line.lower, line.upper], context)
    : { verdict: "undecided", note: "" };
  return { ...line, verdict, note: [note, line.note].filter(Boolean).join("; ") };
}

/** The failed replications of a claim's inputs, if there are any. Those of a contrast are counted for each side. */
function describeFailures({ parts }: PlannedClaim, context: EvaluationContext): string | undefined {
  const inputsByPart = parts.map(({ metric }) => listSummaryInputs(metric));
  const countFailures = (metrics: Metric[]): { failedCount: number; text: string } => {
    const distinct = [...new Set(metrics)];
    const failedCount = distinct.reduce((sum, metric) => sum + getTally(metric, context).failures.length, 0);
    const totalCount = distinct.reduce((sum, metric) => sum + countReplications(metric, context), 0);
    return { failedCount, text: `${failedCount} of ${totalCount}` };
  };
  const all = countFailures(inputsByPart.flat());
  if (all.failedCount === 0) return undefined;
  if (parts[0].metric.kind !== "contrast") return `${all.text} replications failed`;
  const sides = [0, 1].map((side) => {
    const names = new Set(inputsByPart.map((pair) => describeSide(pair[side], pair[1 - side])));
    const name = names.size === 1 ? [...names][0] : "";
    return `${countFailures(inputsByPart.map((pair) => pair[side])).text} for ${name || ["`of`", "`minus`"][side]}`;
  });
  return `failed replications: ${sides.join(" and ")}`;
}

function describeScales({ parts }: PlannedClaim): string | undefined {
  const scales = new Set(parts.flatMap(({ metric }) => metric.labels.scales ?? []));
  return scales.size > 0 ? `scale: ${[...scales].join(" or ")}` : undefined;
}

/** For example "above 1 and below 2". A bound that differs between the parts is given as its formula. */
function describeLimits({ formulas, parts }: PlannedClaim): string {
  const sides = (["above", "below"] as const).flatMap((side) => {
    const [formula, value] = [formulas[side], parts[0].limits[side]];
    const isConstant = parts.every(({ limits }) => limits[side] === value);
    return formula === undefined ? [] : [`${side} ${formatBound(isConstant ? value : formula)}`];
  });
  return sides.join(" and ");
}

/**
 * Returns the claim's line, then those of its parts. The claim holds if the intervals of all parts lie within its bounds,
 * and is contradicted if one lies entirely outside.
 */
export function evaluateClaim(claim: PlannedClaim, context: EvaluationContext): AnalysisRow[] {
  const { says, measure, conjecture } = claim;
  const parts = claim.parts.map((part) => ({ ...evaluateClaimPart(part, context), claim: says, conjecture }));
  const countVerdicts = (verdict: Verdict): number => parts.filter((part) => part.verdict === verdict).length;
  const tally = (["held", "undecided", "contradicted"] as const)
    .filter(countVerdicts)
    .map((verdict) => `${countVerdicts(verdict)} ${verdict}`);
  const details = [
    `${parts[0].kind} ${describeLimits(claim)}: ${tally.join(", ")}`,
    describeScales(claim),
    describeFailures(claim, context),
  ];
  const claimRow: AnalysisRow = {
    kind: "claim",
    claim: says,
    columns: {},
    measure,
    detail: details.filter(Boolean).join("; "),
    statistic: "",
    estimate: Number.NaN,
    se: Number.NaN,
    lower: Number.NaN,
    upper: Number.NaN,
    confidence: 1 - CLAIM_ALPHA,
    used: Number.NaN,
    verdict: (["contradicted", "undecided"] as const).find(countVerdicts) ?? "held",
    note: conjecture ? "conjecture" : "",
    conjecture,
    requested: true,
    against: "",
    minuend: "",
    row_id: "",
  };
  return [claimRow, ...parts];
}

export function failsRun({ kind, verdict, conjecture }: AnalysisRow): boolean {
  return kind === "claim" && verdict === "contradicted" && !conjecture;
}

/** Each claim's line, with the lines of its parts. */
export function groupClaimLines(analysis: readonly AnalysisRow[]): { whole: AnalysisRow; parts: AnalysisRow[] }[] {
  const claims: { whole: AnalysisRow; parts: AnalysisRow[] }[] = [];
  for (const line of analysis) {
    if (line.kind === "claim") claims.push({ whole: line, parts: [] });
    else if (line.verdict) claims[claims.length - 1].parts.push(line);
  }
  return claims;
}

/** The verdicts for a terminal, with the parts that did not hold and the reasons. */
export function describeClaims({ columns }: Pick<Plan, "columns">, analysis: readonly AnalysisRow[]): string[] {
  return groupClaimLines(analysis).flatMap(({ whole: claimRow, parts }) => {
    const displayedColumns = listVaryingColumns(parts, columns);
    const unproven = parts
      .filter(({ verdict }) => verdict !== "held")
      .sort((a, b) => a.verdict.localeCompare(b.verdict));
    const lines = unproven.slice(0, MAX_PARTS_SHOWN).map((part) => {
      const group = describeColumns(part.columns, displayedColumns);
      const sides = part.kind === "contrast" ? `${group && ","} for ${part.minuend} ${part.detail}` : "";
      const details = [formatEstimate(part.estimate, [part.lower, part.upper]), part.note];
      return `  ${part.verdict}${group && ` at ${group}`}${sides}: ${details.filter(Boolean).join("; ")}`;
    });
    if (unproven.length > lines.length) lines.push(`  ${unproven.length - lines.length} more are in analysis.csv`);
    return [
      `${claimRow.conjecture ? "conjecture" : "claim"} ${claimRow.verdict}: ${claimRow.claim}`,
      `  ${claimRow.detail}`,
      ...lines,
    ];
  });
}
