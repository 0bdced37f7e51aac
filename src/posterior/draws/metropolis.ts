import type { Random, Variates } from "../../numerics/random.js";
import { findUpperBound } from "../../numerics/search.js";
import type { Evidence } from "../evidence/evidence.js";
import { type GroupedData, getGapWidth, type LogRunEvidence } from "../groups.js";
import type { JumpPrior } from "../priors/nu.js";
import { type CutPattern, type StepFunction, sampleStepFunction } from "./steps.js";

/** These field names are part of the key of the chain's random stream. */
export interface ChainOptions {
  steps: number;
  burnIn: number;
  /** The initial number of jumps, which are uniformly distributed. */
  start: number;
  /** The number of evenly spaced states to keep. */
  draws: number;
}

export interface Chain {
  draws: StepFunction[];
  /** The number of jumps, and the log likelihood log Z_u, at up to MAX_TRACE_LENGTH evenly spaced steps. */
  countTrace: Float64Array;
  logLikelihoodTrace: Float64Array;
  acceptanceRate: number;
  /** A lower bound on the log evidence: the largest contribution of the cut pattern of a kept state. */
  logEvidenceLowerBound: number;
}

const MAX_TRACE_LENGTH = 20_000;
/** The probability of proposing a birth, and also that of a death. The other proposals are moves. */
const BIRTH_PROBABILITY = 0.4;

/** The Metropolis–Hastings sampler of CL 1.2, with the heights integrated out. */
export function runMetropolis(evidence: Evidence, prior: JumpPrior, options: ChainOptions, variates: Variates): Chain {
  const { groups, heights } = evidence;
  const { steps, burnIn, start, draws: drawCount } = options;
  const state = new ChainState(groups, evidence.getRunEvidenceTable(), prior, start, variates.uniform);
  const traceInterval = Math.ceil(steps / MAX_TRACE_LENGTH);
  const traceLength = Math.floor(steps / traceInterval);
  const chain: Chain = {
    draws: [],
    countTrace: new Float64Array(traceLength),
    logLikelihoodTrace: new Float64Array(traceLength),
    acceptanceRate: 0,
    logEvidenceLowerBound: -Infinity,
  };

  const keepState = (): void => {
    const jumpGaps = state.gaps.slice(1, -1);
    const draw = sampleStepFunction(groups, heights, toCutPattern(jumpGaps, groups.count), variates);
    chain.draws.push({ ...draw, jumps: state.positions.slice(1, -1) });
    const logPatternPrior = jumpGaps.reduce(
      (total, gap) => total + Math.log(getGapWidth(groups, gap)),
      prior.logMass(jumpGaps.length),
    );
    chain.logEvidenceLowerBound = Math.max(chain.logEvidenceLowerBound, logPatternPrior + state.logLikelihood);
  };

  for (let step = 0; step < burnIn; step++) state.tryTransition();
  let nextKeptStep = steps / drawCount;
  for (let step = 1, traceIndex = 0; step <= steps; step++) {
    if (state.tryTransition()) chain.acceptanceRate += 1 / steps;
    if (step === (traceIndex + 1) * traceInterval) {
      chain.countTrace[traceIndex] = state.positions.length - 2;
      chain.logLikelihoodTrace[traceIndex++] = state.logLikelihood;
    }
    while (step >= nextKeptStep && chain.draws.length < drawCount) {
      keepState();
      nextKeptStep = ((chain.draws.length + 1) * steps) / drawCount;
    }
  }
  return chain;
}

/** The sorted jumps, with sentinels at 0 and 1 so that every jump has two neighbours. A rejected proposal costs O(log M). */
class ChainState {
  readonly positions: number[];
  /** The gap that contains each position, which is the index of the first group at or after it. */
  readonly gaps: number[];
  logLikelihood = Number.NaN;
  /** A guide table: for each of `groups.count` equal cells of [0, 1], a lower bound on the gap of a position in it. */
  private readonly gapGuide: Int32Array;
  /** The widths of move proposals, relative to the distance between the jump's neighbours: 1, 1/4, 1/16, …. */
  private readonly moveScales: number[];
  private readonly logPriorRatios: number[] = [];

  constructor(
    private readonly groups: GroupedData,
    private readonly logRunEvidence: LogRunEvidence,
    private readonly prior: JumpPrior,
    jumpCount: number,
    private readonly random: Random,
  ) {
    this.gapGuide = new Int32Array(groups.count + 2).map((_, cell) =>
      findUpperBound(groups.x, (cell - 1e-6) / groups.count),
    );
    this.moveScales = Array.from({ length: Math.ceil(Math.log2(groups.count + 1) / 2) }, (_, i) => 1 / (1 << (2 * i)));
    this.positions = [0, ...Float64Array.from({ length: jumpCount }, random).sort(), 1];
    this.gaps = this.positions.map((position, i) => (i > jumpCount ? groups.count : this.findGap(position)));
    this.logLikelihood = this.gaps.slice(1).reduce((total, gap, i) => total + logRunEvidence(this.gaps[i], gap), 0);
  }

