import betainc from "@stdlib/math-base-special-betainc";
import { mean, sampleStandardDeviation } from "simple-statistics";
import { pow } from "../numerics/special.js";
import { computeCriticalT } from "./skewness.js";
import { chooseScale, findMaxMagnitude } from "./vector.js";

// A test of the hypothesis that the two values of each independent pair are exchangeable, against a shift.

export type Pair = readonly [before: number, after: number];

export interface SignCounts {
  increaseCount: number;
  decreaseCount: number;
}

export function countSigns(pairs: readonly Pair[]): SignCounts {
  return {
    increaseCount: pairs.filter(([before, after]) => after > before).length,
    decreaseCount: pairs.filter(([before, after]) => after < before).length,
  };
}

/** The two-sided p-value of the exact sign test. Tied pairs are ignored. */
export function computeSignTestPValue({ increaseCount, decreaseCount }: SignCounts): number {
  const [smaller, larger] = [Math.min(increaseCount, decreaseCount), Math.max(increaseCount, decreaseCount)];
  return smaller === larger ? 1 : 2 * betainc(0.5, larger, smaller + 1);
}

/** Student's paired test, on log ratios if every value is positive. It has power with too few pairs for the sign test. */
function rejectsByTTest(pairs: readonly Pair[], alpha: number): boolean {
  // Discrete values have equal nonzero differences, and so an infinite t, with probability up to 2 × 4^(−pairs).
  if (2 * pow(4, -pairs.length) > alpha) return false;
  const isPositive = pairs.every(([before, after]) => before > 0 && after > 0);
  const differences = pairs.map(([before, after]) =>
    isPositive ? Math.log(after) - Math.log(before) : after - before,
  );
  const scale = chooseScale(findMaxMagnitude(Float64Array.from(differences)));
  const scaled = differences.map((difference) => difference / scale);
  const se = sampleStandardDeviation(scaled) / Math.sqrt(pairs.length);
  return Math.abs(mean(scaled)) > se * computeCriticalT(alpha, pairs.length - 1);
}

/** True if the sign test or the t test rejects, each at significance level `alpha` / 2. */
export function detectPairedShift(pairs: readonly Pair[], alpha: number): boolean {
  return computeSignTestPValue(countSigns(pairs)) < alpha / 2 || rejectsByTTest(pairs, alpha / 2);
}
