// The cosine transform between values v_j at K Chebyshev nodes and their moments μ_k = Σ_j v_j cos kφ_j, by a radix-4
// complex FFT of K / 2 points, in O(K log K). One vector holds one complex number. filter/chebyshev.ts builds the tables,
// and stores the nodes in bit-reversed order, so the transform needs no permutation.

function swapLanes(z: v128): v128 {
  return v128.shuffle<f64>(z, z, 1, 0);
}

/** z · t, for a twiddle factor t stored as (re, re) and (−im, im). */
function multiplyByTwiddle(z: v128, twiddle: usize): v128 {
  return f64x2.add(f64x2.mul(z, v128.load(twiddle)), f64x2.mul(swapLanes(z), v128.load(twiddle, 16)));
}

/** z times the conjugate of t. */
function multiplyByConjugate(z: v128, twiddle: usize): v128 {
  return f64x2.sub(f64x2.mul(z, v128.load(twiddle)), f64x2.mul(swapLanes(z), v128.load(twiddle, 16)));
}

/** The bytes of a first-stage transform: two points if K / 2 is an odd power of 2, and otherwise four. */
function getFirstStageSpan(bytes: usize): usize {
  return ctz(bytes) & 1 ? 32 : 64;
}

/** Transforms each two or four adjacent points. This stage needs no twiddle factors. */
function runFirstStage(source: usize, target: usize, bytes: usize, isTransposed: bool): void {
  if (getFirstStageSpan(bytes) === 32) {
    for (let offset: usize = 0; offset < bytes; offset += 32) {
      const a = v128.load(source + offset);
      const b = v128.load(source + offset, 16);
      v128.store(target + offset, f64x2.add(a, b));
      v128.store(target + offset, f64x2.sub(a, b), 16);
    }
    return;
  }
  const rotationSigns = isTransposed ? f64x2(-1, 1) : f64x2(1, -1);
  const secondOffset: usize = isTransposed ? 32 : 16;
  const thirdOffset: usize = 48 - secondOffset;
  for (let offset: usize = 0; offset < bytes; offset += 64) {
    const a = v128.load(source + offset);
    const b = v128.load(source + offset + secondOffset);
    const c = v128.load(source + offset + thirdOffset);
    const d = v128.load(source + offset, 48);
    const rotated = f64x2.mul(swapLanes(f64x2.sub(c, d)), rotationSigns);
    v128.store(target + offset, f64x2.add(f64x2.add(a, b), f64x2.add(c, d)));
    v128.store(target + offset + secondOffset, f64x2.add(f64x2.sub(a, b), rotated));
    v128.store(target + offset + thirdOffset, f64x2.sub(f64x2.add(a, b), f64x2.add(c, d)));
    v128.store(target + offset, f64x2.sub(f64x2.sub(a, b), rotated), 48);
  }
}

/** A radix-4 butterfly stage: combines each four transforms of `span` bytes into one. */
function runStage(values: usize, bytes: usize, span: usize, twiddles: usize): void {
  const rotationSigns = f64x2(1, -1);
  for (let start = values; start < values + bytes; start += 4 * span) {
    for (let address = start, twiddle = twiddles + 6 * span; address < start + span; address += 16, twiddle += 96) {
      const a = v128.load(address);
      const b = inline.always(multiplyByTwiddle(v128.load(address + span), twiddle + 32));
      const c = inline.always(multiplyByTwiddle(v128.load(address + 2 * span), twiddle));
      const d = inline.always(multiplyByTwiddle(v128.load(address + 3 * span), twiddle + 64));
      const rotated = f64x2.mul(swapLanes(f64x2.sub(c, d)), rotationSigns);
      v128.store(address, f64x2.add(f64x2.add(a, b), f64x2.add(c, d)));
      v128.store(address + span, f64x2.add(f64x2.sub(a, b), rotated));
      v128.store(address + 2 * span, f64x2.sub(f64x2.add(a, b), f64x2.add(c, d)));
      v128.store(address + 3 * span, f64x2.sub(f64x2.sub(a, b), rotated));
    }
  }
}

