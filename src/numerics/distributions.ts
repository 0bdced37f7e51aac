import betainc from "@stdlib/math-base-special-betainc";
import gammainc from "@stdlib/math-base-special-gammainc";
import gammaincinv from "@stdlib/math-base-special-gammaincinv";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { normalCdf, normalQuantile } from "./special.js";

// These distribution and quantile functions are for users' code, so they have R's names and arguments.

export function pnorm(x: number, mean = 0, sd = 1): number {
  return normalCdf((x - mean) / sd);
}

export function qnorm(p: number, mean = 0, sd = 1): number {
  return mean + sd * normalQuantile(p);
}

export function pt(x: number, df: number): number {
  if (df === Infinity) return normalCdf(x);
  if (!(df > 0) || Number.isNaN(x)) return Number.NaN;
  const square = x * x;
  // Of the two equivalent incomplete beta functions, this picks the one whose argument cannot round to 1.
  const twoTails =
    square < df ? betainc(square / (df + square), 0.5, df / 2, true, true) : betainc(df / (df + square), df / 2, 0.5);
  return x < 0 ? twoTails / 2 : 1 - twoTails / 2;
}

export function qt(p: number, df: number): number {
  return df === Infinity ? normalQuantile(p) : tQuantile(p, df);
}

export function pchisq(x: number, df: number): number {
  if (x === Infinity && df > 0) return 1;
  return gammainc(Math.max(0, x) / 2, df / 2);
}

export function qchisq(p: number, df: number): number {
  return 2 * gammaincinv(p, df / 2);
}
