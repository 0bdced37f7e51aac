import { entropy } from "../../numerics/special.js";
import { EXPONENTS, NO_CUT, SUMS } from "../assembly/layout.js";
import { countSuccesses, type GroupedData, type HeightPrior } from "../groups.js";
import type { PassMode, QuadratureRule, Workspace } from "./workspace.js";

// When jumps are frequent, runs are short and a small rule is accurate. The run lengths depend on the data, so the pass
// accumulates an error bound: it divides the groups into blocks, and a long run must span whole blocks without a cut.
// See docs/algorithms.md, "The short-run bound".

const TOLERANCE = 1e-11;
const BLOCKS_PER_KERNEL_CALL = 128;
const MAX_SPANNED_BLOCKS = 100;
const RULE_SIZES = [8, 16, 32, 48, 64, 96, 128, 256, 512];

function getGroupsPerBlock(ruleSize: number): number {
  return Math.max(ruleSize - 1, Math.floor((ruleSize * ruleSize) / 48));
}

/** The relative error of a Gauss rule on a run of `pointCount` points. */
function estimateRuleError(ruleSize: number, pointCount: number, { a, b }: HeightPrior): number {
  if (pointCount + 1 < 2 * ruleSize) return 0;
  const resolution = (4 * ruleSize * ruleSize) / (pointCount + a + b);
  const interiorError = 2 * Math.exp(-resolution / 2);
  // A run of equal labels has a gamma-shaped posterior at one end of [0, 1], and the error is that distribution's tail.
  const shape = Math.max(a, b);
  let endError = 0;
  if (shape > 1)
    endError = resolution <= shape ? 1 : Math.exp(shape - resolution + shape * Math.log(resolution / shape));
  return Math.min(1, Math.max(endError, interiorError));
}

/** The rule sizes, in increasing order, that would meet the tolerance on typical evenly spaced data. */
export function listCandidateSizes(groups: GroupedData, heights: HeightPrior, rate: number, maxSize: number): number[] {
  const jumpsPerGap = (rate * (1 - groups.leftMargin - groups.rightMargin)) / groups.count;
  return RULE_SIZES.filter((size) => {
    if (size > maxSize) return false;
    const groupsPerBlock = getGroupsPerBlock(size);
    const logTypicalGain = 0.5 - 0.85 * groupsPerBlock * Math.log1p(jumpsPerGap);
    let errorPerBlock = 0;
    for (let spanned = 0; spanned < 40; spanned++) {
      const runPoints = ((spanned + 2) * groupsPerBlock * groups.n) / groups.count;
      errorPerBlock += Math.exp(spanned * logTypicalGain) * estimateRuleError(size, runPoints, heights);
    }
    return (errorPerBlock * groups.count) / groupsPerBlock < TOLERANCE;
  });
}

/** Runs a real pass on a small rule. Aborts, and returns false, as soon as the error bound exceeds the tolerance. */
export function tryShortRunPass(
  workspace: Workspace,
  rule: QuadratureRule,
  groups: GroupedData,
  heights: HeightPrior,
  mode: PassMode,
): boolean {
  workspace.startPass(rule);
  const [sums, exponents, noCuts] = [SUMS, EXPONENTS, NO_CUT].map((column) => workspace.getColumn(column));
  const { count, pointsBefore } = groups;
  const groupsPerBlock = getGroupsPerBlock(rule.size);
  const countPointsBefore = (block: number): number =>
    pointsBefore[Math.max(0, Math.min(count, block * groupsPerBlock))];
  /** G_b: the maximum factor by which a run that spans block b can grow, relative to the whole state. */
  const gains = new Float64Array(Math.ceil(count / groupsPerBlock));
  let errorBound = 0;
  for (let block = 0; block < gains.length; block++) {
    const start = block * groupsPerBlock;
    const end = Math.min(count, start + groupsPerBlock);
    if (block % BLOCKS_PER_KERNEL_CALL === 0)
      workspace.runFilter(rule, start, Math.min(count, start + BLOCKS_PER_KERNEL_CALL * groupsPerBlock), mode);

    const pointCount = pointsBefore[end] - pointsBefore[start];
    const logMaxLikelihood = -pointCount * entropy(countSuccesses(groups, start, end) / pointCount);
    const [sumBefore, exponentBefore] = start > 0 ? [sums[start - 1], exponents[start - 1]] : [1, 0];
    let gain =
      (Math.exp(logMaxLikelihood + (exponentBefore - exponents[end - 1]) * Math.LN2) * sumBefore) / sums[end - 1];
    for (let group = start; group < end && gain > 1e-100; group++) gain *= noCuts[group];
    gains[block] = gain;

    // `fraction` bounds the part of the state in runs that span the last `spanned` blocks.
    for (
      let spanned = 0, fraction = 1;
      fraction > 1e-22 && spanned <= block + 1;
      fraction *= gains[block - spanned++]
    ) {
      if (spanned > MAX_SPANNED_BLOCKS) return false;
      const runPoints = countPointsBefore(block + 2) - countPointsBefore(block - spanned);
      errorBound += Math.min(1, fraction) * estimateRuleError(rule.size, runPoints, heights);
    }
    if (!(errorBound < TOLERANCE && gain >= 0)) return false;
  }
  return true;
}
