import betainc from "@stdlib/math-base-special-betainc";
import gammainc from "@stdlib/math-base-special-gammainc";
import { z } from "zod";
import { findFirstInteger } from "../../numerics/search.js";
import { logAdd, logPoisson, pow } from "../../numerics/special.js";
import { toCanonicalJson } from "../../util/canonical.js";
import { InputError } from "../../util/errors.js";
import { BoundedMap } from "../../util/memo.js";
import { FormulaPrior } from "./formula-prior.js";
import {
  createGammaMixing,
  createLogTailMixing,
  createPowerLawMixing,
  createStretchedExponentialMixing,
  type MixingDistribution,
} from "./mixing.js";

/** The prior distribution ν of the number of jumps M. */
export interface JumpPrior {
  /** log P(M = m) */
  logMass(m: number): number;
  /** log P(M ≥ m) */
  logSurvival(m: number): number;
  /** The smallest m with positive mass. */
  minCount: number;
  /** A count with no mass that lies between two counts with positive mass, if one is known. */
  gapCount?: number;
  /** The rate of a Poisson ν, or the rate's distribution for a Poisson mixture. Undefined for any other ν. */
  mixing?: MixingDistribution | number;
}

/** Masses on the counts, which need not sum to 1. */
export type CountMasses = Pick<JumpPrior, "logMass">;

/** The distribution of a dyadic prior's level. */
export type LevelPrior = Pick<JumpPrior, "logMass" | "logSurvival">;

const meanSchema = z.number().min(1e-6).max(1e15);

const survivalSchema = z
  .string()
  .superRefine((survival, context) => reportInputError(context, [], () => getFormulaPrior(survival)))
  .meta({ role: { kind: "formula-text", variable: "m" } });

export const nuSchema = z.discriminatedUnion("family", [
  z.strictObject({ family: z.literal("poisson"), mean: meanSchema }).describe("Poisson"),
  z.strictObject({ family: z.literal("geometric"), mean: meanSchema }).describe("P(M ≥ m) = (mean / (1 + mean))^m"),
  z
    .strictObject({ family: z.literal("negative-binomial"), mean: meanSchema, size: z.number().min(1e-3).max(1e6) })
    .describe("variance mean + mean² / size"),
  z
    .strictObject({ family: z.literal("power-law"), tail: z.number().min(1e-3).max(50) })
    .describe("P(M ≥ m) = (m + 1)^−tail"),
  z.strictObject({ family: z.literal("log-tail") }).describe("P(M ≥ m) = 1 / (1 + log(1 + m))"),
  z
    .strictObject({
      family: z.literal("stretched-exponential"),
      shape: z
        .number()
        .min(0.05)
        .max(1)
        .refine((shape) => shape <= 0.95 || shape === 1, "must be 1, or at most 0.95"),
      scale: z.number().min(0.1).max(1e9),
    })
    .describe("P(M ≥ m) = exp(−(m / scale)^shape)"),
  z
    .strictObject({ family: z.literal("super-exponential"), rate: z.number().min(0.01).max(100) })
    .describe("P(M ≥ m) = (m + 1)^(−rate · m), the Barron–Schervish–Wasserman tail"),
  z.strictObject({ family: z.literal("fixed"), m: z.int().min(0) }).describe("M = m"),
  z
    .strictObject({
      family: z.literal("table"),
      weights: z
        .array(z.number().min(0))
        .max(10_000)
        .refine((weights) => weights.some((weight) => weight > 0), "needs a weight above 0"),
    })
    .describe("P(M = m) in proportion to the weights of m = 0, 1, …"),
  z
    .strictObject({ family: z.literal("formula"), survival: survivalSchema })
    .describe("P(M ≥ m) in proportion to survival, a formula in m and the params"),
]);
export type Nu = z.output<typeof nuSchema>;

/** The uniform mixture also needs a formula to be regular enough for its stated accuracy. */
export const regularNuSchema = nuSchema.superRefine((nu, context) => {
  if (nu.family === "formula" && context.issues.length === 0)
    reportInputError(context, ["survival"], () => getFormulaPrior(nu.survival).getDecomposition(0));
});

/** Converts an InputError from `validate` into an issue at `path`. */
function reportInputError(context: z.RefinementCtx, path: string[], validate: () => void): void {
  try {
    validate();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    context.addIssue({ code: "custom", path, message: error.message });
  }
}

function getFormulaPrior(survival: string): FormulaPrior {
  return getJumpPrior({ family: "formula", survival }) as FormulaPrior;
}

/** `logSurvivalRatio` is log P(M ≥ m + 1 | M ≥ m), in a form that has no cancellation at large m. */
function createFromSurvival(
  logSurvival: (m: number) => number,
  logSurvivalRatio: (m: number) => number,
  mixing?: MixingDistribution,
): JumpPrior {
  const logMass = (m: number): number => logSurvival(m) + Math.log(-Math.expm1(logSurvivalRatio(m)));
  return { logSurvival, logMass, minCount: 0, mixing };
}

