import type { Fits, OutputRole } from "../../model/estimator.js";
import { pt } from "../../numerics/distributions.js";
import { normalQuantile } from "../../numerics/special.js";
import { computeCriticalT } from "../../statistics/skewness.js";
import { memoize } from "../../util/memo.js";

/** The interval that is scored: the returned limits, or estimate ± se times a quantile of that distribution. */
export type IntervalKind = "returned" | "t" | "normal";

export const INTERVAL_ROLES: Readonly<Record<IntervalKind, readonly OutputRole[]>> = {
  returned: ["lower", "upper"],
  t: ["estimate", "se", "df"],
  normal: ["estimate", "se"],
};

/** It depends on the names that a cell's fits returned, and never on their values, so an NA cannot change it. */
export function chooseIntervalKind(returned: ReadonlySet<OutputRole>): IntervalKind {
  if (returned.has("lower") || returned.has("upper")) return "returned";
  return returned.has("df") ? "t" : "normal";
}

const NODES_PER_UNIT = 1024;

/**
 * Student's quantile as a function of the degrees of freedom. Where each replication has its own, as with Welch's, exact
 * quantiles would cost more than the fits. So from 2 on, its log is a cubic in 1/df between nodes, good to 1e-10.
 */
export function createStudentQuantile(alpha: number): (df: number) => number {
  const normal = -normalQuantile(alpha / 2);
  const exact = memoize((df: number) => (df === Infinity ? normal : computeCriticalT(alpha, df)));
  const node = memoize((i: number) => Math.log(exact(NODES_PER_UNIT / i)));
  return (df) => {
    if (Number.isNaN(df)) return df;
    if (df < 2 || df === Math.floor(df)) return exact(df);
    const first = Math.max(0, Math.floor(NODES_PER_UNIT / df) - 1);
    const u = NODES_PER_UNIT / df - first;
    const outer = (u * node(first + 3) - (u - 3) * node(first)) * (u - 1) * (u - 2);
    const inner = ((u - 2) * node(first + 1) - (u - 1) * node(first + 2)) * u * (u - 3);
    return Math.exp(outer / 6 + inner / 2);
  };
}

export interface IntervalEnds {
  lower: Float64Array;
  upper: Float64Array;
}

/** The intervals that the estimator returned, or else estimate ± se times Student's quantile or the normal one. */
export function computeIntervalEnds({ estimate, se, df, lower, upper }: Partial<Fits>, alpha: number): IntervalEnds {
  if (lower && upper) return { lower, upper };
  const quantile = createStudentQuantile(alpha);
  const margins = (se as Float64Array).map((standardError, j) => standardError * quantile(df ? df[j] : Infinity));
  const centres = estimate as Float64Array;
  return {
    lower: centres.map((centre, j) => centre - margins[j]),
    upper: centres.map((centre, j) => centre + margins[j]),
  };
}

/** The p-values that the estimator returned, or else those of the two-sided t or normal test of `nullValue`. */
export function computePValues({ p, estimate, se, df }: Fits, nullValue: number): Float64Array {
  if (p) return p;
  return estimate.map((value, j) =>
    value === nullValue ? 1 : 2 * pt(-Math.abs(value - nullValue) / se[j], df ? df[j] : Infinity),
  );
}
