import { normalQuantile } from "../../numerics/special.js";
import { MAX_BAND_POINTS, selectRanks } from "../../statistics/simultaneous-band.js";
import { createLinearAxis } from "./common/axes.js";
import { type Chart, createChart, filterByRole, hasAxisLimits } from "./common/chart.js";
import { createChartOptions, type FigureData } from "./common/figure-data.js";
import { defineReplicationPlot, type FigureKind } from "./common/figure-kind.js";
import {
  checkOrderStatistics,
  createBandLayers,
  describeBandCheck,
  describeBands,
  findReferenceDistribution,
  markPanelsOutsideBand,
  type OrderStatisticCheck,
} from "./common/reference-distribution.js";
import {
  createLevelAnnotation,
  createSampleLayout,
  createSampleSet,
  createValueAxis,
  describeSampleSizes,
  formatSampleTooltip,
  roundCoordinates,
  type Sample,
} from "./common/samples.js";
import { createSeriesEncodings } from "./common/series-styles.js";

/** Returns the data of one sample: its points, and its band and expected quantiles if it has a reference distribution. */
function createSampleValues(
  data: FigureData,
  sample: Sample,
  check: OrderStatisticCheck | undefined,
  curve: number,
): { x: number[]; y: number[] }[] {
  const { panel, series, sorted } = sample;
  const ranks = selectRanks(sorted.length);
  const probabilities = ranks.map((rank) => rank / (sorted.length + 1));
  const x = roundCoordinates(data.figure.against === "uniform" ? probabilities : probabilities.map(normalQuantile));
  const tip = formatSampleTooltip(data, sample, describeBandCheck(check));
  const createDatum = (role: string, xs: number[], ys: number[]) =>
    ({ role, panel, series, curve, x: xs, y: roundCoordinates(ys), tip }) as const;
  const points = createDatum(
    "quantiles",
    x,
    ranks.map((rank) => sorted[rank - 1]),
  );
  if (!check) return [points];
  return [
    createDatum("band", [...x, ...x.toReversed()], [...check.lower, ...check.upper.toReversed()]),
    createDatum("expected", x, probabilities.map(check.distribution.getQuantile)),
    points,
  ];
}

/** Draws each sample's order statistics against the quantiles of the standard normal or uniform distribution. */
function createQqChart(data: FigureData): Chart {
  const { figure, overrides } = data;
  const sampleSet = createSampleSet(data);
  const { samples, panelLabels } = sampleSet;
  const checks = samples.map((sample) => {
    const distribution = findReferenceDistribution(sample, figure.against);
    return distribution && checkOrderStatistics(sample, distribution);
  });
  const y = createValueAxis(data, sampleSet, "y", (sample) => {
    const { lower = [], upper = [] } = checks[samples.indexOf(sample)] ?? {};
    return [sample.sorted[0], sample.sorted[sample.sorted.length - 1], ...lower, ...upper];
  });
  // A band can reach below 0, which has no position on a log axis.
  const getPosition = (value: number): number => (y.log && value <= 0 ? y.ranges[0][0] / 10 : value);
  const values = samples
    .flatMap((sample, curve) => createSampleValues(data, sample, checks[curve], curve))
    .map((datum) => ({ ...datum, y: datum.y.map(getPosition) }));
  const x = createLinearAxis({
    field: "x",
    title: overrides.getLabel(figure.against === "uniform" ? "Uniform quantile" : "Normal quantile"),
    values: values.flatMap((datum) => datum.x),
    limits: figure.x_limits,
  }).encoding;

  const styles = sampleSet.styles.map((style) => ({ ...style, width: 0 }));
  const { stroke, shape } = createSeriesEncodings(styles);
  const levels = createLevelAnnotation(data, samples, y);
  const thinningNote = samples.some(({ sorted }) => sorted.length > MAX_BAND_POINTS)
    ? ` At most ${MAX_BAND_POINTS} are drawn, with the extremes.`
    : "";
  const caption = `The ordered values of ${describeSampleSizes(samples)}.${thinningNote} ${describeBands(checks, figure.against)}`;
  const options = {
    ...createChartOptions(data, caption, markPanelsOutsideBand(sampleSet, checks)),
    series: styles.map(({ label }) => label),
    free_y: y.isFree,
    corner: "top-left" as const,
    defaultSize: { width: panelLabels.length > 1 ? 170 : 280, square: true },
  };
  return createChart(
    options,
    [...values, ...levels.values, ...y.annotation.values],
    [
      ...createBandLayers(x, y.encoding),
      {
        ...filterByRole("quantiles", ["x", "y"]),
        mark: { type: "point", size: 5, opacity: 1, strokeWidth: 0.8, clip: hasAxisLimits(figure) || y.log },
        encoding: { x, y: y.encoding, stroke, ...(styles.length > 1 && { shape }) },
      },
      ...levels.layers,
      ...y.annotation.layers,
    ],
  );
}

export const createQqFigures: FigureKind = defineReplicationPlot({
  createLayout: createSampleLayout,
  createChart: createQqChart,
});
