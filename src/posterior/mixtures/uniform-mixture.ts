import { Variates } from "../../numerics/random.js";
import { logSubtract } from "../../numerics/special.js";
import { sampleDraw } from "../draws/steps.js";
import type { Evidence } from "../evidence/evidence.js";
import type { CountMass, ExactPosterior } from "../posterior.js";
import { FormulaPrior } from "../priors/formula-prior.js";
import { invertSurvival, type JumpPrior } from "../priors/nu.js";
import { CountMixture } from "./count-mixture.js";
import { FormulaMixture } from "./formula-mixture.js";
import { PoissonMixture } from "./poisson-mixture.js";

/** The posterior under CL's prior π^ν: M jumps from ν, at uniform positions. */
export function createUniformMixture(evidence: Evidence, prior: JumpPrior): ExactPosterior {
  if (evidence.groups.n === 0) return createEmptyDataPosterior(evidence, prior);
  if (prior instanceof FormulaPrior) return new FormulaMixture(evidence, prior);
  return prior.mixing === undefined
    ? new CountMixture(evidence, prior)
    : new PoissonMixture(evidence, prior, prior.mixing);
}

/** With no data, the posterior is the prior. */
function createEmptyDataPosterior({ groups, heights }: Evidence, prior: JumpPrior): ExactPosterior {
  return {
    getLogEvidence: () => 0,
    computeMean: (points) => points.map(() => heights.a / (heights.a + heights.b)),
    getCountProbability: (m) => Math.exp(prior.logMass(m)),
    getTailMass: (threshold) => Math.exp(prior.logSurvival(threshold)),
    getTailLogOdds: (threshold) => prior.logSurvival(threshold) - logSubtract(0, prior.logSurvival(threshold)),
    getCountDistribution: (threshold) => discretisePriorTail(prior, threshold),
    sampleDraws(count, random, visit) {
      const variates = new Variates(random);
      for (let i = 0; i < count; i++) {
        const jumps = invertSurvival(prior.logSurvival, 0, random());
        visit(sampleDraw(groups, heights, [0, jumps], variates));
      }
    },
  };
}

/** Bins of M that grow by 10% each. The last holds the remaining tail, once that is negligible or above 1e30. */
function discretisePriorTail({ logSurvival }: JumpPrior, threshold: number): CountMass[] {
  const bins: CountMass[] = [];
  let count = threshold;
  while (count < 1e30 && logSurvival(count) > logSurvival(threshold) - 25) {
    const nextCount = Math.ceil(1.1 * count + 1);
    bins.push({ count, logMass: logSubtract(logSurvival(count), logSurvival(nextCount)) });
    count = nextCount;
  }
  return [...bins, { count, logMass: logSurvival(count) }];
}
