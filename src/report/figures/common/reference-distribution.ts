import { mean, min, sampleStandardDeviation } from "simple-statistics";
import { normalCdf, normalQuantile } from "../../../numerics/special.js";
import type { FigureSpec } from "../../../spec/schema/report-keys.js";
import { getOrderStatisticBand } from "../../../statistics/simultaneous-band.js";
import { formatValue } from "../../labels.js";
import { filterByRole } from "./chart.js";
import { listUnique } from "./figure-data.js";
import type { Range, Sample, SampleSet } from "./samples.js";
import type { ChartLayer, PositionEncoding } from "./vega-types.js";

// The distribution with which an `ecdf` or `qq` figure compares a sample.

/** Fewer values leave no freedom once their mean and standard deviation are fitted. */
const MIN_FITTED_VALUES = 4;
/** A finer lattice is treated as continuous. */
const MAX_LATTICE_POINTS = 1e5;
/** The distance from a lattice point, in steps, within which a value counts as that point. */
const LATTICE_TOLERANCE = 1e-6;
const OUTSIDE_MARK = "†";

/** The points `first` + k × `step`, for k from 0 to `count` − 1. */
export interface Lattice {
  first: number;
  step: number;
  count: number;
}

export interface ReferenceDistribution {
  /** A noun phrase for the caption. */
  description: string;
  /** True if the parameters are estimated from the sample. */
  isFitted: boolean;
  /** Set for a discrete uniform distribution. */
  lattice?: Lattice;
  getProbability(value: number): number;
  getQuantile(probability: number): number;
}

function createNormalDistribution(location: number, scale: number, isFitted: boolean): ReferenceDistribution {
  return {
    description: isFitted ? "the normal distribution with their mean and SD" : "the standard normal distribution",
    isFitted,
    getProbability: (value) => normalCdf((value - location) / scale),
    getQuantile: (probability) => location + scale * normalQuantile(probability),
  };
}

function createUniformDistribution([low, high]: Range): ReferenceDistribution {
  return {
    description: `the uniform distribution on [${formatValue(low)}, ${formatValue(high)}]`,
    isFitted: false,
    getProbability: (value) => Math.min(1, Math.max(0, (value - low) / (high - low))),
    getQuantile: (probability) => low + probability * (high - low),
  };
}

function createLatticeDistribution(lattice: Lattice, qualifier: string): ReferenceDistribution {
  const { first, step, count } = lattice;
  const points = step === 1 ? "the integers" : `${count} equally spaced points`;
  const last = first + (count - 1) * step;
  return {
    description: `the uniform distribution on ${points} from ${formatValue(first)} to ${formatValue(last)}${qualifier}`,
    isFitted: false,
    lattice,
    getProbability: (value) => countLatticePoints(lattice, value) / count,
    getQuantile: (probability) => first + step * Math.max(0, Math.ceil(probability * count) - 1),
  };
}

/** The number of points of `lattice` up to `value`. */
export function countLatticePoints({ first, step, count }: Lattice, value: number): number {
  return Math.min(count, Math.max(0, Math.floor((value - first) / step + LATTICE_TOLERANCE) + 1));
}

/**
 * Detects fractions such as rank / draws, or the p-values of a permutation test. Either end of `range` may be impossible,
 * so an end is dropped if no value reaches it and one reaches the next point.
 */
function findFractionLattice(sorted: number[], [low, high]: Range): Lattice | undefined {
  const distinctValues = listUnique(sorted);
  if (distinctValues.length < 3) return undefined;
  const step = min(distinctValues.slice(1).map((value, i) => value - distinctValues[i]));
  const countSteps = (value: number): number => (value - sorted[0]) / step;
  const isOnLattice = (value: number): boolean =>
    Math.abs(countSteps(value) - Math.round(countSteps(value))) < LATTICE_TOLERANCE;
  if ((high - low) / step > MAX_LATTICE_POINTS || !distinctValues.every(isOnLattice)) return undefined;
  const countPointsBeyond = (distance: number): number => {
    const stepCount = distance / step;
    return Math.abs(stepCount - 1) < LATTICE_TOLERANCE ? 0 : Math.floor(stepCount + LATTICE_TOLERANCE);
  };
  const last = sorted[sorted.length - 1];
  const [countBelow, countAbove] = [sorted[0] - low, high - last].map(countPointsBeyond);
  return {
    first: sorted[0] - countBelow * step,
    step,
    count: countBelow + Math.round(countSteps(last)) + 1 + countAbove,
  };
}

