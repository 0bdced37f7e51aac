import type {
  Caveat,
  EvaluationContext,
  Metric,
  MetricOutcomes,
  MetricValues,
  ReplicationFilter,
  Statistic,
} from "../../model/metric.js";
import type { ParameterValues } from "../../model/settings.js";
import { AverageAccumulator, type TermReader } from "../../statistics/average.js";
import type { Interval } from "../../statistics/bounded.js";
import type { Estimate, Margins } from "../../statistics/estimate.js";
import { removeTruthErrors } from "../../statistics/independent-error.js";
import { lazy, memoize } from "../../util/memo.js";
import { ALL_REPLICATIONS, chooseStatistic, estimateStatistic, evaluateMetric, getTally } from "../evaluate.js";
import { cacheGroupEvaluation, type EvaluatedRow, hasValue, type MetricGroup } from "../group-evaluation.js";
import { describeColumns, listVaryingColumns } from "../selection.js";

// Evaluates the averages of the methods that are compared. They are evaluated together, one condition at a time, since a
// condition in which one method has no value is left out for all.

/** One average: usually one method. */
export interface AverageMember {
  columns: ParameterValues;
  bounds?: Interval;
  /** A condition has several rows if the average is also over one of the method's settings. */
  rowsByCondition: ReadonlyMap<string, readonly Metric[]>;
}

export interface AverageGroup extends MetricGroup {
  members: readonly AverageMember[];
  /** The keys of the conditions that every member has. */
  conditions: readonly string[];
  /** The number of conditions that only some members have. */
  omittedCount: number;
}

const HALVES: ReplicationFilter[] = [(replication) => replication % 2 === 1, (replication) => replication % 2 === 0];

/** Gives the replications to use in a condition. */
type FilterProvider = (condition: string) => ReplicationFilter;

/** Over the conditions of one member. */
interface MemberTotals {
  accumulator: AverageAccumulator;
  /** The outcomes of the averaged row with the most failures. */
  worst: Pick<MetricValues, "failures" | "excluded">;
  /** True if the failures of every averaged row are within `allow_failures`. */
  allowed: boolean;
  /** The number of conditions that are left out because the member has no value in them. */
  undefinedCount: number;
}

class GroupEvaluation {
  private readonly statistic: Statistic;
  /** The members that have a value in some condition. The others must not empty the group. */
  private activeMembers: readonly number[];
  private conditions: string[] = [];
  private totals: MemberTotals[] = [];
  private missing = 0;
  private readonly inheritedCaveats = new Map<string, Caveat>();
  private hasForbiddenFailures = false;

  constructor(
    private readonly group: Omit<AverageGroup, keyof MetricGroup>,
    private readonly context: EvaluationContext,
    private readonly getFilter: FilterProvider,
  ) {
    this.statistic = chooseStatistic(
      group.members.flatMap(({ rowsByCondition }) => [...rowsByCondition.values()].flat()),
    );
    this.activeMembers = [...group.members.keys()];
    this.accumulate();
    const active = this.activeMembers.filter((i) => this.totals[i].undefinedCount < group.conditions.length);
    if (active.length === group.members.length || active.length === 0) return;
    this.activeMembers = active;
    this.accumulate();
  }

  private evaluateRows(memberIndex: number, condition: string, filter: ReplicationFilter): EvaluatedRow[] {
    return (this.group.members[memberIndex].rowsByCondition.get(condition) ?? []).map((row) => {
      const values = evaluateMetric(row, this.context, { filter });
      return { values, estimate: estimateStatistic(values, this.statistic) };
    });
  }

  private accumulate(): void {
    this.conditions = [];
    this.totals = this.group.members.map(() => ({
      accumulator: new AverageAccumulator(),
      worst: { failures: [], excluded: 0 },
      allowed: true,
      undefinedCount: 0,
    }));
    for (const condition of this.group.conditions) {
      const filter = this.getFilter(condition);
      const rowsByMember = new Map(this.activeMembers.map((i) => [i, this.evaluateRows(i, condition, filter)]));
      let isDefined = true;
      for (const [i, rows] of rowsByMember) {
        for (const { values } of rows) if (!values.stopped) this.missing = Math.max(this.missing, values.missing);
        if (rows.every(hasValue)) continue;
        isDefined = false;
        this.totals[i].undefinedCount++;
        this.hasForbiddenFailures ||= rows.some(({ values }) => !values.allowed);
      }
      if (!isDefined) continue;
      this.conditions.push(condition);
      for (const [i, rows] of rowsByMember) for (const row of rows) this.addRow(this.totals[i], row);
    }
  }

  private addRow(totals: MemberTotals, { values, estimate }: EvaluatedRow): void {
    const isMean = this.statistic === "mean" && !values.aggregate;
    totals.accumulator.add({ estimate, values: isMean ? values.values : undefined, bounds: values.bounds });
    const { failures, excluded, allowed, caveats = [] } = values;
    totals.allowed &&= allowed;
    if (failures.length + excluded > totals.worst.failures.length + totals.worst.excluded)
      totals.worst = { failures, excluded };
    for (const caveat of caveats) if (caveat.invalidates) this.inheritedCaveats.set(caveat.note, caveat);
  }