/** Where `survival` underflows, the tail is a sum of the masses, or a geometric series if that sum would be too long. */
function createFromMass(
  logMass: (m: number) => number,
  survival: (m: number) => number,
  mixing: MixingDistribution | number,
): JumpPrior {
  const logSurvival = (m: number): number => {
    if (m <= 0) return 0;
    if (m > Number.MAX_SAFE_INTEGER) return -Infinity;
    const probability = survival(m);
    if (probability > 1e-280) return Math.log(probability);
    const logMassRatio = Math.min(-1e-300, logMass(m + 1) - logMass(m));
    if (logMassRatio > -1e-3 || m > 1e12) return logMass(m) - Math.log(-Math.expm1(logMassRatio));
    let logTotal = logMass(m);
    for (let k = m + 1; logMass(k) > logTotal - 45; k++) logTotal = logAdd(logTotal, logMass(k));
    return logTotal;
  };
  return { logMass, logSurvival, minCount: 0, mixing };
}

/** P(M ≥ m) = e^(m · logRatio) */
function createGeometricPrior(logRatio: number): JumpPrior {
  return createFromSurvival(
    (m) => m * logRatio,
    () => logRatio,
    createGammaMixing(1 / Math.expm1(-logRatio), 1),
  );
}

function createNegativeBinomialPrior(mean: number, size: number): JumpPrior {
  // The mass is size / (size + m) times a binomial probability, which is a ratio of Poisson probabilities.
  const logMass = (m: number): number => {
    const scale = (size + m) / (size + mean);
    const logBinomial = logPoisson(size, size * scale) + logPoisson(m, mean * scale) - logPoisson(size + m, size + m);
    return Math.log(size / (size + m)) + logBinomial;
  };
  return createFromMass(
    logMass,
    (m) => betainc(size / (size + mean), size, m, true, true),
    createGammaMixing(mean, size),
  );
}

function createStretchedExponentialPrior(shape: number, scale: number): JumpPrior {
  if (shape === 1) return createGeometricPrior(-1 / scale);
  const logSurvival = (m: number): number => -pow(m / scale, shape);
  const logSurvivalRatio = (m: number): number => logSurvival(m + 1) * -Math.expm1(-shape * Math.log1p(1 / m));
  return createFromSurvival(logSurvival, logSurvivalRatio, createStretchedExponentialMixing(shape, scale));
}

function createTablePrior(weights: readonly number[]): JumpPrior {
  const logTailSums = [...weights.map(Math.log), -Infinity];
  for (let m = weights.length - 1; m >= 0; m--) logTailSums[m] = logAdd(logTailSums[m], logTailSums[m + 1]);
  const minCount = weights.findIndex((weight) => weight > 0);
  const firstZero = weights.indexOf(0, minCount);
  return {
    logMass: (m) => Math.log(weights[m] ?? 0) - logTailSums[0],
    logSurvival: (m) => logTailSums[Math.min(m, weights.length)] - logTailSums[0],
    minCount,
    gapCount: firstZero >= 0 && logTailSums[firstZero] > -Infinity ? firstZero : undefined,
  };
}

/** log(m + 2) − log(m + 1), without cancellation. */
function computeLogIncrement(m: number): number {
  return Math.log1p(1 / (m + 1));
}

function createJumpPrior(nu: Nu): JumpPrior {
  switch (nu.family) {
    case "poisson":
      return createFromMass(
        (m) => logPoisson(m, nu.mean),
        (m) => gammainc(nu.mean, m),
        nu.mean,
      );
    case "geometric":
      return createGeometricPrior(-Math.log1p(1 / nu.mean));
    case "negative-binomial":
      return createNegativeBinomialPrior(nu.mean, nu.size);
    case "power-law":
      return createFromSurvival(
        (m) => -nu.tail * Math.log1p(m),
        (m) => -nu.tail * computeLogIncrement(m),
        createPowerLawMixing(nu.tail),
      );
    case "log-tail":
      return createFromSurvival(
        (m) => -Math.log1p(Math.log1p(m)),
        (m) => -Math.log1p(computeLogIncrement(m) / (1 + Math.log1p(m))),
        createLogTailMixing(),
      );
    case "stretched-exponential":
      return createStretchedExponentialPrior(nu.shape, nu.scale);
    case "super-exponential":
      return createFromSurvival(
        (m) => -nu.rate * m * Math.log1p(m),
        (m) => -nu.rate * (Math.log(m + 2) + m * computeLogIncrement(m)),
      );
    case "fixed":
      return {
        logMass: (m) => (m === nu.m ? 0 : -Infinity),
        logSurvival: (m) => (m <= nu.m ? 0 : -Infinity),
        minCount: nu.m,
      };
    case "table":
      return createTablePrior(nu.weights);
    case "formula":
      return new FormulaPrior(nu.survival);
  }
}

const priorCache = new BoundedMap<string, JumpPrior>(256);

/** Priors are cached, because each memoises its mixing density. */
export function getJumpPrior(nu: Nu): JumpPrior {
  return priorCache.getOrInsertComputed(toCanonicalJson(nu), () => createJumpPrior(nu));
}

/** Samples a count given that it is at least `minCount`, by inversion of a uniform variate. */
export function invertSurvival(logSurvival: (m: number) => number, minCount: number, uniform: number): number {
  const logLevel = logSurvival(minCount) + Math.log1p(-uniform);
  return findFirstInteger((m) => m === Infinity || logSurvival(m) < logLevel, minCount) - 1;
}
