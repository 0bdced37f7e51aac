import type { Variates } from "../../numerics/random.js";
import type { HeightPrior } from "../groups.js";
import { computeLimitRank, getLimitProbabilities } from "./credible-limits.js";
import type { Draw } from "./steps.js";

/** The values of a draw at sorted points. An unbuilt draw has an independent height from the prior at each point. */
export function evaluateDraw(
  draw: Draw,
  points: Float64Array,
  { a, b }: HeightPrior,
  variates: Variates,
): Float64Array {
  let step = 0;
  return points.map((point) => {
    if (!draw.built) return variates.beta(a, b);
    while (step < draw.jumps.length && draw.jumps[step] <= point) step++;
    return draw.heights[step];
  });
}

/** Above this number of curves, a band stores a histogram for each grid point instead of the curves. */
const MAX_STORED_CURVES = 10_000;

// A value w is binned by the angle arcsin √w, in which a posterior's standard deviation does not depend on w. No bin is
// wider than 5e-5 in w. Near 0 and 1 a Beta density can be unbounded, so there the bins are uniform in the log of the angle.
const ANGLE_BIN_WIDTH = Math.PI / 2 ** 16;
/** The angle, in bin widths, below which the bins are logarithmic. */
const LOG_SCALE_LIMIT = 16;
/** The number of logarithmic bins at each end. The outermost holds all values within 1e-100 of the end. */
const LOG_BIN_COUNT = 1728;
const HALF_BIN_COUNT = LOG_BIN_COUNT + 2 ** 14 - LOG_SCALE_LIMIT;
const BIN_COUNT = 2 * HALF_BIN_COUNT;

export interface BandLimits {
  lower: number[];
  upper: number[];
}

/** A pointwise credible band of curves with values in [0, 1] on one grid. Its memory is bounded for any number of curves. */
export class Band {
  private storedCurves: Float64Array[] = [];
  /** BIN_COUNT counts for each grid point. */
  private histograms: Uint32Array | undefined;
  private curveCount = 0;

  /** `rankOffset` is uniform on [0, 1): see computeLimitRank. */
  constructor(private readonly rankOffset: number) {}

  addCurve(curve: Float64Array): void {
    this.curveCount++;
    this.storedCurves.push(curve);
    if (this.curveCount <= MAX_STORED_CURVES) return;
    this.histograms ??= new Uint32Array(curve.length * BIN_COUNT);
    for (const storedCurve of this.storedCurves) addToHistograms(this.histograms, storedCurve);
    this.storedCurves = [];
  }

  /** The equal-tailed limits at each grid point. */
  computeLimits(credibility: number): BandLimits {
    const [lowerRank, upperRank] = getLimitProbabilities(credibility).map((probability) =>
      computeLimitRank(probability, this.curveCount, this.rankOffset),
    );
    const { histograms, storedCurves } = this;
    const limits: BandLimits = { lower: [], upper: [] };
    if (histograms) {
      for (let start = 0; start < histograms.length; start += BIN_COUNT) {
        const histogram = histograms.subarray(start, start + BIN_COUNT);
        limits.lower.push(estimateOrderStatistic(histogram, lowerRank));
        limits.upper.push(estimateOrderStatistic(histogram, upperRank));
      }
      return limits;
    }
    const column = new Float64Array(storedCurves.length);
    for (let point = 0; point < storedCurves[0].length; point++) {
      for (let i = 0; i < column.length; i++) column[i] = storedCurves[i][point];
      column.sort();
      limits.lower.push(column[lowerRank - 1]);
      limits.upper.push(column[upperRank - 1]);
    }
    return limits;
  }
}

function addToHistograms(histograms: Uint32Array, curve: Float64Array): void {
  for (let point = 0, bin = 0; point < curve.length; point++) {
    if (point === 0 || curve[point] !== curve[point - 1]) bin = findBin(curve[point]);
    histograms[point * BIN_COUNT + bin]++;
  }
}

function findBin(value: number): number {
  const angle = Math.asin(Math.sqrt(Math.min(value, 1 - value))) / ANGLE_BIN_WIDTH;
  const offset =
    angle >= LOG_SCALE_LIMIT ? angle - LOG_SCALE_LIMIT : LOG_SCALE_LIMIT * Math.log(angle / LOG_SCALE_LIMIT);
  const binFromEnd = Math.max(0, Math.min(HALF_BIN_COUNT - 1, Math.floor(LOG_BIN_COUNT + offset)));
  return value <= 0.5 ? binFromEnd : BIN_COUNT - 1 - binFromEnd;
}

/** The inverse of findBin, for a fractional bin index. */
function getValueAtBin(bin: number): number {
  const offset = Math.min(bin, BIN_COUNT - bin) - LOG_BIN_COUNT;
  const angle = offset >= 0 ? offset + LOG_SCALE_LIMIT : LOG_SCALE_LIMIT * Math.exp(offset / LOG_SCALE_LIMIT);
  const sine = Math.sin(angle * ANGLE_BIN_WIDTH);
  return bin <= HALF_BIN_COUNT ? sine * sine : 1 - sine * sine;
}

/** The value of a rank, counted from 1, assuming that the values in a bin are evenly spaced. */
function estimateOrderStatistic(histogram: Uint32Array, rank: number): number {
  let bin = 0;
  let rankInBin = rank;
  for (; histogram[bin] < rankInBin; bin++) rankInBin -= histogram[bin];
  return getValueAtBin(bin + rankInBin / (histogram[bin] + 1));
}
