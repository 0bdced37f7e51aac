import { z } from "zod";
import { getTruthEntropy } from "../data/profile.js";
import { getSupport } from "../data/support.js";
import type { Truth } from "../data/types.js";
import { Variates } from "../numerics/random.js";
import { Evidence } from "../posterior/evidence/evidence.js";
import { getThreadWorkspace } from "../posterior/filter/workspace.js";
import { groupData, type HeightPrior, UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { priorSettings } from "../posterior/library.js";
import { BoundedMap, lazy } from "../util/memo.js";
import { defineMethod, type Replication } from "./method.js";
import { getEntropyLines } from "./posterior/measures.js";
import { createEvidenceCache } from "./posterior/sources.js";
import { validateBinaryData } from "./posterior/validation.js";

/** psi_integral sorts this many cells of equal probability by entropy, and divides them into strata. */
const CELL_COUNT = 1024;
const STRATUM_COUNT = 16;

const settings = z.strictObject({
  alpha: z.number().min(1e-8).max(1e8).describe("jumps per observation"),
  splits: z
    .enum(["poisson", "fixed", "urn"])
    .default("poisson")
    .describe("Poisson(αn) jumps, exactly ⌊αn⌋, or the rechargeable urn"),
  sample_size: z.enum(["fixed", "poisson"]).default("fixed").describe("n observations, or Poisson(n) as in CL (51)"),
  heights: priorSettings.shape.heights,
});
type Splits = z.output<typeof settings>["splits"];

/** log Z / n, with α jumps per observation. */
function computePsi(evidence: Evidence, splits: Splits, alpha: number, n: number): number {
  if (evidence.groups.n === 0) return 0;
  switch (splits) {
    case "urn":
      return evidence.filter.computeLogUrnEvidence(alpha) / n;
    case "fixed":
      // The factor keeps a product such as 0.29 × 100 from rounding below an integer.
      return evidence.getLogSingleCountEvidence(Math.floor(alpha * n * (1 + 1e-15))) / n;
    case "poisson":
      return evidence.getLogRateEvidence(alpha * n) / n;
  }
}

/** A data set with the constant success probability f₀(x), and the density of X at that x. */
interface StratumSample {
  evidence: Evidence;
  density: number;
}

/** Samples one x in each stratum, and a data set of `size` points for it. */
function sampleStrata(
  { truth, random: createStream }: Replication,
  size: number,
  heights: HeightPrior,
): StratumSample[] {
  const random = createStream("strata", size);
  const getTruthAtQuantile = (t: number): number => truth.mean([truth.covariates.quantile(t)]);
  const distancesFromHalf = Array.from({ length: CELL_COUNT }, (_, cell) =>
    Math.abs(getTruthAtQuantile((cell + 0.5) / CELL_COUNT) - 0.5),
  );
  const sortedCells = [...distancesFromHalf.keys()].sort((a, b) => distancesFromHalf[a] - distancesFromHalf[b]);
  return Array.from({ length: STRATUM_COUNT }, (_, stratum) => {
    const cell = sortedCells[Math.floor(((stratum + random()) * CELL_COUNT) / STRATUM_COUNT)];
    const t = (cell + random()) / CELL_COUNT;
    const probability = getTruthAtQuantile(t);
    const x = new Float64Array(size).map(() => random());
    const y = x.map(() => +(random() < probability));
    return {
      evidence: new Evidence(groupData({ x, y }), heights, getThreadWorkspace()),
      density: truth.covariates.density(t),
    };
  });
}

/** The right side of CL (52). Poisson splits have α / density jumps per observation; the urn does not depend on the density. */
function integratePsi(strata: StratumSample[], splits: Splits, alpha: number, n: number): number {
  return strata.reduce((total, { evidence, density }) => {
    const localAlpha = splits === "urn" ? alpha : alpha / density;
    return total + computePsi(evidence, splits, localAlpha, n) / STRATUM_COUNT;
  }, 0);
}

interface RateFit {
  truth: Truth;
  getPsi(): number;
  computePsiIntegral(): number;
}

export const rateFunctionMethod = defineMethod({
  name: "rate-function",
  description: "the exponential rate of the evidence when the jumps grow in proportion to n",
  settings,
  start(replication) {
    const getEvidence = createEvidenceCache(replication);
    const strataCache = new BoundedMap<string, StratumSample[]>(1);
    const getStrata = (size: number, heights: HeightPrior): StratumSample[] =>
      strataCache.getOrInsertComputed(`${size} ${heights.a} ${heights.b}`, () =>
        sampleStrata(replication, size, heights),
      );
    return ({ alpha, splits, sample_size: sampleSize, heights = UNIFORM_HEIGHTS }, n): RateFit => {
      const size = sampleSize === "poisson" ? new Variates(replication.random("size", n)).poisson(n) : n;
      return {
        truth: replication.truth,
        getPsi: lazy(() => computePsi(getEvidence(size, heights), splits, alpha, n)),
        computePsiIntegral: () => integratePsi(getStrata(size, heights), splits, alpha, n),
      };
    };
  },
  measures: {
    psi: {
      description: "log Z / n, which estimates the rate",
      label: "Rate ψ(α)",
      dataOnly: true,
      signed: true,
      reference: getEntropyLines,
      value: (fit) => fit.getPsi(),
    },
    psi_gap: {
      description: "psi + H(f0), negative by CL (54)",
      label: "ψ(α) + H(f₀)",
      signed: true,
      reference: () => [{ label: "0", value: 0 }],
      value: (fit) => fit.getPsi() + getTruthEntropy(fit.truth),
    },
    psi_integral: {
      description: `the right side of CL (52), from ${STRATUM_COUNT} samples with constant f0`,
      label: "∫ ψ(f₀(x), α) dx",
      signed: true,
      onRequest: true,
      reference: getEntropyLines,
      value: (fit) => fit.computePsiIntegral(),
    },
  },
  inspect({ splits, sample_size: sampleSize }, n, truth, requested) {
    const errors = validateBinaryData(n, truth);
    if (sampleSize === "poisson" && truth.hasCustomData)
      errors.push("sample_size: poisson may need more than n observations, but a function of your own draws only n");
    const needsIntegral = requested.some(({ measure }) => measure === "psi_integral");
    if (needsIntegral && splits === "fixed")
      errors.push("psi_integral needs splits: poisson or urn, because splits: fixed makes the regions dependent");
    if (needsIntegral && getSupport(truth.covariates).hasAtoms)
      errors.push("psi_integral needs a density of the covariates, but they have atoms");
    return { errors, bytes: (needsIntegral ? 900 : 300) * n };
  },
});
