import { exp2, getExponent } from "./arithmetic";
import { CUT, CUT_IMAGINARY, GAPS } from "./layout";

/** Below this argument, six terms of the exponential series are exact to the last bit. */
const SHORT_SERIES_LIMIT: f64 = 0.008;

/** 1 − e^(−x), for x below SHORT_SERIES_LIMIT. */
function computeSmallCutProbability(x: v128): v128 {
  let series = f64x2.sub(f64x2.splat(1.0 / 120), f64x2.mul(x, f64x2.splat(1.0 / 720)));
  series = f64x2.sub(f64x2.splat(1.0 / 24), f64x2.mul(x, series));
  series = f64x2.sub(f64x2.splat(1.0 / 6), f64x2.mul(x, series));
  series = f64x2.sub(f64x2.splat(0.5), f64x2.mul(x, series));
  return f64x2.mul(x, f64x2.sub(f64x2.splat(1), f64x2.mul(x, series)));
}

/**
 * For each gap g, stores e^(−x) in `noCuts` and 1 − e^(−x) in `cuts`, both to full relative precision, where
 * x = min(rate · g, maxJumps) and maxJumps ≤ 512. e^x − 1 comes from a Taylor series at x / 2^k and k argument doublings.
 */
export function computeCutProbabilities(
  gaps: usize,
  noCuts: usize,
  cuts: usize,
  bytes: usize,
  rate: f64,
  maxJumps: f64,
): void {
  const one = f64x2.splat(1);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    let x = f64x2.pmin(f64x2.mul(v128.load(gaps + offset), f64x2.splat(rate)), f64x2.splat(maxJumps));
    if (i64x2.all_true(f64x2.lt(x, f64x2.splat(SHORT_SERIES_LIMIT)))) {
      const cut = inline.always(computeSmallCutProbability(x));
      v128.store(noCuts + offset, f64x2.sub(one, cut));
      v128.store(cuts + offset, cut);
      continue;
    }
    let doublings = 0;
    if (v128.any_true(f64x2.gt(x, f64x2.splat(0.03125)))) {
      doublings = v128.any_true(f64x2.gt(x, f64x2.splat(8))) ? (maxJumps > 64 ? 14 : 11) : 8;
      x = f64x2.mul(x, f64x2.splat(exp2(-doublings)));
    }
    let expm1 = f64x2.add(f64x2.splat(1.0 / 5040), f64x2.mul(x, f64x2.splat(1.0 / 40320)));
    expm1 = f64x2.add(f64x2.splat(1.0 / 720), f64x2.mul(x, expm1));
    expm1 = f64x2.add(f64x2.splat(1.0 / 120), f64x2.mul(x, expm1));
    expm1 = f64x2.add(f64x2.splat(1.0 / 24), f64x2.mul(x, expm1));
    expm1 = f64x2.add(f64x2.splat(1.0 / 6), f64x2.mul(x, expm1));
    expm1 = f64x2.add(f64x2.splat(0.5), f64x2.mul(x, expm1));
    expm1 = f64x2.mul(x, f64x2.add(one, f64x2.mul(x, expm1)));
    for (; doublings > 0; doublings--) expm1 = f64x2.mul(expm1, f64x2.add(expm1, f64x2.splat(2)));
    const noCut = f64x2.div(one, f64x2.add(one, expm1));
    v128.store(noCuts + offset, noCut);
    v128.store(cuts + offset, f64x2.mul(expm1, noCut));
  }
}

/**
 * Marks each jump by a complex z, given z − 1 = real + i · imaginary. For a gap g, this adds e^(rate · g · (z − 1)) − 1
 * to the cut probability, which makes it e^(−rate · g) (e^(rate · g · z) − 1). It uses a series and doublings, as above.
 */
export function markCuts(columns: usize, stride: usize, bytes: usize, rate: f64, real: f64, imaginary: f64): void {
  const one = f64x2.splat(1);
  const modulus = sqrt(real * real + imaginary * imaginary);
  for (let row = columns; row < columns + bytes; row += 16) {
    const maxGap = max(load<f64>(row + GAPS * stride), load<f64>(row + GAPS * stride, 8));
    const doublings = max(0, getExponent(maxGap * rate * modulus) + 6);
    const x = f64x2.mul(v128.load(row + GAPS * stride), f64x2.splat(rate * exp2(-doublings)));
    const yReal = f64x2.mul(x, f64x2.splat(real));
    const yImaginary = f64x2.mul(x, f64x2.splat(imaginary));
    let expm1Real = f64x2.splat(0);
    let expm1Imaginary = expm1Real;
    for (let k: f64 = maxGap * rate * modulus < 1e-3 ? 5 : 8; k >= 1; k--) {
      const inverse = f64x2.splat(1 / k);
      const expReal = f64x2.add(expm1Real, one);
      expm1Real = f64x2.mul(inverse, f64x2.sub(f64x2.mul(yReal, expReal), f64x2.mul(yImaginary, expm1Imaginary)));
      expm1Imaginary = f64x2.mul(inverse, f64x2.add(f64x2.mul(yImaginary, expReal), f64x2.mul(yReal, expm1Imaginary)));
    }
    for (let remaining = doublings; remaining > 0; remaining--) {
      const expReal = f64x2.add(expm1Real, one);
      expm1Real = f64x2.sub(f64x2.mul(expm1Real, f64x2.add(expReal, one)), f64x2.mul(expm1Imaginary, expm1Imaginary));
      expm1Imaginary = f64x2.mul(f64x2.add(expm1Imaginary, expm1Imaginary), expReal);
    }
    v128.store(row + CUT * stride, f64x2.add(v128.load(row + CUT * stride), expm1Real));
    v128.store(row + CUT_IMAGINARY * stride, expm1Imaginary);
  }
}
