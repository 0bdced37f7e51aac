import { exp2, getExponent, sumLanes } from "./arithmetic";
import {
  CUT,
  CUT_IMAGINARY,
  EXPONENT_REGISTER,
  EXPONENTS,
  FAILURE_PROBABILITY,
  KINDS,
  LIKELIHOOD,
  MOMENTS,
  MOMENTS_IMAGINARY,
  NEW_RUN_STATE,
  NEW_RUN_STATE_IMAGINARY,
  NO_CUT,
  STATE,
  STATE_IMAGINARY,
  SUCCESS_PROBABILITY,
  SUM_IMAGINARY_REGISTER,
  SUM_REGISTER,
  SUMS,
  SUMS_IMAGINARY,
  TIE,
  TIE_COUNTS,
  WEIGHTED_PROBABILITY,
  WEIGHTS,
} from "./layout";
import { advanceState, computeDotProduct, computeLikelihood } from "./state";

function observeAtNodePair(state: usize, probabilities: usize, weighted: usize, noCut: v128, inflow: v128): v128 {
  const continued = f64x2.mul(v128.load(state), v128.load(probabilities));
  v128.store(state, f64x2.add(f64x2.mul(continued, noCut), f64x2.mul(v128.load(weighted), inflow)));
  return continued;
}

/**
 * `advanceState` for one label, where `weighted` is p · probabilities. Returns Σ a · probabilities for the state before
 * the step. That sum does not depend on `inflow`, so the processor can overlap consecutive points. It also gives Σaw.
 */
function observeLabel(state: usize, probabilities: usize, weighted: usize, bytes: usize, noCut: f64, inflow: f64): f64 {
  const noCuts = f64x2.splat(noCut);
  const inflows = f64x2.splat(inflow);
  let evenSum = f64x2.splat(0);
  let oddSum = evenSum;
  for (const end = state + bytes; state < end; state += 64, probabilities += 64, weighted += 64) {
    const a = inline.always(observeAtNodePair(state, probabilities, weighted, noCuts, inflows));
    const b = inline.always(observeAtNodePair(state + 16, probabilities + 16, weighted + 16, noCuts, inflows));
    const c = inline.always(observeAtNodePair(state + 32, probabilities + 32, weighted + 32, noCuts, inflows));
    const d = inline.always(observeAtNodePair(state + 48, probabilities + 48, weighted + 48, noCuts, inflows));
    evenSum = f64x2.add(evenSum, f64x2.add(a, b));
    oddSum = f64x2.add(oddSum, f64x2.add(c, d));
  }
  return sumLanes(f64x2.add(evenSum, oddSum));
}

/** Stores Σaw for the group whose entry in the first column is at `row`. */
function storeMoments(rule: usize, bytes: usize, row: usize, stride: usize, isComplex: bool): void {
  const nodes = rule + SUCCESS_PROBABILITY * bytes;
  store<f64>(row + MOMENTS * stride, computeDotProduct(rule + STATE * bytes, nodes, bytes));
  if (isComplex)
    store<f64>(row + MOMENTS_IMAGINARY * stride, computeDotProduct(rule + STATE_IMAGINARY * bytes, nodes, bytes));
}

/**
 * Runs the filter over the groups [from, to), and writes the output columns. With `tracksNewRuns`, it also advances
 * NEW_RUN_STATE. Costs O(K) for each group. The loop is one function so that its running sums stay in machine registers.
 */
