// Data that a user's function draws, as the built-in methods read them. Each n has a separate data set.
import type { Column } from "./generator.js";
import { createRegressionColumns, mapSample } from "./regression-source.js";
import type { RegressionData, Sample, Streams, Truth } from "./types.js";

/** A larger response could overflow a sum of squares. */
export const MAX_RESPONSE = 1e140;

export const CUSTOM_DATA_NOTE =
  "A function of your own draws these data, so the hypotheses of the papers' theorems are not known to hold.";

function throwUnknownTruth(): never {
  throw new Error("the true function and the distribution of X are unknown, because a generator draws these data");
}

/** The truth of a generator's data. `d`, `binary` and `moments` are placeholders, and each function throws. */
export const UNKNOWN_TRUTH: Truth = Object.freeze({
  isUnknown: true,
  hasCustomData: true,
  d: 1,
  binary: false,
  moments: Infinity,
  mean: throwUnknownTruth,
  covariates: { cdf: throwUnknownTruth, quantile: throwUnknownTruth, density: throwUnknownTruth, correlation: 0 },
});

/** Converts the n numbers or logicals of the column `name`. Throws on any other value, naming its row from 1. */
export function readNumericColumn(name: string, column: Column, n: number): Float64Array {
  if (column.length !== n) throw new Error(`${name} must have n = ${n} values, but has ${column.length}`);
  return Float64Array.from({ length: n }, (_, row) => {
    const value = column[row];
    if (typeof value === "boolean" || (typeof value === "number" && Math.abs(value) < MAX_RESPONSE)) return +value;
    const formatted = typeof value === "number" ? value : JSON.stringify(value);
    const requirement = Number.isFinite(value) ? `below ${MAX_RESPONSE} in absolute value` : "a finite number";
    throw new Error(`${name} must be ${requirement}, but is ${formatted} in row ${row + 1}`);
  });
}

/** The names x1 to xd, or x if it is the only covariate. */
function listCovariateNames(columnNames: string[]): string[] {
  const numberedCount = columnNames.filter((name) => /^x\d+$/.test(name)).length;
  if (numberedCount === 0 && columnNames.includes("x")) return ["x"];
  return Array.from({ length: Math.max(1, numberedCount) }, (_, axis) => `x${axis + 1}`);
}

/** Reads a sample of size n from a generator's columns. It ignores every column but the covariates and y. */
export function readSample(data: Record<string, Column>, n: number): Sample {
  const columnNames = Object.keys(data);
  const covariateNames = listCovariateNames(columnNames);
  const missingName = [...covariateNames, "y"].find((name) => !columnNames.includes(name));
  if (missingName)
    throw new Error(
      `the data must have the columns x1, x2, … and y, but lack ${missingName}. They have ${columnNames.join(", ")}`,
    );
  const readColumn = (name: string): Float64Array => readNumericColumn(`the column ${name}`, data[name], n);
  const columns = covariateNames.map(readColumn);
  return { columns, x: columns[0], y: readColumn("y") };
}

/** Creates the replication whose observations are the data set of size `size`. Each smaller sample is a prefix of it. */
export function createFixedSizeData(
  truth: Truth,
  common: Streams,
  size: number,
  getSample: () => Sample,
): RegressionData {
  const sample = (n: number): Sample => {
    if (!Number.isSafeInteger(n) || n < 0 || n > size)
      throw new Error(`sample(n) needs an integer from 0 to this data set's size, ${size}, but n is ${n}`);
    return mapSample(getSample(), (values) => values.subarray(0, n));
  };
  return { truth, common, largest: size, sample, columns: (n) => createRegressionColumns(sample(n)) };
}
