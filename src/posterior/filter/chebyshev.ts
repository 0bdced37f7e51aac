import { add, type Complex, cis, multiply, scale, subtract } from "./complex.js";
import type { Address } from "./kernels.js";
import { allocateRule } from "./quadrature-rule.js";
import type { QuadratureRule, Workspace } from "./workspace.js";

const IMAGINARY_UNIT: Complex = { re: 0, im: 1 };

/**
 * Fejér's rule for uniform heights. Its K nodes are w = sin²(φ_j / 2) at φ_j = 2π(j + ¼) / K, for K a power of 2. A cosine
 * transform (assembly/cosine-transform.ts) transfers values between two such rules in O(K log K).
 */
export class ChebyshevRule {
  readonly rule: QuadratureRule;
  private readonly twiddles: Address;
  private readonly pairWeights: Address;

  constructor(
    private readonly workspace: Workspace,
    size: number,
  ) {
    this.twiddles = allocateTwiddles(workspace, size);
    this.pairWeights = allocatePairWeights(workspace, size);
    const halfAngles = Float64Array.from(
      { length: size },
      (_, slot) => (Math.PI * (getNodeIndex(slot, size) + 0.25)) / size,
    );
    this.rule = allocateRule(workspace, {
      nodes: halfAngles.map((angle) => Math.sin(angle) * Math.sin(angle)),
      complements: halfAngles.map((angle) => Math.cos(angle) * Math.cos(angle)),
      weights: this.computeFejerWeights(size),
    });
  }

  /**
   * For a finer `target`, this interpolates a function. For a coarser one, it is the transpose of interpolation: the
   * result has the same integrals of polynomials as `values`, up to the target's degree. It overwrites the first scratch
   * array of both rules.
   */
  transferValues(values: Address, target: ChebyshevRule, result: Address): void {
    const { kernels } = this.workspace;
    const scratch = this.rule.scratch[0];
    const moments = target.rule.scratch[0];
    const momentBytes = Math.min(this.rule.bytes, target.rule.bytes);
    kernels.convertToMoments(values, scratch, this.rule.bytes, this.twiddles, this.pairWeights, moments, momentBytes);
    kernels.convertFromMoments(result, target.rule.bytes, target.twiddles, target.pairWeights, moments, momentBytes);
  }

  /** The weights whose moments are those of the uniform distribution: 1 / (1 − k²) for even k, and 0 for odd k. */
  private computeFejerWeights(size: number): Float64Array {
    const { workspace } = this;
    const moments = workspace.allocate(8 * size);
    const weights = workspace.allocate(8 * size);
    workspace.getView(moments, size).set(new Float64Array(size).map((_, k) => (k % 2 === 0 ? 1 / (1 - k * k) : 0)));
    workspace.kernels.convertFromMoments(weights, 8 * size, this.twiddles, this.pairWeights, moments, 8 * size);
    return workspace.getView(weights, size).slice();
  }
}

/** The index j of the node in an array slot. Adjacent nodes form complex numbers, which are in bit-reversed order. */
function getNodeIndex(slot: number, size: number): number {
  let reversed = 0;
  for (let bit = 2; bit < size; bit *= 2) reversed = 2 * reversed + (slot & bit ? 1 : 0);
  return 2 * reversed + (slot % 2);
}

/** For the stage that combines transforms of `span` points, entry span + j holds t, t² and t³, where t = e^(−2πij / (4 · span)). */
function allocateTwiddles(workspace: Workspace, size: number): Address {
  const length = 12 * (size / 4);
  const address = workspace.allocate(8 * length);
  const table = workspace.getView(address, length);
  for (let span = size / 8; span >= 2; span /= 4) {
    for (let j = 0; j < span; j++) {
      for (const power of [1, 2, 3]) {
        const { re, im } = cis((-Math.PI * power * j) / (2 * span));
        table.set([re, re, -im, im], 12 * (span + j) + 4 * (power - 1));
      }
    }
  }
  return address;
}

/** Moment k is Re(positive · Z_k + negative · conj(Z_−k)), where Z is the FFT of (even values) + i · (odd values). */
function allocatePairWeights(workspace: Workspace, size: number): Address {
  const address = workspace.allocate(32 * size);
  const table = workspace.getView(address, 4 * size);
  for (let k = 0; k < size; k++) {
    const even = cis((-Math.PI * k) / (2 * size));
    const odd = multiply(IMAGINARY_UNIT, cis((-5 * Math.PI * k) / (2 * size)));
    const positive = scale(subtract(even, odd), 0.5);
    const negative = scale(add(even, odd), 0.5);
    table.set([positive.re, -positive.im, negative.re, negative.im], 4 * k);
  }
  return address;
}
