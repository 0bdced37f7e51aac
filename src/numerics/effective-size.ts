import { mean } from "simple-statistics";

/** Returns a chain's effective sample size, by Geyer's initial monotone sequence. A constant `trace` gives 1. */
export function computeEffectiveSampleSize(trace: Float64Array): number {
  const { length } = trace;
  const traceMean = mean(Array.from(trace));
  const centred = trace.map((value) => value - traceMean);
  const computeAutocovariance = (lag: number): number => {
    let sum = 0;
    for (let i = lag; i < length; i++) sum += centred[i] * centred[i - lag];
    return sum / length;
  };
  const variance = computeAutocovariance(0);
  if (!(variance > 1e-18)) return 1;
  let asymptoticVariance = -variance;
  let pairSum = Infinity;
  for (let lag = 0; lag + 1 < length; lag += 2) {
    pairSum = Math.min(pairSum, computeAutocovariance(lag) + computeAutocovariance(lag + 1));
    if (pairSum <= 0) break;
    asymptoticVariance += 2 * pairSum;
  }
  return (length * variance) / Math.max(variance, asymptoticVariance);
}
