import { getGaussRule } from "../../numerics/gauss.js";
import * as layout from "../assembly/layout.js";
import type { HeightPrior } from "../groups.js";
import type { Address } from "./kernels.js";
import type { QuadratureRule, Workspace } from "./workspace.js";

export interface QuadratureNodes {
  nodes: Float64Array;
  /** 1 − node, to full relative precision. */
  complements: Float64Array;
  weights: Float64Array;
}

export function allocateRule(workspace: Workspace, { nodes, complements, weights }: QuadratureNodes): QuadratureRule {
  const bytes = nodes.byteLength;
  const address = workspace.allocate(layout.RULE_ARRAY_COUNT * bytes);
  const getAddress = (array: number): Address => address + array * bytes;
  const rule: QuadratureRule = {
    size: nodes.length,
    bytes,
    address,
    failureProbability: getAddress(layout.FAILURE_PROBABILITY),
    successProbability: getAddress(layout.SUCCESS_PROBABILITY),
    weights: getAddress(layout.WEIGHTS),
    likelihood: getAddress(layout.LIKELIHOOD),
    state: getAddress(layout.STATE),
    stateImaginary: getAddress(layout.STATE_IMAGINARY),
    newRunState: [getAddress(layout.NEW_RUN_STATE), getAddress(layout.NEW_RUN_STATE_IMAGINARY)],
    inflow: getAddress(layout.INFLOW),
    scratch: [getAddress(layout.SCRATCH), getAddress(layout.SCRATCH + 1), getAddress(layout.SCRATCH + 2)],
  };
  workspace.heap.set(complements, rule.failureProbability / 8);
  workspace.heap.set(nodes, rule.successProbability / 8);
  workspace.heap.set(weights, rule.weights / 8);
  for (const [label, probabilities] of [complements, nodes].entries()) {
    const weighted = weights.map((weight, k) => weight * probabilities[k]);
    workspace.heap.set(weighted, getAddress(layout.WEIGHTED_PROBABILITY + label) / 8);
  }
  return rule;
}

export function loadGaussRule(workspace: Workspace, size: number, { a, b }: HeightPrior): QuadratureRule {
  return workspace.getOrAllocate(`Gauss ${size} ${a} ${b}`, () => allocateRule(workspace, getGaussRule(size, a, b)));
}

/**
 * The size K of a Gauss rule that integrates any run of n points to a relative error of 2e-11. The error is about
 * 2 exp(−2K² / n), and 0 if 2K > n + 1. A Beta prior with a large shape has few nodes near one end, and so needs more.
 * K is rounded up to a few significant bits, so that rules are reused.
 */
export function computeSafeRuleSize(n: number, { a, b }: HeightPrior): number {
  const shape = Math.max(a, b);
  const nodesPerRootN = Math.max(3.5, Math.sqrt(shape + 8 * Math.sqrt(shape) + 30) / 2);
  const minSize = Math.min(nodesPerRootN * Math.sqrt(n + a + b) + 8, n / 2 + 1);
  const granularity = Math.max(8, 1 << (27 - Math.clz32(minSize | 16)));
  return Math.ceil(minSize / granularity) * granularity;
}
