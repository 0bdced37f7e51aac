import { closeSync, openSync, writeFileSync } from "node:fs";
import Papa from "papaparse";
import { BoundedMap } from "../util/memo.js";

export type Field = string | number | boolean | undefined;

/** The lines in a longer buffer would survive garbage collections, and be copied to the old generation. */
const BUFFER_LENGTH = 1 << 16;

/**
 * Text that a spreadsheet would evaluate as a formula is escaped with a leading apostrophe. Text that starts with an
 * apostrophe is escaped too, so that `readCsv` can reverse the escape.
 */
const FORMULA_PREFIX = /^[=+\-@\t\r']/;

/** A word or an ISO date, which needs no quoting or escaping. */
const LITERAL_TEXT = /^(\w[\w:.-]*)?$/;

/** The CSV library is slow to call, and a column usually repeats a few texts. */
const formattedTexts = new BoundedMap<string, string>(1024);

function formatField(field: Field): string | number | boolean {
  if (field === undefined || Number.isNaN(field)) return "";
  if (typeof field !== "string" || LITERAL_TEXT.test(field)) return field;
  return formattedTexts.getOrInsertComputed(field, () => Papa.unparse([[field]], { escapeFormulae: FORMULA_PREFIX }));
}

/** Formats one record, without a line terminator. NaN becomes an empty field. */
export function formatCsvLine(fields: readonly Field[]): string {
  return fields.map(formatField).join();
}

/** Streams lines to `file` through a buffer, so that a large file is never held in memory. */
export function writeLines(file: string, produceLines: (writeLine: (line: string) => void) => void): void {
  using cleanup = new DisposableStack();
  const descriptor = cleanup.adopt(openSync(file, "w"), closeSync);
  let buffer = "";
  produceLines((line) => {
    buffer += `${line}\n`;
    if (buffer.length < BUFFER_LENGTH) return;
    writeFileSync(descriptor, buffer);
    buffer = "";
  });
  writeFileSync(descriptor, buffer);
}

export function writeCsv(file: string, header: readonly string[], rows: Iterable<readonly Field[]>): void {
  writeLines(file, (writeLine) => {
    writeLine(formatCsvLine(header));
    for (const row of rows) writeLine(formatCsvLine(row));
  });
}
