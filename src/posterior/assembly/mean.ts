import { exp2 } from "./arithmetic";
import {
  BACKWARD_OFFSET,
  CUT,
  CUT_IMAGINARY,
  EXPONENTS,
  MEAN_REGISTER,
  MOMENTS,
  MOMENTS_IMAGINARY,
  POSITIONS,
  SERIES_COEFFICIENTS,
  SUMS,
  SUMS_IMAGINARY,
} from "./layout";

// The posterior mean between the first and the last group, for mean/poisson-mean.ts. One vector holds one complex number.

function multiply(a: v128, b: v128): v128 {
  const realTerms = f64x2.mul(v128.shuffle<f64>(a, a, 0, 0), b);
  const imaginaryTerms = f64x2.mul(v128.shuffle<f64>(a, a, 1, 1), v128.shuffle<f64>(b, b, 1, 0));
  return f64x2.add(realTerms, f64x2.mul(imaginaryTerms, f64x2(-1, 1)));
}

function scale(a: v128, factor: f64): v128 {
  return f64x2.mul(a, f64x2.splat(factor));
}

function getRealPart(a: v128): f64 {
  return f64x2.extract_lane(a, 0);
}

function loadComplex(row: usize, stride: usize, realColumn: i32, imaginaryColumn: i32, isComplex: bool): v128 {
  return f64x2(load<f64>(row + realColumn * stride), isComplex ? load<f64>(row + imaginaryColumn * stride) : 0);
}

/** Below these expected numbers of jumps, 4 and MAX_TERMS terms of a series are exact to 3e-13 of the first term. */
const SHORT_SERIES_LIMIT: f64 = 1e-3;
const SERIES_LIMIT: f64 = 1 / 16.0;
const MAX_TERMS = 9;

/** Stores the coefficient of x^k in `computeMarkedCut`, which is ((z − 1)^k − (−1)^k) / k!, for k from 1. */
function storeSeriesCoefficients(z: v128): void {
  let markedTerm = f64x2(1, 0);
  let unmarkedTerm = markedTerm;
  for (let k = 1; k <= MAX_TERMS; k++) {
    markedTerm = scale(multiply(markedTerm, f64x2.sub(z, f64x2(1, 0))), 1 / f64(k));
    unmarkedTerm = scale(unmarkedTerm, -1 / f64(k));
    v128.store(SERIES_COEFFICIENTS + 16 * k, f64x2.sub(markedTerm, unmarkedTerm));
  }
}

/** One step of Horner's rule. */
function addTerm(higherTerms: v128, k: i32, x: v128): v128 {
  return f64x2.mul(x, f64x2.add(higherTerms, v128.load(SERIES_COEFFICIENTS + 16 * k)));
}

/** e^(−x) (e^(xz) − 1): the weight of a cut in an interval with x expected jumps, each marked by z. */
function computeMarkedCut(x: f64, z: v128): v128 {
  if (x >= SERIES_LIMIT) return computeMarkedCutDirectly(x, getRealPart(z), f64x2.extract_lane(z, 1));
  const xs = f64x2.splat(x);
  let series = f64x2.splat(0);
  if (x >= SHORT_SERIES_LIMIT) for (let k = MAX_TERMS; k > 4; k--) series = addTerm(series, k, xs);
  return addTerm(addTerm(addTerm(addTerm(series, 4, xs), 3, xs), 2, xs), 1, xs);
}

function computeMarkedCutDirectly(x: f64, cos: f64, sin: f64): v128 {
  if (sin === 0) return f64x2(1 - Math.exp(-x), 0);
  const modulus = Math.exp(-x * (cos > 0 ? (sin * sin) / (1 + cos) : 1 - cos));
  return f64x2(modulus * Math.cos(x * sin) - Math.exp(-x), modulus * Math.sin(x * sin));
}

/** e^(−x): the probability of no jump in an interval with x expected jumps. */
function computeNoCut(x: f64): f64 {
  return x < SHORT_SERIES_LIMIT ? 1 - x * (1 - x * (1 / 2.0 - x * (1 / 6.0 - x * (1 / 24.0)))) : Math.exp(-x);
}

/**
 * Overwrites each of the sorted `points` with the posterior mean there. It starts in the gap before `group`, and returns
 * the gap in which it stops. The columns must hold a forward and a backward pass. Their products are multiplied by the
 * complex weight, and by 2^(the sum of their exponents − referenceExponent). Each jump is marked by cos + i · sin.
 */
export function computeMeanInGaps(
  columns: usize,
  stride: usize,
  groupCount: i32,
  group: i32,
  points: usize,
  bytes: usize,
  rate: f64,
  cos: f64,
  sin: f64,
  weightReal: f64,
  weightImaginary: f64,
  referenceExponent: f64,
  priorMean: f64,
): i32 {
  const isComplex = sin !== 0;
  const mark = f64x2(cos, sin);
  const end = points + bytes;
  storeSeriesCoefficients(mark);
  let leftMean = load<f64>(MEAN_REGISTER);
  for (; group < groupCount; group++) {
    const left = columns + 8 * usize(group - 1);
    const right = columns + BACKWARD_OFFSET * stride + 8 * usize(groupCount - 1 - group);
    const exponent = load<f64>(left + EXPONENTS * stride) + load<f64>(right + EXPONENTS * stride) - referenceExponent;
    const weight = scale(f64x2(weightReal, weightImaginary), exp2(i32(max(-1022.0, min(1023.0, exponent)))));

    // Given a cut in this gap, the height inside it is the left run's, the right run's, or a new one from the prior.
    const leftSum = inline.always(
      multiply(weight, inline.always(loadComplex(left, stride, SUMS, SUMS_IMAGINARY, isComplex))),
    );
    const leftMoment = inline.always(
      multiply(weight, inline.always(loadComplex(left, stride, MOMENTS, MOMENTS_IMAGINARY, isComplex))),
    );
    const rightSum = inline.always(loadComplex(right, stride, SUMS, SUMS_IMAGINARY, isComplex));
    const rightMoment = inline.always(loadComplex(right, stride, MOMENTS, MOMENTS_IMAGINARY, isComplex));
    const leftHeight = inline.always(multiply(leftMoment, rightSum));
    const changeToRight = f64x2.sub(inline.always(multiply(leftSum, rightMoment)), leftHeight);
    const changeToPrior = f64x2.sub(scale(inline.always(multiply(leftSum, rightSum)), priorMean), leftHeight);

    const gapStart = load<f64>(left + POSITIONS * stride);
    const gapEnd = load<f64>(left + POSITIONS * stride, 8);
    for (; points < end && load<f64>(points) < gapEnd; points += 8) {
      const jumpsBefore = rate * (load<f64>(points) - gapStart);
      const jumpsAfter = rate * (gapEnd - load<f64>(points));
      const noCutAfter = inline.always(computeNoCut(jumpsAfter));
      const cutAfter = inline.always(computeMarkedCut(jumpsAfter, mark));
      const cutBefore = inline.always(computeMarkedCut(jumpsBefore, mark));
      const change = f64x2.add(scale(changeToRight, noCutAfter), inline.always(multiply(cutAfter, changeToPrior)));
      store<f64>(points, leftMean + getRealPart(inline.always(multiply(cutBefore, change))));
    }
    if (points === end) break;
    const cut = inline.always(loadComplex(left + 8, stride, CUT, CUT_IMAGINARY, isComplex));
    leftMean += getRealPart(inline.always(multiply(cut, changeToRight)));
  }
  store<f64>(MEAN_REGISTER, leftMean);
  return group;
}
