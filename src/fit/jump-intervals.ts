import { findUpperBound } from "../numerics/search.js";
import type { Draw } from "../posterior/draws/steps.js";

const MAX_BIN_COUNT = 4000;
const MAX_INTERVAL_COUNT = 10;
/** The posterior probability with which a reported interval contains a jump. */
export const MIN_JUMP_PROBABILITY = 0.9;

/** An interval between two observed values of x, and the fraction of draws that jump inside it. */
export interface JumpInterval {
  from: number;
  to: number;
  probability: number;
}

/** The bins from `start` up to but excluding `end`, and the number of draws that jump in any of them. */
interface BinRange {
  start: number;
  end: number;
  drawCount: number;
}

/**
 * Records in which bins each posterior draw jumps. The data cannot locate a jump between two adjacent values of x, so
 * the bins' edges are observed values.
 */
export class JumpHistogram {
  private readonly edges: Float64Array;
  /** For each bin, the indices of the draws that jump in it. */
  private readonly drawsByBin: number[][];
  private drawCount = 0;

  /** `observedX` is sorted and has no duplicates. */
  constructor(observedX: Float64Array) {
    const gapCount = observedX.length - 1;
    const binCount = Math.min(MAX_BIN_COUNT, gapCount);
    this.edges = Float64Array.from(
      { length: binCount + 1 },
      (_, edge) => observedX[Math.round((edge * gapCount) / (binCount || 1))],
    );
    this.drawsByBin = Array.from({ length: binCount }, () => []);
  }

  /** A draw with too many jumps to list them jumps everywhere, and counts toward no bin. */
  addDraw(draw: Draw): void {
    const drawIndex = this.drawCount++;
    for (const jump of draw.jumps ?? []) {
      const binDraws = this.drawsByBin[findUpperBound(this.edges, jump) - 1];
      if (binDraws && binDraws.at(-1) !== drawIndex) binDraws.push(drawIndex);
    }
  }

  /** Greedily selects the shortest disjoint intervals that each reach MIN_JUMP_PROBABILITY, and sorts them by x. */
  findIntervals(): JumpInterval[] {
    const isBinUsed = new Uint8Array(this.drawsByBin.length);
    const intervals: JumpInterval[] = [];
    while (intervals.length < MAX_INTERVAL_COUNT) {
      const range = this.findShortestRange(isBinUsed);
      if (!range) break;
      const { start, end, drawCount } = range;
      isBinUsed.fill(1, start, end);
      intervals.push({ from: this.edges[start], to: this.edges[end], probability: drawCount / this.drawCount });
    }
    return intervals.sort((a, b) => a.from - b.from);
  }

  /** Slides a window over the unused bins, and returns the shortest one that reaches MIN_JUMP_PROBABILITY. */
  private findShortestRange(isBinUsed: Uint8Array): BinRange | undefined {
    const { edges, drawsByBin } = this;
    const getWidth = ({ start, end }: BinRange): number => edges[end] - edges[start];
    // For each draw, the number of bins of the window in which it jumps.
    const binCountByDraw = new Int32Array(this.drawCount);
    const window: BinRange = { start: 0, end: 0, drawCount: 0 };
    const extendWindow = (): void => {
      for (const draw of drawsByBin[window.end++]) if (binCountByDraw[draw]++ === 0) window.drawCount++;
    };
    const shrinkWindow = (): void => {
      for (const draw of drawsByBin[window.start++]) if (--binCountByDraw[draw] === 0) window.drawCount--;
    };
    let shortest: BinRange | undefined;
    while (window.end < drawsByBin.length) {
      extendWindow();
      if (isBinUsed[window.end - 1]) while (window.start < window.end) shrinkWindow();
      while (window.drawCount >= MIN_JUMP_PROBABILITY * this.drawCount) {
        if (!shortest || getWidth(window) < getWidth(shortest)) shortest = { ...window };
        shrinkWindow();
      }
    }
    return shortest;
  }
}
