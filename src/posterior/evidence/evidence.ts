import { BoundedMap, lazy, memoize } from "../../util/memo.js";
import { PatternSampler } from "../draws/pattern-sampler.js";
import { ONE } from "../filter/complex.js";
import { Filter } from "../filter/filter.js";
import { LayeredFilter } from "../filter/layered-filter.js";
import type { Workspace } from "../filter/workspace.js";
import {
  computeLogRunEvidence,
  type GroupedData,
  type HeightPrior,
  type LogRunEvidence,
  reverseGroups,
  tabulateLogRunEvidence,
} from "../groups.js";
import { computePoissonMean } from "../mean/poisson-mean.js";
import { type CountBound, CountBounds } from "./count-bounds.js";
import { CountWindow } from "./count-window.js";

/** The memory limit of the cache of pattern samplers, and of the cache of posterior means. */
export const MAX_CACHE_BYTES = 128e6;
/** The draws of one prior use about this many rates, so this many samplers are cached even above the memory limit. */
const MIN_CACHED_SAMPLERS = 4;
const MAX_CACHED_SAMPLERS = 512;
const MAX_RATE = 1e300;
/** Above this count, Z_m can be close enough to Z*_m that it needs no Fourier inversion. */
export const ASYMPTOTIC_COUNT = 1e9;

/**
 * A cache of the quantities that depend on the data and the heights' prior, but not on ν. Each value depends only on its
 * arguments, so priors share the work without changing each other's results. The data must not be empty.
 */
export class Evidence {
  readonly filter: Filter;
  readonly getBackwardFilter: () => Filter;
  readonly layers: LayeredFilter;
  readonly layersWithMeans: LayeredFilter;
  readonly getRunEvidenceTable: () => LogRunEvidence;
  /** At this rate and above, every gap is cut, so Z* is constant. */
  readonly saturationRate: number;
  private readonly logEvidenceByRate = new Map<number, number>();
  private readonly windowsByRate = new Map<number, CountWindow>();
  private readonly samplersByRate: BoundedMap<number, PatternSampler>;
  private readonly meansByPoints = new WeakMap<Float64Array, Map<number, Float64Array>>();

  constructor(
    readonly groups: GroupedData,
    readonly heights: HeightPrior,
    workspace: Workspace,
  ) {
    this.filter = new Filter(groups, heights, workspace);
    this.getBackwardFilter = lazy(() => new Filter(reverseGroups(groups), heights, workspace));
    this.layers = new LayeredFilter(groups, heights, workspace, false);
    this.layersWithMeans = new LayeredFilter(groups, heights, workspace, true);
    this.getRunEvidenceTable = lazy(() => tabulateLogRunEvidence(groups, heights));
    let minGap = 1;
    for (let group = 1; group < groups.count; group++) if (groups.gaps[group] < minGap) minGap = groups.gaps[group];
    this.saturationRate = Math.min(MAX_RATE, this.filter.maxGapJumps / minGap);
    const samplersWithinLimit = Math.ceil(MAX_CACHE_BYTES / (16 * groups.count));
    this.samplersByRate = new BoundedMap(
      Math.min(MAX_CACHED_SAMPLERS, Math.max(MIN_CACHED_SAMPLERS, samplersWithinLimit)),
    );
  }

  /** log Z*_rate of CL (45): the evidence under Poisson(rate) jumps. */
  readonly getLogRateEvidence = (rate: number): number => {
    const cappedRate = Math.min(rate, this.saturationRate);
    return this.logEvidenceByRate.getOrInsertComputed(cappedRate, () => this.filter.computeLogEvidence(cappedRate));
  };

  /** An upper bound on log Z* at `rate` and all higher rates. */
  readonly getLogUpperBound: (rate: number) => number = memoize((rate) => this.filter.computeLogUpperBound(rate));

  /** log Z_m of CL (16): the evidence given m jumps. */
  readonly getLogCountEvidence: (m: number) => number = memoize((m) => {
    if (m === 0 || this.groups.count === 1)
      return computeLogRunEvidence(this.groups, this.heights, 0, this.groups.count);
    if (m > ASYMPTOTIC_COUNT) {
      // Z*_m averages Z over m ± √m. If Z* is linear on that range, Z_m equals Z*_m.
      const [below, centre, above] = [m - Math.sqrt(m), m, m + Math.sqrt(m)].map(this.getLogRateEvidence);
      if (Math.abs(Math.expm1(below - centre) + Math.expm1(above - centre)) < 1e-9) return centre;
    }
    return this.findWindow(m)?.computeLogCountEvidence(m) ?? this.layers.computeLogEvidence(m);
  });

  /** log Z_m, at about half the cost, for a caller that needs no neighbouring count. */
  getLogSingleCountEvidence(m: number): number {
    return this.findSingleCountWindow(m)?.computeLogCountEvidence(m) ?? this.getLogCountEvidence(m);
  }

  /** A window that gives Z_m, and perhaps no other term. Undefined if another method gives Z_m. */
  readonly findSingleCountWindow: (m: number) => CountWindow | undefined = memoize((m) => {
    if (this.prefersLayers(m) || m > ASYMPTOTIC_COUNT || this.groups.count === 1) return undefined;
    const window = new CountWindow(this.filter, this.getLogRateEvidence, this.getCountBound(m).rate, m);
    return window.isAccurateAt(m) ? window : this.findWindow(m);
  });

  /** Whether the layered filter computes Z_m faster than Fourier inversion. */
  prefersLayers(m: number): boolean {
    return m <= (this.groups.count > 200 ? 3 : 64);
  }

  /** The window that gives Z_m. Undefined if layers are faster, or if the Fourier sum cancels. */
  findWindow(m: number): CountWindow | undefined {
    if (this.prefersLayers(m)) return undefined;
    const window = this.getWindow(this.getCountBound(m).rate);
    return window.isAccurateAt(m) ? window : undefined;
  }

  getWindow(rate: number): CountWindow {
    return this.windowsByRate.getOrInsertComputed(
      rate,
      () => new CountWindow(this.filter, this.getLogRateEvidence, rate),
    );
  }

  /** The tight upper bound on Z_m. Under its rate, the posterior of M is centred on m. */
  readonly getCountBound: (m: number) => CountBound = memoize((m) =>
    new CountBounds(this.getLogRateEvidence, m).findTightBound(m),
  );

  getPatternSampler(rate: number): PatternSampler {
    const sampler = this.samplersByRate.getOrInsertComputed(
      rate,
      () => new PatternSampler(this.filter, rate, this.getRunEvidenceTable),
    );
    if (rate <= this.saturationRate) this.logEvidenceByRate.set(rate, sampler.logEvidence);
    return sampler;
  }

  /** The posterior mean under Poisson(rate) jumps, at sorted points. */
  getPoissonMean(rate: number, points: Float64Array): Float64Array {
    const meansByRate = this.meansByPoints.getOrInsertComputed(points, () => new Map<number, Float64Array>());
    const weight = { logScale: -this.getLogRateEvidence(rate), value: ONE };
    const mean =
      meansByRate.get(rate) ??
      computePoissonMean(this.filter, this.getBackwardFilter(), { rate, angle: 0, weight }, points);
    if (meansByRate.size * points.byteLength < MAX_CACHE_BYTES) meansByRate.set(rate, mean);
    return mean;
  }
}
