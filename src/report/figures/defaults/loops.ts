import { mean } from "simple-statistics";
import { formatReplicationCount, formatTooltipEstimate } from "../../format.js";
import type { ReportRow } from "../../input.js";
import { LabelOverrides } from "../../label-overrides.js";
import { formatValue, getColumnHeading, getRowLabel } from "../../labels.js";
import { groupByColumns, sortByColumns } from "../../layout.js";
import type { Chart } from "../common/chart.js";
import { createPoint, describeStatistic, type FigureData, type Point } from "../common/figure-data.js";
import { createNestedLoopChart } from "../nested-loop.js";
import { type Design, describeConditions, type Factor, getMethodKey } from "./design.js";

// The nested-loop plot of a large design. If it has too many conditions, each step is an average over some factors.

const MAX_LOOPS = 6;

function getLevelsKey(factors: Factor[], row: ReportRow): string {
  return JSON.stringify(factors.map(({ getLevel }) => getLevel(row)));
}

/**
 * Orders the factors by how much of the variation of the values they explain, which is their sum of squares between
 * levels within each method.
 */
function sortByImportance(design: Design): Factor[] {
  const rowsByMethod = design.completeConditions.flatMap((conditions) => [
    ...Map.groupBy(conditions.flat(), (row) => getMethodKey(design, row)).values(),
  ]);
  const getAverage = (rows: ReportRow[]): number => mean(rows.map(({ summary }) => summary[design.statistic]));
  const computeSquareSum = ({ getLevel }: Factor): number => {
    let squareSum = 0;
    for (const rows of rowsByMethod) {
      const overall = getAverage(rows);
      for (const group of Map.groupBy(rows, getLevel).values()) {
        const deviation = getAverage(group) - overall;
        squareSum += group.length * deviation * deviation;
      }
    }
    return squareSum;
  };
  const squareSums = new Map(design.factors.map((factor) => [factor, computeSquareSum(factor)]));
  return design.factors.toSorted((a, b) => (squareSums.get(b) as number) - (squareSums.get(a) as number));
}

/** Adds factors in order of importance while they give at most `maxStepCount` steps. One that adds no step is skipped. */
function selectLoopFactors(design: Design, maxStepCount: number): Factor[] {
  const rows = design.completeConditions.flat().map(([row]) => row);
  const selected: Factor[] = [];
  let stepCount = 1;
  for (const factor of sortByImportance(design)) {
    const extendedCount = new Set(rows.map((row) => getLevelsKey([...selected, factor], row))).size;
    if (extendedCount === stepCount || extendedCount > maxStepCount || selected.length === MAX_LOOPS) continue;
    selected.push(factor);
    stepCount = extendedCount;
  }
  return selected;
}

/** Returns a row for each quantity, method and combination of the levels of `factors`, with the average as its statistic. */
function averageRows(design: Design, factors: Factor[]): ReportRow[] {
  const { statistic, methodColumns, quantityColumns } = design;
  return design.completeConditions.flatMap((conditions) => {
    const groups = Map.groupBy(conditions.flat(), (row) => getMethodKey(design, row) + getLevelsKey(factors, row));
    return [...groups.values()].map((rows) => {
      const [row] = rows;
      const entries = [
        ...[...methodColumns, ...quantityColumns].map((name) => [name, row.columns[name]]),
        ...factors.map(({ column, getLevel }) => [column, getLevel(row)]),
      ];
      const sumCounts = (key: "failed" | "missing"): number =>
        rows.reduce((total, { summary }) => total + summary[key], 0);
      const summary = {
        ...row.summary,
        [statistic]: mean(rows.map((other) => other.summary[statistic])),
        failed: sumCounts("failed"),
        missing: sumCounts("missing"),
        completeness:
          rows.find((other) => other.summary.completeness === "incomplete")?.summary.completeness ?? "complete",
        note: rows.map((other) => other.summary.note).join(),
        truth: Number.NaN,
      };
      return { ...row, columns: Object.fromEntries(entries.filter(([, value]) => value !== undefined)), summary };
    });
  });
}

function createFigureData(design: Design, rows: ReportRow[], loops: string[]): FigureData {
  return {
    figure: { kind: "nested-loop", paths: 0, statistic: design.statistic, where: design.where, legend: "bottom" },
    overrides: new LabelOverrides(),
    rows: sortByColumns(rows, design.quantityColumns),
    x: "",
    colour: design.methodColumns,
    panels: design.quantityColumns,
    loops,
  };
}

/** Undefined if the conditions are too many to draw, and no factor can group them. */
export function createOverviewLoopChart(design: Design, maxStepCount: number): Chart | undefined {
  const { conditionColumns, methodColumns, statistic } = design;
  const describePoint = (row: ReportRow, loops: string[]): string => getRowLabel(row, [...methodColumns, ...loops]);
  const conditionCount = groupByColumns(design.rows, conditionColumns).length;
  if (conditionCount <= maxStepCount && conditionColumns.length <= MAX_LOOPS) {
    // A column with many values would scatter the other loops if it were outside them.
    const countValues = (name: string): number => groupByColumns(design.rows, [name]).length;
    const loops = conditionColumns.toSorted((a, b) => countValues(a) - countValues(b));
    return createNestedLoopChart(createFigureData(design, design.rows, loops), {
      caption: `${describeStatistic(design.rows.map((row) => createPoint(row, statistic)))}.`,
      formatTooltip: ({ row, value, lower, upper }: Point) =>
        `${describePoint(row, loops)}\n${formatTooltipEstimate(value, lower, upper)}`,
    });
  }

  const factors = selectLoopFactors(design, maxStepCount);
  if (factors.length === 0) return undefined;
  const loops = factors.map(({ column }) => column);
  const listHeadings = (columns: string[]): string => columns.map((name) => getColumnHeading(name)).join(", ");
  const averagedColumns = conditionColumns.filter(
    (name) => !loops.includes(name) && design.factors.some(({ column }) => column === name),
  );
  const binnedColumns = factors.filter(({ isBinned }) => isBinned).map(({ column }) => column);
  const sentences = [
    `From ${formatReplicationCount(design.rows.map(({ summary }) => summary.used))} in ${describeConditions(design)}.`,
    `Each step is an average${averagedColumns.length > 0 ? ` over ${listHeadings(averagedColumns)}` : " of conditions"}.`,
    binnedColumns.length > 0 &&
      `The values of ${listHeadings(binnedColumns)} are averaged in bins, which are labelled with their medians.`,
  ];
  const data = createFigureData(design, averageRows(design, factors), loops);
  const xTitle = `${groupByColumns(data.rows, loops).length} groups of conditions`;
  return createNestedLoopChart(
    { ...data, figure: { ...data.figure, x_title: xTitle } },
    {
      caption: sentences.filter(Boolean).join(" "),
      formatTooltip: ({ row, value }) =>
        `${describePoint(row, loops)}\naverage ${formatValue(Number(value.toPrecision(3)))}`,
    },
  );
}
