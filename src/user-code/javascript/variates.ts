import { randomBinomial, randomGamma } from "d3-random";
import { shuffleInPlace } from "simple-statistics";
import { Variates } from "../../numerics/random.js";
import { pow } from "../../numerics/special.js";
import { type CallContext, drawUniform, getCurrentContext } from "./call-context.js";

/** Uniform on [0, 1) when called, with the usual distributions. Their parameters are as in R. */
export interface RandomVariates {
  (): number;
  uniform(min?: number, max?: number): number;
  /** An integer from `min` to `max`, both included. */
  integer(min: number, max: number): number;
  normal(mean?: number, sd?: number): number;
  logNormal(logMean?: number, logSd?: number): number;
  exponential(rate?: number): number;
  gamma(shape: number, rate?: number): number;
  beta(a: number, b: number): number;
  chiSquared(df: number): number;
  t(df: number): number;
  cauchy(location?: number, scale?: number): number;
  logistic(location?: number, scale?: number): number;
  weibull(shape: number, scale?: number): number;
  bernoulli(probability?: number): number;
  binomial(size: number, probability: number): number;
  poisson(mean: number): number;
  /** A shuffled copy. */
  shuffle<Item>(items: ArrayLike<Item>): Item[];
}

/** d3's samplers keep a spare normal between calls, so each context has its own. */
interface Samplers {
  context?: CallContext;
  variates: Variates;
  gamma: typeof randomGamma;
  binomial: typeof randomBinomial;
}
let samplers: Samplers | undefined;

function getSamplers(): Samplers {
  const context = getCurrentContext();
  if (!samplers || samplers.context !== context) {
    const variates = new Variates(drawUniform);
    samplers = {
      context,
      variates,
      gamma: randomGamma.source(drawUniform),
      binomial: randomBinomial.source(drawUniform),
    };
  }
  return samplers;
}

function checkParameter(isValid: boolean, distribution: string, requirement: string): void {
  if (!isValid) throw new RangeError(`random.${distribution} needs ${requirement}`);
}

function drawExponential(): number {
  return -Math.log1p(-drawUniform());
}

/** Below a shape of 1, d3 would use Math.pow, which varies between Node versions. */
function drawGamma(shape: number, distribution: string): number {
  checkParameter(shape > 0 && shape < Infinity, distribution, `a finite parameter above 0, not ${shape}`);
  return shape >= 1
    ? getSamplers().gamma(shape)()
    : getSamplers().gamma(shape + 1)() * pow(1 - drawUniform(), 1 / shape);
}

function checkProbability(value: number, distribution: string): number {
  checkParameter(value >= 0 && value <= 1, distribution, `a probability in [0, 1], not ${value}`);
  return value;
}

function drawInteger(min: number, max: number): number {
  checkParameter(
    Number.isInteger(min) && Number.isInteger(max) && min <= max,
    "integer",
    "two integer bounds in order",
  );
  return min + Math.floor(drawUniform() * (max - min + 1));
}

/** What a user's function gets as `random`. It draws from the current context's stream. */
export const random: RandomVariates = Object.freeze(
  Object.assign(() => drawUniform(), {
    uniform: (min = 0, max = 1) => min + (max - min) * drawUniform(),
    integer: drawInteger,
    normal: (mean = 0, sd = 1) => mean + sd * getSamplers().variates.normal(),
    logNormal: (logMean = 0, logSd = 1) => Math.exp(logMean + logSd * getSamplers().variates.normal()),
    exponential: (rate = 1) => drawExponential() / rate,
    gamma: (shape, rate = 1) => drawGamma(shape, "gamma") / rate,
    beta(a, b) {
      checkParameter(a > 0 && b > 0, "beta", `two shapes above 0, not ${a} and ${b}`);
      return getSamplers().variates.beta(a, b);
    },
    chiSquared: (df) => 2 * drawGamma(df / 2, "chiSquared"),
    t: (df) => getSamplers().variates.normal() / (df === Infinity ? 1 : Math.sqrt((2 * drawGamma(df / 2, "t")) / df)),
    cauchy: (location = 0, scale = 1) => location + scale * Math.tan(Math.PI * (drawUniform() - 0.5)),
    logistic: (location = 0, scale = 1) => location - scale * Math.log(Math.expm1(drawExponential())),
    weibull: (shape, scale = 1) => scale * pow(drawExponential(), 1 / shape),
    bernoulli: (probability = 0.5) => +(drawUniform() < checkProbability(probability, "bernoulli")),
    binomial(size, probability) {
      checkParameter(Number.isInteger(size) && size >= 0, "binomial", `an integer size, not ${size}`);
      return getSamplers().binomial(size, checkProbability(probability, "binomial"))();
    },
    poisson(mean) {
      checkParameter(mean >= 0 && mean < Infinity, "poisson", `a finite mean of 0 or more, not ${mean}`);
      return getSamplers().variates.poisson(mean);
    },
    shuffle: (items) => shuffleInPlace(Array.from(items), drawUniform),
  } satisfies Pick<RandomVariates, keyof RandomVariates>),
);
