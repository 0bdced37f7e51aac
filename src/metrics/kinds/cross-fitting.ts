import type {
  EvaluationContext,
  Metric,
  MetricOutcomes,
  MetricValues,
  ReplicationFilter,
  ReplicationSelection,
  Statistic,
} from "../../model/metric.js";
import { alignInfluence } from "../../statistics/bootstrap.js";
import { applyDeltaMethod } from "../../statistics/delta-method.js";
import type { Estimate } from "../../statistics/estimate.js";
import {
  type CandidateEstimates,
  computeLoss,
  computeSelectionError,
  isCloseRival,
} from "../../statistics/selection.js";
import { chooseStatistic, estimateStatistic, evaluateMetric } from "../evaluate.js";
import { describeScoring } from "../scoring.js";
import { propagateTruthShifts } from "../truth-shifts.js";

// Evaluates a `best` metric by cross-fitting: the odd replications are evaluated at the candidate that the even ones
// select, and the reverse. No replication influences the selection at which it is evaluated, so there is no selection bias.

export interface Candidate {
  metric: Metric;
  /** The metric by which candidates are ranked. */
  criterion: Metric;
  /** The candidate's values of the tuning settings. */
  label: string;
  /** True if it has the least or the greatest value of a numeric tuning setting. */
  atEdge: boolean;
}

export interface Tuning {
  candidates: readonly Candidate[];
  /** The best candidate is the one whose criterion is nearest to this value. */
  ideal: number;
}

/** Evaluates an input on the replication count of the `best` metric. */
type InputReader = (input: Metric, filter?: ReplicationFilter) => MetricValues;

const FOLDS: ReplicationFilter[] = [(replication) => replication % 2 === 1, (replication) => replication % 2 === 0];

/** What the criteria decide. `Item` is a candidate, or its index. */
interface Ranking<Item> {
  /** The candidates whose failures are within `allow_failures`, or all of them if there is no such candidate. */
  eligible: readonly Item[];
  /** The candidate that all the replications select. */
  overall: Item;
  /** The other candidates that a fold could plausibly select. */
  rivals: readonly Item[];
  /** The candidate at which each fold is evaluated. */
  byFold: Item[];
  /** The largest number of replications that a candidate still lacks. */
  awaited: number;
}

interface CrossFitSelection extends Ranking<Candidate> {
  /** The selection error of each statistic that has been requested. */
  errors: Map<Statistic, number>;
}

function getCriterionStatistic({ candidates }: Tuning): Statistic {
  return chooseStatistic(candidates.map(({ criterion }) => criterion));
}

function rankCandidates(tuning: Tuning, read: InputReader): Ranking<number> {
  const { candidates, ideal } = tuning;
  const statistic = getCriterionStatistic(tuning);
  const criteria = candidates.map(({ criterion }) => {
    const values = read(criterion);
    const { allowed, stopped, missing } = values;
    return { allowed, awaited: stopped ? 0 : missing, estimate: estimateStatistic(values, statistic) };
  });
  const withinFailureLimit = [...candidates.keys()].filter((i) => criteria[i].allowed);
  const eligible = withinFailureLimit.length > 0 ? withinFailureLimit : [...candidates.keys()];
  // The first candidate wins a tie, and is also selected if no candidate has a value.
  const selectIndex = (estimateCriterion: (i: number) => Estimate): number => {
    const losses = eligible.map((i) => computeLoss(estimateCriterion(i).value, ideal));
    return eligible[losses.indexOf(Math.min(...losses))];
  };
  const overall = selectIndex((i) => criteria[i].estimate);
  return {
    eligible,
    overall,
    rivals: eligible.filter(
      (i) => i !== overall && isCloseRival(criteria[overall].estimate, criteria[i].estimate, ideal),
    ),
    byFold: FOLDS.map((isInFold) => {
      const isInOtherFold: ReplicationFilter = (replication) => !isInFold(replication);
      return selectIndex((i) => estimateStatistic(read(candidates[i].criterion, isInOtherFold), statistic));
    }),
    awaited: Math.max(0, ...criteria.map(({ awaited }) => awaited)),
  };
}

/** The `best` rows of all the measures at one condition have the same criteria, so they share one ranking. */
function selectCandidates(
  tuning: Tuning,
  context: EvaluationContext,
  count: number,
  read: InputReader,
): CrossFitSelection {
  const { candidates, ideal } = tuning;
  const key = `${count} ${ideal} ${candidates.map(({ criterion }) => criterion.id)}`;
  const { eligible, overall, rivals, byFold, awaited } = context
    .memoize(rankCandidates, () => new Map<string, Ranking<number>>())
    .getOrInsertComputed(key, () => rankCandidates(tuning, read));
  const getCandidate = (i: number): Candidate => candidates[i];
  return {
    eligible: eligible.map(getCandidate),
    overall: getCandidate(overall),
    rivals: rivals.map(getCandidate),
    byFold: byFold.map(getCandidate),
    awaited,
    errors: new Map(),
  };
}

