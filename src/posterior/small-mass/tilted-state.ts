import type { Address } from "../filter/kernels.js";
import { EMPTY_EXPONENT } from "../filter/layered-filter.js";
import { allocateRule } from "../filter/quadrature-rule.js";
import type { QuadratureRule, Workspace } from "../filter/workspace.js";
import type { GroupedData, HeightPrior } from "../groups.js";
import type { HeightBins } from "./height-bins.js";
import { PROBE, type Sites } from "./sites.js";

/** The number of sites between rescalings. A site changes a bin by at most 23 bits, and the kernel `rescaleState` allows 560. */
export const BLOCK_SITES = 24;
/** The maximum of θ / probeCount, which keeps a probe within those 23 bits. */
export const MAX_PROBE_TILT = 12;

/** The inputs that all tilted passes over one data set share. */
export interface TiltedData {
  groups: GroupedData;
  heights: HeightPrior;
  workspace: Workspace;
  bins: HeightBins;
}

/**
 * The filter's state on bins of the height w, where each probe multiplies it by exp(θ |w − f₀| / probeCount). Each bin has a
 * mantissa in `rule.state` and its own exponent, so no rate or tie causes underflow. The state starts at 0, and is valid
 * until the workspace is next used. See docs/algorithms.md, "Very small masses".
 */
export class TiltedState {
  readonly rule: QuadratureRule;
  readonly exponents: Address;
  /** The factors that convert the bins' mantissas to a common scale. */
  readonly scales: Address;
  /** θ / probeCount */
  readonly probeTilt: number;
  /** exp(probeTilt · w) and exp(−probeTilt · w) */
  private readonly rising: Address;
  private readonly falling: Address;
  private readonly workspace: Workspace;

  constructor(
    { workspace, groups, heights, bins }: TiltedData,
    private readonly sites: Sites,
    θ: number,
  ) {
    workspace.loadData(groups);
    this.workspace = workspace;
    this.rule = workspace.getOrAllocate(`bins ${bins.size} ${heights.a} ${heights.b}`, () =>
      allocateRule(workspace, bins),
    );
    [this.exponents, this.scales, this.rising] = this.rule.scratch;
    this.falling = this.rule.likelihood;
    this.probeTilt = θ / sites.probeCount;
    this.getView(this.rising).set(bins.nodes.map((w) => Math.exp(this.probeTilt * w)));
    this.getView(this.falling).set(bins.nodes.map((w) => Math.exp(-this.probeTilt * w)));
    this.getView(this.rule.state).fill(0);
    this.getView(this.exponents).fill(EMPTY_EXPONENT);
  }

  getView(address: Address): Float64Array {
    return this.workspace.getView(address, this.rule.size);
  }

  /**
   * Starts a block whose new runs weigh at most 2^log2MaxInflow. In that block, `applySite` takes inflow weights in units of
   * 2^inflowExponent, and returns totals in units of 2^totalExponent.
   */
  rescaleForBlock(log2MaxInflow: number): { inflowExponent: number; totalExponent: number } {
    const { state, weights, inflow, bytes } = this.rule;
    const inflowExponent = Math.max(EMPTY_EXPONENT, Math.ceil(log2MaxInflow));
    const totalExponent = this.workspace.kernels.rescaleState(
      state,
      this.exponents,
      weights,
      inflow,
      this.scales,
      bytes,
      inflowExponent,
    );
    return { inflowExponent, totalExponent };
  }

  /** target ← (noCut · source + inflowWeight · inflow) · the site's likelihood or tilt. Returns the total of `target`. */
  applySite(site: number, source: Address, target: Address, noCut: number, inflowWeight: number): number {
    const { kernels } = this.workspace;
    const { scales, rising, falling } = this;
    const { inflow, bytes, successProbability, failureProbability } = this.rule;
    const kind = this.sites.kinds[site];
    if (kind !== PROBE) {
      const factor = kind === 1 ? successProbability : failureProbability;
      return kernels.advanceTiltedState(
        source,
        target,
        inflow,
        scales,
        bytes,
        noCut,
        inflowWeight,
        factor,
        1,
        factor,
        1,
      );
    }
    // exp(t |w − f₀|) = max(e^(tw) / e^(t f₀), e^(−tw) · e^(t f₀)), for t = probeTilt.
    const truthFactor = Math.exp(this.probeTilt * this.sites.truths[site]);
    return kernels.advanceTiltedState(
      source,
      target,
      inflow,
      scales,
      bytes,
      noCut,
      inflowWeight,
      rising,
      1 / truthFactor,
      falling,
      truthFactor,
    );
  }
}
