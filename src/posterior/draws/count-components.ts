import { sum } from "simple-statistics";
import { createCategoricalSampler } from "../../numerics/random.js";
import { findMaximum } from "../../numerics/special.js";
import { lazy, memoize } from "../../util/memo.js";
import type { Evidence } from "../evidence/evidence.js";
import { computeLogTotal, type Term } from "../evidence/terms.js";
import type { CountMasses } from "../priors/nu.js";
import { sampleLayerPattern } from "./layer-patterns.js";
import { countOutcomes, createDirectComponent, type ProposalComponent } from "./mixture-sampler.js";
import { chooseLeftJumps, Splicer } from "./splicer.js";
import { type CutPattern, countJumps, createUnbuiltDraw, getBuildLimit, sampleStepFunction } from "./steps.js";

// Under Poisson jumps at any rate, a draw that has m jumps is a draw from the posterior given M = m.

/** A count with a lower probability under its window's rate is sampled at its own rate, or from the layered filter. */
const MIN_COUNT_PROBABILITY = 1e-3;

/** The components for a ν that is not a Poisson mixture, given the terms of its evidence. */
export function createCountComponents(evidence: Evidence, prior: CountMasses, terms: Term[]): ProposalComponent[] {
  const buildLimit = getBuildLimit(evidence.groups.n);
  const getSharedWindow = ({ m, window }: Term): Term["window"] =>
    m <= buildLimit && window && window.computeProbability(m) > MIN_COUNT_PROBABILITY ? window : undefined;
  return [...Map.groupBy(terms, getSharedWindow)].flatMap(([window, windowTerms]) => {
    if (window)
      return createRejectionComponent(evidence, windowTerms, window.rate, (m) => window.computeProbability(m));
    return windowTerms.map((term) =>
      term.m > buildLimit
        ? createDirectComponent(term.logValue, () => createUnbuiltDraw(term.m))
        : createSingleCountComponent(evidence, prior, term),
    );
  });
}

/** Samples the counts first, and then patterns at `rate` until each count has one. `getProbability` is P(M = m) at that rate. */
function createRejectionComponent(
  evidence: Evidence,
  terms: Term[],
  rate: number,
  getProbability: (m: number) => number,
): ProposalComponent {
  const { groups, heights } = evidence;
  const logWeight = computeLogTotal(terms);
  const sampleTermIndex = createCategoricalSampler(terms.map(({ logValue }) => Math.exp(logValue - logWeight)));
  const getSplicer = memoize((leftJumps: number) => new Splicer(evidence, rate, leftJumps));
  return {
    logWeight,
    propose(drawCount, variates, accept) {
      const remainingByCount = countOutcomes(drawCount, () => terms[sampleTermIndex(variates.uniform)].m);
      const [minCount] = remainingByCount.keys();
      const listExpectedTrials = (): number[] =>
        [...remainingByCount].map(([m, remaining]) => remaining / getProbability(m));
      const leftJumps = chooseLeftJumps(evidence, {
        m: minCount,
        drawCount,
        rejectionTrials: findMaximum(listExpectedTrials()),
        spliceTrials: sum(listExpectedTrials()),
      });
      const splicer = leftJumps === undefined ? undefined : getSplicer(leftJumps);

      const handleProposal = (proposal: CutPattern): void => {
        // The splicer's target count must not depend on the proposal.
        const [targetCount] = remainingByCount.keys();
        const pattern =
          splicer && targetCount !== undefined ? splicer.splicePattern(proposal, targetCount, variates) : proposal;
        if (pattern && tryDecrement(remainingByCount, countJumps(pattern)))
          accept(sampleStepFunction(groups, heights, pattern, variates));
      };
      while (remainingByCount.size > 0) {
        const trials = splicer
          ? splicer.probabilityBound * sum(listExpectedTrials())
          : findMaximum(listExpectedTrials());
        evidence.getPatternSampler(rate).samplePatterns(Math.ceil(trials), minCount, variates, handleProposal);
      }
    },
  };
}

/** Decrements the number of draws still needed with m jumps. Returns false if none is needed. */
function tryDecrement(remainingByCount: Map<number, number>, m: number): boolean {
  const remaining = remainingByCount.get(m);
  if (remaining === undefined) return false;
  if (remaining === 1) remainingByCount.delete(m);
  else remainingByCount.set(m, remaining - 1);
  return true;
}

/** The sampling method is chosen on first use, because the choice costs passes. */
function createSingleCountComponent(evidence: Evidence, prior: CountMasses, term: Term): ProposalComponent {
  const getComponent = lazy(() => chooseSingleCountMethod(evidence, prior, term));
  return {
    logWeight: term.logValue,
    propose: (drawCount, variates, accept) => getComponent().propose(drawCount, variates, accept),
  };
}

function chooseSingleCountMethod(evidence: Evidence, prior: CountMasses, term: Term): ProposalComponent {
  const { groups, heights } = evidence;
  const { m, logValue } = term;
  if (m === 0)
    return createDirectComponent(logValue, (variates) =>
      sampleStepFunction(groups, heights, [groups.count, 0, 0, 0], variates),
    );

  const { rate, logBound } = evidence.getCountBound(m);
  const probability = Math.exp(logValue - prior.logMass(m) - logBound);
  if (probability * Math.sqrt(m) > MIN_COUNT_PROBABILITY * 10)
    return createRejectionComponent(evidence, [term], rate, () => probability);

  evidence.layers.extendToLayer(m);
  const { table } = evidence.layers;
  const rightMargin = table.getWholeGap(groups.count);
  return createDirectComponent(logValue, (variates) => {
    const pattern = sampleLayerPattern(table, evidence.getRunEvidenceTable(), rightMargin, m, variates.uniform);
    return sampleStepFunction(groups, heights, pattern, variates);
  });
}
