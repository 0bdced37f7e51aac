import { z } from "zod";
import { stream } from "../numerics/random.js";
import { createCovariateWriter } from "./copula.js";
import { covariatesSchema, createCovariateDistribution } from "./covariates.js";
import { MAX_RESPONSE } from "./custom-data.js";
import { defineModel, SettingError } from "./model.js";
import { estimateTailIndex } from "./moments.js";
import { createNoiseDistribution, noiseSchema } from "./noise.js";
import { trueFunction } from "./settings.js";
import { computeClampedQuantile } from "./support.js";
import type { CovariateDistribution, TrueFunction } from "./types.js";

const MAX_DIMENSION = 100;
const VALIDATION_POINT_COUNT = 4096;

const PRESETS = {
  smooth: "sin(2*pi*x1) + xd^2",
  discontinuous: "if(x1 + xd/2 < 0.8, -1, 1)",
  unbounded: "-log(x1)",
  "one-axis": "sin(2*pi*x1)",
  friedman: "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5",
};

/** Throws if `h` or `noiseScale` has an invalid value at one of a fixed set of random points. */
function validateFunctions(
  h: TrueFunction,
  noiseScale: TrueFunction | undefined,
  distribution: CovariateDistribution,
  d: number,
): void {
  const random = stream("check");
  const point = new Float64Array(d);
  const formatPoint = (): string => `x = (${Array.from(point, (value) => value.toFixed(4)).join(", ")})`;
  for (let i = 0; i < VALIDATION_POINT_COUNT; i++) {
    for (let axis = 0; axis < d; axis++) point[axis] = computeClampedQuantile(distribution, random());
    const mean = h(point);
    if (!Number.isFinite(mean)) throw new SettingError("h", `must be finite, but is ${mean} at ${formatPoint()}`);
    const scale = noiseScale ? noiseScale(point) : 1;
    if (!(scale >= 0 && scale < Infinity))
      throw new SettingError("noise_scale", `must be finite and nonnegative, but is ${scale} at ${formatPoint()}`);
  }
}

export const regression = defineModel({
  name: "regression",
  description: "Y = h(X) + noise, where X has d covariates",
  settings: z.strictObject({
    d: z.int().min(1).max(MAX_DIMENSION).default(1).describe("the number of covariates"),
    h: trueFunction("the regression function of x1, x2, …; xd is the last covariate", PRESETS),
    noise: noiseSchema.prefault({ family: "normal" }).describe("the distribution of the noise"),
    noise_scale: trueFunction("a function of x that multiplies the noise, for heteroscedastic errors").optional(),
    covariates: covariatesSchema,
    correlation: z
      .number()
      .min(-1)
      .max(0.99)
      .optional()
      .describe("the Gaussian copula's correlation between any two covariates; at least −1/(d − 1), and 0 by default"),
  }),
  noiseSettings: ["noise", "noise_scale"],
  truth({ d, h, noise, noise_scale: noiseScale, covariates, correlation = 0 }) {
    if (1 + (d - 1) * correlation < -1e-12)
      throw new SettingError("correlation", `must be at least −1/(d − 1), which is -1/${d - 1} at d = ${d}`);
    const distribution = createCovariateDistribution(covariates, correlation);
    validateFunctions(h, noiseScale, distribution, d);
    const moments = Math.min(
      createNoiseDistribution(noise).tailIndex,
      estimateTailIndex(h, distribution, d),
      noiseScale ? estimateTailIndex(noiseScale, distribution, d) : Infinity,
    );
    return { d, mean: h, covariates: distribution, binary: false, moments };
  },
  start({ settings: { d, h, noise, noise_scale: noiseScale }, truth, random }) {
    const writeCovariates = createCovariateWriter(truth.covariates, d, random);
    const drawNoise = createNoiseDistribution(noise).createSampler(random("noise"));
    const point = new Float64Array(d);
    return (sample, from, to) => {
      writeCovariates(sample, from, to);
      const { columns, y } = sample;
      for (let i = from; i < to; i++) {
        for (let axis = 0; axis < d; axis++) point[axis] = columns[axis][i];
        y[i] = h(point) + (noiseScale ? noiseScale(point) : 1) * drawNoise();
        if (!(Math.abs(y[i]) < MAX_RESPONSE)) {
          const observation = `observation ${i + 1} has y = ${y[i]} at x = (${point.join(", ")})`;
          throw new Error(`|y| must be below ${MAX_RESPONSE}, but ${observation}`);
        }
      }
    };
  },
});
