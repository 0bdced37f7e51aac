import betainc from "@stdlib/math-base-special-betainc";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { z } from "zod";
import { findUpperBound } from "../numerics/search.js";
import { logBeta, normalCdf, normalQuantile } from "../numerics/special.js";
import { findCellIndex, interpolateTable, tabulateFunction } from "../numerics/tabulate.js";
import { SettingError } from "./model.js";
import type { CovariateDistribution } from "./types.js";

export type { CovariateDistribution as CovariateLaw };

type Marginal = Omit<CovariateDistribution, "correlation">;

export const uniformCovariates: CovariateDistribution = {
  cdf: (x) => x,
  quantile: (t) => t,
  density: () => 1,
  correlation: 0,
};

const betaShapeSchema = z.number().min(0.5).max(20);
export const covariatesSchema = z
  .discriminatedUnion("family", [
    z.strictObject({ family: z.literal("uniform") }).describe("uniform on [0, 1]"),
    z.strictObject({ family: z.literal("beta"), a: betaShapeSchema, b: betaShapeSchema }).describe("Beta(a, b)"),
    z.strictObject({ family: z.literal("normal") }).describe("standard normal"),
    z
      .strictObject({ family: z.literal("student-t"), df: z.number().min(1).max(1e6) })
      .describe("Student's t, whose moments of order below df are finite"),
    z
      .strictObject({
        family: z.literal("discrete"),
        values: z.array(z.number().min(-1e100).max(1e100)).min(1),
        weights: z.array(z.number().min(0).max(1e100)).optional(),
      })
      .describe("one of the values, with probability proportional to its weight; the weights are equal by default"),
  ])
  .optional()
  .describe("the marginal distribution of each covariate; uniform on [0, 1] by default");

/** The distribution function is tabulated to 1e-7. Sampling and integration use the same table, so they agree exactly. */
function createBetaMarginal(a: number, b: number): Marginal {
  const cdfTable = tabulateFunction((x) => betainc(x, a, b), 1e-7, 0);
  const quantileTable = { x: cdfTable.y, y: cdfTable.x };
  return {
    cdf: (x) => interpolateTable(cdfTable, x),
    quantile: (t) => interpolateTable(quantileTable, t),
    density: (t) => {
      const cell = findCellIndex(quantileTable, t);
      return (cdfTable.y[cell + 1] - cdfTable.y[cell]) / (cdfTable.x[cell + 1] - cdfTable.x[cell]);
    },
    support: [0, 1],
  };
}

const NORMAL_MARGINAL: Marginal = {
  cdf: normalCdf,
  quantile: normalQuantile,
  density: (t) => Math.exp(-(normalQuantile(t) * normalQuantile(t)) / 2) / Math.sqrt(2 * Math.PI),
  atScore: (score) => score,
};

const CELLS_PER_UNIT_SCORE = 128;
const MAX_TABULATED_SCORE = 8.5;

/**
 * Returns the map from a normal score to Student's t. The library's quantile takes microseconds, so its asinh is
 * tabulated against the score. Cubic Lagrange interpolation then has an error of 1e-9.
 */
function createStudentScoreConverter(df: number): (score: number) => number {
  const convertExactly = (score: number): number => -Math.sign(score) * tQuantile(normalCdf(-Math.abs(score)), df);
  const table = Float64Array.from({ length: MAX_TABULATED_SCORE * CELLS_PER_UNIT_SCORE + 3 }, (_, i) =>
    Math.asinh(convertExactly((i - 1) / CELLS_PER_UNIT_SCORE)),
  );
  return (score) => {
    if (!(Math.abs(score) < MAX_TABULATED_SCORE)) return convertExactly(score);
    const position = Math.abs(score) * CELLS_PER_UNIT_SCORE;
    const cell = Math.floor(position);
    const s = position - cell;
    const outerTerms = (s * (s - 1) * ((s + 1) * table[cell + 3] - (s - 2) * table[cell])) / 6;
    const innerTerms = ((s + 1) * (s - 2) * ((s - 1) * table[cell + 1] - s * table[cell + 2])) / 2;
    return Math.sign(score) * Math.sinh(outerTerms + innerTerms);
  };
}

function createStudentMarginal(df: number): Marginal {
  const atScore = createStudentScoreConverter(df);
  const quantile = (t: number): number => atScore(normalQuantile(t));
  const logDensityAtZero = -Math.log(df) / 2 - logBeta(df / 2, 0.5);
  return {
    cdf(x) {
      const square = x * x;
      const twoTails =
        square > df
          ? betainc(df / (df + square), df / 2, 0.5)
          : betainc(square / (df + square), 0.5, df / 2, true, true);
      return x < 0 ? twoTails / 2 : 1 - twoTails / 2;
    },
    quantile,
    density: (t) => Math.exp(logDensityAtZero - ((df + 1) / 2) * Math.log1p((quantile(t) * quantile(t)) / df)),
    atScore,
  };
}

function createDiscreteMarginal(values: number[], weights = values.map(() => 1)): Marginal {
  if (weights.length !== values.length) {
    const counts = `${values.length} values and ${weights.length} weights`;
    throw new SettingError("covariates", `must have one weight for each value, but has ${counts}`);
  }
  const order = [...values.keys()].filter((i) => weights[i] > 0).sort((a, b) => values[a] - values[b]);
  if (order.length === 0) throw new SettingError("covariates", "must have a positive weight, but all weights are 0");
  const atoms = Float64Array.from(order, (i) => values[i]);
  let totalWeight = 0;
  const cumulativeWeights = Float64Array.from(order, (i) => (totalWeight += weights[i]));
  const cdfValues = cumulativeWeights.map((weight) => weight / totalWeight);
  // An upper bound in the negated and reversed array is a lower bound in the original.
  const negatedCdfValues = cdfValues.map((probability) => -probability).reverse();
  return {
    cdf: (x) => cdfValues[findUpperBound(atoms, x) - 1] ?? 0,
    quantile: (t) => atoms[atoms.length - findUpperBound(negatedCdfValues, -t)],
    density: () => Infinity,
  };
}

export function createCovariateDistribution(
  marginal: z.output<typeof covariatesSchema>,
  correlation = 0,
): CovariateDistribution {
  switch (marginal?.family) {
    case "beta":
      return { ...createBetaMarginal(marginal.a, marginal.b), correlation };
    case "normal":
      return { ...NORMAL_MARGINAL, correlation };
    case "student-t":
      return { ...createStudentMarginal(marginal.df), correlation };
    case "discrete":
      return { ...createDiscreteMarginal(marginal.values, marginal.weights), correlation };
    default:
      return { ...uniformCovariates, correlation };
  }
}