/** The transpose of `runStage`. */
function runTransposedStage(values: usize, bytes: usize, span: usize, twiddles: usize): void {
  const rotationSigns = f64x2(-1, 1);
  for (let start = values; start < values + bytes; start += 4 * span) {
    for (let address = start, twiddle = twiddles + 6 * span; address < start + span; address += 16, twiddle += 96) {
      const a = v128.load(address);
      const b = v128.load(address + 2 * span);
      const c = v128.load(address + span);
      const d = v128.load(address + 3 * span);
      const rotated = f64x2.mul(swapLanes(f64x2.sub(c, d)), rotationSigns);
      v128.store(address, f64x2.add(f64x2.add(a, b), f64x2.add(c, d)));
      v128.store(
        address + span,
        inline.always(multiplyByConjugate(f64x2.sub(f64x2.add(a, b), f64x2.add(c, d)), twiddle + 32)),
      );
      v128.store(address + 2 * span, inline.always(multiplyByConjugate(f64x2.add(f64x2.sub(a, b), rotated), twiddle)));
      v128.store(
        address + 3 * span,
        inline.always(multiplyByConjugate(f64x2.sub(f64x2.sub(a, b), rotated), twiddle + 64)),
      );
    }
  }
}

/**
 * Writes the first momentBytes / 8 moments of `values`. Moment k combines the FFT's terms k and −k, with the weights in
 * `pairWeights`. `scratch` is overwritten, and may equal `values`.
 */
export function convertToMoments(
  values: usize,
  scratch: usize,
  bytes: usize,
  twiddles: usize,
  pairWeights: usize,
  moments: usize,
  momentBytes: usize,
): void {
  runFirstStage(values, scratch, bytes, false);
  for (let span = getFirstStageSpan(bytes); span < bytes; span *= 4) runStage(scratch, bytes, span, twiddles);
  const offsetMask = bytes - 1;
  for (let offset: usize = 0; offset < 2 * momentBytes; offset += 16) {
    const positiveTerm = f64x2.mul(v128.load(scratch + (offset & offsetMask)), v128.load(pairWeights + 2 * offset));
    const negativeTerm = f64x2.mul(
      v128.load(scratch + ((bytes - offset) & offsetMask)),
      v128.load(pairWeights + 2 * offset, 16),
    );
    const sum = f64x2.add(positiveTerm, negativeTerm);
    store<f64>(moments + (offset >> 1), f64x2.extract_lane(f64x2.add(sum, swapLanes(sum)), 0));
  }
}

/** Writes v_j = (μ_0 + 2 Σ_k μ_k cos kφ_j) / N, from N = momentBytes / 8 moments. */
export function convertFromMoments(
  values: usize,
  bytes: usize,
  twiddles: usize,
  pairWeights: usize,
  moments: usize,
  momentBytes: usize,
): void {
  const zero = f64x2.splat(0);
  for (let address = values; address < values + bytes; address += 64) {
    v128.store(address, zero);
    v128.store(address, zero, 16);
    v128.store(address, zero, 32);
    v128.store(address, zero, 48);
  }
  const offsetMask = bytes - 1;
  const doubledScale = f64x2.splat(16 / f64(momentBytes));
  let scale = f64x2.splat(8 / f64(momentBytes));
  for (let offset: usize = 0; offset < 2 * momentBytes; offset += 16, scale = doubledScale) {
    const moment = f64x2.mul(v128.load64_splat(moments + (offset >> 1)), scale);
    const positiveTerm = values + (offset & offsetMask);
    v128.store(
      positiveTerm,
      f64x2.add(v128.load(positiveTerm), f64x2.mul(moment, v128.load(pairWeights + 2 * offset))),
    );
    const negativeTerm = values + ((bytes - offset) & offsetMask);
    v128.store(
      negativeTerm,
      f64x2.add(v128.load(negativeTerm), f64x2.mul(moment, v128.load(pairWeights + 2 * offset, 16))),
    );
  }
  for (let span = bytes >> 2; span >= getFirstStageSpan(bytes); span >>= 2)
    runTransposedStage(values, bytes, span, twiddles);
  runFirstStage(values, values, bytes, true);
}
