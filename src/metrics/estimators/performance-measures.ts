// The measures of an estimator's performance, after Morris, White and Crowther (2019). formulas.ts computes them.

export interface PerformanceMeasure {
  description: string;
  label: string;
  /** The key of the spec that the measure requires, although a `truth` may also be an output. */
  needs?: "truth" | "reference" | "null_condition";
  /** True if the measure is a function of all the replications, so that a single replication has no value. */
  aggregate?: boolean;
  proportion?: boolean;
  signed?: boolean;
  /** The optimal value, if it is not the smallest. */
  ideal?: number | "confidence";
  /** True if the measure counts all of a method's replications. Any method can have such a measure. */
  rate?: boolean;
}

const measures = {
  bias: { description: "the mean of estimate − truth", label: "Bias", needs: "truth", signed: true, ideal: 0 },
  relative_bias: { description: "bias / truth", label: "Relative bias", needs: "truth", signed: true, ideal: 0 },
  mse: { description: "the mean of (estimate − truth)²", label: "Mean squared error", needs: "truth" },
  rmse: { description: "√mse", label: "Root mean squared error", needs: "truth", aggregate: true },
  empirical_se: { description: "the sample standard deviation of estimate", label: "Empirical SE", aggregate: true },
  model_se: { description: "√mean(se²)", label: "Model SE", aggregate: true },
  model_se_error: {
    description: "100 (model_se / empirical_se − 1)",
    label: "Error of the model SE (%)",
    aggregate: true,
    signed: true,
    ideal: 0,
  },
  coverage: {
    description: "the share of intervals that hold truth",
    label: "Coverage",
    needs: "truth",
    proportion: true,
    ideal: "confidence",
  },
  bias_eliminated_coverage: {
    description: "the share of intervals that hold the mean of estimate",
    label: "Bias-eliminated coverage",
    aggregate: true,
    proportion: true,
    ideal: "confidence",
  },
  width: { description: "the mean width of the intervals", label: "Interval width" },
  power: {
    description: "the share with p ≤ 1 − confidence, or without p, of intervals that exclude null_value",
    label: "Power",
    proportion: true,
    ideal: Infinity,
  },
  size_adjusted_power: {
    description: "the share with p below its 1 − confidence quantile in the null condition",
    label: "Size-adjusted power",
    needs: "null_condition",
    aggregate: true,
    proportion: true,
    ideal: Infinity,
  },
  ks_distance: {
    description: "the Kolmogorov distance of (estimate − truth) / se from the standard normal distribution",
    label: "Kolmogorov distance from normal",
    needs: "truth",
    aggregate: true,
  },
  precision_gain: {
    description: "100 ((empirical_se of reference / empirical_se)² − 1)",
    label: "Gain in precision (%)",
    needs: "reference",
    aggregate: true,
    signed: true,
    ideal: Infinity,
  },
  failure_rate: {
    description: "the share of replications that failed",
    label: "Failure rate",
    proportion: true,
    rate: true,
  },
  warning_rate: {
    description: "the share of replications that warned",
    label: "Warning rate",
    proportion: true,
    rate: true,
  },
} satisfies Record<string, PerformanceMeasure>;

export type PerformanceName = keyof typeof measures;
/** The measures that are computed from outputs, which the two rates are not. */
export type ScoredMeasureName = Exclude<PerformanceName, "failure_rate" | "warning_rate">;
export const PERFORMANCE_MEASURES: Readonly<Record<PerformanceName, PerformanceMeasure>> = measures;

export function isPerformanceName(name: string): name is PerformanceName {
  return Object.hasOwn(measures, name);
}

export function isRate(name: string): boolean {
  return isPerformanceName(name) && PERFORMANCE_MEASURES[name].rate === true;
}
