import { sumLanes } from "./arithmetic";

/**
 * One step of the tilted filter, on a state that `rescaleState` has prepared:
 * target ← (noCut · source + inflowWeight · inflow) · max(risingScale · rising, fallingScale · falling).
 * Returns Σ scales · target.
 */
export function advanceTiltedState(
  source: usize,
  target: usize,
  inflow: usize,
  scales: usize,
  bytes: usize,
  noCut: f64,
  inflowWeight: f64,
  rising: usize,
  risingScale: f64,
  falling: usize,
  fallingScale: f64,
): f64 {
  const noCuts = f64x2.splat(noCut);
  const inflowWeights = f64x2.splat(inflowWeight);
  const risingScales = f64x2.splat(risingScale);
  const fallingScales = f64x2.splat(fallingScale);
  let sum = f64x2.splat(0);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const predicted = f64x2.add(
      f64x2.mul(v128.load(source + offset), noCuts),
      f64x2.mul(v128.load(inflow + offset), inflowWeights),
    );
    const factor = f64x2.pmax(
      f64x2.mul(v128.load(rising + offset), risingScales),
      f64x2.mul(v128.load(falling + offset), fallingScales),
    );
    const updated = f64x2.mul(predicted, factor);
    v128.store(target + offset, updated);
    sum = f64x2.add(sum, f64x2.mul(updated, v128.load(scales + offset)));
  }
  return sumLanes(sum);
}
