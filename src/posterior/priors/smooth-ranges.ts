import { getGaussRule } from "../../numerics/gauss.js";
import { findMaximum, logSum, pow } from "../../numerics/special.js";
import { InputError } from "../../util/errors.js";
import { computeLogSlope, deconvolveAtCount, findCountWithOuterNode } from "./deconvolution.js";
import { LOG_NEGLIGIBLE_MASS, MAX_CONSECUTIVE_COUNT, type SurvivalFormula } from "./survival-formula.js";

// Finds the ranges of counts where a formula's ν is locally a Poisson mixture. The other counts are summed one by one.
// See docs/algorithms.md, "Any tail".

/** The smallest count that is deconvolved, and its lowest interpolation node, where the first panel starts. */
const MIN_SMOOTH_COUNT = 25;
const FIRST_PANEL_START = 1.5;
const MAX_SMOOTH_COUNT = Math.exp(700);
/** The initial panels have these widths in log m, below and above WIDE_PANEL_START. */
const PANEL_LOG_WIDTH = { narrow: 1, wide: 16 };
const WIDE_PANEL_START = 1e18;
const CHEBYSHEV_DEGREE = 16;
/** The tolerance on log ν. Its second part allows for the rounding error of a large log. */
const TOLERANCE = { absolute: 1e-9, relative: 1e-12 };
/** Below this count, the tolerance of h grows. A direct sum corrects most of its error there, and MixingPiece checks the rest. */
const MIN_UNCORRECTED_COUNT = 400;
/** Where log ν falls faster than this, the posterior of M is narrow for any data, so a direct sum is short. */
const STEEP_LOG_SLOPE = -0.01;
const MIN_SMOOTH_LOG_SLOPE = -1;
/** The slope of an irregular ν is measured between two blocks of this many counts. */
const SLOPE_BLOCK_SIZE = 64;
/** Above MAX_CONSECUTIVE_COUNT, a panel's polynomial is compared with ν at this many consecutive integers. */
const SAMPLED_INTEGER_COUNT = 12;
/** An exceptional integer above this count may belong to a periodic pattern, which sampling would miss. */
const MAX_EXCEPTIONAL_COUNT = 1024;
/** The limits on the counts that are neither smooth nor steep, and on the number of panels. */
const MAX_IRREGULAR_COUNTS = 2 ** 19;
const MAX_PANELS = 5000;

export interface Interval {
  from: number;
  to: number;
}

/** Counts that can be deconvolved, within adjacent panels on each of which a polynomial in log m resolves log ν. */
export interface SmoothRange extends Interval {
  panels: Interval[];
  /** Whether it extends to the counts that are negligible or beyond the range of a double. */
  isUnbounded: boolean;
}

/** Throws an InputError if ν is too irregular for the stated accuracy. */
export function findSmoothRanges(formula: SurvivalFormula): SmoothRange[] {
  const ranges: SmoothRange[] = [];
  let lastIrregularCount: number | undefined;
  let [irregularCounts, panelCount] = [0, 0];

  const classifyPanel = (panel: Interval): void => {
    const { from, to } = panel;
    if (irregularCounts > MAX_IRREGULAR_COUNTS || ++panelCount > MAX_PANELS)
      throw createIrregularityError(formula, lastIrregularCount ?? from);
    if (formula.computeLogDecrease(from, to - from + 1) === -Infinity) return;
    if (isSmooth(formula, panel)) appendPanel(ranges, panel);
    else if (isSteep(formula, panel)) return;
    else if (to - from > Math.max(4 * Math.sqrt(from), 1e-6 * from)) {
      const middle = Math.sqrt(from) * Math.sqrt(to);
      classifyPanel({ from, to: middle });
      classifyPanel({ from: middle, to });
    } else {
      lastIrregularCount = from;
      irregularCounts += to - from;
    }
  };

  const isBeyondScan = (x: number): boolean =>
    x >= MAX_SMOOTH_COUNT || formula.logSurvival(Math.floor(x)) < LOG_NEGLIGIBLE_MASS;
  let from = MIN_SMOOTH_COUNT;
  classifyPanel({ from: FIRST_PANEL_START, to: from });
  while (!isBeyondScan(from)) {
    const logWidth = from < WIDE_PANEL_START ? PANEL_LOG_WIDTH.narrow : PANEL_LOG_WIDTH.wide;
    const to = Math.min(MAX_SMOOTH_COUNT, from * Math.exp(logWidth));
    classifyPanel({ from, to });
    from = to;
  }
  if (irregularCounts > MAX_IRREGULAR_COUNTS) throw createIrregularityError(formula, lastIrregularCount ?? from);
  const lastRange = ranges.at(-1);
  if (lastRange && isBeyondScan(lastRange.to)) lastRange.isUnbounded = true;
  return ranges.map(excludeEnds).filter((range) => range.from < range.to);
}

/** Keeps the counts whose interpolation nodes are all within the panels. */
function excludeEnds(range: SmoothRange): SmoothRange {
  const to = range.isUnbounded ? range.to : findCountWithOuterNode(range.to, 1);
  return { ...range, from: findCountWithOuterNode(range.from, -1), to };
}

export function createIrregularityError({ text }: SurvivalFormula, count: number): InputError {
  return new InputError(
    `survival = ${text} is too irregular near m = ${Number(count.toPrecision(3))} to compute the posterior to its stated accuracy. ` +
      `P(M = m) must be smooth on the scale √m, or fall by 1% per count, at all but ${MAX_IRREGULAR_COUNTS} counts`,
  );
}

