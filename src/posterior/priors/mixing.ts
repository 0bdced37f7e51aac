import { computeLogIntegral } from "../../numerics/integral.js";
import { logGamma, logPoisson, softplus } from "../../numerics/special.js";
import { memoize } from "../../util/memo.js";

/** The distribution H of u = log λ for which ν is a mixture of Poisson(λ) distributions. */
export interface MixingDistribution {
  logDensity(u: number): number;
  /** An upper bound on log H(log λ > u), for u ≥ 0. */
  boundLogSurvival(u: number): number;
  /** The width in u of the density's narrowest feature. */
  minFeatureWidth: number;
}

/** Above this log rate, λ and M have the same distribution to 1e-15, so the density is minus the slope of ν's tail. */
const ASYMPTOTIC_LOG_RATE = 36;

/** λ ~ Gamma with this mean and the shape `size`, which makes ν negative binomial. */
export function createGammaMixing(mean: number, size: number): MixingDistribution {
  const logMean = Math.log(mean);
  return {
    logDensity: (u) => {
      if (u > 600) return -Infinity;
      return Math.log(size) + logPoisson(size, size * Math.exp(u - logMean));
    },
    boundLogSurvival: (u) => (u > logMean ? size * (u - logMean - Math.expm1(u - logMean)) : 0),
    minFeatureWidth: Math.min(1, 1 / Math.sqrt(size)),
  };
}

/** A positive variable T whose Laplace transform is ν's tail: P(M ≥ m) = E e^(−mT). */
interface LaplaceRepresentation {
  /** The log density of log T. */
  logDensity(logT: number): number;
  /** The step of the trapezoid rule over T. */
  step: number;
  /** log P(M ≥ e^u − 1), and the log of minus that probability's derivative in u. */
  logTail(u: number): number;
  logTailSlope(u: number): number;
}

/**
 * Given T, λ is exponential with the rate e^T − 1. A Poisson(λ) count is at least ⌊λ⌋ with probability 1/2 or more, so
 * H(log λ > u) ≤ 2 P(M ≥ ⌊e^u⌋).
 */
function createLaplaceMixing({ logDensity, step, logTail, logTailSlope }: LaplaceRepresentation): MixingDistribution {
  /** The log density of z = log(e^T − 1). */
  const logDensityOfZ = memoize((z: number) => {
    const logT = z < -ASYMPTOTIC_LOG_RATE ? z : Math.log(softplus(z));
    return logDensity(logT) - logT - softplus(-z);
  });
  return {
    logDensity: memoize((u: number) => {
      // A prior mass below e^−1e7 is negligible for any data, so the asymptotic density is accurate enough there too.
      if (u > ASYMPTOTIC_LOG_RATE || (u > 0 && logTail(u) < -1e7)) return logTailSlope(u);
      return computeLogIntegral((z) => u + z - Math.exp(u + z) + logDensityOfZ(z), -u, step);
    }),
    boundLogSurvival: (u) => Math.LN2 + logTail(u > ASYMPTOTIC_LOG_RATE ? u : Math.log1p(Math.floor(Math.exp(u)))),
    minFeatureWidth: 1,
  };
}

/** The log density of log T, for T ~ Gamma(shape, 1). */
function logGammaDensity(logT: number, shape: number): number {
  return shape * logT - Math.exp(logT) - logGamma(shape);
}

/** T ~ Gamma(tail, 1), so P(M ≥ m) = (m + 1)^−tail. */
export function createPowerLawMixing(tail: number): MixingDistribution {
  return createLaplaceMixing({
    logDensity: (logT) => logGammaDensity(logT, tail),
    step: 0.5,
    logTail: (u) => -tail * u,
    logTailSlope: (u) => Math.log(tail) - tail * u,
  });
}

/** A power law whose tail is Exponential(1), so P(M ≥ m) = 1 / (1 + log(1 + m)). */
export function createLogTailMixing(): MixingDistribution {
  return createLaplaceMixing({
    logDensity: (logT) => computeLogIntegral((s) => s - Math.exp(s) + logGammaDensity(logT, Math.exp(s)), 0, 0.5),
    step: 0.5,
    logTail: (u) => -Math.log1p(u),
    logTailSlope: (u) => -2 * Math.log1p(u),
  });
}

/** T · scale is positive stable with the index `shape` < 1. Its density is Kanter's integral over an angle φ in (0, π). */
export function createStretchedExponentialMixing(shape: number, scale: number): MixingDistribution {
  const power = shape / (1 - shape);
  /** Kanter's function A(φ), and the Jacobian d(φ / π) / dv, at φ = π / (1 + e^−v). */
  const evaluateKanter = memoize((v: number): { logA: number; logJacobian: number } => {
    const logFraction = -softplus(-v);
    const logComplement = -softplus(v);
    const angle = Math.PI * Math.exp(logFraction);
    const logSine = Math.log(Math.sin(Math.PI * Math.exp(Math.min(logFraction, logComplement))));
    const logA =
      power * Math.log(Math.sin(shape * angle)) + Math.log(Math.sin((1 - shape) * angle)) - logSine / (1 - shape);
    return { logA, logJacobian: logFraction + logComplement };
  });
  const step = Math.min(0.5, 1 / (1 << Math.ceil(-Math.log2(1 - shape))));
  /** log((e^u / scale)^shape) */
  const logCumulativeHazard = (u: number): number => shape * (u - Math.log(scale));
  return createLaplaceMixing({
    logDensity: (logT) => {
      const offset = -power * (logT + Math.log(scale));
      // In the far left tail the integrand peaks at φ = 0, and only the order of magnitude of the log density matters.
      const minExponent = Math.exp(evaluateKanter(-30).logA + offset);
      if (minExponent > 1e9) return -minExponent;
      const logIntegrand = (v: number): number => {
        const { logA, logJacobian } = evaluateKanter(v);
        return logA + offset - Math.exp(logA + offset) + logJacobian;
      };
      return Math.log(power) + computeLogIntegral(logIntegrand, 0, step);
    },
    step,
    logTail: (u) => -Math.exp(logCumulativeHazard(u > ASYMPTOTIC_LOG_RATE ? u : Math.log(Math.expm1(u)))),
    logTailSlope: (u) => Math.log(shape) + logCumulativeHazard(u) - Math.exp(Math.min(700, logCumulativeHazard(u))),
  });
}
