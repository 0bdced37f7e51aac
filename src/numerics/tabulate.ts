import { InputError } from "../util/errors.js";
import { findUpperBound } from "./search.js";

/** A piecewise linear function through the points (x, y), with x increasing. */
export interface InterpolationTable {
  x: Float64Array;
  y: Float64Array;
}

const INITIAL_CELL_COUNT = 4096;
const MIN_CELL_WIDTH = 1e-15;
const MAX_POINTS = 4_000_000;

/**
 * Tabulates a function on [0, 1] adaptively. A cell is bisected until its chord is within `tolerance` at two interior
 * points, or its error times its width is at most `areaTolerance`. A jump is thereby located to within 1e-12. A feature
 * narrower than 1e-4 can be missed, unless it contains one of `extraPoints`.
 */
export function tabulateFunction(
  evaluate: (x: number) => number,
  tolerance: number,
  areaTolerance = 1e-13,
  extraPoints: number[] = [],
): InterpolationTable {
  const x = [0];
  const y = [evaluate(0)];
  const refineCell = (left: number, leftValue: number, right: number, rightValue: number): void => {
    const width = right - left;
    const computeChordError = (fraction: number): number =>
      Math.abs(evaluate(left + fraction * width) - (leftValue + fraction * (rightValue - leftValue)));
    const error = Math.max(computeChordError(0.382), computeChordError(0.763));
    if (error > tolerance && width > MIN_CELL_WIDTH && error * width > areaTolerance) {
      const middle = left + width / 2;
      const middleValue = evaluate(middle);
      refineCell(left, leftValue, middle, middleValue);
      refineCell(middle, middleValue, right, rightValue);
      return;
    }
    x.push(right);
    y.push(rightValue);
    if (x.length > MAX_POINTS)
      throw new InputError(`the function is too rough to tabulate within ${tolerance} in ${MAX_POINTS} points`);
  };
  const grid = Array.from({ length: INITIAL_CELL_COUNT }, (_, cell) => (cell + 1) / INITIAL_CELL_COUNT);
  for (const right of Float64Array.from(grid.concat(extraPoints)).sort()) {
    const left = x[x.length - 1];
    if (right > left) refineCell(left, y[y.length - 1], right, evaluate(right));
  }
  return { x: Float64Array.from(x), y: Float64Array.from(y) };
}

/** Returns the index of the table's cell that contains `position`. */
export function findCellIndex({ x }: InterpolationTable, position: number): number {
  return findUpperBound(x, position, 1, x.length - 1) - 1;
}

export function interpolateTable(
  table: InterpolationTable,
  position: number,
  cell: number = findCellIndex(table, position),
): number {
  const { x, y } = table;
  const width = x[cell + 1] - x[cell];
  return width > 0 ? y[cell] + ((position - x[cell]) / width) * (y[cell + 1] - y[cell]) : y[cell];
}
