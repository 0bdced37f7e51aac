export function sumLanes(vector: v128): f64 {
  return f64x2.extract_lane(vector, 0) + f64x2.extract_lane(vector, 1);
}

/** ⌊log₂ |value|⌋ for a normal double. */
export function getExponent(value: f64): i32 {
  return i32((reinterpret<u64>(value) >> 52) & 0x7ff) - 1023;
}

/** 2^exponent, for an exponent in [−1022, 1023]. */
export function exp2(exponent: i32): f64 {
  return reinterpret<f64>(u64(exponent + 1023) << 52);
}
