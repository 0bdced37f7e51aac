import { getGaussRule } from "../numerics/gauss.js";
import { normalCdf } from "../numerics/special.js";
import * as scaled from "./scaled-number.js";
import { createScaledNumber, type ScaledNumber, toNumber } from "./scaled-number.js";

// Finite-difference arithmetic. Each operation maps its operands' changes to its own change by an exact identity, such as
// Δ log a = log1p(Δa / a). So f(m + 1) − f(m) keeps its relative precision even at m = 1e300.

/** The values of an expression at two arguments. */
export interface Increment {
  start: ScaledNumber;
  end: ScaledNumber;
  /** end − start, without cancellation. */
  change: ScaledNumber;
  /** A first-order bound on the relative rounding error of `start`. */
  relativeError: number;
}

const UNIT_ROUNDOFF = Number.EPSILON / 2;
/** Above this log scale, two values have too few significant digits for their difference to be meaningful. */
const MAX_SUBTRACTED_LOG_SCALE = 1e9;
/** A function's derivative is integrated if the argument's change is below this fraction of the function's length scale. */
const MAX_INTEGRATED_CHANGE = 0.05;
const GAUSS_RULE_SIZE = 4;
/** Below this argument, log Φ comes from its asymptotic series, whose error there is below 1e-19. */
const NORMAL_SERIES_START = -30;
const NORMAL_SERIES_TERMS = 9;

export function createConstant(value: number): Increment {
  const start = createScaledNumber(value);
  return { start, end: start, change: scaled.ZERO, relativeError: Number.isInteger(value) ? 0 : UNIT_ROUNDOFF };
}

const ONE = createConstant(1);

/** The change is end − start, or 0 if that difference is rounding error. */
export function createFromValues(start: ScaledNumber, end: ScaledNumber, relativeError: number): Increment {
  const difference = scaled.subtract(end, start);
  const isRoundingError =
    Number.isFinite(start.mantissa) && scaled.computeMagnitudeRatio(difference, start) < 8 * UNIT_ROUNDOFF;
  return { start, end, change: isRoundingError ? scaled.ZERO : difference, relativeError };
}

/** Uses `computeChange` unless it is not finite, or plain subtraction has no cancellation. */
function createResult(
  start: ScaledNumber,
  end: ScaledNumber,
  propagatedError: number,
  computeChange: () => ScaledNumber,
): Increment {
  const isExact = start.mantissa === 0 || !Number.isFinite(start.mantissa);
  const relativeError = isExact ? 0 : (propagatedError || 0) + UNIT_ROUNDOFF;
  const difference = scaled.subtract(end, start);
  if (Math.abs(start.logScale) < MAX_SUBTRACTED_LOG_SCALE && scaled.computeMagnitudeRatio(difference, start) > 0.5)
    return { start, end, change: difference, relativeError };
  const change = computeChange();
  return { start, end, change: Number.isFinite(change.mantissa) ? change : difference, relativeError };
}

/** log(end / start), or NaN if the signs differ. */
export function computeLogRatio({ start, end, change }: Increment): ScaledNumber {
  const relativeChange = scaled.divide(change, start);
  if (scaled.isTiny(relativeChange)) return relativeChange;
  const value = toNumber(relativeChange);
  return Math.abs(value) < 0.5 ? createScaledNumber(Math.log1p(value)) : scaled.log(scaled.divide(end, start));
}

/** end − start, given log(end / start). */
function computeChangeFromLogRatio(start: ScaledNumber, logRatio: ScaledNumber): ScaledNumber {
  return scaled.multiply(
    start,
    scaled.isTiny(logRatio) ? logRatio : createScaledNumber(Math.expm1(toNumber(logRatio))),
  );
}

export function negate({ start, end, change, relativeError }: Increment): Increment {
  return { start: scaled.negate(start), end: scaled.negate(end), change: scaled.negate(change), relativeError };
}

export function add(a: Increment, b: Increment): Increment {
  const start = scaled.add(a.start, b.start);
  const error =
    a.relativeError * scaled.computeMagnitudeRatio(a.start, start) +
    b.relativeError * scaled.computeMagnitudeRatio(b.start, start);
  return createResult(start, scaled.add(a.end, b.end), error, () => scaled.add(a.change, b.change));
}

export function subtract(a: Increment, b: Increment): Increment {
  return add(a, negate(b));
}

export function multiply(a: Increment, b: Increment): Increment {
  const error = a.relativeError + b.relativeError;
  return createResult(scaled.multiply(a.start, b.start), scaled.multiply(a.end, b.end), error, () =>
    scaled.add(scaled.multiply(a.end, b.change), scaled.multiply(b.start, a.change)),
  );
}

