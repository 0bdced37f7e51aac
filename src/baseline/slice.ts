import { createDependencyTest, isCrossFitted } from "../metrics/graph.js";
import type { Series } from "../model/cell.js";
import type { Study } from "../plan/study.js";

/** The part of a study that `--quick` recomputes: the first replications, at each group's smallest n and any n up to `largestN`. */
export interface Slice {
  replications: number;
  largestN: number;
}

export const SLICE: Slice = { replications: 3, largestN: 4000 };

/** The subgraph of the metrics that depend only on the slice's cells. */
export function sliceStudy(study: Study, { replications, largestN }: Slice): Study {
  const limitSeries = (series: Series): Series => ({
    ...series,
    replications: Math.min(series.replications, replications),
  });
  const groups = study.groups.map((group) => ({
    ...group,
    cells: group.cells
      .filter(({ n }) => n <= Math.max(largestN, group.cells[0].n))
      .map((cell) => ({ ...cell, stopping: undefined, series: cell.series.map(limitSeries) })),
  }));
  const cellIds = new Set(groups.flatMap(({ cells }) => cells.map(({ id }) => id)));
  // A selection among near ties could depend on rounding error, and its candidates are compared themselves.
  const isExcluded = createDependencyTest(
    (node) => isCrossFitted(node) || node.sources.some(({ cell }) => !cellIds.has(cell.id)),
  );
  return {
    ...study,
    groups,
    metrics: study.metrics.filter((metric) => !isExcluded(metric)),
    analyses: [],
    claims: [],
    stoppingGroups: [],
    replicationLimit: replications,
  };
}
