import { mean } from "simple-statistics";
import { formatReplicationCount, formatTooltipEstimate } from "../../format.js";
import { isUnreliable, type ReportRow, UNRELIABLE, UNRELIABLE_REASON } from "../../input.js";
import { LabelOverrides } from "../../label-overrides.js";
import { formatValue, getColumnHeading, getRowLabel } from "../../labels.js";
import { sortByColumns } from "../../layout.js";
import { createReferenceAnnotation } from "../common/annotations.js";
import { createNominalAxis } from "../common/axes.js";
import { type Chart, createChart, filterByRole } from "../common/chart.js";
import {
  createChartOptions,
  createCurveStyles,
  createPoint,
  createYAxis,
  type FigureData,
  getMeasureTitle,
  listUnique,
} from "../common/figure-data.js";
import { createSeriesEncodings } from "../common/series-styles.js";
import { computeAverageInterval, createTermIndex, type TermIndex } from "./average-interval.js";
import { type Design, describeConditions, type Factor, getMethodKey } from "./design.js";

// Each method's average over all the conditions, and over those at each level of each factor.

/** The methods at one level spread over this fraction of the distance between levels. */
const METHOD_SPREAD = 0.7;

/** The conditions at one position of one panel. */
interface ConditionGroup {
  panel: number;
  level: string;
  conditions: ReportRow[][];
}

function groupByLevel(conditions: ReportRow[][], { column, getLevel }: Factor): [string, ReportRow[][]][] {
  const groups = [...Map.groupBy(conditions, ([row]) => getLevel(row))].flatMap(([level, group]) =>
    level === undefined ? [] : [{ columns: { [column]: level }, group }],
  );
  return sortByColumns(groups, [column]).map(({ columns, group }) => [formatValue(columns[column]), group]);
}

/** Each quantity has one panel for all its conditions, and one for each factor. */
function groupConditions(design: Design): { groups: ConditionGroup[]; panelLabels: string[] } {
  const panels = design.completeConditions.flatMap((conditions) => {
    const quantity =
      design.quantityColumns.length > 0 ? `${getRowLabel(conditions[0][0], design.quantityColumns)}: ` : "";
    const factorPanels = design.factors.map((factor) => ({
      label: `${quantity}by ${getColumnHeading(factor.column)}${factor.isBinned ? " (binned)" : ""}`,
      levels: groupByLevel(conditions, factor),
    }));
    const overall: [string, ReportRow[][]][] = [["all", conditions]];
    return [{ label: `${quantity}overall`, levels: overall }, ...factorPanels];
  });
  return {
    panelLabels: panels.map(({ label }) => label),
    groups: panels.flatMap(({ levels }, panel) => levels.map(([level, conditions]) => ({ panel, level, conditions }))),
  };
}

