import { parseNumber } from "../csv/numbers.js";
import { MAX_POINTS } from "../posterior/groups.js";
import { InputError } from "../util/errors.js";
import { parseLogical } from "./column-types.js";
import { getField, type TypedColumn } from "./columns.js";
import type { Dataset } from "./dataset.js";

const MAX_LISTED_VALUES = 4;

/** The number of successes and of trials in each row. */
export interface BinomialResponse {
  successes: Float64Array;
  trials: Float64Array;
  /** The value of y that counts as a success. Undefined if y holds counts. */
  successLabel?: string | number;
}

/** Converts the argument of --success to a value of the column, or to NaN if it is not one. */
function parseSuccess({ type, levels }: TypedColumn, argument: string): number {
  const text = argument.normalize().trim();
  if (type !== "category") {
    const logicalValue = parseLogical(text);
    return Number.isNaN(logicalValue) ? parseNumber(text)["."] : logicalValue;
  }
  const levelIndex = levels.includes(text)
    ? levels.indexOf(text)
    : levels.findIndex((level) => level.toLowerCase() === text.toLowerCase());
  return levelIndex < 0 ? Number.NaN : levelIndex;
}

function readCounts({ path, rowNumbers, y }: Dataset, trials: TypedColumn): BinomialResponse {
  const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;
  const createCellError = ({ name, values }: TypedColumn, rowIndex: number, expected: string): InputError =>
    new InputError(`${path}: row ${rowNumbers[rowIndex]}, column "${name}": ${values[rowIndex]} is not ${expected}`);

  const invalidTrialsRow = trials.values.findIndex((value) => !isCount(value));
  if (invalidTrialsRow >= 0) throw createCellError(trials, invalidTrialsRow, "a number of trials");
  const invalidCountRow = y.values.findIndex((value, rowIndex) => !isCount(value) || value > trials.values[rowIndex]);
  if (invalidCountRow >= 0)
    throw createCellError(y, invalidCountRow, `a count of successes from 0 to ${trials.values[invalidCountRow]}`);
  const trialCount = trials.values.reduce((total, count) => total + count, 0);
  if (trialCount < 1 || trialCount > MAX_POINTS)
    throw new InputError(
      `${path}: column "${trials.name}" sums to ${trialCount} trials, but the total must be from 1 to ${MAX_POINTS}`,
    );
  return { successes: y.values, trials: trials.values };
}

/** Returns the index of the first row with each of the first few distinct values. */
function findDistinctRows(values: Float64Array): number[] {
  const rowIndices: number[] = [];
  for (let rowIndex = 0; rowIndex < values.length && rowIndices.length < MAX_LISTED_VALUES; rowIndex++)
    if (rowIndices.every((earlier) => values[earlier] !== values[rowIndex])) rowIndices.push(rowIndex);
  return rowIndices;
}

/** By default the success is 1 or true, or else the later of the two values in sorted order, as in R's glm. */
function readBinaryValues({ path, rowNumbers, y }: Dataset, successArgument: string | undefined): BinomialResponse {
  const distinctRows = findDistinctRows(y.values);
  const distinctValues = distinctRows.map((rowIndex) => y.values[rowIndex]);
  const examples = distinctRows
    .map((rowIndex) => `"${getField(y, rowIndex)}" in row ${rowNumbers[rowIndex]}`)
    .join(", ");
  if (distinctValues.length > 2) {
    const advice =
      y.type === "number"
        ? "For counts of successes, name the column of trials with --trials."
        : "If one marks a missing value, pass it to --missing.";
    throw new InputError(`${path}: column "${y.name}" must have two values, but has more: ${examples}. ${advice}`);
  }
  const isZeroOrOne = y.type !== "category" && distinctValues.every((value) => value === 0 || value === 1);
  const possibleValues = isZeroOrOne ? [0, 1] : distinctValues;
  if (possibleValues.length === 1 && successArgument === undefined)
    throw new InputError(
      `${path}: column "${y.name}" has only the value ${examples}. If that is the success, pass it to --success.`,
    );
  const success = successArgument === undefined ? Math.max(...possibleValues) : parseSuccess(y, successArgument);
  if (!possibleValues.includes(success))
    throw new InputError(`${path}: --success is "${successArgument}", but column "${y.name}" has only ${examples}`);
  return {
    successes: y.values.map((value) => Number(value === success)),
    trials: new Float64Array(y.values.length).fill(1),
    successLabel: y.type === "number" ? success : y.levels[success],
  };
}

/** Reads y as counts if the dataset has a column of trials, and otherwise as one binary outcome in each row. */
export function readBinomialResponse(data: Dataset, successArgument: string | undefined): BinomialResponse {
  return data.trials ? readCounts(data, data.trials) : readBinaryValues(data, successArgument);
}
