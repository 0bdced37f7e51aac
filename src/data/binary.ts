import { z } from "zod";
import { createCovariateWriter } from "./copula.js";
import { covariatesSchema, createCovariateDistribution } from "./covariates.js";
import { defineModel, SettingError } from "./model.js";
import { trueFunction } from "./settings.js";

const PRESETS = {
  half: "1/2",
  linear: "0.1 + 0.8*x",
  sine: "0.5 + 0.4*sin(2*pi*x)",
  step: "if(x < 0.37, 0.25, 0.75)",
  steps: "if(x < 0.17, 0.2, if(x < 0.41, 0.7, if(x < 0.59, 0.4, if(x < 0.83, 0.85, 0.3))))",
  bump: "0.3 + 0.6*exp(-((x - 0.62)/0.02)^2)",
  doppler: "0.5 + 0.9*sqrt(x*(1 - x))*sin(2.1*pi/(x + 0.05))",
  touching: "min(1, max(0, 2*x - 1/2))",
};

/** A value of f0 that is outside [0, 1] by at most this is treated as rounding error, and clamped. */
const ROUNDING_TOLERANCE = 1e-12;
const VALIDATION_CELL_COUNT = 10_240;

export const binary = defineModel({
  name: "binary",
  description: "binary regression on one covariate, with P(Y = 1) = f0(X)",
  settings: z.strictObject({
    f0: trueFunction("the success probability as a function of x, with values in [0, 1]", PRESETS),
    covariates: covariatesSchema,
  }),
  truth({ f0, covariates }) {
    const mean = (point: ArrayLike<number>): number => {
      const value = f0(point);
      if (value >= 0 && value <= 1) return value;
      if (Math.abs(value - 0.5) <= 0.5 + ROUNDING_TOLERANCE) return Math.round(value);
      throw new SettingError("f0", `must stay in [0, 1], but is ${value} at x = ${point[0]}`);
    };
    const distribution = createCovariateDistribution(covariates);
    // `mean` throws on an invalid value, so evaluating it on a grid validates f0 before the run.
    const point = new Float64Array(1);
    for (let i = 0; i <= VALIDATION_CELL_COUNT; i++) {
      const x = distribution.quantile(i / VALIDATION_CELL_COUNT);
      if (Number.isFinite(x)) mean(point.fill(x));
    }
    return { d: 1, mean, covariates: distribution, binary: true, moments: Infinity, jumps: f0.jumps };
  },
  start({ truth, random }) {
    const writeCovariates = createCovariateWriter(truth.covariates, 1, random);
    const nextUniform = random("noise");
    const point = new Float64Array(1);
    return (sample, from, to) => {
      writeCovariates(sample, from, to);
      const { x, y } = sample;
      for (let i = from; i < to; i++) {
        point[0] = x[i];
        // This is CL (6). The inequality is strict because the uniform variate can be 0, but not 1.
        y[i] = +(nextUniform() < truth.mean(point));
      }
    };
  },
});
