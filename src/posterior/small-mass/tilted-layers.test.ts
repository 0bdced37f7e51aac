import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { stream, Variates } from "../../numerics/random.js";
import { logPoisson, logSum } from "../../numerics/special.js";
import { enumerateCountEvidence } from "../../testing/enumeration.js";
import { expectMean, expectNear } from "../../testing/statistics.js";
import { lazy } from "../../util/memo.js";
import { countJumps } from "../draws/steps.js";
import { getThreadWorkspace } from "../filter/workspace.js";
import { groupData } from "../groups.js";
import { createPoissonCuts } from "./cut-priors.js";
import { HeightBins } from "./height-bins.js";
import { createSites } from "./sites.js";
import { TiltedFilter } from "./tilted-filter.js";
import { TiltedLayers } from "./tilted-layers.js";

const sample = { x: [0, 0.2, 0.2, 0.2, 0.45, 0.5, 0.9], y: [1, 0, 0, 1, 1, 1, 0] };
const groups = groupData(sample);
const heights = { a: 0.5, b: 2 };
const data = { groups, heights, workspace: getThreadWorkspace(), bins: new HeightBins(groups.n, heights) };
const sites = createSites(groups, { getQuantilePoint: (t) => ({ x: t, truth: t * t }) }, 30);

test("the Poisson mixture of the tilted layers equals the tilted filter", () => {
  const [θ, rate] = [9, 2];
  const logTerms = range(30).map((m) => new TiltedLayers(data, sites, m).computeLogEvidence(θ) + logPoisson(m, rate));
  expectNear(logSum(logTerms), new TiltedFilter(data, sites, createPoissonCuts(rate)).computeLogEvidence(θ), 1e-10);
});

describe.each([0, 2, 7])("draws from the tilted layers for m = %d", (m) => {
  const getDraws = lazy(() => new TiltedLayers(data, sites, m).sampleRuns(4, 8000, new Variates(stream("layers", m))));

  test("have m jumps", () => {
    expect(new Set(getDraws().map(({ pattern }) => countJumps(pattern)))).toEqual(new Set([m]));
  });

  test("have weights whose mean is the enumerated evidence", () => {
    const weights = getDraws().map(({ logWeight }) => Math.exp(logWeight));
    expectMean(weights, enumerateCountEvidence(sample, heights)(m));
  });
});