/** The support is the measure's bounds, or else [0, 1] if that holds the values. Integers need no bounds. */
function findUniformDistribution({ row, sorted }: Sample): ReferenceDistribution | undefined {
  const [smallest, largest] = [sorted[0], sorted[sorted.length - 1]];
  const declaredRange = row.bounds?.every(Number.isFinite) ? ([...row.bounds] as Range) : undefined;
  const knownRange = declaredRange ?? (smallest >= 0 && largest <= 1 ? ([0, 1] as Range) : undefined);
  if (sorted.every(Number.isInteger) && (declaredRange || largest > 1)) {
    // Ranks start at 0 or at 1.
    const [low, high] = declaredRange ?? [smallest === 1 ? 1 : Math.min(0, smallest), largest];
    const lattice = { first: Math.ceil(low), step: 1, count: Math.floor(high) - Math.ceil(low) + 1 };
    return createLatticeDistribution(lattice, declaredRange ? "" : ", the largest value");
  }
  if (!knownRange) return undefined;
  const lattice = findFractionLattice(sorted, knownRange);
  return lattice ? createLatticeDistribution(lattice, "") : createUniformDistribution(knownRange);
}

/** Returns undefined if the sample does not determine the distribution. */
export function findReferenceDistribution(
  sample: Sample,
  against: FigureSpec["against"] = "normal",
): ReferenceDistribution | undefined {
  const { sorted } = sample;
  if (against === "standard-normal") return createNormalDistribution(0, 1, false);
  if (against === "uniform") return findUniformDistribution(sample);
  if (sorted.length < MIN_FITTED_VALUES || sorted[0] === sorted[sorted.length - 1]) return undefined;
  return createNormalDistribution(mean(sorted), sampleStandardDeviation(sorted), true);
}

/** How a sample compares with its reference distribution. */
export interface BandCheck {
  distribution: ReferenceDistribution;
  isInside: boolean;
}

/** Names the reference distributions, and counts the samples that leave their bands. An undefined check has no band. */
export function describeBands(checks: (BandCheck | undefined)[], against: FigureSpec["against"]): string {
  const bandChecks = checks.filter((check) => check !== undefined);
  const descriptions = listUnique(bandChecks.map(({ distribution }) => distribution.description));
  const name = descriptions.length === 1 ? descriptions[0] : "the uniform distribution on each sample's own range";
  const outsideCount = bandChecks.filter(({ isInside }) => !isInside).length;
  const outcome =
    checks.length === 1
      ? `The values ${outsideCount === 0 ? "stay inside" : "leave"} it.`
      : `${outsideCount} of ${bandChecks.length} samples ${outsideCount === 1 ? "leaves its" : "leave their"} band${outsideCount > 0 ? ` (${OUTSIDE_MARK})` : ""}.`;
  const reason =
    against === "uniform"
      ? "the values are neither integers nor in [0, 1], so the measure needs bounds"
      : `the values are all equal, or fewer than ${MIN_FITTED_VALUES}`;
  const sentences = [
    bandChecks.length > 0 && `The grey band is a simultaneous 95% band for ${name}. ${outcome}`,
    bandChecks.length < checks.length && `Where there is no band, ${reason}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Marks the titles of the panels in which a sample leaves its band. */
export function markPanelsOutsideBand(
  { samples, panelLabels }: SampleSet,
  checks: (BandCheck | undefined)[],
): string[] {
  const markedPanels = new Set(samples.filter((_, i) => checks[i]?.isInside === false).map(({ panel }) => panel));
  return panelLabels.map((label, panel) => (markedPanels.has(panel) ? `${label} ${OUTSIDE_MARK}` : label));
}

export function describeBandCheck(check: BandCheck | undefined): string | undefined {
  return check && (check.isInside ? "stays inside the band" : "leaves the band");
}

/** Some of a sample's order statistics, each with the limits of the band at its rank. */
export interface OrderStatisticCheck extends BandCheck {
  /** 1-based. */
  ranks: number[];
  values: number[];
  lower: number[];
  upper: number[];
}

/** For a discrete distribution the band is conservative. */
export function checkOrderStatistics({ sorted }: Sample, distribution: ReferenceDistribution): OrderStatisticCheck {
  const band = getOrderStatisticBand(sorted.length, distribution.isFitted);
  const values = band.ranks.map((rank) => sorted[rank - 1]);
  const [lower, upper] = [band.lower, band.upper].map((limits) => limits.map(distribution.getQuantile));
  const tolerance = LATTICE_TOLERANCE * (distribution.lattice?.step ?? 0);
  const isInside = values.every((value, k) => value >= lower[k] - tolerance && value <= upper[k] + tolerance);
  return { distribution, isInside, ranks: band.ranks, values, lower, upper };
}

/** The layers for the data with the roles `band` and `expected`. A band is a polygon with the corners `x` and `y`. */
export function createBandLayers(x: PositionEncoding, y: PositionEncoding): ChartLayer[] {
  const encoding = { x, y, detail: { field: "curve" } };
  const path = { type: "line", order: false, clip: true } as const;
  return [
    {
      ...filterByRole("band", ["x", "y"]),
      mark: { ...path, interpolate: "linear-closed", fill: "#000", fillOpacity: 0.14, strokeWidth: 0 },
      encoding,
    },
    { ...filterByRole("expected", ["x", "y"]), mark: { ...path, stroke: "#555", strokeWidth: 0.7 }, encoding },
  ];
}
