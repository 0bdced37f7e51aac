import { pow } from "../numerics/special.js";

// Floating-point numbers with an extended range, so that exp(−m) does not underflow and m^2 does not overflow.

/** mantissa · e^logScale. A number of ordinary magnitude has logScale 0, so its arithmetic is that of doubles. */
export interface ScaledNumber {
  readonly mantissa: number;
  readonly logScale: number;
}

/** The product or quotient of two mantissas in this range is a normal double. */
const MIN_MANTISSA = 1e-150;
const MAX_MANTISSA = 1e150;
const MAX_LOG_MANTISSA = Math.log(MAX_MANTISSA);

export const ZERO: ScaledNumber = { mantissa: 0, logScale: 0 };
export const ONE: ScaledNumber = { mantissa: 1, logScale: 0 };

function isOrdinaryMagnitude(value: number): boolean {
  return Math.abs(value) >= MIN_MANTISSA && Math.abs(value) <= MAX_MANTISSA;
}

export function createScaledNumber(mantissa: number, logScale = 0): ScaledNumber {
  if (logScale === 0 && isOrdinaryMagnitude(mantissa)) return { mantissa, logScale };
  if (mantissa === 0 || !Number.isFinite(mantissa)) return { mantissa, logScale: 0 };
  const logMagnitude = logScale + Math.log(Math.abs(mantissa));
  if (Math.abs(logMagnitude) > MAX_LOG_MANTISSA && Number.isFinite(logMagnitude))
    return { mantissa: Math.sign(mantissa), logScale: logMagnitude };
  return { mantissa: Math.sign(mantissa) * Math.exp(logMagnitude), logScale: 0 };
}

/** The nearest double, which may be 0 or infinite. */
export function toNumber({ mantissa, logScale }: ScaledNumber): number {
  return logScale === 0 ? mantissa : mantissa * Math.exp(logScale);
}

/** log |a| */
export function getLogMagnitude({ mantissa, logScale }: ScaledNumber): number {
  return logScale + Math.log(Math.abs(mantissa));
}

/** Whether |a| < 1e-150. Then f(a) = a for every smooth f with f(0) = 0 and f′(0) = 1. */
export function isTiny(a: ScaledNumber): boolean {
  return a.logScale < 0 || a.mantissa === 0;
}

export function negate({ mantissa, logScale }: ScaledNumber): ScaledNumber {
  return { mantissa: -mantissa, logScale };
}

export function add(a: ScaledNumber, b: ScaledNumber): ScaledNumber {
  if (a.mantissa === 0) return b;
  if (b.mantissa === 0) return a;
  const mantissaSum = a.mantissa + b.mantissa;
  if (a.logScale === b.logScale || !Number.isFinite(mantissaSum)) return createScaledNumber(mantissaSum, a.logScale);
  const [larger, smaller] = a.logScale > b.logScale ? [a, b] : [b, a];
  const mantissa = larger.mantissa + smaller.mantissa * Math.exp(smaller.logScale - larger.logScale);
  return createScaledNumber(mantissa, larger.logScale);
}

export function subtract(a: ScaledNumber, b: ScaledNumber): ScaledNumber {
  return add(a, negate(b));
}

export function multiply(a: ScaledNumber, b: ScaledNumber): ScaledNumber {
  return createScaledNumber(a.mantissa * b.mantissa, a.logScale + b.logScale);
}

export function divide(a: ScaledNumber, b: ScaledNumber): ScaledNumber {
  return createScaledNumber(a.mantissa / b.mantissa, a.logScale - b.logScale);
}

/** |a / b| as a double. */
export function computeMagnitudeRatio(a: ScaledNumber, b: ScaledNumber): number {
  return Math.abs(toNumber(divide(a, b)));
}

export function exp(a: ScaledNumber): ScaledNumber {
  return createScaledNumber(1, toNumber(a));
}

export function log(a: ScaledNumber): ScaledNumber {
  return createScaledNumber(a.logScale + Math.log(a.mantissa));
}

export function power(base: ScaledNumber, exponent: ScaledNumber): ScaledNumber {
  const exponentValue = toNumber(exponent);
  const mantissaPower = pow(base.mantissa, exponentValue);
  if (base.logScale === 0 && (isOrdinaryMagnitude(mantissaPower) || !isOrdinaryMagnitude(base.mantissa)))
    return createScaledNumber(mantissaPower);
  const sign = base.mantissa > 0 ? 1 : pow(-1, exponentValue);
  return createScaledNumber(sign, toNumber(multiply(exponent, createScaledNumber(getLogMagnitude(base)))));
}
