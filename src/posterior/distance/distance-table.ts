import { findUpperBound } from "../../numerics/search.js";
import { pow } from "../../numerics/special.js";
import { findCellIndex, type InterpolationTable, interpolateTable } from "../../numerics/tabulate.js";
import type { StepFunction } from "../draws/steps.js";

/** The L^p norm under the distribution of X, or the supremum for p = ∞, between the quantiles `trim` and 1 − trim of X. */
export interface Norm {
  p: number;
  trim: number;
}
export const L1: Norm = { p: 1, trim: 0 };

const GUIDE_INTERVALS = 4096;

/** A probability t = F(x), the index of the table's cell that contains it, and the value of f₀ there. */
interface TablePoint {
  t: number;
  cell: number;
  value: number;
}

/**
 * Computes distances from step functions to f₀, which is tabulated against t = F(x). The table is divided into monotone
 * pieces. The L¹, L² and sup distances cost one binary search for each step and piece, and other powers visit every cell.
 */
export class DistanceTable {
  /** ∫ f₀ and ∫ f₀² from 0 to each point of the table. */
  private readonly integrals: Float64Array;
  private readonly squareIntegrals: Float64Array;
  /** The table indices at which the monotone pieces end. */
  private readonly pieceEnds: Int32Array;
  /** −f₀, which is sorted on a decreasing piece. */
  private readonly negatedValues: Float64Array;
  /** A guide table: the cell at the start of each of GUIDE_INTERVALS equal intervals of [0, 1]. */
  private readonly cellGuide: Int32Array;

  constructor(
    readonly table: InterpolationTable,
    private readonly cdf: (x: number) => number,
  ) {
    const { x, y } = table;
    this.integrals = new Float64Array(x.length);
    this.squareIntegrals = new Float64Array(x.length);
    this.negatedValues = y.map((value) => -value);
    this.cellGuide = new Int32Array(GUIDE_INTERVALS + 2).map((_, interval) =>
      findCellIndex(table, interval / GUIDE_INTERVALS),
    );
    const turningPoints: number[] = [];
    for (let i = 1, direction = 0; i < x.length; i++) {
      this.integrals[i] = this.getIntegral(i - 1, x[i], y[i]);
      this.squareIntegrals[i] = this.getSquareIntegral(i - 1, x[i], y[i]);
      const sign = Math.sign(y[i] - y[i - 1]);
      if (sign * direction < 0) turningPoints.push(i - 1);
      direction = sign || direction;
    }
    this.pieceEnds = Int32Array.from([...turningPoints, x.length - 1]);
  }

  /** Sums over the intervals on which the step function is constant and f₀ is monotone. */
  computeDistance({ jumps, heights }: StepFunction, { p, trim }: Norm): number {
    const { table, pieceEnds } = this;
    const { x, y } = table;
    let total = 0;
    let from = this.locatePoint(trim);
    let piece = findUpperBound(pieceEnds, from.cell);
    for (let step = 0; step <= jumps.length && from.t < 1 - trim; step++) {
      const stepEnd = step === jumps.length ? 1 - trim : Math.min(1 - trim, this.cdf(jumps[step]));
      const height = heights[step];
      while (from.t < stepEnd) {
        const pieceEnd = pieceEnds[piece];
        const reachesPieceEnd = stepEnd >= x[pieceEnd];
        const to = reachesPieceEnd
          ? { t: x[pieceEnd], cell: pieceEnd - 1, value: y[pieceEnd] }
          : this.locatePoint(stepEnd);
        if (p === Infinity) total = Math.max(total, Math.abs(height - from.value), Math.abs(height - to.value));
        else if (p === 1) total += this.integrateAbsoluteError(from, to, height);
        else if (p === 2) total += this.integrateSquaredError(from, to, height);
        else total += this.integratePowerError(from, to, height, p);
        from = to;
        if (reachesPieceEnd) from.cell = pieceEnds[piece++];
      }
    }
    return p === Infinity || p === 1 ? total : pow(Math.max(0, total), 1 / p);
  }

  private locatePoint(t: number): TablePoint {
    const { table, cellGuide } = this;
    const interval = Math.floor(t * GUIDE_INTERVALS);
    const cell = findUpperBound(table.x, t, cellGuide[interval] + 1, cellGuide[interval + 1] + 1) - 1;
    return { t, cell, value: interpolateTable(table, t, cell) };
  }

  /** ∫ |height − f₀| between two points of one monotone piece, in which f₀ crosses `height` at most once. */
  private integrateAbsoluteError(from: TablePoint, to: TablePoint, height: number): number {
    const integralAtStart = this.getIntegral(from.cell, from.t, from.value);
    const area = this.getIntegral(to.cell, to.t, to.value) - integralAtStart;
    if ((from.value - height) * (to.value - height) >= 0) return Math.abs(area - height * (to.t - from.t));
    const { x, y } = this.table;
    const isIncreasing = to.value > from.value;
    const cell =
      findUpperBound(
        isIncreasing ? y : this.negatedValues,
        isIncreasing ? height : -height,
        from.cell + 1,
        to.cell + 1,
      ) - 1;
    const crossing = x[cell] + ((height - y[cell]) / (y[cell + 1] - y[cell])) * (x[cell + 1] - x[cell]);
    const leftArea = this.getIntegral(cell, crossing, height) - integralAtStart;
    return Math.abs(leftArea - height * (crossing - from.t)) + Math.abs(area - leftArea - height * (to.t - crossing));
  }

  /** ∫ (height − f₀)² */
  private integrateSquaredError(from: TablePoint, to: TablePoint, height: number): number {
    const area = this.getIntegral(to.cell, to.t, to.value) - this.getIntegral(from.cell, from.t, from.value);
    const squareArea =
      this.getSquareIntegral(to.cell, to.t, to.value) - this.getSquareIntegral(from.cell, from.t, from.value);
    return height * height * (to.t - from.t) - 2 * height * area + squareArea;
  }

  /** ∫ |height − f₀|^p */
  private integratePowerError(from: TablePoint, to: TablePoint, height: number, p: number): number {
    const { x, y } = this.table;
    let total = 0;
    let [left, leftValue] = [from.t, from.value];
    for (let cell = from.cell; cell < to.cell; cell++) {
      total += (x[cell + 1] - left) * computeMeanPower(leftValue - height, y[cell + 1] - height, p);
      left = x[cell + 1];
      leftValue = y[cell + 1];
    }
    return total + (to.t - left) * computeMeanPower(leftValue - height, to.value - height, p);
  }

  /** ∫ f₀ from 0 to t, where t is in `cell` and f₀(t) = value. */
  private getIntegral(cell: number, t: number, value: number): number {
    const { x, y } = this.table;
    return this.integrals[cell] + ((t - x[cell]) * (y[cell] + value)) / 2;
  }

  /** ∫ f₀² from 0 to t, with the same arguments. */
  private getSquareIntegral(cell: number, t: number, value: number): number {
    const { x, y } = this.table;
    return this.squareIntegrals[cell] + ((t - x[cell]) * (y[cell] * y[cell] + y[cell] * value + value * value)) / 3;
  }
}

/** The mean of |v|^p for v uniform between a and b. */
function computeMeanPower(a: number, b: number, p: number): number {
  if (Math.abs(b - a) <= 1e-3 * Math.abs(a)) return pow(Math.abs(a + b) / 2, p);
  return (b * pow(Math.abs(b), p) - a * pow(Math.abs(a), p)) / ((p + 1) * (b - a));
}
