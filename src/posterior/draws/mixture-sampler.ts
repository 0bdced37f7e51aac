import { createCategoricalSampler, type Random, Variates } from "../../numerics/random.js";
import { findMaximum } from "../../numerics/special.js";
import { lazy } from "../../util/memo.js";
import type { Draw } from "./steps.js";

/** Visits `count` independent draws. Their order is not random. The same stream gives the same draws. */
export type Sampler = (count: number, random: Random, visit: (draw: Draw) => void) => void;

/** One component of a mixture proposal for rejection sampling. */
export interface ProposalComponent {
  /** The log of its weight, up to a constant that all components share. */
  logWeight: number;
  /** Makes independent proposals, and calls `accept` for each one that is not rejected. */
  propose(proposalCount: number, variates: Variates, accept: (draw: Draw) => void): void;
}

/** A component that accepts every proposal. */
export function createDirectComponent(logWeight: number, sample: (variates: Variates) => Draw): ProposalComponent {
  return {
    logWeight,
    propose(proposalCount, variates, accept) {
      for (let i = 0; i < proposalCount; i++) accept(sample(variates));
    },
  };
}

/** Allocates the proposals multinomially, so that each component makes its own in one batch. Repeats until enough are accepted. */
export function createMixtureSampler(createComponents: () => ProposalComponent[]): Sampler {
  const getMixture = lazy(() => {
    const components = createComponents();
    const maxLogWeight = findMaximum(components.map(({ logWeight }) => logWeight));
    const sampleIndex = createCategoricalSampler(components.map(({ logWeight }) => Math.exp(logWeight - maxLogWeight)));
    return { components, sampleIndex };
  });
  return (count, random, visit) => {
    const { components, sampleIndex } = getMixture();
    const variates = new Variates(random);
    let remaining = count;
    const accept = (draw: Draw): void => {
      remaining--;
      visit(draw);
    };
    while (remaining > 0) {
      for (const [index, proposalCount] of countOutcomes(remaining, () => sampleIndex(random)))
        components[index].propose(proposalCount, variates, accept);
    }
  };
}

/** The frequency of each outcome in `trialCount` calls of `sample`, in increasing order of outcome. */
export function countOutcomes(trialCount: number, sample: () => number): Map<number, number> {
  const frequencies = new Map<number, number>();
  for (let i = 0; i < trialCount; i++) {
    const outcome = sample();
    frequencies.set(outcome, (frequencies.get(outcome) ?? 0) + 1);
  }
  return new Map([...frequencies].sort(([a], [b]) => a - b));
}
