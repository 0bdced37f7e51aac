import { AccuracyError } from "../../util/errors.js";
import { BoundedMap } from "../../util/memo.js";
import * as layout from "../assembly/layout.js";
import { computeLogRunEvidence, countPoints, type GroupedData, type HeightPrior } from "../groups.js";
import { cis, multiply, type ScaledComplex, versine } from "./complex.js";
import { tryMultilevelPass, type UnsafeBlocks } from "./multilevel.js";
import { computeSafeRuleSize, loadGaussRule } from "./quadrature-rule.js";
import { listCandidateSizes, tryShortRunPass } from "./short-runs.js";
import type { PassMode, Workspace } from "./workspace.js";

/** Above this number of nodes, the multilevel filter is faster than a single rule. */
const MAX_SINGLE_RULE_SIZE = 160;

/** The quadrature of a pass: the size of a single Gauss rule, or the multilevel filter with its unsafe blocks. */
type Strategy = number | UnsafeBlocks;

/**
 * The quadrature filter. It computes Z*_λ of CL (45), the evidence under Poisson(λ) jumps, as a sum over which gaps hold
 * a jump. Its state a is the joint density of the labels so far and the current step's height w, at quadrature nodes.
 * The data must not be empty. See docs/algorithms.md, "The filter".
 */
export class Filter {
  /** A gap with this many expected jumps is treated as cut: e^−maxGapJumps outweighs any gain from joining two runs. */
  readonly maxGapJumps: number;
  /** For each rate, the strategy whose accuracy a real pass has verified. */
  private readonly verifiedStrategies = new BoundedMap<number, Strategy>(256);

  constructor(
    readonly groups: GroupedData,
    readonly heights: HeightPrior,
    readonly workspace: Workspace,
  ) {
    this.maxGapJumps = 64 + Math.max(0, heights.a - 1, heights.b - 1) * Math.log(groups.n + 1);
  }

  /** log Z*_rate, by one pass. */
  computeLogEvidence(rate: number): number {
    return this.runRealPass(rate, false);
  }

  /** Entry i is log Z*_rate of the first i groups. */
  computePrefixLogEvidence(rate: number): Float64Array {
    this.computeLogEvidence(rate);
    const sums = this.workspace.getColumn(layout.SUMS);
    const exponents = this.workspace.getColumn(layout.EXPONENTS);
    const logEvidence = new Float64Array(this.groups.count + 1);
    for (let group = 0; group < sums.length; group++)
      logEvidence[group + 1] = Math.log(sums[group]) + exponents[group] * Math.LN2;
    return logEvidence;
  }

  /**
   * An upper bound on log Z* at this rate and all higher rates: Σ log(1 − c_i + c_i P_i), where c_i is the probability
   * that gap i is cut, and P_i is the evidence of group i alone.
   */
  computeLogUpperBound(rate: number): number {
    const { groups, heights, workspace } = this;
    this.loadRate(rate);
    const noCuts = workspace.getColumn(layout.NO_CUT);
    const cuts = workspace.getColumn(layout.CUT);
    const labelProbabilities = Float64Array.of(heights.b, heights.a).map((shape) => shape / (heights.a + heights.b));
    let logProduct = 0;
    let product = 1;
    for (let group = 1; group < groups.count; group++) {
      const kind = groups.kinds[group];
      const groupEvidence =
        kind === layout.TIE
          ? Math.exp(computeLogRunEvidence(groups, heights, group, group + 1))
          : labelProbabilities[kind];
      product *= noCuts[group] + cuts[group] * groupEvidence;
      if (product < 1e-50) {
        logProduct += Math.log(product);
        product = 1;
      }
    }
    return logProduct + Math.log(product);
  }

  /** log q of CL (69). The urn cuts every gap with probability α / (1 + α), as Poisson jumps do on evenly spaced data. */
  computeLogUrnEvidence(alpha: number): number {
    const { count, x } = this.groups;
    const evenlySpaced: GroupedData = {
      ...this.groups,
      x: x.map((_, i) => i / count),
      gaps: new Float64Array(count).fill(1 / count, 1),
      leftMargin: 0,
      rightMargin: 0,
    };
    return new Filter(evenlySpaced, this.heights, this.workspace).computeLogEvidence(Math.log1p(alpha) * count);
  }

  /** Runs a pass at the complex rate rate · e^(i · angle), and leaves Σa and Σaw for each group in the workspace's columns. */
  storeMoments(rate: number, angle: number): void {
    if (angle === 0) this.runRealPass(rate, true);
    else this.runComplexPass(rate, angle, true);
  }

