import { AccuracyError } from "../../util/errors.js";

const MAX_ENTRIES = 6e7;
const MAX_NODE_STEPS = 1e12;
/** A sum over the number of jumps in a gap omits the terms that are this far below its largest term. */
const LOG_NEGLIGIBLE = -45;
const INTEGER_LOGS = Float64Array.from({ length: 64 }, (_, k) => Math.log(k));

/** The first `length` of a gap. Gap i precedes site i, so gap 0 is the left margin. */
export interface GapPrefix {
  gap: number;
  length: number;
  /** 1 if a jump must separate two sites. */
  minJumps: 0 | 1;
}

/**
 * The results of a layered filter on a sequence of sites, which are groups or single points. Layer m at site i is A_m(i):
 * the likelihood of the sites up to i, integrated over m ordered jump positions. See docs/algorithms.md, "Layers".
 */
export class LayerTable {
  /** log A_m(i), indexed by layer and site. */
  readonly logTotals: Float64Array[] = [];
  /** The log weight of starting a run, indexed by layer and site. */
  readonly logInflows: Float64Array[] = [];

  /** `getGapWidth` covers the gaps 0 to `siteCount`. `getLogInitialWeight(m)` is the log weight of layer m at x = 0. */
  constructor(
    readonly siteCount: number,
    readonly getGapWidth: (gap: number) => number,
    private readonly getLogInitialWeight: (layer: number) => number = (layer) => (layer === 0 ? 0 : -Infinity),
  ) {}

  /** `runLayer` is a filter that maps the new layer's log inflows to its log totals. */
  addLayer(runLayer: (logInflows: Float64Array) => Float64Array): void {
    const layer = this.logTotals.length;
    const logInflows = new Float64Array(this.siteCount).map((_, gap) =>
      this.sumOverJumps(layer, this.getWholeGap(gap)),
    );
    this.logInflows.push(logInflows);
    this.logTotals.push(runLayer(logInflows));
  }

  getWholeGap(gap: number): GapPrefix {
    return { gap, length: this.getGapWidth(gap), minJumps: gap === 0 || gap === this.siteCount ? 0 : 1 };
  }

  /** The log weight of a layer at the start of a gap. */
  getLogWeightBefore(layer: number, gap: number): number {
    return gap === 0 ? this.getLogInitialWeight(layer) : this.logTotals[layer][gap - 1];
  }

  /** log Σ_j A_(layer − j) length^j / j!: the log weight of a layer at the end of a gap prefix. `visit` receives each term. */
  sumOverJumps(
    layer: number,
    { gap, length, minJumps }: GapPrefix,
    visit?: (jumps: number, logTerm: number) => void,
  ): number {
    const logLength = Math.log(length);
    let logMaxTerm = -Infinity;
    let scaledSum = 0;
    let logFactor = minJumps === 0 ? 0 : logLength;
    for (let jumps: number = minJumps; jumps <= layer;) {
      const logTerm = this.getLogWeightBefore(layer - jumps, gap) + logFactor;
      if (logTerm > logMaxTerm) {
        scaledSum = logMaxTerm === -Infinity ? 1 : scaledSum * Math.exp(logMaxTerm - logTerm) + 1;
        logMaxTerm = logTerm;
      } else if (logTerm > logMaxTerm + LOG_NEGLIGIBLE) scaledSum += Math.exp(logTerm - logMaxTerm);
      if (logTerm > logMaxTerm + LOG_NEGLIGIBLE) visit?.(jumps, logTerm);
      // Since (j + k)! ≥ j! k!, the remaining terms sum to at most this term's factor times the inflow of layer − j.
      const hasTailBound = jumps > 0 && gap < this.siteCount;
      if (hasTailBound && this.logInflows[layer - jumps][gap] + logFactor <= logMaxTerm + LOG_NEGLIGIBLE) break;
      logFactor += logLength - logInteger(++jumps);
    }
    return logMaxTerm + Math.log(scaledSum);
  }

  /** Samples the number of jumps in a gap prefix by inversion. `logTotal` is the result of `sumOverJumps`. */
  sampleJumpCount(layer: number, { gap, length, minJumps }: GapPrefix, logTotal: number, uniform: number): number {
    const logLength = Math.log(length);
    let sampledJumps: number = minJumps;
    let logFactor = minJumps === 0 ? 0 : logLength;
    for (let jumps = sampledJumps, residual = uniform; jumps <= layer && residual >= 0;) {
      const probability = Math.exp(this.getLogWeightBefore(layer - jumps, gap) + logFactor - logTotal);
      if (probability > 0) sampledJumps = jumps;
      residual -= probability;
      logFactor += logLength - logInteger(++jumps);
    }
    return sampledJumps;
  }
}

export function checkLayerLimits(jumps: number, siteCount: number, nodeCount: number): void {
  if (jumps * siteCount > MAX_ENTRIES || jumps * siteCount * nodeCount > MAX_NODE_STEPS)
    throw new AccuracyError(
      `the layered filter for exactly ${jumps} jumps in ${siteCount} gaps exceeds the limit of ` +
        `${MAX_ENTRIES.toExponential()} entries or ${MAX_NODE_STEPS.toExponential()} operations`,
    );
}

function logInteger(k: number): number {
  return k < INTEGER_LOGS.length ? INTEGER_LOGS[k] : Math.log(k);
}
