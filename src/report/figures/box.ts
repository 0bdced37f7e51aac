import { mean } from "simple-statistics";
import { getXColumn } from "../../spec/figure-options.js";
import { selectEvenlySpaced } from "../../util/evenly-spaced.js";
import { createCategoryAxis } from "./common/categories.js";
import { type Chart, createChart, filterByRole, getFontSize } from "./common/chart.js";
import { createChartOptions, type FigureData } from "./common/figure-data.js";
import { createCategoryLayout, defineReplicationPlot, type FigureKind } from "./common/figure-kind.js";
import {
  createLevelAnnotation,
  createSampleSet,
  createValueAxis,
  describeOmittedValues,
  describeSampleSizes,
  findFencedRange,
  formatSampleTooltip,
  getQuartiles,
  isInRange,
  type Range,
  roundCoordinates,
  type Sample,
} from "./common/samples.js";
import { createSeriesEncodings } from "./common/series-styles.js";
import type { ChartLayer, Encoding } from "./common/vega-types.js";

/** Tukey's whiskers end at the last value within this many interquartile ranges of the box. */
const WHISKER_RANGES = 1.5;
/** The maximum number of outliers that are drawn beside one box. */
const MAX_OUTLIERS = 20;
/** In font sizes: the thickness of a box, and the distance between two. */
const BOX_EMS = 1.1;
const SLOT_EMS = 1.7;

interface Box {
  whiskers: Range;
  /** The values beyond the whiskers that the axis shows, in increasing order. */
  outliers: number[];
}

function createBox({ sorted }: Sample, range: Range): Box {
  const whiskers = findFencedRange(sorted, WHISKER_RANGES);
  return { whiskers, outliers: sorted.filter((value) => !isInRange(value, whiskers) && isInRange(value, range)) };
}

/** Keeps the two extremes, and evenly spaced ranks between them. */
function thinOutliers(outliers: number[]): number[] {
  if (outliers.length <= MAX_OUTLIERS) return outliers;
  return [outliers[0], ...selectEvenlySpaced(outliers.slice(1, -1), MAX_OUTLIERS - 2), outliers[outliers.length - 1]];
}

/** The boxes are horizontal, unless the figure has `x`. */
function createBoxChart(data: FigureData): Chart {
  const { figure } = data;
  const isVertical = figure.x !== undefined;
  const [valueField, categoryField] = isVertical ? (["y", "x"] as const) : (["x", "y"] as const);
  const sampleSet = createSampleSet(data);
  const { samples, panelLabels } = sampleSet;
  const axis = createValueAxis(data, sampleSet, valueField);
  const styles = sampleSet.styles.map((style) => ({ ...style, marker: undefined, width: 8, dash: [] }));
  const categories = createCategoryAxis(data, categoryField, styles);

  const boxes = samples.map((sample) => createBox(sample, axis.ranges[sample.panel]));
  const values = samples.flatMap((sample, i) => {
    const { panel, series, sorted, row } = sample;
    const common = { panel, series, category: categories.getLabel(row) };
    // A log axis has no position for 0.
    const getPosition = (value: number): number => (axis.log && value <= 0 ? axis.ranges[panel][0] / 10 : value);
    const [q25, median, q75] = getQuartiles(sorted).map(getPosition);
    const [lower, upper] = boxes[i].whiskers.map(getPosition);
    const average = mean(sorted);
    return [
      { role: "box", ...common, lower, q25, median, q75, upper, tip: formatSampleTooltip(data, sample) },
      { role: "outliers", ...common, outlier: roundCoordinates(thinOutliers(boxes[i].outliers)) },
      ...(isInRange(average, axis.ranges[panel]) ? [{ role: "mean", ...common, mean: average }] : []),
    ];
  });

  const { stroke, fill } = createSeriesEncodings(styles);
  const encodeRange = (start: string, end?: string): Encoding => ({
    ...categories.encoding,
    [valueField]: { ...axis.encoding, field: start },
    ...(end && { [`${valueField}2`]: { field: end } }),
  });
  const clip = !!figure[`${valueField}_limits`] || axis.log;
  const bar = { type: "bar", size: BOX_EMS * getFontSize(figure), clip } as const;
  const createWhiskerLayer = (start: string, end: string): ChartLayer => ({
    ...filterByRole("box"),
    mark: { type: "rule", clip },
    encoding: { ...encodeRange(start, end), stroke },
  });
  const levels = createLevelAnnotation(data, samples, axis);
  const layers: ChartLayer[] = [
    createWhiskerLayer("lower", "q25"),
    createWhiskerLayer("q75", "upper"),
    {
      ...filterByRole("box"),
      mark: { ...bar, fillOpacity: 0.25 },
      encoding: { ...encodeRange("q25", "q75"), stroke, fill },
    },
    {
      ...filterByRole("box"),
      mark: { ...bar, strokeWidth: 2 },
      encoding: { ...encodeRange("median", "median"), stroke },
    },
    {
      ...filterByRole("outliers", ["outlier"]),
      mark: { type: "circle", size: 6, opacity: 0.7 },
      encoding: { ...encodeRange("outlier"), fill },
    },
    {
      ...filterByRole("mean"),
      mark: { type: "point", shape: "diamond", size: 22, fill: "white", opacity: 1, strokeWidth: 1 },
      encoding: { ...encodeRange("mean"), stroke },
    },
  ];

  const thinningNote = boxes.some(({ outliers }) => outliers.length > MAX_OUTLIERS)
    ? ` At most ${MAX_OUTLIERS} outliers are drawn for each box.`
    : "";
  const caption = `Quartiles of ${describeSampleSizes(samples)}, with whiskers of up to ${WHISKER_RANGES} times the box. The diamond is the mean.${thinningNote}${describeOmittedValues(samples, axis)}`;
  const length = Math.ceil(SLOT_EMS * getFontSize(figure) * (categories.slotCount + 1));
  const options = {
    ...createChartOptions(data, caption, panelLabels),
    ...categories.legendOptions,
    ...(isVertical
      ? {
          free_y: axis.isFree,
          defaultSize: { width: Math.max(panelLabels.length > 1 ? 190 : 320, length), minWidth: length },
        }
      : { freeX: axis.isFree, defaultSize: { width: panelLabels.length > 1 ? 190 : 320, height: length + 8 } }),
  };
  return createChart(
    options,
    [...values, ...levels.values, ...axis.annotation.values],
    [...layers, ...levels.layers, ...axis.annotation.layers],
  );
}

export const createBoxFigures: FigureKind = defineReplicationPlot({
  createLayout: (figure, rows, columns) => createCategoryLayout(figure, rows, columns, getXColumn(figure) ?? figure.y),
  createChart: createBoxChart,
});
