import { z } from "zod";
import { type Random, Variates } from "../numerics/random.js";

const scaleSchema = z.number().min(0).max(1e100).default(1);

export const noiseSchema = z.discriminatedUnion("family", [
  z.strictObject({ family: z.literal("normal"), sd: scaleSchema }).describe("normal with mean 0"),
  z
    .strictObject({ family: z.literal("student-t"), df: z.number().min(1), scale: scaleSchema })
    .describe("Student's t, whose moments of order below df are finite"),
  z
    .strictObject({ family: z.literal("pareto"), shape: z.number().gt(1), scale: scaleSchema })
    .describe("Pareto minus its mean, whose moments of order below shape are finite"),
]);

export interface NoiseDistribution {
  /** E|noise|^p is finite for every p below this. */
  tailIndex: number;
  createSampler(random: Random): () => number;
}

export function createNoiseDistribution(noise: z.output<typeof noiseSchema>): NoiseDistribution {
  switch (noise.family) {
    case "normal":
      return {
        tailIndex: Infinity,
        createSampler: (random) => {
          const { normal } = new Variates(random);
          return () => noise.sd * normal();
        },
      };
    case "student-t":
      return {
        tailIndex: noise.df,
        // Bailey's polar method draws one coordinate of a bivariate t from its radius and angle.
        createSampler: (random) => () => {
          const radius = Math.sqrt(noise.df * Math.expm1((-2 / noise.df) * Math.log(1 - random())));
          return noise.scale * radius * Math.cos(2 * Math.PI * random());
        },
      };
    case "pareto": {
      const mean = noise.shape / (noise.shape - 1);
      return {
        tailIndex: noise.shape,
        createSampler: (random) => () => noise.scale * (Math.exp(-Math.log(1 - random()) / noise.shape) - mean),
      };
    }
  }
}
