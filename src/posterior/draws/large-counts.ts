import type { Variates } from "../../numerics/random.js";
import type { Segment } from "../evidence/integrand.js";
import type { LatticeMap } from "../evidence/lattice-map.js";
import type { ProposalComponent } from "./mixture-sampler.js";
import { createUnbuiltDraw } from "./steps.js";

// A draw with far more than n jumps is not built, so only its count is sampled. λ comes from its continuous posterior, and
// M given λ is normal, with an error of O(λ^−½).

const CELLS_PER_LATTICE_STEP = 8;
/** The maximum estimated error in a cell's mass at which the density is interpolated, and not computed by a pass. */
const INTERPOLATION_TOLERANCE = 1e-7;

/** Samples M given λ. `meanShift` is the derivative of log Z* in log λ, which is the posterior mean of M minus λ. */
export function sampleLargeCount(logRate: number, meanShift: number, variates: Variates): number {
  const rate = Math.exp(logRate);
  return rate === Infinity ? rate : Math.round(rate + meanShift + Math.sqrt(rate) * variates.normal());
}

export interface RatePosterior {
  segments: Segment[];
  map: LatticeMap;
  logEvidence: number;
  /** The log posterior density of τ. It is cached at the segments' nodes, and costs a pass elsewhere. */
  logDensity(τ: number): number;
}

/** The components for draws with more than `maxExactCount` jumps. Each is a cell of τ with a linear log density. */
export function createLargeCountComponents(
  { segments, map, logEvidence, logDensity }: RatePosterior,
  maxExactCount: number,
): ProposalComponent[] {
  const components: ProposalComponent[] = [];
  const minCoordinate = map.toCoordinate(maxExactCount - 10 * Math.sqrt(maxExactCount));
  for (const { start, step, logValues } of segments) {
    const end = start + (logValues.length - 1) * step;
    if (end <= minCoordinate) continue;
    const nodeLogDensities = logValues.map((_, i) => logDensity(start + i * step));
    const width = step / CELLS_PER_LATTICE_STEP;
    const computeDensity = (τ: number): number => {
      const [highOrder, lowOrder] = [8, 6].map((order) =>
        Math.exp(interpolateLagrange(nodeLogDensities, (τ - start) / step, order)),
      );
      return Math.abs(highOrder - lowOrder) * width < INTERPOLATION_TOLERANCE ? highOrder : Math.exp(logDensity(τ));
    };
    for (let from = Math.max(start, minCoordinate); from + width <= end; from += width) {
      const [left, middle, right] = [from, from + width / 2, from + width].map(computeDensity);
      const logRatio = Math.log(right / left);
      if (!Number.isFinite(logRatio)) continue;
      const node = Math.floor((from - start) / step);
      const meanShift = (logValues[node + 1] - logValues[node]) / step;
      const simpsonMass = (width * (left + 4 * middle + right)) / 6;
      components.push({
        logWeight: logEvidence + Math.log(simpsonMass),
        propose(proposalCount, variates, accept) {
          for (let i = 0; i < proposalCount; i++) {
            const uniform = variates.uniform();
            const fraction = logRatio === 0 ? uniform : Math.log1p(uniform * Math.expm1(logRatio)) / logRatio;
            const count = sampleLargeCount(map.toLogRate(from + fraction * width), meanShift, variates);
            if (count > maxExactCount) accept(createUnbuiltDraw(count));
          }
        },
      });
    }
  }
  return components;
}

/** Interpolates values given at 0, 1, … by the polynomial through the `order` values nearest to `position`. */
function interpolateLagrange(values: readonly number[], position: number, order: number): number {
  const first = Math.max(0, Math.min(values.length - order, Math.floor(position) + 1 - order / 2));
  const end = Math.min(values.length, first + order);
  let total = 0;
  for (let i = first; i < end; i++) {
    let weight = 1;
    for (let j = first; j < end; j++) if (j !== i) weight *= (position - j) / (i - j);
    total += weight * values[i];
  }
  return total;
}
