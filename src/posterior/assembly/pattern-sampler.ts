import {
  CHUNK_TERMS,
  KINDS,
  LANE_FAILURES,
  LANE_RESIDUALS,
  LANE_SUCCESSES,
  LANES_PER_ITERATION,
  STOPPED_LANES,
  TIE,
  TIE_COUNTS,
} from "./layout";

// The inner loop of draws/pattern-sampler.ts. A lane's residual is its uniform variate, minus the probabilities of the
// run starts that it has passed. The run starts at the point where the residual turns negative.

/**
 * Stores three terms for each point of the groups [from, to), from right to left: the lane array that counts its label,
 * the count to subtract from that array, and the weight of a run that starts at the point. Returns the weight of a run
 * that continues through all of them.
 */
function storeChunkTerms(columns: usize, stride: usize, to: i32, from: i32, successes: f64, failures: f64): f64 {
  let continueWeight: f64 = 1;
  let term: usize = CHUNK_TERMS;
  for (let group = to - 1; group >= from; group--) {
    const kind = u32(load<u8>(columns + KINDS * stride + usize(group)));
    const counts = columns + TIE_COUNTS * stride + (usize(group) << 3);
    const groupSuccesses = kind === TIE ? load<u32>(counts) : kind;
    const pointCount = kind === TIE ? groupSuccesses + load<u32>(counts, 4) : 1;
    for (let point: u32 = 0; point < pointCount; point++, term += 32) {
      const isSuccess = point < groupSuccesses;
      store<usize>(term, select<usize>(LANE_SUCCESSES, LANE_FAILURES, isSuccess));
      store<f64>(term, select<f64>(successes, failures, isSuccess), 8);
      store<f64>(term, 0, 16);
      successes -= f64(isSuccess);
      failures -= f64(!isSuccess);
    }
    // A run cannot start inside a tie, so only the group's last term has a start weight.
    const runWeights = columns + (usize(group) << 4);
    store<f64>(term - 32, continueWeight * load<f64>(runWeights), 16);
    continueWeight *= load<f64>(runWeights, 8);
  }
  return continueWeight;
}

/** Each iteration processes three vectors, which hides the latency of the multiplications. */
const BYTES_PER_ITERATION: usize = 8 * LANES_PER_ITERATION;

/** The number of points in the current runs of two lanes, plus the prior's a + b. */
function getRunLengths(lane: usize, pointsBefore: v128): v128 {
  return f64x2.sub(f64x2.add(v128.load(lane + LANE_SUCCESSES), v128.load(lane + LANE_FAILURES)), pointsBefore);
}

/**
 * Stores the normalised residuals of two lanes. A lane whose residual is negative is left unchanged, and appended to
 * STOPPED_LANES. Returns the new length of that list.
 */
function commitLanePair(lane: usize, residuals: v128, continueWeights: v128, stoppedCount: i32): i32 {
  const isStopped = f64x2.lt(residuals, f64x2.splat(0));
  v128.store(
    lane + LANE_RESIDUALS,
    v128.bitselect(v128.load(lane + LANE_RESIDUALS), f64x2.div(residuals, continueWeights), isStopped),
  );
  const mask = i64x2.bitmask(isStopped);
  store<i32>(STOPPED_LANES + 4 * stoppedCount, i32(lane >> 3));
  stoppedCount += mask & 1;
  store<i32>(STOPPED_LANES + 4 * stoppedCount, i32(lane >> 3) + 1);
  return stoppedCount + (mask >> 1);
}

/** The residuals after one more point, over a common denominator that is multiplied by `runLengths`. */
function subtractStart(residuals: v128, runLengths: v128, numerators: v128, startWeight: v128): v128 {
  return f64x2.sub(f64x2.mul(residuals, runLengths), f64x2.mul(numerators, startWeight));
}

/**
 * Extends the runs of the first `laneCount` lanes to the left over the groups [from, to), which hold `pointCount` ≤
 * MAX_CHUNK_POINTS points. Returns the number of lanes whose run starts in that chunk. The first two columns must hold the
 * run weights (start, continue) of each group, and `successes` and `failures` count the labels before `to`. Each
 * predictive probability is a ratio of counts, and a common denominator leaves one division for each chunk.
 */
export function scanChunk(
  columns: usize,
  stride: usize,
  to: i32,
  from: i32,
  pointCount: i32,
  successes: f64,
  failures: f64,
  laneCount: i32,
): i32 {
  const continueWeight = f64x2.splat(storeChunkTerms(columns, stride, to, from, successes, failures));
  const termsEnd: usize = CHUNK_TERMS + 32 * pointCount;
  const pointsBefore = f64x2.splat(successes + failures);
  const one = f64x2.splat(1);
  let stoppedCount = 0;
  for (let lane: usize = 0; lane < usize(8 * laneCount); lane += BYTES_PER_ITERATION) {
    let lengthA = inline.always(getRunLengths(lane, pointsBefore));
    let lengthB = inline.always(getRunLengths(lane + 16, pointsBefore));
    let lengthC = inline.always(getRunLengths(lane + 32, pointsBefore));
    let numeratorA = one;
    let numeratorB = one;
    let numeratorC = one;
    let residualA = v128.load(lane + LANE_RESIDUALS);
    let residualB = v128.load(lane + LANE_RESIDUALS, 16);
    let residualC = v128.load(lane + LANE_RESIDUALS, 32);
    for (let term: usize = CHUNK_TERMS; term < termsEnd; term += 32) {
      const labelCounts = load<usize>(term) + lane;
      const countOutsideRun = v128.load64_splat(term, 8);
      numeratorA = f64x2.mul(numeratorA, f64x2.sub(v128.load(labelCounts), countOutsideRun));
      numeratorB = f64x2.mul(numeratorB, f64x2.sub(v128.load(labelCounts, 16), countOutsideRun));
      numeratorC = f64x2.mul(numeratorC, f64x2.sub(v128.load(labelCounts, 32), countOutsideRun));
      const startWeight = v128.load64_splat(term, 16);
      residualA = inline.always(subtractStart(residualA, lengthA, numeratorA, startWeight));
      residualB = inline.always(subtractStart(residualB, lengthB, numeratorB, startWeight));
      residualC = inline.always(subtractStart(residualC, lengthC, numeratorC, startWeight));
      lengthA = f64x2.add(lengthA, one);
      lengthB = f64x2.add(lengthB, one);
      lengthC = f64x2.add(lengthC, one);
    }
    stoppedCount = inline.always(commitLanePair(lane, residualA, f64x2.mul(numeratorA, continueWeight), stoppedCount));
    stoppedCount = inline.always(
      commitLanePair(lane + 16, residualB, f64x2.mul(numeratorB, continueWeight), stoppedCount),
    );
    stoppedCount = inline.always(
      commitLanePair(lane + 32, residualC, f64x2.mul(numeratorC, continueWeight), stoppedCount),
    );
  }
  return stoppedCount;
}
