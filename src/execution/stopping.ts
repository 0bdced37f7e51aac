import { evaluateClaimPart } from "../metrics/claims.js";
import { chooseStatistic, createEvaluationContext } from "../metrics/evaluate.js";
import { listSummaryInputs } from "../metrics/graph.js";
import { estimateValue } from "../metrics/kinds/value.js";
import type { Cell, Series } from "../model/cell.js";
import type { Metric } from "../model/metric.js";
import type { Plan, PlanContext, StoppingGroup } from "../model/plan.js";
import { PLANNED_COUNTS, type ReplicationCounts, type StoppingState } from "../model/replication-counts.js";
import { EARLY_STOP, type ReplicationTable } from "../model/replication-table.js";
import type { Round } from "../model/round.js";
import { ALL_REPLICATIONS, type Shard } from "../model/shard.js";
import { getCheckpoints } from "../spec/schema/stopping-rule.js";
import { isSafeToStop, meetsTargetError } from "../statistics/precision.js";

// The stopping rule. A checkpoint is evaluated on the replications up to it and no others, so the count at which a cell
// stops depends neither on what else is stored nor on the order in which it was computed.

function setGroupState(
  counts: Map<string, StoppingState>,
  { cells }: StoppingGroup,
  state: StoppingState,
): typeof counts {
  for (const { id } of cells) counts.set(id, state);
  return counts;
}

/** True if the cell's first replications all failed, so that no more are run. */
function hasStoppedEarly(cell: Cell, table: ReplicationTable, count: number): boolean {
  return count >= EARLY_STOP && table.isStopped(cell);
}

function isCheckpointComputed({ cells }: StoppingGroup, table: ReplicationTable, count: number): boolean {
  const isComplete = (series: Series): boolean => {
    const isMissing = table.createMissingTest(series);
    for (let replication = count; replication >= 1; replication--) if (isMissing(replication)) return false;
    return true;
  };
  return cells.every((cell) => hasStoppedEarly(cell, table, count) || cell.series.every(isComplete));
}

function isRuleMet(group: StoppingGroup, plan: Plan, table: ReplicationTable, count: number): boolean {
  const { until, most } = group.rule;
  const context = createEvaluationContext(plan, table, setGroupState(new Map(), group, { count, status: "pending" }));
  const isRunning = ({ subject }: Metric): boolean => !hasStoppedEarly(subject.cell, table, count);
  if (until === "decided")
    return group.claimParts
      .filter(({ metric }) => listSummaryInputs(metric).every(isRunning))
      .every((part) => evaluateClaimPart(part, context).verdict !== "undecided");
  return group.metrics
    .filter((metric) => Object.hasOwn(until, metric.measure) && isRunning(metric))
    .every((metric) => {
      const { estimate } = estimateValue(metric, chooseStatistic([metric]), context);
      return meetsTargetError(estimate, until[metric.measure]) && (count === most || isSafeToStop(estimate));
    });
}

/** Advances a group to the first checkpoint that meets its rule or lacks replications. */
function advanceGroup(
  group: StoppingGroup,
  plan: Plan,
  table: ReplicationTable,
  previous?: StoppingState,
): StoppingState {
  if (previous && previous.status !== "pending") return previous;
  for (const count of getCheckpoints(group.rule).filter((checkpoint) => checkpoint >= (previous?.count ?? 0))) {
    if (!isCheckpointComputed(group, table, count)) return { count, status: "pending" };
    if (isRuleMet(group, plan, table, count)) return { count, status: "met" };
  }
  return { count: group.rule.most, status: "exhausted" };
}

/**
 * The replication counts that the stopping rules give to the values in `table`. `previous` is a result for the same table
 * before it grew. It does not change the result, and only saves evaluating the checkpoints that it has passed.
 */
export function getReplicationCounts(
  plan: Plan,
  table: ReplicationTable,
  previous = PLANNED_COUNTS,
): ReplicationCounts {
  return table.memoize(plan, () => {
    const counts = new Map<string, StoppingState>();
    for (const group of plan.stoppingGroups)
      setGroupState(counts, group, advanceGroup(group, plan, table, previous.get(group.cells[0].id)));
    return counts;
  });
}

/** The context in which a study's results are evaluated: each cell has the count that its stopping rule gives. */
export function createRunContext(plan: Plan, table: ReplicationTable): PlanContext {
  return createEvaluationContext(plan, table, getReplicationCounts(plan, table));
}

/** The cells of a shard's stopping groups. Cells of one Group share work, so they stay together if there are enough Groups. */
function assignStoppingCells({ groups, stoppingGroups }: Plan, { index, count }: Shard): Set<Cell> {
  const groupsByCell = new Map(groups.flatMap((group) => group.cells.map((cell) => [cell, group])));
  const byGroup = [...Map.groupBy(stoppingGroups, ({ cells }) => groupsByCell.get(cells[0])).values()];
  const units = byGroup.length >= count ? byGroup : stoppingGroups.map((stoppingGroup) => [stoppingGroup]);
  const assigned = units.filter((_, i) => i % count === index - 1);
  return new Set(assigned.flat().flatMap(({ cells }) => cells));
}

function* repeatUntilStopped(plan: Plan, table: ReplicationTable, includes: Round["includes"]): Generator<Round> {
  let counts = getReplicationCounts(plan, table);
  for (;;) {
    yield { shard: ALL_REPLICATIONS, counts, includes };
    const previous = counts;
    counts = getReplicationCounts(plan, table, previous);
    if (counts.entries().every(([id, { count }]) => count === previous.get(id)?.count)) return;
  }
}

/**
 * A shard's work. Request each round after the previous one has been added to `table`. A shard cannot see the other
 * shards' replications, so it takes a fraction of the replications of fixed cells, and whole stopping groups.
 */
export function* listRounds(plan: Plan, table: ReplicationTable, shard: Shard): Generator<Round> {
  if (shard.count === 1) return yield* repeatUntilStopped(plan, table, () => true);
  yield { shard, counts: PLANNED_COUNTS, includes: ({ stopping }) => !stopping };
  const assigned = assignStoppingCells(plan, shard);
  if (assigned.size > 0) yield* repeatUntilStopped(plan, table, (cell) => assigned.has(cell));
}
