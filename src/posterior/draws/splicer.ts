import type { Variates } from "../../numerics/random.js";
import { pow } from "../../numerics/special.js";
import { computeLogRateStep } from "../evidence/count-bounds.js";
import type { Evidence } from "../evidence/evidence.js";
import type { GapPrefix, LayerTable } from "../filter/layer-table.js";
import { LayeredFilter } from "../filter/layered-filter.js";
import { computeSafeRuleSize } from "../filter/quadrature-rule.js";
import { getGapWidth, takeGroups } from "../groups.js";
import { sampleLayerPattern } from "./layer-patterns.js";
import type { CutPattern } from "./steps.js";

// Under Poisson jumps, few patterns have exactly m jumps. The two sides of a jump are independent, so a sampler can keep
// the right part of a pattern, and replace the left part by one from the layered filter that makes the total m.
// See docs/algorithms.md, "Splicing".

/** The layers end at the gap where Chernoff's bound on the probability of at most `leftJumps` jumps falls below this. */
const LOG_NEGLIGIBLE = -33;
/** The lower rates that give that bound, in Poisson standard deviations. */
const CHERNOFF_OFFSETS = [5, 10];
/** The probability bound is evaluated at points this many expected jumps apart, so it is at most about 10% too high. */
const BOUND_GRID_STEP = 0.1;
const MAX_LAYER_ENTRIES = 3e7;

/** Approximate costs in nanoseconds. They determine `leftJumps`, which affects the speed but not the distribution. */
const COST = { lanePoint: 0.7, laneRun: 200, term: 20, nodeStep: 0.4, scannedPoint: 15 };

/** Splices patterns of Poisson(rate) jumps at the jump that has `leftJumps` jumps to its left. */
export class Splicer {
  /** An upper bound on `computeLeftProbability`. The acceptance rate for m jumps is P(M = m) / probabilityBound. */
  readonly probabilityBound: number;
  private readonly table: LayerTable;
  private readonly logSeries: Float64Array;

  constructor(
    private readonly evidence: Evidence,
    private readonly rate: number,
    private readonly leftJumps: number,
  ) {
    const { groups, heights, filter } = evidence;
    this.logSeries = computePrefixLogSeries(evidence, rate);
    const lastGap = findLastFeasibleGap(leftJumps, evidence, rate, this.logSeries);
    const layers = new LayeredFilter(takeGroups(groups, Math.max(1, lastGap)), heights, filter.workspace, false);
    layers.extendToLayer(leftJumps);
    this.table = layers.table;
    this.probabilityBound = this.computeProbabilityBound();
  }

  /** Converts a pattern sampled at this rate into one with m > leftJumps jumps. Returns undefined on rejection. */
  splicePattern(pattern: CutPattern, m: number, variates: Variates): CutPattern | undefined {
    const { evidence, table, leftJumps } = this;
    // Find the gap of the (m − leftJumps)-th jump from the right, and that jump's rank from the right within the gap.
    let index = 0;
    let rankInGap = m - leftJumps;
    for (; index < pattern.length && pattern[index + 1] < rankInGap; index += 2) rankInGap -= pattern[index + 1];
    if (index === pattern.length || pattern[index] > table.siteCount) return undefined;

    const [gap, gapJumps] = [pattern[index], pattern[index + 1]];
    const length = getGapWidth(evidence.groups, gap) * variates.beta(gapJumps - rankInGap + 1, rankInGap);
    const gapPrefix: GapPrefix = { gap, length, minJumps: 0 };
    if (!(variates.uniform() * this.probabilityBound < this.computeLeftProbability(gapPrefix))) return undefined;
    const leftPattern = sampleLayerPattern(
      table,
      evidence.getRunEvidenceTable(),
      gapPrefix,
      leftJumps,
      variates.uniform,
    );
    leftPattern[1] += rankInGap;
    return pattern.slice(0, index).concat(leftPattern);
  }

