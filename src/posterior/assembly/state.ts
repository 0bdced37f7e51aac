import { exp2, getExponent, sumLanes } from "./arithmetic";
import { FAILURE_PROBABILITY, LIKELIHOOD, SUCCESS_PROBABILITY } from "./layout";

function advanceNodePair(
  state: usize,
  weights: usize,
  likelihood: usize,
  offset: usize,
  noCut: v128,
  inflow: v128,
): v128 {
  const predicted = f64x2.add(
    f64x2.mul(v128.load(state + offset), noCut),
    f64x2.mul(v128.load(weights + offset), inflow),
  );
  const updated = f64x2.mul(predicted, v128.load(likelihood + offset));
  v128.store(state + offset, updated);
  return updated;
}

/** One step of the filter: a ← (noCut · a + inflow · p) · likelihood, for the state a and weights p. Returns Σa. */
export function advanceState(
  state: usize,
  weights: usize,
  likelihood: usize,
  bytes: usize,
  noCut: f64,
  inflow: f64,
): f64 {
  const noCuts = f64x2.splat(noCut);
  const inflows = f64x2.splat(inflow);
  let evenSum = f64x2.splat(0);
  let oddSum = evenSum;
  for (let offset: usize = 0; offset < bytes; offset += 64) {
    const a = inline.always(advanceNodePair(state, weights, likelihood, offset, noCuts, inflows));
    const b = inline.always(advanceNodePair(state + 16, weights + 16, likelihood + 16, offset, noCuts, inflows));
    const c = inline.always(advanceNodePair(state + 32, weights + 32, likelihood + 32, offset, noCuts, inflows));
    const d = inline.always(advanceNodePair(state + 48, weights + 48, likelihood + 48, offset, noCuts, inflows));
    evenSum = f64x2.add(evenSum, f64x2.add(a, b));
    oddSum = f64x2.add(oddSum, f64x2.add(c, d));
  }
  return sumLanes(f64x2.add(evenSum, oddSum));
}

function loadProduct(left: usize, right: usize): v128 {
  return f64x2.mul(v128.load(left), v128.load(right));
}

export function computeDotProduct(left: usize, right: usize, bytes: usize): f64 {
  let evenSum = f64x2.splat(0);
  let oddSum = evenSum;
  for (let offset: usize = 0; offset < bytes; offset += 64) {
    evenSum = f64x2.add(
      evenSum,
      f64x2.add(loadProduct(left + offset, right + offset), loadProduct(left + offset + 16, right + offset + 16)),
    );
    oddSum = f64x2.add(
      oddSum,
      f64x2.add(
        loadProduct(left + offset + 32, right + offset + 32),
        loadProduct(left + offset + 48, right + offset + 48),
      ),
    );
  }
  return sumLanes(f64x2.add(evenSum, oddSum));
}

/**
 * Sets the rule's likelihood array to w^successes (1 − w)^failures / 2^shift by repeated squaring, and returns the shift,
 * which is the binary exponent of the likelihood's maximum. Values below 1e-140 of that maximum are flushed to 0, because
 * subnormal numbers are slow. Costs O(K log(successes + failures)) for K nodes.
 */
export function computeLikelihood(rule: usize, bytes: usize, successes: u32, failures: u32): f64 {
  const likelihood = rule + LIKELIHOOD * bytes;
  const mode = f64(successes) / f64(successes + failures);
  const flushThreshold = f64x2.splat(1e-140);
  let peak: f64 = 1;
  let shift: f64 = 0;
  for (let offset: usize = 0; offset < bytes; offset += 16) v128.store(likelihood + offset, f64x2.splat(1));
  for (let bit: i32 = 31 - clz(successes | failures); bit >= 0; bit--) {
    const hasSuccessBit = ((successes >> bit) & 1) !== 0;
    const hasFailureBit = ((failures >> bit) & 1) !== 0;
    peak *= peak * (hasSuccessBit ? mode : 1) * (hasFailureBit ? 1 - mode : 1);
    const exponent = getExponent(peak);
    const scale = exp2(-exponent);
    peak *= scale;
    shift = 2 * shift + f64(exponent);
    const scales = f64x2.splat(scale);
    for (let offset: usize = 0; offset < bytes; offset += 16) {
      let value = v128.load(likelihood + offset);
      value = f64x2.mul(f64x2.mul(value, value), scales);
      if (hasSuccessBit) value = f64x2.mul(value, v128.load(rule + SUCCESS_PROBABILITY * bytes + offset));
      if (hasFailureBit) value = f64x2.mul(value, v128.load(rule + FAILURE_PROBABILITY * bytes + offset));
      v128.store(likelihood + offset, v128.and(value, f64x2.gt(value, flushThreshold)));
    }
  }
  return shift;
}