  /** For each member, the mean over its rows of the two numbers that `getPair` gives. */
  private averagePairs(getPair: (estimate: Estimate) => Margins, half = ALL_REPLICATIONS): Margins[] {
    const sums = this.group.members.map(() => [0, 0]);
    for (const condition of this.conditions) {
      const conditionFilter = this.getFilter(condition);
      const filter: ReplicationFilter =
        half === ALL_REPLICATIONS
          ? conditionFilter
          : (replication) => half(replication) && conditionFilter(replication);
      for (const i of this.activeMembers)
        for (const { estimate } of this.evaluateRows(i, condition, filter))
          for (const [side, value] of getPair(removeTruthErrors(estimate)).entries()) sums[i][side] += value;
    }
    return sums.map(([first, second], i) => {
      const { termCount } = this.totals[i].accumulator;
      return [first / termCount, second / termCount];
    });
  }

  private readonly getMeanIntervals = memoize((alpha: number) =>
    this.averagePairs((estimate) => estimate.getInterval(alpha)),
  );

  /** A row without an interval has no tail margins. */
  private readonly getMeanTailMargins = memoize((alpha: number) =>
    this.averagePairs((estimate) => {
      const [below, above] = estimate.getTailMargins?.(alpha) ?? [0, 0];
      return [below || 0, above || 0];
    }),
  );

  private readonly getHalfAverages = lazy(() =>
    HALVES.map((half) => this.averagePairs(({ value }) => [value, 0], half)),
  );

  private createReader(i: number): TermReader {
    return {
      getMeanInterval: (alpha) => this.getMeanIntervals(alpha)[i],
      getMeanTailMargins: (alpha) => this.getMeanTailMargins(alpha)[i],
      // Half of the replications have twice the bias.
      getBias: () => {
        const [odd, even] = this.getHalfAverages().map((averages) => averages[i][0]);
        return (odd + even) / 2 - this.totals[i].accumulator.value;
      },
    };
  }

  private describeUndefinedConditions(): Caveat | undefined {
    const { members, conditions } = this.group;
    const omittedCount = conditions.length - this.conditions.length;
    if (omittedCount === 0) return undefined;
    const names = listVaryingColumns(members, [...new Set(members.flatMap(({ columns }) => Object.keys(columns)))]);
    const lacking = members.filter((_, i) => this.totals[i].undefinedCount > 0);
    const [first] = lacking.map(({ columns }) => describeColumns(columns, names));
    const subject =
      lacking.length === members.length ? "there is" : `${first}${lacking.length > 1 ? " or another" : ""} has`;
    return {
      note: `${omittedCount} of ${conditions.length} conditions left out for every method, since ${subject} no value in them`,
      invalidates: this.hasForbiddenFailures,
    };
  }

  private listCaveats(): Caveat[] {
    const { conditions, omittedCount } = this.group;
    const notes = [
      omittedCount > 0 &&
        `${omittedCount} of ${conditions.length + omittedCount} conditions left out, since not every method is run in them`,
      this.statistic === "median" && "an average of medians, since the measure is heavy-tailed",
    ];
    return [
      ...notes.filter((note) => note !== false).map((note) => ({ note, invalidates: false })),
      ...[this.describeUndefinedConditions() ?? []].flat(),
      ...this.inheritedCaveats.values(),
    ];
  }

  getOutcomes(memberIndex: number): MetricOutcomes {
    const { rowsByCondition, bounds } = this.group.members[memberIndex];
    const { accumulator, worst, allowed } = this.totals[memberIndex];
    const outcomes = {
      values: new Float64Array(0),
      aggregate: accumulator.getEstimate(this.createReader(memberIndex), bounds),
      stopped: false,
      tally: { missing: this.missing, allowed },
    };
    if (accumulator.termCount > 0) {
      const replicationAverages = accumulator.getReplicationAverages();
      return { ...outcomes, ...worst, replicationAverages, caveats: this.listCaveats() };
    }
    const [firstRow] = rowsByCondition.get(this.group.conditions[0]) ?? [];
    const reason = this.activeMembers.includes(memberIndex) ? "every method has" : "it has";
    const { failures } = getTally(firstRow, this.context);
    const aggregate = { ...outcomes.aggregate, used: 0 };
    return { ...outcomes, aggregate, failures, note: `there is no condition in which ${reason} a value` };
  }
}

export function evaluateAverage(
  group: AverageGroup,
  memberIndex: number,
  context: EvaluationContext,
  filter: ReplicationFilter,
): MetricOutcomes {
  const evaluation = cacheGroupEvaluation(
    context,
    group,
    filter,
    () => new GroupEvaluation(group, context, () => filter),
  );
  return evaluation.getOutcomes(memberIndex);
}

/**
 * Two averages, from the replications of each condition in which neither failed. Undefined unless they have the same
 * conditions and some failure. Ranks are left out, since their intervals already allow for failures.
 */
export function evaluateCompleteCaseAverages(
  pair: readonly Metric[],
  context: EvaluationContext,
): MetricValues[] | undefined {
  const members = pair.flatMap(({ columns, info, averaging }) =>
    averaging && !info.isRank ? { ...averaging, columns, bounds: info.bounds } : [],
  );
  if (members.length < 2 || members[0].conditionsKey !== members[1].conditionsKey) return undefined;
  const listFailed = (condition: string): number[] =>
    members
      .flatMap(({ rowsByCondition }) => rowsByCondition.get(condition) ?? [])
      .flatMap((row) => getTally(row, context).failures.map(([replication]) => replication));
  const conditions = [...members[0].rowsByCondition.keys()];
  if (conditions.every((condition) => listFailed(condition).length === 0)) return undefined;
  const getFilter: FilterProvider = (condition) => {
    const failed = new Set(listFailed(condition));
    return (replication) => !failed.has(replication);
  };
  const evaluation = new GroupEvaluation({ members, conditions, omittedCount: 0 }, context, getFilter);
  return pair.map((metric, i) => evaluateMetric({ ...metric, evaluate: () => evaluation.getOutcomes(i) }, context));
}
