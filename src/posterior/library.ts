import { z } from "zod";
import type { Random } from "../numerics/random.js";
import { PairSorter } from "../numerics/sort.js";
import { tabulateFunction } from "../numerics/tabulate.js";
import { InputError } from "../util/errors.js";
import { parseOptions } from "../util/options.js";
import { DistanceTable, L1 } from "./distance/distance-table.js";
import { LimitingDistance } from "./distance/limiting-distance.js";
import type { Draw } from "./draws/steps.js";
import { Evidence } from "./evidence/evidence.js";
import { getThreadWorkspace } from "./filter/workspace.js";
import { type BinaryData, groupData, UNIFORM_HEIGHTS } from "./groups.js";
import { createDyadicModel, createUniformModel, type StepModel } from "./model.js";
import type { ExactPosterior } from "./posterior.js";
import { nuSchema, regularNuSchema } from "./priors/nu.js";
import { type Ball, createContinuousBall } from "./small-mass/ball.js";
import { type LogMass, MAX_TILTED_POINTS } from "./small-mass/log-mass.js";

const MEAN_TOLERANCE = 1e-12;
/** The error of the piecewise linear table of f0. */
const TABLE_TOLERANCE = 1e-6;

const shapeSchema = z.number().min(0.1).max(20);

export const priorSettings = z.strictObject({
  nu: nuSchema.describe("the prior on the number of jumps"),
  heights: z
    .strictObject({ a: shapeSchema, b: shapeSchema })
    .optional()
    .describe("Beta(a, b) step heights; uniform if omitted"),
});
export const uniformMixtureSettings = priorSettings.extend({
  nu: regularNuSchema.describe("the prior on the number of jumps"),
});
export const dyadicSettings = priorSettings.extend({
  level: z
    .enum(["direct", "from-jumps"])
    .default("direct")
    .describe("ν is the distribution of the level k, or of M with k = ⌊log₂(M + 1)⌋"),
});
export type UniformMixtureOptions = z.input<typeof uniformMixtureSettings>;
export type DyadicOptions = z.input<typeof dyadicSettings>;

/** An exact posterior on step functions from [0, 1] to [0, 1]. Each quantity is computed on first use. */
export interface Posterior {
  /** log Z^ν, the log probability of the labels given x. */
  readonly logEvidence: number;
  /** The posterior mean at points of [0, 1]. */
  mean(points: ArrayLike<number>): number[];
  /** P(M = m | data) */
  jumpProbability(m: number): number;
  /** P(M ≥ m | data) */
  jumpSurvival(m: number): number;
  /** One independent draw. With more than max(4096, 16n) jumps, it has `built: false` and only its count. */
  draw(random: Random): Draw;
  /** The log of the posterior mass of ∫ |g − f0| dx > epsilon, however small, with a standard error of at most 0.25. */
  logMass(f0: (x: number) => number, epsilon: number, random: Random): LogMass;
}

export function fitUniformMixture(data: BinaryData, options: UniformMixtureOptions): Posterior {
  const { nu, heights = UNIFORM_HEIGHTS } = parseOptions(uniformMixtureSettings, options);
  const evidence = new Evidence(groupData(data), heights, getThreadWorkspace());
  return createPublicPosterior(createUniformModel(evidence, nu), evidence);
}

export function fitDyadic(data: BinaryData, options: DyadicOptions): Posterior {
  const { nu, heights = UNIFORM_HEIGHTS, level } = parseOptions(dyadicSettings, options);
  const evidence = new Evidence(groupData(data), heights, getThreadWorkspace());
  return createPublicPosterior(createDyadicModel(evidence, nu, level === "from-jumps"), evidence);
}

/** The documented interface, which validates its arguments. */
function createPublicPosterior(model: StepModel, evidence: Evidence): Posterior {
  const { posterior } = model;
  return {
    get logEvidence(): number {
      return posterior.getLogEvidence();
    },
    mean: (points) => computeMeanAtUnsortedPoints(posterior, points),
    jumpProbability: (m) => posterior.getCountProbability(validateCount(m)),
    jumpSurvival: (m) => posterior.getTailMass(validateCount(m)),
    draw(random) {
      const draws: Draw[] = [];
      posterior.sampleDraws(1, validateRandom(random, "draw"), (draw) => draws.push(draw));
      return draws[0];
    },
    logMass(f0, epsilon, random) {
      if (!(typeof epsilon === "number" && epsilon > 0))
        throw new InputError(`epsilon is ${epsilon}, not a number above 0`);
      const { n } = evidence.groups;
      if (n > MAX_TILTED_POINTS)
        throw new InputError(`logMass supports at most ${MAX_TILTED_POINTS} points, but the data have ${n}`);
      const ball = createLebesgueBall(validateTrueFunction(f0), epsilon, evidence, model.sizeBias);
      return model.estimateLogMass(ball, validateRandom(random, "logMass"));
    },
  };
}

function computeMeanAtUnsortedPoints(posterior: ExactPosterior, points: ArrayLike<number>): number[] {
  if (typeof points?.length !== "number") throw new InputError("mean needs an array of points, such as [0.5]");
  const sorter = new PairSorter(points.length);
  for (let i = 0; i < points.length; i++) {
    if (!(typeof points[i] === "number" && points[i] >= 0 && points[i] <= 1))
      throw new InputError(`points[${i}] is ${points[i]}, not a number in [0, 1]`);
    sorter.keys[i] = points[i];
    sorter.values[i] = i;
  }
  sorter.sort(points.length);
  const means = new Array<number>(points.length);
  for (const [rank, mean] of posterior.computeMean(sorter.keys, MEAN_TOLERANCE).entries())
    means[sorter.values[rank]] = mean;
  return means;
}

/** The L¹ ball around f0 when X is uniform. */
function createLebesgueBall(
  f0: (x: number) => number,
  epsilon: number,
  { groups, heights }: Evidence,
  sizeBias: number,
): Ball {
  const table = tabulateFunction(f0, TABLE_TOLERANCE);
  const limitingDistance = new LimitingDistance(table, () => 1, heights, L1);
  const distanceTable = new DistanceTable(table, (x) => x);
  return createContinuousBall(epsilon, { quantile: (t) => t }, distanceTable, limitingDistance, groups.n, sizeBias);
}

function validateCount(m: number): number {
  if (!Number.isInteger(m) || m < 0) throw new InputError(`m is ${m}, not a non-negative integer number of jumps`);
  return m;
}

function validateRandom(random: Random, methodName: string): Random {
  if (typeof random !== "function")
    throw new InputError(`${methodName} needs a function that returns uniform numbers in [0, 1)`);
  return random;
}

/** Wraps f0 so that each of its values is validated. A rounding error of up to 1e-12 outside [0, 1] is clamped. */
function validateTrueFunction(f0: (x: number) => number): (x: number) => number {
  if (typeof f0 !== "function") throw new InputError("logMass needs f0 as a function of one number, such as (x) => x");
  return (x) => {
    const value = f0(x);
    if (typeof value === "number" && Math.abs(value - 0.5) <= 0.5 + 1e-12) return Math.max(0, Math.min(1, value));
    throw new InputError(`f0(${x}) is ${value}, not a number in [0, 1]`);
  };
}
