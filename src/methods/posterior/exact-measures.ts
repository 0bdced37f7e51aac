import { getTruthEntropy } from "../../data/profile.js";
import { getSupport } from "../../data/support.js";
import type { Truth } from "../../data/types.js";
import { computeMinDivergence } from "../../posterior/small-mass/min-divergence.js";
import type { Measure, ReferenceLine } from "../method.js";
import type { PosteriorFit } from "./fit.js";
import { getEndThreshold, getEntropyLines, type PosteriorMeasureSettings, posteriorMeasures } from "./measures.js";
import type { ExactSource } from "./sources.js";

type ExactMeasure = Measure<PosteriorFit<ExactSource>, PosteriorMeasureSettings>;

/** The revisions of the exact algorithms for the draws and for the posterior mean. */
const SAMPLER_REVISION = 3;
const MEAN_REVISION = 2;
/** By shared measure, the revision of its algorithm, if that is not SAMPLER_REVISION. */
const ALGORITHM_REVISIONS: Record<string, number> = {
  l1_error: MEAN_REVISION,
  // These start at 1, because the revision of the stored fit plots sums every measure's increments.
  point_error: MEAN_REVISION - 1,
  point_mass: SAMPLER_REVISION - 2,
  point_coverage: SAMPLER_REVISION - 2,
  end_zone_mass: 1,
  middle_zone_mass: 1,
  beginning_zone_mass: 1,
};
const DIVERGENCE_GRID_SIZE = 4096;

const sharedMeasures = Object.entries(posteriorMeasures).map(([name, measure]): [string, ExactMeasure] => {
  const algorithmRevision = ALGORITHM_REVISIONS[name] ?? SAMPLER_REVISION;
  // Raising either the measure's own revision or the algorithm's raises the sum.
  return [name, { ...measure, revision: (measure.revision ?? 1) + algorithmRevision - 1 }];
});

function computeTrueLogLikelihood({ sample: { x, y }, truth }: PosteriorFit): number {
  const point = new Float64Array(1);
  return x.reduce((total, position, i) => {
    const probability = truth.mean(point.fill(position));
    return total + Math.log(y[i] === 1 ? probability : 1 - probability);
  }, 0);
}

/** The lower bound on the exponential rate of the mass outside the ball, and the rate of the end zone's mass. */
function getDecayLines(truth: Truth, { epsilon }: PosteriorMeasureSettings): ReferenceLine[] {
  const truths = new Float64Array(DIVERGENCE_GRID_SIZE).map((_, i) =>
    truth.mean([truth.covariates.quantile((i + 0.5) / DIVERGENCE_GRID_SIZE)]),
  );
  const lines = [{ label: "−least KL", value: -computeMinDivergence(truths, epsilon) }];
  if (!getSupport(truth.covariates).hasAtoms)
    lines.push({ label: "H(f₀) − log 2", value: getTruthEntropy(truth) - Math.LN2 });
  // The end zone's line is shown only if its mass decays more slowly than the bound.
  return lines.filter(({ value }) => value > -Infinity && value >= lines[0].value);
}

export const exactMeasures: Record<string, ExactMeasure> = {
  ...Object.fromEntries(sharedMeasures),
  log_l1_mass: {
    description: "log of the posterior mass of ‖g − f0‖₁ > epsilon, however small; it chooses its own number of draws",
    label: "Log posterior mass of ‖g − f₀‖₁ > ε",
    by: ["epsilon"],
    onRequest: true,
    signed: true,
    revision: SAMPLER_REVISION,
    value: (fit, { epsilon }) => fit.getLogMass(epsilon, fit.source.estimateLogMass),
  },
  l1_mass_rate: {
    description: "log_l1_mass / n, plotted with its lower bound",
    label: "Log posterior mass of ‖g − f₀‖₁ > ε, over n",
    by: ["epsilon"],
    onRequest: true,
    signed: true,
    reference: getDecayLines,
    revision: SAMPLER_REVISION,
    value: (fit, { epsilon }) => fit.getLogMass(epsilon, fit.source.estimateLogMass) / fit.n,
  },
  log_evidence: {
    description: "log Z, the log probability of the labels",
    label: "log Z",
    dataOnly: true,
    signed: true,
    value: ({ source }) => source.posterior.getLogEvidence(),
  },
  relative_log_evidence: {
    description: "log Z minus the log likelihood of f0, which removes most of the sampling noise",
    label: "log Z − log likelihood of f₀",
    onRequest: true,
    signed: true,
    value: (fit) => fit.source.posterior.getLogEvidence() - computeTrueLogLikelihood(fit),
  },
  evidence_rate: {
    description: "log Z / n",
    label: "log Z / n",
    dataOnly: true,
    onRequest: true,
    signed: true,
    reference: getEntropyLines,
    value: ({ source, n }) => source.posterior.getLogEvidence() / n,
  },
  end_zone_log_odds: {
    description: "posterior log odds of M ≥ end_from",
    label: "Log odds of the end zone",
    dataOnly: true,
    by: ["end_from"],
    onRequest: true,
    signed: true,
    value: ({ source }, settings) => {
      const logOdds = source.posterior.getTailLogOdds(getEndThreshold(settings));
      if (Math.abs(logOdds) === Infinity)
        throw new Error(
          `the log odds are infinite, because nu has no mass on one side of end_from = ${settings.end_from}`,
        );
      return logOdds;
    },
  },
};
