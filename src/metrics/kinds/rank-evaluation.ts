import type { Caveat, EvaluationContext, Metric, MetricOutcomes, ReplicationFilter } from "../../model/metric.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import type { Estimate } from "../../statistics/estimate.js";
import { estimateRank, getRankInterval, type Order, testOrder, toContrastSide } from "../../statistics/rank.js";
import { chooseStatistic, estimateStatistic, evaluateMetric } from "../evaluate.js";
import { cacheGroupEvaluation, type EvaluatedRow, hasValue, type MetricGroup } from "../group-evaluation.js";

// Evaluates the ranks of one set of rows. They are evaluated together, since each pair is compared once.

export interface RankedSet extends MetricGroup {
  rows: readonly Metric[];
  /** The best row is the one whose estimate is nearest to this value. */
  target: number;
}

class SetEvaluation {
  private readonly rows: EvaluatedRow[];
  /** The indices of the rows that have a value. The others have no rank, and are not rivals. */
  private readonly ranked: number[];
  private readonly orders = new Map<string, Order>();

  constructor(
    private readonly set: RankedSet,
    private readonly context: EvaluationContext,
    private readonly filter: ReplicationFilter,
  ) {
    this.rows = set.rows.map((_, i) => this.evaluateRow(i, filter));
    this.ranked = [...this.rows.keys()].filter((i) => hasValue(this.rows[i]));
  }

  private evaluateRow(index: number, filter: ReplicationFilter): EvaluatedRow {
    const values = evaluateMetric(this.set.rows[index], this.context, { filter });
    return { values, estimate: toContrastSide(estimateStatistic(values, chooseStatistic(this.set.rows))) };
  }

  /** A method that fails on its hardest replications looks better than its equal, so the complete cases must agree. */
  private testPair(first: number, second: number, alpha: number): Order {
    const test = ([a, b]: EvaluatedRow[]): Order => testOrder(a.estimate, b.estimate, this.set.target, alpha);
    const pair = [this.rows[first], this.rows[second]];
    const order = test(pair);
    const failed = new Set(pair.flatMap(({ values }) => values.failures.map(([replication]) => replication)));
    if (order === 0 || failed.size === 0) return order;
    const isComplete: ReplicationFilter = (replication) => !failed.has(replication) && this.filter(replication);
    return test([first, second].map((index) => this.evaluateRow(index, isComplete))) === order ? order : 0;
  }

  private getOrder(own: number, rival: number, alpha: number): Order {
    if (own > rival) return (-this.getOrder(rival, own, alpha) || 0) as Order;
    return this.orders.getOrInsertComputed(`${own} ${rival} ${alpha}`, () => this.testPair(own, rival, alpha));
  }

  private estimateOwnRank(index: number): Estimate {
    const rivals = this.ranked.filter((i) => i !== index);
    const rivalEstimates = rivals.map((i) => this.rows[i].estimate);
    return estimateRank(this.rows[index].estimate, rivalEstimates, this.set.target, (alpha) =>
      getRankInterval(rivals.map((rival) => this.getOrder(index, rival, alpha / rivals.length))),
    );
  }

  private listCaveats(index: number): Caveat[] {
    const rivals = this.rows.filter((_, i) => i !== index);
    const unrankedCount = this.rows.length - this.ranked.length;
    return [
      unrankedCount > 0 && {
        note: `the rank among the ${this.ranked.length} of ${this.rows.length} rows that have a value`,
        invalidates: false,
      },
      rivals.some(({ values }) => !values.allowed) && { note: "a rival fails past allow_failures", invalidates: true },
    ].filter((caveat) => caveat !== false);
  }

  getOutcomes(index: number): MetricOutcomes {
    const { failures, excluded, stopped, allowed, used, missing } = this.rows[index].values;
    const awaited = this.rows.reduce((max, { values }) => Math.max(max, values.stopped ? 0 : values.missing), missing);
    const outcomes = { values: new Float64Array(0), failures, excluded, stopped, tally: { missing: awaited, allowed } };
    if (this.ranked.includes(index))
      return { ...outcomes, aggregate: this.estimateOwnRank(index), caveats: this.listCaveats(index) };
    const aggregate = { ...applyDeltaMethod(Number.NaN, [], []), used };
    return { ...outcomes, aggregate, note: `no rank, since it has no value of ${this.set.rows[index].measure}` };
  }
}

export function evaluateRank(
  set: RankedSet,
  index: number,
  context: EvaluationContext,
  filter: ReplicationFilter,
): MetricOutcomes {
  return cacheGroupEvaluation(context, set, filter, () => new SetEvaluation(set, context, filter)).getOutcomes(index);
}
