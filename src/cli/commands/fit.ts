import { extent } from "simple-statistics";
import { formatValue, type TypedColumn } from "../../fit/columns.js";
import {
  type CellOptions,
  type ColumnSelection,
  type CompleteRows,
  type Dataset,
  describeDroppedRows,
  readDataset,
  readNewRows,
} from "../../fit/dataset.js";
import { type CsvTable, createPredictionTable, type FittedModel } from "../../fit/fitted-model.js";
import type { FigureFormat } from "../../report/figures/write-figure.js";
import { InputError } from "../../util/errors.js";
import type { CommandContext } from "../context.js";
import { EXIT_SUCCESS } from "../exit-status.js";

export interface FitFlags extends CellOptions {
  y: string;
  json?: boolean;
  out?: string;
  predict?: string;
  overwrite?: boolean;
  format?: FigureFormat[];
  seed: number;
}

/** Gives the range of a date column in ISO form, from which the user can confirm its order and century. */
function describeDates(column: TypedColumn): string[] {
  if (column.type !== "date" || column.values.length === 0) return [];
  const [first, last] = extent([...column.values]).map((timestamp) => formatValue(column, timestamp));
  return [`read ${column.name} as dates, from ${first} to ${last}`];
}

/** Notes the decisions that were taken while a file was read. */
function describeParsedRows({ x, totalRowNumber }: CompleteRows): string[] {
  const notes = x.flatMap(describeDates);
  if (totalRowNumber !== undefined) notes.push(`left out row ${totalRowNumber}, which is labelled as a total`);
  return notes;
}

function describeDataset(data: Dataset, { dropMissing }: FitFlags): string[] {
  const notes = data.indexColumnNames.map((name) => `left out ${name}, which looks like row names; --x can name it`);
  notes.push(...describeParsedRows(data));
  if (dropMissing) notes.push(`dropped ${data.droppedRowNumbers.length > 0 ? describeDroppedRows(data) : "0 rows"}`);
  return notes;
}

function predictNewRows(model: FittedModel, path: string, flags: FitFlags): { table: CsvTable; notes: string[] } {
  const rows = readNewRows(path, model.covariates, flags);
  const { predictions, notes: predictionNotes } = model.predict(rows.x);
  const notes = [...describeParsedRows(rows).map((note) => `${path}: ${note}`), ...predictionNotes];
  if (rows.droppedRowNumbers.length > 0) notes.push(`${path}: no prediction for ${describeDroppedRows(rows)}`);
  return { table: createPredictionTable(rows.x, predictions, rows.rowNumbers, rows.droppedRowNumbers), notes };
}

/** The steps that both `fit` commands share: read the file, fit, write the outputs and print the summary. */
export async function runFit(
  { terminal }: CommandContext,
  path: string,
  selection: Omit<ColumnSelection, "y">,
  flags: FitFlags,
  fitModel: (data: Dataset) => FittedModel,
): Promise<number> {
  const { y, dropMissing, missing, decimal, dateOrder, out, predict, format: formats = [], overwrite = false } = flags;
  if (predict && !out) throw new InputError("--predict needs --out, the directory for new-predictions.csv");
  const data = readDataset(path, { ...selection, y, dropMissing, missing, decimal, dateOrder });
  const model = fitModel(data);
  const notes = describeDataset(data, flags);
  if (out) {
    const { writeOutputs } = await import("../../fit/write-outputs.js");
    const outputs = model.createOutputs();
    if (predict) {
      const newRows = predictNewRows(model, predict, flags);
      outputs.tables["new-predictions.csv"] = newRows.table;
      notes.push(...newRows.notes);
    }
    const inputPaths = predict ? [path, predict] : [path];
    await writeOutputs(out, outputs, { formats, overwrite, inputPaths, onMessage: (message) => notes.push(message) });
  }
  if (flags.json) {
    const summary = { ...model.summary, dropped: data.droppedRowNumbers.length, missing: data.missingCounts };
    terminal.log(JSON.stringify(summary, null, 2));
    for (const note of notes) terminal.error(note);
  } else terminal.log([...model.summaryLines, ...notes].join("\n"));
  return EXIT_SUCCESS;
}
