import { logGamma, xLogY } from "../../numerics/special.js";
import { countFailures, countSuccesses, type GroupedData, getGapWidth, type HeightPrior } from "../groups.js";
import { checkLayerLimits, LayerTable } from "./layer-table.js";
import { computeSafeRuleSize, loadGaussRule } from "./quadrature-rule.js";
import type { QuadratureRule, Workspace } from "./workspace.js";

// The state is rescaled once for each block. These two limits on a block sum to less than the 560 bits at which the kernel
// `rescaleState` flushes to 0.
const MAX_LIKELIHOOD_BITS = 400;
const MAX_LOG_INFLOW_GROWTH = 100 * Math.LN2;
/** The exponent of a node whose value is 0. */
export const EMPTY_EXPONENT = -1e15;

/**
 * The filter with one layer for each number of jumps. Layers differ by thousands on the log scale, and a node can underflow
 * and later dominate, so each node has its own exponent. A layer costs O(n^1.5).
 */
export class LayeredFilter {
  /** Its sites are the groups. */
  readonly table: LayerTable;
  /** The mean height of the current step, indexed by layer and group. The arrays are empty unless `storesMeans`. */
  readonly means: Float64Array[] = [];

  /** LayerTable describes `getLogInitialWeight`. */
  constructor(
    readonly groups: GroupedData,
    readonly heights: HeightPrior,
    readonly workspace: Workspace,
    private readonly storesMeans: boolean,
    getLogInitialWeight?: (layer: number) => number,
  ) {
    this.table = new LayerTable(groups.count, (gap) => getGapWidth(groups, gap), getLogInitialWeight);
  }

  /** log Z_m of CL (16), which is log(m! A_m) at x = 1. */
  computeLogEvidence(m: number): number {
    this.extendToLayer(m);
    return logGamma(m + 1) + this.table.sumOverJumps(m, this.table.getWholeGap(this.groups.count));
  }

  extendToLayer(layer: number): void {
    const size = computeSafeRuleSize(this.groups.n, this.heights);
    checkLayerLimits(layer, this.groups.count, size);
    while (this.table.logTotals.length <= layer) {
      this.workspace.loadData(this.groups);
      const rule = loadGaussRule(this.workspace, size, this.heights);
      this.table.addLayer((logInflows) => this.runLayer(rule, logInflows));
    }
  }

  /** Returns the layer's log totals, and appends its means. */
  private runLayer(rule: QuadratureRule, logInflows: Float64Array): Float64Array {
    const { groups, storesMeans, workspace } = this;
    const { kernels } = workspace;
    const logTotals = new Float64Array(groups.count);
    const means = new Float64Array(storesMeans ? groups.count : 0);
    const { state, bytes, inflow, weights, successProbability, failureProbability } = rule;
    const [exponents, scales, scaledNodes] = rule.scratch;
    const getView = (address: number): Float64Array => workspace.getView(address, rule.size);
    const [nodeView, scaleView, scaledNodeView] = [successProbability, scales, scaledNodes].map(getView);
    const minProbability = Math.min(nodeView[0], getView(failureProbability)[rule.size - 1]);
    const blockPoints = Math.floor(MAX_LIKELIHOOD_BITS / -Math.log2(minProbability));
    getView(state).fill(0);
    getView(exponents).fill(EMPTY_EXPONENT);

    for (let start = 0; start < groups.count;) {
      const { end, maxLogInflow } = findBlock(groups, start, blockPoints, logInflows, logTotals);
      const minExponent = Math.max(EMPTY_EXPONENT, Math.ceil(maxLogInflow / Math.LN2));
      let maxExponent = kernels.rescaleState(state, exponents, weights, inflow, scales, bytes, minExponent);
      for (let group = start; group < end; group++) {
        const successes = countSuccesses(groups, group, group + 1);
        const failures = countFailures(groups, group, group + 1);
        const logInflowWeight = logInflows[group] - minExponent * Math.LN2;
        let inflowWeight = logInflowWeight > -300 ? Math.exp(logInflowWeight) : 0;
        if (successes + failures > blockPoints) {
          applyLargeTie(workspace, rule, inflowWeight, successes, failures);
          maxExponent = kernels.rescaleState(state, exponents, weights, inflow, scales, bytes, EMPTY_EXPONENT);
        } else {
          // A run can start only at the first point of a tie.
          for (let point = 0; point < successes + failures; point++, inflowWeight = 0)
            kernels.advanceState(
              state,
              inflow,
              point < successes ? successProbability : failureProbability,
              bytes,
              1,
              inflowWeight,
            );
        }
        const total = kernels.computeDotProduct(state, scales, bytes);
        logTotals[group] = Math.log(total) + maxExponent * Math.LN2;
        if (!storesMeans) continue;
        if (group === start) for (let k = 0; k < rule.size; k++) scaledNodeView[k] = scaleView[k] * nodeView[k];
        means[group] = total > 0 ? kernels.computeDotProduct(state, scaledNodes, bytes) / total : 0;
      }
      start = end;
    }
    this.means.push(means);
    return logTotals;
  }
}

/** The longest block from `start` that is within both limits. It has at least one group. */
function findBlock(
  { count, pointsBefore }: GroupedData,
  start: number,
  blockPoints: number,
  logInflows: Float64Array,
  logTotals: Float64Array,
): { end: number; maxLogInflow: number } {
  const logInflowLimit =
    Math.max(logInflows[start], start > 0 ? logTotals[start - 1] : -Infinity) + MAX_LOG_INFLOW_GROWTH;
  let maxLogInflow = logInflows[start];
  let end = start + 1;
  while (
    end < count &&
    pointsBefore[end + 1] - pointsBefore[start] <= blockPoints &&
    logInflows[end] <= logInflowLimit
  ) {
    maxLogInflow = Math.max(maxLogInflow, logInflows[end]);
    end++;
  }
  return { end, maxLogInflow };
}

/** The likelihood of a tie larger than a block would underflow, so its binary exponent is added to each node's exponent. */
function applyLargeTie(
  { heap }: Workspace,
  rule: QuadratureRule,
  inflowWeight: number,
  successes: number,
  failures: number,
): void {
  for (let k = 0; k < rule.size; k++) {
    const logLikelihood =
      xLogY(successes, heap[rule.successProbability / 8 + k]) + xLogY(failures, heap[rule.failureProbability / 8 + k]);
    const log2Likelihood = logLikelihood / Math.LN2;
    const exponent = Math.floor(log2Likelihood);
    const predicted = heap[rule.state / 8 + k] + inflowWeight * heap[rule.inflow / 8 + k];
    heap[rule.state / 8 + k] = predicted * Math.exp((log2Likelihood - exponent) * Math.LN2);
    heap[rule.scratch[0] / 8 + k] += exponent;
  }
}
