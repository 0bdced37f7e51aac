import { logAdd, logSum } from "../../numerics/special.js";
import { AccuracyError } from "../../util/errors.js";
import type { MixingDistribution } from "../priors/mixing.js";
import { Integrand, type RateSeries, type Segment } from "./integrand.js";
import type { LatticeMap } from "./lattice-map.js";

// ∫ series(λ) H(dλ) by the adaptive trapezoid rule on a dyadic lattice in τ. e^λ · series(λ) is a power series with
// positive terms, so its log is convex in log λ, and the chord between two nodes is an upper bound between them. Cells
// with a negligible bound are dropped, and the others are bisected. See docs/algorithms.md, "The integral over the rate".

const MIN_STEP = 2 ** -26;
const MAX_CELLS = 200_000;

export interface Integral {
  logTotal: number;
  segments: Segment[];
  /** Every rate at which the series was evaluated. */
  rates: number[];
}

/** The integral plus e^logAtom, to a relative error of 1e-9. */
export function integrateOverRate(
  series: RateSeries,
  mixing: MixingDistribution,
  map: LatticeMap,
  logAtom: number,
): Integral {
  const integrand = new Integrand(series, mixing, map, logAtom);
  const segments: Segment[] = [];
  let cells = integrand.findUnitCells();
  for (let step = 1; cells.length > 0; step /= 2) {
    if (step < MIN_STEP || cells.length > MAX_CELLS)
      throw new AccuracyError(
        `the integral over the jump rate did not converge: ${cells.length} cells remain at step ${step}`,
      );
    for (const from of cells) integrand.raiseLowEstimate(from);
    const significantCells = cells.filter((from) => integrand.isSignificant(from, step));
    cells = [];
    for (const adjacentCells of groupAdjacentCells(significantCells, step)) {
      const { segment, curvatures } = integrand.evaluateSegment(adjacentCells, step);
      if (step <= mixing.minFeatureWidth / 2 && hasConverged(segment, curvatures, integrand.logLowEstimate))
        segments.push(segment);
      else for (const from of adjacentCells) cells.push(from, from + step / 2);
    }
  }
  segments.sort((a, b) => a.start - b.start);
  const logTotal = logAdd(logAtom, logSum(segments.map(computeLogMass)));
  return { segments, logTotal, rates: integrand.listEvaluatedRates() };
}

function groupAdjacentCells(cells: number[], step: number): number[][] {
  const groups: number[][] = [];
  for (const [i, cell] of cells.entries()) {
    if (cell === cells[i - 1] + step) groups[groups.length - 1].push(cell);
    else groups.push([cell]);
  }
  return groups;
}

export function computeLogMass({ logDensities, logValues, step }: Segment): number {
  return logSum(logValues.map((logValue, i) => logValue + logDensities[i])) + Math.log(step);
}

/** The modulus of the integrand's Fourier transform at 0.9 times the Nyquist frequency, divided by e^logScale. */
export function computeNyquistAmplitude({ logDensities, logValues, step }: Segment, logScale: number): number {
  let [re, im] = [0, 0];
  for (const [i, logValue] of logValues.entries()) {
    const weight = step * Math.exp(logValue + logDensities[i] - logScale);
    re += weight * Math.cos(0.9 * Math.PI * i);
    im += weight * Math.sin(0.9 * Math.PI * i);
  }
  return Math.sqrt(re * re + im * im);
}

/**
 * A segment has converged if no peak can lie undetected between its nodes, and one of two error estimates is small:
 * - Each term of the series is a gamma density with a known Fourier transform, and their aliasing errors sum to below 1e-9.
 * - The integrand's amplitude near the Nyquist frequency is below 1e-6. The rule's error is the amplitude at twice that
 *   frequency, about 1e-12. That squaring is relative to the segment's own mass, so a small segment has a lower limit.
 */
function hasConverged(segment: Segment, curvatures: number[], logLowEstimate: number): boolean {
  const { logDensities, logValues, step } = segment;
  const logScale = Math.max(logLowEstimate, computeLogMass(segment)) - Math.log(step);
  const logTerms = logValues.map((logValue, i) => logValue + logDensities[i]);
  const estimateCurvature = (logs: number[], i: number): number => {
    const curvature = (2 * logs[i] - logs[i - 1] - logs[i + 1]) / (step * step);
    return Number.isFinite(curvature) ? Math.max(0, curvature) : 0;
  };
  const ω = (2 * Math.PI) / step;
  let [mass, aliasingError, undetectedMass] = [0, 0, 0];
  for (const [i, logTerm] of logTerms.entries()) {
    const weight = Math.exp(logTerm - logScale);
    const shape = 1 + Math.max(curvatures[i] + estimateCurvature(logDensities, i), estimateCurvature(logTerms, i));
    // log |Γ(shape + iω) / Γ(shape)|, by Stirling's formula.
    const logTransform = ((shape - 0.5) / 2) * Math.log1p((ω * ω) / (shape * shape)) - ω * Math.atan(ω / shape);
    aliasingError += 2 * weight * Math.exp(logTransform);
    mass += weight;
    const logPeakExcess = (curvatures[i] * step * step) / 8;
    if (logPeakExcess > 1) undetectedMass += Math.exp(logTerm - logScale + logPeakExcess);
  }
  if (!(undetectedMass < 1e-9)) return false;
  if (aliasingError < 1e-9) return true;
  return computeNyquistAmplitude(segment, logScale + Math.log(step)) < 1e-6 * Math.sqrt(Math.min(1, 10 * mass));
}
