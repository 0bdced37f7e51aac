import type { Sample } from "../../data/types.js";
import { pow } from "../../numerics/special.js";
import { createBackgroundLayers, listStepVertices } from "../fit-plots.js";
import type { Layer } from "../method.js";
import type { ScoredPosterior } from "./draw-measures.js";
import type { PosteriorFit } from "./fit.js";

const BAND_PERCENT = 95;
const PLOTTED_DRAWS = 3;
/** A draw with more jumps is plotted on the band's grid. */
const MAX_PLOTTED_JUMPS = 300;
/** The histogram of M extends to this multiple of n². */
const HISTOGRAM_RANGE_FACTOR = 1000;
/** The accuracy of a tail mass. A smaller mass is plotted as 0. */
const MIN_PLOTTED_MASS = 1e-8;

interface Line {
  x: number[];
  y: number[];
}

type PlottedPosterior = Pick<ScoredPosterior, "truth" | "getBandLimits"> & { readonly sample: Sample };

interface PosteriorCurves {
  /** The band's grid. */
  x: number[];
  /** The posterior mean at each of `x`. */
  means: number[];
  /** The draws of `listPlottedDraws`. */
  draws: Line[];
  drawCount: number;
}

/** The band, a few draws, the data, the truth and the posterior mean. */
export function createPosteriorLayers(fit: PlottedPosterior, { x, means, draws, drawCount }: PosteriorCurves): Layer[] {
  return [
    ...createBandLayers(fit, x, drawCount),
    ...draws.map((line): Layer => ({ kind: "draw", label: "draws", ...line })),
    ...createBackgroundLayers(fit.truth, fit.sample),
    { kind: "line", label: "posterior mean", x, y: means },
  ];
}

/** The range of D draws has credibility (D − 1) / (D + 1). If that is below 95%, the band has that level and label. */
function createBandLayers(fit: PlottedPosterior, x: number[], drawCount: number): Layer[] {
  const percent = Math.min(BAND_PERCENT, Math.floor((100 * (drawCount - 1)) / (drawCount + 1)));
  if (percent === 0) return [];
  return [{ kind: "band", label: `${percent}% band`, x, ...fit.getBandLimits(percent / 100) }];
}

/** The indices of the plotted draws. They are evenly spaced, because a sampler's order need not be random. */
export function listPlottedDraws(drawCount: number): number[] {
  const indices = Array.from({ length: PLOTTED_DRAWS }, (_, i) => Math.floor(((i + 0.5) * drawCount) / PLOTTED_DRAWS));
  return [...new Set(indices)];
}

export function createFitPlot(fit: PosteriorFit): Layer[] {
  const { points } = fit.bandGrid;
  const x = [...points];
  const drawCount = fit.getJumpCounts().length;
  const draws = listDrawLines(fit, x, listPlottedDraws(drawCount));
  return createPosteriorLayers(fit, { x, drawCount, draws, means: [...fit.source.computeMean(points)] });
}

function listDrawLines(fit: PosteriorFit, x: number[], plottedIndices: number[]): Line[] {
  const lines: Line[] = [];
  let index = 0;
  fit.forEachDraw((draw, variates) => {
    if (!plottedIndices.includes(index++)) return;
    const hasFewJumps = draw.built && draw.count <= MAX_PLOTTED_JUMPS;
    lines.push(
      hasFewJumps ? listStepVertices(draw.jumps, draw.heights) : { x, y: [...fit.evaluateOnBandGrid(draw, variates)] },
    );
  });
  return lines;
}

/** The posterior mass of M + 1 between consecutive powers of 2. The last bin holds the whole remaining tail. */
export function plotJumpDistribution({ source, n }: PosteriorFit): Layer[] {
  const doublings = Math.ceil(Math.log2(HISTOGRAM_RANGE_FACTOR * n * n));
  const edges = Array.from({ length: doublings + 1 }, (_, k) => pow(2, k));
  const tailMasses = [1];
  for (const edge of edges.slice(1))
    tailMasses.push(tailMasses[tailMasses.length - 1] > MIN_PLOTTED_MASS ? source.getTailMass(edge - 1) : 0);
  const masses = tailMasses.map((tailMass, k) => tailMass - (tailMasses[k + 1] ?? 0));
  const y = masses.map((mass) => (mass > MIN_PLOTTED_MASS ? mass : 0));
  return [{ kind: "line", label: "distribution of M", x: edges, y }];
}
