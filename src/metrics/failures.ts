import type { Cell } from "../model/cell.js";
import type { Plan, PlanContext } from "../model/plan.js";
import type { FailedReplications, WarnedReplications } from "../model/result.js";
import { formatCommandLine } from "../util/shell.js";
import { ALL_REPLICATIONS, countSeriesReplications, getTally } from "./evaluate.js";

function createReplayFormatter({ input }: Plan, cell: Cell, replication: number): (specFile: string) => string {
  const seed = input.seed === undefined ? [] : [`--seed=${input.seed}`];
  return (specFile) =>
    formatCommandLine(["plim", "replay", specFile, "--cell", cell.id, "--replication", replication, ...seed]);
}

export function listFailures(context: PlanContext, filter = ALL_REPLICATIONS): FailedReplications[] {
  // The failures of a metric of several cells are listed under its inputs, whose cells they can be replayed in.
  return context.plan.metrics
    .filter((metric) => !metric.isCrossFitted && !metric.spansCells)
    .flatMap((metric) => {
      const { columns, measure, subject } = metric;
      const { failures, allowed } = getTally(metric, context);
      const selected = failures.filter(([replication]) => filter(replication));
      return Array.from(
        Map.groupBy(selected, ([, { cause }]) => cause),
        ([cause, group]) => ({
          columns,
          measure,
          cellId: subject.cell.id,
          cause,
          replications: group.map(([replication]) => replication),
          allowed,
          replay: createReplayFormatter(context.plan, subject.cell, group[0][0]),
        }),
      );
    });
}

export function listWarnings(context: PlanContext): WarnedReplications[] {
  const { plan, table } = context;
  return plan.groups
    .flatMap(({ cells }) => cells)
    .flatMap((cell) => {
      const replicationsByCause = new Map<string, Set<number>>();
      for (const series of cell.series) {
        const replications = countSeriesReplications(context, cell, series);
        for (const [replication, causes] of table.getWarnings({ cell, series, replications }))
          for (const cause of causes) replicationsByCause.getOrInsertComputed(cause, () => new Set()).add(replication);
      }
      return Array.from(replicationsByCause, ([cause, warned]) => {
        const replications = [...warned].sort((a, b) => a - b);
        return {
          columns: cell.columns,
          cause,
          replications,
          replay: createReplayFormatter(plan, cell, replications[0]),
        };
      });
    });
}

/** The fits of one method that failed for one cause, over all its cells. */
export interface FailureGroup {
  method: string;
  cause: string;
  /** A fit counts once, however many rows it fails. */
  fitCount: number;
  cellCount: number;
  measures: string[];
  /** One of the rows, past its `allow_failures` if any is. */
  example: FailedReplications;
}

/** The groups that fail the run come first, and then the largest. */
export function groupFailures(failures: readonly FailedReplications[]): FailureGroup[] {
  const byCause = Map.groupBy(failures, ({ columns, cause }) => JSON.stringify([columns.method, cause]));
  const groups = Array.from(byCause.values(), (rows): FailureGroup => {
    const example = rows.find(({ allowed }) => !allowed) ?? rows[0];
    const cells = [...Map.groupBy(rows, ({ cellId }) => cellId).values()];
    const fitCounts = cells.map((ofCell) => new Set(ofCell.flatMap(({ replications }) => replications)).size);
    return {
      method: String(example.columns.method),
      cause: example.cause,
      fitCount: fitCounts.reduce((total, count) => total + count, 0),
      cellCount: cells.length,
      measures: [...new Set(rows.map(({ measure }) => measure))],
      example,
    };
  });
  return groups.sort((a, b) => +a.example.allowed - +b.example.allowed || b.fitCount - a.fitCount);
}