function getSelectionError(
  tuning: Tuning,
  { overall, rivals, errors }: CrossFitSelection,
  read: InputReader,
  statistic: Statistic,
): number {
  return errors.getOrInsertComputed(statistic, () => {
    const criterionStatistic = getCriterionStatistic(tuning);
    const estimateCandidate = (candidate: Candidate): CandidateEstimates => {
      const criterion = estimateStatistic(read(candidate.criterion), criterionStatistic);
      const isSame = candidate.metric === candidate.criterion && statistic === criterionStatistic;
      const outcome = isSame ? criterion : estimateStatistic(read(candidate.metric), statistic);
      const aligned = alignInfluence([criterion, outcome]);
      return { criterion: aligned[0], outcome: aligned[1] };
    };
    return computeSelectionError(estimateCandidate(overall), rivals.map(estimateCandidate), tuning.ideal);
  });
}

/** The value that a metric should have, if deviations from it can have either sign. */
function getTwoSidedTarget(metric: Metric, context: EvaluationContext): number | undefined {
  const { kind, measure, info } = metric;
  const target = kind === "output" && measure === "estimate" ? describeScoring(metric, context).truth : info.ideal;
  return Number.isFinite(target) ? target : undefined;
}

/** If the folds' candidates lie on opposite sides of the target, their average is nearer to it than either of them is. */
function describeOppositeSides(
  [first, second]: Candidate[],
  context: EvaluationContext,
  read: InputReader,
): string | undefined {
  const target = getTwoSidedTarget(first.metric, context);
  if (first === second || target === undefined) return undefined;
  const [firstSign, secondSign] = [first, second].map(({ metric }) =>
    Math.sign(estimateStatistic(read(metric), chooseStatistic([metric])).value - target),
  );
  if (firstSign * secondSign !== -1) return undefined;
  return `no pooled value: the two halves' choices lie on opposite sides of ${target}`;
}

function describeChoice(
  { candidates }: Tuning,
  { eligible, overall, byFold }: CrossFitSelection,
): MetricOutcomes["choice"] {
  const { label, atEdge } = overall;
  const joinLabels = (some: readonly Candidate[]): string => some.map((candidate) => candidate.label).join(" and ");
  const ineligible = candidates.filter((candidate) => !eligible.includes(candidate));
  const notes = [
    byFold.some((candidate) => candidate.label !== label) && `the two halves chose ${joinLabels(byFold)}`,
    ineligible.length > 0 && `not candidates, since they fail past allow_failures: ${joinLabels(ineligible)}`,
    atEdge && `the best value, ${label}, is at the edge of the grid`,
  ];
  return { label, atEdge, notes: notes.filter((note) => note !== false) };
}

/** `filter` restricts the replications that are evaluated, and does not change the selection. */
export function evaluateCrossFitted(
  tuning: Tuning,
  context: EvaluationContext,
  { count, filter }: ReplicationSelection,
): MetricOutcomes {
  const read: InputReader = (input, inputFilter) => evaluateMetric(input, context, { count, filter: inputFilter });
  // The selection is cached, since it evaluates every candidate several times.
  const selectionsByCount = context.memoize(tuning, () => new Map<number, CrossFitSelection>());
  const selection = selectionsByCount.getOrInsertComputed(count, () => selectCandidates(tuning, context, count, read));
  const { byFold, awaited } = selection;
  const [odd, even] = byFold.map(({ metric }, fold) =>
    read(metric, (replication) => FOLDS[fold](replication) && filter(replication)),
  );
  const values = new Float64Array(Math.max(odd.values.length, even.values.length)).map(
    (_, i) => (FOLDS[0](i + 1) ? odd : even).values[i],
  );
  const failures = [odd, even].flatMap((side, fold) =>
    side.failures.filter(([replication]) => FOLDS[fold](replication)),
  );
  const used = odd.used + even.used;
  const outcomes = {
    failures: failures.sort(([a], [b]) => a - b),
    stopped: odd.stopped || even.stopped,
    awaited,
    choice: describeChoice(tuning, selection),
  };
  const note = describeOppositeSides(byFold, context, read);
  if (note) {
    const aggregate = { ...applyDeltaMethod(Number.NaN, [], []), used };
    return { ...outcomes, values: values.fill(Number.NaN), aggregate, note };
  }

  const poolFolds = (first: Estimate, second: Estimate): Estimate | undefined => {
    if (byFold[0] === byFold[1]) return read(byFold[0].metric, filter).aggregate;
    return { ...applyDeltaMethod((first.value + second.value) / 2, [first, second], [0.5, 0.5]), used };
  };
  return {
    ...outcomes,
    values,
    truthShifts: propagateTruthShifts([odd, even], values.length, (point, i) => point[FOLDS[0](i + 1) ? 0 : 1]),
    aggregate: odd.aggregate && even.aggregate && poolFolds(odd.aggregate, even.aggregate),
    getSelectionError: (statistic) => getSelectionError(tuning, selection, read, statistic),
  };
}
