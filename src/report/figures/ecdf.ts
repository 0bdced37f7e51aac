import { getCountBand, MAX_BAND_POINTS, selectRanks } from "../../statistics/simultaneous-band.js";
import { createLinearAxis } from "./common/axes.js";
import { type Chart, createChart, filterByRole } from "./common/chart.js";
import { createChartOptions, type FigureData } from "./common/figure-data.js";
import { defineReplicationPlot, type FigureKind } from "./common/figure-kind.js";
import {
  type BandCheck,
  checkOrderStatistics,
  countLatticePoints,
  createBandLayers,
  describeBandCheck,
  describeBands,
  findReferenceDistribution,
  type Lattice,
  markPanelsOutsideBand,
  type ReferenceDistribution,
} from "./common/reference-distribution.js";
import {
  createLevelAnnotation,
  createSampleLayout,
  createSampleSet,
  createValueAxis,
  describeOmittedValues,
  describeSampleSizes,
  findDisplayedRange,
  formatSampleTooltip,
  type Range,
  roundCoordinates,
  type Sample,
} from "./common/samples.js";
import { createSeriesEncodings } from "./common/series-styles.js";

/** The vertices of a line. `expected` is the reference distribution function at a vertex. */
type Path = { x: number; y: number; expected: number }[];

/** An empirical distribution function, and the lines that it is compared with. */
interface Ecdf {
  observed: Path;
  comparison?: BandCheck & { expected: Path; lower: Path; upper: Path };
}

/** Rises by one step at each of `values`. If `ranks` omits some, the line joins the middles of the steps. */
function createOrderStatisticPath(values: number[], ranks: number[], distribution?: ReferenceDistribution): Path {
  const sampleSize = ranks[ranks.length - 1];
  const offsets = ranks.length === sampleSize ? [1, 0] : [0.5];
  return values.flatMap((x, k) =>
    offsets.map((offset) => ({
      x,
      y: (ranks[k] - offset) / sampleSize,
      expected: distribution?.getProbability(x) ?? 0,
    })),
  );
}

function createContinuousEcdf(sample: Sample, distribution?: ReferenceDistribution): Ecdf {
  const ranks = selectRanks(sample.sorted.length);
  const createPath = (values: number[]): Path => createOrderStatisticPath(values, ranks, distribution);
  const observed = createPath(ranks.map((rank) => sample.sorted[rank - 1]));
  if (!distribution) return { observed };
  const { isInside, lower, upper } = checkOrderStatistics(sample, distribution);
  const expected = selectRanks(2 * MAX_BAND_POINTS).map((rank) => {
    const probability = rank / (2 * MAX_BAND_POINTS + 1);
    return { x: distribution.getQuantile(probability), y: probability, expected: probability };
  });
  // The upper limit of an order statistic bounds the distribution function from below.
  return {
    observed,
    comparison: { distribution, isInside, expected, lower: createPath(upper), upper: createPath(lower) },
  };
}

/** Evaluates the distribution function at the points of `lattice`, or at evenly spaced ones if there are too many. */
function createDiscreteEcdf({ sorted }: Sample, distribution: ReferenceDistribution, lattice: Lattice): Ecdf {
  const { first, step, count } = lattice;
  const innerCount = Math.min(count - 1, MAX_BAND_POINTS);
  const innerPositions = Array.from({ length: innerCount }, (_, k) => Math.floor(((k + 1) * count) / (innerCount + 1)));
  const positions = [...innerPositions, count];
  const band = getCountBand(
    sorted.length,
    innerPositions.map((position) => position / count),
  );
  const valuePositions = sorted.map((value) => countLatticePoints(lattice, value));
  const counts = positions.map((position) => valuePositions.findLastIndex((other) => other <= position) + 1);
  const isInside = band.lower.every((limit, k) => counts[k] >= limit && counts[k] <= band.upper[k]);
  // Each value holds until the next point.
  const createPath = (pathCounts: number[]): Path =>
    positions.flatMap((position, k) =>
      [position, positions[k + 1] ?? position].map((end) => ({
        x: first + (end - 1) * step,
        y: (pathCounts[k] ?? sorted.length) / sorted.length,
        expected: position / count,
      })),
    );
  const expected = createPath(positions.map((position) => (sorted.length * position) / count));
  return {
    observed: createPath(counts),
    comparison: { distribution, isInside, expected, lower: createPath(band.lower), upper: createPath(band.upper) },
  };
}

