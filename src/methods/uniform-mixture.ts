import { UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { uniformMixtureSettings } from "../posterior/library.js";
import { createUniformModel } from "../posterior/model.js";
import { defineMethod } from "./method.js";
import { exactMeasures } from "./posterior/exact-measures.js";
import { PosteriorFit } from "./posterior/fit.js";
import { drawsSetting, posteriorMeasureSettings } from "./posterior/measures.js";
import { createFitPlot, plotJumpDistribution } from "./posterior/plots.js";
import { createEvidenceCache, createExactSource } from "./posterior/sources.js";
import { estimateEvidenceBytes, inspectExactMethod } from "./posterior/validation.js";

export const uniformMixtureMethod = defineMethod({
  name: "uniform-mixture",
  description: "the exact posterior under Coram and Lalley's prior: M jumps from nu, placed uniformly",
  settings: uniformMixtureSettings.extend({ draws: drawsSetting }),
  measureSettings: posteriorMeasureSettings,
  start(replication) {
    const getEvidence = createEvidenceCache(replication);
    return ({ nu, heights = UNIFORM_HEIGHTS, draws }, n) => {
      const model = createUniformModel(getEvidence(n, heights), nu);
      return new PosteriorFit(createExactSource(model, heights, draws), replication, n, { nu, ...heights });
    };
  },
  measures: exactMeasures,
  inspect: ({ draws }, n, truth, requested) => inspectExactMethod(draws, n, truth, requested, estimateEvidenceBytes(n)),
  picture: createFitPlot,
  views: { jumps: plotJumpDistribution },
});
