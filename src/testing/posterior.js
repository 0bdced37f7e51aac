import { stream } from "../numerics/random.js";
import { Evidence } from "../posterior/evidence/evidence.js";
import { getThreadWorkspace } from "../posterior/filter/workspace.js";
import { groupData, UNIFORM_HEIGHTS } from "../posterior/groups.js";
import { evaluateStepFunction, expectMean } from "./statistics.js";

export function createEvidence(data, heights = UNIFORM_HEIGHTS) {
  return new Evidence(groupData(data), heights, getThreadWorkspace());
}

/** Shapes this close to 1 give the results of uniform heights, but make the filter use a single Gauss rule. */
export function createSingleRuleEvidence(data) {
  return createEvidence(data, { a: 1 + 1e-15, b: 1 });
}

/** Draws from a posterior of the public library. */
export function sampleDraws(posterior, count, random = stream("draws")) {
  return Array.from({ length: count }, () => posterior.draw(random));
}

/** Asserts that the draws' mean at each of `points` is within its Monte Carlo error of `expectedMeans`. */
export function expectMeanOfDraws(draws, points, expectedMeans) {
  for (const [i, point] of points.entries()) {
    const values = draws.map((draw) => evaluateStepFunction(draw, point));
    expectMean(values, expectedMeans[i]);
  }
}
