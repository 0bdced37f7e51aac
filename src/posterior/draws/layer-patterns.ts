import type { Random } from "../../numerics/random.js";
import type { GapPrefix, LayerTable } from "../filter/layer-table.js";
import type { LogRunEvidence } from "../groups.js";
import type { CutPattern } from "./steps.js";

const LOG_NEGLIGIBLE = -40;

/**
 * Samples the pattern up to the end of `lastGap` from its posterior, given that it has exactly `jumps` jumps. It samples
 * one run at a time from the right, and costs up to one exponential for each group.
 */
export function sampleLayerPattern(
  table: LayerTable,
  logRunEvidence: LogRunEvidence,
  lastGap: GapPrefix,
  jumps: number,
  random: Random,
): CutPattern {
  const pattern: CutPattern = [];
  let gapPrefix = lastGap;
  let layer = jumps;
  let logWeight = table.sumOverJumps(jumps, lastGap);
  for (;;) {
    const runEnd = gapPrefix.gap;
    const gapJumps = table.sampleJumpCount(layer, gapPrefix, logWeight, random());
    pattern.push(runEnd, gapJumps);
    if (runEnd === 0) return pattern;
    layer -= gapJumps;

    const logTotal = table.getLogWeightBefore(layer, runEnd);
    const logInflows = table.logInflows[layer];
    let runStart = 0;
    for (let start = runEnd - 1, residual = random(); start >= 0 && residual >= 0 && layer > 0; start--) {
      const logProbability = logInflows[start] + logRunEvidence(start, runEnd) - logTotal;
      if (!(logProbability > LOG_NEGLIGIBLE)) continue;
      residual -= Math.exp(logProbability);
      runStart = start;
    }
    gapPrefix = table.getWholeGap(runStart);
    logWeight = logInflows[runStart];
  }
}
