import { findUpperBound } from "../../numerics/search.js";
import { findMaximum, logAdd, logSum } from "../../numerics/special.js";
import { memoize } from "../../util/memo.js";
import type { Evidence } from "../evidence/evidence.js";
import type { RejectionEnvelope } from "../priors/rejection-envelope.js";
import type { ProposalComponent } from "./mixture-sampler.js";
import { countJumps, sampleDraw } from "./steps.js";

// Exact draws under a Poisson mixture, from passes at a few rates and without the total evidence. Each segment of ν's
// envelope proposes in proportion to its Z*, or to an upper bound on Z* that an extra rejection step corrects.
// See docs/algorithms.md, "Sampling".

/** Passes run in advance until the segments that have only an upper bound have less than this fraction of the weight. */
const LOG_MAX_BOUNDED_FRACTION = Math.log(1e-3);
/** The factor by which the search goes above the highest evaluated rate. */
const RATE_GROWTH = 10;

/** The rates whose passes the caller has already run, and the total log weight of the caller's other components. */
export interface CallerState {
  evaluatedRates: number[];
  logOtherWeight: number;
}

/** The components for draws with at most `maxCount` jumps. */
export function createEnvelopeComponents(
  evidence: Evidence,
  envelope: RejectionEnvelope,
  maxCount: number,
  callerState: CallerState,
): ProposalComponent[] {
  const { groups, heights } = evidence;
  const logBounds = boundSegmentEvidence(evidence, envelope, envelope.findSegmentIndex(maxCount) + 2, callerState);
  return logBounds.map((logBound, index): ProposalComponent => {
    const { rate, to } = envelope.getSegment(index);
    const getAcceptance = memoize((m: number) => (m > maxCount ? 0 : envelope.computeAcceptance(index, m)));
    return {
      logWeight: envelope.getLogProposalWeight(index) + logBound,
      propose(proposalCount, variates, accept) {
        const evidenceOverBound = Math.exp(evidence.getLogRateEvidence(rate) - logBound);
        let patternCount = 0;
        for (let i = 0; i < proposalCount; i++) if (variates.uniform() < evidenceOverBound) patternCount++;
        if (patternCount === 0) return;
        evidence.getPatternSampler(rate).samplePatterns(patternCount, to, variates, (pattern) => {
          if (variates.uniform() < getAcceptance(countJumps(pattern)))
            accept(sampleDraw(groups, heights, pattern, variates));
        });
      },
    };
  });
}

/** An upper bound on log Z* at the rate of each of the first `segmentCount` segments. It is exact where the weight is significant. */
function boundSegmentEvidence(
  evidence: Evidence,
  envelope: RejectionEnvelope,
  segmentCount: number,
  callerState: CallerState,
): number[] {
  const segments = Array.from({ length: segmentCount }, (_, index) => ({
    rate: envelope.getSegment(index).rate,
    logWeight: envelope.getLogProposalWeight(index),
  }));
  const evaluatedRates = new Set(callerState.evaluatedRates);
  let next = Math.min(segmentCount - 1, envelope.findSegmentIndex(Math.cbrt(evidence.groups.n) / 2));
  for (;;) {
    const sortedRates = Float64Array.from(evaluatedRates).sort();
    const logBounds = segments.map(({ rate }) => computeChordBound(sortedRates, evidence.getLogRateEvidence, rate));
    const listLogWeights = (isEvaluated: boolean): number[] =>
      segments.map(({ rate, logWeight }, index) =>
        evaluatedRates.has(rate) === isEvaluated ? logWeight + logBounds[index] : -Infinity,
      );
    const logBoundedWeights = listLogWeights(false);
    const logExactWeight = logAdd(callerState.logOtherWeight, logSum(listLogWeights(true)));
    if (logSum(logBoundedWeights) < LOG_MAX_BOUNDED_FRACTION + logExactWeight) return logBounds;
    if (evaluatedRates.size > 0) {
      const maxRate = sortedRates[sortedRates.length - 1];
      next = logBoundedWeights.indexOf(findMaximum(logBoundedWeights));
      if (segments[next].rate > maxRate)
        while (next < segmentCount - 1 && segments[next].rate < RATE_GROWTH * maxRate) next++;
    }
    // Creating the sampler runs the pass, and caches its evidence.
    evidence.getPatternSampler(segments[next].rate);
    evaluatedRates.add(segments[next].rate);
  }
}

/** An upper bound on log Z*_rate. λ + log Z*_λ is increasing and convex in log λ, so it is below its chords. Also Z* ≤ 1. */
function computeChordBound(sortedRates: Float64Array, getLogEvidence: (rate: number) => number, rate: number): number {
  const upperIndex = findUpperBound(sortedRates, rate);
  const [low, high] = [sortedRates[upperIndex - 1], sortedRates[upperIndex]];
  if (low === rate) return getLogEvidence(rate);
  if (upperIndex === sortedRates.length) return 0;
  const highTerm = getLogEvidence(high) + (high - rate);
  if (upperIndex === 0) return Math.min(0, highTerm);
  const lowTerm = getLogEvidence(low) + (low - rate);
  const fraction = Math.log(rate / low) / Math.log(high / low);
  return Math.min(0, (1 - fraction) * lowTerm + fraction * highTerm);
}