function createCaption(design: Design, rows: ReportRow[], terms: TermIndex): string {
  const { statistic } = design;
  const subject = statistic === "median" ? "The average of the medians" : "The average";
  const count = formatReplicationCount(rows.map(({ summary }) => summary.used));
  const isPaired = rows.every((row) => terms.get(row));
  const unreliableCount = statistic === "mean" ? rows.filter(({ summary }) => isUnreliable(summary)).length : 0;
  const sentences = [
    `${subject} over ${describeConditions(design)}, and over those at each level of a factor. From ${count}.`,
    isPaired
      ? "The 95% Monte Carlo confidence intervals allow for the random numbers that the conditions share."
      : "The 95% Monte Carlo confidence intervals are conservative.",
    design.factors.some(({ isBinned }) => isBinned) && "A bin is labelled with its median.",
    unreliableCount > 0 &&
      `${unreliableCount} of the ${rows.length} averaged values are ${UNRELIABLE}: ${UNRELIABLE_REASON}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function createAveragesChart(design: Design): Chart {
  const { statistic, methodColumns, quantityColumns } = design;
  const rows = design.completeConditions.flat(2);
  const terms = createTermIndex(rows, statistic);
  const { groups, panelLabels } = groupConditions(design);
  const averages = groups.flatMap(({ panel, level, conditions }) =>
    [...Map.groupBy(conditions.flat(), (row) => getMethodKey(design, row)).values()].map((methodRows) => {
      const [row] = methodRows;
      const [lower, upper] = computeAverageInterval(methodRows, statistic, terms);
      const value = mean(methodRows.map(({ summary }) => summary[statistic]));
      const summary = {
        ...row.summary,
        [statistic]: value,
        [`${statistic}_lower`]: lower,
        [`${statistic}_upper`]: upper,
      };
      const point = createPoint({ ...row, summary }, statistic);
      return { panel, level, series: getRowLabel(row, methodColumns), points: [point], count: methodRows.length };
    }),
  );

  const data: FigureData = {
    figure: { kind: "lines", paths: 0, where: design.where },
    overrides: new LabelOverrides(),
    // The caption counts the unreliable rows, since none of them is a point of this figure.
    rows: rows.map((row) => ({ ...row, summary: { ...row.summary, note: "" } })),
    x: "",
    colour: methodColumns,
    panels: [...quantityColumns, ...design.conditionColumns],
    loops: [],
  };
  const points = averages.flatMap((average) => average.points);
  const referenceLevels = points.flatMap(({ row }) => row.referenceLines.map(({ value }) => value));
  const y = createYAxis(
    data,
    [...points.map(({ value }) => value), ...referenceLevels],
    points.flatMap(({ lower, upper }) => [lower, upper]),
  );
  const styles = createCurveStyles(averages).map((style) => ({ ...style, width: 0 }));
  const series = styles.map(({ label }) => label);
  const { stroke, shape } = createSeriesEncodings(styles);
  const levelsByPanel = panelLabels.map((_, panel) =>
    listUnique(groups.filter((group) => group.panel === panel).map(({ level }) => level)),
  );
  // Vega-Lite cannot offset within bands that differ between panels, so each offset is a fraction of the panel's width.
  const getOffset = (panel: number, label: string): number =>
    (METHOD_SPREAD * ((series.indexOf(label) + 0.5) / series.length - 0.5)) / Math.max(2, levelsByPanel[panel].length);
  const getPosition = (value: number): number | null => (Number.isNaN(value) ? null : y.getPosition(value));
  const values = averages.map(({ panel, level, series: label, points: [{ value, lower, upper }], count }) => ({
    role: "average",
    panel,
    series: label,
    x: level,
    offset: Number(getOffset(panel, label).toFixed(4)),
    y: getPosition(value),
    lower: getPosition(lower),
    upper: getPosition(upper),
    tip: `${label}, ${panelLabels[panel]}: ${level}\n${formatTooltipEstimate(value, lower, upper)}\naverage of ${count} conditions`,
  }));

  const longestLevels = levelsByPanel.toSorted((a, b) => b.join("").length - a.join("").length)[0];
  const x = { ...createNominalAxis("", longestLevels).encoding, sort: null };
  const position = { x, y: y.encoding, stroke };
  const xOffset = { expr: `datum.offset * ${panelLabels.length > 1 ? "child_width" : "width"}` };
  // Only the first panel has room to label the reference lines.
  const references = createReferenceAnnotation(data, averages, y);
  const referenceValues = references.values.map((line) =>
    "panel" in line && line.panel === 0 ? line : { ...line, label: "" },
  );
  const options = {
    ...createChartOptions(data, createCaption(design, rows, terms), panelLabels),
    series,
    title: `${getMeasureTitle(data)}: averages`,
    freeX: true,
    legend: "bottom" as const,
    defaultSize: { height: 130 },
  };
  return createChart(
    options,
    [...values, ...referenceValues],
    [
      {
        ...filterByRole("average"),
        mark: { type: "rule", xOffset },
        encoding: { ...position, y: { ...y.encoding, field: "lower" }, y2: { field: "upper" } },
      },
      {
        ...filterByRole("average"),
        mark: { type: "point", opacity: 1, strokeWidth: 1.1, size: 18, xOffset },
        encoding: { ...position, shape },
      },
      ...references.layers,
    ],
  );
}
