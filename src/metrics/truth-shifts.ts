import type { MetricOutcomes, Statistic, TruthShifts } from "../model/metric.js";
import { getQuantileProbability, isQuantile } from "../model/statistic.js";
import type { Interval } from "../statistics/bounded.js";
import { type Estimate, estimateMean } from "../statistics/estimate.js";
import { addTruthErrors } from "../statistics/independent-error.js";
import { estimateQuantile } from "../statistics/quantile.js";

// A simulated truth has an error of its own, which moves the values of all the replications together.

type ShiftedValues = Pick<MetricOutcomes, "values" | "truthShifts">;

/** The change in `statistic` when each value changes by its shift. */
function computeStatisticShift(values: Float64Array, shifts: Float64Array, statistic: Statistic): number {
  if (statistic === "mean")
    return estimateMean(values.map((value, i) => (Number.isNaN(value) ? value : shifts[i]))).value;
  const probability = isQuantile(statistic) ? getQuantileProbability(statistic) : 0.5;
  const [above, below] = [1, -1].map(
    (sign) =>
      estimateQuantile(
        values.map((value, i) => value + sign * shifts[i]),
        probability,
      ).value,
  );
  return (above - below) / 2;
}

/** Adds the truths' errors to `estimate`, which is the `statistic` of `values`. */
export function applyTruthShifts(
  estimate: Estimate,
  { values, truthShifts }: ShiftedValues,
  statistic: Statistic,
  bounds?: Interval,
): Estimate {
  if (!truthShifts) return estimate;
  const errors = new Map(
    Array.from(truthShifts, ([key, shifts]) => [key, computeStatisticShift(values, shifts, statistic)]),
  );
  return addTruthErrors(estimate, errors, bounds);
}

/**
 * The shifts of a metric whose value in replication i + 1 is `formula` of its inputs' values. They are central differences
 * over one standard error, so that a formula may have steps. Undefined if no input has shifts.
 */
export function propagateTruthShifts(
  inputs: readonly ShiftedValues[],
  count: number,
  formula: (point: Float64Array, i: number) => number,
): TruthShifts | undefined {
  const keys = new Set(inputs.flatMap(({ truthShifts }) => [...(truthShifts?.keys() ?? [])]));
  if (keys.size === 0) return undefined;
  const point = new Float64Array(inputs.length);
  const computeShifts = (key: string): Float64Array => {
    const inputShifts = inputs.map(({ truthShifts }) => truthShifts?.get(key));
    const evaluateShifted = (i: number, sign: number): number => {
      for (let k = 0; k < point.length; k++) point[k] = inputs[k].values[i] + sign * (inputShifts[k]?.[i] ?? 0);
      return formula(point, i);
    };
    return new Float64Array(count).map((_, i) => {
      const [below, centre, above] = [-1, 0, 1].map((sign) => evaluateShifted(i, sign));
      // One side may be outside the formula's domain.
      return [(above - below) / 2, above - centre, centre - below].find(Number.isFinite) ?? 0;
    });
  };
  return new Map(Array.from(keys, (key) => [key, computeShifts(key)]));
}
