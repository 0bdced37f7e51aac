import erfc from "@stdlib/math-base-special-erfc";
import erfcinv from "@stdlib/math-base-special-erfcinv";
import gammaln from "@stdlib/math-base-special-gammaln";
import stdlibPow from "@stdlib/math-base-special-pow";

/** Use this in place of Math.pow and `**`, whose last bit differs between Node versions. */
export const pow: (base: number, exponent: number) => number = stdlibPow;
export const logGamma: (x: number) => number = gammaln;

export function logBeta(a: number, b: number): number {
  return gammaln(a) + gammaln(b) - gammaln(a + b);
}

export function normalCdf(z: number): number {
  return erfc(-z / Math.SQRT2) / 2;
}

/** Returns log P(Z > z) for a standard normal Z, within 1e-8 for every z. */
export function logNormalTail(z: number): number {
  if (z < 35) return Math.log(normalCdf(-z));
  const inverseSquare = 1 / (z * z);
  return -(z * z) / 2 - Math.log(z * Math.sqrt(2 * Math.PI)) + Math.log1p(inverseSquare * (3 * inverseSquare - 1));
}

export function normalQuantile(p: number): number {
  return -Math.SQRT2 * erfcinv(2 * p);
}

/** Returns log(e^a + e^b). */
export function logAdd(a: number, b: number): number {
  const maxValue = Math.max(a, b);
  return maxValue === -Infinity ? maxValue : maxValue + Math.log1p(Math.exp(Math.min(a, b) - maxValue));
}

/** Returns log(e^a − e^b), or −∞ if b ≥ a. */
export function logSubtract(a: number, b: number): number {
  return b >= a ? -Infinity : a + Math.log(-Math.expm1(b - a));
}

export function findMaximum(values: ArrayLike<number>): number {
  let maxValue = -Infinity;
  for (let i = 0; i < values.length; i++) maxValue = Math.max(maxValue, values[i]);
  return maxValue;
}

/** Returns log Σ e^value. */
export function logSum(values: ArrayLike<number>): number {
  const maxValue = findMaximum(values);
  if (maxValue === -Infinity) return maxValue;
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += Math.exp(values[i] - maxValue);
  return maxValue + Math.log(sum);
}

/** Returns log(1 + e^z). */
export function softplus(z: number): number {
  return logAdd(0, z);
}

/** Returns x · log y, with 0 · log 0 = 0. */
export function xLogY(x: number, y: number): number {
  return x === 0 ? 0 : x * Math.log(y);
}

/** Returns the Shannon entropy of a Bernoulli(p) variable in nats, CL (21). */
export function entropy(p: number): number {
  return -xLogY(p, p) - xLogY(1 - p, 1 - p);
}

/** Returns log Γ(x + 1) minus Stirling's approximation. */
function stirlingRemainder(x: number): number {
  if (x < 30) return gammaln(x + 1) - (x * Math.log(x) - x + Math.log(2 * Math.PI * x) / 2);
  const inverseSquare = 1 / (x * x);
  return (1 / 12 - (1 / 360 - (1 / 1260 - inverseSquare / 1680) * inverseSquare) * inverseSquare) / x;
}

/** Returns r − 1 − log r for r = mean / count. A Taylor series avoids cancellation near r = 1. */
function computeRelativeDeviance(count: number, mean: number): number {
  const excess = (mean - count) / count;
  if (!(Math.abs(excess) < 0.1)) return excess - Math.log(mean / count);
  let series = 0;
  for (let k = 18; k >= 2; k--) series = 1 / k - excess * series;
  return series * excess * excess;
}

/** Returns log(e^−mean · mean^count / count!). The saddlepoint form avoids cancellation at large counts. */
export function logPoisson(count: number, mean: number): number {
  if (count === 0) return -mean;
  const deviance = computeRelativeDeviance(count, mean);
  return -count * deviance - Math.log(2 * Math.PI * count) / 2 - stirlingRemainder(count);
}

/** Returns |x|^r. The common powers 1 and 2 skip the slower `pow`. */
export function absolutePower(x: number, r: number): number {
  if (r === 1) return Math.abs(x);
  return r === 2 ? x * x : pow(Math.abs(x), r);
}