function appendPanel(ranges: SmoothRange[], panel: Interval): void {
  const lastRange = ranges.at(-1);
  if (lastRange?.to === panel.from) {
    lastRange.to = panel.to;
    lastRange.panels.push(panel);
  } else ranges.push({ ...panel, panels: [panel], isUnbounded: false });
}

/** Whether ν falls steeply at both ends of the panel, or rises steeply at both. */
function isSteep(formula: SurvivalFormula, { from, to }: Interval): boolean {
  const ends = [from, to].map((x) => {
    const [first, second] = [0, SLOPE_BLOCK_SIZE].map((offset) =>
      formula.computeLogDecrease(Math.floor(x) + offset, SLOPE_BLOCK_SIZE),
    );
    const isNegligible = formula.logSurvival(Math.floor(x)) < LOG_NEGLIGIBLE_MASS && first > -Infinity;
    return { x, logSlope: isNegligible ? -Infinity : (second - first) / SLOPE_BLOCK_SIZE };
  });
  return (
    ends.every(({ logSlope }) => logSlope < STEEP_LOG_SLOPE) ||
    ends.every(({ x, logSlope }) => logSlope * Math.sqrt(x) > 1)
  );
}

/** Throws if the formula is smooth between the integers, but has exceptions at large ones. */
function isSmooth(formula: SurvivalFormula, panel: Interval): boolean {
  const { from, to } = panel;
  const logWidth = Math.log(to / from);
  const getPoint = (fraction: number): number => from * Math.exp(fraction * logWidth);
  const logMasses = Array.from({ length: CHEBYSHEV_DEGREE + 1 }, (_, i) =>
    formula.computeLogDecrease(getPoint((1 + Math.cos((Math.PI * i) / CHEBYSHEV_DEGREE)) / 2), 1),
  );
  const tolerance = TOLERANCE.absolute + TOLERANCE.relative * findMaximum(logMasses.map(Math.abs));
  const coefficients = computeChebyshevCoefficients(logMasses);
  const isSmoothOnReals =
    Number.isFinite(tolerance) &&
    coefficients.slice(-3).every((coefficient) => Math.abs(coefficient) < tolerance) &&
    Math.abs(computeHazardMismatch(formula, panel)) < tolerance &&
    [from, getPoint(0.5), to].every((count) => count < MIN_SMOOTH_COUNT || canDeconvolve(formula, count, tolerance));
  if (!isSmoothOnReals) return false;

  const exceptionalCount = listSampledIntegers(panel).findLast((m) => {
    const angle = Math.acos(Math.min(1, (2 * Math.log(m / from)) / logWidth - 1));
    const interpolated = coefficients.reduce((sum, coefficient, k) => sum + coefficient * Math.cos(k * angle), 0);
    return !(Math.abs(formula.logMass(m) - interpolated) < 10 * tolerance);
  });
  if (exceptionalCount === undefined) return true;
  if (exceptionalCount > MAX_EXCEPTIONAL_COUNT) throw createIrregularityError(formula, exceptionalCount);
  return false;
}

function listSampledIntegers({ from, to }: Interval): number[] {
  const first = Math.ceil(from);
  const last = Math.min(to, Math.max(MAX_CONSECUTIVE_COUNT, first + SAMPLED_INTEGER_COUNT));
  return Array.from({ length: Math.floor(last) - first + 1 }, (_, i) => first + i);
}

/** The Chebyshev coefficients of the polynomial with `values` at the points cos(πi / degree). */
function computeChebyshevCoefficients(values: number[]): number[] {
  const degree = values.length - 1;
  const getWeight = (index: number): number => (index === 0 || index === degree ? 0.5 : 1);
  return values.map((_, k) => {
    const sum = values.reduce(
      (total, value, i) => total + getWeight(i) * value * Math.cos((Math.PI * i * k) / degree),
      0,
    );
    return (2 * getWeight(k) * sum) / degree;
  });
}

/**
 * Detects mass between the sampled points. The integral of log(S(x) / S(x + 1)) over the panel equals that of
 * log(S(from + t) / S(to + t)) over t in [0, 1]. This returns the log ratio of their Gauss rules.
 */
function computeHazardMismatch(formula: SurvivalFormula, { from, to }: Interval): number {
  const { nodes, weights } = getGaussRule(CHEBYSHEV_DEGREE / 2);
  const integrate = (logIntegrand: (t: number) => number): number =>
    logSum(nodes.map((t, i) => Math.log(weights[i]) + logIntegrand(t)));
  const logWidth = Math.log1p((to - from) / from);
  const logLocalIntegral = integrate((t) => {
    const x = from * Math.exp(t * logWidth);
    return formula.computeLogHazard(x, 1) + Math.log(x * logWidth);
  });
  return logLocalIntegral - integrate((t) => formula.computeLogHazard(from + t, to - from));
}

/** A ν that rises faster than 1 / √m has an h whose mass lies at higher counts than its own, so it is excluded. */
function canDeconvolve(formula: SurvivalFormula, count: number, tolerance: number): boolean {
  const logSlope = computeLogSlope(formula, count);
  if (!(logSlope >= MIN_SMOOTH_LOG_SLOPE && logSlope * Math.sqrt(count) <= 1)) return false;
  const { logDensity, relativeError } = deconvolveAtCount(formula, count, logSlope);
  return Number.isFinite(logDensity) && relativeError < tolerance * Math.max(1, pow(MIN_UNCORRECTED_COUNT / count, 6));
}
