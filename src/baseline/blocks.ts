import { mean } from "simple-statistics";
import { countReplications, evaluateMetric } from "../metrics/evaluate.js";
import type { EvaluationContext, Metric } from "../model/metric.js";
import { estimateMean } from "../statistics/estimate.js";
import { countSigns, detectPairedShift, type Pair, type SignCounts } from "../statistics/paired-test.js";
import type { ActualEntry, BaselineEntry } from "./entry.js";

// A baseline stores each row's value on blocks of consecutive replications. A run with the same seed has the same data, so
// its blocks pair with those, and a systematic change shows even if it is smaller than the Monte Carlo error.

/** With this many blocks the sign test can reach a p-value of 1.2e-7. */
const MAX_BLOCK_COUNT = 24;
const SIGNIFICANT_DIGITS = 6;
/** A mean difference below this many of the row's standard errors, as from a solver's tolerance, is not a change. */
const MIN_SHIFT_IN_STANDARD_ERRORS = 0.1;

export interface PairedShift extends SignCounts {
  blockCount: number;
}

/** The row's value on each block of replications 1 to `replicationCount`. A block that the row does not reach is NaN. */
export function computeBlockValues(metric: Metric, context: EvaluationContext, replicationCount: number): number[] {
  const { values, aggregate } = evaluateMetric(metric, context);
  // An aggregate measure, such as a standard deviation, needs two replications.
  const blockCount = Math.min(MAX_BLOCK_COUNT, Math.floor(replicationCount / (aggregate ? 2 : 1)));
  return Array.from({ length: blockCount }, (_, block) => {
    const [start, end] = [block, block + 1].map((index) => Math.floor((index * replicationCount) / blockCount));
    if (end > countReplications(metric, context)) return Number.NaN;
    const estimate = aggregate
      ? evaluateMetric(metric, context, { filter: (replication) => start < replication && replication <= end })
          .aggregate
      : estimateMean(values.subarray(start, end));
    return Number(estimate?.value.toPrecision(SIGNIFICANT_DIGITS));
  });
}

/** The blocks that have a value in both runs. */
export function pairBlocks({ blocks, replications, used }: BaselineEntry, { getBlockValues }: ActualEntry): Pair[] {
  if (!blocks || !getBlockValues) return [];
  const actual = getBlockValues(replications ?? used);
  return blocks.map((value, i): Pair => [value, actual[i]]).filter((pair) => pair.every(Number.isFinite));
}

/** The systematic shift of the blocks of a row with standard error `se`, if there is one at significance level `alpha`. */
export function findPairedShift(pairs: readonly Pair[], se: number, alpha: number): PairedShift | undefined {
  if (!detectPairedShift(pairs, alpha)) return undefined;
  const meanDifference = mean(pairs.map(([before, after]) => after - before));
  if (Math.abs(meanDifference) < MIN_SHIFT_IN_STANDARD_ERRORS * se) return undefined;
  return { ...countSigns(pairs), blockCount: pairs.length };
}
