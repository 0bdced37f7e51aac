import { listCandidates } from "../metrics/kinds/best.js";
import { matchesWhere, selectRows } from "../metrics/selection.js";
import type { Cell } from "../model/cell.js";
import type { Metric } from "../model/metric.js";
import type { Plan } from "../model/plan.js";
import { getFigureMeasures, isAgainstTime } from "../spec/figure-options.js";
import type { FigureSpec } from "../spec/schema/report-keys.js";
import type { StudyConfig } from "./config.js";

// The cells for which figures need more than values: a fit plot, or a time.

const DEFAULT_FIT_PLOT_COUNT = 6;

function selectCellsWithView(view: string, metrics: readonly Metric[], figure?: FigureSpec): Cell[] {
  const selected = metrics.filter(
    (metric) => metric.subject.cell.views.includes(view) && matchesWhere(metric, figure?.where),
  );
  return [...new Set(selected.map(({ subject }) => subject.cell))];
}

/**
 * The cells whose view a figure shows. The view has the name of the figure's kind. A `fit` figure shows the largest n,
 * unless it selects one. With no figure, the result is the first few cells of each method.
 */
export function selectFitPlotCells(metrics: readonly Metric[], figure?: FigureSpec): Cell[] {
  const view = figure?.kind ?? "fit";
  const cells = selectCellsWithView(view, metrics, figure);
  if (view !== "fit" || figure?.where?.n !== undefined) return cells;
  return [...Map.groupBy(cells, ({ columns }) => columns.method).values()].flatMap((methodCells) => {
    const largestN = methodCells.reduce((max, { n }) => Math.max(max, n), 0);
    return methodCells.filter(({ n }) => n === largestN).slice(0, figure ? undefined : DEFAULT_FIT_PLOT_COUNT);
  });
}

export function listFitPlotViews({ figures }: StudyConfig, metrics: readonly Metric[]): Plan["fitPlotViews"] {
  const viewsByCell = new Map<Cell, Set<string>>();
  for (const figure of figures ?? [undefined])
    for (const cell of selectFitPlotCells(metrics, figure))
      viewsByCell.getOrInsertComputed(cell, () => new Set()).add(figure?.kind ?? "fit");
  return new Map(Array.from(viewsByCell, ([cell, views]) => [cell.id, cell.views.filter((view) => views.has(view))]));
}

export function listTimedCellIds({ figures = [] }: StudyConfig, plan: Pick<Plan, "columns" | "metrics">): Set<string> {
  const plotted = figures
    .filter((figure) => isAgainstTime(plan, figure))
    .flatMap((figure) => selectRows(plan.metrics, getFigureMeasures(figure) ?? [], figure.where));
  const timed = plotted.flatMap((metric) => [metric, ...listCandidates(metric).map((candidate) => candidate.metric)]);
  return new Set(timed.map(({ subject }) => subject.cell.id));
}
