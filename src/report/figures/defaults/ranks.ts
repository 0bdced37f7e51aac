import { sum } from "simple-statistics";
import { scheme } from "vega";
import { computeLoss } from "../../../statistics/selection.js";
import type { ReportRow } from "../../input.js";
import { getRowLabel } from "../../labels.js";
import { createLinearAxis } from "../common/axes.js";
import { type Chart, createChart, filterByRole, getFontSize } from "../common/chart.js";
import { listUnique } from "../common/figure-data.js";
import { describeIdeal } from "../common/ranking.js";
import { createSeriesEncodings } from "../common/series-styles.js";
import { type Design, describeConditions } from "./design.js";

// How often each method has each rank among the methods, over the conditions.

/** For each method, the fraction of the conditions in which it has each rank. Tied methods share their ranks equally. */
function computeRankFractions({ statistic }: Design, conditions: ReportRow[][]): number[][] {
  const methodCount = conditions[0].length;
  const fractions = conditions[0].map(() => new Array<number>(methodCount).fill(0));
  for (const rows of conditions) {
    const losses = rows.map(({ summary, ideal }) => computeLoss(summary[statistic], ideal));
    for (const [method, loss] of losses.entries()) {
      const betterCount = losses.filter((other) => other < loss).length;
      const tiedCount = losses.filter((other) => other === loss).length;
      for (let rank = betterCount; rank < betterCount + tiedCount; rank++)
        fractions[method][rank] += 1 / (tiedCount * conditions.length);
    }
  }
  return fractions;
}

function formatRankLabel(index: number): string {
  return `rank ${index + 1}`;
}

/** Returns a stacked bar and the mean rank of each method. */
function createPanelValues(design: Design, conditions: ReportRow[][], panel: number): object[] {
  return computeRankFractions(design, conditions).flatMap((fractions, method) => {
    const category = getRowLabel(conditions[0][method], design.methodColumns);
    const meanRank = sum(fractions.map((fraction, rank) => fraction * (rank + 1)));
    const bars = fractions.map((fraction, rank) => ({
      role: "share",
      panel,
      category,
      series: formatRankLabel(rank),
      x: sum(fractions.slice(0, rank)),
      x2: sum(fractions.slice(0, rank + 1)),
      tip: `${category}\n${formatRankLabel(rank)} in ${(100 * fraction).toFixed(1)}% of ${conditions.length} conditions`,
    }));
    const label = { role: "mean rank", panel, category, meanRank, text: meanRank.toFixed(2) };
    return [...bars.filter(({ x, x2 }) => x2 > x), label];
  });
}

/** Has a panel for each quantity of each design. Undefined if none has two methods to rank. */
export function createRanksChart(designs: Design[]): Chart | undefined {
  const panels = designs.flatMap((design) =>
    design.completeConditions.filter(([rows]) => rows.length > 1).map((conditions) => ({ design, conditions })),
  );
  if (panels.length === 0) return undefined;
  const panelLabels = panels.map(({ design, conditions: [[row]] }) => {
    const quantity = design.quantityColumns.length > 0 ? `, ${getRowLabel(row, design.quantityColumns)}` : "";
    return `${row.label}${quantity}: ${describeIdeal(row.ideal)} first`;
  });
  const methods = listUnique(
    panels.flatMap(({ design, conditions }) => conditions[0].map((row) => getRowLabel(row, design.methodColumns))),
  );
  const rankCount = Math.max(...panels.map(({ conditions }) => conditions[0].length));
  const getColour = scheme("blues");
  const styles = Array.from({ length: rankCount }, (_, rank) => ({
    label: formatRankLabel(rank),
    colour: getColour(1 - rank / (rankCount - 1)),
    width: 8,
    dash: [],
  }));
  const { stroke, fill } = createSeriesEncodings(styles);
  const x = createLinearAxis({ field: "x", title: "Fraction of conditions", values: [], limits: [0, 1] }).encoding;
  const y = { field: "category", type: "nominal", title: "", scale: { domain: methods, paddingInner: 0.25 } } as const;
  const conditionPhrases = listUnique(panels.map(({ design }) => describeConditions(design)));
  const conditionPhrase =
    conditionPhrases.length === 1 ? conditionPhrases[0] : "the conditions in which every method has a value";
  const options = {
    caption: `${panels.length === 1 ? `${panelLabels[0]}. ` : ""}Ranks in ${conditionPhrase}, with the mean rank at the right. The ranks are those of the estimates, so Monte Carlo error decides near ties.`,
    title: "The ranks of the methods",
    panels: panelLabels,
    series: styles.map(({ label }) => label),
    legend: "bottom" as const,
    defaultSize: { width: 190, height: Math.ceil(1.7 * getFontSize({}) * methods.length) },
  };
  return createChart(
    options,
    panels.flatMap(({ design, conditions }, panel) => createPanelValues(design, conditions, panel)),
    [
      {
        ...filterByRole("share"),
        mark: { type: "bar", strokeWidth: 0 },
        encoding: { x, x2: { field: "x2" }, y, stroke, fill },
      },
      {
        ...filterByRole("mean rank"),
        mark: { type: "text", x: "width", dx: 4, align: "left" },
        encoding: { y, text: { field: "text" } },
      },
    ],
  );
}
