import { PairSorter } from "../numerics/sort.js";
import { gatherValues, type Observations } from "./arrays.js";

export interface Split {
  axis: number;
  /** The largest coordinate in the left child. */
  threshold: number;
  /** The decrease in the sum of squared errors. */
  gain: number;
}

/** Two gains tie if they differ by at most this fraction of the node's sum of squares. */
const RELATIVE_TIE_TOLERANCE = 1e-9;
/** The size of the subsample that sets the histogram's range. */
const SUBSAMPLE_SIZE = 12;
const MAX_BUCKETS = 1024;

/**
 * Finds the best admissible split of a node (GO 5.3) exactly, without sorting the node. One pass over each axis builds a
 * histogram. The gain is known at the bucket boundaries and has an upper bound inside each bucket, so only the few buckets
 * that could contain the best split are sorted.
 *
 * With centred responses, a split with m of the `count` observations on its left, whose responses sum to S, has a gain of
 * S² · count / (m · (count − m)).
 */
export class SplitSearch {
  /** The centred responses of the loaded node. */
  responses = new Float64Array(0);
  /** Two gains in the loaded node tie if they differ by at most this. */
  tieTolerance = 0;
  private count = 0;
  private bucketCount = 0;
  private columns: Float64Array[] = [];
  /** For each axis, the bucket of each observation. */
  private bucketIndices: Uint16Array[] = [];
  private sorter = new PairSorter(0);
  /** For each axis, three entries for each bucket: its count, Σy and Σ|y|. */
  private readonly histograms: Float64Array[];
  /** For each axis, an upper bound on the gain in each bucket. */
  private readonly gainBounds: Float64Array[];
  /** For each axis, the minimum number of observations in a child. */
  private readonly minChildSizes: Int32Array;
  private readonly subsample = new Float64Array(SUBSAMPLE_SIZE);
  /** 1 for each bucket of the current axis that could contain the best split. */
  private readonly isCandidate = new Uint8Array(MAX_BUCKETS);

  constructor(
    d: number,
    /** If true, an axis on which ties leave no admissible split may use its most balanced split. */
    private readonly relaxesOnTies = false,
    /** The number of columns after the first d, which the caller fills through `getColumn`. */
    extraColumnCount = 0,
  ) {
    const length = d + extraColumnCount;
    this.minChildSizes = new Int32Array(length);
    this.histograms = Array.from({ length }, () => new Float64Array(3 * MAX_BUCKETS));
    this.gainBounds = Array.from({ length }, () => new Float64Array(MAX_BUCKETS));
  }

  /** Returns the loaded node's coordinates on `axis`, in the order of `responses`. */
  getColumn(axis: number): Float64Array {
    return this.columns[axis];
  }

  /** Loads the observations at the first `count` of `indices`. */
  loadNode({ columns, y }: Observations, indices: Int32Array, count: number): void {
    this.reserveCapacity(count, y.length);
    this.count = count;
    this.bucketCount = Math.max(2, Math.min(MAX_BUCKETS, Math.ceil(3 * Math.sqrt(count))));
    this.tieTolerance = RELATIVE_TIE_TOLERANCE * this.loadCentredResponses(y, indices);
    for (let axis = 0; axis < columns.length; axis++) gatherValues(columns[axis], indices, count, this.columns[axis]);
  }

  /**
   * Returns the best split on the axes [firstAxis, endAxis) that leaves at least `minChildSize` observations in each
   * child. Ties go to the lowest axis, and then to the lowest threshold.
   */
  findBestSplit(firstAxis: number, endAxis: number, minChildSize: number): Split | undefined {
    let bestGain = -1;
    for (let axis = firstAxis; axis < endAxis; axis++) {
      this.buildHistogram(axis);
      this.minChildSizes[axis] = minChildSize;
      let boundaryGain = this.computeGainBounds(axis);
      if (boundaryGain < 0 && this.relaxesOnTies) {
        this.minChildSizes[axis] = Math.max(1, Math.min(minChildSize, this.findMostBalancedChildSize(axis)));
        boundaryGain = this.computeGainBounds(axis);
      }
      bestGain = Math.max(bestGain, boundaryGain);
    }
    // Triples (gain, axis, threshold), each a running maximum. The first split that ties with the best is among them.
    const maxima: number[] = [];
    for (let axis = firstAxis; axis < endAxis; axis++) {
      const sortedCount = this.sortCandidateBuckets(axis, bestGain);
      if (sortedCount > 0) bestGain = this.scanCandidateBuckets(axis, sortedCount, bestGain, maxima);
    }
    for (let i = 0; i < maxima.length; i += 3) {
      if (maxima[i] >= maxima[maxima.length - 3] - this.tieTolerance)
        return { axis: maxima[i + 1], threshold: maxima[i + 2], gain: maxima[i] };
    }
    return undefined;
  }

