import { stream, Variates } from "../numerics/random.js";
import { findUpperBound } from "../numerics/search.js";
import { Band, evaluateDraw } from "../posterior/draws/band.js";
import {
  computeCredibleLimit,
  computeLowerMedian,
  computeMinDrawCount,
  getLimitProbabilities,
} from "../posterior/draws/credible-limits.js";
import { Evidence } from "../posterior/evidence/evidence.js";
import { getThreadWorkspace } from "../posterior/filter/workspace.js";
import { UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { createUniformMixture } from "../posterior/mixtures/uniform-mixture.js";
import type { ExactPosterior } from "../posterior/posterior.js";
import { getJumpPrior, type Nu } from "../posterior/priors/nu.js";
import { InputError } from "../util/errors.js";
import { formatValue, type TypedColumn } from "./columns.js";
import type { Dataset } from "./dataset.js";
import {
  avoidNameCollision,
  createPredictionTable,
  createScatterLayer,
  type FitOutputs,
  type FittedModel,
  type Prediction,
} from "./fitted-model.js";
import { JumpHistogram, type JumpInterval, MIN_JUMP_PROBABILITY } from "./jump-intervals.js";
import { type BinomialResponse, readBinomialResponse } from "./successes.js";
import { createUnitScale, type UnitScale } from "./unit-scale.js";

const CURVE_POINT_COUNT = 401;
const CURVE_COLUMNS = ["mean", "lower", "upper"];
const MEAN_TOLERANCE = 1e-11;
const CREDIBILITY = 0.95;
const MIN_DRAW_COUNT = computeMinDrawCount(getLimitProbabilities(CREDIBILITY)[0]);

export interface PosteriorFitOptions {
  nu: Nu;
  ranks: boolean;
  draws: number;
  seed: number;
  success?: string;
}

/** A posterior with the data that it is conditioned on. */
interface PosteriorFit {
  data: Dataset;
  response: BinomialResponse;
  scale: UnitScale;
  posterior: ExactPosterior;
}

interface DrawSummary {
  /** The points of [0, 1] at which `band` is evaluated. */
  grid: Float64Array;
  band: Band;
  /** The median and the credible interval of the number of jumps. */
  jumpCount: { median: number; lower: number; upper: number };
  /** In the covariate's own units. */
  jumpIntervals: JumpInterval[];
}

/** Computes the posterior mean at `points`, which may be unsorted and repeated. */
function computeMeans(posterior: ExactPosterior, points: Float64Array): Float64Array {
  if (points.length === 0) return new Float64Array();
  const distinctPoints = points.toSorted().filter((point, index, sorted) => index === 0 || point > sorted[index - 1]);
  const means = posterior.computeMean(distinctPoints, MEAN_TOLERANCE);
  return points.map((point) => means[findUpperBound(distinctPoints, point) - 1]);
}

/**
 * Returns an evenly spaced grid in [0, 1]. If x has few distinct values, such as doses, the band is narrow only at
 * those, so the grid includes them. For dates, each point is rounded to the resolution of the column.
 */
function createCurveGrid({ groups, toUnit, fromUnit }: UnitScale, { dateConvention }: TypedColumn): Float64Array {
  const first = groups.x[0];
  const last = groups.x[groups.x.length - 1];
  const stepCount = CURVE_POINT_COUNT - 1;
  let evenPoints = Array.from({ length: stepCount }, (_, step) => first + ((last - first) * step) / stepCount);
  if (dateConvention) {
    const { resolutionMs } = dateConvention;
    evenPoints = evenPoints.map((point) => toUnit(Math.round(fromUnit(point) / resolutionMs) * resolutionMs));
  }
  const observedPoints = groups.x.length <= CURVE_POINT_COUNT ? groups.x : [];
  return Float64Array.from(new Set([...evenPoints, last, ...observedPoints])).sort();
}

function summariseDraws({ data, scale, posterior }: PosteriorFit, { draws, seed }: PosteriorFitOptions): DrawSummary {
  const grid = createCurveGrid(scale, data.x[0]);
  const jumpCounts: number[] = [];
  const rankOffset = stream(seed, "rank")();
  const band = new Band(rankOffset);
  const histogram = new JumpHistogram(scale.groups.x);
  const variates = new Variates(stream(seed, "unbuilt"));
  posterior.sampleDraws(draws, stream(seed, "draws"), (draw) => {
    jumpCounts.push(draw.count);
    band.addCurve(evaluateDraw(draw, grid, UNIFORM_HEIGHTS, variates));
    histogram.addDraw(draw);
  });
  const median = computeLowerMedian(jumpCounts);
  const [lower, upper] = getLimitProbabilities(CREDIBILITY).map((probability) =>
    computeCredibleLimit(jumpCounts, probability, rankOffset),
  );
  const jumpIntervals = histogram
    .findIntervals()
    .map(({ from, to, probability }) => ({ from: scale.fromUnit(from), to: scale.fromUnit(to), probability }));
  return { grid, band, jumpCount: { median, lower, upper }, jumpIntervals };
}

function describeJumpIntervals(intervals: JumpInterval[], x: TypedColumn): string[] {
  if (intervals.length === 0)
    return [`no interval of ${x.name} contains a jump with probability ${MIN_JUMP_PROBABILITY}`];
  const formatLimit = (value: number): string | number =>
    x.type === "date" ? formatValue(x, value) : Number(value.toPrecision(10));
  return intervals.map(
    ({ from, to, probability }) =>
      `a jump between ${x.name} = ${formatLimit(from)} and ${formatLimit(to)}, with probability ${probability.toFixed(2)}`,
  );
}

function predictProbabilities({ data, scale, posterior }: PosteriorFit, values: Float64Array): Prediction {
  const [x] = data.x;
  const { min, max, toUnit } = scale;
  const outsideCount = values.filter((value) => value < min || value > max).length;
  const range = `${formatValue(x, min)} to ${formatValue(x, max)}`;
  const note = `${outsideCount} new row(s) have ${x.name} outside the fitted range, ${range}, and get the prediction at its nearer end`;
  return { predictions: computeMeans(posterior, values.map(toUnit)), notes: outsideCount > 0 ? [note] : [] };
}

function createPosteriorOutputs(fit: PosteriorFit, { grid, band, jumpIntervals }: DrawSummary): FitOutputs {
  const { data, response, scale, posterior } = fit;
  const [x] = data.x;
  // The grid and the rows share one call, because its cost hardly depends on the number of points.
  const points = new Float64Array(grid.length + x.values.length);
  points.set(grid);
  points.set(x.values.map(scale.toUnit), grid.length);
  const means = computeMeans(posterior, points);
  const curveMeans = [...means.subarray(0, grid.length)];
  const rowMeans = means.subarray(grid.length);

  const curveX = Array.from(grid, scale.fromUnit);
  const limits = band.computeLimits(CREDIBILITY);
  const inputColumns = [x, data.y, ...(data.trials ? [data.trials] : [])];
  const hasTrials = (_value: number, rowIndex: number): boolean => response.trials[rowIndex] > 0;
  const proportions = response.successes.map((count, rowIndex) => count / response.trials[rowIndex]);
  const event = data.trials ? `a success of ${data.y.name}` : `${data.y.name} = ${response.successLabel}`;
  return {
    tables: {
      "curve.csv": {
        header: [avoidNameCollision(x.name, CURVE_COLUMNS), ...CURVE_COLUMNS],
        rows: curveX.map((value, i) => [formatValue(x, value), curveMeans[i], limits.lower[i], limits.upper[i]]),
      },
      "jumps.csv": {
        header: ["from", "to", "probability"],
        rows: jumpIntervals.map(({ from, to, probability }) => [formatValue(x, from), formatValue(x, to), probability]),
      },
      "predictions.csv": createPredictionTable(inputColumns, rowMeans, data.rowNumbers),
    },
    caption: `Posterior of P(${event}), from ${data.rowNumbers.length} rows.`,
    plot: {
      layers: [
        { kind: "band", label: "95% band", x: curveX, ...limits },
        createScatterLayer(x.values.filter(hasTrials), proportions.filter(hasTrials)),
        { kind: "line", label: "posterior mean", x: curveX, y: curveMeans },
      ],
      axes: { x, y: data.y },
    },
  };
}

/** Fits the exact posterior of a binary or binomial response on one covariate. */
export function fitPosterior(data: Dataset, options: PosteriorFitOptions): FittedModel {
  const { nu, ranks, draws, success } = options;
  if (draws < MIN_DRAW_COUNT)
    throw new InputError(`--draws must be at least ${MIN_DRAW_COUNT} for a 95% band, but is ${draws}`);
  const [x] = data.x;
  const response = readBinomialResponse(data, success);
  const scale = createUnitScale(data, response, ranks);
  const { groups } = scale;
  const evidence = new Evidence(groups, UNIFORM_HEIGHTS, getThreadWorkspace());
  const posterior = createUniformMixture(evidence, getJumpPrior(nu));
  const fit = { data, response, scale, posterior };
  const drawSummary = summariseDraws(fit, options);
  const { jumpCount, jumpIntervals } = drawSummary;

  const formattedIntervals = jumpIntervals.map(({ from, to, probability }) => ({
    from: formatValue(x, from),
    to: formatValue(x, to),
    probability,
  }));
  const summary = {
    n: groups.n,
    rows: data.rowNumbers.length,
    success: response.successLabel,
    successes: groups.successesBefore[groups.count],
    nu,
    scale: ranks ? "ranks" : "range",
    logEvidence: posterior.getLogEvidence(),
    logBayesFactor: posterior.getLogEvidence() - evidence.getLogCountEvidence(0),
    noJumpProbability: posterior.getCountProbability(0),
    jumps: { ...jumpCount, places: formattedIntervals },
  };
  const successText = data.trials
    ? `${summary.successes} successes in ${summary.n} trials`
    : `${summary.successes} successes (the success is ${response.successLabel}; see --success)`;
  return {
    summary,
    summaryLines: [
      `${data.y.name} against ${x.name}: ${summary.rows} rows, ${successText}, x mapped by its ${summary.scale}`,
      `log evidence ${summary.logEvidence.toFixed(4)}; log Bayes factor against a constant ${summary.logBayesFactor.toFixed(4)}`,
      `P(no jump | data) = ${summary.noJumpProbability.toPrecision(3)}; jumps: median ${jumpCount.median}, 95% interval ${jumpCount.lower} to ${jumpCount.upper}, from ${draws} draws`,
      ...describeJumpIntervals(jumpIntervals, x),
    ],
    covariates: [x],
    predict: ([{ values }]) => predictProbabilities(fit, values),
    createOutputs: () => createPosteriorOutputs(fit, drawSummary),
  };
}
