import { normalQuantile } from "../numerics/special.js";
import { lazy } from "../util/memo.js";
import type { Interval } from "./bounded.js";
import { applyDeltaMethod } from "./delta-method.js";
import type { Estimate } from "./estimate.js";
import { computeTruthSe, sumTruthErrors } from "./independent-error.js";
import { computeLoss } from "./selection.js";
import { chooseScale } from "./vector.js";

// The ranks of estimates by their distance from a target. A rank is a step function, so the bootstrap and the delta method
// both fail near a tie. Its interval instead counts the rivals that paired contrasts show to be better, or worse.

/** A pair that is this many standard errors apart changes its order with negligible probability. */
const SEPARATED_Z = 4;
/**
 * The bandwidth, in standard errors, of the normal kernel that smooths a rank for its influence values. The variance of a sum
 * of ranks with independent errors is right at 0.5 if the true gaps are evenly spread, and at 0.43 if they are all 0. With
 * correlated errors ties need less, so it was set by simulation.
 */
const KERNEL_BANDWIDTH = 0.3;
/** The kernel has 0.3% of its mass beyond this, where it would give a vanishingly small standard error in place of none. */
const KERNEL_RADIUS = 3 * KERNEL_BANDWIDTH;

/** −1 if the first of two estimates is nearer to the target, 1 if the second is, and 0 if that is undecided. */
export type Order = -1 | 0 | 1;

/** Prepares an estimate for paired contrasts. A constant is a valid side of one, and only a biased side needs its own interval. */
export function toContrastSide(estimate: Estimate): Estimate {
  const intervalWarning = estimate.intervalWarning === "no spread" ? undefined : estimate.intervalWarning;
  const truthError = estimate.truthError && {
    ...estimate.truthError,
    conditional: toContrastSide(estimate.truthError.conditional),
  };
  return {
    ...estimate,
    intervalWarning,
    truthError,
    distributionFree: estimate.biased === true,
    getInfluence: lazy(estimate.getInfluence),
  };
}

/** The standard error of `first` + `weight` × `second`. */
function computePairError(first: Estimate, second: Estimate, weight: number): number {
  const [a, b] = [first.getInfluence(), second.getInfluence()];
  const scale = chooseScale(Math.max(first.se, second.se));
  let squareSum = 0;
  for (let j = Math.max(a.length, b.length) - 1; j >= 0; j--) {
    const term = ((j < a.length ? a[j] : 0) + weight * (j < b.length ? b[j] : 0)) / scale;
    squareSum += term * term;
  }
  const truthSe = computeTruthSe(sumTruthErrors([first, second], [1, weight]));
  return Math.hypot(scale * Math.sqrt(squareSum), truthSe, first.selectionSe ?? 0, second.selectionSe ?? 0);
}

/** The sign of `first` + `weight` × `second` − `offset`, or 0 if its confidence interval contains 0. */
function testSign(first: Estimate, second: Estimate, weight: number, offset: number, alpha: number): Order {
  const value = first.value + weight * second.value - offset;
  const roundingError = first.roundingError + second.roundingError;
  // Every interval is at least as wide as the normal one, which is much cheaper.
  if (!(Math.abs(value) > roundingError - normalQuantile(alpha / 2) * computePairError(first, second, weight)))
    return 0;
  const contrast = applyDeltaMethod(value, [first, second], [1, weight]);
  const sign = Math.sign(value) as Order;
  // If every replication has the same contrast, the sign test decides.
  if (contrast.intervalWarning === "no spread") return contrast.used - 1 >= -Math.log2(alpha) ? sign : 0;
  const [lower, upper] = contrast.getInterval(alpha);
  return lower > 0 || upper < 0 ? sign : 0;
}

/** Tests which estimate is nearer to `target`. Each wrong order has probability at most `alpha` / 2. */
export function testOrder(first: Estimate, second: Estimate, target: number, alpha: number): Order {
  const differenceSign = testSign(first, second, -1, 0, alpha);
  if (differenceSign === 0) return 0;
  // |a − t| − |b − t| has the sign of (a − b)(a + b − 2t), and both factors are linear.
  const sumSign = Number.isFinite(target) ? testSign(first, second, 1, 2 * target, alpha) : -Math.sign(target);
  return (differenceSign * sumSign || 0) as Order;
}

/** The least and the greatest rank that the `orders` of an estimate against each of its rivals allow. */
export function getRankInterval(orders: readonly Order[]): Interval {
  const countOrders = (order: Order): number => orders.filter((other) => other === order).length;
  return [1 + countOrders(1), 1 + orders.length - countOrders(-1)];
}

/** The loss of `own` minus that of `rival`. It is 0 if they differ only by rounding error. */
function computeLossGap(own: Estimate, rival: Estimate, target: number): number {
  const gap = computeLoss(own.value, target) - computeLoss(rival.value, target);
  return Math.abs(gap) > own.roundingError + rival.roundingError ? gap : 0;
}

/**
 * The rank of `own` among itself and `rivals`, where ties share their mean rank. Its standard error is 0 if it is far from
 * every rival, and otherwise NaN. Its influence values are those of the smoothed rank, and are valid only in a sum of many.
 */
export function estimateRank(
  own: Estimate,
  rivals: readonly Estimate[],
  target: number,
  getInterval: Estimate["getInterval"],
): Estimate {
  const getDirection = ({ value }: Estimate): number => Math.sign(value - target) || 1;
  const pairs = rivals.map((rival) => {
    const gap = computeLossGap(own, rival, target);
    const se = computePairError(own, rival, -getDirection(own) * getDirection(rival));
    return { rival, gap, se, z: gap / se };
  });
  const getInfluence = (): Float64Array => {
    const ownInfluence = own.getInfluence();
    const sums = new Float64Array(ownInfluence.length);
    for (const { rival, se, z } of pairs) {
      if (!(Math.abs(z) < KERNEL_RADIUS && se > own.roundingError + rival.roundingError)) continue;
      const scaledZ = z / KERNEL_BANDWIDTH;
      const slope = Math.exp((-scaledZ * scaledZ) / 2) / (Math.sqrt(2 * Math.PI) * KERNEL_BANDWIDTH * se);
      const [ownWeight, rivalWeight] = [slope * getDirection(own), slope * getDirection(rival)];
      const rivalInfluence = rival.getInfluence();
      for (let j = 0; j < sums.length; j++)
        sums[j] += ownWeight * ownInfluence[j] - rivalWeight * (j < rivalInfluence.length ? rivalInfluence[j] : 0);
    }
    return sums;
  };
  return {
    value: pairs.reduce((rank, { gap }) => rank + (Math.sign(gap) + 1) / 2, 1),
    se: pairs.every(({ z }) => Math.abs(z) >= SEPARATED_Z) ? 0 : Number.NaN,
    used: own.used,
    roundingError: 0,
    distributionFree: true,
    discrete: true,
    resampled: own.resampled,
    getInterval,
    getInfluence,
  };
}
