import { xLogY } from "../../numerics/special.js";
import { countFailures, countSuccesses, type GroupedData } from "../groups.js";
import type { Ball } from "./ball.js";

/** The kind of a probe: a site at which the tilt evaluates |w − f₀|. The kind of an observation is its label. */
export const PROBE = 2;

/** The single observations, merged in order of x with probes at evenly spaced quantiles of X. */
export interface Sites {
  count: number;
  probeCount: number;
  x: Float64Array;
  kinds: Uint8Array;
  /** f₀ at each probe. */
  truths: Float64Array;
  /** Prefix sums: entry i covers the sites before i. */
  successesBefore: Int32Array;
  failuresBefore: Int32Array;
}

export function createSites(groups: GroupedData, ball: Ball, probeCount: number): Sites {
  const count = groups.n + probeCount;
  const sites: Sites = {
    count,
    probeCount,
    x: new Float64Array(count),
    kinds: new Uint8Array(count),
    truths: new Float64Array(count),
    successesBefore: new Int32Array(count + 1),
    failuresBefore: new Int32Array(count + 1),
  };
  let site = 0;
  const addSite = (x: number, kind: number, truth = 0): void => {
    sites.x[site] = x;
    sites.kinds[site] = kind;
    sites.truths[site] = truth;
    sites.successesBefore[site + 1] = sites.successesBefore[site] + (kind === 1 ? 1 : 0);
    sites.failuresBefore[site + 1] = sites.failuresBefore[site] + (kind === 0 ? 1 : 0);
    site++;
  };
  let group = 0;
  const addObservationsUpTo = (x: number): void => {
    for (; group < groups.count && groups.x[group] <= x; group++) {
      for (let remaining = countSuccesses(groups, group, group + 1); remaining > 0; remaining--)
        addSite(groups.x[group], 1);
      for (let remaining = countFailures(groups, group, group + 1); remaining > 0; remaining--)
        addSite(groups.x[group], 0);
    }
  };
  for (let probe = 0; probe < probeCount; probe++) {
    const { x, truth } = ball.getQuantilePoint((probe + 0.5) / probeCount);
    addObservationsUpTo(x);
    addSite(x, PROBE, truth);
  }
  addObservationsUpTo(1);
  return sites;
}

/** The log likelihood of one height for the labels at the sites [from, to). */
export function computeLogLikelihood(sites: Sites, from: number, to: number, height: number): number {
  return (
    xLogY(sites.successesBefore[to] - sites.successesBefore[from], height) +
    xLogY(sites.failuresBefore[to] - sites.failuresBefore[from], 1 - height)
  );
}
