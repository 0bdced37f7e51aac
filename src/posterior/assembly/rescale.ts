/** Adding 2^52 to an integer moves it into the low bits of the double. */
const TWO_TO_52: f64 = 4503599627370496.0;
/** 2^52 plus the exponent bias of 1023. */
const BIASED_TWO_TO_52: f64 = 4503599627371519.0;

/** 2^e in each lane, for an integer e in [−1022, 1023]. */
function exp2Lanes(exponents: v128): v128 {
  return i64x2.shl(f64x2.add(exponents, f64x2.splat(BIASED_TWO_TO_52)), 52);
}

/** 2^e in each lane, flushed to 0 for e ≤ −560. */
function exp2OrFlush(exponents: v128): v128 {
  const flushThreshold = f64x2.splat(-560);
  return v128.and(exp2Lanes(f64x2.pmax(exponents, flushThreshold)), f64x2.gt(exponents, flushThreshold));
}

/**
 * Normalises a state that has a mantissa and an exponent at each node, and raises each exponent to at least `minExponent`.
 * Sets `inflow` to weights · 2^(minExponent − exponent) and `scales` to 2^(exponent − maxExponent). Returns maxExponent.
 */
export function rescaleState(
  state: usize,
  exponents: usize,
  weights: usize,
  inflow: usize,
  scales: usize,
  bytes: usize,
  minExponent: f64,
): f64 {
  const minExponents = f64x2.splat(minExponent);
  const twoTo52 = f64x2.splat(TWO_TO_52);
  let maxExponents = minExponents;
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const mantissa = v128.load(state + offset);
    const oldExponent = v128.load(exponents + offset);
    const mantissaExponent = f64x2.sub(v128.or(i64x2.shr_u(mantissa, 52), twoTo52), f64x2.splat(BIASED_TWO_TO_52));
    const exponent = f64x2.pmax(f64x2.add(oldExponent, mantissaExponent), minExponents);
    const significand = v128.or(v128.and(mantissa, i64x2.splat(0xfffffffffffff)), f64x2.splat(1));
    const normalised = v128.and(significand, f64x2.gt(mantissa, f64x2.splat(0)));
    v128.store(
      state + offset,
      f64x2.mul(normalised, exp2OrFlush(f64x2.sub(f64x2.add(oldExponent, mantissaExponent), exponent))),
    );
    v128.store(exponents + offset, exponent);
    v128.store(inflow + offset, f64x2.mul(v128.load(weights + offset), exp2OrFlush(f64x2.sub(minExponents, exponent))));
    maxExponents = f64x2.pmax(maxExponents, exponent);
  }
  const maxExponent = max(f64x2.extract_lane(maxExponents, 0), f64x2.extract_lane(maxExponents, 1));
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    v128.store(scales + offset, exp2OrFlush(f64x2.sub(v128.load(exponents + offset), f64x2.splat(maxExponent))));
  }
  return maxExponent;
}
