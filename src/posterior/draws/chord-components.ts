import { findMaximum, logAdd, logGamma, logPoisson } from "../../numerics/special.js";
import type { Evidence } from "../evidence/evidence.js";
import { computeLogTotal, type Term } from "../evidence/terms.js";
import type { CountMasses } from "../priors/nu.js";
import { createCountComponents } from "./count-components.js";
import type { ProposalComponent } from "./mixture-sampler.js";
import { countJumps, getBuildLimit, sampleStepFunction } from "./steps.js";

// Draws for terms whose weights vary slowly. A multiple of one Poisson distribution is an envelope of the weights of
// several consecutive counts, so few proposals are rejected. See docs/algorithms.md, "Any tail".

/** A group spans this many Poisson standard deviations, and at least MIN_GROUP_WIDTH counts. */
const GROUP_DEVIATIONS = 3;
const MIN_GROUP_WIDTH = 4;
/** A group with a smaller fraction of the evidence is not worth a pass. */
const LOG_MIN_GROUP_FRACTION = Math.log(1e-4);
/** An envelope's weight may be this multiple of its group's evidence plus the mean evidence of a significant group. */
const LOG_MAX_OVERHEAD = Math.log(3);

/** The components for `terms`, which are a part of e^logEvidence. A group with no efficient envelope is sampled by count. */
export function createChordComponents(
  evidence: Evidence,
  weights: CountMasses,
  terms: Term[],
  logEvidence: number,
): ProposalComponent[] {
  const buildLimit = getBuildLimit(evidence.groups.n);
  const groups = groupConsecutiveTerms(terms.filter(({ m }) => m <= buildLimit)).filter(
    (group) => group.length > 1 && computeLogTotal(group) > logEvidence + LOG_MIN_GROUP_FRACTION,
  );
  const components: ProposalComponent[] = [];
  const remainingTerms = new Set(terms);
  for (const group of groups) {
    const component = createChordComponent(evidence, weights, group);
    const logMaxWeight = LOG_MAX_OVERHEAD + logAdd(computeLogTotal(group), logEvidence - Math.log(groups.length));
    if (!(component.logWeight < logMaxWeight)) continue;
    components.push(component);
    for (const term of group) remainingTerms.delete(term);
  }
  return [...components, ...createCountComponents(evidence, weights, [...remainingTerms])];
}

function groupConsecutiveTerms(terms: Term[]): Term[][] {
  const groups: Term[][] = [];
  let end = -1;
  for (const term of terms) {
    if (term.m >= end) {
      groups.push([]);
      end = term.m + Math.max(MIN_GROUP_WIDTH, GROUP_DEVIATIONS * Math.sqrt(term.m));
    }
    groups[groups.length - 1].push(term);
  }
  return groups;
}

/** The rate makes the Poisson distribution proportional to the weights at the group's first and last counts. */
function createChordComponent(evidence: Evidence, weights: CountMasses, group: Term[]): ProposalComponent {
  const [first, last] = [group[0].m, group[group.length - 1].m];
  const evaluateCurve = (m: number): number => weights.logMass(m) + logGamma(m + 1);
  const chordRate = Math.exp((evaluateCurve(last) - evaluateCurve(first)) / (last - first));
  // Any rate gives a valid envelope, and an extreme one is never efficient.
  const rate = Math.max(1e-3, Math.min(100 * last, chordRate));
  const logRatiosByCount = new Map(group.map(({ m }) => [m, weights.logMass(m) - logPoisson(m, rate)]));
  const logScale = findMaximum([...logRatiosByCount.values()]);
  return {
    logWeight: logScale + evidence.getLogRateEvidence(rate),
    propose(proposalCount, variates, accept) {
      evidence.getPatternSampler(rate).samplePatterns(proposalCount, last, variates, (pattern) => {
        const logRatio = logRatiosByCount.get(countJumps(pattern)) ?? -Infinity;
        if (variates.uniform() < Math.exp(logRatio - logScale))
          accept(sampleStepFunction(evidence.groups, evidence.heights, pattern, variates));
      });
    },
  };
}
