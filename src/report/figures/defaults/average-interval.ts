import { mean } from "simple-statistics";
import type { ReplicationFilter } from "../../../model/metric.js";
import { AverageAccumulator, type Term } from "../../../statistics/average.js";
import type { Interval } from "../../../statistics/bounded.js";
import { ALPHA } from "../../../statistics/estimate.js";
import { lazy } from "../../../util/memo.js";
import { getSummaryQuantity } from "../../format.js";
import type { ReportRow } from "../../input.js";
import type { DefaultStatistic } from "./design.js";

// The confidence interval of an average over conditions, by the method of the spec's `averages`.

const HALVES: ReplicationFilter[] = [(replication) => replication % 2 === 1, (replication) => replication % 2 === 0];

/** A row is a term of several averages, so what they need of it is computed once. */
interface RowTerm extends Term {
  getInterval(): Interval;
  getTailMargins(): Interval;
  /** Half of the replications have twice the bias, so this is their estimate minus that of all. */
  getBias(): number;
}

/** Undefined for a row whose influence values the stored replications do not determine. */
export type TermIndex = ReadonlyMap<ReportRow, RowTerm | undefined>;

function getBounds({ proportion, bounds }: ReportRow): Interval | undefined {
  return proportion ? [0, 1] : bounds;
}

function createTerm(row: ReportRow, statistic: DefaultStatistic): RowTerm | undefined {
  const estimate = row.getEstimate?.(statistic);
  if (!estimate) return undefined;
  const values = statistic === "mean" ? (row.getReplications?.().values ?? []) : [];
  const getHalfValue = (half: ReplicationFilter): number => row.getEstimate?.(statistic, half)?.value ?? Number.NaN;
  return {
    estimate,
    values: values.length > 0 ? Float64Array.from(values) : undefined,
    bounds: getBounds(row),
    getInterval: lazy(() => estimate.getInterval(ALPHA)),
    getTailMargins: lazy(() => {
      const [below, above] = estimate.getTailMargins?.(ALPHA) ?? [0, 0];
      return [below || 0, above || 0];
    }),
    getBias: lazy(() => mean(HALVES.map(getHalfValue)) - estimate.value),
  };
}

export function createTermIndex(rows: ReportRow[], statistic: DefaultStatistic): TermIndex {
  return new Map(rows.map((row) => [row, createTerm(row, statistic)]));
}

function averagePairs(pairs: Interval[]): Interval {
  return [mean(pairs.map(([first]) => first)), mean(pairs.map(([, second]) => second))];
}

/** The 95% interval. If a row has no term, it is the average of the rows' limits, as if their errors were perfectly correlated. */
export function computeAverageInterval(rows: ReportRow[], statistic: DefaultStatistic, index: TermIndex): Interval {
  const terms = rows.flatMap((row) => index.get(row) ?? []);
  if (terms.length < rows.length || rows.length === 1) {
    const quantities = rows.map(({ summary }) => getSummaryQuantity(summary, statistic));
    return averagePairs(quantities.map(({ lower, upper }) => [lower, upper]));
  }
  const accumulator = new AverageAccumulator();
  for (const term of terms) accumulator.add(term);
  const reader = {
    getMeanInterval: () => averagePairs(terms.map((term) => term.getInterval())),
    getMeanTailMargins: () => averagePairs(terms.map((term) => term.getTailMargins())),
    getBias: () => mean(terms.map((term) => term.getBias())),
  };
  return accumulator.getEstimate(reader, getBounds(rows[0])).getInterval(ALPHA);
}
