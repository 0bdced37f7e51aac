import type { Sample } from "../../data/types.js";
import { Evidence } from "../../posterior/evidence/evidence.js";
import { getThreadWorkspace } from "../../posterior/filter/workspace.js";
import { type GroupedData, groupData, type HeightPrior } from "../../posterior/groups.js";
import type { StepModel } from "../../posterior/model.js";
import { toCanonicalJson } from "../../util/canonical.js";
import { BoundedMap } from "../../util/memo.js";
import type { Replication } from "../method.js";
import type { PosteriorSource } from "./fit.js";

/** The posterior mean for `l1_error` omits the components with a smaller mass. */
const MEAN_TOLERANCE = 1e-8;

export type ExactSource = PosteriorSource & StepModel;

export function createExactSource(model: StepModel, heights: HeightPrior, drawCount: number): ExactSource {
  const { posterior } = model;
  return {
    ...model,
    heights,
    visitDraws: (random, visit) => posterior.sampleDraws(drawCount, random, visit),
    computeMean: (points) => posterior.computeMean(points, MEAN_TOLERANCE),
    getTailMass: (threshold) => posterior.getTailMass(threshold),
  };
}

function groupSample(sample: Sample): GroupedData {
  const d = sample.columns.length;
  if (d > 1) throw new Error(`the data must have one covariate, but have ${d}`);
  return groupData(sample);
}

/** Returns a getter of the Evidence that all priors in a replication share. It caches only the most recent n. */
export function createEvidenceCache(replication: Replication): (n: number, heights: HeightPrior) => Evidence {
  const cache = new BoundedMap<number, { groups: GroupedData; evidenceByHeights: Map<string, Evidence> }>(1);
  return (n, heights) => {
    const { groups, evidenceByHeights } = cache.getOrInsertComputed(n, () => ({
      groups: groupSample(replication.sample(n)),
      evidenceByHeights: new Map(),
    }));
    return evidenceByHeights.getOrInsertComputed(
      toCanonicalJson(heights),
      () => new Evidence(groups, heights, getThreadWorkspace()),
    );
  };
}