  /** Z*_rate · E[e^(i · angle · M) | data]: the unnormalised characteristic function of M. */
  computeCharacteristic(rate: number, angle: number): ScaledComplex {
    this.runComplexPass(rate, angle, false);
    const sum = this.workspace.getStateSum();
    const marginJumps = rate * (this.groups.leftMargin + this.groups.rightMargin);
    const z = cis(angle);
    return {
      logScale: sum.exponent * Math.LN2 - marginJumps * versine(z),
      value: multiply(sum, cis(marginJumps * z.im)),
    };
  }

  /**
   * log Z*_rate, and the two weights that backward sampling needs for each group: that a run starts there, and that it
   * continues to the left. Both are divided by the group's predictive probability. For a tie larger than a chunk, both
   * are also multiplied by the tie's own evidence.
   */
  computeRunWeights(rate: number): { logEvidence: number; runWeights: Float64Array } {
    const { groups, heights, workspace } = this;
    const logEvidence = this.computeLogEvidence(rate);
    const [sums, exponents, noCuts, cuts] = [layout.SUMS, layout.EXPONENTS, layout.NO_CUT, layout.CUT].map((column) =>
      workspace.getColumn(column),
    );
    const runWeights = new Float64Array(2 * groups.count);
    for (let group = 1; group < groups.count; group++) {
      const shift = exponents[group - 1] - exponents[group];
      const isLargeTie = countPoints(groups, group, group + 1) > layout.MAX_CHUNK_POINTS;
      const logTieEvidence = isLargeTie ? computeLogRunEvidence(groups, heights, group, group + 1) : 0;
      const scale = shift === 0 && logTieEvidence === 0 ? 1 : Math.exp(shift * Math.LN2 + logTieEvidence);
      const inversePredictive = (scale * sums[group - 1]) / sums[group];
      runWeights[2 * group] = inversePredictive * cuts[group];
      runWeights[2 * group + 1] = inversePredictive * noCuts[group];
    }
    return { logEvidence, runWeights };
  }

  private loadRate(rate: number): void {
    this.workspace.loadData(this.groups);
    this.workspace.setCutProbabilities(rate, this.maxGapJumps);
  }

  /** Marking does not increase the modulus of a cut's weight, so the real pass's strategy is accurate here too. */
  private runComplexPass(rate: number, angle: number, storesMoments: boolean): void {
    if (!this.verifiedStrategies.has(rate)) this.computeLogEvidence(rate);
    this.loadRate(rate);
    this.workspace.markCuts(rate, cis(angle));
    this.runStrategy(this.verifiedStrategies.get(rate) as Strategy, rate, { isComplex: true, storesMoments });
  }

  /** Returns log Z*_rate. */
  private runRealPass(rate: number, storesMoments: boolean): number {
    this.loadRate(rate);
    const mode = { isComplex: false, storesMoments };
    const strategy = this.verifiedStrategies.get(rate);
    if (strategy) this.runStrategy(strategy, rate, mode);
    else this.verifiedStrategies.set(rate, this.runCheapestStrategy(rate, mode));
    const { re, exponent } = this.workspace.getStateSum();
    const logEvidence = Math.log(re) + exponent * Math.LN2;
    if (!Number.isFinite(logEvidence))
      throw new AccuracyError(
        `the filter's log evidence must be finite, but is ${logEvidence} at the jump rate ${rate}`,
      );
    return logEvidence;
  }

  /** Tries small rules under the short-run bound, and then a strategy that is accurate for any data. */
  private runCheapestStrategy(rate: number, mode: PassMode): Strategy {
    const { groups, heights, workspace } = this;
    const safeSize = computeSafeRuleSize(groups.n, heights);
    const isUniform = heights.a === 1 && heights.b === 1;
    const maxSize = Math.min(0.7 * safeSize, isUniform ? MAX_SINGLE_RULE_SIZE : Infinity);
    for (const size of listCandidateSizes(groups, heights, rate, maxSize)) {
      if (tryShortRunPass(workspace, loadGaussRule(workspace, size, heights), groups, heights, mode)) return size;
    }
    return this.runStrategy(isUniform && safeSize > MAX_SINGLE_RULE_SIZE ? new Set() : safeSize, rate, mode);
  }

  /** Returns the strategy that completed the pass, which is a single rule if the multilevel filter aborted. */
  private runStrategy(strategy: Strategy, rate: number, mode: PassMode): Strategy {
    const { groups, heights, workspace } = this;
    if (typeof strategy !== "number" && tryMultilevelPass(workspace, groups, rate, mode, strategy)) return strategy;
    const size = typeof strategy === "number" ? strategy : computeSafeRuleSize(groups.n, heights);
    const rule = loadGaussRule(workspace, size, heights);
    workspace.startPass(rule);
    workspace.runFilter(rule, 0, groups.count, mode);
    return rule.size;
  }
}