  private reserveCapacity(count: number, maxCapacity: number): void {
    if (count <= this.responses.length) return;
    const capacity = Math.min(maxCapacity, 2 * count);
    this.responses = new Float64Array(capacity);
    this.columns = Array.from(this.histograms, () => new Float64Array(capacity));
    this.bucketIndices = Array.from(this.histograms, () => new Uint16Array(capacity));
    this.sorter = new PairSorter(capacity);
  }

  /** Returns the sum of squares. The first response is subtracted before the mean, so a large offset loses no precision. */
  private loadCentredResponses(y: Float64Array, indices: Int32Array): number {
    const { responses, count } = this;
    const first = y[indices[0]];
    let sum = 0;
    for (let i = 0; i < count; i++) {
      responses[i] = y[indices[i]] - first;
      sum += responses[i];
    }
    const mean = sum / count;
    let sumOfSquares = 0;
    for (let i = 0; i < count; i++) {
      responses[i] -= mean;
      sumOfSquares += responses[i] * responses[i];
    }
    return sumOfSquares;
  }

  private buildHistogram(axis: number): void {
    const { responses, subsample, count, bucketCount } = this;
    const column = this.columns[axis];
    const bucketIndices = this.bucketIndices[axis];
    const histogram = this.histograms[axis].fill(0, 0, 3 * bucketCount);
    // The range is the bulk of an insertion-sorted subsample, so that a long tail cannot put most values in one bucket.
    for (let i = 0; i < SUBSAMPLE_SIZE; i++) {
      const value = column[(((i + 0.5) * count) / SUBSAMPLE_SIZE) | 0];
      let j = i;
      for (; j > 0 && subsample[j - 1] > value; j--) subsample[j] = subsample[j - 1];
      subsample[j] = value;
    }
    const low = subsample[0];
    const high = Math.min(subsample[SUBSAMPLE_SIZE - 1], low + 2 * (subsample[SUBSAMPLE_SIZE - 4] - low));
    const lastBucket = bucketCount - 1;
    const scale = Math.min(1e300, (bucketCount - 2) / (high - low));
    for (let i = 0; i < count; i++) {
      const position = (column[i] - low) * scale + 1;
      const bucket = position > 0 ? (position < lastBucket ? position | 0 : lastBucket) : 0;
      const response = responses[i];
      bucketIndices[i] = bucket;
      histogram[3 * bucket] += 1;
      histogram[3 * bucket + 1] += response;
      histogram[3 * bucket + 2] += Math.abs(response);
    }
  }

  /** Returns the size of the smaller child of the most balanced split on `axis`, which is next to the median's ties. */
  private findMostBalancedChildSize(axis: number): number {
    const { count, sorter } = this;
    const { keys } = sorter;
    const column = this.columns[axis];
    const bucketIndices = this.bucketIndices[axis];
    const histogram = this.histograms[axis];
    const medianRank = count >> 1;
    let medianBucket = 0;
    let countBefore = 0;
    while (countBefore + histogram[3 * medianBucket] <= medianRank) countBefore += histogram[3 * medianBucket++];
    let bucketSize = 0;
    for (let i = 0; i < count; i++) if (bucketIndices[i] === medianBucket) keys[bucketSize++] = column[i];
    sorter.sort(bucketSize);
    const median = keys[medianRank - countBefore];
    const countBelowMedian = countBefore + keys.indexOf(median);
    const countAboveMedian = count - countBefore - 1 - keys.lastIndexOf(median, bucketSize - 1);
    return Math.max(countBelowMedian, countAboveMedian);
  }

