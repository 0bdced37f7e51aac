import { createCategoricalSampler, type Variates } from "../../numerics/random.js";
import { findMaximum, logGamma } from "../../numerics/special.js";
import type { CutPattern } from "../draws/steps.js";
import { checkLayerLimits, LayerTable } from "../filter/layer-table.js";
import { computeLogLikelihood, PROBE, type Sites } from "./sites.js";
import type { WeightedRuns } from "./tilted-draws.js";
import { BLOCK_SITES, type TiltedData, TiltedState } from "./tilted-state.js";

const LOG_NEGLIGIBLE = -40;

export interface LayeredRuns extends WeightedRuns {
  pattern: CutPattern;
}

/** A draw that is being sampled from right to left. Its next run is in `layer`, and ends before the site `end`. */
interface Lane extends LayeredRuns {
  layer: number;
  end: number;
}

/** The tilted filter for exactly `jumps` jumps. It has a layer for each count up to that, and a layer costs one pass. */
export class TiltedLayers {
  constructor(
    private readonly data: TiltedData,
    readonly sites: Sites,
    private readonly jumps: number,
  ) {
    checkLayerLimits(jumps, sites.count, data.bins.size);
  }

  /** log Z_θ */
  computeLogEvidence(θ: number): number {
    const table = this.buildTable(θ);
    return logGamma(this.jumps + 1) + table.sumOverJumps(this.jumps, table.getWholeGap(table.siteCount));
  }

  /** Independent draws. It reruns the layers from the highest down, and each adds one run to the draws that are in it. */
  sampleRuns(θ: number, count: number, variates: Variates): LayeredRuns[] {
    const table = this.buildTable(θ);
    const logTotal = table.sumOverJumps(this.jumps, table.getWholeGap(table.siteCount));
    const lanes = Array.from({ length: count }, (): Lane => {
      const logWeight = logGamma(this.jumps + 1) + logTotal;
      return { starts: [], heights: [], pattern: [], logWeight, layer: this.jumps, end: table.siteCount };
    });
    const sampleGap = (lane: Lane, logGapTotal: number): void => {
      const jumps = table.sampleJumpCount(lane.layer, table.getWholeGap(lane.end), logGapTotal, variates.uniform());
      lane.pattern.push(lane.end, jumps);
      lane.layer -= jumps;
    };
    for (const lane of lanes) sampleGap(lane, logTotal);

    for (let layer = this.jumps; layer >= 0; layer--) {
      const lanesByLastSite = Map.groupBy(
        lanes.filter((lane) => lane.layer === layer),
        ({ end }) => end - 1,
      );
      const logInflows = table.logInflows[layer];
      this.runLayer(θ, logInflows, (site, state, logScale) => {
        const endingLanes = lanesByLastSite.get(site);
        if (!endingLanes) return;
        const scales = state.getView(state.scales);
        const binWeights = state.getView(state.rule.state).map((mantissa, bin) => mantissa * scales[bin]);
        const sampleBin = createCategoricalSampler(binWeights);
        for (const lane of endingLanes) {
          const bin = sampleBin(variates.uniform);
          this.sampleRun(
            lane,
            { bin, logState: Math.log(binWeights[bin]) + logScale },
            logInflows,
            state.probeTilt,
            variates,
          );
          sampleGap(lane, logInflows[lane.end]);
        }
      });
    }
    return lanes;
  }

  /** Samples the start and the height of a lane's next run. `logState` is the log of the state in `bin` at the run's end. */
  private sampleRun(
    lane: Lane,
    { bin, logState }: { bin: number; logState: number },
    logInflows: Float64Array,
    probeTilt: number,
    variates: Variates,
  ): void {
    const { sites } = this;
    const { bins } = this.data;
    const centre = bins.nodes[bin];
    const logLabelProbabilities = [Math.log(bins.complements[bin]), Math.log(centre)];
    const logNormaliser = Math.log(bins.weights[bin]) - logState;
    let run = { start: 0, logFactor: 0 };
    for (let start = lane.end - 1, logFactor = 0, residual = variates.uniform(); start >= 0 && residual >= 0; start--) {
      const kind = sites.kinds[start];
      logFactor += kind === PROBE ? probeTilt * Math.abs(centre - sites.truths[start]) : logLabelProbabilities[kind];
      const logProbability = logInflows[start] + logFactor + logNormaliser;
      if (!(logProbability > LOG_NEGLIGIBLE)) continue;
      residual -= Math.exp(logProbability);
      run = { start, logFactor };
    }
    const height = bins.sampleHeight(bin, variates.uniform);
    lane.logWeight += computeLogLikelihood(sites, run.start, lane.end, height) - run.logFactor;
    lane.starts.push(run.start);
    lane.heights.push(height);
    lane.end = run.start;
  }

  private buildTable(θ: number): LayerTable {
    const { x, count } = this.sites;
    const table = new LayerTable(count, (gap) => (gap < count ? x[gap] : 1) - (gap > 0 ? x[gap - 1] : 0));
    for (let layer = 0; layer <= this.jumps; layer++) table.addLayer((logInflows) => this.runLayer(θ, logInflows));
    return table;
  }

  /** Returns the layer's log totals. After each site, `visit` receives the state, whose value is mantissas · scales · e^logScale. */
  private runLayer(
    θ: number,
    logInflows: Float64Array,
    visit?: (site: number, state: TiltedState, logScale: number) => void,
  ): Float64Array {
    const state = new TiltedState(this.data, this.sites, θ);
    const mantissas = state.rule.state;
    const logTotals = new Float64Array(logInflows.length);
    for (let from = 0; from < logInflows.length; from += BLOCK_SITES) {
      const blockLogInflows = logInflows.subarray(from, from + BLOCK_SITES);
      const { inflowExponent, totalExponent } = state.rescaleForBlock(findMaximum(blockLogInflows) / Math.LN2);
      for (let site = from; site < from + blockLogInflows.length; site++) {
        const inflowWeight = Math.exp(logInflows[site] - inflowExponent * Math.LN2);
        const total = state.applySite(site, mantissas, mantissas, 1, inflowWeight);
        logTotals[site] = Math.log(total) + totalExponent * Math.LN2;
        visit?.(site, state, totalExponent * Math.LN2);
      }
    }
    return logTotals;
  }
}
