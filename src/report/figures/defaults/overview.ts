import type { ReportInput, ReportRow } from "../../input.js";
import { groupByColumns } from "../../layout.js";
import type { Figure } from "../common/chart.js";
import { listUnique } from "../common/figure-data.js";
import { createAveragesChart } from "./averages.js";
import { createDesigns, type Design } from "./design.js";
import { createOverviewLoopChart } from "./loops.js";
import { createRanksChart } from "./ranks.js";

// The default figures of a design that is too large for a panel of each condition.

/** The steps of all the nested-loop plots together, which bounds the size of the page. */
const MAX_TOTAL_STEPS = 7000;
/** The range of the limit on the steps of one line. More than the maximum would be narrower than two pixels. */
const MIN_LINE_STEPS = 24;
const MAX_LINE_STEPS = 380;
/** A smaller value of these measures is no better. */
const UNRANKED_MEASURES = ["model_se", "estimate", "se"];

/** The rows of one measure and data model, and the name of their figures. */
export interface MeasureGroup {
  name: string;
  rows: ReportRow[];
}

function getMethodNames({ rows }: Design): string {
  return listUnique(rows.map(({ columns }) => columns.method)).join("-");
}

export function createOverviewFigures(
  groups: MeasureGroup[],
  input: ReportInput,
  warn: (message: string) => void,
): Figure[] {
  const namedDesigns = groups.flatMap(({ name, rows }) => {
    const designs = createDesigns(input, rows);
    return designs.map((design) => ({ design, name: designs.length > 1 ? `${name}-${getMethodNames(design)}` : name }));
  });
  const designs = namedDesigns.map(({ design }) => design);
  const lineCount = designs.reduce(
    (count, { rows, methodColumns, quantityColumns }) =>
      count + groupByColumns(rows, [...methodColumns, ...quantityColumns]).length,
    0,
  );
  const maxStepCount = Math.min(MAX_LINE_STEPS, Math.max(MIN_LINE_STEPS, MAX_TOTAL_STEPS / lineCount));

  const designsByModel = Map.groupBy(designs, ({ rows }) => rows[0].columns.model);
  const rankFigures = [...designsByModel].flatMap(([model, modelDesigns]): Figure[] => {
    const chart = createRanksChart(modelDesigns.filter(({ measure }) => !UNRANKED_MEASURES.includes(measure)));
    const name = designsByModel.size > 1 ? `ranks-${model}` : "ranks";
    return chart
      ? [{ name, measures: listUnique(modelDesigns.map(({ measure }) => measure)), chart, isOverview: true }]
      : [];
  });
  const measureFigures = namedDesigns.flatMap(({ design, name }): Figure[] => {
    // The RMSE says which method is best where.
    const common = { measures: [design.measure], isOverview: design.measure === "rmse" };
    const hasAverages = design.completeConditions.length > 0;
    if (!hasAverages) warn(`the figure ${name}-averages is skipped, since no condition has a value for every method`);
    const loopChart = createOverviewLoopChart(design, maxStepCount);
    return [
      ...(hasAverages ? [{ name: `${name}-averages`, ...common, chart: createAveragesChart(design) }] : []),
      ...(loopChart ? [{ name: `${name}-nested-loop`, ...common, chart: loopChart }] : []),
    ];
  });
  return [...rankFigures, ...measureFigures];
}
