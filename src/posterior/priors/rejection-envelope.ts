import { findFirstInteger } from "../../numerics/search.js";
import { logGamma, logPoisson, logSum } from "../../numerics/special.js";
import type { CountMasses } from "./nu.js";

// For a Poisson mixture ν, log(ν_m m!) is convex in m, and each of its chords corresponds to a multiple of a Poisson
// distribution. A sequence of chords is therefore an envelope of ν for rejection sampling, independent of the data.
// See docs/algorithms.md, "Sampling".

/** The maximum height of a chord above the curve. At 1, adjacent rates are 2.8 standard deviations apart. */
const MAX_CHORD_EXCESS = 1;
const MAX_JUMPS = 2 ** 27;
/** The number of intervals on which a segment's lower bound is evaluated. */
const BOUND_INTERVALS = 32;

/** e^logScale · Poisson(m; rate) ≥ ν_m for m in [from, to]. */
export interface EnvelopeSegment {
  from: number;
  to: number;
  rate: number;
  logScale: number;
}

/** The envelope E(m) is the sum of the segment that contains m and its two neighbours. */
export class RejectionEnvelope {
  private readonly segments: EnvelopeSegment[] = [];
  private readonly logMinRatios = new Map<number, number>();

  constructor(private readonly prior: CountMasses) {}

  getSegment(index: number): EnvelopeSegment {
    while (this.segments.length <= index) this.segments.push(this.createSegment(this.segments.at(-1)?.to ?? 0));
    return this.segments[index];
  }

  /** The index of the segment that contains m. */
  findSegmentIndex(m: number): number {
    return findFirstInteger((index) => this.getSegment(index).to > m, -1);
  }

  /** The log weight of a segment's Poisson prior among the proposals. */
  getLogProposalWeight(index: number): number {
    return this.getSegment(index).logScale - this.getLogKappa(index);
  }

  /** κ ν_m / E(m): the probability of accepting a segment's proposal with m jumps. */
  computeAcceptance(index: number, m: number): number {
    if (m < this.getSegment(Math.max(0, index - 1)).from || m >= this.getSegment(index + 1).to) return 0;
    const logRatios = listNeighbourhood(this.findSegmentIndex(m)).map((neighbour) =>
      this.computeLogRatio(neighbour, m),
    );
    return Math.exp(this.getLogKappa(index) - logSum(logRatios));
  }

  /** The longest chord from `from` that stays within MAX_CHORD_EXCESS of the curve at its midpoint. */
  private createSegment(from: number): EnvelopeSegment {
    const evaluateCurve = (m: number): number => this.prior.logMass(m) + logGamma(m + 1);
    const computeSlope = (to: number): number => (evaluateCurve(to) - evaluateCurve(from)) / (to - from);
    const isTooLong = (to: number): boolean => {
      const middle = Math.floor((from + to) / 2);
      return to > MAX_JUMPS || (computeSlope(to) - computeSlope(middle)) * (middle - from) > MAX_CHORD_EXCESS;
    };
    const to = findFirstInteger(isTooLong, from + 1) - 1;
    const rate = Math.exp(computeSlope(to));
    const logScale = Math.max(...[from, to].map((m) => this.prior.logMass(m) - logPoisson(m, rate)));
    return { from, to, rate, logScale };
  }

  /** The log of a segment divided by ν_m. It is concave in m. */
  private computeLogRatio(index: number, m: number): number {
    const { logScale, rate } = this.getSegment(index);
    return logScale + logPoisson(m, rate) - this.prior.logMass(m);
  }

  /** log κ: a lower bound on log(E(m) / ν_m) at every m where the segment's proposals can be accepted. */
  private getLogKappa(index: number): number {
    const logMinRatios = listNeighbourhood(index).map((neighbour) =>
      this.logMinRatios.getOrInsertComputed(neighbour, () => this.computeLogMinRatio(neighbour)),
    );
    return Math.min(...logMinRatios);
  }

  /** A lower bound on log(E(m) / ν_m) in one segment. By concavity, each ratio's minimum on an interval is at an end. */
  private computeLogMinRatio(index: number): number {
    const { from, to } = this.getSegment(index);
    const stride = Math.ceil((to - from) / BOUND_INTERVALS);
    let logMinRatio = Infinity;
    for (let first = from; first < to; first += stride) {
      const last = Math.min(to, first + stride) - 1;
      const logRatios = listNeighbourhood(index).map((neighbour) =>
        Math.min(this.computeLogRatio(neighbour, first), this.computeLogRatio(neighbour, last)),
      );
      logMinRatio = Math.min(logMinRatio, logSum(logRatios));
    }
    return logMinRatio;
  }
}

function listNeighbourhood(index: number): number[] {
  return index === 0 ? [0, 1] : [index - 1, index, index + 1];
}

const envelopes = new WeakMap<CountMasses, RejectionEnvelope>();

export function getRejectionEnvelope(prior: CountMasses): RejectionEnvelope {
  return envelopes.getOrInsertComputed(prior, () => new RejectionEnvelope(prior));
}