export function runFilter(
  rule: usize,
  bytes: usize,
  columns: usize,
  stride: usize,
  from: i32,
  to: i32,
  isComplex: bool,
  storesMoments: bool,
  tracksNewRuns: bool,
): void {
  const state = rule + STATE * bytes;
  const stateImaginary = rule + STATE_IMAGINARY * bytes;
  const newRuns = rule + NEW_RUN_STATE * bytes;
  const newRunsImaginary = rule + NEW_RUN_STATE_IMAGINARY * bytes;
  const weights = rule + WEIGHTS * bytes;
  const priorFailure = computeDotProduct(weights, rule + FAILURE_PROBABILITY * bytes, bytes);
  const priorSuccess = computeDotProduct(weights, rule + SUCCESS_PROBABILITY * bytes, bytes);
  let sum = load<f64>(SUM_REGISTER);
  let sumImaginary = load<f64>(SUM_IMAGINARY_REGISTER);
  let exponent = load<f64>(EXPONENT_REGISTER);
  for (let group = from; group < to; group++) {
    // The transition across the gap before the group.
    const row = columns + (usize(group) << 3);
    let noCut = load<f64>(row + NO_CUT * stride);
    const cut = load<f64>(row + CUT * stride);
    let inflow = cut * sum;
    let inflowImaginary: f64 = 0;
    let magnitude = abs(sum);
    if (isComplex) {
      const cutImaginary = load<f64>(row + CUT_IMAGINARY * stride);
      inflow -= cutImaginary * sumImaginary;
      inflowImaginary = cut * sumImaginary + cutImaginary * sum;
      magnitude += abs(sumImaginary);
    }
    if (magnitude < 1e-20 || magnitude > 1e20) {
      const shift = getExponent(magnitude);
      const scale = exp2(-shift);
      noCut *= scale;
      inflow *= scale;
      inflowImaginary *= scale;
      exponent += f64(shift);
    }

    // The update by the group's labels. It also yields the moment of the previous group.
    const kind = usize(load<u8>(columns + KINDS * stride + group));
    const storesPreviousMoment = storesMoments && group > from;
    if (kind === TIE) {
      if (storesPreviousMoment) storeMoments(rule, bytes, row - 8, stride, isComplex);
      const counts = row + TIE_COUNTS * stride;
      exponent += computeLikelihood(rule, bytes, load<u32>(counts), load<u32>(counts, 4));
      const likelihood = rule + LIKELIHOOD * bytes;
      sum = advanceState(state, weights, likelihood, bytes, noCut, inflow);
      if (tracksNewRuns) advanceState(newRuns, weights, likelihood, bytes, noCut, inflow);
      if (tracksNewRuns && isComplex)
        advanceState(newRunsImaginary, weights, likelihood, bytes, noCut, inflowImaginary);
      if (isComplex) sumImaginary = advanceState(stateImaginary, weights, likelihood, bytes, noCut, inflowImaginary);
    } else {
      const probabilities = rule + kind * bytes;
      const weighted = probabilities + WEIGHTED_PROBABILITY * bytes;
      // Arithmetic replaces branches on the label, which the processor could not predict.
      const label = f64(i32(kind));
      const prior = label * priorSuccess + (1 - label) * priorFailure;
      const continued = inline.always(observeLabel(state, probabilities, weighted, bytes, noCut, inflow));
      if (storesPreviousMoment)
        store<f64>(row - 8 + MOMENTS * stride, label * continued + (1 - label) * (sum - continued));
      sum = noCut * continued + inflow * prior;
      if (tracksNewRuns) observeLabel(newRuns, probabilities, weighted, bytes, noCut, inflow);
      if (isComplex) {
        if (tracksNewRuns) observeLabel(newRunsImaginary, probabilities, weighted, bytes, noCut, inflowImaginary);
        const continuedImaginary = inline.always(
          observeLabel(stateImaginary, probabilities, weighted, bytes, noCut, inflowImaginary),
        );
        const moment = label * continuedImaginary + (1 - label) * (sumImaginary - continuedImaginary);
        if (storesPreviousMoment) store<f64>(row - 8 + MOMENTS_IMAGINARY * stride, moment);
        sumImaginary = noCut * continuedImaginary + inflowImaginary * prior;
      }
    }
    store<f64>(row + EXPONENTS * stride, exponent);
    store<f64>(row + SUMS * stride, sum);
    if (isComplex) store<f64>(row + SUMS_IMAGINARY * stride, sumImaginary);
  }
  if (storesMoments) storeMoments(rule, bytes, columns + (usize(to - 1) << 3), stride, isComplex);
  store<f64>(SUM_REGISTER, sum);
  store<f64>(SUM_IMAGINARY_REGISTER, sumImaginary);
  store<f64>(EXPONENT_REGISTER, exponent);
}
