import type { Interval } from "./bounded.js";
import {
  addTailMargins,
  clampInterval,
  type Estimate,
  estimateFromInfluence,
  estimateMean,
  type Margins,
} from "./estimate.js";
import { addTruthErrors, removeTruthErrors } from "./independent-error.js";
import { addSelectionError } from "./selection.js";

// The unweighted average of many estimates from the same replications. The terms are added one at a time, so the memory
// does not grow with their number. docs/accuracy.md gives the measured error rates.

/** An average of ranks allows for this many wrong comparisons in each term, so its level depends little on their number. */
const RANK_ERROR_ALLOWANCE = 0.05;
/** Fewer ranks are too discrete for a standard error, unless none of them is near a tie. */
const MIN_SMOOTH_RANK_COUNT = 10;

export interface Term {
  estimate: Estimate;
  /** The values whose mean `estimate` is, if it is a mean. */
  values?: Float64Array;
  bounds?: Interval;
}

/** The average in each replication, whose mean is the average of the terms. */
export interface ReplicationAverages {
  values: Float64Array;
  bounds?: Interval;
}

/** Further passes over the terms, which only some intervals need. They take the truths as exact. */
export interface TermReader {
  /** The mean over the terms of their confidence intervals. */
  getMeanInterval(alpha: number): Interval;
  /** The mean over the terms of their tail margins. */
  getMeanTailMargins(alpha: number): Margins;
  /** An estimate of the average's bias. It is of order 1/R, but unlike the standard error it does not average out. */
  getBias(): number;
}

/** Returns `sums`, lengthened with `padding` to at least `length`. */
function growVector(sums: Float64Array, length: number, padding = 0): Float64Array {
  if (sums.length >= length) return sums;
  const grown = new Float64Array(length).fill(padding);
  grown.set(sums);
  return grown;
}

/** Multiplies the margins of `estimate` by `factor`. */
function scaleMargins(estimate: Estimate, factor: number): Estimate {
  if (factor === 1) return estimate;
  const { value, getInterval, getTailMargins } = estimate;
  return {
    ...estimate,
    getInterval(alpha) {
      const [lower, upper] = getInterval(alpha);
      return [value - factor * (value - lower), value + factor * (upper - value)];
    },
    getTailMargins(alpha) {
      const [below, above] = getTailMargins?.(alpha) ?? [0, 0];
      return [factor * below, factor * above];
    },
  };
}

/** Sums the values of means within each replication. A missing value is replaced by its term's mean. */
class ValueSums {
  private sums: Float64Array = new Float64Array(0);
  private observed: Float64Array = new Float64Array(0);
  private meanSum = 0;
  private range: Interval = [Infinity, -Infinity];
  private hasBoundedTerm = false;
  private hasUnboundedTerm = false;

  add(values: Float64Array, mean: number, bounds?: Interval): void {
    this.sums = growVector(this.sums, values.length, this.meanSum);
    this.observed = growVector(this.observed, values.length);
    for (let j = 0; j < this.sums.length; j++) {
      const isObserved = j < values.length && !Number.isNaN(values[j]);
      this.sums[j] += isObserved ? values[j] : mean;
      if (isObserved) this.observed[j] = 1;
    }
    this.meanSum += mean;
    // Constant zeros or ones have no inferred bounds of their own, but are part of a proportion if another term is one.
    if (!bounds) this.hasUnboundedTerm ||= !values.every((value) => value === 0 || value === 1 || Number.isNaN(value));
    this.hasBoundedTerm ||= bounds !== undefined;
    const [min, max] = bounds ?? [0, 1];
    this.range = [Math.min(min, this.range[0]), Math.max(max, this.range[1])];
  }

  getAverages(termCount: number): ReplicationAverages {
    const bounds = this.hasBoundedTerm && !this.hasUnboundedTerm ? this.range : undefined;
    const [min, max] = bounds ?? [-Infinity, Infinity];
    const values = this.sums.map((sum, j) =>
      this.observed[j] ? Math.min(max, Math.max(min, sum / termCount)) : Number.NaN,
    );
    return { values, bounds };
  }
}