  /** h(x): the posterior probability of exactly `leftJumps` jumps before a jump at x, the end of the gap prefix. */
  private computeLeftProbability(gapPrefix: GapPrefix): number {
    const { table, leftJumps, rate, logSeries } = this;
    const logTerm = table.sumOverJumps(leftJumps, gapPrefix) + leftJumps * Math.log(rate);
    return Math.exp(logTerm - logSeries[gapPrefix.gap] - rate * gapPrefix.length);
  }

  /** Within a gap, h(x) e^(rate · x) increases, so each grid point bounds h on the step before it. */
  private computeProbabilityBound(): number {
    let bound = 0;
    for (let gap = 0; gap <= this.table.siteCount; gap++) {
      const width = getGapWidth(this.evidence.groups, gap);
      const stepCount = Math.max(1, Math.ceil((this.rate * width) / BOUND_GRID_STEP));
      for (let step = 1; step <= stepCount; step++) {
        const probability = this.computeLeftProbability({ gap, length: (width * step) / stepCount, minJumps: 0 });
        bound = Math.max(bound, probability * Math.exp((this.rate * width) / stepCount));
      }
    }
    return bound;
  }
}

/** The last gap for which, given a cut there, the probability of at most `jumps` earlier jumps is not negligible. */
export function findLastFeasibleGap(jumps: number, evidence: Evidence, rate: number, logSeries: Float64Array): number {
  const logBounds = CHERNOFF_OFFSETS.map((offset) => {
    const logStep = computeLogRateStep(offset, jumps);
    const lowerRateLogSeries = computePrefixLogSeries(evidence, rate * Math.exp(-logStep));
    return (gap: number): number => lowerRateLogSeries[gap] - logSeries[gap] + jumps * logStep;
  });
  let gap = evidence.groups.count;
  while (gap > 0 && logBounds.some((logBound) => logBound(gap) < LOG_NEGLIGIBLE)) gap--;
  return gap;
}

/** log Σ_m A_m rate^m at the start of each gap, where A_m is the total of layer m. */
export function computePrefixLogSeries({ filter, groups }: Evidence, rate: number): Float64Array {
  return filter
    .computePrefixLogEvidence(rate)
    .map((logEvidence, gap) => (gap > 0 ? logEvidence + rate * groups.x[gap - 1] : 0));
}

/** A request for `drawCount` draws with about m jumps. */
export interface DrawRequest {
  m: number;
  drawCount: number;
  /** The expected number of patterns that plain rejection needs. */
  rejectionTrials: number;
  /** The expected number that a splicer needs, divided by its probability bound. */
  spliceTrials: number;
}

/** The `leftJumps` that minimises the estimated cost. Undefined if plain rejection is cheaper. */
export function chooseLeftJumps(
  evidence: Evidence,
  { m, drawCount, rejectionTrials, spliceTrials }: DrawRequest,
): number | undefined {
  const { groups, heights } = evidence;
  const trialCost = COST.lanePoint * groups.count + COST.laneRun * Math.min(m, groups.count);
  let best: { leftJumps?: number; cost: number } = { cost: rejectionTrials * trialCost };
  for (let leftJumps = 2; 2 * leftJumps <= m && leftJumps * groups.count <= MAX_LAYER_ENTRIES; leftJumps *= 2) {
    // The fraction of the groups that the layers cover, if the jumps are about evenly spaced.
    const layerFraction = Math.min(1, pow(Math.sqrt(leftJumps) + 4, 2) / m);
    const termsPerGap = Math.min(leftJumps, 5 + (2 * m) / groups.count);
    const nodeSteps = groups.n * computeSafeRuleSize(layerFraction * groups.n, heights);
    const layerCost = layerFraction * (COST.term * termsPerGap * groups.count + COST.nodeStep * nodeSteps);
    const boundCost = (COST.term * termsPerGap * layerFraction * m) / BOUND_GRID_STEP;
    const trials = Math.max(drawCount, spliceTrials / Math.sqrt(2 * Math.PI * leftJumps));
    const scannedPoints = (drawCount * groups.count * leftJumps) / m;
    const cost = trials * trialCost + leftJumps * layerCost + boundCost + scannedPoints * COST.scannedPoint;
    if (cost < best.cost) best = { leftJumps, cost };
  }
  return best.leftJumps;
}