  /**
   * Bounds the gain of the admissible splits whose threshold is in each bucket of `axis`. Returns the best gain at an
   * admissible bucket boundary, or −1 if there is none.
   */
  private computeGainBounds(axis: number): number {
    const { count, bucketCount } = this;
    const minChildSize = this.minChildSizes[axis];
    const histogram = this.histograms[axis];
    const gainBounds = this.gainBounds[axis];
    let bestGain = -1;
    for (let bucket = 0, countBefore = 0, sumBefore = 0; bucket < bucketCount; bucket++) {
      const bucketSum = histogram[3 * bucket + 1];
      const countThrough = countBefore + histogram[3 * bucket];
      const sumThrough = sumBefore + bucketSum;
      const minLeft = Math.max(countBefore + 1, minChildSize);
      const maxLeft = Math.min(countThrough, count - minChildSize);
      gainBounds[bucket] = -Infinity;
      if (minLeft <= maxLeft) {
        const maxAbsoluteSum = Math.abs(sumBefore + bucketSum / 2) + histogram[3 * bucket + 2] / 2;
        const minSizeProduct = Math.min(minLeft * (count - minLeft), maxLeft * (count - maxLeft));
        gainBounds[bucket] = (maxAbsoluteSum * maxAbsoluteSum * count) / minSizeProduct;
        if (maxLeft === countThrough)
          bestGain = Math.max(bestGain, (sumThrough * sumThrough * count) / (countThrough * (count - countThrough)));
      }
      countBefore = countThrough;
      sumBefore = sumThrough;
    }
    return bestGain;
  }

  /** Marks the buckets whose bound could tie with `bestGain`, and sorts their observations. Returns the number sorted. */
  private sortCandidateBuckets(axis: number, bestGain: number): number {
    const { responses, isCandidate, sorter, count, bucketCount } = this;
    const gainBounds = this.gainBounds[axis];
    const minGain = bestGain - 2 * this.tieTolerance;
    let hasCandidate = 0;
    for (let bucket = 0; bucket < bucketCount; bucket++) {
      isCandidate[bucket] = +(gainBounds[bucket] >= minGain);
      hasCandidate |= isCandidate[bucket];
    }
    if (!hasCandidate) return 0;
    const { keys, values } = sorter;
    const column = this.columns[axis];
    const bucketIndices = this.bucketIndices[axis];
    let sortedCount = 0;
    for (let i = 0; i < count; i++) {
      if (isCandidate[bucketIndices[i]] === 0) continue;
      keys[sortedCount] = column[i];
      values[sortedCount++] = responses[i];
    }
    sorter.sort(sortedCount);
    return sortedCount;
  }

  /** Evaluates each split in the candidate buckets, and appends running maxima to `maxima`. Returns the new best gain. */
  private scanCandidateBuckets(axis: number, sortedCount: number, bestGain: number, maxima: number[]): number {
    const { isCandidate, count } = this;
    const { keys: coordinates, values: responses } = this.sorter;
    const histogram = this.histograms[axis];
    const minChildSize = this.minChildSizes[axis];
    const minGain = bestGain - 2 * this.tieTolerance;
    let runningMax = maxima.length > 0 ? maxima[maxima.length - 3] : -1;
    for (let bucket = 0, countBefore = 0, sumBefore = 0, index = 0; index < sortedCount; bucket++) {
      const bucketSize = histogram[3 * bucket];
      for (let rank = 1, leftSum = sumBefore; rank <= bucketSize && isCandidate[bucket]; rank++, index++) {
        leftSum += responses[index];
        const leftCount = countBefore + rank;
        if (leftCount < minChildSize || leftCount > count - minChildSize) continue;
        const tiesWithNext = rank < bucketSize && coordinates[index] === coordinates[index + 1];
        if (tiesWithNext) continue;
        const gain = (leftSum * leftSum * count) / (leftCount * (count - leftCount));
        if (gain <= runningMax) continue;
        runningMax = gain;
        if (gain >= minGain) maxima.push(gain, axis, coordinates[index]);
      }
      countBefore += bucketSize;
      sumBefore += histogram[3 * bucket + 1];
    }
    return Math.max(bestGain, runningMax);
  }
}
