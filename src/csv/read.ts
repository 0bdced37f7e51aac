import { createReadStream } from "node:fs";
import Papa from "papaparse";

type CsvRecord = Record<string, string>;

/** Omits empty fields, and removes the apostrophe with which `writeCsv` escapes a formula. */
function unescapeRecord(record: CsvRecord): CsvRecord {
  const nonEmptyFields = Object.entries(record).filter(([, text]) => text !== "");
  return Object.fromEntries(nonEmptyFields.map(([name, text]) => [name, text.replace(/^'/, "")]));
}

/** Streams the records of a file that `writeCsv` wrote. A user's file needs `findHeader` and `scanRows` instead. */
export function readCsv(file: string, onRecord: (record: CsvRecord) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    Papa.parse<CsvRecord>(createReadStream(file, "utf8"), {
      header: true,
      delimiter: ",",
      skipEmptyLines: true,
      step: ({ data }) => onRecord(unescapeRecord(data)),
      complete: () => resolve(),
      error: reject,
    });
  });
}