export class AverageAccumulator {
  termCount = 0;
  private valueSum = 0;
  private roundingErrorSum = 0;
  private influenceSums: Float64Array = new Float64Array(0);
  /** Undefined once a term is not a mean. */
  private valueSums?: ValueSums = new ValueSums();
  private minUsed = Infinity;
  private maxUsed = 0;
  private usedSum = 0;
  private isDistributionFree = false;
  private isDiscrete = false;
  private isBiased = false;
  private isResampled = false;
  private readonly truthErrorSums = new Map<string, number>();
  /** Sums of the terms' standard errors: of all, of their selection errors, and of the terms with each diagnostic. */
  private readonly errorSums = { all: 0, selection: 0, unreliable: 0, infiniteMean: 0 };

  add({ estimate: term, values, bounds }: Term): void {
    for (const [key, error] of term.truthError?.errors ?? [])
      this.truthErrorSums.set(key, (this.truthErrorSums.get(key) ?? 0) + error);
    const estimate = removeTruthErrors(term);
    const { value, se, used, selectionSe = 0 } = estimate;
    this.termCount++;
    this.valueSum += value;
    this.roundingErrorSum += estimate.roundingError;
    // A linearisation's underestimate of each term's error does not average out.
    const influence = estimate.getJackknifeInfluence?.() ?? estimate.getInfluence();
    this.influenceSums = growVector(this.influenceSums, influence.length);
    for (let j = 0; j < influence.length; j++) this.influenceSums[j] += influence[j];
    if (values) this.valueSums?.add(values, value, bounds);
    else this.valueSums = undefined;

    this.minUsed = Math.min(this.minUsed, used);
    this.maxUsed = Math.max(this.maxUsed, used);
    this.usedSum += used;
    this.isDistributionFree ||= estimate.distributionFree;
    this.isDiscrete ||= estimate.discrete === true;
    this.isBiased ||= estimate.biased === true;
    this.isResampled ||= estimate.resampled === true;
    this.errorSums.all += se;
    this.errorSums.selection += selectionSe;
    if (estimate.unreliable) this.errorSums.unreliable += se;
    if (estimate.intervalWarning === "infinite mean") this.errorSums.infiniteMean += se;
  }

  get value(): number {
    return this.valueSum / this.termCount;
  }

  /** Defined if every term is a mean of the same replications, with no error from a selection or a truth. */
  getReplicationAverages(): ReplicationAverages | undefined {
    if (!this.valueSums || this.termCount === 0 || this.errorSums.selection > 0 || this.truthErrorSums.size > 0)
      return undefined;
    const averages = this.valueSums.getAverages(this.termCount);
    const observedCount = averages.values.reduce((count, value) => count + +!Number.isNaN(value), 0);
    return observedCount === this.minUsed ? averages : undefined;
  }

  /** `used` is that of the term with the fewest replications. `bounds` are those of the average's true value. */
  getEstimate(reader: TermReader, bounds?: Interval): Estimate {
    const truthErrors = new Map(this.truthErrorSums.entries().map(([key, sum]) => [key, sum / this.termCount]));
    return addTruthErrors(clampInterval(this.getConditionalEstimate(reader), bounds), truthErrors, bounds);
  }