function createEcdf(sample: Sample, { figure }: FigureData): Ecdf {
  const distribution = findReferenceDistribution(sample, figure.against);
  return distribution?.lattice
    ? createDiscreteEcdf(sample, distribution, distribution.lattice)
    : createContinuousEcdf(sample, distribution);
}

/** Keeps the vertices in `range`, and moves their two neighbours to its ends, so that a panel's scale is not extended. */
function restrictPath(path: Path, [low, high]: Range): Path {
  const start = Math.max(0, path.findIndex(({ x }) => x >= low) - 1);
  const end = path.findLastIndex(({ x }) => x <= high) + 2;
  return path.slice(start, end).map((vertex) => ({ ...vertex, x: Math.min(high, Math.max(low, vertex.x)) }));
}

function createEcdfChart(data: FigureData): Chart {
  const { figure, overrides } = data;
  const sampleSet = createSampleSet(data);
  const { samples } = sampleSet;
  const ecdfs = samples.map((sample) => createEcdf(sample, data));
  const x = createValueAxis(data, sampleSet, "x", (sample, isLog) => {
    const { expected = [] } = ecdfs[samples.indexOf(sample)].comparison ?? {};
    return [...findDisplayedRange(sample, isLog), ...expected.map((vertex) => vertex.x)];
  });

  const values = samples.flatMap((sample, curve) => {
    const { panel, series } = sample;
    const { observed, comparison } = ecdfs[curve];
    const tip = formatSampleTooltip(data, sample, describeBandCheck(comparison));
    const restrict = (path: Path): Path => restrictPath(path, x.ranges[panel]);
    const createDatum = (role: string, path: Path) => ({
      role,
      panel,
      series,
      curve,
      x: roundCoordinates(path.map((vertex) => vertex.x)),
      y: roundCoordinates(path.map(({ y, expected }) => (figure.difference ? y - expected : y))),
      tip,
    });
    if (!comparison) return figure.difference ? [] : [createDatum("ecdf", restrict(observed))];
    return [
      createDatum("band", [...restrict(comparison.lower), ...restrict(comparison.upper).toReversed()]),
      createDatum("expected", restrict(comparison.expected)),
      createDatum("ecdf", restrict(observed)),
    ];
  });
  const y = createLinearAxis({
    field: "y",
    title: overrides.getLabel(figure.difference ? "ECDF − reference" : "ECDF"),
    values: figure.difference ? values.flatMap((datum) => datum.y) : [0, 1],
    limits: figure.y_limits,
  }).encoding;
  if (figure.free_y && !figure.y_limits) y.scale = { ...y.scale, domain: undefined };

  const styles = sampleSet.styles.map((style) => ({ ...style, marker: undefined }));
  const { stroke, strokeDash } = createSeriesEncodings(styles);
  const levels = createLevelAnnotation(data, samples, x);
  const checks = ecdfs.map(({ comparison }) => comparison);
  const bands = describeBands(checks, figure.against);
  const caption = `The empirical distribution function of ${describeSampleSizes(samples)}. ${bands}${describeOmittedValues(samples, x)}`;
  const options = {
    ...createChartOptions(data, caption, markPanelsOutsideBand(sampleSet, checks)),
    series: styles.map(({ label }) => label),
    freeX: x.isFree,
    corner: "top-left" as const,
  };
  return createChart(
    options,
    [...values, ...levels.values, ...x.annotation.values],
    [
      ...createBandLayers(x.encoding, y),
      {
        ...filterByRole("ecdf", ["x", "y"]),
        mark: { type: "line", strokeWidth: 1.2, order: false, clip: true },
        encoding: { x: x.encoding, y, stroke, strokeDash, detail: { field: "curve" } },
      },
      ...levels.layers,
      ...x.annotation.layers,
    ],
  );
}

export const createEcdfFigures: FigureKind = defineReplicationPlot({
  createLayout: createSampleLayout,
  createChart: createEcdfChart,
});
