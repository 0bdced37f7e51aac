// The block updates of filter/multilevel.ts. `noCut` is the probability that the block has no cut, and p is `weights`.

/** inflow ← (state − initialState · likelihood · noCut) / p: the runs that start in the block, as a function of the height. */
export function extractInflow(
  inflow: usize,
  state: usize,
  initialState: usize,
  likelihood: usize,
  weights: usize,
  bytes: usize,
  noCut: f64,
): void {
  const noCuts = f64x2.splat(noCut);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const continued = f64x2.mul(f64x2.mul(v128.load(initialState + offset), v128.load(likelihood + offset)), noCuts);
    v128.store(
      inflow + offset,
      f64x2.div(f64x2.sub(v128.load(state + offset), continued), v128.load(weights + offset)),
    );
  }
}

/** state ← state · likelihood · noCut + p · inflow: the filter's update for a whole block. */
export function applyBlock(
  state: usize,
  likelihood: usize,
  weights: usize,
  inflow: usize,
  bytes: usize,
  noCut: f64,
): void {
  const noCuts = f64x2.splat(noCut);
  for (let offset: usize = 0; offset < bytes; offset += 16) {
    const continued = f64x2.mul(f64x2.mul(v128.load(state + offset), v128.load(likelihood + offset)), noCuts);
    v128.store(
      state + offset,
      f64x2.add(continued, f64x2.mul(v128.load(weights + offset), v128.load(inflow + offset))),
    );
  }
}