  private getConditionalEstimate(reader: TermReader): Estimate {
    const { termCount, errorSums } = this;
    // Among many terms, some have a diagnostic by chance. It is inherited only from the larger part of the error.
    const linearized = estimateFromInfluence({
      value: this.value,
      used: this.maxUsed,
      roundingError: this.roundingErrorSum / termCount,
      intervalWarning: errorSums.infiniteMean > errorSums.all / 2 ? "infinite mean" : undefined,
      unreliable: errorSums.unreliable > errorSums.all / 2,
      resampled: this.isResampled,
      getInfluence: () => this.influenceSums.map((sum) => sum / termCount),
    });
    if (termCount === 0) return linearized;
    const used = this.minUsed;
    if (this.isDiscrete) return { ...this.averageRanks(linearized, reader), used };

    // It is 1 if the terms' errors are perfectly correlated, and 1/√termCount if they are equal and independent.
    const errorRatio = Math.min(1, (linearized.se * termCount) / (errorSums.all - errorSums.selection) || 1);
    const estimate = this.valueSums
      ? this.averageMeans(linearized, this.valueSums)
      : this.averageAggregates(linearized, errorRatio, reader);
    return { ...addSelectionError(estimate, (errorRatio * errorSums.selection) / termCount), used };
  }

  /** The interval of the mean of the replications' averages. Replacing missing values narrowed it, which is undone. */
  private averageMeans(linearized: Estimate, valueSums: ValueSums): Estimate {
    const { values, bounds } = valueSums.getAverages(this.termCount);
    const { value, se, roundingError, getInfluence } = linearized;
    const mean = estimateMean(values, { bounds, roundingError });
    const isComplete = mean.used === this.minUsed;
    const factor = isComplete
      ? 1
      : Math.max((mean.used * this.termCount) / this.usedSum, mean.se > 0 ? se / mean.se : 1);
    return clampInterval({ ...scaleMargins(mean, factor), value, se: isComplete ? mean.se : se, getInfluence }, bounds);
  }

  /** The terms' margins that no influence value explains shrink in the same proportion as their standard errors. */
  private averageAggregates(linearized: Estimate, errorRatio: number, reader: TermReader): Estimate {
    const { value } = linearized;
    const getExtraMargins = (alpha: number): Margins => {
      const [below, above] = reader.getMeanTailMargins(alpha);
      const bias = reader.getBias() || 0;
      return [errorRatio * below + Math.max(0, bias), errorRatio * above + Math.max(0, -bias)];
    };
    // A bias of the order of the standard error does not average out, so the margins do not shrink.
    if (this.isBiased)
      return {
        ...linearized,
        distributionFree: true,
        biased: true,
        intervalWarning: undefined,
        getInterval: reader.getMeanInterval,
      };
    if (!this.isDistributionFree) return addTailMargins(linearized, getExtraMargins);
    const getInterval = (alpha: number): Interval => {
      const [lower, upper] = reader.getMeanInterval(alpha);
      const bias = reader.getBias() || 0;
      return [
        value - errorRatio * (value - lower) - Math.max(0, bias),
        value + errorRatio * (upper - value) + Math.max(0, -bias),
      ];
    };
    return { ...linearized, distributionFree: true, intervalWarning: undefined, getInterval };
  }

  /**
   * A rank's limit at level 1 − a passes the true rank by a/2 at most, in expectation. By Markov's inequality, the limits
   * of C ranks then pass theirs by more than m in all with probability at most C a / (2 (m + 1)), for any dependence.
   */
  private averageRanks(linearized: Estimate, reader: TermReader): Estimate {
    const { termCount } = this;
    const allowedErrorCount = Math.floor(RANK_ERROR_ALLOWANCE * termCount);
    const getInterval = (alpha: number): Interval => {
      const [lower, upper] = reader.getMeanInterval((alpha * (allowedErrorCount + 1)) / termCount);
      return [lower - allowedErrorCount / termCount, upper + allowedErrorCount / termCount];
    };
    const hasNearTie = Number.isNaN(this.errorSums.all);
    const se = hasNearTie && termCount < MIN_SMOOTH_RANK_COUNT ? Number.NaN : linearized.se;
    const diagnostics = { intervalWarning: undefined, unreliable: false };
    return { ...linearized, ...diagnostics, se, distributionFree: true, discrete: true, getInterval };
  }
}