  /** Makes one proposal, and returns whether it was accepted. One uniform variate selects its type, and is then reused. */
  tryTransition(): boolean {
    const { gaps } = this;
    const jumpCount = gaps.length - 2;
    const uniform = this.random();
    if (uniform < BIRTH_PROBABILITY) return this.tryBirth(uniform / BIRTH_PROBABILITY);
    if (jumpCount === 0) return false;
    const index = 1 + ((this.random() * jumpCount) | 0);
    const removalLoss = this.computeSplitGain(gaps[index - 1], gaps[index], gaps[index + 1]);
    if (uniform < 2 * BIRTH_PROBABILITY) return this.tryDeath(index, removalLoss);
    return this.tryMove(index, removalLoss, (uniform - 2 * BIRTH_PROBABILITY) / (1 - 2 * BIRTH_PROBABILITY));
  }

  private tryBirth(position: number): boolean {
    const { positions, gaps } = this;
    const jumpCount = positions.length - 2;
    // This search is not findUpperBound, whose other callers pass typed arrays and would make it polymorphic.
    let index = 1;
    for (let high = jumpCount + 1; index < high;) {
      const middle = (index + high) >>> 1;
      if (positions[middle] > position) high = middle;
      else index = middle + 1;
    }
    const gap = this.findGap(position);
    const gain = this.computeSplitGain(gaps[index - 1], gap, gaps[index]);
    if (!this.shouldAccept(gain + this.getLogPriorRatio(jumpCount))) return false;
    positions.push(0);
    gaps.push(0);
    for (let i = jumpCount + 2; i > index; i--) {
      positions[i] = positions[i - 1];
      gaps[i] = gaps[i - 1];
    }
    positions[index] = position;
    gaps[index] = gap;
    this.logLikelihood += gain;
    return true;
  }

  private tryDeath(index: number, removalLoss: number): boolean {
    const { positions, gaps } = this;
    const jumpCount = positions.length - 2;
    if (!this.shouldAccept(-removalLoss - this.getLogPriorRatio(jumpCount - 1))) return false;
    for (let i = index; i <= jumpCount; i++) {
      positions[i] = positions[i + 1];
      gaps[i] = gaps[i + 1];
    }
    positions.pop();
    gaps.pop();
    this.logLikelihood -= removalLoss;
    return true;
  }

  /** Moves a jump between its neighbours. Small scales suit sharp jumps, and squaring `uniform` favours the large ones. */
  private tryMove(index: number, removalLoss: number, uniform: number): boolean {
    const { positions, gaps, moveScales } = this;
    const width =
      (positions[index + 1] - positions[index - 1]) * moveScales[(uniform * uniform * moveScales.length) | 0];
    const position = positions[index] + width * (this.random() - 0.5);
    if (!(position > positions[index - 1] && position < positions[index + 1])) return false;
    const gap = this.findGap(position);
    const gain = this.computeSplitGain(gaps[index - 1], gap, gaps[index + 1]) - removalLoss;
    if (!this.shouldAccept(gain)) return false;
    positions[index] = position;
    gaps[index] = gap;
    this.logLikelihood += gain;
    return true;
  }

  private shouldAccept(logRatio: number): boolean {
    return logRatio >= 0 || (logRatio > -36 && this.random() < Math.exp(logRatio));
  }

  /** The change in the log likelihood from splitting the run [from, to) at `gap`. */
  private computeSplitGain(from: number, gap: number, to: number): number {
    const { logRunEvidence } = this;
    return logRunEvidence(from, gap) + logRunEvidence(gap, to) - logRunEvidence(from, to);
  }

  private findGap(position: number): number {
    const { count, x } = this.groups;
    let gap = this.gapGuide[(position * count) | 0];
    while (gap < count && x[gap] < position) gap++;
    return gap;
  }

  /** log(ν_(m+1) / ν_m) */
  private getLogPriorRatio(m: number): number {
    const { logPriorRatios, prior } = this;
    while (logPriorRatios.length <= m)
      logPriorRatios.push(prior.logMass(logPriorRatios.length + 1) - prior.logMass(logPriorRatios.length));
    return logPriorRatios[m];
  }
}

/** `jumpGaps` has the gap of each jump, in increasing order. */
function toCutPattern(jumpGaps: number[], groupCount: number): CutPattern {
  const pattern = [groupCount, 0];
  for (const gap of jumpGaps.toReversed()) {
    if (gap !== pattern[pattern.length - 2]) pattern.push(gap, 0);
    pattern[pattern.length - 1]++;
  }
  if (pattern[pattern.length - 2] !== 0) pattern.push(0, 0);
  return pattern;
}
