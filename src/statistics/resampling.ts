import { BoundedMap } from "../util/memo.js";

// The resamples of the bootstrap. In resample b, each replication has the arrivals of a Poisson process of its own, and a
// sample of R replications takes the first R arrivals among them. That is exactly sampling with replacement. Rows with the
// same replications get the same resamples, and rows that share most replications share most of each resample.

export const RESAMPLE_COUNT = 200;

/** The 0-based positions in a sample that each resample has, in increasing order. */
export type Resamples = readonly Int32Array[];

/** Most rows of a study have the same replications. */
const recentResamples = new BoundedMap<string, Resamples>(4);

/** The finaliser of MurmurHash3. */
function mixBits(input: number): number {
  let bits = Math.imul(input ^ (input >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** Calls `visit` with each arrival time up to `horizon`. The times depend only on `resample` and `replicationIndex`. */
function visitArrivals(
  resample: number,
  replicationIndex: number,
  horizon: number,
  visit: (time: number) => void,
): void {
  const key = mixBits(mixBits(resample + 1) + Math.imul(replicationIndex + 1, 0x9e3779b9));
  let time = 0;
  for (let arrival = 1; ; arrival++) {
    time -= Math.log((mixBits(key ^ mixBits(arrival)) + 0.5) / 2 ** 32);
    if (time > horizon) return;
    visit(time);
  }
}

function drawResample(resample: number, replicationIndices: readonly number[]): Int32Array {
  const size = replicationIndices.length;
  for (let horizon = 1 + 3 / Math.sqrt(size); ; horizon *= 2) {
    const times: number[] = [];
    const positions: number[] = [];
    for (const [position, replicationIndex] of replicationIndices.entries())
      visitArrivals(resample, replicationIndex, horizon, (time) => {
        times.push(time);
        positions.push(position);
      });
    if (times.length < size) continue;
    const lastTime = Float64Array.from(times).sort()[size - 1];
    return Int32Array.from(positions.filter((_, i) => times[i] <= lastTime).slice(0, size));
  }
}

/** `replicationIndices` are 0-based, and not empty. */
export function drawResamples(replicationIndices: readonly number[]): Resamples {
  return recentResamples.getOrInsertComputed(replicationIndices.join(), () =>
    Array.from({ length: RESAMPLE_COUNT }, (_, resample) => drawResample(resample, replicationIndices)),
  );
}

/** The first-order change in each resample of an estimate with these influence values, scaled to keep their sum of squares. */
export function resampleInfluence(influence: Float64Array): Float64Array {
  const changes = new Float64Array(RESAMPLE_COUNT);
  for (let resample = 0; resample < RESAMPLE_COUNT; resample++)
    for (let j = 0; j < influence.length; j++)
      visitArrivals(resample, j, 1, () => {
        changes[resample] += influence[j];
      });
  const mean = changes.reduce((sum, change) => sum + change, 0) / RESAMPLE_COUNT;
  const deviations = changes.map((change) => change - mean);
  const computeNorm = (vector: Float64Array): number => vector.reduce((norm, value) => Math.hypot(norm, value), 0);
  const scale = computeNorm(influence) / computeNorm(deviations) || 0;
  return deviations.map((deviation) => scale * deviation);
}
