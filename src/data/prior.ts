import { z } from "zod";
import { Variates } from "../numerics/random.js";
import { findFirstInteger, findUpperBound } from "../numerics/search.js";
import { UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { priorSettings } from "../posterior/library.js";
import { getJumpPrior } from "../posterior/priors/nu.js";
import { defineFunction } from "./model.js";

const MAX_JUMPS = 100_000;
/** A prior is rejected if P(M > MAX_JUMPS) exceeds this. A draw with more jumps fails its replication. */
const MAX_EXCESS_PROBABILITY = 1e-12;

export const prior = defineFunction({
  name: "prior",
  description: "a step function of the first covariate, which each replication draws from Coram and Lalley's prior",
  settings: z.strictObject({
    prior: priorSettings.shape.nu
      .refine(
        (nu) => getJumpPrior(nu).logSurvival(MAX_JUMPS + 1) <= Math.log(MAX_EXCESS_PROBABILITY),
        `the probability of more than ${MAX_JUMPS} jumps must be at most ${MAX_EXCESS_PROBABILITY}, since such a function is too large to build. Choose a lighter tail.`,
      )
      .describe("the distribution of the number of jumps, from the families for nu"),
    heights: priorSettings.shape.heights,
  }),
  drawn: true,
  make({ prior: nu, heights: { a, b } = UNIFORM_HEIGHTS }, random) {
    const { logSurvival } = getJumpPrior(nu);
    const logUniform = Math.log(1 - random());
    const jumpCount = findFirstInteger((m) => logSurvival(m + 1) < logUniform, -1);
    if (jumpCount > MAX_JUMPS)
      throw new Error(`the true function must have at most ${MAX_JUMPS} jumps, but this draw has ${jumpCount}`);
    const jumps = Float64Array.from({ length: jumpCount }, () => random()).sort();
    const variates = new Variates(random);
    const heights = Float64Array.from({ length: jumpCount + 1 }, () => variates.beta(a, b));
    return Object.assign((point: ArrayLike<number>): number => heights[findUpperBound(jumps, point[0])], { jumps });
  },
});
