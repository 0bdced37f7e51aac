import type { Field } from "../csv/write.js";
import type { Layer } from "../methods/method.js";
import { getField, type TypedColumn } from "./columns.js";

const MAX_SCATTER_POINTS = 2000;

export interface CsvTable {
  header: string[];
  rows: Iterable<Field[]>;
}

export type AxisColumn = Pick<TypedColumn, "name" | "type">;

export interface FitPlot {
  layers: Layer[];
  /** The columns on the two axes, and on the colour scale if there is one. */
  axes: { x: AxisColumn; y: AxisColumn; colour?: AxisColumn };
}

export interface FitOutputs {
  /** By file name. */
  tables: Record<string, CsvTable>;
  caption: string;
  plot: FitPlot;
}

export interface Prediction {
  predictions: Float64Array;
  /** Notes on the rows that lie outside the fitted data. */
  notes: string[];
}

/** An estimator fitted to a user's file. */
export interface FittedModel {
  /** The summary that --json prints. */
  summary: Record<string, unknown>;
  /** The summary as text. */
  summaryLines: string[];
  /** The covariates that `predict` needs, in order. */
  covariates: TypedColumn[];
  predict(columns: TypedColumn[]): Prediction;
  /** Called only with --out. */
  createOutputs(): FitOutputs;
}

/** Plots an evenly spaced subset of the points, so that the figure's file stays small. */
export function createScatterLayer(x: ArrayLike<number>, y: ArrayLike<number>): Layer {
  const pointCount = Math.min(MAX_SCATTER_POINTS, x.length);
  const indices = Array.from({ length: pointCount }, (_, i) => Math.floor((i * x.length) / pointCount));
  return {
    kind: "points",
    label: pointCount < x.length ? `data (${pointCount} of ${x.length})` : "data",
    x: indices.map((index) => x[index]),
    y: indices.map((index) => y[index]),
  };
}

/** Prefixes the name of a user's column if one of plim's columns in the same file has that name. */
export function avoidNameCollision(name: string, reservedNames: readonly string[]): string {
  return reservedNames.includes(name) ? `data.${name}` : name;
}

/** Lists the rows in the order of their file. Each of `droppedRowNumbers` gets a line with empty fields. */
export function createPredictionTable(
  columns: readonly TypedColumn[],
  predictions: Float64Array,
  rowNumbers: readonly number[],
  droppedRowNumbers: readonly number[] = [],
): CsvTable {
  const createEmptyRow = (rowNumber: number): Field[] => [rowNumber, ...columns.map(() => undefined), undefined];
  function* generateRows(): Generator<Field[]> {
    let droppedIndex = 0;
    for (let rowIndex = 0; rowIndex < rowNumbers.length; rowIndex++) {
      while (droppedIndex < droppedRowNumbers.length && droppedRowNumbers[droppedIndex] < rowNumbers[rowIndex])
        yield createEmptyRow(droppedRowNumbers[droppedIndex++]);
      yield [rowNumbers[rowIndex], ...columns.map((column) => getField(column, rowIndex)), predictions[rowIndex]];
    }
    yield* droppedRowNumbers.slice(droppedIndex).map(createEmptyRow);
  }
  const names = columns.map(({ name }) => avoidNameCollision(name, ["row", "prediction"]));
  return { header: ["row", ...names, "prediction"], rows: generateRows() };
}