export function divide(a: Increment, b: Increment): Increment {
  const start = scaled.divide(a.start, b.start);
  return createResult(start, scaled.divide(a.end, b.end), a.relativeError + b.relativeError, () =>
    scaled.divide(scaled.subtract(a.change, scaled.multiply(start, b.change)), b.end),
  );
}

export function exp(a: Increment): Increment {
  const start = scaled.exp(a.start);
  const error = a.relativeError * Math.abs(toNumber(a.start));
  return createResult(start, scaled.exp(a.end), error, () => computeChangeFromLogRatio(start, a.change));
}

export function log(a: Increment): Increment {
  const start = scaled.log(a.start);
  return createResult(start, scaled.log(a.end), a.relativeError / Math.abs(toNumber(start)), () => computeLogRatio(a));
}

export function power(base: Increment, exponent: Increment): Increment {
  const start = scaled.power(base.start, exponent.start);
  const error =
    base.relativeError * Math.abs(toNumber(exponent.start)) +
    exponent.relativeError * Math.abs(scaled.getLogMagnitude(start));
  return createResult(start, scaled.power(base.end, exponent.end), error, () => {
    const baseTerm = scaled.multiply(exponent.end, computeLogRatio(base));
    const exponentTerm =
      exponent.change.mantissa === 0 ? scaled.ZERO : scaled.multiply(exponent.change, scaled.log(base.start));
    return computeChangeFromLogRatio(start, scaled.add(baseTerm, exponentTerm));
  });
}

export interface SmoothFunction {
  evaluate(x: number): number;
  getDerivative(x: number): number;
  /** The distance from x within which the derivative is close to a polynomial. */
  getLengthScale(x: number): number;
}

/** For a small change of the argument, the change of `f` is the integral of its derivative. */
export function applySmoothFunction(f: SmoothFunction, a: Increment): Increment {
  const applyToValue = (value: ScaledNumber): ScaledNumber =>
    scaled.isTiny(value) && f.evaluate(0) === 0 ? value : createScaledNumber(f.evaluate(toNumber(value)));
  const [start, end] = [applyToValue(a.start), applyToValue(a.end)];
  const [x, step] = [toNumber(a.start), toNumber(a.change)];
  const error = a.relativeError * Math.abs(f.getDerivative(x)) * scaled.computeMagnitudeRatio(a.start, start);
  return createResult(start, end, error, () => {
    if (!(Math.abs(step) < MAX_INTEGRATED_CHANGE * f.getLengthScale(x))) return scaled.subtract(end, start);
    const { nodes, weights } = getGaussRule(GAUSS_RULE_SIZE);
    const meanDerivative = nodes.reduce((sum, node, i) => sum + weights[i] * f.getDerivative(x + node * step), 0);
    return scaled.multiply(a.change, createScaledNumber(meanDerivative));
  });
}

/** Φ(z) / φ(z), by the asymptotic series for z < NORMAL_SERIES_START. */
function computeMillsRatio(z: number): number {
  let series = 1;
  for (let k = NORMAL_SERIES_TERMS; k > 0; k--) series = 1 - ((2 * k - 1) * series) / (z * z);
  return series / -z;
}

function computeLogNormalDensity(z: number): number {
  return -(z * z + Math.log(2 * Math.PI)) / 2;
}

const LOG_NORMAL_CDF: SmoothFunction = {
  evaluate: (z) =>
    z < NORMAL_SERIES_START ? computeLogNormalDensity(z) + Math.log(computeMillsRatio(z)) : Math.log(normalCdf(z)),
  getDerivative: (z) =>
    z < NORMAL_SERIES_START ? 1 / computeMillsRatio(z) : Math.exp(computeLogNormalDensity(z)) / normalCdf(z),
  getLengthScale: (z) => Math.max(1, -z),
};

/** Φ(a). It evaluates the smaller tail, which keeps its relative precision. */
export function applyNormalCdf(a: Increment): Increment {
  const computeLowerTail = (z: Increment): Increment => exp(applySmoothFunction(LOG_NORMAL_CDF, z));
  const isUpperHalf = a.start.mantissa > 0 && a.end.mantissa > 0;
  return isUpperHalf ? subtract(ONE, computeLowerTail(negate(a))) : computeLowerTail(a);
}

export function applyLogistic(a: Increment): Increment {
  return divide(ONE, add(ONE, exp(negate(a))));
}
