import { existsSync } from "node:fs";
import { join } from "node:path";
import { readCsv } from "../csv/read.js";
import { writeCsv } from "../csv/write.js";
import type { CellTime } from "../model/timings.js";
import type { Study } from "../plan/study.js";

// Times differ between equal runs, so they and their figures stay out of every other file.

const FILE = "timings.csv";

/** The timing columns precede the settings, so that a setting of the same name is never read in their place. */
export function writeTimings(directory: string, { columns }: Study, times: CellTime[]): void {
  const roundSeconds = (seconds: number): number => Number(seconds.toPrecision(4));
  const lines = times.map(({ cell, replications, seconds, isolatedSeconds }) => [
    cell.id,
    replications,
    ...[seconds, seconds / replications, isolatedSeconds].map(roundSeconds),
    ...columns.map((name) => cell.columns[name]),
  ]);
  writeCsv(
    join(directory, FILE),
    ["cell", "replications", "seconds", "seconds_each", "seconds_alone", ...columns],
    lines,
  );
}

/** Returns the seconds of one unshared fit, keyed by the cell's id. */
export async function readIsolatedSeconds(directory: string): Promise<Map<string, number>> {
  const seconds = new Map<string, number>();
  if (existsSync(join(directory, FILE)))
    await readCsv(
      join(directory, FILE),
      ({ cell, seconds_alone: text }) => void seconds.set(cell, Number(text || Number.NaN)),
    );
  return seconds;
}
