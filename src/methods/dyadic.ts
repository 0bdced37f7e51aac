import { UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { dyadicSettings } from "../posterior/library.js";
import { createDyadicModel } from "../posterior/model.js";
import { defineMethod } from "./method.js";
import { exactMeasures } from "./posterior/exact-measures.js";
import { PosteriorFit } from "./posterior/fit.js";
import { drawsSetting, posteriorMeasureSettings } from "./posterior/measures.js";
import { createFitPlot, plotJumpDistribution } from "./posterior/plots.js";
import { createEvidenceCache, createExactSource } from "./posterior/sources.js";
import { inspectExactMethod } from "./posterior/validation.js";

const BYTES_PER_POINT = 150;

export const dyadicMethod = defineMethod({
  name: "dyadic",
  description: "the exact posterior under the Diaconis–Freedman prior: a level k, and 2^k equal cells",
  settings: dyadicSettings.extend({ draws: drawsSetting }),
  measureSettings: posteriorMeasureSettings,
  start(replication) {
    const getEvidence = createEvidenceCache(replication);
    return ({ nu, heights = UNIFORM_HEIGHTS, level, draws }, n) => {
      const model = createDyadicModel(getEvidence(n, heights), nu, level === "from-jumps");
      return new PosteriorFit(createExactSource(model, heights, draws), replication, n, { nu, level, ...heights });
    };
  },
  measures: exactMeasures,
  inspect: ({ draws }, n, truth, requested) => inspectExactMethod(draws, n, truth, requested, BYTES_PER_POINT * n),
  picture: createFitPlot,
  views: { jumps: plotJumpDistribution },
});
