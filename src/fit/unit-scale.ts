import { findUpperBound } from "../numerics/search.js";
import { type InterpolationTable, interpolateTable } from "../numerics/tabulate.js";
import { type GroupedData, groupData } from "../posterior/groups.js";
import { InputError } from "../util/errors.js";
import { formatValue } from "./columns.js";
import type { Dataset } from "./dataset.js";
import type { BinomialResponse } from "./successes.js";

/** An increasing map from a covariate to [0, 1], with the data on that scale. */
export interface UnitScale {
  groups: GroupedData;
  /** The covariate's range, in its own units. */
  min: number;
  max: number;
  /** A value outside the range is first clamped to it. */
  toUnit(value: number): number;
  /** The inverse of `toUnit`. It returns an observed value exactly, without rounding error. */
  fromUnit(point: number): number;
}

/** Maps each distinct value to its mid-rank, as a fraction of the sample size (CL 2.3). */
function createRankTable(sortedX: Float64Array): InterpolationTable {
  const values: number[] = [];
  const midRanks: number[] = [];
  let tieStart = 0;
  while (tieStart < sortedX.length) {
    const tieEnd = findUpperBound(sortedX, sortedX[tieStart], tieStart);
    values.push(sortedX[tieStart]);
    midRanks.push((tieStart + tieEnd) / 2 / sortedX.length);
    tieStart = tieEnd;
  }
  return { x: Float64Array.from(values), y: Float64Array.from(midRanks) };
}

/** Expands binomial counts into one binary observation for each trial. */
function expandTrials(x: Float64Array, { successes, trials }: BinomialResponse): { x: Float64Array; y: Float64Array } {
  const trialCount = trials.reduce((total, count) => total + count, 0);
  const observations = { x: new Float64Array(trialCount), y: new Float64Array(trialCount) };
  let index = 0;
  for (let rowIndex = 0; rowIndex < x.length; rowIndex++) {
    for (let trial = 0; trial < trials[rowIndex]; trial++, index++) {
      observations.x[index] = x[rowIndex];
      observations.y[index] = Number(trial < successes[rowIndex]);
    }
  }
  return observations;
}

/** Scales the covariate by its mid-ranks if `useRanks` is set, and otherwise linearly by its range. */
export function createUnitScale({ path, x: [x] }: Dataset, response: BinomialResponse, useRanks: boolean): UnitScale {
  const observations = expandTrials(x.values, response);
  const sortedX = observations.x.toSorted();
  const min = sortedX[0];
  const max = sortedX[sortedX.length - 1];
  if (min === max)
    throw new InputError(
      `${path}: column "${x.name}" has only the value ${formatValue(x, min)}, but a curve needs at least two`,
    );
  const table = useRanks ? createRankTable(sortedX) : { x: Float64Array.of(min, max), y: Float64Array.of(0, 1) };
  const inverseTable = { x: table.y, y: table.x };
  const toUnit = (value: number): number => Math.min(1, interpolateTable(table, Math.max(min, Math.min(max, value))));
  const groups = groupData({ x: observations.x.map(toUnit), y: observations.y });
  const fromUnit = (point: number): number => {
    const group = findUpperBound(groups.x, point) - 1;
    const isObserved = groups.x[group] === point;
    return isObserved ? sortedX[groups.pointsBefore[group]] : interpolateTable(inverseTable, point);
  };
  return { groups, min, max, toUnit, fromUnit };
}
