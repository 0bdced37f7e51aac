import { max, mean, median } from "simple-statistics";
import { createLinearAxis } from "./common/axes.js";
import { type Chart, createChart, filterByRole } from "./common/chart.js";
import { createChartOptions, type FigureData } from "./common/figure-data.js";
import { defineReplicationPlot, type FigureKind } from "./common/figure-kind.js";
import {
  createLevelAnnotation,
  createSampleLayout,
  createSampleSet,
  createValueAxis,
  describeOmittedValues,
  describeSampleSizes,
  findDisplayedRange,
  formatSampleTooltip,
  getQuartiles,
  isInRange,
  type Range,
  roundCoordinates,
  type Sample,
  type ValueAxis,
} from "./common/samples.js";
import { createSeriesEncodings } from "./common/series-styles.js";

const MIN_BINS = 8;
const MAX_BINS = 60;
/** Up to this many integers each get their own bin. */
const MAX_UNIT_BINS = 30;
/** The y axis extends this far above the highest bin, which leaves room for the label of the truth. */
const HEADROOM = 1.18;

function hasIntegerValues({ sorted }: Sample): boolean {
  return sorted.every(Number.isInteger);
}

/**
 * The number of bins by the Freedman–Diaconis rule, on the scale of `transform`. For several samples it is between their
 * median number and that of the narrowest, which would otherwise fall into very few bins.
 */
function chooseBinCount(samples: Sample[], [low, high]: Range, transform: (value: number) => number): number {
  const counts = samples.map(({ sorted }) => {
    const [lowerQuartile, , upperQuartile] = getQuartiles(sorted).map(transform);
    const width = (2 * (upperQuartile - lowerQuartile)) / Math.cbrt(sorted.length);
    return Math.ceil((transform(high) - transform(low)) / width) || MIN_BINS;
  });
  return Math.min(
    MAX_BINS,
    Math.max(MIN_BINS, Math.round(Math.sqrt(median(counts) * max(counts.filter(Number.isFinite).concat(1))))),
  );
}

/** Every bin holds equally many integers. If no nearby width divides their number, the last bin extends past `high`. */
function listIntegerEdges([low, high]: Range, binCount: number, isRequested: boolean): number[] {
  const integerCount = Math.floor(high) - Math.ceil(low) + 1;
  const maxWidth = !isRequested && integerCount <= MAX_UNIT_BINS ? 1 : Math.ceil(integerCount / binCount);
  const widths = Array.from(
    { length: isRequested ? 1 : Math.min(Math.ceil(maxWidth / 2), MAX_BINS) },
    (_, i) => maxWidth - i,
  );
  const width = widths.find((candidate) => integerCount % candidate === 0) ?? maxWidth;
  return Array.from({ length: Math.ceil(integerCount / width) + 1 }, (_, i) => Math.ceil(low) - 0.5 + i * width);
}

function listBinEdges(samples: Sample[], range: Range, isLog: boolean, requestedCount?: number): number[] {
  const [transform, invert] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const binCount = requestedCount ?? chooseBinCount(samples, range, transform);
  if (!isLog && samples.every(hasIntegerValues)) return listIntegerEdges(range, binCount, requestedCount !== undefined);
  const [low, high] = range.map(transform);
  const innerEdges = Array.from({ length: binCount - 1 }, (_, i) => invert(low + ((i + 1) * (high - low)) / binCount));
  return [range[0], ...innerEdges, range[1]];
}

/** The fraction of all the values that is in each bin. A bin includes its lower edge, and the last one both edges. */
function computeBinFractions(sorted: number[], edges: number[], range: Range): number[] {
  const counts = new Array<number>(edges.length - 1).fill(0);
  let bin = 0;
  for (const value of sorted.filter((item) => isInRange(item, range))) {
    while (bin < counts.length - 1 && value >= edges[bin + 1]) bin++;
    counts[bin]++;
  }
  return counts.map((count) => count / sorted.length);
}

/** Panels that share an axis share their bins too. Each outline starts and ends at 0. */
function createOutlines(data: FigureData, samples: Sample[], axis: ValueAxis): { x: number[]; y: number[] }[] {
  const edgesByGroup = new Map<number, number[]>();
  const getGroup = ({ panel }: Sample): number => (axis.isFree ? panel : 0);
  return samples.map((sample) => {
    const range = axis.ranges[sample.panel];
    const edges = edgesByGroup.getOrInsertComputed(getGroup(sample), (group) => {
      const groupSamples = samples.filter((other) => getGroup(other) === group);
      return listBinEdges(groupSamples, range, axis.log, data.figure.bins);
    });
    const fractions = computeBinFractions(sample.sorted, edges, range);
    return { x: roundCoordinates([edges[0], ...edges]), y: roundCoordinates([0, ...fractions, 0]) };
  });
}

/** The bin of an integer extends half a unit to each side of it. */
function listCoveredValues(sample: Sample, isLog: boolean): number[] {
  const range = findDisplayedRange(sample, isLog);
  return !isLog && hasIntegerValues(sample) ? [range[0] - 0.5, range[1] + 0.5] : range;
}

function createHistogramChart(data: FigureData): Chart {
  const { figure, overrides } = data;
  const sampleSet = createSampleSet(data);
  const { samples, panelLabels } = sampleSet;
  const x = createValueAxis(data, sampleSet, "x", listCoveredValues);
  const outlines = createOutlines(data, samples, x);
  const y = createLinearAxis({
    field: "y",
    title: overrides.getLabel("Fraction"),
    values: [],
    limits: figure.y_limits ?? [0, HEADROOM * max([0, ...outlines.flatMap((outline) => outline.y)]) || 1],
  }).encoding;
  if (figure.free_y && !figure.y_limits) y.scale = { zero: true, nice: true };

  const bins = samples.map((sample, curve) => {
    const { panel, series } = sample;
    return { role: "bins", panel, series, curve, ...outlines[curve], tip: formatSampleTooltip(data, sample) };
  });
  const means = samples
    .map(({ panel, series, sorted }) => ({ role: "mean", panel, series, x: mean(sorted) }))
    .filter((item) => isInRange(item.x, x.ranges[item.panel]));
  const levels = createLevelAnnotation(data, samples, x);
  const styles = sampleSet.styles.map((style) => ({ ...style, marker: undefined, dash: [] }));
  const { stroke, fill } = createSeriesEncodings(styles);
  const caption = `Histograms of ${describeSampleSizes(samples)}. The solid line is the mean.${describeOmittedValues(samples, x)}`;
  const options = {
    ...createChartOptions(data, caption, panelLabels),
    series: styles.map(({ label }) => label),
    freeX: x.isFree,
    defaultSize: panelLabels.length > 1 ? { width: 190, height: 110 } : undefined,
  };
  return createChart(
    options,
    [...bins, ...means, ...levels.values, ...x.annotation.values],
    [
      {
        ...filterByRole("bins", ["x", "y"]),
        mark: { type: "line", interpolate: "step-after", order: false, strokeWidth: 1, fillOpacity: 0.25, clip: true },
        encoding: { x: x.encoding, y, stroke, fill, detail: { field: "curve" } },
      },
      { ...filterByRole("mean"), mark: { type: "rule", strokeWidth: 1.3 }, encoding: { x: x.encoding, stroke } },
      ...levels.layers,
      ...x.annotation.layers,
    ],
  );
}

export const createHistogramFigures: FigureKind = defineReplicationPlot({
  createLayout: createSampleLayout,
  createChart: createHistogramChart,
});
